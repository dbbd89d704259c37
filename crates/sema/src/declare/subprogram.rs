//! The first statement of a subprogram or an interface body, and its ENTRY statements: procedures, dummies and link
//! names (F2018 15.6.2 and 18.10).

use super::{Global, Recursion};
use crate::checker::{Checked, Checker};
use crate::scope::{Scope, ScopeId, ScopeKind};
use crate::symbol::{Definition, Entity, Flags, State};
use hir::{Attributes, Dummy, Object, Procedure, ProcedureId, ProcedureKind, Storage, Type, VariableId};
use source::{Span, Standard};
use syntax::ast::{self, Ident, Name, Prefix, Signature, StmtKind, UnitKind};

fn has_prefix(signature: &Signature, wanted: Prefix) -> bool {
    signature.prefixes.iter().any(|(prefix, _)| *prefix == wanted)
}

pub(super) fn signature_of(unit: &ast::Unit) -> Option<&Signature> {
    if let UnitKind::Subroutine(signature) | UnitKind::Function(signature) = &unit.kind {
        Some(signature)
    } else {
        None
    }
}

pub(super) fn entry_statements(unit: &ast::Unit) -> impl Iterator<Item = (&Ident, &Signature)> {
    unit.body.iter().filter_map(|stmt| match &stmt.kind {
        StmtKind::Entry(name, signature) => Some((name, &**signature)),
        _ => None,
    })
}

/// The symbol of an entity of the module `m` or the submodule `m@s`, as gfortran spells it.
pub fn module_link_name(module: &str, name: &str) -> String {
    format!("__{}_MOD_{name}", module.replace('@', "."))
}

/// The dummies and the result.
pub fn own_variables(procedure: &Procedure) -> Vec<VariableId> {
    let dummies = procedure.dummies.iter().flatten();
    let dummies =
        dummies.filter_map(|dummy| if let Dummy::Variable(variable) = dummy { Some(*variable) } else { None });
    dummies.chain(procedure.result).collect()
}

impl<'a> Checker<'a> {
    /// Makes the scope of a subprogram, and gives its names to the current scope.
    pub(super) fn begin_subprogram(&mut self, unit: &'a ast::Unit, kind: ProcedureKind) -> Checked<ScopeId> {
        let Some(name) = &unit.name else { return Err(self.already_reported()) };
        let scope = self.scopes.push(Scope::new(ScopeKind::Subprogram, Some(self.scope)));
        let Some(signature) = signature_of(unit) else {
            let interface =
                self.separate_interface(name).ok_or_else(|| self.unknown_name(name, "module procedure interface"))?;
            self.in_scope(scope, |this| this.adopt_interface(interface, name));
            return Ok(scope);
        };
        // gfortran takes a MODULE prefix that has no interface to mean nothing.
        let separate = has_prefix(signature, Prefix::Module).then(|| self.separate_interface(name)).flatten();
        for (index, (name, own)) in [(name, signature)].into_iter().chain(entry_statements(unit)).enumerate() {
            let procedure = self.in_scope(scope, |this| this.collect_entry(unit, name, own, kind));
            match separate.filter(|_| index == 0) {
                Some(interface) => {
                    self.program.procedures[procedure].link_name = self.program.procedures[interface].link_name.clone();
                    self.scopes[scope].specification.separate_interface = Some(interface);
                }
                None => drop(self.define_later(name, Definition::Subprogram(procedure))),
            }
            if kind == ProcedureKind::External {
                self.externals.define(&name.name, procedure);
                if own.bind.is_none() || !self.options.standard.allows(Standard::F2008) {
                    self.claim_global(&name.name, Global::Procedure, name.span);
                }
            }
        }
        Ok(scope)
    }

    /// The interface that a separate module procedure implements.
    fn separate_interface(&mut self, name: &Ident) -> Option<ProcedureId> {
        match self.lookup_symbol(&name.name).map(|symbol| self.resolve(symbol)) {
            Some(Entity::Procedure(interface)) if self.program.procedures[interface].kind == ProcedureKind::Module => {
                Some(interface)
            }
            _ => None,
        }
    }

