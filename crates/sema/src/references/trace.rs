//! Follows a name back along the USE statements that checking found it through.
//!
//! Checking keeps only the end of that path. A reader also wants each rename on the way, and each interface block that
//! went into a generic.

use std::rc::Rc;

use smol_str::format_smolstr;
use source::Span;
use syntax::ast::Name;

use super::report::Report;
use super::{EntityId, Export, Interface, Kind, Roles};
use crate::scope::{ScopeId, ScopeKind};
use crate::symbol::{SymbolId, generic_key};

pub(super) type Meanings = Rc<[EntityId]>;

impl Report<'_, '_> {
    pub fn generic(&mut self, scope: ScopeId, name: &Name) -> EntityId {
        self.in_scope(scope, format_smolstr!("{name}()"), name, Kind::Generic)
    }

    pub fn alias(&mut self, scope: ScopeId, name: &Name) -> EntityId {
        self.in_scope(scope, format_smolstr!("{name}=>"), name, Kind::Alias)
    }

    /// What `name` means in `scope` itself.
    pub fn meanings(&mut self, scope: ScopeId, name: &Name) -> Meanings {
        if let Some(known) = self.meanings.get(&(scope, name.clone())) {
            return known.clone();
        }
        let mut found = match self.checker.scopes[scope].specification.unit {
            None if self.checker.scopes[scope].is_module() => self.stored_meanings(scope, name),
            _ => self.declared_meanings(scope, name),
        };
        found.sort_unstable();
        found.dedup();
        let found = Meanings::from(found);
        self.meanings.insert((scope, name.clone()), found.clone());
        found
    }

    fn declared_meanings(&mut self, scope: ScopeId, name: &Name) -> Vec<EntityId> {
        let meaning = self.checker.find_in(scope, name);
        let symbol = meaning.symbol.filter(|&symbol| self.checker.symbols[symbol].scope == scope);
        let mut found = Vec::from_iter(symbol.map(|symbol| self.symbol(symbol)));
        if meaning.generic.is_some_and(|generic| self.checker.generics[generic].owner == Some(scope)) {
            found.push(self.generic(scope, name));
        }
        if meaning.is_empty() || symbol.is_some() && meaning.generic.is_none() {
            return found;
        }
        let whole = self.checker.scopes[scope].uses.iter().filter(|used| !used.renamed.contains(name));
        let mut paths: Vec<(ScopeId, Name)> = whole.map(|used| (used.module, name.clone())).collect();
        for statement in self.use_statements.get(&scope).cloned().unwrap_or_default() {
            let Some(module) = self.checker.modules.scope_of(&statement.module.name) else { continue };
            for item in
                statement.items.iter().filter(|it| generic_key(&it.local.as_ref().unwrap_or(&it.remote).kind) == *name)
            {
                let remote = generic_key(&item.remote.kind);
                found.extend((remote != *name).then(|| self.alias(scope, name)));
                paths.push((module, remote));
            }
        }
        for (module, remote) in paths {
            if !self.checker.find_exported(module, &remote).is_empty() {
                found.extend_from_slice(&self.meanings(module, &remote));
            }
        }
        found
    }

    /// Of a module whose source is not in this file.
    fn stored_meanings(&mut self, scope: ScopeId, name: &Name) -> Vec<EntityId> {
        let module = self.checker.scopes[scope].name.clone();
        let is_intrinsic =
            matches!(self.checker.scopes[scope].kind, ScopeKind::Module(id) if self.checker.modules.is_intrinsic(id));
        if let Some(interface) = self.interfaces.interface(&module).filter(|_| !is_intrinsic) {
            let meanings = interface.export(name).into_iter().flat_map(|export| &export.meanings);
            return meanings
                .map(|(key, name, kind)| {
                    let parent = (!key.module.is_empty()).then(|| self.module(&key.module));
                    self.keyed(key.clone(), name, *kind, parent)
                })
                .collect();
        }
        let meaning = self.checker.find_in(scope, name);
        let mut found = Vec::from_iter(meaning.generic.map(|_| self.generic(scope, name)));
        if let Some(symbol) = meaning.symbol {
            let entity = self.symbol(symbol);
            self.describe_symbol(symbol, entity);
            found.push(entity);
        }
        found
    }

