//! References to procedures (F2018 15.5).

pub mod across_files;
mod argument;
mod association;
mod distinguish;
mod external;
mod generic;
mod interface;
mod intrinsic;
mod intrinsic_constraints;
mod shortlist;
mod statement_function;

pub use association::is_strided;
pub use external::Externals;
use hir::{Argument, Call, Callee, Expr, ExprKind, ProcedureId, ProcedureKind, Shape, Step, StmtKind, Type};
pub use shortlist::Shortlists;
use source::{Span, lint};
use syntax::ast::{self, ArgumentValue, Ident, Passing};

use crate::checker::{Checked, Checker};
use crate::expr::{Member, whole};

/// A specific procedure that is about to be called.
pub enum Target {
    Direct(ProcedureId),
    /// A dummy procedure or a procedure pointer.
    Indirect(Expr),
    Intrinsic(&'static intrinsics::Row),
}

/// An actual argument that has yet to meet its dummy.
pub struct Actual<'a> {
    pub keyword: Option<&'a Ident>,
    pub value: Argument,
    pub span: Span,
}

impl Actual<'_> {
    pub fn positional(value: Expr) -> Self {
        Actual { keyword: None, span: value.span, value: Argument::Expr(value) }
    }

    pub fn expr(&self) -> Option<&Expr> {
        expr_of(&self.value)
    }
}

/// Of a conditional argument, the first alternative that is not `.NIL.`.
fn expr_of(argument: &Argument) -> Option<&Expr> {
    match argument {
        Argument::Absent | Argument::AlternateReturn(_) => None,
        Argument::Expr(expr) | Argument::Value(expr) | Argument::Reference(expr) => Some(expr),
        Argument::Conditional(_, choices) => choices.iter().find_map(expr_of),
    }
}

