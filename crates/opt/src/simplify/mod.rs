//! Value numbering, and forwarding through scalars and descriptors.
//!
//! LLVM would do all of this later. It is done here so that the other passes can see that two extents are the same, or
//! constant, or that a reallocation never happens. Afterwards integer arithmetic is in `Let`s of one operation each,
//! equal computations are one value, and what an outermost assignment sets up stands before it as ordinary statements.

mod arrays;
mod dead;
mod fold;
mod known;
mod loops;
mod memory;

use cranelift_entity::SecondaryMap;
use ir::*;
use known::{Known, Time};
use memory::Memory;

use crate::context::{Context, FREE};

/// The jumps to a label.
#[derive(Clone, Default)]
struct Arrivals {
    /// How many are still to come in the text.
    unseen: u32,
    /// When the first was seen, and what all so far agree on.
    seen: Option<(Time, Memory)>,
}

struct Simplifier<'a, 'cx> {
    cx: &'a mut Context<'cx>,
    known: Known,
    memory: Memory,
    labels: SecondaryMap<LabelId, Arrivals>,
    /// The objects whose address may be kept where a call can find it.
    exposed: Vec<ObjectId>,
    /// When the innermost counted loop began. No jump enters it, so what was known then holds at its labels.
    loop_start: Time,
    /// How many enclosing loops are being simplified on trial.
    trials: u32,
    is_reachable: bool,
}

pub fn run(cx: &mut Context) {
    cx.with_block(|cx, block| {
        let mut labels: SecondaryMap<LabelId, Arrivals> = SecondaryMap::new();
        walk_block(block, &mut |stmt| stmt.targets(&mut |label| labels[label].unseen += 1));
        let (known, memory, exposed) = (Known::default(), Memory::default(), memory::exposed_objects(block));
        let mut simplifier =
            Simplifier { cx, known, memory, labels, exposed, loop_start: 0, trials: 0, is_reachable: true };
        simplifier.in_place(block);
    });
    dead::remove(&mut cx.body);
}

impl Simplifier<'_, '_> {
    fn in_place(&mut self, block: &mut Block) {
        let stmts = std::mem::take(block);
        self.append(stmts, block);
    }

    fn append(&mut self, block: Block, out: &mut Block) {
        for stmt in block {
            if !self.is_reachable && matches!(stmt, Stmt::Goto(_) | Stmt::Store(..) | Stmt::Source(_)) {
                self.discard(&[stmt]);
            } else {
                self.stmt(stmt, out);
            }
        }
    }

    /// Runs `simplify`, and then forgets what it taught.
    fn scoped(&mut self, simplify: impl FnOnce(&mut Self)) {
        let (start, memory, was_reachable) = (self.known.now(), self.memory.clone(), self.is_reachable);
        simplify(self);
        self.known.forget_since(start);
        (self.memory, self.is_reachable) = (memory, was_reachable);
    }

    fn discard(&mut self, block: &[Stmt]) {
        walk_block(block, &mut |stmt| stmt.targets(&mut |label| self.labels[label].unseen -= 1));
    }

    fn stmt(&mut self, mut stmt: Stmt, out: &mut Block) {
        match stmt {
            Stmt::Let(value, mut expr) => {
                self.expr(&mut expr, out);
                self.known.bind(value, &expr);
                if !expr.is_atom() {
                    out.push(Stmt::Let(value, expr));
                }
            }
            Stmt::If(condition, then, otherwise) => self.conditional(condition, [then, otherwise], out),
            Stmt::Loop(counted) => self.counted_loop(*counted, out),
            Stmt::Forever(body) => self.forever(body, out),
            Stmt::Label(label) => self.label(label, out),
            Stmt::Assign(node) => self.outermost_node(*node, out),
            Stmt::Define(..) | Stmt::Reduce(_) => self.array_stmt(stmt, out),
            _ => {
                self.operands(&mut stmt, out);
                if matches!(&stmt, Stmt::Call(call) if self.cx.calls(call, FREE) && call.arguments[0].value == Expr::NULL)
                {
                    return;
                }
                self.apply(&mut stmt, out);
                stmt.targets(&mut |label| self.jump(label));
                self.is_reachable &= !stmt.is_terminator();
                out.push(stmt);
            }
        }
    }

    /// Simplifies what is in a statement that holds no block.
    fn operands(&mut self, stmt: &mut Stmt, out: &mut Block) {
        let is_call = matches!(stmt, Stmt::Call(_));
        stmt.parts_mut(&mut |part| match part {
            PartMut::Expr(expr) if is_call => self.keeping_address(expr, out),
            PartMut::Expr(expr) => self.expr(expr, out),
            PartMut::Place(place) => self.place(place, out),
            PartMut::Block(_) | PartMut::Defines(_) => {}
        });
    }

    fn conditional(&mut self, mut condition: Expr, [mut then, mut otherwise]: [Block; 2], out: &mut Block) {
        self.expr(&mut condition, out);
        if let Some(constant) = condition.as_int()
            && !has_label(if constant == 0 { &then } else { &otherwise })
        {
            let (mut taken, skipped) = if constant == 0 { (otherwise, then) } else { (then, otherwise) };
            self.discard(&skipped);
            taken.retain(|stmt| !matches!(stmt, Stmt::Unlikely));
            return self.append(taken, out);
        }
        let (before, was_reachable) = (self.memory.clone(), self.is_reachable);
        let may_be_entered = has_label(&then) || has_label(&otherwise);
        let ends = [(&mut then, true), (&mut otherwise, false)].map(|(branch, holds)| {
            (self.memory, self.is_reachable) = (before.clone(), was_reachable);
            let start = self.known.now();
            self.known.assume(&self.cx.body, &condition, holds);
            self.in_place(branch);
            self.known.forget_since(start);
            self.is_reachable.then(|| std::mem::take(&mut self.memory))
        });
        self.is_reachable = ends.iter().any(Option::is_some);
        if let ([None, Some(_)] | [Some(_), None], false) = (&ends, may_be_entered) {
            self.known.assume(&self.cx.body, &condition, ends[0].is_some());
        }
        self.memory = match ends {
            [Some(first), Some(second)] if !may_be_entered => first.meet(&second),
            // What a branch defines stays inside it.
            ends => ends.into_iter().flatten().fold(before, |memory, end| memory.meet(&end)),
        };
        out.push(Stmt::If(condition, then, otherwise));
    }

    fn jump(&mut self, label: LabelId) {
        let arrivals = &mut self.labels[label];
        arrivals.unseen -= 1;
        arrivals.seen = Some(match arrivals.seen.take() {
            Some((first, memory)) => (first, memory.meet(&self.memory)),
            None => (self.known.now(), self.memory.clone()),
        });
    }

    fn label(&mut self, label: LabelId, out: &mut Block) {
        let arrivals = &mut self.labels[label];
        match arrivals.seen.take() {
            _ if arrivals.unseen > 0 => self.forget_all(),
            Some((first, memory)) => {
                self.known.forget_since(first);
                self.memory = memory.meet(&self.memory);
            }
            None => return,
        }
        self.is_reachable = true;
        out.push(Stmt::Label(label));
    }

    /// For a point that can be reached from code that has not been seen yet.
    fn forget_all(&mut self) {
        self.known.forget_since(self.loop_start);
        self.memory = Memory::default();
    }
}
