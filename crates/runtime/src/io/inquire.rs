//! INQUIRE (F2023 12.10).

use std::borrow::Cow;

use abi::io::{INTERNAL_UNIT, Specifier};

use super::error::{Code, Result};
use super::modes::{self, Keyword};
use super::statement::Statement;
use super::stream::identity;
use super::table;
use super::unit::Unit;
use crate::system::{c_string, file_status};

/// Its low half is HUGE of a default integer.
const UNLIMITED_LENGTH: i64 = 0x7fff_ffff_7fff_ffff;

/// A logical is an integer.
pub enum Answer {
    Integer(i64),
    Text(Cow<'static, [u8]>),
}

fn text(text: &'static str) -> Answer {
    Answer::Text(text.as_bytes().into())
}

fn yes_or_no(yes: bool) -> Answer {
    text(if yes { "YES" } else { "NO" })
}

fn logical(value: bool) -> Answer {
    Answer::Integer(value.into())
}

fn find_unit(statement: &mut Statement) -> Result {
    let number = match statement.given.file_name() {
        Some(name) => file_status(name).map(identity).and_then(table::find_file),
        None => {
            Code::InquireInternalUnit
                .unless(statement.unit != INTERNAL_UNIT, "Inquire statement identifies an internal file")?;
            statement.unit_number().ok()
        }
    };
    statement.lock = number.map(table::lock);
    Ok(())
}

/// None if the variable becomes undefined.
pub fn answer(statement: &mut Statement, specifier: Specifier) -> Option<Answer> {
    let name = statement.given.file_name().map(<[u8]>::to_vec);
    let exists = statement.unit_number().is_ok_and(|number| number >= 0);
    match statement.connection() {
        Some(unit) => connected(unit, specifier),
        None => unconnected(name, exists, specifier),
    }
}

fn unconnected(name: Option<Vec<u8>>, unit_exists: bool, specifier: Specifier) -> Option<Answer> {
    use Specifier::*;
    let file = name.as_deref().and_then(file_status);
    let permits =
        |mode| name.as_ref().map(|name| yes_or_no(unsafe { libc::access(c_string(name).as_ptr(), mode) } == 0));
    Some(match specifier {
        Exist => logical(if name.is_some() { file.is_some() } else { unit_exists }),
        Opened | Pending => logical(false),
        Named => logical(name.is_some()),
        Name => Answer::Text(name?.into()),
        Number | Recl => Answer::Integer(-1),
        Size => Answer::Integer(file.map_or(-1, |file| file.st_size)),
        Nextrec => Answer::Integer(0),
        Pos => return None,
        Read if file.is_some() => permits(libc::R_OK)?,
        Write if file.is_some() => permits(libc::W_OK)?,
        Readwrite if file.is_some() => permits(libc::R_OK | libc::W_OK)?,
        Read | Write | Readwrite | Sequential | Direct | Stream | Formatted | Unformatted | Encoding | Convert
        | Share => text("UNKNOWN"),
        _ => text("UNDEFINED"),
    })
}

fn position(unit: &mut Unit) -> &'static str {
    let opened_at = unit.opened_at;
    match opened_at {
        Some(position) => position.spelling(),
        None if unit.offset() == 0 => "REWIND",
        None if unit.offset() >= unit.stream().size() => "APPEND",
        None => "UNSPECIFIED",
    }
}

fn connected(unit: &mut Unit, specifier: Specifier) -> Option<Answer> {
    use Specifier::*;
    let properties = &unit.properties;
    let (access, form, action, modes) = (properties.access, properties.form, properties.action, properties.modes);
    let if_formatted = |spelling| text(if form == modes::Form::Formatted { spelling } else { "UNDEFINED" });
    Some(match specifier {
        Exist | Opened => logical(true),
        Pending => logical(false),
        Named => logical(properties.name.is_some()),
        Name => Answer::Text(properties.name.clone()?.into()),
        Number => Answer::Integer(unit.number.into()),
        Recl if access == modes::Access::Stream => Answer::Integer(-2),
        Recl => Answer::Integer(properties.record_length.map_or(UNLIMITED_LENGTH, |length| length as i64)),
        Nextrec => Answer::Integer(if access == modes::Access::Direct { unit.next_record as i64 } else { 0 }),
        Pos => Answer::Integer(unit.offset() as i64 + 1),
        Size => Answer::Integer(if unit.stream().is_regular() { unit.stream().size() as i64 } else { -1 }),
        Access => text(access.spelling()),
        Sequential => yes_or_no(access == modes::Access::Sequential),
        Direct => yes_or_no(access == modes::Access::Direct),
        Stream => yes_or_no(access == modes::Access::Stream),
        Form => text(form.spelling()),
        Formatted => yes_or_no(form == modes::Form::Formatted),
        Unformatted => yes_or_no(form == modes::Form::Unformatted),
        Action => text(action.spelling()),
        Read => yes_or_no(action != modes::Action::Write),
        Write => yes_or_no(action != modes::Action::Read),
        Readwrite => yes_or_no(action == modes::Action::ReadWrite),
        Position if access == modes::Access::Direct => text("UNDEFINED"),
        Position => text(position(unit)),
        Asynchronous => yes_or_no(properties.asynchronous),
        Convert => {
            text(if properties.swap_bytes == cfg!(target_endian = "little") { "BIG_ENDIAN" } else { "LITTLE_ENDIAN" })
        }
        Share => text(properties.share.map_or("NODENY", Keyword::spelling)),
        Blank => if_formatted(modes.blank.spelling()),
        Carriagecontrol => if_formatted(properties.carriage.spelling()),
        Decimal => if_formatted(modes.decimal.spelling()),
        Delim => if_formatted(modes.delimiter.unwrap_or_default().spelling()),
        Encoding => if_formatted(properties.encoding.spelling()),
        LeadingZero => if_formatted(modes.leading_zero.spelling()),
        Pad => if_formatted(modes.pad.spelling()),
        Round => if_formatted(modes.round.spelling()),
        Sign => if_formatted(modes.sign.spelling()),
        Advance | File | Id | Iolength | Iomsg | Newunit | Readonly | Rec | Status => return None,
    })
}

entries! {
    fn io_inquire(statement: &mut Statement) {
        statement.attempt(find_unit);
    }
}
