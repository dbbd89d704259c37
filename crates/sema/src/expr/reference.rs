//! What a name means in an expression, alone and before a parenthesised list.

use hir::{ArraySpec, Attributes, Expr, ExprKind, Object, ProcedureId, Storage, Type, VariableId};
use source::Span;
use syntax::ast::{self, ArgumentValue, Ident, Name};

use super::Member;
use crate::call::Target;
use crate::checker::{Checked, Checker};
use crate::symbol::{Entity, Flags, State, SymbolId};

pub fn is_substring_range(arguments: &[ast::Argument]) -> bool {
    matches!(arguments, [ast::Argument { value: ArgumentValue::Triplet(_), .. }])
}

impl<'a> Checker<'a> {
    pub fn name(&mut self, name: &Name, span: Span) -> Checked<Expr> {
        let meaning = self.lookup(name);
        let symbol = match meaning.symbol {
            Some(symbol) => symbol,
            None if meaning.generic.is_none() && !self.is_called_intrinsic(name) => {
                self.check_not_unit_name(name, span)?;
                self.declare_implicitly(name, span)
            }
            None => match (self.lookup_symbol(name), intrinsics::lookup(name)) {
                (Some(symbol), _) => symbol,
                (None, Some(row)) => {
                    return self.intrinsic_wrapper(row, span).map(|wrapper| procedure_value(wrapper, span));
                }
                (None, None) => bail!(self, span, "the generic name `{name}` can only be called"),
            },
        };
        match self.entity(symbol, span)? {
            Entity::Variable(variable) => Ok(self.named(variable, span)),
            Entity::Constant(value) => Ok(Expr { span, ..(*value).clone() }),
            Entity::Procedure(procedure) => {
                self.check_addressable(procedure, span).map(|()| procedure_value(procedure, span))
            }
            Entity::Intrinsic(row) => self.intrinsic_wrapper(row, span).map(|wrapper| procedure_value(wrapper, span)),
            other => bail!(self, span, "`{name}` is {}, and has no value", other.describe()),
        }
    }

    pub fn variable(&self, variable: VariableId, span: Span) -> Expr {
        let whole = whole(ExprKind::Variable(variable), self.object(variable), span);
        match &self.variable_info[variable].selector {
            Some(selector) if selector.rank() == whole.rank() => Expr { shape: selector.shape.clone(), ..whole },
            _ => whole,
        }
    }

    /// `base(arguments)`: an element, a section, a substring, a function reference or a structure constructor.
    pub fn apply(&mut self, base: &'a ast::Expr, arguments: &'a [ast::Argument], span: Span) -> Checked<Expr> {
        let base = match &base.kind {
            ast::ExprKind::Name(name) => {
                return self.apply_name(&Ident { name: name.clone(), span: base.span }, arguments, span);
            }
            ast::ExprKind::Component(object, name) => match self.member(object, name, base.span)? {
                Member::Data(part) if part.ty != Type::Procedure => part,
                member => {
                    let actuals = self.actuals(arguments)?;
                    let call = self.call_member(member, name, actuals, span)?;
                    return self.function_result(call, span);
                }
            },
            _ => {
                let constructor = self.parameterized_constructor(base, arguments, span);
                return constructor
                    .unwrap_or_else(|| self.expr(base).and_then(|base| self.substring(base, arguments, span)));
            }
        };
        self.subscript_or_substring(base, arguments, span)
    }

