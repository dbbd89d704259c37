//! The tables that stand for dynamic types.

use std::hash::BuildHasher;

use abi::type_table as field;
use hir::{Type, TypeLinkage, layout};
use ir::{Content, Data, Expr, INDEX, Linkage, Origin, Piece, Place, Ty};

use crate::Lowerer;
use crate::derived::Routine;
use crate::emit::displaced;
use crate::view::Element;

impl Lowerer<'_> {
    /// Any user of a module may make one of its types a dynamic type.
    pub fn define_exported_tables(&mut self) {
        for (id, _) in self.program.types.iter().filter(|(_, ty)| ty.linkage == TypeLinkage::Exported) {
            self.type_table(Type::Derived(id));
        }
    }

    /// The address of the table of a type that is not polymorphic.
    pub fn type_table(&mut self, ty: Type) -> Expr {
        if let Some(&global) = self.types.tables.get(&ty) {
            return Expr::Global(global);
        }
        let derived = ty.derived().map(|id| &self.program.types[id]);
        let (name, linkage) = match derived {
            None => (layout::type_code(self.program, ty).to_string(), Linkage::Shared),
            Some(derived) => (
                derived.link_name.clone(),
                match derived.linkage {
                    TypeLinkage::Private => Linkage::Private,
                    TypeLinkage::Exported => Linkage::Exported,
                    TypeLinkage::Imported => Linkage::Imported,
                    TypeLinkage::Shared => Linkage::Shared,
                },
            ),
        };
        let size = field::binding(derived.map_or(0, |derived| derived.bindings.len()));
        let (global, is_new) = self.global(&format!("_oxfort_type.{name}"), linkage, size, 8);
        self.types.tables.insert(ty, global);
        let table = &mut self.module.globals[global];
        (table.is_constant, table.has_identity) = (true, true);
        if is_new && linkage != Linkage::Imported {
            self.module.globals[global].contents = self.table_contents(ty);
        }
        Expr::Global(global)
    }

    fn table_contents(&mut self, ty: Type) -> Vec<Piece> {
        let mut words = vec![
            (field::SIZE, Expr::size(layout::element_size(self.program, ty, 1))),
            (field::TYPE_CODE, Expr::index(layout::type_code(self.program, ty).into())),
            (field::IDENTITY, Expr::index(self.type_identity(ty).into())),
        ];
        if let Some(id) = ty.derived() {
            let (derived, traits) = (&self.program.types[id], self.traits(ty));
            words.extend(derived.parent.map(|parent| (field::PARENT, self.type_table(Type::Derived(parent)))));
            let routines = [
                (field::INITIALIZE, Routine::Initialize, traits.needs_initialization),
                (field::CLONE, Routine::Clone, traits.has_allocations),
                (field::RELEASE, Routine::Release, traits.has_allocations),
                (field::DESTROY, Routine::Destroy, traits.needs_destruction()),
            ];
            for (offset, routine, is_needed) in routines {
                words.extend(is_needed.then(|| (offset, self.routine(id, routine))));
            }
            for (slot, binding) in derived.bindings.iter().enumerate() {
                words.extend(
                    binding.map(|procedure| (field::binding(slot), Expr::Function(self.procedure_function(procedure)))),
                );
            }
        }
        words.sort_by_key(|&(offset, _)| offset);
        let data = |word| -> Data { crate::data::static_word(&word).expect("a table is constant") };
        words.into_iter().map(|(offset, word)| Piece { offset, data: data(word) }).collect()
    }

    pub fn type_identity(&self, ty: Type) -> i32 {
        let hash = match ty.derived() {
            Some(id) => rustc_hash::FxBuildHasher.hash_one(&self.program.types[id].link_name),
            None => rustc_hash::FxBuildHasher.hash_one(ty),
        };
        ((hash >> 33) as i32).max(abi::descriptor::VERSION + 1)
    }

    /// The identity of the dynamic type of `element`.
    pub fn dynamic_identity(&mut self, element: &Element) -> Expr {
        let Some(table) = &element.table else { return Expr::index(self.type_identity(element.ty.declared()).into()) };
        self.nullable_table_field(table, field::IDENTITY)
    }

    pub fn dynamic_type(&mut self, element: &Element) -> Expr {
        match &element.table {
            Some(table) => table.clone(),
            None if element.ty == Type::Assumed => Expr::NULL,
            None => self.type_table(element.ty.declared()),
        }
    }

    pub fn table_field(&mut self, table: &Expr, offset: u64, ty: Ty) -> Expr {
        // Nothing stores to a table, so an object that nothing else names will do for all.
        let object = self.derived_object(Origin::Dummy, None, String::new);
        displaced(Place::new(object, table.clone(), ty, Content::Descriptor), Expr::size(offset)).load()
    }

    /// An integer field of a table that may be null.
    pub fn nullable_table_field(&mut self, table: &Expr, offset: u64) -> Expr {
        let table = table.clone().equals(Expr::NULL).select(self.absent(), table.clone());
        self.table_field(&table, offset, INDEX)
    }

    pub fn table_type_code(&mut self, table: &Expr) -> Expr {
        self.nullable_table_field(table, field::TYPE_CODE)
    }
}
