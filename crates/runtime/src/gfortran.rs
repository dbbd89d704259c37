//! Converts between our descriptors and those of gfortran 8 and later.

use std::sync::Mutex;
use std::{ptr, slice};

use abi::descriptor::{self, Attribute, Category, Dimension};

use crate::array::Array;
use crate::{memory, program};

#[repr(C)]
pub struct Header {
    base: *mut u8,
    /// Added to the sum of each subscript times its stride, it gives an element's place.
    offset: i64,
    element_size: usize,
    version: i32,
    rank: i8,
    category: i8,
    attribute: i16,
    /// The bytes that a stride of 1 stands for. Only a pointer may have other than its element size.
    span: i64,
}

#[repr(C)]
struct Triplet {
    stride: i64,
    lower: i64,
    upper: i64,
}

const _: () = assert!((size_of::<Header>() + size_of::<Triplet>()) as u64 == abi::entry::gfortran_descriptor_size(1));

unsafe fn triplets<'a>(header: *mut Header, ours: Array) -> &'a mut [Triplet] {
    slice::from_raw_parts_mut(header.add(1).cast(), ours.dimensions().len())
}

fn category(array: Array) -> i8 {
    match array.ty().category {
        Category::Integer => 1,
        Category::Logical => 2,
        Category::Real => 3,
        Category::Complex => 4,
        Category::Struct | Category::CPointer | Category::CFunctionPointer => 5,
        Category::Character => 6,
        Category::Unsigned | Category::Other => 11,
    }
}

fn common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { common_divisor(b, a % b) }
}

/// gfortran counts strides in elements, so what is not a pointer is packed if its strides are not whole ones.
unsafe fn describe(theirs: *mut Header, ours: Array) {
    let (size, rank) = (ours.header().element_size, ours.header().rank);
    let strides = ours.dimensions().iter().filter(|dimension| dimension.extent > 1 && !ours.base().is_null());
    let unit = strides.fold(size as i64, |unit, dimension| common_divisor(unit, dimension.stride));
    let packs = unit != size as i64 && ours.is(Attribute::Other);
    let (mut base, span) = (ours.base(), if packs { size as i64 } else { unit });
    if packs {
        base = memory::allocate(size * ours.size());
        ours.gather(base);
    }
    let (mut offset, mut dense) = (0i64, 1i64);
    for (triplet, &Dimension { lower, extent, stride }) in triplets(theirs, ours).iter_mut().zip(&*ours.dimensions()) {
        let stride = if packs || extent <= 1 || span == 0 { dense } else { stride / span };
        *triplet = Triplet { stride, lower, upper: lower.wrapping_add(extent - 1) };
        offset = offset.wrapping_sub(lower.wrapping_mul(stride));
        dense = dense.wrapping_mul(extent.max(1));
    }
    *theirs =
        Header { base, offset, element_size: size, version: 0, rank, category: category(ours), attribute: 0, span };
}

/// Makes our pointer or allocatable, whose header is complete, lead where theirs does.
unsafe fn adopt(ours: Array, theirs: *mut Header) {
    ours.header().base = (*theirs).base;
    if ours.base().is_null() {
        return;
    }
    let span = if ours.is(Attribute::Pointer) { (*theirs).span } else { ours.header().element_size as i64 };
    for (dimension, &Triplet { stride, lower, upper }) in ours.dimensions().iter_mut().zip(&*triplets(theirs, ours)) {
        *dimension = Dimension { lower, extent: (upper - lower + 1).max(0), stride: stride * span };
    }
}

fn leads_to_the_same(a: Array, b: Array) -> bool {
    let fields = |dimension: &Dimension| (dimension.lower, dimension.extent, dimension.stride);
    a.base() == b.base()
        && (a.base().is_null() || a.dimensions().iter().map(fields).eq(b.dimensions().iter().map(fields)))
}

entries! {
    fn to_gfortran(theirs: *mut Header, ours: Option<Array>) -> *mut Header {
        let Some(ours) = ours else { return ptr::null_mut() };
        describe(theirs, ours);
        theirs
    }

    fn from_gfortran(ours: Option<Array>, theirs: *mut Header, is_written: i32) {
        let Some(ours) = ours else { return };
        if !ours.is(Attribute::Other) {
            adopt(ours, theirs);
        } else if (*theirs).base != ours.base() {
            if is_written != 0 {
                ours.scatter((*theirs).base);
            }
            libc::free((*theirs).base.cast());
        }
    }

    fn mirror_gfortran(mirror: Array, agreed: Array, theirs: *mut Header) {
        static LOCK: Mutex<()> = Mutex::new(());
        let _guard = program::lock(&LOCK);
        if leads_to_the_same(mirror, agreed) {
            adopt(mirror, theirs);
        } else {
            describe(theirs, mirror);
        }
        let bytes = descriptor::dimension(mirror.dimensions().len()) as usize;
        ptr::copy_nonoverlapping(ptr::from_mut(mirror.header()).cast::<u8>(), ptr::from_mut(agreed.header()).cast(), bytes);
    }
}
