//! Array form: values with no storage, and assignments with no order.

use source::Span;

use crate::*;

/// The element of an array, as a function of its indices. With no dimensions it is a scalar computation.
#[derive(Clone, Debug)]
pub struct Rule {
    pub shape: Vec<Expr>,
    pub indices: Vec<ValueId>,
    /// Stores only to slots and arrays of its own, unless it calls an impure procedure: then it runs exactly once for
    /// each element, in array element order.
    pub body: Block,
    /// Evaluated after the body. An array's rule has one.
    pub results: Vec<Expr>,
}

/// An array value, fixed at the point of its definition. It needs storage only if [`Expr::Storage`] asks for it, or
/// if that is cheaper than computing its elements where they are used. Between the definition and the uses of its
/// elements, only the [`Stmt::Assign`] that holds both stores to what it reads.
#[derive(Clone, Debug)]
pub struct Definition {
    pub kind: DefinitionKind,
    /// The object of the places in its storage.
    pub object: ObjectId,
    pub purpose: Purpose,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum DefinitionKind {
    /// The element type is that of the rule's result, or the `Int` of this kind for a `Bool` in storage.
    Rule { rule: Rule, logical_kind: u8 },
    /// The product of arrays of rank 1 or 2, of one numeric type. A shape lists its array's extents.
    Matmul { left: ArrayId, left_shape: Vec<Expr>, right: ArrayId, right_shape: Vec<Expr>, ty: Ty },
    /// The results of a rule that has two, a value and a condition, where the condition holds. `count` is how many
    /// there are, from a [`Stmt::Reduce`] that can go once nothing uses it.
    Pack { rule: Rule, count: Expr, logical_kind: u8 },
    /// Storage with no value yet, for elements of `element_size` bytes. It is reached through [`Expr::Storage`] alone.
    Buffer { shape: Vec<Expr>, element_size: Expr, alignment: u64 },
}

/// Why an array value exists, for remarks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The result or an operand of this intrinsic.
    Intrinsic(&'static str),
    /// An expression as an actual argument, a selector or an output item.
    Argument,
    /// A contiguous copy of an actual argument. It is empty when the actual turns out to be contiguous.
    CopyIn,
    FunctionResult,
    Constructor,
    /// An array of strings or of derived type.
    Elements,
    /// Not an array temporary at all: an automatic or large variable, or a string.
    Variable,
    /// Values that wait because they are read from the object that they are stored to.
    Overlap(ObjectId),
    /// As `Overlap`, for just the last few columns or planes.
    Window(ObjectId),
    /// As `Overlap`, but only when a test at run time finds that the sides do overlap.
    PossibleOverlap(ObjectId),
    /// A result that is built in this object, and needs no storage, unless that turns out not to be contiguous.
    StridedTarget(ObjectId),
    /// A mask, or the bounds of a FORALL.
    Control,
}

/// Combines the results of a rule, in any order, starting from `initial`.
#[derive(Clone, Debug)]
pub struct Reduction {
    pub result: ValueId,
    pub operator: Binary,
    pub initial: Expr,
    pub rule: Rule,
    pub span: Span,
}

/// One side of an assignment, a mask, or the bounds of a FORALL. It uses no value that another region defines, so it
/// can be evaluated alone, and more than once if it has no side effect.
#[derive(Clone, Debug)]
pub struct Region {
    /// Runs once for each combination of the enclosing FORALL indices, and under no WHERE mask.
    pub setup: Block,
    /// Runs for the elements that the enclosing WHERE masks select.
    pub rule: Rule,
    /// Runs after the last use of the rule's results.
    pub cleanup: Block,
}

/// An array assignment, WHERE or FORALL (F2018 10.2). Each assignment is complete, for every index and element, before
/// the next node begins; each mask and bound has the value that it had when its node was reached.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every node is an assignment")]
pub enum Node {
    /// `bounds` is scalar, with three results for each index: its first value, its step, and its count.
    Forall {
        indices: Vec<ValueId>,
        bounds: Region,
        body: Vec<Node>,
        span: Span,
    },
    /// A scalar mask belongs to a FORALL. An array mask is a WHERE, and every region below it has its shape.
    Mask {
        mask: Region,
        then: Vec<Node>,
        otherwise: Vec<Node>,
        span: Span,
    },
    Assign(Assignment),
}

/// Both regions have the same shape.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub value: Region,
    /// Its first result is the [`Expr::Address`] of the place that is stored to.
    pub target: Region,
    pub store: Store,
    /// For a whole allocatable array. Never inside another node.
    pub reallocation: Option<Reallocation>,
    pub span: Span,
}

/// Runs between the value's setup and the target's. It reads values of the former, and allocates the target afresh if
/// it has to. The old storage stays until the end, so the value can still read it.
#[derive(Clone, Debug)]
pub struct Reallocation {
    /// Defines what `is_needed` uses, and has no side effect.
    pub test: Block,
    pub is_needed: Expr,
    pub allocate: Block,
    /// Frees the old storage, by values of `test`. Runs after the stores, and only if `allocate` ran.
    pub release: Block,
}

#[derive(Clone, Debug)]
pub enum Store {
    /// The value's one result goes to the target's place.
    Plain,
    Custom(Box<CustomStore>),
}

/// Stores a string, a derived type or a pointer, or calls a defined assignment. It may change the target's place and
/// the allocations below it.
#[derive(Clone, Debug)]
pub struct CustomStore {
    /// Stand for the results of the target's rule, then for those of the value's.
    pub parameters: Vec<ValueId>,
    /// Uses no value of a region but through the parameters.
    pub body: Block,
    /// Set when the value is in memory. Its first result is then the [`Expr::Address`] of a place, which the body
    /// reads along with the allocations below it, and its second is the number of bytes there.
    pub reference: Option<Reference>,
    /// The body is right when the value and the target are the same element.
    pub allows_same_element: bool,
    /// The elements are stored in array element order.
    pub is_ordered: bool,
}

/// How to save a value that is in memory: copy its bytes, then run `clone`; run `release` when done with the copy.
/// Both blocks see the value's parameters, with the address of the copy as the first. Either may be empty.
#[derive(Clone, Debug)]
pub struct Reference {
    pub clone: Block,
    pub release: Block,
}
