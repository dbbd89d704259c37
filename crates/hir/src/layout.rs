//! Sizes, alignments and offsets. They are C's, wherever C has the type.
//!
//! An object with length parameters holds their values, and holds each component that depends on them as it would an
//! allocatable one. So every type has a constant size.

use abi::descriptor::{self, Category};

use crate::*;

const POINTER: u64 = 8;

#[derive(Clone, Debug)]
pub struct Layout {
    pub size: u64,
    pub alignment: u64,
    /// One for each component.
    pub offsets: Vec<u64>,
    /// Where each length parameter is, as an integer(8).
    pub parameters: Vec<u64>,
}

/// What the storage of a variable or component holds, and what is passed for a dummy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holding {
    Data,
    Address,
    Descriptor,
}

pub fn holding(object: &Object) -> Holding {
    if object.has(Attributes::NO_ARG_CHECK) {
        return Holding::Data;
    }
    let has_own_shape = matches!(object.shape, ArraySpec::AssumedShape(_) | ArraySpec::AssumedRank);
    if has_own_shape || object.ty.is_polymorphic() || is_automatic_component(object) {
        Holding::Descriptor
    } else if !object.is_indirect() {
        Holding::Data
    } else if object.rank() > 0 || object.coshape.rank() > 0 || has_deferred_length(object) {
        Holding::Descriptor
    } else {
        Holding::Address
    }
}

pub fn has_deferred_length(object: &Object) -> bool {
    object.ty.is_character() && matches!(object.lengths.first(), Some(Length::Deferred))
}

/// Whether this is a component whose size depends on a length parameter.
pub fn is_automatic_component(object: &Object) -> bool {
    let mut found = false;
    let mut look = |expr: &Expr| found |= expr.depends_on_parameters();
    if let ArraySpec::Explicit(bounds) = &object.shape {
        bounds.iter().flat_map(|bounds| [&bounds.lower, &bounds.upper]).for_each(&mut look);
    }
    if let (Type::Character(_), Some(Length::Specified(length))) = (object.ty, object.lengths.first()) {
        look(length);
    }
    found && !object.is_indirect()
}

/// Where the cobounds start in a descriptor: after the addendum, one dimension for each.
pub fn descriptor_cobounds(ty: Type, rank: usize) -> u64 {
    let has_addendum = ty.is_polymorphic() || ty.derived().is_some();
    descriptor::addendum(rank) + if has_addendum { POINTER } else { 0 }
}

pub fn descriptor_size(object: &Object) -> u64 {
    let rank = if object.shape == ArraySpec::AssumedRank { descriptor::MAX_RANK } else { object.rank() };
    descriptor_cobounds(object.ty, rank) + object.coshape.rank() as u64 * descriptor::DIMENSION_SIZE
}

/// Bytes in the address or descriptor that stands for a pointer, an allocatable or an automatic component.
pub fn holder_size(object: &Object) -> u64 {
    if holding(object) == Holding::Descriptor { descriptor_size(object) } else { POINTER }
}

/// The type code of a descriptor, going by the declared type.
pub fn type_code(program: &Program, ty: Type) -> i16 {
    let category = match ty {
        Type::Integer(_) => Category::Integer,
        Type::Unsigned(_) => Category::Unsigned,
        Type::Real(_) => Category::Real,
        Type::Complex(_) => Category::Complex,
        Type::Logical(_) => Category::Logical,
        Type::Character(_) => Category::Character,
        Type::Derived(id) | Type::Class(id) => match program.types[id].builtin {
            Some(Builtin::CPointer) => Category::CPointer,
            Some(Builtin::CFunctionPointer) => Category::CFunctionPointer,
            _ => Category::Struct,
        },
        Type::Procedure => Category::CFunctionPointer,
        Type::Unlimited | Type::Assumed => Category::Other,
    };
    descriptor::type_code(category, ty.kind().unwrap_or(0))
}

/// Bytes in one element of the declared type. `length` counts for a character type alone.
pub fn element_size(program: &Program, ty: Type, length: i64) -> u64 {
    match ty {
        Type::Integer(_) | Type::Unsigned(_) | Type::Logical(_) | Type::Real(_) | Type::Procedure => {
            alignment(program, ty)
        }
        Type::Complex(_) => 2 * alignment(program, ty),
        Type::Character(kind) => u64::from(kind).saturating_mul(length.max(0) as u64),
        Type::Derived(id) | Type::Class(id) => of_type(program, id).size,
        Type::Unlimited | Type::Assumed => 0,
    }
}

/// Bytes in one element of a value, unless that depends on its dynamic type or on a length that is not constant.
pub fn known_element_size(program: &Program, value: &Expr) -> Option<u64> {
    let length = match value.ty {
        Type::Character(_) => value.length?,
        Type::Derived(id) if program.types[id].length_parameters.is_empty() => 0,
        ty => ty.kind().map(|_| 0)?,
    };
    Some(element_size(program, value.ty, length))
}

pub fn alignment(program: &Program, ty: Type) -> u64 {
    match ty {
        Type::Real(10) | Type::Complex(10) | Type::Unlimited | Type::Assumed => 16,
        Type::Integer(kind) | Type::Unsigned(kind) | Type::Logical(kind) | Type::Character(kind) => kind.into(),
        Type::Real(kind) | Type::Complex(kind) => kind.into(),
        Type::Derived(id) | Type::Class(id) => of_type(program, id).alignment,
        Type::Procedure => POINTER,
    }
}

/// Bytes that the object's storage takes, if that is constant. It saturates.
pub fn object_size(program: &Program, object: &Object) -> Option<u64> {
    match holding(object) {
        Holding::Address | Holding::Descriptor => Some(holder_size(object)),
        Holding::Data => {
            let length = if object.ty.is_character() { object.constant_length()? } else { 0 };
            let element = element_size(program, object.ty, length);
            let bounds = object.shape.constant_bounds()?;
            Some(bounds.iter().fold(element, |size, &(_, extent)| size.saturating_mul(extent as u64)))
        }
    }
}

pub fn object_alignment(program: &Program, object: &Object) -> u64 {
    if holding(object) == Holding::Data { alignment(program, object.ty) } else { POINTER }
}

/// The result is kept, so the type has to be complete.
pub fn of_type(program: &Program, id: TypeId) -> &Layout {
    let ty = &program.types[id];
    ty.layout.get_or_init(|| {
        let parameters = ty.parent.map(|parent| of_type(program, parent).parameters.clone()).unwrap_or_default();
        let mut layout = Layout { size: 0, alignment: 1, offsets: Vec::new(), parameters };
        for component in &ty.components {
            let size = object_size(program, &component.object).unwrap_or(0);
            let offset = layout.place(size, object_alignment(program, &component.object), ty.is_union);
            layout.offsets.push(offset);
        }
        while layout.parameters.len() < ty.length_parameters.len() {
            let offset = layout.place(8, 8, false);
            layout.parameters.push(offset);
        }
        layout.size = layout.size.checked_next_multiple_of(layout.alignment).unwrap_or(u64::MAX);
        layout
    })
}

impl Layout {
    fn place(&mut self, size: u64, alignment: u64, overlays: bool) -> u64 {
        let offset = if overlays { 0 } else { self.size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX) };
        self.size = self.size.max(offset.saturating_add(size));
        self.alignment = self.alignment.max(alignment);
        offset
    }
}
