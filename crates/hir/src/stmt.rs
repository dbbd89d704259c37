//! Executable statements.

use source::Span;

use crate::{Call, Control, Expr, Intrinsic, Io, LabelId, Type, TypeSpec, VariableId};

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Assign(Box<Assignment>),
    Call(Box<Call>),
    Intrinsic(Intrinsic, Vec<Option<Expr>>),
    /// The arms of an IF and its ELSE IFs, then the ELSE block.
    If(Vec<(Expr, Block)>, Block),
    Do(Box<Loop>, Block),
    SelectCase(Box<Expr>, Vec<Case>, Block),
    Associate(Vec<(VariableId, Expr)>, Block),
    /// The guards are ordered so that the first that matches is the one to run.
    SelectType(Box<Expr>, Vec<Guarded<TypeGuard>>),
    SelectRank(Box<Expr>, Vec<Guarded<RankGuard>>),
    /// A BLOCK, with its variables listed as in [`Body::locals`](crate::Body::locals).
    Block(Vec<VariableId>, Block),
    /// Labels are unique in a body, and only those that something jumps to are present. EXIT is a jump to a label after
    /// the construct, and CYCLE to one at the end of the loop's block.
    Label(LabelId),
    Goto(LabelId),
    ComputedGoto(Box<Expr>, Vec<LabelId>),
    /// Jumps to the label whose number the variable holds. ASSIGN itself is an assignment of that number.
    AssignedGoto(Box<Expr>, Vec<(u32, LabelId)>),
    /// Negative, zero, positive.
    ArithmeticIf(Box<Expr>, [LabelId; 3]),
    /// Holds the number of an alternate return.
    Return(Option<Box<Expr>>),
    Stop(Box<Stop>),
    Pause(Option<Box<Expr>>),
    Allocate(Box<Allocate>),
    Deallocate(Vec<Expr>, Box<Status>),
    Io(Box<Io>),
    /// An image control statement or a collective subroutine. No pass moves a memory access across it.
    ImageControl(ImageControl, Box<Status>),
    OpenMp(Box<crate::openmp::Construct>),
}

/// The statements that may also stand in a FORALL. NULLIFY is a pointer assignment of NULL().
#[derive(Clone, Debug)]
pub enum Assignment {
    /// Both sides have the same type and kind, unless the left is polymorphic. Lengths may differ.
    Intrinsic {
        target: Expr,
        value: Expr,
    },
    /// A call whose two arguments are the sides as written: the second is not parenthesised.
    Defined(Call),
    Pointer {
        pointer: Expr,
        bounds: PointerBounds,
        target: Expr,
    },
    /// An `ELSEWHERE (mask)` is a nested WHERE that is all of `otherwise`.
    Where {
        mask: Expr,
        then: Vec<Masked>,
        otherwise: Vec<Masked>,
    },
    Forall {
        header: Concurrent,
        body: Vec<Masked>,
    },
}

/// A statement in a WHERE or FORALL.
#[derive(Clone, Debug)]
pub struct Masked {
    pub assignment: Assignment,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PointerBounds {
    OfTarget,
    Lower(Vec<Expr>),
    Remapped(Vec<(Expr, Expr)>),
}

#[derive(Clone, Debug)]
pub struct Concurrent {
    pub controls: Vec<Control>,
    pub mask: Option<Expr>,
    /// A variable has REDUCE locality, and so passes from one iteration to another.
    pub has_reduction: bool,
}

#[derive(Clone, Debug)]
pub enum Loop {
    Forever,
    While(Expr),
    /// The variable is an integer or a real.
    Counted(Box<Control>),
    /// LOCAL and LOCAL_INIT variables are a BLOCK in the loop's body.
    Concurrent(Concurrent),
}

#[derive(Clone, Debug)]
pub struct Case {
    /// Inclusive ranges of constants of the selector's type and kind. A single value is both ends.
    pub ranges: Vec<(Option<Expr>, Option<Expr>)>,
    pub block: Block,
}

#[derive(Clone, Debug)]
pub struct Guarded<Guard> {
    pub guard: Guard,
    /// The associate name, as this block sees it.
    pub variable: VariableId,
    pub block: Block,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeGuard {
    TypeIs(Type),
    ClassIs(crate::TypeId),
    Default,
}

#[derive(Clone, Copy, Debug)]
pub enum RankGuard {
    Rank(u8),
    AssumedSize,
    Default,
}

#[derive(Clone, Debug)]
pub struct Stop {
    pub is_error: bool,
    /// An integer or a character string.
    pub code: Option<Expr>,
    pub quiet: Option<Expr>,
}

/// STAT= and ERRMSG=.
#[derive(Clone, Debug, Default)]
pub struct Status {
    pub stat: Option<Expr>,
    pub message: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Allocate {
    pub allocations: Vec<Allocation>,
    pub model: Model,
    pub status: Status,
}

#[derive(Clone, Debug)]
pub struct Allocation {
    pub object: Expr,
    /// Lower and upper bounds. Empty for a scalar, and for an array that takes its bounds from the model.
    pub bounds: Vec<(Expr, Expr)>,
    /// The last upper cobound is `None`.
    pub cobounds: Vec<(Expr, Option<Expr>)>,
}

/// What gives an allocation its dynamic type and its lengths.
#[derive(Clone, Debug)]
pub enum Model {
    Declared,
    Type(TypeSpec),
    Source(Expr),
    Mold(Expr),
}

#[derive(Clone, Debug)]
pub enum ImageControl {
    /// SYNC ALL, MEMORY, IMAGES or TEAM, either end of CRITICAL or CHANGE TEAM, or a collective subroutine.
    Synchronize,
    /// EVENT POST, or a NOTIFY= of an assignment. The variable's type has one integer(8) component, as a lock's has.
    Post(Box<Expr>),
    /// EVENT WAIT or NOTIFY WAIT, with UNTIL_COUNT=.
    Wait(Box<Expr>, Option<Box<Expr>>),
    /// With ACQUIRED_LOCK=.
    Lock(Box<Expr>, Option<Box<Expr>>),
    Unlock(Box<Expr>),
}
