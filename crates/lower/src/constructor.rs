//! Array and structure constructors (F2018 7.8, 7.5.10).

use hir::{ArrayConstructor, ExprKind, Item, PointerBounds, Type};
use ir::array::Purpose;
use ir::{Expr, Place};

use crate::Lowerer;
use crate::array::{Array, ravel};
use crate::emit::libc;
use crate::view::{Element, Operand, Owner, View, fits_register};

/// Where the values of a constructor go while it is not known how many there are, or how long.
struct Growing {
    base: Place,
    capacity: Place,
    /// The size of an element, which is that of the first value if nothing else gives it.
    element_size: Place,
}

enum Storage<'a> {
    Fixed(View<'a>),
    Growing(Growing),
}

struct Filling<'a> {
    ty: Type,
    count: Place,
    storage: Storage<'a>,
    takes_first_size: bool,
}

impl<'a> Lowerer<'a> {
    pub fn array_constructor(&mut self, expr: &'a hir::Expr, constructor: &'a ArrayConstructor) -> Array<'a> {
        let ty = expr.ty.declared();
        let element = match (&constructor.length, expr.length) {
            (Some(length), _) => {
                let length = self.held_index(length);
                if self.options.checks.bounds {
                    self.when(length.clone().less(Expr::ZERO), |this| {
                        this.warn_once("Negative character length treated as LEN = 0")
                    });
                }
                Some(Element::string(ty, self.hold(length.max(Expr::ZERO))))
            }
            (None, Some(length)) if !self.options.checks.bounds || expr.shape[0] == Some(0) => {
                Some(Element::string(ty, Expr::index(length)))
            }
            (None, _) => (!ty.is_character()).then(|| self.plain_element(ty)),
        };
        match &constructor.items[..] {
            [Item::Loop(control, items)] if fits_register(ty) => {
                if let [Item::Expr(value)] = &items[..]
                    && value.rank() == 0
                    && !self.is_impure(value)
                {
                    return self.tabulated(control, value);
                }
            }
            items if items.iter().all(|item| matches!(item, Item::Expr(_))) => {
                return self.listed(ty, element, items).into();
            }
            _ => {}
        }
        self.filled(ty, element, expr.shape[0], &constructor.items).into()
    }

    /// `[(value, i = first, last)]`
    fn tabulated(&mut self, control: &'a hir::Control, value: &'a hir::Expr) -> Array<'a> {
        let [first, step, count] = self.index_range(control);
        let array = Array::computed(self.plain_element(value.ty), vec![count], move |this, indices| {
            let index = this.hold(indices[0].clone() * step.clone() + first.clone());
            let binding = (control.variable, this.index_operand(control.variable, index));
            Operand::Scalar(this.with_bindings([binding], |this| this.scalar(value)))
        });
        self.shared(array, Purpose::Constructor)
    }

    /// With no implied DO, the size is known once the values have been evaluated.
    fn listed(&mut self, ty: Type, element: Option<Element>, items: &'a [Item]) -> View<'a> {
        let mut values = Vec::new();
        let mut count = Expr::ZERO;
        for item in items {
            let Item::Expr(value) = item else { unreachable!("there is no implied DO") };
            let value = self.array(value);
            values.push((count.clone(), value.clone()));
            count = self.hold(count + value.count());
        }
        let first =
            || values.first().map_or_else(|| Element::string(ty, Expr::ZERO), |(_, value)| value.element.clone());
        if element.is_none() {
            values.iter().for_each(|(_, value)| self.check_item_length(first().size, value));
        }
        let result = self.temporary(element.unwrap_or_else(first), &[count], Purpose::Constructor);
        for (start, value) in values {
            self.place_values(&result, start, &value);
        }
        self.owning(result)
    }

    /// With no type specification, the strings in a constructor have one length.
    fn check_item_length(&mut self, size: Expr, item: &Array<'a>) {
        if item.ty().is_character() {
            let length = Element { size, ..item.element.clone() }.length();
            let message = "Different CHARACTER lengths ({}/{}) in array constructor";
            self.check_bound(length, ir::Relation::Equal, item.element.length(), message);
        }
    }

    fn place_values(&mut self, vector: &View<'a>, start: Expr, values: &Array<'a>) {
        if values.rank() == 0 {
            let element = self.element_of(vector, &[start]);
            return self.initialize_from(&element, values);
        }
        self.each(&values.shape, |this, indices| {
            let element = this.element_of(vector, &[ravel(indices, &values.shape) + start]);
            let value = this.at(values, indices);
            this.initialize_element(&element, value, values.ty());
        });
    }

    fn filled(&mut self, ty: Type, element: Option<Element>, count: Option<i64>, items: &'a [Item]) -> View<'a> {
        let takes_first_size = element.is_none();
        let storage = match (element, count) {
            (Some(element), Some(count)) => {
                Storage::Fixed(self.temporary(element, &[Expr::index(count)], Purpose::Constructor))
            }
            (element, _) => Storage::Growing(Growing {
                base: {
                    let base = self.heap(Expr::ONE);
                    self.cell(base)
                },
                capacity: self.cell(Expr::ZERO),
                element_size: self.cell(element.map_or(Expr::ZERO, |element| element.size)),
            }),
        };
        let filling = Filling { ty, count: self.cell(Expr::ZERO), storage, takes_first_size };
        self.fill(&filling, items);
        let result = self.filled_so_far(&filling);
        if let Storage::Fixed(_) = filling.storage {
            return self.owning(result);
        }
        let owned = result.clone();
        let cleanup = self.defer(move |this| {
            this.release(&owned);
            this.free(&owned.place);
        });
        View { owner: Some(Owner { cleanup, is_allocation: true, finalizes: false }), ..result }
    }

    fn filled_so_far(&mut self, filling: &Filling<'a>) -> View<'a> {
        let growing = match &filling.storage {
            Storage::Fixed(view) => return view.clone(),
            Storage::Growing(growing) => growing,
        };
        let (base, count) = (self.hold(growing.base.clone().load()), self.hold(filling.count.clone().load()));
        let mut element = self.plain_element(filling.ty);
        if filling.ty.is_character() {
            element.size = self.hold(growing.element_size.clone().load());
        }

        let object = self.derived_object(ir::Origin::Allocation(growing.base.object), None, String::new);
        let place = Place { object, ..self.fresh_place(base) };
        self.shaped(place, element, &[count])
    }

    fn fill(&mut self, filling: &Filling<'a>, items: &'a [Item]) {
        for item in items {
            self.scoped(|this| match item {
                Item::Loop(control, items) => this.index_loop(control, |this| this.fill(filling, items)),
                Item::Expr(value) => {
                    let value = this.array(value);
                    let start = this.advance(&filling.count, value.count());
                    if let Storage::Growing(growing) = &filling.storage {
                        if filling.takes_first_size {
                            let size = &growing.element_size;
                            let is_first = growing.capacity.clone().load().equals(Expr::ZERO);
                            this.store(size.clone(), is_first.select(value.element.size.clone(), size.clone().load()));
                            this.check_item_length(size.clone().load(), &value);
                        }
                        this.grow(growing, filling.count.clone().load());
                    }
                    let vector = this.filled_so_far(filling);
                    this.place_values(&vector, start, &value);
                }
            });
        }
    }

    fn grow(&mut self, growing: &Growing, needed: Expr) {
        let Growing { base, capacity, element_size } = growing;
        self.when(capacity.clone().load().less(needed.clone()), |this| {
            this.store(capacity.clone(), needed * Expr::index(2) + Expr::index(16));
            let bytes = this.hold((capacity.clone().load() * element_size.clone().load()).max(Expr::ONE));
            let object = Some(this.derived_object(ir::Origin::Allocation(base.object), None, String::new));
            let old = ir::Argument { object, may_escape: true, ..ir::Argument::new(base.clone().load()) };
            let address = this.runtime_with(libc::REALLOC, vec![old, ir::Argument::new(bytes.clone())]);
            this.require_memory(&address, bytes);
            this.store(base.clone(), address);
        });
    }

    pub fn structure(&mut self, ty: Type, values: &'a [Option<hir::Expr>], lengths: &'a [hir::Expr]) -> View<'a> {
        let result = self.scalar_temporary(self.plain_element(ty));
        let has_parameters = self.traits(ty).has_parameters;
        if has_parameters {
            let parameters: Vec<_> = lengths.iter().map(|length| self.held_index(length)).collect();
            self.initialize(&result);
            self.set_parameters(&result, &parameters);
        }
        for (index, value) in values.iter().enumerate() {
            let value = value.as_ref().filter(|value| value.kind != ExprKind::Null && !value.depends_on_parameters());
            let component = match self.component(result.clone(), ty, index) {
                Operand::Holder(holder) if !holder.object.is_indirect() => self.open(&holder),
                Operand::View(view) => *view,
                Operand::Holder(holder) => {
                    self.clear(&holder);
                    match value {
                        Some(target) if holder.object.is_pointer() => {
                            self.point(&holder, &PointerBounds::OfTarget, target)
                        }
                        Some(value) => self.construct_allocatable(&holder, value),
                        None => {}
                    }
                    continue;
                }
                Operand::Scalar(_) => unreachable!("a component has storage"),
            };
            match value {
                Some(value) => {
                    let value = self.array(value);
                    self.when(Expr::bool(has_parameters), |this| this.release(&component));
                    self.initialize_from(&component, &value);
                }
                None if has_parameters => {}
                None => self.initialize(&component),
            }
        }
        self.owning(result)
    }

    /// An allocatable value that is not allocated leaves the component unallocated.
    fn construct_allocatable(&mut self, component: &crate::descriptor::Holder<'a>, value: &'a hir::Expr) {
        let written = crate::reallocate::unconverted(value);
        let fill = |this: &mut Self| {
            let (array, lowers) = this.array_with_bounds(value);
            let mut storage = this.allocate_like(component, &array, lowers);
            if array.element.table.is_none() && storage.element.table.is_some() {
                storage = storage.retyped(array.element.clone());
            }
            this.initialize_from(&storage, &array);
        };
        if written.base_variable().is_none()
            || !self.program.whole_object(written).is_some_and(hir::Object::is_allocatable)
        {
            return fill(self);
        }
        let source = self.holder(written);
        self.when(source.is_set(), |this| this.substituting([(written, source.into())], fill));
    }
}
