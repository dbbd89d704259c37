//! How arguments and results are passed. Callers and callees both go by this, which is gfortran's convention wherever
//! no descriptor is involved.
//!
//! The order is: the result's address and length, the arguments, presence flags, lengths, length parameters, the
//! static chain.

use hir::layout::{self, Holding};
use hir::{Attributes, Builtin, Length, Object, Procedure, Type};
use ir::{Conversion, Expr, Place, Ty};

use crate::Lowerer;
use crate::emit::{BYTE, INT};
use crate::view::{View, fits_register, storage_ty};

/// No calling convention looks inside a larger record.
const MAX_CLASSIFIED_RECORD: u64 = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    /// Of the data, of a procedure, or of the address that a scalar pointer or allocatable holds.
    Address,
    Descriptor,
    Value(Ty),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returning {
    /// A subroutine with alternate returns returns the number of the one to take.
    Nothing {
        has_alternates: bool,
    },
    Value(Ty),
    /// Built in place, where C would return it in memory.
    Record,
    /// In storage that the caller provides: an array, a string, or a descriptor.
    Buffer {
        has_length: bool,
    },
}

impl Returning {
    pub fn ty(self) -> Option<Ty> {
        match self {
            Returning::Nothing { has_alternates } => has_alternates.then_some(INT),
            Returning::Value(ty) => Some(ty),
            Returning::Record | Returning::Buffer { .. } => None,
        }
    }
}

pub fn has_assumed_length(object: &Object) -> bool {
    object.ty.is_character() && matches!(object.lengths.first(), Some(Length::Assumed))
}

/// The indices of the assumed length parameters of a pointer or allocatable dummy, which may have no object to hold them.
pub fn hidden_parameters(dummy: &Object) -> impl Iterator<Item = usize> {
    let is_hidden =
        |&index: &usize| dummy.lengths[index] == Length::Assumed && dummy.is_indirect() && dummy.ty.derived().is_some();
    (0..dummy.lengths.len()).filter(is_hidden)
}

