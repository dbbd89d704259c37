//! What a `simd` construct lets the vectoriser assume.

use hir::StmtKind;
use hir::openmp::{Construct, Flags, Parameter};
use ir::{Binary, Content, Conversion, Expr, INDEX, Place, Promise, Stmt, Ty};

use super::private::is_number;
use crate::Lowerer;

impl<'a> Lowerer<'a> {
    /// All lanes share one copy of a private array, and of the variables of a BLOCK or of an inlined callee. So a loop
    /// with any of those makes no promise, and the vectoriser has to prove it safe.
    pub(super) fn simd_promise(&self, construct: &Construct) -> Promise {
        let mut holds = construct.flags.contains(Flags::SIMD)
            && construct.parameter(Parameter::SafeLength).is_none()
            && construct.privatized().all(|sharing| is_number(&self.program.variables[sharing.variable].object));
        hir::visit::walk_block(&construct.block, &mut |stmt| {
            holds &= !matches!(stmt.kind, StmtKind::Block(..) | StmtKind::Call(_) | StmtKind::OpenMp(_));
            stmt.for_each_expr(&mut |expr| {
                holds &= !expr.any(|part| matches!(part.kind, hir::ExprKind::Call(_) | hir::ExprKind::Array(_)));
            });
        });
        if holds { Promise::Simd } else { Promise::None }
    }

    pub(super) fn assume_alignments(&mut self, construct: &'a Construct) {
        for (parameter, item) in construct.parameters.iter().filter(|_| self.options.optimize) {
            let Parameter::Aligned(bytes) = *parameter else { continue };
            let view = self.view(item);
            let address = match item.rank() {
                0 if matches!(item.ty, hir::Type::Derived(_)) => {
                    Place { ty: Ty::Ptr, content: Content::Bytes, ..view.place }.load()
                }
                _ => view.address(),
            };
            let excess = self.convert_by(Conversion::Bits, INDEX, address).and(Expr::size(u64::from(bytes) - 1));
            self.when(excess.differs(Expr::ZERO), |this| this.emit(Stmt::Unreachable));
        }
    }

    /// The value to assign to `target`. Each lane of a `simd` loop may keep its own part of a sum or a product.
    pub fn regrouped(&self, target: &hir::Expr, value: Expr) -> Expr {
        let is_reduced = target.base_variable().is_some_and(|id| self.function.openmp.regrouped.contains(&id));
        match value {
            _ if !is_reduced || !matches!(target.ty, hir::Type::Real(_)) => value,
            Expr::Binary(Binary::Add, operands) => Expr::Binary(Binary::AddInAnyOrder, operands),
            Expr::Binary(Binary::Multiply, operands) => Expr::Binary(Binary::MultiplyInAnyOrder, operands),
            _ => value,
        }
    }
}
