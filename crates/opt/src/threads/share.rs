//! The code that runs a loop on threads: a kernel for any range of its iterations, and what comes before and after.

use ir::array::Purpose;
use ir::*;

use super::Threader;
use super::plan::Plan;
use crate::analysis::Writes;
use crate::context::{Context, store};
use crate::inspect::is_readable;
use crate::nests::part_of;
use crate::nests::scalars::{exists, replace_places};

/// The bytes between two threads' parts of a reduction, which keeps them in different cache lines.
const LINE: u64 = 64;

/// Code that is being put together for the thread that starts a loop, and for the kernel.
#[derive(Default)]
struct Parts {
    before: Block,
    after: Block,
    opening: Block,
    closing: Block,
    /// What the range that ends the loop does after it.
    last: Block,
    /// Each scalar with the kernel's copy.
    copies: Vec<(Place, Place)>,
}

impl Threader {
    pub(super) fn share(
        &mut self,
        cx: &mut Context,
        counted: &Loop,
        plan: &Plan,
        schedule: Schedule,
        threads: Expr,
    ) -> Block {
        let (mut parts, grain) = (Parts::default(), Expr::index(plan.grain));
        let count = cx.hold(counted.count.clone(), &mut parts.before);
        let blocks = cx.hold(count.clone().divide(grain.clone()).max(Expr::ONE), &mut parts.before);
        let threads = cx.hold(threads.min(blocks.clone()), &mut parts.before);
        let parameters @ [start, end, thread] = [(); 3].map(|()| cx.new_index());
        self.copy_scalars(cx, plan, &mut parts);
        self.divide_accumulators(cx, plan, [&threads, &thread.into()], &mut parts);

        let mut body = counted.body.clone();
        read_ahead(cx, counted, &mut body, &mut parts.before);
        replace_places(&mut body, &parts.copies);
        let mut kernel = parts.opening;
        let first = cx.hold(Expr::from(start) * grain.clone(), &mut kernel);
        let is_last = cx.hold(Expr::from(end).equals(blocks.clone()), &mut kernel);
        let length = cx.hold(is_last.clone().select(count, Expr::from(end) * grain) - first.clone(), &mut kernel);
        for array in &plan.work_arrays {
            let why = (Purpose::Variable, counted.span);
            let bytes = cx.hold(array.bytes.clone(), &mut kernel);
            let buffer = cx.new_buffer(&[], bytes, why, &mut kernel);
            // Its storage belongs to the array's object from here on.
            let own = cx.hold(is_last.clone().select(array.base.clone(), Expr::Storage(buffer.array)), &mut kernel);
            array.relocate(&mut body, array.object, &own);
            parts.closing.push(Stmt::Release(buffer.array));
        }
        kernel.push(part_of(cx, counted, [first, length], &body));
        kernel.extend(parts.closing.into_iter().chain([Stmt::If(is_last, parts.last, Vec::new())]));

        let copies =
            parts.copies.iter().filter_map(|(_, it)| if let Expr::Slot(slot) = it.base { Some(slot) } else { None });
        let own: Vec<_> = copies.chain(plan.confined.iter().copied()).collect();
        let (function, context) = self.outline(cx, kernel, parameters, &own, counted.span, &mut parts.before);
        let arguments = [Expr::Function(function), context.address(), blocks, threads];
        let arguments = arguments.map(|value| Argument { may_escape: true, ..Argument::new(value) }).into();
        let callee = Expr::Function(self.team.share[schedule as usize]);
        let call = Stmt::Call(Box::new(Call { callee, arguments, result: None, reach: Reach::Anything }));
        [parts.before, vec![call], parts.after].concat()
    }

    /// A private scalar comes back through a cell, so that the variable itself can stay in a register.
    fn copy_scalars(&mut self, cx: &mut Context, plan: &Plan, parts: &mut Parts) {
        for scalar in &plan.own.private {
            if matches!(scalar.base, Expr::Slot(slot) if plan.confined.contains(&slot)) {
                continue;
            }
            let [copy, cell] = [(); 2].map(|()| cx.body.new_scalar(scalar.ty));
            if exists(&cx.body, scalar) {
                let old = cx.hold(scalar.clone().load(), &mut parts.before);
                parts.opening.push(store(copy.clone(), old));
            }
            parts.last.push(store(cell.clone(), copy.clone().load()));
            parts.after.push(store(scalar.clone(), cell.load()));
            parts.copies.push((scalar.clone(), copy));
        }
    }

    fn divide_accumulators(&mut self, cx: &mut Context, plan: &Plan, [threads, thread]: [&Expr; 2], parts: &mut Parts) {
        for accumulator in &plan.own.accumulators {
            let (whole, nowhere) = (&accumulator.place, source::Span::default());
            let shape = std::slice::from_ref(threads);
            let buffer = cx.new_buffer(shape, Expr::size(LINE), (Purpose::Variable, nowhere), &mut parts.before);
            let (part, [first, second]) = (|at: Expr| buffer.place([at], whole.ty), [cx.new_index(), cx.new_index()]);
            let start = accumulator.start(whole.clone().load()).expect("the plan takes only those that can start");
            parts.before.push(Stmt::counted(
                first,
                threads.clone(),
                vec![store(part(first.into()), start)],
                false,
                nowhere,
            ));
            let combined = store(whole.clone(), accumulator.combine(whole.clone().load(), part(second.into()).load()));
            parts.after.push(Stmt::counted(second, threads.clone(), vec![combined], false, nowhere));
            parts.after.push(Stmt::Release(buffer.array));
            let copy = cx.body.new_scalar(whole.ty);
            parts.opening.push(store(copy.clone(), part(thread.clone()).load()));
            parts.closing.push(store(part(thread.clone()), copy.clone().load()));
            parts.copies.push((whole.clone(), copy));
        }
    }
}

/// Loads before the loop the scalars that it only reads, so that the kernel gets their values.
fn read_ahead(cx: &mut Context, counted: &Loop, body: &mut Block, before: &mut Block) {
    let (writes, mut known) = (Writes::of(&counted.body), Vec::<(Expr, Expr)>::new());
    PartMut::Block(body).rewrite_exprs(&mut |expr| {
        let Expr::Load(place) = expr else { return };
        if !is_readable(&cx.body, place) || matches!(place.ty, Ty::Record(_)) || writes.may_change(&cx.body, place) {
            return;
        }
        if known.iter().all(|it| it.0 != *expr) {
            known.push((expr.clone(), cx.hold(expr.clone(), before)));
        }
        *expr = known.iter().find(|it| it.0 == *expr).expect("it has been loaded").1.clone();
    });
}