impl<'a> Checker<'a> {
    pub fn actuals(&mut self, arguments: &'a [ast::Argument]) -> Checked<Vec<Actual<'a>>> {
        let mut has_keyword = false;
        self.each(arguments, |this, argument| {
            if std::mem::replace(&mut has_keyword, argument.keyword.is_some()) && argument.keyword.is_none() {
                bail!(this, argument.span, "an argument with no keyword cannot follow one with a keyword");
            }
            let value = match &argument.value {
                ArgumentValue::Expr(written) => this.argument_value(written)?,
                ArgumentValue::AlternateReturn(label) => Argument::AlternateReturn(this.jump_target(*label)?),
                ArgumentValue::Passed(Passing::Value, written) => Argument::Value(this.expr(written)?),
                ArgumentValue::Passed(Passing::Reference, written) => Argument::Reference(this.expr(written)?),
                ArgumentValue::Passed(Passing::Location, written) => Argument::Expr(this.location(written)?),
                _ => {
                    return Err(this.report_unless_incomplete(source::Diagnostic::error(
                        argument.span,
                        "this is not an argument, and what it follows is not an array",
                    )));
                }
            };
            Ok(Actual { keyword: argument.keyword.as_ref(), value, span: argument.span })
        })
    }

    fn argument_value(&mut self, written: &'a ast::Expr) -> Checked<Argument> {
        match &written.kind {
            ast::ExprKind::Nil => Ok(Argument::Absent),
            // The callee may read it in whole words.
            ast::ExprKind::Hollerith(text) => {
                let words = text.len().next_multiple_of(self.defaults.integer.into());
                Ok(Argument::Reference(fold::with_length(self.expr(written)?, words as i64)))
            }
            ast::ExprKind::Conditional { condition, then, otherwise } => {
                let choices = [self.argument_value(then)?, self.argument_value(otherwise)?];
                if let [Some(first), Some(second)] = choices.each_ref().map(expr_of) {
                    self.check_alternatives(first, second)?;
                }
                Ok(Argument::Conditional(self.condition(condition)?, Box::new(choices)))
            }
            _ => self.expr(written).map(Argument::Expr),
        }
    }

    /// An argument of something that is not really called.
    pub fn plain_argument(&mut self, actual: Actual<'a>) -> Checked<Expr> {
        match actual.value {
            Argument::Expr(value) | Argument::Reference(value) => Ok(value),
            Argument::Conditional(condition, choices) => {
                let [then, otherwise] = choices.map(|value| self.plain_argument(Actual { value, ..actual }));
                self.choose(condition, then?, otherwise?)
            }
            Argument::Absent | Argument::Value(_) | Argument::AlternateReturn(_) => {
                bail!(self, actual.span, "an expression is needed here")
            }
        }
    }

    pub fn call_function(
        &mut self,
        target: Target,
        ident: &Ident,
        actuals: Vec<Actual<'a>>,
        span: Span,
    ) -> Checked<Expr> {
        self.note_target(&target, ident.span);
        let (callee, interface) = match target {
            Target::Intrinsic(row) => return self.intrinsic_function(row, actuals, span),
            Target::Direct(procedure) => (Callee::Direct, procedure),
            Target::Indirect(pointer) => self.indirect(pointer),
        };
        let procedure = &self.program.procedures[interface];
        if procedure.dummies.is_none() && procedure.result.is_none() && !self.externals.is_subroutine(interface) {
            let result = self.implicit_type(ident)?;
            let result = self.new_variable(&ident.name, ident.span, result, hir::Storage::Result);
            self.program.procedures[interface].result = Some(result);
        }
        let call = self.call(callee, interface, actuals, None, span)?;
        self.function_result(call, span)
    }

    fn indirect(&self, pointer: Expr) -> (Callee, ProcedureId) {
        let interface = self.interface_of(&pointer).expect("a procedure has an interface");
        (Callee::Indirect(pointer), interface)
    }

    /// The interface of an expression of type [`Type::Procedure`], unless it is NULL().
    pub fn interface_of(&self, procedure: &Expr) -> Option<ProcedureId> {
        match procedure.kind {
            ExprKind::Procedure(procedure) => Some(procedure),
            _ => self.program.whole_object(procedure)?.interface,
        }
    }

    pub fn call_statement(
        &mut self,
        written: &'a ast::Expr,
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Checked<Vec<StmtKind>> {
        let actuals = self.actuals(arguments);
        let call = match &written.kind {
            ast::ExprKind::Component(object, name) => {
                let member = self.member(object, name, written.span)?;
                self.call_member(member, name, actuals?, span)?
            }
            ast::ExprKind::Name(name) => {
                let (ident, meaning, actuals) =
                    (Ident { name: name.clone(), span: written.span }, self.lookup(name), actuals?);
                let target = match meaning.generic {
                    Some(_) => self.generic_subroutine(&ident, &actuals, span)?,
                    None => self.procedure_named(&ident, meaning.symbol, false)?,
                };
                self.note_target(&target, ident.span);
                let (callee, interface) = match target {
                    Target::Intrinsic(row) => return self.intrinsic_subroutine(row, actuals, span),
                    Target::Direct(procedure) => (Callee::Direct, procedure),
                    Target::Indirect(pointer) => self.indirect(pointer),
                };
                self.call(callee, interface, actuals, None, span)?
            }
            _ => bail!(self, written.span, "this is not a subroutine"),
        };
        Ok(vec![StmtKind::Call(Box::new(self.expect_subroutine(call, written.span)?))])
    }

    pub fn expect_subroutine(&mut self, call: Call, span: Span) -> Checked<Call> {
        let procedure = &self.program.procedures[call.interface];
        if procedure.result.is_some() {
            bail!(self, span, "`{}` is a function, so it cannot be called as a subroutine", procedure.name);
        }
        if procedure.dummies.is_none() {
            self.externals.note_subroutine(call.interface);
        }
        self.elemental_shape(&call)?;
        Ok(call)
    }

    /// Calls a binding or a procedure pointer component.
    pub fn call_member(
        &mut self,
        member: Member,
        ident: &Ident,
        mut actuals: Vec<Actual<'a>>,
        span: Span,
    ) -> Checked<Call> {
        self.note_call(ident.span);
        let pointer = match member {
            Member::Binding(object) => return self.call_binding(object, ident, actuals, span),
            Member::Data(pointer) => pointer,
        };
        let (ExprKind::Part(object, Step::Component(index)), Type::Procedure) = (&pointer.kind, pointer.ty) else {
            bail!(self, ident.span, "the component `{}` is not a procedure", ident.name);
        };
        let pass = object.ty.derived().and_then(|ty| self.type_info[ty].components[*index].pass);
        if pass.is_some() {
            // The steps through parent components to an inherited pointer were not written, and share its span.
            let mut object = &**object;
            while let ExprKind::Part(base, _) = &object.kind
                && object.span == pointer.span
            {
                object = base;
            }
            actuals.insert(0, Actual::positional(object.clone()));
        }
        let (callee, interface) = self.indirect(pointer);
        self.call(callee, interface, actuals, pass, span)
    }

    /// Matches arguments with dummies. If `pass` is a position, the first actual is the object that goes there.
    pub fn call(
        &mut self,
        callee: Callee,
        interface: ProcedureId,
        actuals: Vec<Actual<'a>>,
        pass: Option<usize>,
        span: Span,
    ) -> Checked<Call> {
        self.resolve_interface(interface);
        self.note_keywords(interface, &actuals);
        self.check_callable(interface, span)?;
        let procedure = &self.program.procedures[interface];
        if callee == Callee::Direct && procedure.kind == ProcedureKind::Abstract {
            bail!(self, span, "`{}` is an abstract interface, and cannot be called", procedure.name);
        }
        if !procedure.is_pure
            && let Some(context) = self.pure_context()
        {
            bail!(self, span, "`{}` is not pure, so it cannot be called in {context}", procedure.name);
        }
        let arguments = if procedure.dummies.is_some() {
            self.explicit_arguments(interface, actuals, pass, span)?
        } else {
            if self.options.lints {
                self.warn(
                    &lint::IMPLICIT_INTERFACE,
                    span,
                    format!("`{}` is called with an implicit interface", procedure.name),
                );
            }
            self.each(actuals, Self::implicit_argument)?
        };
        let call = Call { callee, interface, arguments };
        if self.options.lints {
            self.note_arguments(&call);
        }
        self.note_passing(&call);
        self.note_recursion(&call, span);
        self.note_call_in_loops(interface, span);
        self.note_external_call(&call, span);
        Ok(call)
    }

    /// The shape of the array arguments of an elemental call (F2018 15.8).
    fn elemental_shape(&mut self, call: &Call) -> Checked<Shape> {
        if !self.program.procedures[call.interface].is_elemental {
            return Ok(Shape::new());
        }
        let mut values = call.arguments.iter().filter_map(expr_of);
        let shape = values.try_fold(Shape::new(), |shape, value| self.conform(shape, value, "an earlier argument"))?;
        let dummies = self.program.procedures[call.interface].dummies.iter().flatten();
        let mut changed = dummies.zip(&call.arguments).filter_map(|(dummy, argument)| match dummy {
            hir::Dummy::Variable(dummy) if self.object(*dummy).has(hir::Attributes::INTENT_OUT) => expr_of(argument),
            _ => None,
        });
        if let Some(scalar) = changed
            .find(|value| value.rank() < shape.len())
            .filter(|_| self.program.procedures[call.interface].result.is_none())
        {
            bail!(
                self,
                scalar.span,
                "the call changes this argument once for each element of the others, so it must be an array"
            );
        }
        Ok(shape)
    }

    pub fn function_result(&mut self, call: Call, span: Span) -> Checked<Expr> {
        let procedure = &self.program.procedures[call.interface];
        let Some(result) = procedure.result else {
            bail!(self, span, "`{}` is a subroutine, so it has no value", procedure.name);
        };
        if self.object(result).ty == Type::Assumed {
            let message = format!("the result of `{}` is not known here", procedure.name);
            return Err(self.consequent_error(span, message));
        }
        let shape = self.elemental_shape(&call)?;
        let value = whole(ExprKind::Call(Box::new(call)), self.object(result), span);
        Ok(if shape.is_empty() { value } else { Expr { shape, ..value } })
    }
}
