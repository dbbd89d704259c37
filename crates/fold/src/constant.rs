//! Typed views of constants, and the application of scalar functions to arrays.

use std::sync::Arc;

use hir::{Expr, ExprKind, Kind, Type, Value};

use crate::{Fold, Real, Stop, fail};

pub(crate) const BLANK: u32 = b' ' as u32;

/// One element. Asking for a value of another type than its own is a fault of the compiler.
#[derive(Clone, Copy)]
pub(crate) struct Scalar<'a> {
    pub value: &'a Value,
    pub ty: Type,
}

impl<'a> Scalar<'a> {
    pub fn kind(self) -> Kind {
        self.ty.kind().expect("the operand has an intrinsic type")
    }

    pub fn integer(self) -> i128 {
        let (Value::Integer(value) | Value::Logical(value)) = self.value else {
            unreachable!("the operand is an integer")
        };
        *value
    }

    pub fn is_true(self) -> bool {
        self.integer() != 0
    }

    pub fn real(self) -> Real {
        self.complex().0
    }

    /// The parts of a complex number, or a real one and zero.
    pub fn complex(self) -> (Real, Real) {
        let (re, im) = match *self.value {
            Value::Real(re) => (re, 0),
            Value::Complex(re, im) => (re, im),
            _ => unreachable!("the operand is real or complex"),
        };
        (Real { kind: self.kind(), bits: re }, Real { kind: self.kind(), bits: im })
    }

    pub fn bytes(self) -> &'a [u8] {
        let Value::Character(bytes) = self.value else { unreachable!("the operand is a string") };
        bytes
    }

    pub fn characters(self) -> Vec<u32> {
        let code = |bytes: &[u8]| bytes.iter().rfold(0, |code, &byte| code << 8 | u32::from(byte));
        self.bytes().chunks(self.kind().into()).map(code).collect()
    }
}

pub(crate) fn logical(value: bool) -> Value {
    Value::Logical(value.into())
}

pub(crate) fn complex((re, im): (Real, Real)) -> Value {
    Value::Complex(re.bits, im.bits)
}

pub(crate) fn string(characters: impl IntoIterator<Item = u32>, kind: Kind) -> Value {
    Value::Character(characters.into_iter().flat_map(|code| code.to_le_bytes().into_iter().take(kind.into())).collect())
}

/// Zero, false, or the empty string.
pub(crate) fn zero(ty: Type) -> Value {
    match ty {
        Type::Real(_) => Value::Real(0),
        Type::Complex(_) => Value::Complex(0, 0),
        Type::Logical(_) => Value::Logical(0),
        Type::Character(_) => Value::Character(Arc::new([])),
        _ => Value::Integer(0),
    }
}

/// A constant of any rank.
#[derive(Clone)]
pub(crate) struct Constant<'a> {
    pub value: &'a Value,
    pub ty: Type,
    pub shape: Vec<usize>,
    pub length: Option<i64>,
}

impl<'a> Constant<'a> {
    pub fn of(expr: &'a Expr) -> Fold<Constant<'a>> {
        let value = expr.as_constant().ok_or(Stop::NotConstant)?;
        let shape = expr.shape.iter().map(|extent| extent.map(|extent| extent as usize)).collect::<Option<_>>();
        Ok(Constant { value, ty: expr.ty, shape: shape.ok_or(Stop::NotConstant)?, length: expr.length })
    }

    pub fn size(&self) -> usize {
        size_of(&self.shape).try_into().unwrap_or(usize::MAX)
    }

    /// Whether one value stands for every element.
    pub fn is_uniform(&self) -> bool {
        !matches!(self.value, Value::Array(_))
    }

    /// The element at an offset in array element order. A scalar is at every offset.
    pub fn at(&self, offset: usize) -> Scalar<'a> {
        let value = match self.value {
            Value::Array(values) => &values[offset],
            Value::Splat(value) => value,
            scalar => scalar,
        };
        Scalar { value, ty: self.ty }
    }

    pub fn get(&self, offset: usize) -> Value {
        self.at(offset).value.clone()
    }

    pub fn integers(&self) -> Vec<i128> {
        (0..self.size()).map(|offset| self.at(offset).integer()).collect()
    }

    /// Fails unless this is a scalar or has the given shape.
    pub fn conform(&self, shape: &[usize]) -> Fold<()> {
        if self.shape.is_empty() || self.shape == shape {
            return Ok(());
        }
        fail(format!("the shapes {:?} and {shape:?} do not conform", self.shape))
    }
}

pub(crate) fn size_of(shape: &[usize]) -> u128 {
    shape.iter().fold(1, |size: u128, &extent| size.saturating_mul(extent as u128))
}

/// The arguments of an intrinsic.
#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a>(pub &'a [Option<Expr>]);

