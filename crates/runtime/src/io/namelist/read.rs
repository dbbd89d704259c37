//! Namelist input.

use abi::descriptor::Category;
use abi::options::Options;

use super::designator::{self, Selection};
use super::{Group, lower_case};
use crate::io::defined;
use crate::io::error::{Code, Result};
use crate::io::list::Reader;
use crate::io::modes::Delimiter;
use crate::io::transfer::Channel;
use crate::io::unit::Unit;
use crate::program;
use crate::scalar::Scalar;

/// The name at the start of the text, and what follows it.
fn split_name(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$').count())
}

impl Group {
    pub fn read(&self, channel: &mut Channel) -> Result {
        self.find(channel.unit())?;
        let unit = channel.unit();
        let has_separator = matches!(unit.record.rest(), [b',' | b';', ..]);
        Code::ReadValue.unless(
            !has_separator || program::options().standard == Options::EXTENDED,
            "A separator follows the name of the namelist group",
        )?;
        loop {
            let (mut reader, unit) = (Reader::for_namelist(), channel.unit());
            match reader.skip_blanks(unit)? {
                b'/' => return Ok(()),
                b',' | b';' => unit.record.position += 1,
                b'&' | b'$' => {
                    let name = split_name(&unit.record.rest()[1..]).0;
                    let ends = name.eq_ignore_ascii_case(b"end") || name.is_empty();
                    return Code::ReadValue.unless(ends, "namelist not terminated with / or &end");
                }
                _ => {
                    let (text, has_equals) = read_designator(unit, &reader)?;
                    let selection = designator::select(&self.objects, &text)?;
                    let problem = |what| Err(Code::ReadValue.because(format!("{what} {text}")));
                    if !has_equals {
                        return problem("Equal sign must follow namelist object name");
                    }
                    self.read_values(channel, &mut reader, &selection)?;
                    if reader.repeats > 0 {
                        return problem("Repeat count too large for namelist object");
                    }
                }
            }
        }
    }

    /// Moves past `&name`, ignoring whatever comes before it.
    fn find(&self, unit: &mut Unit) -> Result {
        let reader = Reader::for_namelist();
        loop {
            let marker = reader.skip_blanks(unit)?;
            Code::ReadValue.unless(!unit.record.is_utf16(), "Bad encoding of namelist input")?;
            unit.record.position += 1;
            if marker != b'&' && marker != b'$' {
                continue;
            }
            let (name, rest) = split_name(unit.record.rest());
            if name.eq_ignore_ascii_case(self.name.as_bytes())
                && rest.first().is_none_or(|&byte| reader.ends_name(byte))
            {
                unit.record.position += name.len();
                return Ok(());
            }
        }
    }

    /// Says whether more values may follow.
    fn read_values(&self, channel: &mut Channel, reader: &mut Reader, selection: &Selection) -> Result<bool> {
        let object = selection.object;
        for element in object.elements(selection.base, &selection.dimensions) {
            if reader.repeats == 0 && !has_value(channel.unit(), reader)? {
                return Ok(false);
            }
            if let Some((procedure, table)) = object.defined {
                reader.delegate(channel.unit())?;
                defined::call_in_namelist(channel, procedure, table, element, object.ty.size)?;
            } else if object.ty.category == Category::Struct {
                for component in &object.components {
                    let (base, dimensions) = (object.locate(component, element), component.dimensions.clone());
                    if !self.read_values(
                        channel,
                        reader,
                        &Selection { object: component, base, dimensions, substring: None },
                    )? {
                        return Ok(false);
                    }
                }
            } else {
                let item = unsafe { Scalar::new(element, object.ty) };
                let item = selection.substring.map_or(item, |(start, length)| item.substring(start, length));
                let bad = || Code::ReadValue.because(format!("Bad data for namelist object {}", object.name));
                if reader.repeats == 0 && item.ty.category == Category::Character && lacks_delimiters(channel.unit()) {
                    return Err(bad());
                }
                reader
                    .read(channel.unit(), item)
                    .map_err(|error| if error.status == Code::ReadValue as i32 { bad() } else { error })?;
                if item.ty.category == Category::Character
                    && reader.string_length() > item.length()
                    && program::options().checks_bounds
                {
                    program::warn_at("", &format!("Namelist object '{}' truncated on read.", object.name));
                }
            }
        }
        Ok(true)
    }
}

/// Whether a value comes next, rather than a name or the end of the group.
fn has_value(unit: &mut Unit, reader: &mut Reader) -> Result<bool> {
    let first = reader.find_value(unit)?;
    if !first.is_ascii_alphabetic() {
        return Ok(!b"/&$".contains(&first));
    }
    let word = split_name(unit.record.rest()).0.to_vec();
    if matches!(unit.record.rest()[word.len()..].trim_ascii_start(), [] | [b'!', ..]) {
        // Only a later record can tell `t` the value from `t` the name.
        unit.record.position += word.len();
        reader.skip_blanks(unit)?;
        unit.record.insert(&[&word[..], b" "].concat());
    }
    Ok(match unit.record.rest()[word.len()..].trim_ascii_start() {
        [b'=' | b'%', ..] => false,
        [b'(', rest @ ..] => {
            let after = rest.splitn(2, |&byte| byte == b')').nth(1).unwrap_or_default().trim_ascii_start();
            word.eq_ignore_ascii_case(b"nan") && !matches!(after, [b'=' | b'%' | b'(', ..])
        }
        _ => true,
    })
}

/// A bare string could be a misspelt name, so it is a value only under an explicit DELIM='NONE'.
fn lacks_delimiters(unit: &Unit) -> bool {
    unit.record.rest().first().is_some_and(u8::is_ascii_alphabetic) && unit.modes.delimiter != Some(Delimiter::None)
}

/// Reads a designator, and the equals sign if it follows.
fn read_designator(unit: &mut Unit, reader: &Reader) -> Result<(String, bool)> {
    let (mut text, mut inside) = (Vec::new(), false);
    loop {
        let next = unit.record.rest().first().copied();
        let byte = match next {
            Some(byte) if inside || !reader.ends_name(byte) => byte,
            _ => match reader.skip_blanks(unit)? {
                byte if inside || b"=(%".contains(&byte) || text.last() == Some(&b'%') => byte,
                _ => return Ok((lower_case(&text), false)),
            },
        };
        unit.record.position += 1;
        match byte {
            b'=' => return Ok((lower_case(&text), true)),
            b'(' | b')' => inside = byte == b'(',
            _ => {}
        }
        text.push(if byte == b';' { b',' } else { byte });
    }
}
