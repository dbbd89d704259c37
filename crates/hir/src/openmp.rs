//! OpenMP constructs, with their data sharing resolved.
//!
//! A combined directive is a nest of constructs. A private copy has no variable of its own: inside the construct, the
//! original's [`VariableId`] names the copy. A construct's loop limits and [`Parameter`]s see the originals.

use serde::{Deserialize, Serialize};
use source::Span;

use crate::*;

#[derive(Clone, Debug)]
pub struct Construct {
    pub kind: Kind,
    pub parameters: Vec<(Parameter, Expr)>,
    pub flags: Flags,
    pub schedule: Schedule,
    /// A variable that is not listed is what it is outside the construct.
    pub sharing: Vec<Sharing>,
    pub reductions: Vec<Reduction>,
    /// The associated loops, from the outermost in. No limit depends on an index, and `block` is the innermost's body.
    pub loops: Vec<Control>,
    /// How many of the loops are shared out. The others count only for doacross dependences.
    pub collapsed: usize,
    /// No jump enters or leaves it.
    pub block: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// With the runtimes' number for `proc_bind`, or 0.
    Parallel(u8),
    Teams,
    Target,
    /// `target data`, `target update` and their kin, which have nothing to move on the host.
    TargetData,
    Task,
    Taskloop,
    Do,
    Distribute,
    /// A loop that the encountering thread runs whole.
    Simd,
    /// Its block holds only [`Kind::Section`]s.
    Sections,
    Section,
    Single,
    Workshare,
    Scope,
    /// The input phase of one iteration of a loop with a `scan`.
    ScanInput,
    Masked,
    Critical(String),
    Ordered,
    /// `ordered` with `source` or `sink`.
    Doacross,
    /// Its block holds assignments of scalars, and at most one IF.
    Atomic(Atomic),
    Taskgroup,
    Taskwait,
    Taskyield,
    Barrier,
    Flush,
    Cancel(Cancelled),
    CancellationPoint(Cancelled),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Read,
    Write,
    Update,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cancelled {
    Parallel,
    Do,
    Sections,
    Taskgroup,
}

/// What an expression in a clause is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    If,
    Threads,
    Teams,
    ThreadLimit,
    Chunk,
    /// The chunk of `dist_schedule`.
    TeamChunk,
    SafeLength,
    /// A variable whose data, or the C address that it holds, is aligned to this many bytes.
    Aligned(u32),
    Filter,
    Final,
    Priority,
    Grainsize,
    Tasks,
    /// The variable of `detach`.
    Event,
    /// What an atomic construct reads or writes.
    Location,
    /// One index of an iteration to wait for. Each vector has one for every associated loop.
    Sink,
    /// One index of the iteration that is complete.
    Source,
    Depend(Dependence),
    /// The step of a linear variable.
    Step(VariableId),
    /// The allocator that a private copy gets its storage from.
    Allocator(VariableId),
    CopyIn,
    CopyPrivate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    In,
    /// `out`, `inout`, and `inoutset`, for which it is more than enough.
    Out,
    /// `mutexinoutset`.
    Exclusive,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        const NO_WAIT = 1;
        const NO_GROUP = 1 << 1;
        const ORDERED = 1 << 2;
        const DOACROSS = 1 << 3;
        /// Holds a `cancel` or a cancellation point that leaves it.
        const CANCELLABLE = 1 << 4;
        /// The loop of `distribute parallel do`: each team shares out its own part.
        const DISTRIBUTED = 1 << 5;
        const SIMD = 1 << 6;
        /// One thread runs every iteration, in order, as `scan` and a conditional `lastprivate` need.
        const SERIAL = 1 << 7;
        /// The grain size is exact.
        const STRICT = 1 << 8;
        /// Of a `scan`, that the input phase comes first.
        const INCLUSIVE = 1 << 9;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Schedule {
    #[default]
    Static,
    Dynamic,
    Guided,
    Runtime,
}

#[derive(Clone, Copy, Debug)]
pub struct Sharing {
    pub variable: VariableId,
    pub attribute: Attribute,
    /// Why it has the attribute, in words.
    pub rule: &'static str,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Shared,
    Private,
    FirstPrivate,
    LastPrivate,
    FirstAndLastPrivate,
    Linear,
    Reduction,
}

impl Attribute {
    pub fn name(self) -> &'static str {
        match self {
            Attribute::Shared => "shared",
            Attribute::Private => "private",
            Attribute::FirstPrivate => "firstprivate",
            Attribute::LastPrivate => "lastprivate",
            Attribute::FirstAndLastPrivate => "firstprivate and lastprivate",
            Attribute::Linear => "linear",
            Attribute::Reduction => "a reduction variable",
        }
    }

    pub fn is_copied_in(self) -> bool {
        matches!(self, Attribute::FirstPrivate | Attribute::FirstAndLastPrivate | Attribute::Linear)
    }

    pub fn is_copied_out(self) -> bool {
        matches!(self, Attribute::LastPrivate | Attribute::FirstAndLastPrivate | Attribute::Linear)
    }
}

#[derive(Clone, Debug)]
pub struct Reduction {
    /// A variable, or an element or section of one.
    pub item: Expr,
    pub reducer: Reducer,
    /// Tasks may take part in it.
    pub is_for_tasks: bool,
}

