//! Turns the declarations of a name into an entity, when something first asks for it.

use hir::{ArraySpec, Attributes, Dummy, Object, ProcedureId, Storage, Type, VariableId};
use source::Span;
use syntax::ast::{self, Ident, Name, TypeSpecKind};

use super::subprogram::module_link_name;
use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;
use crate::symbol::{Declared, Definition, Entity, Flags, State, SymbolId};

/// Whether the size of an object is known only when its scope is entered.
pub fn is_automatic(object: &Object) -> bool {
    let mut is_automatic = false;
    object.for_each_expr(&mut |expr| is_automatic |= expr.as_constant().is_none());
    is_automatic
}

impl Declared<'_> {
    /// F2018 19.5.1.4: a VOLATILE or ASYNCHRONOUS statement alone does not hide a variable of the host.
    pub fn is_only_volatile(&self) -> bool {
        let is_bare = self.type_spec.is_none() && self.shape.is_none() && self.flags.is_empty();
        is_bare
            && !self.attributes.is_empty()
            && (Attributes::VOLATILE | Attributes::ASYNCHRONOUS).contains(self.attributes)
    }

    pub fn is_procedure(&self) -> bool {
        self.flags.contains(Flags::EXTERNAL)
            || matches!(self.definition, Some(Definition::InterfaceBody(_)))
            || matches!(self.type_spec, Some(ast::TypeSpec { kind: TypeSpecKind::Procedure(_), .. }))
    }
}

impl<'a> Checker<'a> {
    /// The entity that a reference at `span` means.
    pub fn entity(&mut self, symbol: SymbolId, span: Span) -> Checked<Entity> {
        self.symbols[symbol].is_used = true;
        self.note_use(symbol, span);
        self.warn_if_deprecated(symbol, span);
        match self.resolve(symbol) {
            Entity::Error(reported) => Err(reported),
            Entity::Unshareable(message) => Err(self.unshareable(span, message)),
            Entity::Ambiguous(first, second) => {
                let name = self.symbols[symbol].name.clone();
                bail!(self, span, "`{name}` is ambiguous: modules `{first}` and `{second}` give it different meanings")
            }
            entity => {
                self.check_declared_first(symbol, &entity, span);
                Ok(entity)
            }
        }
    }

    pub fn resolve(&mut self, symbol: SymbolId) -> Entity {
        let entity = match self.symbols[symbol].state {
            State::Resolved(ref entity) => return entity.clone(),
            State::Stored(origin) => self.load_symbol(origin),
            State::Resolving => {
                let message = format!("the declaration of `{}` depends on itself", self.symbols[symbol].name);
                return Entity::Error(self.error(self.symbols[symbol].span, message));
            }
            State::Collected => {
                self.symbols[symbol].state = State::Resolving;
                let outer = std::mem::take(&mut self.needs_constant);
                let entity = self.in_scope(self.symbols[symbol].scope, |this| this.resolve_declared(symbol));
                self.needs_constant = outer;
                entity
            }
        };
        let entity = entity.unwrap_or_else(Entity::Error);
        self.symbols[symbol].state = State::Resolved(entity.clone());
        entity
    }

    /// Resolves a dummy or a result, unless that is under way.
    pub fn resolve_variable(&mut self, variable: VariableId) {
        if let Some(symbol) = self.variable_info[variable].symbol
            && matches!(self.symbols[symbol].state, State::Collected)
        {
            self.resolve(symbol);
        }
    }

    pub fn resolve_dummies(&mut self, procedure: ProcedureId) {
        let mut next = 0;
        while let Some(&dummy) =
            self.program.procedures[procedure].dummies.as_ref().and_then(|dummies| dummies.get(next))
        {
            if let Dummy::Variable(variable) = dummy {
                self.resolve_variable(variable);
            }
            next += 1;
        }
    }

    pub fn resolve_interface(&mut self, procedure: ProcedureId) {
        self.resolve_dummies(procedure);
        if let Some(result) = self.program.procedures[procedure].result {
            self.resolve_variable(result);
        }
    }

