//! What the standard requires of the arguments of intrinsics (F2023 16.9).

use std::fmt::Display;
use std::mem::discriminant;

use fold::model;
use hir::{
    ArrayFunction, ArraySpec, Attributes, Bits, Expr, ExprKind, Inquiry, Intrinsic, Numeric, Object, Program, Step,
    Subroutine, Text, Type, Value,
};
use source::{Diagnostic, Span};

use crate::call::dummy;
use crate::row::{Accepts, Class, Dummy, Meaning, Rank, set};
use crate::{Call, Checked, Context, Row};

pub(crate) fn complaint(row: &Row, dummy: &Dummy, span: Span, complaint: impl Display) -> Diagnostic {
    Diagnostic::error(span, format!("argument `{}` of `{}` {complaint}", dummy.name, row.name))
}

/// Checks all that the dummies of a row say.
pub(crate) fn arguments(context: &Context, row: &Row, values: &[Option<&Expr>]) -> Checked<()> {
    for (place, value) in values.iter().enumerate() {
        let Some(value) = value else { continue };
        let dummy = dummy(row, place);
        let fail = |text: String| Err(complaint(row, dummy, value.span, text));
        if let Some(wanted) = unmet_type(context, dummy.accepts, value, values) {
            return fail(format!("must be {wanted}, not {}", describe(context.program, value)));
        }
        if let Some(problem) = unmet_rank(context.program, row, dummy, value) {
            return fail(problem);
        }
        if dummy.is_output && !is_definable(context.program, value) {
            return fail("must be a variable that may be defined".to_owned());
        }
    }
    Ok(())
}

fn category(value: &Expr) -> u8 {
    match value.ty {
        _ if matches!(value.kind, ExprKind::Boz(_)) => set::BOZ,
        Type::Integer(_) => set::INTEGER,
        Type::Real(_) => set::REAL,
        Type::Complex(_) => set::COMPLEX,
        Type::Logical(_) => set::LOGICAL,
        Type::Character(_) => set::CHARACTER,
        Type::Unsigned(_) | Type::Derived(_) | Type::Class(_) | Type::Unlimited | Type::Assumed => set::DERIVED,
        Type::Procedure => set::PROCEDURE,
    }
}

fn describe_set(types: u8) -> String {
    let names =
        ["INTEGER", "REAL", "COMPLEX", "LOGICAL", "CHARACTER", "of a derived type", "a procedure", "a BOZ constant"];
    let members: Vec<_> = (0..).zip(names).filter(|(bit, _)| types >> bit & 1 == 1).map(|(_, name)| name).collect();
    members.join(" or ")
}

fn describe(program: &Program, value: &Expr) -> String {
    if category(value) == set::BOZ { describe_set(set::BOZ) } else { describe_type(program, value.ty) }
}

fn describe_type(program: &Program, ty: Type) -> String {
    ty.describe(|id| program.types[id].name.clone())
}

/// What the argument's type should be, if it is not.
fn unmet_type(context: &Context, accepts: Accepts, value: &Expr, values: &[Option<&Expr>]) -> Option<String> {
    let program = context.program;
    let own = category(value);
    let unless_in = |types: u8| (own & types == 0).then(|| describe_set(types));
    let unless_is =
        |ty: Type| (own == set::BOZ || !program.is_same_type(value.ty, ty)).then(|| describe_type(program, ty));
    match accepts {
        Accepts::Set(types) => unless_in(types),
        Accepts::Exactly(basic) => unless_is(basic.resolve(&context.defaults)),
        Accepts::Like(index) => match (category(values[index]?), own) {
            (set::BOZ, set::BOZ) if values.iter().take(2).flatten().any(|other| category(other) == set::INTEGER) => {
                None
            }
            (set::BOZ, _) => unless_in(set::INTEGER),
            (set::INTEGER, set::BOZ) => None,
            _ => unless_is(values[index]?.ty),
        },
        Accepts::Widened | Accepts::Narrowed | Accepts::AnyKind | Accepts::Operand(_) => {
            match (category(values[0]?), accepts) {
                (set::CHARACTER, _) => unless_is(values[0]?.ty),
                (set::INTEGER | set::REAL | set::COMPLEX, Accepts::Operand(types)) => {
                    unless_in(types & (set::INTEGER | set::REAL | set::COMPLEX))
                }
                (first, _) => unless_in(first),
            }
        }
        Accepts::Named(name) => {
            value.ty.derived().is_none_or(|id| program.types[id].name != name).then(|| format!("TYPE({name})"))
        }
        Accepts::Kind => value.as_integer().is_none().then(|| "a scalar INTEGER constant".to_owned()),
    }
}

