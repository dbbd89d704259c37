//! Array assignment, WHERE and FORALL, as trees for the scheduler (F2018 10.2.3, 10.2.4).

use hir::{Assignment, Attributes, Masked, Type, layout};
use ir::array::{CustomStore, Node, Purpose, Reference, Region, Rule, Store};
use ir::{Block, Expr, Place, Stmt, ValueId};
use source::Span;

use crate::Lowerer;
use crate::array::{Array, Source, may_trap};
use crate::assign::sides;
use crate::descriptor::Holder;
use crate::view::{Operand, View, fits_register, storage_ty};

/// The left side of an array assignment.
pub enum Target<'a> {
    Expr(&'a hir::Expr),
    View(View<'a>),
    /// It is allocated afresh if it has to be.
    Allocatable(Holder<'a>),
}

pub enum Value<'a> {
    Expr(&'a hir::Expr),
    Array(Array<'a>),
}

/// One side of an assignment, with its element as the store sees it.
struct Side<'a> {
    region: Region,
    /// Stand for the results of the region's rule.
    parameters: Vec<ValueId>,
    element: Operand<'a>,
}

impl<'a> Lowerer<'a> {
    pub fn assign_array(&mut self, target: Target<'a>, value: Value<'a>) {
        let node = self.intrinsic_node(target, value, self.span);
        self.emit(Stmt::Assign(Box::new(node)));
    }

    pub fn node(&mut self, assignment: &'a Assignment, span: Span) -> Node {
        self.span = span;
        match assignment {
            Assignment::Intrinsic { target, value }
                if !self.function.is_under_where && self.is_reallocated(target, value) =>
            {
                self.reallocating_node(target, value, span)
            }
            Assignment::Intrinsic { target, value } => {
                self.intrinsic_node(Target::Expr(target), Value::Expr(value), span)
            }
            Assignment::Defined(call) => self.defined_node(call, span),
            Assignment::Pointer { pointer, bounds, target } => self.pointer_node(pointer, bounds, target, span),
            Assignment::Where { mask, then, otherwise } => {
                let mask = self.mask_region(mask);
                let outer = std::mem::replace(&mut self.function.is_under_where, true);
                let (then, otherwise) = (self.nodes(then), self.nodes(otherwise));
                self.function.is_under_where = outer;
                Node::Mask { mask, then, otherwise, span }
            }
            Assignment::Forall { header, body } => self.forall(header, body, span),
        }
    }

    fn nodes(&mut self, body: &'a [Masked]) -> Vec<Node> {
        body.iter().map(|masked| self.node(&masked.assignment, masked.span)).collect()
    }

    fn region<T>(&mut self, build: impl FnOnce(&mut Self) -> (Rule, T)) -> (Region, T) {
        self.open_scope();
        let (setup, (rule, result)) = self.capture(build);
        let (cleanup, ()) = self.capture(Self::close_scope);
        (Region { setup, rule, cleanup }, result)
    }

    /// A scalar is evaluated where its element is asked for, so that a FORALL has it in its loop's body.
    pub fn lazy_array(&mut self, expr: &'a hir::Expr) -> Array<'a> {
        if expr.rank() > 0 || !fits_register(expr.ty) {
            return self.array(expr);
        }
        Array::computed(self.plain_element(expr.ty), Vec::new(), |this, _| this.operand(expr))
    }

    fn mask_region(&mut self, mask: &'a hir::Expr) -> Region {
        let build = |this: &mut Self| {
            let mask = this.lazy_array(mask);
            (this.rule(&mask.shape, |this, indices| vec![this.scalar_at(&mask, indices)]), ())
        };
        self.region(build).0
    }

    fn forall(&mut self, header: &'a hir::Concurrent, body: &'a [Masked], span: Span) -> Node {
        let ranges = |this: &mut Self, _: &[Expr]| {
            header.controls.iter().flat_map(|control| this.index_range(control)).collect()
        };
        let (bounds, ()) = self.region(|this| (this.rule(&[], ranges), ()));
        let indices: Vec<_> = header.controls.iter().map(|_| self.new_value(ir::INDEX)).collect();
        let bind = |(control, &index): (&hir::Control, &ValueId)| {
            (control.variable, self.index_operand(control.variable, index.into()))
        };
        let bindings: Vec<_> = header.controls.iter().zip(&indices).map(bind).collect();
        let body = self.with_bindings(bindings, |this| match &header.mask {
            Some(mask) => {
                vec![Node::Mask { mask: this.mask_region(mask), then: this.nodes(body), otherwise: Vec::new(), span }]
            }
            None => this.nodes(body),
        });
        Node::Forall { indices, bounds, body, span }
    }

    /// A region whose rule gives all that the store needs to know of each element.
    fn side<T>(&mut self, build: impl FnOnce(&mut Self) -> (Array<'a>, T), is_by_value: bool) -> (Side<'a>, T) {
        let (region, (parameters, element, result)) = self.region(|this| {
            let (array, result) = build(this);
            let scratch = (!is_by_value && matches!(array.source, Source::Computed(_)) && !fits_register(array.ty()))
                .then(|| this.scratch_element(&array));
            let mut seen = None;
            let rule = this.rule(&array.shape, |this, indices| {
                let mut element = this.at(&array, indices);
                if is_by_value {
                    this.check_read_of(&element);
                    element = Operand::Scalar(match element {
                        Operand::View(view) => view.place.load(),
                        element => {
                            let value = this.scalar_of(element);
                            this.convert(storage_ty(array.ty()), value)
                        }
                    });
                } else if let (Some(scratch), true) = (scratch, this.has_cleanup()) {
                    this.release(&scratch);
                    this.initialize_element(&scratch, element, array.ty());
                    element = scratch.into();
                }
                let (results, parameters, element) = this.parameterize(element);
                seen = Some((parameters, element));
                results
            });
            let (parameters, element) = seen.expect("the rule was built");
            (rule, (parameters, element, result))
        });
        (Side { region, parameters, element }, result)
    }

    /// Keeps one computed element after the temporaries that it was made from are gone.
    fn scratch_element(&mut self, array: &Array<'a>) -> View<'a> {
        let scratch = self.scalar_temporary(array.element.clone());
        if self.traits(array.ty()).has_allocations {
            self.fill_bytes(scratch.place.clone(), 0, scratch.bytes());
        }
        View { owner: None, ..self.owning(scratch) }
    }

    /// Splits an operand into results, parameters that stand for them, and the operand in terms of those. For one in
    /// memory the first two are its address and its size.
    fn parameterize(&mut self, operand: Operand<'a>) -> (Vec<Expr>, Vec<ValueId>, Operand<'a>) {
        let (mut results, mut parameters) = (Vec::new(), Vec::new());
        let mut pass = |this: &mut Self, expr: &mut Expr, is_required: bool| {
            if is_required || !matches!(expr, Expr::Int(..) | Expr::Global(_)) {
                parameters.push(this.new_value(this.type_of(expr)));
                results.push(expr.clone());
                if !matches!(expr, Expr::Int(..)) {
                    *expr = parameters[parameters.len() - 1].into();
                }
            }
        };
        let operand = match operand {
            Operand::Scalar(mut value) => {
                pass(self, &mut value, true);
                Operand::Scalar(value)
            }
            Operand::Holder(mut holder) => {
                let mut address = holder.place.clone().address();
                pass(self, &mut address, true);
                pass(self, &mut Expr::size(layout::holder_size(holder.object)), true);
                holder.length.iter_mut().for_each(|length| pass(self, length, false));
                Holder::new(self.unknown_place(address), holder.object, holder.length).into()
            }
            Operand::View(view) => {
                let (mut address, mut element) = (view.address(), view.element.clone());
                if !view.is_scalar() {
                    // The store reaches more than the element that the indices name.
                    address = Place::new(view.place.object, address, view.place.ty, view.place.content).address();
                }
                pass(self, &mut address, true);
                pass(self, &mut element.size, true);
                element.table.iter_mut().for_each(|table| pass(self, table, false));
                let mut seen = View::scalar(self.unknown_place(address), element);
                for (index, dimension) in view.dimensions.iter().enumerate() {
                    let mut parts = [dimension.lower.clone(), dimension.extent.clone(), view.stride(index)];
                    parts.iter_mut().for_each(|part| pass(self, part, false));
                    let [lower, extent, stride] = parts;
                    seen.add_dimension(lower, extent, stride);
                }
                View { is_contiguous: view.is_contiguous, ..seen }.into()
            }
        };
        (results, parameters, operand)
    }

    /// The elements of a value, with the shape of `target` if it is a scalar.
    fn conforming(&mut self, value: &'a hir::Expr, target: Option<&'a hir::Expr>) -> Array<'a> {
        match target.filter(|target| target.rank() > value.rank()) {
            Some(target) => {
                let is_lazy = self.function.is_under_where && may_trap(value);
                let value = if is_lazy { self.lazy_array(value) } else { self.array(value) };
                let shape = self.view(target).shape();
                value.broadcast(&shape)
            }
            None => self.lazy_array(value),
        }
    }

    fn intrinsic_node(&mut self, target: Target<'a>, value: Value<'a>, span: Span) -> Node {
        let (ty, target_expr) = match &target {
            Target::Expr(expr) => (expr.ty, Some(*expr)),
            Target::View(view) => (view.ty(), None),
            Target::Allocatable(holder) => (holder.object.ty, None),
        };
        let is_allocatable = matches!(target, Target::Allocatable(_));
        let evaluate = |this: &mut Self| {
            let expr = if let Value::Expr(expr) = value { Some(expr) } else { None };
            let (array, lowers) = match value {
                Value::Array(array) => (array.clone(), vec![Expr::ONE; array.rank()]),
                Value::Expr(expr) if is_allocatable => this.array_with_bounds(expr),
                Value::Expr(expr) => (this.conforming(expr, target_expr), Vec::new()),
            };
            if let Some(target) =
                target_expr.filter(|target| this.options.checks.bounds && target.rank() > 0 && !this.is_impure(target))
            {
                let shape = this.data_view(target).shape();
                this.check_target_shape(target, &shape, expr, &array.shape);
            }
            (array.clone(), (array, lowers))
        };
        let (value, (array, lowers)) = self.side(evaluate, fits_register(ty));
        let reallocation = match &target {
            Target::Allocatable(holder) => Some(self.reallocation(holder, &array, lowers)),
            Target::Expr(_) | Target::View(_) => None,
        };
        let locate = |this: &mut Self| {
            let array = match target {
                Target::Expr(expr) => this.lazy_array(expr),
                Target::View(view) => view.into(),
                Target::Allocatable(holder) => this.open_pinned(&holder).into(),
            };
            (array, ())
        };
        if fits_register(ty) {
            let (target, ()) = self.region(|this| {
                let (array, ()) = locate(this);
                (this.rule(&array.shape, |this, indices| vec![this.view_at(&array, indices).address()]), ())
            });
            return Node::Assign(ir::array::Assignment {
                value: value.region,
                target,
                store: Store::Plain,
                reallocation,
                span,
            });
        }
        let (target, ()) = self.side(locate, false);
        let store = |this: &mut Self, target, value| {
            let (target, value) = (this.view_of(target, ty), this.view_of(value, array.ty()));
            this.assign_element(&target, value);
        };
        Node::Assign(ir::array::Assignment { reallocation, ..self.custom(target, value, store, Order::Any, span) })
    }

    fn custom(
        &mut self,
        target: Side<'a>,
        value: Side<'a>,
        store: impl FnOnce(&mut Self, Operand<'a>, Operand<'a>),
        order: Order,
        span: Span,
    ) -> ir::array::Assignment {
        let reference = match &value.element {
            Operand::Scalar(_) => None,
            Operand::View(view) => Some(self.reference(|this| this.clone_in_place(view), |this| this.release(view))),
            Operand::Holder(holder) if holder.object.is_pointer() => {
                Some(Reference { clone: Block::new(), release: Block::new() })
            }
            Operand::Holder(holder) => {
                Some(self.reference(|this| this.clone_allocation(holder), |this| this.release_if_set(holder)))
            }
        };
        let body = self.nested(|this| store(this, target.element, value.element));
        let parameters = [target.parameters, value.parameters].concat();
        let allows_same_element = order == Order::Any || reference.is_none();
        let store =
            CustomStore { parameters, body, reference, allows_same_element, is_ordered: order == Order::Sequence };
        let store = Store::Custom(Box::new(store));
        ir::array::Assignment { value: value.region, target: target.region, store, reallocation: None, span }
    }

    fn reference(&mut self, clone: impl FnOnce(&mut Self), release: impl FnOnce(&mut Self)) -> Reference {
        Reference { clone: self.nested(clone), release: self.nested(release) }
    }

    /// A side whose one element is whatever `build` evaluates to.
    fn whole_side(&mut self, ty: Type, build: impl FnOnce(&mut Self) -> Operand<'a>) -> Side<'a> {
        let element = crate::view::Element { ty: Type::Procedure, ..self.plain_element(ty) };
        let whole = |this: &mut Self| {
            let operand = build(this);
            (Array::computed(element, Vec::new(), move |_, _| operand.clone()), ())
        };
        self.side(whole, false).0
    }

    /// A value of any shape, length and type, as an allocatable that holds a copy of it.
    fn boxed_side(&mut self, value: &'a hir::Expr) -> Side<'a> {
        self.whole_side(value.ty, |this| {
            let boxed = this.new_holder(this.indirect_object(value.ty, value.rank(), Attributes::ALLOCATABLE), None);
            let (array, lowers) = this.array_with_bounds(value);
            let storage = this.allocate_like(&boxed, &array, lowers);
            this.initialize_from(&storage, &array);
            let owned = boxed.clone();
            this.defer(move |this| this.release_if_set(&owned));
            boxed.into()
        })
    }

    fn reallocating_node(&mut self, target: &'a hir::Expr, value: &'a hir::Expr, span: Span) -> Node {
        let (ty, value) = (value.ty, self.boxed_side(value));
        let target = self.whole_side(ty, |this| this.holder(target).into());
        let store = |this: &mut Self, target, value| {
            let Operand::Holder(target) = target else { unreachable!("the target is allocatable") };
            let value = this.view_of(value, ty);
            let value = this.pin(value);
            this.assign_evaluated(&target, value.clone().into(), value.lower_bounds());
        };
        Node::Assign(self.custom(target, value, store, Order::Any, span))
    }

    fn pointer_node(
        &mut self,
        pointer: &'a hir::Expr,
        bounds: &'a hir::PointerBounds,
        target: &'a hir::Expr,
        span: Span,
    ) -> Node {
        let object = self.program.whole_object(pointer).expect("a pointer is a whole object");
        let value = self.whole_side(pointer.ty, |this| {
            let staged = this.new_holder(object, object.constant_length().map(Expr::index));
            this.point(&staged, bounds, target);
            staged.into()
        });
        let target = self.whole_side(pointer.ty, |this| this.holder(pointer).into());
        let store = |this: &mut Self, target, value| {
            let (Operand::Holder(target), Operand::Holder(value)) = (target, value) else {
                unreachable!("both are pointers")
            };
            this.copy_holder(&target, &value);
        };
        Node::Assign(self.custom(target, value, store, Order::Any, span))
    }

    fn defined_node(&mut self, call: &'a hir::Call, span: Span) -> Node {
        let (left, right) = sides(call);
        let procedure = &self.program.procedures[call.interface];
        let (value, target) = if procedure.is_elemental {
            let (value, ()) = self.side(|this| (this.conforming(right, Some(left)), ()), fits_register(right.ty));
            (value, self.side(|this| (this.view(left).into(), ()), false).0)
        } else {
            let locate = |this: &mut Self| match this.operand(left) {
                Operand::View(view) => {
                    let view = this.pin(*view);
                    this.materialize(view.into(), Purpose::Argument).into()
                }
                operand => operand,
            };
            (self.boxed_side(right), self.whole_side(left.ty, locate))
        };
        let store = |this: &mut Self, target, value: Operand<'a>| {
            let value = match value {
                Operand::Scalar(value) => Operand::Scalar(this.convert_number(value, right.ty)),
                value => this.view_of(value, right.ty).into(),
            };
            this.substituting([(left, target), (right, value)], |this| this.call(call));
        };
        let order = if procedure.is_pure { Order::Apart } else { Order::Sequence };
        Node::Assign(self.custom(target, value, store, order, span))
    }
}

/// What a custom store asks of the scheduler.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Any,
    /// The value is not the element that is stored to.
    Apart,
    /// As `Apart`, and the elements are stored in array element order.
    Sequence,
}
