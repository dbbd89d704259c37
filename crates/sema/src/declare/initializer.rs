//! Named constants, and the initial values of variables and components (F2018 8.2 and 8.5.13).

use std::rc::Rc;
use std::sync::Arc;

use hir::{ArraySpec, Expr, ExprKind, Initializer, Length, Object, Storage, Type, Value};
use source::Span;
use syntax::ast;

use crate::checker::{Checked, Checker};
use crate::symbol::{Entity, State, SymbolId};

pub const LONGEST_CONSTANT: i64 = 1 << 26;

/// Gives a constant array its lower bounds.
pub fn rebase(constant: Expr, lowers: Vec<i64>) -> Expr {
    let constant = if let ExprKind::Rebased(inner, _) = constant.kind { *inner } else { constant };
    if lowers.iter().all(|&lower| lower == 1) {
        return constant;
    }
    let (ty, shape, length, span) = (constant.ty, constant.shape.clone(), constant.length, constant.span);
    Expr { kind: ExprKind::Rebased(Box::new(constant), lowers), ty, shape, length, span }
}

impl<'a> Checker<'a> {
    /// While its value is checked the name is a variable, so that the value may ask about its kind and its bounds.
    pub fn define_constant(&mut self, symbol: SymbolId) -> Checked<Entity> {
        let ident = self.ident_of(symbol);
        let Some(ast::Initializer::Value(written)) = self.symbols[symbol].declared.initializer else {
            bail!(self, ident.span, "the named constant `{}` needs a value", ident.name);
        };
        let variable = self.define_variable(symbol)?;
        let mut object = self.object(variable).clone();
        if object.ty.is_polymorphic() || object.ty == Type::Assumed {
            bail!(self, ident.span, "a named constant cannot be {}", self.describe(object.ty));
        }
        let value = self.initial_value(written, &object)?;
        if let ArraySpec::AssumedShape(lowers) = &object.shape {
            let shape = self.symbols[symbol].declared.shape;
            if !shape.is_some_and(super::type_spec::is_implied) {
                bail!(self, ident.span, "a named constant takes its shape from its value with `*`, not `:`");
            }
            self.require(source::Standard::F2008, ident.span, "an implied shape");
            let Some(lowers) = lowers.iter().map(|lower| Some(lower.as_integer()? as i64)).collect::<Option<Vec<_>>>()
            else {
                bail!(self, ident.span, "the bounds of the named constant `{}` must be constant", ident.name);
            };
            if lowers.len() != value.rank() {
                bail!(
                    self,
                    written.span,
                    "`{}` has rank {}, but its value has rank {}",
                    ident.name,
                    lowers.len(),
                    value.rank()
                );
            }
            return Ok(Entity::Constant(Rc::new(rebase(value, lowers))));
        }
        let Some(bounds) = std::mem::take(&mut object.shape)
            .constant_bounds()
            .filter(|_| value.length.is_some() || !value.ty.is_character())
        else {
            bail!(self, ident.span, "the shape of the named constant `{}` must be constant", ident.name);
        };
        let value = match value.kind {
            ExprKind::Constant(element) if value.shape.is_empty() && !bounds.is_empty() => Expr {
                kind: ExprKind::Constant(Value::Splat(Arc::new(element))),
                shape: bounds.iter().map(|&(_, extent)| Some(extent)).collect(),
                ..value
            },
            _ => value,
        };
        Ok(Entity::Constant(Rc::new(rebase(value, bounds.iter().map(|&(lower, _)| lower).collect()))))
    }

    /// A constant of the object's type and length, which is a scalar or has the object's shape.
    pub fn initial_value(&mut self, written: &'a ast::Expr, object: &Object) -> Checked<Expr> {
        let outer = std::mem::replace(&mut self.needs_constant, true);
        let value = self.value_for(written, object.ty);
        self.needs_constant = outer;
        let value = value?;
        self.lint_widened_literal(written, object.ty);
        self.lint_assignment(&crate::expr::whole(ExprKind::Null, object, written.span), &value);
        let value = self.fit_constant(value, object)?;
        if let Some(bounds) = object.shape.constant_bounds().filter(|_| value.rank() > 0) {
            let shape: hir::Shape = bounds.iter().map(|&(_, extent)| Some(extent)).collect();
            self.check_same_shape(&shape, &value, "the declaration")?;
        }
        Ok(value)
    }

