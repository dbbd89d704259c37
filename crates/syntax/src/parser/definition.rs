//! Declarations of several statements: derived types, enumerations, interface blocks and DEC structures.

use source::Standard;

use super::block::{Closer, Construct};
use super::{Parse, Parser, fail};
use crate::ast::*;

const ACCESS: &[(&str, Access)] = &[("public", Access::Public), ("private", Access::Private)];

impl Parser<'_> {
    /// The definition that starts at the current statement, if any.
    pub(super) fn definition(&mut self) -> Option<StmtKind> {
        let declaration = if self.at_type_definition() {
            self.derived_type().map(Declaration::DerivedType)
        } else if self.keyword("enumeration type") {
            Some(Declaration::Enum(self.enumeration(Construct::Enumeration)))
        } else if self.keyword_before("enum", ",") {
            Some(Declaration::Enum(self.enumeration(Construct::Enum)))
        } else if let Some(is_abstract) = self.keyword_of(&[("abstract interface", true), ("interface", false)]) {
            Some(Declaration::Interface(self.interface(is_abstract)))
        } else if self.keyword("structure") {
            Some(Declaration::Structure(self.structure()))
        } else {
            return None;
        };
        Some(declaration.map_or(StmtKind::Error, |declaration| StmtKind::Declaration(Box::new(declaration))))
    }

    fn at_type_definition(&mut self) -> bool {
        self.look_ahead(|parser| {
            let is_typeof = parser.at("typeof(")
                && !parser.look_ahead(|parser| parser.eat("typeof") && parser.at_final_parentheses());
            !is_typeof
                && parser.keyword("type")
                && !parser.at_dec_type_list()
                && (parser.at_name() || parser.at(",") || parser.at("::"))
        })
    }

    /// Whether a name and a comma follow TYPE, which is then DEC's word for PRINT.
    fn at_dec_type_list(&mut self) -> bool {
        self.options.dec && self.look_ahead(|parser| parser.name().is_ok() && parser.at(","))
    }

    /// F2023 7.5.2.
    fn derived_type(&mut self) -> Option<DerivedType> {
        self.open(Construct::Type, None);
        let mut definition = self.finish(Self::type_statement);
        self.type_part(definition.as_mut(), Self::component_statement);
        if self.pending_closer() == Some(Closer::Contains) {
            self.require(Standard::F2003, self.statement_span(), "CONTAINS in a type");
            self.next_statement();
            if self.pending_closer().is_some() {
                self.require(Standard::F2008, self.statement_span(), "CONTAINS with no binding");
            }
            self.type_part(definition.as_mut(), Self::binding_statement);
        }
        self.close_named(definition.as_ref().map(|definition| &definition.name));
        definition
    }

    /// The statements before or after CONTAINS. They are skipped if the TYPE statement was bad.
    fn type_part(
        &mut self,
        mut definition: Option<&mut DerivedType>,
        rule: fn(&mut Self, &mut DerivedType) -> Parse<()>,
    ) {
        while self.pending_closer().is_none() {
            match &mut definition {
                Some(definition) if !self.at_compiler_directive() => _ = self.finish(|parser| rule(parser, definition)),
                _ => self.next_statement(),
            }
        }
    }

    fn type_statement(&mut self) -> Parse<DerivedType> {
        self.keyword("type");
        let attributes = self.attributes()?;
        self.double_colon(!attributes.is_empty())?;
        let name = self.name()?;
        let mut parameters = Vec::new();
        if self.at("(") {
            self.require(Standard::F2003, self.token_span(), "a parameterized derived type");
            parameters = self.parenthesized(Self::names)?;
        }
        Ok(DerivedType {
            name,
            attributes,
            parameters,
            sequence: false,
            private_components: false,
            components: Vec::new(),
            private_bindings: false,
            bindings: Vec::new(),
            generics: Vec::new(),
            finals: Vec::new(),
        })
    }

    fn component_statement(&mut self, definition: &mut DerivedType) -> Parse<()> {
        if let Some(component) = self.typed_entities()? {
            definition.components.push(component);
            return Ok(());
        }
        let is_parameter = |entities: &Entities| {
            entities.attributes.iter().any(|row| matches!(row.0, Attribute::Kind | Attribute::Len))
        };
        let is_late = !definition.components.iter().all(is_parameter);
        let flag = if self.keyword("sequence") {
            &mut definition.sequence
        } else if self.keyword("private") {
            &mut definition.private_components
        } else {
            return self.expected("a component, CONTAINS or END TYPE");
        };
        if std::mem::replace(flag, true) || is_late {
            return fail(self.statement_span(), "this statement may appear only once, and before the components");
        }
        Ok(())
    }

    /// F2023 7.5.5 and 7.5.6.
    fn binding_statement(&mut self, definition: &mut DerivedType) -> Parse<()> {
        if self.keyword("procedure") {
            let interface = self.at("(").then(|| self.parenthesized(Self::name)).transpose()?;
            let attributes = self.attributes()?;
            let has_double_colon = self.double_colon(!attributes.is_empty())?;
            let first = self.position;
            definition.bindings.extend(self.list(|parser| {
                if parser.position != first {
                    parser.require(Standard::F2008, parser.token_span(), "a list of bindings");
                }
                let name = parser.name()?;
                if parser.at("=>") && (interface.is_some() || !has_double_colon) {
                    return fail(parser.token_span(), "`=>` needs `::` before the name, and no interface");
                }
                let procedure = parser.eat("=>").then(|| parser.name()).transpose()?;
                Ok(Binding { name, interface: interface.clone(), attributes: attributes.clone(), procedure })
            })?);
        } else if self.keyword("generic") {
            definition.generics.push(self.generic()?);
        } else if self.keyword("final") {
            self.eat("::");
            definition.finals.extend(self.names()?);
        } else if self.keyword("private") {
            if std::mem::replace(&mut definition.private_bindings, true) || !definition.bindings.is_empty() {
                return fail(self.statement_span(), "PRIVATE may appear only once, and before the bindings");
            }
        } else {
            return self.expected("PROCEDURE, GENERIC, FINAL or END TYPE");
        }
        Ok(())
    }

    fn optional_access(&mut self) -> Parse<Option<Access>> {
        if !self.eat(",") {
            return Ok(None);
        }
        self.keyword_of(ACCESS).map_or_else(|| self.expected("PUBLIC or PRIVATE"), |access| Ok(Some(access)))
    }

    /// What follows GENERIC.
    pub(super) fn generic(&mut self) -> Parse<Generic> {
        let access = self.optional_access()?;
        self.expect("::")?;
        let spec = self.generic_spec()?;
        self.expect("=>")?;
        Ok(Generic { access, spec, specifics: self.names()? })
    }

    /// A name, `OPERATOR(op)`, `ASSIGNMENT(=)` or `READ(FORMATTED)` and the like (R1508).
    pub(super) fn generic_spec(&mut self) -> Parse<GenericSpec> {
        let start = self.position;
        let transfer = |parser: &mut Self, formatted, unformatted| {
            parser.require(Standard::F2003, parser.span_from(start), "defined input/output");
            let table = [("formatted", formatted), ("unformatted", unformatted)];
            parser.parenthesized(|parser| {
                parser.keyword_of(&table).map_or_else(|| parser.expected("FORMATTED or UNFORMATTED"), Ok)
            })
        };
        let kind = if self.keyword_before("operator", "(") {
            self.parenthesized(Self::generic_operator)?
        } else if self.keyword_before("assignment", "(") {
            self.parenthesized(|parser| parser.expect("="))?;
            GenericKind::Assignment
        } else if self.keyword_before("read", "(") {
            transfer(self, GenericKind::ReadFormatted, GenericKind::ReadUnformatted)?
        } else if self.keyword_before("write", "(") {
            transfer(self, GenericKind::WriteFormatted, GenericKind::WriteUnformatted)?
        } else {
            GenericKind::Name(self.name()?.name)
        };
        Ok(GenericSpec { kind, span: self.span_from(start) })
    }

    fn generic_operator(&mut self) -> Parse<GenericKind> {
        if let Some((operator, end)) = self.peek_operator() {
            self.move_to(end);
            return Ok(GenericKind::Operator(operator));
        }
        if self.eat(".not.") {
            return Ok(GenericKind::Not);
        }
        let word = self.dotted_word_at(self.position).filter(|(word, _)| !matches!(*word, b"true" | b"false"));
        let Some((_, end)) = word else { return self.expected("an operator") };
        let name = self.dotted_name(end).name;
        self.defined_operators.push(name.clone());
        Ok(GenericKind::DefinedOperator(name))
    }

    /// F2023 7.6.
    fn enumeration(&mut self, construct: Construct) -> Enum {
        let is_enumeration_type = construct == Construct::Enumeration;
        let mut definition = Enum { is_enumeration_type, name: None, access: None, enumerators: Vec::new() };
        self.open(construct, None);
        self.finish(|parser| {
            if is_enumeration_type {
                definition.access = parser.optional_access()?;
            } else if !parser.eat(",") || parser.bind()?.is_none() {
                return parser.expected("BIND(C)");
            }
            if parser.eat("::") || is_enumeration_type {
                definition.name = Some(parser.name()?);
            }
            let since = if definition.name.is_some() { Standard::F2023 } else { Standard::F2003 };
            parser.require(since, parser.statement_span(), "this enumeration");
            Ok(())
        });
        while self.pending_closer().is_none() {
            definition.enumerators.extend(self.finish(Self::enumerators).into_iter().flatten());
        }
        self.close_named(definition.name.as_ref());
        definition
    }

    fn enumerators(&mut self) -> Parse<Vec<(Ident, Option<Expr>)>> {
        if !self.keyword("enumerator") {
            return self.expected("ENUMERATOR, or the END of the enumeration");
        }
        let has_double_colon = self.eat("::");
        self.list(|parser| {
            let name = parser.name()?;
            if parser.at("=") && !has_double_colon {
                return fail(parser.token_span(), "an enumerator with a value needs `::` after ENUMERATOR");
            }
            Ok((name, parser.eat("=").then(|| parser.expression()).transpose()?))
        })
    }

    /// F2023 15.4.3.2.
    fn interface(&mut self, is_abstract: bool) -> Interface {
        if is_abstract {
            self.require(Standard::F2003, self.statement_span(), "ABSTRACT INTERFACE");
        }
        self.open(Construct::Interface, None);
        let header =
            self.finish(|parser| (!is_abstract && !parser.at_end()).then(|| parser.generic_spec()).transpose());
        let is_sound = header.is_some();
        let mut interface = Interface {
            end: Default::default(),
            is_abstract,
            spec: header.flatten(),
            bodies: Vec::new(),
            procedures: Vec::new(),
            module_procedures: Vec::new(),
        };
        loop {
            if self.at_compiler_directive() {
                self.next_statement();
            } else if let Some(since) =
                self.keyword_of(&[("module procedure", Standard::F90), ("procedure", Standard::F2003)])
            {
                if interface.spec.is_none() && is_sound {
                    self.error(self.statement_span(), "only a generic interface can list procedures");
                }
                let has_module = since == Standard::F90;
                let since = if self.eat("::") { Standard::F2008 } else { since };
                self.require(since, self.statement_span(), "this form of the statement");
                let names = self.finish(Self::names).unwrap_or_default();
                interface.module_procedures.extend(names.iter().filter(|_| has_module).cloned());
                interface.procedures.extend(names);
            } else if let Some(body) = self.subprogram() {
                interface.bodies.push(body);
            } else if self.pending_closer().is_some() {
                break;
            } else {
                self.finish(|parser| parser.expected::<()>("SUBROUTINE, FUNCTION, PROCEDURE or END INTERFACE"));
            }
        }
        interface.end = self.statement_span();
        self.close(|parser| {
            let Some(spec) = (!parser.at_end()).then(|| parser.generic_spec()).transpose()? else { return Ok(()) };
            let opening = interface.spec.as_ref().filter(|opening| opening.kind == spec.kind);
            parser.marks.extend(opening.map(|opening| crate::Mark::Repeats { name: opening.span, again: spec.span }));
            if opening.is_some() || !is_sound {
                Ok(())
            } else {
                fail(spec.span, "this does not match the INTERFACE statement")
            }
        });
        interface
    }

    fn structure(&mut self) -> Structure {
        self.require_flag(self.options.dec, self.statement_span(), "STRUCTURE", "-fdec");
        self.open(Construct::Structure, None);
        let header = self.finish(|parser| {
            let name = parser.at("/").then(|| parser.enclosed("/", "/", Self::name)).transpose()?;
            Ok((name, if parser.at_end() { Vec::new() } else { parser.list(Self::entity)? }))
        });
        let (name, entities) = header.unwrap_or_default();
        Structure { name, entities, fields: self.fields() }
    }

    /// The fields of the structure or map that is open, and its END.
    fn fields(&mut self) -> Vec<Field> {
        let mut fields = Vec::new();
        while self.pending_closer().is_none() {
            if self.keyword("structure") {
                fields.push(Field::Structure(self.structure()));
            } else if self.keyword("union") {
                fields.push(Field::Union(self.union()));
            } else {
                let field =
                    self.finish(|parser| parser.typed_entities()?.map_or_else(|| parser.expected("a field"), Ok));
                fields.extend(field.map(Field::Entities));
            }
        }
        self.close_named(None);
        fields
    }

    fn union(&mut self) -> Vec<Vec<Field>> {
        self.open(Construct::Union, None);
        self.finish(|_| Ok(()));
        let mut maps = Vec::new();
        while self.pending_closer().is_none() {
            if self.keyword("map") {
                self.open(Construct::Map, None);
                self.finish(|_| Ok(()));
                maps.push(self.fields());
            } else {
                self.finish(|parser| parser.expected::<()>("MAP or END UNION"));
            }
        }
        self.close_named(None);
        maps
    }
}
