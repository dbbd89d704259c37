//! Reads a module's file. Its directory is decoded at once, and each record when something first needs it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hir::{BlockKind, DerivedType, Object, Procedure, Storage, StorageBlock, Type, TypeId, TypeLinkage};
use rustc_hash::FxHashSet;
use source::{Diagnostic, Span};
use syntax::ast::{Access, Ident, Name};

use super::format::{DAMAGED, Directory, MAGIC, Place, Record, Reference, StoredEntity, VERSION, checksum, first_line};
use super::{Handle, ModuleId, Modules, Origin, file_name, gfortran};
use crate::checker::{Checked, Checker, Reported};
use crate::relocate::{Index, Relocate};
use crate::scope::{Meaning, Use};
use crate::symbol::{Entity, Generic, State, SymbolId};

pub struct ModuleFile {
    path: PathBuf,
    /// The USE statement that it was read for.
    span: Span,
    directory: Directory,
    dependencies: Vec<ModuleId>,
    records: Records,
}

enum Records {
    /// The whole file, and where the records start.
    Own(Vec<u8>, usize),
    Gfortran(Box<gfortran::File>),
}

impl ModuleFile {
    fn record(&self, number: u32) -> Option<Record> {
        let records = match &self.records {
            Records::Own(bytes, start) => &bytes[*start..],
            Records::Gfortran(file) => return file.record(number),
        };
        let ends = &self.directory.ends;
        let start = number.checked_sub(1).map_or(0, |previous| ends[previous as usize]);
        postcard::from_bytes(records.get(start as usize..ends[number as usize] as usize)?).ok()
    }

    /// What a record is known by, if other files may have copies of it.
    fn identity(&self, number: u32) -> Option<String> {
        if let Records::Gfortran(file) = &self.records { file.identity(number) } else { None }
    }
}

/// The checksum, the directory, and where the records start.
fn open(bytes: &[u8], target: &target::Target) -> Result<(u64, Directory, usize), &'static str> {
    let Some(rest) = bytes.strip_prefix(first_line(target).as_bytes()) else {
        return Err(match bytes {
            _ if bytes.starts_with(VERSION.as_bytes()) => "was written for another target",
            _ if bytes.starts_with(MAGIC.as_bytes()) => "was written by another version of oxfort",
            _ if bytes.starts_with(b"GFORTRAN") => "was written by a gfortran older than 4.9",
            _ => "was not written by oxfort",
        });
    };
    let (stored, contents) = rest.split_first_chunk().ok_or(DAMAGED)?;
    let hash = Some(checksum(contents)).filter(|hash| *hash == u64::from_le_bytes(*stored)).ok_or(DAMAGED)?;
    let opened = postcard::take_from_bytes::<Directory>(contents).ok();
    let (directory, records) = opened.filter(|(directory, _)| directory.is_sound()).ok_or(DAMAGED)?;
    Ok((hash, directory, bytes.len() - records.len()))
}

impl Modules {
    pub fn stored_names(&self, module: ModuleId) -> impl Iterator<Item = Name> {
        self.all[module].file.iter().flat_map(|file| &file.directory.exports).map(|export| export.name.clone())
    }
}

impl<'a> Checker<'a> {
    fn unusable(&mut self, path: &Path, span: Span, fault: &str) -> Reported {
        let diagnostic = Diagnostic::error(span, format!("the module file `{}` {fault}", path.display()));
        self.report(diagnostic.help("rebuild it, by compiling the module's source with this oxfort"))
    }

    fn damaged(&mut self, file: &ModuleFile) -> Reported {
        self.unusable(&file.path, file.span, DAMAGED)
    }

    /// `None` if there is no such file.
    pub(super) fn read_module(&mut self, ident: &Ident) -> Option<Checked<ModuleId>> {
        let (path, bytes) = self.module_source.read(&file_name(&ident.name))?;
        self.modules.paths_read.push(path.clone());
        Some(self.install_module(ident, path, bytes))
    }

