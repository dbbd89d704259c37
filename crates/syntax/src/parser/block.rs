//! Sequences of statements, and the statements that end them.
//!
//! A block runs up to a statement that divides or ends any open construct. If that is not the innermost one, the
//! innermost reports its missing END and leaves the statement for the construct to which it belongs.

use source::{Diagnostic, Span};

use super::{NESTING_LIMIT, Parse, Parser};
use crate::ast::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Construct {
    Program,
    Module,
    Submodule,
    BlockData,
    Subroutine,
    Function,
    Procedure,
    Type,
    Enum,
    Enumeration,
    Interface,
    Structure,
    Union,
    Map,
    If,
    Do,
    Select,
    Where,
    Forall,
    Associate,
    Block,
    Critical,
    Team,
    OpenMp,
}

/// The END statement of each construct. One comes before any that is a prefix of it.
const ENDS: &[(&str, Construct)] = &[
    ("end if", Construct::If),
    ("end do", Construct::Do),
    ("end subroutine", Construct::Subroutine),
    ("end function", Construct::Function),
    ("end select", Construct::Select),
    ("end program", Construct::Program),
    ("end module", Construct::Module),
    ("end submodule", Construct::Submodule),
    ("end block data", Construct::BlockData),
    ("end procedure", Construct::Procedure),
    ("end type", Construct::Type),
    ("end enumeration type", Construct::Enumeration),
    ("end enum", Construct::Enum),
    ("end interface", Construct::Interface),
    ("end structure", Construct::Structure),
    ("end union", Construct::Union),
    ("end map", Construct::Map),
    ("end where", Construct::Where),
    ("end forall", Construct::Forall),
    ("end associate", Construct::Associate),
    ("end block", Construct::Block),
    ("end critical", Construct::Critical),
    ("end team", Construct::Team),
];

impl Construct {
    fn end_keywords(self) -> &'static str {
        ENDS.iter().find(|row| row.1 == self).expect("every construct has an END").0
    }

    fn is_unit(self) -> bool {
        use Construct::*;
        matches!(self, Program | Module | Submodule | BlockData | Subroutine | Function | Procedure)
    }

    fn accepts(self, closer: Closer) -> bool {
        match closer {
            Closer::End(construct) => construct == self,
            Closer::BareEnd | Closer::Subprogram => self.is_unit(),
            Closer::Contains => self.is_unit() || self == Construct::Type,
            Closer::Else => self == Construct::If,
            Closer::ElseWhere => self == Construct::Where,
            Closer::Case => self == Construct::Select,
            Closer::EndOfFile => true,
        }
    }
}

/// A statement that ends a block.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Closer {
    End(Construct),
    BareEnd,
    Contains,
    /// ELSE or ELSE IF.
    Else,
    ElseWhere,
    /// CASE, or a type or rank guard.
    Case,
    /// A SUBROUTINE or FUNCTION statement.
    Subprogram,
    EndOfFile,
}

/// A construct whose END is still to come.
pub(super) struct Open {
    construct: Construct,
    span: Span,
    /// The label that ends a labelled DO.
    label: Option<u32>,
}