    pub fn ident_of(&self, symbol: SymbolId) -> Ident {
        Ident { name: self.symbols[symbol].name.clone(), span: self.symbols[symbol].span }
    }

    fn resolve_declared(&mut self, symbol: SymbolId) -> Checked<Entity> {
        let (ident, declared) = (self.ident_of(symbol), self.symbols[symbol].declared);
        self.check_attributes(&ident, &declared)?;
        match declared.definition {
            Some(Definition::Subprogram(procedure)) => return Ok(Entity::Procedure(procedure)),
            Some(Definition::Type(definition)) => return self.define_type(definition),
            Some(Definition::Structure(structure)) => return self.define_structure(symbol, structure),
            Some(Definition::Enum(definition)) => return self.define_enum_type(definition),
            Some(Definition::Enumerator(definition)) => return self.define_enumerators(definition, symbol),
            Some(Definition::Namelist(extended)) => return self.define_namelist(&ident.name, extended),
            Some(Definition::InterfaceBody(_)) | None => {}
        }
        if declared.flags.contains(Flags::INTRINSIC) {
            let row = intrinsics::lookup(&ident.name);
            let Some(row) = row else { bail!(self, ident.span, "there is no intrinsic `{}`", ident.name) };
            if !self.options.all_intrinsics {
                self.require(row.since, ident.span, &format!("the intrinsic `{}`", row.name));
            }
            return Ok(Entity::Intrinsic(row));
        }
        if declared.flags.contains(Flags::PARAMETER) {
            return self.define_constant(symbol);
        }
        if declared.is_procedure() || self.is_called_dummy(&ident, &declared) {
            return self.define_procedure(symbol);
        }
        if declared.is_only_volatile()
            && let Some(variable) = self.host_variable(&ident.name)
        {
            self.program.variables[variable].object.attributes |= declared.attributes;
            return Ok(Entity::Variable(variable));
        }
        self.define_variable(symbol).map(Entity::Variable)
    }

    fn host_variable(&mut self, name: &Name) -> Option<VariableId> {
        let host = self.current().host_for(name)?;
        let symbol = self.in_scope(host, |this| this.lookup_symbol(name))?;
        if let Entity::Variable(variable) = self.resolve(symbol) { Some(variable) } else { None }
    }

    /// The type, lengths and attributes; not the shape.
    pub fn declared_type(&mut self, ident: &Ident, declared: &Declared<'a>) -> Checked<Object> {
        let mut object = match declared.type_spec {
            Some(spec) => self.type_spec(spec)?,
            None if declared.flags.contains(Flags::CRAY_POINTER) => Object::scalar(Type::Integer(8)),
            None => self.implicit_type(ident)?,
        };
        if let Some(length) = declared.length {
            self.override_length(&mut object, length, ident)?;
        }
        object.attributes = declared.attributes;
        Ok(object)
    }

    /// The variable exists before its bounds are evaluated, since they may ask about its type.
    pub fn define_variable(&mut self, symbol: SymbolId) -> Checked<VariableId> {
        let (ident, declared) = (self.ident_of(symbol), self.symbols[symbol].declared);
        let mut object = self.declared_type(&ident, &declared)?;
        if let Some(ty) = object.ty.derived() {
            self.complete_components(ty);
        }
        if let Some(shape) = declared.shape {
            object.shape = ArraySpec::Deferred(shape.dimensions.len() as u8);
        }
        let variable = self.install_variable(symbol, object);
        let (shape, coshape) = self.declared_shapes(&declared)?;
        let object = &mut self.program.variables[variable].object;
        (object.shape, object.coshape) = (shape, coshape);
        if !declared.flags.contains(Flags::PARAMETER) {
            self.check_variable(&declared, variable)?;
            if declared.variable.is_none() && declared.shape.is_some() {
                self.limit_size(&ident.name, &self.object(variable).clone(), ident.span)?;
            }
            self.program.variables[variable].storage = self.storage_for(&ident, &declared, variable)?;
        }
        Ok(variable)
    }