    fn install_module(&mut self, ident: &Ident, path: PathBuf, bytes: Vec<u8>) -> Checked<ModuleId> {
        let span = ident.span;
        let opened = if bytes.starts_with(&gfortran::MAGIC) {
            let opened = self.open_gfortran(&bytes, ident);
            opened.map(|(directory, file)| (checksum(&bytes), directory, Records::Gfortran(Box::new(file))))
        } else {
            open(&bytes, self.options.target)
                .map(|(hash, directory, start)| (hash, directory, Records::Own(bytes, start)))
        };
        let (hash, directory, records) = opened.map_err(|fault| self.unusable(&path, span, fault))?;
        let count = if let Records::Gfortran(file) = &records { file.record_count() } else { directory.ends.len() };
        if directory.name != ident.name {
            return Err(self.unusable(&path, span, &format!("holds the module `{}`", directory.name)));
        }
        let module = self.new_module(&ident.name, None, false);
        let dependencies = self.each(&directory.dependencies, |this, dependency| {
            let found =
                this.find_module(&Ident { name: dependency.name.clone(), span }, Some(dependency.is_intrinsic))?;
            if this.modules.all[found].hash != Some(dependency.checksum) {
                return Err(this.unusable(
                    &path,
                    span,
                    &format!("is stale: the module `{}` has changed since", dependency.name),
                ));
            }
            Ok(found)
        })?;
        let parent = directory.parent.map(|index| self.modules.all[dependencies[index as usize]].scope);
        let scope = self.modules.all[module].scope;
        for &index in &directory.passed_on {
            self.add_use(
                scope,
                Use { module: self.modules.all[dependencies[index as usize]].scope, renamed: Vec::new() },
            );
        }
        if directory.is_private_by_default {
            self.scopes[scope].default_access = Access::Private;
        }
        self.note_mentions(module, directory.exports.iter().map(|export| export.name.clone()));
        let entry = &mut self.modules.all[module];
        self.scopes[entry.scope].parent = parent;
        self.scopes[entry.scope].uses_ieee = directory.uses_ieee;
        (entry.hash, entry.handles) = (Some(hash), vec![None; count]);
        entry.file = Some(Rc::new(ModuleFile { path, span, directory, dependencies, records }));
        Ok(module)
    }

    fn origin_of(&mut self, module: ModuleId, file: &ModuleFile, reference: Reference) -> Checked<Origin> {
        let origin = match reference.place() {
            Place::Own(record) => Some(Origin { module, record }),
            Place::Foreign(index) => file
                .directory
                .foreign
                .get(index as usize)
                .map(|&(dependency, record)| Origin { module: file.dependencies[dependency as usize], record }),
        };
        // A module with no file has nothing left to read.
        let exists = |origin: &Origin| {
            let module = &self.modules.all[origin.module];
            module.handles.get(origin.record as usize).is_some_and(|handle| handle.is_some() || module.file.is_some())
        };
        origin.filter(exists).ok_or_else(|| self.damaged(file))
    }

    fn bind_record(&mut self, origin: Origin, handle: Handle) -> Handle {
        self.modules.all[origin.module].handles[origin.record as usize] = Some(handle);
        self.modules.origins.entry(handle).or_insert(origin);
        self.modules.imported.extend(self.identity(origin).map(|identity| (identity, handle)));
        handle
    }

    fn identity(&self, origin: Origin) -> Option<String> {
        self.modules.all[origin.module].file.as_ref()?.identity(origin.record)
    }

    /// What a record has become, if it or a copy of it has been read.
    fn known_record(&self, origin: Origin) -> Option<Handle> {
        let handle = self.modules.all[origin.module].handles[origin.record as usize];
        handle.or_else(|| self.modules.imported.get(&self.identity(origin)?).copied())
    }

    /// The symbol that a reference in the file of `module` leads to.
    fn stored_symbol(
        &mut self,
        module: ModuleId,
        file: &ModuleFile,
        reference: Reference,
        name: &Name,
    ) -> Checked<SymbolId> {
        let origin = self.origin_of(module, file, reference)?;
        match self.known_record(origin) {
            Some(Handle::Symbol(symbol)) => Ok(symbol),
            Some(_) => Err(self.damaged(file)),
            None => {
                let scope = self.modules.all[origin.module].scope;
                let symbol = self.new_symbol(name.clone(), Span::default(), scope, State::Stored(origin));
                self.bind_record(origin, Handle::Symbol(symbol));
                Ok(symbol)
            }
        }
    }

