//! The functions of `ISO_Fortran_binding.h` (F2018 18.5.5).

use std::ffi::c_int;
use std::ptr;

use abi::descriptor::{Attribute, Category, Descriptor, Dimension, MAX_RANK, VERSION};

use crate::array::Array;
use crate::scalar::{Type, elements};

const SUCCESS: c_int = 0;
const BASE_ADDRESS_NULL: c_int = 2;
const BASE_ADDRESS_NOT_NULL: c_int = 3;
const INVALID_ELEMENT_LENGTH: c_int = 4;
const INVALID_RANK: c_int = 5;
const INVALID_TYPE: c_int = 6;
const INVALID_ATTRIBUTE: c_int = 7;
const INVALID_EXTENT: c_int = 8;
const INVALID_STRIDE: c_int = 9;
const INVALID_DESCRIPTOR: c_int = 10;
const ALLOCATION_FAILED: c_int = 11;
const OUT_OF_BOUNDS: c_int = 12;

macro_rules! require {
    ($($condition:expr => $code:expr),* $(,)?) => {
        $(if !$condition {
            return $code;
        })*
    };
}

fn contains(dimension: &Dimension, subscript: i64) -> bool {
    subscript >= dimension.lower && (dimension.extent == -1 || subscript < dimension.lower + dimension.extent)
}

/// Returns the size in bytes.
fn lay_out(array: Array, lower_and_extent: impl Fn(usize) -> (i64, i64)) -> i64 {
    let mut stride = array.header().element_size as i64;
    for (index, dimension) in array.dimensions().iter_mut().enumerate() {
        let (lower, extent) = lower_and_extent(index);
        *dimension = Dimension { lower, extent, stride };
        stride = stride.saturating_mul(extent);
    }
    stride
}

/// Under `-fcheck=bounds`, tells of a misuse and returns true.
fn refuses(message: impl FnOnce() -> String) -> bool {
    let is_checking = crate::program::options().checks_bounds;
    if is_checking {
        crate::program::warn_at("", &message());
    }
    is_checking
}

#[unsafe(export_name = "CFI_address")]
unsafe extern "C" fn address(array: Option<Array>, subscripts: *const i64) -> *mut u8 {
    let Some(array) = array.filter(|array| !array.base().is_null()) else { return ptr::null_mut() };
    let mut address = array.base();
    let subscripts = elements(subscripts, array.header().rank.into());
    for (index, (dimension, &subscript)) in array.dimensions().iter().zip(subscripts).enumerate() {
        let (lower, upper) = (dimension.lower, dimension.lower + dimension.extent - 1);
        if (subscript < lower || subscript > upper && dimension.extent >= 0)
            && refuses(|| {
                format!("CFI_address: subscripts[{index}] is out of bounds: {subscript} is not in {lower}:{upper}")
            })
        {
            return ptr::null_mut();
        }
        address = address.wrapping_offset(((subscript - dimension.lower) * dimension.stride) as isize);
    }
    address
}

#[unsafe(export_name = "CFI_allocate")]
unsafe extern "C" fn allocate(array: Option<Array>, lower: *const i64, upper: *const i64, length: usize) -> c_int {
    let Some(array) = array else { return INVALID_DESCRIPTOR };
    require! {
        !array.is(Attribute::Other) => INVALID_ATTRIBUTE,
        array.base().is_null() => BASE_ADDRESS_NOT_NULL,
        array.header().rank == 0 || !(lower.is_null() || upper.is_null()) => INVALID_EXTENT,
    }
    if array.ty().category == Category::Character {
        array.header().element_size = length;
    }
    let bytes = lay_out(array, |index| (*lower.add(index), (*upper.add(index) - *lower.add(index) + 1).max(0)));
    array.header().base = libc::malloc(bytes.max(1) as usize).cast();
    if array.base().is_null() { ALLOCATION_FAILED } else { SUCCESS }
}

#[unsafe(export_name = "CFI_deallocate")]
unsafe extern "C" fn deallocate(array: Option<Array>) -> c_int {
    let Some(array) = array else { return INVALID_DESCRIPTOR };
    require! {
        !array.base().is_null() => BASE_ADDRESS_NULL,
        !array.is(Attribute::Other) => INVALID_ATTRIBUTE,
    }
    libc::free(std::mem::take(&mut array.header().base).cast());
    SUCCESS
}

#[unsafe(export_name = "CFI_establish")]
unsafe extern "C" fn establish(
    array: Option<Array>,
    base: *mut u8,
    attribute: i8,
    type_code: i16,
    length: usize,
    rank: i8,
    extents: *const i64,
) -> c_int {
    let Some(array) = array else { return INVALID_DESCRIPTOR };
    let ty = Type::new(type_code, length);
    let real_size = if ty.kind == 10 { 16 } else { ty.kind.into() };
    let element_size = match ty.category {
        Category::Integer | Category::Unsigned | Category::Logical | Category::Real => real_size,
        Category::Complex => 2 * real_size,
        Category::CPointer | Category::CFunctionPointer => size_of::<usize>(),
        Category::Character | Category::Struct | Category::Other => length,
    };
    let shaped = !base.is_null() && rank > 0;
    require! {
        (0..=MAX_RANK as i8).contains(&rank) => INVALID_RANK,
        (0..=Attribute::Other as i8).contains(&attribute) => INVALID_ATTRIBUTE,
        base.is_null() || attribute != Attribute::Allocatable as i8 => BASE_ADDRESS_NOT_NULL,
        ty.category != Category::Other || type_code == Category::Other as i16 => INVALID_TYPE,
        element_size as isize > 0 => INVALID_ELEMENT_LENGTH,
        !shaped || (!extents.is_null() && elements(extents, rank.into()).iter().all(|&extent| extent >= 0))
            => INVALID_EXTENT,
    }
    *array.header() = Descriptor { base, element_size, version: VERSION, rank, attribute, type_code };
    if shaped {
        lay_out(array, |index| (0, *extents.add(index)));
    }
    SUCCESS
}

