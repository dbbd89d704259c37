//! OpenMP directives (OpenMP 5.2). Clauses have one form here, and checking gives each its meaning.

use super::{Block, Expr, Ident, Stmt, TypeSpec};

/// A directive that is not a combination of others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Leaf {
    Parallel, Teams, Target, TargetData, Task, Taskgroup, Masked, Critical, Ordered, Atomic,
    Do, Simd, Loop, Distribute, Taskloop, Sections, Single, Workshare, Scope,
    Section, Scan, Barrier, Flush, Taskwait, Taskyield, Cancel, CancellationPoint, Nothing,
    TargetEnterData, TargetExitData, TargetUpdate,
    Threadprivate, DeclareReduction, DeclareSimd, DeclareTarget, Requires,
}

/// A name comes before any that is a prefix of it.
#[rustfmt::skip]
pub(crate) const LEAVES: &[(&str, Leaf)] = &[
    ("parallel", Leaf::Parallel), ("teams", Leaf::Teams), ("target data", Leaf::TargetData),
    ("target enter data", Leaf::TargetEnterData), ("target exit data", Leaf::TargetExitData),
    ("target update", Leaf::TargetUpdate), ("target", Leaf::Target), ("taskgroup", Leaf::Taskgroup),
    ("taskloop", Leaf::Taskloop), ("taskwait", Leaf::Taskwait), ("taskyield", Leaf::Taskyield), ("task", Leaf::Task),
    ("masked", Leaf::Masked), ("master", Leaf::Masked), ("critical", Leaf::Critical), ("ordered", Leaf::Ordered),
    ("atomic", Leaf::Atomic), ("do", Leaf::Do), ("simd", Leaf::Simd), ("loop", Leaf::Loop),
    ("distribute", Leaf::Distribute), ("sections", Leaf::Sections), ("section", Leaf::Section),
    ("single", Leaf::Single), ("workshare", Leaf::Workshare), ("scope", Leaf::Scope), ("scan", Leaf::Scan),
    ("barrier", Leaf::Barrier), ("flush", Leaf::Flush), ("cancellation point", Leaf::CancellationPoint),
    ("cancel", Leaf::Cancel), ("nothing", Leaf::Nothing), ("threadprivate", Leaf::Threadprivate),
    ("declare reduction", Leaf::DeclareReduction), ("declare simd", Leaf::DeclareSimd),
    ("declare target", Leaf::DeclareTarget), ("requires", Leaf::Requires),
];

impl Leaf {
    pub fn spelling(self) -> &'static str {
        LEAVES.iter().find(|row| row.1 == self).expect("every leaf has a name").0
    }

    pub fn is_loop(self) -> bool {
        matches!(self, Leaf::Do | Leaf::Simd | Leaf::Loop | Leaf::Distribute | Leaf::Taskloop)
    }
}

#[derive(Clone, Debug)]
pub struct Directive {
    /// From the outermost in.
    pub leaves: Vec<Leaf>,
    /// What stands in parentheses after the directive's name.
    pub list: List,
    /// Those of the end directive come last.
    pub clauses: Vec<Clause>,
    pub reducer: Option<Box<Reducer>>,
    pub body: Block,
}

impl Directive {
    /// Whether it may stand in a specification part.
    pub fn is_declarative(&self) -> bool {
        use Leaf::*;
        matches!(self.leaves[0], Threadprivate | DeclareReduction | DeclareSimd | DeclareTarget | Requires | Nothing)
    }

    pub fn clause(&self, name: &str) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.name.name == name)
    }
}

#[derive(Clone, Debug, Default)]
pub struct List {
    pub items: Vec<Expr>,
    /// The names written `/name/`.
    pub commons: Vec<Ident>,
}

/// `name (words: list: step)`.
#[derive(Clone, Debug)]
pub struct Clause {
    pub name: Ident,
    /// Keywords, modifiers and operators, in the order written.
    pub words: Vec<Ident>,
    pub list: List,
    /// The step of `linear`, the alignment of `aligned`, or the allocator of `allocate`.
    pub step: Option<Expr>,
}

impl Clause {
    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|ident| ident.name == word)
    }
}

/// What `declare reduction` says. Each statement is an assignment or a call.
#[derive(Clone, Debug)]
pub struct Reducer {
    pub name: Ident,
    pub types: Vec<TypeSpec>,
    pub combiner: Stmt,
    pub initializer: Option<Stmt>,
}
