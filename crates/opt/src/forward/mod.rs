//! Decides which array values are stored, and computes the elements of the others where they are used.
//!
//! Afterwards every array is a buffer.

mod census;
mod matmul;
mod store;

use census::Uses;
use cranelift_entity::SecondaryMap;
use ir::array::{Definition, DefinitionKind, Rule};
use ir::*;
use rustc_hash::FxHashMap;

use crate::analysis::Touch;
use crate::context::{Buffer, Context};
use crate::inspect::{calls_impure, rule_cost};

/// The most that an element may cost if it is computed again for each of many uses.
const CHEAP: u32 = 1;

#[derive(Clone)]
enum Array {
    Computed(Box<Definition>),
    /// Its elements are values of the first type, kept as the second.
    Stored(Buffer, Ty, Ty),
}

struct Forwarder {
    uses: SecondaryMap<ArrayId, Uses>,
    arrays: FxHashMap<ArrayId, Array>,
}

pub fn run(cx: &mut Context) {
    let mut forwarder = Forwarder { uses: census::take(&cx.body.block), arrays: FxHashMap::default() };
    cx.replace_stmts(|cx, stmt, out| match stmt {
        Stmt::Define(array, definition) => forwarder.define(cx, array, definition, out),
        Stmt::Element(value, array, indices) => {
            let element = forwarder.element(cx, array, indices, out);
            out.push(Stmt::Let(value, element));
        }
        Stmt::Release(array) if matches!(forwarder.arrays.get(&array), Some(Array::Computed(_))) => {}
        other => out.push(other),
    });
}

impl Forwarder {
    fn define(&mut self, cx: &mut Context, array: ArrayId, definition: Box<Definition>, out: &mut Block) {
        let value = match &definition.kind {
            DefinitionKind::Buffer { .. } => return out.push(Stmt::Define(array, definition)),
            DefinitionKind::Rule { rule, .. } if !self.needs_storage(cx, array, rule) => Array::Computed(definition),
            DefinitionKind::Rule { .. } => store::rule(cx, array, *definition, out),
            DefinitionKind::Pack { .. } => store::pack(cx, array, *definition, out),
            DefinitionKind::Matmul { .. } => self.call_matmul(cx, array, *definition, out),
        };
        self.arrays.insert(array, value);
    }

    fn needs_storage(&self, cx: &Context, array: ArrayId, rule: &Rule) -> bool {
        let uses = &self.uses[array];
        let is_reused = uses.elements > 1 || uses.is_broadcast;
        uses.storage
            || calls_impure(&rule.body)
            || is_reused && rule_cost(&cx.body, rule) > CHEAP
            || uses.is_broadcast && uses.assigned.iter().any(|&target| reads(&cx.body, rule, target))
            || uses.elements > 0 && store::prefers_accumulation(rule)
    }

    fn element(&self, cx: &mut Context, array: ArrayId, mut indices: Vec<Expr>, out: &mut Block) -> Expr {
        cx.hold_all(&mut indices, out);
        match &self.arrays[&array] {
            Array::Computed(definition) => {
                let DefinitionKind::Rule { rule, .. } = &definition.kind else {
                    unreachable!("only a rule is computed")
                };
                let mut renamer = Renamer::default();
                rule.indices.iter().zip(indices).for_each(|(&formal, index)| renamer.substitute(formal, index));
                out.extend(renamer.copy_block(&mut cx.body, &rule.body));
                renamer.copy_expr(&rule.results[0])
            }
            Array::Stored(buffer, Ty::Bool, kept) => buffer.place(indices, *kept).load().differs(Expr::Int(0, *kept)),
            Array::Stored(buffer, _, kept) => buffer.place(indices, *kept).load(),
        }
    }
}

/// Whether `rule` loads from `target`. Storing it then spares the assignment a larger temporary.
fn reads(body: &Body, rule: &Rule, target: Touch) -> bool {
    let mut found = false;
    rule.parts(&mut |part| {
        part.walk_exprs(&mut |expr| found |= matches!(expr, Expr::Load(place) if Touch::of(place).meets(target, body)));
    });
    found
}
