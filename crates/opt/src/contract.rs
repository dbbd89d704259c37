//! Shrinks an array that fusion has left inside one nest of loops, to a scalar or to one column or plane.
//!
//! If every access has the index of a loop as its last subscript, no value outlives an iteration of that loop, and the
//! dimension can go. That holds for a buffer, which starts with no value. A local array also has to be stored before it
//! is read.

use ir::array::Purpose;
use ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::RemarkKind;
use crate::context::{Context, FREE};
use crate::inspect::{accessed_places, leaves, mentions, uses_one_of, values_defined_by};

struct Contractor {
    /// How often the function mentions each buffer and slot.
    mentions: FxHashMap<Expr, usize>,
    /// The local arrays that only loads and stores reach, with how many of those there are.
    confined: FxHashMap<ObjectId, usize>,
    has_contracted: bool,
}

pub fn run(cx: &mut Context) {
    let mut contractor =
        Contractor { mentions: FxHashMap::default(), confined: confined_arrays(cx), has_contracted: false };
    Part::Block(&cx.body.block).walk_exprs(&mut |expr| {
        if matches!(expr, Expr::Storage(_) | Expr::Slot(_)) {
            *contractor.mentions.entry(expr.clone()).or_default() += 1;
        }
    });
    cx.with_block(|cx, block| contractor.block(cx, block));
    if contractor.has_contracted {
        crate::simplify::run(cx);
    }
}

impl Contractor {
    fn block(&mut self, cx: &mut Context, block: &mut Block) {
        let mut defined_here = Vec::new();
        for mut stmt in std::mem::take(block) {
            match &stmt {
                Stmt::Define(array, _) => defined_here.push(Expr::Storage(*array)),
                // A jump back over the nest would carry values from one pass to the next.
                Stmt::Label(_) => defined_here.clear(),
                Stmt::Loop(_) => {
                    for base in self.private_to(&stmt) {
                        self.contract(cx, &mut stmt, &base, defined_here.contains(&base));
                    }
                }
                _ => {}
            }
            stmt.blocks_mut(&mut |inner| self.block(cx, inner));
            block.push(stmt);
        }
    }

    /// The bases of the arrays that only `nest` reaches, and only to load and store their elements.
    fn private_to(&self, nest: &Stmt) -> Vec<Expr> {
        let mut accesses = indexmap::IndexMap::<(&Expr, Option<ObjectId>), usize>::new();
        accessed_places(nest, &mut |place| {
            if !place.indices.is_empty() && place.content == Content::Data && !matches!(place.ty, Ty::Record(_)) {
                let is_counted = self.mentions.contains_key(&place.base);
                *accesses.entry((&place.base, (!is_counted).then_some(place.object))).or_default() += 1;
            }
        });
        accesses
            .into_iter()
            .filter(|((base, object), count)| {
                object.map_or(self.mentions.get(base), |it| self.confined.get(&it)) == Some(count)
            })
            .map(|((base, _), _)| base.clone())
            .collect()
    }

    fn contract(&mut self, cx: &mut Context, nest: &mut Stmt, base: &Expr, is_fresh: bool) {
        let mut places = Vec::new();
        accessed_places(nest, &mut |place| places.extend((place.base == *base).then_some(place)));
        let model = places[0].clone();
        let strides = |place: &Place| place.indices.iter().map(|it| it.stride.clone()).collect::<Vec<_>>();
        let own = values_defined_by(nest);
        let is_uniform = places.iter().all(|it| {
            (it.object == model.object || !matches!(base, Expr::Value(_) | Expr::Global(_)))
                && strides(it) == strides(&model)
                && it.ty == model.ty
                && it.offset == Expr::ZERO
        });
        if !is_uniform || uses_one_of(base, &own) || strides(&model).iter().any(|stride| uses_one_of(stride, &own)) {
            return;
        }
        let (mut rank, mut innermost) = (model.indices.len(), std::slice::from_ref(&*nest));
        while let Some(Stmt::Loop(counted)) = sole_user(innermost, base)
            && rank > 0
            && places.iter().all(|place| place.indices[rank - 1].index == counted.index.into())
        {
            (rank, innermost) = (rank - 1, &counted.body);
        }
        let first_use = innermost.iter().find(|stmt| mentions(stmt, base));
        let is_stored_first = matches!(first_use, Some(Stmt::Store(place, value)) if place.base == *base && !value.any(&mut |it| it == base));
        let has_exit = rank > 0 && leaves(innermost);
        if rank == model.indices.len()
            || has_exit
            || !(is_fresh || rank == 0 && is_stored_first && !has_label(innermost))
        {
            return;
        }

        let Stmt::Loop(counted) = nest else { unreachable!("a nest is a loop") };
        let (span, name) = (counted.span, &cx.body.objects[model.object].name);
        let name = if name.is_empty() { "an intermediate array".into() } else { format!("`{name}`") };
        let (object, start) = if rank == 0 {
            cx.remark(span, RemarkKind::Contracted, format!("{name} is kept in a register"));
            let scalar = cx.body.new_scalar(model.ty);
            (scalar.object, scalar.base)
        } else {
            cx.remark(span, RemarkKind::Contracted, format!("{name} is kept a slice at a time"));
            let (size, mut definition) = (model.indices[rank].stride.clone(), Vec::new());
            let buffer = cx.new_buffer(&[], size, (Purpose::Variable, span), &mut definition);
            let slice = innermost_of(nest, base, model.indices.len() - rank);
            slice.splice(..0, definition);
            slice.push(Stmt::Release(buffer.array));
            (buffer.object, Expr::Storage(buffer.array))
        };
        nest.parts_mut(&mut |part| {
            part.rewrite_places(&mut |place| {
                if place.base == *base {
                    (place.object, place.base) = (object, start.clone());
                    place.indices.truncate(rank);
                }
            });
        });
        self.has_contracted = true;
    }
}

