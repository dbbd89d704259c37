//! `-fcheck=undefined`: marks new storage as having no value, and checks reads. See [`abi::unset`].
//!
//! Only the use of a value is a read. A copy that the compiler makes is none, nor is the assignment of a whole
//! structure, nor passing an argument.

use abi::unset::{AFTER_CALL, ENTER_CHECKED, HAS_UNSET, MARK_SET, PATTERN, UNSET};
use hir::layout::{self, Holding};
use hir::{Attributes, Object, Storage, Type, VariableId};
use ir::{Argument, Expr, Linkage};

use crate::Lowerer;
use crate::emit::{any, displaced, int, read_only};
use crate::view::{Operand, View, fits_register, typed};

/// As many as a report has room for.
const MOST_SUBSCRIPTS: usize = 3;

/// Whether something that the program does not show may give it a value.
fn is_set_elsewhere(object: &Object) -> bool {
    let outside = Attributes::VOLATILE | Attributes::ASYNCHRONOUS | Attributes::BIND_C;
    object.has(outside) || object.coshape.rank() > 0
}

impl<'a> Lowerer<'a> {
    /// A local variable or a result that has been given its first state, and lives until the end of the scope.
    pub fn unset_local(&mut self, object: &Object, operand: &Operand<'a>) {
        if let (true, Operand::View(view)) = (self.starts_unset(object), operand) {
            self.unset(view);
            let view = view.clone();
            self.defer(move |this| this.mark_set(&view));
        }
    }

    pub fn unset_allocation(&mut self, object: &Object, view: &View<'a>) {
        if self.options.checks.undefined && !is_set_elsewhere(object) {
            self.unset(view);
        }
    }

    pub fn unset_static(&mut self, id: VariableId) {
        let hir::Variable { object, initial, .. } = &self.program.variables[id];
        let is_plain = initial.is_empty() && !object.has(Attributes::THREADPRIVATE);
        if self.starts_unset(object)
            && is_plain
            && layout::object_size(self.program, object).is_some()
            && let Operand::View(view) = self.variable(id)
        {
            self.unset(&view);
        }
    }

    /// Those of COMMON are left out, since another file may give them initial values.
    pub fn unset_static_variables(&mut self) {
        if !self.options.checks.undefined {
            return;
        }
        let constructor = self.declare("_oxfort_unset_statics", None);
        self.module.constructor = Some(constructor);
        self.define_function(constructor, Linkage::Private, |this| {
            for (id, variable) in &this.program.variables {
                if let Storage::Saved | Storage::Module { is_imported: false, .. } = variable.storage {
                    this.unset_static(id);
                }
            }
            None
        });
    }

    fn starts_unset(&self, object: &Object) -> bool {
        self.options.checks.undefined
            && layout::holding(object) == Holding::Data
            && !is_set_elsewhere(object)
            && self.initial_value(object).is_none()
    }

    /// All that default initialisation leaves out of a contiguous object, but for pointers.
    fn unset(&mut self, view: &View<'a>) {
        let Some(id) = view.ty().derived() else {
            if view.ty().kind().is_some() {
                self.runtime(UNSET, [view.address(), view.bytes()]);
            }
            return;
        };
        let definition = &self.program.types[id];
        if definition.is_union || definition.builtin.is_some() || self.traits(view.ty()).has_parameters {
            return;
        }
        self.each_of(view, |this, element| {
            for (index, _) in definition.components.iter().enumerate().filter(|(_, it)| it.default.is_none()) {
                if let Operand::View(component) = this.component(element.clone(), view.ty(), index) {
                    this.unset(&component);
                }
            }
        });
    }

    /// Takes it that a pinned view has a value: the runtime is about to store to it, or its life is over.
    pub fn mark_set(&mut self, view: &View<'a>) {
        if self.options.checks.undefined {
            self.each_run(view, |this, run| drop(this.runtime(MARK_SET, [run.address(), run.bytes()])));
        }
    }

