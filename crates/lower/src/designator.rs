//! Designators: components, subscripts, sections and substrings.

use hir::layout::{self, Holding};
use hir::{Step, Subscript, Type};
use ir::{Expr, INDEX, Origin};

use crate::Lowerer;

use crate::emit::{as_bytes, displaced};
use crate::view::{Dimension, Element, Operand, View};

impl<'a> Lowerer<'a> {
    pub fn part(&mut self, base: &'a hir::Expr, step: &'a Step, ty: Type) -> Operand<'a> {
        let whole = self.operand(base);
        if let Step::Coindex(_) = step {
            // There is one image, so every image selector names this one.
            return whole;
        }
        if let Step::Parameter(index) = step {
            let value = self.length_parameter(base, whole, *index);
            return Operand::Scalar(self.convert(crate::view::register_ty(ty), value));
        }
        self.check_use(base, &whole);
        let whole = View { owner: None, ..self.view_of(whole, base.ty) };
        match step {
            Step::Component(index) => self.component(whole, base.ty, *index),
            Step::Subscripts(subscripts) => self.section(whole, subscripts).into(),
            Step::Substring(first, last) => self.substring(whole, first.as_deref(), last.as_deref()).into(),
            Step::Real | Step::Imaginary => {
                let element = self.plain_element(ty);
                let offset = if *step == Step::Real { Expr::ZERO } else { element.size.clone() };
                View { place: displaced(whole.place.clone(), offset), ..whole }.retyped(element).rebased().into()
            }
            Step::Coindex(_) | Step::Parameter(_) => unreachable!("handled above"),
        }
    }

    /// A component of each element of `whole`, whose declared type is `ty`. Its own dimensions come last.
    pub fn component(&mut self, whole: View<'a>, ty: Type, index: usize) -> Operand<'a> {
        let program = self.program;
        let id = ty.derived().expect("only a derived type has components");
        let hir::Component { name, object, .. } = &program.types[id].components[index];
        let offset = layout::of_type(program, id).offsets[index];
        let size = layout::object_size(program, object).unwrap_or(0);
        let mut place = displaced(as_bytes(whole.place.clone()), Expr::size(offset));
        let name = format!("{}%{name}", self.function.body.objects[place.object].name);
        place.object = self.derived_object(Origin::Part { whole: place.object, offset, size }, None, || name);
        if layout::holding(object) != Holding::Data {
            if !whole.is_scalar() {
                self.not_implemented("a component of an array whose size depends on a length parameter");
            }
            return self.component_holder(&whole, id, place, object).into();
        }
        let element = match object.constant_length() {
            Some(length) => Element::string(object.ty, Expr::index(length)),
            None => self.plain_element(object.ty),
        };
        let is_contiguous = whole.is_scalar();
        let mut stride = element.size.clone();
        let mut view = View { is_contiguous, ..View { place, owner: None, ..whole }.retyped(element).rebased() };
        for (lower, extent) in object.shape.constant_bounds().expect("a component in place has constant bounds") {
            view.add_dimension(Expr::index(lower), Expr::index(extent), stride.clone());
            stride = stride * Expr::index(extent);
        }
        view.into()
    }

    /// Applies subscripts to the last dimensions of `view`.
    fn section(&mut self, mut view: View<'a>, subscripts: &'a [Subscript]) -> View<'a> {
        let dimensions = view.dimensions.split_off(view.rank() - subscripts.len());
        // True while every dimension so far is taken whole.
        let mut is_unbroken = view.is_scalar();
        for (number, (dimension, subscript)) in dimensions.into_iter().zip(subscripts).enumerate() {
            let Dimension { lower, extent, position, step, .. } = dimension.clone();
            let first = match subscript {
                Subscript::Index(index) => {
                    let index = self.held_index(index);
                    self.check_subscript(&view, number, &dimension, &index, Expr::bool(true));
                    is_unbroken = false;
                    index - lower
                }
                Subscript::Triplet { lower: None, upper: None, stride: None } => {
                    view.is_contiguous &= is_unbroken;
                    view.dimensions.push(Dimension { lower: Expr::ONE, ..dimension });
                    continue;
                }
                Subscript::Triplet { lower: first, upper: last, stride } => {
                    let lower = self.hold(lower);
                    let first = first.as_ref().map_or(lower.clone(), |first| self.held_index(first));
                    let last = match last {
                        Some(last) => self.index(last),
                        None => lower.clone() + extent - Expr::ONE,
                    };
                    let stride = stride.as_ref().map_or(Expr::ONE, |stride| self.held_index(stride));
                    let extent = self.hold(trip_count(first.clone(), last, stride.clone()).max(Expr::ZERO));
                    if self.options.checks.bounds {
                        let last = first.clone() + (extent.clone() - Expr::ONE) * stride.clone();
                        for end in [&first, &last] {
                            self.check_subscript(&view, number, &dimension, end, Expr::ZERO.less(extent.clone()));
                        }
                    }
                    view.is_contiguous &= is_unbroken && stride == Expr::ONE;
                    is_unbroken = false;
                    let step = stride * step.clone();
                    view.dimensions.push(Dimension { lower: Expr::ONE, extent, position, step, vector: None });
                    if first == lower { Expr::ZERO } else { first - lower }
                }
                Subscript::Vector(vector) => {
                    let vector = self.array(vector);
                    if self.options.checks.bounds {
                        self.each(&vector.shape, |this, indices| {
                            let index = this.scalar_at(&vector, indices);
                            let index = this.hold(this.convert(INDEX, index));
                            this.check_subscript(&view, number, &dimension, &index, Expr::bool(true));
                        });
                    }
                    let (extent, vector) = (vector.shape[0].clone(), Some(Box::new(vector)));
                    view.is_contiguous = false;
                    view.dimensions.push(Dimension { lower: Expr::ONE, extent, position, step: step.clone(), vector });
                    Expr::ZERO - lower
                }
            };
            let index = &mut view.place.indices[position].index;
            *index = first * step + index.clone();
        }
        view.is_contiguous |= view.is_scalar();
        view
    }

    fn substring(&mut self, whole: View<'a>, first: Option<&'a hir::Expr>, last: Option<&'a hir::Expr>) -> View<'a> {
        let start = first.map_or(Expr::ONE, |first| self.held_index(first));
        let length = if first.is_some() && first == last && !last.is_some_and(|last| self.is_impure(last)) {
            Expr::ONE
        } else {
            let end = last.map_or_else(|| whole.length(), |last| self.index(last));
            self.hold((end - start.clone() + Expr::ONE).max(Expr::ZERO))
        };
        self.check_substring(&whole, &start, &length);
        let offset = Element::string(whole.ty(), start - Expr::ONE).size;
        let element = Element::string(whole.ty(), length);
        View { place: displaced(whole.place.clone(), offset), ..whole }.retyped(element).rebased()
    }

    /// An integer as an index. Its sums and products are done in 64 bits, where no valid program can tell, because
    /// that keeps subscripts affine.
    pub fn index(&mut self, expr: &'a hir::Expr) -> Expr {
        use hir::Operator::{Add, Multiply, Subtract};
        let can_widen = !self.options.wrap_integers && expr.ty != Type::Integer(16) && !self.is_substituted(expr);
        match &expr.kind {
            hir::ExprKind::Binary(Add, left, right) if can_widen => self.index(left) + self.index(right),
            hir::ExprKind::Binary(Subtract, left, right) if can_widen => self.index(left) - self.index(right),
            hir::ExprKind::Binary(Multiply, left, right) if can_widen => self.index(left) * self.index(right),
            hir::ExprKind::Parentheses(operand) if can_widen => self.index(operand),
            _ => {
                let value = self.scalar(expr);
                self.convert(INDEX, value)
            }
        }
    }

    /// An integer that stays out of range if it is too big for an index.
    pub fn saturated_index(&mut self, value: &'a hir::Expr) -> Expr {
        if value.ty != hir::Type::Integer(16) {
            return self.held_index(value);
        }
        let bound = |value: i64| Expr::Int(value.into(), ir::Ty::Int(16));
        let value = self.held(value).max(bound(i64::MIN)).min(bound(i64::MAX));
        self.hold(self.convert(INDEX, value))
    }

    pub fn held_index(&mut self, expr: &'a hir::Expr) -> Expr {
        let index = self.index(expr);
        self.hold(index)
    }
}

/// How many values run from `first` to `last`; it may be negative. `step` is repeated.
pub fn trip_count(first: Expr, last: Expr, step: Expr) -> Expr {
    match step.as_int() {
        Some(-1) => first - last - step,
        _ => (last - first + step.clone()).divide(step),
    }
}
