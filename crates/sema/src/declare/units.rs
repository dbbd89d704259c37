//! Program units and subprograms, from their first statements to their finished bodies.

use hir::{Attributes, Body, Dummy, Entry, Object, Procedure, ProcedureId, ProcedureKind, Storage, Type, VariableId};
use rustc_hash::FxHashSet;
use source::{Span, Standard};
use syntax::ast::{self, Ident, Name, Prefix, Signature, StmtKind, UnitKind};

use super::{Global, Recursion};
use crate::checker::{Checked, Checker};
use crate::scope::{Scope, ScopeId, ScopeKind};
use crate::symbol::{Definition, Entity, Flags, State};

fn has_prefix(signature: &Signature, wanted: Prefix) -> bool {
    signature.prefixes.iter().any(|(prefix, _)| *prefix == wanted)
}

fn signature_of(unit: &ast::Unit) -> Option<&Signature> {
    if let UnitKind::Subroutine(signature) | UnitKind::Function(signature) = &unit.kind {
        Some(signature)
    } else {
        None
    }
}

fn entry_statements(unit: &ast::Unit) -> impl Iterator<Item = (&Ident, &Signature)> {
    unit.body.iter().filter_map(|stmt| match &stmt.kind {
        StmtKind::Entry(name, signature) => Some((name, &**signature)),
        _ => None,
    })
}

/// The symbol of an entity of the module `m` or the submodule `m@s`, as gfortran spells it.
pub fn module_link_name(module: &str, name: &str) -> String {
    format!("__{}_MOD_{name}", module.replace('@', "."))
}

impl<'a> Checker<'a> {
    pub fn check_file(&mut self, file: &'a ast::File) {
        for unit in file.units.iter().filter(|unit| signature_of(unit).is_some()) {
            let names = unit.name.iter().chain(entry_statements(unit).map(|(name, _)| name));
            self.externals.expect(names.map(|ident| ident.name.clone()));
        }
        for unit in &file.units {
            let _ = self.in_new_scope(ScopeKind::Global, |this| this.check_program_unit(unit));
        }
        self.check_external_calls();
        self.warn_of_races();
    }

    fn check_program_unit(&mut self, unit: &'a ast::Unit) -> Checked<()> {
        match (&unit.kind, &unit.name) {
            (UnitKind::Module, Some(name)) => self.claim_global(&name.name, Global::Module, name.span),
            (UnitKind::Program, Some(name)) => self.claim_global(&name.name, Global::Program, name.span),
            (UnitKind::BlockData, Some(name)) => self.claim_global(&name.name, Global::BlockData, name.span),
            _ => {}
        }
        let first_body = self.program.bodies.len();
        let scope = match &unit.kind {
            UnitKind::Module | UnitKind::Submodule { .. } => self.begin_module(unit)?,
            UnitKind::Program => self.begin_main(unit, ScopeKind::Program),
            UnitKind::BlockData => self.begin_main(unit, ScopeKind::BlockData),
            UnitKind::Subroutine(_) | UnitKind::Function(_) => self.begin_subprogram(unit, ProcedureKind::External)?,
            UnitKind::ModuleProcedure => bail!(self, unit.span, "MODULE PROCEDURE belongs in a module or submodule"),
        };
        self.in_scope(scope, |this| {
            this.collect_unit(unit);
            this.check_unit();
        });
        self.complete_instances();
        if let ScopeKind::Module(module) = self.scopes[scope].kind {
            self.summarize_writes(first_body);
            self.write_module(module);
        }
        Ok(())
    }

    /// A named block data unit has a symbol, so that naming it EXTERNAL draws it from a library.
    fn begin_main(&mut self, unit: &'a ast::Unit, kind: ScopeKind) -> ScopeId {
        let mut scope = Scope::new(kind, Some(self.scope));
        let name = unit.name.as_ref().map(|ident| ident.name.as_str());
        let identity = match (kind, name) {
            (ScopeKind::Program, _) => Some((ProcedureKind::Main, "MAIN__".to_owned())),
            (_, name) => name.map(|name| (ProcedureKind::External, self.options.external_link_name(name))),
        };
        if let Some((kind, link_name)) = identity {
            let (name, dummies) = (name.unwrap_or("main").to_owned(), Some(Vec::new()));
            let procedure = Procedure { name, span: unit.span, link_name, kind, dummies, ..Procedure::default() };
            scope.entries.push(self.program.procedures.push(procedure));
        }
        self.scopes.push(scope)
    }

