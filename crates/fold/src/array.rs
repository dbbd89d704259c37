//! The functions that rearrange the elements of arrays.

use hir::{ArrayFunction, Expr, Type, Value};

use crate::constant::{self, Arguments, BLANK, Constant, string, zero};
use crate::reduction::Lines;
use crate::{Fold, Folder, Stop, fail};

impl Folder<'_> {
    pub(crate) fn array_function(&self, expr: &Expr, function: ArrayFunction, arguments: Arguments) -> Fold<Expr> {
        let first = arguments.constant(0)?;
        match function {
            ArrayFunction::MaxLoc | ArrayFunction::MinLoc | ArrayFunction::FindLoc => {
                self.location(expr, function, arguments)
            }
            ArrayFunction::DotProduct | ArrayFunction::Matmul => self.product(expr, &first, &arguments.constant(1)?),
            ArrayFunction::Reduce => Err(Stop::NotConstant),
            ArrayFunction::Cshift => self.shift(expr, &first, arguments, None),
            ArrayFunction::Eoshift => {
                let filler = match first.ty {
                    Type::Character(kind) => {
                        string(std::iter::repeat_n(BLANK, first.length.unwrap_or(0) as usize), kind)
                    }
                    ty => zero(ty),
                };
                let filler = Constant { value: &filler, shape: Vec::new(), ..first };
                self.shift(expr, &first, arguments, Some(arguments.optional(2)?.unwrap_or(filler)))
            }
            ArrayFunction::Pack => self.pack(expr, &first, &arguments.constant(1)?, arguments.optional(2)?),
            ArrayFunction::Unpack => self.unpack(expr, &first, &arguments.constant(1)?, &arguments.constant(2)?),
            ArrayFunction::Reshape => self.reshape(expr, &first, arguments),
            ArrayFunction::Spread => {
                let dimension = arguments.dimension(1, first.shape.len() + 1)?.ok_or(Stop::NotConstant)?;
                let mut shape = first.shape.clone();
                shape.insert(dimension, arguments.constant(2)?.at(0).integer().clamp(0, i64::MAX.into()) as usize);
                if first.is_uniform() {
                    return Ok(constant::uniform(expr, &shape, first.get(0)));
                }
                let lines = Lines::new(&shape, Some(dimension));
                self.generate(expr, &shape, |offset| first.get(lines.locate(offset).0))
            }
            ArrayFunction::Transpose => {
                let (rows, columns) = (first.shape[0], first.shape[1]);
                self.generate(expr, &[columns, rows], |offset| first.get(offset / columns + offset % columns * rows))
            }
            ArrayFunction::Transfer => self.transfer(expr, arguments),
        }
    }

    fn generate(&self, expr: &Expr, shape: &[usize], element: impl FnMut(usize) -> Value) -> Fold<Expr> {
        Ok(constant::array(expr, shape, (0..self.afford(constant::size_of(shape))?).map(element).collect()))
    }

    /// EOSHIFT, or without a boundary CSHIFT.
    fn shift(&self, expr: &Expr, array: &Constant, arguments: Arguments, boundary: Option<Constant>) -> Fold<Expr> {
        let shifts = arguments.constant(1)?;
        let dimension = arguments.dimension(2 + usize::from(boundary.is_some()), array.shape.len())?;
        let lines = Lines::new(&array.shape, dimension.or(Some(0)));
        boundary.iter().chain([&shifts]).try_for_each(|operand| operand.conform(&lines.shape))?;
        let length = lines.length as i128;
        self.generate(expr, &array.shape, |offset| {
            let (line, place) = lines.locate(offset);
            let from = shifts.at(line).integer().saturating_add(place as i128);
            match &boundary {
                Some(boundary) if !(0..length).contains(&from) => boundary.get(line),
                _ => array.get(lines.offset(line, from.rem_euclid(length) as usize)),
            }
        })
    }

    fn pack(&self, expr: &Expr, array: &Constant, mask: &Constant, vector: Option<Constant>) -> Fold<Expr> {
        mask.conform(&array.shape)?;
        let selected = (0..self.afford(array.size() as u128)?).filter(|&offset| mask.at(offset).is_true());
        let mut values: Vec<Value> = selected.map(|offset| array.get(offset)).collect();
        if let Some(vector) = vector {
            if vector.size() < values.len() {
                return fail(format!("MASK selects {} elements, but VECTOR has only {}", values.len(), vector.size()));
            }
            values.extend((values.len()..self.afford(vector.size() as u128)?).map(|offset| vector.get(offset)));
        }
        Ok(constant::array(expr, &[values.len()], values))
    }

    fn unpack(&self, expr: &Expr, vector: &Constant, mask: &Constant, field: &Constant) -> Fold<Expr> {
        field.conform(&mask.shape)?;
        let selected = (0..self.afford(mask.size() as u128)?).filter(|&offset| mask.at(offset).is_true()).count();
        if vector.size() < selected {
            return fail(format!("MASK selects {selected} elements, but VECTOR has only {}", vector.size()));
        }
        let mut taken = 0;
        self.generate(expr, &mask.shape, |offset| {
            if !mask.at(offset).is_true() {
                return field.get(offset);
            }
            taken += 1;
            vector.get(taken - 1)
        })
    }

    fn reshape(&self, expr: &Expr, source: &Constant, arguments: Arguments) -> Fold<Expr> {
        let shape: Result<Vec<usize>, _> = arguments.constant(1)?.integers().into_iter().map(usize::try_from).collect();
        let Ok(shape) = shape else { return fail("an extent in SHAPE is negative") };
        let (pad, order) = (arguments.optional(2)?.filter(|pad| pad.size() > 0), arguments.optional(3)?);
        let (size, available) = (constant::size_of(&shape), source.size());
        if size > available as u128 && pad.is_none() {
            return fail(format!("SHAPE asks for {size} elements, but SOURCE has only {available}"));
        }
        if size == available as u128 && order.is_none() {
            return Ok(constant::shaped(expr, &shape, source.value.clone()));
        }
        let order = order.map_or_else(|| (1..=shape.len() as i128).collect(), |order| order.integers());
        if order.len() != shape.len() || !(1..=shape.len() as i128).all(|dimension| order.contains(&dimension)) {
            return fail(format!("ORDER must be a permutation of 1 to {}", shape.len()));
        }
        let lines: Vec<Lines> =
            order.iter().map(|&dimension| Lines::new(&shape, Some(dimension as usize - 1))).collect();
        self.generate(expr, &shape, |offset| {
            let from = lines.iter().rfold(0, |from, lines| from * lines.length + lines.locate(offset).1);
            match &pad {
                Some(pad) if from >= available => pad.get((from - available) % pad.size()),
                _ => source.get(from),
            }
        })
    }
}
