//! Tells the debugger of variables. A procedure describes all that it names, wherever they are declared, so module,
//! COMMON and host variables appear among its own.

use hir::layout::{self, Holding};
use hir::{Object, Type, VariableId};
use ir::{DebugType, DebugTypeId, DebugVariable, Encoding, Expr};

use crate::Lowerer;
use crate::view::Operand;

impl Lowerer<'_> {
    /// Of those variables that have storage by now, and a name that is not taken.
    pub fn describe_for_debugger(&mut self, variables: impl IntoIterator<Item = VariableId>) {
        if !self.options.describes_variables {
            return;
        }
        for id in variables {
            let hir::Variable { name, span, storage, .. } = &self.program.variables[id];
            let is_static = match storage {
                hir::Storage::Saved | hir::Storage::Module { .. } | hir::Storage::Block { .. } => true,
                _ => self.hosts.is_in_main_program(id),
            };
            let has_size = layout::object_size(self.program, &self.program.variables[id].object).is_some();
            if (is_static && has_size || self.function.bindings.contains_key(&id))
                && self.function.debug_names.insert(name.clone())
                && let Some((address, ty)) = self.debug_location(id)
            {
                let Expr::Slot(slot) = self.cell(address).base else { unreachable!("a cell is a slot") };
                self.function.body.debug_variables.push(DebugVariable { name: name.clone(), span: *span, ty, slot });
            }
        }
    }

    fn debug_location(&mut self, id: VariableId) -> Option<(Expr, DebugTypeId)> {
        let object = &self.program.variables[id].object;
        match self.variable(id) {
            Operand::Scalar(_) => None,
            Operand::Holder(holder) => Some((holder.place.address(), self.stored_debug_type(object)?)),
            Operand::View(view) if view.assumed_rank.is_some() => None,
            Operand::View(mut view) => {
                let length = view.length().as_int().map(|length| length as i64);
                let element = self.element_debug_type(object.ty, length);
                if let (0, Some(element)) = (view.rank(), element) {
                    return Some((view.address(), element));
                }
                // One element of an assumed size is all that is sure to be there.
                let assumed = view.dimensions.iter_mut().filter(|dimension| dimension.extent == Expr::index(-1));
                assumed.for_each(|dimension| dimension.extent = Expr::ONE);
                let ty = self.described_debug_type(object, view.rank(), element)?;
                Some((self.describe(&view, false).address(), ty))
            }
        }
    }

    fn debug_type(&mut self, ty: DebugType) -> DebugTypeId {
        let types = &mut self.module.debug_types;
        *self.types.debug.entry(ty).or_insert_with_key(|ty| types.push(ty.clone()))
    }

    /// `element` is `None` for a length that only the descriptor has.
    fn described_debug_type(
        &mut self,
        object: &Object,
        rank: usize,
        element: Option<DebugTypeId>,
    ) -> Option<DebugTypeId> {
        let ty = match (rank, object.ty) {
            (0, Type::Character(kind)) => DebugType::String { kind, size: None },
            (0, _) => DebugType::Pointer(element?),
            _ => DebugType::Described { element: element?, rank, is_pointer: object.is_pointer() },
        };
        Some(self.debug_type(ty))
    }

    /// Of what the storage of a component, a pointer or an allocatable holds.
    fn stored_debug_type(&mut self, object: &Object) -> Option<DebugTypeId> {
        let element = self.element_debug_type(object.ty, object.constant_length());
        match layout::holding(object) {
            _ if object.shape == hir::ArraySpec::AssumedRank => None,
            Holding::Descriptor => self.described_debug_type(object, object.rank(), element),
            Holding::Address => Some(self.debug_type(DebugType::Pointer(element?))),
            Holding::Data if object.rank() == 0 => element,
            Holding::Data => {
                Some(self.debug_type(DebugType::Array { element: element?, bounds: object.shape.constant_bounds()? }))
            }
        }
    }

    /// A polymorphic object is shown as of its declared type.
    fn element_debug_type(&mut self, ty: Type, length: Option<i64>) -> Option<DebugTypeId> {
        let size = layout::element_size(self.program, ty, length.unwrap_or(0));
        let (name, encoding) = match ty {
            Type::Integer(_) => ("integer", Encoding::Signed),
            Type::Unsigned(_) => ("unsigned", Encoding::Unsigned),
            Type::Real(_) => ("real", Encoding::Float),
            Type::Complex(_) => ("complex", Encoding::Complex),
            Type::Logical(_) => ("logical", Encoding::Boolean),
            Type::Character(kind) => {
                return length.map(|_| self.debug_type(DebugType::String { kind, size: Some(size) }));
            }
            Type::Derived(id) | Type::Class(id) => return Some(self.structure_debug_type(id, size)),
            Type::Unlimited | Type::Assumed | Type::Procedure => return None,
        };
        Some(self.debug_type(DebugType::Basic { name: format!("{name}(kind={})", ty.kind()?), size, encoding }))
    }

    fn structure_debug_type(&mut self, id: hir::TypeId, size: u64) -> DebugTypeId {
        if let Some(&ty) = self.types.debug_structures.get(&id) {
            return ty;
        }
        let (program, name) = (self.program, &self.program.types[id].name);
        // It is registered first, since a member may lead back to it.
        let ty = self.module.debug_types.push(DebugType::Structure { name: name.clone(), size, members: Vec::new() });
        self.types.debug_structures.insert(id, ty);
        let components = program.types[id].components.iter().zip(&layout::of_type(program, id).offsets);
        let members =
            components.filter_map(|(it, &offset)| Some((it.name.clone(), offset, self.stored_debug_type(&it.object)?)));
        let members = members.collect();
        self.module.debug_types[ty] = DebugType::Structure { name: name.clone(), size, members };
        ty
    }
}
