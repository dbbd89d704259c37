//! What a reference to an intrinsic may not be: under the selected standard, or for what only checking knows.

use hir::{ArraySpec, Expr, ExprKind, Step, Type};
use intrinsics::{Actual, Row};
use source::{Span, Standard};

use crate::checker::{Checked, Checker};
use crate::expr::is_untyped_null;

/// The number of default integers in a seed.
const SEED_SIZE: i64 = 8;

/// The transformational functions that Fortran 95 allows in a constant expression.
const OLD_TRANSFORMATIONALS: &[&str] =
    &["repeat", "reshape", "selected_int_kind", "selected_real_kind", "transfer", "trim"];

impl Checker<'_> {
    pub(super) fn check_intrinsic_arguments(&mut self, row: &Row, arguments: &[Actual]) -> Checked<()> {
        let Some(first) = arguments.first().map(|first| &first.value) else { return Ok(()) };
        if self.options.standard < Standard::Gnu
            && let Some((since, what)) = self.newer_form(row, first, arguments)
        {
            self.require(since, first.span, &format!("`{}` with {what}", row.name));
        }
        match self.intrinsic_fault(row, first, arguments) {
            Some(fault) => bail!(self, first.span, "`{}` {fault}", row.name),
            None => Ok(()),
        }
    }

    /// F95 7.1.6.1: what an initialization expression could not yet call.
    pub(super) fn check_constant_call(&mut self, row: &Row, arguments: &[Actual], span: Span) {
        if !self.needs_constant || self.options.standard >= Standard::F2003 || row.is_inquiry() {
            return;
        }
        let is_discrete =
            arguments.iter().all(|argument| matches!(argument.value.ty, Type::Integer(_) | Type::Character(_)));
        let is_old = if row.is_elemental() {
            is_discrete && !matches!(row.name, "real" | "dble" | "cmplx")
        } else {
            OLD_TRANSFORMATIONALS.contains(&row.name)
        };
        if !is_old {
            self.require(Standard::F2003, span, &format!("`{}` in an initial value", row.name));
        }
    }

    fn newer_form(&self, row: &Row, first: &Expr, arguments: &[Actual]) -> Option<(Standard, &'static str)> {
        let shape = self.program.whole_object(first).map(|object| (&object.shape, object.is_allocatable()));
        let is_plain_array =
            matches!(shape, Some((ArraySpec::Explicit(_) | ArraySpec::AssumedSize { .. }, _) | (_, true)));
        let is_not_default = |argument: &Actual| argument.value.ty != Type::Integer(self.defaults.integer);
        let is_narrow =
            |argument: &Actual| matches!(argument.value.ty, Type::Integer(kind) if kind < self.defaults.integer);
        Some(match (row.name, first.ty) {
            ("tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh", Type::Complex(_)) => {
                (Standard::F2008, "a COMPLEX")
            }
            ("min" | "max" | "minval" | "maxval", Type::Character(_)) => (Standard::F2003, "characters"),
            ("c_loc", Type::Derived(ty)) if first.rank() > 0 && !self.program.types[ty].is_bind_c => {
                (Standard::F2018, "an array that is not interoperable")
            }
            ("c_loc", _) if first.rank() > 0 && !is_plain_array => {
                (Standard::F2008, "an array that need not be contiguous")
            }
            ("c_funloc", _) if !self.program.procedures[self.interface_of(first)?].is_bind_c => {
                (Standard::F2018, "a procedure that is not BIND(C)")
            }
            ("date_and_time", _) if arguments.iter().any(|argument| argument.value.ty == Type::Integer(1)) => {
                (Standard::Gnu, "values of one byte")
            }
            ("system_clock", _) if self.options.standard == Standard::F2023 && arguments.iter().any(is_narrow) => {
                (Standard::Gnu, "a small integer")
            }
            ("system_clock", _) if arguments.iter().any(is_not_default) => {
                (Standard::F2003, "an argument that is not a default INTEGER")
            }
            _ => return None,
        })
    }

    fn intrinsic_fault(&self, row: &Row, first: &Expr, arguments: &[Actual]) -> Option<&'static str> {
        let is_remote = || first.any(|part| matches!(part.kind, ExprKind::Part(_, Step::Coindex(_))));
        let second = arguments.get(1).filter(|second| second.keyword.is_none()).map(|second| &second.value);
        let is_short_seed = |argument: &Actual| match (argument.value.ty, &argument.value.shape[..]) {
            (Type::Integer(kind), &[Some(size)]) => size * i64::from(kind) < SEED_SIZE * 4,
            _ => false,
        };
        let is_surely_present = |argument: &&Actual| {
            self.program
                .whole_object(&argument.value)
                .is_none_or(|object| !object.has(hir::Attributes::OPTIONAL) && !object.is_indirect())
        };
        Some(match row.name {
            "c_loc" if first.ty.is_polymorphic() => "cannot take a polymorphic argument",
            "c_loc" | "associated" | "co_sum" | "co_min" | "co_max" | "co_reduce" | "co_broadcast" if is_remote() => {
                "cannot take a coindexed argument"
            }
            "lcobound" | "ucobound" if self.corank(first) == 0 && arguments[0].keyword.is_none() => "needs a coarray",
            "move_alloc" if second.is_some_and(|to| self.corank(to) != self.corank(first)) => {
                "needs arguments of one corank"
            }
            "move_alloc" if second.is_some_and(|to| to.any(|part| part == first)) => {
                "cannot move an allocation into itself"
            }
            "storage_size" | "sizeof" | "c_sizeof" if is_untyped_null(first) => "needs a MOLD for this NULL",
            "random_seed" if arguments.iter().filter(is_surely_present).count() > 1 => "takes at most one argument",
            "random_seed" if arguments.iter().any(is_short_seed) => "needs an array as large as SIZE= tells",
            _ => return None,
        })
    }
}