    pub(super) fn install_variable(&mut self, symbol: SymbolId, object: Object) -> VariableId {
        let ident = self.ident_of(symbol);
        let variable = match self.symbols[symbol].declared.variable {
            Some(variable) => {
                self.program.variables[variable].object = object;
                self.program.variables[variable].span = ident.span;
                variable
            }
            None => self.new_variable(&ident.name, ident.span, object, Storage::Construct),
        };
        self.variable_info[variable].symbol = Some(symbol);
        self.symbols[symbol].state = State::Resolved(Entity::Variable(variable));
        variable
    }

    /// COMMON, EQUIVALENCE and DATA may change this later.
    pub(super) fn storage_for(
        &mut self,
        ident: &Ident,
        declared: &Declared<'a>,
        variable: VariableId,
    ) -> Checked<Storage> {
        if declared.variable.is_some() {
            return Ok(self.program.variables[variable].storage.clone());
        }
        if let Some(pointer) = declared.cray_pointer {
            return match self.entity(pointer, ident.span)? {
                Entity::Variable(pointer) if matches!(self.object(pointer).ty, Type::Integer(_)) => {
                    Ok(Storage::Pointee(pointer))
                }
                _ => bail!(self, ident.span, "the Cray pointer to `{}` must be an integer variable", ident.name),
            };
        }
        if let Some(module) = self.scopes[self.scope].module_name() {
            let own = module_link_name(module, &ident.name);
            let label = declared.bind.map(|bind| self.binding_label(bind, &ident.name)).transpose()?.flatten();
            label.iter().for_each(|label| self.claim_global(label, super::Global::Variable, ident.span));
            return Ok(Storage::Module { link_name: label.unwrap_or(own), is_imported: false });
        }
        let is_recursive =
            self.current_procedure().is_some_and(|procedure| procedure.is_recursive || procedure.is_pure);
        let scope = &self.scopes[self.scope];
        let saves_all = scope.specification.saves_all || self.options.no_automatic && !is_recursive;
        if scope.kind == ScopeKind::BlockData
            && declared.initializer.is_some()
            && !declared.flags.contains(Flags::COMMON)
            && scope.specification.equivalences.is_empty()
        {
            self.warn(
                &source::lint::SURPRISING,
                ident.span,
                format!("`{}` is not in COMMON, so nothing can see its value", ident.name),
            );
        }
        let scope = &self.scopes[self.scope];
        let is_saved = declared.flags.contains(Flags::SAVE)
            || declared.initializer.is_some()
            || scope.kind == ScopeKind::BlockData
            || saves_all && !declared.flags.contains(Flags::AUTOMATIC) && !is_automatic(self.object(variable));
        if is_saved && !saves_all && self.current_procedure().is_some_and(|procedure| procedure.is_pure) {
            bail!(
                self,
                ident.span,
                "`{}` cannot be saved in a pure procedure, and an initial value would save it",
                ident.name
            );
        }
        Ok(if is_saved { Storage::Saved } else { Storage::Local })
    }

    /// The variable that a name must be, declared implicitly if need be.
    pub fn named_variable(&mut self, ident: &Ident) -> Checked<VariableId> {
        let symbol =
            self.lookup_symbol(&ident.name).unwrap_or_else(|| self.declare_implicitly(&ident.name, ident.span));
        match self.entity(symbol, ident.span)? {
            Entity::Variable(variable) => Ok(variable),
            other => bail!(self, ident.span, "`{}` is {}, not a variable", ident.name, other.describe()),
        }
    }

    fn warn_if_deprecated(&mut self, symbol: SymbolId, span: Span) {
        if self.symbols[symbol].is_deprecated {
            self.warn(&source::lint::DEPRECATED, span, format!("`{}` is deprecated", self.symbols[symbol].name));
        }
    }
}
