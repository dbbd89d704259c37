//! Which entity a symbol, a procedure, a type or one of its members is.

use hir::{BlockKind, ProcedureId, ProcedureKind, Storage, TypeId, VariableId, layout};
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;
use source::Span;
use syntax::ast::{self, Name};

use super::record::{Meant, Note};
use super::report::Report;
use super::{Entity, EntityId, Key, Kind, Link, Roles, Traits};
use crate::scope::{ScopeId, ScopeKind};
use crate::symbol::{self, Definition, Flags, State, SymbolId};

impl<'a> Report<'_, 'a> {
    /// Makes the tables that lead back from the typed tree to the symbols and scopes of this file.
    pub fn find_owners(&mut self, notes: &[Note], declarations: &[(ScopeId, &'a ast::Declaration)]) {
        let checker = &*self.checker;
        let mut in_constructs: FxHashMap<Span, Vec<SymbolId>> = FxHashMap::default();
        for (id, symbol) in checker.symbols.iter().filter(|(_, symbol)| symbol.span.is_known()) {
            if let Some(Definition::Subprogram(procedure) | Definition::InterfaceBody(procedure)) =
                symbol.declared.definition
            {
                self.procedure_symbols.insert(procedure, id);
            }
            match symbol.state {
                State::Resolved(symbol::Entity::Procedure(procedure)) => {
                    _ = self.procedure_symbols.insert(procedure, id)
                }
                State::Resolved(symbol::Entity::Type(ty)) => _ = self.type_symbols.insert(ty, id),
                _ if checker.scopes[symbol.scope].kind == ScopeKind::Construct => {
                    in_constructs.entry(symbol.span).or_default().push(id);
                }
                _ => {}
            }
        }
        for (id, symbol) in &checker.symbols {
            if let State::Resolved(symbol::Entity::Template(template)) = symbol.state {
                self.type_symbols.extend(checker.templates[template].instances.iter().map(|&(_, ty)| (ty, id)));
            }
        }
        for (id, scope) in &checker.scopes {
            self.procedure_scopes.extend(scope.entries.iter().map(|&entry| (entry, id)));
        }
        for note in notes.iter().filter(|_| !in_constructs.is_empty()) {
            if let (Meant::Symbol(outer), Some(inner)) = (&note.meant, in_constructs.get(&note.span))
                && !inner.contains(outer)
            {
                self.outer_symbols.extend(inner.iter().map(|&inner| (inner, *outer)));
            }
        }
        // Each block of `select type (x => y)` has a symbol of its own.
        for symbols in in_constructs.values() {
            symbols[1..].iter().for_each(|&other| _ = self.outer_symbols.entry(other).or_insert(symbols[0]));
        }
        for &(scope, declaration) in declarations {
            if let ast::Declaration::Use(statement) = declaration {
                self.use_statements.entry(scope).or_default().push(statement);
            }
        }
    }

    pub fn keyed(&mut self, key: Key, name: &str, kind: Kind, parent: Option<EntityId>) -> EntityId {
        if let Some(&known) = self.by_key.get(&key) {
            return known;
        }
        let entity = self.out.entities.push(Entity::new(name.into(), kind, Some(key.clone()), parent));
        self.by_key.insert(key, entity);
        entity
    }

    pub fn local(&mut self, owner: Option<EntityId>, path: Name, name: Name, kind: Kind) -> EntityId {
        *self
            .locals
            .entry((owner, path))
            .or_insert_with(|| self.out.entities.push(Entity::new(name, kind, None, owner)))
    }

    pub fn module(&mut self, module: &Name) -> EntityId {
        let key = Key { module: module.clone(), path: Name::default() };
        match module.split_once('@') {
            Some((ancestor, own)) => {
                let ancestor = self.module(&ancestor.into());
                self.keyed(key, own, Kind::Submodule, Some(ancestor))
            }
            None => self.keyed(key, module, Kind::Module, None),
        }
    }

    pub fn in_module(&mut self, module: &Name, path: Name, name: &str, kind: Kind) -> EntityId {
        let parent = self.module(module);
        self.keyed(Key { module: module.clone(), path }, name, kind, Some(parent))
    }

    /// A generic or an alias, whose `path` keeps it apart from any symbol of the same name.
    pub fn in_scope(&mut self, scope: ScopeId, path: Name, name: &Name, kind: Kind) -> EntityId {
        if self.checker.scopes[scope].is_module() {
            return self.in_module(&self.checker.scopes[scope].name.clone(), path, name, kind);
        }
        let owner = self.unit(scope);
        self.local(owner, format_smolstr!("{path}{}", scope.as_u32()), name.clone(), kind)
    }

    /// A member of a type, or a dummy of a procedure, which is known wherever its owner is.
    pub fn part(&mut self, owner: EntityId, name: &str, kind: Kind) -> EntityId {
        match self.out.entities[owner].key.clone().filter(|key| !key.module.is_empty()) {
            Some(Key { module, path }) => {
                self.keyed(Key { module, path: format_smolstr!("{path}%{name}") }, name, kind, Some(owner))
            }
            None => self.local(Some(owner), name.into(), name.into(), kind),
        }
    }

    pub fn common(&mut self, name: &str) -> EntityId {
        let block = self.keyed(Key::global(format_smolstr!("/{name}/")), name, Kind::Common, None);
        self.out.entities[block].traits |= Traits::NEEDS_NO_USE;
        block
    }

    pub fn intrinsic(&mut self, row: &intrinsics::Row) -> EntityId {
        let entity = self.keyed(Key::global(format_smolstr!("{}()", row.name)), row.name, Kind::Intrinsic, None);
        if self.out.entities[entity].declaration.is_empty() {
            self.out.entities[entity].declaration = row.synopses().join("\n");
        }
        entity
    }

    pub fn unknown(&mut self, name: &str) -> EntityId {
        self.keyed(Key::global(format_smolstr!("{name}?")), name, Kind::Unknown, None)
    }

    /// The program unit, subprogram or interface body that a scope is, or is in.
    pub fn unit(&mut self, scope: ScopeId) -> Option<EntityId> {
        if let Some(known) = self.units[scope].expand() {
            return Some(known);
        }
        let own = &self.checker.scopes[scope];
        let entity = match own.kind {
            ScopeKind::Global => return None,
            ScopeKind::Block | ScopeKind::Construct => self.unit(own.parent?)?,
            ScopeKind::Module(_) => self.module(&own.name.clone()),
            ScopeKind::Subprogram | ScopeKind::InterfaceBody => self.procedure(*own.entries.first()?),
            ScopeKind::Program | ScopeKind::BlockData => {
                let name = own.specification.unit?.name.as_ref().map(|ident| ident.name.clone());
                let (kind, unnamed) = if own.kind == ScopeKind::Program {
                    (Kind::Program, "main")
                } else {
                    (Kind::BlockData, "block data")
                };
                // An EXTERNAL statement may name a block data unit.
                let key = name.clone().filter(|_| kind == Kind::BlockData).map(Key::global);
                self.out.entities.push(Entity::new(name.unwrap_or(unnamed.into()), kind, key, None))
            }
        };
        self.units[scope] = entity.into();
        Some(entity)
    }

    pub fn procedure(&mut self, id: ProcedureId) -> EntityId {
        if let Some(known) = self.procedures[id].expand() {
            return known;
        }
        let entity = match (self.separate_interface(id), self.procedure_symbols.get(&id)) {
            (Some(interface), _) => self.procedure(interface),
            (None, Some(&symbol)) => self.symbol(symbol),
            (None, None) => self.procedure_in(id, self.checker.modules.procedure_home(id)),
        };
        self.procedures[id] = entity.into();
        entity
    }

    fn separate_interface(&self, id: ProcedureId) -> Option<ProcedureId> {
        let scope = &self.checker.scopes[*self.procedure_scopes.get(&id)?];
        scope.specification.separate_interface.filter(|_| scope.entries[0] == id)
    }

    /// An external procedure is one entity, however many scopes declare it.
    fn procedure_in(&mut self, id: ProcedureId, scope: Option<ScopeId>) -> EntityId {
        let procedure = &self.checker.program.procedures[id];
        let name = Name::new(&procedure.name);
        let is_linked_by_name = !procedure.is_bind_c || procedure.link_name == name;
        let is_defined_outside = scope.is_some_and(|scope| self.checker.scopes[scope].kind == ScopeKind::Global);
        match (procedure.kind, scope) {
            (ProcedureKind::Local, _) => {
                self.intrinsic(intrinsics::lookup(&name).expect("only an intrinsic has a wrapper"))
            }
            (ProcedureKind::External, _) if is_linked_by_name || is_defined_outside => {
                let entity = self.keyed(Key::global(name.clone()), &name, Kind::Procedure, None);
                self.out.entities[entity].traits |= Traits::LINKED_BY_NAME;
                entity
            }
            (_, Some(scope)) => self.in_scope(scope, name.clone(), &name, Kind::Procedure),
            (_, None) => self.unknown(&name),
        }
    }

    /// The module whose interface for a procedure gives the names of its dummies.
    fn interface_home(&self, id: ProcedureId) -> Option<ScopeId> {
        let id = self.separate_interface(id).unwrap_or(id);
        match self.procedure_scopes.get(&id) {
            Some(&scope) => self.checker.scopes[scope].parent.filter(|&host| self.checker.scopes[host].is_module()),
            None => self.checker.modules.procedure_home(id),
        }
    }

    pub fn dummy(&mut self, procedure: ProcedureId, variable: VariableId) -> EntityId {
        match self.checker.variable_info[variable].symbol {
            Some(symbol) => self.symbol(symbol),
            None => {
                self.dummy_named(procedure, &Name::new(&self.checker.program.variables[variable].name), Kind::Argument)
            }
        }
    }

    fn dummy_named(&mut self, procedure: ProcedureId, name: &Name, kind: Kind) -> EntityId {
        let owner = self.procedure(procedure);
        let Some(home) = self.interface_home(procedure) else {
            return self.local(Some(owner), format_smolstr!("{name}%{}", procedure.as_u32()), name.clone(), kind);
        };
        let path = format_smolstr!("{}%{name}", self.checker.program.procedures[procedure].name);
        self.keyed(Key { module: self.checker.scopes[home].name.clone(), path }, name, kind, Some(owner))
    }

    /// Of a symbol whose name is the one that its own scope gave it.
    pub fn symbol(&mut self, id: SymbolId) -> EntityId {
        if let Some(known) = self.symbols[id].expand() {
            return known;
        }
        let entity = match (self.type_parameters.get(&self.checker.symbols[id].span), self.outer_symbols.get(&id)) {
            (Some(&parameter), _) => parameter,
            (None, Some(&outer)) => self.symbol(outer),
            (None, None) => self.new_symbol(id),
        };
        self.symbols[id] = entity.into();
        entity
    }

    fn new_symbol(&mut self, id: SymbolId) -> EntityId {
        let resolved = self.checker.resolve(id);
        let symbol::Symbol { scope, declared, .. } = self.checker.symbols[id];
        let name = Name::new(self.checker.symbols[id].name.trim_matches('/'));
        let mut role = declared.flags & (Flags::DUMMY | Flags::RESULT);
        let kind = match resolved {
            symbol::Entity::Intrinsic(row) => return self.intrinsic(row),
            symbol::Entity::Procedure(procedure) => return self.procedure_in(procedure, Some(scope)),
            symbol::Entity::Variable(variable) => {
                let owner = self.checker.variable_info[variable].symbol.filter(|&owner| owner != id);
                if let Some(same) =
                    owner.map(|owner| self.symbol(owner)).or_else(|| self.common_member(scope, variable))
                {
                    return same;
                }
                match self.checker.program.variables[variable].storage {
                    Storage::Dummy => role |= Flags::DUMMY,
                    Storage::Result => role |= Flags::RESULT,
                    _ => {}
                }
                Kind::Variable
            }
            symbol::Entity::Constant(_) => Kind::Constant,
            symbol::Entity::StatementFunction(_) | symbol::Entity::Reducer(_) => Kind::Procedure,
            symbol::Entity::Type(_) | symbol::Entity::Template(_) | symbol::Entity::Enum(_) => Kind::Type,
            symbol::Entity::Namelist(..) => Kind::Namelist,
            symbol::Entity::Ambiguous(..) | symbol::Entity::Unshareable(_) | symbol::Entity::Error(_) => {
                match declared.definition {
                    Some(Definition::Subprogram(id) | Definition::InterfaceBody(id)) => {
                        return self.procedure_in(id, Some(scope));
                    }
                    Some(Definition::Type(_) | Definition::Structure(_) | Definition::Enum(_)) => Kind::Type,
                    Some(Definition::Namelist(_)) => Kind::Namelist,
                    Some(Definition::Enumerator(_)) => Kind::Constant,
                    None if declared.flags.contains(Flags::PARAMETER) => Kind::Constant,
                    None if declared.type_spec.is_some() || !declared.flags.is_empty() => Kind::Variable,
                    None if self.checker.scopes[scope].kind == ScopeKind::Construct => Kind::Variable,
                    None => return self.unknown(&name),
                }
            }
        };
        let entries = &self.checker.scopes[scope].entries;
        let homonym = entries.iter().find(|&&entry| self.checker.program.procedures[entry].name == name);
        match (homonym, entries.first()) {
            (Some(&function), _) if role == Flags::RESULT => self.procedure(function),
            (_, Some(&procedure)) if !role.is_empty() => {
                self.dummy_named(procedure, &name, if role == Flags::RESULT { kind } else { Kind::Argument })
            }
            _ if self.checker.scopes[scope].is_module() => {
                self.in_scope(scope, self.checker.symbols[id].name.clone(), &name, kind)
            }
            _ => {
                let owner = self.unit(scope);
                self.out.entities.push(Entity::new(name, kind, None, owner))
            }
        }
    }

    /// The scopes that give one name to one place in a COMMON block share a key for it.
    fn common_member(&mut self, scope: ScopeId, id: VariableId) -> Option<EntityId> {
        let program = &self.checker.program;
        let hir::Variable { name, object, storage: Storage::Block { block, offset }, .. } = &program.variables[id]
        else {
            return None;
        };
        let BlockKind::Common { link_name } = &program.blocks[*block].kind else { return None };
        let bytes = *offset..offset + layout::object_size(program, object)?;
        let (name, block) = (Name::new(name), Name::new(link_name.strip_suffix('_').unwrap_or(link_name)));
        let key = Key::global(format_smolstr!("/{block}/{name}+{}", bytes.start));
        let links = vec![(Link::Common, self.common(if block == "__BLNK_" { "" } else { &block }))];
        let owner = self.unit(scope);
        Some(self.out.entities.push(Entity {
            storage: bytes,
            links,
            ..Entity::new(name, Kind::Variable, Some(key), owner)
        }))
    }

    pub fn ty(&mut self, ty: TypeId) -> EntityId {
        if let Some(&symbol) = self.type_symbols.get(&ty).filter(|&&it| self.checker.symbols[it].span.is_known()) {
            return self.symbol(symbol);
        }
        let name = Name::new(&self.checker.program.types[ty].name);
        match self.checker.type_info[ty].module.clone() {
            module if module.is_empty() => self.unknown(&name),
            module => self.in_module(&module, name.clone(), &name, Kind::Type),
        }
    }

    /// The component, type parameter or bindings that `object%name` means. Each extension may add to a generic binding.
    pub fn members(&mut self, ty: TypeId, name: &Name) -> Vec<EntityId> {
        if let Some(path) = self.checker.find_component(ty, name) {
            return self.component(ty, &path, name).into_iter().collect();
        }
        self.checker.complete_bindings(ty);
        let (lineage, checker) = (Vec::from_iter(self.checker.lineage(ty)), &*self.checker);
        let is_parameter = |&&ty: &&TypeId| {
            checker.type_info[ty].kinds.iter().any(|(kind, _)| kind == name)
                || checker.program.types[ty].length_parameters.iter().any(|length| length == name)
        };
        if let Some(&owner) = lineage.iter().rfind(is_parameter) {
            let owner = self.ty(owner);
            return vec![self.part(owner, name, Kind::Component)];
        }
        let specifics = |ty: TypeId| checker.type_info[ty].generics.get(name).map_or(0, |generic| generic.slots.len());
        let procedure = |ty: TypeId| {
            let info = &checker.type_info[ty];
            info.bindings.get(name).map(|&slot| (info.slots[slot].procedure, info.slots[slot].is_deferred))
        };
        let parent = |ty: TypeId| checker.program.types[ty].parent;
        let adds = |&ty: &TypeId| specifics(ty) > parent(ty).map_or(0, specifics);
        let binds = |&ty: &TypeId| procedure(ty) != parent(ty).and_then(procedure);
        let owners: Vec<TypeId> =
            lineage.iter().copied().filter(adds).chain(lineage.iter().copied().find(binds)).collect();
        // A member whose declaration is in error is known only to the definition.
        let owners = if owners.is_empty() && checker.type_info[ty].has_errors { vec![ty] } else { owners };
        let binding = |owner| {
            let owner = self.ty(owner);
            self.part(owner, name, Kind::Binding)
        };
        owners.into_iter().map(binding).collect()
    }

    /// A parent component is its type. The fields of a DEC union belong to the structure around it.
    fn component(&mut self, ty: TypeId, path: &[usize], name: &Name) -> Option<EntityId> {
        let mut owner = ty;
        for &index in path {
            let definition = &self.checker.program.types[owner];
            match definition.parent {
                Some(parent) if index == 0 && definition.components[0].name == *name => return Some(self.ty(parent)),
                Some(parent) if index == 0 => owner = parent,
                _ => break,
            }
        }
        let owner = self.ty(owner);
        Some(self.part(owner, name, Kind::Component))
    }

    pub fn member_occurs(&mut self, scope: ScopeId, span: Span, ty: TypeId, name: &Name, roles: Roles) {
        self.members(ty, name).into_iter().for_each(|member| self.occur(scope, span, member, roles));
    }

    pub fn slot_occurs(&mut self, scope: ScopeId, span: Span, ty: TypeId, slot: usize, roles: Roles) {
        let info = &self.checker.type_info[ty];
        let procedure = (!info.slots[slot].is_deferred).then_some(info.slots[slot].procedure);
        if let Some(name) = info.bindings.iter().find(|(_, index)| **index == slot).map(|(name, _)| name.clone()) {
            self.member_occurs(scope, span, ty, &name, roles);
        }
        if let Some(procedure) = procedure.map(|procedure| self.procedure(procedure)) {
            self.occur(scope, span, procedure, roles);
            // It is the binding that is named, even if the procedure has the same name.
            self.out.occurrences.last_mut().into_iter().for_each(|last| last.roles |= Roles::INDIRECT);
        }
    }
}
