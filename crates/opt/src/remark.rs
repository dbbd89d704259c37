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
    /// An outer loop has become the innermost.
    Interchanged,
    /// Several iterations of an outer loop share the loops inside it.
    Jammed,
    /// A loop has a form for when its pointers lead to arrays that do not overlap.
    Apart,
    /// Two loops go a tile at a time.
    Tiled,
    /// A loop has become two, of which the first can be vectorised.
    Distributed,
    /// Three loops are done as a matrix product.
    Product,
    /// A loop runs on threads.
    Parallel,
    /// The iterations of a loop, as it was written, do not depend on one another.
    Independent,
    /// They do.
    Ordered,
    /// A loop would have gained by a change that a dependence forbids.
    Hindered,
    /// The data-sharing attribute of a variable in an OpenMP construct.
    Sharing,
}

impl RemarkKind {
    pub fn name(self) -> &'static str {
        match self {
            RemarkKind::Temporary => "temporary",
            RemarkKind::ConditionalTemporary => "conditional-temporary",
            RemarkKind::Sharing => "sharing",
            RemarkKind::Window => "window",
            RemarkKind::InPlace => "in-place",
            RemarkKind::Fused => "fused",
            RemarkKind::Contracted => "contracted",
            RemarkKind::Inlined => "inlined",
            RemarkKind::Versioned | RemarkKind::Apart => "versioned",
            RemarkKind::Tiled => "tiled",
            RemarkKind::Distributed => "distributed",
            RemarkKind::Product => "product",
            RemarkKind::Parallel => "parallel",
            RemarkKind::Independent => "independent",
            RemarkKind::Ordered => "ordered",
            RemarkKind::Interchanged => "interchanged",
            RemarkKind::Jammed => "jammed",
            RemarkKind::Hindered => "hindered",
        }
    }

    pub fn is_temporary(self) -> bool {
        matches!(self, RemarkKind::Temporary | RemarkKind::ConditionalTemporary | RemarkKind::Window)
    }
}
