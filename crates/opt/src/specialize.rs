//! Gives a procedure a private copy for some calls in its own file: a solver for each function that is passed to it,
//! loops for each constant order, and a recursive procedure so that its scalars can travel in registers.

use ir::*;
use rustc_hash::FxHashMap;

use crate::Options;
use crate::inspect::{Address, constant_at, has_loop, size};

pub const NAME: &str = "specialize";

/// The largest procedure that is copied, and the most copies of one.
const LARGEST: usize = 1500;
const MOST_COPIES: usize = 4;
/// What all the copies may add to a file.
const GROWTH: usize = 10_000;

/// Parameters, each with the address of the procedure or constant that a call gives it.
type Bindings = Vec<(ValueId, Expr)>;

pub fn run(module: &mut Module, options: &Options) {
    if options.level < 2 || options.for_size || !options.allows(NAME) {
        return;
    }
    let pending = module.functions.keys().rev().collect();
    let mut copies = Copies { made: FxHashMap::default(), pending, budget: GROWTH, is_eager: options.level >= 3 };
    while let Some(caller) = copies.pending.pop() {
        let Some(body) = &module.functions[caller].body else { continue };
        let mut calls = Vec::new();
        walk_block(&body.block, &mut |stmt| {
            if let Stmt::Call(call) = stmt {
                calls.push(copies.wanted(module, call));
            }
        });
        if calls.iter().any(Option::is_some) {
            let callees: Vec<_> = calls.into_iter().map(|wanted| copies.find_or_make(module, wanted?)).collect();
            let body = module.functions[caller].body.as_mut().expect("it makes calls");
            redirect(&mut body.block, &mut callees.into_iter());
        }
    }
}

/// `callees` has an item for each call, in order.
fn redirect(block: &mut Block, callees: &mut impl Iterator<Item = Option<FunctionId>>) {
    for stmt in block {
        if let Stmt::Call(call) = stmt
            && let Some(copy) = callees.next().flatten()
        {
            call.callee = Expr::Function(copy);
        }
        stmt.blocks_mut(&mut |inner| redirect(inner, callees));
    }
}

fn has_call(body: &Body, test: impl Fn(&Call) -> bool) -> bool {
    any_stmt(&body.block, &mut |stmt| matches!(stmt, Stmt::Call(call) if test(call)))
}

/// The value of `place`, if it is the whole of a constant integer at `address`.
fn constant_integer(module: &Module, address: &Expr, place: &Place) -> Option<Expr> {
    let (&Expr::Global(id), Ty::Int(kind), Content::Data) = (address, place.ty, place.content) else { return None };
    let is_whole = place.indices.is_empty() && place.offset == Expr::ZERO && module.globals[id].size == u64::from(kind);
    constant_at(module, &Address { base: address.clone(), offset: 0 }, place.ty).filter(|_| is_whole)
}

struct Copies {
    made: FxHashMap<FunctionId, Vec<(Bindings, FunctionId)>>,
    /// The functions whose calls are still to be looked at.
    pending: Vec<FunctionId>,
    budget: usize,
    /// Whether copies are made for more than procedures that are passed.
    is_eager: bool,
}

impl Copies {
    fn wanted(&self, module: &Module, call: &Call) -> Option<(FunctionId, Bindings)> {
        let Expr::Function(id) = call.callee else { return None };
        let callee = &module.functions[id];
        let body = callee.body.as_ref().filter(|body| body.parameters.len() == call.arguments.len())?;
        let bind = |(parameter, argument): (&Parameter, &Argument)| {
            let given = match &argument.value {
                Expr::Address(place) if place.indices.is_empty() && place.offset == Expr::ZERO => &place.base,
                other => other,
            };
            self.gains(module, body, parameter.value, given).then(|| (parameter.value, given.clone()))
        };
        let bindings: Bindings = body.parameters.iter().zip(&call.arguments).filter_map(bind).collect();
        let recurs = || {
            let is_copied = self.made.get(&id).is_some_and(|made| made.iter().any(|(bound, _)| bound.is_empty()));
            is_copied || has_call(body, |inner| inner.callee == call.callee)
        };
        let is_exported = callee.linkage == Linkage::Exported;
        (!bindings.is_empty() || self.is_eager && is_exported && recurs()).then_some((id, bindings))
    }

    /// Whether `body` would be faster for knowing that `parameter` is `given`.
    fn gains(&self, module: &Module, body: &Body, parameter: ValueId, given: &Expr) -> bool {
        let value = Expr::Value(parameter);
        match *given {
            _ if body.values[parameter] != Ty::Ptr => false,
            Expr::Function(id) if module.functions[id].body.is_some() => {
                has_call(body, |call| call.callee == value || call.arguments.iter().any(|it| it.value == value))
            }
            Expr::Global(id) if self.is_eager && module.globals[id].is_constant => {
                let mut is_read = false;
                Part::Block(&body.block).walk_exprs(&mut |expr| {
                    is_read |= matches!(expr, Expr::Load(place)
                        if place.base == value && constant_integer(module, given, place).is_some());
                });
                is_read && has_loop(&body.block)
            }
            _ => false,
        }
    }

    fn find_or_make(&mut self, module: &mut Module, (id, bindings): (FunctionId, Bindings)) -> Option<FunctionId> {
        let made = self.made.entry(id).or_default();
        if let Some(&(_, copy)) = made.iter().find(|(bound, _)| *bound == bindings) {
            return Some(copy);
        }
        let original = &module.functions[id];
        let body = original.body.as_ref().filter(|_| made.len() < MOST_COPIES)?;
        self.budget = self.budget.checked_sub(Some(size(&body.block)).filter(|&size| size <= LARGEST)?)?;
        let (name, body) = (format!("{}.{}", original.name, module.functions.len()), bound(module, body, &bindings));
        let copy = module.functions.push(Function { name, linkage: Linkage::Private, effect: None, body: Some(body) });
        made.push((bindings, copy));
        self.pending.push(copy);
        Some(copy)
    }
}

/// A copy of `body` that uses what its parameters are bound to.
fn bound(module: &Module, body: &Body, bindings: &Bindings) -> Body {
    let mut body = body.clone();
    PartMut::Block(&mut body.block).rewrite_exprs(&mut |expr| {
        let known = match expr {
            Expr::Value(value) => bindings.iter().find(|(bound, _)| bound == value).map(|(_, given)| given.clone()),
            Expr::Load(place) => constant_integer(module, &place.base, place),
            _ => None,
        };
        if let Some(known) = known {
            *expr = known;
        }
    });
    body
}
