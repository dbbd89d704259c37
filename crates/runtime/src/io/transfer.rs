//! READ and WRITE (F2023 12.6).

use std::ptr::NonNull;

use abi::io::{END_OF_FILE, Specifier, Style};

use super::defined::{self, Procedure};
use super::error::{Code, Result};
use super::excerpt::excerpt;
use super::formatted::Formatted;
use super::list::{Reader, Writer};
use super::modes::{Access, Action, Answer, Form, Modes};
use super::namelist::Group;
use super::record::State;
use super::specifiers::Specifiers;
use super::statement::Statement;
use super::unformatted::Unformatted;
use super::unit::Unit;
use super::{internal, open, table};
use crate::array::{Array, Run};
use crate::program;
use crate::scalar::{Scalar, Type, elements};

/// A unit and a direction. Child statements use the same unit, so no reference to it may last across a call of theirs.
#[derive(Clone, Copy)]
pub struct Channel {
    unit: NonNull<Unit>,
    pub reading: bool,
}

impl Channel {
    #[inline(always)]
    pub fn unit(&mut self) -> &mut Unit {
        unsafe { self.unit.as_mut() }
    }
}

enum Method {
    /// The statement failed before its first item.
    Unstarted,
    Formatted(Formatted),
    ListRead(Reader),
    ListWrite(Writer),
    Namelist(Group),
    Unformatted(Unformatted),
    /// In the record of the parent statement.
    UnformattedChild(*mut Unformatted),
}

pub struct Transfer {
    pub channel: Channel,
    method: Method,
    is_child: bool,
    /// The characters that a parent statement had read when this one began.
    read_before: usize,
}

unsafe extern "C" {
    static stdout: *mut libc::FILE;
}

/// Checks the statement against the connection, and positions the file.
#[inline(always)]
fn prepare_file(unit: &mut Unit, given: &Specifiers, style: Style, reading: bool) -> Result {
    let (conflict, properties) = (Code::OptionConflict, &mut unit.properties);
    if std::mem::take(&mut properties.form_is_undecided) && style == Style::Unformatted {
        properties.form = Form::Unformatted;
    }
    Code::BadAction.unless(!reading || properties.action != Action::Write, "Read from file opened for WRITE")?;
    Code::BadAction.unless(reading || properties.action != Action::Read, "Write to file opened for READ")?;
    match (properties.form, style) {
        (Form::Formatted, Style::Unformatted) => Err(conflict.because("Missing format for FORMATTED data transfer")),
        (Form::Formatted, _) | (Form::Unformatted, Style::Unformatted) => Ok(()),
        (_, Style::Namelist) => Err(conflict.because("Namelist formatting for unit connected with FORM='UNFORMATTED'")),
        _ => Err(conflict.because("Format present for UNFORMATTED data transfer")),
    }?;
    if unit.after_endfile {
        let message = "Sequential READ or WRITE not allowed after EOF marker, possibly use REWIND or BACKSPACE";
        conflict.unless(program::options().legacy, message)?;
        Code::PastEndfile.unless(!reading, "Read past ENDFILE record")?;
        unit.after_endfile = false;
    }
    unit.opened_at = None;
    if given.has_any(&[Specifier::Rec, Specifier::Pos, Specifier::Asynchronous])
        || unit.properties.access == Access::Direct
    {
        position_file(unit, given, style)?;
    }
    if !reading && unit.stream().descriptor() == libc::STDOUT_FILENO {
        // Keeps the order of output from C and from Fortran.
        unsafe { libc::fflush(stdout) };
    }
    if reading && unit.record.state == State::Writing { unit.end_pending_record() } else { Ok(()) }
}