    fn hosts(&self, scope: ScopeId, name: &Name) -> Vec<ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.checker.scopes[scope].host_for(name)).collect()
    }

    /// What `name` means where `scope` is. A generic does not hide the generics of its hosts.
    pub fn visible_meanings(&mut self, scope: ScopeId, name: &Name) -> Vec<EntityId> {
        let mut found = Vec::new();
        for host in self.hosts(scope, name) {
            let meaning = self.checker.find_in(host, name);
            if meaning.generic.is_some() || found.is_empty() && !meaning.is_empty() {
                found.extend_from_slice(&self.meanings(host, name));
                if meaning.generic.is_none() {
                    break;
                }
            }
        }
        found
    }

    pub fn name_occurs(&mut self, scope: ScopeId, span: Span, name: &Name, roles: Roles) {
        self.visible_meanings(scope, name).into_iter().for_each(|entity| self.occur(scope, span, entity, roles));
    }

    /// Checking also asks for a symbol on behalf of a name that is not its own, as for the pointer of a Cray pointee.
    pub fn symbol_occurs(&mut self, scope: ScopeId, span: Span, id: SymbolId, roles: Roles) {
        let symbol = &self.checker.symbols[id];
        if !self.checker.scopes[symbol.scope].is_module() || symbol.name.starts_with('/') {
            if self.is_spelled(span, symbol.name.trim_matches('/')) {
                let entity = self.symbol(id);
                self.occur(scope, span, entity, roles);
            }
            return;
        }
        let name = match &symbol.name {
            own if self.is_spelled(span, own) => own.clone(),
            _ => Name::new(String::from_utf8_lossy(self.sources.text(span)).to_ascii_lowercase()),
        };
        let mut host = Some(scope);
        while let Some(next) = host.filter(|&host| self.checker.find_in(host, &name).symbol != Some(id)) {
            host = self.checker.scopes[next].parent;
        }
        for &entity in host.map(|host| self.meanings(host, &name)).iter().flat_map(|meanings| meanings.iter()) {
            if self.out.entities[entity].kind != Kind::Generic {
                self.occur(scope, span, entity, roles);
            }
        }
    }

    /// The names that a scope declares or lists, and all those of a module that has no source to list them from.
    pub fn names_in(&mut self, id: ScopeId) -> Vec<(Name, EntityId)> {
        let scope = &self.checker.scopes[id];
        let mut found = Vec::with_capacity(scope.symbols.len());
        let statements = self.use_statements.get(&id).into_iter().flatten();
        let items = statements.flat_map(|statement| &statement.items);
        let mut names: Vec<Name> =
            items.map(|item| generic_key(&item.local.as_ref().unwrap_or(&item.remote).kind)).collect();
        let is_generic = |(_, meaning): &(_, &crate::scope::Meaning)| {
            meaning.generic.is_some_and(|generic| self.checker.generics[generic].owner == Some(id))
        };
        names.extend(scope.names.iter().filter(is_generic).map(|(name, _)| name.clone()));
        for used in &scope.uses {
            let module = &self.checker.scopes[used.module];
            if module.specification.unit.is_none() && self.interfaces.interface(&module.name).is_none() {
                names.extend(self.checker.all_names(used.module));
            }
        }
        for symbol in scope.symbols.clone() {
            found.push((self.checker.symbols[symbol].name.clone(), self.symbol(symbol)));
        }
        for name in names {
            found.extend(self.meanings(id, &name).iter().map(|&entity| (name.clone(), entity)));
        }
        found
    }

    pub fn interface(&mut self, id: ScopeId) -> Option<Interface> {
        let mut exports = Vec::new();
        for name in self.checker.names_in_file(id)? {
            let meanings = self.meanings(id, &name);
            let entities = meanings.iter().map(|&entity| &self.out.entities[entity]);
            let mut meanings: Vec<_> =
                entities.filter_map(|it| Some((it.key.clone()?, it.name.clone(), it.kind))).collect();
            // An edit that leaves the interface alone must leave this alone too.
            meanings.sort_by(|(a, ..), (b, ..)| (&a.module, &a.path).cmp(&(&b.module, &b.path)));
            exports.push(Export { is_public: self.checker.scopes[id].is_public(&name), name, meanings });
        }
        let scope = &self.checker.scopes[id];
        Some(Interface { name: scope.name.clone(), exports, is_incomplete: scope.hole.is_some() })
    }
}
