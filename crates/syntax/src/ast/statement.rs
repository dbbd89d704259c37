//! Executable statements and constructs (F2023 clauses 9 to 12).

use source::Span;

use super::{Argument, Declaration, Expr, Ident, Label, LoopRange, Signature, TypeSpec};

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub label: Option<Label>,
    /// The construct name.
    pub name: Option<Ident>,
    /// For a construct, its first statement.
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Declaration(Box<Declaration>),
    /// The text from `(` to `)`.
    Format(Vec<u8>),
    Entry(Ident, Box<Signature>),

    /// `target = value`, or a statement function.
    Assignment(Expr, Expr),
    /// `pointer => target`. Bounds are an `Apply` of triplets.
    PointerAssignment(Expr, Expr),
    /// The procedure designator and the arguments.
    Call(Expr, Vec<Argument>),
    /// An object with bounds is an `Apply`, and one with cobounds a `Coindex`.
    Allocate {
        type_spec: Option<Box<TypeSpec>>,
        objects: Vec<Expr>,
        options: Vec<Argument>,
    },
    Deallocate {
        objects: Vec<Expr>,
        options: Vec<Argument>,
    },
    Nullify(Vec<Expr>),
    /// The short forms have a control list too: `PRINT f` and `READ f` have `*, f`, and `REWIND u` has `u`.
    Io {
        kind: IoKind,
        control: Vec<Argument>,
        items: Vec<Expr>,
    },

    /// The construct or the statement. ELSE is a last arm with no condition.
    If(Vec<Arm>),
    /// The construct or the statement. An ELSEWHERE without a mask has no condition.
    Where(Vec<Arm>),
    /// The construct or the statement.
    Forall(Box<ConcurrentHeader>, Block),
    Do(Box<LoopControl>, Block),
    SelectCase(Expr, Vec<Case<Vec<CaseValue>>>),
    SelectType(Box<Association>, Vec<Case<TypeGuard>>),
    SelectRank(Box<Association>, Vec<Case<RankGuard>>),
    Associate(Vec<Association>, Block),
    Block(Block),
    Critical(Vec<Argument>, Block),
    ChangeTeam(Box<ChangeTeam>),

    Continue,
    Cycle(Option<Ident>),
    Exit(Option<Ident>),
    GoTo(Label),
    ComputedGoTo(Vec<Label>, Expr),
    /// `ASSIGN label TO variable`.
    Assign(Label, Ident),
    AssignedGoTo(Ident, Vec<Label>),
    /// The labels for a negative, zero and positive value.
    ArithmeticIf(Expr, [Label; 3]),
    Return(Option<Expr>),
    Stop {
        is_error: bool,
        code: Option<Expr>,
        quiet: Option<Box<Expr>>,
    },
    Pause(Option<Expr>),
    ImageControl(ImageControl, Vec<Argument>),
    /// A `!GCC$` directive about the DO loop that follows. It is only a hint, and nothing heeds it.
    LoopDirective,
    OpenMp(Box<super::openmp::Directive>),
    /// A statement that could not be parsed. The error has been reported.
    Error,
}

impl StmtKind {
    /// The blocks directly inside a construct.
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            StmtKind::If(arms) | StmtKind::Where(arms) => arms.iter().map(|arm| &arm.body).collect(),
            StmtKind::SelectCase(_, cases) => cases.iter().map(|case| &case.body).collect(),
            StmtKind::SelectType(_, cases) => cases.iter().map(|case| &case.body).collect(),
            StmtKind::SelectRank(_, cases) => cases.iter().map(|case| &case.body).collect(),
            StmtKind::Forall(_, body) | StmtKind::Do(_, body) | StmtKind::Associate(_, body) => vec![body],
            StmtKind::Block(body) | StmtKind::Critical(_, body) => vec![body],
            StmtKind::OpenMp(directive) => vec![&directive.body],
            StmtKind::ChangeTeam(team) => vec![&team.body],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IoKind {
    Read,
    /// WRITE or PRINT.
    Write,
    Open,
    Close,
    Inquire,
    Backspace,
    EndFile,
    Rewind,
    Flush,
    Wait,
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub condition: Option<Expr>,
    pub span: Span,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub enum LoopControl {
    Forever,
    Counted(Box<LoopRange>),
    While(Expr),
    Concurrent(ConcurrentHeader, Vec<Locality>),
}

#[derive(Clone, Debug)]
pub struct ConcurrentHeader {
    pub type_spec: Option<TypeSpec>,
    pub ranges: Vec<LoopRange>,
    pub mask: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Locality {
    Local(Vec<Ident>),
    LocalInit(Vec<Ident>),
    Shared(Vec<Ident>),
    /// The operation is not kept: iterations that reduce run in turn.
    Reduce(Vec<Ident>),
    DefaultNone,
}

/// One block of a SELECT construct. The default block has no guard.
#[derive(Clone, Debug)]
pub struct Case<Guard> {
    pub guard: Option<Guard>,
    pub span: Span,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub enum CaseValue {
    Single(Expr),
    Range(Option<Expr>, Option<Expr>),
}

#[derive(Clone, Debug)]
pub enum TypeGuard {
    TypeIs(TypeSpec),
    ClassIs(TypeSpec),
}

#[derive(Clone, Debug)]
pub enum RankGuard {
    Rank(Expr),
    /// `RANK (*)`.
    AssumedSize,
}

/// `name => selector`. In `SELECT TYPE (x)` and `SELECT RANK (x)` the name is `x`.
#[derive(Clone, Debug)]
pub struct Association {
    pub name: Ident,
    pub selector: Expr,
}

#[derive(Clone, Debug)]
pub struct ChangeTeam {
    pub team: Expr,
    /// `name[cobounds] => selector`.
    pub coarrays: Vec<(super::Entity, Expr)>,
    pub options: Vec<Argument>,
    pub body: Block,
    pub end_options: Vec<Argument>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageControl {
    SyncAll,
    SyncImages,
    SyncMemory,
    SyncTeam,
    EventPost,
    EventWait,
    NotifyWait,
    FormTeam,
    Lock,
    Unlock,
    FailImage,
}