#[inline(never)]
fn position_file(unit: &mut Unit, given: &Specifiers, style: Style) -> Result {
    let (conflict, access) = (Code::OptionConflict, unit.properties.access);
    if given.keyword(Specifier::Asynchronous)? == Some(Answer::Yes) {
        conflict.unless(unit.properties.asynchronous, "ASYNCHRONOUS transfer without ASYNCHRONOUS='YES' in OPEN")?;
        unit.transfers += 1;
    }
    if let Some(position) = given.integer(Specifier::Pos) {
        Code::BadOption.unless(access == Access::Stream, "POS=specifier not allowed, Try OPEN with ACCESS='stream'")?;
        Code::BadOption.unless(position > 0, "POS=specifier must be positive")?;
        if unit.offset() != position as u64 - 1 {
            unit.leave_record()?;
            unit.stream().seek(position as u64 - 1)?;
        }
    }
    let Some(number) = given.integer(Specifier::Rec) else {
        return Code::MissingOption
            .unless(access != Access::Direct, "Direct access data transfer requires record number");
    };
    conflict.unless(access != Access::Stream, "Record number not allowed for stream access data transfer")?;
    conflict.unless(access == Access::Direct, "Record number not allowed for sequential access data transfer")?;
    conflict
        .unless(matches!(style, Style::Formatted | Style::Unformatted), "List or namelist format with direct access")?;
    conflict.unless(!given.has(Specifier::Advance), "ADVANCE specification conflicts with direct access")?;
    Code::BadOption.unless(number > 0, "Record number must be positive")?;
    let offset = (number - 1).checked_mul(unit.properties.record_length.unwrap_or(0) as i64);
    (unit.next_record, unit.record.state) = (number as u64, State::Between);
    unit.stream().seek(offset.ok_or_else(|| Code::BadOption.because("Record number too large"))? as u64)
}

impl Statement {
    /// The unit of a data transfer, and for a child statement its parent's unformatted record.
    #[inline(always)]
    fn find_unit(&mut self, style: Style, reading: bool) -> Result<(NonNull<Unit>, Option<*mut Unformatted>)> {
        if let Some(unit) = &mut self.internal {
            return Ok((NonNull::from(&mut **unit), None));
        }
        let lock = table::lock(self.unit_number()?);
        if lock.is_nested() || lock.number() < 0 {
            if let Some(parent) = defined::parent(lock.number()) {
                Code::BadAction
                    .unless(parent.channel.reading == reading, "A child data transfer must go the way of its parent")?;
                let same_form = parent.record.is_null() != (style == Style::Unformatted);
                Code::OptionConflict.unless(same_form, "A child data transfer must have the form of its parent")?;
                return Ok((parent.channel.unit, Some(parent.record)));
            }
            Code::Recursive.unless(!lock.is_nested(), "Recursive I/O not allowed")?;
        }
        let lock = self.lock.insert(lock);
        let unit = open::connected(lock)?;
        prepare_file(unit, &self.given, style, reading)?;
        Ok((NonNull::from(unit), None))
    }

    /// The state is built in place: moving it would cost as much as the rest of a short statement.
    #[inline(always)]
    fn start(&mut self, style: Style, text: &[u8], reading: bool) -> Result {
        let (unit, parent) = self.find_unit(style, reading)?;
        let (channel, is_child) = (Channel { unit, reading }, parent.is_some());
        let transfer = self.transfer.insert(Transfer { channel, method: Method::Unstarted, is_child, read_before: 0 });
        match (style, parent) {
            (Style::Unformatted, Some(record)) => transfer.method = Method::UnformattedChild(record),
            (Style::Unformatted, None) => {
                transfer.method = Method::Unformatted(Unformatted::default());
                let Method::Unformatted(record) = &mut transfer.method else { unreachable!("it has just been set") };
                record.begin(transfer.channel.unit(), reading).inspect_err(|_| transfer.method = Method::Unstarted)?;
            }
            _ => transfer.start_formatted(&self.given, style, text)?,
        }
        Ok(())
    }

    /// Does one call's part of the transfer, and says whether it goes on.
    #[inline(always)]
    fn step(&mut self, action: impl FnOnce(&mut Transfer) -> Result) -> i32 {
        if let (None, Some(transfer)) = (&self.condition, &mut self.transfer)
            && let Err(condition) = action(transfer)
        {
            self.raise(condition);
        }
        self.condition.is_none().into()
    }