impl Parser<'_> {
    /// Opens a construct at the current statement.
    pub(super) fn open(&mut self, construct: Construct, label: Option<u32>) {
        self.open.push(Open { construct, span: self.statement_span(), label });
        if self.open.len() > NESTING_LIMIT {
            self.error(self.statement_span(), format!("constructs are nested more than {NESTING_LIMIT} deep"));
            self.abandoned = true;
            self.enter_statement(self.statements.list.len());
        }
    }

    fn innermost(&self) -> Option<Construct> {
        self.open.last().map(|open| open.construct)
    }

    fn classify_closer(&mut self) -> Option<Closer> {
        if self.at_openmp() {
            return self.at("end").then_some(Closer::End(Construct::OpenMp));
        }
        let closer = self.look_ahead(|parser| match parser.peek() {
            b'e' if parser.rest() == b"end" => Some(Closer::BareEnd),
            b'e' if parser.innermost() == Some(Construct::Block) && parser.keyword("end block") => {
                Some(Closer::End(Construct::Block))
            }
            b'e' if parser.at("end") => parser.keyword_of(ENDS).map(Closer::End),
            b'e' if parser.innermost() != Some(Construct::If) && parser.keyword("else where") => {
                Some(Closer::ElseWhere)
            }
            b'e' => parser.keyword_of(&[("else if", Closer::Else), ("else", Closer::Else)]),
            b'c' if parser.rest() == b"contains" => Some(Closer::Contains),
            b'c' => parser
                .keyword_of(&[("case default", ()), ("case", ()), ("class is", ()), ("class default", ())])
                .map(|()| Closer::Case),
            b'r' => parser.keyword_of(&[("rank default", ()), ("rank", ())]).map(|()| Closer::Case),
            b't' => (parser.open.iter().any(|open| open.construct == Construct::Select)
                && parser.keyword_before("type is", "("))
            .then_some(Closer::Case),
            b's' | b'f' => parser.keyword_of(&[("subroutine", ()), ("function", ())]).map(|()| Closer::Subprogram),
            _ => None,
        });
        closer.filter(|_| !self.at_directive() && !self.at_assignment() && !self.at_construct_name())
    }

    /// The current statement, if it ends a block of an open construct. One that belongs to none is reported.
    pub(super) fn pending_closer(&mut self) -> Option<Closer> {
        while !self.at_end_of_file() {
            let closer = self.classify_closer()?;
            if self.open.iter().any(|open| open.construct.accepts(closer)) {
                return Some(closer);
            }
            // The END of the wrong kind of unit still ends the unit.
            if matches!(closer, Closer::End(construct) if construct.is_unit()) && !self.open.is_empty() {
                return Some(closer);
            }
            let mut error = Diagnostic::error(self.statement_span(), "this statement belongs to no open construct");
            if let Some(open) = self.open.last().filter(|open| !open.construct.is_unit()) {
                error = error.secondary(open.span, "the innermost construct starts here");
            }
            self.report(error);
            self.next_statement();
        }
        Some(Closer::EndOfFile)
    }

    /// Closes the innermost construct, with `rest` to parse what follows the keywords of its END statement.
    /// Returns a CONTINUE statement that carries that statement's label, if it has one.
    pub(super) fn close(&mut self, rest: impl FnOnce(&mut Self) -> Parse<()>) -> Option<Stmt> {
        let closer = self.pending_closer();
        let open = self.open.pop().expect("a construct is open");
        let (label, span) = (self.label, self.statement_span());
        match closer {
            Some(Closer::BareEnd) if open.construct.is_unit() => self.next_statement(),
            Some(Closer::End(construct)) if construct == open.construct => {
                self.keyword(construct.end_keywords());
                self.finish(rest);
            }
            _ => {
                self.report_unclosed(&open, closer);
                return None;
            }
        }
        if let Some(wanted) = open.label.filter(|&wanted| label.is_none_or(|label| label.value != wanted)) {
            self.report(
                Diagnostic::error(span, format!("this END DO needs the label {wanted}"))
                    .secondary(open.span, "the loop starts here"),
            );
        }
        label.map(|label| Stmt { label: Some(label), name: None, span, kind: StmtKind::Continue })
    }

    fn report_unclosed(&mut self, open: &Open, found: Option<Closer>) {
        let wanted = match open.label {
            Some(label) => format!("a statement labelled {label}"),
            None => open.construct.end_keywords().to_uppercase(),
        };
        if found == Some(Closer::EndOfFile) {
            self.error(open.span, format!("the file ends before {wanted} closes this"));
            self.abandoned = true;
            return;
        }
        let error = Diagnostic::error(self.statement_span(), format!("expected {wanted} before this statement"));
        self.report(error.secondary(open.span, "to close this"));
        let is_unclaimed = |construct| self.open.iter().all(|open| open.construct != construct);
        if open.construct.is_unit() && matches!(found, Some(Closer::End(construct)) if is_unclaimed(construct)) {
            self.next_statement();
        }
    }

    /// Closes a unit or a definition, whose END may repeat its name.
    pub(super) fn close_named(&mut self, name: Option<&Ident>) -> Option<Stmt> {
        self.close(|parser| parser.repeated_name(name))
    }

    /// Takes any name at the end of a statement, which must be `name`.
    pub(super) fn repeated_name(&mut self, name: Option<&Ident>) -> Parse<()> {
        let Some(found) = self.optional_name()? else { return Ok(()) };
        let error = match name {
            Some(name) if name.name == found.name => {
                self.marks.push(crate::Mark::Repeats { name: name.span, again: found.span });
                return Ok(());
            }
            Some(name) => {
                Diagnostic::error(found.span, format!("expected the name `{}`, found `{}`", name.name, found.name))
                    .secondary(name.span, "named here")
            }
            None => Diagnostic::error(found.span, format!("nothing here is named `{}`", found.name)),
        };
        Err(Box::new(error))
    }

    pub(super) fn block(&mut self) -> Block {
        let mut block = Vec::new();
        while self.pending_closer().is_none() {
            self.statement(&mut block);
        }
        block
    }

    /// The body of a labelled DO that is open. Returns whether a statement with the label ended it, which closes it.
    pub(super) fn labelled_body(&mut self, label: u32, body: &mut Block) -> bool {
        while self.pending_closer().is_none() {
            self.statement(body);
            let Some(last) = body.last() else { continue };
            if self.shared_label == Some((label, self.index)) {
                self.deleted(source::Standard::F2018, last.span, "sharing the last statement of DO loops");
            } else if last.label.is_none_or(|last| last.value != label) {
                continue;
            } else if !matches!(last.kind, StmtKind::Continue) {
                self.deleted(source::Standard::F2018, last.span, "ending a DO loop without CONTINUE or END DO");
            }
            self.shared_label = Some((label, self.index));
            self.open.pop();
            return true;
        }
        false
    }

    fn at_construct_name(&self) -> bool {
        self.after_name(self.position).is_some_and(|next| self.byte(next) == b':' && self.byte(next + 1) != b':')
    }

    /// Appends the current statement, or the whole construct that it starts.
    pub(super) fn statement(&mut self, block: &mut Block) {
        let (label, span) = (self.label, self.statement_span());
        let mut name = None;
        let mut after = None;
        let kind = if self.at_openmp() {
            self.openmp()
        } else if self.at_directive() {
            let Some(kind) = self.finish(Self::directive).flatten() else { return };
            kind
        } else if self.at_assignment() {
            self.finish(Self::assignment).unwrap_or(StmtKind::Error)
        } else {
            if self.at_construct_name() {
                name = self.name().ok();
                self.eat(":");
            }
            if let Some(kind) = self.construct(name.as_ref(), &mut after) {
                kind
            } else if let Some(name) = name.take() {
                self.error(name.span, "only a construct can have a name");
                self.next_statement();
                StmtKind::Error
            } else {
                self.definition().or_else(|| self.finish(Self::simple_statement)).unwrap_or(StmtKind::Error)
            }
        };
        block.push(Stmt { label, name, span, kind });
        block.extend(after);
    }

    fn simple_statement(&mut self) -> Parse<StmtKind> {
        if let Some(action) = self.keyword_action()? {
            return Ok(action);
        }
        if let Some(declaration) = self.declaration()? {
            return Ok(StmtKind::Declaration(Box::new(declaration)));
        }
        if self.keyword("format") {
            return self.format();
        }
        if self.keyword("entry") {
            return self.entry();
        }
        self.unrecognized()
    }

    /// Fails with the best available account of a statement that no keyword starts.
    pub(super) fn unrecognized(&mut self) -> Parse<StmtKind> {
        if self.rest().contains(&b'=')
            && self.after_name(self.position).is_some_and(|next| b"(%[".contains(&self.byte(next)))
        {
            return self.assignment();
        }
        let error =
            Diagnostic::error(self.span(self.position, self.end), "this is not a statement that can stand here");
        let is_call = self.look_ahead(|parser| parser.name().is_ok() && parser.at_final_parentheses());
        Err(Box::new(if is_call { error.help("a subroutine is called with CALL") } else { error }))
    }
}
