//! DEC structures. A union is an unnamed component, whose own unnamed components are its maps.

use hir::{Object, Type, TypeId};
use source::Span;
use syntax::ast::{self, Field, Ident, Name};

use crate::checker::{Checked, Checker};
use crate::symbol::{Declared, Entity, State, SymbolId};
use crate::type_info::ComponentInfo;

/// Structures have names apart from those of variables.
pub fn structure_key(name: &str) -> Name {
    smol_str::format_smolstr!("/{name}/")
}

impl<'a> Checker<'a> {
    pub fn define_structure(&mut self, symbol: SymbolId, structure: &'a ast::Structure) -> Checked<Entity> {
        let ty = self.new_type(structure.name.as_ref().map_or("%structure", |ident| &ident.name));
        self.symbols[symbol].state = State::Resolved(Entity::Type(ty));
        self.add_fields(ty, &structure.fields)?;
        Ok(Entity::Type(ty))
    }

    fn add_fields(&mut self, ty: TypeId, fields: &'a [Field]) -> Checked<()> {
        self.type_info[ty].is_sequence = true;
        self.type_info[ty].is_incomplete = true;
        let added = self.each(fields, |this, field| match field {
            Field::Entities(statement) => {
                this.add_components(ty, statement, false);
                Ok(())
            }
            Field::Structure(nested) => this.add_nested_structure(ty, nested),
            Field::Union(maps) => this.add_union(ty, maps),
        });
        self.type_info[ty].is_incomplete = false;
        self.identify_by_structure(ty);
        added.map(drop)
    }

    fn unnamed_structure(&mut self, fields: &'a [Field]) -> Checked<TypeId> {
        let ty = self.new_type("%structure");
        self.add_fields(ty, fields).map(|()| ty)
    }

    fn add_nested_structure(&mut self, ty: TypeId, nested: &'a ast::Structure) -> Checked<()> {
        let inner = match nested.name.as_ref().map(|name| self.named_type(name)).transpose()? {
            Some(Entity::Type(inner)) => inner,
            _ => self.unnamed_structure(&nested.fields)?,
        };
        for entity in &nested.entities {
            let (shape, _) = self.declared_shapes(&Declared { shape: entity.shape.as_ref(), ..Declared::default() })?;
            let object = Object { shape, ..Object::scalar(Type::Derived(inner)) };
            self.check_component(&entity.name, &object)?;
            self.add_component(ty, &entity.name, object, None, ComponentInfo::default())?;
        }
        Ok(())
    }

    fn add_union(&mut self, ty: TypeId, maps: &'a [Vec<Field>]) -> Checked<()> {
        let union = self.new_type("%union");
        self.program.types[union].is_union = true;
        for fields in maps {
            let map = self.unnamed_structure(fields)?;
            self.add_transparent_component(union, map)?;
        }
        self.identify_by_structure(union);
        self.add_transparent_component(ty, union)
    }

    fn add_transparent_component(&mut self, ty: TypeId, inner: TypeId) -> Checked<()> {
        let ident = Ident { name: Name::new_static("%union"), span: Span::default() };
        self.add_component(ty, &ident, Object::scalar(Type::Derived(inner)), None, ComponentInfo::default())
    }
}
