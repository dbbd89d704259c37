//! Input and output statements (F2018 12).

use hir::{Expr, Format, Io, IoItem, Step, StmtKind, Subscript, Type, TypeId, Unit, Value, Verb};
use rustc_hash::FxHashSet;
use source::{Diagnostic, Span};
use syntax::ast::{self, ArgumentValue, GenericKind, IoKind};

use super::label::as_label;
use crate::checker::{Checked, Checker};
use crate::expr::text_constant;
use crate::symbol::Entity;
use crate::wording::suggest;

const INTEGERS: &[&str] = &["id", "iolength", "iostat", "newunit", "nextrec", "number", "pos", "rec", "recl", "size"];
const LOGICALS: &[&str] = &["exist", "named", "opened", "pending"];
/// DEC's specifiers with no value.
const SWITCHES: &[&str] = &["readonly", "shared", "noshared"];

/// The specifiers of a statement besides UNIT=, FMT=, NML=, IOSTAT=, IOMSG= and ERR=.
#[rustfmt::skip]
fn specifiers_of(verb: Verb) -> &'static [&'static str] {
    match verb {
        Verb::Read => &[
            "advance", "asynchronous", "blank", "decimal", "end", "eor", "id", "pad", "pos", "rec", "round", "sign",
            "size",
        ],
        Verb::Write => &[
            "advance", "asynchronous", "decimal", "delim", "id", "leading_zero", "pos", "rec", "round", "sign",
        ],
        Verb::Open => &[
            "access", "action", "asynchronous", "blank", "carriagecontrol", "convert", "decimal", "delim", "encoding",
            "file", "form", "leading_zero", "newunit", "pad", "position", "recl", "round", "share", "sign", "status",
        ],
        Verb::Close => &["status"],
        Verb::Inquire => &[
            "access", "action", "asynchronous", "blank", "carriagecontrol", "convert", "decimal", "delim", "direct",
            "encoding", "exist", "file", "form", "formatted", "id", "iolength", "leading_zero", "name", "named",
            "nextrec", "number", "opened", "pad", "pending", "pos", "position", "read", "readwrite", "recl", "round",
            "sequential", "share", "sign", "size", "stream", "unformatted", "write",
        ],
        Verb::Wait => &["end", "eor", "id"],
        Verb::Backspace | Verb::Endfile | Verb::Rewind | Verb::Flush => &[],
    }
}

/// Whether the statement sets the specifier's variable.
fn is_output(verb: Verb, keyword: &str) -> bool {
    match keyword {
        "iostat" | "iomsg" | "newunit" | "size" => true,
        "id" => matches!(verb, Verb::Read | Verb::Write),
        _ => verb == Verb::Inquire && keyword != "file",
    }
}

