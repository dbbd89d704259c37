//! Namelist groups, described to the runtime object by object.

use abi::io as calls;
use hir::{Io, VariableId};
use ir::{Argument, Expr};

use super::items::defined_io;
use super::retained;
use crate::Lowerer;
use crate::emit::{int, read_only};
use crate::view::View;

impl<'a> Lowerer<'a> {
    pub(super) fn namelist_group(&mut self, io: &'a Io, members: &[(String, VariableId)]) {
        for (name, id) in members {
            let variable = self.variable(*id);
            let view = self.view_of(variable, self.program.variables[*id].object.ty);
            let view = self.pin(view);
            self.namelist_object(io, name, &view, 0);
        }
    }

    fn namelist_object(&mut self, io: &'a Io, name: &str, view: &View<'a>, depth: i128) {
        let (name, descriptor) = (self.text_view(name.as_bytes()), self.descriptor_argument(view));
        let [length, level] = [name.bytes(), int(depth)].map(Argument::new);
        self.io_call(calls::NAMELIST_OBJECT, [read_only(name.address()), length, level, retained(descriptor)]);
        if let Some(defined) = defined_io(io, view.ty()) {
            let (procedure, takes_class) = self.defined_procedure(defined, &view.element);
            let table = if takes_class { self.dynamic_type(&view.element) } else { Expr::NULL };
            self.io_call(calls::NAMELIST_DEFINED, [procedure, table].map(|address| retained(read_only(address))));
        } else {
            self.namelist_components(io, &view.first(), depth + 1);
        }
    }

    /// The parent component has no name here: inherited components stand beside the type's own.
    fn namelist_components(&mut self, io: &'a Io, whole: &View<'a>, depth: i128) {
        let Some(id) = whole.ty().derived() else { return };
        let definition = &self.program.types[id];
        for (index, component) in definition.components.iter().enumerate() {
            let view = self.component_view(whole, index);
            if index == 0 && definition.parent.is_some() {
                self.namelist_components(io, &view, depth);
            } else {
                self.namelist_object(io, &component.name, &view, depth);
            }
        }
    }
}
