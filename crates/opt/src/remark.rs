//! What the optimiser has to tell of its work, by source line.

use source::Span;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub span: Span,
    pub kind: RemarkKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RemarkKind {
    /// An array temporary is made.
    Temporary,
    /// One is made only if a test at run time calls for it.
    ConditionalTemporary,
    /// A few columns or planes stand in for a whole temporary.
    Window,
    /// The sides of an assignment overlap, yet nothing is copied.
    InPlace,
    /// A statement shares the loops of an earlier one.
    Fused,
    /// An array is kept in a register or in one column.
    Contracted,
    Inlined,
    /// A loop has a fast form that a test at run time chooses.
    Versioned,
}

impl RemarkKind {
    pub fn name(self) -> &'static str {
        match self {
            RemarkKind::Temporary => "temporary",
            RemarkKind::ConditionalTemporary => "conditional-temporary",
            RemarkKind::Window => "window",
            RemarkKind::InPlace => "in-place",
            RemarkKind::Fused => "fused",
            RemarkKind::Contracted => "contracted",
            RemarkKind::Inlined => "inlined",
            RemarkKind::Versioned => "versioned",
        }
    }

    pub fn is_temporary(self) -> bool {
        matches!(self, RemarkKind::Temporary | RemarkKind::ConditionalTemporary | RemarkKind::Window)
    }
}
