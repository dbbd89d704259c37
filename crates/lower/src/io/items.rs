//! Input/output lists (F2018 12.6.3).

use abi::io as calls;
use hir::{Control, DefinedIo, Dummy, ExprKind, Io, IoItem, Step, Storage, Subscript, Type, Verb, layout};
use ir::{Argument, Expr, Place, Stmt, Ty};

use crate::Lowerer;
use crate::emit::{int, read_only};
use crate::view::{Element, Operand, View, fits_register, storage_ty};

/// Bytes in the largest scalar, a complex of kind 16.
const SCRATCH_SIZE: u64 = 32;

#[derive(Clone, Copy)]
pub struct List<'a> {
    pub io: &'a Io,
    /// Where to go once the transfer has failed, and the depth of scopes there.
    pub exit: Option<(ir::LabelId, usize)>,
}

pub fn defined_io(io: &Io, ty: Type) -> Option<&DefinedIo> {
    io.defined.iter().find(|defined| defined.ty == ty.declared())
}

impl<'a> Lowerer<'a> {
    pub(super) fn io_items(&mut self, list: List<'a>, items: &'a [IoItem]) {
        for item in items {
            self.scoped(|this| match item {
                IoItem::Expr(expr) => this.io_item(list, expr),
                IoItem::Loop(control, items) => this.implied_do(list, control, items),
            });
        }
    }

    fn implied_do(&mut self, list: List<'a>, control: &'a Control, items: &'a [IoItem]) {
        let Some(section) = self.as_section(list, control, items) else {
            return self.counted_loop(control, |this| this.io_items(list, items));
        };
        let section = self.view(section);
        self.counted_loop(control, |_| {});
        self.transfer_view(list, &section);
    }

