//! Assignment to a whole allocatable variable, which takes the shape, length and type of the value (F2018 10.2.1.3).

use hir::{ExprKind, layout};
use ir::array::{Purpose, Reallocation};
use ir::{Expr, Stmt};

use crate::Lowerer;
use crate::array::Array;
use crate::descriptor::Holder;
use crate::emit::all;
use crate::masked::{Target, Value};
use crate::view::{Element, View, fits_register};

/// The lower bounds of `expr`, whose value is `array`: 1, unless it is a whole array.
pub fn lower_bounds(expr: &hir::Expr, array: &Array) -> Vec<Expr> {
    match array.stored() {
        Some(view) if !matches!(expr.kind, ExprKind::Call(_) | ExprKind::Intrinsic(..)) => {
            let lower = |(lower, extent): (Expr, Expr)| {
                if lower == Expr::ONE { lower } else { extent.equals(Expr::ZERO).select(Expr::ONE, lower) }
            };
            view.lower_bounds().into_iter().zip(view.shape()).map(lower).collect()
        }
        _ => vec![Expr::ONE; array.rank()],
    }
}

/// The value as it was written, before it was converted to the type of what it is given to.
pub fn unconverted(expr: &hir::Expr) -> &hir::Expr {
    if let ExprKind::Convert(operand) = &expr.kind { operand } else { expr }
}

impl<'a> Lowerer<'a> {
    /// The value of `expr`, and the lower bounds that a variable takes from it.
    pub fn array_with_bounds(&mut self, expr: &'a hir::Expr) -> (Array<'a>, Vec<Expr>) {
        let written = unconverted(expr);
        let is_whole =
            written.rank() > 0 && written.base_variable().is_some() && self.program.whole_object(written).is_some();
        if std::ptr::eq(written, expr) || !is_whole {
            let array = self.array(expr);
            let lowers = lower_bounds(expr, &array);
            return (array, lowers);
        }
        let whole = self.data_view(written);
        let lowers = lower_bounds(written, &whole.clone().into());
        (self.substituting([(written, whole.into())], |this| this.array(expr)), lowers)
    }

    pub fn assign_allocatable(&mut self, holder: &Holder<'a>, value: &'a hir::Expr) {
        let traits = self.traits(holder.object.ty);
        let is_allocation = matches!(value.kind, ExprKind::Call(_))
            && self.program.whole_object(value).is_some_and(hir::Object::is_allocatable);
        if value.rank() > 0 && !traits.has_finals && !traits.has_defined_assignment && !is_allocation {
            return self.assign_array(Target::Allocatable(holder.clone()), Value::Expr(value));
        }
        let (array, lowers) = self.array_with_bounds(value);
        self.assign_evaluated(holder, array, lowers);
    }

    pub fn assign_evaluated(&mut self, holder: &Holder<'a>, mut value: Array<'a>, mut lowers: Vec<Expr>) {
        let object = holder.object;
        if value.rank() < object.rank() {
            self.fatal_if(!holder.is_set(), "Assignment of scalar to unallocated array", &[]);
            let current = self.open_pinned(holder);
            (value, lowers) = (value.broadcast(&current.shape()), current.lower_bounds());
        }
        let traits = self.traits(object.ty);
        let is_plain = !object.ty.is_polymorphic() && !traits.needs_destruction();
        if traits.has_defined_assignment && !object.ty.is_polymorphic() {
            let value: Array = self.copy_of(&value, Purpose::Elements).into();
            let fits = self.fits(holder, &value);
            let replace = |this: &mut Self| {
                this.deallocate_if_set(holder);
                let fresh = this.allocate_like(holder, &value, lowers);
                this.initialize(&fresh);
            };
            let finalize = |this: &mut Self| {
                let current = this.open(holder);
                this.when(Expr::bool(traits.is_finalizable), |this| this.destroy(&current));
            };
            self.either(fits, finalize, replace);
            let target = self.open_pinned(holder);
            self.each(&target.shape(), |this, indices| {
                let (to, from) = (this.element_of(&target, indices), this.view_at(&value, indices));
                this.assign_by_components(&to, &from);
            });
        } else if is_plain && object.rank() == 0 && value.stored().is_none_or(|view| view.owner.is_none()) {
            self.assign_plain_scalar(holder, &value);
        } else {
            let fresh = self.own_allocation(holder, &value);
            self.install(holder, fresh, lowers);
        }
    }

    /// The old storage is kept if it fits, and otherwise lives until the value has been read.
    fn assign_plain_scalar(&mut self, holder: &Holder<'a>, value: &Array<'a>) {
        let operand = self.at(value, &[]);
        let fits = self.fits(holder, value);
        let store = |this: &mut Self, target: View<'a>| this.initialize_element(&target, operand.clone(), value.ty());
        let keep = |this: &mut Self| {
            let current = this.open(holder);
            store(this, current);
        };
        self.either(fits, keep, |this| {
            let old = this.open_pinned(holder);
            let fresh = this.allocate_like(holder, value, Vec::new());
            store(this, fresh);
            if !fits_register(holder.object.ty) {
                this.free(&old.place);
            }
        });
    }