fn is_assumed_size(program: &Program, value: &Expr) -> bool {
    program.whole_object(value).is_some_and(|object| matches!(object.shape, ArraySpec::AssumedSize { .. }))
}

fn unmet_rank(program: &Program, row: &Row, dummy: &Dummy, value: &Expr) -> Option<String> {
    let is_inquiry = row.class == Class::Inquiry;
    let problem = match dummy.rank {
        Rank::Any | Rank::Array if program.is_assumed_rank(value) && is_inquiry => return None,
        _ if program.is_assumed_rank(value) => "cannot be of assumed rank",
        _ if is_assumed_size(program, value) && !is_inquiry && !matches!(dummy.name, "mold" | "cstrarray") => {
            "cannot be a whole array of assumed size"
        }
        Rank::Array if value.rank() == 0 => "must be an array",
        Rank::Exactly(0) if value.rank() != 0 => "must be a scalar",
        Rank::Exactly(rank) if value.rank() != rank => return Some(format!("must be an array of rank {rank}")),
        _ => return None,
    };
    Some(problem.to_owned())
}

/// The declarations along a designator, from its last part to its first.
fn objects<'a>(program: &'a Program, designator: &'a Expr) -> impl Iterator<Item = &'a Object> {
    let base = |expr: &&'a Expr| if let ExprKind::Part(base, _) = &expr.kind { Some(&**base) } else { None };
    std::iter::successors(Some(designator), base).filter_map(|part| program.whole_object(part))
}

fn is_definable(program: &Program, value: &Expr) -> bool {
    objects(program, value).any(Object::is_pointer)
        || value.base_variable().is_some_and(|variable| !program.variables[variable].object.is_intent_in())
}

/// Whether a pointer may point at it. An associate name's attributes are its selector's, which are not known here.
fn is_target(program: &Program, value: &Expr) -> bool {
    objects(program, value).any(|object| object.has(Attributes::POINTER | Attributes::TARGET))
        || value.base_variable().is_some_and(|variable| program.variables[variable].storage == hir::Storage::Construct)
}

