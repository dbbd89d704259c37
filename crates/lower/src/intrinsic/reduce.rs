//! Reductions, with DOT_PRODUCT and MATMUL.

use std::rc::Rc;

use hir::{Callee, ExprKind, Reduction, Type};
use ir::array::{DefinitionKind, Purpose};
use ir::{Binary, Expr, Math, Relation, Stmt, Ty, Unary};

use super::math::call;
use super::numeric::{abs, is_nan};
use super::{Arguments, Axis};
use crate::Lowerer;
use crate::array::{Array, Source};
use crate::real::{self, number, real};
use crate::view::{Element, Operand, View, register_ty};

/// The elements that go into one result: all of an array, or those along one dimension.
#[derive(Clone)]
pub struct Line {
    /// The extents to run over.
    pub shape: Vec<Expr>,
    /// The dimension, and the indices in the others.
    along: Option<(Axis, Vec<Expr>)>,
}

impl Line {
    pub fn whole(shape: &[Expr]) -> Line {
        Line { shape: shape.to_vec(), along: None }
    }

    /// The indices in the array.
    pub fn indices(&self, within: &[Expr]) -> Vec<Expr> {
        self.along.as_ref().map_or_else(|| within.to_vec(), |(axis, others)| axis.insert(others, &within[0]))
    }
}

