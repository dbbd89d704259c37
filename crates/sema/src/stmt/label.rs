//! Statement labels, and the statements that jump to them (F2018 6.2.5 and 11.2).

use std::ops::Range;
use std::sync::Arc;

use hir::{Assignment, Expr, LabelId, StmtKind, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use source::{Diagnostic, Span};
use syntax::ast::{self, ArgumentValue, Ident, Label, Name};

use crate::checker::{Checked, Checker};

#[derive(Default)]
pub struct Labels {
    defined: FxHashMap<u32, Definition>,
    /// The labels in ASSIGN statements.
    assigned: Vec<u32>,
    count: u32,
}

struct Definition {
    span: Span,
    /// Given only to a label that something jumps to.
    id: Option<LabelId>,
    format: Option<Arc<[u8]>>,
    /// The innermost construct around it that no jump may enter.
    region: Option<usize>,
    is_used: bool,
}

/// One walk over a body. Statements are numbered as they are met.
#[derive(Default)]
struct Survey {
    definitions: Vec<(u32, Definition)>,
    jumps: Vec<(Label, usize)>,
    assigned: Vec<u32>,
    called: FxHashSet<Name>,
    regions: Vec<Range<usize>>,
    position: usize,
}

/// The label that an integer literal in an I/O statement stands for.
pub fn as_label(argument: &ast::Argument) -> Option<Label> {
    match &argument.value {
        ArgumentValue::Expr(ast::Expr { kind: ast::ExprKind::Integer { digits, kind: None }, span }) => {
            Some(Label { value: digits.parse().ok()?, span: *span })
        }
        _ => None,
    }
}

pub fn alternate_return(argument: &ast::Argument) -> Option<Label> {
    if let ArgumentValue::AlternateReturn(label) = argument.value { Some(label) } else { None }
}

/// The names in the CALL statements of a unit itself.
pub fn called_names(unit: &ast::Unit) -> FxHashSet<Name> {
    let mut survey = Survey::default();
    survey.block(&unit.body, None);
    survey.called
}

impl Survey {
    fn block(&mut self, block: &[ast::Stmt], region: Option<usize>) {
        for stmt in block {
            self.position += 1;
            if let Some(label) = stmt.label {
                let format =
                    if let ast::StmtKind::Format(text) = &stmt.kind { Some(Arc::from(&text[..])) } else { None };
                self.definitions
                    .push((label.value, Definition { span: label.span, id: None, format, region, is_used: false }));
            }
            self.statement(&stmt.kind, region);
        }
    }

    fn closed_block(&mut self, block: &[ast::Stmt]) {
        let region = self.regions.len();
        self.regions.push(self.position + 1..0);
        self.block(block, Some(region));
        self.regions[region].end = self.position + 1;
    }

    fn jump_to(&mut self, labels: impl IntoIterator<Item = Label>) {
        self.jumps.extend(labels.into_iter().map(|label| (label, self.position)));
    }

    fn statement(&mut self, kind: &ast::StmtKind, region: Option<usize>) {
        use ast::StmtKind::*;
        match kind {
            If(arms) => arms.iter().for_each(|arm| self.block(&arm.body, region)),
            SelectCase(_, cases) => cases.iter().for_each(|case| self.block(&case.body, region)),
            Do(control, body) if !matches!(**control, ast::LoopControl::Concurrent(..)) => {
                self.block(body, region);
                // The label that ends a loop may be in its DO statement.
                if let Some((_, last)) =
                    self.definitions.last_mut().filter(|_| body.last().is_some_and(|last| last.label.is_some()))
                {
                    last.is_used = true;
                }
            }
            Do(_, body) | Associate(_, body) | Block(body) | Critical(_, body) => self.closed_block(body),
            OpenMp(directive) => self.closed_block(&directive.body),
            ChangeTeam(change) => self.closed_block(&change.body),
            SelectType(_, cases) => cases.iter().for_each(|case| self.closed_block(&case.body)),
            SelectRank(_, cases) => cases.iter().for_each(|case| self.closed_block(&case.body)),
            GoTo(label) => self.jump_to([*label]),
            ComputedGoTo(labels, _) | AssignedGoTo(_, labels) => self.jump_to(labels.iter().copied()),
            ArithmeticIf(_, labels) => self.jump_to(*labels),
            Assign(label, _) => self.assigned.push(label.value),
            Call(procedure, arguments) => {
                if let ast::ExprKind::Name(name) = &procedure.kind {
                    self.called.insert(name.clone());
                }
                self.jump_to(arguments.iter().filter_map(alternate_return));
            }
            Io { control, .. } => {
                let is_jump = |argument: &&ast::Argument| {
                    argument
                        .keyword
                        .as_ref()
                        .is_some_and(|keyword| matches!(keyword.name.as_str(), "err" | "end" | "eor"))
                };
                self.jump_to(control.iter().filter(is_jump).filter_map(as_label));
            }
            _ => {}
        }
    }
}

impl Labels {
    pub fn fresh(&mut self) -> LabelId {
        self.count += 1;
        LabelId::from_u32(self.count - 1)
    }

    /// The label to put before a statement, if anything jumps to it.
    pub fn landing(&self, label: Label) -> Option<LabelId> {
        self.defined.get(&label.value)?.id
    }

    fn mark_as_target(&mut self, value: u32) {
        if self.defined.get(&value).is_some_and(|definition| definition.id.is_none() && definition.format.is_none()) {
            let id = self.fresh();
            self.defined.entry(value).and_modify(|definition| definition.id = Some(id));
        }
    }

    pub fn assigned_formats(&self) -> Vec<(u32, Arc<[u8]>)> {
        self.assigned.iter().filter_map(|value| Some((*value, self.defined.get(value)?.format.clone()?))).collect()
    }
}

impl<'a> Checker<'a> {
    pub(super) fn find_labels(&mut self, body: &ast::Block) {
        let mut survey = Survey::default();
        survey.block(body, None);
        let mut labels = Labels::default();
        for (value, definition) in survey.definitions {
            let span = definition.span;
            if let Some(earlier) = labels.defined.insert(value, definition).filter(|earlier| earlier.span != span) {
                let diagnostic = Diagnostic::error(span, format!("the label {value} is defined twice"));
                self.report(diagnostic.secondary(earlier.span, "first defined here"));
            }
        }
        for (label, position) in survey.jumps {
            labels.mark_as_target(label.value);
            if let Some(Definition { region: Some(region), span, .. }) = labels.defined.get(&label.value)
                && !survey.regions[*region].contains(&position)
            {
                self.report(
                    Diagnostic::error(label.span, "a jump cannot enter this construct")
                        .secondary(*span, "the label is here"),
                );
            }
        }
        survey.assigned.sort_unstable();
        survey.assigned.dedup();
        survey.assigned.iter().for_each(|&value| labels.mark_as_target(value));
        labels.assigned = survey.assigned;
        self.body.labels = labels;
    }

    fn defined_label(&mut self, label: Label) -> Checked<&Definition> {
        if !self.body.labels.defined.contains_key(&label.value) {
            return Err(self.report_unless_incomplete(Diagnostic::error(
                label.span,
                format!("no statement has the label {}", label.value),
            )));
        }
        let definition = self.body.labels.defined.get_mut(&label.value).expect("the label is defined");
        definition.is_used = true;
        Ok(definition)
    }

    pub fn jump_target(&mut self, label: Label) -> Checked<LabelId> {
        let id = self.defined_label(label)?.id;
        id.ok_or_else(|| {
            self.error(
                label.span,
                format!("the statement with the label {} cannot be jumped to from here", label.value),
            )
        })
    }

    pub(super) fn format_statement(&mut self, label: Label) -> Checked<Arc<[u8]>> {
        let format = self.defined_label(label)?.format.clone();
        format.ok_or_else(|| {
            self.error(label.span, format!("the statement with the label {} is not a FORMAT", label.value))
        })
    }

    pub(super) fn computed_goto(&mut self, labels: &[Label], index: &'a ast::Expr) -> Checked<StmtKind> {
        let targets = self.each(labels, |this, label| this.jump_target(*label));
        Ok(StmtKind::ComputedGoto(Box::new(self.scalar_integer(index)?), targets?))
    }

    pub(super) fn arithmetic_if(&mut self, written: &'a ast::Expr, labels: &[Label; 3]) -> Checked<StmtKind> {
        let [negative, zero, positive] = labels.map(|label| self.jump_target(label));
        let value = self.value(written)?;
        let value = self.expect(value, "a scalar INTEGER or REAL", |value| {
            matches!(value.ty, Type::Integer(_) | Type::Real(_)) && value.rank() == 0
        })?;
        Ok(StmtKind::ArithmeticIf(Box::new(value), [negative?, zero?, positive?]))
    }

    fn label_variable(&mut self, ident: &Ident) -> Checked<Expr> {
        let variable = self.named_variable(ident)?;
        self.expect_scalar_integer(self.variable(variable, ident.span))
    }

    pub(super) fn assign_label(&mut self, label: Label, variable: &Ident) -> Checked<Assignment> {
        self.defined_label(label)?;
        let target = self.label_variable(variable)?;
        self.check_definable(&target, false)?;
        let value = self.convert(self.default_integer(label.value.into(), label.span), target.ty)?;
        Ok(Assignment::Intrinsic { target, value })
    }

    pub(super) fn assigned_goto(&mut self, variable: &Ident, listed: &[Label]) -> Checked<StmtKind> {
        let mut targets = self.each(listed, |this, label| Ok((label.value, this.jump_target(*label)?)))?;
        let labels = &self.body.labels;
        if listed.is_empty() {
            targets.extend(labels.assigned.iter().filter_map(|value| Some((*value, labels.defined.get(value)?.id?))));
        }
        targets.sort_unstable();
        targets.dedup();
        Ok(StmtKind::AssignedGoto(Box::new(self.label_variable(variable)?), targets))
    }

    pub(super) fn lint_labels(&mut self) {
        for (value, definition) in std::mem::take(&mut self.body.labels.defined) {
            if self.options.lints && !definition.is_used && !self.has_errors() {
                self.warn(&source::lint::UNUSED_LABEL, definition.span, format!("the label {value} is never used"));
            }
        }
    }
}
