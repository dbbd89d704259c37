//! Host association. A host keeps a frame with the addresses and bounds of the variables that its internal procedures
//! name, and passes it to them as the static chain. A main program needs none: what they name of it is static.

use abi::entry;
use hir::{Body, Dummy, ExprKind, ProcedureId, ProcedureKind, Program, StmtKind, Storage, VariableId};
use ir::{Expr, Origin, Place, Promises, Role, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Lowerer;
use crate::descriptor::field_of;
use crate::variable::Binding;
use crate::view::Operand;

const WORD: u64 = 8;

#[derive(Default)]
pub struct Hosts<'a> {
    /// The variables that internal procedures name, each with its host.
    captured: FxHashMap<VariableId, ProcedureId>,
    main_variables: FxHashSet<VariableId>,
    /// Of each host.
    locals: FxHashMap<ProcedureId, Vec<VariableId>>,
    /// The host's variables that each internal procedure names.
    uses: FxHashMap<ProcedureId, Vec<VariableId>>,
    /// For each host that needs a frame.
    frames: FxHashMap<ProcedureId, Frame<'a>>,
}

#[derive(Default)]
struct Frame<'a> {
    /// The internal procedures that are used as values. The first words of the frame hold their trampolines.
    escaping: Vec<ProcedureId>,
    variables: FxHashMap<VariableId, Captured<'a>>,
}

#[derive(Clone)]
struct Captured<'a> {
    /// As the host has it.
    binding: Binding<'a>,
    /// For each of its expressions, where the frame holds it; `None` for one that means the same in any function.
    words: Vec<Option<(u64, Ty)>>,
}

impl Hosts<'_> {
    /// A debugger may be asked for any variable of a host, so for its sake internal procedures `capture_all`.
    pub fn analyse(program: &Program, capture_all: bool) -> Self {
        let mut hosts = Hosts::default();
        let host_of = |procedure: ProcedureId| match program.procedures[procedure].kind {
            ProcedureKind::Internal(host) => Some(host),
            _ => None,
        };
        let parents: FxHashSet<_> =
            program.bodies.iter().filter_map(|body| host_of(body.entries[0].procedure)).collect();
        let mut owners = FxHashMap::default();
        for body in program.bodies.iter().filter(|body| parents.contains(&body.entries[0].procedure)) {
            hosts.locals.insert(body.entries[0].procedure, body.locals.clone());
            owners.extend(body.locals.iter().map(|&local| (local, body.entries[0].procedure)));
        }
        let mut escaping = Vec::new();
        for body in &program.bodies {
            let procedure = body.entries[0].procedure;
            if program.procedures[procedure].kind == ProcedureKind::Main {
                hosts.main_variables.extend(&body.locals);
            }
            if !parents.contains(&procedure) && host_of(procedure).is_none() {
                continue;
            }
            let mut names = Names { program, variables: FxHashSet::default(), procedures: &mut escaping };
            names.body(body);
            let Some(host) = host_of(procedure) else { continue };
            if capture_all {
                names.variables.extend(&hosts.locals[&host]);
            }
            let mut used: Vec<_> = names.variables.into_iter().filter(|id| owners.get(id) == Some(&host)).collect();
            used.sort_unstable();
            hosts.captured.extend(used.iter().map(|&id| (id, host)));
            if !used.is_empty() && program.procedures[host].kind != ProcedureKind::Main {
                hosts.frames.entry(host).or_default();
                hosts.uses.insert(procedure, used);
            }
        }
        escaping.sort_unstable();
        escaping.dedup();
        for procedure in escaping {
            if let Some(frame) = host_of(procedure).and_then(|host| hosts.frames.get_mut(&host)) {
                frame.escaping.push(procedure);
            }
        }
        hosts
    }

    pub fn locals_of(&self, host: ProcedureId) -> &[VariableId] {
        &self.locals[&host]
    }

    pub fn is_in_main_program(&self, variable: VariableId) -> bool {
        self.main_variables.contains(&variable)
    }

    pub fn is_captured(&self, variable: VariableId) -> bool {
        self.captured.contains_key(&variable)
    }

    /// The procedure that owns a variable, if an internal procedure names it.
    pub fn host_of(&self, variable: VariableId) -> Option<ProcedureId> {
        self.captured.get(&variable).copied()
    }
}

