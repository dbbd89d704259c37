//! What the specifics of one generic must be, and how they must differ (F2018 15.4.3.4).

use hir::{ArraySpec, Attributes, Dummy, Object, ProcedureId, Type};
use source::{Diagnostic, Span};
use syntax::ast::{self, BinaryOp, GenericKind};

use crate::checker::Checker;
use crate::symbol::{Definition, Entity, GenericId, generic_key};

/// Each specific is compared with this many before it, which keeps the work linear for generated code.
const COMPARED: usize = 64;

/// A procedure, and the position of its passed object.
pub type Specific = (ProcedureId, Option<usize>);

struct Slot<'p> {
    name: &'p str,
    object: &'p Object,
}

impl Slot<'_> {
    fn is_required(&self) -> bool {
        !self.object.has(Attributes::OPTIONAL)
    }
}

impl Checker<'_> {
    /// Checks the specifics that the current scope, or a host, gives to a generic.
    pub fn check_generic(&mut self, spec: &ast::GenericSpec, generic: GenericId) {
        self.check_generic_name(spec, generic);
        let mut specifics = Vec::new();
        for &symbol in self.specifics(generic).iter() {
            if self.enclosing_scopes().all(|scope| scope != self.symbols[symbol].scope) {
                continue;
            }
            let Ok(entity) = self.entity(symbol, spec.span) else { continue };
            match self.specific_target(symbol, spec.span) {
                Some((_, procedure)) if self.program.procedures[procedure].dummies.is_some() => {
                    specifics.push((procedure, None))
                }
                _ if matches!(entity, Entity::Intrinsic(_)) => {}
                _ => {
                    let name = &self.symbols[symbol].name;
                    self.error(spec.span, format!("`{name}` cannot be in a generic: it has no explicit interface"));
                }
            }
        }
        self.check_specifics(&spec.kind, &specifics, 0, None);
    }

    /// F2018 15.4.3.4.1: a generic may have the name of a procedure only if that is one of its specifics. Libraries
    /// that wrap BLAS break this rule with interface bodies, and gfortran lets them, so only a subprogram is held to it.
    fn check_generic_name(&mut self, spec: &ast::GenericSpec, generic: GenericId) {
        let GenericKind::Name(name) = &spec.kind else { return };
        let Some(symbol) = self.find_in(self.scope, name).symbol else { return };
        let is_own_procedure = matches!(self.symbols[symbol].declared.definition, Some(Definition::Subprogram(_)));
        if is_own_procedure && self.symbols[symbol].scope == self.scope && !self.specifics(generic).contains(&symbol) {
            let message = format!("`{name}` is already a generic name, and this is not one of its specifics");
            self.report(Diagnostic::error(self.symbols[symbol].span, message).secondary(spec.span, "the generic"));
        }
    }

    /// F2018 C1507.
    pub fn check_module_procedure(&mut self, ident: &ast::Ident) {
        let is_wrong = match self.lookup_symbol(&ident.name).map(|symbol| self.resolve(symbol)) {
            Some(Entity::Procedure(id)) => self.program.procedures[id].kind != hir::ProcedureKind::Module,
            Some(Entity::Intrinsic(_)) => true,
            _ => false,
        };
        if is_wrong {
            let diagnostic = Diagnostic::error(ident.span, format!("`{}` is not a module procedure", ident.name));
            self.report(diagnostic.help("list it with PROCEDURE alone"));
        }
    }

    /// Checks those from `first` on. Faults are placed at `place`, or else at the procedure.
    pub fn check_specifics(&mut self, kind: &GenericKind, specifics: &[Specific], first: usize, place: Option<Span>) {
        let key = generic_key(kind);
        specifics.iter().for_each(|&(procedure, _)| self.resolve_interface(procedure));
        for (index, &specific) in specifics.iter().enumerate().skip(first) {
            let procedure = &self.program.procedures[specific.0];
            let (name, span) = (&procedure.name, place.unwrap_or(procedure.span));
            let mut earlier = specifics[index.saturating_sub(COMPARED)..index].iter();
            let diagnostic = if let Some(fault) = self.operator_fault(kind, specific.0) {
                let diagnostic = Diagnostic::error(span, format!("`{name}` cannot define `{key}`: {fault}"));
                match self.listing_of_specific(name) {
                    Some(listed) if listed != span => diagnostic.secondary(listed, "listed here"),
                    _ => diagnostic,
                }
            } else if let Some(other) = earlier.find(|&&other| self.clash(kind, other, specific)) {
                let other = &self.program.procedures[other.0];
                let message = match other.result.is_some() == procedure.result.is_some() {
                    true => format!("`{key}` is ambiguous: one call could suit both `{}` and `{name}`", other.name),
                    false => format!("the specifics of `{key}` must be all functions or all subroutines"),
                };
                Diagnostic::error(span, message).secondary(other.span, "the other specific")
            } else {
                continue;
            };
            self.report(diagnostic);
        }
    }

    /// Where a MODULE PROCEDURE statement of this scope names a specific.
    fn listing_of_specific(&self, name: &str) -> Option<Span> {
        let mut listed = self.scopes[self.scope].specification.module_procedures.iter();
        listed.find(|ident| ident.name == name).map(|ident| ident.span)
    }

    /// The data and procedure dummies, without the one at `skipped`.
    fn slots(&self, procedure: ProcedureId, skipped: Option<usize>) -> Vec<Slot<'_>> {
        let dummies = self.program.procedures[procedure].dummies.iter().flatten().enumerate();
        let slots = dummies.filter_map(|(position, dummy)| match dummy {
            Dummy::Variable(variable) if Some(position) != skipped => Some(&self.program.variables[*variable]),
            _ => None,
        });
        slots.map(|variable| Slot { name: &variable.name, object: &variable.object }).collect()
    }

    fn operator_fault(&self, kind: &GenericKind, id: ProcedureId) -> Option<&'static str> {
        let procedure = &self.program.procedures[id];
        let (is_function, count, slots) =
            (procedure.result.is_some(), procedure.dummies.as_ref()?.len(), self.slots(id, None));
        let (wants_function, counts, wanted) = match kind {
            GenericKind::Name(_) => return None,
            GenericKind::Assignment => (false, 2..=2, "it must be a subroutine with two arguments"),
            GenericKind::Not => (true, 1..=1, "it must be a function with one argument"),
            GenericKind::Operator(BinaryOp::Add | BinaryOp::Subtract) | GenericKind::DefinedOperator(_) => {
                (true, 1..=2, "it must be a function with one or two arguments")
            }
            GenericKind::Operator(_) => (true, 2..=2, "it must be a function with two arguments"),
            GenericKind::ReadFormatted | GenericKind::WriteFormatted => {
                (false, 6..=6, "it must be a subroutine with six arguments")
            }
            GenericKind::ReadUnformatted | GenericKind::WriteUnformatted => {
                (false, 4..=4, "it must be a subroutine with four arguments")
            }
        };
        if is_function != wants_function || !counts.contains(&count) || slots.len() != count {
            return Some(wanted);
        }
        if slots.iter().any(|slot| !slot.is_required()) {
            return Some("its arguments cannot be OPTIONAL");
        }
        let operands = if *kind == GenericKind::Assignment { &slots[1..] } else { &slots[..] };
        if count <= 2 && operands.iter().any(|slot| slot.object.has(Attributes::INTENT_OUT)) {
            return Some("it cannot change its operands");
        }
        let is_intrinsic = match (kind, &slots[..]) {
            (GenericKind::Assignment, [target, value]) => {
                let (target, value) = (target.object, value.object);
                let types_agree = target.ty.kind().is_some()
                    && self.is_assignable(target.ty, value.ty)
                    && (!target.ty.is_character() || target.ty == value.ty);
                types_agree && (value.shape == ArraySpec::Scalar || value.rank() == target.rank())
            }
            (GenericKind::Operator(operator), [left, right]) => {
                let ranks = (left.object.rank(), right.object.rank());
                (ranks.0 == ranks.1 || ranks.0.min(ranks.1) == 0)
                    && crate::expr::is_intrinsic_operation(*operator, left.object.ty, right.object.ty)
            }
            (GenericKind::Operator(_), [only]) => only.object.ty.is_numeric(),
            (GenericKind::Not, [only]) => matches!(only.object.ty, Type::Logical(_)),
            _ => false,
        };
        is_intrinsic.then_some("the language already gives it a meaning for these operands")
    }

    fn clash(&self, kind: &GenericKind, a: Specific, b: Specific) -> bool {
        let (first, second) = (&self.program.procedures[a.0], &self.program.procedures[b.0]);
        if first.link_name == second.link_name && first.name == second.name {
            return false;
        }
        if first.result.is_some() != second.result.is_some() {
            return true;
        }
        let (all_a, all_b) = (self.slots(a.0, None), self.slots(b.0, None));
        if all_a.iter().chain(&all_b).any(|slot| slot.object.has(Attributes::NO_ARG_CHECK)) {
            return false;
        }
        if !matches!(kind, GenericKind::Name(_)) {
            return all_a.len() == all_b.len()
                && all_a.iter().zip(&all_b).all(|(a, b)| !self.are_distinct(a.object, b.object));
        }
        let objects_differ =
            a.1.zip(b.1)
                .and_then(|(a, b)| all_a.get(a).zip(all_b.get(b)))
                .is_some_and(|(a, b)| self.are_distinct(a.object, b.object));
        let (rest_a, rest_b) = (self.slots(a.0, a.1), self.slots(b.0, b.1));
        let alternates = |procedure: &hir::Procedure| {
            procedure.dummies.iter().flatten().filter(|dummy| **dummy == Dummy::AlternateReturn).count()
        };
        !objects_differ
            && alternates(first) == alternates(second)
            && !self.needs_more(&rest_a, &rest_b)
            && !self.needs_more(&rest_b, &rest_a)
    }

    /// C1514: whether `one` requires an argument that `other` cannot take.
    fn needs_more(&self, one: &[Slot], other: &[Slot]) -> bool {
        let outnumbers = one.iter().any(|model| {
            let is_alike = |slot: &&Slot| match (model.object.ty, slot.object.ty) {
                (Type::Procedure, ty) => ty == Type::Procedure,
                _ => self.takes(model.object, slot.object),
            };
            let may_take = |slot: &&Slot| {
                model.object.ty == Type::Procedure && is_alike(slot) || !self.are_distinct(model.object, slot.object)
            };
            one.iter().filter(is_alike).filter(|slot| slot.is_required()).count()
                > other.iter().filter(may_take).count()
        });
        let differs = |slot: &Slot, rival: Option<&Slot>| {
            slot.is_required() && rival.is_none_or(|rival| self.are_distinct(slot.object, rival.object))
        };
        let by_position = one.iter().enumerate().position(|(position, slot)| differs(slot, other.get(position)));
        let by_name = one.iter().rposition(|slot| differs(slot, other.iter().find(|rival| rival.name == slot.name)));
        outnumbers || by_position.zip(by_name).is_some_and(|(position, name)| position <= name)
    }

    /// Whether an argument like `other` suits the type, kind and rank of `dummy`.
    fn takes(&self, dummy: &Object, other: &Object) -> bool {
        let any_rank = dummy.shape == ArraySpec::AssumedRank || other.shape == ArraySpec::AssumedRank;
        self.is_compatible(dummy.ty, other.ty) && (any_rank || dummy.rank() == other.rank())
    }

    fn are_distinct(&self, a: &Object, b: &Object) -> bool {
        let result = |object: &Object| Some(self.object(self.program.procedures[object.interface?].result?));
        let excludes = |a: &Object, b: &Object| {
            a.is_allocatable()
                && b.is_pointer()
                && !b.is_intent_in()
                && self.options.standard.allows(source::Standard::F2008)
        };
        match (a.ty == Type::Procedure, b.ty == Type::Procedure) {
            (true, true) => match (result(a), result(b)) {
                (Some(a), Some(b)) => self.are_distinct(a, b),
                (None, None) => false,
                (Some(_), None) | (None, Some(_)) => true,
            },
            (false, false) => !self.takes(a, b) && !self.takes(b, a) || excludes(a, b) || excludes(b, a),
            _ => true,
        }
    }
}
