//! Types, and the declared characteristics of data objects.

use serde::{Deserialize, Serialize};

use crate::{Expr, ProcedureId, TypeId};

/// A kind is the size in bytes, but for real(10); a complex kind is that of its parts.
pub type Kind = u8;

/// Lengths are no part of a type: they belong to the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Integer(Kind),
    /// GNU's extension. A constant holds the integer with the same bits. It has conversions, arithmetic, `Mod` and
    /// `OutOfRange` of its own; checking does all else through integers. A file that computes with it wraps all integers.
    Unsigned(Kind),
    Real(Kind),
    Complex(Kind),
    Logical(Kind),
    Character(Kind),
    Derived(TypeId),
    /// `CLASS(t)`.
    Class(TypeId),
    /// `CLASS(*)`.
    Unlimited,
    /// `TYPE(*)`.
    Assumed,
    /// A procedure or procedure pointer used as a value; also the type of a call of a subroutine.
    Procedure,
}

impl Type {
    pub fn is_polymorphic(self) -> bool {
        matches!(self, Type::Class(_) | Type::Unlimited)
    }

    pub fn is_character(self) -> bool {
        matches!(self, Type::Character(_))
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Type::Integer(_) | Type::Real(_) | Type::Complex(_))
    }

    /// The kind of an intrinsic type.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Type::Integer(kind) | Type::Real(kind) | Type::Complex(kind) => Some(kind),
            Type::Unsigned(kind) | Type::Logical(kind) | Type::Character(kind) => Some(kind),
            Type::Derived(_) | Type::Class(_) | Type::Unlimited | Type::Assumed | Type::Procedure => None,
        }
    }

    /// The declared derived type.
    pub fn derived(self) -> Option<TypeId> {
        if let Type::Derived(id) | Type::Class(id) = self { Some(id) } else { None }
    }

    /// The type as the user would write it. `name` spells a derived type.
    pub fn describe(self, name: impl FnOnce(TypeId) -> String) -> String {
        match self {
            Type::Integer(kind) => format!("INTEGER({kind})"),
            Type::Unsigned(kind) => format!("UNSIGNED({kind})"),
            Type::Real(kind) => format!("REAL({kind})"),
            Type::Complex(kind) => format!("COMPLEX({kind})"),
            Type::Logical(kind) => format!("LOGICAL({kind})"),
            Type::Character(1) => "CHARACTER".to_owned(),
            Type::Character(kind) => format!("CHARACTER(KIND={kind})"),
            Type::Derived(id) => format!("TYPE({})", name(id)),
            Type::Class(id) => format!("CLASS({})", name(id)),
            Type::Unlimited => "CLASS(*)".to_owned(),
            Type::Assumed => "TYPE(*)".to_owned(),
            Type::Procedure => "a procedure".to_owned(),
        }
    }

    /// `TYPE(t)` for `CLASS(t)`; any other type as it is.
    pub fn declared(self) -> Type {
        self.derived().map_or(self, Type::Derived)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Length {
    /// Evaluated once, on entry to the scope. A constant character length is not negative.
    Specified(Expr),
    Assumed,
    Deferred,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub lower: Expr,
    pub upper: Expr,
}

/// Bounds are scalar integers of any kind, evaluated once on entry to the scope.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ArraySpec {
    #[default]
    Scalar,
    Explicit(Vec<Bounds>),
    AssumedSize {
        leading: Vec<Bounds>,
        last_lower: Box<Expr>,
    },
    /// Holds the lower bounds.
    AssumedShape(Vec<Expr>),
    /// Also the shape of an associate name, whose bounds are its selector's.
    Deferred(u8),
    AssumedRank,
}

impl ArraySpec {
    /// 0 for an assumed rank.
    pub fn rank(&self) -> usize {
        match self {
            ArraySpec::Scalar | ArraySpec::AssumedRank => 0,
            ArraySpec::Explicit(bounds) => bounds.len(),
            ArraySpec::AssumedSize { leading, .. } => leading.len() + 1,
            ArraySpec::AssumedShape(lowers) => lowers.len(),
            ArraySpec::Deferred(rank) => usize::from(*rank),
        }
    }

