//! The association of actual arguments with dummies (F2018 15.5.2).

use hir::{Argument, ArraySpec, Attributes, Dummy, Expr, ExprKind, Object, ProcedureId, Step, Type, VariableId};
use smallvec::SmallVec;
use source::{Diagnostic, Span};

use super::Actual;
use crate::checker::{Checked, Checker};
use crate::expr::is_untyped_null;
use crate::wording::suggest;

/// For each dummy, the index of its actual argument.
pub type Pairing = SmallVec<[Option<usize>; 8]>;

/// Why the arguments cannot be paired with the dummies. The numbers are indices of actual arguments.
pub enum Unpaired {
    Extra(usize),
    UnknownKeyword(usize),
    Repeated(usize),
    Missing(Dummy),
}

impl<'a> Checker<'a> {
    /// F2018 15.5.2.1.
    pub fn pair(&self, procedure: ProcedureId, actuals: &[Actual], pass: Option<usize>) -> Result<Pairing, Unpaired> {
        let dummies = self.program.procedures[procedure].dummies.as_deref().unwrap_or_default();
        let mut pairing: Pairing = smallvec::smallvec![None; dummies.len()];
        let mut positions = pass.into_iter().chain((0..dummies.len()).filter(|&position| Some(position) != pass));
        for (index, actual) in actuals.iter().enumerate() {
            let position = match actual.keyword {
                None => positions.next().ok_or(Unpaired::Extra(index))?,
                Some(keyword) => {
                    let is_named = |dummy: &Dummy| self.dummy_name(*dummy) == keyword.name;
                    dummies.iter().position(is_named).ok_or(Unpaired::UnknownKeyword(index))?
                }
            };
            if pairing[position].replace(index).is_some() {
                return Err(Unpaired::Repeated(index));
            }
        }
        let is_optional =
            |dummy: &Dummy| matches!(dummy, Dummy::Variable(dummy) if self.object(*dummy).has(Attributes::OPTIONAL));
        match dummies.iter().zip(&pairing).find(|(dummy, actual)| actual.is_none() && !is_optional(dummy)) {
            Some((&dummy, _)) => Err(Unpaired::Missing(dummy)),
            None => Ok(pairing),
        }
    }

    pub fn dummy_name(&self, dummy: Dummy) -> &str {
        match dummy {
            Dummy::Variable(variable) => &self.program.variables[variable].name,
            Dummy::AlternateReturn => "*",
        }
    }

    fn explain_unpaired(&self, id: ProcedureId, actuals: &[Actual], fault: Unpaired, span: Span) -> Diagnostic {
        let procedure = &self.program.procedures[id];
        let (name, dummies) = (&procedure.name, procedure.dummies.as_deref().unwrap_or_default());
        let diagnostic = match fault {
            Unpaired::Extra(index) => {
                Diagnostic::error(actuals[index].span, format!("too many arguments for `{name}`"))
            }
            Unpaired::Repeated(index) => Diagnostic::error(actuals[index].span, "this argument has already been given"),
            Unpaired::Missing(dummy) => {
                Diagnostic::error(span, format!("the argument `{}` of `{name}` is missing", self.dummy_name(dummy)))
            }
            Unpaired::UnknownKeyword(index) => {
                let keyword = actuals[index].keyword.expect("the argument has a keyword");
                let diagnostic =
                    Diagnostic::error(keyword.span, format!("`{name}` has no argument `{}`", keyword.name));
                suggest(diagnostic, &keyword.name, dummies.iter().map(|&dummy| self.dummy_name(dummy)))
            }
        };
        diagnostic.secondary(procedure.span, "declared here")
    }

    pub fn explicit_arguments(
        &mut self,
        procedure: ProcedureId,
        actuals: Vec<Actual<'a>>,
        pass: Option<usize>,
        span: Span,
    ) -> Checked<Vec<Argument>> {
        let pairing = match self.pair(procedure, &actuals, pass) {
            Ok(pairing) => pairing,
            Err(fault) => return Err(self.report(self.explain_unpaired(procedure, &actuals, fault, span))),
        };
        let dummies = self.program.procedures[procedure].dummies.clone().unwrap_or_default();
        let mut actuals: Vec<Option<Actual>> = actuals.into_iter().map(Some).collect();
        self.each(dummies.into_iter().zip(pairing), |this, (dummy, index)| {
            match index.and_then(|index| actuals[index].take()) {
                Some(actual) => this.associate(procedure, dummy, actual.value, actual.span),
                None => Ok(Argument::Absent),
            }
        })
    }

