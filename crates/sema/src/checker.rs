//! The state of one check, and how it reports.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use hir::{Expr, Object, ProcedureId, Program, Storage, TypeId, Variable, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};
use source::{Diagnostic, Lint, Span, Standard, lint};
use syntax::ast::{self, Name};
use typed_arena::Arena;

use crate::call::Externals;
use crate::declare::{Globals, PendingType, Template, TemplateId};
use crate::modules::Modules;
use crate::references::Recorder;
use crate::scope::{Scope, ScopeId, ScopeKind};
use crate::stmt::BodyState;
use crate::symbol::{Generic, GenericId, Symbol, SymbolId, VariableInfo};
use crate::type_info::TypeInfo;
use crate::{ModuleSource, Options, Outcome};

/// Proof that an error has been reported.
#[derive(Clone, Copy, Debug)]
pub struct Reported(());

pub type Checked<T> = Result<T, Reported>;

pub struct Checker<'a> {
    pub options: &'a Options,
    pub defaults: intrinsics::Defaults,
    pub fold_options: fold::Options,
    pub module_source: &'a dyn ModuleSource,
    /// Owns the parameterized type definitions that come from module files.
    pub definitions: &'a Arena<ast::DerivedType>,

    pub program: Program,
    pub scopes: PrimaryMap<ScopeId, Scope<'a>>,
    pub symbols: PrimaryMap<SymbolId, Symbol<'a>>,
    pub generics: PrimaryMap<GenericId, Generic<'a>>,
    pub templates: PrimaryMap<TemplateId, Template<'a>>,
    pub variable_info: SecondaryMap<VariableId, VariableInfo>,
    pub type_info: SecondaryMap<TypeId, TypeInfo>,
    /// The definitions whose components, and those whose bindings, have yet to be resolved.
    pub pending_components: FxHashMap<TypeId, PendingType<'a>>,
    pub pending_bindings: FxHashMap<TypeId, PendingType<'a>>,
    /// The procedure that stands for each specific intrinsic.
    pub wrappers: FxHashMap<&'static str, ProcedureId>,
    pub modules: Modules,
    /// How many components each type has, at any depth.
    pub part_counts: FxHashMap<TypeId, u64>,
    pub externals: Externals,
    pub loop_indices: crate::stmt::LoopIndices,
    pub globals: Globals,
    /// The size and place of the first declaration of each named COMMON block.
    pub common_sizes: FxHashMap<String, (u64, Span)>,

    /// Where names are being looked up.
    pub scope: ScopeId,
    pub body: BodyState,
    /// An initial value is being checked.
    pub needs_constant: bool,
    pub recorder: Option<Box<Recorder<'a>>>,

    diagnostics: Vec<Diagnostic>,
    /// A type specification is evaluated for each name that it declares, but its faults are told once.
    told: FxHashSet<(Span, String)>,
    first_error: Option<Reported>,
    error_count: usize,
    is_quiet: bool,
}

impl<'a> Checker<'a> {
    pub fn new(options: &'a Options, source: &'a dyn ModuleSource, definitions: &'a Arena<ast::DerivedType>) -> Self {
        let mut scopes = PrimaryMap::new();
        let scope = scopes.push(Scope::new(ScopeKind::Global, None));
        let defaults = intrinsics::Defaults {
            integer: options.integer_kind(options.default_integer),
            real: options.default_real,
            double: options.default_double,
            logical: options.default_integer,
        };
        Checker {
            options,
            defaults,
            fold_options: fold::Options {
                range_check: options.range_check,
                sign_zero: options.sign_zero,
                target: options.target,
            },
            module_source: source,
            definitions,
            program: Program::default(),
            scopes,
            symbols: PrimaryMap::new(),
            generics: PrimaryMap::new(),
            templates: PrimaryMap::new(),
            variable_info: SecondaryMap::new(),
            type_info: SecondaryMap::new(),
            pending_components: FxHashMap::default(),
            pending_bindings: FxHashMap::default(),
            wrappers: FxHashMap::default(),
            modules: Modules::default(),
            part_counts: FxHashMap::default(),
            externals: Externals::default(),
            loop_indices: Default::default(),
            globals: Globals::default(),
            common_sizes: FxHashMap::default(),
            scope,
            body: BodyState::default(),
            needs_constant: false,
            recorder: None,
            diagnostics: Vec::new(),
            told: FxHashSet::default(),
            first_error: None,
            error_count: 0,
            is_quiet: false,
        }
    }

