//! What a dummy requires of its argument beyond type and rank (F2018 15.5.2.4 to 15.5.2.11).

use hir::{ArraySpec, Attributes, Expr, ExprKind, Length, Object, ProcedureKind, Step, Subscript, Type, VariableId};
use source::Standard;

use crate::checker::Checker;

/// Whether a section surely has gaps between its elements.
pub fn is_strided(section: &Expr) -> bool {
    let ExprKind::Part(_, Step::Subscripts(subscripts)) = &section.kind else { return false };
    let mut ranges =
        subscripts.iter().filter(|subscript| !matches!(subscript, Subscript::Index(_))).zip(&section.shape);
    ranges.any(|(range, extent)| match range {
        Subscript::Triplet { stride: Some(stride), .. } => {
            stride.as_integer().is_some_and(|stride| stride != 1) && extent.is_none_or(|extent| extent > 1)
        }
        _ => false,
    })
}

impl Checker<'_> {
    pub(super) fn attribute_fault(&self, dummy: VariableId, value: &Expr) -> Option<String> {
        let object = self.object(dummy);
        if object.has(Attributes::NO_ARG_CHECK) {
            return None;
        }
        if matches!(value.kind, ExprKind::Null) {
            return (!object.is_indirect() && !object.has(Attributes::OPTIONAL)).then(|| "cannot be NULL()".to_owned());
        }
        let fault = self.indirection_fault(object, value).or_else(|| self.layout_fault(object, value));
        let reason = || {
            let is_scattered = Self::has_vector_subscript(value) && object.shape != ArraySpec::Scalar;
            let reason = self.why_not_definable(value, object.is_pointer()).map(|(reason, _)| reason);
            reason
                .or(is_scattered.then_some("it has a vector subscript"))
                .filter(|_| object.has(Attributes::INTENT_OUT))
        };
        fault
            .map(str::to_owned)
            .or_else(|| Some(format!("is INTENT(OUT) or INTENT(INOUT), but this cannot be changed: {}", reason()?)))
    }

    /// F2018 15.5.2.7: a pointer dummy takes a pointer or, if it is INTENT(IN), anything that it could point to.
    pub(super) fn suits_pointer(&self, dummy: &Object, value: &Expr) -> bool {
        let takes_target = dummy.is_intent_in() && self.options.standard.allows(Standard::F2008);
        self.is_pointer(value) || takes_target && (value.ty == Type::Procedure || self.is_target(value))
    }

    fn indirection_fault(&self, object: &Object, value: &Expr) -> Option<&'static str> {
        let actual = self
            .program
            .whole_object(value)
            .filter(|actual| actual.is_indirect() && object.is_indirect() && !object.is_intent_in());
        Some(if object.is_allocatable() && !self.is_allocatable(value) {
            "is allocatable, and this is not"
        } else if object.is_pointer() && !self.suits_pointer(object, value) {
            "is a pointer, and this is not"
        } else if object.ty != actual?.ty && (object.ty.is_polymorphic() || value.ty.is_polymorphic()) {
            "is allocatable or a pointer, so this must have the same declared type, and be polymorphic only if it is"
        } else if object.ty.is_character()
            && object.lengths.contains(&Length::Deferred) != actual?.lengths.contains(&Length::Deferred)
        {
            "is allocatable or a pointer, so this must have a deferred length if, and only if, it has one"
        } else {
            return None;
        })
    }

    fn layout_fault(&self, object: &Object, value: &Expr) -> Option<&'static str> {
        let declared = self.program.whole_object(value);
        let is_sequence = matches!(object.shape, ArraySpec::Explicit(_) | ArraySpec::AssumedSize { .. });
        let is_shared = |object: &Object| object.has(Attributes::VOLATILE | Attributes::ASYNCHRONOUS);
        let is_watched = object.has(Attributes::VOLATILE)
            || is_shared(object) && value.base_variable().is_some_and(|variable| is_shared(self.object(variable)));
        let is_coarray = self.is_variable(value) && self.corank(value) > 0;
        Some(match value.kind {
            _ if matches!(
                (declared.map(|actual| &actual.shape), &object.shape),
                (Some(ArraySpec::AssumedSize { .. }), ArraySpec::AssumedShape(_))
            ) =>
            {
                "has assumed shape, but this has assumed size"
            }
            _ if value.ty == Type::Assumed && object.ty != Type::Assumed && !self.has_errors() => {
                "must be TYPE(*) to take a TYPE(*) variable"
            }
            _ if object.coshape.rank() > 0 && !is_coarray => "is a coarray, and this is not",
            _ if is_coarray && object.is_allocatable() && object.is_intent_out() && object.coshape.rank() == 0 => {
                "would deallocate this coarray"
            }
            _ if is_watched && (is_sequence || object.has(Attributes::CONTIGUOUS)) && is_strided(value) => {
                "is VOLATILE or ASYNCHRONOUS, so it cannot be given a copy of this section"
            }
            _ if is_shared(object) && Self::has_vector_subscript(value) => {
                "is VOLATILE or ASYNCHRONOUS, so this cannot have a vector subscript"
            }
            ExprKind::Call(_)
                if object.has(Attributes::INTENT_OUT)
                    && !object.is_pointer()
                    && !self.options.standard.allows(Standard::F2008) =>
            {
                "cannot change a function reference before Fortran 2008"
            }
            ExprKind::Procedure(id) if self.program.procedures[id].is_elemental => "cannot be an elemental procedure",
            ExprKind::Procedure(id)
                if matches!(self.program.procedures[id].kind, ProcedureKind::Internal(_))
                    && !self.options.standard.allows(Standard::F2008) =>
            {
                "cannot be an internal procedure before Fortran 2008"
            }
            _ => return None,
        })
    }

    /// The corank of a designator: that of a coarray that it is part of, unless a pointer or cosubscripts intervene.
    pub fn corank(&self, designator: &Expr) -> usize {
        let declared = self.program.whole_object(designator);
        match (&designator.kind, declared.map_or(0, |object| object.coshape.rank())) {
            (ExprKind::Part(_, Step::Coindex(_)), _) => 0,
            (ExprKind::Part(base, _), 0) if !declared.is_some_and(Object::is_indirect) => self.corank(base),
            (_, corank) => corank,
        }
    }

    /// Why an argument cannot be the storage sequence that an explicit-shape or assumed-size dummy takes.
    pub(super) fn sequence_fault(&self, dummy: VariableId, value: &Expr) -> Option<String> {
        let object = self.object(dummy);
        if !matches!(object.shape, ArraySpec::Explicit(_) | ArraySpec::AssumedSize { .. })
            || object.ty.is_character() != value.ty.is_character()
        {
            return None;
        }
        let available = match &value.kind {
            ExprKind::Part(array, Step::Subscripts(subscripts)) if value.rank() == 0 => {
                let declared = self.program.whole_object(array)?;
                let may_have_gaps = declared.is_pointer() || matches!(declared.shape, ArraySpec::AssumedShape(_));
                if may_have_gaps && !declared.has(Attributes::CONTIGUOUS) && !value.ty.is_character() {
                    return Some("is an array, and the elements that follow this one may not be next to it".to_owned());
                }
                elements_from(&declared.shape.constant_bounds()?, subscripts)?
            }
            ExprKind::Null => return None,
            ExprKind::Part(_, Step::Substring(..) | Step::Coindex(_)) if value.rank() == 0 => return None,
            _ => value.constant_shape()?.iter().product(),
        };
        let wanted: i64 = object.shape.constant_bounds()?.iter().map(|&(_, extent)| extent).product();
        let (unit, own, other) = if value.ty.is_character() {
            ("characters", object.constant_length()?, value.length?)
        } else {
            ("elements", 1, 1)
        };
        let (wanted, available) = (wanted.checked_mul(own)?, available.checked_mul(other)?);
        (available < wanted).then(|| format!("has {wanted} {unit}, but this has only {available}"))
    }
}

/// How many elements there are from this one to the end of its array. A last extent of 1 is old code's `*`.
fn elements_from(bounds: &[(i64, i64)], subscripts: &[Subscript]) -> Option<i64> {
    let (mut offset, mut size) = (0, 1i64);
    for (subscript, &(lower, extent)) in subscripts.iter().zip(bounds) {
        let Subscript::Index(index) = subscript else { return None };
        offset += (index.as_integer()? as i64).checked_sub(lower)?.checked_mul(size)?;
        size = size.checked_mul(extent)?;
    }
    (bounds.last()?.1 != 1).then_some(size - offset)
}
