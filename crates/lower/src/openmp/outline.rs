//! Makes a function of a region. Its one argument leads to a record of the addresses, bounds and values that it needs.
//!
//! What is constant stays so, and each variable keeps an object of its own, so the optimiser knows as much about
//! shapes, contiguity and aliasing inside the region as it does outside.

use hir::openmp::{Attribute, Construct, Flags, Kind, for_each_defined_variable, for_each_free_variable};
use hir::{Attributes, StmtKind, Storage, VariableId};
use ir::{Expr, Linkage, ObjectId, Origin, Place, Stmt, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use super::private::is_number;
use super::runtime::Shape;
use crate::Lowerer;
use crate::descriptor::field_of;
use crate::variable::Binding;
use crate::view::Operand;

/// The first word of a record is left for the runtime, which puts a task's event there.
const FIRST_FIELD: u64 = 8;

/// Values in memory, for another function or another thread to read.
pub struct Record {
    pub place: Place,
    pub size: u64,
    fields: Vec<Field>,
}

enum Field {
    Constant(Expr),
    Stored(u64, Ty),
}

pub struct Region {
    pub function: ir::FunctionId,
    pub record: Record,
}

/// Variables as one thread has them, for others to copy.
pub struct Published<'a> {
    record: Record,
    bindings: Vec<(VariableId, Binding<'a>)>,
}

impl Published<'_> {
    pub fn address(&self) -> Expr {
        self.record.place.base.clone()
    }
}

fn objects_of<'b>(binding: &'b mut Binding) -> Vec<&'b mut ObjectId> {
    match &mut binding.operand {
        Operand::Scalar(_) => Vec::new(),
        Operand::Holder(holder) => vec![&mut holder.place.object],
        Operand::View(view) => {
            [&mut view.place].into_iter().chain(&mut view.assumed_rank).map(|it| &mut it.object).collect()
        }
    }
}

fn values_of(bindings: &mut [(VariableId, Binding)]) -> Vec<Expr> {
    let mut values = Vec::new();
    bindings.iter_mut().for_each(|(_, binding)| binding.for_each_expr(&mut |expr| values.push(expr.clone())));
    values
}

fn set_values(binding: &mut Binding, values: &mut impl Iterator<Item = Expr>) {
    binding.for_each_expr(&mut |expr| *expr = values.next().expect("each expression has a field"));
}

impl<'a> Lowerer<'a> {
    pub(super) fn fill_record(&mut self, values: Vec<Expr>) -> Record {
        let (place, mut size) = (self.slot(0, 16), FIRST_FIELD);
        self.expose(place.object);
        let mut pack = |value: Expr| match value {
            Expr::Int(..) | Expr::Real(..) | Expr::Function(_) => Field::Constant(value),
            Expr::Global(global) if !self.module.globals[global].is_thread_local => Field::Constant(value),
            _ => {
                let ty = self.type_of(&value);
                let offset = size.next_multiple_of(ty.scalar_size().min(16));
                self.store(field_of(&place, offset, ty), value);
                size = offset + ty.scalar_size();
                Field::Stored(offset, ty)
            }
        };
        let fields = values.into_iter().map(&mut pack).collect();
        let Expr::Slot(slot) = place.base else { unreachable!("a record is a slot") };
        self.function.body.slots[slot].size = size;
        Record { place, size, fields }
    }

    pub(super) fn read_record(&mut self, record: &Record, place: &Place) -> std::vec::IntoIter<Expr> {
        let unpack = |stored: &Field| match *stored {
            Field::Constant(ref value) => value.clone(),
            Field::Stored(offset, ty) => self.hold(field_of(place, offset, ty).load()),
        };
        record.fields.iter().map(unpack).collect::<Vec<_>>().into_iter()
    }

    /// Says that other threads reach an object, and so any call may.
    pub(super) fn expose(&mut self, object: ObjectId) {
        let root = self.function.body.root(object);
        let origin = &mut self.function.body.objects[root].origin;
        if matches!(origin, Origin::Local | Origin::Dummy) {
            *origin = Origin::Captured;
        }
    }

