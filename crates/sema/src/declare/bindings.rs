//! Type-bound procedures and final subroutines (F2018 7.5.5 and 7.5.6).

use hir::{Dummy, ProcedureId, ProcedureKind, Type, TypeId};
use source::{Diagnostic, Span};
use syntax::ast::{self, Access, Attribute, GenericKind, Ident};

use super::PendingType;
use super::collect::access_in;
use crate::checker::{Checked, Checker};
use crate::symbol::generic_key;
use crate::type_info::Slot;

impl<'a> Checker<'a> {
    /// Resolves the components and the bindings of a type, unless that is done or under way.
    pub fn complete_bindings(&mut self, ty: TypeId) {
        self.complete_components(ty);
        let Some(PendingType { definition, scope }) = self.pending_bindings.remove(&ty) else { return };
        if let Some(parent) = self.program.types[ty].parent {
            self.complete_bindings(parent);
            let inherited = &self.type_info[parent];
            let inherited = (inherited.slots.clone(), inherited.bindings.clone(), inherited.generics.clone());
            let info = &mut self.type_info[ty];
            (info.slots, info.bindings, info.generics) = inherited;
        }
        self.in_scope(scope, |this| {
            let bindings = this.each(&definition.bindings, |this, binding| this.add_binding(ty, definition, binding));
            let generics =
                this.each(&definition.generics, |this, generic| this.add_generic_binding(ty, definition, generic));
            this.type_info[ty].has_errors |= bindings.is_err() || generics.is_err();
            let _ = this.each(&definition.finals, |this, name| this.add_final(ty, name));
        });
        let slots = self.type_info[ty].slots.iter();
        self.program.types[ty].bindings = slots.map(|slot| (!slot.is_deferred).then_some(slot.procedure)).collect();
        self.program.types[ty].assignment = self.own_assignment(ty);
        self.check_nothing_deferred(ty, &definition.name);
    }

    /// The position of the passed-object dummy argument.
    pub fn passed_position(
        &mut self,
        procedure: ProcedureId,
        attributes: &[(Attribute, Span)],
        owner: &Ident,
    ) -> Checked<Option<usize>> {
        let mut name = None;
        for (attribute, _) in attributes {
            match attribute {
                Attribute::NoPass => return Ok(None),
                Attribute::Pass(written) => name = written.as_ref(),
                _ => {}
            }
        }
        let mut dummies = self.program.procedures[procedure].dummies.iter().flatten();
        let position = dummies.position(|&dummy| {
            dummy != Dummy::AlternateReturn && name.is_none_or(|name| self.dummy_name(dummy) == name.name)
        });
        match (position, name) {
            (Some(position), _) => Ok(Some(position)),
            (None, Some(name)) => bail!(self, name.span, "`{}` has no dummy argument `{}`", owner.name, name.name),
            (None, None) => bail!(
                self,
                owner.span,
                "`{}` has no dummy argument to pass the object to, so it needs NOPASS",
                owner.name
            ),
        }
    }

    fn add_binding(&mut self, ty: TypeId, definition: &ast::DerivedType, binding: &'a ast::Binding) -> Checked<()> {
        let has = |test: fn(&Attribute) -> bool| binding.attributes.iter().any(|(attribute, _)| test(attribute));
        let ident = &binding.name;
        let procedure =
            self.named_interface(binding.interface.as_ref().or(binding.procedure.as_ref()).unwrap_or(ident))?;
        let is_deferred = has(|attribute| matches!(attribute, Attribute::Deferred));
        if is_deferred != binding.interface.is_some() {
            bail!(self, ident.span, "a binding names an interface if, and only if, it is DEFERRED");
        }
        let target = &self.program.procedures[procedure];
        if target.dummies.is_none()
            || !is_deferred && matches!(target.kind, ProcedureKind::Abstract | ProcedureKind::Internal(_))
        {
            bail!(
                self,
                ident.span,
                "`{}` must be a module procedure, or an external procedure with an explicit interface",
                target.name
            );
        }
        if self.find_component(ty, &ident.name).is_some_and(|path| self.inaccessible_component(ty, &path).is_none()) {
            bail!(self, ident.span, "`{}` is already the name of a component", ident.name);
        }
        let is_private =
            access_in(&binding.attributes).map_or(definition.private_bindings, |access| access == Access::Private);
        let slot = Slot {
            procedure,
            pass: self.passed_position(procedure, &binding.attributes, ident)?,
            is_deferred,
            is_overridable: !has(|attribute| matches!(attribute, Attribute::NonOverridable)),
            private_to: is_private.then(|| self.type_info[ty].module.clone()),
        };
        let overridden = self.overridden_slot(ty, &ident.name);
        let inherited = overridden.map(|index| self.type_info[ty].slots[index].clone());
        self.current().specification.bindings.push(BindingCheck { ty, ident, slot: slot.clone(), inherited });
        let info = &mut self.type_info[ty];
        match overridden {
            Some(index) => info.slots[index] = slot,
            None => {
                info.bindings.insert(ident.name.clone(), info.slots.len());
                info.slots.push(slot);
            }
        }
        Ok(())
    }