    pub fn finish(mut self) -> Outcome {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        let is_valid = self.first_error.is_none();
        Outcome {
            diagnostics: self.diagnostics,
            program: is_valid.then_some(self.program),
            module_files: if is_valid { self.modules.written } else { Vec::new() },
            modules_read: self.modules.paths_read,
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.tell(diagnostic);
        self.already_reported()
    }

    /// Fails for a fault that has had its message, from the parser or from an earlier check.
    pub fn already_reported(&mut self) -> Reported {
        *self.first_error.insert(Reported(()))
    }

    /// Does work whose faults are not the user's business, or have been reported already.
    pub fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.is_quiet, true), self.first_error);
        let result = work(self);
        (self.is_quiet, self.first_error) = outer;
        result
    }

    fn tell(&mut self, diagnostic: Diagnostic) {
        if !self.is_quiet && self.told.insert((diagnostic.span, diagnostic.message.clone())) {
            self.error_count += usize::from(diagnostic.is_error());
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(span, message))
    }

    /// Reports a fault that an earlier error may have caused, unless there has been one.
    pub fn consequent_error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.first_error.unwrap_or_else(|| self.error(span, message))
    }

    /// Reports a mismatch of a kind that old code relies on.
    pub fn report_mismatch(&mut self, diagnostic: Diagnostic) {
        let is_tolerated = self.options.allow_argument_mismatch || self.options.standard == Standard::Legacy;
        self.report_unless(
            is_tolerated,
            &lint::ARGUMENT_MISMATCH,
            diagnostic.help("`-fallow-argument-mismatch` makes this a warning"),
        );
    }

    /// After many messages nobody reads suggestions, and each costs a search of every name.
    pub fn is_past_helping(&self) -> bool {
        self.is_quiet || self.diagnostics.len() > 50
    }

    pub fn error_count(&self) -> usize {
        self.error_count
    }

    pub fn has_errors(&self) -> bool {
        self.first_error.is_some()
    }

    pub fn warn(&mut self, lint: &'static Lint, span: Span, message: impl Into<String>) {
        self.tell(Diagnostic::warning(lint, span, message));
    }

    pub fn warn_of(&mut self, lint: &'static Lint, diagnostic: Diagnostic) {
        self.tell(diagnostic.into_warning(lint));
    }

    /// An error, or a warning of this lint if the options tolerate the fault.
    pub fn report_unless(&mut self, is_tolerated: bool, lint: &'static Lint, diagnostic: Diagnostic) {
        if is_tolerated {
            self.warn_of(lint, diagnostic);
        } else {
            self.report(diagnostic);
        }
    }

    fn heed(&mut self, verdict: Option<Diagnostic>) {
        match verdict {
            Some(error) if error.is_error() => drop(self.report(error)),
            Some(warning) => self.tell(warning),
            None => {}
        }
    }

    /// Notes the use of an old extension: an error under a standard, a warning by default.
    pub fn legacy_extension(&mut self, span: Span, what: &str) {
        if !self.options.dec {
            self.heed(self.options.standard.judge_legacy(span, what));
        }
    }

    /// Notes the use of a feature that Fortran 95 deleted, and that the parser cannot see.
    pub fn deleted_feature(&mut self, span: Span, what: &str) {
        self.heed(self.options.standard.judge_deleted(Standard::F95, span, what));
    }

    /// Reports a feature that is newer than the selected standard.
    pub fn require(&mut self, since: Standard, span: Span, what: &str) {
        self.heed(self.options.standard.judge_new(since, span, what));
    }

    pub fn lift<T>(&mut self, result: Result<T, Diagnostic>) -> Checked<T> {
        result.map_err(|diagnostic| self.report(diagnostic))
    }

    /// Checks every item, even after one has failed.
    pub fn each<I: IntoIterator, T>(
        &mut self,
        items: I,
        mut check: impl FnMut(&mut Self, I::Item) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let items = items.into_iter();
        let mut checked = Vec::with_capacity(items.size_hint().0);
        let mut failure = None;
        for item in items {
            match check(self, item) {
                Ok(value) => checked.push(value),
                Err(reported) => failure = Some(reported),
            }
        }
        failure.map_or(Ok(checked), Err)
    }

    pub fn new_variable(&mut self, name: &Name, span: Span, object: Object, storage: Storage) -> VariableId {
        let variable = Variable { name: name.to_string(), span, object, storage, initial: Vec::new() };
        let id = self.program.variables.push(variable);
        self.variable_info[id].scope = Some(self.scope);
        id
    }

    pub fn object(&self, variable: VariableId) -> &Object {
        &self.program.variables[variable].object
    }

    pub fn default_integer(&self, value: i128, span: Span) -> Expr {
        Expr::integer(value, self.defaults.integer, span)
    }
}