impl Lowerer<'_> {
    pub fn passing(&mut self, procedure: &Procedure, dummy: &Object) -> Passing {
        let is_described_for_c = dummy.is_indirect() && dummy.ty != Type::Procedure || has_assumed_length(dummy);
        let is_checked = !dummy.has(Attributes::NO_ARG_CHECK);
        if layout::holding(dummy) == Holding::Descriptor || procedure.is_bind_c && is_described_for_c && is_checked {
            return Passing::Descriptor;
        }
        if !dummy.has(Attributes::VALUE) || dummy.rank() > 0 {
            return Passing::Address;
        }
        // What is not passed in this way, the callee copies.
        match dummy.ty {
            Type::Character(kind) if dummy.constant_length() == Some(1) => Passing::Value(self.character_ty(kind)),
            Type::Derived(id) if !self.traits(dummy.ty).has_allocations && !dummy.has(Attributes::OPTIONAL) => {
                Passing::Value(self.record_ty(id))
            }
            ty if fits_register(ty) => Passing::Value(storage_ty(ty)),
            _ => Passing::Address,
        }
    }

    pub fn has_presence_flag(&mut self, procedure: &Procedure, dummy: &Object) -> bool {
        dummy.has(Attributes::OPTIONAL) && matches!(self.passing(procedure, dummy), Passing::Value(_))
    }

    pub fn has_hidden_length(&self, procedure: &Procedure, dummy: &Object) -> bool {
        let is_string = dummy.ty.is_character() && layout::holding(dummy) != Holding::Descriptor;
        let is_string_function =
            !dummy.is_pointer() && dummy.interface.is_some_and(|it| self.result_length_of(it).is_some());
        !procedure.is_bind_c && !dummy.has(Attributes::NO_ARG_CHECK) && (is_string || is_string_function)
    }

    /// The hidden length that goes with a character function as an argument; 0 where it is not constant.
    pub fn result_length_of(&self, procedure: hir::ProcedureId) -> Option<i64> {
        let result = &self.program.variables[self.program.procedures[procedure].result?].object;
        result.ty.is_character().then(|| result.constant_length().unwrap_or(0))
    }

    pub fn returning(&mut self, procedure: &Procedure) -> Returning {
        let Some(result) = procedure.result else {
            let has_alternates = procedure.dummies.iter().flatten().any(|dummy| *dummy == hir::Dummy::AlternateReturn);
            return Returning::Nothing { has_alternates };
        };
        let result = &self.program.variables[result].object;
        let is_f2c = self.options.f2c && !procedure.is_bind_c && !procedure.is_elemental;
        match (layout::holding(result), result.ty) {
            (Holding::Descriptor, _) => Returning::Buffer { has_length: false },
            (Holding::Address, _) => Returning::Value(Ty::Ptr),
            (Holding::Data, ty) if result.rank() > 0 => Returning::Buffer { has_length: ty.is_character() },
            (Holding::Data, Type::Character(kind)) if procedure.is_bind_c => Returning::Value(self.character_ty(kind)),
            (Holding::Data, Type::Character(_)) => Returning::Buffer { has_length: true },
            (Holding::Data, Type::Derived(id)) if layout::of_type(self.program, id).size > MAX_CLASSIFIED_RECORD => {
                Returning::Record
            }
            (Holding::Data, Type::Derived(id)) => Returning::Value(self.record_ty(id)),
            (Holding::Data, Type::Real(4)) if is_f2c => Returning::Value(Ty::Real(8)),
            (Holding::Data, Type::Complex(_)) if is_f2c => Returning::Buffer { has_length: false },
            (Holding::Data, ty) => Returning::Value(storage_ty(ty)),
        }
    }

    /// One character as a value. The IR's integers are signed, so an unsigned `char` travels as a wider one.
    fn character_ty(&self, kind: hir::Kind) -> Ty {
        if self.options.target.c.zero_extends_char { INT } else { Ty::Int(kind) }
    }

    /// A character, or an object of derived type, as one value of type `ty`.
    pub fn load_whole(&self, view: View, ty: Ty) -> Expr {
        let stored = stored_as(view.ty(), ty);
        self.convert_by(Conversion::Unsigned, ty, Place { ty: stored, ..view.place }.load())
    }

    /// A derived type as one value.
    pub fn record_ty(&mut self, id: hir::TypeId) -> Ty {
        if is_c_pointer(self.program, id) {
            return Ty::Ptr;
        }
        if let Some(&record) = self.types.records.get(&id) {
            return Ty::Record(record);
        }
        let layout = layout::of_type(self.program, id);
        let mut scalars = Vec::new();
        if layout.size <= MAX_CLASSIFIED_RECORD {
            flatten(self.program, id, 0, &mut scalars);
        }
        let record = self.module.records.push(ir::Record { size: layout.size, alignment: layout.alignment, scalars });
        self.types.records.insert(id, record);
        Ty::Record(record)
    }
}

fn is_c_pointer(program: &hir::Program, id: hir::TypeId) -> bool {
    matches!(program.types[id].builtin, Some(Builtin::CPointer | Builtin::CFunctionPointer))
}

/// What an object of type `ty` holds of a value that is passed as `passed`.
pub fn stored_as(ty: Type, passed: Ty) -> Ty {
    if let Type::Character(kind) = ty { Ty::Int(kind) } else { passed }
}

fn flatten(program: &hir::Program, id: hir::TypeId, start: u64, scalars: &mut Vec<(u64, Ty)>) {
    let layout = layout::of_type(program, id);
    for (component, offset) in program.types[id].components.iter().zip(&layout.offsets) {
        let object = &component.object;
        let bytes = start + offset..start + offset + layout::object_size(program, object).unwrap_or(0);
        let ty = match object.ty {
            _ if layout::holding(object) != Holding::Data => Ty::Ptr,
            Type::Derived(inner) if is_c_pointer(program, inner) => Ty::Ptr,
            Type::Derived(inner) => {
                let size = layout::of_type(program, inner).size.max(1);
                bytes.step_by(size as usize).for_each(|offset| flatten(program, inner, offset, scalars));
                continue;
            }
            Type::Complex(kind) => Ty::Real(kind),
            Type::Character(_) => BYTE,
            ty => storage_ty(ty),
        };
        scalars.extend(bytes.step_by(ty.scalar_size() as usize).map(|offset| (offset, ty)));
    }
    let inherited = program.types[id].parent.map_or(0, |parent| program.types[parent].length_parameters.len());
    scalars.extend(layout.parameters[inherited..].iter().map(|offset| (start + offset, ir::INDEX)));
}
