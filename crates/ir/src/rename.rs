//! Fresh names for a copy of some code, so that each value, label and array still has one definition.

use rustc_hash::FxHashMap;

use crate::array::DefinitionKind;
use crate::*;

/// Renames what the parts that it is given define, and the later uses of it. Slots and objects stay shared.
#[derive(Default)]
pub struct Renamer {
    values: FxHashMap<ValueId, Expr>,
    labels: FxHashMap<LabelId, LabelId>,
    arrays: FxHashMap<ArrayId, ArrayId>,
}

impl Renamer {
    /// Puts `replacement` for each use of `value`.
    pub fn substitute(&mut self, value: ValueId, replacement: Expr) {
        self.values.insert(value, replacement);
    }

    pub fn copy_block(&mut self, body: &mut Body, block: &[Stmt]) -> Block {
        let mut copy = block.to_vec();
        self.rename(body, PartMut::Block(&mut copy));
        copy
    }

    pub fn copy_expr(&self, expr: &Expr) -> Expr {
        let mut copy = expr.clone();
        copy.rewrite(&mut |node| self.rename_use(node));
        copy
    }

    /// Renames within `part`. A jump to a label in another part must come after that part.
    pub fn rename(&mut self, body: &mut Body, part: PartMut) {
        if let PartMut::Block(block) = &part {
            walk_block(block, &mut |stmt| {
                if let Stmt::Label(label) = stmt {
                    self.labels.insert(*label, body.labels.push(()));
                }
            });
        }
        self.rename_part(body, part);
    }

    fn rename_part(&mut self, body: &mut Body, part: PartMut) {
        match part {
            PartMut::Block(block) => block.iter_mut().for_each(|stmt| self.rename_stmt(body, stmt)),
            PartMut::Defines(value) => {
                let fresh = body.values.push(body.values[*value]);
                self.values.insert(std::mem::replace(value, fresh), Expr::Value(fresh));
            }
            PartMut::Expr(_) | PartMut::Place(_) => part.rewrite_exprs(&mut |node| self.rename_use(node)),
        }
    }

    fn rename_stmt(&mut self, body: &mut Body, stmt: &mut Stmt) {
        if let Stmt::Define(array, _) = stmt {
            self.arrays.insert(*array, body.arrays.push(()));
        }
        stmt.labels_mut(&mut |label| *label = self.labels.get(label).copied().unwrap_or(*label));
        stmt.arrays_mut(&mut |array| *array = self.array(*array));
        stmt.parts_mut(&mut |part| self.rename_part(body, part));
    }

    fn rename_use(&self, node: &mut Expr) {
        if let Expr::Storage(array) = node {
            *array = self.array(*array);
        } else if let Expr::Value(value) = node
            && let Some(replacement) = self.values.get(value)
        {
            *node = replacement.clone();
        }
    }

    fn array(&self, array: ArrayId) -> ArrayId {
        self.arrays.get(&array).copied().unwrap_or(array)
    }
}

impl Stmt {
    /// Visits the labels that this statement itself names.
    pub fn labels_mut(&mut self, visit: &mut impl FnMut(&mut LabelId)) {
        if let Stmt::Label(label) | Stmt::Goto(label) | Stmt::Switch(_, _, label) = self {
            visit(label);
        }
        if let Stmt::Switch(_, cases, _) = self {
            cases.iter_mut().for_each(|case| visit(&mut case.2));
        }
    }

    /// Visits the arrays that this statement itself names, other than in expressions.
    pub fn arrays_mut(&mut self, visit: &mut impl FnMut(&mut ArrayId)) {
        if let Stmt::Define(array, _) | Stmt::Element(_, array, _) | Stmt::Release(array) = self {
            visit(array);
        }
        if let Stmt::Define(_, definition) = self
            && let DefinitionKind::Matmul { left, right, .. } = &mut definition.kind
        {
            visit(left);
            visit(right);
        }
    }
}
