//! The traditional C preprocessor, as gfortran runs it.
//!
//! Comments and line splices are first overwritten by [`GAP`] bytes. That keeps every offset, and gives `a/**/b`
//! its meaning: two names when macros are looked up, one when the gaps are dropped on output.

mod condition;
mod macros;

use macros::{Context, Macros};
use source::{DerivedText, Diagnostic, Span, lint};

use crate::session::{Session, Text};
use crate::{MacroOption, Mark, PreprocessMode};

const GAP: u8 = 0;

pub(crate) fn run(session: &mut Session, text: &Text, mode: PreprocessMode) -> DerivedText {
    let mut macros = Macros::default();
    for option in &session.options.macros {
        match option {
            MacroOption::Define(definition) => {
                let (head, body) = definition.split_once('=').unwrap_or((definition, "1"));
                if let Err(message) = macros.define(format!("{head} {body}").as_bytes()) {
                    session.error(Span::default(), format!("-D{definition}: {message}"));
                }
            }
            MacroOption::Undefine(name) => macros.undefine(name.as_bytes()),
        }
    }
    let line_markers = mode == PreprocessMode::WithLineMarkers;
    let mut preprocessor = Preprocessor { session, macros, line_markers, output: DerivedText::default() };
    preprocessor.file(text);
    if mode == PreprocessMode::Macros {
        preprocessor.output.truncate(0);
        preprocessor.output.substitute(&preprocessor.macros.listing(), Span::default());
    }
    preprocessor.output
}

struct Preprocessor<'a, 's> {
    session: &'a mut Session<'s>,
    macros: Macros,
    line_markers: bool,
    output: DerivedText,
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    span: Span,
    branch: Branch,
    seen_else: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taking,
    /// No branch has been taken yet.
    Waiting,
    /// A branch has been taken, or the whole conditional is skipped.
    Done,
}

fn is_live(conditionals: &[Conditional]) -> bool {
    conditionals.last().is_none_or(|conditional| conditional.branch == Branch::Taking)
}