    /// F2018 15.6.2.5: MODULE PROCEDURE takes its dummies and its result from its interface.
    fn adopt_interface(&mut self, interface: ProcedureId, name: &Ident) {
        let procedure = Procedure { span: name.span, ..self.program.procedures[interface].clone() };
        for variable in own_variables(&procedure) {
            let name = Ident { name: Name::new(&self.program.variables[variable].name), span: name.span };
            self.define(&name, Entity::Variable(variable));
        }
        self.current().specification.recursion = self.recursion(procedure.is_recursive, false);
        let procedure = self.program.procedures.push(procedure);
        self.current().entries.push(procedure);
        self.current().specification.separate_interface = Some(interface);
    }

    pub fn collect_interface_body(&mut self, unit: &'a ast::Unit, kind: ProcedureKind) {
        let (Some(name), Some(signature)) = (&unit.name, signature_of(unit)) else { return };
        let is_separate = has_prefix(signature, Prefix::Module);
        let mut scope = Scope::new(ScopeKind::InterfaceBody, Some(self.scope));
        scope.imports = (!is_separate).then(|| vec![name.name.clone()]);
        let scope = self.scopes.push(scope);
        let kind = if is_separate { ProcedureKind::Module } else { kind };
        let procedure = self.in_scope(scope, |this| {
            let procedure = this.collect_entry(unit, name, signature, kind);
            this.collect_unit(unit);
            procedure
        });
        self.current().specification.interface_bodies.push(scope);
        self.current().specification.has_separate_procedures |= is_separate;
        let _ = self.define_later(name, Definition::InterfaceBody(procedure));
    }

    fn collect_dummies(&mut self, signature: &'a Signature) -> Vec<Dummy> {
        let mut dummies = Vec::with_capacity(signature.dummies.len());
        for dummy in &signature.dummies {
            let ast::Dummy::Name(ident) = dummy else {
                dummies.push(Dummy::AlternateReturn);
                continue;
            };
            let is_known = self.current().names.contains_key(&ident.name);
            let dummy = Dummy::Variable(self.declare_ahead(ident, Flags::DUMMY, None));
            if is_known && dummies.contains(&dummy) {
                self.error(ident.span, format!("`{}` appears twice in the argument list", ident.name));
            }
            dummies.push(dummy);
        }
        dummies
    }

    /// Makes the procedure for the first statement of `unit`, or for one of its ENTRY statements.
    fn collect_entry(
        &mut self,
        unit: &'a ast::Unit,
        name: &Ident,
        own: &'a Signature,
        kind: ProcedureKind,
    ) -> ProcedureId {
        let is_repeated = |(prefix, span): &&(Prefix, Span)| {
            own.prefixes.iter().any(|(other, earlier)| other == prefix && earlier < span)
        };
        if let Some((_, span)) = own.prefixes.iter().find(is_repeated) {
            self.error(*span, "this prefix is given twice");
        }
        let has = |prefix| signature_of(unit).is_some_and(|signature| has_prefix(signature, prefix));
        let dummies = self.collect_dummies(own);
        let result = matches!(unit.kind, UnitKind::Function(_))
            .then(|| self.declare_ahead(own.result.as_ref().unwrap_or(name), Flags::RESULT, own.result_type.as_ref()));
        let link_name = match (kind, self.enclosing_module()) {
            (ProcedureKind::Module, Some(module)) if has(Prefix::Module) => {
                module_link_name(module.split('@').next().unwrap_or(module), &name.name)
            }
            (ProcedureKind::Module, Some(module)) => module_link_name(module, &name.name),
            (ProcedureKind::Internal(_), _) => format!("{}.{}", name.name, self.program.procedures.len()),
            _ => self.options.external_link_name(&name.name),
        };
        let is_pure = has(Prefix::Pure) || has(Prefix::Simple) || has(Prefix::Elemental) && !has(Prefix::Impure);
        let recursion = self.recursion(has(Prefix::Recursive), has(Prefix::NonRecursive));
        let procedure = self.program.procedures.push(Procedure {
            name: name.name.to_string(),
            span: name.span,
            link_name,
            kind,
            dummies: Some(dummies),
            result,
            is_pure,
            is_elemental: has(Prefix::Elemental),
            is_recursive: recursion == Recursion::Expected || self.options.recursive,
            is_bind_c: own.bind.is_some(),
            unguarded_write: None,
            convention: hir::Convention::Own,
        });
        self.current().specification.recursion = recursion;
        if own.result.as_ref().is_some_and(|result| result.name == name.name) {
            self.error(name.span, "the name after RESULT must differ from the function's");
        }
        self.current().entries.push(procedure);
        self.current().specification.bound_entries.extend(own.bind.as_ref().map(|bind| (procedure, bind)));
        procedure
    }

