//! Statement functions (F2018 15.6.4). Each reference is a copy of the function's expression.

use std::rc::Rc;

use hir::{Expr, ExprKind, Object, Storage, Type, VariableId};
use rustc_hash::FxHashMap;
use source::Span;
use syntax::ast::{self, ArgumentValue, Ident};

use crate::checker::{Checked, Checker};
use crate::relocate::{Index, Relocate};
use crate::scope::ScopeKind;
use crate::symbol::{Entity, State, StatementFunction};

impl<'a> Checker<'a> {
    /// The name and the dummies, if an assignment to `target` before the first executable statement is a definition.
    pub fn statement_function_head(&mut self, target: &ast::Expr) -> Option<(Ident, Vec<Ident>)> {
        let ast::ExprKind::Apply(name, arguments) = &target.kind else { return None };
        let dummy = |argument: &ast::Argument| {
            if let ArgumentValue::Expr(dummy) = &argument.value { dummy.as_ident() } else { None }
        };
        let (ident, dummies) = (name.as_ident()?, arguments.iter().map(dummy).collect::<Option<_>>()?);
        let meaning = self.lookup(&ident.name);
        let is_definition = match meaning.symbol.map(|symbol| (self.symbols[symbol].scope, self.resolve(symbol))) {
            None => meaning.generic.is_none() && self.hole().is_none(),
            Some((_, Entity::Variable(variable))) => self.may_be_procedure(variable),
            Some((scope, Entity::StatementFunction(_))) => scope != self.scope,
            Some((scope, Entity::Procedure(procedure))) => {
                self.resolve_interface(procedure);
                scope != self.scope
                    && !self.program.procedures[procedure].result.is_some_and(|result| self.object(result).is_pointer())
            }
            Some(_) => false,
        };
        is_definition.then_some((ident, dummies))
    }

    /// A scalar with the type that a name has in this scope.
    fn type_of_name(&mut self, ident: &Ident, is_local: bool) -> Checked<Object> {
        let symbol =
            if is_local { self.find_in(self.scope, &ident.name).symbol } else { self.lookup_symbol(&ident.name) };
        match symbol.map(|symbol| self.entity(symbol, ident.span)).transpose()? {
            Some(Entity::Variable(variable)) if self.object(variable).ty != Type::Procedure => {
                let object = self.object(variable);
                Ok(Object { lengths: object.lengths.clone(), ..Object::scalar(object.ty) })
            }
            _ => self.implicit_type(ident),
        }
    }

    pub fn define_statement_function(
        &mut self,
        ident: &Ident,
        dummies: &[Ident],
        written: &'a ast::Expr,
    ) -> Checked<()> {
        let function = self.statement_function(ident, dummies, written);
        let entity = function.map_or_else(Entity::Error, |function| Entity::StatementFunction(Rc::new(function)));
        let symbol = self.declare(ident)?;
        self.symbols[symbol].state = State::Resolved(entity);
        Ok(())
    }

    fn statement_function(
        &mut self,
        ident: &Ident,
        dummies: &[Ident],
        written: &'a ast::Expr,
    ) -> Checked<StatementFunction> {
        let own = self.find_in(self.scope, &ident.name).symbol;
        if own.is_some_and(|symbol| self.symbols[symbol].declared.flags.contains(crate::symbol::Flags::DUMMY)) {
            let diagnostic =
                source::Diagnostic::error(ident.span, format!("the dummy argument `{}` is not an array", ident.name));
            return Err(self.report(diagnostic.help("nor can a statement function have its name")));
        }
        let result = self.type_of_name(ident, true)?;
        let objects = self.each(dummies, |this, dummy| this.type_of_name(dummy, false))?;
        self.in_new_scope(ScopeKind::Construct, |this| {
            let mut variables = Vec::new();
            for (dummy, object) in dummies.iter().zip(objects) {
                if dummy.name == ident.name || !this.find_in(this.scope, &dummy.name).is_empty() {
                    bail!(this, dummy.span, "`{}` appears twice in this definition", dummy.name);
                }
                if object.ty.is_character() && object.constant_length().is_none() {
                    bail!(this, dummy.span, "the argument of a statement function must have a constant length");
                }
                let variable = this.new_variable(&dummy.name, dummy.span, object, Storage::Construct);
                this.define(dummy, Entity::Variable(variable));
                variables.push(variable);
            }
            let value = this.value_for(written, result.ty)?;
            let value = this.expect(value, "a scalar", |value| value.rank() == 0)?;
            this.limit_statement_function(&value, ident.span)?;
            let mut value = this.convert_for_assignment(value, result.ty)?;
            if result.ty.is_character() && (value.length.is_none() || value.length != result.constant_length()) {
                if result.constant_length().is_none() {
                    bail!(this, ident.span, "a statement function must have a constant length");
                }
                let padded = this.new_variable(&ident.name, ident.span, result, Storage::Construct);
                let padded_value = this.variable(padded, ident.span);
                value = crate::expr::like(padded_value, |body| ExprKind::Let(vec![(padded, value)], body));
            }
            Ok(StatementFunction { dummies: variables, value })
        })
    }

    pub fn expand_statement_function(
        &mut self,
        ident: &Ident,
        function: &StatementFunction,
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Checked<Expr> {
        if arguments.len() != function.dummies.len() {
            bail!(
                self,
                span,
                "`{}` takes {} arguments, but is given {}",
                ident.name,
                function.dummies.len(),
                arguments.len()
            );
        }
        let mut copies: FxHashMap<VariableId, VariableId> = FxHashMap::default();
        let (mut dummies, mut value) = (function.dummies.clone(), function.value.clone());
        let mut copy = |index: Index| {
            if let Index::Variable(variable) = index
                && self.program.variables[*variable].storage == Storage::Construct
            {
                let original = *variable;
                *variable = *copies
                    .entry(original)
                    .or_insert_with(|| self.program.variables.push(self.program.variables[original].clone()));
            }
        };
        dummies.relocate(&mut copy);
        value.relocate(&mut copy);
        let actuals = self.actuals(arguments)?;
        let bindings = self.each(dummies.into_iter().zip(actuals), |this, (dummy, actual)| {
            let ty = this.object(dummy).ty;
            let argument = this.plain_argument(actual).and_then(|argument| this.expect_value(argument))?;
            let agrees = argument.rank() == 0 && this.program.is_same_type(ty, argument.ty);
            Ok((dummy, this.expect(argument, &format!("a scalar {}", this.describe(ty)), |_| agrees)?))
        })?;
        Ok(crate::expr::like(value, |body| ExprKind::Let(bindings, body)))
    }
}
