//! Lines of fixed source form (F2023 6.3.3), with the tab and `D` line extensions.

use source::{Diagnostic, Span, lint};

use super::{Normalizer, Piece, State, is_blank};
use crate::session::Text;

/// The columns before the statement field.
const MARGIN: usize = 6;

struct Fields<'a> {
    label: Piece<'a>,
    continuation: Option<Span>,
    statement: Piece<'a>,
}

/// Splits a line whose first `sentinel` columns count as blanks.
fn fields(line: Piece, sentinel: usize) -> Fields {
    if let Some(tab) = memchr::memchr(b'\t', line.take(MARGIN).bytes) {
        let rest = line.skip(tab + 1);
        let continuation = matches!(rest.bytes, [b'1'..=b'9', ..]).then(|| rest.take(1).span());
        let statement = rest.skip(continuation.is_some().into());
        return Fields { label: line.take(tab).skip(sentinel), continuation, statement };
    }
    let mark = line.skip(MARGIN - 1).take(1);
    let continuation = mark.bytes.first().filter(|&&byte| !is_blank(byte) && byte != b'0').map(|_| mark.span());
    Fields { label: line.take(MARGIN - 1).skip(sentinel), continuation, statement: line.skip(MARGIN) }
}

impl Normalizer<'_, '_> {
    /// The columns of the statement field, unless there is no limit.
    pub(super) fn fixed_width(&self) -> Option<usize> {
        self.session.options.fixed_line_length.unwrap_or(72).checked_sub(MARGIN)
    }

    pub(super) fn fixed_line(&mut self, line: Piece, file: &Text) {
        let options = self.session.options;
        let sentinel = match (line.bytes[0], options.d_lines_as_code) {
            (b'c' | b'C' | b'*' | b'!', _) if self.sentinel(line.skip(1)).is_some() => 2,
            (b'c' | b'C' | b'*' | b'!', _) | (b'd' | b'D', Some(false)) => return,
            (b'd' | b'D', Some(true)) => 1,
            _ => 0,
        };
        let Fields { label, continuation, statement } = fields(line, sentinel);
        let width = self.fixed_width();
        let code = statement.take(width.unwrap_or(usize::MAX));
        match label.trim_start().bytes {
            [b'!', ..] => return,
            [] if continuation.is_none() && code.is_blank_or_comment() => return,
            _ => {}
        }
        let has_bad_label = !label.bytes.iter().all(|&byte| byte.is_ascii_digit() || is_blank(byte));
        if has_bad_label && sentinel == 2 {
            return;
        }
        let whole = line.take(width.map_or(usize::MAX, |width| width + MARGIN)).skip(sentinel);
        if (has_bad_label || continuation.is_none()) && self.include_line(whole, file) {
            return;
        }
        if has_bad_label {
            let error = Diagnostic::error(label.trim_start().span(), "columns 1 to 5 may hold only a label");
            let help = "in fixed form a statement starts in column 7; for free form use a .f90 suffix or -ffree-form";
            let not_ascii = crate::not_ascii::find(line.bytes, line.origin).filter(|_| !label.bytes.is_ascii());
            return self.session.diagnostics.push(not_ascii.unwrap_or(error.help(help)));
        }
        match continuation {
            None => self.start_fixed_statement(label),
            Some(mark) if self.current().is_empty() && self.list.is_empty() => {
                self.session.error(mark, "this continuation line has no statement to continue");
            }
            Some(_) => {}
        }
        self.append_fixed(code, statement.skip(code.bytes.len()), width.unwrap_or(0));
    }

    fn start_fixed_statement(&mut self, label: Piece) {
        self.finish_statement(label.origin);
        if self.append(label) > 0 {
            self.text.copy(b" ", label.span().end);
        }
    }

    fn append_fixed(&mut self, code: Piece, beyond: Piece, width: usize) {
        let length = self.append(code);
        if !beyond.is_blank_or_comment() && code.skip(length).trim_start().bytes.is_empty() {
            let message = format!("text beyond column {} is ignored", width + MARGIN);
            self.session.diagnostics.push(Diagnostic::warning(&lint::LINE_TRUNCATION, beyond.span(), message));
        }
        // A literal that is still open takes in the blanks up to the last column.
        for _ in code.bytes.len()..width {
            if self.state == State::Code || self.session.options.unpadded {
                break;
            }
            self.append(Piece { bytes: b" ", origin: code.span().end });
        }
    }
}