    /// Until it is resolved, and if that fails, a dummy accepts any argument.
    fn declare_ahead(&mut self, ident: &Ident, role: Flags, type_spec: Option<&'a ast::TypeSpec>) -> VariableId {
        let known = self.current().names.get(&ident.name).and_then(|meaning| meaning.symbol);
        if let Some(symbol) = known
            && let Some(variable) = self.symbols[symbol].declared.variable
        {
            if !self.symbols[symbol].declared.flags.contains(role) {
                self.error(ident.span, format!("`{}` cannot be both a dummy argument and a result", ident.name));
            }
            self.note_declared(symbol, ident.span);
            return variable;
        }
        let symbol = self.add_symbol(&ident.name, ident.span, State::Collected);
        self.note_declared(symbol, ident.span);
        let object = Object { attributes: Attributes::NO_ARG_CHECK, ..Object::scalar(Type::Assumed) };
        let storage = if role == Flags::DUMMY { Storage::Dummy } else { Storage::Result };
        let variable = self.new_variable(&ident.name, ident.span, object, storage);
        self.variable_info[variable].symbol = Some(symbol);
        let declared = &mut self.symbols[symbol].declared;
        declared.listed = ident.span;
        (declared.flags, declared.variable, declared.type_spec) = (role, Some(variable), type_spec);
        variable
    }

    pub(super) fn name_bound_entries(&mut self) {
        for (procedure, bind) in std::mem::take(&mut self.current().specification.bound_entries) {
            let Procedure { name, kind, span, .. } = self.program.procedures[procedure].clone();
            if matches!(kind, ProcedureKind::Internal(_) | ProcedureKind::Abstract) {
                if let Some(written) = &bind.name {
                    self.error(written.span, "an internal, abstract or dummy procedure has no binding label");
                }
            } else if let Ok(Some(label)) = self.binding_label(bind, &name) {
                let is_claimed =
                    label == name && kind == ProcedureKind::External && !self.options.standard.allows(Standard::F2008);
                let names_data = matches!(self.globals.get(&label), Some((Global::Variable | Global::Common, _)));
                if self.current().kind == ScopeKind::Subprogram && !is_claimed || names_data {
                    self.claim_global(&label, Global::Procedure, span);
                }
                self.program.procedures[procedure].link_name = label;
            }
        }
        if let Some(interface) = self.current().specification.separate_interface {
            let own = self.current().entries[0];
            self.program.procedures[own].link_name = self.program.procedures[interface].link_name.clone();
        }
    }

    /// The name that BIND(C) gives, unless it is empty.
    pub fn binding_label(&mut self, bind: &'a ast::Bind, name: &str) -> Checked<Option<String>> {
        let Some(written) = &bind.name else { return Ok(Some(name.to_owned())) };
        let value = self.constant(written)?;
        let (Type::Character(1), Some(hir::Value::Character(bytes))) = (value.ty, value.as_constant()) else {
            bail!(self, written.span, "NAME= must be a scalar default character constant");
        };
        let label = String::from_utf8_lossy(bytes).trim_matches(' ').to_owned();
        let is_identifier = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$';
        if !label.chars().all(is_identifier) || label.starts_with(|c: char| c.is_ascii_digit()) {
            bail!(self, written.span, "`{label}` is not a C identifier");
        }
        Ok(Some(label).filter(|label| !label.is_empty()))
    }
}
