//! Rewrites the indices in a piece of the typed tree: to and from a module file, and for each copy of a statement
//! function.

use std::sync::Arc;

use hir::openmp::{Action, Reducer};
use hir::*;

use crate::type_info::TypeInfo;

/// An index into one of the program's tables.
pub enum Index<'i> {
    Variable(&'i mut VariableId),
    Procedure(&'i mut ProcedureId),
    Type(&'i mut TypeId),
    Block(&'i mut BlockId),
}

pub type Mapper<'m> = dyn FnMut(Index<'_>) + 'm;

pub trait Relocate {
    fn relocate(&mut self, map: &mut Mapper);
}

macro_rules! relocate_indices {
    ($($ty:ident $variant:ident),*) => {$(
        impl Relocate for $ty {
            fn relocate(&mut self, map: &mut Mapper) {
                map(Index::$variant(self));
            }
        }
    )*};
}
relocate_indices!(VariableId Variable, ProcedureId Procedure, TypeId Type, BlockId Block);

macro_rules! relocate_fields {
    ($($ty:ident: $($field:ident),+;)*) => {$(
        impl Relocate for $ty {
            fn relocate(&mut self, map: &mut Mapper) {
                $(self.$field.relocate(map);)+
            }
        }
    )*};
}
relocate_fields! {
    ArrayConstructor: length, items;
    Bounds: lower, upper;
    Call: callee, interface, arguments;
    Component: object, default;
    Control: variable, start, end, step;
    DerivedType: parent, components, bindings, finals, assignment;
    Object: ty, lengths, shape, coshape, interface;
    Procedure: dummies, result;
    Reducer: result, operand, combiner, initializer;
    Variable: object, storage;
}

impl<T: Relocate> Relocate for Option<T> {
    fn relocate(&mut self, map: &mut Mapper) {
        self.as_mut_slice().relocate(map);
    }
}

impl<T: Relocate> Relocate for [T] {
    fn relocate(&mut self, map: &mut Mapper) {
        self.iter_mut().for_each(|item| item.relocate(map));
    }
}

impl<T: Relocate> Relocate for Vec<T> {
    fn relocate(&mut self, map: &mut Mapper) {
        self.as_mut_slice().relocate(map);
    }
}

impl<T: Relocate> Relocate for Box<T> {
    fn relocate(&mut self, map: &mut Mapper) {
        (**self).relocate(map);
    }
}

impl Relocate for Type {
    fn relocate(&mut self, map: &mut Mapper) {
        if let Type::Derived(id) | Type::Class(id) = self {
            id.relocate(map);
        }
    }
}

impl Relocate for Length {
    fn relocate(&mut self, map: &mut Mapper) {
        if let Length::Specified(length) = self {
            length.relocate(map);
        }
    }
}

impl Relocate for Action {
    fn relocate(&mut self, map: &mut Mapper) {
        match self {
            Action::Assign(sides) => sides.relocate(map),
            Action::Call(call) => call.relocate(map),
        }
    }
}

impl Relocate for Dummy {
    fn relocate(&mut self, map: &mut Mapper) {
        if let Dummy::Variable(variable) = self {
            variable.relocate(map);
        }
    }
}

impl Relocate for Storage {
    fn relocate(&mut self, map: &mut Mapper) {
        match self {
            Storage::Block { block, .. } => block.relocate(map),
            Storage::Pointee(pointer) => pointer.relocate(map),
            Storage::Local | Storage::Dummy | Storage::Result | Storage::Saved | Storage::Construct => {}
            Storage::Module { .. } => {}
        }
    }
}

impl Relocate for ArraySpec {
    fn relocate(&mut self, map: &mut Mapper) {
        match self {
            ArraySpec::Scalar | ArraySpec::Deferred(_) | ArraySpec::AssumedRank => {}
            ArraySpec::Explicit(bounds) => bounds.relocate(map),
            ArraySpec::AssumedShape(lowers) => lowers.relocate(map),
            ArraySpec::AssumedSize { leading, last_lower } => {
                leading.relocate(map);
                last_lower.relocate(map);
            }
        }
    }
}

impl Relocate for TypeInfo {
    fn relocate(&mut self, map: &mut Mapper) {
        self.slots.iter_mut().for_each(|slot| slot.procedure.relocate(map));
    }
}

impl Relocate for Value {
    fn relocate(&mut self, map: &mut Mapper) {
        match self {
            Value::Structure(components) => Arc::make_mut(components).relocate(map),
            Value::Array(elements) if matches!(elements.first(), Some(Value::Structure(_))) => {
                Arc::make_mut(elements).relocate(map);
            }
            Value::Splat(element) => Arc::make_mut(element).relocate(map),
            Value::Integer(_) | Value::Real(_) | Value::Complex(..) | Value::Logical(_) => {}
            Value::Character(_) | Value::Array(_) => {}
        }
    }
}

impl Relocate for Expr {
    fn relocate(&mut self, map: &mut Mapper) {
        self.ty.relocate(map);
        match &mut self.kind {
            ExprKind::Error | ExprKind::Boz(_) | ExprKind::Null | ExprKind::OwnParameter(_) => {}
            ExprKind::Constant(value) => value.relocate(map),
            ExprKind::Variable(variable) => variable.relocate(map),
            ExprKind::Procedure(procedure) => procedure.relocate(map),
            ExprKind::Rebased(x, _) | ExprKind::Parentheses(x) | ExprKind::Convert(x) => x.relocate(map),
            ExprKind::Negate(x) | ExprKind::Not(x) => x.relocate(map),
            ExprKind::Part(base, step) => {
                base.relocate(map);
                step.relocate(map);
            }
            ExprKind::Binary(_, left, right) => {
                left.relocate(map);
                right.relocate(map);
            }
            ExprKind::Conditional(parts) => parts.relocate(map),
            ExprKind::Call(call) => call.relocate(map),
            ExprKind::Intrinsic(_, arguments) => arguments.relocate(map),
            ExprKind::Array(constructor) => constructor.relocate(map),
            ExprKind::Structure(components, lengths) => {
                components.relocate(map);
                lengths.relocate(map);
            }
            ExprKind::Let(bindings, body) => {
                for (variable, value) in bindings {
                    variable.relocate(map);
                    value.relocate(map);
                }
                body.relocate(map);
            }
        }
    }
}

impl Relocate for Step {
    fn relocate(&mut self, map: &mut Mapper) {
        match self {
            Step::Component(_) | Step::Real | Step::Imaginary | Step::Parameter(_) => {}
            Step::Subscripts(subscripts) => subscripts.relocate(map),
            Step::Substring(first, last) => [first, last].into_iter().for_each(|bound| bound.relocate(map)),
            Step::Coindex(subscripts) => subscripts.relocate(map),
        }
    }
}

impl Relocate for Subscript {
    fn relocate(&mut self, map: &mut Mapper) {
        match self {
            Subscript::Index(index) | Subscript::Vector(index) => index.relocate(map),
            Subscript::Triplet { lower, upper, stride } => {
                [lower, upper, stride].into_iter().for_each(|part| part.relocate(map));
            }
        }
    }
}

impl Relocate for Callee {
    fn relocate(&mut self, map: &mut Mapper) {
        match self {
            Callee::Direct | Callee::Passed { .. } => {}
            Callee::Indirect(expr) | Callee::Binding { object: expr, .. } => expr.relocate(map),
        }
    }
}

impl Relocate for Argument {
    fn relocate(&mut self, map: &mut Mapper) {
        match self {
            Argument::Absent | Argument::AlternateReturn(_) => {}
            Argument::Expr(expr) | Argument::Value(expr) | Argument::Reference(expr) => expr.relocate(map),
            Argument::Conditional(condition, choices) => {
                condition.relocate(map);
                choices.relocate(map);
            }
        }
    }
}

impl Relocate for Item {
    fn relocate(&mut self, map: &mut Mapper) {
        match self {
            Item::Expr(expr) => expr.relocate(map),
            Item::Loop(control, items) => {
                control.relocate(map);
                items.relocate(map);
            }
        }
    }
}
