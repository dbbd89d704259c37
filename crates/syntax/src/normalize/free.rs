//! Lines of free source form (F2023 6.3.2).

use source::{Diagnostic, Standard, lint};

use super::{Normalizer, Piece, State};
use crate::session::Text;

impl Normalizer<'_, '_> {
    pub(super) fn free_line(&mut self, line: Piece, file: &Text) {
        let mut code = line.trim_start();
        if let Some(comment) = code.after("!") {
            match self.sentinel(comment) {
                Some(rest) if self.continued.is_some() || matches!(rest.bytes, [b' ' | b'\t', ..]) => {
                    code = rest.trim_start();
                }
                _ => return,
            }
        }
        if code.is_blank_or_comment() || (self.state == State::Code && self.include_line(code, file)) {
            return;
        }
        if self.continued.take().is_some() {
            code = self.resume(code);
        }
        let length = self.append(code);
        self.check_free_length(line.take((code.origin - line.origin) as usize + length));
        if self.continued.is_none() {
            self.finish_statement(line.span().end);
        }
    }

    /// The part of a continuation line that carries on the statement.
    fn resume<'p>(&mut self, code: Piece<'p>) -> Piece<'p> {
        if let Some(rest) = code.after("&") {
            // A lone `&` continues the statement once more.
            return if self.state == State::Code && rest.is_blank_or_comment() { code } else { rest };
        }
        if self.state != State::Code {
            let message = "a continued character literal should resume with `&`";
            self.session.diagnostics.push(Diagnostic::warning(&lint::AMPERSAND, code.take(1).span(), message));
        } else if self.current().last().is_some_and(|last| !matches!(last, b'\'' | b'"') || code.bytes[0] != *last) {
            self.text.copy(b" ", code.origin - 1);
        }
        code
    }

    fn check_free_length(&mut self, code: Piece) {
        let options = self.session.options;
        let limit = options.free_line_length.unwrap_or(match options.standard {
            Standard::Gnu | Standard::Legacy => 0,
            Standard::F2023 => 10_000,
            _ => 132,
        });
        if limit != 0 && code.bytes.len() > limit {
            let error =
                Diagnostic::error(code.skip(limit).span(), format!("this line is over {limit} characters long"));
            self.session.diagnostics.push(error.help("continue it with `&`, or pass -ffree-line-length-none"));
        }
    }
}
