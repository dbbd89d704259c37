//! The constraints on an input/output statement as a whole, and on the constant values of its specifiers.

use abi::format::{Code, Edit, Item};
use hir::{Expr, Format, Io, Type, Unit, Value, Verb};
use source::{Diagnostic, Span, Standard, lint};

use crate::checker::{Checked, Checker};

/// The values that a specifier may have in a statement that takes it as input.
fn allowed_values(verb: Verb, keyword: &str) -> Option<&'static [&'static str]> {
    Some(match keyword {
        _ if verb == Verb::Inquire => return None,
        "access" => &["sequential", "direct", "stream", "append"],
        "action" => &["read", "write", "readwrite"],
        "advance" | "asynchronous" | "pad" => &["yes", "no"],
        "blank" => &["null", "zero"],
        "decimal" => &["comma", "point"],
        "delim" => &["apostrophe", "quote", "none"],
        "encoding" => &["default", "utf-8"],
        "form" => &["formatted", "unformatted"],
        "position" => &["asis", "rewind", "append"],
        "round" => &["up", "down", "zero", "nearest", "compatible", "processor_defined"],
        "sign" => &["plus", "suppress", "processor_defined"],
        "status" if verb == Verb::Close => &["keep", "delete"],
        "status" => &["old", "new", "scratch", "replace", "unknown"],
        _ => return None,
    })
}

fn introduced_in(verb: Verb, keyword: &str) -> Standard {
    match keyword {
        "convert" => Standard::Gnu,
        "leading_zero" => Standard::F2023,
        "newunit" => Standard::F2008,
        "asynchronous" | "decimal" | "encoding" | "id" | "iomsg" | "pending" | "pos" | "round" | "sign" | "stream" => {
            Standard::F2003
        }
        "blank" | "delim" | "pad" if matches!(verb, Verb::Read | Verb::Write) => Standard::F2003,
        _ => Standard::F77,
    }
}

fn word_of(value: &Expr) -> Option<String> {
    let Some(Value::Character(bytes)) = value.as_constant() else { return None };
    Some(String::from_utf8_lossy(bytes).trim_end().to_ascii_lowercase())
}

fn specifier<'i>(io: &'i Io, keyword: &str) -> Option<&'i Expr> {
    io.specifiers.iter().find(|(name, _)| name == keyword).map(|(_, value)| value)
}

