//! The intrinsic subroutines that need more than a call of the runtime.

use abi::library::Form;
use abi::{descriptor as field, entry};
use hir::{Intrinsic, Subroutine, Type, layout};
use ir::{Expr, INDEX, Stmt};

use super::Arguments;
use super::bits::{Word, bitwise_operator, merge_bits};
use crate::Lowerer;
use crate::array::Array;
use crate::descriptor::Holder;
use crate::masked::{Target, Value};
use crate::view::{Operand, View, register_ty};

impl<'a> Lowerer<'a> {
    pub fn intrinsic_subroutine(&mut self, intrinsic: &'a Intrinsic, arguments: &'a [Option<hir::Expr>]) {
        use Subroutine::*;
        let arguments = Arguments(arguments);
        let subroutine = match intrinsic {
            Intrinsic::Library(name) => return self.library_call(name, Form::Subroutine, None, arguments),
            Intrinsic::Subroutine(subroutine) => *subroutine,
            _ => unreachable!("{intrinsic:?} is a function"),
        };
        match subroutine {
            MoveAlloc => self.move_alloc(arguments),
            Mvbits => self.mvbits(arguments),
            CFPointer => self.c_f_pointer(arguments),
            CFStrPointer => self.c_f_strpointer(arguments),
            CFProcPointer => {
                let (address, pointer) = (self.c_address(arguments.at(0)), self.holder(arguments.at(1)));
                self.store(pointer.base_field(), address);
            }
            RandomNumber => self.random_number(arguments),
            // With one image, nothing comes between a load and a store.
            AtomicDefine | AtomicRef => {
                let value = self.scalar(arguments.at(1));
                self.set(arguments.get(0), value);
            }
            AtomicCas => {
                let [old, compare, new] = [0, 2, 3].map(|index| self.held(arguments.at(index)));
                let ty = register_ty(arguments.at(0).ty);
                let [was, compare] = [old.clone(), compare].map(|value| self.convert(INDEX, value));
                self.set(arguments.get(0), was.equals(compare).select(self.convert(ty, new), old.clone()));
                self.set(arguments.get(1), old);
            }
            AtomicAdd | AtomicUpdate(_) => {
                let operator =
                    if let AtomicUpdate(function) = subroutine { bitwise_operator(function) } else { ir::Binary::Add };
                let [old, value] = [0, 1].map(|index| self.held(arguments.at(index)));
                self.set(arguments.get(0), old.clone().binary(operator, value));
                self.set(arguments.get(2), old);
            }
            EventQuery => {
                let count = self.image_counter(arguments.at(0)).load();
                self.set(arguments.get(1), count);
            }
        }
        let stat = match subroutine {
            MoveAlloc | AtomicDefine | AtomicRef | EventQuery => 2,
            AtomicAdd | AtomicUpdate(_) => 3,
            AtomicCas => 4,
            Mvbits | CFPointer | CFStrPointer | CFProcPointer | RandomNumber => return,
        };
        self.set(arguments.get(stat), Expr::ZERO);
    }

    /// Stores to an argument, if it is present.
    pub fn set(&mut self, variable: Option<&'a hir::Expr>, value: Expr) {
        let Some(variable) = variable else { return };
        self.when(self.is_present(variable), |this| {
            let place = this.view(variable).place;
            this.store(place, value);
        });
    }

    /// FROM may be a part of what TO holds, so it is taken out first.
    fn move_alloc(&mut self, arguments: Arguments<'a>) {
        let (from, to) = (self.holder(arguments.at(0)), self.holder(arguments.at(1)));
        let taken = Holder { place: self.slot(layout::holder_size(from.object), 8), ..from.clone() };
        self.copy_holder(&taken, &from);
        self.nullify(&from);
        self.deallocate_if_set(&to);
        let view = self.open_pinned(&taken);
        self.emit(Stmt::Transfer(view.place.base.clone()));
        self.associate(&to, &view);
        for index in 0..from.object.coshape.rank() {
            for offset in [field::LOWER, field::EXTENT] {
                self.store(to.cobound_field(index, offset), taken.cobound_field(index, offset).load());
            }
        }
    }

    /// It is an assignment to TO, so the other arguments may overlap it.
    fn mvbits(&mut self, arguments: Arguments<'a>) {
        let operands = [0, 1, 2, 4].map(|index| self.array(arguments.at(index)));
        let target = self.view(arguments.at(3));
        let (word, old) = (Word(register_ty(target.ty())), Array::from(target.clone()));
        let moved = Array::computed(target.element.clone(), target.shape(), move |this, indices| {
            let values = operands.each_ref().map(|operand| {
                let value = this.scalar_at(operand, indices);
                this.hold(value)
            });
            for (name, position) in [("FROMPOS", &values[1]), ("TOPOS", &values[3])] {
                this.check_bit_field(
                    hir::Subroutine::Mvbits,
                    name,
                    [position, &values[2]],
                    8 * word.0.scalar_size() as i64,
                );
            }
            let [from, from_position, length, position] = values.map(|value| this.hold(this.convert(word.0, value)));
            let mask = this.hold(word.left(word.mask(length), position.clone()));
            Operand::Scalar(merge_bits(
                word.left(word.right(from, from_position), position),
                this.tolerating_unset(|this| this.scalar_at(&old, indices)),
                mask,
            ))
        });
        if target.is_scalar() {
            let value = self.scalar_at(&moved, &[]);
            return self.store(target.place, value);
        }
        self.assign_array(Target::View(target), Value::Array(moved));
    }

    fn c_f_pointer(&mut self, arguments: Arguments<'a>) {
        let (address, pointer) = (self.c_address(arguments.at(0)), self.holder(arguments.at(1)));
        let rank = pointer.object.rank();
        let extents = arguments.get(2).map(|shape| self.integers(shape, rank)).unwrap_or_default();
        let lowers = self.optional_integers(arguments.get(3), rank, |_| Expr::ONE);
        let extents = self.hold_all(extents.into_iter().map(|extent| extent.max(Expr::ZERO)).collect());
        let View { element, .. } = self.open(&pointer);
        let place = self.unknown_place(address);
        let view = self.laid_out(place, element, lowers.into_iter().zip(extents));
        self.associate(&pointer, &view);
    }

    fn c_f_strpointer(&mut self, arguments: Arguments<'a>) {
        let (text, pointer) = (arguments.at(0), self.holder(arguments.at(1)));
        let (address, size) = if text.ty.is_character() {
            let view = self.view(text);
            (view.address(), view.count())
        } else {
            (self.c_address(text), Expr::ZERO)
        };
        let limit = self.optional(arguments.get(2), ir::Ty::Int(8), size);
        let length = self.runtime(entry::C_STRING_LENGTH, [address.clone(), limit]);
        let element = crate::view::Element::string(Type::Character(1), self.hold(length));
        let view = View::scalar(self.unknown_place(address), element);
        self.associate(&pointer, &view);
    }

    fn random_number(&mut self, arguments: Arguments<'a>) {
        let harvest = arguments.at(0);
        let entry = match harvest.ty {
            Type::Real(4) if harvest.rank() == 0 => entry::RANDOM_4,
            Type::Real(8) if harvest.rank() == 0 => entry::RANDOM_8,
            _ => return self.library_call("random_number", Form::Subroutine, None, arguments),
        };
        let value = self.runtime(entry, []);
        self.set(Some(harvest), value);
    }
}
