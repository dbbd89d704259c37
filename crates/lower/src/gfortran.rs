//! Calls of procedures that gfortran compiled, and its module variables, where descriptors are involved.
//!
//! Everything is first lowered as if it were ours. The runtime then makes one of gfortran's descriptors from each of
//! ours, and carries back what has changed.

use abi::descriptor as field;
use abi::entry::{self, gfortran_descriptor_size};
use hir::layout::{self, Holding};
use hir::{ArraySpec, Dummy, Object, Procedure, Storage, VariableId};
use ir::{Argument, Expr, Linkage, Origin};

use crate::Lowerer;
use crate::argument::Actual;
use crate::descriptor::{Holder, field_of};
use crate::view::{Element, Operand};

impl<'a> Lowerer<'a> {
    /// Rewrites the arguments of a call, and returns those for an array or a deferred-length result, to go first.
    pub fn adapt_to_gfortran(
        &mut self,
        procedure: &'a Procedure,
        actuals: &mut [Actual<'a>],
        result: Option<&Operand<'a>>,
    ) -> Option<Actual<'a>> {
        for actual in actuals {
            let Some(&Dummy::Variable(id)) = procedure.dummies.iter().flatten().nth(actual.index) else { continue };
            let dummy = &self.program.variables[id].object;
            if layout::holding(dummy) == Holding::Descriptor {
                self.convert_descriptor(actual, dummy);
            }
        }
        let descriptor = match result? {
            Operand::Holder(holder) if holder.has_descriptor() => {
                self.clear(holder);
                self.complete_header(holder);
                Argument::new(holder.place.clone().address())
            }
            Operand::View(view) if view.rank() > 0 => self.descriptor_argument(view),
            _ => return None,
        };
        let mut actual = Actual { argument: descriptor, ..Actual::new(Expr::NULL) };
        self.convert_descriptor(&mut actual, &self.program.variables[procedure.result?].object);
        Some(actual)
    }

    fn convert_descriptor(&mut self, actual: &mut Actual<'a>, declared: &Object) {
        let ours =
            Argument { value: self.hold(actual.argument.value.clone()), may_escape: true, ..actual.argument.clone() };
        let is_present = ours.value.clone().differs(Expr::NULL);
        let descriptor = self.unknown_place(ours.value.clone());
        let size = field_of(&descriptor, field::ELEMENT_SIZE, ir::INDEX);
        if layout::has_deferred_length(declared) {
            // gfortran wants the addresses of a pointer and of a length, and our descriptor starts with both.
            actual.length = Some(self.hold(is_present.select(size.address(), Expr::NULL)));
            actual.argument = Argument { may_be_written: true, ..ours };
            return;
        }
        if declared.ty.is_character() {
            let length = Element { ty: declared.ty, size: size.load(), table: None }.length();
            let length = self.choose(is_present, ir::INDEX, |_| length, |_| Expr::ZERO);
            actual.length = Some(self.hold(length));
        }
        let rank = if declared.shape == ArraySpec::AssumedRank { field::MAX_RANK } else { declared.rank() };
        let theirs = Argument::new(self.slot(gfortran_descriptor_size(rank), 8).address());
        let converted = self.runtime_with(entry::TO_GFORTRAN, vec![theirs.clone(), ours.clone()]);
        actual.argument = Argument { value: converted, ..ours.clone() };
        let (is_written, then) = (Argument::new(Expr::bool(ours.may_be_written)), actual.afterwards.take());
        actual.afterwards = Some(Box::new(move |this| {
            this.runtime_with(entry::FROM_GFORTRAN, vec![ours, theirs, is_written]);
            then.into_iter().for_each(|then| then(this));
        }));
    }

    /// An allocatable or pointer array of a module. All our code works on one mirror of its descriptor, which is made
    /// to agree with it at each reference, and again when the statement is over.
    pub fn mirrored_variable(&mut self, id: VariableId) -> Operand<'a> {
        let hir::Variable { object, storage: Storage::Module { link_name, .. }, .. } = &self.program.variables[id]
        else {
            unreachable!("only a module's variable is mirrored")
        };
        let (size, their_size) = (layout::descriptor_size(object), gfortran_descriptor_size(object.rank()));
        let mut global = |suffix: &str, linkage, size| self.global(&format!("{link_name}{suffix}"), linkage, size, 8).0;
        let mirror = global(".mirror", Linkage::Common, size);
        let globals = [mirror, global(".agreed", Linkage::Common, size), global("", Linkage::Imported, their_size)];
        let place = self.named_place(id, Origin::Static(mirror), Expr::Global(mirror));
        let holder = Holder::new(place, object, self.declared_length(object, None));
        self.complete_header(&holder);
        let reconcile = move |this: &mut Self| drop(this.runtime(entry::MIRROR_GFORTRAN, globals.map(Expr::Global)));
        reconcile(self);
        self.defer(reconcile);
        holder.into()
    }
}
