//! Array values: a shape, and a way to get at an element.

use std::rc::Rc;

use hir::{ExprKind, Intrinsic, Operator, Type, Value};
use ir::array::{DefinitionKind, Purpose, Rule};
use ir::{Content, Expr, INDEX, Place, Stmt};

use crate::Lowerer;
use crate::emit::BYTE;
use crate::expr::scalar_constant;
use crate::view::{Element, Operand, Owner, View, fits_register, register_ty};

/// With no dimensions it is a scalar, which has the same value at any indices.
#[derive(Clone)]
pub struct Array<'a> {
    pub element: Element,
    /// Each extent can be repeated.
    pub shape: Vec<Expr>,
    pub source: Source<'a>,
}

type ElementRule<'a> = dyn Fn(&mut Lowerer<'a>, &[Expr]) -> Operand<'a> + 'a;

#[derive(Clone)]
pub enum Source<'a> {
    /// A pinned view.
    Stored(Box<View<'a>>),
    Defined(ir::ArrayId, ir::ObjectId),
    /// Emits the code for an element wherever one is asked for.
    Computed(Rc<ElementRule<'a>>),
}

impl<'a> From<View<'a>> for Array<'a> {
    fn from(view: View<'a>) -> Self {
        Array { element: view.element.clone(), shape: view.shape(), source: Source::Stored(Box::new(view)) }
    }
}

impl<'a> Array<'a> {
    pub fn computed(
        element: Element,
        shape: Vec<Expr>,
        rule: impl Fn(&mut Lowerer<'a>, &[Expr]) -> Operand<'a> + 'a,
    ) -> Array<'a> {
        Array { element, shape, source: Source::Computed(Rc::new(rule)) }
    }

    /// The elements of this array, at the indices that `map` gives.
    pub fn mapped(self, shape: Vec<Expr>, map: impl Fn(&mut Lowerer<'a>, &[Expr]) -> Vec<Expr> + 'a) -> Array<'a> {
        Array::computed(self.element.clone(), shape, move |this, indices| {
            let indices: Vec<_> = map(this, indices).into_iter().map(|index| this.hold(index)).collect();
            this.at(&self, &indices)
        })
    }

    /// A scalar as an array of this shape; an array as it is.
    pub fn broadcast(self, shape: &[Expr]) -> Array<'a> {
        if self.rank() == 0 && !shape.is_empty() { self.mapped(shape.to_vec(), |_, _| Vec::new()) } else { self }
    }

    pub fn ty(&self) -> Type {
        self.element.ty
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    pub fn count(&self) -> Expr {
        Expr::product(&self.shape)
    }

    pub fn stored(&self) -> Option<&View<'a>> {
        if let Source::Stored(view) = &self.source { Some(view) } else { None }
    }
}

/// The kind of the integer that stores a condition of this type.
pub fn logical_kind(ty: Type) -> u8 {
    ty.kind().unwrap_or(1)
}

impl<'a> Lowerer<'a> {
    /// Whether an array expression computes its elements, as opposed to naming storage that has them.
    pub fn is_array_operation(&self, expr: &hir::Expr) -> bool {
        match &expr.kind {
            ExprKind::Parentheses(_) | ExprKind::Negate(_) | ExprKind::Not(_) | ExprKind::Convert(_) => true,
            ExprKind::Binary(..) | ExprKind::Array(_) => true,
            ExprKind::Intrinsic(intrinsic, _) => !matches!(intrinsic, Intrinsic::Library(_)),
            // With a conditional argument it is a choice between two calls.
            ExprKind::Call(call) => {
                self.program.procedures[call.interface].is_elemental
                    && !call.arguments.iter().any(|argument| matches!(argument, hir::Argument::Conditional(..)))
            }
            _ => false,
        }
    }