    /// Converts a constant as assignment to `object` would.
    pub fn fit_constant(&mut self, value: Expr, object: &Object) -> Checked<Expr> {
        let value = self.convert_for_assignment(value, object.ty)?;
        let value = rebase(self.require_constant(value)?, Vec::new());
        Ok(match object.constant_length() {
            Some(length) if length > LONGEST_CONSTANT => {
                bail!(self, value.span, "a constant has at most {LONGEST_CONSTANT} characters")
            }
            Some(length) if value.length != Some(length) => fold::with_length(value, length),
            _ => value,
        })
    }

    /// NULL(), a procedure, or a saved target with constant subscripts.
    pub fn initial_target(&mut self, written: &'a ast::Expr, pointer: &Object) -> Checked<Expr> {
        if !pointer.is_pointer() {
            bail!(self, written.span, "only a pointer is initialized with `=>`");
        }
        let target = self.target_for(pointer, written)?;
        let target = self.pointer_target(pointer, target, false)?;
        match (&target.kind, target.base_variable()) {
            (ExprKind::Null | ExprKind::Procedure(_), _) => {}
            (_, Some(variable)) if self.is_initial_target(&target) => {
                // The variables of a main program are saved, though they need static storage only now.
                let variable = &mut self.program.variables[variable];
                if variable.storage == Storage::Local {
                    variable.storage = Storage::Saved;
                }
            }
            _ => bail!(self, written.span, "an initial target is a saved variable, with constant subscripts if any"),
        }
        Ok(target)
    }

    fn is_initial_target(&self, target: &Expr) -> bool {
        if self.program.whole_object(target).is_some_and(Object::is_indirect) {
            return false;
        }
        match &target.kind {
            ExprKind::Variable(variable) => match self.program.variables[*variable].storage {
                Storage::Local => self.variable_info[*variable]
                    .scope
                    .is_some_and(|scope| self.scopes[scope].kind == crate::scope::ScopeKind::Program),
                Storage::Saved | Storage::Module { .. } | Storage::Block { .. } => true,
                Storage::Dummy | Storage::Result | Storage::Construct | Storage::Pointee(_) => false,
            },
            ExprKind::Part(base, step) => {
                let mut is_constant = true;
                step.for_each_expr(&mut |expr| is_constant &= expr.as_constant().is_some());
                is_constant && self.is_initial_target(base)
            }
            _ => false,
        }
    }

    /// Records the value that a variable's declaration gives it.
    pub fn initialize(&mut self, symbol: SymbolId) -> Checked<()> {
        let (Some(initializer), &State::Resolved(Entity::Variable(variable))) =
            (self.symbols[symbol].declared.initializer, &self.symbols[symbol].state)
        else {
            return Ok(());
        };
        let (object, span) = (self.object(variable).clone(), self.symbols[symbol].span);
        self.make_static(variable, span)?;
        let piece = match initializer {
            ast::Initializer::Data(values) => return self.initialize_from_list(self.variable(variable, span), values),
            ast::Initializer::Pointer(target) => {
                let value = self.initial_target(target, &object)?;
                Initializer { offset: 0, repeat: 1, value, pointer: Some(Box::new(object)) }
            }
            ast::Initializer::Value(written) => {
                self.check_initializable(&object, written.span)?;
                let value = self.initial_value(written, &object)?;
                let size =
                    object.shape.constant_bounds().into_iter().flatten().map(|(_, extent)| extent as u64).product();
                Initializer { offset: 0, repeat: if value.rank() == 0 { size } else { 1 }, value, pointer: None }
            }
        };
        self.program.variables[variable].initial.push(piece);
        Ok(())
    }

    pub fn check_initializable(&mut self, object: &Object, span: Span) -> Checked<()> {
        if object.is_pointer() {
            bail!(self, span, "a pointer is initialized with `=>`, not `=`");
        }
        if object.is_allocatable() || object.lengths.contains(&Length::Deferred) {
            bail!(self, span, "an allocatable object cannot have an initial value");
        }
        Ok(())
    }
}
