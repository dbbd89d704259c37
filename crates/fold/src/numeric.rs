//! The elemental numeric functions, and those that take real numbers apart.

use std::cmp::Ordering;

use hir::{Numeric, Operator, Type, Value};
use rustc_apfloat::Round;

use crate::constant::{Scalar, Scalars, complex, logical, zero};
use crate::math::precise;
use crate::{Fold, Folder, Real, Stop, compare, fail, model, text};

/// Whether `candidate` displaces `best` in the search for an extreme. Any number displaces a NaN.
pub(crate) fn displaces(candidate: Scalar, best: Scalar, wanted: Ordering) -> bool {
    match compare(candidate.value, best.value, best.ty) {
        Some(order) => order == wanted,
        None => !candidate.real().is_nan(),
    }
}

impl Folder<'_> {
    pub(crate) fn numeric(&self, function: Numeric, arguments: Scalars, ty: Type) -> Fold<Value> {
        use Numeric::*;
        let x = arguments.at(0);
        let y = || arguments.at(1);
        let kind = || ty.kind().expect("the result has an intrinsic type");
        let is_integer = matches!(x.ty, Type::Integer(_));
        let result = match function {
            Merge => return Ok(if arguments.at(2).is_true() { x } else { y() }.value.clone()),
            Max | Min => {
                return Ok(extreme(arguments, if function == Max { Ordering::Greater } else { Ordering::Less }));
            }
            Abs => match x.ty {
                Type::Integer(kind) => self.integer(x.integer().overflowing_abs(), kind)?,
                Type::Real(_) => x.real().abs().into(),
                _ => precise(x.complex().0)?.hypot(&precise(x.complex().1)?).round(kind()).into(),
            },
            Aimag => x.complex().1.into(),
            Conjg => complex((x.complex().0, -x.complex().1)),
            Cmplx => complex((x.real(), y().real())),
            Aint => x.real().round(Round::TowardZero).convert(kind()).into(),
            Anint => x.real().round(Round::NearestTiesToAway).convert(kind()).into(),
            Nint => self.whole(x.real(), Round::NearestTiesToAway, kind())?,
            Ceiling => self.whole(x.real(), Round::TowardPositive, kind())?,
            Floor => self.whole(x.real(), Round::TowardNegative, kind())?,
            Dim if compare(x.value, y().value, ty).is_some_and(Ordering::is_le) => zero(ty),
            Dim => self.binary(Operator::Subtract, x, y())?,
            Mod | Modulo => remainder(x, y(), function == Modulo)?,
            Sign if is_integer && (x.integer() < 0) == (y().integer() < 0) => x.value.clone(),
            Sign if is_integer => self.negate(x)?,
            Sign => {
                x.real().with_sign(y().real().is_negative() && (self.options.sign_zero || !y().real().is_zero())).into()
            }
            Nearest if y().real().is_zero() => return fail("the direction of NEAREST cannot be zero"),
            Nearest => if y().real().is_negative() { -(-x.real()).next_up() } else { x.real().next_up() }.into(),
            Scale => x.real().scale(y().integer()).into(),
            Exponent | Fraction | RrSpacing | SetExponent | Spacing if !x.real().is_finite() => {
                return Err(Stop::NotConstant);
            }
            Exponent => Value::Integer(x.real().exponent().into()),
            Fraction => fraction(x.real()).into(),
            RrSpacing => fraction(x.real()).abs().scale(model::real(x.kind()).digits.into()).into(),
            SetExponent => fraction(x.real()).scale(y().integer()).into(),
            Spacing => spacing(x.real()).into(),
            OutOfRange => unreachable!("MOLD need not be a constant, so OUT_OF_RANGE is folded apart"),
        };
        self.checked(result, ty, &arguments.present().collect::<Vec<_>>())
    }
}

fn extreme(arguments: Scalars, wanted: Ordering) -> Value {
    let best =
        arguments.present().fold(arguments.at(0), |best, next| if displaces(next, best, wanted) { next } else { best });
    match best.ty {
        Type::Character(_) => {
            text::resized(best, arguments.present().map(|x| x.characters().len()).fold(0, usize::max))
        }
        _ => best.value.clone(),
    }
}

/// MOD, or with `is_floored` MODULO.
fn remainder(x: Scalar, divisor: Scalar, is_floored: bool) -> Fold<Value> {
    if let Type::Unsigned(_) = x.ty {
        return crate::unsigned::remainder(x, divisor);
    }
    if compare(divisor.value, &zero(x.ty), x.ty) == Some(Ordering::Equal) {
        return fail("division by zero");
    }
    if let Type::Integer(_) = x.ty {
        let (rest, divisor) = (x.integer().wrapping_rem(divisor.integer()), divisor.integer());
        return Ok(Value::Integer(if is_floored && rest != 0 && (rest < 0) != (divisor < 0) {
            rest + divisor
        } else {
            rest
        }));
    }
    let (rest, divisor) = (x.real().remainder(divisor.real()), divisor.real());
    Ok(Value::from(match is_floored && rest.is_negative() != divisor.is_negative() {
        true if rest.is_zero() => -rest,
        true => rest + divisor,
        false => rest,
    }))
}

fn fraction(x: Real) -> Real {
    x.scale((-x.exponent()).into())
}

fn spacing(x: Real) -> Real {
    let model = model::real(x.kind);
    if x.is_zero() {
        return Real::tiny(x.kind);
    }
    Real::from_integer(1, x.kind).scale((x.exponent() - model.digits).max(model.min_exponent - 1).into())
}

pub(crate) fn out_of_range(x: Scalar, mold: Type, rounds: bool) -> Value {
    let round = if rounds { Round::NearestTiesToAway } else { Round::TowardZero };
    logical(match (x.ty, mold) {
        (Type::Unsigned(_), _) | (_, Type::Unsigned(_)) => crate::unsigned::is_out_of_range(x, mold, round),
        (Type::Integer(_), Type::Integer(kind)) => model::wrap(x.integer(), kind) != x.integer(),
        (_, Type::Integer(kind)) => x.real().to_integer(round).is_none_or(|value| model::wrap(value, kind) != value),
        (Type::Real(_), Type::Real(kind)) => x.real().is_finite() && !x.real().convert(kind).is_finite(),
        _ => false,
    })
}
