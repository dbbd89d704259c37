//! A connection to a file, or to a character variable.

use super::error::Result;
use super::formatted::FormatCache;
use super::internal::Internal;
use super::modes::{Access, Action, Carriage, Encoding, Form, Modes, Position, Share};
use super::record::Record;
use super::stream::Stream;
use crate::program;

/// What OPEN establishes.
#[derive(Clone, Default)]
pub struct Properties {
    /// None for a scratch file.
    pub name: Option<Vec<u8>>,
    pub access: Access,
    pub action: Action,
    pub form: Form,
    /// True from an implicit connection until its first transfer.
    pub form_is_undecided: bool,
    pub record_length: Option<u64>,
    pub encoding: Encoding,
    pub asynchronous: bool,
    pub swap_bytes: bool,
    pub carriage: Carriage,
    pub share: Option<Share>,
    /// DEC's READONLY, which also protects the file from deletion.
    pub read_only: bool,
    pub modes: Modes,
}

pub enum Medium {
    File(Stream),
    Internal(Internal),
}

pub struct Unit {
    pub number: i32,
    pub medium: Medium,
    pub properties: Properties,
    /// Those of the current statement.
    pub modes: Modes,
    pub record: Record,
    pub formats: FormatCache,
    pub after_endfile: bool,
    /// Of a direct-access file, counted from 1.
    pub next_record: u64,
    /// What OPEN said, until the file is moved.
    pub opened_at: Option<Position>,
    /// The ID of the latest asynchronous transfer. Each is complete when its statement ends.
    pub transfers: i64,
}

impl Unit {
    pub fn new(number: i32, medium: Medium, properties: Properties) -> Unit {
        Unit {
            number,
            medium,
            modes: properties.modes,
            properties,
            record: Record::default(),
            formats: FormatCache::default(),
            after_endfile: false,
            next_record: 1,
            opened_at: Some(Position::AsIs),
            transfers: 0,
        }
    }

    pub fn is_internal(&self) -> bool {
        matches!(self.medium, Medium::Internal(_))
    }

    #[inline(always)]
    pub fn stream(&mut self) -> &mut Stream {
        match &mut self.medium {
            Medium::File(stream) => stream,
            Medium::Internal(_) => unreachable!("only formatted transfers take an internal unit"),
        }
    }

    /// ` (unit = 10, file = 'a.txt')`
    pub fn describe(&self) -> String {
        match &self.properties.name {
            _ if self.is_internal() => String::new(),
            Some(name) => format!(" (unit = {}, file = '{}')", self.number, String::from_utf8_lossy(name)),
            None => format!(" (unit = {}, file = a scratch file)", self.number),
        }
    }

    /// Where there is no statement to take the error.
    pub fn flush_or_fail(&mut self) {
        if let Err(error) = self.stream().flush() {
            program::fail(&format!("{}{}", error.message, self.describe()));
        }
    }

    pub fn close(&mut self) -> Result {
        let is_standard = self.stream().is_standard();
        let ended = if is_standard { self.leave_record() } else { self.end_pending_record() };
        ended.and(self.stream().close())
    }
}
