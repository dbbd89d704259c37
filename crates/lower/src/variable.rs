//! Gives variables their storage, bounds and first state.

use hir::layout::{self, Holding};
use hir::{ArraySpec, Attributes, BlockKind, Length, Object, Storage, Type, VariableId};
use ir::array::Purpose;
use ir::{Content, Expr, INDEX, Origin, Place, Ty};

use crate::Lowerer;
use crate::convention::{Passing, hidden_parameters};
use crate::descriptor::{Holder, field_of, has_explicit_bounds};
use crate::emit::{BYTE, displaced};
use crate::reentry::Reentry;
use crate::view::{Element, Operand, View};

#[derive(Clone)]
pub struct Binding<'a> {
    pub operand: Operand<'a>,
    /// Whether an optional dummy is present.
    pub presence: Option<Expr>,
    /// The length of the result of a dummy character function.
    pub result_length: Option<Expr>,
    /// What the descriptor of a `TYPE(*)` dummy says of its type.
    pub type_code: Option<Expr>,
    /// The lower cobound and coextent of each codimension of a dummy, as they were on entry.
    pub cobounds: Vec<(Expr, Expr)>,
}

impl<'a, T: Into<Operand<'a>>> From<T> for Binding<'a> {
    fn from(operand: T) -> Self {
        Binding { operand: operand.into(), presence: None, result_length: None, type_code: None, cobounds: Vec::new() }
    }
}

impl Binding<'_> {
    /// True, but for an optional dummy.
    pub fn is_present(&self) -> Expr {
        self.presence.clone().unwrap_or(Expr::bool(true))
    }

    pub fn for_each_expr(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        match &mut self.operand {
            Operand::Scalar(value) => visit(value),
            Operand::View(view) => view.for_each_expr(visit),
            Operand::Holder(holder) => holder.for_each_expr(visit),
        }
        self.cobounds.iter_mut().flat_map(|(lower, extent)| [lower, extent]).for_each(&mut *visit);
        self.presence.iter_mut().chain(&mut self.result_length).chain(&mut self.type_code).for_each(visit);
    }
}

/// What is passed for one dummy. Each part can be repeated.
#[derive(Clone)]
pub struct Incoming {
    pub value: Expr,
    pub length: Option<Expr>,
    pub presence_flag: Option<Expr>,
    /// One for each of [`hidden_parameters`].
    pub parameters: Vec<Expr>,
}

