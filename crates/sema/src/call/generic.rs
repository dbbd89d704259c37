//! Chooses the specific procedure for a generic name, an operator, an assignment or a binding (F2018 15.5.5, 15.5.6).

use hir::{
    Argument, ArraySpec, Attributes, Call, Callee, DefinedIo, Dummy, Expr, ExprKind, ProcedureId, Type, TypeId,
    VariableId,
};

use source::{Diagnostic, Span};
use syntax::ast::{self, GenericKind, Ident, Name};

use super::{Actual, Target};
use crate::checker::{Checked, Checker, Reported};
use crate::expr::is_untyped_null;
use crate::symbol::{Entity, GenericId, SymbolId, generic_key};

/// How well a specific procedure suits its arguments: the better comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// It is elemental, and has no way to take the ranks but element by element.
    Elemental,
    /// A procedure that may be a function or a subroutine has been given the benefit of the doubt.
    Doubtful,
    /// An argument is not the pointer or allocatable that its dummy is. Chosen only to say so, if all else fails.
    Unfit,
}

/// A call, or the operands back again if no defined operation takes them.
pub type Attempt<T> = Checked<Result<T, Vec<Expr>>>;

impl<'a> Checker<'a> {
    fn fit(&mut self, procedure: ProcedureId, actuals: &[Actual], pass: Option<usize>) -> Option<Fit> {
        self.resolve_dummies(procedure);
        // Most specifics of a large generic are told apart by the type of their first dummy.
        let first = self.program.procedures[procedure].dummies.as_ref().and_then(|dummies| dummies.first());
        if let (
            Some(&Dummy::Variable(dummy)),
            [Actual { keyword: None, value: Argument::Expr(value), .. }, ..],
            None | Some(0),
        ) = (first, actuals, pass)
            && !matches!(value.ty, Type::Assumed | Type::Procedure)
            && !self.object(dummy).has(Attributes::NO_ARG_CHECK)
            && !self.is_compatible(self.object(dummy).ty, value.ty)
        {
            return None;
        }
        for interface in actuals.iter().filter_map(|actual| self.interface_of(actual.expr()?)).collect::<Vec<_>>() {
            self.resolve_interface(interface);
        }
        let pairing = self.pair(procedure, actuals, pass).ok()?;
        let is_elemental = self.program.procedures[procedure].is_elemental;
        let mut fit = if is_elemental { Fit::Elemental } else { Fit::Exact };
        for (position, index) in pairing.into_iter().enumerate() {
            let Some(actual) = index.map(|index| &actuals[index]) else { continue };
            match (self.program.procedures[procedure].dummies.as_ref()?[position], actual.expr()) {
                (Dummy::Variable(dummy), Some(value)) => {
                    fit = fit.max(self.argument_fit(dummy, value, is_elemental)?)
                }
                (Dummy::AlternateReturn, None) => {}
                _ => return None,
            }
        }
        Some(fit)
    }

    /// F2018 15.4.3.4.5: type, kind and rank decide, and so do allocatable against pointer, and procedure against data.
    fn argument_fit(&mut self, dummy: VariableId, value: &Expr, is_elemental: bool) -> Option<Fit> {
        if let (Some(wanted), Some(found)) = (self.object(dummy).interface, self.interface_of(value)) {
            self.resolve_interface(wanted);
            let is_doubtful = [wanted, found].iter().any(|&procedure| {
                self.program.procedures[procedure].dummies.is_none()
                    && self.program.procedures[procedure].result.is_none()
            });
            return self.procedure_difference(wanted, found).is_none().then_some(if is_doubtful {
                Fit::Doubtful
            } else {
                Fit::Exact
            });
        }
        let object = self.object(dummy);
        if is_untyped_null(value) {
            return (object.is_indirect() || object.has(Attributes::OPTIONAL)).then_some(Fit::Exact);
        }
        if object.has(Attributes::NO_ARG_CHECK) || object.ty == Type::Procedure && value.ty == Type::Procedure {
            return Some(Fit::Exact);
        }
        let takes_any_rank = object.shape == ArraySpec::AssumedRank;
        let rank_agrees =
            takes_any_rank || !self.program.is_assumed_rank(value) && (is_elemental || object.rank() == value.rank());
        if !rank_agrees || !self.is_compatible(object.ty, value.ty) {
            return None;
        }
        let is_null = matches!(value.kind, ExprKind::Null);
        let lacks_attribute = object.is_allocatable() && !self.is_allocatable(value)
            || object.is_pointer() && !self.suits_pointer(object, value);
        Some(if lacks_attribute && !is_null { Fit::Unfit } else { Fit::Exact })
    }

