//! Turns a jump to the end of some code in a loop, such as CYCLE or an inlined RETURN, into a choice of branches.

use cranelift_entity::SecondaryMap;
use ir::*;

use crate::context::Context;

/// Each jump that goes makes the branches one deeper.
const MOST_JUMPS: u32 = 16;

pub fn run(cx: &mut Context) {
    let mut jumps = SecondaryMap::<LabelId, u32>::new();
    walk_block(&cx.body.block, &mut |stmt| stmt.targets(&mut |label| jumps[label] += 1));
    visit(&mut cx.body.block, false, &jumps);
}

fn visit(block: &mut Block, is_in_loop: bool, jumps: &SecondaryMap<LabelId, u32>) {
    let mut start = 0;
    for mut stmt in std::mem::take(block) {
        let is_in_loop = is_in_loop || matches!(stmt, Stmt::Loop(_));
        stmt.blocks_mut(&mut |inner| visit(inner, is_in_loop, jumps));
        if let Stmt::Label(label) = stmt {
            let before = &block[start..];
            if is_in_loop
                && jumps[label] <= MOST_JUMPS
                && count_jumps(before, label) == jumps[label]
                && let Some(first) = before.iter().position(|stmt| jumps_to(stmt, label))
                && let Some(structured) = without_jumps(before[first..].to_vec(), label)
            {
                block.truncate(start + first);
                block.extend(structured);
                continue;
            }
            start = block.len() + 1;
        }
        block.push(stmt);
    }
}

fn count_jumps(block: &[Stmt], label: LabelId) -> u32 {
    let mut count = 0;
    walk_block(block, &mut |stmt| stmt.targets(&mut |target| count += u32::from(target == label)));
    count
}

fn jumps_to(stmt: &Stmt, label: LabelId) -> bool {
    count_jumps(std::slice::from_ref(stmt), label) > 0
}

fn never_ends(block: &[Stmt]) -> bool {
    match block.iter().rfind(|stmt| !matches!(stmt, Stmt::Source(_))) {
        Some(Stmt::If(_, then, otherwise)) => never_ends(then) && never_ends(otherwise),
        last => last.is_some_and(Stmt::is_terminator),
    }
}

/// `block`, which `label` follows. `None` if some statements would have to be copied.
fn without_jumps(mut block: Block, label: LabelId) -> Option<Block> {
    let Some(position) = block.iter().position(|stmt| jumps_to(stmt, label)) else { return Some(block) };
    let mut rest = block.split_off(position + 1);
    match block.pop()? {
        Stmt::Goto(_) if !has_label(&rest) => {}
        Stmt::If(condition, mut then, mut otherwise) => {
            if never_ends(&then) {
                otherwise.append(&mut rest);
            } else if never_ends(&otherwise) {
                then.append(&mut rest);
            }
            rest.iter().all(|stmt| matches!(stmt, Stmt::Source(_))).then_some(())?;
            block.push(Stmt::If(condition, without_jumps(then, label)?, without_jumps(otherwise, label)?));
        }
        _ => return None,
    }
    Some(block)
}
