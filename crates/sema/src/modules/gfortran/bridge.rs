//! Joins the module files of gfortran to the compilation, and reports the use of what cannot be shared.

use hir::{Convention, ProcedureId};
use source::{Diagnostic, Span};
use syntax::ast::Ident;

use super::File;
use crate::checker::{Checked, Checker, Reported};
use crate::modules::format::{Dependency, Directory, Place, Reference};
use crate::modules::{Handle, Origin};
use crate::symbol::Entity;

impl Checker<'_> {
    pub(in crate::modules) fn open_gfortran(
        &mut self,
        bytes: &[u8],
        ident: &Ident,
    ) -> Result<(Directory, File), &'static str> {
        File::open(bytes, &ident.name, &mut |directory, module, name| {
            let module = self.find_module(&Ident { name: module.into(), span: ident.span }, Some(true)).ok()?;
            let symbol = self.find_in(self.modules.all[module].scope, &name.into()).symbol?;
            let ty = if let Entity::Type(ty) = self.resolve(symbol) { Some(Handle::Type(ty)) } else { None };
            let mut refer = |handle| self.foreign_reference(directory, self.modules.origins[&handle]);
            Some((refer(Handle::Symbol(symbol)), ty.map(refer)))
        })
    }

    fn foreign_reference(&self, directory: &mut Directory, origin: Origin) -> Reference {
        let module = &self.modules.all[origin.module];
        let name = &self.scopes[module.scope].name;
        let index = directory.dependencies.iter().position(|known| known.name == *name).unwrap_or_else(|| {
            let checksum = module.hash.expect("an intrinsic module is complete");
            directory.dependencies.push(Dependency { name: name.clone(), is_intrinsic: true, checksum });
            directory.dependencies.len() - 1
        });
        directory.foreign.push((index as u32, origin.record));
        Place::Foreign(directory.foreign.len() as u32 - 1).into()
    }

    pub fn unshareable(&mut self, span: Span, message: String) -> Reported {
        self.report(Diagnostic::error(span, message).help("rebuild that library with oxfort"))
    }

    pub fn check_callable(&mut self, procedure: ProcedureId, span: Span) -> Checked<()> {
        match &self.program.procedures[procedure].convention {
            Convention::Own | Convention::Gfortran => Ok(()),
            Convention::Unshareable(message) => Err(self.unshareable(span, message.clone())),
        }
    }

    /// Descriptors are converted only where a call names the procedure.
    pub fn check_addressable(&mut self, procedure: ProcedureId, span: Span) -> Checked<()> {
        let hir::Procedure { name, convention, .. } = &self.program.procedures[procedure];
        if *convention == Convention::Gfortran {
            let message =
                format!("`{name}` takes gfortran's array descriptors, so it can be called, but not passed on");
            return Err(self.unshareable(span, message));
        }
        self.check_callable(procedure, span)
    }
}