    pub(super) fn specific_target(&mut self, symbol: SymbolId, span: Span) -> Option<(Target, ProcedureId)> {
        match self.resolve(symbol) {
            Entity::Procedure(procedure) => Some((Target::Direct(procedure), procedure)),
            Entity::Variable(variable) => {
                Some((Target::Indirect(self.variable(variable, span)), self.object(variable).interface?))
            }
            Entity::Intrinsic(row) if row.specific(&self.defaults).is_some() => {
                Some((Target::Intrinsic(row), self.intrinsic_wrapper(row, span).ok()?))
            }
            _ => None,
        }
    }

    fn best_specific(
        &mut self,
        generic: GenericId,
        actuals: &[Actual],
        is_function: bool,
        span: Span,
    ) -> Option<(Fit, Target)> {
        let mut best: Option<(Fit, Target)> = None;
        for &symbol in self.shortlist(generic, actuals).iter() {
            let Some((target, interface)) = self.specific_target(symbol, span) else { continue };
            if self.program.procedures[interface].result.is_some() == is_function
                && let Some(fit) = self.fit(interface, actuals, None)
                && best.as_ref().is_none_or(|(best, _)| fit < *best)
            {
                best = Some((fit, target));
                if fit == Fit::Exact {
                    break;
                }
            }
        }
        best
    }

    /// F2018 15.5.5.2: a scope's generic hides its host's only for the arguments that it takes.
    fn search_generics(
        &mut self,
        name: &Name,
        actuals: &[Actual],
        is_function: bool,
        span: Span,
    ) -> Option<(Fit, Target)> {
        self.lookup_where(name, |this, meaning| this.best_specific(meaning.generic?, actuals, is_function, span))
    }

