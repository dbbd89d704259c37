//! Data-sharing attributes: explicit, predetermined and implicit (OpenMP 5.2, 5.1 and 5.8).

use hir::openmp::{Attribute, Flags, Kind, Parameter, Sharing, for_each_free_variable};
use hir::{ArraySpec, Attributes, Expr, ExprKind, Storage, Type, VariableId};
use source::{Diagnostic, Span};
use syntax::ast::openmp::{Clause, Directive, Leaf};

use super::Frame;
use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;

impl Frame {
    /// Gives a variable an attribute, unless it has one.
    pub(super) fn assume(&mut self, variable: VariableId, attribute: Attribute, rule: &'static str, span: Span) {
        if self.construct.attribute(variable).is_none() {
            self.construct.sharing.push(Sharing { variable, attribute, rule, span });
        }
    }

    /// Whether the variable is the index of a loop construct inside this one.
    fn holds_loop_over(&self, variable: VariableId) -> bool {
        let mut found = false;
        hir::visit::walk_block(&self.construct.block, &mut |stmt| {
            found |= stmt.as_openmp().is_some_and(|inner| inner.loops.iter().any(|it| it.variable == variable));
        });
        found
    }

    fn makes_tasks(&self) -> bool {
        matches!(self.leaf, Leaf::Parallel | Leaf::Teams | Leaf::Task | Leaf::Taskloop | Leaf::Target)
    }
}

impl<'a> Checker<'a> {
    /// The items of a clause, with the members of each COMMON block that it names.
    pub(super) fn clause_items(&mut self, clause: &'a Clause) -> Checked<Vec<Expr>> {
        let mut items = self.each(&clause.list.items, |this, item| match &item.kind {
            syntax::ast::ExprKind::Name(name) => this.name(name, item.span),
            _ => this.expr(item),
        })?;
        for common in &clause.list.commons {
            let members = self.common_members(common)?;
            items.extend(members.into_iter().map(|member| self.variable(member, common.span)));
        }
        Ok(items)
    }

    fn name_of(&self, variable: VariableId) -> String {
        self.program.variables[variable].name.clone()
    }

    /// Keeps the originals of a clause's variables in use inside the construct.
    pub(super) fn share(&mut self, frame: &mut Frame, clause: &'a Clause, rule: &'static str) -> Checked<()> {
        for item in self.clause_items(clause)? {
            item.base_variable().into_iter().for_each(|it| frame.assume(it, Attribute::Shared, rule, item.span));
        }
        Ok(())
    }

