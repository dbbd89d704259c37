//! Constants, and the specification expressions that give a function's result its shape and length.

use std::sync::Arc;

use hir::{ArraySpec, Expr, ExprKind, Inquiry, Intrinsic, Numeric, Object, Operator, Text, Type, Value};
use source::Span;

use super::File;
use super::entity::variable_id;
use super::symbol::{Declaration, Number, TypeSpec};
use super::text::{List, Obstacle, Read, UNKNOWN_FORM};

const TOO_COMPLEX: Obstacle = "a bound or a length of it has an expression that oxfort does not import";

fn scalar(kind: ExprKind, ty: Type) -> Expr {
    Expr::scalar(kind, ty, Span::default())
}

fn converted(operand: Expr, ty: Type) -> Expr {
    if operand.ty == ty { operand } else { scalar(ExprKind::Convert(Box::new(operand)), ty) }
}

/// An expression with the type, length and shape of a declaration.
fn declared(kind: ExprKind, object: &Object) -> Expr {
    let shape = match object.shape.constant_bounds() {
        Some(bounds) => bounds.iter().map(|&(_, extent)| Some(extent)).collect(),
        None => smallvec::smallvec![None; object.rank()],
    };
    Expr { shape, length: object.constant_length(), ..scalar(kind, object.ty) }
}

/// gfortran writes `-0.18@1` for -0x0.18 times 16 to the power 1.
fn real_bits(text: &str, kind: hir::Kind) -> Read<u128> {
    let (sign, magnitude) = text.split_at(usize::from(text.starts_with('-')));
    let magnitude = match magnitude.split_once('@').ok_or(UNKNOWN_FORM)? {
        ("", "Inf@") => "inf".to_owned(),
        ("", "NaN@") => "nan".to_owned(),
        (digits, exponent) => format!("0x{digits}p{}", 4 * i64::from(exponent.parse::<i32>().or(Err(UNKNOWN_FORM))?)),
    };
    Ok(fold::Real::from_hexadecimal(&format!("{sign}{magnitude}"), kind).ok_or(UNKNOWN_FORM)?.bits)
}

impl File {
    pub(super) fn named_constant(&self, declaration: &Declaration) -> Read<Expr> {
        let object = self.object(declaration)?;
        let value = self.initial_value(declaration.value.ok_or(UNKNOWN_FORM)?, &object)?.ok_or(UNKNOWN_FORM)?;
        let lowers: Vec<_> = object.shape.constant_bounds().ok_or(UNKNOWN_FORM)?.iter().map(|it| it.0).collect();
        let is_plain = lowers.iter().all(|&lower| lower == 1);
        Ok(if is_plain { value } else { declared(ExprKind::Rebased(Box::new(value), lowers), &object) })
    }

    /// The constant that an object starts as. `None` if it has no value, or is unallocated.
    pub(super) fn initial_value(&self, list: List, object: &Object) -> Read<Option<Expr>> {
        if list.is_empty() || object.is_allocatable() {
            return Ok(None);
        }
        if object.is_pointer() {
            let is_null = { list }.word()? == "NULL";
            return if is_null { Ok(Some(declared(ExprKind::Null, object))) } else { Err("it has an initial target") };
        }
        let value = match self.value(list, object)? {
            value @ Value::Array(_) => value,
            value if object.rank() > 0 => Value::Splat(Arc::new(value)),
            value => value,
        };
        Ok(Some(declared(ExprKind::Constant(value), object)))
    }

    fn value(&self, mut list: List, object: &Object) -> Read<Value> {
        let (form, spec) = (list.word()?, TypeSpec::read(list.list()?)?);
        list.skip(1)?;
        Ok(match (form, object.ty) {
            ("ARRAY", _) => Value::Array(list.list()?.each(|items| self.value(items.list()?.list()?, object))?.into()),
            ("STRUCTURE", Type::Derived(_)) => {
                let (components, items) = (self.symbol(spec.kind)?.components()?, list.list()?.each(List::list)?);
                let part = |((component, _), mut item): (&(Declaration, bool), List)| match item.list()? {
                    null if null.has("NULL") && component.is_procedure() => {
                        Ok(Some(scalar(ExprKind::Null, Type::Procedure)))
                    }
                    value if value.is_empty() => Ok(None),
                    value => self.initial_value(value, &self.object(component)?),
                };
                if components.len() != items.len() {
                    return Err(UNKNOWN_FORM);
                }
                Value::Structure(components.iter().zip(items).map(part).collect::<Read<_>>()?)
            }
            ("CONSTANT", ty) if self.ty(&spec)?.kind().is_none() || ty.kind().is_none() => return Err(UNKNOWN_FORM),
            ("CONSTANT", Type::Integer(_)) => Value::Integer(list.number()?),
            ("CONSTANT", Type::Logical(_)) => Value::Logical(list.number()?),
            ("CONSTANT", Type::Real(kind)) => Value::Real(real_bits(list.word()?, kind)?),
            ("CONSTANT", Type::Complex(kind)) => {
                Value::Complex(real_bits(list.word()?, kind)?, real_bits(list.word()?, kind)?)
            }
            ("CONSTANT", Type::Character(kind)) => {
                let mut codes = list.skip(1)?.codes()?;
                codes.resize(object.constant_length().ok_or(UNKNOWN_FORM)? as usize, b' '.into());
                Value::Character(
                    codes.iter().flat_map(|code| code.to_le_bytes().into_iter().take(kind.into())).collect(),
                )
            }
            _ => return Err(UNKNOWN_FORM),
        })
    }

