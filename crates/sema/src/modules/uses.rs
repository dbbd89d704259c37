//! USE statements (F2018 14.2.2).

use crate::checker::Checker;
use crate::scope::{ScopeId, ScopeKind, Use};
use crate::symbol::generic_key;
use crate::wording::suggest;
use rustc_hash::FxHashMap;
use source::Diagnostic;
use syntax::ast::{self, Name};

impl<'a> Checker<'a> {
    /// A rename in any statement hides the module's own name in all of them, so they are taken together.
    pub fn use_modules(&mut self, statements: &[&'a ast::Use]) {
        let mut found = Vec::with_capacity(statements.len());
        for statement in statements {
            match self.find_module(&statement.module, statement.intrinsic) {
                Ok(module) => found.push((*statement, self.modules.all[module].scope)),
                Err(reported) => self.current().hole = Some(reported),
            }
        }
        let mut by_name = FxHashMap::default();
        let mut renames = indexmap::IndexMap::<_, (bool, Vec<Name>), rustc_hash::FxBuildHasher>::default();
        for &(statement, module) in &found {
            if *by_name.entry(&statement.module.name).or_insert(module) != module && statement.intrinsic.is_some() {
                self.error(
                    statement.module.span,
                    "a scope cannot use both an intrinsic module and another of the same name",
                );
            }
            let (is_whole, renamed) = renames.entry(module).or_default();
            *is_whole |= !statement.only;
            renamed.extend(
                statement.items.iter().filter(|item| item.local.is_some()).map(|item| generic_key(&item.remote.kind)),
            );
        }
        for (module, (_, renamed)) in renames.into_iter().filter(|(_, (is_whole, _))| *is_whole) {
            self.add_use(self.scope, Use { module, renamed });
        }
        for (statement, module) in found {
            let unit = self.unit_scope();
            self.scopes[unit].uses_ieee |= self.scopes[module].uses_ieee;
            for item in &statement.items {
                self.use_item(module, item);
            }
        }
    }

    fn use_item(&mut self, module: ScopeId, item: &ast::UseItem) {
        let remote = generic_key(&item.remote.kind);
        let exported = self.find_exported(module, &remote);
        if exported.is_empty() {
            return self.missing_item(module, &remote, item);
        }
        let is_renamable = |local: &ast::GenericSpec| {
            matches!(
                (&local.kind, &item.remote.kind),
                (ast::GenericKind::Name(_), ast::GenericKind::Name(_))
                    | (ast::GenericKind::DefinedOperator(_), ast::GenericKind::DefinedOperator(_))
            )
        };
        if !item.local.as_ref().is_none_or(is_renamable) {
            self.error(item.remote.span, "only a name or a defined operator can be renamed, and only as another");
        }
        if item.local.as_ref().is_some_and(|local| matches!(local.kind, ast::GenericKind::DefinedOperator(_))) {
            self.require(source::Standard::F2003, item.remote.span, "renaming an operator");
        }
        let local = item.local.as_ref().map_or(remote, |local| generic_key(&local.kind));
        let known = self.find_in(self.scope, &local);
        if known.symbol.is_some_and(|symbol| self.symbols[symbol].scope == self.scope) {
            self.error(item.remote.span, format!("`{local}` is already the name of a dummy argument or a result"));
            return;
        }
        let meaning = self.merge(known, exported);
        self.current().specification.used_names.push(local.clone());
        self.current().names.insert(local, meaning);
    }

    fn missing_item(&mut self, module: ScopeId, name: &Name, item: &ast::UseItem) {
        let is_private = !self.find_in(module, name).is_empty();
        let scope = &self.scopes[module];
        let reported = match (scope.hole, scope.kind) {
            (Some(reported), _) => reported,
            // The intrinsic modules' comparisons come with their types.
            (None, ScopeKind::Module(id)) if self.modules.is_intrinsic(id) && name.starts_with("operator(") => {
                return;
            }
            (None, ScopeKind::Module(id)) if self.modules.is_intrinsic(id) && is_private => self
                .error(item.remote.span, format!("`{name}` is not in {}, which -std= selects", self.options.standard)),
            _ if is_private => self.error(item.remote.span, format!("`{name}` is private to module `{}`", scope.name)),
            _ => {
                let diagnostic =
                    Diagnostic::error(item.remote.span, format!("the module `{}` has no public `{name}`", scope.name));
                self.report(suggest(diagnostic, name, self.all_names(module).iter().map(Name::as_str)))
            }
        };
        self.current().hole = Some(reported);
    }
}
