//! GNU's UNSIGNED. Most of what it can do is done on the integer with the same bits.

use hir::{Bits, Expr, ExprKind, Intrinsic, Kind, Numeric, Operator, Relation, Type, Value};
use intrinsics::{Actual, Row};
use source::Span;
use syntax::ast;

use crate::checker::{Checked, Checker};

/// The intrinsics that see only bits, and give an UNSIGNED.
#[rustfmt::skip]
const ON_BITS: &[&str] = &[
    "iand", "ior", "ieor", "not", "ibclr", "ibset", "ibits", "merge_bits", "ishft", "ishftc", "shiftl", "shiftr",
    "shifta", "lshift", "rshift", "dshiftl", "dshiftr", "iall", "iany", "iparity", "sum", "product", "dot_product",
    "matmul", "eoshift",
];
/// Those that see only bits, and give another type.
const ABOUT_BITS: &[&str] = &[
    "btest", "bge", "bgt", "ble", "blt", "leadz", "trailz", "popcnt", "poppar", "findloc", "kind", "radix", "bit_size",
];
/// The decimal exponent range of each kind.
const RANGES: [(Kind, i128); 5] = [(1, 2), (2, 4), (4, 9), (8, 19), (16, 38)];

pub fn is_unsigned(value: &Expr) -> bool {
    matches!(value.ty, Type::Unsigned(_))
}

fn kind_of(value: &Expr) -> Kind {
    value.ty.kind().expect("it is a number")
}

impl<'a> Checker<'a> {
    pub fn unsigned_literal(&mut self, digits: &str, kind: Option<&'a ast::Expr>, span: Span) -> Checked<Expr> {
        let ty = self.with_written_kind(Type::Unsigned(self.defaults.integer), kind)?;
        let bits = 8 * u32::from(ty.kind().expect("it has a kind"));
        match digits.parse::<u128>() {
            Ok(value) if value.unbounded_shr(bits) == 0 || !self.options.range_check => {
                Ok(Expr::scalar(ExprKind::Constant(fold::boz_as(value, ty)), ty, span))
            }
            _ => bail!(self, span, "{digits} is too large for {}", self.describe(ty)),
        }
    }

    fn as_bits(&mut self, value: Expr) -> Checked<Expr> {
        if let Type::Unsigned(kind) = value.ty { self.convert(value, Type::Integer(kind)) } else { Ok(value) }
    }

    fn bits_as_unsigned(&mut self, bits: Expr) -> Checked<Expr> {
        let kind = kind_of(&bits);
        self.convert(bits, Type::Unsigned(kind))
    }

    fn flip_sign(&mut self, bits: Expr) -> Checked<Expr> {
        let sign = Expr::integer(i128::MIN >> (128 - 8 * u32::from(kind_of(&bits))), kind_of(&bits), bits.span);
        self.fold(super::like(bits, |bits| {
            ExprKind::Intrinsic(Intrinsic::Bits(Bits::Ieor), vec![Some(*bits), Some(sign)])
        }))
    }

    /// An integer that is ordered among others as this value is. Any other type is left as it is.
    pub fn in_signed_order(&mut self, value: Expr) -> Checked<Expr> {
        if is_unsigned(&value) { self.as_bits(value).and_then(|bits| self.flip_sign(bits)) } else { Ok(value) }
    }

    pub fn unsigned_operation(&mut self, operator: Operator, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
        if !self.options.unsigned {
            bail!(self, span, "an operation on UNSIGNED needs -funsigned");
        }
        let kind = kind_of(&left).max(kind_of(&right));
        let (left, right) = (self.convert(left, Type::Unsigned(kind))?, self.convert(right, Type::Unsigned(kind))?);
        let (left, right) = match operator {
            Operator::Compare(Relation::Equal | Relation::NotEqual) => (self.as_bits(left)?, self.as_bits(right)?),
            Operator::Compare(_) => (self.in_signed_order(left)?, self.in_signed_order(right)?),
            _ => (left, right),
        };
        self.intrinsic_operation(operator, left.ty, left, right, span)
    }

