//! The character functions.

use abi::entry;
use hir::Text;
use ir::{Expr, Ty};

use super::Arguments;
use crate::Lowerer;
use crate::string::for_kind;
use crate::view::{Element, Operand, View};

impl<'a> Lowerer<'a> {
    pub(super) fn text(&mut self, expr: &'a hir::Expr, function: Text, arguments: Arguments<'a>) -> Operand<'a> {
        if function == Text::Char {
            let (code, result) =
                (self.scalar(arguments.at(0)), self.scalar_temporary(Element::string(expr.ty, Expr::ONE)));
            self.store(result.character(Expr::ZERO), code);
            return result.into();
        }
        let string = View { owner: None, ..self.read_view(arguments.at(0)) };
        let ty = string.ty();
        match function {
            Text::Ichar => Operand::Scalar(self.character_code(&string, Expr::ZERO)),
            Text::LenTrim => Operand::Scalar(self.trimmed_length(&string)),
            Text::Trim => {
                let length = self.trimmed_length(&string);
                string.retyped(Element::string(ty, length)).into()
            }
            Text::AdjustL | Text::AdjustR => {
                let entry = match function {
                    Text::AdjustL => for_kind(ty, entry::ADJUSTL_1, entry::ADJUSTL_4),
                    _ => for_kind(ty, entry::ADJUSTR_1, entry::ADJUSTR_4),
                };
                let result = self.scalar_temporary(string.element.clone());
                let source = crate::emit::read_only(string.address());
                self.runtime_with(
                    entry,
                    vec![ir::Argument::new(result.address()), source, ir::Argument::new(string.length())],
                );
                result.into()
            }
            Text::Index | Text::Scan | Text::Verify => {
                let entry = match function {
                    Text::Index => for_kind(ty, entry::INDEX_1, entry::INDEX_4),
                    Text::Scan => for_kind(ty, entry::SCAN_1, entry::SCAN_4),
                    _ => for_kind(ty, entry::VERIFY_1, entry::VERIFY_4),
                };
                let (other, back) =
                    (self.read_view(arguments.at(1)), self.optional(arguments.get(2), Ty::Bool, Expr::bool(false)));
                Operand::Scalar(
                    self.runtime(entry, [string.address(), string.length(), other.address(), other.length(), back]),
                )
            }
            Text::Repeat => {
                let copies = self.held_index(arguments.at(1));
                let message = "Argument NCOPIES of REPEAT intrinsic is negative (its value is {})";
                self.fatal_if(copies.clone().less(Expr::ZERO), message, std::slice::from_ref(&copies));
                let result = self.scalar_temporary(Element::string(ty, string.length() * copies.clone()));
                let source = crate::emit::read_only(string.address());
                let [target, bytes, copies] = [result.address(), string.bytes(), copies].map(ir::Argument::new);
                self.runtime_with(entry::REPEAT, vec![target, source, bytes, copies]);
                result.into()
            }
            Text::Char => unreachable!("handled above"),
        }
    }

    fn trimmed_length(&mut self, string: &View<'a>) -> Expr {
        self.runtime(for_kind(string.ty(), entry::LEN_TRIM_1, entry::LEN_TRIM_4), [string.address(), string.length()])
    }
}