    #[inline(always)]
    unsafe fn transfer_run(&mut self, run: Run, ty: Type) -> i32 {
        self.measured += run.count * ty.size;
        self.step(
            #[inline(always)]
            |transfer| transfer.items(run, ty),
        )
    }

    #[inline(never)]
    unsafe fn transfer_adjacent(&mut self, first: *mut u8, type_code: i32, bytes: i64, count: i64) -> i32 {
        let size = bytes.max(0) as usize;
        self.transfer_run(
            Run { first, count: count.max(0) as usize, stride: size as isize },
            Type::new(type_code as i16, size),
        )
    }

    fn group(&mut self) -> Option<&mut Group> {
        match &mut self.transfer.as_mut()?.method {
            Method::Namelist(group) => Some(group),
            _ => None,
        }
    }
}

impl Transfer {
    fn start_formatted(&mut self, given: &Specifiers, style: Style, text: &[u8]) -> Result {
        let reading = self.channel.reading;
        let unit = self.channel.unit();
        if self.is_child {
            unit.modes.scale = 0
        } else {
            unit.modes = unit.properties.modes
        }
        if given.has_any(Modes::SPECIFIERS) {
            unit.modes = unit.modes.changed_by(given)?;
        }
        let advancing = given.keyword(Specifier::Advance)? != Some(Answer::No) && !self.is_child;
        match style {
            Style::Formatted => {
                self.method = Method::Formatted(Formatted::new(unit.formats.parse(text)?, reading, advancing))
            }
            Style::Namelist => self.method = Method::Namelist(Group::new(text)),
            _ if reading => self.method = Method::ListRead(Reader::default()),
            _ => self.method = Method::ListWrite(Writer::default()),
        }
        if !reading {
            unit.begin_writing()?;
        }
        if self.is_child {
            self.read_before = unit.record.characters_read
        } else {
            unit.record.begin_statement()
        }
        Ok(())
    }

    #[inline(always)]
    unsafe fn items(&mut self, run: Run, ty: Type) -> Result {
        let reading = self.channel.reading;
        let (unit, mut items) = (self.channel.unit(), run.addresses().map(|address| Scalar::new(address, ty)));
        let record = match &mut self.method {
            Method::Formatted(formatted) => return items.try_for_each(|item| formatted.transfer(unit, item)),
            Method::ListRead(reader) => return items.try_for_each(|item| reader.read(unit, item)),
            Method::ListWrite(writer) => return items.try_for_each(|item| writer.write(unit, item)),
            Method::Unformatted(record) => record,
            Method::UnformattedChild(record) => &mut **record,
            Method::Unstarted | Method::Namelist(_) => unreachable!("this transfer takes no items"),
        };
        record.transfer(unit, reading, run, ty)
    }

    unsafe fn defined(&mut self, procedure: Procedure, object: *mut u8) -> Result {
        let channel = &mut self.channel;
        match &mut self.method {
            Method::Formatted(formatted) => {
                let (kind, values) = formatted.next_derived(channel.unit())?;
                return defined::call_formatted(channel, procedure, object, &kind, &values);
            }
            Method::ListRead(reader) => {
                if !reader.delegate(channel.unit())? {
                    return Ok(());
                }
            }
            Method::ListWrite(writer) => writer.separate(channel.unit(), 0, false)?,
            Method::Unformatted(record) => return defined::call_unformatted(channel, record, procedure, object),
            Method::UnformattedChild(record) => return defined::call_unformatted(channel, *record, procedure, object),
            Method::Unstarted | Method::Namelist(_) => unreachable!("this transfer takes no items"),
        }
        defined::call_formatted(channel, procedure, object, b"LISTDIRECTED", &[])
    }

