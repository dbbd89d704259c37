//! Reduction identifiers: the intrinsic ones, and those of `declare reduction` (OpenMP 5.2, 5.5).

use std::rc::Rc;

use hir::openmp::{Action, Reducer, Reduction};
use hir::{
    Assignment, Bits, Expr, ExprKind, Intrinsic, Numeric, Object, Operator, StmtKind, Storage, Type, Value, VariableId,
};
use source::Span;
use syntax::ast::openmp::{self, Clause};
use syntax::ast::{self, Ident, Name};

use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;
use crate::symbol::Entity;

fn assign(target: Expr, value: Expr) -> Action {
    Action::Assign(Box::new([target, value]))
}

impl<'a> Checker<'a> {
    /// The name under which a scope holds a reduction. No other name can clash with it.
    fn reducer_key(&self, identifier: &str, ty: Type) -> Name {
        let ty = ty.derived().map_or_else(|| self.describe(ty), |id| self.program.types[id].link_name.clone());
        smol_str::format_smolstr!("reduction({identifier}:{ty})")
    }

    pub(super) fn reduction(&mut self, clause: &Clause, item: Expr) -> Checked<Reduction> {
        let Some((identifier, modifiers)) = clause.words.split_last() else {
            bail!(self, clause.name.span, "expected an operator and a colon before the list")
        };
        if let Some(word) = modifiers.iter().find(|word| !matches!(&*word.name, "task" | "inscan" | "default")) {
            bail!(self, word.span, "`{}` is not a modifier of a reduction", word.name);
        }
        let reducer = match self.declared_reducer(identifier, item.ty) {
            Some(reducer) => reducer,
            None => self.intrinsic_reducer(identifier, item.ty, item.span)?,
        };
        let is_for_tasks = clause.name.name != "reduction" || modifiers.iter().any(|word| word.name == "task");
        Ok(Reduction { item, reducer, is_for_tasks })
    }

    /// A reduction has no name for an ONLY list to give, so every module in use is searched too.
    fn declared_reducer(&mut self, identifier: &Ident, ty: Type) -> Option<Reducer> {
        let key = self.reducer_key(&identifier.name, ty);
        let modules: Vec<_> = self.scopes.iter().filter(|(_, scope)| scope.is_module()).map(|(id, _)| id).collect();
        let symbol =
            self.lookup_symbol(&key).or_else(|| modules.into_iter().find_map(|it| self.find_in(it, &key).symbol))?;
        if let Entity::Reducer(reducer) = self.resolve(symbol) { Some((*reducer).clone()) } else { None }
    }

    fn reducer_variables(&mut self, object: &Object, span: Span) -> [VariableId; 2] {
        ["omp_out", "omp_in"]
            .map(|name| self.new_variable(&Name::new_static(name), span, object.clone(), Storage::Construct))
    }

    /// A number or a truth value as a constant of this type.
    fn small_constant(&mut self, value: i128, ty: Type, span: Span) -> Checked<Expr> {
        match ty {
            Type::Logical(_) => Ok(Expr::scalar(ExprKind::Constant(Value::Logical(value)), ty, span)),
            Type::Character(_) => self.convert_for_assignment(crate::expr::text_constant(b"", span), ty),
            _ => self.convert(self.default_integer(value, span), ty),
        }
    }