    /// F2018 7.5.7.3: only an accessible binding is overridden. A private one that is deferred has to be, all the same.
    fn overridden_slot(&self, ty: TypeId, name: &str) -> Option<usize> {
        let index = *self.type_info[ty].bindings.get(name)?;
        let slot = &self.type_info[ty].slots[index];
        (slot.is_deferred || slot.private_to.as_ref().is_none_or(|module| self.is_inside_module(module)))
            .then_some(index)
    }

    fn add_generic_binding(
        &mut self,
        ty: TypeId,
        definition: &ast::DerivedType,
        generic: &'a ast::Generic,
    ) -> Checked<()> {
        let slots =
            self.each(&generic.specifics, |this, ident| match this.type_info[ty].bindings.get(&ident.name) {
                Some(&slot) => Ok(slot),
                None => Err(this.consequent_error(
                    ident.span,
                    format!("`{}` has no specific binding `{}`", definition.name.name, ident.name),
                )),
            })?;
        let is_private = generic.access.map_or(definition.private_bindings, |access| access == Access::Private);
        let info = &mut self.type_info[ty];
        let binding = info.generics.entry(generic_key(&generic.spec.kind)).or_default();
        binding.private_to = is_private.then(|| info.module.clone());
        let first = binding.slots.len();
        binding.slots.extend(slots);
        let slots = binding.slots.clone();
        self.current().specification.generic_bindings.push(GenericCheck { ty, spec: &generic.spec, slots, first });
        Ok(())
    }

    /// The final subroutines of a parameterized type are shared out among its instances.
    fn add_final(&mut self, ty: TypeId, ident: &Ident) -> Checked<()> {
        let procedure = self.named_interface(ident)?;
        self.resolve_dummies(procedure);
        let subroutine = &self.program.procedures[procedure];
        let (Some(&[Dummy::Variable(dummy)]), None) = (subroutine.dummies.as_deref(), subroutine.result) else {
            bail!(self, ident.span, "a final procedure is a subroutine with one argument");
        };
        let object = self.object(dummy);
        if object.ty == Type::Derived(ty) && !object.is_indirect() && !object.is_intent_out() {
            self.program.types[ty].finals.push(procedure);
        } else if self.type_info[ty].kinds.is_empty() {
            let message =
                format!("the argument of `{}` must be a plain {}", ident.name, self.describe(Type::Derived(ty)));
            let diagnostic = Diagnostic::error(ident.span, message).secondary(self.listed_at(dummy), "the argument");
            return Err(if self.has_errors() { self.already_reported() } else { self.report(diagnostic) });
        }
        Ok(())
    }

