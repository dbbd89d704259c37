//! Procedures: parameters, prologue and epilogue. Each ENTRY gets the whole body, and code that it cannot reach is
//! dropped later.

use abi::entry;
use hir::layout;
use hir::{Attributes, Body, Dummy, Procedure, ProcedureId, ProcedureKind, Storage, VariableId};
use ir::{Expr, INDEX, Linkage, Origin, Parameter, Place, Promises, Reach, Role, Stmt, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::convention::{Passing, Returning, hidden_parameters};
use crate::emit::{INT, int};
use crate::reentry::Reentry;
use crate::variable::Incoming;
use crate::view::{Operand, fits_register};
use crate::{Function, Lowerer};

/// Where RETURN goes.
#[derive(Clone)]
pub struct Exit {
    label: ir::LabelId,
    /// Holds the number of the alternate return to take.
    alternate: Option<Place>,
    pub reentry: Reentry,
}

/// The storage that the caller provides for the result.
struct ResultBuffer {
    address: Expr,
    length: Option<Expr>,
}

impl<'a> Lowerer<'a> {
    pub fn define_procedures(&mut self) {
        let program = self.program;
        let is_internal =
            |body: &&Body| matches!(program.procedures[body.entries[0].procedure].kind, ProcedureKind::Internal(_));
        // A host lays out the frame that its internal procedures read.
        let (internal, hosts): (Vec<_>, Vec<_>) = program.bodies.iter().partition(is_internal);
        for body in hosts.into_iter().chain(internal) {
            body.entries.iter().for_each(|entry| self.define_entry(body, entry));
        }
    }

    pub fn procedure_function(&mut self, id: ProcedureId) -> ir::FunctionId {
        self.declare(&self.program.procedures[id].link_name, None)
    }

    /// Builds the body of a function, setting aside the one in hand. `build` returns the result's value.
    pub fn define_function(
        &mut self,
        id: ir::FunctionId,
        linkage: Linkage,
        build: impl FnOnce(&mut Self) -> Option<Expr>,
    ) {
        let outer = std::mem::take(&mut self.function);
        self.function.body.name = self.module.functions[id].name.clone();
        let result = self.scoped(|this| build(this).map(|result| this.hold(result)));
        self.function.body.result = result.as_ref().map(|result| self.type_of(result));
        self.emit(Stmt::Return(result));
        self.mark_lent_objects();
        let Function { body, .. } = std::mem::replace(&mut self.function, outer);
        let function = &mut self.module.functions[id];
        (function.linkage, function.effect, function.body) = (linkage, None, Some(body));
    }

    /// Programs go on using a pointer to a TARGET dummy, though its actual argument is no target. gfortran lets them.
    fn mark_lent_objects(&mut self) {
        let Function { body, lent, .. } = &mut self.function;
        let roots: FxHashSet<_> = lent.iter().map(|&object| body.root(object)).collect();
        for object in body.objects.keys().filter(|_| !roots.is_empty()) {
            body.objects[object].is_target |= roots.contains(&body.root(object));
        }
    }

    pub fn parameter(&mut self, ty: Ty, role: Role, promises: Promises) -> Expr {
        let value = self.new_value(ty);
        self.function.body.parameters.push(Parameter { value, role, object: None, promises });
        value.into()
    }

    pub fn plain_parameter(&mut self, ty: Ty) -> Expr {
        self.parameter(ty, Role::Ordinary, Promises::default())
    }

    fn define_entry(&mut self, body: &'a Body, entry: &hir::Entry) {
        let procedure = &self.program.procedures[entry.procedure];
        let id = self.procedure_function(entry.procedure);
        let linkage = match procedure.kind {
            ProcedureKind::Main | ProcedureKind::Internal(_) | ProcedureKind::Local | ProcedureKind::Abstract => {
                Linkage::Private
            }
            ProcedureKind::External | ProcedureKind::Module => Linkage::Exported,
        };
        self.span = procedure.span;
        source::activity::begin("lowering", &procedure.name);
        self.define_function(id, linkage, |this| this.entry_body(body, entry));
        if procedure.kind == ProcedureKind::Main {
            self.define_main(id);
        }
    }

    fn define_main(&mut self, program: ir::FunctionId) {
        let main = self.declare("main", None);
        self.define_function(main, Linkage::Exported, |this| {
            let (count, arguments) = (this.plain_parameter(INT), this.plain_parameter(Ty::Ptr));
            this.runtime(entry::PROGRAM_START, [count, arguments, Expr::index(this.options.runtime.encode())]);
            this.emit_call(Expr::Function(program), Vec::new(), None, Reach::Anything);
            this.runtime(entry::PROGRAM_END, []);
            Some(int(0))
        });
    }

    fn entry_body(&mut self, body: &'a Body, entry: &hir::Entry) -> Option<Expr> {
        let procedure = &self.program.procedures[entry.procedure];
        let function = &mut self.function.body;
        (function.name, function.span, function.is_recursive) =
            (procedure.name.clone(), procedure.span, procedure.is_recursive);
        self.emit(Stmt::Source(procedure.span));
        let returning = self.returning(procedure);
        let buffer = self.result_parameters(returning);
        let incoming = self.dummy_parameters(procedure);
        self.open_frame(body);
        self.check_recursion(body);
        self.enter_checked(entry.procedure);
        if body.uses_ieee && procedure.kind != ProcedureKind::Main {
            let saved = self.slot(entry::FLOATING_STATUS_SIZE as u64, 8);
            self.runtime(entry::IEEE_ENTER, [saved.clone().address()]);
            self.defer(move |this| drop(this.runtime(entry::IEEE_LEAVE, [saved.clone().address()])));
        }
        let alternate = (returning == Returning::Nothing { has_alternates: true }).then(|| self.cell(int(0)));
        let exit = Exit { label: self.new_label(), alternate, reentry: Reentry::of(procedure) };
        self.function.exit = Some(exit.clone());
        self.create_variables(body, procedure, incoming, buffer);
        self.fill_frame(body);
        if self.options.describes_variables {
            self.describe_procedure(body, procedure);
        }
        self.function.entered_loops = crate::loops::entered_loops(&body.block);
        if let Some(label) = entry.label {
            self.jump(label);
        }
        self.block(&body.block);
        if self.options.openmp.is_some() {
            self.expose_dummies(body);
        }
        self.emit(Stmt::Label(exit.label));
        self.span = body.end;
        self.emit(Stmt::Source(body.end));
        match (returning, procedure.result) {
            (Returning::Value(ty), Some(result)) => Some(self.result_value(result, ty)),
            _ => exit.alternate.map(Place::load),
        }
    }

    fn result_parameters(&mut self, returning: Returning) -> Option<ResultBuffer> {
        let promises = Promises { is_unaliased: true, ..Promises::default() };
        match returning {
            Returning::Nothing { .. } | Returning::Value(_) => None,
            Returning::Record => {
                Some(ResultBuffer { address: self.parameter(Ty::Ptr, Role::Result, promises), length: None })
            }
            Returning::Buffer { has_length } => Some(ResultBuffer {
                address: self.parameter(Ty::Ptr, Role::Ordinary, promises),
                length: has_length.then(|| self.plain_parameter(INDEX)),
            }),
        }
    }

    fn dummy_parameters(&mut self, procedure: &'a Procedure) -> FxHashMap<VariableId, Incoming> {
        let variables = &self.program.variables;
        let dummies = procedure.dummies.iter().flatten().filter_map(|dummy| match *dummy {
            Dummy::Variable(id) => Some((id, &variables[id].object)),
            Dummy::AlternateReturn => None,
        });
        let mut incoming = Vec::new();
        for (id, object) in dummies.clone() {
            let value = match self.passing(procedure, object) {
                Passing::Value(ty) => self.plain_parameter(ty),
                passing => self.parameter(Ty::Ptr, Role::Ordinary, promises(self.program, object, passing)),
            };
            incoming.push((id, Incoming { value, length: None, presence_flag: None, parameters: Vec::new() }));
        }
        for ((_, object), (_, incoming)) in dummies.clone().zip(&mut incoming) {
            incoming.presence_flag = self.has_presence_flag(procedure, object).then(|| self.plain_parameter(Ty::Bool));
        }
        for ((_, object), (_, incoming)) in dummies.clone().zip(&mut incoming) {
            incoming.length = self.has_hidden_length(procedure, object).then(|| self.plain_parameter(INDEX));
            self.function.body.has_hidden_lengths |= incoming.length.is_some();
        }
        for ((_, object), (_, incoming)) in dummies.zip(&mut incoming) {
            incoming.parameters = hidden_parameters(object).map(|_| self.plain_parameter(INDEX)).collect();
        }
        incoming.into_iter().collect()
    }

    fn create_variables(
        &mut self,
        body: &'a Body,
        procedure: &'a Procedure,
        mut incoming: FxHashMap<VariableId, Incoming>,
        buffer: Option<ResultBuffer>,
    ) {
        let program = self.program;
        let shared_result = (body.entries.len() > 1 && procedure.result.is_some()).then(|| match &buffer {
            Some(buffer) => self.unknown_place(buffer.address.clone()),
            None => {
                let results = body.entries.iter().filter_map(|entry| program.procedures[entry.procedure].result);
                let size =
                    results.filter_map(|result| layout::object_size(program, &program.variables[result].object)).max();
                self.shared_storage(size.unwrap_or(0))
            }
        });
        let reentry = self.scope_reentry(Reentry::of(procedure), &body.locals, &body.block);
        let mut given = Vec::new();
        for &id in &body.locals {
            let variable = &program.variables[id];
            match variable.storage {
                Storage::Dummy => match incoming.remove(&id) {
                    Some(incoming) => {
                        self.receive(procedure, id, incoming);
                        given.push(id);
                    }
                    None => self.bind_missing_dummy(procedure, id),
                },
                Storage::Result => self.create_result(id, procedure, &buffer, &shared_result),
                _ if procedure.kind == ProcedureKind::Main => self.create_main_variable(id),
                _ => self.create_local(id, reentry),
            }
        }
        // A VALUE dummy is copied before INTENT(OUT) clears another that has the same actual argument.
        given.sort_by_key(|&id| !program.variables[id].object.has(Attributes::VALUE));
        given.into_iter().for_each(|id| self.prepare_dummy(procedure, id));
    }

    fn receive(&mut self, procedure: &'a Procedure, id: VariableId, incoming: Incoming) {
        let (value, length) = (incoming.value.clone(), incoming.length.clone());
        let binding = self.dummy_binding(procedure, id, incoming);
        let object = match &binding.operand {
            Operand::View(view) => Some(view.place.object),
            Operand::Holder(holder) => Some(holder.place.object),
            Operand::Scalar(_) => None,
        };
        let mut parameters = self.function.body.parameters.iter_mut();
        parameters.find(|parameter| value == parameter.value.into()).expect("it is a parameter").object = object;
        self.function.bindings.insert(id, binding);
        length.into_iter().for_each(|length| self.check_dummy_length(id, length));
        self.check_dummy_parameters(id);
    }

    /// A dummy of another entry. It gets storage that is safe to read, since bounds may depend on it.
    fn bind_missing_dummy(&mut self, procedure: &'a Procedure, id: VariableId) {
        let object = &self.program.variables[id].object;
        let absent = self.absent();
        let value = match self.passing(procedure, object) {
            Passing::Value(ty) => Place { ty, ..self.unknown_place(absent) }.load(),
            Passing::Address | Passing::Descriptor => absent,
        };
        let length = self.has_hidden_length(procedure, object).then_some(Expr::ZERO);
        let incoming = Incoming { value, length, presence_flag: Some(Expr::bool(false)), parameters: Vec::new() };
        let binding = self.dummy_binding(procedure, id, incoming);
        self.function.bindings.insert(id, binding);
    }

    fn create_result(
        &mut self,
        id: VariableId,
        procedure: &Procedure,
        buffer: &Option<ResultBuffer>,
        shared: &Option<Place>,
    ) {
        let object = &self.program.variables[id].object;
        let place = match (shared, buffer) {
            (Some(start), _) => self.member_place(id, start.clone(), 0),
            (None, Some(buffer)) => {
                let place = self.named_place(id, Origin::Dummy, buffer.address.clone());
                self.function.body.parameters[0].object = Some(place.object);
                place
            }
            (None, None) => {
                let size =
                    layout::object_size(self.program, object).expect("a result in a register has a constant size");
                let slot = self.slot(size, layout::object_alignment(self.program, object));
                self.named_place(id, Origin::Local, slot.base)
            }
        };
        let operand = self.declared_at(id, place, buffer.as_ref().and_then(|buffer| buffer.length.clone()));
        if procedure.result == Some(id) {
            self.start_life(object, &operand);
            if shared.is_none() {
                self.unset_local(object, &operand);
            }
        }
        self.function.bindings.insert(id, operand.into());
    }

    /// The main program's variables are saved. Only a number or a few that no procedure names are worth registers.
    fn create_main_variable(&mut self, id: VariableId) {
        const FEW_BYTES: u64 = 256;
        let hir::Variable { object, storage, .. } = &self.program.variables[id];
        let is_plain = fits_register(object.ty) && !object.has(Attributes::TARGET) && !object.is_indirect();
        let is_private = *storage == Storage::Local && is_plain && !self.hosts.is_captured(id);
        let is_few = |&size: &u64| {
            size <= FEW_BYTES.min(self.options.max_stack_variable)
                && self.options.optimize
                && !self.options.checks.undefined
        };
        let size = hir::layout::object_size(self.program, object).filter(is_few);
        if is_private && object.rank() == 0 {
            self.create_local(id, Reentry::Never);
        } else if let Some(size) = size.filter(|_| is_private && self.initial_value(object).is_none()) {
            self.create_local(id, Reentry::Never);
            // As if it were static, which many a program counts on.
            let Operand::View(view) = self.variable(id) else { unreachable!("it is not indirect") };
            self.fill_bytes(view.place, 0, Expr::size(size));
        } else if *storage == Storage::Local {
            self.unset_static(id);
        }
    }

    fn result_value(&mut self, result: VariableId, ty: Ty) -> Expr {
        match self.variable(result) {
            Operand::Holder(holder) => holder.base(),
            Operand::View(view) if fits_register(view.ty()) => {
                self.check_read(&view);
                self.convert(ty, view.place.load())
            }
            Operand::View(view) => self.load_whole(*view, ty),
            Operand::Scalar(_) => unreachable!("a result has storage"),
        }
    }

    pub fn return_statement(&mut self, alternate: Option<&'a hir::Expr>) {
        let exit = self.function.exit.clone().expect("a statement is in a procedure");
        if let (Some(number), Some(place)) = (alternate, exit.alternate) {
            let number = self.scalar(number);
            self.store(place, number);
        }
        self.unwind(None);
        self.emit(Stmt::Goto(exit.label));
    }
}

/// F2018 15.5.2.13: while a procedure runs, what it changes through a dummy is reached in no other way.
fn promises(program: &hir::Program, dummy: &hir::Object, passing: Passing) -> Promises {
    let is_shared = dummy.has(Attributes::TARGET | Attributes::VOLATILE | Attributes::ASYNCHRONOUS);
    let is_own_descriptor = passing == Passing::Descriptor && !dummy.is_indirect();
    let is_plain = !is_shared && !dummy.is_pointer() && dummy.ty != hir::Type::Procedure && dummy.coshape.rank() == 0;
    let is_number = passing == Passing::Address && is_plain && fits_register(dummy.ty) && dummy.rank() == 0;
    let is_readable = is_number && !dummy.has(Attributes::OPTIONAL | Attributes::NO_ARG_CHECK);
    Promises {
        is_unaliased: is_own_descriptor || is_plain,
        is_read_only: is_own_descriptor || is_plain && dummy.is_intent_in() && !dummy.is_indirect(),
        readable: if is_readable { layout::object_size(program, dummy).unwrap_or(0) } else { 0 },
    }
}
