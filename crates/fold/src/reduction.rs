//! Reductions, location functions and products of arrays.

use std::cmp::Ordering;

use hir::{ArrayFunction, Expr, Operator, Reduction, Type, Value};

use crate::constant::{self, Arguments, Constant, Scalar, complex, logical, string, zero};
use crate::math::precise;
use crate::numeric::displaces;
use crate::precise::number;
use crate::{Fold, Folder, Real, compare, fail, model};

/// The lines of elements that run along one dimension of an array, or the one line of all its elements.
pub(crate) struct Lines {
    /// The shape without that dimension.
    pub shape: Vec<usize>,
    pub length: usize,
    stride: usize,
}

impl Lines {
    pub fn new(shape: &[usize], dimension: Option<usize>) -> Lines {
        let Some(dimension) = dimension else {
            return Lines { shape: Vec::new(), length: shape.iter().product(), stride: 1 };
        };
        let (before, after) = (&shape[..dimension], &shape[dimension + 1..]);
        Lines { shape: [before, after].concat(), length: shape[dimension], stride: before.iter().product() }
    }

    pub fn offset(&self, line: usize, place: usize) -> usize {
        line % self.stride + (line / self.stride * self.length + place) * self.stride
    }

    /// The line that an offset is in, and its place there.
    pub fn locate(&self, offset: usize) -> (usize, usize) {
        (offset % self.stride + offset / self.stride / self.length * self.stride, offset / self.stride % self.length)
    }
}

/// The elements of a line that a mask selects, each with its place.
type Selected<'a> = Vec<(usize, Scalar<'a>)>;

