//! Statements.

use source::Span;

use crate::array::{Definition, Node, Reduction};
use crate::*;

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub enum Stmt {
    /// What follows comes from this source.
    Source(Span),
    Let(ValueId, Expr),
    Store(Box<Place>, Expr),
    /// Copies a number of bytes, which may be 0. The ranges may overlap.
    Copy {
        target: Box<Place>,
        source: Box<Place>,
        bytes: Expr,
    },
    /// Sets a number of bytes to an `Int(1)`.
    Fill {
        target: Box<Place>,
        byte: Expr,
        bytes: Expr,
    },
    /// The allocation at this address passes from one object to another: no access moves across this.
    Transfer(Expr),
    Call(Box<Call>),
    If(Expr, Block, Block),
    Loop(Box<Loop>),
    /// Left only by a jump.
    Forever(Block),
    /// A jump may leave any statement, and may enter an `If` or a `Forever`.
    Label(LabelId),
    Goto(LabelId),
    /// Inclusive, disjoint ranges of an integer, then the default.
    Switch(Expr, Vec<(i128, i128, LabelId)>, LabelId),
    Return(Option<Expr>),
    Unreachable,
    /// First in a branch that is seldom taken, and so is not worth making fast.
    Unlikely,

    // Array form only.
    Define(ArrayId, Box<Definition>),
    /// Defines a value as the element of an array at these indices.
    Element(ValueId, ArrayId, Vec<Expr>),
    /// The array is not used again. There is one on each path that leaves its scope.
    Release(ArrayId),
    Reduce(Box<Reduction>),
    Assign(Box<Node>),
}

/// Runs `body` with `index` at 0, 1, ... `count - 1`; not at all unless `count` is positive.
#[derive(Clone, Debug)]
pub struct Loop {
    pub index: ValueId,
    /// Evaluated once.
    pub count: Expr,
    pub body: Block,
    /// No iteration stores what another uses, apart from slots that each sets before use, and accumulators.
    pub is_independent: bool,
    pub promise: Promise,
    pub span: Span,
}

/// What the program says of a loop's iterations. It holds only while they are those that the program wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    None,
    /// DO CONCURRENT: what an iteration reads, it has stored itself or else no other stores (F2018 11.1.7.5).
    Concurrent,
    /// OpenMP's `simd`: any number of iterations may go through the body together.
    Simd,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Expr,
    pub arguments: Vec<Argument>,
    pub result: Option<ValueId>,
    pub reach: Reach,
}

/// What a call may touch, beside the objects of its arguments and what those hold or point to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Nothing, and it has no side effect: a pure routine of the runtime.
    Arguments,
    /// The state of the runtime or of the heap.
    Runtime,
    /// It reads any static, captured or target object, and has no side effect: a PURE procedure.
    ReadsAll,
    Anything,
}

#[derive(Clone, Debug)]
pub struct Argument {
    /// Given the [`Expr::Address`] of [`Content::Data`], the callee touches that one value and no other element.
    pub value: Expr,
    pub role: Role,
    /// The data that the callee reaches through this argument, where that is not just the object of an
    /// [`Expr::Address`]: what a descriptor describes, say.
    pub object: Option<ObjectId>,
    pub may_be_written: bool,
    /// The callee may keep this address after it returns.
    pub may_escape: bool,
    pub section: Option<Box<Section>>,
}

/// The part of an array that is an actual argument. The callee touches no other element.
#[derive(Clone, Debug)]
pub struct Section {
    /// The [`Expr::Address`] of its first element. It is not evaluated.
    pub start: Expr,
    pub fixed: Fixed,
}

/// One bit for each index of a place that is the same throughout a section.
pub type Fixed = u32;
