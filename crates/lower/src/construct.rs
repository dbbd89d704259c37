//! The constructs that introduce names: BLOCK, ASSOCIATE, SELECT TYPE and SELECT RANK (F2018 11.1).

use abi::{descriptor as field, entry};
use hir::{ArraySpec, Attributes, Block, ExprKind, Guarded, RankGuard, Type, TypeGuard, VariableId};
use ir::{Expr, Stmt};

use crate::Lowerer;
use crate::descriptor::{Holder, dimension_field};
use crate::emit::int;
use crate::reentry::Reentry;
use crate::view::{Element, Operand, View};

impl<'a> Lowerer<'a> {
    pub fn block_construct(&mut self, locals: &'a [VariableId], block: &'a Block) {
        let of_procedure = match &self.function.exit {
            Some(exit) if !self.function.openmp.is_outlined => exit.reentry,
            _ => Reentry::Expected,
        };
        let reentry = self.scope_reentry(of_procedure, locals, block);
        locals.iter().for_each(|&local| self.create_local(local, reentry));
        self.describe_construct(locals.iter().copied(), block);
        self.block(block);
    }

    /// A variable's own storage, or the value of any other expression.
    fn selector(&mut self, expr: &'a hir::Expr) -> View<'a> {
        let mut view = self.strided_view(expr);
        if expr.as_constant().is_some() && expr.rank() == 0 {
            // A procedure may be given it as an argument with no intent.
            view = self.value_of(view);
        }
        view.owner = None;
        if matches!(expr.kind, ExprKind::Call(_) | ExprKind::Intrinsic(..)) { view.rebased() } else { view }
    }

    pub fn associate_construct(&mut self, names: &'a [(VariableId, hir::Expr)], block: &'a Block) {
        let bindings: Vec<_> = names.iter().map(|(name, selector)| (*name, self.selector(selector))).collect();
        self.function.selectors.extend(names.iter().map(|(name, selector)| (*name, selector)));
        self.with_bindings(bindings, |this| {
            this.describe_construct(names.iter().map(|(name, _)| *name), block);
            this.block(block);
        });
    }

    /// Runs the block of the first arm whose guard holds. `bind` gives the associate name as that block sees it.
    fn first_guarded<Guard: Copy>(
        &mut self,
        arms: &'a [Guarded<Guard>],
        test: impl Fn(&mut Self, Guard) -> Expr,
        bind: impl Fn(&mut Self, Guard) -> Operand<'a>,
    ) {
        let end = self.new_label();
        for arm in arms {
            let condition = test(self, arm.guard);
            let then = self.nested(|this| {
                let operand = bind(this, arm.guard);
                this.with_bindings([(arm.variable, operand)], |this| {
                    this.describe_construct([arm.variable], &arm.block);
                    this.block(&arm.block);
                });
                this.emit(Stmt::Goto(end));
            });
            self.emit(Stmt::If(condition, then, Vec::new()));
        }
        self.emit(Stmt::Label(end));
    }

    pub fn select_type(&mut self, selector: &'a hir::Expr, arms: &'a [Guarded<TypeGuard>]) {
        let view = self.selector(selector);
        self.function.selectors.extend(arms.iter().map(|arm| (arm.variable, selector)));
        let table = self.dynamic_type(&view.element);
        let test = |this: &mut Self, guard| match guard {
            TypeGuard::TypeIs(ty) => table.clone().equals(this.type_table(ty.declared())),
            TypeGuard::ClassIs(id) => {
                let ancestor = this.type_table(Type::Derived(id));
                this.runtime(entry::EXTENDS_TYPE, [table.clone(), ancestor]).differs(int(0))
            }
            TypeGuard::Default => Expr::bool(true),
        };
        let bind = |this: &mut Self, guard| {
            let element = match guard {
                TypeGuard::TypeIs(ty @ Type::Character(_)) => {
                    Element { ty, size: view.element.size.clone(), table: None }
                }
                TypeGuard::TypeIs(ty) => this.plain_element(ty),
                TypeGuard::ClassIs(id) => {
                    Element { ty: Type::Class(id), size: view.element.size.clone(), table: Some(table.clone()) }
                }
                TypeGuard::Default => view.element.clone(),
            };
            View { is_contiguous: view.is_contiguous, ..view.clone().retyped(element) }.into()
        };
        self.first_guarded(arms, test, bind);
    }

    pub fn select_rank(&mut self, selector: &'a hir::Expr, arms: &'a [Guarded<RankGuard>]) {
        let operand = self.operand(selector);
        let view = self.view_of(operand.clone(), selector.ty);
        let descriptor = view.assumed_rank.clone().expect("the selector has an assumed rank");
        let rank = self.hold(self.stored_rank(&descriptor));
        let is_assumed_size = match operand {
            Operand::Holder(_) => Expr::bool(false),
            _ => {
                let last_extent = dimension_field(&descriptor, rank.clone() - Expr::ONE, field::EXTENT).load();
                self.choose(
                    Expr::ZERO.less(rank.clone()),
                    ir::Ty::Bool,
                    |_| last_extent.less(Expr::ZERO),
                    |_| Expr::bool(false),
                )
            }
        };
        let test = |_: &mut Self, guard| match guard {
            RankGuard::Rank(wanted) => rank.clone().equals(Expr::size(wanted.into())).and(!is_assumed_size.clone()),
            RankGuard::AssumedSize => is_assumed_size.clone(),
            RankGuard::Default => Expr::bool(true),
        };
        let bind = |this: &mut Self, guard| match (guard, &operand) {
            (RankGuard::Default, _) => operand.clone(),
            (RankGuard::AssumedSize, _) => {
                this.shaped(view.place.clone(), view.element.clone(), &[Expr::index(-1)]).into()
            }
            (RankGuard::Rank(rank), Operand::Holder(holder)) => {
                let shape = if rank == 0 { ArraySpec::Scalar } else { ArraySpec::Deferred(rank) };
                let object = this.objects.alloc(hir::Object { shape, ..holder.object.clone() });
                let stored_length = view.ty().is_character() && !hir::layout::has_deferred_length(object);
                Holder { object, length: stored_length.then(|| this.hold(view.length())), ..(**holder).clone() }.into()
            }
            (RankGuard::Rank(rank), _) => {
                let object = this.indirect_object(Type::Assumed, rank.into(), Attributes::POINTER);
                let ranked = this.described(&descriptor, object, None, view.place.object);
                let ranked =
                    View { is_contiguous: view.is_contiguous || rank == 0, ..ranked.retyped(view.element.clone()) };
                this.pin(ranked.rebased()).into()
            }
        };
        self.first_guarded(arms, test, bind);
    }
}