    fn apply_name(&mut self, ident: &Ident, arguments: &'a [ast::Argument], span: Span) -> Checked<Expr> {
        let meaning = self.lookup(&ident.name);
        if meaning.generic.is_some() {
            return self.generic_function(ident, arguments, span);
        }
        if meaning.is_empty()
            && let Some(result) = self
                .enumeration_step(ident, arguments, span)
                .or_else(|| self.unsigned_only_function(&ident.name, arguments, span))
        {
            return result;
        }
        let symbol = match meaning.symbol {
            None if is_substring_range(arguments) => Some(self.declare_implicitly(&ident.name, ident.span)),
            symbol => symbol,
        };
        match symbol.map(|symbol| self.entity(symbol, ident.span)).transpose()? {
            Some(Entity::Variable(variable)) if self.is_data(variable, arguments) => {
                let whole = self.named(variable, ident.span);
                self.subscript_or_substring(whole, arguments, span)
            }
            Some(Entity::Constant(value)) => {
                self.subscript_or_substring(Expr { span: ident.span, ..(*value).clone() }, arguments, span)
            }
            Some(Entity::StatementFunction(function)) => {
                self.expand_statement_function(ident, &function, arguments, span)
            }
            Some(entity @ (Entity::Type(_) | Entity::Template(_) | Entity::Enum(_))) => {
                self.structure_constructor(&entity, arguments, None, span)
            }
            _ => {
                let target = self.procedure_named(ident, symbol, true);
                let actuals = self.actuals(arguments)?;
                self.call_function(target?, ident, actuals, span)
            }
        }
    }

    fn is_data(&self, variable: VariableId, arguments: &[ast::Argument]) -> bool {
        let object = self.object(variable);
        object.shape != ArraySpec::Scalar || object.ty != Type::Procedure && is_substring_range(arguments)
    }

    /// The procedure that a name which is not generic calls. Being called may be what makes it one (F2018 15.5.5).
    pub fn procedure_named(&mut self, ident: &Ident, symbol: Option<SymbolId>, is_function: bool) -> Checked<Target> {
        let intrinsic = self.available_intrinsic(&ident.name, is_function);
        let Some(symbol) = symbol else {
            if let Some(row) = intrinsic {
                let unit = self.unit_scope();
                self.scopes[unit].specification.intrinsics_called.insert(row.name);
                return Ok(Target::Intrinsic(row));
            }
            self.check_not_unit_name(&ident.name, ident.span)?;
            self.check_implicit_external(ident)?;
            let symbol = self.declare_implicitly(&ident.name, ident.span);
            let procedure = self.new_implicit_interface(&ident.name, ident.span, None);
            self.symbols[symbol].state = State::Resolved(Entity::Procedure(procedure));
            return Ok(Target::Direct(procedure));
        };
        match self.entity(symbol, ident.span)? {
            Entity::Procedure(procedure) => Ok(Target::Direct(procedure)),
            Entity::Intrinsic(row) => Ok(Target::Intrinsic(row)),
            Entity::Variable(variable) => {
                if self.object(variable).ty == Type::Procedure {
                    return Ok(Target::Indirect(self.variable(variable, ident.span)));
                }
                if !self.may_be_procedure(variable) {
                    return Err(self.not_callable(ident, variable, is_function));
                }
                if let Some(row) = intrinsic.filter(|_| self.program.variables[variable].storage != Storage::Dummy) {
                    return Ok(Target::Intrinsic(row));
                }
                self.check_implicit_external(ident)?;
                Ok(self.turn_into_procedure(symbol, variable, is_function, ident))
            }
            other => bail!(self, ident.span, "`{}` is {}, and cannot be called", ident.name, other.describe()),
        }
    }

    fn not_callable(&mut self, ident: &Ident, variable: VariableId, is_function: bool) -> crate::checker::Reported {
        let declaration = &self.program.variables[variable];
        let wanted = if is_function { "neither an array nor a function" } else { "not a subroutine" };
        let diagnostic = source::Diagnostic::error(ident.span, format!("`{}` is {wanted}", ident.name));
        self.report(match declaration.storage {
            Storage::Result => {
                diagnostic.help("this is the result; a function that calls itself needs a RESULT clause")
            }
            _ => diagnostic.secondary(declaration.span, "declared here"),
        })
    }

    fn check_implicit_external(&mut self, ident: &Ident) -> Checked<()> {
        if self.enclosing_scopes().any(|scope| self.scopes[scope].specification.implicit_none_external) {
            let message = format!("`{}` must be declared EXTERNAL, or have an interface", ident.name);
            return Err(self.report_unknown(&ident.name, source::Diagnostic::error(ident.span, message)));
        }
        if self.options.lints {
            self.warn(
                &source::lint::IMPLICIT_PROCEDURE,
                ident.span,
                format!("`{}` has no interface, and is not declared EXTERNAL", ident.name),
            );
        }
        Ok(())
    }