/// How the elements of a reduction start, and how two are combined.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reducer {
    /// `omp_out` and `omp_priv`.
    pub result: VariableId,
    /// `omp_in` and `omp_orig`.
    pub operand: VariableId,
    pub combiner: Action,
    /// With none, a copy has only its default initialisation.
    pub initializer: Option<Action>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Action {
    Assign(Box<[Expr; 2]>),
    Call(Box<Call>),
}

impl Construct {
    pub fn new(kind: Kind, block: Block) -> Construct {
        let (parameters, sharing, reductions, loops) = Default::default();
        let (flags, schedule) = Default::default();
        Construct { kind, parameters, flags, schedule, sharing, reductions, loops, collapsed: 0, block }
    }

    pub fn all(&self, wanted: Parameter) -> impl Iterator<Item = &Expr> {
        self.parameters.iter().filter(move |(parameter, _)| *parameter == wanted).map(|(_, value)| value)
    }

    pub fn parameter(&self, wanted: Parameter) -> Option<&Expr> {
        self.all(wanted).next()
    }

    pub fn dependences(&self) -> impl Iterator<Item = (Dependence, &Expr)> {
        self.parameters.iter().filter_map(|(parameter, item)| match parameter {
            Parameter::Depend(dependence) => Some((*dependence, item)),
            _ => None,
        })
    }

    pub fn attribute(&self, variable: VariableId) -> Option<Attribute> {
        self.sharing.iter().find(|sharing| sharing.variable == variable).map(|sharing| sharing.attribute)
    }

    pub fn privatized(&self) -> impl Iterator<Item = &Sharing> {
        self.sharing.iter().filter(|sharing| sharing.attribute != Attribute::Shared)
    }

    /// The expressions that are evaluated outside the construct's own data environment.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let parameters = self.parameters.iter().map(|(_, value)| value);
        parameters.chain(self.loops.iter().flat_map(Control::exprs)).chain(self.reductions.iter().map(|it| &it.item))
    }
}

impl Stmt {
    pub fn as_openmp(&self) -> Option<&Construct> {
        if let StmtKind::OpenMp(construct) = &self.kind { Some(construct) } else { None }
    }
}

/// Calls `visit` on each use in `block` of a variable as it is outside any construct that the block holds.
pub fn for_each_free_variable(program: &Program, block: &Block, visit: &mut dyn FnMut(VariableId, Span)) {
    for stmt in block {
        let mut in_expr = |expr: &Expr| {
            expr.walk(&mut |part| {
                if let ExprKind::Variable(variable) = part.kind {
                    visit(variable, part.span);
                }
            });
        };
        stmt.for_each_expr(&mut in_expr);
        if let StmtKind::Block(locals, _) = &stmt.kind {
            locals.iter().for_each(|&local| program.variables[local].object.for_each_expr(&mut in_expr));
        }
        stmt.for_each_bare_variable(&mut |variable| visit(variable, stmt.span));
        let Some(construct) = stmt.as_openmp() else {
            stmt.for_each_block(&mut |inner| for_each_free_variable(program, inner, visit));
            continue;
        };
        let copied = construct.privatized().filter(|sharing| sharing.attribute != Attribute::Private);
        copied.for_each(|sharing| visit(sharing.variable, sharing.span));
        for_each_free_variable(program, &construct.block, &mut |variable, span| {
            if construct.attribute(variable).is_none_or(|attribute| attribute == Attribute::Shared) {
                visit(variable, span);
            }
        });
    }
}

/// Calls `visit` on each variable that a statement of `block` may define by name, or may give another name to.
pub fn for_each_defined_variable(program: &Program, block: &Block, visit: &mut dyn FnMut(VariableId)) {
    let pass = |call: &Call, visit: &mut dyn FnMut(VariableId)| {
        for (position, argument) in call.arguments.iter().enumerate() {
            if !program.dummy_of(call, position).is_some_and(|it| it.is_intent_in() || it.has(Attributes::VALUE)) {
                argument.for_each_expr(&mut |actual| actual.base_variable().into_iter().for_each(&mut *visit));
            }
        }
    };
    visit::walk_block(block, &mut |stmt| {
        stmt.for_each_bare_variable(visit);
        stmt.for_each_expr(&mut |expr| {
            expr.walk(&mut |part| match &part.kind {
                ExprKind::Call(call) => pass(call, visit),
                ExprKind::Intrinsic(Intrinsic::Library(_) | Intrinsic::Inquiry(Inquiry::Address), arguments) => {
                    arguments.iter().flatten().filter_map(Expr::base_variable).for_each(&mut *visit);
                }
                _ => {}
            });
        });
        match &stmt.kind {
            StmtKind::If(..) | StmtKind::Do(..) | StmtKind::SelectCase(..) => {}
            StmtKind::Call(call) => pass(call, visit),
            StmtKind::Assign(assignment) if let Assignment::Intrinsic { target, .. } = &**assignment => {
                target.base_variable().into_iter().for_each(&mut *visit);
            }
            StmtKind::OpenMp(construct) => {
                let is_set = |it: &&Sharing| it.attribute.is_copied_out() || it.attribute == Attribute::Reduction;
                construct.sharing.iter().filter(is_set).for_each(|sharing| visit(sharing.variable));
                let named = construct.all(Parameter::Event).chain(construct.all(Parameter::CopyPrivate));
                let named = named.chain(construct.dependences().map(|(_, item)| item));
                named.filter_map(Expr::base_variable).for_each(&mut *visit);
            }
            _ => stmt.for_each_expr(&mut |expr| expr.base_variable().into_iter().for_each(&mut *visit)),
        }
    });
}