    /// The intrinsics that exist only with `-funsigned`, for a name that means nothing else.
    pub fn unsigned_only_function(
        &mut self,
        name: &str,
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Option<Checked<Expr>> {
        let like = match name {
            _ if !self.options.unsigned => return None,
            "uint" => "int",
            "umaskl" => "maskl",
            "umaskr" => "maskr",
            "selected_unsigned_kind" => "selected_int_kind",
            _ => return None,
        };
        let row = intrinsics::lookup(like).expect("it is an intrinsic");
        Some(self.actuals(arguments).and_then(|actuals| self.intrinsic_arguments(actuals)).and_then(|mut arguments| {
            match (name, arguments.first_mut()) {
                ("uint", Some(first))
                    if !matches!(first.value.kind, ExprKind::Boz(_)) && first.keyword.as_deref() != Some("kind") =>
                {
                    let value = std::mem::replace(&mut first.value, self.default_integer(0, span));
                    let value = self.expect(value, "a number", |value| value.ty.is_numeric() || is_unsigned(value))?;
                    let kind = kind_of(&self.plain_intrinsic(row, arguments, span)?);
                    self.convert(value, Type::Unsigned(kind))
                }
                ("selected_unsigned_kind", Some(first)) => {
                    let Some(wanted) = first.value.as_integer() else {
                        bail!(self, span, "the range must be a constant INTEGER")
                    };
                    let kind = RANGES.iter().find(|(_, range)| *range >= wanted).map_or(-1, |&(kind, _)| kind.into());
                    Ok(self.default_integer(kind, span))
                }
                _ => self.plain_intrinsic(row, arguments, span).and_then(|bits| self.bits_as_unsigned(bits)),
            }
        }))
    }

    /// An intrinsic function, one of whose arguments is UNSIGNED of this kind.
    pub fn unsigned_intrinsic(
        &mut self,
        row: &'static Row,
        arguments: Vec<Actual>,
        kind: Kind,
        span: Span,
    ) -> Checked<Expr> {
        let (name, ty) = (row.name, Type::Unsigned(kind));
        match name {
            "huge" => Ok(Expr::scalar(ExprKind::Constant(Value::Integer(-1)), ty, span)),
            "digits" => Ok(self.default_integer(8 * i128::from(kind), span)),
            "range" => Ok(self.default_integer(RANGES[kind.ilog2() as usize].1, span)),
            "max" | "min" | "maxval" | "minval" | "maxloc" | "minloc" => {
                let widest = arguments
                    .iter()
                    .filter(|argument| is_unsigned(&argument.value))
                    .map(|argument| kind_of(&argument.value))
                    .max();
                let ordered = |this: &mut Self, value| {
                    this.convert(value, Type::Unsigned(widest.unwrap_or(kind)))
                        .and_then(|value| this.in_signed_order(value))
                };
                let result = self.through(row, arguments, span, ordered)?;
                if name.ends_with("loc") {
                    Ok(result)
                } else {
                    self.flip_sign(result).and_then(|bits| self.bits_as_unsigned(bits))
                }
            }
            "int" | "real" | "dble" | "cmplx" => {
                let stand_in = |this: &mut Self, value: Expr| Ok(this.default_integer(0, value.span));
                let result = self.through(row, arguments.clone(), span, stand_in)?.ty;
                let part = if let Type::Complex(kind) = result { Type::Real(kind) } else { result };
                self.through(row, arguments, span, |this, value| this.convert(value, part))
            }
            "mod" | "modulo" | "out_of_range" => self.unsigned_node(row, arguments, span),
            _ if ON_BITS.contains(&name) => {
                self.through(row, arguments, span, Self::as_bits).and_then(|bits| self.bits_as_unsigned(bits))
            }
            _ if ABOUT_BITS.contains(&name) => self.through(row, arguments, span, Self::as_bits),
            _ => self.plain_intrinsic(row, arguments, span),
        }
    }

    /// Applies an intrinsic to what `change` makes of each UNSIGNED argument. Sums and products wrap.
    fn through(
        &mut self,
        row: &'static Row,
        arguments: Vec<Actual>,
        span: Span,
        change: impl Fn(&mut Self, Expr) -> Checked<Expr>,
    ) -> Checked<Expr> {
        let arguments = self.each(arguments, |this, Actual { keyword, value }| {
            Ok(Actual { keyword, value: if is_unsigned(&value) { change(this, value)? } else { value } })
        })?;
        self.wrapping_intrinsic(row, arguments, span)
    }

    /// An elemental intrinsic that folding and lowering know for UNSIGNED. The same call with integers checks it.
    fn unsigned_node(&mut self, row: &'static Row, arguments: Vec<Actual>, span: Span) -> Checked<Expr> {
        let checked = self.through(row, arguments.clone(), span, Self::as_bits)?;
        let mut values: Vec<Option<Expr>> = vec![None; if row.name == "out_of_range" { 3 } else { 2 }];
        for (position, Actual { keyword, value }) in arguments.into_iter().enumerate() {
            let place = match keyword.as_deref() {
                None => position,
                Some("p" | "mold") => 1,
                Some("round") => 2,
                Some(_) => 0,
            };
            values[place] = Some(value);
        }
        let (function, ty) = if row.name == "out_of_range" {
            (Numeric::OutOfRange, checked.ty)
        } else {
            (Numeric::Mod, Type::Unsigned(kind_of(&checked)))
        };
        if function == Numeric::Mod {
            values =
                self.each(values, |this, value| value.map(|value| this.convert_for_assignment(value, ty)).transpose())?;
        }
        self.fold(Expr { kind: ExprKind::Intrinsic(Intrinsic::Numeric(function), values), ty, ..checked })
    }
}
