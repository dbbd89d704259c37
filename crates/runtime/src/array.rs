//! Objects of any rank, seen through descriptors.

use std::ptr::{self, NonNull};

use abi::descriptor::{Attribute, Descriptor, Dimension, MAX_RANK};
use abi::type_table::TypeTable;

use crate::memory;
use crate::scalar::{Scalar, Type, elements_mut};

/// The address of a descriptor that generated code or a C caller vouches for.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Array(NonNull<Descriptor>);

impl Array {
    pub fn header<'a>(self) -> &'a mut Descriptor {
        unsafe { &mut *self.0.as_ptr() }
    }

    pub fn dimensions<'a>(self) -> &'a mut [Dimension] {
        unsafe { elements_mut(self.0.as_ptr().add(1).cast(), self.header().rank.into()) }
    }

    pub fn base(self) -> *mut u8 {
        self.header().base
    }

    pub fn ty(self) -> Type {
        Type::new(self.header().type_code, self.header().element_size)
    }

    pub fn is(self, attribute: Attribute) -> bool {
        self.header().attribute == attribute as i8
    }

    pub fn size(self) -> usize {
        self.dimensions().iter().map(|dimension| dimension.extent.max(0) as usize).product()
    }

    /// The object itself, if its rank is 0.
    pub fn scalar(self) -> Scalar {
        unsafe { Scalar::new(self.base(), self.ty()) }
    }

    pub fn runs(self) -> Runs {
        Runs::new(self.base(), self.header().element_size, self.dimensions())
    }

    /// In array element order.
    pub fn elements(self) -> impl Iterator<Item = Scalar> {
        let ty = self.ty();
        self.runs().flat_map(Run::addresses).map(move |address| unsafe { Scalar::new(address, ty) })
    }

    pub fn is_contiguous(self) -> bool {
        let mut expected = self.header().element_size as i64;
        let dense = |dimension: &Dimension| {
            let matches = dimension.extent == 1 || dimension.stride == expected;
            expected *= dimension.extent;
            matches
        };
        self.dimensions().iter().all(dense) || self.dimensions().iter().any(|dimension| dimension.extent == 0)
    }

    pub unsafe fn gather(self, storage: *mut u8) {
        let size = self.header().element_size;
        for (index, run) in self.runs().enumerate() {
            run.gather(size, storage.add(index * run.count * size));
        }
    }

    pub unsafe fn scatter(self, storage: *const u8) {
        let size = self.header().element_size;
        for (index, run) in self.runs().enumerate() {
            run.scatter(size, storage.add(index * run.count * size));
        }
    }

    /// Gives a scalar or a vector new storage from `malloc`.
    pub fn allocate(self, element_size: usize, count: usize) {
        self.header().element_size = element_size;
        self.header().base = memory::allocate(element_size * count);
        if let [dimension] = self.dimensions() {
            *dimension = Dimension { lower: 1, extent: count as i64, stride: element_size as i64 };
        }
    }
}

/// Equally spaced elements.
#[derive(Clone, Copy)]
pub struct Run {
    pub first: *mut u8,
    pub count: usize,
    pub stride: isize,
}

impl Run {
    pub fn addresses(self) -> impl Iterator<Item = *mut u8> {
        (0..self.count as isize).map(move |index| self.first.wrapping_offset(index * self.stride))
    }

    pub unsafe fn gather(self, size: usize, storage: *mut u8) {
        copy_strided(self.first, self.stride, storage, size as isize, self.count, size);
    }

    pub unsafe fn scatter(self, size: usize, storage: *const u8) {
        copy_strided(storage, size as isize, self.first, self.stride, self.count, size);
    }
}

