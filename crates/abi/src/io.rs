//! The entry points for input/output statements.
//!
//! A statement is [`BEGIN`]; the specifiers that give values; one call that does its work, which for a data transfer is
//! followed by the items; the specifiers that receive values; and [`END`]. All take [`STATEMENT_SIZE`] bytes of the
//! caller's stack. After a condition that the statement handles, the remaining calls do nothing and [`END`] returns
//! the IOSTAT value. Any other condition ends the program.
//!
//! INQUIRE by output list has only items, and [`Specifier::Iolength`].
//!
//! The calls for items return 1 while the transfer goes on, and 0 after a condition.

use crate::entry::entries;

pub const STATEMENT_SIZE: u64 = 768;
pub const STATEMENT_ALIGNMENT: u64 = 16;

/// What `*` means as a unit.
pub const DEFAULT_INPUT: i64 = 5;
pub const DEFAULT_OUTPUT: i64 = 6;
/// The number of every internal unit, and a stand-in where a statement has no unit.
pub const INTERNAL_UNIT: i64 = -1;

entries! {
    /// `flags` has the [`flag`] bits.
    BEGIN = Anything io_begin(statement: Ptr, file: Ptr, line: I32, flags: I32, unit: I64);
    SET_INTEGER = Anything io_set_integer(statement: Ptr, specifier: I32, value: I64);
    /// The text must last until [`END`]. For [`Specifier::Iomsg`] it is the variable.
    SET_TEXT = Anything io_set_text(statement: Ptr, specifier: I32, text: Ptr, length: I64);
    /// The descriptor of a character variable of any rank. It must last until [`END`].
    SET_INTERNAL_UNIT = Anything io_set_internal_unit(statement: Ptr, descriptor: Ptr);
    /// Defines the variable of a specifier: one of INQUIRE, NEWUNIT, SIZE or ID.
    GET = Anything io_get(statement: Ptr, specifier: I32, variable: Ptr, bytes: I64);
    END = Anything io_end(statement: Ptr) -> I32;

    OPEN = Anything io_open(statement: Ptr);
    CLOSE = Anything io_close(statement: Ptr);
    INQUIRE = Anything io_inquire(statement: Ptr);
    BACKSPACE = Anything io_backspace(statement: Ptr);
    ENDFILE = Anything io_endfile(statement: Ptr);
    REWIND = Anything io_rewind(statement: Ptr);
    FLUSH = Anything io_flush(statement: Ptr);
    WAIT = Anything io_wait(statement: Ptr);
    /// `style` is a [`Style`]. The text is the format, or the name of the namelist group.
    READ = Anything io_read(statement: Ptr, style: I32, text: Ptr, length: I64);
    WRITE = Anything io_write(statement: Ptr, style: I32, text: Ptr, length: I64);

    /// `count` adjacent values, each of `bytes` bytes, with a descriptor's type code.
    ITEMS = Anything io_items(statement: Ptr, address: Ptr, type_code: I32, bytes: I64, count: I64) -> I32;
    /// Every element of an array of intrinsic type.
    ARRAY = Anything io_array(statement: Ptr, descriptor: Ptr) -> I32;
    /// One item with a defined input/output procedure, and what to pass as its first argument.
    DEFINED = Anything io_defined(statement: Ptr, procedure: Ptr, object: Ptr) -> I32;

    /// Adds to the group, which [`END`] transfers. At depth 0 the descriptor, which is copied, is of an object. Deeper,
    /// it is of a component in the first element of the latest object or component one level up.
    NAMELIST_OBJECT = Anything io_namelist_object(statement: Ptr, name: Ptr, length: I64, depth: I32, descriptor: Ptr);
    /// Gives the latest object or component a defined input/output procedure. `table` is the type table if the
    /// procedure's first argument is polymorphic, and otherwise null.
    NAMELIST_DEFINED = Anything io_namelist_defined(statement: Ptr, procedure: Ptr, table: Ptr);
}

pub mod flag {
    /// The conditions that do not end the program.
    pub const HANDLES_ERROR: i32 = 1;
    pub const HANDLES_END_OF_FILE: i32 = 2;
    pub const HANDLES_END_OF_RECORD: i32 = 4;
}

/// IOSTAT values that are not errors.
pub const END_OF_FILE: i32 = -1;
pub const END_OF_RECORD: i32 = -2;

#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Unformatted,
    Formatted,
    List,
    Namelist,
}

macro_rules! specifiers {
    (given: $($given:ident)*; asked: $($asked:ident)*) => {
        /// Named as in the source. The first [`Specifier::GIVEN`] may be given values; the rest only receive them.
        #[repr(i32)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Specifier {
            $($given,)*
            $($asked,)*
        }

        impl Specifier {
            pub const GIVEN: usize = [$(Specifier::$given),*].len();

            /// The one with this keyword, in either case.
            pub fn named(keyword: &str) -> Option<Specifier> {
                let keyword = keyword.replace('_', "");
                let all = [$(Specifier::$given,)* $(Specifier::$asked,)*];
                all.into_iter().find(|specifier| specifier.name().eq_ignore_ascii_case(&keyword))
            }

            pub fn name(self) -> &'static str {
                [$(stringify!($given),)* $(stringify!($asked),)*][self as usize]
            }
        }
    };
}

specifiers! {
    given: Access Action Advance Asynchronous Blank Carriagecontrol Convert Decimal Delim Encoding File Form Id Iomsg
        LeadingZero Newunit Pad Pos Position Readonly Rec Recl Round Share Sign Status;
    asked: Direct Exist Formatted Iolength Name Named Nextrec Number Opened Pending Read Readwrite Sequential Size
        Stream Unformatted Write
}