impl<'a> Arguments<'a> {
    pub fn expr(self, index: usize) -> Option<&'a Expr> {
        self.0.get(index)?.as_ref()
    }

    pub fn constant(self, index: usize) -> Fold<Constant<'a>> {
        self.optional(index)?.ok_or(Stop::NotConstant)
    }

    pub fn optional(self, index: usize) -> Fold<Option<Constant<'a>>> {
        self.expr(index).map(Constant::of).transpose()
    }

    pub fn integer(self, index: usize) -> Fold<Option<i128>> {
        Ok(self.optional(index)?.map(|constant| constant.at(0).integer()))
    }

    /// A DIM argument, counted from zero.
    pub fn dimension(self, index: usize, rank: usize) -> Fold<Option<usize>> {
        match self.integer(index)? {
            Some(dim) if dim < 1 || dim > rank as i128 => {
                fail(format!("DIM is {dim}, but must be between 1 and {rank}"))
            }
            dim => Ok(dim.map(|dim| dim as usize - 1)),
        }
    }
}

/// One element of each operand of an elemental operation.
#[derive(Clone, Copy)]
pub(crate) struct Scalars<'a> {
    operands: &'a [Option<Constant<'a>>],
    offset: usize,
}

impl<'a> Scalars<'a> {
    pub fn optional(self, index: usize) -> Option<Scalar<'a>> {
        Some(self.operands.get(index)?.as_ref()?.at(self.offset))
    }

    pub fn at(self, index: usize) -> Scalar<'a> {
        self.optional(index).expect("a required argument is present")
    }

    pub fn present(self) -> impl Iterator<Item = Scalar<'a>> {
        (0..self.operands.len()).filter_map(move |index| self.optional(index))
    }
}

/// A constant with the type and place of `model`.
pub(crate) fn shaped(model: &Expr, shape: &[usize], value: Value) -> Expr {
    let first = match &value {
        Value::Array(values) => values.first(),
        Value::Splat(value) => Some(&**value),
        scalar => Some(scalar),
    };
    let length = match (model.ty, first) {
        (Type::Character(kind), Some(Value::Character(bytes))) => Some(bytes.len() as i64 / i64::from(kind)),
        (Type::Character(_), _) => model.length.or(Some(0)),
        _ => None,
    };
    let shape = shape.iter().map(|&extent| Some(extent as i64)).collect();
    Expr { kind: ExprKind::Constant(value), ty: model.ty, shape, length, span: model.span }
}

pub(crate) fn scalar(model: &Expr, value: Value) -> Expr {
    shaped(model, &[], value)
}

/// A constant from its elements. With an empty shape it is a scalar.
pub(crate) fn array(model: &Expr, shape: &[usize], mut values: Vec<Value>) -> Expr {
    shaped(model, shape, if shape.is_empty() { values.remove(0) } else { Value::Array(values.into()) })
}

/// A constant whose elements are all `value`.
pub(crate) fn uniform(model: &Expr, shape: &[usize], value: Value) -> Expr {
    shaped(model, shape, if shape.is_empty() { value } else { Value::Splat(Arc::new(value)) })
}

/// The value of `operand`, without any lower bounds of its own.
pub(crate) fn value_of(model: &Expr, operand: &Expr) -> Fold<Expr> {
    let constant = Constant::of(operand)?;
    Ok(Expr { length: operand.length, ..shaped(model, &constant.shape, constant.value.clone()) })
}

/// `value`, with any lower bounds that `operand` has of its own. An implicit conversion passes them on.
pub(crate) fn with_bounds_of(operand: &Expr, mut value: Expr) -> Expr {
    if let ExprKind::Rebased(_, lowers) = &operand.kind {
        value.kind = ExprKind::Rebased(Box::new(value.clone()), lowers.clone());
    }
    value
}

pub(crate) fn map(model: &Expr, operand: &Expr, function: impl Fn(Scalar) -> Fold<Value>) -> Fold<Expr> {
    elemental(model, &[Some(operand)], |scalars| function(scalars.at(0)))
}

pub(crate) fn elemental(
    model: &Expr,
    operands: &[Option<&Expr>],
    function: impl Fn(Scalars) -> Fold<Value>,
) -> Fold<Expr> {
    if operands.iter().flatten().any(|operand| operand.as_constant().is_none()) {
        return Err(Stop::NotConstant);
    }
    let operands = &operands.iter().map(|operand| operand.map(Constant::of).transpose()).collect::<Fold<Vec<_>>>()?;
    let present = || operands.iter().flatten();
    let shape = present().map(|operand| &operand.shape[..]).find(|shape| !shape.is_empty()).unwrap_or_default();
    present().try_for_each(|operand| operand.conform(shape))?;
    let size = size_of(shape) as usize;
    if size > 0 && present().all(Constant::is_uniform) {
        return Ok(uniform(model, shape, function(Scalars { operands, offset: 0 })?));
    }
    Ok(array(model, shape, (0..size).map(|offset| function(Scalars { operands, offset })).collect::<Fold<_>>()?))
}