#[unsafe(export_name = "CFI_is_contiguous")]
unsafe extern "C" fn is_contiguous(array: Option<Array>) -> c_int {
    array.is_some_and(|array| !array.base().is_null() && array.is_contiguous()).into()
}

#[unsafe(export_name = "CFI_section")]
unsafe extern "C" fn section(
    result: Option<Array>,
    source: Option<Array>,
    lower: *const i64,
    upper: *const i64,
    strides: *const i64,
) -> c_int {
    let (Some(result), Some(source)) = (result, source) else { return INVALID_DESCRIPTOR };
    require! {
        !source.base().is_null() => BASE_ADDRESS_NULL,
        !result.is(Attribute::Allocatable) => INVALID_ATTRIBUTE,
        source.header().rank > 0 => INVALID_RANK,
        result.header().element_size == source.header().element_size => INVALID_ELEMENT_LENGTH,
        result.header().type_code == source.header().type_code => INVALID_TYPE,
    }
    let (mut base, mut kept) = (source.base(), Vec::new());
    for (index, dimension) in source.dimensions().iter().enumerate() {
        let given = |values: *const i64, default| if values.is_null() { default } else { *values.add(index) };
        require!(dimension.extent >= 0 || !upper.is_null() => INVALID_EXTENT);
        let (first, last) = (given(lower, dimension.lower), given(upper, dimension.lower + dimension.extent - 1));
        let step = given(strides, 1);
        require!(step != 0 || first == last => INVALID_STRIDE);
        let extent = if step == 0 { 1 } else { ((last - first + step) / step).max(0) };
        let inside = contains(dimension, first) && contains(dimension, first + (extent - 1) * step);
        require!(extent == 0 || inside => OUT_OF_BOUNDS);
        base = base.wrapping_offset(((first - dimension.lower) * dimension.stride) as isize);
        if step != 0 {
            kept.push(Dimension { lower: 0, extent, stride: step * dimension.stride });
        }
    }
    require!(kept.len() == result.dimensions().len() => INVALID_RANK);
    result.dimensions().copy_from_slice(&kept);
    result.header().base = base;
    SUCCESS
}

#[unsafe(export_name = "CFI_select_part")]
unsafe extern "C" fn select_part(result: Option<Array>, source: Option<Array>, offset: usize, length: usize) -> c_int {
    let (Some(result), Some(source)) = (result, source) else { return INVALID_DESCRIPTOR };
    let size = if result.ty().category == Category::Character { length } else { result.ty().size };
    require! {
        !result.is(Attribute::Allocatable) => INVALID_ATTRIBUTE,
        !source.base().is_null() => BASE_ADDRESS_NULL,
        result.header().rank == source.header().rank => INVALID_RANK,
        source.dimensions().iter().all(|dimension| dimension.extent >= 0) => INVALID_DESCRIPTOR,
        offset < source.ty().size && size <= source.ty().size - offset => OUT_OF_BOUNDS,
    }
    result.header().element_size = size;
    result.header().base = source.base().add(offset);
    for index in 0..source.dimensions().len() {
        result.dimensions()[index] = source.dimensions()[index];
    }
    SUCCESS
}

#[unsafe(export_name = "CFI_setpointer")]
unsafe extern "C" fn set_pointer(result: Option<Array>, source: Option<Array>, lower: *const i64) -> c_int {
    let Some(result) = result else { return INVALID_DESCRIPTOR };
    if !result.is(Attribute::Pointer) {
        refuses(|| "CFI_setpointer: Result shall be the address of a C descriptor for a Fortran pointer.".into());
        return INVALID_ATTRIBUTE;
    }
    let Some(source) = source else {
        result.header().base = ptr::null_mut();
        return SUCCESS;
    };
    require! {
        result.header().element_size == source.header().element_size => INVALID_ELEMENT_LENGTH,
        result.header().rank == source.header().rank => INVALID_RANK,
        result.header().type_code == source.header().type_code => INVALID_TYPE,
        !source.base().is_null() || source.is(Attribute::Pointer) => BASE_ADDRESS_NULL,
        source.base().is_null() || source.dimensions().iter().all(|it| it.extent >= 0) => INVALID_EXTENT,
    }
    result.header().base = source.base();
    for index in 0..source.dimensions().len() {
        let dimension = source.dimensions()[index];
        let lower = if lower.is_null() { dimension.lower } else { *lower.add(index) };
        result.dimensions()[index] = Dimension { lower, ..dimension };
    }
    SUCCESS
}
