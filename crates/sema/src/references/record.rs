//! The notes that checking takes. Each does nothing unless there is a recorder.

use hir::{Attributes, Call, Callee, Dummy, Expr, ExprKind, ProcedureId, Step, TypeId, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};
use source::Span;
use syntax::ast::{self, Ident, Name};

use super::{InterfaceSource, Roles};
use crate::call::{Actual, Target};
use crate::checker::Checker;
use crate::scope::ScopeId;
use crate::symbol::SymbolId;

pub struct Recorder<'a> {
    pub(super) interfaces: &'a dyn InterfaceSource,
    pub(super) notes: Vec<Note>,
    /// What a statement does with a name, by where the name ends.
    pub(super) effects: FxHashMap<u32, Effect>,
    pub(super) declarations: Vec<(ScopeId, &'a ast::Declaration)>,
    /// From the first statement of a scope that was checked to the last.
    pub(super) extents: FxHashMap<ScopeId, Span>,
    pub(super) checked: FxHashSet<Span>,
}

pub(super) struct Note {
    pub span: Span,
    pub scope: ScopeId,
    pub meant: Meant,
    pub roles: Roles,
}

pub(super) enum Meant {
    Symbol(SymbolId),
    /// All that the name means in the scope, generics included.
    Name(Name),
    Procedure(ProcedureId),
    Intrinsic(&'static intrinsics::Row),
    Member(TypeId, Name),
    /// A specific binding that is called, and so its procedure.
    Slot(TypeId, usize),
    Dummy(ProcedureId, VariableId),
    Common(Name),
    Construct(Name),
    Label(u32),
    /// Nothing that could be read declares it.
    Unknown(Name),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Effect {
    pub roles: Roles,
    pub callee: Option<(ProcedureId, u16)>,
}

impl<'a> Recorder<'a> {
    pub fn new(interfaces: &'a dyn InterfaceSource) -> Self {
        let (notes, effects, declarations, extents, checked) = Default::default();
        Recorder { interfaces, notes, effects, declarations, extents, checked }
    }
}

impl<'a> Checker<'a> {
    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    #[inline]
    pub(super) fn note(&mut self, span: Span, roles: Roles, meant: impl FnOnce() -> Meant) {
        if let Some(recorder) = &mut self.recorder {
            recorder.notes.push(Note { span, scope: self.scope, meant: meant(), roles });
        }
    }

    #[inline]
    pub(super) fn note_effect(&mut self, name: Span, roles: Roles, callee: Option<(ProcedureId, u16)>) {
        if let Some(recorder) = &mut self.recorder {
            let effect = recorder.effects.entry(name.end).or_default();
            *effect = Effect { roles: effect.roles | roles, callee: callee.or(effect.callee) };
        }
    }

    pub fn note_use(&mut self, symbol: SymbolId, span: Span) {
        self.note(span, Roles::USE, || Meant::Symbol(symbol));
    }

    pub fn note_declared(&mut self, symbol: SymbolId, span: Span) {
        self.note(span, Roles::DECLARATION, || Meant::Symbol(symbol));
    }

    pub fn note_generic(&mut self, ident: &Ident) {
        self.note(ident.span, Roles::USE, || Meant::Name(ident.name.clone()));
        self.note_effect(ident.span, Roles::CALL, None);
    }

    pub fn note_unknown(&mut self, ident: &Ident) {
        self.note(ident.span, Roles::USE, || Meant::Unknown(ident.name.clone()));
    }

    pub fn note_member(&mut self, ty: TypeId, ident: &Ident) {
        self.note(ident.span, Roles::USE, || Meant::Member(ty, ident.name.clone()));
    }

    /// Takes in the declarations of the current scope, once its USE statements have been followed.
    pub fn note_declarations(&mut self, block: &'a ast::Block) {
        let Some(recorder) = &mut self.recorder else { return };
        let mut is_incomplete = false;
        for stmt in block {
            let ast::StmtKind::Declaration(declaration) = &stmt.kind else { continue };
            recorder.declarations.push((self.scope, declaration));
            if let ast::Declaration::Use(statement) = &**declaration {
                is_incomplete |=
                    recorder.interfaces.interface(&statement.module.name).is_some_and(|it| it.is_incomplete);
            }
        }
        if is_incomplete {
            self.current().hole = Some(self.already_reported());
        }
    }

    /// `name` is what the call says, which may be a generic.
    pub fn note_target(&mut self, target: &Target, name: Span) {
        self.note_effect(name, Roles::CALL, None);
        match *target {
            Target::Direct(procedure) => self.note(name, Roles::USE, || Meant::Procedure(procedure)),
            Target::Intrinsic(row) => self.note(name, Roles::USE, || Meant::Intrinsic(row)),
            Target::Indirect(_) => {}
        }
    }

    pub fn note_call(&mut self, name: Span) {
        self.note_effect(name, Roles::CALL, None);
    }

    pub fn note_slot(&mut self, object: &Actual, slot: usize, name: Span) {
        let Some(object) = object.expr().filter(|_| self.is_recording()) else { return };
        let Some(ty) = object.ty.derived() else { return };
        let dispatch = if object.ty.is_polymorphic() { Roles::DISPATCH } else { Roles::empty() };
        self.note(name, Roles::USE | Roles::CALL | dispatch, || Meant::Slot(ty, slot));
    }

    /// A defined operation or assignment, by a binding of the operand at some position or by a specific procedure.
    pub fn note_operation(
        &mut self,
        key: &Name,
        operands: &[Actual],
        bound: Option<(usize, usize)>,
        free: Option<&Target>,
        span: Span,
    ) {
        let operator = match operands {
            _ if !self.is_recording() => return,
            [left, right] => Span::new(left.span.end, right.span.start),
            _ => Span::new(span.start, operands[0].span.start),
        };
        let ident = Ident { name: key.clone(), span: operator };
        match (free, bound) {
            (Some(target), _) => {
                self.note_generic(&ident);
                self.note_target(target, operator);
            }
            (None, Some((position, slot))) => {
                let ty = operands[position].expr().and_then(|operand| operand.ty.derived());
                ty.into_iter().for_each(|ty| self.note_member(ty, &ident));
                self.note_call(operator);
                self.note_slot(&operands[position], slot, operator);
            }
            (None, None) => {}
        }
    }

    pub fn note_keywords(&mut self, procedure: ProcedureId, actuals: &[Actual]) {
        if !self.is_recording() {
            return;
        }
        for keyword in actuals.iter().filter_map(|actual| actual.keyword) {
            let mut dummies = self.program.procedures[procedure].dummies.iter().flatten();
            if let Some(&Dummy::Variable(dummy)) = dummies.find(|dummy| self.dummy_name(**dummy) == keyword.name) {
                self.note(keyword.span, Roles::USE, || Meant::Dummy(procedure, dummy));
            }
        }
    }

    /// Notes which arguments a call sets, or may.
    pub fn note_passing(&mut self, call: &Call) {
        if !self.is_recording() {
            return;
        }
        for (position, argument) in call.arguments.iter().enumerate() {
            let attributes = match self.program.procedures[call.interface].dummies.as_ref().map(|it| it[position]) {
                Some(Dummy::Variable(dummy)) => self.object(dummy).attributes,
                Some(Dummy::AlternateReturn) | None => Attributes::empty(),
            };
            let callee = (call.callee == Callee::Direct).then_some((call.interface, position as u16));
            argument.for_each_expr(&mut |value| {
                if attributes.contains(Attributes::INTENT_OUT) {
                    self.note_write(value);
                } else if !attributes.intersects(Attributes::INTENT_IN | Attributes::VALUE) {
                    self.note_designator(value, Roles::PASSED, callee);
                }
            });
        }
    }

    pub fn note_intrinsic_outputs(&mut self, row: &intrinsics::Row, arguments: &[intrinsics::Actual]) {
        for (position, argument) in arguments.iter().enumerate() {
            if self.is_recording() && row.may_define(position, argument.keyword.as_deref()) {
                self.note_write(&argument.value);
            }
        }
    }

    #[inline]
    pub fn note_write(&mut self, designator: &Expr) {
        if self.is_recording() {
            self.note_designator(designator, Roles::WRITE, None);
        }
    }

    /// What is done to `a%b(i)` is done to `a` and to `b`; and what is done to an associate name, to its selector.
    fn note_designator(&mut self, designator: &Expr, roles: Roles, callee: Option<(ProcedureId, u16)>) {
        match &designator.kind {
            ExprKind::Variable(variable) => {
                self.note_effect(designator.span, roles, callee);
                // In `select type (x)` the two are one entity, which the SELECT statement does not set.
                let name = |variable: VariableId| &self.program.variables[variable].name;
                let selector = self.variable_info[*variable].selector.clone();
                if let Some(selector) = selector.filter(|it| it.base_variable().map(name) != Some(name(*variable))) {
                    self.note_designator(&selector, roles, callee);
                }
            }
            ExprKind::Part(base, step) => {
                if let Step::Component(_) = step {
                    self.note_effect(designator.span, roles, callee);
                }
                self.note_designator(base, roles, callee);
            }
            _ => {}
        }
    }
}
