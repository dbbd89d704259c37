//! Enumerators, interoperable enum types and enumeration types (F2023 7.6).

use std::rc::Rc;

use hir::{Expr, ExprKind, Kind, Step, Type};
use source::Span;
use syntax::ast;

use crate::checker::{Checked, Checker};
use crate::symbol::{Entity, State, SymbolId};
use crate::type_info::Ordinal;

/// The kind of a C `int`.
const ENUM_KIND: Kind = 4;

impl<'a> Checker<'a> {
    pub fn define_enum_type(&mut self, definition: &'a ast::Enum) -> Checked<Entity> {
        let Some(name) = definition.name.as_ref().filter(|_| definition.is_enumeration_type) else {
            return Ok(Entity::Enum(ENUM_KIND));
        };
        let ty = self.new_type(&name.name);
        self.add_opaque_component(ty, Type::Integer(ENUM_KIND), None);
        self.type_info[ty].ordinal = Some(Ordinal::Enumeration(definition.enumerators.len() as u32));
        Ok(Entity::Type(ty))
    }

    /// Gives every enumerator of a definition its value, and returns that of `wanted`.
    pub fn define_enumerators(&mut self, definition: &'a ast::Enum, wanted: SymbolId) -> Checked<Entity> {
        let ty = match definition.name.as_ref().map(|name| self.named_type(name)).transpose()? {
            Some(Entity::Type(ty)) => Some(Type::Derived(ty)),
            _ => None,
        };
        let mut next = i128::from(ty.is_some());
        let mut values = Vec::new();
        for (ident, written) in &definition.enumerators {
            let number = written.as_ref().map_or(Ok(next), |written| self.constant_integer(written))?;
            if i32::try_from(number).is_err() {
                bail!(self, ident.span, "the enumerator `{}` does not fit in a C int", ident.name);
            }
            next = number + 1;
            let mut value = Expr::integer(number, ENUM_KIND, ident.span);
            if let Some(ty) = ty {
                value = self.wrap_ordinal(value, ty)?;
            }
            if let Some(symbol) = self.find_in(self.scope, &ident.name).symbol {
                self.symbols[symbol].state = State::Resolved(Entity::Constant(Rc::new(value)));
                values.push((symbol, number));
            }
        }
        if self.options.short_enums && ty.is_none() {
            let fits = |kind: &Kind| values.iter().all(|(_, number)| number.abs() < 1 << (8 * kind - 1));
            let kind = [1, 2].into_iter().find(fits).unwrap_or(ENUM_KIND);
            for (symbol, number) in values {
                let value = Expr::integer(number, kind, Span::default());
                self.symbols[symbol].state = State::Resolved(Entity::Constant(Rc::new(value)));
            }
        }
        Ok(self.resolve(wanted))
    }

    /// The value of an ordinal type whose component is this scalar.
    pub fn wrap_ordinal(&mut self, number: Expr, ty: Type) -> Checked<Expr> {
        let id = ty.derived().expect("an ordinal type is derived");
        let number = self.convert(number, self.program.types[id].components[0].object.ty)?;
        let span = number.span;
        self.fold(Expr::scalar(ExprKind::Structure(vec![Some(number)], Vec::new()), ty, span))
    }

    /// The integer inside a value of an ordinal type.
    pub fn unwrap_ordinal(&mut self, value: Expr) -> Checked<Expr> {
        let id = value.ty.derived().expect("an ordinal type is derived");
        let (ty, shape, span) = (self.program.types[id].components[0].object.ty, value.shape.clone(), value.span);
        self.fold(Expr { kind: ExprKind::Part(Box::new(value), Step::Component(0)), ty, shape, length: None, span })
    }
}
