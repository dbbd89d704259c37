//! Expressions and designators.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use source::Span;

use crate::{
    ArraySpec, Dummy, Intrinsic, LabelId, Length, Object, ProcedureId, Program, Type, TypeId, Value, VariableId,
};

/// One entry for each dimension: the extent, where it is known at compile time.
pub type Shape = SmallVec<[Option<i64>; 2]>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    /// Empty for a scalar, and for a variable of assumed rank.
    pub shape: Shape,
    /// The length of a character value, where it is known at compile time.
    pub length: Option<i64>,
    #[serde(skip)]
    pub span: Span,
}

/// Equal expressions may stand in different places.
impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        self.ty == other.ty && self.shape == other.shape && self.kind == other.kind
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExprKind {
    /// Stands for an expression whose error has been reported. None reaches lowering.
    Error,
    Constant(Value),
    /// A named array constant as a whole, with its lower bounds. Holds a [`ExprKind::Constant`].
    Rebased(Box<Expr>, Vec<i64>),
    /// A typeless constant that its context has yet to convert. None reaches lowering.
    Boz(u128),
    /// Also a dummy procedure or a procedure pointer.
    Variable(VariableId),
    /// A part of the base, which is a designator, a constant or a function reference.
    Part(Box<Expr>, Step),
    /// A procedure as an actual argument or a pointer target.
    Procedure(ProcedureId),
    /// `NULL()`, with the type and rank of its mold or of its context.
    Null,
    /// Makes a value of a variable, and bars reassociation.
    Parentheses(Box<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// To the type of this expression: between numeric types, logical kinds, character kinds, or integer and logical.
    Convert(Box<Expr>),
    /// `(condition ? a : b)`: only the chosen one is evaluated.
    Conditional(Box<[Expr; 3]>),
    Call(Box<Call>),
    /// The arguments are in the order that [`Intrinsic`] describes.
    Intrinsic(Intrinsic, Vec<Option<Expr>>),
    Array(Box<ArrayConstructor>),
    /// A structure constructor, with one entry for each component, the parent component included. Defaults are filled
    /// in; `None` is an unallocated allocatable, or a component with no value. A pointer component holds its target.
    /// The second field holds the length parameters.
    Structure(Vec<Option<Expr>>, Vec<Expr>),
    /// Evaluates each scalar once, assigns it to its variable, then evaluates the last expression: a reference to a
    /// statement function, with variables of its own.
    Let(Vec<(VariableId, Expr)>, Box<Expr>),
    /// Inside a type definition, the length parameter with this index.
    OwnParameter(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// An index into the components of the base's declared type.
    Component(usize),
    /// Applies to the variable or component that the base ends in, with one subscript for each of its dimensions.
    Subscripts(Vec<Subscript>),
    Substring(Option<Box<Expr>>, Option<Box<Expr>>),
    Real,
    Imaginary,
    Coindex(Vec<Expr>),
    /// An inquiry about the length parameter with this index.
    Parameter(usize),
}

/// Subscripts are integers of any kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subscript {
    Index(Expr),
    Triplet { lower: Option<Box<Expr>>, upper: Option<Box<Expr>>, stride: Option<Box<Expr>> },
    Vector(Expr),
}

/// The exponent of `Power` may be an integer of any kind; every other pair of operands agrees in type and kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Concatenate,
    Compare(Relation),
    And,
    Or,
    Equivalent,
    NotEquivalent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

/// An elemental call is one whose interface is elemental and which has an array argument.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub callee: Callee,
    /// The characteristics that the call goes by.
    pub interface: ProcedureId,
    /// With an explicit interface, one for each dummy and in their order, the passed object included.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Callee {
    /// The interface is the procedure.
    Direct,
    /// A dummy procedure, or a procedure pointer or pointer component.
    Indirect(Expr),
    /// The binding in this slot of the dynamic type of the argument with this index.
    Passed { slot: usize, argument: usize },
    /// A NOPASS binding of a polymorphic object.
    Binding { slot: usize, object: Expr },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Argument {
    Absent,
    Expr(Expr),
    /// `%VAL(x)`.
    Value(Expr),
    /// `%REF(x)`, or a Hollerith constant: an address with no hidden length.
    Reference(Expr),
    AlternateReturn(LabelId),
    /// `(condition ? a : b)` as an argument: the chosen one is associated, and `.NIL.` is `Absent`.
    Conditional(Expr, Box<[Argument; 2]>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArrayConstructor {
    /// The length that a type specification gives; values are padded or cut to it.
    pub length: Option<Expr>,
    pub items: Vec<Item>,
}

/// An entry in an array constructor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Item {
    Expr(Expr),
    Loop(Box<Control>, Vec<Item>),
}

/// `variable = start, end, step`. All three have the variable's type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Control {
    pub variable: VariableId,
    pub start: Expr,
    pub end: Expr,
    pub step: Option<Expr>,
}

/// The type in `ALLOCATE (type :: ...)`.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeSpec {
    pub ty: Type,
    pub lengths: Vec<Length>,
}

