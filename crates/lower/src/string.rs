//! Character operators and assignment.

use abi::entry;
use hir::{ExprKind, Operator, Type};
use ir::{Conversion, Expr, INDEX, Place, Relation, Ty};

use crate::Lowerer;
use crate::emit::{displaced, int, libc};
use crate::view::{Element, Operand, View};

/// The entry point for the kind of a character type.
pub fn for_kind(ty: Type, narrow: entry::Entry, wide: entry::Entry) -> entry::Entry {
    if ty == Type::Character(1) { narrow } else { wide }
}

impl View<'_> {
    /// The character with this index, counted from 0, as an integer of its size.
    pub fn character(&self, index: Expr) -> Place {
        let place = displaced(self.place.clone(), Element::string(self.ty(), index).size);
        Place { ty: Ty::Int(self.ty().kind().expect("a character type has a kind")), ..place }
    }
}

impl<'a> Lowerer<'a> {
    /// The code of a string's character, as an index.
    pub fn character_code(&self, string: &View<'a>, index: Expr) -> Expr {
        self.convert_by(Conversion::Unsigned, INDEX, string.character(index).load())
    }

    /// Copies a string, cut or padded with blanks. The two may overlap.
    pub fn store_string(&mut self, target: &View<'a>, source: &View<'a>) {
        let (room, size) = (target.element.size.clone(), source.element.size.clone());
        if room == size {
            return self.copy_bytes(target.place.clone(), source.place.clone(), room);
        }
        let copied = self.hold(room.clone().min(size));
        self.copy_bytes(target.place.clone(), source.place.clone(), copied.clone());
        self.fill_blanks(displaced(target.place.clone(), copied.clone()), target.ty(), room - copied);
    }

    pub fn fill_blanks(&mut self, place: Place, ty: Type, bytes: Expr) {
        if ty == Type::Character(1) {
            self.fill_bytes(place, b' ', bytes);
        } else {
            self.runtime(entry::FILL_BLANKS_4, [place.address(), bytes.divide(Expr::index(4))]);
        }
    }

    /// A string cut or padded to `length`; any other operand as it is.
    pub fn with_length(&mut self, operand: Operand<'a>, length: Option<i64>) -> Operand<'a> {
        match (operand, length) {
            (Operand::View(view), Some(length)) if view.ty().is_character() && view.length() != Expr::index(length) => {
                let padded = self.scalar_temporary(Element::string(view.ty(), Expr::index(length)));
                self.store_string(&padded, &view);
                padded.into()
            }
            (operand, _) => operand,
        }
    }

    pub fn concatenate(&mut self, left: &'a hir::Expr, right: &'a hir::Expr) -> View<'a> {
        let (mut pending, mut pieces) = (vec![right, left], Vec::new());
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Binary(Operator::Concatenate, left, right) if !self.is_substituted(expr) => {
                    pending.extend([&**right, left]);
                }
                _ => pieces.push(self.read_view(expr)),
            }
        }
        let mut size = Expr::ZERO;
        let mut offsets = Vec::new();
        for piece in &pieces {
            offsets.push(size.clone());
            size = self.hold(size + piece.element.size.clone());
        }
        let result = self.scalar_temporary(Element { ty: left.ty, size, table: None });
        for (piece, offset) in pieces.into_iter().zip(offsets) {
            self.copy_bytes(displaced(result.place.clone(), offset), piece.place, piece.element.size);
        }
        result
    }

    pub fn compare_strings(&mut self, relation: Relation, left: &View<'a>, right: &View<'a>) -> Expr {
        let has_one_length = left.length() == right.length();
        if has_one_length && left.length() == Expr::ONE {
            return self.character_code(left, Expr::ZERO).compare(relation, self.character_code(right, Expr::ZERO));
        }
        let order = if has_one_length && left.ty() == Type::Character(1) {
            self.runtime(libc::MEMCMP, [left.address(), right.address(), left.length()])
        } else {
            let entry = for_kind(left.ty(), entry::COMPARE_1, entry::COMPARE_4);
            self.runtime(entry, [left.address(), left.length(), right.address(), right.length()])
        };
        order.compare(relation, int(0))
    }

    /// A character that the narrower kind lacks becomes `?`.
    pub fn convert_string(&mut self, operand: &'a hir::Expr, ty: Type) -> View<'a> {
        let source = self.view(operand);
        let result = self.scalar_temporary(Element::string(ty, source.length()));
        self.repeat(source.length(), false, |this, index| {
            let mut code = this.hold(this.character_code(&source, index.clone()));
            if ty == Type::Character(1) {
                code = code.clone().less(Expr::index(256)).select(code, Expr::index(b'?'.into()));
            }
            this.store(result.character(index), code);
        });
        result
    }
}
