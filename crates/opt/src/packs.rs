//! A reduction over the elements of a PACK becomes a reduction over its source, under its mask.

use ir::array::{DefinitionKind, Reduction, Rule};
use ir::*;
use rustc_hash::FxHashMap;

use crate::context::{Context, store, zero};
use crate::inspect::{calls_impure, mentions};

pub fn run(cx: &mut Context) {
    let mut packs: FxHashMap<ArrayId, Rule> = FxHashMap::default();
    let mut has_folded = false;
    cx.replace_stmts(|cx, mut stmt, out| {
        match &mut stmt {
            Stmt::Define(array, definition) if let DefinitionKind::Pack { rule, .. } = &definition.kind => {
                packs.extend((!calls_impure(&rule.body)).then(|| (*array, rule.clone())));
            }
            Stmt::Reduce(reduction) if !packs.is_empty() => has_folded |= fold(cx, reduction, &packs).is_some(),
            _ => {}
        }
        out.push(stmt);
    });
    if has_folded {
        crate::simplify::run(cx);
    }
}

/// Whether combining the initial value in any number of times changes nothing.
fn starts_neutral(cx: &Context, reduction: &Reduction) -> bool {
    let ty = cx.body.values[reduction.result];
    match reduction.operator {
        Binary::Add | Binary::Xor => reduction.initial == zero(ty),
        Binary::Multiply => matches!(
            reduction.initial,
            Expr::Int(1, _) | Expr::Real(0x3F80_0000, 4) | Expr::Real(0x3FF0_0000_0000_0000, 8)
        ),
        _ => true,
    }
}

fn fold(cx: &mut Context, reduction: &mut Reduction, packs: &FxHashMap<ArrayId, Rule>) -> Option<()> {
    let &[index] = &reduction.rule.indices[..] else { return None };
    let position = Expr::from(index);
    let pack_read = |stmt: &Stmt| match stmt {
        Stmt::Element(value, array, indices) if indices[..] == [position.clone()] && packs.contains_key(array) => {
            Some((*value, *array))
        }
        _ => None,
    };
    let (_, array) = reduction.rule.body.iter().find_map(pack_read)?;
    let is_own_read = |stmt: &Stmt| pack_read(stmt).is_some_and(|read| read.1 == array);
    let uses_position = reduction.rule.body.iter().any(|stmt| !is_own_read(stmt) && mentions(stmt, &position))
        || reduction.rule.results[0].any(&mut |node| *node == position);
    if uses_position || !starts_neutral(cx, reduction) || !reduction.initial.is_atom() {
        return None;
    }
    let (mut source, mut renamer) = (packs[&array].clone(), Renamer::default());
    source.parts_mut(&mut |part| renamer.rename(&mut cx.body, part));
    let [element, is_kept]: [Expr; 2] = std::mem::take(&mut source.results).try_into().ok()?;
    let term = cx.body.new_scalar(cx.body.values[reduction.result]);
    let bind = |stmt: Stmt| {
        pack_read(&stmt).filter(|read| read.1 == array).map_or(stmt, |read| Stmt::Let(read.0, element.clone()))
    };
    let mut then: Block = std::mem::take(&mut reduction.rule.body).into_iter().map(bind).collect();
    then.push(store(term.clone(), reduction.rule.results.remove(0)));
    source.body.push(Stmt::If(is_kept, then, vec![store(term.clone(), reduction.initial.clone())]));
    reduction.rule = Rule { results: vec![term.load()], ..source };
    Some(())
}
