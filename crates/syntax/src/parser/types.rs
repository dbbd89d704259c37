//! Type specifiers (F2023 7.3, 7.4), attributes (8.5) and the entities that they apply to.

use source::{Span, Standard};

use super::{Parse, Parser, fail};
use crate::ast::*;

const INTRINSIC_TYPES: &[(&str, IntrinsicType)] = &[
    ("integer", IntrinsicType::Integer),
    ("real", IntrinsicType::Real),
    ("double precision", IntrinsicType::DoublePrecision),
    ("double complex", IntrinsicType::DoubleComplex),
    ("complex", IntrinsicType::Complex),
    ("logical", IntrinsicType::Logical),
    ("character", IntrinsicType::Character),
    ("unsigned", IntrinsicType::Unsigned),
];

/// The attributes that are one keyword.
const PLAIN_ATTRIBUTES: &[(&str, (Attribute, Standard))] = &[
    ("abstract", (Attribute::Abstract, Standard::F2003)),
    ("allocatable", (Attribute::Allocatable, Standard::F90)),
    ("asynchronous", (Attribute::Asynchronous, Standard::F2003)),
    ("contiguous", (Attribute::Contiguous, Standard::F2008)),
    ("deferred", (Attribute::Deferred, Standard::F2003)),
    ("external", (Attribute::External, Standard::F77)),
    ("intrinsic", (Attribute::Intrinsic, Standard::F77)),
    ("kind", (Attribute::Kind, Standard::F2003)),
    ("len", (Attribute::Len, Standard::F2003)),
    ("non_overridable", (Attribute::NonOverridable, Standard::F2003)),
    ("nopass", (Attribute::NoPass, Standard::F2003)),
    ("optional", (Attribute::Optional, Standard::F90)),
    ("parameter", (Attribute::Parameter, Standard::F77)),
    ("pointer", (Attribute::Pointer, Standard::F90)),
    ("private", (Attribute::Access(Access::Private), Standard::F90)),
    ("protected", (Attribute::Protected, Standard::F2003)),
    ("public", (Attribute::Access(Access::Public), Standard::F90)),
    ("save", (Attribute::Save, Standard::F77)),
    ("target", (Attribute::Target, Standard::F90)),
    ("value", (Attribute::Value, Standard::F2003)),
    ("volatile", (Attribute::Volatile, Standard::F2003)),
];

