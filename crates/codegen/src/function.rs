//! One function: its blocks and its statements.

use std::fmt::{Arguments, Display, Formatter};

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use ir::{Body, Expr, Function, LabelId, Loop, SlotId, Stmt, ValueId, any_stmt, has_label, walk_block};
use source::Span;

use crate::debug::Subprogram;
use crate::operand::{Operand, Value, type_name};
use crate::scopes::Scopes;
use crate::unit::Unit;
use crate::varying::Varying;

/// A range of a switch with more values than this is tested by comparison.
const LONGEST_LISTED_RANGE: u128 = 64;

/// A basic block. The first numbers belong to the labels of the IR.
#[derive(Clone, Copy)]
pub struct BasicBlock(u32);

impl From<LabelId> for BasicBlock {
    fn from(label: LabelId) -> BasicBlock {
        BasicBlock(label.index() as u32)
    }
}

impl Display for BasicBlock {
    fn fmt(&self, out: &mut Formatter) -> std::fmt::Result {
        write!(out, "%b{}", self.0)
    }
}

pub struct Writer<'a, 'unit> {
    pub unit: &'unit mut Unit<'a>,
    pub body: &'a Body,
    pub values: SecondaryMap<ValueId, Option<Value<'a>>>,
    pub scopes: Scopes,
    /// See [`crate::memory::answers`].
    pub answers: EntitySet<SlotId>,
    /// The access group of the innermost loop, if its iterations are independent.
    pub access_group: Option<u32>,
    pub varying: Varying<'a>,
    /// Where the caller wants a result that is returned in memory.
    pub result_address: Option<Operand<'a>>,
    /// `None` after a terminator.
    pub current: Option<BasicBlock>,
    /// Inside a branch that is seldom taken.
    is_cold: bool,
    slots: SecondaryMap<SlotId, Option<Operand<'a>>>,
    jumped_to: EntitySet<LabelId>,
    allocas: String,
    text: String,
    registers: u32,
    names: u32,
    blocks: u32,
    subprogram: Option<Subprogram>,
    /// What ends each instruction: its position, if there are line tables, and the end of the line.
    ending: String,
}

pub fn write<'a>(unit: &mut Unit<'a>, function: &'a Function) -> String {
    let body = function.body.as_ref().expect("only definitions are written");
    let mut writer = Writer::new(unit, body, &function.name);
    let entry = writer.new_block();
    writer.current = Some(entry);
    writer.locate(body.span);
    let signature = writer.receive_parameters(&function.name);
    for list in writer.scopes.lists() {
        effect!(writer, "call void @llvm.experimental.noalias.scope.decl(metadata !{list})");
    }
    writer.declare_variables();
    writer.block(&body.block);
    if writer.current.is_some() {
        effect!(writer, "unreachable");
    }

    let (linkage, comdat) = writer.unit.linkage(function.linkage, &function.name);
    let mut text = format!("{comdat}define {linkage}{signature} #0");
    if body.has_hidden_lengths {
        text += " \"disable-tail-calls\"=\"true\"";
    }
    if !comdat.is_empty() {
        text += " comdat";
    }
    if let Some(subprogram) = writer.subprogram {
        append!(text, " !dbg !{}", subprogram.node);
    }
    append!(text, " {{\nb{}:\n{}{}}}\n", entry.0, writer.allocas, writer.text);
    text
}

impl<'a, 'unit> Writer<'a, 'unit> {
    fn new(unit: &'unit mut Unit<'a>, body: &'a Body, symbol: &str) -> Self {
        let mut jumped_to = EntitySet::new();
        walk_block(&body.block, &mut |stmt| stmt.targets(&mut |label| _ = jumped_to.insert(label)));
        Writer {
            scopes: if unit.is_optimizing() { Scopes::new(body, &mut unit.metadata) } else { Scopes::default() },
            answers: if unit.is_optimizing() { crate::memory::answers(body) } else { EntitySet::new() },
            subprogram: unit.debug.as_mut().map(|debug| debug.subprogram(body, symbol, &mut unit.metadata)),
            unit,
            body,
            values: SecondaryMap::new(),
            access_group: None,
            varying: Varying::default(),
            result_address: None,
            current: None,
            is_cold: false,
            slots: SecondaryMap::new(),
            jumped_to,
            allocas: String::new(),
            text: String::new(),
            registers: 0,
            names: 0,
            blocks: body.labels.len() as u32,
            ending: "\n".into(),
        }
    }

    pub fn instruction(&mut self, instruction: Arguments) {
        append!(self.text, "{instruction}");
        self.text += &self.ending;
    }

