//! Folding a whole tree, from the leaves up.

use hir::{Expr, ExprKind, Item, Step, Subscript};
use source::Diagnostic;

use crate::{Bindings, Folder};

impl Folder<'_> {
    pub(crate) fn deep(&self, expr: &mut Expr, bindings: Bindings) -> Result<(), Diagnostic> {
        let visit = |operand: &mut Expr| self.deep(operand, bindings);
        match &mut expr.kind {
            ExprKind::Part(base, step) => {
                visit(base)?;
                step_operands(step).into_iter().try_for_each(visit)?;
            }
            ExprKind::Parentheses(x) | ExprKind::Negate(x) | ExprKind::Not(x) | ExprKind::Convert(x) => visit(x)?,
            ExprKind::Binary(_, left, right) => [&mut **left, right].into_iter().try_for_each(visit)?,
            ExprKind::Conditional(parts) => {
                let [condition, then, otherwise] = &mut **parts;
                visit(condition)?;
                // The operand that is not chosen may have no value.
                if let Some(hir::Value::Logical(holds)) = condition.as_constant() {
                    visit(if *holds != 0 { then } else { otherwise })?;
                }
            }
            ExprKind::Intrinsic(_, arguments) => arguments.iter_mut().flatten().try_for_each(visit)?,
            ExprKind::Structure(components, lengths) => {
                components.iter_mut().flatten().chain(lengths).try_for_each(visit)?
            }
            // The items inside implied DOs are folded as those are expanded.
            ExprKind::Array(constructor) => constructor.items.iter_mut().try_for_each(|item| match item {
                Item::Expr(item) => visit(item),
                Item::Loop(..) => Ok(()),
            })?,
            // Leaves, and what can never be constant.
            ExprKind::Error | ExprKind::Constant(_) | ExprKind::Rebased(..) | ExprKind::Boz(_) | ExprKind::Null => {}
            ExprKind::Variable(_) | ExprKind::Procedure(_) | ExprKind::OwnParameter(_) => {}
            ExprKind::Call(_) | ExprKind::Let(..) => {}
        }
        self.replace(expr, bindings)?;
        crate::designator::refine(expr);
        Ok(())
    }
}

fn step_operands(step: &mut Step) -> Vec<&mut Expr> {
    match step {
        Step::Component(_) | Step::Real | Step::Imaginary | Step::Parameter(_) => Vec::new(),
        Step::Substring(first, last) => first.iter_mut().chain(last).map(|bound| &mut **bound).collect(),
        Step::Coindex(subscripts) => subscripts.iter_mut().collect(),
        Step::Subscripts(subscripts) => subscripts
            .iter_mut()
            .flat_map(|subscript| match subscript {
                Subscript::Index(index) | Subscript::Vector(index) => vec![index],
                Subscript::Triplet { lower, upper, stride } => {
                    lower.iter_mut().chain(upper).chain(stride).map(|part| &mut **part).collect()
                }
            })
            .collect(),
    }
}