impl Call<'_> {
    fn has(&self, index: usize, attributes: Attributes) -> bool {
        self.context.program.whole_object(self.at(index)).is_some_and(|object| object.has(attributes))
    }

    fn demand(&self, holds: bool, index: usize, complaint: &str) -> Checked<()> {
        if holds { Ok(()) } else { self.reject(index, complaint) }
    }

    /// Checks the value of an argument that is a scalar constant.
    pub fn demand_between(&self, index: usize, least: i128, most: i128) -> Checked<()> {
        match self.optional(index).and_then(Expr::as_integer) {
            Some(value) if value < least && most == i128::MAX => {
                self.reject(index, format!("is {value}, but must be at least {least}"))
            }
            Some(value) if value < least || value > most => {
                self.reject(index, format!("is {value}, but must be between {least} and {most}"))
            }
            _ => Ok(()),
        }
    }

    fn demand_nonzero(&self, index: usize) -> Checked<()> {
        let is_zero = match (self.at(index).as_constant(), self.at(index).ty) {
            (Some(&Value::Real(bits)), Type::Real(kind)) => fold::Real { kind, bits }.is_zero(),
            (value, _) => value == Some(&Value::Integer(0)),
        };
        self.demand(!is_zero, index, "cannot be zero")
    }

    pub fn corank(&self, index: usize) -> Checked<usize> {
        let corank = objects(self.context.program, self.at(index))
            .map(|object| object.coshape.rank())
            .find(|&corank| corank > 0);
        corank.map_or_else(|| self.reject(index, "must be a coarray"), Ok)
    }

    /// Checks what is particular to an intrinsic, other than shapes.
    pub fn check_constraints(&self) -> Checked<()> {
        let Meaning::Node(intrinsic) = &self.row.meaning else { return Ok(()) };
        match intrinsic {
            Intrinsic::Bits(function) => self.check_bit_counts(*function),
            Intrinsic::Inquiry(inquiry) => self.check_inquiry(*inquiry),
            Intrinsic::Subroutine(subroutine) => self.check_subroutine(*subroutine),
            Intrinsic::Numeric(Numeric::Mod | Numeric::Modulo | Numeric::Nearest) => self.demand_nonzero(1),
            Intrinsic::Text(Text::Ichar) => {
                self.demand(self.at(0).length.is_none_or(|length| length == 1), 0, "must be one character long")
            }
            Intrinsic::Text(Text::Repeat) => self.demand_between(1, 0, i128::MAX),
            Intrinsic::Array(ArrayFunction::Transfer) => self.demand_between(2, 0, i128::MAX),
            Intrinsic::Array(ArrayFunction::Eoshift) => self.demand(
                self.optional(2).is_some() || self.at(0).ty.kind().is_some(),
                2,
                "is needed for an array of a derived type",
            ),
            Intrinsic::Array(ArrayFunction::Reduce) => self.check_operation(),
            _ => Ok(()),
        }
    }

    fn check_bit_counts(&self, function: Bits) -> Checked<()> {
        let width =
            self.arguments.iter().flatten().next().and_then(|first| first.ty.kind()).map_or(0, model::bit_size).into();
        let constant = |index| self.optional(index).and_then(Expr::as_integer);
        match function {
            Bits::Btest | Bits::Ibclr | Bits::Ibset => self.demand_between(1, 0, width - 1),
            Bits::Ibits => self
                .demand_between(1, 0, width)
                .and_then(|()| self.demand_between(2, 0, width - constant(1).unwrap_or(0))),
            Bits::Ishft => self.demand_between(1, -width, width),
            Bits::Ishftc => {
                self.demand_between(2, 1, width)?;
                let size = constant(2).unwrap_or(width);
                self.demand_between(1, -size, size)
            }
            Bits::ShiftL | Bits::ShiftR | Bits::ShiftA => self.demand_between(1, 0, width),
            Bits::DshiftL | Bits::DshiftR => self.demand_between(2, 0, width),
            _ => Ok(()),
        }
    }

    fn check_inquiry(&self, inquiry: Inquiry) -> Checked<()> {
        let (program, subject) = (self.context.program, self.at(0));
        match inquiry {
            Inquiry::Allocated => {
                let is_coarray_element = matches!(subject.kind, ExprKind::Part(_, Step::Coindex(_)));
                self.demand(self.has(0, Attributes::ALLOCATABLE) || is_coarray_element, 0, "must be allocatable")
            }
            Inquiry::Present => self.demand(
                matches!(subject.kind, ExprKind::Variable(_)) && self.has(0, Attributes::OPTIONAL),
                0,
                "must be an optional dummy argument",
            ),
            Inquiry::Associated => {
                self.demand(
                    self.has(0, Attributes::POINTER) || subject.kind == ExprKind::Null,
                    0,
                    "must be a pointer",
                )?;
                self.optional(1)
                    .filter(|target| target.kind != ExprKind::Null)
                    .map_or(Ok(()), |target| self.check_target(target))
            }
            Inquiry::Address if self.row.name == "c_loc" => {
                self.demand(is_target(program, subject), 0, "must be a pointer or a target")
            }
            Inquiry::Address => self.demand(
                subject.ty == Type::Procedure || objects(program, subject).next().is_some(),
                0,
                "must be a variable",
            ),
            Inquiry::Size | Inquiry::Shape | Inquiry::Ubound | Inquiry::SizeOf if is_assumed_size(program, subject) => {
                let asks_last = self.optional(1).is_none_or(|dim| dim.as_integer() == Some(subject.rank() as i128));
                self.demand(!asks_last, 0, "is of assumed size, so its last extent is not known")
            }
            Inquiry::SameTypeAs | Inquiry::ExtendsTypeOf => (0..2).try_for_each(|index| {
                let is_extensible = self.at(index).ty.derived().is_none_or(|id| !program.types[id].is_bind_c);
                self.demand(is_extensible, index, "must be of an extensible type")
            }),
            Inquiry::ImageIndex => {
                let corank = self.corank(0)? as i64;
                self.demand(
                    self.at(1).shape[0].is_none_or(|extent| extent == corank),
                    1,
                    "must have one element for each codimension",
                )
            }
            _ => Ok(()),
        }
    }

    /// Whether an object of the type of argument `holder` can take on the type of argument `value`.
    fn is_compatible(&self, holder: usize, value: usize) -> bool {
        let program = self.context.program;
        match (self.at(holder).ty, self.at(value).ty) {
            (Type::Unlimited, _) => true,
            (Type::Class(ancestor), Type::Class(ty) | Type::Derived(ty)) if program.extends(ty, ancestor) => true,
            (holder, value) => program.is_same_type(holder, value),
        }
    }

    fn check_target(&self, target: &Expr) -> Checked<()> {
        let program = self.context.program;
        self.demand(target.ty == Type::Procedure || is_target(program, target), 1, "must be a pointer or a target")?;
        self.demand(self.is_compatible(0, 1) || self.is_compatible(1, 0), 1, "must be of the pointer's type")?;
        let has_any_rank = program.is_assumed_rank(self.at(0)) || program.is_assumed_rank(target);
        self.demand(has_any_rank || target.rank() == self.at(0).rank(), 1, "must have the pointer's rank")
    }

    fn check_operation(&self) -> Checked<()> {
        let program = self.context.program;
        let interface = program.interface_of(self.at(1));
        let is_element = |variable: hir::VariableId| {
            let object = &program.variables[variable].object;
            object.rank() == 0
                && !object.is_indirect()
                && discriminant(&object.ty) == discriminant(&self.at(0).ty)
                && program.is_same_type(object.ty, self.at(0).ty)
        };
        let fits = interface.map(|interface| &program.procedures[interface]).is_some_and(|operation| {
            let takes_two = matches!(operation.dummies.as_deref(), Some(&[hir::Dummy::Variable(a), hir::Dummy::Variable(b)]) if is_element(a) && is_element(b));
            operation.is_pure && takes_two && operation.result.is_some_and(is_element)
        });
        self.demand(fits, 1, "must be a pure function that makes one element of the array's type from two")
    }

    fn check_subroutine(&self, subroutine: Subroutine) -> Checked<()> {
        match subroutine {
            Subroutine::MoveAlloc => {
                (0..2).try_for_each(|index| {
                    self.demand(self.has(index, Attributes::ALLOCATABLE), index, "must be allocatable")
                })?;
                let keeps_type = self.at(1).ty.is_polymorphic() || !self.at(0).ty.is_polymorphic();
                self.demand(self.is_compatible(1, 0) && keeps_type, 1, "must be able to hold the type of `from`")?;
                self.demand(self.at(0).rank() == self.at(1).rank(), 1, "must have the rank of `from`")
            }
            Subroutine::Mvbits => {
                let width = self.at(0).ty.kind().map_or(0, model::bit_size).into();
                self.demand_between(2, 0, width)?;
                let room = width - self.at(2).as_integer().unwrap_or(0);
                self.demand_between(1, 0, room).and_then(|()| self.demand_between(4, 0, room))
            }
            Subroutine::CFPointer => {
                self.demand(
                    self.has(1, Attributes::POINTER) && !self.at(1).ty.is_polymorphic(),
                    1,
                    "must be a pointer that is not polymorphic",
                )?;
                let rank = self.at(1).rank() as i64;
                self.demand(
                    self.optional(2).is_some() == (rank > 0),
                    2,
                    "must be given for an array, and only for an array",
                )?;
                (2..4).try_for_each(|index| {
                    let size = self.optional(index).and_then(|bounds| bounds.shape[0]);
                    self.demand(
                        size.is_none_or(|size| size == rank),
                        index,
                        "must have one element for each dimension of `fptr`",
                    )
                })
            }
            Subroutine::CFStrPointer => {
                let is_deferred = self
                    .context
                    .program
                    .whole_object(self.at(1))
                    .is_some_and(|object| object.lengths == [hir::Length::Deferred]);
                self.demand(
                    is_deferred && self.has(1, Attributes::POINTER),
                    1,
                    "must be a pointer of deferred length",
                )?;
                self.demand(
                    self.optional(2).is_some() || !is_assumed_size(self.context.program, self.at(0)),
                    2,
                    "is needed for an array of assumed size",
                )
            }
            Subroutine::CFProcPointer => {
                self.demand(self.has(1, Attributes::POINTER), 1, "must be a procedure pointer")
            }
            _ => Ok(()),
        }
    }
}