/// The variables that a body needs, in the order of their numbers.
pub fn named_in(program: &Program, body: &Body) -> Vec<VariableId> {
    let mut names = Names { program, variables: FxHashSet::default(), procedures: &mut Vec::new() };
    names.body(body);
    let mut variables: Vec<_> = names.variables.into_iter().collect();
    variables.sort_unstable();
    variables
}

/// The variables that the inside of a construct needs.
pub fn names_in(program: &Program, construct: &hir::openmp::Construct) -> FxHashSet<VariableId> {
    let mut names = Names { program, variables: FxHashSet::default(), procedures: &mut Vec::new() };
    names.clauses(construct);
    names.block(&construct.block);
    names.variables
}

/// Collects the variables that a body needs, and the procedures that it uses as values.
struct Names<'a> {
    program: &'a Program,
    variables: FxHashSet<VariableId>,
    procedures: &'a mut Vec<ProcedureId>,
}

impl Names<'_> {
    fn body(&mut self, body: &Body) {
        body.locals.iter().for_each(|&local| self.declaration(local));
        self.block(&body.block);
    }

    fn block(&mut self, block: &hir::Block) {
        hir::visit::walk_block(block, &mut |stmt| {
            stmt.for_each_expr(&mut |expr| self.expr(expr));
            stmt.for_each_bare_variable(&mut |id| self.variable(id));
            match &stmt.kind {
                StmtKind::Block(locals, _) => locals.iter().for_each(|&local| self.declaration(local)),
                StmtKind::OpenMp(construct) => self.clauses(construct),
                StmtKind::Io(io) => self.procedures.extend(io.defined.iter().map(|defined| defined.procedure)),
                _ => {}
            }
        });
    }

    fn clauses(&mut self, construct: &hir::openmp::Construct) {
        construct.sharing.iter().for_each(|sharing| self.variable(sharing.variable));
        construct.reductions.iter().for_each(|reduction| self.expr(&reduction.item));
        for (parameter, value) in &construct.parameters {
            if let hir::openmp::Parameter::Allocator(_) = parameter {
                self.expr(value);
            }
        }
    }

    fn variable(&mut self, id: VariableId) {
        if self.variables.insert(id)
            && let Storage::Pointee(pointer) = self.program.variables[id].storage
        {
            self.variable(pointer);
            self.declaration(id);
        }
    }

    fn declaration(&mut self, id: VariableId) {
        self.program.variables[id].object.for_each_expr(&mut |expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &hir::Expr) {
        expr.walk(&mut |part| match &part.kind {
            ExprKind::Variable(id) => self.variable(*id),
            ExprKind::Procedure(id) => self.procedures.push(*id),
            // The caller works out the size of the result.
            ExprKind::Call(call) => {
                let callee = &self.program.procedures[call.interface];
                if let Some(result) = callee.result.filter(|&result| self.variables.insert(result)) {
                    self.declaration(result);
                    for dummy in callee.dummies.iter().flatten() {
                        if let Dummy::Variable(dummy) = dummy {
                            self.declaration(*dummy);
                        }
                    }
                }
            }
            _ => {}
        });
    }
}

