//! Namelist input and output (F2023 13.11).

mod designator;
mod read;
mod write;

use abi::descriptor::Dimension;
use abi::type_table::TypeTable;

use super::defined::Procedure;
use crate::array::{Array, Run, Runs};
use crate::scalar::Type;

pub struct Group {
    pub name: String,
    objects: Vec<Object>,
}

/// A member of the group, or a component.
struct Object {
    /// In lower case.
    name: String,
    /// For a component, in the first element of what it is part of.
    base: *mut u8,
    ty: Type,
    dimensions: Vec<Dimension>,
    components: Vec<Object>,
    defined: Option<(Procedure, *const TypeTable)>,
}

fn lower_case(name: &[u8]) -> String {
    String::from_utf8_lossy(name).to_ascii_lowercase()
}

impl Group {
    pub fn new(name: &[u8]) -> Group {
        Group { name: lower_case(name), objects: Vec::new() }
    }

    pub fn add(&mut self, name: &[u8], depth: usize, array: Array) {
        let mut siblings = &mut self.objects;
        for _ in 0..depth {
            siblings = &mut siblings.last_mut().expect("a component follows what it is part of").components;
        }
        let (name, dimensions) = (lower_case(name), array.dimensions().to_vec());
        siblings.push(Object {
            name,
            base: array.base(),
            ty: array.ty(),
            dimensions,
            components: Vec::new(),
            defined: None,
        });
    }

    pub fn define_latest(&mut self, procedure: Procedure, table: *const TypeTable) {
        let mut latest = self.objects.last_mut().expect("a procedure follows its object");
        while !latest.components.is_empty() {
            latest = latest.components.last_mut().expect("it has components");
        }
        latest.defined = Some((procedure, table));
    }
}

impl Object {
    /// Where a component is in one of this object's elements.
    fn locate(&self, component: &Object, element: *mut u8) -> *mut u8 {
        element.wrapping_add(component.base.addr().wrapping_sub(self.base.addr()))
    }

    fn elements(&self, base: *mut u8, dimensions: &[Dimension]) -> impl Iterator<Item = *mut u8> + use<> {
        Runs::new(base, self.ty.size, dimensions).flat_map(Run::addresses)
    }
}
