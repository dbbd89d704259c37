//! Copies a procedure's body into its caller.
//!
//! A dummy's object becomes the actual argument's. An array dummy has subscripts of its own, so it becomes a *view*: a
//! part that covers the whole of the actual, and that is never taken for the same array.

use cranelift_entity::SecondaryMap;
use ir::*;
use rustc_hash::FxHashMap;

use crate::context::store;
use crate::inspect::view_of;

/// The object of the data that an argument leads to.
pub fn passed_object(argument: &Argument) -> Option<ObjectId> {
    argument.object.or(addressed_object(argument))
}

fn addressed_object(argument: &Argument) -> Option<ObjectId> {
    if let Expr::Address(place) = &argument.value { Some(place.object) } else { None }
}

pub fn is_possible(caller: &Body, callee: &Body, call: &Call) -> bool {
    let agrees = |(parameter, argument): (&Parameter, &Argument)| {
        // Inside the callee, a pointer may lead to a TARGET dummy whose actual is no target.
        let gains_target = parameter
            .object
            .is_some_and(|it| callee.objects[it].is_target && callee.root_origin(it) != Origin::Unknown)
            && passed_object(argument).is_some_and(|it| !caller.objects[it].is_target);
        callee.values[parameter.value] == caller.type_of(&argument.value)
            && parameter.role != Role::Chain
            && !gains_target
    };
    let has_records = callee.values.values().any(|ty| matches!(ty, Ty::Record(_)));
    callee.parameters.len() == call.arguments.len()
        && callee.parameters.iter().zip(&call.arguments).all(agrees)
        && call.result.is_none_or(|result| Some(caller.values[result]) == callee.result)
        && !has_records
        && callee.objects.values().all(|object| object.origin != Origin::Captured)
}

pub fn graft(caller: &mut Body, mut callee: Body, call: &Call, out: &mut Block) {
    let objects = map_objects(caller, &mut callee, call);
    for (object, &fixed) in callee.sections.iter().filter(|(_, fixed)| **fixed != 0) {
        caller.sections[named(objects[object])] = fixed;
    }
    for (parameter, argument) in callee.parameters.iter().zip(&call.arguments) {
        if let Some((dummy, section)) = parameter.object.and_then(|it| objects[it]).zip(argument.section.as_ref())
            && argument.object.is_some_and(|actual| caller.objects[dummy].origin == view_of(actual))
        {
            caller.sections[dummy] = section.fixed;
        }
    }
    let mut names = Names { objects, ..Names::default() };
    callee.values.iter().for_each(|(value, &ty)| names.values[value] = Some(caller.values.push(ty)));
    callee.slots.iter().for_each(|(id, &slot)| names.slots[id] = Some(caller.slots.push(slot)));
    callee.labels.keys().for_each(|label| names.labels[label] = Some(caller.labels.push(())));
    callee.arrays.keys().for_each(|array| names.arrays[array] = Some(caller.arrays.push(())));
    for (parameter, argument) in callee.parameters.iter().zip(&call.arguments) {
        out.push(Stmt::Let(named(names.values[parameter.value]), argument.value.clone()));
    }
    names.apply(&mut callee.block);
    let (end, result) = (caller.labels.push(()), call.result.map(|result| caller.new_scalar(caller.values[result])));
    if let Some(Stmt::Return(value)) = callee.block.pop_if(|last| matches!(last, Stmt::Return(_))) {
        callee.block.extend(result.clone().zip(value).map(|(place, value)| store(place, value)));
    }
    redirect_returns(&mut callee.block, result.as_ref(), end);
    out.append(&mut callee.block);
    out.push(Stmt::Label(end));
    out.extend(call.result.zip(result).map(|(value, place)| Stmt::Let(value, place.load())));
}

fn redirect_returns(block: &mut Block, result: Option<&Place>, end: LabelId) {
    for mut stmt in std::mem::take(block) {
        if let Stmt::Return(value) = stmt {
            block.extend(result.cloned().zip(value).map(|(place, value)| store(place, value)));
            block.push(Stmt::Goto(end));
        } else {
            stmt.blocks_mut(&mut |inner| redirect_returns(inner, result, end));
            block.push(stmt);
        }
    }
}