impl<'a> Lowerer<'a> {
    fn frame_of(&self, procedure: ProcedureId) -> Option<&Frame<'a>> {
        let ProcedureKind::Internal(host) = self.program.procedures[procedure].kind else { return None };
        self.hosts.frames.get(&host)
    }

    /// Makes room for a host's frame, or receives it in an internal procedure and binds what that uses.
    pub fn open_frame(&mut self, body: &Body) {
        let procedure = body.entries[0].procedure;
        if self.hosts.frames.contains_key(&procedure) {
            self.function.frame = Some(self.slot(0, WORD));
        }
        if self.frame_of(procedure).is_none() {
            return;
        }
        let chain =
            self.parameter(Ty::Ptr, Role::Chain, Promises { is_unaliased: true, is_read_only: true, readable: 0 });
        let frame = Place { object: self.function.body.new_object(Origin::Dummy), ..self.fresh_place(chain) };
        for id in self.hosts.uses.remove(&procedure).unwrap_or_default() {
            let captured = self.frame_of(procedure).and_then(|frame| frame.variables.get(&id));
            let Some(Captured { mut binding, words }) = captured.cloned() else { continue };
            let mut words = words.into_iter();
            binding.for_each_expr(&mut |expr| {
                if let Some((offset, ty)) = words.next().flatten() {
                    *expr = self.hold(field_of(&frame, offset, ty).load());
                }
            });
            let shares_storage = matches!(self.program.variables[id].storage, Storage::Block { .. });
            let object = self
                .named_place(id, if shares_storage { Origin::Unknown } else { Origin::Captured }, Expr::NULL)
                .object;
            match &mut binding.operand {
                Operand::Scalar(_) => {}
                Operand::Holder(holder) => holder.place.object = object,
                Operand::View(view) => {
                    view.place.object = object;
                    view.assumed_rank.iter_mut().for_each(|descriptor| descriptor.object = frame.object);
                }
            }
            self.function.bindings.insert(id, binding);
        }
        self.function.frame = Some(frame);
    }

    /// Fills in a host's frame, once its variables exist.
    pub fn fill_frame(&mut self, body: &Body) {
        let host = body.entries[0].procedure;
        let (Some(layout), Some(frame)) = (self.hosts.frames.get(&host), self.function.frame.clone()) else { return };
        let escaping = layout.escaping.clone();
        let mut size = escaping.len() as u64 * WORD;
        let mut variables = FxHashMap::default();
        for &id in &body.locals {
            let binding = self.function.bindings.get(&id).filter(|_| self.hosts.is_captured(id));
            let Some(mut binding) = binding.cloned() else { continue };
            let mut words = Vec::new();
            binding.for_each_expr(&mut |expr| {
                // What is constant in one entry need not be in another.
                if body.entries.len() == 1 && matches!(expr, Expr::Int(..) | Expr::Global(_)) {
                    return words.push(None);
                }
                let ty = self.type_of(expr);
                self.store(field_of(&frame, size, ty), expr.clone());
                words.push(Some((size, ty)));
                size += WORD;
            });
            variables.insert(id, Captured { binding, words });
        }
        for (index, &procedure) in escaping.iter().enumerate() {
            let code = Expr::Function(self.procedure_function(procedure));
            let chain = ir::Argument { may_escape: true, ..ir::Argument::new(frame.base.clone()) };
            let trampoline = self.runtime_with(entry::TRAMPOLINE_NEW, vec![ir::Argument::new(code), chain]);
            self.store(field_of(&frame, index as u64 * WORD, Ty::Ptr), trampoline.clone());
            self.defer(move |this| drop(this.runtime(entry::TRAMPOLINE_FREE, [trampoline.clone()])));
        }
        let Expr::Slot(slot) = frame.base else { unreachable!("a host's frame is a slot") };
        self.function.body.slots[slot].size = size;
        self.hosts.frames.insert(host, Frame { escaping, variables });
    }

    /// The static chain for a direct call.
    pub fn chain_argument(&self, callee: ProcedureId) -> Option<ir::Argument> {
        self.frame_of(callee)?;
        let frame = self.function.frame.clone().expect("only a host and its own procedures call an internal one");
        Some(ir::Argument { role: Role::Chain, ..crate::emit::read_only(frame.address()) })
    }

    /// An address at which anyone can call the procedure.
    pub fn procedure_value(&mut self, procedure: ProcedureId) -> Expr {
        let index = self.frame_of(procedure).and_then(|frame| frame.escaping.iter().position(|&it| it == procedure));
        match (index, &self.function.frame) {
            (Some(index), Some(frame)) => field_of(frame, index as u64 * WORD, Ty::Ptr).load(),
            _ => Expr::Function(self.procedure_function(procedure)),
        }
    }
}
