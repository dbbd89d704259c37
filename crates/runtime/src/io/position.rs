//! BACKSPACE, ENDFILE, REWIND, FLUSH and WAIT (F2023 12.7 to 12.9).

use abi::io::Specifier;

use super::error::{self, Code, Result};
use super::modes::{Access, Action, Form, Position};
use super::record::State;
use super::statement::Statement;
use super::unit::Unit;
use super::{open, table};

impl Unit {
    /// Drops what is buffered, so that changes made through another unit or process are seen.
    pub fn move_to(&mut self, position: Position) -> Result {
        if position != Position::AsIs {
            self.end_pending_record()?;
            self.after_endfile = false;
            let stream = self.stream();
            stream.flush()?;
            let size = stream.size();
            if stream.is_regular() {
                stream.restart_at(if position == Position::Append { size } else { 0 })?;
            }
        }
        self.opened_at = Some(position);
        Ok(())
    }

    fn backspace(&mut self) -> Result {
        let (access, form) = (self.properties.access, self.properties.form);
        Code::OptionConflict.unless(access != Access::Direct, "Cannot BACKSPACE a file opened for DIRECT access")?;
        Code::OptionConflict.unless(
            access != Access::Stream || form == Form::Formatted,
            "Cannot BACKSPACE an unformatted stream file",
        )?;
        self.opened_at = None;
        if std::mem::take(&mut self.after_endfile) {
            return Ok(());
        }
        if let State::Reading { start, .. } = self.record.state {
            self.record.state = State::Between;
            return self.stream().seek(start);
        }
        self.end_pending_record()?;
        match form {
            _ if self.stream().position() == 0 => Ok(()),
            Form::Formatted => self.stream().seek_line_start(),
            Form::Unformatted => self.backspace_unformatted(),
        }
    }

    fn write_endfile(&mut self) -> Result {
        Code::OptionConflict.unless(
            self.properties.access != Access::Direct,
            "Cannot perform ENDFILE on a file opened for DIRECT access",
        )?;
        Code::OptionConflict
            .unless(!self.after_endfile, "Cannot perform ENDFILE on a file already positioned after the EOF marker")?;
        Code::BadAction
            .unless(self.properties.action != Action::Read, "Cannot perform ENDFILE on a file opened for READ")?;
        if self.properties.access == Access::Sequential && matches!(self.record.state, State::Reading { .. }) {
            self.end_reading()?;
        }
        self.end_pending_record()?;
        (self.after_endfile, self.opened_at) = (self.properties.access == Access::Sequential, None);
        self.stream().truncate()?;
        self.stream().flush()
    }
}

fn backspace(statement: &mut Statement) -> Result {
    statement
        .lock_unit()?
        .connection()
        .as_mut()
        .ok_or_else(|| Code::BadUnit.because("Bad unit number in BACKSPACE statement"))?
        .backspace()
}

fn rewind(statement: &mut Statement) -> Result {
    let Some(unit) = statement.lock_unit()?.connection() else { return Ok(()) };
    Code::BadOption
        .unless(unit.properties.access != Access::Direct, "Cannot REWIND a file opened for DIRECT access")?;
    if unit.properties.action == Action::Read && unit.offset() > 0 && unit.stream().is_pipe() {
        return Err(error::with_context(error::system_error(libc::ESPIPE), "Cannot REWIND a pipe"));
    }
    unit.move_to(Position::Rewind)
}

fn flush(statement: &mut Statement) -> Result {
    statement.lock = Some(table::lock(statement.unit_number()?));
    let unit =
        statement.connection().ok_or_else(|| Code::CannotFlush.because("Specified UNIT in FLUSH is not connected"))?;
    let stream = unit.stream();
    if stream.is_regular() { stream.restart_at(stream.position()) } else { stream.flush() }
}

/// Every transfer is complete when its statement ends, so there is only the ID to check.
fn wait(statement: &mut Statement) -> Result {
    let id = statement.given.integer(Specifier::Id);
    let issued = statement.lock_unit()?.connection().as_ref().map_or(0, |unit| unit.transfers);
    Code::BadWaitId.unless(id.is_none_or(|id| (0..=issued).contains(&id)), "Bad ID in WAIT statement")
}

entries! {
    fn io_backspace(statement: &mut Statement) {
        statement.attempt(backspace);
    }

    fn io_endfile(statement: &mut Statement) {
        statement.attempt(|statement| open::connected(statement.lock_unit()?)?.write_endfile());
    }

    fn io_rewind(statement: &mut Statement) {
        statement.attempt(rewind);
    }

    fn io_flush(statement: &mut Statement) {
        statement.attempt(flush);
    }

    fn io_wait(statement: &mut Statement) {
        statement.attempt(wait);
    }
}