    /// `a(1:n, j)` for `(a(i, j), i = 1, n)`, where nothing could tell them apart.
    fn as_section(&self, list: List<'a>, control: &'a Control, items: &'a [IoItem]) -> Option<&'a hir::Expr> {
        let [IoItem::Expr(item)] = items else { return None };
        let ExprKind::Part(base, Step::Subscripts(subscripts)) = &item.kind else { return None };
        let is_counter = |expr: &hir::Expr| expr.kind == ExprKind::Variable(control.variable);
        let is_chosen = |subscript: &Subscript| matches!(subscript, Subscript::Index(index) if is_counter(index));
        let (chosen, array) = (subscripts.iter().position(is_chosen)?, item.base_variable()?);
        // After the end of a file, programs look at the counter to see how far the loop got.
        let counter_matters = list.exit.is_some() && !matches!(list.io.format, hir::Format::None);
        let is_plain = item.rank() == 0 && item.ty.kind().is_some() && matches!(control.start.ty, Type::Integer(1..=8));
        if counter_matters || !is_plain || self.options.checks.bounds {
            return None;
        }
        let mut limits = [&control.start, &control.end].into_iter().chain(&control.step);
        let has_call =
            |expr: &hir::Expr| self.is_impure(expr) || expr.any(|part| matches!(part.kind, ExprKind::Call(_)));
        let mut variables = Vec::new();
        item.walk(&mut |part| variables.extend(if let ExprKind::Variable(id) = part.kind { Some(id) } else { None }));
        let uses_of = |wanted| variables.iter().filter(|&&other| self.may_be_aliases(wanted, other)).count();
        let reads_own_subscript = list.io.verb == Verb::Read && uses_of(array) > 1;
        if has_call(item) || limits.any(has_call) || uses_of(control.variable) > 1 || reads_own_subscript {
            return None;
        }
        let boxed = |limit: &hir::Expr| Box::new(limit.clone());
        let (lower, upper, stride) =
            (Some(boxed(&control.start)), Some(boxed(&control.end)), control.step.as_ref().map(boxed));
        let mut subscripts = subscripts.clone();
        subscripts[chosen] = Subscript::Triplet { lower, upper, stride };
        let kind = ExprKind::Part(base.clone(), Step::Subscripts(subscripts));
        Some(self.exprs.alloc(hir::Expr { kind, shape: [None].into_iter().collect(), ..*item }))
    }

    fn may_be_aliases(&self, first: hir::VariableId, second: hir::VariableId) -> bool {
        let [one, other] = [first, second].map(|id| &self.program.variables[id]);
        let is_alias = |variable: &hir::Variable| {
            variable.object.is_pointer() || matches!(variable.storage, Storage::Construct | Storage::Pointee(_))
        };
        match (&one.storage, &other.storage) {
            (Storage::Block { block: one, .. }, Storage::Block { block: other, .. }) => one == other,
            _ => first == second || is_alias(one) || is_alias(other),
        }
    }

    fn io_item(&mut self, list: List<'a>, item: &'a hir::Expr) {
        let is_copied = list.io.verb != Verb::Read && item.rank() == 0 && fits_register(item.ty);
        let view = match (is_copied, list.io.verb) {
            (true, Verb::Inquire) => self.tolerating_unset(|this| this.scratch_copy(item)),
            (true, _) => self.scratch_copy(item),
            (false, Verb::Inquire) => self.view(item),
            (false, _) => self.data_view(item),
        };
        self.transfer_view(list, &view);
    }

    /// A variable whose address is never taken can live in a register.
    fn scratch_copy(&mut self, item: &'a hir::Expr) -> View<'a> {
        let value = match (item.ty, &item.kind) {
            (Type::Integer(_), ExprKind::Variable(_)) => self.scalar(item),
            // A logical may hold any bits.
            _ => match self.operand(item) {
                Operand::Scalar(value) => value,
                stored => {
                    self.check_use(item, &stored);
                    self.check_read_of(&stored);
                    self.view_of(stored, item.ty).place.load()
                }
            },
        };
        let scratch = match self.function.io.scratch.clone() {
            Some(scratch) => scratch,
            None => self.slot(SCRATCH_SIZE, 16),
        };
        self.function.io.scratch = Some(scratch.clone());
        self.store(Place { ty: storage_ty(item.ty), ..scratch.clone() }, value);
        View::scalar(scratch, self.plain_element(item.ty))
    }

    fn transfer_view(&mut self, list: List<'a>, view: &View<'a>) {
        let is_intrinsic = view.ty().kind().is_some();
        let may_be_written = list.io.verb == Verb::Read;
        match (list.io.verb, &list.io.format) {
            (Verb::Write, _) => self.check_read(view),
            // List-directed input may pass over an item, so there the runtime says what it sets.
            (Verb::Read, hir::Format::List) => {}
            (Verb::Read, _) if is_intrinsic => self.mark_set(view),
            _ => {}
        }
        let goes_on = if is_intrinsic && view.is_contiguous && !view.has_vector_subscript() {
            let code = int(layout::type_code(self.program, view.ty()).into());
            let address = Argument { may_be_written, ..Argument::new(view.address()) };
            let rest = [code, view.element.size.clone(), view.count()].map(Argument::new);
            self.io_call(calls::ITEMS, [address].into_iter().chain(rest))
        } else if is_intrinsic && !view.has_vector_subscript() {
            let descriptor = self.descriptor_argument(view);
            self.io_call(calls::ARRAY, [Argument { may_be_written, ..descriptor }])
        } else if view.rank() > 0 {
            let view = if may_be_written { self.with_fixed_subscripts(view.clone()) } else { view.clone() };
            return self.each_of(&view, |this, element| this.transfer_view(list, &element));
        } else if let Some(defined) = defined_io(list.io, view.ty()) {
            let (procedure, takes_class) = self.defined_procedure(defined, &view.element);
            let address = if takes_class { self.describe(view, true).address() } else { view.address() };
            let object = Argument { object: Some(view.place.object), ..Argument::new(address) };
            self.io_call(calls::DEFINED, [read_only(procedure), object])
        } else {
            return self.transfer_components(list, view);
        };
        if let Some((label, depth)) = list.exit {
            self.when(goes_on.equals(int(0)), |this| {
                this.unwind_to(depth);
                this.emit(Stmt::Goto(label));
            });
        }
    }

    fn transfer_components(&mut self, list: List<'a>, whole: &View<'a>) {
        let Some(id) = whole.ty().derived() else { return self.not_implemented("input or output of this type") };
        for index in 0..self.program.types[id].components.len() {
            let component = self.component_view(whole, index);
            self.transfer_view(list, &component);
        }
    }

    /// A component of a scalar, pinned.
    pub(super) fn component_view(&mut self, whole: &View<'a>, index: usize) -> View<'a> {
        let component = self.component(whole.clone(), whole.ty(), index);
        let view = self.view_of(component, whole.ty());
        self.pin(view)
    }

    /// The address of the procedure for these elements, and whether its first dummy is polymorphic.
    pub(super) fn defined_procedure(&mut self, defined: &DefinedIo, element: &Element) -> (Expr, bool) {
        let first = self.program.procedures[defined.procedure].dummies.iter().flatten().next();
        let takes_class =
            matches!(first, Some(&Dummy::Variable(id)) if self.program.variables[id].object.ty.is_polymorphic());
        let procedure = match (defined.slot, &element.table) {
            (Some(slot), Some(table)) => self.table_field(table, abi::type_table::binding(slot), Ty::Ptr),
            _ => self.procedure_value(defined.procedure),
        };
        (procedure, takes_class)
    }
}