    /// Evaluates what does not depend on the element: scalars, bounds, and functions that are not elemental.
    pub fn array(&mut self, expr: &'a hir::Expr) -> Array<'a> {
        if expr.rank() == 0 && fits_register(expr.ty) {
            let value = self.held(expr);
            return self.uniform(expr.ty, Vec::new(), value);
        }
        if let ExprKind::Constant(Value::Splat(value)) = &expr.kind
            && let (Some(value), Some(shape)) = (scalar_constant(value, expr.ty), expr.constant_shape())
        {
            return self.uniform(expr.ty, shape.into_iter().map(Expr::index).collect(), value);
        }
        if expr.rank() == 0 || self.is_substituted(expr) || !self.is_array_operation(expr) {
            return self.data_view(expr).into();
        }
        match &expr.kind {
            ExprKind::Array(constructor) => self.array_constructor(expr, constructor),
            ExprKind::Intrinsic(intrinsic, arguments) if !crate::intrinsic::is_elemental(intrinsic) => {
                self.array_intrinsic(expr, intrinsic, arguments)
            }
            _ => self.elemental(expr),
        }
    }

    pub fn uniform(&self, ty: Type, shape: Vec<Expr>, value: Expr) -> Array<'a> {
        Array::computed(self.plain_element(ty), shape, move |_, _| Operand::Scalar(value.clone()))
    }

    /// Whether `operand` is given for an optional argument of the elemental operation `expr`.
    pub fn is_optional_operand(&self, expr: &hir::Expr, operand: &hir::Expr) -> bool {
        match &expr.kind {
            ExprKind::Call(call) => self.is_optional_argument(call, operand),
            ExprKind::Intrinsic(intrinsic, arguments) => {
                let optional = crate::intrinsic::optional_arguments(intrinsic, arguments);
                optional.iter().flatten().any(|argument| std::ptr::eq(argument, operand))
            }
            _ => false,
        }
    }

    pub fn is_optional_argument(&self, call: &hir::Call, operand: &hir::Expr) -> bool {
        let is_it = |argument: &_| matches!(argument, hir::Argument::Expr(expr) if std::ptr::eq(expr, operand));
        let dummy = call.arguments.iter().position(is_it).and_then(|position| self.program.dummy_of(call, position));
        dummy.is_some_and(|dummy| dummy.has(hir::Attributes::OPTIONAL))
    }