    /// A scalar integer.
    pub(super) fn expr(&self, mut list: List) -> Read<Expr> {
        let (form, ty) = (list.word()?, self.ty(&TypeSpec::read(list.list()?)?).or(Err(TOO_COMPLEX))?);
        let (Type::Integer(kind), 0) = (ty, list.number::<i8>()?) else { return Err(TOO_COMPLEX) };
        match form {
            "CONSTANT" => Ok(Expr::integer(list.number()?, kind, Span::default())),
            "VARIABLE" => {
                let symbol = self.symbol(list.number()?)?;
                if !list.list()?.is_empty() || symbol.declaration.attributes.flavor != "VARIABLE" {
                    return Err(TOO_COMPLEX);
                }
                self.inquire(symbol.number, || self.check_variable(&symbol))?;
                Ok(scalar(ExprKind::Variable(variable_id(symbol.number)), ty))
            }
            "OP" => self.operation(list, ty),
            "FUNCTION" => self.intrinsic(list, ty),
            _ => Err(TOO_COMPLEX),
        }
    }

    fn operation(&self, mut list: List, ty: Type) -> Read<Expr> {
        let name = list.word()?;
        let mut operand = || Ok(Box::new(converted(self.expr(list.list()?)?, ty)));
        let operator = match name {
            "UPLUS" | "PARENTHESES" => return operand().map(|operand| *operand),
            "UMINUS" => return Ok(scalar(ExprKind::Negate(operand()?), ty)),
            "PLUS" => Operator::Add,
            "MINUS" => Operator::Subtract,
            "TIMES" => Operator::Multiply,
            "DIVIDE" => Operator::Divide,
            "POWER" => Operator::Power,
            _ => return Err(TOO_COMPLEX),
        };
        Ok(scalar(ExprKind::Binary(operator, operand()?, operand()?), ty))
    }

    fn intrinsic(&self, mut list: List, ty: Type) -> Read<Expr> {
        let function = self.symbol(list.number()?)?;
        if function.module != "(intrinsic)" && !function.declaration.has("INTRINSIC") {
            return Err(TOO_COMPLEX);
        }
        let arguments = list.list()?.each(|arguments| arguments.list()?.skip(1)?.list())?;
        let given = |index: usize| arguments.get(index).copied().filter(|argument| !argument.is_empty());
        let first = given(0).ok_or(TOO_COMPLEX)?;
        let integers = || arguments.iter().map(|&it| Ok(Some(converted(self.expr(it)?, ty)))).collect::<Read<_>>();
        let (intrinsic, arguments) = match function.declaration.name {
            "size" => {
                let dimension = given(1).map(|dimension| self.expr(dimension)).transpose()?;
                (Intrinsic::Inquiry(Inquiry::Size), vec![Some(self.whole_dummy(first)?), dimension])
            }
            "len" => (Intrinsic::Inquiry(Inquiry::Len), vec![Some(self.whole_dummy(first)?)]),
            "len_trim" => (Intrinsic::Text(Text::LenTrim), vec![Some(self.whole_dummy(first)?)]),
            "max" => (Intrinsic::Numeric(Numeric::Max), integers()?),
            "min" => (Intrinsic::Numeric(Numeric::Min), integers()?),
            "mod" => (Intrinsic::Numeric(Numeric::Mod), integers()?),
            "abs" => (Intrinsic::Numeric(Numeric::Abs), integers()?),
            name if name == "int" || name.starts_with("__convert_i") => return Ok(converted(self.expr(first)?, ty)),
            _ => return Err(TOO_COMPLEX),
        };
        Ok(scalar(ExprKind::Intrinsic(intrinsic, arguments), ty))
    }

    /// The subject of an inquiry: a dummy whose declaration was read in full.
    fn whole_dummy(&self, mut list: List) -> Read<Expr> {
        if list.word()? != "VARIABLE" {
            return Err(TOO_COMPLEX);
        }
        let symbol = self.symbol(list.skip(2)?.number()?)?;
        let is_whole = |steps: &mut List| Ok(steps.list()?.skip(1)?.list().is_ok_and(|section| section.has("FULL")));
        if !symbol.declaration.has("DUMMY") || !list.list()?.each(is_whole)?.iter().all(|&is_whole| is_whole) {
            return Err(TOO_COMPLEX);
        }
        match self.inquire(symbol.number, || self.object(&symbol.declaration))? {
            Object { shape: ArraySpec::AssumedSize { .. } | ArraySpec::AssumedRank, .. } => Err(TOO_COMPLEX),
            object => Ok(declared(ExprKind::Variable(variable_id(symbol.number)), &object)),
        }
    }

    /// Reads the declaration of a variable that an expression names, unless the expression is part of that declaration:
    /// a dummy's length may depend on its own shape, and in a damaged file anything may depend on itself.
    fn inquire<T>(&self, variable: Number, read: impl FnOnce() -> Read<T>) -> Read<T> {
        if self.inquiries.borrow().contains(&variable) {
            return Err(TOO_COMPLEX);
        }
        self.inquiries.borrow_mut().push(variable);
        let outcome = read();
        self.inquiries.borrow_mut().pop();
        outcome
    }
}
