//! Makes a function of some code. All that it needs from around it comes in one record, its context.

use indexmap::IndexSet;
use ir::*;
use rustc_hash::{FxBuildHasher, FxHashSet};
use source::Span;

use super::Threader;
use crate::context::{Context, store};
use crate::inspect::values_defined_by;

/// The most operations that a kernel repeats.
const MOST_REPEATED: usize = 200;

struct Captures<'a> {
    /// The atoms that need nothing more.
    known: FxHashSet<Expr>,
    repeated: Block,
    captured: IndexSet<Expr, FxBuildHasher>,
    threader: &'a Threader,
    module: &'a Module,
}

impl Captures<'_> {
    fn need(&mut self, atom: &Expr, depth: usize) {
        let is_outside = match atom {
            Expr::Value(_) | Expr::Slot(_) | Expr::Storage(_) => true,
            Expr::Global(global) => self.module.globals[*global].is_thread_local,
            _ => false,
        };
        if !is_outside || !self.known.insert(atom.clone()) {
            return;
        }
        match atom {
            Expr::Value(value)
                if let Some(expr) = self.threader.arithmetic.get(value)
                    && depth + self.repeated.len() < MOST_REPEATED =>
            {
                expr.walk(&mut |operand| self.need(operand, depth + 1));
                self.repeated.push(Stmt::Let(*value, expr.clone()));
            }
            _ => _ = self.captured.insert(atom.clone()),
        }
    }
}

impl Threader {
    /// Returns the function and its context, which is filled at the end of `out`. It has the `own` slots to itself.
    pub(super) fn outline(
        &mut self,
        cx: &mut Context,
        block: Block,
        parameters: [ValueId; 3],
        own: &[SlotId],
        span: Span,
        out: &mut Block,
    ) -> (FunctionId, Place) {
        let mut known: FxHashSet<_> =
            block.iter().flat_map(values_defined_by).chain(parameters).map(Expr::Value).collect();
        known.extend(own.iter().map(|&slot| Expr::Slot(slot)));
        walk_block(&block, &mut |stmt| {
            known.extend(if let Stmt::Define(array, _) = stmt { Some(Expr::Storage(*array)) } else { None })
        });
        let mut captures =
            Captures { known, repeated: vec![], captured: IndexSet::default(), threader: self, module: cx.module };
        Part::Block(&block).walk_exprs(&mut |expr| captures.need(expr, 0));
        let Captures { repeated, captured, .. } = captures;
        let mut block = [repeated, block].concat();
        self.note_shared(&mut block, own);

        let (slot, pointer) = (cx.body.slots.push(Slot { size: 0, alignment: 16 }), cx.body.values.push(Ty::Ptr));
        let context = Place::new(cx.body.new_object(Origin::Local), Expr::Slot(slot), Ty::Int(1), Content::Bytes);
        let (mut opening, mut names) = (vec![Stmt::Source(span)], Vec::new());
        for atom in &captured {
            let ty = cx.body.type_of(atom);
            let offset = cx.body.slots[slot].size.next_multiple_of(ty.size(cx.module).next_power_of_two().min(16));
            cx.body.slots[slot].size = offset + ty.size(cx.module);
            let field = Place { offset: Expr::size(offset), ty, content: Content::Descriptor, ..context.clone() };
            let name = if let Expr::Value(value) = atom { *value } else { cx.body.values.push(ty) };
            opening.push(Stmt::Let(name, Place { base: pointer.into(), ..field.clone() }.load()));
            out.push(store(field, atom.clone()));
            names.push(name);
        }
        PartMut::Block(&mut block).rewrite_exprs(&mut |expr| {
            if let Some(position) = captured.get_index_of(expr).filter(|_| expr.is_atom()) {
                *expr = names[position].into();
            }
        });

        let promises = Promises { is_unaliased: true, is_read_only: true, readable: cx.body.slots[slot].size };
        let parameter = |value, promises| Parameter { value, role: Role::Ordinary, object: None, promises };
        let numbers = parameters.map(|value| parameter(value, Promises::default()));
        let body = Body {
            name: cx.body.name.clone(),
            span,
            parameters: [parameter(pointer, promises)].into_iter().chain(numbers).collect(),
            values: cx.body.values.clone(),
            slots: cx.body.slots.clone(),
            labels: cx.body.labels.clone(),
            objects: cx.body.objects.clone(),
            arrays: cx.body.arrays.clone(),
            sections: cx.body.sections.clone(),
            block: [opening, block, vec![Stmt::Return(None)]].concat(),
            ..Body::default()
        };
        let name = format!("{}.loop.{}", cx.body.name, cx.module.functions.len());
        (
            cx.module.functions.push(Function { name, linkage: Linkage::Private, effect: None, body: Some(body) }),
            context,
        )
    }

    fn note_shared(&mut self, block: &mut Block, own: &[SlotId]) {
        PartMut::Block(block).rewrite_places(&mut |place| {
            if !matches!(place.base, Expr::Slot(slot) if own.contains(&slot)) {
                self.shared.push(place.object);
            }
        });
        walk_block(block, &mut |stmt| {
            if let Stmt::Call(call) = stmt {
                self.shared.extend(call.arguments.iter().filter_map(|argument| argument.object));
            }
        });
    }
}
