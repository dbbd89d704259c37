//! Values from the bytes that memory would hold: TRANSFER, and Hollerith and BOZ constants.

use hir::layout::{self, Holding};
use hir::{Expr, ExprKind, Object, Program, Type, Value, image};
use source::Span;

use crate::constant::{self, Arguments};
use crate::{Fold, Folder, Stop, fail, model};

/// The value whose representation is the low bits of a BOZ constant.
pub fn boz_as(bits: u128, ty: Type) -> Value {
    let kind = ty.kind().unwrap_or(16);
    let unsigned = bits & model::low_bits(model::bit_size(kind));
    match ty {
        Type::Real(_) => Value::Real(unsigned),
        Type::Complex(_) => Value::Complex(unsigned, 0),
        Type::Logical(_) => Value::Logical(model::wrap(bits.cast_signed(), kind)),
        _ => Value::Integer(model::wrap(bits.cast_signed(), kind)),
    }
}

/// The scalar that `bytes` represent. Missing bytes are zero, and a string takes all that there are.
pub fn from_bytes(program: &Program, ty: Type, bytes: &[u8]) -> Value {
    let word = |bytes: &[u8]| bytes.iter().take(16).rfold(0, |word, &byte| word << 8 | u128::from(byte));
    match ty {
        Type::Character(_) => Value::Character(bytes.into()),
        Type::Complex(kind) => {
            let part = |offset: u64| {
                let Value::Real(bits) = boz_as(word(from(bytes, offset)), Type::Real(kind)) else {
                    unreachable!("a real was asked for")
                };
                bits
            };
            Value::Complex(part(0), part(layout::element_size(program, Type::Real(kind), 0)))
        }
        Type::Derived(id) | Type::Class(id) => {
            let components = program.types[id].components.iter().zip(&layout::of_type(program, id).offsets);
            Value::Structure(
                components.map(|(part, &offset)| component(program, &part.object, from(bytes, offset))).collect(),
            )
        }
        _ => boz_as(word(bytes), ty),
    }
}

fn from(bytes: &[u8], offset: u64) -> &[u8] {
    bytes.get(offset as usize..).unwrap_or_default()
}

fn component(program: &Program, object: &Object, bytes: &[u8]) -> Option<Expr> {
    let bounds = object.shape.constant_bounds().filter(|_| layout::holding(object) == Holding::Data)?;
    let shape: Vec<usize> = bounds.iter().map(|&(_, extent)| extent as usize).collect();
    let model = Expr { length: object.constant_length(), ..Expr::scalar(ExprKind::Error, object.ty, Span::default()) };
    Some(elements(program, &model, &shape, bytes))
}

/// A constant with the type and length of `model`.
fn elements(program: &Program, model: &Expr, shape: &[usize], bytes: &[u8]) -> Expr {
    let size = layout::element_size(program, model.ty, model.length.unwrap_or(0));
    let element = |index: u64| {
        let own: Vec<u8> =
            from(bytes, index * size).iter().copied().chain(std::iter::repeat(0)).take(size as usize).collect();
        from_bytes(program, model.ty, &own)
    };
    constant::array(model, shape, (0..constant::size_of(shape) as u64).map(element).collect())
}

/// Whether a value of this type holds no address.
fn is_plain_data(program: &Program, ty: Type) -> bool {
    let is_plain = |object: &Object| layout::holding(object) == Holding::Data && is_plain_data(program, object.ty);
    match ty {
        Type::Derived(id) => program.types[id].components.iter().all(|component| is_plain(&component.object)),
        _ => ty.kind().is_some(),
    }
}

impl Folder<'_> {
    pub(crate) fn transfer(&self, expr: &Expr, arguments: Arguments) -> Fold<Expr> {
        let (Some(source), Some(mold)) = (arguments.expr(0), arguments.expr(1)) else { return Err(Stop::NotConstant) };
        self.afford(arguments.constant(0)?.size() as u128)?;
        if !is_plain_data(self.program, mold.ty) || (mold.ty.is_character() && mold.length.is_none()) {
            return Err(Stop::NotConstant);
        }
        let bytes = image::bytes_of(self.program, source).ok_or(Stop::NotConstant)?;
        let element_size = layout::element_size(self.program, mold.ty, mold.length.unwrap_or(0)) as usize;
        let shape = match arguments.integer(2)? {
            Some(..0) => return fail("SIZE cannot be negative"),
            Some(size) => vec![self.afford(size as u128)?],
            None if mold.rank() == 0 => Vec::new(),
            None if element_size == 0 && !bytes.is_empty() => return fail("the elements of MOLD take no storage"),
            None => vec![bytes.len().div_ceil(element_size.max(1))],
        };
        Ok(elements(
            self.program,
            &Expr { length: mold.length, ..Expr::scalar(ExprKind::Error, mold.ty, expr.span) },
            &shape,
            &bytes,
        ))
    }
}
