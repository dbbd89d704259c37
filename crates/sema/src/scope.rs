//! Scopes, and the search for a name through USE and host association (F2018 19).

use std::rc::Rc;

use cranelift_entity::entity_impl;
use hir::ProcedureId;
use rustc_hash::{FxHashMap, FxHashSet};
use source::{Diagnostic, Span};
use syntax::ast::{self, Access, Ident, Name};

use crate::checker::{Checked, Checker, Reported};
use crate::declare::Specification;
use crate::modules::ModuleId;
use crate::symbol::{Declared, Entity, Generic, GenericId, State, Symbol, SymbolId};
use crate::wording::suggest;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(u32);
entity_impl!(ScopeId, "scope");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    /// Surrounds one external subprogram, and holds the names by which it calls itself.
    Global,
    /// A module or submodule.
    Module(ModuleId),
    Program,
    BlockData,
    Subprogram,
    InterfaceBody,
    Block,
    /// Holds the names that a statement, a construct or a type definition introduces.
    Construct,
}

pub struct Scope<'a> {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    /// Of a module, `m`; of a submodule, `m@s`.
    pub name: Name,
    /// Every name that has been declared here or that `uses` has been found to speak of.
    pub names: FxHashMap<Name, Meaning>,
    /// The symbols that this scope owns, in the order of their first appearance.
    pub symbols: Vec<SymbolId>,
    /// The modules used without ONLY. Their names are fetched on demand.
    pub uses: Vec<Use>,
    /// The only names that host association gives, if it does not give all.
    pub imports: Option<Vec<Name>>,
    pub access: FxHashMap<Name, Access>,
    pub default_access: Access,
    /// The procedure itself, then its ENTRY statements.
    pub entries: Vec<ProcedureId>,
    /// Set when a declaration or a module could not be read, and might have explained an unknown name.
    pub hole: Option<Reported>,
    /// An IEEE module is used here, directly or through another module.
    pub uses_ieee: bool,
    /// Its file has been made.
    pub is_written: bool,
    pub reach: crate::modules::Reach,
    pub specification: Specification<'a>,
}

pub struct Use {
    pub module: ScopeId,
    /// The module's names that are known here only by other names.
    pub renamed: Vec<Name>,
}

/// What a name means in one scope. A generic may share its name with a specific procedure or a type.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Meaning {
    pub symbol: Option<SymbolId>,
    pub generic: Option<GenericId>,
}

impl Meaning {
    pub fn is_empty(self) -> bool {
        self == Meaning::default()
    }
}

impl Scope<'_> {
    pub fn new(kind: ScopeKind, parent: Option<ScopeId>) -> Self {
        Scope {
            kind,
            parent,
            name: Name::default(),
            names: FxHashMap::default(),
            symbols: Vec::new(),
            uses: Vec::new(),
            imports: None,
            access: FxHashMap::default(),
            default_access: Access::Public,
            entries: Vec::new(),
            hole: None,
            is_written: false,
            reach: Default::default(),
            uses_ieee: false,
            specification: Specification::default(),
        }
    }

    pub fn is_module(&self) -> bool {
        matches!(self.kind, ScopeKind::Module(_))
    }

    pub fn module_name(&self) -> Option<&str> {
        self.is_module().then_some(&self.name)
    }

    pub fn is_public(&self, name: &str) -> bool {
        *self.access.get(name).unwrap_or(&self.default_access) == Access::Public
    }

    /// The scope in which to go on looking for `name`.
    pub fn host_for(&self, name: &Name) -> Option<ScopeId> {
        self.parent.filter(|_| self.imports.as_ref().is_none_or(|imports| imports.contains(name)))
    }
}

