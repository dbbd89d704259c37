//! The vocabulary in which the table is written.

use hir::{Expr, Intrinsic, Kind, Relation, StmtKind, Type};
use source::Standard;

use crate::{Call, Checked, Defaults, table};

/// One form of an intrinsic procedure.
#[derive(Debug)]
pub struct Row {
    pub name: &'static str,
    pub since: Standard,
    pub(crate) class: Class,
    pub(crate) dummies: &'static [Dummy],
    pub(crate) returns: Returns,
    pub(crate) meaning: Meaning,
    /// The type of the arguments of the specific function of this name, if it may be an actual argument.
    pub(crate) passed_as: Option<Basic>,
}

/// F2023 16.1, and GNU's functions with side effects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Class {
    Elemental,
    Inquiry,
    Transformational,
    ImpureFunction,
    ElementalSubroutine,
    PureSubroutine,
    Subroutine,
}

#[derive(Debug)]
pub(crate) enum Meaning {
    Node(Intrinsic),
    /// Computed in the type of the first argument, then converted to that of the result.
    NodeThenConvert(Intrinsic),
    /// A call of the runtime's procedure of the same name.
    Library,
    Convert,
    Compare(Relation),
    /// An integer that depends only on the type of the first argument.
    Property(fn(Type) -> i128),
    Function(fn(Call) -> Checked<Expr>),
    Statement(fn(Call) -> Checked<StmtKind>),
}

/// A type whose kind the defaults settle.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Basic {
    Integer,
    Real,
    Double,
    Complex,
    DoubleComplex,
    Logical,
    Character,
    IntegerOfKind(Kind),
    RealOfKind(Kind),
}

impl Basic {
    pub fn resolve(self, defaults: &Defaults) -> Type {
        match self {
            Basic::Integer => Type::Integer(defaults.integer),
            Basic::Real => Type::Real(defaults.real),
            Basic::Double => Type::Real(defaults.double),
            Basic::Complex => Type::Complex(defaults.real),
            Basic::DoubleComplex => Type::Complex(defaults.double),
            Basic::Logical => Type::Logical(defaults.logical),
            Basic::Character => Type::Character(1),
            Basic::IntegerOfKind(kind) => Type::Integer(kind),
            Basic::RealOfKind(kind) => Type::Real(kind),
        }
    }
}

/// The type of a result. A KIND argument replaces its kind.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Returns {
    Nothing,
    Fixed(Basic),
    /// The type of the argument with this index.
    Like(usize),
    /// The type of the first argument, but real if that is complex.
    Magnitude,
    /// Real, with the kind of a complex argument or else the default one.
    RealPart,
    /// A type of an intrinsic module.
    Named(&'static str),
}