    /// The intrinsic that a generic name extends.
    fn extended_intrinsic(&mut self, ident: &Ident, is_function: bool) -> Option<&'static intrinsics::Row> {
        match self.lookup_symbol(&ident.name).map(|symbol| self.resolve(symbol)) {
            Some(Entity::Intrinsic(row)) => Some(row),
            _ => self.available_intrinsic(&ident.name, is_function),
        }
    }

    /// The specific that was found or, failing one that fits, the intrinsic.
    fn or_intrinsic(&mut self, found: Option<(Fit, Target)>, ident: &Ident, is_function: bool) -> Option<Target> {
        let fits = found.as_ref().is_some_and(|(fit, _)| *fit < Fit::Unfit);
        let intrinsic = if fits { None } else { self.extended_intrinsic(ident, is_function) };
        intrinsic.map(Target::Intrinsic).or(found.map(|(_, target)| target))
    }

    /// F2018 14.2.2: a generic of one module and an unrelated procedure of another cannot share a name that is used.
    fn check_generic_is_alone(&mut self, ident: &Ident) -> Checked<()> {
        let crate::scope::Meaning { symbol: Some(symbol), generic: Some(generic) } = self.lookup(&ident.name) else {
            return Ok(());
        };
        let Entity::Procedure(procedure) = self.resolve(symbol) else { return Ok(()) };
        let is_specific = |this: &mut Self, other| {
            let Entity::Procedure(other) = this.resolve(other) else { return false };
            this.program.procedures[other].link_name == this.program.procedures[procedure].link_name
        };
        let specifics = self.specifics(generic);
        let (home, name) = (self.symbols[symbol].scope, self.symbols[symbol].name.clone());
        if home == self.scope
            || self.find_in(home, &name).generic.is_some()
            || specifics.contains(&symbol)
            || specifics.iter().any(|&other| is_specific(self, other))
        {
            return Ok(());
        }
        let module = self.scopes[home].name.clone();
        Err(self.consequent_error(
            ident.span,
            format!("`{}` is ambiguous: it is a generic, and also a procedure of module `{module}`", ident.name),
        ))
    }

    pub fn generic_function(&mut self, ident: &Ident, arguments: &'a [ast::Argument], span: Span) -> Checked<Expr> {
        self.note_generic(ident);
        let actuals = self.actuals(arguments)?;
        self.check_generic_is_alone(ident)?;
        let found = self.search_generics(&ident.name, &actuals, true, ident.span);
        let homonym = self.lookup_symbol(&ident.name).map(|symbol| self.resolve(symbol));
        let target = match (found, homonym) {
            (None | Some((Fit::Unfit, _)), Some(entity @ (Entity::Type(_) | Entity::Template(_)))) => {
                return self.structure_constructor(&entity, arguments, Some(actuals), span);
            }
            (found, _) => {
                self.or_intrinsic(found, ident, true).ok_or_else(|| self.no_specific(ident, &actuals, span))?
            }
        };
        self.call_function(target, ident, actuals, span)
    }

    pub fn generic_subroutine(&mut self, ident: &Ident, actuals: &[Actual], span: Span) -> Checked<Target> {
        self.note_generic(ident);
        self.check_generic_is_alone(ident)?;
        let found = self.search_generics(&ident.name, actuals, false, ident.span);
        self.or_intrinsic(found, ident, false).ok_or_else(|| self.no_specific(ident, actuals, span))
    }

    fn no_specific(&mut self, ident: &Ident, actuals: &[Actual], span: Span) -> Reported {
        let specifics = self.lookup(&ident.name).generic.map(|generic| self.specifics(generic)).unwrap_or_default();
        let candidates: Vec<_> =
            specifics.iter().filter_map(|&symbol| Some(self.specific_target(symbol, span)?.1)).collect();
        self.none_of(&candidates, ident, actuals, span)
    }

    fn none_of(&mut self, candidates: &[ProcedureId], ident: &Ident, actuals: &[Actual], span: Span) -> Reported {
        const SHOWN: usize = 6;
        let given: Vec<String> = actuals
            .iter()
            .map(|actual| actual.expr().map_or("a label".to_owned(), |value| self.describe_value(value)))
            .collect();
        let message = format!("no specific procedure of `{}` takes ({})", ident.name, given.join(", "));
        let signatures: Vec<String> =
            candidates.iter().take(SHOWN).map(|&candidate| self.signature(candidate)).collect();
        let more =
            if candidates.len() > SHOWN { format!("; and {} more", candidates.len() - SHOWN) } else { String::new() };
        self.report_unless_incomplete(
            Diagnostic::error(span, message).help(format!("it has {}{more}", signatures.join("; "))),
        )
    }

    fn signature(&self, id: ProcedureId) -> String {
        let procedure = &self.program.procedures[id];
        let dummies = procedure.dummies.iter().flatten().map(|dummy| match dummy {
            Dummy::Variable(dummy) => self.describe_value(&self.variable(*dummy, Span::default())),
            Dummy::AlternateReturn => "a label".to_owned(),
        });
        format!("`{}` ({})", procedure.name, dummies.collect::<Vec<_>>().join(", "))
    }

    /// The slots of a generic binding, if it may be named here.
    fn generic_slots(&mut self, ty: TypeId, key: &str) -> Vec<usize> {
        self.complete_bindings(ty);
        let generic = self.type_info[ty].generics.get(key);
        let is_accessible = |generic: &&crate::type_info::GenericBinding| {
            generic.private_to.as_ref().is_none_or(|module| self.is_inside_module(module))
        };
        generic.filter(is_accessible).map(|generic| generic.slots.clone()).unwrap_or_default()
    }

    pub fn call_binding(
        &mut self,
        object: Expr,
        ident: &Ident,
        mut actuals: Vec<Actual<'a>>,
        span: Span,
    ) -> Checked<Call> {
        let ty = object.ty.derived().expect("only a derived type has bindings");
        self.may_set(&object);
        actuals.insert(0, Actual::positional(object));
        let info = &self.type_info[ty];
        let (private_to, slots) = match info.generics.get(&ident.name) {
            Some(generic) => (&generic.private_to, generic.slots.clone()),
            None => (&info.slots[info.bindings[&ident.name]].private_to, Vec::new()),
        };
        if let Some(module) = private_to.as_ref().filter(|module| !self.is_inside_module(module)) {
            bail!(self, ident.span, "the binding `{}` is private to module `{module}`", ident.name);
        }
        let slot = if slots.is_empty() {
            info.bindings[&ident.name]
        } else {
            let fits = slots.iter().filter_map(|&index| {
                let slot = self.type_info[ty].slots[index].clone();
                Some((self.fit(slot.procedure, &actuals[usize::from(slot.pass.is_none())..], slot.pass)?, index))
            });
            let Some((_, slot)) = fits.min() else {
                let candidates: Vec<_> = slots.iter().map(|&slot| self.type_info[ty].slots[slot].procedure).collect();
                return Err(self.none_of(&candidates, ident, &actuals[1..], span));
            };
            slot
        };
        self.note_slot(&actuals[0], slot, ident.span);
        let pass = self.type_info[ty].slots[slot].pass;
        self.call_slot(slot, 0, actuals, pass, span)
    }

    /// Calls a binding of the object that is the actual argument with index `owner`.
    fn call_slot(
        &mut self,
        slot: usize,
        owner: usize,
        mut actuals: Vec<Actual<'a>>,
        pass: Option<usize>,
        span: Span,
    ) -> Checked<Call> {
        let object_type = actuals[owner].expr().expect("an object is an expression").ty;
        let binding =
            self.type_info[object_type.derived().expect("only a derived type has bindings")].slots[slot].clone();
        if matches!(object_type, Type::Derived(ty) if self.type_info[ty].is_abstract) {
            bail!(self, span, "a binding of an abstract type can be called only through a polymorphic object");
        }
        let unpassed = binding.pass.is_none().then(|| actuals.remove(owner).value);
        let callee = match (binding.pass, unpassed) {
            _ if !object_type.is_polymorphic() || !binding.is_overridable => Callee::Direct,
            (_, Some(Argument::Expr(object))) => Callee::Binding { slot, object },
            (argument, _) => Callee::Passed { slot, argument: argument.expect("the object is passed") },
        };
        self.call(callee, binding.procedure, actuals, pass, span)
    }

    /// The call that a defined operation or assignment makes, by the operands' bindings or by a generic interface.
    fn defined_call(&mut self, key: &Name, operands: Vec<Expr>, is_function: bool, span: Span) -> Attempt<Call> {
        let actuals: Vec<Actual> = operands.into_iter().map(Actual::positional).collect();
        let mut bound = None;
        for (position, actual) in actuals.iter().enumerate() {
            let Some(ty) = actual.expr().and_then(|operand| operand.ty.derived()) else { continue };
            for index in self.generic_slots(ty, key) {
                let slot = self.type_info[ty].slots[index].clone();
                let fit = if slot.pass == Some(position) { self.fit(slot.procedure, &actuals, None) } else { None };
                bound = bound.into_iter().chain(fit.map(|fit| (fit, position, index))).min();
            }
        }
        let free = if matches!(bound, Some((Fit::Exact, ..))) {
            None
        } else {
            self.search_generics(key, &actuals, is_function, span)
        };
        let free = free.filter(|(fit, _)| bound.is_none_or(|(bound, ..)| *fit < bound));
        let binding = bound.map(|(_, position, slot)| (position, slot));
        self.note_operation(key, &actuals, binding, free.as_ref().map(|(_, target)| target), span);
        let call = match (bound, free) {
            (_, Some((_, Target::Direct(procedure)))) => self.call(Callee::Direct, procedure, actuals, None, span),
            (_, Some((_, Target::Indirect(pointer)))) => {
                let (callee, interface) = self.indirect(pointer);
                self.call(callee, interface, actuals, None, span)
            }
            (Some((_, position, slot)), _) => self.call_slot(slot, position, actuals, None, span),
            (None, _) => return self.each(actuals, Self::plain_argument).map(Err),
        };
        call.map(Ok)
    }

    pub fn defined_operator(&mut self, key: &Name, operands: Vec<Expr>, span: Span) -> Attempt<Expr> {
        match self.defined_call(key, operands, true, span)? {
            Ok(call) => self.function_result(call, span).map(Ok),
            Err(operands) => Ok(Err(operands)),
        }
    }

    pub fn defined_assignment(&mut self, target: Expr, value: Expr, span: Span) -> Attempt<Call> {
        match self.defined_call(&generic_key(&GenericKind::Assignment), vec![target, value], false, span)? {
            Ok(call) => self.expect_subroutine(call, span).map(Ok),
            Err(operands) => Ok(Err(operands)),
        }
    }

    /// F2018 12.6.4.8.4: the procedure that transfers an item of this type.
    pub fn defined_io(&mut self, ty: TypeId, kind: &GenericKind) -> Option<DefinedIo> {
        let key = generic_key(kind);
        let free = self.lookup_where(&key, |this, meaning| {
            let specifics = this.specifics(meaning.generic?);
            let procedures: Vec<_> =
                specifics.iter().filter_map(|&symbol| Some(this.specific_target(symbol, Span::default())?.1)).collect();
            procedures.into_iter().find(|&procedure| {
                this.resolve_dummies(procedure);
                let first = this.program.procedures[procedure].dummies.as_ref().and_then(|dummies| dummies.first());
                let Some(&Dummy::Variable(item)) = first else { return false };
                this.is_compatible(this.object(item).ty, Type::Derived(ty))
            })
        });
        self.complete_bindings(ty);
        let slot = self.type_info[ty].generics.get(&key).and_then(|generic| generic.slots.first().copied());
        let procedure = slot.map(|slot| self.type_info[ty].slots[slot].procedure).or(free)?;
        Some(DefinedIo { ty: Type::Derived(ty), procedure, slot })
    }
}
