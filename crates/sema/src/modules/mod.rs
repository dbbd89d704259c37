//! Modules and submodules: finding them, using them, and the files that carry one to another compilation.

mod builtin;
mod format;
mod gfortran;
mod reach;
mod read;
mod uses;
mod write;

use std::path::PathBuf;
use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use hir::{BlockId, ProcedureId, TypeId, VariableId};
use rustc_hash::FxHashMap;
use source::{Code, Diagnostic};
use syntax::ast::{self, Ident, Name, UnitKind};

pub use self::reach::Reach;
use crate::checker::{Checked, Checker};
use crate::scope::{Scope, ScopeId, ScopeKind};
use crate::symbol::SymbolId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ModuleId(u32);
entity_impl!(ModuleId, "module");

/// The identity of something that a module defines: the same in every compilation that sees this version of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Origin {
    module: ModuleId,
    record: u32,
}

/// What a record is, in this compilation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Handle {
    Symbol(SymbolId),
    Variable(VariableId),
    Procedure(ProcedureId),
    Type(TypeId),
    Block(BlockId),
}

struct Module {
    scope: ScopeId,
    is_intrinsic: bool,
    /// Of the file's contents; `None` while the module is being checked.
    hash: Option<u64>,
    /// By record number. Those of a file are `None` until they are read.
    handles: Vec<Option<Handle>>,
    file: Option<Rc<read::ModuleFile>>,
}

#[derive(Default)]
pub struct Modules {
    all: PrimaryMap<ModuleId, Module>,
    /// By name, and by whether the module is intrinsic.
    by_name: FxHashMap<(Name, bool), Checked<ModuleId>>,
    mentions: reach::Mentions,
    origins: FxHashMap<Handle, Origin>,
    /// What gfortran's files have given so far, by [`gfortran::File::identity`].
    imported: FxHashMap<String, Handle>,
    builtin_types: FxHashMap<&'static str, TypeId>,
    pub written: Vec<(String, Vec<u8>)>,
    pub paths_read: Vec<PathBuf>,
}

impl Modules {
    /// The scope of a module that has been used.
    pub fn scope_of(&self, name: &Name) -> Option<ScopeId> {
        let module =
            [false, true].into_iter().find_map(|is_intrinsic| self.by_name.get(&(name.clone(), is_intrinsic))?.ok())?;
        Some(self.all[module].scope)
    }

    /// The scope of the module whose file holds a procedure.
    pub fn procedure_home(&self, procedure: ProcedureId) -> Option<ScopeId> {
        Some(self.all[self.origins.get(&Handle::Procedure(procedure))?.module].scope)
    }

    pub fn is_intrinsic(&self, module: ModuleId) -> bool {
        self.all[module].is_intrinsic
    }

    pub fn builtin_type(&self, name: &str) -> Option<TypeId> {
        self.builtin_types.get(name).copied()
    }

    /// Makes `handle` the next record of a module.
    fn add_record(&mut self, module: ModuleId, handle: Handle) -> Origin {
        let origin = Origin { module, record: self.all[module].handles.len() as u32 };
        self.all[module].handles.push(Some(handle));
        self.origins.insert(handle, origin);
        origin
    }
}

fn file_name(module: &str) -> String {
    format!("{module}.{}", if module.contains('@') { "smod" } else { "mod" })
}

impl<'a> Checker<'a> {
    fn new_module(&mut self, name: &Name, parent: Option<ScopeId>, is_intrinsic: bool) -> ModuleId {
        let module = self.modules.all.next_key();
        let scope = self.scopes.push(Scope { name: name.clone(), ..Scope::new(ScopeKind::Module(module), parent) });
        self.modules.by_name.insert((name.clone(), is_intrinsic), Ok(module));
        self.modules.all.push(Module { scope, is_intrinsic, hash: None, handles: Vec::new(), file: None })
    }

    /// Makes the scope of a module or submodule of this file. A submodule's host is its parent.
    pub fn begin_module(&mut self, unit: &'a ast::Unit) -> Checked<ScopeId> {
        let Some(ident) = &unit.name else { return Err(self.already_reported()) };
        let (name, parent) = match &unit.kind {
            UnitKind::Submodule { ancestor, parent } => {
                let within = |inner: &Ident| smol_str::format_smolstr!("{}@{}", ancestor.name, inner.name);
                let parent = Ident { name: parent.as_ref().map_or(ancestor.name.clone(), within), span: ancestor.span };
                let parent = self.find_module(&parent, Some(false))?;
                (within(ident), Some(self.modules.all[parent].scope))
            }
            _ => (ident.name.clone(), None),
        };
        if parent.is_some()
            && let Some(&Ok(earlier)) = self.modules.by_name.get(&(name.clone(), false))
            && self.modules.all[earlier].file.is_none()
        {
            bail!(self, ident.span, "the module `{name}` is defined twice");
        }
        let module = self.new_module(&name, parent, false);
        let scope = self.modules.all[module].scope;
        if self.options.module_private {
            self.scopes[scope].default_access = ast::Access::Private;
        }
        Ok(scope)
    }

    /// F2018 14.2.2: unless the statement says which, a program's own module comes before an intrinsic one.
    fn find_module(&mut self, ident: &Ident, is_intrinsic: Option<bool>) -> Checked<ModuleId> {
        // OpenMP's modules come from the module source, whichever nature a program gives them.
        let is_intrinsic = is_intrinsic.filter(|_| !ident.name.starts_with("omp_lib"));
        for nature in [false, true].into_iter().filter(|&nature| is_intrinsic.is_none_or(|wanted| wanted == nature)) {
            if let Some(&known) = self.modules.by_name.get(&(ident.name.clone(), nature)) {
                let module = known?;
                if self.modules.all[module].hash.is_none() {
                    bail!(self, ident.span, "the module `{}` cannot use itself", ident.name);
                }
                return Ok(module);
            }
            if let Some(found) = if nature { self.builtin_module(&ident.name).map(Ok) } else { self.read_module(ident) }
            {
                self.modules.by_name.insert((ident.name.clone(), nature), found);
                return found;
            }
        }
        if is_intrinsic == Some(true) {
            bail!(self, ident.span, "there is no intrinsic module `{}`", ident.name);
        }
        let diagnostic =
            Diagnostic::error(ident.span, format!("cannot find the module file `{}`", file_name(&ident.name)));
        let reported = self.report(
            diagnostic.code(Code::MissingModule).help("compile the module first, and give its directory with `-I`"),
        );
        *self.modules.by_name.entry((ident.name.clone(), false)).or_insert(Err(reported))
    }
}
