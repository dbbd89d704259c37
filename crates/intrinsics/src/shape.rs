//! The shape and character length of a result, and the agreement of shapes that they need.

use hir::{ArrayFunction, Expr, Inquiry, Intrinsic, Numeric, Shape, Text, Type, Value, layout};

use crate::{Call, Checked};

const RANK_LIMIT: i64 = 15;

/// The shape of an elemental operation on operands that conform.
pub(crate) fn common(left: &Shape, right: &Shape) -> Shape {
    match (&left[..], &right[..]) {
        ([], _) => right.clone(),
        (_, []) => left.clone(),
        _ => left.iter().zip(right).map(|(left, right)| left.or(*right)).collect(),
    }
}

fn vector(extent: Option<i64>) -> Shape {
    Shape::from_slice(&[extent])
}

fn differ(left: Option<i64>, right: Option<i64>) -> bool {
    left.zip(right).is_some_and(|(left, right)| left != right)
}

fn size(shape: &Shape) -> Option<i64> {
    shape.iter().try_fold(1, |size: i64, extent| size.checked_mul((*extent)?))
}

fn extent_of(count: &Expr) -> Option<i64> {
    count.as_integer().and_then(|count| count.max(0).try_into().ok())
}

impl Call<'_> {
    /// Checks that an argument is absent, a scalar, or of the given shape.
    fn conform(&self, index: usize, shape: &Shape) -> Checked<()> {
        let Some(own) = self.optional(index).map(|value| &value.shape).filter(|own| !own.is_empty()) else {
            return Ok(());
        };
        if own.len() != shape.len() {
            return self.reject(index, format!("has rank {}, where rank {} is needed", own.len(), shape.len()));
        }
        match (1..).zip(own.iter().zip(shape)).find(|(_, (own, wanted))| differ(**own, **wanted)) {
            Some((dimension, (Some(own), Some(wanted)))) => {
                self.reject(index, format!("has extent {own} in dimension {dimension}, where {wanted} is needed"))
            }
            _ => Ok(()),
        }
    }

    pub fn elemental_shape(&self) -> Checked<Shape> {
        let mut shape = Shape::new();
        for (index, value) in self.arguments.iter().enumerate() {
            if !shape.is_empty() {
                self.conform(index, &shape)?;
            }
            shape = value.as_ref().map_or_else(|| shape.clone(), |value| common(&shape, &value.shape));
        }
        Ok(shape)
    }

    /// The shape of the first argument, less the dimension that argument `dim` names.
    fn without_dimension(&self, dim: usize) -> Checked<Shape> {
        let mut shape = self.at(0).shape.clone();
        self.demand_between(dim, 1, shape.len() as i128)?;
        match self.optional(dim).map_or(Some(1), Expr::as_integer) {
            Some(dim) => _ = shape.remove(dim as usize - 1),
            None => shape = Shape::from_elem(None, shape.len() - 1),
        }
        Ok(shape)
    }

    /// The shape of a reduction whose DIM is at `dim`, with MASK after it. Without DIM it is `whole`.
    fn reduced(&self, dim: usize, whole: Shape) -> Checked<Shape> {
        self.conform(dim + 1, &self.at(0).shape)?;
        if self.optional(dim).is_some() { self.without_dimension(dim) } else { Ok(whole) }
    }

    /// One element for each of `rank` dimensions, or a scalar if argument 1 is a DIM that is present.
    fn by_dimension(&self, rank: Option<usize>) -> Checked<Shape> {
        self.demand_between(1, 1, rank.map_or(RANK_LIMIT.into(), |rank| rank as i128))?;
        Ok(if self.optional(1).is_some() { Shape::new() } else { vector(rank.map(|rank| rank as i64)) })
    }

    pub fn result_shape(&self, intrinsic: &Intrinsic) -> Checked<Shape> {
        let rank = || (!self.context.program.is_assumed_rank(self.at(0))).then(|| self.at(0).rank());
        match intrinsic {
            _ if self.row.is_elemental() => self.elemental_shape(),
            Intrinsic::Reduce(_) => self.reduced(1, Shape::new()),
            Intrinsic::Array(function) => self.array_shape(*function),
            Intrinsic::Inquiry(Inquiry::Size) => self.by_dimension(rank()).map(|_| Shape::new()),
            Intrinsic::Inquiry(Inquiry::Shape | Inquiry::Lbound | Inquiry::Ubound) => self.by_dimension(rank()),
            Intrinsic::Inquiry(Inquiry::Lcobound | Inquiry::Ucobound | Inquiry::Coshape | Inquiry::ThisImage) => {
                self.by_dimension(Some(self.corank(0)?))
            }
            Intrinsic::Library(name) if name.starts_with("bessel") => {
                self.demand_between(0, 0, i32::MAX.into())?;
                self.demand_between(1, 0, i32::MAX.into())?;
                Ok(vector(
                    extent_of(self.at(0)).zip(extent_of(self.at(1))).map(|(first, last)| (last - first + 1).max(0)),
                ))
            }
            _ => Ok(Shape::new()),
        }
    }

    fn array_shape(&self, function: ArrayFunction) -> Checked<Shape> {
        let first = &self.at(0).shape;
        match function {
            ArrayFunction::MaxLoc | ArrayFunction::MinLoc => self.reduced(1, vector(Some(first.len() as i64))),
            ArrayFunction::FindLoc => self.reduced(2, vector(Some(first.len() as i64))),
            ArrayFunction::Reduce => self.reduced(2, Shape::new()),
            ArrayFunction::DotProduct => self.conform(1, first).map(|()| Shape::new()),
            ArrayFunction::Matmul => self.matmul_shape(),
            ArrayFunction::Cshift => self.conform(1, &self.without_dimension(2)?).map(|()| first.clone()),
            ArrayFunction::Eoshift => {
                let lines = self.without_dimension(3)?;
                self.conform(1, &lines).and_then(|()| self.conform(2, &lines)).map(|()| first.clone())
            }
            ArrayFunction::Pack => self
                .conform(1, first)
                .map(|()| vector(self.optional(2).and_then(|vector| self.if_surely_present(vector)?.shape[0]))),
            ArrayFunction::Unpack => self.conform(2, &self.at(1).shape).map(|()| self.at(1).shape.clone()),
            ArrayFunction::Reshape => self.reshape_shape(),
            ArrayFunction::Spread => {
                self.demand_between(1, 1, (first.len() as i64 + 1).min(RANK_LIMIT).into())?;
                let Some(dim) = self.at(1).as_integer() else { return Ok(Shape::from_elem(None, first.len() + 1)) };
                let mut shape = first.clone();
                shape.insert(dim as usize - 1, extent_of(self.at(2)));
                Ok(shape)
            }
            ArrayFunction::Transpose => Ok(first.iter().rev().copied().collect()),
            ArrayFunction::Transfer => Ok(match self.optional(2) {
                Some(size) => vector(extent_of(size)),
                None if self.at(1).rank() > 0 => vector(self.transfer_extent()),
                None => Shape::new(),
            }),
        }
    }

    /// The argument, unless it is an optional dummy of the caller.
    fn if_surely_present<'e>(&self, value: &'e Expr) -> Option<&'e Expr> {
        self.context
            .program
            .whole_object(value)
            .is_none_or(|object| !object.has(hir::Attributes::OPTIONAL))
            .then_some(value)
    }

    fn matmul_shape(&self) -> Checked<Shape> {
        let (left, right) = (&self.at(0).shape, &self.at(1).shape);
        if left.len() > 2 {
            return self.reject(0, "must have rank 1 or 2");
        }
        if right.len() > 2 || left.len() + right.len() == 2 {
            return self.reject(1, if left.len() == 1 { "must have rank 2" } else { "must have rank 1 or 2" });
        }
        let (rows, inner) = left.split_at(left.len() - 1);
        let wanted: Shape = inner.iter().chain(&right[1..]).copied().collect();
        self.conform(1, &wanted)?;
        Ok(rows.iter().chain(&right[1..]).copied().collect())
    }

    fn reshape_shape(&self) -> Checked<Shape> {
        let Some(rank @ 1..=RANK_LIMIT) = self.at(1).shape[0] else {
            return self.reject(1, format!("must have a constant size, from 1 to {RANK_LIMIT}"));
        };
        self.conform(3, &self.at(1).shape)?;
        let extent =
            |value: &Value| if let Value::Integer(extent) = *value { i64::try_from(extent).ok() } else { None };
        let shape: Shape = match self.at(1).as_constant() {
            Some(Value::Array(extents)) => extents.iter().map(extent).collect(),
            Some(Value::Splat(each)) => Shape::from_elem(extent(each), rank as usize),
            _ => Shape::from_elem(None, rank as usize),
        };
        if shape.iter().flatten().any(|&extent| extent < 0) {
            return self.reject(1, "cannot hold a negative extent");
        }
        match (size(&self.at(0).shape), size(&shape), self.optional(2)) {
            (Some(available), Some(wanted), None) if available < wanted => {
                self.reject(0, format!("has {available} elements, where {wanted} are needed"))
            }
            _ => Ok(shape),
        }
    }

    fn transfer_extent(&self) -> Option<i64> {
        let element_size = |value| layout::known_element_size(self.context.program, value);
        let bytes = element_size(self.at(0))?.checked_mul(size(&self.at(0).shape)? as u64)?;
        bytes.div_ceil(element_size(self.at(1)).filter(|&size| size > 0)?).try_into().ok()
    }

    pub fn result_length(&self, intrinsic: &Intrinsic, ty: Type) -> Checked<Option<i64>> {
        if !ty.is_character() {
            return Ok(None);
        }
        let length = |index: usize| self.optional(index)?.length;
        Ok(match intrinsic {
            Intrinsic::Text(Text::Char) => Some(1),
            Intrinsic::Text(Text::Trim) | Intrinsic::Library(_) => None,
            Intrinsic::Text(Text::Repeat) => {
                length(0).zip(extent_of(self.at(1))).and_then(|(length, copies)| length.checked_mul(copies))
            }
            Intrinsic::Array(ArrayFunction::Transfer) => length(1),
            Intrinsic::Numeric(Numeric::Max | Numeric::Min) => self
                .arguments
                .iter()
                .flatten()
                .try_fold(0, |longest, value| Some(self.if_surely_present(value)?.length?.max(longest))),
            // Every other string argument must have the length of the first.
            _ => match (1..self.arguments.len()).find(|&index| differ(length(0), length(index))) {
                Some(index) => return self.reject(index, "must have the length of the first argument"),
                None => length(0),
            },
        })
    }
}