    /// Each dimension's lower bound and extent, if all are constant. Empty for a scalar.
    pub fn constant_bounds(&self) -> Option<Vec<(i64, i64)>> {
        let constant = |bounds: &Bounds| {
            let (lower, upper) = (bounds.lower.as_integer()?, bounds.upper.as_integer()?);
            Some((lower as i64, (upper - lower + 1).max(0) as i64))
        };
        match self {
            ArraySpec::Scalar => Some(Vec::new()),
            ArraySpec::Explicit(bounds) => bounds.iter().map(constant).collect(),
            _ => None,
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Attributes: u32 {
        const ALLOCATABLE = 1;
        const POINTER = 1 << 1;
        /// Also on a variable whose address is taken by LOC.
        const TARGET = 1 << 2;
        const OPTIONAL = 1 << 3;
        const VALUE = 1 << 4;
        const CONTIGUOUS = 1 << 5;
        const VOLATILE = 1 << 6;
        const ASYNCHRONOUS = 1 << 7;
        /// INTENT(INOUT) is both.
        const INTENT_IN = 1 << 8;
        const INTENT_OUT = 1 << 9;
        const PROTECTED = 1 << 10;
        const BIND_C = 1 << 11;
        /// `!GCC$ ATTRIBUTES NO_ARG_CHECK`: only an address is passed.
        const NO_ARG_CHECK = 1 << 12;
        /// An allocatable or pointer array of a module that gfortran compiled.
        const GFORTRAN_DESCRIPTOR = 1 << 16;
        /// Each thread has a copy of its own.
        const THREADPRIVATE = 1 << 20;
        const DECLARE_TARGET = 1 << 21;
    }
}

/// What a variable and a component have in common.
///
/// A dummy procedure or procedure pointer is an object too: its type is [`Type::Procedure`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    pub ty: Type,
    /// One for a character type; one for each length parameter of a derived type.
    pub lengths: Vec<Length>,
    pub shape: ArraySpec,
    pub coshape: ArraySpec,
    pub attributes: Attributes,
    /// The interface of an object of type [`Type::Procedure`].
    pub interface: Option<ProcedureId>,
}

impl Object {
    pub fn scalar(ty: Type) -> Object {
        let (shape, coshape) = (ArraySpec::Scalar, ArraySpec::Scalar);
        Object { ty, lengths: Vec::new(), shape, coshape, attributes: Attributes::empty(), interface: None }
    }

    pub fn has(&self, any_of: Attributes) -> bool {
        self.attributes.intersects(any_of)
    }

    pub fn is_allocatable(&self) -> bool {
        self.has(Attributes::ALLOCATABLE)
    }

    pub fn is_pointer(&self) -> bool {
        self.has(Attributes::POINTER)
    }

    /// Whether what is stored is an address or a descriptor, and not the data.
    pub fn is_indirect(&self) -> bool {
        self.has(Attributes::ALLOCATABLE | Attributes::POINTER)
    }

    pub fn is_intent_in(&self) -> bool {
        self.has(Attributes::INTENT_IN) && !self.has(Attributes::INTENT_OUT)
    }

    pub fn is_intent_out(&self) -> bool {
        self.has(Attributes::INTENT_OUT) && !self.has(Attributes::INTENT_IN)
    }

    pub fn rank(&self) -> usize {
        self.shape.rank()
    }

    /// The length of a character object, if it is constant.
    pub fn constant_length(&self) -> Option<i64> {
        match self.lengths.first() {
            Some(Length::Specified(length)) if self.ty.is_character() => length.as_integer().map(|n| n.max(0) as i64),
            _ => None,
        }
    }
}

/// A type of an intrinsic module that the compiler treats in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Builtin {
    /// Has one integer(8) component, and is passed as C passes a pointer.
    CPointer,
    CFunctionPointer,
    Event,
    Lock,
    Notify,
    Team,
}

/// A type definition with values for its kind parameters: each set of values is a type of its own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DerivedType {
    pub name: String,
    /// Names this type, and no other, in the whole program; the same in every file that uses the type.
    pub link_name: String,
    pub linkage: TypeLinkage,
    /// When there is one, component 0 is the parent component, and inherited components are reached through it.
    pub parent: Option<TypeId>,
    /// The names of the length parameters, the parent's first.
    pub length_parameters: Vec<String>,
    pub components: Vec<Component>,
    /// The specific bindings by slot, the parent's first. A deferred one is `None`.
    pub bindings: Vec<Option<ProcedureId>>,
    /// This type's own final procedures.
    pub finals: Vec<ProcedureId>,
    /// The type-bound elemental or scalar `ASSIGNMENT(=)` between two objects of this type, inherited or its own,
    /// which intrinsic assignment of an enclosing type has to call (F2018 10.2.1.3).
    pub assignment: Option<ProcedureId>,
    pub builtin: Option<Builtin>,
    pub is_bind_c: bool,
    /// A DEC `UNION`: every component starts at offset 0.
    pub is_union: bool,
    /// Filled by [`layout::of_type`](crate::layout::of_type).
    #[serde(skip)]
    pub layout: std::sync::OnceLock<crate::layout::Layout>,
}

/// Who emits a type's table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeLinkage {
    /// Defined in a procedure or main program of this file.
    #[default]
    Private,
    /// Defined by a module of this file.
    Exported,
    /// Defined by a module of another file.
    Imported,
    /// Has no one home: a SEQUENCE or BIND(C) type, an instance of a parameterized type, a type of an intrinsic module.
    Shared,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Component {
    pub name: String,
    /// Bounds and lengths are constant, or depend on [`ExprKind::OwnParameter`](crate::ExprKind::OwnParameter).
    pub object: Object,
    /// A constant of the component's own type, kind and length: a scalar, or an array of its shape.
    pub default: Option<Expr>,
}