    /// What the elements of the variable will be, once it has been given this value.
    fn element_for(&mut self, holder: &Holder<'a>, value: &Element) -> Element {
        match (holder.object.ty, &holder.length) {
            (ty, _) if ty.is_polymorphic() => {
                Element { ty, size: value.size.clone(), table: Some(self.dynamic_type(value)) }
            }
            (ty, Some(length)) => Element::string(ty, length.clone()),
            (ty, None) if layout::has_deferred_length(holder.object) => Element { ty, ..value.clone() },
            (ty, None) if ty.is_character() => self.open(holder).element,
            (ty, None) => self.plain_element(ty),
        }
    }

    /// Whether the variable is allocated with the shape, length and dynamic type of the value.
    fn fits(&mut self, holder: &Holder<'a>, value: &Array<'a>) -> Expr {
        let (current, wanted) = (self.open(holder), self.element_for(holder, &value.element));
        let pairs = current.shape().into_iter().zip(value.shape.clone());
        let pairs = pairs.chain([(current.element.size, wanted.size)]).chain(current.element.table.zip(wanted.table));
        holder.is_set().and(all(pairs.filter(|(have, want)| have != want).map(|(have, want)| have.equals(want))))
    }

    /// Allocates the variable to take this value. It gives the elements none.
    pub fn allocate_like(&mut self, holder: &Holder<'a>, value: &Array<'a>, lowers: Vec<Expr>) -> View<'a> {
        let element = self.element_for(holder, &value.element);
        self.allocate_storage(holder, element, lowers.into_iter().zip(value.shape.clone()).collect())
    }

    /// The value in storage from the heap, which the caller then owns. A function's result is taken as it is.
    fn own_allocation(&mut self, holder: &Holder<'a>, value: &Array<'a>) -> View<'a> {
        let mut element = self.element_for(holder, &value.element);
        if let Some(view) = value.stored().filter(|view| view.element.size == element.size)
            && view
                .owner
                .as_ref()
                .is_some_and(|owner| owner.is_allocation && !owner.finalizes && self.cancel(&owner.cleanup))
        {
            return View { element, owner: None, ..view.clone() };
        }
        self.hold_in_place(&mut element.size);
        let address = self.heap(value.count() * element.size.clone());
        let place = self.fresh_place(address);
        let fresh = self.shaped(place.clone(), element.clone(), &value.shape);
        let as_value =
            if value.element.table.is_none() && element.table.is_some() { value.element.clone() } else { element };
        let filled = self.shaped(place, as_value, &value.shape);
        self.initialize_from(&filled, value);
        fresh
    }

    /// Replaces the variable's value by an allocation. If the old one fits, its bounds stay, and so does its storage
    /// where a pointer might lead to it.
    fn install(&mut self, holder: &Holder<'a>, mut fresh: View<'a>, lowers: Vec<Expr>) {
        let fits = self.fits(holder, &fresh.clone().into());
        let fits = self.hold(fits);
        let current = self.open_pinned(holder);
        for ((dimension, kept), lower) in fresh.dimensions.iter_mut().zip(current.lower_bounds()).zip(lowers) {
            dimension.lower = self.hold(fits.clone().select(kept, lower));
        }
        let is_target = self.function.body.objects[holder.place.object].is_target;
        let overwrite = |this: &mut Self| {
            this.destroy(&current);
            this.copy_bytes(current.place.clone(), fresh.place.clone(), current.bytes());
            this.free(&fresh.place);
            this.emit(Stmt::Transfer(current.address()));
        };
        self.either(fits.and(Expr::bool(is_target)), overwrite, |this| {
            this.deallocate_if_set(holder);
            this.emit(Stmt::Transfer(fresh.address()));
            this.associate(holder, &fresh);
        });
    }

    /// Prepares the target of an array assignment.
    pub fn reallocation(&mut self, holder: &Holder<'a>, value: &Array<'a>, lowers: Vec<Expr>) -> Reallocation {
        let has_allocations = self.traits(holder.object.ty).has_allocations;
        let (test, (fits, old)) = self.capture(|this| {
            let mut old = this.open(holder);
            if has_allocations {
                old = this.pin(old);
            }
            this.hold_in_place(&mut old.place.base);
            (this.fits(holder, value), old)
        });
        let allocate = self.nested(|this| {
            let fresh = this.allocate_like(holder, value, lowers);
            if has_allocations {
                this.fill_bytes(fresh.place.clone(), 0, fresh.bytes());
            }
        });
        let release = self.nested(|this| {
            this.when(old.place.base.clone().differs(Expr::NULL), |this| this.release(&old));
            this.free(&old.place);
        });
        Reallocation { test, is_needed: !fits, allocate, release }
    }
}