impl<'a> Checker<'a> {
    pub fn current(&mut self) -> &mut Scope<'a> {
        &mut self.scopes[self.scope]
    }

    pub fn in_scope<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    pub fn in_new_scope<T>(&mut self, kind: ScopeKind, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.scopes.push(Scope::new(kind, Some(self.scope)));
        self.in_scope(scope, work)
    }

    /// The current scope, then its hosts.
    pub fn enclosing_scopes(&self) -> impl Iterator<Item = ScopeId> {
        self.scopes_from(self.scope)
    }

    /// A scope, then its hosts.
    pub fn scopes_from(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The innermost program unit, subprogram or interface body: the owner of implicitly declared names.
    pub fn unit_scope(&self) -> ScopeId {
        self.unit_of(self.scope)
    }

    pub fn unit_of(&self, scope: ScopeId) -> ScopeId {
        let is_unit = |&scope: &ScopeId| !matches!(self.scopes[scope].kind, ScopeKind::Block | ScopeKind::Construct);
        self.scopes_from(scope).find(is_unit).expect("a construct is inside a unit")
    }

    pub fn enclosing_module(&self) -> Option<&Name> {
        self.enclosing_scopes()
            .map(|scope| &self.scopes[scope])
            .find(|scope| scope.is_module())
            .map(|scope| &scope.name)
    }

    /// What `name` means in `scope` itself, by declaration or by USE.
    pub fn find_in(&mut self, scope: ScopeId, name: &Name) -> Meaning {
        if let Some(&meaning) = self.scopes[scope].names.get(name) {
            return meaning;
        }
        let stored =
            if let ScopeKind::Module(module) = self.scopes[scope].kind { self.find_stored(module, name) } else { None };
        let has_uses = !self.scopes[scope].uses.is_empty();
        let Some(meaning) = stored.or_else(|| has_uses.then(|| self.find_used(scope, name))?) else {
            return Meaning::default();
        };
        self.scopes[scope].names.insert(name.clone(), meaning);
        meaning
    }

    pub fn find_exported(&mut self, module: ScopeId, name: &Name) -> Meaning {
        let meaning = self.find_in(module, name);
        if !meaning.is_empty() && self.scopes[module].is_public(name) { meaning } else { Meaning::default() }
    }

    /// Joins two meanings that USE statements give to one name (F2018 14.2.2).
    pub fn merge(&mut self, a: Meaning, b: Meaning) -> Meaning {
        let generic = match (a.generic, b.generic) {
            (Some(a), Some(b)) if a != b => {
                let (a, b) = (self.specifics(a), self.specifics(b));
                let specifics = distinct(a.iter().chain(&*b).copied());
                Some(self.generics.push(Generic { specifics, ..Generic::default() }))
            }
            (a, b) => a.or(b),
        };
        let symbol = match (a.symbol, b.symbol) {
            (Some(a), Some(b)) if self.gives_way(a) != self.gives_way(b) => Some(if self.gives_way(a) { b } else { a }),
            (Some(a), Some(b)) if a != b && !self.is_same_entity(a, b) => {
                let [first, second] = [a, b].map(|symbol| self.scopes[self.symbols[symbol].scope].name.clone());
                let (name, scope) = (self.symbols[a].name.clone(), self.symbols[a].scope);
                Some(self.new_symbol(name, Span::default(), scope, State::Resolved(Entity::Ambiguous(first, second))))
            }
            (a, b) => a.or(b),
        };
        Meaning { symbol, generic }
    }

    /// Two modules may declare the same intrinsic or external procedure, or export the same intrinsic type.
    fn is_same_entity(&mut self, a: SymbolId, b: SymbolId) -> bool {
        match (self.resolve(a), self.resolve(b)) {
            (Entity::Intrinsic(a), Entity::Intrinsic(b)) => a.name == b.name,
            (Entity::Variable(a), Entity::Variable(b)) => a == b,
            (Entity::Procedure(a), Entity::Procedure(b)) => {
                self.program.procedures[a].link_name == self.program.procedures[b].link_name
            }
            _ => false,
        }
    }

    /// The first meaning of `name` that `accept` takes, from the current scope outwards.
    pub fn lookup_where<T>(
        &mut self,
        name: &Name,
        mut accept: impl FnMut(&mut Self, Meaning) -> Option<T>,
    ) -> Option<T> {
        let mut scope = self.scope;
        loop {
            let meaning = self.find_in(scope, name);
            if !meaning.is_empty()
                && let Some(found) = accept(self, meaning)
            {
                return Some(found);
            }
            scope = self.scopes[scope].host_for(name)?;
        }
    }

    pub fn lookup(&mut self, name: &Name) -> Meaning {
        self.lookup_where(name, |_, meaning| Some(meaning)).unwrap_or_default()
    }

    /// The entity with this name, looking past generics.
    pub fn lookup_symbol(&mut self, name: &Name) -> Option<SymbolId> {
        self.lookup_where(name, |_, meaning| meaning.symbol)
    }

    /// The specific procedures of a generic.
    pub fn specifics(&mut self, generic: GenericId) -> Rc<[SymbolId]> {
        let pending = std::mem::take(&mut self.generics[generic].pending);
        if !pending.is_empty() {
            let mut specifics = self.generics[generic].specifics.to_vec();
            for (scope, ident) in pending {
                self.in_scope(scope, |this| match this.lookup_symbol(&ident.name) {
                    Some(symbol) => specifics.push(symbol),
                    None => drop(this.unknown_name(ident, "procedure")),
                });
            }
            self.generics[generic].specifics = distinct(specifics.into_iter());
            self.generics[generic].shortlists = None;
        }
        self.generics[generic].specifics.clone()
    }

    pub fn new_symbol(&mut self, name: Name, span: Span, scope: ScopeId, state: State) -> SymbolId {
        self.symbols.push(Symbol {
            name,
            span,
            scope,
            declared: Declared::default(),
            state,
            is_used: false,
            is_deprecated: false,
        })
    }

    /// Makes a symbol of the current scope, hiding any other of that name.
    pub fn add_symbol(&mut self, name: &Name, span: Span, state: State) -> SymbolId {
        let symbol = self.new_symbol(name.clone(), span, self.scope, state);
        let scope = self.current();
        scope.names.entry(name.clone()).or_default().symbol = Some(symbol);
        scope.symbols.push(symbol);
        symbol
    }

    pub fn define(&mut self, ident: &Ident, entity: Entity) -> SymbolId {
        self.add_symbol(&ident.name, ident.span, State::Resolved(entity))
    }

    /// The current scope's own symbol for a name that a declaration mentions.
    pub fn declare(&mut self, ident: &Ident) -> Checked<SymbolId> {
        self.own_symbol(ident).inspect(|&symbol| self.note_declared(symbol, ident.span))
    }

    fn own_symbol(&mut self, ident: &Ident) -> Checked<SymbolId> {
        match self.find_in(self.scope, &ident.name).symbol {
            None => Ok(self.add_symbol(&ident.name, ident.span, State::Collected)),
            Some(symbol) if self.symbols[symbol].scope == self.scope => {
                self.symbols[symbol].declared.latest = ident.span;
                Ok(symbol)
            }
            Some(symbol) if self.gives_way(symbol) => Ok(self.add_symbol(&ident.name, ident.span, State::Collected)),
            Some(symbol) => {
                let module = self.scopes[self.symbols[symbol].scope].name.clone();
                bail!(self, ident.span, "`{}` comes from module `{module}`, and cannot be declared again", ident.name)
            }
        }
    }

    /// Declares a name by its first use.
    pub fn declare_implicitly(&mut self, name: &Name, span: Span) -> SymbolId {
        self.in_scope(self.unit_scope(), |this| this.add_symbol(name, span, State::Collected))
    }

    /// Reports that nothing declares a name.
    pub fn unknown_name(&mut self, ident: &ast::Ident, what: &str) -> Reported {
        self.report_unknown(&ident.name, Diagnostic::error(ident.span, format!("there is no {what} `{}`", ident.name)))
    }

    /// Why a declaration that is needed here may be missing, if one may be.
    pub fn hole(&self) -> Option<Reported> {
        self.enclosing_scopes().find_map(|scope| self.scopes[scope].hole)
    }

    /// Reports a fault, unless a statement or a module that could not be read might explain it.
    pub fn report_unless_incomplete(&mut self, diagnostic: Diagnostic) -> Reported {
        self.hole().unwrap_or_else(|| self.report(diagnostic))
    }

    /// Reports a fault that a missing declaration of `name` causes, with a likely name.
    pub fn report_unknown(&mut self, name: &str, diagnostic: Diagnostic) -> Reported {
        if self.hole().is_some() || self.is_past_helping() {
            return self.report_unless_incomplete(diagnostic);
        }
        let mut known = Vec::new();
        for scope in self.enclosing_scopes() {
            known.extend(self.all_names(scope));
        }
        let diagnostic = suggest(diagnostic, name, known.iter().map(Name::as_str));
        self.report(diagnostic)
    }

    /// Every name that may have a meaning in `scope` itself, in order.
    pub fn all_names(&self, scope: ScopeId) -> Vec<Name> {
        let mut names = Vec::new();
        let mut seen = FxHashSet::from_iter([scope]);
        let mut waiting = vec![scope];
        while let Some(id) = waiting.pop() {
            let (is_first, scope) = (id == scope, &self.scopes[id]);
            let known = scope.names.iter().filter(|(_, meaning)| !meaning.is_empty()).map(|(name, _)| name);
            names.extend(known.chain(scope.access.keys()).filter(|name| is_first || scope.is_public(name)).cloned());
            if let ScopeKind::Module(module) = scope.kind {
                names.extend(self.modules.stored_names(module));
            }
            if is_first || scope.default_access == Access::Public {
                waiting.extend(scope.uses.iter().map(|used| used.module).filter(|&module| seen.insert(module)));
            }
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Each standard adds to the intrinsic modules, so a program's own entity wins over a name of theirs.
    fn gives_way(&self, symbol: SymbolId) -> bool {
        let owner = &self.scopes[self.symbols[symbol].scope];
        matches!(owner.kind, ScopeKind::Module(module) if self.modules.is_intrinsic(module))
    }
}

fn distinct(symbols: impl Iterator<Item = SymbolId>) -> Rc<[SymbolId]> {
    let mut seen = FxHashSet::default();
    symbols.filter(|&symbol| seen.insert(symbol)).collect()
}