impl Preprocessor<'_, '_> {
    fn file(&mut self, file: &Text) {
        let (text, unclosed_comment) = overwrite_comments_and_splices(&file.bytes);
        let mut conditionals = Vec::new();
        self.mark_line(file.base);
        let mut start = 0;
        while start < text.len() {
            let mut end = memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length);
            let output_start = self.output.bytes().len();
            let mut renumbered = false;
            if text[start] == b'#' {
                let span = Span::new(file.base + start as u32, file.base + end as u32);
                renumbered = self.directive(&text[start + 1..end], span, file, &mut conditionals);
            } else if is_live(&conditionals) {
                end = self.text_line(&text, start, file.base);
                self.output.copy(b"\n", file.base + end as u32);
            } else {
                self.session.marks.push(Mark::Skips(Span::new(file.base + start as u32, file.base + end as u32)));
            }
            let next = (end + 1).min(text.len());
            if renumbered {
                self.mark_line(file.base + next as u32);
            } else if self.line_markers {
                let lines = |bytes| memchr::memchr_iter(b'\n', bytes).count();
                let missing =
                    lines(&file.bytes[start..next]).saturating_sub(lines(&self.output.bytes()[output_start..]));
                self.output.substitute(&b"\n".repeat(missing), Span::default());
            }
            start = next;
        }
        for conditional in conditionals {
            self.session.error(conditional.span, "this conditional has no `#endif`");
        }
        if let Some(offset) = unclosed_comment {
            let span = Span::new(file.base + offset as u32, file.base + offset as u32 + 2);
            let diagnostic = Diagnostic::error(span, "this C comment is never closed");
            self.session.diagnostics.push(diagnostic.help("the preprocessor sees `/*` even inside a Fortran comment"));
        }
    }

    fn mark_line(&mut self, offset: u32) {
        if self.line_markers {
            let location = self.session.sources.location(Span::new(offset, offset));
            let path = location.file.replace('\\', "\\\\").replace('"', "\\\"");
            self.output.substitute(format!("# {} \"{path}\"\n", location.line).as_bytes(), Span::default());
        }
    }

    /// Expands the line at `start`, and returns its end. The arguments of a macro may take in further lines.
    fn text_line(&mut self, text: &[u8], start: usize, base: u32) -> usize {
        let (mut position, mut copied) = (start, start);
        let mut quotes = Quotes::default();
        while let Some(&byte) = text.get(position).filter(|&&byte| byte != b'\n') {
            if byte == GAP {
                self.output.copy(&text[copied..position], base + copied as u32);
                position += 1;
                copied = position;
            } else if quotes.step(byte) || !starts_name(byte) {
                position += 1;
            } else {
                let name = leading_name(&text[position..]);
                if !self.macros.is_defined(name) {
                    position += name.len();
                    continue;
                }
                self.output.copy(&text[copied..position], base + copied as u32);
                let span = Span::new(base + position as u32, base + (position + name.len()) as u32);
                let context = Context { sources: self.session.sources, span, in_condition: false };
                match self.macros.expand_first(&text[position..], &context) {
                    Ok((expansion, length)) => {
                        let replaced = Span::new(span.start, span.start + length as u32);
                        self.output.substitute(&expansion, replaced);
                        self.session.marks.push(Mark::Expands(replaced));
                        position += length;
                    }
                    Err(message) => {
                        self.session.error(span, message);
                        position += name.len();
                    }
                }
                copied = position;
            }
        }
        self.output.copy(&text[copied..position], base + copied as u32);
        position
    }

    /// Obeys the directive whose text follows `#`. Returns whether the next line needs a line marker.
    fn directive(&mut self, line: &[u8], span: Span, file: &Text, conditionals: &mut Vec<Conditional>) -> bool {
        let line = trim(line);
        let name = leading_name(line);
        let rest = trim(&line[name.len()..]);
        match name {
            b"define" => self.session.marks.push(Mark::Defines(span)),
            b"if" | b"ifdef" | b"ifndef" | b"elif" | b"undef" => self.session.marks.push(Mark::Tests(span)),
            _ => {}
        }
        let outcome = match name {
            b"if" | b"ifdef" | b"ifndef" => {
                let branch = if is_live(conditionals) { self.test(name, rest, span) } else { Branch::Done };
                conditionals.push(Conditional { span, branch, seen_else: false });
                Ok(())
            }
            b"elif" | b"else" => match conditionals.last_mut() {
                None => Err("there is no `#if` for this directive".to_owned()),
                Some(open) if open.seen_else => Err("this directive comes after `#else`".to_owned()),
                Some(open) => {
                    open.seen_else = name == b"else";
                    open.branch =
                        if open.branch == Branch::Waiting { self.test(name, rest, span) } else { Branch::Done };
                    Ok(())
                }
            },
            b"endif" => conditionals.pop().map(drop).ok_or_else(|| "there is no `#if` for this `#endif`".to_owned()),
            _ if !is_live(conditionals) => Ok(()),
            b"define" => self.macros.define(rest).map(|changed| {
                if changed {
                    let message = format!("the macro `{}` is redefined", leading_name(rest).escape_ascii());
                    self.session.diagnostics.push(Diagnostic::warning(&lint::CPP, span, message));
                }
            }),
            b"undef" => {
                self.macros.undefine(leading_name(rest));
                Ok(())
            }
            b"include" => match self.include(rest, span, file) {
                Ok(()) => return true,
                error => error,
            },
            b"error" => Err(format!("#error {}", String::from_utf8_lossy(&without_gaps(rest)))),
            b"warning" => {
                let message = format!("#warning {}", String::from_utf8_lossy(&without_gaps(rest)));
                self.session.diagnostics.push(Diagnostic::warning(&lint::CPP, span, message));
                Ok(())
            }
            b"pragma" | b"ident" => Ok(()),
            _ if line.is_empty() => Ok(()),
            _ if self.session.line_marker(if name == b"line" { rest } else { line }, span.start) => return true,
            _ => Err("unknown preprocessor directive".to_owned()),
        };
        if let Err(message) = outcome {
            self.session.error(span, message);
        }
        false
    }

    fn test(&mut self, directive: &[u8], operand: &[u8], span: Span) -> Branch {
        let holds = match directive {
            b"else" => Ok(true),
            b"ifdef" | b"ifndef" => match leading_name(operand) {
                [] => Err("expected the name of a macro".to_owned()),
                name => Ok(self.macros.is_defined(name) == (directive == b"ifdef")),
            },
            _ => {
                let context = Context { sources: self.session.sources, span, in_condition: true };
                self.macros.expand_all(operand, &context).and_then(|expanded| condition::evaluate(&expanded))
            }
        };
        match holds {
            Ok(true) => return Branch::Taking,
            Ok(false) => {}
            Err(message) => self.session.error(span, message),
        }
        Branch::Waiting
    }

    fn include(&mut self, operand: &[u8], span: Span, from: &Text) -> Result<(), String> {
        let operand = match operand {
            [b'"' | b'<', ..] => without_gaps(operand),
            _ => self
                .macros
                .expand_all(operand, &Context { sources: self.session.sources, span, in_condition: false })?,
        };
        let [b'"' | b'<', rest @ ..] = trim(&operand) else {
            return Err("expected \"file\" or <file> after `#include`".to_owned());
        };
        let length = memchr::memchr2(b'"', b'>', rest).ok_or("the name of the file is not closed")?;
        if let Some(file) = self.session.enter_include(&rest[..length], from, span) {
            self.file(&file);
            self.session.leave_include();
        }
        Ok(())
    }
}