unsafe fn copy_strided(from: *const u8, from_stride: isize, to: *mut u8, to_stride: isize, count: usize, size: usize) {
    // Inlined once for each common size, which turns the copy of an element into a load and a store.
    #[inline(always)]
    unsafe fn copy(from: *const u8, from_stride: isize, to: *mut u8, to_stride: isize, count: usize, size: usize) {
        for index in 0..count as isize {
            ptr::copy_nonoverlapping(from.offset(index * from_stride), to.offset(index * to_stride), size);
        }
    }
    match size {
        _ if from_stride == to_stride => ptr::copy(from, to, count * size),
        4 => copy(from, from_stride, to, to_stride, count, 4),
        8 => copy(from, from_stride, to, to_stride, count, 8),
        16 => copy(from, from_stride, to, to_stride, count, 16),
        _ => copy(from, from_stride, to, to_stride, count, size),
    }
}

/// The elements of an array in order, as the fewest runs that its leading dimensions allow.
pub struct Runs {
    next: Option<Run>,
    outer: smallvec::SmallVec<[(Dimension, i64); MAX_RANK]>,
}

impl Runs {
    pub fn new(base: *mut u8, element_size: usize, mut dimensions: &[Dimension]) -> Runs {
        let empty = dimensions.iter().any(|dimension| dimension.extent <= 0);
        let mut run = Run { first: base, count: 1, stride: element_size as isize };
        while let [dimension, rest @ ..] = dimensions
            && !empty
        {
            if run.count == 1 && dimension.extent > 1 {
                run.stride = dimension.stride as isize;
            } else if dimension.extent > 1 && dimension.stride as isize != run.stride * run.count as isize {
                break;
            }
            run.count *= dimension.extent as usize;
            dimensions = rest;
        }
        Runs { next: (!empty).then_some(run), outer: dimensions.iter().map(|&dimension| (dimension, 0)).collect() }
    }
}

impl Iterator for Runs {
    type Item = Run;

    fn next(&mut self) -> Option<Run> {
        let run = self.next.take()?;
        let mut first = run.first;
        for (dimension, index) in &mut self.outer {
            *index += 1;
            if *index < dimension.extent {
                self.next = Some(Run { first: first.wrapping_offset(dimension.stride as isize), ..run });
                break;
            }
            *index = 0;
            first = first.wrapping_offset(((1 - dimension.extent) * dimension.stride) as isize);
        }
        Some(run)
    }
}

entries! {
    fn is_contiguous(array: Array) -> i32 {
        array.is_contiguous().into()
    }

    fn size(array: Array) -> i64 {
        array.dimensions().iter().map(|dimension| dimension.extent).product()
    }

    fn pack(storage: *mut u8, array: Array) {
        array.gather(storage);
    }

    fn unpack(array: Array, storage: *const u8) {
        array.scatter(storage);
    }

    /// F2018 16.9.16: the same storage units in the same order, and at least one of them.
    fn associated(pointer: Array, target: Option<Array>) -> i32 {
        let same = |(left, right): (&Dimension, &Dimension)| {
            left.extent == right.extent && left.extent != 0 && (left.extent == 1 || left.stride == right.stride)
        };
        let matches = |target: Array| {
            pointer.base() == target.base()
                && pointer.header().element_size == target.header().element_size
                && (pointer.header().element_size != 0 || pointer.ty().kind == 0)
                && pointer.header().rank == target.header().rank
                && pointer.dimensions().iter().zip(target.dimensions().iter()).all(same)
        };
        (!pointer.base().is_null() && target.is_none_or(matches)).into()
    }

    fn for_each_element(array: Array, routine: Option<unsafe extern "C" fn(*mut u8)>) {
        if let Some(routine) = routine
            && !array.base().is_null()
        {
            array.runs().flat_map(Run::addresses).for_each(|element| routine(element));
        }
    }

    fn extends_type(table: *const TypeTable, ancestor: *const TypeTable) -> i32 {
        let mut lineage = std::iter::successors(table.as_ref(), |table| table.parent.as_ref());
        (ancestor.is_null() || lineage.any(|table| ptr::eq(table, ancestor))).into()
    }
}