    pub fn characters_read(&mut self) -> usize {
        if matches!(self.method, Method::Unstarted) {
            0
        } else {
            self.channel.unit().record.characters_read - self.read_before
        }
    }

    /// Lines for the report of a condition that ends the program.
    pub fn explain(&mut self, status: i32) -> String {
        match &self.method {
            Method::Namelist(group) if status == END_OF_FILE && self.channel.reading => {
                format!("\nThe namelist group &{} is missing, or lacks its closing slash or a quote.", group.name)
            }
            _ if status == Code::ReadValue as i32 || status == Code::ReadOverflow as i32 => {
                excerpt(&self.channel.unit().record)
            }
            _ => String::new(),
        }
    }

    /// What follows the last item.
    #[inline]
    pub fn complete(&mut self) -> Result {
        let channel = &mut self.channel;
        match &mut self.method {
            Method::Formatted(formatted) => formatted.finish(channel.unit()),
            Method::Namelist(group) if channel.reading => group.read(channel),
            Method::Namelist(group) => group.write(channel),
            _ => Ok(()),
        }
    }

    /// Positions the file after the transfer, which ended with this IOSTAT value.
    #[inline]
    pub fn end(&mut self, status: i32) -> Result {
        if self.is_child {
            return Ok(());
        }
        let reading = self.channel.reading;
        let unit = self.channel.unit();
        let advancing = !matches!(&self.method, Method::Formatted(formatted) if !formatted.advancing);
        match &mut self.method {
            Method::Unstarted => {}
            Method::Unformatted(record) => record.end(unit, reading)?,
            _ if reading && status != 0 => {
                if advancing || status < 0 {
                    unit.record.state = State::Between;
                }
            }
            _ if reading && advancing => unit.end_reading()?,
            _ if reading => unit.begin_reading()?,
            _ if unit.record.state != State::Writing => {}
            // A statement that failed before it wrote anything leaves no record.
            _ if status != 0 && unit.record.bytes.is_empty() => unit.record.state = State::Between,
            _ if advancing => unit.end_writing()?,
            _ => unit.pause_writing()?,
        }
        if reading || unit.is_internal() { Ok(()) } else { unit.stream().end_statement() }
    }
}

entries! {
    fn io_set_internal_unit(statement: &mut Statement, variable: Array) {
        statement.internal = Some(internal::connect(variable));
    }

    fn io_read(statement: &mut Statement, style: Style, text: *const u8, length: i64) {
        statement.attempt(|statement| statement.start(style, elements(text, length), true));
    }

    fn io_write(statement: &mut Statement, style: Style, text: *const u8, length: i64) {
        statement.attempt(|statement| statement.start(style, elements(text, length), false));
    }

    fn io_items(statement: &mut Statement, first: *mut u8, type_code: i32, bytes: i64, count: i64) -> i32 {
        if let (None, Some(Transfer { channel, method: Method::Unformatted(record), .. })) = (&statement.condition, &mut statement.transfer)
            && let reading = channel.reading
            && record.transfer_short(channel.unit(), reading, first, bytes * count).is_some()
        {
            return 1;
        }
        statement.transfer_adjacent(first, type_code, bytes, count)
    }

    fn io_array(statement: &mut Statement, array: Array) -> i32 {
        let ty = array.ty();
        (array.runs().all(|run| statement.transfer_run(run, ty) != 0) && statement.condition.is_none()).into()
    }

    fn io_defined(statement: &mut Statement, procedure: Procedure, object: *mut u8) -> i32 {
        statement.step(|transfer| transfer.defined(procedure, object))
    }

    fn io_namelist_object(statement: &mut Statement, name: *const u8, length: i64, depth: i32, array: Array) {
        if let Some(group) = statement.group() {
            group.add(elements(name, length), depth as usize, array);
        }
    }

    fn io_namelist_defined(statement: &mut Statement, procedure: Procedure, table: *const abi::type_table::TypeTable) {
        if let Some(group) = statement.group() {
            group.define_latest(procedure, table);
        }
    }
}
