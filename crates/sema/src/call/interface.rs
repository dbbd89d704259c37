//! Compares the characteristics of procedures (F2018 15.3).

use hir::{ArraySpec, Attributes, Dummy, Object, ProcedureId, Type};

use crate::checker::Checker;

/// The attributes of a dummy that its callers depend on.
const PASSING: Attributes = Attributes::ALLOCATABLE
    .union(Attributes::POINTER)
    .union(Attributes::OPTIONAL)
    .union(Attributes::VALUE)
    .union(Attributes::INTENT_IN)
    .union(Attributes::INTENT_OUT)
    .union(Attributes::CONTIGUOUS)
    .union(Attributes::VOLATILE)
    .union(Attributes::ASYNCHRONOUS);

impl Checker<'_> {
    /// Why `found` cannot be the argument or the target for a procedure declared as `wanted`.
    pub fn procedure_difference(&self, wanted: ProcedureId, found: ProcedureId) -> Option<String> {
        let (expected, actual) = (&self.program.procedures[wanted], &self.program.procedures[found]);
        if expected.dummies.is_some() && actual.dummies.is_some() {
            return self.interface_difference(wanted, found, None);
        }
        match (expected.result, actual.result) {
            (Some(a), Some(b)) if !self.program.is_same_type(self.object(a).ty, self.object(b).ty) => {
                self.result_difference(self.object(a), self.object(b))
            }
            (Some(a), Some(b)) if self.object(a).rank() != self.object(b).rank() => {
                self.result_difference(self.object(a), self.object(b))
            }
            (Some(_), None) if actual.dummies.is_some() => Some("it is a subroutine".to_owned()),
            (None, Some(_)) if expected.dummies.is_some() => Some("it is a function".to_owned()),
            _ => None,
        }
    }

    /// The first way in which two explicit interfaces differ, apart from the type of the dummy at `passed`.
    pub fn interface_difference(
        &self,
        wanted: ProcedureId,
        found: ProcedureId,
        passed: Option<usize>,
    ) -> Option<String> {
        let (expected, actual) = (&self.program.procedures[wanted], &self.program.procedures[found]);
        if expected.is_pure && !actual.is_pure {
            return Some("it must be pure".to_owned());
        }
        match (expected.result, actual.result) {
            (Some(_), None) => return Some("it must be a function".to_owned()),
            (None, Some(_)) => return Some("it must be a subroutine".to_owned()),
            (Some(a), Some(b)) if self.differ(self.object(a), self.object(b)) => {
                return self.result_difference(self.object(a), self.object(b));
            }
            _ => {}
        }
        let (expected, actual) = (expected.dummies.as_ref()?, actual.dummies.as_ref()?);
        if expected.len() != actual.len() {
            return Some(format!("it has {} arguments, not {}", actual.len(), expected.len()));
        }
        let differs = |&(position, pair): &(usize, (&Dummy, &Dummy))| match pair {
            _ if Some(position) == passed => false,
            (Dummy::Variable(a), Dummy::Variable(b)) => {
                let may_become = |dummy, other| self.is_undecided(dummy) && self.object(other).ty == Type::Procedure;
                self.differ(self.object(*a), self.object(*b)) && !may_become(*a, *b) && !may_become(*b, *a)
            }
            (a, b) => a != b,
        };
        let (_, (_, dummy)) = expected.iter().zip(actual).enumerate().find(differs)?;
        Some(format!("its argument `{}` differs in type, rank or attributes", self.dummy_name(*dummy)))
    }

    fn result_difference(&self, wanted: &Object, found: &Object) -> Option<String> {
        Some(match found.ty {
            Type::Assumed => return None,
            ty if self.program.is_same_type(wanted.ty, ty) => "its result differs in rank or attributes".to_owned(),
            ty => format!("its result is {}, not {}", self.describe(ty), self.describe(wanted.ty)),
        })
    }

    fn differ_in_type(&self, a: &Object, b: &Object) -> bool {
        let is_unknown = |object: &Object| object.has(Attributes::NO_ARG_CHECK) || object.ty == Type::Procedure;
        !is_unknown(a)
            && !is_unknown(b)
            && (!self.program.is_same_type(a.ty, b.ty) || a.ty.is_polymorphic() != b.ty.is_polymorphic())
    }

    fn differ(&self, a: &Object, b: &Object) -> bool {
        let has_descriptor =
            |object: &Object| matches!(object.shape, ArraySpec::AssumedShape(_) | ArraySpec::AssumedRank);
        let extents = |object: &Object| {
            Some(object.shape.constant_bounds()?.into_iter().map(|(_, extent)| extent).collect::<Vec<_>>())
        };
        let is_checked = !(a.attributes | b.attributes).contains(Attributes::NO_ARG_CHECK);
        is_checked
            && (self.differ_in_type(a, b)
                || (a.ty == Type::Procedure) != (b.ty == Type::Procedure)
                || a.interface.zip(b.interface).is_some_and(|(a, b)| self.differ_in_kind_of_procedure(a, b))
                || a.rank() != b.rank()
                || has_descriptor(a) != has_descriptor(b)
                || a.attributes & PASSING != b.attributes & PASSING
                || a.constant_length().zip(b.constant_length()).is_some_and(|(a, b)| a != b)
                || extents(a).zip(extents(b)).is_some_and(|(a, b)| a != b))
    }

    /// Looks no deeper than the types of the result and the arguments, since interfaces may name themselves.
    fn differ_in_kind_of_procedure(&self, a: ProcedureId, b: ProcedureId) -> bool {
        let (a, b) = (&self.program.procedures[a], &self.program.procedures[b]);
        let Some((first, second)) = a.dummies.as_ref().zip(b.dummies.as_ref()) else { return false };
        let differ_in_type = |pair| match pair {
            (&Dummy::Variable(a), &Dummy::Variable(b)) => self.differ_in_type(self.object(a), self.object(b)),
            (a, b) => a != b,
        };
        first.len() != second.len()
            || first.iter().zip(second).any(differ_in_type)
            || a.result.is_some() != b.result.is_some()
            || a.result.zip(b.result).is_some_and(|(a, b)| self.differ_in_type(self.object(a), self.object(b)))
    }
}