    /// Evaluates the operands of an elemental operation, and finds its shape. `is_optional` tells those that are given
    /// for optional arguments.
    pub fn elemental_operands(
        &mut self,
        operands: Vec<&'a hir::Expr>,
        is_optional: impl Fn(&Self, &hir::Expr) -> bool,
        mut evaluate: impl FnMut(&mut Self, &'a hir::Expr) -> Array<'a>,
    ) -> (Vec<(&'a hir::Expr, Array<'a>)>, Vec<Expr>) {
        let mut arrays = Vec::new();
        for operand in operands {
            // What may be absent cannot be read here, and has no shape to give.
            let may_be_absent =
                self.is_optional_dummy(operand) || self.is_indirect_variable(operand) && is_optional(self, operand);
            let array = match operand.kind {
                ExprKind::Null => continue,
                _ if may_be_absent => self.view(operand).into(),
                _ => evaluate(self, operand),
            };
            arrays.push((operand, array, may_be_absent));
        }
        let shaped = || arrays.iter().filter(|(_, array, _)| array.rank() > 0);
        let known = |array: &Array| array.shape.iter().filter(|extent| extent.as_int().is_none()).count();
        let best = shaped().min_by_key(|(_, array, may_be_absent)| (*may_be_absent, known(array)));
        let shape = best.map(|(_, array, _)| array.shape.clone()).unwrap_or_default();
        for (operand, array, _) in shaped() {
            let is_given = if self.options.checks.bounds {
                array.stored().map_or(Expr::bool(true), |view| view.place.base.clone().differs(Expr::NULL))
            } else {
                Expr::bool(false)
            };
            self.when(is_given, |this| this.check_shape(operand, &array.shape, &shape));
        }
        (arrays.into_iter().map(|(operand, array, _)| (operand, array)).collect(), shape)
    }

    /// Runs `build` with each operand standing for its element at `indices`.
    pub fn at_element<T>(
        &mut self,
        operands: &[(&'a hir::Expr, Array<'a>)],
        indices: &[Expr],
        build: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let elements: Vec<_> = operands.iter().map(|(operand, array)| (*operand, self.at(array, indices))).collect();
        self.substituting(elements, build)
    }

    fn elemental(&mut self, expr: &'a hir::Expr) -> Array<'a> {
        let mut operands = Vec::new();
        expr.for_each_operand(&mut |operand| operands.push(operand));
        let may_ignore_operands = self.options.checks.undefined
            && matches!(expr.kind, ExprKind::Call(_) | ExprKind::Intrinsic(Intrinsic::Numeric(hir::Numeric::Merge), _));
        let is_impure = matches!(&expr.kind, ExprKind::Call(call) if !self.program.procedures[call.interface].is_pure);
        let is_optional = |this: &Self, operand: &_| this.is_optional_operand(expr, operand);
        let (operands, shape) = self.elemental_operands(operands, is_optional, |this, operand| {
            match operand.base_variable() {
                // The function may change it.
                Some(_) if is_impure && operand.ty != Type::Procedure => this.view(operand).into(),
                Some(_) if operand.rank() == 0 && may_ignore_operands => {
                    this.tolerating_unset(|this| this.array(operand))
                }
                // Under a mask that selects nothing, it must not trap.
                _ if this.function.is_under_where && operand.rank() == 0 && may_trap(operand) => {
                    this.lazy_array(operand)
                }
                _ => this.array(operand),
            }
        });
        let element = self.elemental_element(expr, &operands);
        let array = Array::computed(element, shape, move |this, indices| {
            this.at_element(&operands, indices, |this| this.compute(expr))
        });
        if is_impure && !self.function.is_under_where {
            self.materialize(array, Purpose::FunctionResult).into()
        } else {
            array
        }
    }

    /// The length and dynamic type of an elemental operation's results, which are known before any is computed.
    fn elemental_element(&mut self, expr: &'a hir::Expr, operands: &[(&'a hir::Expr, Array<'a>)]) -> Element {
        if !expr.ty.is_character() && !expr.ty.is_polymorphic() {
            return self.plain_element(expr.ty);
        }
        let lengths = operands.iter().map(|(operand, array)| (self.is_present(operand), array.element.length()));
        let length = match (&expr.kind, expr.length) {
            _ if expr.ty.is_polymorphic() => return operands[0].1.element.clone(),
            (_, Some(length)) => Expr::index(length),
            (ExprKind::Binary(Operator::Concatenate, ..), _) => {
                lengths.fold(Expr::ZERO, |sum, (_, length)| sum + length)
            }
            (ExprKind::Intrinsic(Intrinsic::Numeric(hir::Numeric::Max | hir::Numeric::Min), _), _) => {
                lengths.fold(Expr::ZERO, |longest, (presence, length)| longest.max(presence.select(length, Expr::ZERO)))
            }
            (ExprKind::Intrinsic(Intrinsic::Text(hir::Text::Char), _), _) => Expr::ONE,
            (ExprKind::Call(call), _) => self.elemental_result_length(call, operands),
            _ => operands[0].1.element.length(),
        };
        Element::string(expr.ty, self.hold(length))
    }

    /// The element at `indices`, each of which can be repeated.
    pub fn at(&mut self, array: &Array<'a>, indices: &[Expr]) -> Operand<'a> {
        let indices = &indices[..array.rank()];
        match &array.source {
            Source::Stored(view) => self.element_of(view, indices).into(),
            Source::Computed(rule) => rule(self, indices),
            Source::Defined(id, _) => {
                let value = self.new_value(register_ty(array.ty()));
                self.emit(Stmt::Element(value, *id, indices.to_vec()));
                Operand::Scalar(value.into())
            }
        }
    }

    pub fn scalar_at(&mut self, array: &Array<'a>, indices: &[Expr]) -> Expr {
        let element = self.at(array, indices);
        self.check_read_of(&element);
        self.scalar_of(element)
    }

    pub fn view_at(&mut self, array: &Array<'a>, indices: &[Expr]) -> View<'a> {
        let element = self.at(array, indices);
        self.view_of(element, array.ty())
    }

    pub fn rule(&mut self, shape: &[Expr], results: impl FnOnce(&mut Self, &[Expr]) -> Vec<Expr>) -> Rule {
        let ids: Vec<_> = shape.iter().map(|_| self.new_value(INDEX)).collect();
        let indices: Vec<Expr> = ids.iter().map(|&index| index.into()).collect();
        let (body, results) = self.capture(|this| {
            this.scoped(|this| {
                let mut results = results(this, &indices);
                if this.has_cleanup() {
                    // An address stays visible to the scheduler.
                    let values = results.iter_mut().filter(|result| !matches!(result, Expr::Address(_)));
                    values.for_each(|result| this.hold_in_place(result));
                }
                results
            })
        });
        Rule { shape: shape.to_vec(), indices: ids, body, results }
    }

    /// Names an array whose elements fit a register, and so leaves it to the optimiser whether to store them.
    pub fn define(&mut self, array: &Array<'a>, purpose: Purpose) -> (ir::ArrayId, ir::ObjectId) {
        if let Source::Defined(id, object) = array.source {
            return (id, object);
        }
        let element = |this: &mut Self, indices: &[Expr]| match array.source {
            Source::Stored(_) if purpose == Purpose::Argument => {
                this.tolerating_unset(|this| this.scalar_at(array, indices))
            }
            _ => this.scalar_at(array, indices),
        };
        let rule = self.rule(&array.shape, |this, indices| vec![element(this, indices)]);
        self.define_array(DefinitionKind::Rule { rule, logical_kind: logical_kind(array.ty()) }, purpose)
    }

    /// The array, in a form whose elements may be asked for many times, or in any order.
    pub fn shared(&mut self, array: Array<'a>, purpose: Purpose) -> Array<'a> {
        match array.source {
            Source::Computed(_) if array.rank() == 0 => array,
            Source::Computed(_) if fits_register(array.ty()) => {
                let (id, object) = self.define(&array, purpose);
                Array { source: Source::Defined(id, object), ..array }
            }
            Source::Computed(_) => self.materialize(array, purpose).into(),
            Source::Stored(_) | Source::Defined(..) => array,
        }
    }

    /// The array in memory, with no vector subscript. It is copied only if it has to be.
    pub fn materialize(&mut self, array: Array<'a>, purpose: Purpose) -> View<'a> {
        match array.source {
            Source::Stored(view) if !view.has_vector_subscript() => *view,
            _ => self.copy_of(&array, purpose),
        }
    }

    /// A contiguous, deep copy that lasts until the end of the current scope.
    pub fn copy_of(&mut self, array: &Array<'a>, purpose: Purpose) -> View<'a> {
        if fits_register(array.ty()) && array.rank() > 0 {
            let (id, object) = self.define(array, purpose);
            let place = Place::new(object, Expr::Storage(id), BYTE, Content::Bytes);
            return self.shaped(place, array.element.clone(), &array.shape);
        }
        let copy = self.temporary(array.element.clone(), &array.shape, purpose);
        self.initialize_from(&copy, array);
        self.owning(copy)
    }

    /// The value of a variable, which later stores do not change.
    pub fn value_of(&mut self, view: View<'a>) -> View<'a> {
        if view.owner.is_some() { view.rebased() } else { self.copy_of(&view.into(), Purpose::Argument) }
    }

    /// Frees the allocations in a temporary at the end of the current scope.
    pub fn owning(&mut self, view: View<'a>) -> View<'a> {
        if !self.traits(view.ty()).has_allocations {
            return view;
        }
        let owned = view.clone();
        let cleanup = self.defer(move |this| this.release(&owned));
        View { owner: Some(Owner { cleanup, is_allocation: false, finalizes: false }), ..view }
    }

    /// The array in contiguous memory, only to be read.
    pub fn contiguous(&mut self, array: Array<'a>, purpose: Purpose) -> View<'a> {
        let view = self.materialize(array, purpose);
        self.packed(view, false)
    }

    /// The indices of the element that is `position` from the start, in array element order.
    pub fn unravel(&mut self, mut position: Expr, shape: &[Expr]) -> Vec<Expr> {
        let mut indices = Vec::new();
        for extent in &shape[..shape.len() - 1] {
            position = self.hold(position);
            indices.push(self.hold(position.clone().binary(ir::Binary::Remainder, extent.clone())));
            position = position.divide(extent.clone());
        }
        indices.push(self.hold(position));
        indices
    }
}

/// How far the element at `indices` is from the start, in array element order.
pub fn ravel(indices: &[Expr], shape: &[Expr]) -> Expr {
    indices.iter().zip(shape).rev().fold(Expr::ZERO, |outer, (index, extent)| outer * extent.clone() + index.clone())
}

/// Whether a scalar with no function reference in it divides integers.
pub fn may_trap(expr: &hir::Expr) -> bool {
    let divides = |part: &hir::Expr| {
        matches!((&part.kind, part.ty), (ExprKind::Binary(Operator::Divide, ..), Type::Integer(_) | Type::Unsigned(_)))
    };
    expr.any(divides) && !expr.any(|part| matches!(part.kind, ExprKind::Call(_) | ExprKind::Intrinsic(..)))
}