/// Sets of types, for [`Accepts::Set`].
pub(crate) mod set {
    pub const INTEGER: u8 = 1;
    pub const REAL: u8 = 2;
    pub const COMPLEX: u8 = 4;
    pub const LOGICAL: u8 = 8;
    pub const CHARACTER: u8 = 16;
    /// The types whose values are only moved: derived, polymorphic and assumed ones, and UNSIGNED.
    pub const DERIVED: u8 = 32;
    pub const PROCEDURE: u8 = 64;
    pub const BOZ: u8 = 128;
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Accepts {
    Set(u8),
    Exactly(Basic),
    /// The type and kind of the argument with this index.
    Like(usize),
    /// The type of the first argument. All such arguments, and the first, are converted to their widest kind.
    Widened,
    /// The type of the first argument, to whose kind it is converted.
    Narrowed,
    /// The type of the first argument, with a kind that stays its own.
    AnyKind,
    /// A type of the set. It and the first argument are converted as the operands of an operator are.
    Operand(u8),
    Named(&'static str),
    /// A constant that gives the kind of the result.
    Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rank {
    /// An assumed rank is accepted only by an inquiry.
    Any,
    Exactly(usize),
    Array,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dummy {
    pub name: &'static str,
    pub accepts: Accepts,
    pub rank: Rank,
    pub is_optional: bool,
    /// Whether the procedure may define it.
    pub is_output: bool,
    /// Stands for any number of arguments, as A3 of MAX does.
    pub repeats: bool,
}

impl Dummy {
    pub const fn optional(self) -> Dummy {
        Dummy { is_optional: true, ..self }
    }

    pub const fn output(self) -> Dummy {
        Dummy { is_output: true, ..self }
    }

    pub const fn repeated(self) -> Dummy {
        Dummy { is_optional: true, repeats: true, ..self }
    }
}

impl Class {
    pub fn is_subroutine(self) -> bool {
        matches!(self, Class::ElementalSubroutine | Class::PureSubroutine | Class::Subroutine)
    }
}

impl Row {
    pub(crate) const fn passed_as(mut self, ty: Basic) -> Row {
        self.passed_as = Some(ty);
        self
    }

    /// Whether the name has a function form.
    pub fn is_function(&self) -> bool {
        table::forms(self.name).iter().any(|form| !form.class.is_subroutine())
    }

    /// Whether the name has a subroutine form.
    pub fn is_subroutine(&self) -> bool {
        table::forms(self.name).iter().any(|form| form.class.is_subroutine())
    }

    /// Whether a subroutine of this name may define the argument at `position`, or with `keyword`.
    pub fn may_define(&self, position: usize, keyword: Option<&str>) -> bool {
        let mut dummies = table::forms(self.name).iter().flat_map(|form| form.dummies.iter().enumerate());
        dummies.any(|(index, dummy)| dummy.is_output && keyword.map_or(index == position, |name| name == dummy.name))
    }

    /// This form, as in `size(array, [dim], [kind])`.
    pub(crate) fn signature(&self) -> String {
        let word = |dummy: &Dummy| match (dummy.repeats, dummy.is_optional) {
            (true, _) => "...".to_owned(),
            (false, true) => format!("[{}]", dummy.name),
            (false, false) => dummy.name.to_owned(),
        };
        format!("{}({})", self.name, self.dummies.iter().map(word).collect::<Vec<_>>().join(", "))
    }

    /// How each form is called.
    pub fn synopses(&self) -> Vec<String> {
        let synopsis = |form: &Row| [if form.class.is_subroutine() { "call " } else { "" }, &form.signature()].concat();
        let mut synopses: Vec<String> = table::forms(self.name).iter().map(synopsis).collect();
        synopses.dedup();
        synopses
    }

    pub fn reads_teams(&self) -> bool {
        matches!(self.name, "team_number" | "get_team")
    }

    pub fn is_elemental(&self) -> bool {
        matches!(self.class, Class::Elemental | Class::ElementalSubroutine)
    }

    pub fn is_pure(&self) -> bool {
        !matches!(self.class, Class::ImpureFunction | Class::Subroutine)
    }

    pub fn is_inquiry(&self) -> bool {
        self.class == Class::Inquiry
    }

    /// The types of the dummies and of the result, if the name may be an actual argument (F2023 16.8).
    pub fn specific(&self, defaults: &Defaults) -> Option<(Vec<Type>, Type)> {
        let argument = self.passed_as?.resolve(defaults);
        let count = self.dummies.iter().filter(|dummy| !dummy.is_optional).count();
        Some((vec![argument; count], self.returns.resolve(|_| argument, defaults)))
    }
}

impl Returns {
    /// `argument` gives the type of an argument. A named type is the caller's to find.
    pub fn resolve(self, argument: impl Fn(usize) -> Type, defaults: &Defaults) -> Type {
        match self {
            Returns::Nothing | Returns::Named(_) => Type::Procedure,
            Returns::Fixed(basic) => basic.resolve(defaults),
            Returns::Like(index) => argument(index),
            Returns::Magnitude | Returns::RealPart => match (argument(0), self) {
                (Type::Complex(kind), _) => Type::Real(kind),
                (ty, Returns::Magnitude) => ty,
                _ => Type::Real(defaults.real),
            },
        }
    }
}