    /// The bound assignment of one scalar of this type to another. One that is not elemental is preferred.
    fn own_assignment(&mut self, ty: TypeId) -> Option<ProcedureId> {
        let info = &self.type_info[ty];
        let slots =
            info.generics.get(&generic_key(&GenericKind::Assignment))?.slots.iter().map(|&slot| &info.slots[slot]);
        let mut candidates: Vec<ProcedureId> =
            slots.filter(|slot| !slot.is_deferred).map(|slot| slot.procedure).collect();
        candidates.sort_by_key(|&procedure| self.program.procedures[procedure].is_elemental);
        candidates.into_iter().find(|&procedure| {
            self.resolve_dummies(procedure);
            self.program.procedures[procedure].dummies.iter().flatten().all(|dummy| {
                let Dummy::Variable(dummy) = *dummy else { return false };
                let object = self.object(dummy);
                object.rank() == 0 && !object.is_indirect() && self.is_compatible(object.ty, Type::Derived(ty))
            })
        })
    }

    fn check_nothing_deferred(&mut self, ty: TypeId, name: &Ident) {
        let info = &self.type_info[ty];
        let deferred = info.bindings.iter().find(|&(_, &slot)| info.slots[slot].is_deferred);
        if let Some((binding, _)) = deferred.filter(|_| !info.is_abstract && !info.has_errors) {
            self.error(
                name.span,
                format!("`{}` must be ABSTRACT, since its binding `{binding}` is deferred", name.name),
            );
        }
    }

    /// F2018 7.5.4.5 and 7.5.7.3, once the procedures' dummies can be resolved.
    pub fn check_binding(&mut self, BindingCheck { ty, ident, slot, inherited }: BindingCheck<'a>) -> Checked<()> {
        self.resolve_interface(slot.procedure);
        let procedure = &self.program.procedures[slot.procedure];
        if let Some(result) = procedure.result.filter(|&result| {
            self.object(result).lengths == [hir::Length::Assumed] && self.object(result).ty.is_character()
        }) {
            let diagnostic = Diagnostic::error(ident.span, "the result of a binding cannot have an assumed length");
            return Err(self.report(self.with_listing(diagnostic, result)));
        }
        if let Some(Dummy::Variable(passed)) = slot.pass.and_then(|pass| Some(procedure.dummies.as_ref()?[pass])) {
            let object = self.object(passed);
            let is_valid = object.ty == Type::Class(ty) && object.rank() == 0 && !object.is_indirect();
            if !is_valid && object.ty != Type::Assumed {
                let message = format!(
                    "the passed object of `{}` must be a plain scalar of {}",
                    ident.name,
                    self.describe(Type::Class(ty))
                );
                let diagnostic = Diagnostic::error(ident.span, message)
                    .secondary(self.program.variables[passed].span, "declared here");
                return Err(self.report(diagnostic));
            }
        }
        let Some(inherited) = inherited else { return Ok(()) };
        self.resolve_interface(inherited.procedure);
        let fault = if !inherited.is_overridable {
            Some("that one is NON_OVERRIDABLE".to_owned())
        } else if inherited.pass != slot.pass {
            Some("they do not pass the object in the same place".to_owned())
        } else {
            self.interface_difference(inherited.procedure, slot.procedure, slot.pass)
        };
        match fault {
            Some(fault) => {
                bail!(self, ident.span, "`{}` cannot override the binding that it inherits: {fault}", ident.name)
            }
            None => Ok(()),
        }
    }

    pub fn check_generic_binding(&mut self, GenericCheck { ty, spec, slots, first }: GenericCheck<'a>) {
        let slots = slots.iter().map(|&slot| &self.type_info[ty].slots[slot]);
        let specifics: Vec<_> = slots.map(|slot| (slot.procedure, slot.pass)).collect();
        if !matches!(spec.kind, GenericKind::Name(_)) && specifics.iter().any(|(_, pass)| pass.is_none()) {
            self.error(spec.span, "the binding of an operator or an assignment cannot be NOPASS");
        }
        self.check_specifics(&spec.kind, &specifics, first, Some(spec.span));
    }
}

/// A binding whose procedure has yet to be compared with its type, and with what it overrides.
pub struct BindingCheck<'a> {
    ty: TypeId,
    ident: &'a Ident,
    slot: Slot,
    inherited: Option<Slot>,
}

/// A generic binding, whose slots from `first` on have yet to be compared with those before them.
pub struct GenericCheck<'a> {
    ty: TypeId,
    spec: &'a ast::GenericSpec,
    slots: Vec<usize>,
    first: usize,
}
