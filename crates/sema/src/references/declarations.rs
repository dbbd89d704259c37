//! The definitions in a scope, and the names in its specification statements that are not expressions.

use hir::{ProcedureId, ProcedureKind, TypeId};
use smol_str::format_smolstr;
use syntax::ast::{self, Attribute, Declaration, GenericKind, Ident, TypeSpecKind, UnitKind};

use super::report::Report;
use super::{EntityId, Kind, Link, Roles, Traits};
use crate::declare::{own_variables, structure_key};
use crate::scope::{ScopeId, ScopeKind};
use crate::symbol::{Declared, Definition, Entity, State, SymbolId, generic_key};

impl<'a> Report<'_, 'a> {
    pub fn link(&mut self, from: EntityId, link: Link, to: EntityId) {
        if !self.out.entities[from].links.contains(&(link, to)) {
            self.out.entities[from].links.push((link, to));
        }
    }

    pub fn declaration(&mut self, scope: ScopeId, declaration: &'a Declaration) {
        match declaration {
            Declaration::Use(statement) => self.use_statement(scope, statement),
            Declaration::Import(_, names) | Declaration::GccAttributes { names, .. } => {
                names.iter().for_each(|ident| self.name_occurs(scope, ident.span, &ident.name, Roles::LISTED));
            }
            Declaration::Access(_, specs) => {
                specs
                    .iter()
                    .for_each(|spec| self.name_occurs(scope, spec.span, &generic_key(&spec.kind), Roles::LISTED));
            }
            Declaration::Entities(statement) => {
                statement.common_blocks.iter().for_each(|ident| self.common_occurs(scope, ident, Roles::DECLARATION));
            }
            Declaration::Common(blocks) => {
                for ident in blocks.iter().flat_map(|block| &block.name) {
                    self.common_occurs(scope, ident, Roles::DEFINITION);
                }
            }
            Declaration::Namelist(groups) => {
                groups
                    .iter()
                    .for_each(|(ident, _)| self.name_occurs(scope, ident.span, &ident.name, Roles::DECLARATION));
            }
            Declaration::Interface(ast::Interface { spec: Some(spec), bodies, procedures, .. }) => {
                let generic = self.generic_definition(scope, spec, procedures);
                for ident in bodies.iter().flat_map(|body| &body.name) {
                    self.specific(scope, generic, ident);
                }
            }
            Declaration::Generic(generic) => _ = self.generic_definition(scope, &generic.spec, &generic.specifics),
            Declaration::DerivedType(definition) => self.derived_type(scope, definition),
            Declaration::Structure(structure) => self.structure(scope, structure, None),
            _ => {}
        }
    }

    fn common_occurs(&mut self, scope: ScopeId, ident: &Ident, roles: Roles) {
        let block = self.common(&ident.name);
        self.out.entities[block].declaration = format!("common /{}/", ident.name);
        self.occur(scope, ident.span, block, roles);
    }

    fn use_statement(&mut self, scope: ScopeId, statement: &ast::Use) {
        let module = self.module(&statement.module.name);
        self.occur(scope, statement.module.span, module, Roles::USE);
        for item in &statement.items {
            let remote = generic_key(&item.remote.kind);
            let module = self.checker.modules.scope_of(&statement.module.name);
            let found = module.map(|module| self.meanings(module, &remote)).filter(|found| !found.is_empty());
            let found = found.unwrap_or_else(|| [self.unknown(&remote)].into());
            found.iter().for_each(|&entity| self.occur(scope, item.remote.span, entity, Roles::LISTED));
            let Some(local) = &item.local else { continue };
            let name = generic_key(&local.kind);
            if name == remote {
                found.iter().for_each(|&entity| self.occur(scope, local.span, entity, Roles::LISTED));
                continue;
            }
            let alias = self.alias(scope, &name);
            self.out.entities[alias].declaration = format!("use {}, {name} => {remote}", statement.module.name);
            found.iter().for_each(|&entity| self.link(alias, Link::Renames, entity));
            self.occur(scope, local.span, alias, Roles::DEFINITION);
        }
    }

    fn generic_definition(&mut self, scope: ScopeId, spec: &ast::GenericSpec, listed: &[Ident]) -> EntityId {
        let name = generic_key(&spec.kind);
        let generic = self.generic(scope, &name);
        self.out.entities[generic].declaration = format!("interface {name}");
        self.out.entities[generic].traits.set(Traits::NEEDS_NO_USE, is_called_unseen(&spec.kind));
        self.occur(scope, spec.span, generic, Roles::DEFINITION);
        // It adds to the generics that come by USE, and may share its name with a type or one of its specifics.
        for &other in self.meanings(scope, &name).iter().filter(|&&other| other != generic) {
            self.occur(scope, spec.span, other, Roles::LISTED);
        }
        for ident in listed {
            if let Some(symbol) = self.specific(scope, generic, ident) {
                self.symbol_occurs(scope, ident.span, symbol, Roles::USE);
            }
        }
        generic
    }

    fn specific(&mut self, scope: ScopeId, generic: EntityId, ident: &Ident) -> Option<SymbolId> {
        let symbol = self.checker.in_scope(scope, |checker| checker.lookup_symbol(&ident.name))?;
        if let Entity::Procedure(procedure) = self.checker.resolve(symbol) {
            let specific = self.procedure(procedure);
            self.out.entities[generic].links.push((Link::Specific, specific));
        }
        Some(symbol)
    }

    fn derived_type(&mut self, scope: ScopeId, definition: &'a ast::DerivedType) {
        let Some(symbol) = self.checker.find_in(scope, &definition.name.name).symbol else { return };
        let owner = self.symbol(symbol);
        let ty = match self.checker.resolve(symbol) {
            Entity::Type(ty) => Some(ty),
            Entity::Template(template) => self.checker.templates[template].instances.first().map(|&(_, ty)| ty),
            _ => None,
        };
        let parent = ty.and_then(|ty| self.checker.program.types[ty].parent);
        for (attribute, _) in &definition.attributes {
            if let Attribute::Extends(ident) = attribute
                && let Some(parent) = self.visible(scope, ident, Kind::Type)
            {
                self.link(owner, Link::Extends, parent);
            }
        }
        for ident in &definition.parameters {
            let parameter = self.part(owner, &ident.name, Kind::Component);
            self.type_parameters.insert(ident.span, parameter);
            self.occur(scope, ident.span, parameter, Roles::DECLARATION);
        }
        definition.components.iter().for_each(|statement| self.components(scope, owner, statement));
        definition.bindings.iter().for_each(|binding| self.binding(scope, owner, ty, binding));
        for generic in &definition.generics {
            let name = generic_key(&generic.spec.kind);
            let binding = self.part(owner, &name, Kind::Binding);
            self.occur(scope, generic.spec.span, binding, Roles::DEFINITION);
            self.out.entities[binding].traits.set(Traits::NEEDS_NO_USE, is_called_unseen(&generic.spec.kind));
            for inherited in parent.map(|parent| self.members(parent, &name)).unwrap_or_default() {
                self.link(binding, Link::Overrides, inherited);
            }
            for ident in &generic.specifics {
                for specific in ty.map(|ty| self.members(ty, &ident.name)).unwrap_or_default() {
                    self.occur(scope, ident.span, specific, Roles::USE);
                    self.link(binding, Link::Specific, specific);
                }
            }
            let specifics = self.out.entities[binding].linked(Link::Specific);
            let specifics: Vec<&str> = specifics.map(|it| self.out.entities[it].name.as_str()).collect();
            self.out.entities[binding].declaration = format!("generic :: {name} => {}", specifics.join(", "));
        }
    }

    fn visible(&mut self, scope: ScopeId, ident: &Ident, kind: Kind) -> Option<EntityId> {
        self.visible_meanings(scope, &ident.name).into_iter().find(|&entity| self.out.entities[entity].kind == kind)
    }

    fn components(&mut self, scope: ScopeId, owner: EntityId, statement: &'a ast::Entities) {
        for entity in &statement.entities {
            let component = self.part(owner, &entity.name.name, Kind::Component);
            self.occur(scope, entity.name.span, component, Roles::DEFINITION);
            self.out.entities[component].declaration =
                self.declaration_text(&entity.name.name, &Declared::of_entity(statement, entity), None);
            match statement.type_spec.as_ref().map(|spec| &spec.kind) {
                Some(TypeSpecKind::Type(ident, _) | TypeSpecKind::Class(ident, _)) => {
                    self.visible(scope, ident, Kind::Type)
                        .into_iter()
                        .for_each(|ty| self.link(component, Link::Type, ty));
                }
                Some(TypeSpecKind::Procedure(ast::ProcedureInterface::Named(ident))) => {
                    self.bound_procedure(scope, component, Link::Interface, ident, &statement.attributes);
                }
                _ => {}
            }
        }
    }

    fn binding(&mut self, scope: ScopeId, owner: EntityId, ty: Option<TypeId>, written: &ast::Binding) {
        let ident = &written.name;
        let binding = self.part(owner, &ident.name, Kind::Binding);
        self.occur(scope, ident.span, binding, Roles::DEFINITION);
        self.out.entities[binding].declaration = match (&written.interface, &written.procedure) {
            (Some(interface), _) => format!("procedure({}), deferred :: {}", interface.name, ident.name),
            (None, Some(procedure)) => format!("procedure :: {} => {}", ident.name, procedure.name),
            (None, None) => format!("procedure :: {}", ident.name),
        };
        let link = if written.interface.is_some() { Link::Interface } else { Link::Binds };
        let target = written.interface.as_ref().or(written.procedure.as_ref()).unwrap_or(ident);
        let procedure = self.bound_procedure(scope, binding, link, target, &written.attributes);
        let Some(parent) = ty.and_then(|ty| self.checker.program.types[ty].parent) else { return };
        let info = &self.checker.type_info[parent];
        let Some(overridden) = info.bindings.get(&ident.name).map(|&slot| info.slots[slot].procedure) else { return };
        self.members(parent, &ident.name).into_iter().for_each(|it| self.link(binding, Link::Overrides, it));
        let dummies = procedure.map(|procedure| self.dummies(procedure)).unwrap_or_default();
        for (own, inherited) in dummies.into_iter().zip(self.dummies(overridden)).filter(|(own, other)| own != other) {
            self.link(own, Link::Overrides, inherited);
        }
    }

    fn bound_procedure(
        &mut self,
        scope: ScopeId,
        member: EntityId,
        link: Link,
        ident: &Ident,
        attributes: &[(Attribute, source::Span)],
    ) -> Option<ProcedureId> {
        let symbol = self.checker.in_scope(scope, |checker| checker.lookup_symbol(&ident.name))?;
        self.symbol_occurs(scope, ident.span, symbol, Roles::USE);
        let Entity::Procedure(procedure) = self.checker.resolve(symbol) else { return None };
        let entity = self.procedure(procedure);
        self.link(member, link, entity);
        let position = self.checker.passed_position(procedure, attributes, ident).ok().flatten();
        if let Some(&passed) = self.dummies(procedure).get(position.unwrap_or(usize::MAX)) {
            self.link(member, Link::Passes, passed);
            for (attribute, _) in attributes {
                if let Attribute::Pass(Some(name)) = attribute {
                    self.occur(scope, name.span, passed, Roles::LISTED);
                }
            }
        }
        Some(procedure)
    }

    pub fn dummies(&mut self, id: ProcedureId) -> Vec<EntityId> {
        let procedure = &self.checker.program.procedures[id];
        let mut variables = own_variables(procedure);
        variables.truncate(variables.len() - usize::from(procedure.result.is_some()));
        variables.into_iter().map(|variable| self.dummy(id, variable)).collect()
    }

    fn structure(&mut self, scope: ScopeId, structure: &'a ast::Structure, outer: Option<EntityId>) {
        for (entity, outer) in structure.entities.iter().zip(outer.iter().cycle()) {
            let field = self.part(*outer, &entity.name.name, Kind::Component);
            self.occur(scope, entity.name.span, field, Roles::DEFINITION);
        }
        let key = structure.name.as_ref().map(|ident| structure_key(&ident.name));
        if let Some(symbol) = key.and_then(|key| self.checker.find_in(scope, &key).symbol) {
            let owner = self.symbol(symbol);
            self.fields(scope, owner, &structure.fields);
        }
    }

    fn fields(&mut self, scope: ScopeId, owner: EntityId, fields: &'a [ast::Field]) {
        for field in fields {
            match field {
                ast::Field::Entities(statement) => self.components(scope, owner, statement),
                ast::Field::Structure(nested) => self.structure(scope, nested, Some(owner)),
                ast::Field::Union(maps) => maps.iter().for_each(|map| self.fields(scope, owner, map)),
            }
        }
    }

    /// The unit that a scope is, and the symbols that it owns.
    pub fn definitions(&mut self, scope: ScopeId) {
        if let Some(unit) = self.checker.scopes[scope].specification.unit {
            self.unit_definition(scope, unit);
        }
        for symbol in self.checker.scopes[scope].symbols.clone() {
            if !self.outer_symbols.contains_key(&symbol) {
                self.symbol_definition(scope, symbol);
            }
        }
    }

    /// An interface body only declares a procedure, and so its dummies, unless there is nothing more to either.
    fn roles_in(&self, id: ScopeId) -> Roles {
        let scope = &self.checker.scopes[id];
        let is_abstract = |entry: &ProcedureId| self.checker.program.procedures[*entry].kind == ProcedureKind::Abstract;
        let declares = scope.kind == ScopeKind::InterfaceBody && !scope.entries.iter().any(is_abstract);
        if declares { Roles::DECLARATION } else { Roles::DEFINITION }
    }

    fn unit_definition(&mut self, scope: ScopeId, unit: &ast::Unit) {
        let (Some(entity), roles) = (self.unit(scope), self.roles_in(scope)) else { return };
        let is_subprogram = matches!(self.checker.scopes[scope].kind, ScopeKind::Subprogram | ScopeKind::InterfaceBody);
        if roles == Roles::DEFINITION || !self.out.entities[entity].extent.is_known() {
            self.out.entities[entity].extent = unit.span.to(unit.end);
        }
        if is_subprogram {
            for procedure in self.checker.scopes[scope].entries.clone() {
                let entry = self.procedure(procedure);
                self.occur(scope, self.checker.program.procedures[procedure].span, entry, roles);
                if roles == Roles::DEFINITION || self.out.entities[entry].declaration.is_empty() {
                    self.describe_procedure(procedure, entry);
                }
            }
            return;
        }
        self.occur(scope, unit.name.as_ref().map_or(unit.span, |ident| ident.span), entity, roles);
        let keyword = match &unit.kind {
            UnitKind::Module => "module".to_owned(),
            UnitKind::BlockData => "block data".to_owned(),
            UnitKind::Submodule { ancestor, parent } => {
                let within =
                    parent.as_ref().map(|parent| (format_smolstr!("{}@{}", ancestor.name, parent.name), parent));
                for (name, ident) in within.into_iter().chain([(ancestor.name.clone(), ancestor)]) {
                    let module = self.module(&name);
                    self.occur(scope, ident.span, module, Roles::USE);
                }
                format!("submodule ({})", ancestor.name)
            }
            _ => "program".to_owned(),
        };
        let entity = &mut self.out.entities[entity];
        entity.declaration = format!("{keyword} {}", entity.name);
        entity.traits.set(Traits::NEEDS_NO_USE, entity.kind != Kind::Module);
    }

    fn symbol_definition(&mut self, scope: ScopeId, id: SymbolId) {
        let entity = self.symbol(id);
        let (symbol, described) = (&self.checker.symbols[id], &self.out.entities[entity]);
        let is_defined_here = match (described.kind, &symbol.state, symbol.declared.definition) {
            (_, _, Some(Definition::Subprogram(_))) | (Kind::Unknown | Kind::Intrinsic | Kind::Component, ..) => false,
            (Kind::Procedure, State::Resolved(Entity::StatementFunction(_)), _) => true,
            (Kind::Procedure, ..) => described.parent.is_some() && symbol.declared.is_procedure(),
            _ => true,
        };
        let is_body = matches!(symbol.declared.definition, Some(Definition::InterfaceBody(_)));
        if !is_defined_here
            || is_body && described.kind == Kind::Procedure
            || !self.is_spelled(symbol.span, &described.name)
        {
            return;
        }
        let (span, own) = (symbol.span, &self.checker.scopes[scope]);
        let mut traits = Traits::empty();
        traits.set(Traits::NEEDS_NO_USE, own.kind == ScopeKind::InterfaceBody || symbol.declared.bind.is_some());
        traits.set(Traits::KNOWN_OUTSIDE, symbol.declared.bind.is_some_and(|bind| bind.name.is_none()));
        let is_separate = own.kind == ScopeKind::InterfaceBody
            && own.entries.iter().any(|&entry| self.checker.program.procedures[entry].kind == ProcedureKind::Module);
        self.occur(scope, span, entity, if is_separate { Roles::DECLARATION } else { Roles::DEFINITION });
        self.out.entities[entity].traits |= traits;
        self.describe_symbol(id, entity);
    }
}

/// Intrinsic assignment of an enclosing type, and an I/O list, call these without naming them.
fn is_called_unseen(kind: &GenericKind) -> bool {
    !matches!(
        kind,
        GenericKind::Name(_) | GenericKind::Operator(_) | GenericKind::Not | GenericKind::DefinedOperator(_)
    )
}
