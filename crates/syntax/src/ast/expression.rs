//! Expressions and designators (F2023 clauses 9 and 10).

use serde::{Deserialize, Serialize};
use source::Span;

use super::{Ident, Label, Name, TypeSpec};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    /// The name, if that is all there is to it.
    pub fn as_ident(&self) -> Option<Ident> {
        if let ExprKind::Name(name) = &self.kind { Some(Ident { name: name.clone(), span: self.span }) } else { None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ExprKind {
    /// Decimal digits, without a sign.
    Integer {
        digits: Name,
        kind: Option<Box<Expr>>,
    },
    /// `1u`, with `-funsigned`.
    Unsigned {
        digits: Name,
        kind: Option<Box<Expr>>,
    },
    /// `text` has no sign, and has `e` for whichever exponent letter was written: `1.5e-3`, `.5`, `1.`.
    Real {
        text: Name,
        exponent: ExponentLetter,
        kind: Option<Box<Expr>>,
    },
    /// `(re, im)`. The parts may be any expressions here.
    Complex(Box<Expr>, Box<Expr>),
    Logical {
        value: bool,
        kind: Option<Box<Expr>>,
    },
    /// Doubled quotes and, with `-fbackslash`, escapes are already replaced. A `\u` escape gives UTF-8.
    Character {
        bytes: Vec<u8>,
        /// The code of each character, if an escape has made that differ from `bytes`.
        codes: Option<Box<[u32]>>,
        kind: Option<Box<Expr>>,
    },
    Hollerith(Vec<u8>),
    /// The bits of a binary, octal or hexadecimal constant.
    Boz(u128),
    Name(Name),
    /// `base(arguments)`.
    Apply(Box<Expr>, Vec<Argument>),
    /// `base%name`: a component, a binding, a type parameter or a complex part.
    Component(Box<Expr>, Ident),
    /// `base[cosubscripts, STAT=..., TEAM=..., TEAM_NUMBER=..., NOTIFY=...]`.
    Coindex(Box<Expr>, Vec<Argument>),
    Parenthesized(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `.name. operand`; the name has no dots.
    DefinedUnary(Ident, Box<Expr>),
    /// `left .name. right`; the name has no dots. GNU's `.xor.` comes this way, since a program may define it.
    DefinedBinary(Ident, Box<Expr>, Box<Expr>),
    /// `[type :: items]`.
    ArrayConstructor(Option<Box<TypeSpec>>, Vec<Expr>),
    /// Only as an item of an array constructor, an I/O list or a DATA object list, or of another implied DO.
    ImpliedDo(Box<ImpliedDo>),
    /// `(condition ? then : otherwise)`; a chain nests in `otherwise`.
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// `.NIL.`, in a conditional argument.
    Nil,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExponentLetter {
    /// `e`, or no exponent.
    E,
    D,
    Q,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    Power,
    Multiply,
    Divide,
    Add,
    Subtract,
    Concatenate,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
    Equivalent,
    NotEquivalent,
}

impl BinaryOp {
    pub fn spelling(self) -> &'static str {
        match self {
            BinaryOp::Power => "**",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::Concatenate => "//",
            BinaryOp::Equal => "==",
            BinaryOp::NotEqual => "/=",
            BinaryOp::Less => "<",
            BinaryOp::LessEqual => "<=",
            BinaryOp::Greater => ">",
            BinaryOp::GreaterEqual => ">=",
            BinaryOp::And => ".and.",
            BinaryOp::Or => ".or.",
            BinaryOp::Equivalent => ".eqv.",
            BinaryOp::NotEquivalent => ".neqv.",
        }
    }
}

impl UnaryOp {
    pub fn spelling(self) -> &'static str {
        match self {
            UnaryOp::Plus => "+",
            UnaryOp::Minus => "-",
            UnaryOp::Not => ".not.",
        }
    }
}

/// An item of any parenthesised list of `[keyword =] value`: actual arguments, subscripts, type parameters, and the
/// specifiers of I/O, allocation and image control statements.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub keyword: Option<Ident>,
    pub value: ArgumentValue,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ArgumentValue {
    /// The label in `ERR=10` or `FMT=10` is an integer literal.
    Expr(Expr),
    /// Anything with a colon, a lone `:` included.
    Triplet(Box<Triplet>),
    /// `*`.
    Star,
    /// `lower:*`, the last cobound in ALLOCATE.
    LowerToStar(Expr),
    /// `*10` or `&10`.
    AlternateReturn(Label),
    /// `%VAL(x)`, `%REF(x)` or `%LOC(x)`.
    Passed(Passing, Expr),
    /// `@vector`.
    MultipleSubscript(Expr),
    /// `@lower:upper:stride`.
    MultipleTriplet(Box<Triplet>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Triplet {
    pub lower: Option<Expr>,
    pub upper: Option<Expr>,
    pub stride: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    Value,
    Reference,
    Location,
}

/// `(items, [type ::] variable = start, end [, step])`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImpliedDo {
    pub items: Vec<Expr>,
    pub type_spec: Option<TypeSpec>,
    pub control: LoopRange,
}

/// The control of a counted DO, an implied DO, or one index of FORALL or DO CONCURRENT.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoopRange {
    pub variable: Ident,
    pub start: Expr,
    pub end: Expr,
    pub step: Option<Expr>,
}
