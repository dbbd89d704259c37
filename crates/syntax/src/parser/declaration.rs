//! Specification statements (F2023 clauses 8 and 14).

use source::{Diagnostic, Standard, lint};

use super::{Parse, Parser, fail};
use crate::ast::*;

type Rule = for<'a, 'b> fn(&'a mut Parser<'b>) -> Parse<Declaration>;

/// The statements that a keyword starts, other than type declarations and plain attribute statements.
const STATEMENTS: &[(&str, Rule)] = &[
    ("use", |parser| parser.use_statement()),
    ("import", |parser| parser.import()),
    ("implicit none", |parser| parser.implicit_none()),
    ("implicit", |parser| parser.list(Parser::implicit_rule).map(Declaration::Implicit)),
    ("parameter", |parser| parser.parameter()),
    ("dimension", |parser| parser.attribute_statement(None)),
    ("codimension", |parser| parser.attribute_statement(None)),
    ("common", |parser| parser.common()),
    ("equivalence", |parser| parser.equivalence()),
    ("namelist", |parser| parser.namelist()),
    ("data", |parser| parser.data()),
    ("public", |parser| parser.access(Access::Public)),
    ("private", |parser| parser.access(Access::Private)),
    ("generic", |parser| {
        parser.require(Standard::F2018, parser.statement_span(), "GENERIC outside a type");
        parser.generic().map(Declaration::Generic)
    }),
];