/// Tracks quoted text, by C's rules.
#[derive(Default)]
struct Quotes {
    open: Option<u8>,
    escaped: bool,
}

impl Quotes {
    /// Takes the next byte, and says whether it belongs to quoted text. A quote ends with its line.
    fn step(&mut self, byte: u8) -> bool {
        let escaped = std::mem::replace(&mut self.escaped, false);
        match (self.open, byte) {
            (_, b'\n') => self.open = None,
            (_, b'\\' | b'\'' | b'"') if escaped => {}
            (_, b'\\') => self.escaped = true,
            (None, b'\'' | b'"') => self.open = Some(byte),
            (Some(quote), _) if quote == byte => self.open = None,
            _ => {}
        }
        self.open.is_some()
    }
}

/// Returns the text with gaps for C comments, splices and the CR of CRLF, and the offset of any unclosed comment.
fn overwrite_comments_and_splices(bytes: &[u8]) -> (Vec<u8>, Option<usize>) {
    let mut text = bytes.to_vec();
    let mut quotes = Quotes::default();
    let mut position = 0;
    while position < bytes.len() {
        let gap = match &bytes[position..] {
            [b'\r', b'\n', ..] => 1,
            [b'\\', rest @ ..] => match rest.iter().position(|byte| !b" \t\r".contains(byte)) {
                Some(blanks) if rest[blanks] == b'\n' => blanks + 2,
                _ => 0,
            },
            [b'/', b'*', rest @ ..] if quotes.open.is_none() => match memchr::memmem::find(rest, b"*/") {
                Some(length) => length + 4,
                None => return (text, Some(position)),
            },
            _ => 0,
        };
        if gap == 0 {
            quotes.step(bytes[position]);
            position += 1;
        } else {
            text[position..position + gap].fill(GAP);
            position += gap;
        }
    }
    (text, None)
}

fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn leading_name(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|&&byte| continues_name(byte)).count()]
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | GAP)
}

fn trim(text: &[u8]) -> &[u8] {
    let text = &text[text.iter().take_while(|&&byte| is_space(byte)).count()..];
    &text[..text.len() - text.iter().rev().take_while(|&&byte| is_space(byte)).count()]
}

fn without_gaps(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|&byte| byte != GAP).collect()
}
