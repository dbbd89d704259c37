//! Pointer assignment (F2018 10.2.2).

use hir::{Attributes, ExprKind, PointerBounds, Type};
use ir::{Expr, Relation};

use crate::Lowerer;
use crate::descriptor::Holder;
use crate::view::{Operand, View};

impl<'a> Lowerer<'a> {
    /// The storage of a pointer or allocatable, pinned.
    pub fn holder(&mut self, expr: &'a hir::Expr) -> Holder<'a> {
        let Operand::Holder(holder) = self.operand(expr) else { unreachable!("it is a pointer or allocatable") };
        self.pin_holder(*holder)
    }

    /// `NULL()`, as a disassociated pointer.
    pub fn null(&mut self, expr: &hir::Expr) -> Holder<'a> {
        let absent = self.absent();
        Holder::new(self.unknown_place(absent), self.indirect_object(expr.ty, expr.rank(), Attributes::POINTER), None)
    }

    pub fn point(&mut self, pointer: &Holder<'a>, bounds: &'a PointerBounds, target: &'a hir::Expr) {
        if target.kind == ExprKind::Null {
            return self.nullify(pointer);
        }
        if pointer.object.ty == Type::Procedure {
            let address = self.scalar(target);
            return self.store(pointer.base_field(), address);
        }
        let mut view = self.view(target);
        self.check_pointer_length(pointer, &view);
        match bounds {
            PointerBounds::OfTarget => {}
            PointerBounds::Lower(lowers) => {
                view.dimensions
                    .iter_mut()
                    .zip(lowers)
                    .for_each(|(dimension, lower)| dimension.lower = self.held_index(lower));
            }
            PointerBounds::Remapped(pairs) => {
                let bounds = pairs.iter().map(|(lower, upper)| self.bounds(lower, upper)).collect();
                let available = view.count();
                view = self.remapped(&view, bounds);
                let message = "Target of rank remapping is too small ({} < {})";
                self.when(Expr::index(-1).less(available.clone()), |this| {
                    this.check_bound(available, Relation::GreaterEqual, view.count(), message)
                });
            }
        }
        self.associate(pointer, &view);
    }

    /// The elements of a vector or of a contiguous array, with these lower bounds and extents.
    fn remapped(&mut self, view: &View<'a>, bounds: Vec<(Expr, Expr)>) -> View<'a> {
        let mut stride = if view.rank() == 1 { view.stride(0) } else { view.element.size.clone() };
        let mut remapped = View { is_contiguous: false, ..view.first() };
        for (lower, extent) in bounds {
            stride = self.hold(stride);
            remapped.add_dimension(lower, extent.clone(), stride.clone());
            stride = stride * extent;
        }
        remapped
    }
}
