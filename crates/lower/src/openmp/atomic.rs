//! `atomic`. The statements run on a copy of the location, which is then exchanged for it if it has not changed.

use abi::openmp::{ATOMIC_EXCHANGE_IF, ATOMIC_LOAD, ATOMIC_STORE};
use hir::openmp::{Atomic, Construct, Parameter};
use hir::{Assignment, StmtKind};
use ir::{Conversion, Expr, INDEX, Stmt, Ty};

use crate::Lowerer;
use crate::emit::int;
use crate::view::{Operand, View, fits_register};

impl<'a> Lowerer<'a> {
    pub(super) fn atomic_construct(&mut self, construct: &'a Construct, access: Atomic) {
        let location = construct.parameter(Parameter::Location).expect("an atomic construct has a location");
        let shared = self.view(location);
        let ty = shared.place.ty;
        let is_narrow = matches!(ty, Ty::Int(..=8) | Ty::Real(..=8));
        let copy = if is_narrow {
            View::scalar(self.function.body.new_scalar(ty), shared.element.clone())
        } else {
            shared.clone()
        };
        let mut operands = Vec::new();
        hir::visit::walk_block(&construct.block, &mut |stmt| match &stmt.kind {
            StmtKind::Assign(assignment) if let Assignment::Intrinsic { target, value } = &**assignment => {
                operands.extend((target == location).then(|| (target, copy.clone().into())));
                self.evaluate_around(value, location, &copy, &mut operands);
            }
            _ => stmt.for_each_expr(&mut |condition| self.evaluate_around(condition, location, &copy, &mut operands)),
        });
        let run = |this: &mut Self| this.substituting(operands, |this| this.atomic_statements(&construct.block));
        if !is_narrow {
            return self.exclusively(run);
        }
        let (address, size) = (self.hold(shared.address()), Expr::size(ty.scalar_size()));
        let bits = Ty::Int(ty.scalar_size() as u8);
        let new_bits =
            |this: &mut Self| this.convert(INDEX, this.convert_by(Conversion::Bits, bits, copy.place.clone().load()));
        let load = |this: &mut Self| {
            let old = this.runtime(ATOMIC_LOAD, [address.clone(), size.clone()]);
            this.store(copy.place.clone(), this.convert_by(Conversion::Bits, ty, this.convert(bits, old.clone())));
            old
        };
        match access {
            Atomic::Read => {
                load(self);
                run(self);
            }
            Atomic::Write => {
                run(self);
                let new = new_bits(self);
                self.runtime(ATOMIC_STORE, [address, size, new]);
            }
            Atomic::Update => {
                let done = self.new_label();
                let attempt = self.nested(|this| {
                    let old = load(this);
                    run(this);
                    let new = new_bits(this);
                    let is_done = this.runtime(ATOMIC_EXCHANGE_IF, [address.clone(), size.clone(), old, new]);
                    this.when(is_done.differs(int(0)), |this| this.emit(Stmt::Goto(done)));
                });
                self.emit(Stmt::Forever(attempt));
                self.emit(Stmt::Label(done));
            }
        }
    }

    /// Evaluates, once and for all, each part of `expr` that does not read the location.
    fn evaluate_around(
        &mut self,
        expr: &'a hir::Expr,
        location: &hir::Expr,
        copy: &View<'a>,
        operands: &mut Vec<(&'a hir::Expr, Operand<'a>)>,
    ) {
        if expr == location {
            operands.push((expr, copy.clone().into()));
        } else if expr.any(|part| part == location) {
            expr.for_each_operand(&mut |operand| self.evaluate_around(operand, location, copy, operands));
        } else if expr.rank() == 0 && fits_register(expr.ty) {
            operands.push((expr, Operand::Scalar(self.held(expr))));
        }
    }

    fn atomic_statements(&mut self, block: &'a hir::Block) {
        for stmt in block {
            match &stmt.kind {
                StmtKind::Assign(assignment) if let Assignment::Intrinsic { target, value } = &**assignment => {
                    let (value, target) = (self.held(value), self.view(target));
                    self.store(target.place, value);
                }
                StmtKind::If(arms, otherwise) => {
                    let holds = self.held(&arms[0].0);
                    self.either(
                        holds,
                        |this| this.atomic_statements(&arms[0].1),
                        |this| this.atomic_statements(otherwise),
                    );
                }
                _ => unreachable!("an atomic construct holds only assignments and an IF"),
            }
        }
    }
}
