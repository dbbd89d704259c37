//! Input/output statements (F2023 clause 12) and FORMAT.

use source::Standard;

use super::{Parse, Parser, fail};
use crate::ast::*;

const STATEMENTS: &[(&str, IoKind)] = &[
    ("read", IoKind::Read),
    ("write", IoKind::Write),
    ("open", IoKind::Open),
    ("close", IoKind::Close),
    ("inquire", IoKind::Inquire),
    ("backspace", IoKind::Backspace),
    ("end file", IoKind::EndFile),
    ("rewind", IoKind::Rewind),
    ("flush", IoKind::Flush),
    ("wait", IoKind::Wait),
];

impl Parser<'_> {
    pub(super) fn io_statement(&mut self) -> Parse<Option<StmtKind>> {
        let Some(kind) = self.keyword_of(STATEMENTS) else { return Ok(None) };
        if matches!(kind, IoKind::Flush | IoKind::Wait) {
            self.require(Standard::F2003, self.statement_span(), "this statement");
        }
        let control = match kind {
            IoKind::Read if self.at_short_read() => return self.short_transfer(kind).map(Some),
            IoKind::Backspace | IoKind::EndFile | IoKind::Rewind | IoKind::Flush if !self.at_final_parentheses() => {
                vec![self.positional()?]
            }
            _ => self.parenthesized(|parser| parser.list(Self::argument))?,
        };
        let mut items = Vec::new();
        if matches!(kind, IoKind::Read | IoKind::Write | IoKind::Inquire) && !self.at_end() {
            if self.at(",") {
                self.legacy(self.token_span(), "a comma before an input/output list");
                self.eat(",");
            }
            items = self.list(Self::list_item)?;
        }
        Ok(Some(StmtKind::Io { kind, control, items }))
    }

    /// Whether a format, and not a control list, follows READ.
    fn at_short_read(&self) -> bool {
        !self.at("(") || self.after_brackets(self.position).is_some_and(|next| self.byte(next) == b'/')
    }

    fn positional(&mut self) -> Parse<Argument> {
        let start = self.position;
        let value = if self.eat("*") { ArgumentValue::Star } else { ArgumentValue::Expr(self.expression()?) };
        Ok(Argument { keyword: None, value, span: self.span_from(start) })
    }

    /// What follows PRINT, or READ without a control list: `format [, items]`.
    pub(super) fn short_transfer(&mut self, kind: IoKind) -> Parse<StmtKind> {
        let unit = Argument { keyword: None, value: ArgumentValue::Star, span: self.span_from(self.start) };
        let control = vec![unit, self.positional()?];
        if self.at_end() {
            return Ok(StmtKind::Io { kind, control, items: Vec::new() });
        }
        self.expect(",")?;
        Ok(StmtKind::Io { kind, control, items: self.list(Self::list_item)? })
    }

    pub(super) fn format(&mut self) -> Parse<StmtKind> {
        if self.label.is_none() {
            return fail(self.statement_span(), "a FORMAT statement needs a label");
        }
        if !self.at_final_parentheses() {
            return fail(self.statement_span(), "a format must be enclosed in one pair of balanced parentheses");
        }
        let text = &self.statements.text[self.position..self.end];
        let text = if self.options.backslash {
            super::literal::encode(&super::literal::replace_escapes(text))
        } else {
            text.to_vec()
        };
        self.position = self.end;
        Ok(StmtKind::Format(text))
    }
}