    /// Takes in a data-sharing clause.
    pub(super) fn privatize(&mut self, frame: &mut Frame, clause: &'a Clause, attribute: Attribute) -> Checked<()> {
        let items = self.clause_items(clause)?;
        self.each(items, |this, item| {
            let variable = match (&item.kind, attribute) {
                (ExprKind::Variable(variable), _) => *variable,
                (ExprKind::Part(base, hir::Step::Subscripts(_)), Attribute::Reduction)
                    if let ExprKind::Variable(variable) = base.kind =>
                {
                    variable
                }
                (_, Attribute::Shared | Attribute::FirstPrivate) if item.as_constant().is_some() => return Ok(()),
                (ExprKind::Procedure(_), Attribute::Shared) => return Ok(()),
                _ => bail!(this, item.span, "only a whole variable can stand in `{}`", clause.name.name),
            };
            this.check_listed(frame, variable, attribute, item.span)?;
            let keeps_original = clause.has("conditional") || clause.has("inscan") || frame.leaf == Leaf::Taskgroup;
            if clause.has("conditional") || clause.has("inscan") {
                frame.construct.flags |= Flags::SERIAL;
            }
            this.add_attribute(frame, variable, if keeps_original { Attribute::Shared } else { attribute }, item.span)?;
            match attribute {
                Attribute::Reduction => frame.construct.reductions.push(this.reduction(clause, item)?),
                Attribute::Linear => {
                    let step = clause.step.as_ref().map(|step| this.scalar_integer(step)).transpose()?;
                    let step = step.unwrap_or(this.default_integer(1, item.span));
                    this.expect_scalar_integer(item)?;
                    frame.construct.parameters.push((Parameter::Step(variable), step));
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(())
    }

    fn add_attribute(&mut self, frame: &mut Frame, variable: VariableId, new: Attribute, span: Span) -> Checked<()> {
        use Attribute::*;
        let Some(old) = frame.construct.sharing.iter_mut().find(|sharing| sharing.variable == variable) else {
            frame.assume(variable, new, "a clause says so", span);
            return Ok(());
        };
        match (old.attribute, new) {
            (FirstPrivate, LastPrivate) | (LastPrivate, FirstPrivate) if frame.leaf != Leaf::Distribute => {
                old.attribute = FirstAndLastPrivate;
            }
            (Shared, Reduction) if frame.leaf == Leaf::Target => old.attribute = Reduction,
            (Shared, FirstPrivate) | (FirstPrivate, Shared) if frame.construct.flags.contains(Flags::SERIAL) => {
                old.attribute = Shared;
            }
            _ => {
                let error =
                    Diagnostic::error(span, format!("`{}` is in two data-sharing clauses", self.name_of(variable)));
                return Err(self.report(error.secondary(old.span, "the other one")));
            }
        }
        Ok(())
    }

    /// Why a variable can have no private copy, if it can have none.
    fn why_not_private(&self, variable: VariableId) -> Option<&'static str> {
        let hir::Variable { object, storage, .. } = &self.program.variables[variable];
        match (storage, &object.shape) {
            (Storage::Construct, _) => Some("an associate name"),
            (Storage::Pointee(_), _) => Some("a Cray pointee"),
            (_, ArraySpec::AssumedSize { .. }) => Some("an assumed-size array"),
            (_, ArraySpec::AssumedRank) => Some("of assumed rank"),
            _ if object.ty == Type::Procedure && !object.is_pointer() => Some("a dummy procedure"),
            _ => None,
        }
    }

    fn check_listed(&mut self, frame: &Frame, variable: VariableId, attribute: Attribute, span: Span) -> Checked<()> {
        let name = self.name_of(variable);
        if self.object(variable).has(Attributes::THREADPRIVATE) {
            bail!(self, span, "`{name}` is threadprivate, so only `copyin` and `copyprivate` can list it");
        }
        if attribute == Attribute::Shared {
            return Ok(());
        }
        if let Some(what) = self.why_not_private(variable) {
            bail!(self, span, "`{name}` is {what}, and cannot be {}", attribute.name());
        }
        let is_pointer = self.object(variable).is_pointer();
        if attribute.is_copied_out() || attribute == Attribute::Reduction || is_pointer && !attribute.is_copied_in() {
            self.check_definable(&self.variable(variable, span), is_pointer)?;
        }
        let is_worksharing = matches!(frame.leaf, Leaf::Do | Leaf::Sections | Leaf::Single | Leaf::Scope);
        let outer = self.body.openmp.last().filter(|outer| outer.leaf == Leaf::Parallel && is_worksharing);
        let private = outer.and_then(|outer| outer.construct.privatized().find(|it| it.variable == variable));
        if let Some(private) = private.filter(|_| attribute != Attribute::Private) {
            let message = format!("`{name}` must be shared in the enclosing `parallel` to be {}", attribute.name());
            return Err(self.report(Diagnostic::error(span, message).secondary(private.span, "it is private there")));
        }
        Ok(())
    }

    /// `copyin` and `copyprivate`.
    pub(super) fn broadcast(&mut self, frame: &mut Frame, clause: &'a Clause) -> Checked<()> {
        let is_copyin = clause.name.name == "copyin";
        for item in self.clause_items(clause)? {
            let ExprKind::Variable(variable) = item.kind else {
                bail!(self, item.span, "only a whole variable can stand in `{}`", clause.name.name)
            };
            let (name, is_threadprivate) =
                (self.name_of(variable), self.object(variable).has(Attributes::THREADPRIVATE));
            if !is_threadprivate && is_copyin {
                bail!(self, item.span, "`{name}` must be threadprivate to be in `copyin`");
            }
            if !is_threadprivate && self.is_shared_by_team(variable) {
                bail!(self, item.span, "`{name}` is shared, and cannot be in `copyprivate`");
            }
            frame.construct.parameters.push((if is_copyin { Parameter::CopyIn } else { Parameter::CopyPrivate }, item));
        }
        Ok(())
    }

    /// Notes the index of a DO loop or of an implied DO in an I/O list.
    pub fn note_loop_index(&mut self, variable: VariableId, span: Span) {
        if let Some(frame) = self.body.openmp.last_mut().filter(|frame| frame.indices.len() < frame.depth) {
            frame.indices.push(variable);
            let is_kept = matches!(frame.leaf, Leaf::Loop) || frame.construct.flags.contains(Flags::SIMD);
            let attribute = if is_kept { Attribute::LastPrivate } else { Attribute::Private };
            return frame.assume(variable, attribute, "it is the index of an associated loop", span);
        }
        let frames = &self.body.openmp;
        let Some(index) = frames.iter().rposition(Frame::makes_tasks) else { return };
        let is_private = |frame: &Frame| frame.construct.attribute(variable).is_some();
        if !frames[index..].iter().any(is_private) && self.is_subject_to_rules(variable, &frames[index]) {
            self.body.openmp[index].assume(variable, Attribute::Private, "it is the index of a sequential loop", span);
        }
    }

    fn is_declared_inside(&self, variable: VariableId, frame: &Frame) -> bool {
        self.variable_info[variable].scope.is_some_and(|scope| {
            let mut outside = self.scopes_from(frame.scope);
            matches!(self.scopes[scope].kind, ScopeKind::Block | ScopeKind::Construct) && outside.all(|it| it != scope)
        })
    }

    /// Whether a variable has no predetermined attribute.
    fn is_subject_to_rules(&self, variable: VariableId, frame: &Frame) -> bool {
        !self.object(variable).has(Attributes::THREADPRIVATE)
            && self.why_not_private(variable).is_none()
            && !self.is_declared_inside(variable, frame)
    }

    fn is_static(&self, variable: VariableId) -> bool {
        match self.program.variables[variable].storage {
            Storage::Saved | Storage::Module { .. } => true,
            Storage::Block { block, .. } if self.program.blocks[block].kind != hir::BlockKind::Local => true,
            _ => self.variable_info[variable].scope.is_some_and(|it| self.scopes[it].kind == ScopeKind::Program),
        }
    }

    /// Whether every thread of the current team means the same storage by this variable.
    fn is_shared_by_team(&self, variable: VariableId) -> bool {
        for frame in self.body.openmp.iter().rev() {
            if self.is_declared_inside(variable, frame) {
                break;
            }
            let is_team = matches!(frame.leaf, Leaf::Parallel | Leaf::Teams | Leaf::Target);
            match (frame.construct.attribute(variable), frame.default.as_deref()) {
                (Some(Attribute::Shared), _) | (None, None | Some("shared" | "none")) if is_team => return true,
                (Some(Attribute::Shared), _) | (None, None | Some("shared" | "none")) => {}
                _ => return false,
            }
        }
        self.is_static(variable)
    }

    pub(super) fn resolve_implicit_sharing(&mut self, frame: &mut Frame, directive: &Directive) -> Checked<()> {
        if !frame.makes_tasks() {
            return Ok(());
        }
        if let Some(event) = frame.construct.parameter(Parameter::Event).and_then(Expr::base_variable) {
            frame.assume(event, Attribute::FirstPrivate, "it is the event of `detach`", frame.span);
        }
        let mut used = indexmap::IndexMap::new();
        for_each_free_variable(&self.program, &frame.construct.block, &mut |variable, span| {
            used.entry(variable).or_insert(span);
        });
        used.retain(|&it, _| frame.construct.attribute(it).is_none() && self.is_subject_to_rules(it, frame));
        self.each(used, |this, (variable, span)| {
            let Some((attribute, rule)) = this.implicit_attribute(frame, directive, variable) else {
                let message = format!("`{}` must be listed in a clause", this.name_of(variable));
                return Err(
                    this.report(Diagnostic::error(span, message).secondary(frame.span, "the default is `none`"))
                );
            };
            frame.assume(variable, attribute, rule, span);
            Ok(())
        })?;
        Ok(())
    }

    fn implicit_attribute(
        &self,
        frame: &Frame,
        directive: &Directive,
        variable: VariableId,
    ) -> Option<(Attribute, &'static str)> {
        let by_default = "the `default` clause says so";
        Some(match (frame.default.as_deref(), &frame.construct.kind) {
            (Some("none"), _) if frame.holds_loop_over(variable) => {
                (Attribute::Shared, "it gets the last value of an index")
            }
            (Some("none"), _) => return None,
            (Some("private"), _) => (Attribute::Private, by_default),
            (Some("firstprivate"), _) => (Attribute::FirstPrivate, by_default),
            (Some(_), _) => (Attribute::Shared, by_default),
            (None, Kind::Target) => return self.implicit_mapping(directive, frame, variable),
            (None, Kind::Task | Kind::Taskloop) if self.is_shared_by_team(variable) => {
                (Attribute::Shared, "the whole team shares it")
            }
            (None, Kind::Task | Kind::Taskloop) => (Attribute::FirstPrivate, "the team does not share it"),
            (None, _) => (Attribute::Shared, "that is the default of a team"),
        })
    }

    fn implicit_mapping(
        &self,
        directive: &Directive,
        frame: &Frame,
        variable: VariableId,
    ) -> Option<(Attribute, &'static str)> {
        let object = self.object(variable);
        let category = match object {
            _ if object.has(Attributes::DECLARE_TARGET) => return Some((Attribute::Shared, "it is `declare target`")),
            _ if object.is_pointer() => "pointer",
            _ if object.is_allocatable() => "allocatable",
            _ if object.rank() == 0 && object.ty.kind().is_some() && !object.ty.is_character() => "scalar",
            _ => "aggregate",
        };
        let applies = |clause: &&Clause| {
            clause.name.name == "defaultmap" && (clause.words.len() == 1 || clause.has(category) || clause.has("all"))
        };
        Some(match directive.clauses.iter().find(applies).map(|clause| &*clause.words[0].name) {
            Some("none") if !frame.holds_loop_over(variable) => return None,
            Some("firstprivate") => (Attribute::FirstPrivate, "`defaultmap` says so"),
            None | Some("default") if category == "scalar" && !object.has(Attributes::TARGET) => {
                (Attribute::FirstPrivate, "it is a scalar that is not mapped")
            }
            _ => (Attribute::Shared, "it is mapped implicitly"),
        })
    }
}