    /// Makes the scope of a subprogram, and gives its names to the current scope.
    fn begin_subprogram(&mut self, unit: &'a ast::Unit, kind: ProcedureKind) -> Checked<ScopeId> {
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
        let mut dummies = Vec::with_capacity(own.dummies.len());
        for dummy in &own.dummies {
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

    fn collect_unit(&mut self, unit: &'a ast::Unit) {
        self.current().specification.unit = Some(unit);
        self.collect_uses(&unit.body);
        self.collect_declarations(&unit.body);
        self.check_own_name(unit);
        let kind = self.current().entries.first().map_or(ProcedureKind::Module, |&host| ProcedureKind::Internal(host));
        for contained in &unit.contains {
            if let Some(name) = contained.name.as_ref().filter(|name| {
                unit.name.as_ref().is_some_and(|host| host.name == name.name)
                    && !matches!(unit.kind, UnitKind::Submodule { .. })
            }) {
                self.error(name.span, format!("`{}` is already the name of the host", name.name));
            }
            if let Ok(scope) = self.begin_subprogram(contained, kind) {
                self.current().specification.contained.push(scope);
                self.in_scope(scope, |this| this.collect_unit(contained));
            }
        }
        self.declare_access_names();
        for ident in std::mem::take(&mut self.current().specification.deprecated) {
            self.lookup_symbol(&ident.name).into_iter().for_each(|symbol| self.symbols[symbol].is_deprecated = true);
        }
    }

    /// Resolves all that the current scope declares and that nothing has yet asked for.
    pub fn resolve_scope(&mut self) {
        let mut next = 0;
        while let Some(&symbol) = self.current().symbols.get(next) {
            self.resolve(symbol);
            next += 1;
        }
        self.name_bound_entries();
        for body in std::mem::take(&mut self.current().specification.interface_bodies) {
            self.in_scope(body, Self::resolve_scope);
        }
        for ty in self.current().specification.types.clone() {
            self.complete_bindings(ty);
        }
        for binding in std::mem::take(&mut self.current().specification.bindings) {
            let _ = self.check_binding(binding);
        }
        for generic in std::mem::take(&mut self.current().specification.generic_bindings) {
            self.check_generic_binding(generic);
        }
        for (spec, generic) in std::mem::take(&mut self.current().specification.generics) {
            self.check_generic(spec, generic);
        }
        for ident in std::mem::take(&mut self.current().specification.module_procedures) {
            self.check_module_procedure(ident);
        }
        self.lay_out_storage();
        for symbol in self.current().symbols.clone() {
            let _ = self.initialize(symbol);
        }
        self.check_entries();
    }

    fn name_bound_entries(&mut self) {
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

    /// A host comes before what it contains, which sees the names that its statements declare implicitly.
    fn check_unit(&mut self) {
        let unit = self.current().specification.unit.expect("the unit has been collected");
        self.resolve_scope();
        let (block, entry_labels) = self.check_body(&unit.body);
        self.check_shared_initial_values();
        let body = self.program.bodies.len();
        if !self.current().entries.is_empty() {
            let labels = [None].into_iter().chain(entry_labels.into_iter().map(Some));
            let entries = self.current().entries.iter().zip(labels);
            let entries = entries.map(|(&procedure, label)| Entry { procedure, label }).collect();
            let uses_ieee = self.enclosing_scopes().any(|scope| self.scopes[scope].uses_ieee);
            let forbids_recursion = self.forbids_recursion();
            self.program.bodies.push(Body {
                entries,
                locals: Vec::new(),
                block,
                uses_ieee,
                forbids_recursion,
                end: unit.end,
            });
        }
        self.current().specification.is_checked = true;
        for scope in std::mem::take(&mut self.current().specification.contained) {
            self.in_scope(scope, Self::check_unit);
        }
        if !self.current().entries.is_empty() {
            self.program.bodies[body].locals = self.locals();
        }
        self.check_loops_around_calls();
        self.lint_scope();
    }

    /// The variables that live as long as the current scope, each after those that its declaration reads.
    pub fn locals(&self) -> Vec<VariableId> {
        let variables = self.scopes[self.scope].symbols.iter().filter_map(|&symbol| match self.symbols[symbol].state {
            State::Resolved(Entity::Variable(variable)) => Some((symbol, variable)),
            _ => None,
        });
        let is_local = |&(symbol, variable): &(_, VariableId)| {
            let is_alias =
                self.variable_info[variable].symbol != Some(symbol) && self.symbols[symbol].declared.is_only_volatile();
            !is_alias
                && match self.program.variables[variable].storage {
                    Storage::Local | Storage::Dummy | Storage::Result => true,
                    Storage::Block { block, .. } => self.program.blocks[block].kind == hir::BlockKind::Local,
                    Storage::Saved | Storage::Module { .. } | Storage::Construct | Storage::Pointee(_) => false,
                }
        };
        let variables: Vec<VariableId> = variables.filter(is_local).map(|(_, variable)| variable).collect();
        let mut waiting: FxHashSet<VariableId> = variables.iter().copied().collect();
        let mut ordered = Vec::with_capacity(variables.len());
        for variable in variables {
            self.order_after_dependencies(variable, &mut waiting, &mut ordered);
        }
        ordered
    }

    fn order_after_dependencies(
        &self,
        variable: VariableId,
        waiting: &mut FxHashSet<VariableId>,
        ordered: &mut Vec<VariableId>,
    ) {
        if waiting.remove(&variable) {
            self.object(variable).for_each_expr(&mut |specification| {
                specification.walk(&mut |expr| {
                    if let hir::ExprKind::Variable(dependency) = expr.kind {
                        self.order_after_dependencies(dependency, waiting, ordered);
                    }
                });
            });
            ordered.push(variable);
        }
    }

    /// The procedure whose statements are being checked.
    pub fn current_procedure(&self) -> Option<&Procedure> {
        self.scopes[self.unit_scope()].entries.first().map(|&procedure| &self.program.procedures[procedure])
    }

    pub fn new_implicit_interface(&mut self, name: &Name, span: Span, result: Option<Object>) -> ProcedureId {
        let result = result.map(|object| self.new_variable(name, span, object, Storage::Result));
        let link_name = self.options.external_link_name(name);
        self.program.procedures.push(Procedure {
            name: name.to_string(),
            span,
            link_name,
            result,
            ..Procedure::default()
        })
    }
}

/// The dummies and the result.
pub fn own_variables(procedure: &Procedure) -> Vec<VariableId> {
    let dummies = procedure.dummies.iter().flatten();
    let dummies =
        dummies.filter_map(|dummy| if let Dummy::Variable(variable) = dummy { Some(*variable) } else { None });
    dummies.chain(procedure.result).collect()
}