    fn exposed_binding(&mut self, id: VariableId) -> Binding<'a> {
        let mut binding = self.binding_of(id);
        objects_of(&mut binding).into_iter().for_each(|object| self.expose(*object));
        binding
    }

    pub(super) fn publish(&mut self, variables: &[VariableId]) -> Published<'a> {
        let mut bindings: Vec<_> = variables.iter().map(|&id| (id, self.exposed_binding(id))).collect();
        Published { record: self.fill_record(values_of(&mut bindings)), bindings }
    }

    /// Assigns the variables of the thread whose record is at `address` to this thread's.
    pub(super) fn copy_published(&mut self, published: &Published<'a>, address: Expr) {
        let place = self.unknown_place(address);
        let mut values = self.read_record(&published.record, &place);
        for (id, mut source) in published.bindings.iter().cloned() {
            set_values(&mut source, &mut values);
            objects_of(&mut source).into_iter().for_each(|object| *object = place.object);
            let target = self.variable(id);
            self.assign_operand(&target, &source.operand);
        }
    }

    /// The variables that a region needs from the function around it.
    fn needed_by(&self, construct: &Construct) -> Vec<VariableId> {
        let mut named = crate::host::names_in(self.program, construct);
        let (mut free, mut private) = (FxHashSet::default(), FxHashSet::default());
        for_each_free_variable(self.program, &construct.block, &mut |id, _| _ = free.insert(id));
        for sharing in &construct.sharing {
            let is_allocated = construct.parameter(hir::openmp::Parameter::Allocator(sharing.variable)).is_some();
            let set = if sharing.attribute == Attribute::Private && !is_allocated { &mut private } else { &mut free };
            set.insert(sharing.variable);
        }
        free.retain(|id| !private.contains(id));
        hir::visit::walk_block(&construct.block, &mut |stmt| match &stmt.kind {
            StmtKind::Block(locals, _) => locals.iter().for_each(|local| _ = named.remove(local)),
            StmtKind::OpenMp(inner) => {
                let is_plain = |id: &VariableId| inner.parameter(hir::openmp::Parameter::Allocator(*id)).is_none();
                let (plain, allocated): (Vec<_>, Vec<_>) =
                    inner.privatized().map(|sharing| sharing.variable).partition(is_plain);
                private.extend(plain);
                free.extend(allocated);
            }
            _ => {}
        });
        let is_needed = |id: &VariableId| {
            let hir::Variable { object, storage, .. } = &self.program.variables[*id];
            let has_binding = self.function.bindings.contains_key(id) || *storage == Storage::Local;
            let is_only_private = private.contains(id) && !free.contains(id) && is_number(object);
            has_binding
                && !object.has(Attributes::THREADPRIVATE)
                && (!is_only_private || object.has(Attributes::OPTIONAL))
        };
        let mut needed: Vec<_> = named.into_iter().filter(is_needed).collect();
        needed.sort_unstable();
        needed
    }

    /// The variables that a region's tasks may share, counting the tasks that its callees make. A task may run at the
    /// closing barrier, when the outlined function has returned and its copies are gone.
    fn shared_with_tasks(&self, block: &hir::Block) -> FxHashSet<VariableId> {
        let mut shared = FxHashSet::default();
        hir::visit::walk_block(block, &mut |stmt| {
            let may_outlive = |it: &&Construct| it.kind == Kind::Task || it.flags.contains(Flags::NO_GROUP);
            if let Some(task) = stmt.as_openmp().filter(may_outlive) {
                let named = crate::host::names_in(self.program, task).into_iter();
                shared.extend(named.filter(|&id| task.attribute(id).is_none_or(|it| it == Attribute::Shared)));
            }
            stmt.for_each_call(&mut |call| {
                if !self.program.procedures[call.interface].is_pure {
                    call.for_each_expr(&mut |actual| shared.extend(actual.base_variable()));
                }
            });
        });
        shared
    }

    /// The numbers among `variables` that cannot change while the region runs, or of which it has a copy.
    fn passed_by_value(&self, construct: &Construct, variables: &[VariableId]) -> FxHashSet<VariableId> {
        let mut defined = FxHashSet::default();
        for_each_defined_variable(self.program, &construct.block, &mut |id| _ = defined.insert(id));
        let has_aliases = variables
            .iter()
            .any(|&id| self.program.variables[id].storage == Storage::Construct && defined.contains(&id));
        let outliving = self.shared_with_tasks(&construct.block);
        let is_deferred = matches!(construct.kind, Kind::Task | Kind::Taskloop);
        let is_steady = |id: &VariableId| {
            let hir::Variable { object, storage, .. } = &self.program.variables[*id];
            let is_own = matches!(storage, Storage::Local | Storage::Dummy) && !self.hosts.is_captured(*id);
            let is_read_only = is_own
                && !defined.contains(id)
                && !outliving.contains(id)
                && !has_aliases
                && !is_deferred
                && !self.function.openmp.is_outlined
                && !object.has(Attributes::TARGET | Attributes::VOLATILE | Attributes::ASYNCHRONOUS)
                && (*storage == Storage::Local || object.is_intent_in() || object.has(Attributes::VALUE));
            is_number(object)
                && !object.has(Attributes::OPTIONAL)
                && match construct.attribute(*id) {
                    Some(Attribute::FirstPrivate) => true,
                    Some(Attribute::Shared) | None => is_read_only,
                    Some(_) => false,
                }
        };
        variables.iter().copied().filter(is_steady).collect()
    }

    /// Fills a record, and defines a function that reads it and does what `build` emits. `build` gets `extra` back.
    pub(super) fn outline(
        &mut self,
        construct: &'a Construct,
        shape: Shape,
        extra: Vec<Expr>,
        build: impl FnOnce(&mut Self, Vec<Expr>),
    ) -> Region {
        let variables = self.needed_by(construct);
        let by_value = self.passed_by_value(construct, &variables);
        let mut bind = |id| match by_value.contains(&id) {
            true => {
                let operand = self.variable(id);
                (id, Operand::Scalar(self.scalar_of(operand)).into())
            }
            false => (id, self.exposed_binding(id)),
        };
        let mut bindings: Vec<(_, Binding)> = variables.into_iter().map(&mut bind).collect();
        let chain = self.function.frame.clone();
        chain.iter().for_each(|frame| self.expose(frame.object));
        let mut values = values_of(&mut bindings);
        values.extend(chain.iter().map(|frame| frame.base.clone()).chain(extra));
        let record = self.fill_record(values);

        let (objects, loops) = (self.function.body.objects.clone(), self.function.entered_loops.clone());
        let name = format!("{}.omp.{}", self.function.body.name, self.module.functions.len());
        let (function, span) = (self.declare(&name, None), self.span);
        self.define_function(function, Linkage::Private, |this| {
            (this.function.body.span, this.function.body.is_recursive) = (span, true);
            (this.function.entered_loops, this.function.openmp.is_outlined) = (loops, true);
            this.emit(Stmt::Source(span));
            let (address, result) = this.region_parameters(shape);
            let place = Place { object: this.function.body.new_object(Origin::Dummy), ..this.fresh_place(address) };
            let (mut values, mut copies) = (this.read_record(&record, &place), FxHashMap::default());
            for (id, mut binding) in bindings {
                set_values(&mut binding, &mut values);
                objects_of(&mut binding).into_iter().for_each(|it| *it = this.import(*it, &objects, &mut copies));
                if let (Operand::Scalar(value), true) = (&binding.operand, by_value.contains(&id)) {
                    let copy = this.private_number(id);
                    this.store(copy.place.clone(), value.clone());
                    binding = copy.into();
                }
                this.function.bindings.insert(id, binding);
            }
            if chain.is_some() {
                this.function.frame = values.next().map(|base| this.unknown_place(base));
            }
            let event =
                construct.parameter(hir::openmp::Parameter::Event).map(|_| field_of(&place, 0, ir::INDEX).load());
            build(this, values.chain(event).collect());
            result
        });
        self.span = span;
        Region { function, record }
    }

    /// The object of this function that stands for one of the function around it.
    fn import(
        &mut self,
        object: ObjectId,
        outer: &cranelift_entity::PrimaryMap<ObjectId, ir::Object>,
        copies: &mut FxHashMap<ObjectId, ObjectId>,
    ) -> ObjectId {
        if let Some(&copy) = copies.get(&object) {
            return copy;
        }
        let origin = match outer[object].origin {
            Origin::Part { whole, offset, size } => {
                Origin::Part { whole: self.import(whole, outer, copies), offset, size }
            }
            Origin::Allocation(holder) => Origin::Allocation(self.import(holder, outer, copies)),
            origin => origin,
        };
        let copy = self.function.body.objects.push(ir::Object { origin, ..outer[object].clone() });
        *copies.entry(object).or_insert(copy)
    }
}
