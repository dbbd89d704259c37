//! ALLOCATE and DEALLOCATE (F2018 9.7).

use abi::descriptor as field;
use hir::{Allocate, Allocation, Length, Model, Status, Type};
use ir::array::Purpose;
use ir::{Expr, Place, Relation, Stmt, Ty};

use crate::Lowerer;
use crate::array::Array;
use crate::descriptor::Holder;
use crate::emit::{int, libc};
use crate::real::real;
use crate::view::{Element, View};

/// gfortran's values of STAT=.
const NOT_ALLOCATED: i128 = 1;
const ALREADY_ALLOCATED: i128 = 5014;
const NO_MEMORY: i128 = 5020;

/// The outcome of a statement that has STAT=.
pub struct Outcome<'a> {
    status: &'a Status,
    code: Option<Place>,
}

impl<'a> Lowerer<'a> {
    /// Runs a statement, and then sets its STAT= variable.
    pub fn with_status(&mut self, status: &'a Status, build: impl FnOnce(&mut Self, &Outcome<'a>)) {
        let outcome = Outcome { status, code: status.stat.as_ref().map(|_| self.cell(int(0))) };
        build(self, &outcome);
        if let Some(code) = outcome.code {
            self.set(status.stat.as_ref(), code.load());
        }
    }

    /// Records an error, or without STAT= ends the program.
    pub fn fail(&mut self, outcome: &Outcome<'a>, code: i128, message: &str) {
        let Some(place) = outcome.code.clone() else { return self.fatal(message, &[]) };
        self.store(place, int(code));
        if let Some(variable) = &outcome.status.message {
            self.when(self.is_present(variable), |this| {
                let (variable, text) = (this.view(variable), this.text_view(message.as_bytes()));
                this.store_string(&variable, &text);
            });
        }
    }

    /// Makes the holder lead to new storage with no value. The program ends if there is none to be had.
    pub fn allocate_storage(
        &mut self,
        holder: &Holder<'a>,
        mut element: Element,
        bounds: Vec<(Expr, Expr)>,
    ) -> View<'a> {
        self.hold_in_place(&mut element.size);
        let address = self.heap(Expr::product(bounds.iter().map(|(_, extent)| extent)) * element.size.clone());
        self.hold_allocation(holder, address, element, bounds)
    }

    fn hold_allocation(
        &mut self,
        holder: &Holder<'a>,
        address: Expr,
        element: Element,
        bounds: Vec<(Expr, Expr)>,
    ) -> View<'a> {
        let place = Place { base: address, indices: Vec::new(), ..self.open(holder).place };
        let view = self.laid_out(place, element, bounds);
        self.associate(holder, &view);
        view
    }

    pub fn allocate(&mut self, allocate: &'a Allocate) {
        let model = match &allocate.model {
            Model::Source(expr) | Model::Mold(expr) => {
                let (array, lowers) = match allocate.model {
                    Model::Mold(_) => self.tolerating_unset(|this| this.array_with_bounds(expr)),
                    _ => self.array_with_bounds(expr),
                };
                let is_reused = allocate.allocations.len() > 1 && matches!(allocate.model, Model::Source(_));
                Some((if is_reused { self.shared(array, Purpose::Argument) } else { array }, lowers))
            }
            Model::Declared | Model::Type(_) => None,
        };
        self.with_status(&allocate.status, |this, outcome| {
            for allocation in &allocate.allocations {
                this.scoped(|this| this.allocate_one(allocate, allocation, model.as_ref(), outcome));
            }
        });
    }

    fn allocate_one(
        &mut self,
        allocate: &'a Allocate,
        allocation: &'a Allocation,
        model: Option<&(Array<'a>, Vec<Expr>)>,
        outcome: &Outcome<'a>,
    ) {
        let holder = self.holder(&allocation.object);
        let bounds: Vec<_> = match model {
            Some((array, lowers)) if allocation.bounds.is_empty() => {
                lowers.iter().cloned().zip(array.shape.clone()).collect()
            }
            _ => allocation.bounds.iter().map(|(lower, upper)| self.bounds(lower, upper)).collect(),
        };
        let cobound = |(lower, upper): &'a (_, Option<_>)| match upper {
            Some(upper) => self.bounds(lower, upper),
            None => (self.held_index(lower), Expr::ONE),
        };
        let cobounds: Vec<_> = allocation.cobounds.iter().map(cobound).collect();
        // The element as its own type has it, and as the holder does.
        let mut exact = self.allocated_element(&holder, &allocate.model, model.map(|(array, _)| array));
        self.hold_in_place(&mut exact.size);
        let bytes = self.checked_size(&exact, &bounds);

        let done = self.new_label();
        if holder.object.is_allocatable() {
            self.when(holder.is_set(), |this| {
                let name = this.object_name(holder.place.object);
                let message = match outcome.code {
                    Some(_) => "Attempt to allocate an allocated object".to_owned(),
                    None => format!("Attempting to allocate already allocated variable '{name}'"),
                };
                this.fail(outcome, ALREADY_ALLOCATED, &message);
                this.emit(Stmt::Goto(done));
            });
        }
        let allocator = if holder.object.rank() > 0 { abi::entry::ARRAY_ALLOCATE } else { libc::MALLOC };
        let address = self.runtime(allocator, [bytes.clone()]);
        self.when(address.clone().equals(Expr::NULL), |this| {
            if outcome.code.is_none() {
                return this.out_of_memory(bytes);
            }
            this.fail(outcome, NO_MEMORY, "Insufficient virtual memory");
            this.emit(Stmt::Goto(done));
        });
        self.scoped(|this| {
            let view = this.hold_allocation(&holder, address, exact, bounds);
            for (index, (lower, extent)) in cobounds.into_iter().enumerate() {
                this.store(holder.cobound_field(index, field::LOWER), lower);
                this.store(holder.cobound_field(index, field::EXTENT), extent);
            }
            this.first_value(&holder, &view, &allocate.model, model.map(|(array, _)| array));
        });
        self.emit(Stmt::Label(done));
    }

    fn allocated_element(&mut self, holder: &Holder<'a>, model: &'a Model, array: Option<&Array<'a>>) -> Element {
        let ty = holder.object.ty;
        match (model, array) {
            _ if holder.length.is_some() => Element::string(ty, holder.length.clone().unwrap_or(Expr::ZERO)),
            (_, Some(array)) if ty.is_polymorphic() || hir::layout::has_deferred_length(holder.object) => {
                array.element.clone()
            }
            (Model::Type(hir::TypeSpec { ty, lengths }), _) => match lengths.first() {
                Some(Length::Specified(length)) if ty.is_character() => {
                    Element::string(*ty, self.index(length).max(Expr::ZERO))
                }
                _ if ty.is_character() => self.open(holder).element,
                _ => self.plain_element(*ty),
            },
            _ if ty.is_character() => self.open(holder).element,
            _ => self.plain_element(ty),
        }
    }

    /// The bytes to ask for: at least one, and more than there can be if the product overflows.
    fn checked_size(&mut self, element: &Element, bounds: &[(Expr, Expr)]) -> Expr {
        let factors: Vec<_> = bounds.iter().map(|(_, extent)| extent.clone()).chain([element.size.clone()]).collect();
        let bytes = Expr::product(&factors).max(Expr::ONE);
        let exact = factors.iter().try_fold(1_i128, |product, factor| product.checked_mul(factor.as_int()?));
        if bounds.is_empty() || exact.is_some_and(|bytes| bytes <= i64::MAX.into()) {
            return self.hold(bytes);
        }
        let estimate = factors.into_iter().map(|factor| self.convert(Ty::Real(8), factor)).reduce(|a, b| a * b);
        let fits = estimate.expect("there is a factor").less(real(i64::MAX as f64 / 2.0, 8));
        self.hold(fits.select(bytes, Expr::index(i64::MAX)))
    }

    fn first_value(&mut self, holder: &Holder<'a>, view: &View<'a>, model: &'a Model, array: Option<&Array<'a>>) {
        if let (Model::Source(expr), Some(source)) = (model, array) {
            self.check_shape(expr, &source.shape, &view.shape());
            if view.ty().is_character() {
                let message = "Unequal character lengths ({}/{}) in ALLOCATE with SOURCE=";
                self.check_bound(view.length(), Relation::Equal, source.element.length(), message);
            }
            return self.initialize_from(view, source);
        }
        self.initialize(view);
        self.unset_allocation(holder.object, view);
        match (model, array) {
            (Model::Type(spec), _) if spec.ty.derived().is_some() => {
                // An asterisk stands for the dummy's own assumed value.
                let value = |(index, length): (usize, _)| {
                    self.stated_length(length).unwrap_or_else(|| holder.parameters[index].clone())
                };
                let parameters: Vec<_> = spec.lengths.iter().enumerate().map(value).collect();
                self.set_parameters(view, &parameters);
            }
            (_, Some(mold))
                if matches!(view.ty(), Type::Derived(_) | Type::Class(_)) && self.traits(view.ty()).has_parameters =>
            {
                let first = self.view_at(mold, &vec![Expr::ZERO; mold.rank()]);
                let parameters = self.parameters_of(&first);
                self.set_parameters(view, &parameters);
            }
            _ => self.set_parameters(view, &holder.parameters),
        }
    }

    pub fn deallocate_statement(&mut self, objects: &'a [hir::Expr], status: &'a Status) {
        self.with_status(status, |this, outcome| {
            for object in objects {
                let holder = this.holder(object);
                let message = match outcome.code {
                    Some(_) => "Attempt to deallocate an unallocated object".to_owned(),
                    None => format!("Attempt to DEALLOCATE unallocated '{}'", this.object_name(holder.place.object)),
                };
                this.either(
                    holder.is_set(),
                    |this| this.deallocate(&holder),
                    |this| this.fail(outcome, NOT_ALLOCATED, &message),
                );
            }
        });
    }
}