impl Parser<'_> {
    /// A specification statement, if the current statement is one.
    pub(super) fn declaration(&mut self) -> Parse<Option<Declaration>> {
        if let Some(entities) = self.typed_entities()? {
            return Ok(Some(Declaration::Entities(entities)));
        }
        if let Some(rule) = self.keyword_of(STATEMENTS) {
            return rule(self).map(Some);
        }
        if self.keyword_before("pointer", "(") {
            return self.cray_pointers().map(Some);
        }
        let start = self.position;
        match self.attribute()? {
            Some(Attribute::Save) if self.at_end() => Ok(Some(Declaration::SaveAll)),
            Some(
                Attribute::Abstract
                | Attribute::Deferred
                | Attribute::Extends(_)
                | Attribute::Kind
                | Attribute::Len
                | Attribute::NonOverridable
                | Attribute::NoPass
                | Attribute::Pass(_)
                | Attribute::Rank(_),
            )
            | None => {
                self.position = start;
                Ok(None)
            }
            attribute => self.attribute_statement(attribute).map(Some),
        }
    }

    /// A type declaration, PROCEDURE or RECORD statement, if the current statement is one.
    pub(super) fn typed_entities(&mut self) -> Parse<Option<Entities>> {
        let start = self.position;
        let type_spec = if let Some(type_spec) = self.declaration_type(false)? {
            type_spec
        } else if self.keyword("procedure") {
            self.require(Standard::F2003, self.span_from(start), "a PROCEDURE declaration");
            let interface = self.at("(").then(|| self.parenthesized(Self::procedure_interface)).transpose()?;
            let kind = TypeSpecKind::Procedure(interface.unwrap_or(ProcedureInterface::Unspecified));
            TypeSpec { kind, span: self.span_from(start) }
        } else if self.keyword_before("record", "/") {
            self.require_flag(self.options.dec, self.span_from(start), "RECORD", "-fdec");
            TypeSpec {
                kind: TypeSpecKind::Type(self.enclosed("/", "/", Self::name)?, Vec::new()),
                span: self.span_from(start),
            }
        } else {
            return Ok(None);
        };
        // `CHARACTER*8, name` has a comma but no attributes.
        let has_double_colon = self.find_outer(self.position, |offset| self.text[offset] == b':').is_some();
        if !has_double_colon && matches!(type_spec.kind, TypeSpecKind::Intrinsic { length: Some(_), .. }) {
            self.eat(",");
        }
        let attributes = self.attributes()?;
        let has_double_colon = self.double_colon(!attributes.is_empty())?;
        let entities = self.list(Self::entity)?;
        let is_initialized =
            |entity: &&Entity| matches!(entity.initializer, Some(Initializer::Value(_) | Initializer::Pointer(_)));
        if let Some(entity) = entities.iter().find(is_initialized).filter(|_| !has_double_colon) {
            self.error(entity.name.span, "a declaration with an initial value needs `::` after its type");
        }
        Ok(Some(Entities { type_spec: Some(type_spec), attributes, entities, common_blocks: Vec::new() }))
    }

    /// Takes `::`, and says whether it was there.
    pub(super) fn double_colon(&mut self, required: bool) -> Parse<bool> {
        if required { self.expect("::").map(|()| true) } else { Ok(self.eat("::")) }
    }

    fn procedure_interface(&mut self) -> Parse<ProcedureInterface> {
        if self.at(")") {
            return Ok(ProcedureInterface::Unspecified);
        }
        let type_spec = self.attempt(|parser| parser.declaration_type(false).ok()?.filter(|_| parser.at(")")));
        Ok(match type_spec {
            Some(type_spec) => ProcedureInterface::Type(Box::new(type_spec)),
            None => ProcedureInterface::Named(self.name()?),
        })
    }

    /// What follows the attribute in `SAVE :: a, /b/` and the like. DIMENSION and CODIMENSION have no attribute.
    fn attribute_statement(&mut self, attribute: Option<Attribute>) -> Parse<Declaration> {
        let span = self.span_from(self.start);
        let takes_blocks = matches!(attribute, Some(Attribute::Save | Attribute::Bind(_)));
        let takes_shapes =
            matches!(attribute, None | Some(Attribute::Allocatable | Attribute::Pointer | Attribute::Target));
        self.eat("::");
        let (mut entities, mut common_blocks) = (Vec::new(), Vec::new());
        self.list(|parser| {
            if takes_blocks && parser.at("/") {
                common_blocks.push(parser.enclosed("/", "/", Self::name)?);
                return Ok(());
            }
            let entity = parser.shaped_name()?;
            match entity.shape.as_ref().or(entity.coshape.as_ref()) {
                Some(shape) if !takes_shapes => return fail(shape.span, "this statement cannot give bounds"),
                None if attribute.is_none() => return parser.expected("bounds"),
                _ => entities.push(entity),
            }
            Ok(())
        })?;
        let attributes = attribute.map(|attribute| (attribute, span)).into_iter().collect();
        Ok(Declaration::Entities(Entities { type_spec: None, attributes, entities, common_blocks }))
    }

    fn parameter(&mut self) -> Parse<Declaration> {
        let attributes = vec![(Attribute::Parameter, self.span_from(self.start))];
        let definition = |parser: &mut Self| {
            let name = parser.name()?;
            parser.expect("=")?;
            let initializer = Some(Initializer::Value(parser.expression()?));
            Ok(Entity { name, shape: None, coshape: None, length: None, initializer })
        };
        let entities = if self.at_name() {
            self.legacy(self.statement_span(), "PARAMETER without parentheses");
            self.list(definition)?
        } else {
            self.parenthesized(|parser| parser.list(definition))?
        };
        Ok(Declaration::Entities(Entities { type_spec: None, attributes, entities, common_blocks: Vec::new() }))
    }

    /// `USE, INTRINSIC :: m, ONLY: a, b => c`
    fn use_statement(&mut self) -> Parse<Declaration> {
        let mut intrinsic = None;
        if self.eat(",") {
            intrinsic = self.keyword_of(&[("intrinsic", true), ("non_intrinsic", false)]);
            if intrinsic.is_none() {
                return self.expected("INTRINSIC or NON_INTRINSIC");
            }
        }
        if self.double_colon(intrinsic.is_some())? {
            self.require(Standard::F2003, self.span_from(self.start), "`::` in a USE statement");
        }
        let module = self.name()?;
        let has_list = self.eat(",");
        let only = has_list && self.keyword_before("only", ":") && self.eat(":");
        let item = |parser: &mut Self| {
            let first = parser.generic_spec()?;
            if parser.eat("=>") {
                return Ok(UseItem { local: Some(first), remote: parser.generic_spec()? });
            }
            if only {
                Ok(UseItem { local: None, remote: first })
            } else {
                parser.expected("`=>`, or ONLY before the list")
            }
        };
        let items = if has_list && !(only && self.at_end()) { self.list(item)? } else { Vec::new() };
        Ok(Declaration::Use(Use { module, intrinsic, only, items }))
    }

    fn import(&mut self) -> Parse<Declaration> {
        if !self.eat(",") {
            self.require(Standard::F2003, self.statement_span(), "IMPORT");
            let names = if self.eat("::") || !self.at_end() { self.names()? } else { Vec::new() };
            return Ok(Declaration::Import(ImportKind::Plain, names));
        }
        self.require(Standard::F2018, self.statement_span(), "this form of IMPORT");
        match self.keyword_of(&[("only", ImportKind::Only), ("none", ImportKind::None), ("all", ImportKind::All)]) {
            Some(ImportKind::Only) => {
                self.expect(":")?;
                Ok(Declaration::Import(ImportKind::Only, self.names()?))
            }
            Some(kind) => Ok(Declaration::Import(kind, Vec::new())),
            None => self.expected("ONLY, NONE or ALL"),
        }
    }

    fn implicit_none(&mut self) -> Parse<Declaration> {
        let (mut types, mut externals) = (false, false);
        if self.at("(") {
            self.require(Standard::F2018, self.token_span(), "a list after IMPLICIT NONE");
            self.parenthesized_list(|parser| {
                match parser.keyword_of(&[("type", true), ("external", false)]) {
                    Some(true) => types = true,
                    Some(false) => externals = true,
                    None => return parser.expected("TYPE or EXTERNAL"),
                }
                Ok(())
            })?;
        }
        Ok(Declaration::ImplicitNone { types: types || !externals, externals })
    }

    /// `REAL(8) (a-h, o)`
    fn implicit_rule(&mut self) -> Parse<ImplicitRule> {
        let Some(type_spec) = self.declaration_type(true)? else { return self.expected("a type, or NONE") };
        let letter = |parser: &mut Self| match parser.peek() {
            letter @ b'a'..=b'z' => {
                parser.move_to(parser.position + 1);
                Ok(letter)
            }
            _ => parser.expected("a letter"),
        };
        let range = |parser: &mut Self| {
            let start = parser.position;
            let first = letter(parser)?;
            let last = if parser.eat("-") { letter(parser)? } else { first };
            if first <= last {
                Ok((first, last))
            } else {
                fail(parser.span_from(start), "these letters are not in alphabetical order")
            }
        };
        Ok(ImplicitRule { type_spec, letters: self.parenthesized(|parser| parser.list(range))? })
    }

    fn access(&mut self, access: Access) -> Parse<Declaration> {
        let names = if self.eat("::") || !self.at_end() { self.list(Self::generic_spec)? } else { Vec::new() };
        Ok(Declaration::Access(access, names))
    }

    /// The items of one COMMON block or namelist group, up to the slash that starts the next.
    fn group_items<T>(&mut self, item: fn(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") && !self.at("/") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn common(&mut self) -> Parse<Declaration> {
        let mut blocks = Vec::new();
        while blocks.is_empty() || self.at("/") {
            let name = if self.at("/") { self.enclosed("/", "/", Self::optional_name)? } else { None };
            blocks.push(CommonBlock { name, objects: self.group_items(Self::shaped_name)? });
        }
        Ok(Declaration::Common(blocks))
    }

    fn namelist(&mut self) -> Parse<Declaration> {
        let mut groups = Vec::new();
        while groups.is_empty() || self.at("/") {
            groups.push((self.enclosed("/", "/", Self::name)?, self.group_items(Self::name)?));
        }
        Ok(Declaration::Namelist(groups))
    }

    fn equivalence(&mut self) -> Parse<Declaration> {
        let set = |parser: &mut Self| {
            let objects = parser.parenthesized(|parser| parser.list(Self::designator))?;
            if let [only] = &objects[..] {
                fail(only.span, "an EQUIVALENCE set needs at least two objects")
            } else {
                Ok(objects)
            }
        };
        self.list(set).map(Declaration::Equivalence)
    }

    fn data(&mut self) -> Parse<Declaration> {
        let mut sets = Vec::new();
        loop {
            sets.push(DataSet { objects: self.list(Self::data_object)?, values: self.data_values()? });
            if !self.eat(",") && self.at_end() {
                return Ok(Declaration::Data(sets));
            }
        }
    }

    fn data_object(&mut self) -> Parse<Expr> {
        if self.at("(") { self.implied_do(Self::data_object) } else { self.designator() }
    }

    /// `/1, 3*0/`
    pub(super) fn data_values(&mut self) -> Parse<Vec<DataValue>> {
        let value = |parser: &mut Self| {
            let first = parser.signed_primary()?;
            if !parser.eat("*") {
                return Ok(DataValue { repeat: None, value: first });
            }
            Ok(DataValue { repeat: Some(first), value: parser.signed_primary()? })
        };
        self.enclosed("/", "/", |parser| parser.list(value))
    }

    fn cray_pointers(&mut self) -> Parse<Declaration> {
        self.require_flag(
            self.options.cray_pointers || self.options.dec,
            self.statement_span(),
            "a Cray pointer",
            "-fcray-pointer",
        );
        let pair = |parser: &mut Self| {
            let pointer = parser.name()?;
            parser.expect(",")?;
            Ok((pointer, parser.shaped_name()?))
        };
        self.list(|parser| parser.parenthesized(pair)).map(Declaration::CrayPointers)
    }

    /// The text after `!GCC$`. An unknown directive gives nothing.
    pub(super) fn directive(&mut self) -> Parse<Option<StmtKind>> {
        if self.keyword("attributes") {
            let attributes = self.names()?;
            self.expect("::")?;
            return Ok(Some(StmtKind::Declaration(Box::new(Declaration::GccAttributes {
                attributes,
                names: self.names()?,
            }))));
        }
        if self.keyword("unroll") {
            self.small_integer("an unrolling factor")?;
        } else if !["ivdep", "vector", "novector"].iter().any(|word| self.keyword(word)) {
            let span = self.statement_span();
            self.report(Diagnostic::warning(&lint::UNKNOWN_DIRECTIVE, span, "this directive is ignored"));
            self.position = self.end;
            return Ok(None);
        }
        Ok(Some(StmtKind::LoopDirective))
    }
}
