//! Fortran's aliasing rules as LLVM's scoped `noalias` metadata.
//!
//! LLVM can already tell slots, globals and unaliased parameters apart. So a scope goes only to what loops reach
//! through some other pointer, or by indexing a part of a larger object, and only to the busiest of those. Scopes hold
//! for one call of one function: nothing is claimed between procedures, where old code puns types.

use indexmap::IndexMap;
use ir::{AliasClass, Body, Expr, Origin, Part, Place, Stmt};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::unit::Metadata;

/// The cost of each of LLVM's alias queries grows with the number of scopes.
const MOST_SCOPES: usize = 40;

#[derive(Default)]
pub struct Scopes {
    scopes: Vec<Scope>,
    annotations: FxHashMap<AliasClass, String>,
}

struct Scope {
    class: AliasClass,
    node: u32,
    /// A list of just that node.
    list: u32,
}

impl Scopes {
    pub fn new(body: &Body, metadata: &mut Metadata) -> Scopes {
        let mut census = Census { body, weights: IndexMap::default() };
        census.count(Part::Block(&body.block), 0);
        if census.weights.is_empty() {
            return Scopes::default();
        }
        census.weights.sort_by(|_, first, _, second| second.cmp(first));
        let domain = metadata.next();
        metadata.add(format_args!("distinct !{{!{domain}}}"));
        let scope = |class| {
            let node = metadata.next();
            metadata.add(format_args!("distinct !{{!{node},!{domain}}}"));
            Scope { class, node, list: metadata.list([node]) }
        };
        let scopes = census.weights.into_keys().take(MOST_SCOPES).map(scope).collect();
        Scopes { scopes, annotations: FxHashMap::default() }
    }

    /// The lists to declare on entry, so that each inlined copy of the function has scopes of its own.
    pub fn lists(&self) -> Vec<u32> {
        self.scopes.iter().map(|scope| scope.list).collect()
    }

    /// What follows a load or a store of `place`.
    pub fn annotation(&mut self, body: &Body, place: &Place, metadata: &mut Metadata) -> &str {
        if self.scopes.is_empty() {
            return "";
        }
        let class = place.class();
        self.annotations.entry(class).or_insert_with(|| {
            let mut text = String::new();
            if let Some(own) = self.scopes.iter().find(|scope| scope.class == class) {
                append!(text, ", !alias.scope !{}", own.list);
            }
            let apart = self.scopes.iter().filter(|scope| !body.classes_may_overlap(scope.class, class));
            append!(text, ", !noalias !{}", metadata.list(apart.map(|scope| scope.node)));
            text
        })
    }
}

/// How often each class that needs a scope is likely to be touched.
struct Census<'a> {
    body: &'a Body,
    weights: IndexMap<AliasClass, u64, FxBuildHasher>,
}

impl Census<'_> {
    fn count(&mut self, part: Part, depth: u32) {
        match part {
            Part::Block(block) => {
                for stmt in block {
                    let depth = depth + u32::from(matches!(stmt, Stmt::Loop(_) | Stmt::Forever(_)));
                    stmt.parts(&mut |part| self.count(part, depth));
                }
            }
            Part::Expr(Expr::Load(place)) => self.count(Part::Place(place), depth),
            Part::Expr(expr) => expr.operands(&mut |operand| self.count(Part::Expr(operand), depth)),
            Part::Place(place) => {
                if (depth > 0 || !place.indices.is_empty()) && self.needs_scope(place) {
                    *self.weights.entry(place.class()).or_default() += 1 << (2 * depth.min(16));
                }
                place.operands(&mut |operand| self.count(Part::Expr(operand), depth));
            }
            Part::Defines(_) => {}
        }
    }

    fn needs_scope(&self, place: &Place) -> bool {
        let is_identified = match place.base {
            Expr::Slot(_) | Expr::Global(_) => true,
            Expr::Value(base) => self.body.parameters.iter().any(|it| it.value == base && it.promises.is_unaliased),
            _ => false,
        };
        let is_part = matches!(self.body.objects[place.object].origin, Origin::Part { .. });
        !is_identified || is_part && !place.indices.is_empty()
    }
}
