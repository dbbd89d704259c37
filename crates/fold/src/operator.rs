//! Intrinsic operators (F2023 10.1.5) and conversions, on scalars.

use std::cmp::Ordering;

use hir::{Kind, Operator, Relation, Type, Value};
use rustc_apfloat::Round;

use crate::constant::{BLANK, Scalar, complex, logical, string};
use crate::math::{precise, precise_complex};
use crate::precise::Complex;
use crate::{Fold, Folder, Real, Stop, fail, model};

/// The order of two scalars of type `ty`. Complex numbers are equal or unordered, and a shorter string is padded.
pub fn compare(left: &Value, right: &Value, ty: Type) -> Option<Ordering> {
    let (left, right) = (Scalar { value: left, ty }, Scalar { value: right, ty });
    match ty {
        Type::Integer(_) => Some(left.integer().cmp(&right.integer())),
        Type::Unsigned(_) => Some(crate::unsigned::magnitude(left).cmp(&crate::unsigned::magnitude(right))),
        Type::Logical(_) => Some(left.is_true().cmp(&right.is_true())),
        Type::Real(_) => left.real().compare(right.real()),
        Type::Complex(_) => {
            let (left, right) = (left.complex(), right.complex());
            (left.0.compare(right.0)?.is_eq() && left.1.compare(right.1)?.is_eq()).then_some(Ordering::Equal)
        }
        Type::Character(_) => {
            let (mut left, mut right) = (left.characters(), right.characters());
            let length = left.len().max(right.len());
            left.resize(length, BLANK);
            right.resize(length, BLANK);
            Some(left.cmp(&right))
        }
        Type::Derived(_) | Type::Class(_) | Type::Unlimited | Type::Assumed | Type::Procedure => None,
    }
}

fn holds(relation: Relation, order: Option<Ordering>) -> bool {
    let Some(order) = order else { return relation == Relation::NotEqual };
    match relation {
        Relation::Equal => order.is_eq(),
        Relation::NotEqual => order.is_ne(),
        Relation::Less => order.is_lt(),
        Relation::LessEqual => order.is_le(),
        Relation::Greater => order.is_gt(),
        Relation::GreaterEqual => order.is_ge(),
    }
}

fn is_finite(scalar: Scalar) -> bool {
    !matches!(scalar.ty, Type::Real(_) | Type::Complex(_))
        || (scalar.complex().0.is_finite() && scalar.complex().1.is_finite())
}

impl Folder<'_> {
    /// An integer result, as `overflowing_add` and its kin give it.
    pub(crate) fn integer(&self, (value, overflowed): (i128, bool), kind: Kind) -> Fold<Value> {
        let wrapped = model::wrap(value, kind);
        if self.options.range_check && (overflowed || wrapped != value) {
            return fail(format!("this constant expression overflows INTEGER({kind})"));
        }
        Ok(Value::Integer(wrapped))
    }

    /// Refuses an infinity or a NaN that finite operands have made.
    pub(crate) fn checked(&self, value: Value, ty: Type, operands: &[Scalar]) -> Fold<Value> {
        let result = Scalar { value: &value, ty };
        if !self.options.range_check || is_finite(result) || !operands.iter().copied().all(is_finite) {
            Ok(value)
        } else if result.complex().0.is_nan() || result.complex().1.is_nan() {
            fail("this constant expression has no value: an operand is outside the domain of its operation")
        } else {
            fail(format!("this constant expression overflows REAL({})", result.kind()))
        }
    }

    pub(crate) fn negate(&self, x: Scalar) -> Fold<Value> {
        Ok(match x.ty {
            Type::Integer(kind) => self.integer(x.integer().overflowing_neg(), kind)?,
            Type::Unsigned(kind) => Value::Integer(model::wrap(x.integer().wrapping_neg(), kind)),
            Type::Real(_) => (-x.real()).into(),
            _ => complex((-x.complex().0, -x.complex().1)),
        })
    }

    pub(crate) fn binary(&self, operator: Operator, left: Scalar, right: Scalar) -> Fold<Value> {
        Ok(match operator {
            Operator::Concatenate => {
                self.afford(
                    ((left.bytes().len() + right.bytes().len()) / usize::from(left.ty.kind().unwrap_or(1))) as u128,
                )?;
                Value::Character([left.bytes(), right.bytes()].concat().into())
            }
            Operator::Compare(relation) => logical(holds(relation, compare(left.value, right.value, left.ty))),
            Operator::And => logical(left.is_true() && right.is_true()),
            Operator::Or => logical(left.is_true() || right.is_true()),
            Operator::Equivalent => logical(left.is_true() == right.is_true()),
            Operator::NotEquivalent => logical(left.is_true() != right.is_true()),
            Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide | Operator::Power => {
                if let Type::Unsigned(_) = left.ty {
                    return crate::unsigned::arithmetic(operator, left, right);
                }
                if let Type::Integer(kind) = left.ty {
                    return self.integer(integer_arithmetic(operator, left.integer(), right.integer())?, kind);
                }
                if operator == Operator::Divide
                    && self.options.range_check
                    && right.complex().0.is_zero()
                    && right.complex().1.is_zero()
                {
                    return fail("division by zero");
                }
                let result = match left.ty {
                    Type::Real(_) => real_arithmetic(operator, left.real(), right)?.into(),
                    _ => complex(complex_arithmetic(operator, left.complex(), right)?),
                };
                self.checked(result, left.ty, &[left, right])?
            }
        })
    }

    pub(crate) fn convert(&self, x: Scalar, ty: Type) -> Fold<Value> {
        let result = match (x.ty, ty) {
            _ if x.ty == ty => x.value.clone(),
            (Type::Unsigned(_), _) | (_, Type::Unsigned(_)) => crate::unsigned::convert(x, ty)?,
            (Type::Integer(_), Type::Integer(kind)) => self.integer((x.integer(), false), kind)?,
            (Type::Logical(_), Type::Integer(_)) => Value::Integer(x.is_true().into()),
            (Type::Integer(_) | Type::Logical(_), Type::Logical(_)) => logical(x.is_true()),
            (Type::Integer(_), Type::Real(kind)) => Real::from_integer(x.integer(), kind).into(),
            (Type::Integer(_), Type::Complex(kind)) => Value::Complex(Real::from_integer(x.integer(), kind).bits, 0),
            (Type::Real(_) | Type::Complex(_), Type::Integer(kind)) => self.whole(x.real(), Round::TowardZero, kind)?,
            (Type::Real(_) | Type::Complex(_), Type::Real(kind)) => x.real().convert(kind).into(),
            (Type::Real(_) | Type::Complex(_), Type::Complex(kind)) => {
                complex((x.complex().0.convert(kind), x.complex().1.convert(kind)))
            }
            (Type::Character(_), Type::Character(kind)) => string(
                x.characters().into_iter().map(|code| if kind == 1 && code > 255 { b'?'.into() } else { code }),
                kind,
            ),
            _ => return Err(Stop::NotConstant),
        };
        self.checked(result, ty, &[x])
    }

    /// Rounds a real to an integer.
    pub(crate) fn whole(&self, x: Real, round: Round, kind: Kind) -> Fold<Value> {
        self.integer(x.to_integer(round).map_or((0, true), |value| (value, false)), kind)
    }
}