    /// Whether nothing but a type has been declared for a name.
    pub fn may_be_procedure(&self, variable: VariableId) -> bool {
        let Some(symbol) = self.variable_info[variable].symbol else { return false };
        let (declared, declaration) = (&self.symbols[symbol].declared, &self.program.variables[variable]);
        matches!(
            declaration.storage,
            Storage::Local | Storage::Dummy | Storage::Saved | Storage::Module { .. } | Storage::Pointee(_)
        ) && declaration.object.shape == ArraySpec::Scalar
            && declaration.initial.is_empty()
            && (declared.attributes - Attributes::OPTIONAL).is_empty()
            && (declared.flags - Flags::DUMMY).is_empty()
    }

    fn turn_into_procedure(
        &mut self,
        symbol: SymbolId,
        variable: VariableId,
        is_function: bool,
        ident: &Ident,
    ) -> Target {
        let is_typed = is_function || self.symbols[symbol].declared.type_spec.is_some();
        let object = self.object(variable).clone();
        let result = is_typed.then(|| Object { attributes: Attributes::empty(), ..object.clone() });
        let interface = self.new_implicit_interface(&ident.name, self.symbols[symbol].span, result);
        let declaration = &mut self.program.variables[variable];
        if matches!(declaration.storage, Storage::Dummy | Storage::Pointee(_)) {
            declaration.object =
                Object { attributes: object.attributes, interface: Some(interface), ..Object::scalar(Type::Procedure) };
            self.program.procedures[interface].kind = hir::ProcedureKind::Abstract;
            return Target::Indirect(self.variable(variable, ident.span));
        }
        self.symbols[symbol].state = State::Resolved(Entity::Procedure(interface));
        Target::Direct(interface)
    }

    /// gfortran lets a call of a specific intrinsic do for its INTRINSIC statement.
    fn is_called_intrinsic(&self, name: &str) -> bool {
        self.scopes[self.unit_scope()].specification.intrinsics_called.contains(name)
            && intrinsics::lookup(name).is_some_and(|row| row.specific(&self.defaults).is_some())
    }

    /// What a pointer with this declaration is to point to. A procedure pointer's may be an undeclared intrinsic.
    pub fn target_for(&mut self, pointer: &Object, written: &'a ast::Expr) -> Checked<Expr> {
        if let (ast::ExprKind::Name(name), Type::Procedure) = (&written.kind, pointer.ty)
            && self.lookup(name).is_empty()
            && let Some(row) = self.available_intrinsic(name, true)
        {
            return self.intrinsic_wrapper(row, written.span).map(|wrapper| procedure_value(wrapper, written.span));
        }
        self.expr(written)
    }

    fn named(&mut self, variable: VariableId, span: Span) -> Expr {
        self.variable_info[variable].usage.first_named.get_or_insert(span);
        self.check_entry_is_past(variable, span);
        self.variable(variable, span)
    }
}

fn procedure_value(procedure: ProcedureId, span: Span) -> Expr {
    Expr::scalar(ExprKind::Procedure(procedure), Type::Procedure, span)
}

/// An expression that is the whole of an object with this declaration.
pub fn whole(kind: ExprKind, object: &Object, span: Span) -> Expr {
    let extent =
        |bounds: &hir::Bounds| Some((bounds.upper.as_integer()? - bounds.lower.as_integer()? + 1).max(0) as i64);
    let shape = match &object.shape {
        ArraySpec::Explicit(bounds) => bounds.iter().map(extent).collect(),
        ArraySpec::AssumedSize { leading, .. } => leading.iter().map(extent).chain([None]).collect(),
        shape => hir::Shape::from_elem(None, shape.rank()),
    };
    Expr { kind, ty: object.ty, shape, length: object.constant_length(), span }
}
