//! Input and output statements.

use std::sync::Arc;

use crate::{Control, Expr, LabelId, ProcedureId, Type, VariableId};

#[derive(Clone, Debug)]
pub struct Io {
    pub verb: Verb,
    pub unit: Unit,
    pub format: Format,
    /// Every other specifier but the three labels, by its lower-case keyword, IOSTAT= and IOMSG= among them.
    pub specifiers: Vec<(String, Expr)>,
    pub items: Vec<IoItem>,
    /// The defined I/O procedures, for this direction and form, of the types that the items are or contain.
    pub defined: Vec<DefinedIo>,
    pub on_error: Option<LabelId>,
    pub on_end: Option<LabelId>,
    pub on_end_of_record: Option<LabelId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Read,
    /// PRINT too.
    Write,
    Open,
    Close,
    /// INQUIRE (IOLENGTH=) is the form with the specifier `iolength`, and with items.
    Inquire,
    Backspace,
    Endfile,
    Rewind,
    Flush,
    Wait,
}

#[derive(Clone, Debug)]
pub enum Unit {
    /// `*`, or no unit at all, as with FILE= or NEWUNIT=.
    Default,
    External(Expr),
    Internal(Expr),
}

#[derive(Clone, Debug)]
pub enum Format {
    None,
    List,
    /// A character scalar or array, or a numeric array that holds Hollerith text. A FORMAT statement is a constant.
    Text(Expr),
    /// An integer variable that holds the label of one of these FORMAT statements.
    Assigned(Expr, Vec<(u32, Arc<[u8]>)>),
    /// The group's name, and each variable with the name that it has in the group.
    Namelist(String, Vec<(String, VariableId)>),
}

#[derive(Clone, Debug)]
pub enum IoItem {
    Expr(Expr),
    Loop(Box<Control>, Vec<IoItem>),
}

#[derive(Clone, Debug)]
pub struct DefinedIo {
    /// The declared type of the effective item: always [`Type::Derived`].
    pub ty: Type,
    pub procedure: ProcedureId,
    /// The binding to dispatch on, when the procedure is bound to the type.
    pub slot: Option<usize>,
}