    fn intrinsic_reducer(&mut self, identifier: &Ident, ty: Type, span: Span) -> Checked<Reducer> {
        let [result, operand] = self.reducer_variables(&Object::scalar(ty), span);
        let (left, right) = (self.variable(result, span), self.variable(operand, span));
        let binary = |operator| ExprKind::Binary(operator, Box::new(left.clone()), Box::new(right.clone()));
        let call = |intrinsic| ExprKind::Intrinsic(intrinsic, vec![Some(left.clone()), Some(right.clone())]);
        let (combined, identity) = match (&*identifier.name, ty) {
            ("+" | "-", _) if ty.is_numeric() => (binary(Operator::Add), Some(0)),
            ("*", _) if ty.is_numeric() => (binary(Operator::Multiply), Some(1)),
            (".and.", Type::Logical(_)) => (binary(Operator::And), Some(1)),
            (".or.", Type::Logical(_)) => (binary(Operator::Or), Some(0)),
            (".eqv.", Type::Logical(_)) => (binary(Operator::Equivalent), Some(1)),
            (".neqv.", Type::Logical(_)) => (binary(Operator::NotEquivalent), Some(0)),
            ("iand", Type::Integer(_)) => (call(Intrinsic::Bits(Bits::Iand)), Some(-1)),
            ("ior", Type::Integer(_)) => (call(Intrinsic::Bits(Bits::Ior)), Some(0)),
            ("ieor", Type::Integer(_)) => (call(Intrinsic::Bits(Bits::Ieor)), Some(0)),
            ("max", Type::Integer(_) | Type::Real(_)) => (call(Intrinsic::Numeric(Numeric::Max)), None),
            ("min", Type::Integer(_) | Type::Real(_)) => (call(Intrinsic::Numeric(Numeric::Min)), None),
            (name, _) => bail!(self, span, "there is no `{name}` reduction for {}", self.describe(ty)),
        };
        let identity = match identity {
            Some(identity) => self.small_constant(identity, ty, span)?,
            None => self.extreme(left.clone(), identifier.name == "max")?,
        };
        let combiner = assign(left.clone(), Expr::scalar(combined, ty, span));
        Ok(Reducer { result, operand, combiner, initializer: Some(assign(left, identity)) })
    }

    /// The least or the greatest value of a variable's type.
    fn extreme(&mut self, variable: Expr, is_least: bool) -> Checked<Expr> {
        let (ty, span, row) = (variable.ty, variable.span, intrinsics::lookup("huge").expect("HUGE is an intrinsic"));
        let huge = self.intrinsic_function(row, vec![crate::call::Actual::positional(variable)], span)?;
        Ok(match (is_least, huge.as_integer(), ty) {
            (false, ..) => huge,
            (true, Some(huge), Type::Integer(kind)) => Expr::integer(-huge - 1, kind, span),
            (true, ..) => Expr::scalar(ExprKind::Negate(Box::new(huge)), ty, span),
        })
    }

    pub(super) fn declare_reduction(&mut self, written: &'a openmp::Reducer) -> Checked<()> {
        let span = written.name.span;
        for spec in &written.types {
            let object = self.complete_type_spec(spec)?;
            let [result, operand] = self.reducer_variables(&object, span);
            let combiner = self.reducer_action(&written.combiner, [("omp_out", result), ("omp_in", operand)])?;
            let initializer = match &written.initializer {
                Some(stmt) => Some(self.reducer_action(stmt, [("omp_priv", result), ("omp_orig", operand)])?),
                None if object.ty.kind().is_none() => None,
                None => Some(assign(self.variable(result, span), self.small_constant(0, object.ty, span)?)),
            };
            let name = self.reducer_key(&written.name.name, object.ty);
            if self.find_in(self.scope, &name).symbol.is_some_and(|it| self.symbols[it].scope == self.scope) {
                bail!(self, span, "this reduction is already declared for {}", self.describe(object.ty));
            }
            self.current().access.insert(name.clone(), ast::Access::Public);
            self.define(
                &Ident { name, span },
                Entity::Reducer(Rc::new(Reducer { result, operand, combiner, initializer })),
            );
        }
        Ok(())
    }

    fn reducer_action(&mut self, stmt: &'a ast::Stmt, names: [(&'static str, VariableId); 2]) -> Checked<Action> {
        let had_executed = std::mem::replace(&mut self.body.has_executed, true);
        let mut block = self.in_new_scope(ScopeKind::Construct, |this| {
            for (name, variable) in names {
                this.define(&Ident { name: Name::new_static(name), span: stmt.span }, Entity::Variable(variable));
            }
            this.block(std::slice::from_ref(stmt))
        });
        self.body.has_executed = had_executed;
        match block.pop().map(|checked| checked.kind) {
            Some(StmtKind::Call(call)) => Ok(Action::Call(call)),
            Some(StmtKind::Assign(assignment)) => match *assignment {
                Assignment::Intrinsic { target, value } => Ok(assign(target, value)),
                Assignment::Defined(call) => Ok(Action::Call(Box::new(call))),
                _ => unreachable!("the statement is a plain assignment"),
            },
            _ => Err(self.consequent_error(stmt.span, "expected an assignment, or a call of a subroutine of your own")),
        }
    }
}
