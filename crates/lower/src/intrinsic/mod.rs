//! Intrinsic procedures. An elemental one is written for scalars, and [`crate::array`] applies it to arrays.

mod bits;
mod ieee;
mod inquiry;
mod library;
mod locate;
mod math;
mod numeric;
mod reduce;
mod subroutine;
mod text;
mod transform;

use hir::{ArrayFunction, Bits, ExprKind, Ieee, Intrinsic, Numeric, Text};
use ir::{Expr, INDEX, Ty};

use crate::Lowerer;
use crate::array::Array;
use crate::view::{Operand, register_ty};

#[derive(Clone, Copy)]
struct Arguments<'a>(&'a [Option<hir::Expr>]);

impl<'a> Arguments<'a> {
    /// One that is required.
    fn at(self, index: usize) -> &'a hir::Expr {
        self.0[index].as_ref().expect("checking saw to the required arguments")
    }

    fn get(self, index: usize) -> Option<&'a hir::Expr> {
        self.0.get(index)?.as_ref().filter(|argument| argument.kind != ExprKind::Null)
    }

    fn given(self) -> impl Iterator<Item = &'a hir::Expr> {
        self.0.iter().flatten()
    }
}

pub fn is_elemental(intrinsic: &Intrinsic) -> bool {
    match intrinsic {
        Intrinsic::Math(_) | Intrinsic::Numeric(_) | Intrinsic::Bits(_) | Intrinsic::Ieee(_) => true,
        Intrinsic::Text(function) => !matches!(function, Text::Trim | Text::Repeat),
        Intrinsic::Reduce(_) | Intrinsic::Array(_) | Intrinsic::Inquiry(_) => false,
        Intrinsic::Subroutine(_) | Intrinsic::Library(_) => false,
    }
}

/// The arguments of an elemental function that are optional.
pub fn optional_arguments<'e>(intrinsic: &Intrinsic, arguments: &'e [Option<hir::Expr>]) -> &'e [Option<hir::Expr>] {
    let required = match intrinsic {
        Intrinsic::Numeric(Numeric::Cmplx) | Intrinsic::Ieee(Ieee::Rint) => 1,
        Intrinsic::Numeric(Numeric::Max | Numeric::Min | Numeric::OutOfRange) => 2,
        Intrinsic::Bits(Bits::Ishftc) | Intrinsic::Text(Text::Index | Text::Scan | Text::Verify) => 2,
        _ => arguments.len(),
    };
    &arguments[required..]
}