fn verb_of(kind: IoKind) -> Verb {
    match kind {
        IoKind::Read => Verb::Read,
        IoKind::Write => Verb::Write,
        IoKind::Open => Verb::Open,
        IoKind::Close => Verb::Close,
        IoKind::Inquire => Verb::Inquire,
        IoKind::Backspace => Verb::Backspace,
        IoKind::EndFile => Verb::Endfile,
        IoKind::Rewind => Verb::Rewind,
        IoKind::Flush => Verb::Flush,
        IoKind::Wait => Verb::Wait,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn io(
        &mut self,
        kind: IoKind,
        control: &'a [ast::Argument],
        items: &'a [ast::Expr],
        span: Span,
    ) -> Checked<StmtKind> {
        let mut io = Io {
            verb: verb_of(kind),
            unit: Unit::Default,
            format: Format::None,
            specifiers: Vec::new(),
            items: Vec::new(),
            defined: Vec::new(),
            on_error: None,
            on_end: None,
            on_end_of_record: None,
        };
        let mut seen = Vec::with_capacity(control.len());
        let specifiers = self.each(control.iter().enumerate(), |this, (position, argument)| {
            let keyword = match (&argument.keyword, &argument.value, position) {
                (Some(keyword), ..) => keyword.name.as_str(),
                (None, ArgumentValue::Expr(ast::Expr { kind: ast::ExprKind::Name(name), .. }), 1..)
                    if io.verb == Verb::Open =>
                {
                    return this.switch(&mut io, name, argument.span);
                }
                (None, _, 0) => "unit",
                (None, _, 1) => "fmt",
                (None, ..) => bail!(this, argument.span, "this specifier needs a keyword"),
            };
            if seen.contains(&keyword) {
                bail!(this, argument.span, "`{keyword}=` is given twice");
            }
            seen.push(keyword);
            this.io_specifier(&mut io, keyword, argument)
        });
        io.items = self.io_items(items, io.verb == Verb::Read)?;
        specifiers?;
        self.check_io(&io, &seen, span)?;
        self.find_defined_io(&mut io, span)?;
        Ok(StmtKind::Io(Box::new(io)))
    }

    fn switch(&mut self, io: &mut Io, name: &str, span: Span) -> Checked<()> {
        if !SWITCHES.contains(&name) {
            bail!(self, span, "this specifier needs a keyword");
        }
        let (keyword, value) = match name {
            "readonly" => ("readonly", ""),
            "shared" => ("share", "denynone"),
            _ => ("share", "denyrw"),
        };
        io.specifiers.push((keyword.to_owned(), text_constant(value.as_bytes(), span)));
        Ok(())
    }

    fn io_specifier(&mut self, io: &mut Io, keyword: &str, argument: &'a ast::Argument) -> Checked<()> {
        let is_transfer = matches!(io.verb, Verb::Read | Verb::Write);
        let known = specifiers_of(io.verb);
        match (keyword, &argument.value) {
            ("unit", ArgumentValue::Star) if is_transfer => {}
            ("unit", ArgumentValue::Expr(unit)) => io.unit = self.io_unit(unit, io.verb)?,
            ("fmt" | "nml", _) if is_transfer => io.format = self.format(argument)?,
            _ if !known.contains(&keyword) && !matches!(keyword, "iostat" | "iomsg" | "err") => {
                let diagnostic =
                    Diagnostic::error(argument.span, format!("this statement has no specifier `{keyword}=`"));
                return Err(self.report(suggest(diagnostic, keyword, known.iter().copied())));
            }
            ("err" | "end" | "eor", _) => {
                let Some(label) = as_label(argument) else {
                    bail!(self, argument.span, "a statement label is needed here")
                };
                let place = match keyword {
                    "err" => &mut io.on_error,
                    "end" => &mut io.on_end,
                    _ => &mut io.on_end_of_record,
                };
                *place = Some(self.jump_target(label)?);
            }
            (_, ArgumentValue::Expr(written)) => {
                let value = if is_output(io.verb, keyword) { self.definable(written) } else { self.value(written) }?;
                let (wanted, agrees) = match value.ty {
                    ty if INTEGERS.contains(&keyword) => ("a scalar INTEGER", matches!(ty, Type::Integer(_))),
                    ty if LOGICALS.contains(&keyword) => ("a scalar LOGICAL", matches!(ty, Type::Logical(_))),
                    ty => ("a scalar default CHARACTER", ty == Type::Character(1)),
                };
                io.specifiers
                    .push((keyword.to_owned(), self.expect(value, wanted, |value| agrees && value.rank() == 0)?));
            }
            _ => bail!(self, argument.span, "an expression is needed here"),
        }
        Ok(())
    }

    fn io_unit(&mut self, written: &'a ast::Expr, verb: Verb) -> Checked<Unit> {
        let unit = self.value(written)?;
        if !unit.ty.is_character() || !matches!(verb, Verb::Read | Verb::Write) {
            return self.expect_scalar_integer(unit).map(Unit::External);
        }
        if verb == Verb::Write {
            self.check_definable(&unit, false)?;
        }
        if !self.is_variable(&unit) || Self::has_vector_subscript(&unit) {
            bail!(self, unit.span, "an internal file must be a variable, with no vector subscript");
        }
        Ok(Unit::Internal(unit))
    }

    fn format(&mut self, argument: &'a ast::Argument) -> Checked<Format> {
        if let Some(label) = as_label(argument) {
            let text = self.format_statement(label)?;
            return Ok(Format::Text(text_constant(&text, label.span)));
        }
        let written = match &argument.value {
            ArgumentValue::Star => return Ok(Format::List),
            ArgumentValue::Expr(written) => written,
            _ => bail!(self, argument.span, "this is not a format"),
        };
        if let ast::ExprKind::Name(name) = &written.kind
            && let Some(symbol) = self.lookup(name).symbol
            && let Entity::Namelist(group, members) = self.entity(symbol, written.span)?
        {
            return Ok(Format::Namelist(group.to_string(), members.to_vec()));
        }
        if argument.keyword.as_ref().is_some_and(|keyword| keyword.name == "nml") {
            bail!(self, written.span, "this is not the name of a namelist group");
        }
        let format = self.value(written)?;
        let format = if format.ty.is_character() { format } else { self.numeric_format(format)? };
        match (format.ty, &format.kind) {
            (Type::Character(1), hir::ExprKind::Constant(Value::Character(text))) => {
                self.check_format(text, format.span)?
            }
            (Type::Character(1), _) => {}
            (Type::Integer(_), hir::ExprKind::Variable(_)) if format.rank() == 0 => {
                self.deleted_feature(format.span, "an assigned format");
                let formats = self.body.labels.assigned_formats();
                if formats.is_empty() {
                    bail!(
                        self,
                        format.span,
                        "this is an INTEGER, and no ASSIGN statement gives it the label of a FORMAT"
                    );
                }
                return Ok(Format::Assigned(format, formats));
            }
            (Type::Integer(_) | Type::Real(_) | Type::Complex(_) | Type::Logical(_), _)
                if format.rank() > 0 && (self.is_variable(&format) || format.as_constant().is_some()) =>
            {
                self.legacy_extension(format.span, "a format in an array of numbers");
            }
            _ => bail!(
                self,
                format.span,
                "a format is a label, `*` or a default CHARACTER, but this is {}",
                self.describe_value(&format)
            ),
        }
        Ok(Format::Text(format))
    }

    pub(super) fn check_format(&mut self, text: &[u8], span: Span) -> Checked<()> {
        let parse = if self.options.default_widths || self.options.standard == source::Standard::Legacy {
            abi::format::parse_with_default_widths
        } else {
            abi::format::parse
        };
        let Err(error) = parse(text) else { return Ok(()) };
        let rest = String::from_utf8_lossy(&text[error.offset.min(text.len())..]);
        let label = if rest.trim().is_empty() { "at its end".to_owned() } else { format!("at `{}`", rest.trim_end()) };
        Err(self.report(Diagnostic::error(span, format!("invalid format: {}", error.message)).label(label)))
    }

    fn io_items(&mut self, items: &'a [ast::Expr], is_input: bool) -> Checked<Vec<IoItem>> {
        self.each(items, |this, item| match &item.kind {
            ast::ExprKind::ImpliedDo(implied) => {
                let (control, items) =
                    this.with_loop_variable(&implied.control, |this| this.io_items(&implied.items, is_input));
                Ok(IoItem::Loop(Box::new(control?), items?))
            }
            _ => if is_input { this.definable(item) } else { this.value(item) }.map(IoItem::Expr),
        })
    }

    fn find_defined_io(&mut self, io: &mut Io, span: Span) -> Checked<()> {
        let mut types = Vec::new();
        io.items.iter().for_each(|item| derived_items(item, &mut types));
        if let Format::Namelist(_, members) = &io.format {
            types.extend(
                members.iter().map(|(_, member)| (self.object(*member).ty, span)).filter(|(ty, _)| ty.kind().is_none()),
            );
        }
        let kind = match (io.verb == Verb::Read, matches!(io.format, Format::None)) {
            (true, false) => GenericKind::ReadFormatted,
            (true, true) => GenericKind::ReadUnformatted,
            (false, false) => GenericKind::WriteFormatted,
            (false, true) => GenericKind::WriteUnformatted,
        };
        let mut visited = FxHashSet::default();
        types.into_iter().try_for_each(|(ty, span)| self.check_transferable(ty, &kind, io, &mut visited, span))
    }

    /// F2018 12.6.3: without a defined procedure, an item stands for its components.
    fn check_transferable(
        &mut self,
        ty: Type,
        kind: &GenericKind,
        io: &mut Io,
        visited: &mut FxHashSet<TypeId>,
        span: Span,
    ) -> Checked<()> {
        if ty.kind().is_some()
            || ty.derived().is_some_and(|id| io.defined.iter().any(|defined| defined.ty == Type::Derived(id)))
        {
            return Ok(());
        }
        if let Some(defined) = ty.derived().and_then(|id| self.defined_io(id, kind)) {
            io.defined.push(defined);
            return Ok(());
        }
        let Type::Derived(id) = ty else {
            bail!(self, span, "a polymorphic item needs a defined input/output procedure")
        };
        if !visited.insert(id) {
            return Ok(());
        }
        for index in 0..self.program.types[id].components.len() {
            let hir::Component { name, object, .. } = &self.program.types[id].components[index];
            if self.inaccessible_component(id, &[index]).is_some() && self.program.types[id].builtin.is_none() {
                bail!(self, span, "this needs a defined input/output procedure: its component `{name}` is private");
            }
            if object.is_indirect() {
                bail!(
                    self,
                    span,
                    "this needs a defined input/output procedure: its component `{name}` is allocatable or a pointer"
                );
            }
            self.check_transferable(object.ty, kind, io, visited, span)?;
        }
        Ok(())
    }

    /// The numbers that hold the text of a format.
    fn numeric_format(&mut self, format: Expr) -> Checked<Expr> {
        if self.is_variable(&format) {
            return Ok(self.rest_of_array(format));
        }
        self.lift(fold::fold_deep(&self.program, &self.fold_options, format, &[]))
    }

    /// Hollerith text that starts at an array element runs on to the end of the array.
    fn rest_of_array(&self, element: Expr) -> Expr {
        let hir::ExprKind::Part(array, Step::Subscripts(subscripts)) = &element.kind else { return element };
        let bounds = self.program.whole_object(array).and_then(|object| object.shape.constant_bounds());
        let (Some(bounds), [leading @ .., Subscript::Index(last)], 0) = (bounds, &subscripts[..], element.rank())
        else {
            return element;
        };
        let is_first = |(subscript, &(lower, _)): (&Subscript, &(i64, i64))| match subscript {
            Subscript::Index(index) => index.as_integer() == Some(lower.into()),
            _ => false,
        };
        if !leading.iter().zip(&bounds).all(is_first) {
            return element;
        }
        let from = |lower| Subscript::Triplet { lower, upper: None, stride: None };
        let section = leading.iter().map(|_| from(None)).chain([from(Some(Box::new(last.clone())))]).collect();
        let kind = hir::ExprKind::Part(array.clone(), Step::Subscripts(section));
        Expr { kind, shape: hir::Shape::from_elem(None, bounds.len()), ..element }
    }
}

fn derived_items(item: &IoItem, types: &mut Vec<(Type, Span)>) {
    match item {
        IoItem::Expr(Expr { ty, span, .. }) => types.extend(ty.kind().is_none().then_some((*ty, *span))),
        IoItem::Loop(_, items) => items.iter().for_each(|item| derived_items(item, types)),
    }
}
