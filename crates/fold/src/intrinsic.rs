//! From an intrinsic function to the code that folds it.

use hir::{Expr, Ieee, Intrinsic, Kind, Numeric, Value};

use crate::constant::{self, Arguments, Scalar, Scalars, logical};
use crate::model::{self, INTEGER_KINDS};
use crate::{Fold, Folder, Stop, bits, math, numeric};

impl Folder<'_> {
    pub(crate) fn intrinsic(&self, expr: &Expr, intrinsic: &Intrinsic, arguments: Arguments) -> Fold<Expr> {
        let elemental = |function: &dyn Fn(Scalars) -> Fold<Value>| {
            constant::elemental(expr, &arguments.0.iter().map(Option::as_ref).collect::<Vec<_>>(), function)
        };
        match intrinsic {
            Intrinsic::Math(function) => elemental(&|scalars| self.math(*function, scalars, expr.ty)),
            Intrinsic::Numeric(Numeric::OutOfRange) => {
                let mold = arguments.expr(1).ok_or(Stop::NotConstant)?.ty;
                constant::elemental(expr, &[arguments.expr(0), arguments.expr(2)], |scalars| {
                    Ok(numeric::out_of_range(scalars.at(0), mold, scalars.optional(1).is_some_and(Scalar::is_true)))
                })
            }
            Intrinsic::Numeric(function) => elemental(&|scalars| self.numeric(*function, scalars, expr.ty)),
            Intrinsic::Bits(function) => elemental(&|scalars| bits::fold(*function, scalars, expr.ty)),
            Intrinsic::Text(function) => elemental(&|scalars| self.text(*function, scalars, expr.ty)),
            Intrinsic::Reduce(reduction) => self.reduction(expr, *reduction, arguments),
            Intrinsic::Array(function) => self.array_function(expr, *function, arguments),
            Intrinsic::Inquiry(inquiry) => self.inquiry(expr, *inquiry, arguments),
            Intrinsic::Ieee(Ieee::IsNan) => elemental(&|scalars| Ok(logical(scalars.at(0).real().is_nan()))),
            Intrinsic::Library(name) => self.library(expr, name, arguments),
            Intrinsic::Ieee(_) | Intrinsic::Subroutine(_) => Err(Stop::NotConstant),
        }
    }

    fn library(&self, expr: &Expr, name: &str, arguments: Arguments) -> Fold<Expr> {
        let first_integer_kind = |test: fn(Kind) -> i128| {
            let wanted = arguments.constant(0)?.at(0).integer();
            Ok(INTEGER_KINDS.iter().find(|&&kind| test(kind) >= wanted).map_or(-1, |&kind| kind.into()))
        };
        let kind = match name {
            "selected_int_kind" => first_integer_kind(|kind| model::integer_range(kind).into())?,
            "selected_logical_kind" => first_integer_kind(|kind| model::bit_size(kind).into())?,
            "selected_real_kind" => selected_real_kind(
                self.options.target.real_kinds,
                arguments.integer(0)?,
                arguments.integer(1)?,
                arguments.integer(2)?,
            ),
            "selected_char_kind" => {
                match &arguments.constant(0)?.at(0).bytes().trim_ascii_end().to_ascii_lowercase()[..] {
                    b"ascii" | b"default" => 1,
                    b"iso_10646" => 4,
                    _ => -1,
                }
            }
            "bessel_jn" | "bessel_yn" => {
                let (first, last) = (arguments.constant(0)?.at(0).integer(), arguments.constant(1)?.at(0).integer());
                let x = arguments.constant(2)?.at(0).real();
                let value = |order| self.checked(math::bessel(name == "bessel_jn", order, x)?.into(), expr.ty, &[]);
                let values: Vec<Value> = (first..=last).map(value).collect::<Fold<_>>()?;
                return Ok(constant::array(expr, &[values.len()], values));
            }
            _ => return Err(Stop::NotConstant),
        };
        Ok(constant::scalar(expr, Value::Integer(kind)))
    }
}

/// F2023 16.9.183.
fn selected_real_kind(kinds: &[Kind], precision: Option<i128>, range: Option<i128>, radix: Option<i128>) -> i128 {
    let has_precision = |&kind: &Kind| precision <= Some(model::real(kind).precision.into());
    let has_range = |&kind: &Kind| range <= Some(model::real(kind).range.into());
    if radix.is_some_and(|radix| radix != 2) {
        return -5;
    }
    match kinds.iter().find(|kind| has_precision(kind) && has_range(kind)) {
        Some(&kind) => kind.into(),
        None => -i128::from(!kinds.iter().any(has_precision)) - 2 * i128::from(!kinds.iter().any(has_range)),
    }
}
