//! Program units (F2023 clause 14) and subprograms (15.6).

use source::{Diagnostic, Span, Standard};

use super::block::{Closer, Construct};
use super::{Parse, Parser, fail};
use crate::ast::*;

const PREFIXES: &[(&str, (Prefix, Standard))] = &[
    ("elemental", (Prefix::Elemental, Standard::F95)),
    ("impure", (Prefix::Impure, Standard::F2008)),
    ("module", (Prefix::Module, Standard::F2008)),
    ("non_recursive", (Prefix::NonRecursive, Standard::F2018)),
    ("pure", (Prefix::Pure, Standard::F95)),
    ("recursive", (Prefix::Recursive, Standard::F90)),
    ("simple", (Prefix::Simple, Standard::F2023)),
];

impl Parser<'_> {
    pub(super) fn file(&mut self) -> File {
        let mut units: Vec<Unit> = Vec::new();
        let mut main: Option<Span> = None;
        while !self.at_end_of_file() {
            if self.at_compiler_directive() {
                self.finish(Self::directive);
                continue;
            }
            let reported = self.diagnostics.len();
            let unit = self.program_unit();
            if matches!(unit.kind, UnitKind::Program) {
                // Debris after an earlier error is not worth calling a main program.
                let is_debris = unit.name.is_none() && self.diagnostics[..reported].iter().any(Diagnostic::is_error);
                if let Some(first) = main.replace(unit.span).filter(|_| !is_debris) {
                    self.report(
                        Diagnostic::error(unit.span, "a second main program starts here")
                            .secondary(first, "the first starts here"),
                    );
                }
            }
            units.push(unit);
        }
        File { units }
    }

    fn program_unit(&mut self) -> Unit {
        let span = self.statement_span();
        if !self.at_assignment() {
            let table = [
                ("program", Construct::Program),
                ("module", Construct::Module),
                ("submodule", Construct::Submodule),
                ("block data", Construct::BlockData),
            ];
            if let Some(construct) = self.keyword_of(&table) {
                return self.named_unit(construct);
            }
            if let Some(unit) = self.subprogram() {
                return unit;
            }
        }
        self.open(Construct::Program, None);
        self.unit_body(UnitKind::Program, None, span)
    }

    fn named_unit(&mut self, construct: Construct) -> Unit {
        let span = self.statement_span();
        self.open(construct, None);
        let mut kind = match construct {
            Construct::Program => UnitKind::Program,
            Construct::BlockData => UnitKind::BlockData,
            Construct::Procedure => UnitKind::ModuleProcedure,
            _ => UnitKind::Module,
        };
        let name = self.finish(|parser| {
            if construct == Construct::Submodule {
                parser.require(Standard::F2008, span, "SUBMODULE");
                kind = parser.parenthesized(|parser| {
                    Ok(UnitKind::Submodule {
                        ancestor: parser.name()?,
                        parent: parser.eat(":").then(|| parser.name()).transpose()?,
                    })
                })?;
            }
            if construct == Construct::BlockData { parser.optional_name() } else { parser.name().map(Some) }
        });
        self.unit_body(kind, name.unwrap_or_else(|| Some(placeholder(span))), span)
    }

    /// The subroutine or function that starts at the current statement, if any.
    pub(super) fn subprogram(&mut self) -> Option<Unit> {
        let span = self.statement_span();
        if self.at_assignment() {
            return None;
        }
        let (construct, mut signature) = self.attempt(Self::prefixes)?;
        let is_function = construct == Construct::Function;
        let mut name = placeholder(span);
        self.open(construct, None);
        self.finish(|parser| {
            name = parser.name()?;
            if is_function {
                parser.length_after_function_name(&mut signature)?;
                if !parser.at("(") {
                    return parser.expected("`(`, which a function needs even without arguments");
                }
            }
            parser.dummies_and_suffixes(&mut signature, is_function)
        });
        let kind = if is_function { UnitKind::Function } else { UnitKind::Subroutine };
        Some(self.unit_body(kind(Box::new(signature)), Some(name), span))
    }

    /// Everything up to the name in a SUBROUTINE or FUNCTION statement.
    fn prefixes(&mut self) -> Option<(Construct, Signature)> {
        let mut signature = Signature::default();
        loop {
            let start = self.position;
            if let Some((prefix, since)) = self.keyword_of(PREFIXES) {
                self.require(since, self.span_from(start), "this prefix");
                signature.prefixes.push((prefix, self.span_from(start)));
            } else if signature.result_type.is_none() && self.keyword("subroutine") {
                return Some((Construct::Subroutine, signature));
            } else if self.keyword("function") {
                let is_ambiguous =
                    self.open.is_empty() && signature.prefixes.is_empty() && signature.result_type.is_some();
                return (!is_ambiguous || self.at_function_name()).then_some((Construct::Function, signature));
            } else if signature.result_type.replace(self.declaration_type(false).ok()??).is_some() {
                return None;
            }
        }
    }

    /// Tells `REAL FUNCTION A(N)` from the declarations `REAL FUNCTIONA(10)` and `REAL FUNCTION`.
    fn at_function_name(&mut self) -> bool {
        self.look_ahead(|parser| {
            parser.name().is_ok()
                && (!parser.fixed || (parser.star_length().is_ok() && parser.parenthesized_list(Self::name).is_ok()))
        })
    }

    /// The `*8` of `REAL FUNCTION f*8(x)`.
    fn length_after_function_name(&mut self, signature: &mut Signature) -> Parse<()> {
        match signature.result_type.as_mut().map(|type_spec| &mut type_spec.kind) {
            Some(TypeSpecKind::Intrinsic { base: IntrinsicType::Character, length, .. }) if self.at("*") => {
                *length = self.star_length()?
            }
            Some(TypeSpecKind::Intrinsic { kind, .. }) if self.eat("*") => {
                *kind = Some(KindSelector::Bytes(self.small_integer("a size in bytes")?))
            }
            _ => {}
        }
        Ok(())
    }

    fn dummies_and_suffixes(&mut self, signature: &mut Signature, may_have_result: bool) -> Parse<()> {
        let has_list = self.at("(");
        if has_list {
            signature.dummies = self.parenthesized_list(|parser| {
                if parser.eat("*") { Ok(Dummy::AlternateReturn) } else { parser.name().map(Dummy::Name) }
            })?;
        }
        loop {
            if may_have_result && signature.result.is_none() && self.keyword("result") {
                if !has_list {
                    return self.expected("an argument list before RESULT");
                }
                signature.result = Some(self.parenthesized(Self::name)?);
            } else if let Some(bind) = self.bind()? {
                if !has_list {
                    return fail(bind.span, "BIND needs an argument list before it, even an empty one");
                }
                if let Some(first) = signature.bind.replace(bind) {
                    return fail(first.span, "BIND may appear only once");
                }
            } else {
                return Ok(());
            }
        }
    }

    pub(super) fn entry(&mut self) -> Parse<StmtKind> {
        let name = self.name()?;
        let mut signature = Signature::default();
        self.dummies_and_suffixes(&mut signature, true)?;
        Ok(StmtKind::Entry(name, Box::new(signature)))
    }

    /// What follows the first statement of the unit that is open.
    fn unit_body(&mut self, kind: UnitKind, name: Option<Ident>, span: Span) -> Unit {
        let mut body = self.block();
        let is_module = matches!(kind, UnitKind::Module | UnitKind::Submodule { .. });
        let mut contains = Vec::new();
        match self.pending_closer() {
            Some(Closer::Contains) => {
                // A branch to the label of CONTAINS is not allowed, so the label is dropped.
                let span = self.statement_span();
                self.next_statement();
                contains = self.contained_units();
                if contains.is_empty() {
                    self.require(Standard::F2008, span, "CONTAINS with no procedure");
                }
            }
            Some(Closer::Subprogram) if is_module => {
                self.error(self.statement_span(), "expected CONTAINS before the first procedure of a module");
                contains = self.contained_units();
            }
            _ => {}
        }
        let end = self.statement_span();
        let name_is_known = name.as_ref().is_none_or(|name| !name.name.is_empty());
        body.extend(self.close(|parser| {
            if name_is_known { parser.repeated_name(name.as_ref()) } else { parser.optional_name().map(drop) }
        }));
        let unit = Unit { kind, name, span, body, contains, end };
        self.check_order(&unit);
        unit
    }

    fn contained_units(&mut self) -> Vec<Unit> {
        let mut units = Vec::new();
        let mut is_lost = false;
        loop {
            if self.at_compiler_directive() {
                self.next_statement();
            } else if let Some(unit) = self.subprogram() {
                units.push(unit);
            } else if self.keyword("module procedure") {
                self.require(Standard::F2008, self.statement_span(), "a separate module procedure");
                units.push(self.named_unit(Construct::Procedure));
            } else if self.pending_closer().is_some_and(|closer| closer != Closer::Contains) {
                return units;
            } else {
                if !std::mem::replace(&mut is_lost, true) {
                    self.error(self.statement_span(), "only subroutines and functions can follow CONTAINS");
                }
                self.next_statement();
            }
        }
    }
}

/// Stands for the name of a unit whose first statement is bad.
fn placeholder(span: Span) -> Ident {
    Ident { name: Name::default(), span }
}