/// The one statement of `block` that mentions `base`.
fn sole_user<'a>(block: &'a [Stmt], base: &Expr) -> Option<&'a Stmt> {
    let mut users = block.iter().filter(|stmt| mentions(stmt, base));
    users.next().filter(|_| users.next().is_none())
}

/// The body of the last of the `levels` loops, one inside another, that use `base`.
fn innermost_of<'a>(stmt: &'a mut Stmt, base: &Expr, levels: usize) -> &'a mut Block {
    let Stmt::Loop(counted) = stmt else { unreachable!("each level is a loop") };
    if levels == 1 {
        return &mut counted.body;
    }
    innermost_of(counted.body.iter_mut().find(|it| mentions(it, base)).expect("one loop uses it"), base, levels - 1)
}

/// The local arrays, allocatable or not, whose address goes nowhere: each with the number of its loads and stores.
fn confined_arrays(cx: &Context) -> FxHashMap<ObjectId, usize> {
    let body = &cx.body;
    let mut accesses: FxHashMap<ObjectId, usize> = FxHashMap::default();
    let mut escaped = FxHashSet::default();
    // The variables that each address may belong to, and how many of its uses might pass it on.
    let (mut owners, mut loose) = (Vec::new(), FxHashMap::<&Expr, i32>::default());
    Part::Block(&body.block).walk_exprs(&mut |expr| match expr {
        Expr::Value(value) if body.values[*value] == Ty::Ptr => *loose.entry(expr).or_default() += 1,
        Expr::Compare(_, operands) => *loose.entry(&operands[0]).or_default() -= 1,
        Expr::Address(place) => _ = escaped.insert(body.root(place.object)),
        _ => {}
    });
    for stmt in &body.block {
        accessed_places(stmt, &mut |place| {
            *accesses.entry(place.object).or_default() += 1;
            *loose.entry(&place.base).or_default() -= 1;
            owners.push((place.base.clone(), body.root(place.object)));
            if matches!(body.objects[place.object].origin, Origin::Part { .. }) {
                escaped.insert(body.root(place.object));
            }
        });
    }
    let mut address_loads = FxHashMap::<ObjectId, i32>::default();
    Part::Block(&body.block).walk_exprs(&mut |expr| {
        if let Expr::Load(place) = expr
            && matches!(place.ty, Ty::Ptr | Ty::Record(_))
        {
            *address_loads.entry(body.root(place.object)).or_default() += 1;
        }
    });
    walk_block(&body.block, &mut |stmt| match stmt {
        Stmt::Let(value, Expr::Load(place)) if place.ty == Ty::Ptr => {
            *address_loads.entry(body.root(place.object)).or_default() -= 1;
            owners.push(((*value).into(), body.root(place.object)));
        }
        Stmt::Store(place, address) if place.ty == Ty::Ptr && *address != Expr::NULL => {
            *loose.entry(address).or_default() -= 1;
            owners.push((address.clone(), body.root(place.object)));
        }
        Stmt::Call(call) if cx.calls(call, FREE) => *loose.entry(&call.arguments[0].value).or_default() -= 1,
        Stmt::Call(call) => escaped.extend(call.arguments.iter().filter_map(|it| Some(body.root(it.object?)))),
        Stmt::Copy { target, source, .. } => escaped.extend([target, source].map(|place| body.root(place.object))),
        _ => {}
    });
    let mut first_owner = FxHashMap::default();
    for (address, owner) in &owners {
        let first = *first_owner.entry(address).or_insert(*owner);
        if first != *owner || loose.get(address).is_some_and(|&count| count > 0) {
            escaped.extend([first, *owner]);
        }
    }
    escaped.extend(address_loads.into_iter().filter(|loads| loads.1 > 0).map(|loads| loads.0));
    accesses.retain(|&object, _| {
        body.root_origin(object) == Origin::Local
            && !body.objects[object].is_target
            && !escaped.contains(&body.root(object))
    });
    accesses
}