impl<'a> Lowerer<'a> {
    /// A function with a scalar result, or one of the library.
    pub fn intrinsic(
        &mut self,
        expr: &'a hir::Expr,
        intrinsic: &'a Intrinsic,
        arguments: &'a [Option<hir::Expr>],
    ) -> Operand<'a> {
        let arguments = Arguments(arguments);
        let result = match intrinsic {
            Intrinsic::Math(function) => Operand::Scalar(self.math(*function, arguments)),
            Intrinsic::Numeric(function) => self.numeric(expr, *function, arguments),
            Intrinsic::Bits(function) => Operand::Scalar(self.bits(*function, arguments, register_ty(expr.ty))),
            Intrinsic::Text(function) => self.text(expr, *function, arguments),
            Intrinsic::Ieee(function) => self.ieee(expr, *function, arguments),
            Intrinsic::Library(name) => self.library_function(expr, name, arguments),
            Intrinsic::Reduce(_) | Intrinsic::Array(_) | Intrinsic::Inquiry(_) => {
                let result = self.array_intrinsic(expr, intrinsic, arguments.0);
                result.stored().cloned().map_or_else(|| self.at(&result, &[]), Operand::from)
            }
            Intrinsic::Subroutine(_) => unreachable!("a subroutine is no expression"),
        };
        match result {
            Operand::Scalar(value) => Operand::Scalar(self.convert(register_ty(expr.ty), value)),
            stored => stored,
        }
    }

    /// A transformational or inquiry function. Its result may have no dimensions.
    pub fn array_intrinsic(
        &mut self,
        expr: &'a hir::Expr,
        intrinsic: &'a Intrinsic,
        arguments: &'a [Option<hir::Expr>],
    ) -> Array<'a> {
        use ArrayFunction::*;
        let arguments = Arguments(arguments);
        match intrinsic {
            Intrinsic::Reduce(reduction) => self.reduction(expr.ty, *reduction, arguments),
            Intrinsic::Inquiry(inquiry) => self.tolerating_unset(|this| this.inquiry(expr, *inquiry, arguments)),
            Intrinsic::Array(function) => match function {
                MaxLoc | MinLoc | FindLoc => self.locate(expr.ty, *function, arguments),
                DotProduct => self.dot_product(expr.ty, arguments),
                Matmul => self.matmul(expr.ty, arguments),
                Reduce => self.general_reduction(arguments),
                Cshift => self.cshift(arguments),
                Eoshift => self.eoshift(arguments),
                Pack => self.pack(arguments),
                Unpack => self.unpack_intrinsic(arguments),
                Reshape => self.reshape(expr, arguments),
                Spread => self.spread(arguments),
                Transpose => self.transpose(arguments),
                Transfer => self.transfer(expr, arguments),
            },
            _ => unreachable!("{intrinsic:?} is not transformational"),
        }
    }

    /// An optional scalar argument as a `ty`, or `default` if it is left out or turns out to be absent.
    fn optional(&mut self, argument: Option<&'a hir::Expr>, ty: Ty, default: Expr) -> Expr {
        let Some(argument) = argument else { return default };
        let operand = self.operand(argument);
        let presence = self.presence(argument, &operand).unwrap_or(Expr::bool(true));
        let given = |this: &mut Self| {
            let value = this.scalar_of(operand);
            this.convert(ty, value)
        };
        let value = self.choose(presence, ty, given, |_| default);
        self.hold(value)
    }

    fn may_be_absent(&self, argument: &hir::Expr) -> bool {
        self.is_optional_dummy(argument) || self.is_indirect_variable(argument)
    }

    /// An optional array argument, and whether it is present.
    fn optional_array(&mut self, argument: &'a hir::Expr) -> (Array<'a>, Expr) {
        if !self.may_be_absent(argument) {
            return (self.array(argument), Expr::bool(true));
        }
        let operand = self.operand(argument);
        let presence = self.presence(argument, &operand).unwrap_or(Expr::bool(true));
        let view = self.view_of(operand, argument.ty);
        (self.pin(view).into(), presence)
    }

    /// MASK=, which selects every element if it is absent.
    fn mask(&mut self, argument: Option<&'a hir::Expr>, shape: &[Expr]) -> Array<'a> {
        let Some(argument) = argument else { return self.uniform(hir::Type::Logical(1), Vec::new(), Expr::bool(true)) };
        let (mask, presence) = self.optional_array(argument);
        self.when(presence.clone(), |this| this.check_shape(argument, &mask.shape, shape));
        Array::computed(mask.element.clone(), mask.shape.clone(), move |this, indices| {
            Operand::Scalar(this.choose(
                presence.clone(),
                Ty::Bool,
                |this| this.scalar_at(&mask, indices),
                |_| Expr::bool(true),
            ))
        })
    }

    /// DIM=, which is 1 if it is absent.
    fn axis(&mut self, argument: Option<&'a hir::Expr>, rank: usize) -> Axis {
        if rank == 1 {
            return Axis(Expr::ZERO);
        }
        let number = self.optional(argument, INDEX, Expr::ONE);
        let is_outside = number.clone().less(Expr::ONE).or(Expr::size(rank as u64).less(number.clone()));
        self.fatal_if(
            is_outside,
            &format!("DIM is {{}}, and has to be from 1 to {rank}"),
            std::slice::from_ref(&number),
        );
        Axis(self.hold(number - Expr::ONE))
    }

    fn hold_all(&mut self, values: Vec<Expr>) -> Vec<Expr> {
        values.into_iter().map(|value| self.hold(value)).collect()
    }
}

/// A dimension, counted from 0, that may be known only at run time. When it is a constant, all of this folds away.
#[derive(Clone)]
struct Axis(Expr);

impl Axis {
    fn is(&self, dimension: usize) -> Expr {
        self.0.clone().equals(Expr::size(dimension as u64))
    }

    fn is_after(&self, dimension: usize) -> Expr {
        Expr::size(dimension as u64).less(self.0.clone())
    }

    fn pick(&self, values: &[Expr]) -> Expr {
        let (last, others) = values.split_last().expect("there is a dimension");
        others
            .iter()
            .enumerate()
            .fold(last.clone(), |other, (index, value)| self.is(index).select(value.clone(), other))
    }

    fn remove(&self, values: &[Expr]) -> Vec<Expr> {
        values
            .windows(2)
            .enumerate()
            .map(|(index, pair)| self.is_after(index).select(pair[0].clone(), pair[1].clone()))
            .collect()
    }

    fn insert(&self, values: &[Expr], new: &Expr) -> Vec<Expr> {
        let at = |index: Option<usize>| index.and_then(|index| values.get(index)).unwrap_or(new).clone();
        let entry = |index| {
            self.is(index).select(new.clone(), self.is_after(index).select(at(Some(index)), at(index.checked_sub(1))))
        };
        (0..=values.len()).map(entry).collect()
    }

    fn replace(&self, values: &[Expr], new: &Expr) -> Vec<Expr> {
        values.iter().enumerate().map(|(index, value)| self.is(index).select(new.clone(), value.clone())).collect()
    }
}
