//! Elements, sections, substrings and components of constants (F2023 9.4, 9.5).

use hir::{Expr, ExprKind, Step, Subscript, Value};

use crate::constant::{self, Constant, Scalar};
use crate::constructor::trip_count;
use crate::{Fold, Folder, Stop, fail};

fn integer_or(expr: &Option<Box<Expr>>, default: i128) -> Fold<i128> {
    expr.as_ref().map_or(Some(default), |expr| expr.as_integer()).ok_or(Stop::NotConstant)
}

/// Fills in the length of a substring, or the extents of a section, that substitution has made known.
pub(crate) fn refine(expr: &mut Expr) {
    let known = |bound: &Option<Box<Expr>>| bound.as_ref()?.as_integer();
    match &expr.kind {
        ExprKind::Part(base, Step::Substring(first, last)) if expr.length.is_none() => {
            let last = if last.is_some() { known(last) } else { base.length.map(i128::from) };
            expr.length = integer_or(first, 1).ok().zip(last).map(|(first, last)| trip_count(first, last, 1) as i64);
        }
        ExprKind::Part(_, Step::Subscripts(subscripts)) => {
            let ranges = subscripts.iter().filter(|subscript| !matches!(subscript, Subscript::Index(_)));
            for (extent, range) in expr.shape.iter_mut().zip(ranges) {
                if let Subscript::Triplet { lower, upper, stride } = range
                    && let (Some(lower), Some(upper), Ok(stride @ (..=-1 | 1..))) =
                        (known(lower), known(upper), integer_or(stride, 1))
                {
                    *extent = Some(trip_count(lower, upper, stride) as i64);
                }
            }
        }
        _ => {}
    }
}

impl Folder<'_> {
    pub(crate) fn part(&self, expr: &Expr, base: &Expr, step: &Step) -> Fold<Expr> {
        match step {
            Step::Component(index) if base.rank() == 0 => self.component(expr, Constant::of(base)?.at(0), *index),
            Step::Component(index) => {
                constant::map(expr, base, |parent| scalar_value(&self.component(expr, parent, *index)?))
            }
            Step::Subscripts(subscripts) => match &base.kind {
                // `a(:)%b(2)`, in which `a(:)%b` alone has no meaning.
                ExprKind::Part(parents, Step::Component(index)) if parents.rank() > 0 => {
                    constant::map(expr, parents, |parent| {
                        scalar_value(&self.section(expr, &self.component(expr, parent, *index)?, subscripts)?)
                    })
                }
                _ => self.section(expr, base, subscripts),
            },
            Step::Substring(first, last) => substring(expr, base, first, last),
            Step::Real => constant::map(expr, base, |z| Ok(z.complex().0.into())),
            Step::Imaginary => constant::map(expr, base, |z| Ok(z.complex().1.into())),
            Step::Coindex(_) | Step::Parameter(_) => Err(Stop::NotConstant),
        }
    }

    fn component(&self, expr: &Expr, parent: Scalar, index: usize) -> Fold<Expr> {
        let (Value::Structure(values), Some(id)) = (parent.value, parent.ty.derived()) else {
            return Err(Stop::NotConstant);
        };
        let value = Constant::of(values[index].as_ref().ok_or(Stop::NotConstant)?)?;
        let bounds =
            self.program.types[id].components[index].object.shape.constant_bounds().ok_or(Stop::NotConstant)?;
        let (lowers, shape): (Vec<i64>, Vec<usize>) =
            bounds.iter().map(|&(lower, extent)| (lower, extent as usize)).unzip();
        let mut whole = match value.shape.is_empty() {
            true => constant::uniform(expr, &shape, value.value.clone()),
            false => constant::shaped(expr, &shape, value.value.clone()),
        };
        if lowers.iter().any(|&lower| lower != 1) {
            whole.kind = ExprKind::Rebased(Box::new(whole.clone()), lowers);
        }
        Ok(whole)
    }

    fn section(&self, expr: &Expr, base: &Expr, subscripts: &[Subscript]) -> Fold<Expr> {
        let array = Constant::of(base)?;
        let lower =
            |dimension: usize| if let ExprKind::Rebased(_, lowers) = &base.kind { lowers[dimension].into() } else { 1 };
        let mut shape = Vec::new();
        let mut indices = Vec::new();
        for (dimension, (subscript, &extent)) in subscripts.iter().zip(&array.shape).enumerate() {
            indices.push(self.indices(subscript, lower(dimension), extent)?);
            if !matches!(subscript, Subscript::Index(_)) {
                shape.push(indices[dimension].len());
            }
        }
        if shape.contains(&0) {
            return Ok(constant::array(expr, &shape, Vec::new()));
        }
        for (dimension, (indices, &extent)) in indices.iter().zip(&array.shape).enumerate() {
            let bounds = lower(dimension)..=lower(dimension) + extent as i128 - 1;
            if let Some(index) = indices.iter().find(|index| !bounds.contains(index)) {
                return fail(format!(
                    "subscript {index} is outside the bounds {}:{} of dimension {}",
                    bounds.start(),
                    bounds.end(),
                    dimension + 1
                ));
            }
        }
        if array.is_uniform() {
            return Ok(constant::uniform(expr, &shape, array.get(0)));
        }
        self.afford(constant::size_of(&shape))?;
        let mut offsets = vec![0];
        for (dimension, indices) in indices.iter().enumerate().rev() {
            let (extent, lower) = (array.shape[dimension], lower(dimension));
            offsets = offsets
                .iter()
                .flat_map(|outer| indices.iter().map(move |index| outer * extent + (index - lower) as usize))
                .collect();
        }
        Ok(constant::array(expr, &shape, offsets.into_iter().map(|offset| array.get(offset)).collect()))
    }

    fn indices(&self, subscript: &Subscript, first: i128, extent: usize) -> Fold<Vec<i128>> {
        match subscript {
            Subscript::Index(index) | Subscript::Vector(index) => Ok(Constant::of(index)?.integers()),
            Subscript::Triplet { lower, upper, stride } => {
                let (lower, upper) = (integer_or(lower, first)?, integer_or(upper, first + extent as i128 - 1)?);
                let stride = integer_or(stride, 1)?;
                if stride == 0 {
                    return fail("the stride of a section cannot be zero");
                }
                let count = self.afford(trip_count(lower, upper, stride) as u128)?;
                Ok((0..count as i128).map(|trip| lower + trip * stride).collect())
            }
        }
    }
}

fn scalar_value(expr: &Expr) -> Fold<Value> {
    expr.as_constant().filter(|_| expr.rank() == 0).cloned().ok_or(Stop::NotConstant)
}

fn substring(expr: &Expr, base: &Expr, first: &Option<Box<Expr>>, last: &Option<Box<Expr>>) -> Fold<Expr> {
    let length = Constant::of(base)?.length.ok_or(Stop::NotConstant)?.into();
    let (first, last) = (integer_or(first, 1)?, integer_or(last, length)?);
    let range = match first <= last {
        true if first < 1 || last > length => {
            return fail(format!("the substring {first}:{last} is outside a string of length {length}"));
        }
        true => first as usize - 1..last as usize,
        false => 0..0,
    };
    let result = constant::map(expr, base, |text| {
        let width = usize::from(text.kind());
        Ok(Value::Character(text.bytes()[range.start * width..range.end * width].into()))
    })?;
    Ok(Expr { length: Some(range.len() as i64), ..result })
}
