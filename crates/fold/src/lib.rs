//! Constant folding.
//!
//! Input: a typed expression. Output: its value as a constant, or the expression as it was.
//!
//! Invariants:
//! - Arithmetic is that of the target's kinds, whatever the host. Mathematical functions are computed with far more
//!   bits than any kind has, and rounded once.
//! - The shape and length of a result come from its operands' values, since substitution can make them known.
//! - Operands have been checked for type and rank. Their values have not: a bad one is an error, never a panic.

mod array;
mod bits;
mod bytes;
mod constant;
mod constructor;
mod deep;
mod designator;
mod inquiry;
mod intrinsic;
mod math;
pub mod model;
mod numeric;
mod operator;
mod precise;
mod real;
mod reduction;
mod special;
mod text;
mod unsigned;

pub use bytes::{boz_as, from_bytes};
use hir::{Expr, ExprKind, Kind, Program, Value, VariableId};
pub use operator::compare;
pub use real::Real;
use source::Diagnostic;
pub use text::with_length;

/// The most elements or characters worth making when the program could make them at run time.
const WORTHWHILE_SIZE: usize = 1 << 16;
/// The most elements or characters that are ever made.
const SIZE_LIMIT: usize = 1 << 26;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether overflow and invalid operations are errors. If not, integers wrap and reals follow IEEE 754.
    pub range_check: bool,
    /// Whether SIGN tells a negative zero from a positive one.
    pub sign_zero: bool,
    pub target: &'static target::Target,
}

impl Default for Options {
    fn default() -> Options {
        Options { range_check: true, sign_zero: true, target: target::HOST }
    }
}

/// Folds one node whose operands are already folded.
pub fn fold(program: &Program, options: &Options, mut expr: Expr) -> Result<Expr, Diagnostic> {
    Folder { program, options, is_required: false }.replace(&mut expr, &[])?;
    Ok(expr)
}

/// Substitutes values for variables and folds from the leaves up, where the language requires a constant.
///
/// Large arrays are made too, and an initial target or a procedure counts as the value of a pointer component.
pub fn fold_deep(
    program: &Program,
    options: &Options,
    mut expr: Expr,
    bindings: &[(VariableId, Value)],
) -> Result<Expr, Diagnostic> {
    Folder { program, options, is_required: true }.deep(&mut expr, bindings)?;
    Ok(expr)
}

/// The correctly rounded value of a real literal, whose exponent letter may be `e`, `d` or `q`.
pub fn real_literal(text: &str, kind: Kind) -> Result<Value, String> {
    let value = Real::parse(&text.replace(['d', 'D', 'q', 'Q'], "e"), kind).filter(|value| value.is_finite());
    value.map(Value::from).ok_or_else(|| format!("{text} is too large for REAL({kind})"))
}

/// Why an expression has no value.
enum Stop {
    NotConstant,
    Error(String),
    /// An error in an operand, which has its own place.
    Located(Box<Diagnostic>),
}

type Fold<T> = Result<T, Stop>;

fn fail<T>(message: impl Into<String>) -> Fold<T> {
    Err(Stop::Error(message.into()))
}

type Bindings<'a> = &'a [(VariableId, Value)];

struct Folder<'a> {
    program: &'a Program,
    options: &'a Options,
    /// Whether the context needs a constant.
    is_required: bool,
}

impl Folder<'_> {
    fn replace(&self, expr: &mut Expr, bindings: Bindings) -> Result<(), Diagnostic> {
        match self.node(expr, bindings) {
            Ok(folded) => *expr = folded,
            Err(Stop::NotConstant) => {}
            Err(Stop::Error(message)) => return Err(Diagnostic::error(expr.span, message)),
            Err(Stop::Located(diagnostic)) => return Err(*diagnostic),
        }
        Ok(())
    }

    fn node(&self, expr: &Expr, bindings: Bindings) -> Fold<Expr> {
        use ExprKind::*;
        match &expr.kind {
            Error | Constant(_) | Rebased(..) | Boz(_) | Procedure(_) | Null | Call(_) | Let(..) | OwnParameter(_) => {
                Err(Stop::NotConstant)
            }
            Variable(variable) => {
                let (_, value) = bindings.iter().rfind(|(bound, _)| bound == variable).ok_or(Stop::NotConstant)?;
                Ok(constant::scalar(expr, value.clone()))
            }
            Part(base, step) => self.part(expr, base, step),
            Parentheses(operand) => constant::value_of(expr, operand),
            Negate(operand) => constant::map(expr, operand, |x| self.negate(x)),
            Not(operand) => constant::map(expr, operand, |x| Ok(constant::logical(!x.is_true()))),
            Convert(operand) => match operand.kind {
                Boz(bits) => Ok(constant::scalar(expr, boz_as(bits, expr.ty))),
                _ => Ok(constant::with_bounds_of(operand, constant::map(expr, operand, |x| self.convert(x, expr.ty))?)),
            },
            Binary(operator, left, right) => {
                constant::elemental(expr, &[Some(left), Some(right)], |x| self.binary(*operator, x.at(0), x.at(1)))
            }
            Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                let holds = constant::Constant::of(condition)?.at(0).is_true();
                constant::value_of(expr, if holds { then } else { otherwise })
            }
            Intrinsic(intrinsic, arguments) => self.intrinsic(expr, intrinsic, constant::Arguments(arguments)),
            Array(constructor) => self.array_constructor(expr, constructor, bindings),
            Structure(components, lengths) => self.structure(expr, components, lengths),
        }
    }

    /// Approves making a value of `size` elements or characters.
    fn afford(&self, size: u128) -> Fold<usize> {
        match usize::try_from(size) {
            Ok(size) if size <= WORTHWHILE_SIZE || (self.is_required && size <= SIZE_LIMIT) => Ok(size),
            _ if self.is_required => fail(format!("this constant would have more than {SIZE_LIMIT} elements")),
            _ => Err(Stop::NotConstant),
        }
    }
}
