//! Finds what a name means by USE without walking the graph of modules, which may be thousands deep or wide.
//!
//! A module *mentions* a name that it declares, renames, takes with ONLY or gives an access to. Every other name it
//! either passes on as it is or, being private by default, keeps back. So where a scope reaches only one module that
//! mentions a name, that module has the answer.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;
use syntax::ast::{Access, Name};

use super::ModuleId;
use crate::checker::Checker;
use crate::scope::{Meaning, ScopeId, ScopeKind, Use};

pub type Mentions = rustc_hash::FxHashMap<Name, SmallVec<[ModuleId; 2]>>;

/// What the USE statements without ONLY give a scope.
#[derive(Default)]
pub struct Reach {
    /// The modules that they name, and those that these pass on.
    modules: FixedBitSet,
    has_renames: bool,
}

impl Checker<'_> {
    pub(super) fn add_use(&mut self, scope: ScopeId, used: Use) {
        let mut reach = std::mem::take(&mut self.scopes[scope].reach);
        let module = &self.scopes[used.module];
        if module.default_access == Access::Public {
            reach.modules.union_with(&module.reach.modules);
        }
        reach.modules.grow_and_insert(self.module_of(used.module).index());
        reach.has_renames |= !used.renamed.is_empty();
        self.scopes[scope].reach = reach;
        self.scopes[scope].uses.push(used);
    }

    pub(super) fn module_of(&self, scope: ScopeId) -> ModuleId {
        let ScopeKind::Module(module) = self.scopes[scope].kind else { unreachable!("the scope is a module's") };
        module
    }

    /// Once a module is complete.
    pub(super) fn note_mentions(&mut self, module: ModuleId, names: impl Iterator<Item = Name>) {
        names.for_each(|name| self.modules.mentions.entry(name).or_default().push(module));
    }

    /// What the modules that `scope` uses without ONLY say that `name` means. `None` if none has heard of it.
    pub fn find_used(&mut self, scope: ScopeId, name: &Name) -> Option<Meaning> {
        let reach = &self.scopes[scope].reach;
        let mut reached =
            self.modules.mentions.get(name)?.iter().filter(|module| reach.modules.contains(module.index()));
        let first = *reached.next()?;
        if reached.next().is_none() && !reach.has_renames {
            return Some(self.find_exported(self.modules.all[first].scope, name));
        }

        let mut meaning = Meaning::default();
        for index in 0..self.scopes[scope].uses.len() {
            let used = &self.scopes[scope].uses[index];
            if !used.renamed.contains(name) {
                let exported = self.find_exported(used.module, name);
                meaning = self.merge(meaning, exported);
            }
        }
        Some(meaning)
    }

    /// The names that a module of this file mentions, in order. They include all of the intrinsic modules that it uses,
    /// whose names depend on `-std=`.
    pub(super) fn mentioned_names(&self, id: ScopeId) -> Vec<Name> {
        let scope = &self.scopes[id];
        let is_own = |meaning: &Meaning| {
            meaning.symbol.is_some_and(|symbol| self.symbols[symbol].scope == id)
                || meaning.generic.is_some_and(|generic| self.generics[generic].owner == Some(id))
        };
        let own = scope.names.iter().filter(|(_, meaning)| is_own(meaning)).map(|(name, _)| name);
        let renamed = scope.uses.iter().flat_map(|used| &used.renamed);
        let mut names: Vec<Name> =
            own.chain(scope.access.keys()).chain(&scope.specification.used_names).chain(renamed).cloned().collect();
        for used in scope.uses.iter().filter(|used| !self.is_passed_whole(used)) {
            names.extend(self.all_names(used.module));
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Whether a module's file refers to this one, instead of listing its names.
    pub(super) fn is_passed_whole(&self, used: &Use) -> bool {
        !self.modules.is_intrinsic(self.module_of(used.module)) && !self.scopes[used.module].name.starts_with("omp_lib")
    }
}