impl<'a> Lowerer<'a> {
    pub fn variable(&mut self, id: VariableId) -> Operand<'a> {
        if let Some(binding) = self.function.bindings.get(&id) {
            return binding.operand.clone();
        }
        let variable = &self.program.variables[id];
        let place = match variable.storage {
            Storage::Pointee(pointer) => {
                let pointer = self.variable(pointer);
                let address = self.scalar_of(pointer);
                let address = self.convert_by(ir::Conversion::Bits, Ty::Ptr, self.convert(INDEX, address));
                if variable.object.ty == Type::Procedure {
                    return Operand::Scalar(address);
                }
                let place = self.unknown_place(address);
                return self.declared_at(id, place, None);
            }
            Storage::Block { block, offset } => {
                let global = self.block_global(block);
                let start = self.static_place(global);
                self.member_place(id, start, offset)
            }
            Storage::Module { .. } if variable.object.has(Attributes::GFORTRAN_DESCRIPTOR) => {
                return self.mirrored_variable(id);
            }
            Storage::Saved | Storage::Module { .. } | Storage::Local => {
                let global = self.variable_global(id);
                // No procedure can name a variable of the main program that none captures.
                let is_private = variable.storage == Storage::Local && !self.hosts.is_captured(id);
                self.named_place(
                    id,
                    if is_private { Origin::Local } else { Origin::Static(global) },
                    Expr::Global(global),
                )
            }
            Storage::Dummy | Storage::Result | Storage::Construct => unreachable!("`{}` is not bound", variable.name),
        };
        let operand = self.declared_at(id, place, None);
        match &operand {
            Operand::View(view) if self.traits(view.ty()).has_parameters => {
                self.complete_static(view, &variable.object)
            }
            _ => drop(self.function.bindings.insert(id, operand.clone().into())),
        }
        operand
    }

    /// Runs `build` with these variables bound, and then restores what they were.
    pub fn with_bindings<T>(
        &mut self,
        bindings: impl IntoIterator<Item = (VariableId, impl Into<Binding<'a>>)>,
        build: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let function = &mut self.function;
        let bind = |(id, binding): (_, _)| {
            (id, function.bindings.insert(id, Into::into(binding)), function.counters.remove(&id))
        };
        let replaced: Vec<_> = bindings.into_iter().map(bind).collect();
        let result = build(self);
        for (id, binding, counter) in replaced.into_iter().rev() {
            self.function.bindings.remove(&id);
            self.function.bindings.extend(binding.map(|binding| (id, binding)));
            self.function.counters.extend(counter.map(|counter| (id, counter)));
        }
        result
    }

    /// Storage at `base`, as an object that stands for the variable.
    pub fn named_place(&mut self, id: VariableId, origin: Origin, base: Expr) -> Place {
        let hir::Variable { name, object, .. } = &self.program.variables[id];
        let is_volatile = object.has(Attributes::VOLATILE);
        let is_target = object.has(Attributes::TARGET | Attributes::ASYNCHRONOUS) || is_volatile;
        let origin = match origin {
            Origin::Dummy | Origin::Captured if is_target && self.program.variables[id].storage == Storage::Dummy => {
                Origin::Pointee
            }
            Origin::Local | Origin::Dummy if self.hosts.is_captured(id) => Origin::Captured,
            _ => origin,
        };
        if self.options.checks.undefined && object.rank() > 0 {
            self.function.arrays_by_name.insert(name, id);
        }
        let object = self.function.body.objects.push(ir::Object { name: name.clone(), origin, is_target });
        Place::new(object, base, BYTE, if is_volatile { Content::Volatile } else { Content::Bytes })
    }

    /// A variable that shares the storage at `start` with others.
    pub fn member_place(&mut self, id: VariableId, start: Place, offset: u64) -> Place {
        let size = layout::object_size(self.program, &self.program.variables[id].object).unwrap_or(u64::MAX / 2);
        let place = self.named_place(id, Origin::Part { whole: start.object, offset, size }, start.base);
        self.function.body.objects[start.object].is_target |= self.function.body.objects[place.object].is_target;
        displaced(place, Expr::size(offset))
    }

    /// The value of a character length that is declared, or else `assumed`.
    pub fn declared_length(&mut self, object: &'a Object, assumed: Option<Expr>) -> Option<Expr> {
        match object.lengths.first().filter(|_| object.ty.is_character())? {
            Length::Specified(length) => {
                let length = self.scoped_value(|this| this.index(length));
                Some(self.hold(length.max(Expr::ZERO)))
            }
            Length::Assumed => assumed,
            Length::Deferred => None,
        }
    }

    /// The lower bound and extent of each dimension of an explicit shape or an assumed size.
    pub fn declared_bounds(&mut self, shape: &'a ArraySpec) -> Vec<(Expr, Expr)> {
        let (explicit, last) = match shape {
            ArraySpec::Explicit(bounds) => (&bounds[..], None),
            ArraySpec::AssumedSize { leading, last_lower } => (&leading[..], Some(last_lower)),
            _ => return Vec::new(),
        };
        self.scoped(|this| {
            let mut bounds: Vec<_> = explicit.iter().map(|bounds| this.bounds(&bounds.lower, &bounds.upper)).collect();
            bounds.extend(last.map(|lower| (this.held_index(lower), Expr::index(-1))));
            bounds
        })
    }

    /// A lower bound and an extent.
    pub fn bounds(&mut self, lower: &'a hir::Expr, upper: &'a hir::Expr) -> (Expr, Expr) {
        let (lower, upper) = (self.held_index(lower), self.index(upper));
        (lower.clone(), self.hold((upper - lower + Expr::ONE).max(Expr::ZERO)))
    }

    pub fn declared_element(&mut self, object: &'a Object, assumed_length: Option<Expr>) -> Element {
        match self.declared_length(object, assumed_length) {
            Some(length) => Element::string(object.ty, length),
            None => self.plain_element(object.ty),
        }
    }

    /// The element and the bounds of a variable. Either may inquire about the other.
    pub fn declared_layout(&mut self, id: VariableId, assumed_length: Option<Expr>) -> (Element, Vec<(Expr, Expr)>) {
        let object = &self.program.variables[id].object;
        let names_itself = |expr: &hir::Expr| expr.any(|part| part.kind == hir::ExprKind::Variable(id));
        let mut is_circular = false;
        object.for_each_expr(&mut |expr| is_circular |= names_itself(expr));
        if !is_circular {
            return (self.declared_element(object, assumed_length), self.declared_bounds(&object.shape));
        }
        let absent = self.absent();
        let nowhere = self.unknown_place(absent);
        if matches!(object.lengths.first(), Some(Length::Specified(length)) if names_itself(length)) {
            let bounds = self.declared_bounds(&object.shape);
            let shaped = self.laid_out(nowhere, self.plain_element(object.ty), bounds.clone());
            (self.with_bindings([(id, shaped)], |this| this.declared_element(object, None)), bounds)
        } else {
            let element = self.declared_element(object, assumed_length);
            let scalar = View::scalar(nowhere, element.clone());
            (element, self.with_bindings([(id, scalar)], |this| this.declared_bounds(&object.shape)))
        }
    }

    /// Evaluates a declaration for the storage at `place`, which holds data, an address, or the descriptor of a pointer
    /// or allocatable.
    pub fn declared_at(&mut self, id: VariableId, place: Place, assumed_length: Option<Expr>) -> Operand<'a> {
        let object = &self.program.variables[id].object;
        if object.is_indirect() {
            let holder = Holder::new(place, object, self.declared_length(object, assumed_length));
            return Holder { parameters: self.declared_parameters(object), ..holder }.into();
        }
        let (element, bounds) = self.declared_layout(id, assumed_length);
        self.laid_out(place, element, bounds).into()
    }

    pub fn dummy_binding(&mut self, procedure: &hir::Procedure, id: VariableId, incoming: Incoming) -> Binding<'a> {
        let object = &self.program.variables[id].object;
        let Incoming { value, length, presence_flag, parameters } = incoming;
        let presence = object.has(Attributes::OPTIONAL).then(|| {
            let presence = presence_flag.unwrap_or_else(|| value.clone().differs(Expr::NULL));
            self.hold(presence)
        });
        if object.ty == Type::Procedure && !object.is_pointer() {
            return Binding { presence, result_length: length, ..Operand::Scalar(value).into() };
        }
        let passing = self.passing(procedure, object);
        let place = match (passing, &presence) {
            (Passing::Value(ty), _) => {
                let ty = crate::convention::stored_as(object.ty, ty);
                let slot = self.slot(ty.size(&self.module), self.alignment(object.ty));
                let place = self.named_place(id, Origin::Local, slot.base);
                self.store(Place { ty, ..place.clone() }, value);
                place
            }
            (_, Some(presence)) if passing == Passing::Descriptor || object.is_indirect() => {
                let address = presence.clone().select(value, self.absent());
                let address = self.hold(address);
                self.named_place(id, Origin::Dummy, address)
            }
            _ => self.named_place(id, Origin::Dummy, value),
        };
        let type_code = (passing == Passing::Descriptor && object.ty == Type::Assumed)
            .then(|| self.hold(field_of(&place, abi::descriptor::TYPE_CODE, Ty::Int(2)).load()));
        let mut operand = match passing {
            Passing::Descriptor if !object.is_indirect() => self.described_dummy(procedure, object, place).into(),
            Passing::Descriptor if object.ty.is_character() && layout::holding(object) == Holding::Address => {
                let size = field_of(&place, abi::descriptor::ELEMENT_SIZE, INDEX).load();
                let length = self.hold(Element { ty: object.ty, size, table: None }.length());
                self.declared_at(id, place, Some(length))
            }
            _ => self.declared_at(id, place, length),
        };
        if let Operand::Holder(holder) = &mut operand {
            hidden_parameters(object).zip(parameters).for_each(|(index, value)| holder.parameters[index] = value);
        }
        Binding { presence, type_code, cobounds: self.declared_bounds(&object.coshape), ..operand.into() }
    }

    /// A dummy that is neither a pointer nor allocatable. Its descriptor is read once, here.
    fn described_dummy(&mut self, procedure: &hir::Procedure, object: &'a Object, place: Place) -> View<'a> {
        let (data, length) = (place.object, self.declared_length(object, None));
        let descriptor =
            Place { object: self.function.body.new_object(Origin::Dummy), content: Content::Bytes, ..place };
        let is_dense = object.has(Attributes::CONTIGUOUS) || has_explicit_bounds(object);
        let mut view = if procedure.is_bind_c && is_dense {
            self.packed_from_c(&descriptor, object, length, data)
        } else {
            let view = self.described(&descriptor, object, length, data);
            self.pin(view)
        };
        if let ArraySpec::AssumedShape(lowers) = &object.shape {
            for (dimension, lower) in view.dimensions.iter_mut().zip(lowers) {
                dimension.lower = self.scoped(|this| this.held_index(lower));
            }
        }
        if has_explicit_bounds(object) {
            let bounds = self.declared_bounds(&object.shape);
            view = self.laid_out(view.place, view.element, bounds);
        }
        view
    }

    /// What a procedure does on entry with a dummy that it was given: VALUE and INTENT(OUT).
    pub fn prepare_dummy(&mut self, procedure: &hir::Procedure, id: VariableId) {
        let object = &self.program.variables[id].object;
        let binding = self.function.bindings[&id].clone();
        let presence = binding.is_present();
        let is_copied = object.has(Attributes::VALUE) && !matches!(self.passing(procedure, object), Passing::Value(_));
        match binding.operand.clone() {
            Operand::View(view) if is_copied => {
                let storage =
                    self.buffer(&view.shape(), view.element.size.clone(), self.alignment(object.ty), Purpose::Variable);
                let place = self.adopt_buffer(id, storage);
                let copy = self.laid_out_like(place, &view);
                self.when(presence.clone(), |this| this.initialize_from(&copy, &(*view).into()));
                self.function.bindings.insert(id, Binding { operand: copy.clone().into(), ..binding });
                self.defer(move |this| this.when(presence.clone(), |this| this.release(&copy)));
            }
            Operand::View(view) if object.is_intent_out() && !matches!(object.shape, ArraySpec::AssumedSize { .. }) => {
                self.when(presence, |this| this.reinitialize(&view));
            }
            Operand::Holder(holder) if object.is_intent_out() && object.is_allocatable() => {
                self.deallocate_if_set(&holder)
            }
            _ => {}
        }
    }

    /// Makes the object of a buffer stand for a variable.
    fn adopt_buffer(&mut self, id: VariableId, buffer: Place) -> Place {
        let named = self.named_place(id, Origin::Local, buffer.base);
        let objects = &mut self.function.body.objects;
        objects[buffer.object] = objects[named.object].clone();
        Place { object: buffer.object, ..named }
    }

    /// Creates a local variable, which lives until the end of the current scope.
    pub fn create_local(&mut self, id: VariableId, reentry: Reentry) {
        let hir::Variable { object, storage, .. } = &self.program.variables[id];
        let size = layout::object_size(self.program, object);
        let alignment = layout::object_alignment(self.program, object);
        let limit = self.options.max_stack_variable;
        let operand = match (storage, size) {
            (&Storage::Block { block, offset }, _) => {
                let hir::StorageBlock { kind, size } = &self.program.blocks[block];
                if *kind != BlockKind::Local || *size > limit && reentry == Reentry::Never {
                    return;
                }
                if !self.function.local_blocks.contains_key(&block) {
                    let start = if *size > limit && reentry == Reentry::Possible {
                        let global = self.block_global(block);
                        self.borrow_static(global, *size)
                    } else {
                        self.shared_storage(*size)
                    };
                    self.function.local_blocks.insert(block, start);
                }
                let place = self.member_place(id, self.function.local_blocks[&block].clone(), offset);
                self.declared_at(id, place, None)
            }
            (Storage::Local, Some(size)) if size <= limit || object.is_indirect() => {
                let base = self.slot(size, if size >= 32 { alignment.max(16) } else { alignment }).base;
                let place = self.named_place(id, Origin::Local, base);
                self.declared_at(id, place, None)
            }
            (Storage::Local, Some(size)) if reentry != Reentry::Expected => {
                let global = self.global(&self.program.variables[id].name, ir::Linkage::Private, size, 32).0;
                let place = if reentry == Reentry::Never {
                    self.named_place(id, Origin::Local, Expr::Global(global))
                } else {
                    let storage = self.borrow_static(global, size);
                    self.member_place(id, storage, 0)
                };
                self.declared_at(id, place, None)
            }
            (Storage::Local, _) => {
                let (element, bounds) = self.declared_layout(id, None);
                let shape: Vec<_> = bounds.iter().map(|(_, extent)| extent.clone()).collect();
                let buffer = self.buffer(&shape, element.size.clone(), alignment, Purpose::Variable);
                let place = self.adopt_buffer(id, buffer);
                self.laid_out(place, element, bounds).into()
            }
            _ => return,
        };
        self.start_life(object, &operand);
        if *storage == Storage::Local {
            self.unset_local(object, &operand);
        }
        self.function.bindings.insert(id, operand.clone().into());
        match operand {
            Operand::Holder(holder) if object.is_allocatable() => {
                drop(self.defer(move |this| this.deallocate_if_set(&holder)))
            }
            Operand::View(view) if self.traits(object.ty).needs_destruction() => {
                drop(self.defer(move |this| this.destroy(&view)))
            }
            _ => {}
        }
    }

    /// Local storage that several variables name.
    pub fn shared_storage(&mut self, size: u64) -> Place {
        let start = self.buffer(&[], Expr::size(size), 16, Purpose::Variable);
        if self.function.frame.is_some() {
            self.function.body.objects[start.object].origin = Origin::Captured;
        }
        start
    }

    /// Gives a new local or result its first state.
    pub fn start_life(&mut self, object: &'a Object, operand: &Operand<'a>) {
        match operand {
            Operand::Holder(holder) => self.clear(holder),
            Operand::View(view) => {
                match self.initial_value(object) {
                    Some(value) if object.ty.is_character() && object.constant_length().is_none() => {
                        let character = self.constant_view(value);
                        let characters = view.count() * view.length();
                        let all = self.shaped(view.place.clone(), character.element.clone(), &[characters]);
                        self.initialize_from(&all, &character.into());
                    }
                    Some(value) => {
                        let value = self.array(value);
                        self.initialize_from(view, &value);
                    }
                    None => self.initialize(view),
                }
                self.set_declared_parameters(view, object);
            }
            Operand::Scalar(_) => {}
        }
    }

    /// Whether `expr` is a whole pointer or allocatable variable.
    pub fn is_indirect_variable(&self, expr: &hir::Expr) -> bool {
        let object = self.program.whole_object(expr).filter(|_| expr.base_variable().is_some());
        object.is_some_and(Object::is_indirect)
    }

    pub fn is_optional_dummy(&self, expr: &hir::Expr) -> bool {
        matches!(expr.kind, hir::ExprKind::Variable(id) if self.program.variables[id].object.has(Attributes::OPTIONAL))
    }

    /// True, but for an optional dummy.
    pub fn is_present(&self, expr: &hir::Expr) -> Expr {
        self.dummy_presence(expr).unwrap_or(Expr::bool(true))
    }

    /// Whether `expr` is present, if it is an optional dummy.
    pub fn dummy_presence(&self, expr: &hir::Expr) -> Option<Expr> {
        let hir::ExprKind::Variable(id) = expr.kind else { return None };
        self.function.bindings.get(&id)?.presence.clone()
    }
}
