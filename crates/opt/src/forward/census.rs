//! How each array value is used.

use cranelift_entity::SecondaryMap;
use ir::array::{DefinitionKind, Node, Region, Rule};
use ir::*;

use crate::analysis::Touch;

#[derive(Clone, Default)]
pub struct Uses {
    /// The statements that ask for an element.
    pub elements: u32,
    /// One of them is inside more loops than the array has dimensions, so it asks for each element many times.
    pub is_broadcast: bool,
    pub storage: bool,
    /// What the assignment around the definition stores to.
    pub assigned: Vec<Touch>,
    /// The depth of loops at which each element is used once.
    depth: usize,
}

#[derive(Default)]
struct Census {
    uses: SecondaryMap<ArrayId, Uses>,
    assigned: Vec<Touch>,
}

pub fn take(block: &Block) -> SecondaryMap<ArrayId, Uses> {
    let mut census = Census::default();
    census.part(Part::Block(block), 0);
    census.uses
}

impl Census {
    fn part(&mut self, part: Part, depth: usize) {
        match part {
            Part::Block(block) => block.iter().for_each(|stmt| self.stmt(stmt, depth)),
            other => other.walk_exprs(&mut |expr| {
                if let Expr::Storage(array) = expr {
                    self.uses[*array].storage = true;
                }
            }),
        }
    }

    fn stmt(&mut self, stmt: &Stmt, depth: usize) {
        let added = match stmt {
            Stmt::Loop(_) | Stmt::Forever(_) => 1,
            Stmt::Reduce(reduction) => reduction.rule.shape.len(),
            Stmt::Assign(node) => return self.node(node, depth),
            Stmt::Define(array, definition) => {
                let (rank, loops) = match &definition.kind {
                    DefinitionKind::Rule { rule: Rule { shape, .. }, .. } => (shape.len(), shape.len()),
                    DefinitionKind::Pack { rule, .. } => (1, rule.shape.len()),
                    DefinitionKind::Matmul { .. } | DefinitionKind::Buffer { .. } => (0, 0),
                };
                self.uses[*array] = Uses { depth: depth + rank, assigned: self.assigned.clone(), ..Uses::default() };
                loops
            }
            Stmt::Element(_, array, _) => {
                let uses = &mut self.uses[*array];
                uses.elements += 1;
                uses.is_broadcast |= depth > uses.depth;
                0
            }
            _ => 0,
        };
        stmt.parts(&mut |part| self.part(part, depth + added));
    }

    fn node(&mut self, node: &Node, depth: usize) {
        match node {
            Node::Forall { indices, bounds, body, .. } => {
                self.region(bounds, depth);
                body.iter().for_each(|node| self.node(node, depth + indices.len()));
            }
            Node::Mask { mask, then, otherwise, .. } => {
                self.region(mask, depth);
                then.iter().chain(otherwise).for_each(|node| self.node(node, depth));
            }
            Node::Assign(assignment) => {
                self.assigned.push(Touch::Deep(crate::inspect::target_place(assignment).object));
                self.region(&assignment.value, depth);
                self.region(&assignment.target, depth);
                self.assigned.pop();
                if let Some(reallocation) = &assignment.reallocation {
                    self.part(Part::Block(&reallocation.test), depth);
                    self.part(Part::Block(&reallocation.allocate), depth);
                }
            }
        }
    }

    fn region(&mut self, region: &Region, depth: usize) {
        self.part(Part::Block(&region.setup), depth);
        region.rule.parts(&mut |part| self.part(part, depth + region.rule.shape.len()));
        self.part(Part::Block(&region.cleanup), depth);
    }
}
