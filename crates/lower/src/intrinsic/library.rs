//! The intrinsics that are plain calls of the runtime, with a descriptor for each argument: see [`abi::library`].

use abi::library::{self, Form};
use hir::{Attributes, Type};
use ir::{Argument, Expr, Reach};

use super::Arguments;
use crate::Lowerer;
use crate::view::{Operand, View, fits_register};

impl<'a> Lowerer<'a> {
    pub(super) fn library_call(&mut self, name: &str, form: Form, result: Option<Argument>, arguments: Arguments<'a>) {
        let Some(procedure) = library::find(name, form) else {
            return self.not_implemented(&format!("the intrinsic `{name}`"));
        };
        let mut passed: Vec<_> = result.into_iter().collect();
        for index in 0..procedure.dummies.len() {
            // These are the only allocatable dummies.
            let is_allocatable = name == "tokenize" && index >= 2;
            passed.push(
                arguments
                    .get(index)
                    .map_or(Argument::new(Expr::NULL), |argument| self.library_argument(argument, is_allocatable)),
            );
        }
        let callee = Expr::Function(self.declare(procedure.symbol, None));
        self.emit_call(callee, passed, None, Reach::Anything);
    }

    fn library_argument(&mut self, argument: &'a hir::Expr, is_allocatable: bool) -> Argument {
        if is_allocatable {
            let holder = self.holder(argument);
            self.complete_header(&holder);
            return Argument::new(holder.place.address());
        }
        let operand = self.operand(argument);
        let presence = self.presence(argument, &operand).unwrap_or(Expr::bool(true));
        let view = if argument.ty == Type::Procedure {
            let address = self.scalar_of(operand);
            View::scalar(self.unknown_place(address), self.plain_element(Type::Procedure))
        } else {
            self.view_of(operand, argument.ty)
        };
        let view = self.pin(view);
        let view = self.materialize(view.into(), ir::array::Purpose::Argument);
        self.when(presence.clone(), |this| this.mark_set(&view));
        let descriptor = self.descriptor_argument(&view);
        Argument { value: presence.select(descriptor.value, Expr::NULL), ..descriptor }
    }

    pub(super) fn library_function(
        &mut self,
        expr: &'a hir::Expr,
        name: &str,
        arguments: Arguments<'a>,
    ) -> Operand<'a> {
        if fits_register(expr.ty) && expr.rank() == 0 {
            let result = self.scalar_temporary(self.plain_element(expr.ty));
            let descriptor = self.descriptor_argument(&result);
            self.library_call(name, Form::Function, Some(descriptor), arguments);
            return result.into();
        }
        let result = self.new_holder(self.indirect_object(expr.ty, expr.rank(), Attributes::ALLOCATABLE), None);
        self.complete_header(&result);
        self.library_call(name, Form::Function, Some(Argument::new(result.place.clone().address())), arguments);
        let owned = result.clone();
        self.defer(move |this| this.deallocate(&owned));
        result.into()
    }
}
