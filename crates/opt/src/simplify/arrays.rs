//! The statements of array form.

use ir::array::{Assignment, DefinitionKind, Node, Region, Rule, Store};
use ir::*;

use super::Simplifier;

impl Simplifier<'_, '_> {
    /// A definition or a reduction.
    pub(super) fn array_stmt(&mut self, mut stmt: Stmt, out: &mut Block) {
        match &mut stmt {
            Stmt::Reduce(reduction) => {
                self.expr(&mut reduction.initial, out);
                self.rule(&mut reduction.rule, out);
            }
            Stmt::Define(_, definition) => match &mut definition.kind {
                DefinitionKind::Rule { rule, .. } => self.rule(rule, out),
                DefinitionKind::Pack { rule, count, .. } => {
                    self.expr(count, out);
                    self.rule(rule, out);
                }
                DefinitionKind::Matmul { .. } | DefinitionKind::Buffer { .. } => self.operands(&mut stmt, out),
            },
            _ => unreachable!("it is a definition or a reduction"),
        }
        out.push(stmt);
    }

    /// What the shape needs goes at the end of `before`.
    fn rule(&mut self, rule: &mut Rule, before: &mut Block) {
        rule.shape.iter_mut().for_each(|extent| self.expr(extent, before));
        self.overwrite_all(&self.writes(&rule.body, true));
        self.scoped(|this| {
            this.in_place(&mut rule.body);
            rule.results.iter_mut().for_each(|result| this.keeping_address(result, &mut rule.body));
        });
    }

    fn region(&mut self, region: &mut Region) {
        self.scoped(|this| {
            this.in_place(&mut region.setup);
            this.rule(&mut region.rule, &mut region.setup);
            this.in_place(&mut region.cleanup);
        });
    }

    /// Moves the first region's setup before the statement, and its cleanup after.
    pub(super) fn outermost_node(&mut self, mut node: Node, out: &mut Block) {
        let first = match &mut node {
            Node::Forall { bounds, .. } => bounds,
            Node::Mask { mask, .. } => mask,
            Node::Assign(assignment) => &mut assignment.value,
        };
        self.append(std::mem::take(&mut first.setup), out);
        let mut cleanup = std::mem::take(&mut first.cleanup);
        self.rule(&mut first.rule, out);
        if let Node::Assign(assignment) = &mut node {
            self.outermost_target(assignment, &mut cleanup, out);
        }
        let mut stmt = [Stmt::Assign(Box::new(node))];
        self.overwrite_all(&self.writes(&stmt, false));
        let [Stmt::Assign(node)] = &mut stmt else { unreachable!("it has just been made") };
        self.below(node, true);
        out.extend(stmt);
        self.append(cleanup, out);
    }

    fn outermost_target(&mut self, assignment: &mut Assignment, cleanup: &mut Block, out: &mut Block) {
        if let Some(reallocation) = &mut assignment.reallocation {
            self.append(std::mem::take(&mut reallocation.test), out);
            self.expr(&mut reallocation.is_needed, out);
            if reallocation.is_needed == Expr::bool(false) {
                self.discard(&reallocation.allocate);
                self.discard(&reallocation.release);
                assignment.target.rule.shape.clone_from(&assignment.value.rule.shape);
                assignment.reallocation = None;
            }
        }
        let (is_unread, target) = (!reads_target(&self.cx.body, assignment), &mut assignment.target);
        if let Some(mut reallocation) =
            assignment.reallocation.take_if(|it| is_unread && it.is_needed == Expr::bool(true))
        {
            self.append(reallocation.allocate, out);
            target.rule.shape.clone_from(&assignment.value.rule.shape);
            target.cleanup.append(&mut reallocation.release);
        }
        let Some(reallocation) = &mut assignment.reallocation else {
            self.append(std::mem::take(&mut target.setup), out);
            self.rule(&mut target.rule, out);
            return drop(cleanup.splice(..0, std::mem::take(&mut target.cleanup)));
        };
        self.scoped(|this| this.in_place(&mut reallocation.allocate));
        self.overwrite_all(&self.writes(&reallocation.allocate, true));
        self.region(target);
    }

    /// Simplifies all of a node but its first region, and the target if it is an outermost assignment.
    fn below(&mut self, node: &mut Node, is_outermost: bool) {
        match node {
            Node::Forall { body, .. } => body.iter_mut().for_each(|node| self.inner_node(node)),
            Node::Mask { then, otherwise, .. } => {
                then.iter_mut().chain(otherwise).for_each(|node| self.inner_node(node))
            }
            Node::Assign(assignment) => {
                if !is_outermost {
                    self.region(&mut assignment.target);
                }
                let mut blocks: Vec<_> = assignment.reallocation.iter_mut().map(|it| &mut it.release).collect();
                if let Store::Custom(custom) = &mut assignment.store {
                    blocks.push(&mut custom.body);
                    blocks.extend(custom.reference.iter_mut().flat_map(|it| [&mut it.clone, &mut it.release]));
                }
                blocks.into_iter().for_each(|block| self.scoped(|this| this.in_place(block)));
            }
        }
    }

    fn inner_node(&mut self, node: &mut Node) {
        self.region(match node {
            Node::Forall { bounds, .. } => bounds,
            Node::Mask { mask, .. } => mask,
            Node::Assign(assignment) => &mut assignment.value,
        });
        self.below(node, false);
    }
}

/// Whether the value's rule may read the array that is assigned. A value that is computed elsewhere may.
fn reads_target(body: &Body, assignment: &Assignment) -> bool {
    let (rule, target) = (&assignment.value.rule, crate::inspect::target_place(assignment).object);
    let mut found = any_stmt(&rule.body, &mut |stmt| matches!(stmt, Stmt::Element(..) | Stmt::Call(_)));
    rule.parts(&mut |part| {
        part.walk_exprs(&mut |expr| {
            found |= matches!(expr, Expr::Load(place) | Expr::Address(place) if body.may_reach(place.object, true, target, true));
        });
    });
    found
}