impl Checker<'_> {
    pub(super) fn check_io(&mut self, io: &Io, seen: &[&str], span: Span) -> Checked<()> {
        // A statement that handles its own errors may be meant to fail.
        let handles_errors = seen.contains(&"iostat") || seen.contains(&"err");
        for (keyword, value) in &io.specifiers {
            self.check_specifier(io.verb, keyword, value, handles_errors);
        }
        if let Format::Namelist(_, members) = &io.format
            && io.verb == Verb::Read
        {
            members.iter().try_for_each(|(_, member)| self.check_definable(&self.variable(*member, span), false))?;
        }
        if let Some(fault) = self.io_fault(io, seen) {
            bail!(self, span, "{fault}");
        }
        if let Format::Text(text) = &io.format {
            self.check_edit_descriptors(text, io.verb, handles_errors);
        }
        if let Some(fault) = doomed(io) {
            self.report_unless(handles_errors, &lint::SURPRISING, Diagnostic::error(span, fault));
        }
        Ok(())
    }

    fn check_specifier(&mut self, verb: Verb, keyword: &str, value: &Expr, handles_errors: bool) {
        if matches!(keyword, "carriagecontrol" | "share" | "readonly") && !self.options.dec {
            self.error(value.span, "this specifier is an extension that needs -fdec");
        }
        self.require(introduced_in(verb, keyword), value.span, &format!("`{keyword}=`"));
        match value.ty {
            Type::Integer(kind) if kind != self.defaults.integer && !matches!(keyword, "rec" | "recl" | "pos") => {
                self.require(Standard::F2003, value.span, "a specifier that is not a default INTEGER");
            }
            Type::Logical(kind) if kind != self.defaults.logical => {
                self.require(Standard::F2008, value.span, "a specifier that is not a default LOGICAL");
            }
            _ => {}
        }
        if let Some((allowed, word)) = allowed_values(verb, keyword).zip(word_of(value))
            && !allowed.contains(&word.as_str())
        {
            let diagnostic = Diagnostic::error(value.span, format!("`{keyword}=` cannot be '{word}'"));
            self.report_unless(
                handles_errors,
                &lint::SURPRISING,
                diagnostic.help(format!("it is one of {}", allowed.join(", "))),
            );
        }
    }

    fn io_fault(&self, io: &Io, seen: &[&str]) -> Option<&'static str> {
        let has = |keyword| seen.contains(&keyword);
        let word = |keyword| specifier(io, keyword).and_then(word_of);
        let (is_internal, is_transfer) =
            (matches!(io.unit, Unit::Internal(_)), matches!(io.verb, Verb::Read | Verb::Write));
        let is_directed = matches!(io.format, Format::List | Format::Namelist(..));
        let identities = ["unit", "newunit", "iolength"].into_iter().filter(|&keyword| has(keyword)).count()
            + usize::from(io.verb == Verb::Inquire && has("file"));
        let is_pure = self.current_procedure().is_some_and(|procedure| procedure.is_pure);
        Some(match io.verb {
            _ if identities != 1 => "this statement needs exactly one unit",
            _ if is_pure && !is_internal && !has("iolength") => {
                "a pure procedure can read and write only internal files"
            }
            _ if !is_transfer => return None,
            _ if matches!(io.format, Format::Namelist(..)) && !io.items.is_empty() => {
                "a namelist transfer has no list of items"
            }
            _ if has("fmt") && has("nml") => "FMT= and NML= exclude each other",
            _ if is_internal && (has("rec") || has("pos")) => "an internal file has no REC= or POS=",
            _ if is_internal && matches!(io.format, Format::None) => "an internal file needs a format",
            _ if has("rec") && (is_directed || has("end") || has("pos")) => {
                "direct access excludes END=, POS=, and list-directed and namelist transfer"
            }
            _ if has("advance") && matches!(io.format, Format::None | Format::List) => {
                "ADVANCE= needs an explicit format"
            }
            _ if has("eor") && (!has("advance") || word("advance").is_some_and(|word| word == "yes")) => {
                "EOR= needs ADVANCE='NO'"
            }
            _ if has("asynchronous") && word("asynchronous").is_none() => "ASYNCHRONOUS= must be a constant",
            _ if has("id") && word("asynchronous").is_none_or(|word| word != "yes") => "ID= needs ASYNCHRONOUS='YES'",
            _ => return None,
        })
    }

    /// A width of zero asks for the least that will do, which only output can know.
    fn check_edit_descriptors(&mut self, text: &Expr, verb: Verb, handles_errors: bool) {
        let is_checked = verb == Verb::Read || self.options.standard < Standard::F2008;
        let Some(Value::Character(bytes)) = text.as_constant().filter(|_| is_checked) else { return };
        for item in abi::format::parse(bytes).into_iter().flat_map(|format| format.items) {
            match item {
                Item::Data { edit: Edit { width: Some(0), .. }, .. } if verb == Verb::Read => {
                    let diagnostic = Diagnostic::error(text.span, "a field that is read needs a positive width");
                    self.report_unless(handles_errors, &lint::SURPRISING, diagnostic);
                }
                Item::Data { edit: Edit { code: Code::G, width: Some(0), .. }, .. } => {
                    self.require(Standard::F2008, text.span, "G0")
                }
                _ => {}
            }
        }
    }
}

/// Why a statement is sure to fail when it runs.
fn doomed(io: &Io) -> Option<&'static str> {
    let (has, word) = (|keyword| specifier(io, keyword).is_some(), |keyword| specifier(io, keyword).and_then(word_of));
    let unit = if let Unit::External(unit) = &io.unit { unit.as_integer() } else { None };
    let is_named_or_scratch = has("file") || has("status") && word("status").is_none_or(|status| status == "scratch");
    Some(match io.verb {
        Verb::Inquire if unit == Some(-1) => "the unit in INQUIRE cannot be -1",
        Verb::Open if has("newunit") && !is_named_or_scratch => "NEWUNIT= needs FILE=, or STATUS='SCRATCH'",
        Verb::Open if has("file") && word("status").is_some_and(|status| status == "scratch") => {
            "a scratch file has no name"
        }
        Verb::Open if specifier(io, "recl").and_then(Expr::as_integer).is_some_and(|length| length <= 0) => {
            "RECL= must be positive"
        }
        _ => return None,
    })
}