impl Parser<'_> {
    /// A declaration's type, if one comes next. In IMPLICIT the last parentheses of a rule hold letters.
    pub(super) fn declaration_type(&mut self, in_implicit: bool) -> Parse<Option<TypeSpec>> {
        let start = self.position;
        let kind = if let Some(kind) = self.intrinsic_type(in_implicit)? {
            kind
        } else if self.keyword_before("type", "(") {
            self.parenthesized(|parser| {
                if parser.eat("*") {
                    parser.require(Standard::F2018, parser.span_from(start), "TYPE(*)");
                    return Ok(TypeSpecKind::Assumed);
                }
                let kind = parser.type_spec()?.kind;
                if matches!(kind, TypeSpecKind::Intrinsic { .. }) {
                    parser.require(Standard::F2008, parser.span_from(start), "an intrinsic type in TYPE(...)");
                }
                Ok(kind)
            })?
        } else if self.keyword_before("class", "(") {
            self.require(Standard::F2003, self.span_from(start), "CLASS");
            self.parenthesized(|parser| {
                Ok(if parser.eat("*") {
                    TypeSpecKind::Unlimited
                } else {
                    TypeSpecKind::Class(parser.name()?, parser.optional_arguments()?)
                })
            })?
        } else if self.keyword_before("typeof", "(") {
            self.require(Standard::F2023, self.span_from(start), "TYPEOF");
            TypeSpecKind::TypeOf(self.parenthesized(Self::boxed_expression)?)
        } else if self.keyword_before("classof", "(") {
            self.require(Standard::F2023, self.span_from(start), "CLASSOF");
            TypeSpecKind::ClassOf(self.parenthesized(Self::boxed_expression)?)
        } else {
            return Ok(None);
        };
        Ok(Some(TypeSpec { kind, span: self.span_from(start) }))
    }

    /// An intrinsic type, or the bare name of a derived type (R702).
    pub(super) fn type_spec(&mut self) -> Parse<TypeSpec> {
        let start = self.position;
        let kind = match self.whole_intrinsic_type()? {
            Some(kind) => kind,
            None => TypeSpecKind::Type(self.name()?, self.optional_arguments()?),
        };
        Ok(TypeSpec { kind, span: self.span_from(start) })
    }

    /// An intrinsic type whose keyword is not, in fixed form, just the start of a name.
    pub(super) fn whole_intrinsic_type(&mut self) -> Parse<Option<TypeSpecKind>> {
        let is_whole = self.look_ahead(|parser| {
            parser.keyword_of(INTRINSIC_TYPES).is_some() && !super::cursor::is_name_byte(parser.peek())
        });
        if is_whole { self.intrinsic_type(false) } else { Ok(None) }
    }

    /// `type ::`, if it comes next.
    pub(super) fn type_before_double_colon(&mut self, since: Standard) -> Parse<Option<TypeSpec>> {
        if !self.at_type_and_double_colon() {
            return Ok(None);
        }
        let type_spec = self.type_spec()?;
        self.require(since, type_spec.span, "a type in this place");
        self.expect("::")?;
        Ok(Some(type_spec))
    }

    fn intrinsic_type(&mut self, in_implicit: bool) -> Parse<Option<TypeSpecKind>> {
        let start = self.position;
        let (mut kind, mut length) = (None, None);
        let base = match self.keyword_of(INTRINSIC_TYPES) {
            Some(base) => base,
            None if self.keyword("byte") => {
                kind = Some(KindSelector::Bytes(1));
                IntrinsicType::Integer
            }
            None => return Ok(None),
        };
        let has_selector = self.at("(")
            && (!in_implicit || self.after_brackets(self.position).is_some_and(|next| self.byte(next) == b'('));
        match base {
            IntrinsicType::DoublePrecision => {}
            IntrinsicType::DoubleComplex => self.require(Standard::Gnu, self.span_from(start), "DOUBLE COMPLEX"),
            IntrinsicType::Character if has_selector => {
                (kind, length) = self.parenthesized(Self::character_selector)?
            }
            IntrinsicType::Character => length = self.star_length()?,
            _ if has_selector => {
                kind = Some(KindSelector::Kind(self.parenthesized(|parser| {
                    parser.specifier("kind");
                    parser.boxed_expression()
                })?));
            }
            _ if self.eat("*") => kind = Some(KindSelector::Bytes(self.small_integer("a size in bytes")?)),
            _ => {}
        }
        if matches!(kind, Some(KindSelector::Bytes(_))) {
            self.require(Standard::Gnu, self.span_from(start), "a type with a size in bytes");
        }
        Ok(Some(TypeSpecKind::Intrinsic { base, kind, length }))
    }

    /// Takes `keyword =`.
    pub(super) fn specifier(&mut self, keyword: &str) -> bool {
        self.at_name_and_equals() && self.keyword_before(keyword, "=") && self.eat("=")
    }

    fn character_selector(&mut self) -> Parse<(Option<KindSelector>, Option<TypeParameter>)> {
        let (mut kind, mut length) = (None, None);
        self.list(|parser| {
            if length.is_none() && (parser.specifier("len") || (kind.is_none() && !parser.at_name_and_equals())) {
                length = Some(parser.type_parameter()?);
            } else if kind.is_none() && (parser.specifier("kind") || !parser.at_name_and_equals()) {
                kind = Some(KindSelector::Kind(parser.boxed_expression()?));
            } else {
                return parser.expected("one length and one kind at most");
            }
            Ok(())
        })?;
        Ok((kind, length))
    }

    fn type_parameter(&mut self) -> Parse<TypeParameter> {
        if self.at(":") {
            self.require(Standard::F2003, self.token_span(), "a deferred length");
            self.expect(":")?;
            return Ok(TypeParameter::Deferred);
        }
        if self.eat("*") { Ok(TypeParameter::Assumed) } else { self.boxed_expression().map(TypeParameter::Value) }
    }

    /// `*8` or `*(n)`, if it comes next.
    pub(super) fn star_length(&mut self) -> Parse<Option<TypeParameter>> {
        if !self.eat("*") {
            return Ok(None);
        }
        match self.scan(self.position, |byte| byte.is_ascii_digit()) {
            end if end > self.position => Ok(Some(TypeParameter::Value(self.digits_or_name(end)))),
            _ => self.parenthesized(Self::type_parameter).map(Some),
        }
    }

    /// `[, attribute]...`
    pub(super) fn attributes(&mut self) -> Parse<Vec<(Attribute, Span)>> {
        let mut attributes = Vec::new();
        while self.eat(",") {
            let start = self.position;
            let Some(attribute) = self.attribute()? else { return self.expected("an attribute") };
            attributes.push((attribute, self.span_from(start)));
        }
        Ok(attributes)
    }

    pub(super) fn attribute(&mut self) -> Parse<Option<Attribute>> {
        let start = self.position;
        let (attribute, since) = if let Some(row) = self.keyword_of(PLAIN_ATTRIBUTES) {
            row
        } else if self.keyword("intent") {
            let table = [("in out", Intent::InOut), ("in", Intent::In), ("out", Intent::Out)];
            let intent = self.parenthesized(|parser| {
                parser.keyword_of(&table).map_or_else(|| parser.expected("IN, OUT or INOUT"), Ok)
            })?;
            (Attribute::Intent(intent), Standard::F90)
        } else if self.keyword("dimension") {
            (Attribute::Dimension(self.array_spec("(", ")")?), Standard::F90)
        } else if self.keyword("codimension") {
            (Attribute::Codimension(self.array_spec("[", "]")?), Standard::F2008)
        } else if let Some(bind) = self.bind()? {
            (Attribute::Bind(Box::new(bind)), Standard::F77)
        } else if self.keyword("extends") {
            (Attribute::Extends(self.parenthesized(Self::name)?), Standard::F2003)
        } else if self.keyword("pass") {
            (Attribute::Pass(self.at("(").then(|| self.parenthesized(Self::name)).transpose()?), Standard::F2003)
        } else if self.keyword("rank") {
            (Attribute::Rank(self.parenthesized(Self::boxed_expression)?), Standard::F2023)
        } else if let Some(attribute) =
            self.keyword_of(&[("automatic", Attribute::Automatic), ("static", Attribute::Save)])
        {
            self.require_flag(self.options.dec, self.span_from(start), "this attribute", "-fdec");
            (attribute, Standard::F77)
        } else {
            return Ok(None);
        };
        self.require(since, self.span_from(start), "this attribute");
        Ok(Some(attribute))
    }

    /// `BIND(C [, NAME=name])`, if it comes next.
    pub(super) fn bind(&mut self) -> Parse<Option<Bind>> {
        let start = self.position;
        if !self.keyword_before("bind", "(") {
            return Ok(None);
        }
        self.require(Standard::F2003, self.span_from(start), "BIND(C)");
        let name = self.parenthesized(|parser| {
            parser.expect("c")?;
            if !parser.eat(",") {
                return Ok(None);
            }
            if parser.specifier("name") { parser.expression().map(Some) } else { parser.expected("`NAME=`") }
        })?;
        Ok(Some(Bind { name, span: self.span_from(start) }))
    }

    fn array_spec(&mut self, open: &str, close: &str) -> Parse<ArraySpec> {
        let start = self.position;
        let dimensions = self.enclosed(open, close, |parser| {
            if open == "(" && parser.eat("..") { Ok(Vec::new()) } else { parser.list(Self::dimension) }
        })?;
        let span = self.span_from(start);
        match dimensions.len() {
            0 => self.require(Standard::F2018, span, "assumed rank"),
            1..=7 => {}
            8..=15 => self.require(Standard::F2008, span, "a rank above 7"),
            _ => return fail(span, "an array may have at most 15 dimensions"),
        }
        Ok(ArraySpec { dimensions, span })
    }

    fn dimension(&mut self) -> Parse<Dimension> {
        let mut lower = None;
        if !self.at("*") && !self.at(":") {
            let bound = self.expression()?;
            if !self.at(":") {
                return Ok(Dimension { lower: None, upper: UpperBound::Explicit(bound) });
            }
            lower = Some(bound);
        }
        let has_colon = self.eat(":");
        let upper = if has_colon && lower.is_none() {
            UpperBound::Colon
        } else if self.eat("*") {
            UpperBound::Star
        } else {
            self.optional_expression()?.map_or(UpperBound::Colon, UpperBound::Explicit)
        };
        Ok(Dimension { lower, upper })
    }

    /// `name [(bounds)] [[cobounds]]`
    pub(super) fn shaped_name(&mut self) -> Parse<Entity> {
        let name = self.name()?;
        self.shapes(name)
    }

    fn shapes(&mut self, name: Ident) -> Parse<Entity> {
        let shape = self.at("(").then(|| self.array_spec("(", ")")).transpose()?;
        let coshape = self.at("[").then(|| self.array_spec("[", "]")).transpose()?;
        if let Some(coshape) = &coshape {
            self.require(Standard::F2008, coshape.span, "a coarray");
        }
        Ok(Entity { name, shape, coshape, length: None, initializer: None })
    }

    /// `name(bounds)*length = value` (R803).
    pub(super) fn entity(&mut self) -> Parse<Entity> {
        let start = self.position;
        let is_padding = self.options.dec && self.eat("%fill");
        let name = if is_padding {
            Ident { name: Name::new_static("%fill"), span: self.span_from(start) }
        } else {
            self.name()?
        };
        let mut entity = self.shapes(name)?;
        entity.length = self.star_length()?;
        entity.initializer = if self.eat("=>") {
            Some(Initializer::Pointer(self.expression()?))
        } else if self.eat("=") {
            Some(Initializer::Value(self.expression()?))
        } else if self.at("/") {
            self.require(Standard::Gnu, self.token_span(), "an initial value between slashes");
            Some(Initializer::Data(self.data_values()?))
        } else {
            None
        };
        Ok(entity)
    }
}