impl Expr {
    pub fn scalar(kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr { kind, ty, shape: Shape::new(), length: None, span }
    }

    pub fn integer(value: i128, kind: u8, span: Span) -> Expr {
        Expr::scalar(ExprKind::Constant(Value::Integer(value)), Type::Integer(kind), span)
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    pub fn constant_shape(&self) -> Option<Vec<i64>> {
        self.shape.iter().copied().collect()
    }

    pub fn as_constant(&self) -> Option<&Value> {
        match &self.kind {
            ExprKind::Constant(value) => Some(value),
            ExprKind::Rebased(constant, _) => constant.as_constant(),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i128> {
        if let ExprKind::Constant(Value::Integer(value)) = self.kind { Some(value) } else { None }
    }

    /// Whether it names a length parameter of the type in whose definition it stands.
    pub fn depends_on_parameters(&self) -> bool {
        self.any(|part| matches!(part.kind, ExprKind::OwnParameter(_)))
    }

    /// The variable that a designator starts from.
    pub fn base_variable(&self) -> Option<VariableId> {
        match &self.kind {
            ExprKind::Variable(variable) => Some(*variable),
            ExprKind::Part(_, Step::Parameter(_)) => None,
            ExprKind::Part(base, _) => base.base_variable(),
            _ => None,
        }
    }
}

impl Program {
    /// The declaration of the variable, component or function result that `expr` is the whole of.
    pub fn whole_object(&self, expr: &Expr) -> Option<&Object> {
        match &expr.kind {
            ExprKind::Variable(variable) => Some(&self.variables[*variable].object),
            ExprKind::Part(base, Step::Component(index)) => {
                Some(&self.types[base.ty.derived()?].components[*index].object)
            }
            ExprKind::Part(base, Step::Coindex(_)) => self.whole_object(base),
            ExprKind::Call(call) => Some(&self.variables[self.procedures[call.interface].result?].object),
            _ => None,
        }
    }

    /// The declaration of the dummy that an argument is associated with, if the interface is explicit.
    pub fn dummy_of(&self, call: &Call, position: usize) -> Option<&Object> {
        match self.procedures[call.interface].dummies.as_ref()?.get(position)? {
            Dummy::Variable(dummy) => Some(&self.variables[*dummy].object),
            Dummy::AlternateReturn => None,
        }
    }

    /// The characteristics of a procedure, a dummy procedure or a procedure pointer, if it has any.
    pub fn interface_of(&self, procedure: &Expr) -> Option<ProcedureId> {
        match procedure.kind {
            ExprKind::Procedure(id) => Some(id),
            _ => self.whole_object(procedure)?.interface,
        }
    }

    pub fn is_assumed_rank(&self, expr: &Expr) -> bool {
        self.whole_object(expr).is_some_and(|object| object.shape == ArraySpec::AssumedRank)
    }

    /// Whether the declared types and kinds agree. Separate definitions of a SEQUENCE or BIND(C) type may be one type
    /// (F2018 7.5.2.4), and then share a link name.
    pub fn is_same_type(&self, left: Type, right: Type) -> bool {
        match (left.derived(), right.derived()) {
            (Some(left), Some(right)) => left == right || self.types[left].link_name == self.types[right].link_name,
            _ => left == right,
        }
    }

    /// Whether `ty` is `ancestor` or an extension of it.
    pub fn extends(&self, ty: TypeId, ancestor: TypeId) -> bool {
        std::iter::successors(Some(ty), |&ty| self.types[ty].parent).any(|ty| ty == ancestor)
    }
}