    /// What a module's file says that a name means, if it lists it.
    pub fn find_stored(&mut self, module: ModuleId, name: &Name) -> Option<Meaning> {
        let file = self.modules.all[module].file.clone()?;
        let export =
            &file.directory.exports[file.directory.exports.binary_search_by(|export| export.name.cmp(name)).ok()?];
        if export.is_public == file.directory.is_private_by_default {
            let access = if export.is_public { Access::Public } else { Access::Private };
            self.scopes[self.modules.all[module].scope].access.insert(name.clone(), access);
        }
        let mut symbol_of = |&reference: &Reference| match self.stored_symbol(module, &file, reference, name) {
            Ok(symbol) => symbol,
            Err(reported) => self.new_symbol(
                name.clone(),
                file.span,
                self.modules.all[module].scope,
                State::Resolved(Entity::Error(reported)),
            ),
        };
        let symbol = export.symbol.as_ref().map(&mut symbol_of);
        let specifics = export.specifics.as_ref().map(|specifics| specifics.iter().map(symbol_of).collect());
        let generic = specifics.map(|specifics| self.generics.push(Generic { specifics, ..Generic::default() }));
        Some(Meaning { symbol, generic })
    }

    fn file_of(&self, origin: Origin) -> Rc<ModuleFile> {
        self.modules.all[origin.module].file.clone().expect("only a file has records that are not yet read")
    }

    fn decode(&mut self, origin: Origin) -> Checked<Record> {
        let file = self.file_of(origin);
        file.record(origin.record).ok_or_else(|| self.damaged(&file))
    }

    /// Turns the references in a record into indices, reading whatever they lead to.
    fn link(&mut self, origin: Origin, record: &mut Record) -> Checked<()> {
        let file = self.file_of(origin);
        let mut outcome = Ok(());
        record.relocate(&mut |index| {
            let number = match &index {
                Index::Variable(id) => id.as_u32(),
                Index::Procedure(id) => id.as_u32(),
                Index::Type(id) => id.as_u32(),
                Index::Block(id) => id.as_u32(),
            };
            match (index, self.origin_of(origin.module, &file, Reference(number)).and_then(|origin| self.load(origin)))
            {
                (Index::Variable(id), Ok(Handle::Variable(loaded))) => *id = loaded,
                (Index::Procedure(id), Ok(Handle::Procedure(loaded))) => *id = loaded,
                (Index::Type(id), Ok(Handle::Type(loaded))) => *id = loaded,
                (Index::Block(id), Ok(Handle::Block(loaded))) => *id = loaded,
                (_, Err(reported)) => outcome = Err(reported),
                (_, Ok(_)) => outcome = Err(self.damaged(&file)),
            }
        });
        outcome
    }

    pub fn load_symbol(&mut self, origin: Origin) -> Checked<Entity> {
        let mut record = self.decode(origin)?;
        self.link(origin, &mut record)?;
        let file = self.file_of(origin);
        let Record::Symbol(entity) = record else { return Err(self.damaged(&file)) };
        Ok(match entity {
            StoredEntity::Variable(variable) => Entity::Variable(variable),
            StoredEntity::Constant(value) => Entity::Constant(Rc::new(value)),
            StoredEntity::Procedure(procedure) => Entity::Procedure(procedure),
            StoredEntity::Intrinsic(name) => Entity::Intrinsic(self.stored_intrinsic(&name, &file)?),
            StoredEntity::Type(ty) => Entity::Type(ty),
            StoredEntity::Template(definition) => {
                let definition = self.definitions.alloc(*definition);
                Entity::Template(
                    self.in_scope(self.modules.all[origin.module].scope, |this| this.new_template(definition)),
                )
            }
            StoredEntity::Reducer(reducer) => Entity::Reducer(Rc::new(*reducer)),
            StoredEntity::Enum(kind) => Entity::Enum(kind),
            StoredEntity::Namelist(group, members) => Entity::Namelist(group, members.into()),
            StoredEntity::Unshareable(message) => Entity::Unshareable(message),
            StoredEntity::Invalid => return Err(self.already_reported()),
            StoredEntity::Ambiguous(first, second) => Entity::Ambiguous(first, second),
        })
    }

