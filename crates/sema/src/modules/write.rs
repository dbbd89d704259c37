//! Writes a module's file: its names, and every record of its own that they lead to.

use hir::{BlockId, ProcedureId, ProcedureKind, TypeId, VariableId};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use source::Span;
use syntax::ast::{Access, Name};

use super::format::{Dependency, Directory, Export, Place, Record, Reference, StoredEntity, checksum, first_line};
use super::{Handle, ModuleId, Origin, file_name};
use crate::checker::{Checked, Checker};
use crate::relocate::{Index, Relocate};
use crate::scope::{Meaning, ScopeId};
use crate::symbol::{Entity, SymbolId};

struct Writer {
    module: ModuleId,
    dependencies: IndexSet<ModuleId, FxBuildHasher>,
    foreign: IndexSet<Origin, FxBuildHasher>,
}

impl Checker<'_> {
    pub fn write_module(&mut self, module: ModuleId) {
        let names = self.mentioned_names(self.modules.all[module].scope);
        self.note_mentions(module, names.iter().cloned());
        let contents =
            if self.has_errors() && !self.is_recording() { None } else { self.module_contents(module, names).ok() };
        let hash = contents.as_deref().map_or(0, checksum);
        self.modules.all[module].hash = Some(hash);
        let Some(contents) = contents else { return };
        let bytes = [first_line(self.options.target).as_bytes(), &hash.to_le_bytes(), &contents].concat();
        let scope = &self.scopes[self.modules.all[module].scope];
        if scope.specification.has_separate_procedures && !scope.name.contains('@') {
            self.modules.written.push((format!("{}.smod", scope.name), bytes.clone()));
        }
        self.modules.written.push((file_name(&scope.name), bytes));
    }

    fn module_contents(&mut self, module: ModuleId, names: Vec<Name>) -> Checked<Vec<u8>> {
        let scope = self.modules.all[module].scope;
        let mut writer = Writer { module, dependencies: IndexSet::default(), foreign: IndexSet::default() };
        let mut directory = Directory {
            name: self.scopes[scope].name.clone(),
            uses_ieee: self.scopes[scope].uses_ieee,
            ..Directory::default()
        };
        let mut depend = |scope| writer.dependencies.insert_full(self.module_of(scope)).0 as u32;
        directory.parent = self.scopes[scope].parent.map(&mut depend);
        let is_private = self.scopes[scope].default_access == Access::Private;
        if !is_private || self.lists_private(scope) {
            let passed_on = self.scopes[scope].uses.iter().filter(|used| self.is_passed_whole(used));
            directory.passed_on = passed_on.map(|used| depend(used.module)).collect();
            directory.is_private_by_default = is_private && !directory.passed_on.is_empty();
        }
        directory.exports = self.exports(scope, names, !directory.passed_on.is_empty(), &mut writer);
        self.scopes[scope].is_written = true;
        let mut records = Vec::new();
        while let Some(&handle) = self.modules.all[module].handles.get(directory.ends.len()) {
            let mut record = self.record(handle.expect("a module of this file has all its records"), &mut writer)?;
            record.relocate(&mut |index| self.store_index(index, &mut writer));
            records = postcard::to_extend(&record, records).expect("a record can be encoded");
            directory.ends.push(records.len() as u32);
        }
        for origin in &writer.foreign {
            directory.foreign.push((writer.dependencies.insert_full(origin.module).0 as u32, origin.record));
        }
        for &dependency in &writer.dependencies {
            let super::Module { scope, is_intrinsic, hash, .. } = self.modules.all[dependency];
            let name = self.scopes[scope].name.clone();
            directory.dependencies.push(Dependency { name, is_intrinsic, checksum: hash.unwrap_or(0) });
        }
        let mut contents = postcard::to_allocvec(&directory).expect("a directory can be encoded");
        contents.append(&mut records);
        Ok(contents)
    }

    fn lists_private(&self, scope: ScopeId) -> bool {
        let module = &self.scopes[scope];
        module.parent.is_some()
            || module.specification.has_separate_procedures
            || self.templates.values().any(|template| template.scope == scope)
    }

    /// Every name that the file of a module gives a meaning to, by listing it or by passing it on.
    pub fn names_in_file(&mut self, scope: ScopeId) -> Option<Vec<Name>> {
        let lists_private = self.scopes[scope].is_written.then(|| self.lists_private(scope))?;
        let mut names = self.all_names(scope);
        names.retain(|name| {
            (lists_private || self.scopes[scope].is_public(name)) && !self.find_in(scope, name).is_empty()
        });
        Some(names)
    }

    fn exports(&mut self, scope: ScopeId, names: Vec<Name>, passes_on: bool, writer: &mut Writer) -> Vec<Export> {
        let (lists_private, mut exports) = (self.lists_private(scope), Vec::new());
        for name in names {
            let is_public = self.scopes[scope].is_public(&name);
            let meaning = if is_public || lists_private { self.find_in(scope, &name) } else { Meaning::default() };
            if !meaning.is_empty() || passes_on && self.hides(scope, &name) {
                let specifics = meaning.generic.map(|generic| self.specifics(generic));
                let mut refer = |symbol: SymbolId| self.reference(Handle::Symbol(symbol), writer);
                let symbol = meaning.symbol.map(&mut refer);
                let specifics = specifics.map(|specifics| specifics.iter().copied().map(refer).collect());
                exports.push(Export { name, is_public, symbol, specifics });
            }
        }
        exports
    }

    /// Whether a module that `scope` passes on has a name that `scope` itself does not give.
    fn hides(&mut self, scope: ScopeId, name: &Name) -> bool {
        self.scopes[scope].uses.iter().any(|used| used.renamed.contains(name))
            || self.find_used(scope, name).is_some_and(|meaning| !meaning.is_empty())
    }

    /// Anything that no other module's file holds becomes a record of this one.
    fn reference(&mut self, handle: Handle, writer: &mut Writer) -> Reference {
        let origin = match self.modules.origins.get(&handle) {
            Some(&origin) => origin,
            None => self.modules.add_record(writer.module, handle),
        };
        if origin.module == writer.module {
            Place::Own(origin.record)
        } else {
            Place::Foreign(writer.foreign.insert_full(origin).0 as u32)
        }
        .into()
    }

    fn store_index(&mut self, index: Index, writer: &mut Writer) {
        match index {
            Index::Variable(id) => *id = VariableId::from_u32(self.reference(Handle::Variable(*id), writer).0),
            Index::Procedure(id) => *id = ProcedureId::from_u32(self.reference(Handle::Procedure(*id), writer).0),
            Index::Type(id) => *id = TypeId::from_u32(self.reference(Handle::Type(*id), writer).0),
            Index::Block(id) => *id = BlockId::from_u32(self.reference(Handle::Block(*id), writer).0),
        }
    }

    fn record(&mut self, handle: Handle, writer: &mut Writer) -> Checked<Record> {
        Ok(match handle {
            Handle::Symbol(symbol) => Record::Symbol(self.stored_entity(symbol)?),
            Handle::Variable(id) => {
                let hir::Variable { name, object, storage, .. } = &self.program.variables[id];
                let (name, object, storage) = (name.clone(), object.clone(), storage.clone());
                Record::Variable(Box::new(hir::Variable {
                    name,
                    span: Span::default(),
                    object,
                    storage,
                    initial: Vec::new(),
                }))
            }
            Handle::Procedure(id) => match &self.program.procedures[id] {
                wrapper if wrapper.kind == ProcedureKind::Local => Record::Wrapper(wrapper.name.clone()),
                procedure => Record::Procedure(procedure.clone()),
            },
            Handle::Type(id) => match self.instance_origin(id) {
                Some((template, kinds)) => {
                    let (kinds, crate::declare::Template { definition, scope, .. }) =
                        (kinds.to_vec(), &self.templates[template]);
                    let (scope, name) = (*scope, definition.name.name.clone());
                    let symbol = self.find_in(scope, &name).symbol.expect("a parameterized type has a name");
                    Record::Instance(self.reference(Handle::Symbol(symbol), writer), kinds)
                }
                None => Record::Type(Box::new((self.program.types[id].clone(), self.type_info[id].clone()))),
            },
            Handle::Block(id) => Record::Block(self.program.blocks[id].clone()),
        })
    }

    fn stored_entity(&mut self, symbol: SymbolId) -> Checked<StoredEntity> {
        Ok(match self.resolve(symbol) {
            Entity::Variable(variable) => StoredEntity::Variable(variable),
            Entity::Constant(value) => StoredEntity::Constant((*value).clone()),
            Entity::Procedure(procedure) => StoredEntity::Procedure(procedure),
            Entity::Intrinsic(row) => StoredEntity::Intrinsic(row.name.to_owned()),
            Entity::Type(ty) => StoredEntity::Type(ty),
            Entity::Template(template) => StoredEntity::Template(Box::new(self.templates[template].definition.clone())),
            Entity::Reducer(reducer) => StoredEntity::Reducer(Box::new((*reducer).clone())),
            Entity::Enum(kind) => StoredEntity::Enum(kind),
            Entity::Namelist(group, members) => StoredEntity::Namelist(group, members.to_vec()),
            Entity::Ambiguous(first, second) => StoredEntity::Ambiguous(first, second),
            Entity::Unshareable(message) => StoredEntity::Unshareable(message),
            Entity::StatementFunction(_) | Entity::Error(_) if self.is_recording() => StoredEntity::Invalid,
            Entity::StatementFunction(_) => {
                bail!(self, self.symbols[symbol].span, "a module cannot have a statement function")
            }
            Entity::Error(reported) => return Err(reported),
        })
    }
}