    pub fn instruction_with_result(&mut self, instruction: Arguments) -> Operand<'a> {
        self.registers += 1;
        append!(self.text, "%{} = ", self.registers);
        self.instruction(instruction);
        Operand::Register(self.registers)
    }

    pub fn new_name(&mut self) -> Operand<'a> {
        self.names += 1;
        Operand::Named(self.names)
    }

    /// Stack storage for the whole call.
    pub fn allocate(&mut self, size: u64, alignment: u64) -> Operand<'a> {
        let name = self.new_name();
        append!(self.allocas, "{name} = alloca [{} x i8], align {}\n", size.max(1), alignment.max(1));
        name
    }

    pub fn slot(&mut self, slot: SlotId) -> Operand<'a> {
        let ir::Slot { size, alignment } = self.body.slots[slot];
        let address = self.slots[slot].unwrap_or_else(|| self.allocate(size, alignment));
        *self.slots[slot].insert(address)
    }

    pub fn new_block(&mut self) -> BasicBlock {
        self.blocks += 1;
        BasicBlock(self.blocks - 1)
    }

    /// Starts `block`, which the code before it falls into.
    pub fn begin(&mut self, block: BasicBlock) {
        self.jump(block);
        append!(self.text, "b{}:\n", block.0);
        self.current = Some(block);
    }

    pub fn jump(&mut self, block: BasicBlock) {
        if self.current.take().is_some() {
            effect!(self, "br label {block}");
        }
    }

    pub fn branch(&mut self, condition: Operand, yes: BasicBlock, no: BasicBlock) {
        effect!(self, "br i1 {condition}, label {yes}, label {no}");
        self.current = None;
    }

    fn declare_variables(&mut self) {
        for variable in &self.body.debug_variables {
            let slot = self.slot(variable.slot);
            let (Some(debug), Some(subprogram)) = (&mut self.unit.debug, self.subprogram) else { return };
            self.text += &debug.declare(variable, slot, subprogram, &mut self.unit.metadata);
        }
    }

    fn locate(&mut self, span: Span) {
        if let (Some(debug), Some(subprogram)) = (&mut self.unit.debug, self.subprogram) {
            self.ending = format!(", !dbg !{}\n", debug.location(span, subprogram, &mut self.unit.metadata));
        }
    }

    fn block(&mut self, block: &'a [Stmt]) {
        let was_cold = self.is_cold;
        for (position, stmt) in block.iter().enumerate() {
            if self.current.is_none() && !matches!(stmt, Stmt::Label(_) | Stmt::Source(_)) {
                if !has_label(std::slice::from_ref(stmt)) {
                    continue;
                }
                let unreachable = self.new_block();
                self.begin(unreachable);
            }
            self.stmt(stmt, block.get(position + 1));
        }
        self.is_cold = was_cold;
    }

    fn stmt(&mut self, stmt: &'a Stmt, next: Option<&Stmt>) {
        match stmt {
            Stmt::Source(span) => self.locate(*span),
            Stmt::Let(value, expr) => {
                self.varying.define(*value, expr);
                self.values[*value] = Some(match next {
                    Some(Stmt::Store(place, Expr::Value(stored))) if stored == value => self.extreme(place, expr),
                    _ => self.expr(expr),
                });
            }
            Stmt::Store(place, expr) => self.store(place, expr),
            Stmt::Copy { target, source, bytes } => self.copy(target, source, bytes),
            Stmt::Fill { target, byte, bytes } => self.fill(target, byte, bytes),
            Stmt::Transfer(address) if self.unit.is_optimizing() => {
                let address = self.expr(address);
                effect!(self, "call void asm sideeffect \"\", \"r,~{{memory}}\"({address})");
            }
            Stmt::Transfer(_) => {}
            Stmt::Unlikely => self.is_cold = true,
            Stmt::Call(call) => self.call(call),
            Stmt::If(condition, then, otherwise) => self.conditional(condition, then, otherwise),
            Stmt::Loop(counted) => self.counted_loop(counted),
            Stmt::Forever(body) => {
                let head = self.new_block();
                self.begin(head);
                self.block(body);
                self.jump(head);
            }
            Stmt::Label(label) if self.jumped_to.contains(*label) => self.begin((*label).into()),
            Stmt::Label(_) => {}
            Stmt::Goto(label) => self.jump((*label).into()),
            Stmt::Switch(selector, cases, default) => self.switch(selector, cases, *default),
            Stmt::Return(result) => {
                self.leave(result.as_ref());
                self.current = None;
            }
            Stmt::Unreachable => {
                effect!(self, "unreachable");
                self.current = None;
            }
            Stmt::Define(..) | Stmt::Element(..) | Stmt::Release(_) | Stmt::Reduce(_) | Stmt::Assign(_) => {
                unreachable!("code generation reads loop form")
            }
        }
    }

    fn conditional(&mut self, condition: &'a Expr, then: &'a [Stmt], otherwise: &'a [Stmt]) {
        let condition = self.expr(condition).first;
        if let Operand::Int(constant) = condition {
            let (taken, skipped) = if constant == 0 { (otherwise, then) } else { (then, otherwise) };
            if !has_label(skipped) {
                return self.block(taken);
            }
        }
        let (yes, no) = (self.new_block(), self.new_block());
        if let ([Stmt::Goto(label)] | [Stmt::Source(_), Stmt::Goto(label)], []) = (then, otherwise) {
            self.branch(condition, (*label).into(), no);
            return self.begin(no);
        }
        self.branch(condition, yes, no);
        self.begin(yes);
        self.block(then);
        if otherwise.is_empty() || self.current.is_none() {
            self.begin(no);
            self.block(otherwise);
        } else {
            let join = self.new_block();
            self.jump(join);
            self.begin(no);
            self.block(otherwise);
            self.begin(join);
        }
    }

    fn counted_loop(&mut self, counted: &'a Loop) {
        let count = self.expr(&counted.count).first;
        let before = self.current.expect("a loop is written only where it can be reached");
        let [head, latch, exit] = [(); 3].map(|()| self.new_block());
        if !matches!(count, Operand::Int(1..)) {
            let runs = value!(self, "icmp sgt i64 {count}, 0");
            self.branch(runs, head, exit);
        }
        self.begin(head);
        let next = self.new_name();
        let index = value!(self, "phi i64 [0, {before}], [{next}, {latch}]");
        self.values[counted.index] = Some(Value::new(ir::INDEX, index));

        let is_opaque = &mut |stmt: &Stmt| matches!(stmt, Stmt::Loop(_) | Stmt::Forever(_) | Stmt::Call(_));
        let is_parallel = counted.is_independent || counted.promise == ir::Promise::Simd;
        let is_parallel = is_parallel && self.unit.is_optimizing() && !any_stmt(&counted.body, is_opaque);
        let is_parallel = is_parallel && !crate::interleaving::may_be_reordered(self.body, counted);
        let group = is_parallel.then(|| self.unit.metadata.add(format_args!("distinct !{{}}")));
        self.access_group = group;
        self.varying = if self.unit.is_optimizing() { Varying::in_loop(counted.index) } else { Varying::default() };
        self.block(&counted.body);
        let has_running_sum = std::mem::take(&mut self.varying).has_running_sum;
        self.access_group = None;

        self.begin(latch);
        if counted.span.is_known() {
            self.locate(counted.span);
        }
        effect!(self, "{next} = add nuw nsw i64 {index}, 1");
        let is_done = value!(self, "icmp eq i64 {next}, {count}");
        let properties = self.loop_properties(group, has_running_sum);
        effect!(self, "br i1 {is_done}, label {exit}, label {head}{properties}");
        self.current = None;
        self.begin(exit);
    }

    fn loop_properties(&mut self, access_group: Option<u32>, has_running_sum: bool) -> String {
        let properties = match access_group {
            _ if self.is_cold => r#"!{!"llvm.loop.isvectorized",i32 1},!{!"llvm.loop.unroll.disable"}"#.into(),
            Some(group) => format!(r#"!{{!"llvm.loop.parallel_accesses",!{group}}}"#),
            // It waits for each addition however it is unrolled, and a second loop is a second exit to mispredict.
            None if has_running_sum => r#"!{!"llvm.loop.unroll.runtime.disable"}"#.into(),
            None => return String::new(),
        };
        let node = self.unit.metadata.next();
        self.unit.metadata.add(format_args!("distinct !{{!{node},{properties}}}"));
        format!(", !llvm.loop !{node}")
    }

    fn switch(&mut self, selector: &'a Expr, cases: &[(i128, i128, LabelId)], default: LabelId) {
        let selector = self.expr(selector);
        let ty = type_name(selector.ty);
        let mut listed = String::new();
        for &(low, high, label) in cases.iter().filter(|(low, high, _)| low <= high) {
            if high.abs_diff(low) < LONGEST_LISTED_RANGE {
                (low..=high).for_each(|value| append!(listed, " {ty} {value}, label {}", BasicBlock::from(label)));
            } else {
                let distance = value!(self, "sub {selector}, {low}");
                let is_inside = value!(self, "icmp ule {ty} {distance}, {}", high.abs_diff(low));
                let next = self.new_block();
                self.branch(is_inside, label.into(), next);
                self.begin(next);
            }
        }
        effect!(self, "switch {selector}, label {} [{listed} ]", BasicBlock::from(default));
        self.current = None;
    }
}