/// The caller's object for each of the callee's.
fn map_objects(caller: &mut Body, callee: &mut Body, call: &Call) -> SecondaryMap<ObjectId, Option<ObjectId>> {
    let mut actuals: FxHashMap<ObjectId, Option<ObjectId>> = FxHashMap::default();
    let mut is_indexed = SecondaryMap::<ObjectId, bool>::new();
    let mut statics = FxHashMap::default();
    let mut block = std::mem::take(&mut callee.block);
    PartMut::Block(&mut block).rewrite_places(&mut |place| {
        let root = callee.root(place.object);
        is_indexed[root] |= !place.indices.is_empty() && !is_below_allocation(callee, place.object);
        if let Expr::Global(global) = place.base {
            statics.insert(root, global);
        }
        // A descriptor that is passed is an object beside the data that it describes.
        if let Some(position) = callee.parameters.iter().position(|parameter| place.base == parameter.value.into()) {
            let actual = addressed_object(&call.arguments[position]);
            actuals
                .entry(root)
                .and_modify(|earlier| *earlier = earlier.filter(|&it| Some(it) == actual))
                .or_insert(actual);
        }
    });
    callee.block = block;
    let pairs = callee.parameters.iter().zip(&call.arguments);
    actuals.extend(pairs.filter_map(|(parameter, argument)| Some((parameter.object?, passed_object(argument)))));

    let mut shared: FxHashMap<_, _> = caller.objects.iter().map(|(id, object)| (object.origin, id)).collect();
    let mut map = SecondaryMap::<ObjectId, Option<ObjectId>>::new();
    for (id, object) in &callee.objects {
        let has_parts = || callee.objects.keys().any(|other| callee.parent(other) == Some(id));
        let (origin, is_shared) = match (object.origin, actuals.get(&id).copied().flatten()) {
            (Origin::Dummy | Origin::Pointee | Origin::Unknown, Some(actual)) if !is_indexed[id] && has_parts() => {
                map[id] = Some(actual);
                continue;
            }
            (Origin::Dummy | Origin::Pointee | Origin::Unknown, Some(whole)) => (view_of(whole), false),
            (Origin::Dummy, None) => (Origin::Unknown, false),
            // A large local has one storage for all copies of its procedure.
            (Origin::Local, _) if let Some(&global) = statics.get(&id) => (Origin::Static(global), true),
            (Origin::Part { whole, offset, size }, _) => {
                (Origin::Part { whole: named(map[whole]), offset, size }, object.origin != view_of(whole))
            }
            (Origin::Allocation(holder), _) => (Origin::Allocation(named(map[holder])), true),
            (origin, _) => (origin, matches!(origin, Origin::Static(_))),
        };
        let is_target = match origin {
            Origin::Part { whole, .. } | Origin::Allocation(whole) => caller.objects[whole].is_target,
            _ => object.is_target || origin == Origin::Unknown,
        };
        let mut create = || caller.objects.push(Object { name: object.name.clone(), origin, is_target });
        map[id] = Some(if is_shared { *shared.entry(origin).or_insert_with(create) } else { create() });
    }
    map
}

fn is_below_allocation(body: &Body, object: ObjectId) -> bool {
    std::iter::successors(Some(object), |&it| body.parent(it))
        .any(|it| matches!(body.objects[it].origin, Origin::Allocation(_)))
}

fn named<T>(name: Option<T>) -> T {
    name.expect("everything of the callee's has a name in the caller, and a whole comes before its parts")
}

#[derive(Default)]
struct Names {
    values: SecondaryMap<ValueId, Option<ValueId>>,
    slots: SecondaryMap<SlotId, Option<SlotId>>,
    labels: SecondaryMap<LabelId, Option<LabelId>>,
    arrays: SecondaryMap<ArrayId, Option<ArrayId>>,
    objects: SecondaryMap<ObjectId, Option<ObjectId>>,
}

impl Names {
    fn apply(&self, block: &mut Block) {
        PartMut::Block(block).rewrite_exprs(&mut |expr| match expr {
            Expr::Value(value) => *value = named(self.values[*value]),
            Expr::Slot(slot) => *slot = named(self.slots[*slot]),
            Expr::Storage(array) => *array = named(self.arrays[*array]),
            _ => {}
        });
        PartMut::Block(block).rewrite_places(&mut |place| place.object = named(self.objects[place.object]));
        self.apply_to_stmts(block);
    }

    fn apply_to_stmts(&self, block: &mut Block) {
        for stmt in block {
            stmt.labels_mut(&mut |label| *label = named(self.labels[*label]));
            stmt.arrays_mut(&mut |array| *array = named(self.arrays[*array]));
            if let Stmt::Define(_, definition) = stmt {
                definition.object = named(self.objects[definition.object]);
            } else if let Stmt::Call(call) = stmt {
                call.arguments.iter_mut().flat_map(|it| &mut it.object).for_each(|it| *it = named(self.objects[*it]));
            }
            stmt.parts_mut(&mut |part| match part {
                PartMut::Defines(value) => *value = named(self.values[*value]),
                PartMut::Block(inner) => self.apply_to_stmts(inner),
                PartMut::Expr(_) | PartMut::Place(_) => {}
            });
        }
    }
}