    fn associate(&mut self, procedure: ProcedureId, dummy: Dummy, argument: Argument, span: Span) -> Checked<Argument> {
        match (dummy, argument) {
            (Dummy::AlternateReturn, argument @ Argument::AlternateReturn(_)) => Ok(argument),
            (Dummy::AlternateReturn, _) => bail!(self, span, "an alternate return label is needed here"),
            (Dummy::Variable(_), Argument::AlternateReturn(_)) => {
                bail!(self, span, "this dummy is not an alternate return")
            }
            (Dummy::Variable(variable), Argument::Absent) if self.object(variable).has(Attributes::OPTIONAL) => {
                Ok(Argument::Absent)
            }
            (Dummy::Variable(_), Argument::Absent) => bail!(self, span, "`.NIL.` needs an OPTIONAL dummy"),
            (Dummy::Variable(_), Argument::Conditional(condition, choices)) => {
                let [then, otherwise] = choices.map(|choice| self.associate(procedure, dummy, choice, span));
                Ok(Argument::Conditional(condition, Box::new([then?, otherwise?])))
            }
            (Dummy::Variable(variable), Argument::Reference(text))
                if text.ty.is_character()
                    && text.ty == self.object(variable).ty
                    && !self.object(variable).is_indirect() =>
            {
                Ok(Argument::Expr(text))
            }
            (Dummy::Variable(variable), argument @ (Argument::Value(_) | Argument::Reference(_))) => {
                let object = self.object(variable);
                let has_explicit_bounds =
                    matches!(object.shape, ArraySpec::Scalar | ArraySpec::Explicit(_) | ArraySpec::AssumedSize { .. });
                if object.is_indirect() {
                    bail!(
                        self,
                        span,
                        "the dummy is allocatable or a pointer, which %VAL, %REF and Hollerith cannot be"
                    );
                }
                if object.ty.is_polymorphic() || !has_explicit_bounds {
                    bail!(self, span, "the dummy needs a type or bounds, which %VAL, %REF and Hollerith do not pass");
                }
                Ok(argument)
            }
            (Dummy::Variable(variable), Argument::Expr(value)) => {
                self.associate_expr(procedure, variable, value).map(Argument::Expr)
            }
        }
    }

    fn associate_expr(&mut self, procedure: ProcedureId, dummy: VariableId, mut value: Expr) -> Checked<Expr> {
        if is_untyped_null(&value) {
            if self.object(dummy).shape == ArraySpec::AssumedRank {
                bail!(self, value.span, "NULL needs a MOLD to give the dummy a rank");
            }
            value = Expr { length: None, ..crate::expr::whole(ExprKind::Null, self.object(dummy), value.span) };
        } else if let ExprKind::Boz(_) = value.kind {
            value = self.convert_for_assignment(value, self.object(dummy).ty)?;
        }
        if let Some(interface) = self.interface_of(&value) {
            self.resolve_interface(interface);
            self.object(dummy).interface.into_iter().for_each(|wanted| self.resolve_interface(wanted));
        }
        if value.ty.is_character()
            && value.rank() == 0
            && self.object(dummy).rank() > 0
            && value.kind != ExprKind::Null
            && !self.is_element_of_plain_array(&value)
        {
            self.require(source::Standard::F2003, value.span, "a scalar CHARACTER argument for an array");
        }
        if let (Some(wanted), ExprKind::Procedure(passed)) = (self.object(dummy).interface, &value.kind) {
            self.note_passed_external(wanted, *passed, value.span);
            self.settle_external(wanted, *passed, value.span)?;
        }
        let is_elemental = self.program.procedures[procedure].is_elemental;
        match self.argument_fault(dummy, &value, is_elemental).or_else(|| self.attribute_fault(dummy, &value)) {
            Some(fault) => Err(self.report(self.explain_argument(procedure, dummy, &value, &fault))),
            None => {
                if let Some(fault) = self.sequence_fault(dummy, &value) {
                    self.report_mismatch(self.explain_argument(procedure, dummy, &value, &fault));
                }
                Ok(value)
            }
        }
    }

    /// A part of an array that is known to lie in sequence.
    fn is_element_of_plain_array(&self, value: &Expr) -> bool {
        let ExprKind::Part(base, _) = &value.kind else { return false };
        self.program
            .whole_object(base)
            .is_none_or(|array| !array.is_pointer() && !matches!(array.shape, ArraySpec::AssumedShape(_)))
    }

    pub fn explain_argument(&self, procedure: ProcedureId, dummy: VariableId, value: &Expr, fault: &str) -> Diagnostic {
        let (dummy, procedure) = (&self.program.variables[dummy], &self.program.procedures[procedure].name);
        Diagnostic::error(value.span, format!("the argument `{}` of `{procedure}` {fault}", dummy.name))
            .secondary(dummy.span, "declared here")
    }