    fn stored_intrinsic(&mut self, name: &str, file: &ModuleFile) -> Checked<&'static intrinsics::Row> {
        intrinsics::lookup(name)
            .ok_or_else(|| self.unusable(&file.path, file.span, "was written by another version of oxfort"))
    }

    /// Records may refer to one another in a circle, so each has its index before its references are followed.
    fn load(&mut self, origin: Origin) -> Checked<Handle> {
        if let Some(handle) = self.known_record(origin) {
            return Ok(handle);
        }
        let mut record = self.decode(origin)?;
        let handle = self.reserve(origin, &record)?;
        self.bind_record(origin, handle);
        self.link(origin, &mut record)?;
        match (handle, record) {
            (Handle::Variable(id), Record::Variable(mut variable)) => {
                if let Storage::Module { is_imported, .. } = &mut variable.storage {
                    *is_imported = true;
                }
                self.program.variables[id] = *variable;
            }
            (Handle::Procedure(id), Record::Procedure(procedure)) => self.program.procedures[id] = procedure,
            (Handle::Type(id), Record::Type(parts)) => {
                if self.would_hold_itself(id, &parts.0) {
                    let file = self.file_of(origin);
                    return Err(self.damaged(&file));
                }
                (self.program.types[id], self.type_info[id]) = *parts;
                let linkage = &mut self.program.types[id].linkage;
                *linkage = if *linkage == TypeLinkage::Exported { TypeLinkage::Imported } else { TypeLinkage::Shared };
                if self.identity(origin).is_some() && !self.is_extensible(id) {
                    self.identify_by_structure(id);
                }
            }
            _ => {}
        }
        Ok(handle)
    }

    /// A type that is still being read holds nothing yet, so a circle is found at the last of its types to be defined.
    fn would_hold_itself(&self, id: TypeId, definition: &DerivedType) -> bool {
        let (mut pending, mut seen) = (vec![definition], FxHashSet::default());
        while let Some(holder) = pending.pop() {
            let in_place = holder.components.iter().filter(|component| !component.object.is_indirect());
            let held = in_place.filter_map(|component| component.object.ty.derived()).chain(holder.parent);
            pending.extend(held.filter(|&ty| seen.insert(ty)).map(|ty| &self.program.types[ty]));
        }
        seen.contains(&id)
    }

    fn reserve(&mut self, origin: Origin, record: &Record) -> Checked<Handle> {
        let (file, scope) = (self.file_of(origin), self.modules.all[origin.module].scope);
        Ok(match record {
            Record::Variable(_) => Handle::Variable(self.in_scope(scope, |this| {
                this.new_variable(&Name::default(), Span::default(), Object::scalar(Type::Assumed), Storage::Dummy)
            })),
            Record::Procedure(_) => Handle::Procedure(self.program.procedures.push(Procedure::default())),
            Record::Type(_) => Handle::Type(self.program.types.push(DerivedType::default())),
            Record::Wrapper(name) => {
                let row = self.stored_intrinsic(name, &file)?;
                Handle::Procedure(self.intrinsic_wrapper(row, file.span)?)
            }
            Record::Block(StorageBlock { kind, size }) => {
                let mut kind = kind.clone();
                if let BlockKind::Module { is_imported, .. } = &mut kind {
                    *is_imported = true;
                }
                Handle::Block(self.program.blocks.push(StorageBlock { kind, size: *size }))
            }
            Record::Instance(template, kinds) => {
                let symbol = self.stored_symbol(origin.module, &file, *template, &Name::default())?;
                // A symbol of another kind could lead back to this record, which has no index yet.
                let may_be_template = match self.symbols[symbol].state {
                    State::Stored(origin) => matches!(self.decode(origin)?, Record::Symbol(StoredEntity::Template(_))),
                    _ => true,
                };
                match may_be_template.then(|| self.entity(symbol, file.span)).transpose()? {
                    Some(Entity::Template(template)) if kinds.len() >= self.kind_count(template)? => {
                        Handle::Type(self.instantiate(template, kinds)?)
                    }
                    _ => return Err(self.damaged(&file)),
                }
            }
            Record::Symbol(_) => return Err(self.damaged(&file)),
        })
    }
}
