//! Recursive descent over normalised statements, with tokens cut on demand.
//!
//! A rule that fails returns its diagnostic. The block that holds the statement reports it, and goes on with the
//! next statement. A construct whose first statement is bad is still parsed to its end, so one mistake gives one
//! message.

mod action;
mod block;
mod construct;
mod cursor;
mod declaration;
mod definition;
mod expression;
mod io;
mod literal;
mod openmp;
mod order;
mod types;
mod unit;

use source::{Diagnostic, Span, Standard};

use crate::ast::{File, Label, Name};
use crate::normalize::Statements;
use crate::{Form, Mark, Options};

/// How deep parentheses and constructs may nest.
const NESTING_LIMIT: usize = 1000;

type Parse<T> = Result<T, Box<Diagnostic>>;

fn fail<T>(span: Span, message: impl Into<String>) -> Parse<T> {
    Err(Box::new(Diagnostic::error(span, message)))
}

pub(crate) fn run(
    statements: &Statements,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
    marks: &mut Vec<Mark>,
) -> File {
    let mut parser = Parser {
        statements,
        text: &statements.folded,
        options,
        fixed: options.form == Form::Fixed,
        diagnostics,
        marks,
        index: 0,
        position: 0,
        start: 0,
        end: 0,
        label: None,
        open: Vec::new(),
        shared_label: None,
        depth: 0,
        abandoned: false,
        defined_operators: Vec::new(),
    };
    parser.enter_statement(0);
    parser.file()
}

struct Parser<'a> {
    statements: &'a Statements,
    /// The statements in lower case.
    text: &'a [u8],
    options: &'a Options,
    fixed: bool,
    diagnostics: &'a mut Vec<Diagnostic>,
    marks: &'a mut Vec<Mark>,
    /// The current statement.
    index: usize,
    /// The next token: never a blank.
    position: usize,
    /// The current statement's extent, after its label. A newline stands at `end`.
    start: usize,
    end: usize,
    label: Option<Label>,
    open: Vec<block::Open>,
    /// The label that ended the last DO loop, and the statement after it: it may end enclosing loops too.
    shared_label: Option<(u32, usize)>,
    depth: usize,
    /// Set when constructs nest too deeply, or the file ends inside one. Nothing more is reported.
    abandoned: bool,
    /// Those seen so far, to tell `a.op.b` from DEC's components.
    defined_operators: Vec<Name>,
}

impl Parser<'_> {
    fn report(&mut self, diagnostic: Diagnostic) {
        if !self.abandoned {
            self.diagnostics.push(diagnostic);
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// Reports a feature that the selected standard lacks.
    fn require(&mut self, since: Standard, span: Span, feature: &str) {
        self.options.standard.judge_new(since, span, feature).into_iter().for_each(|fault| self.report(fault));
    }

    fn deleted(&mut self, since: Standard, span: Span, feature: &str) {
        self.options.standard.judge_deleted(since, span, feature).into_iter().for_each(|fault| self.report(fault));
    }

    fn legacy(&mut self, span: Span, feature: &str) {
        self.options.standard.judge_legacy(span, feature).into_iter().for_each(|fault| self.report(fault));
    }

    fn require_flag(&mut self, enabled: bool, span: Span, feature: &str, flag: &str) {
        if !enabled {
            self.report(Diagnostic::error(span, format!("{feature} is an extension")).help(format!("pass {flag}")));
        }
    }

    /// Runs a rule one level deeper.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        if self.depth == NESTING_LIMIT {
            return fail(self.token_span(), format!("this expression is nested more than {NESTING_LIMIT} deep"));
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Runs a rule, and undoes all it did if it gives nothing.
    fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (position, reported) = (self.position, self.diagnostics.len());
        let result = rule(self);
        if result.is_none() {
            self.position = position;
            self.diagnostics.truncate(reported);
        }
        result
    }

    /// Runs a rule only to see what it gives.
    fn look_ahead<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let (position, reported) = (self.position, self.diagnostics.len());
        let result = rule(self);
        self.position = position;
        self.diagnostics.truncate(reported);
        result
    }

    /// A character in the current statement that no rule could take.
    fn not_ascii(&self) -> Option<Diagnostic> {
        crate::not_ascii::find(&self.text[self.start..self.end], self.statement_span().start)
    }

    /// Runs a rule that must take the rest of the statement, reports any failure, and moves to the next statement.
    fn finish<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Option<T> {
        let result = rule(self).and_then(|value| self.expect_end().map(|()| value));
        let result = result.map_err(|diagnostic| self.report(self.not_ascii().unwrap_or(*diagnostic))).ok();
        self.next_statement();
        result
    }
}