    /// What is wrong with the type or the rank of an argument.
    pub fn argument_fault(&self, dummy: VariableId, value: &Expr, is_elemental: bool) -> Option<String> {
        let object = self.object(dummy);
        if object.has(Attributes::NO_ARG_CHECK) || value.ty == Type::Assumed && self.has_errors() {
            return None;
        }
        if value.ty == Type::Procedure && self.is_undecided(dummy) {
            return None;
        }
        if object.ty == Type::Procedure && value.ty == Type::Procedure {
            let difference = self.procedure_difference(object.interface?, self.interface_of(value)?)?;
            return Some(format!("does not match this procedure: {difference}"));
        }
        if object.ty == Type::Procedure
            && matches!(value.kind, ExprKind::Variable(variable) if self.is_undecided(variable))
        {
            return None;
        }
        let is_sequence = matches!(object.shape, ArraySpec::Explicit(_) | ArraySpec::AssumedSize { .. });
        let rank_agrees = object.shape == ArraySpec::AssumedRank
            || !self.program.is_assumed_rank(value)
                && (is_elemental
                    || object.rank() == value.rank()
                    || is_sequence && (value.rank() > 0 || Self::starts_sequence(object, value)));
        if self.is_compatible(object.ty, value.ty) && rank_agrees {
            return None;
        }
        let wanted = self.describe_value(&crate::expr::whole(ExprKind::Null, object, value.span));
        let found =
            if self.program.is_assumed_rank(value) { "of assumed rank".to_owned() } else { self.describe_value(value) };
        Some(format!("is {wanted}, but this is {found}"))
    }

    /// A dummy of a procedure whose statements, which have yet to be checked, may call it.
    pub fn is_undecided(&self, dummy: VariableId) -> bool {
        let is_waiting = |scope| {
            self.scopes[scope].kind == crate::scope::ScopeKind::Subprogram
                && !self.scopes[scope].specification.is_checked
        };
        self.program.variables[dummy].storage == hir::Storage::Dummy
            && self.object(dummy).ty != Type::Procedure
            && self.may_be_procedure(dummy)
            && self.variable_info[dummy].scope.is_some_and(is_waiting)
    }

    /// F2018 15.5.2.11: a scalar that may stand for an array.
    fn starts_sequence(dummy: &Object, scalar: &Expr) -> bool {
        match &scalar.kind {
            _ if scalar.ty.is_character() || dummy.ty == Type::Assumed => true,
            ExprKind::Part(base, Step::Coindex(_)) => Self::starts_sequence(dummy, base),
            kind => matches!(kind, ExprKind::Part(_, Step::Subscripts(_)) | ExprKind::Constant(_) | ExprKind::Null),
        }
    }

    pub fn implicit_argument(&mut self, actual: Actual<'a>) -> Checked<Argument> {
        if actual.keyword.is_some() {
            return Err(self.report_unless_incomplete(Diagnostic::error(
                actual.span,
                "a keyword argument needs an explicit interface",
            )));
        }
        match actual.value {
            Argument::Expr(value) if matches!(value.kind, ExprKind::Boz(_)) => {
                self.expect_value(value).map(Argument::Expr)
            }
            Argument::Expr(value) if value.kind == ExprKind::Null || self.program.is_assumed_rank(&value) => {
                bail!(self, actual.span, "this argument needs an explicit interface")
            }
            Argument::Expr(Expr { kind: ExprKind::Procedure(id), .. }) if self.program.procedures[id].is_elemental => {
                bail!(self, actual.span, "an elemental procedure cannot be an argument")
            }
            Argument::Value(value) if value.rank() > 0 => {
                bail!(self, actual.span, "an array cannot be passed by value")
            }
            Argument::Expr(value @ Expr { kind: ExprKind::Procedure(id), .. }) => {
                self.note_passed_function(id, value.span);
                Ok(Argument::Expr(value))
            }
            argument => Ok(argument),
        }
    }

    /// F2018 15.5.2.9: being passed for a function, or for a subroutine, makes a bare external one.
    fn settle_external(&mut self, wanted: ProcedureId, passed: ProcedureId, span: Span) -> Checked<()> {
        let (interface, external) = (&self.program.procedures[wanted], &self.program.procedures[passed]);
        if interface.dummies.is_none() || external.dummies.is_some() || external.result.is_some() {
            return Ok(());
        }
        let ident = syntax::ast::Ident { name: external.name.as_str().into(), span };
        match interface.result {
            None => self.externals.note_subroutine(passed),
            Some(_) if self.externals.is_subroutine(passed) => {
                bail!(self, span, "`{}` is a subroutine, and a function is needed", ident.name)
            }
            Some(_) => drop(self.implicit_type(&ident)?),
        }
        Ok(())
    }
}