impl Folder<'_> {
    /// Applies `reduce` to each line of the first argument. DIM is at `dim`, and MASK follows it.
    fn along<T>(
        &self,
        arguments: Arguments,
        dim: usize,
        reduce: impl Fn(Selected) -> Fold<T>,
    ) -> Fold<(Vec<usize>, Vec<T>)> {
        let (array, mask) = (arguments.constant(0)?, arguments.optional(dim + 1)?);
        self.afford(array.size() as u128)?;
        mask.iter().try_for_each(|mask| mask.conform(&array.shape))?;
        let lines = Lines::new(&array.shape, arguments.dimension(dim, array.shape.len())?);
        let results = (0..self.afford(constant::size_of(&lines.shape))?).map(|line| {
            let offsets = (0..lines.length).map(|place| (place, lines.offset(line, place)));
            let selected = offsets.filter(|&(_, offset)| mask.as_ref().is_none_or(|mask| mask.at(offset).is_true()));
            reduce(selected.map(|(place, offset)| (place, array.at(offset))).collect())
        });
        Ok((lines.shape.clone(), results.collect::<Fold<_>>()?))
    }

    pub(crate) fn reduction(&self, expr: &Expr, reduction: Reduction, arguments: Arguments) -> Fold<Expr> {
        let length = arguments.constant(0)?.length.unwrap_or(0) as usize;
        let (shape, values) =
            self.along(arguments, 1, |line| self.reduce(reduction, line.into_iter().map(|(_, x)| x), expr.ty, length))?;
        Ok(constant::array(expr, &shape, values))
    }

    fn reduce<'a>(
        &self,
        reduction: Reduction,
        mut line: impl Iterator<Item = Scalar<'a>>,
        ty: Type,
        length: usize,
    ) -> Fold<Value> {
        let kind = ty.kind().expect("the result has an intrinsic type");
        let combine = |operator, total: Value, x| self.binary(operator, Scalar { value: &total, ty }, x);
        Ok(match reduction {
            Reduction::Sum => line.try_fold(zero(ty), |total, x| combine(Operator::Add, total, x))?,
            Reduction::Product => {
                let one = self.convert(Scalar { value: &Value::Integer(1), ty: Type::Integer(4) }, ty)?;
                line.try_fold(one, |total, x| combine(Operator::Multiply, total, x))?
            }
            Reduction::MaxVal | Reduction::MinVal => {
                let wanted = if reduction == Reduction::MaxVal { Ordering::Greater } else { Ordering::Less };
                let best = line.reduce(|best, x| if displaces(x, best, wanted) { x } else { best });
                best.map_or_else(|| weakest(ty, length, wanted), |best| best.value.clone())
            }
            Reduction::Iall => Value::Integer(line.fold(-1, |bits, x| bits & x.integer())),
            Reduction::Iany => Value::Integer(line.fold(0, |bits, x| bits | x.integer())),
            Reduction::Iparity => Value::Integer(line.fold(0, |bits, x| bits ^ x.integer())),
            Reduction::Norm2 => {
                let squares = line.try_fold(number(0), |total, x| Ok(total + precise(x.real())?.square()))?;
                self.checked(squares.sqrt().round(kind).into(), ty, &[])?
            }
            Reduction::All => logical(line.all(Scalar::is_true)),
            Reduction::Any => logical(line.any(Scalar::is_true)),
            Reduction::Count => self.integer((line.filter(|x| x.is_true()).count() as i128, false), kind)?,
            Reduction::Parity => logical(line.filter(|x| x.is_true()).count() % 2 == 1),
        })
    }

    /// MAXLOC, MINLOC and FINDLOC.
    pub(crate) fn location(&self, expr: &Expr, function: ArrayFunction, arguments: Arguments) -> Fold<Expr> {
        let sought = (function == ArrayFunction::FindLoc).then(|| arguments.constant(1)).transpose()?;
        let dim = 1 + usize::from(sought.is_some());
        let back = arguments.integer(dim + 2)?.is_some_and(|back| back != 0);
        let wanted = if function == ArrayFunction::MaxLoc { Ordering::Greater } else { Ordering::Less };
        let (shape, places) = self.along(arguments, dim, |mut line| {
            if back {
                line.reverse();
            }
            let found = match &sought {
                Some(sought) => {
                    line.into_iter().find(|(_, x)| compare(x.value, sought.value, x.ty) == Some(Ordering::Equal))
                }
                None => {
                    line.into_iter().reduce(|best, next| if displaces(next.1, best.1, wanted) { next } else { best })
                }
            };
            Ok(found.map(|(place, _)| place))
        })?;
        let kind = expr.ty.kind().expect("a location is an integer");
        let position = |place: Option<usize>| self.integer((place.map_or(0, |place| place as i128 + 1), false), kind);
        if arguments.expr(dim).is_some() {
            return Ok(constant::array(expr, &shape, places.into_iter().map(position).collect::<Fold<_>>()?));
        }
        let shape = arguments.constant(0)?.shape;
        let subscript =
            |dimension| position(places[0].map(|offset| Lines::new(&shape, Some(dimension)).locate(offset).1));
        Ok(constant::array(expr, &[shape.len()], (0..shape.len()).map(subscript).collect::<Fold<_>>()?))
    }

    /// MATMUL, and DOT_PRODUCT as the product of two vectors.
    pub(crate) fn product(&self, expr: &Expr, left: &Constant, right: &Constant) -> Fold<Expr> {
        let (rows, inner) = left.shape.split_at(left.shape.len() - 1);
        let (other_inner, columns) = right.shape.split_at(1);
        if inner != other_inner {
            return fail(format!("the extents {} and {} of this product differ", inner[0], other_inner[0]));
        }
        let shape = [rows, columns].concat();
        self.afford(constant::size_of(&shape).saturating_mul(inner[0].max(1) as u128))?;
        let ty = expr.ty;
        let (times, plus) =
            if let Type::Logical(_) = ty { (Operator::And, Operator::Or) } else { (Operator::Multiply, Operator::Add) };
        let (height, inner) = (rows.iter().product::<usize>(), inner[0]);
        let element = |offset: usize| {
            (0..inner).try_fold(zero(ty), |total, place| {
                let x = left.at(offset % height + place * height);
                let x = if shape.is_empty() && matches!(ty, Type::Complex(_)) {
                    complex((x.complex().0, -x.complex().1))
                } else {
                    x.value.clone()
                };
                let term = self.binary(times, Scalar { value: &x, ty }, right.at(place + offset / height * inner))?;
                self.binary(plus, Scalar { value: &total, ty }, Scalar { value: &term, ty })
            })
        };
        Ok(constant::array(expr, &shape, (0..shape.iter().product()).map(element).collect::<Fold<_>>()?))
    }
}

/// MAXVAL or MINVAL of no elements.
fn weakest(ty: Type, length: usize, wanted: Ordering) -> Value {
    match ty {
        Type::Real(kind) => Real::huge(kind).with_sign(wanted.is_gt()).into(),
        Type::Character(kind) => string(std::iter::repeat_n(if wanted.is_gt() { 0 } else { u32::MAX }, length), kind),
        _ => {
            let huge = model::huge_integer(ty.kind().expect("the type is ordered"));
            Value::Integer(if wanted.is_gt() { -huge - 1 } else { huge })
        }
    }
}