    fn each_run(&mut self, view: &View<'a>, visit: impl Fn(&mut Self, &View<'a>)) {
        let is_whole = if view.has_vector_subscript() { Expr::bool(false) } else { view.contiguity() };
        self.either(
            is_whole,
            |this| visit(this, view),
            |this| this.each_of(view, |this, element| visit(this, &element)),
        );
    }

    pub fn enter_checked(&mut self, procedure: hir::ProcedureId) {
        if self.options.checks.undefined {
            let procedure = Expr::Function(self.procedure_function(procedure));
            self.runtime(ENTER_CHECKED, [procedure]);
        }
    }

    /// After a call that may have stored to `passed`, or to the sequence that it starts.
    pub fn note_passed(&mut self, callee: &Expr, passed: &View<'a>, starts_sequence: bool) {
        let has_end = passed.assumed_rank.is_none() && !passed.shape().contains(&Expr::index(-1));
        let note = |this: &mut Self, run: &View<'a>| {
            let runs_on = Expr::bool(!has_end || starts_sequence);
            this.runtime(AFTER_CALL, [callee.clone(), run.address(), run.bytes(), runs_on]);
        };
        if has_end { self.each_run(passed, note) } else { note(self, &passed.first()) }
    }

    /// Runs `build`, for operands whose values may not be needed.
    pub fn tolerating_unset<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.function.tolerates_unset, true);
        let result = build(self);
        self.function.tolerates_unset = outer;
        result
    }

    /// Any expression in memory, whose value is used.
    pub fn read_view(&mut self, expr: &'a hir::Expr) -> View<'a> {
        let view = self.data_view(expr);
        self.check_read(&view);
        view
    }

    pub fn check_read_of(&mut self, operand: &Operand<'a>) {
        match operand {
            Operand::View(view) => self.check_read(view),
            Operand::Holder(holder) if self.options.checks.undefined => {
                let view = self.open(holder);
                self.check_read(&view);
            }
            Operand::Holder(_) | Operand::Scalar(_) => {}
        }
    }

    /// Reports if any element of a variable of intrinsic type has no value.
    pub fn check_read(&mut self, view: &View<'a>) {
        if !self.options.checks.undefined || self.function.tolerates_unset || view.ty().kind().is_none() {
            return;
        }
        let name = self.object_name(view.place.object);
        if !name.starts_with(char::is_alphabetic) {
            return;
        }
        self.each_of(view, |this, element| {
            let (size, count, is_suspect) = this.units_of(&element);
            this.when(is_suspect, |this| {
                let arguments = vec![read_only(element.address()), Argument::new(size), Argument::new(count)];
                let is_unset = this.runtime_with(HAS_UNSET, arguments).differs(int(0));
                let subscripts = this.subscripts_of(&element, &name);
                let list = vec!["{}"; subscripts.len()].join(",");
                let name = if subscripts.is_empty() { name } else { format!("{name}({list})") };
                this.fatal_if(
                    is_unset,
                    &format!("Variable '{name}' is undefined: it is read, but was never set"),
                    &subscripts,
                );
            });
        });
    }

    /// The size and number of the parts of a scalar that can be set one by one, and whether any has the pattern.
    fn units_of(&self, scalar: &View<'a>) -> (Expr, Expr, Expr) {
        let kind = scalar.ty().kind().expect("the type is intrinsic");
        if !fits_register(scalar.ty()) {
            return (Expr::size(kind.into()), scalar.length(), Expr::bool(true));
        }
        let (part, count) = if let Type::Complex(_) = scalar.ty() { (Type::Real(kind), 2) } else { (scalar.ty(), 1) };
        let (first, size) = (typed(scalar.place.clone(), part), self.plain_element(part).size);
        let has_pattern = |index| displaced(first.clone(), size.clone() * Expr::index(index)).starts_with(PATTERN);
        let is_suspect = any((0..count).map(has_pattern));
        (size, Expr::index(count), is_suspect)
    }

    /// Those of an element of the array variable with this name. None for anything else.
    fn subscripts_of(&mut self, element: &View<'a>, name: &str) -> Vec<Expr> {
        let indices = &element.place.indices;
        let array = self.function.arrays_by_name.get(name).and_then(|id| self.function.bindings.get(id));
        let Some(array) = array.filter(|_| indices.len() <= MOST_SUBSCRIPTS) else { return Vec::new() };
        let whole = self.view_of(array.operand.clone(), element.ty());
        if whole.place.object != element.place.object {
            return Vec::new();
        }
        whole.lower_bounds().into_iter().zip(indices).map(|(lower, it)| lower + it.index.clone()).collect()
    }
}