fn integer_arithmetic(operator: Operator, left: i128, right: i128) -> Fold<(i128, bool)> {
    Ok(match operator {
        Operator::Add => left.overflowing_add(right),
        Operator::Subtract => left.overflowing_sub(right),
        Operator::Multiply => left.overflowing_mul(right),
        Operator::Divide if right == 0 => return fail("division by zero"),
        Operator::Divide => left.overflowing_div(right),
        _ if left == 0 && right < 0 => return fail("zero is raised to a negative power"),
        _ if left.unsigned_abs() == 1 => (if right % 2 == 0 { 1 } else { left }, false),
        _ if right < 0 => (0, false),
        _ => left.overflowing_pow(right.try_into().unwrap_or(u32::MAX)),
    })
}

fn real_arithmetic(operator: Operator, left: Real, right: Scalar) -> Fold<Real> {
    Ok(match operator {
        Operator::Add => left + right.real(),
        Operator::Subtract => left - right.real(),
        Operator::Multiply => left * right.real(),
        Operator::Divide => left / right.real(),
        _ => real_power(left, right)?,
    })
}

/// The exponent, if it is an integer or a real with a whole value of modest size.
fn whole_exponent(exponent: Scalar) -> Option<i128> {
    if let Type::Integer(_) = exponent.ty {
        return Some(exponent.integer());
    }
    let (re, im) = exponent.complex();
    let is_whole = im.is_zero() && re.compare(re.round(Round::TowardZero))?.is_eq();
    re.to_integer(Round::TowardZero).filter(|_| is_whole)
}

fn real_power(base: Real, exponent: Scalar) -> Fold<Real> {
    let kind = base.kind;
    let magnitude = precise(base.abs())?;
    let whole = whole_exponent(exponent);
    let is_reciprocal = whole.map_or_else(|| exponent.real().is_negative(), |whole| whole < 0);
    let result = match whole {
        None if base.is_negative() && !base.is_zero() => Real::nan(kind),
        _ if base.is_zero() && whole != Some(0) => {
            if is_reciprocal {
                Real::infinity(kind)
            } else {
                base
            }
        }
        Some(whole) if whole.unsigned_abs() < 1 << 15 => Complex::from(magnitude).power(whole).re.round(kind),
        Some(whole) => (magnitude.ln() * crate::precise::number(whole)).exp().round(kind),
        None => (magnitude.ln() * precise(exponent.real())?).exp().round(kind),
    };
    Ok(result.with_sign(base.is_negative() && whole.is_some_and(|whole| whole % 2 != 0)))
}

fn complex_arithmetic(operator: Operator, (a, b): (Real, Real), right: Scalar) -> Fold<(Real, Real)> {
    if operator == Operator::Power {
        let base = precise_complex((a, b))?;
        let result = match whole_exponent(right) {
            Some(whole) => base.power(whole),
            None if base.is_zero() => base,
            None => base.ln().times(&precise_complex(right.complex())?).exp(),
        };
        return Ok(result.round(a.kind));
    }
    let (c, d) = right.complex();
    Ok(match operator {
        Operator::Add => (a + c, b + d),
        Operator::Subtract => (a - c, b - d),
        Operator::Multiply => (a * c - b * d, a * d + b * c),
        // As at run time, where the ratio of the parts is 0/0.
        _ if c.is_zero() && d.is_zero() => (Real::nan(a.kind), Real::nan(a.kind)),
        _ => precise_complex((a, b))?.over(&precise_complex((c, d))?).round(a.kind),
    })
}