impl<'a> Lowerer<'a> {
    /// An array with one result for each line of `shape`, or a scalar if there is no DIM.
    pub(super) fn by_line(
        &mut self,
        name: &'static str,
        element: Element,
        shape: &[Expr],
        dim: Option<&'a hir::Expr>,
        result: impl Fn(&mut Self, &Line) -> Operand<'a> + 'a,
    ) -> Array<'a> {
        if dim.is_none() || shape.len() == 1 {
            return match result(self, &Line::whole(shape)) {
                Operand::Scalar(value) => self.scalar_result(element.ty, value),
                stored => self.view_of(stored, element.ty).into(),
            };
        }
        let axis = self.axis(dim, shape.len());
        let (length, rest, ty) = (self.hold(axis.pick(shape)), self.hold_all(axis.remove(shape)), element.ty);
        let array = Array::computed(element, rest, move |this, others| {
            match result(this, &Line { shape: vec![length.clone()], along: Some((axis.clone(), others.to_vec())) }) {
                Operand::Scalar(value) => Operand::Scalar(this.convert(register_ty(ty), value)),
                stored => stored,
            }
        });
        self.shared(array, Purpose::Intrinsic(name))
    }

    /// Combines `term` of each element of a line, in any order.
    pub(super) fn combine(
        &mut self,
        line: &Line,
        operator: Binary,
        initial: Expr,
        term: impl FnOnce(&mut Self, &[Expr]) -> Expr,
    ) -> Expr {
        let rule = self.rule(&line.shape, |this, within| {
            let indices = this.hold_all(line.indices(within));
            vec![term(this, &indices)]
        });
        let result = self.new_value(self.type_of(&initial));
        self.emit(Stmt::Reduce(Box::new(ir::array::Reduction { result, operator, initial, rule, span: self.span })));
        result.into()
    }

    /// Runs `body` on the indices of each element that the mask selects, in array element order.
    pub(super) fn each_selected(
        &mut self,
        line: &Line,
        mask: &Array<'a>,
        body: impl FnOnce(&mut Self, &[Expr], &[Expr]),
    ) {
        self.each(&line.shape, |this, within| {
            let indices = this.hold_all(line.indices(within));
            let is_selected = this.scalar_at(mask, &indices);
            this.when(is_selected, |this| body(this, &indices, within));
        });
    }

    pub(super) fn reduction(&mut self, ty: Type, reduction: Reduction, arguments: Arguments<'a>) -> Array<'a> {
        use Reduction::*;
        let array = self.array(arguments.at(0));
        let mask = self.mask(arguments.get(2), &array.shape);
        let element = if ty.is_character() { array.element.clone() } else { self.plain_element(ty) };
        let (shape, register) = (array.shape.clone(), register_ty(ty));
        let greatest = fold::model::huge_integer(ty.kind().unwrap_or(1));
        let (name, operator, identity) = match (reduction, register) {
            (Sum, _) => ("SUM", Binary::Add, number(0, register)),
            (Count, _) => ("COUNT", Binary::Add, number(0, register)),
            (Norm2, _) => ("NORM2", Binary::Add, number(0, register)),
            (Product, _) => ("PRODUCT", Binary::Multiply, number(1, register)),
            (MaxVal, Ty::Real(kind)) => ("MAXVAL", Binary::MaxNumber, real(f64::NAN, kind)),
            (MinVal, Ty::Real(kind)) => ("MINVAL", Binary::MinNumber, real(f64::NAN, kind)),
            (MaxVal, _) => ("MAXVAL", Binary::Max, Expr::Int(-greatest - 1, register)),
            (MinVal, _) => ("MINVAL", Binary::Min, Expr::Int(greatest, register)),
            (Iall, _) => ("IALL", Binary::And, number(-1, register)),
            (Iany, _) => ("IANY", Binary::Or, number(0, register)),
            (Iparity, _) => ("IPARITY", Binary::Xor, number(0, register)),
            (All, _) => ("ALL", Binary::And, Expr::bool(true)),
            (Any, _) => ("ANY", Binary::Or, Expr::bool(false)),
            (Parity, _) => ("PARITY", Binary::Xor, Expr::bool(false)),
        };
        self.by_line(name, element, &shape, arguments.get(1), move |this, line| {
            if ty.is_character() {
                return this.extreme_of_strings(reduction == MaxVal, line, &array, &mask).into();
            }
            if let (Norm2, Ty::Real(kind)) = (reduction, register) {
                return Operand::Scalar(this.norm(line, &array, kind));
            }
            let result = this.combine(line, operator, identity.clone(), |this, indices| {
                let is_selected = this.scalar_at(&mask, indices);
                let value = |this: &mut Self| {
                    let value = this.scalar_at(&array, indices);
                    this.convert(register, value)
                };
                // An element that is left out is not computed, so it cannot trap.
                match array.source {
                    Source::Computed(_) => this.choose(is_selected, register, value, |_| identity.clone()),
                    Source::Stored(_) | Source::Defined(..) => is_selected.select(value(this), identity.clone()),
                }
            });
            let (Binary::MaxNumber | Binary::MinNumber, Ty::Real(kind)) = (operator, register) else {
                return Operand::Scalar(result);
            };
            // The result is a NaN if every element is one, and also if there is none.
            let if_nan = |this: &mut Self| {
                let has_any =
                    this.combine(line, Binary::Or, Expr::bool(false), |this, indices| this.scalar_at(&mask, indices));
                let empty = if reduction == MaxVal { real::huge(kind).unary(Unary::Negate) } else { real::huge(kind) };
                has_any.select(result.clone(), empty)
            };
            Operand::Scalar(this.choose(is_nan(&result), register, if_nan, |_| result.clone()))
        })
    }

    /// Scales the elements only when the plain sum of squares overflows or underflows.
    fn norm(&mut self, line: &Line, array: &Array<'a>, kind: u8) -> Expr {
        let root_of_squares = |this: &mut Self, scale: Option<Expr>| {
            let sum = this.combine(line, Binary::Add, real(0.0, kind), |this, indices| {
                let x = this.scalar_at(array, indices);
                let x = this.hold(scale.into_iter().fold(x, Expr::divide));
                x.clone() * x
            });
            (call(Math::Sqrt, [sum.clone()]), sum)
        };
        let (root, sum) = root_of_squares(self, None);
        let least = real::tiny(kind) * real::power_of_two(real::digits(kind), kind);
        let is_unsafe = sum.clone().less(least).or(real::huge(kind).less(sum));
        let scaled = |this: &mut Self| {
            let scale = this.combine(line, Binary::MaxNumber, real(0.0, kind), |this, indices| {
                abs(&this.scalar_at(array, indices))
            });
            let is_extreme = scale.clone().equals(real(0.0, kind)).or(real::huge(kind).less(scale.clone()));
            this.choose(
                is_extreme,
                Ty::Real(kind),
                |_| scale.clone(),
                |this| root_of_squares(this, Some(scale.clone())).0 * scale.clone(),
            )
        };
        self.choose(is_unsafe, Ty::Real(kind), scaled, |_| root)
    }

    fn extreme_of_strings(&mut self, is_max: bool, line: &Line, array: &Array<'a>, mask: &Array<'a>) -> View<'a> {
        let best = self.scalar_temporary(array.element.clone());
        self.fill_bytes(best.place.clone(), if is_max { 0 } else { u8::MAX }, best.bytes());
        self.each_selected(line, mask, |this, indices, _| {
            let string = this.view_at(array, indices);
            let is_better =
                this.compare_strings(if is_max { Relation::Greater } else { Relation::Less }, &string, &best);
            this.when(is_better, |this| this.store_string(&best, &string));
        });
        best
    }

    /// REDUCE, always in array element order.
    pub(super) fn general_reduction(&mut self, arguments: Arguments<'a>) -> Array<'a> {
        let (array, operation) = (self.array(arguments.at(0)), arguments.at(1));
        let mask = self.mask(arguments.get(3), &array.shape);
        let identity = arguments.get(4).map(|identity| self.optional_array(identity));
        let callee = match operation.kind {
            ExprKind::Procedure(_) => Callee::Direct,
            _ => Callee::Indirect(operation.clone()),
        };
        let (element, shape, ty) = (array.element.clone(), array.shape.clone(), array.ty());
        let interface = self.program.interface_of(operation).expect("the operation has an explicit interface");
        self.by_line("REDUCE", element, &shape, arguments.get(2), move |this, line| {
            let (total, is_empty) = (this.scalar_temporary(array.element.clone()), this.cell(Expr::bool(true)));
            this.each_selected(line, &mask, |this, indices, _| {
                let value = this.view_at(&array, indices);
                let accumulate = |this: &mut Self| {
                    let operands = vec![(ty, total.clone().into()), (ty, value.clone().into())];
                    let result =
                        this.call_with(callee.clone(), interface, operands).expect("the operation is a function");
                    this.release(&total);
                    this.initialize_element(&total, result, ty);
                };
                this.either(
                    is_empty.clone().load(),
                    |this| this.initialize_element(&total, value.clone().into(), ty),
                    accumulate,
                );
                this.store(is_empty.clone(), Expr::bool(false));
            });
            this.when(is_empty.load(), |this| {
                let has_identity = identity.as_ref().map_or(Expr::bool(false), |(_, presence)| presence.clone());
                this.fatal_if(!has_identity, "REDUCE has no element to reduce, and no IDENTITY", &[]);
                identity.iter().for_each(|(identity, _)| this.initialize_from(&total, identity));
            });
            this.owning(total).into()
        })
    }

    /// The sum of products, or for logicals whether any pair is true, over `count` pairs of elements.
    fn inner_product(&mut self, ty: Type, count: &Expr, pair: impl FnOnce(&mut Self, &Expr) -> [Expr; 2]) -> Expr {
        let line = Line::whole(std::slice::from_ref(count));
        let is_logical = matches!(ty, Type::Logical(_));
        self.combine(
            &line,
            if is_logical { Binary::Or } else { Binary::Add },
            number(0, register_ty(ty)),
            |this, indices| {
                let [x, y] = pair(this, &indices[0]);
                if is_logical { x.and(y) } else { this.multiply(x, y) }
            },
        )
    }

    pub(super) fn dot_product(&mut self, ty: Type, arguments: Arguments<'a>) -> Array<'a> {
        let (left, right) = (self.array(arguments.at(0)), self.array(arguments.at(1)));
        self.check_shape(arguments.at(1), &right.shape, &left.shape);
        let count = if right.shape[0].as_int().is_some() { &right.shape[0] } else { &left.shape[0] };
        let sum = self.inner_product(ty, count, |this, index| {
            let [mut x, y] = [&left, &right].map(|vector| this.scalar_at(vector, std::slice::from_ref(index)));
            if let Type::Complex(_) = ty {
                x = real::conjugate(this.hold(x));
            }
            [x, y]
        });
        self.uniform(ty, Vec::new(), sum)
    }

    pub(super) fn matmul(&mut self, ty: Type, arguments: Arguments<'a>) -> Array<'a> {
        let purpose = Purpose::Intrinsic("MATMUL");
        let [left, right] = [0, 1].map(|index| self.array(arguments.at(index)));
        let (inner, rows) = left.shape.split_last().expect("an operand is an array");
        let (inner, shape) = (inner.clone(), [rows, &right.shape[1..]].concat());
        let message = "Incorrect extent in argument B in MATMUL intrinsic in dimension 1: is {}, should be {}";
        if inner != right.shape[0] {
            self.fatal_if(
                inner.clone().differs(right.shape[0].clone()),
                message,
                &[right.shape[0].clone(), inner.clone()],
            );
        }
        if ty.is_numeric() {
            let [(left_id, _), (right_id, _)] = [&left, &right].map(|operand| self.define(operand, purpose));
            let (left_shape, right_shape) = (left.shape, right.shape);
            let kind =
                DefinitionKind::Matmul { left: left_id, left_shape, right: right_id, right_shape, ty: register_ty(ty) };
            let (id, object) = self.define_array(kind, purpose);
            return Array { element: self.plain_element(ty), shape, source: Source::Defined(id, object) };
        }
        let operands = Rc::new([left, right].map(|operand| self.shared(operand, purpose)));
        let product = Array::computed(self.plain_element(ty), shape, move |this, indices| {
            let [left, right] = &*operands;
            let (row, column) = indices.split_at(left.rank() - 1);
            Operand::Scalar(this.inner_product(ty, &inner, |this, index| {
                let index = std::slice::from_ref(index);
                [this.scalar_at(left, &[row, index].concat()), this.scalar_at(right, &[index, column].concat())]
            }))
        });
        self.shared(product, purpose)
    }
}
