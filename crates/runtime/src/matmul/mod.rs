//! MATMUL. Large products go to a packed, register-tiled kernel; packing would dominate a small or skinny one.

mod direct;
mod loop_kernel;

use std::ops::{Add, Mul};

use abi::descriptor::{Category, Dimension};

use crate::array::{self, Array};
use crate::scalar::{elements, elements_mut};

trait Element: Copy + Default + Add<Output = Self> + Mul<Output = Self> {
    unsafe fn packed_product(result: Matrix<Self>, left: Matrix<Self>, right: Matrix<Self>);
    unsafe fn tiled_product(result: Matrix<Self>, left: Matrix<Self>, right: Matrix<Self>);
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Complex<T>(T, T);

macro_rules! elements {
    ($real:ty, $kernel:ident) => {
        impl Matrix<$real> {
            /// `self = sign * a * b + kept * self`
            unsafe fn accumulate(self, kept: $real, sign: $real, a: Self, b: Self) {
                matrixmultiply::$kernel(
                    a.rows,
                    a.columns,
                    b.columns,
                    sign,
                    a.base,
                    a.down,
                    a.across,
                    b.base,
                    b.down,
                    b.across,
                    kept,
                    self.base,
                    self.down,
                    self.across,
                );
            }
        }

        impl Element for $real {
            unsafe fn packed_product(result: Matrix<Self>, left: Matrix<Self>, right: Matrix<Self>) {
                result.accumulate(0.0, 1.0, left, right);
            }

            #[inline(always)]
            unsafe fn tiled_product(result: Matrix<Self>, left: Matrix<Self>, right: Matrix<Self>) {
                direct::Product::<$real, 1> { result, left, right }.compute();
            }
        }

        /// Four real products are twice as fast as the crate's complex kernel.
        impl Element for Complex<$real> {
            unsafe fn packed_product(result: Matrix<Self>, left: Matrix<Self>, right: Matrix<Self>) {
                let [[real, imaginary], [a, b], [c, d]] = [result, left, right].map(Matrix::parts);
                real.accumulate(0.0, 1.0, a, c);
                real.accumulate(1.0, -1.0, b, d);
                imaginary.accumulate(0.0, 1.0, a, d);
                imaginary.accumulate(1.0, 1.0, b, c);
            }

            #[inline(always)]
            unsafe fn tiled_product(result: Matrix<Self>, left: Matrix<Self>, right: Matrix<Self>) {
                let [[result, _], [left, _], [right, _]] = [result, left, right].map(Matrix::parts);
                direct::Product::<$real, 2> { result: Matrix { rows: 2 * result.rows, ..result }, left, right }
                    .compute();
            }
        }

        impl Add for Complex<$real> {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Complex(self.0 + other.0, self.1 + other.1)
            }
        }

        impl Mul for Complex<$real> {
            type Output = Self;

            fn mul(self, other: Self) -> Self {
                Complex(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
            }
        }
    };
}

elements!(f32, sgemm);
elements!(f64, dgemm);

/// Strides are in elements.
#[derive(Clone, Copy)]
struct Matrix<T> {
    base: *mut T,
    rows: usize,
    columns: usize,
    down: isize,
    across: isize,
}

impl<T: Element> Matrix<T> {
    /// A vector is one column. If a stride is no whole number of elements, the matrix is a packed copy in `spare`.
    #[inline(always)]
    unsafe fn new(array: Array, spare: &mut Vec<T>) -> Matrix<T> {
        let size = size_of::<T>() as i64;
        let first = array.dimensions()[0];
        let second = array.dimensions().get(1).copied().unwrap_or(Dimension { lower: 1, extent: 1, stride: size });
        let (rows, columns) = (first.extent as usize, second.extent as usize);
        if first.stride % size == 0 && second.stride % size == 0 {
            let (down, across) = ((first.stride / size) as isize, (second.stride / size) as isize);
            return Matrix { base: array.base().cast(), rows, columns, down, across };
        }
        spare.resize(rows * columns, T::default());
        array::pack(spare.as_mut_ptr().cast(), array);
        Matrix { base: spare.as_mut_ptr(), rows, columns, down: 1, across: rows as isize }
    }
}

impl<T> Matrix<T> {
    fn transposed(self) -> Matrix<T> {
        Matrix { base: self.base, rows: self.columns, columns: self.rows, down: self.across, across: self.down }
    }

    #[inline(always)]
    fn at(self, row: usize, column: usize) -> *mut T {
        self.base.wrapping_offset(row as isize * self.down + column as isize * self.across)
    }
}

impl<T> Matrix<Complex<T>> {
    fn parts(self) -> [Matrix<T>; 2] {
        let Matrix { base, rows, columns, down, across } = self;
        [0, 1].map(|part| Matrix {
            base: base.cast::<T>().wrapping_add(part),
            rows,
            columns,
            down: 2 * down,
            across: 2 * across,
        })
    }
}

/// Adds up columns of `left`, four at a time. Columns of `result` and `left` are contiguous.
#[inline(always)]
unsafe fn by_columns<T: Element>(result: Matrix<T>, left: Matrix<T>, right: Matrix<T>) {
    let rows = result.rows as i64;
    let sums = |column| elements_mut(result.at(0, column), rows);
    let term = |inner, column| (elements(left.at(0, inner), rows), *right.at(inner, column));
    (0..result.columns).for_each(|column| sums(column).fill(T::default()));
    let whole = left.columns / 4 * 4;
    for inner in (0..whole).step_by(4) {
        for column in 0..result.columns {
            let ((a, p), (b, q)) = (term(inner, column), term(inner + 1, column));
            let ((c, r), (d, s)) = (term(inner + 2, column), term(inner + 3, column));
            for (row, sum) in sums(column).iter_mut().enumerate() {
                *sum = *sum + ((a[row] * p + b[row] * q) + (c[row] * r + d[row] * s));
            }
        }
    }
    for inner in whole..left.columns {
        for column in 0..result.columns {
            let (values, factor) = term(inner, column);
            sums(column).iter_mut().zip(values).for_each(|(sum, &value)| *sum = *sum + value * factor);
        }
    }
}

/// Rows of `left` and columns of `right` are contiguous.
#[inline(always)]
unsafe fn by_dot_products<T: Element>(result: Matrix<T>, left: Matrix<T>, right: Matrix<T>) {
    const LANES: usize = 16;
    for row in 0..result.rows {
        for column in 0..result.columns {
            let (left_blocks, left_rest) = elements(left.at(row, 0), left.columns as i64).as_chunks::<LANES>();
            let (right_blocks, right_rest) = elements(right.at(0, column), left.columns as i64).as_chunks::<LANES>();
            let mut sums = [T::default(); LANES];
            for (a, b) in left_blocks.iter().zip(right_blocks) {
                for lane in 0..LANES {
                    sums[lane] = sums[lane] + a[lane] * b[lane];
                }
            }
            let total = if left_blocks.is_empty() { T::default() } else { sums.into_iter().fold(T::default(), T::add) };
            *result.at(row, column) = left_rest.iter().zip(right_rest).fold(total, |sum, (&a, &b)| sum + a * b);
        }
    }
}

#[inline(always)]
unsafe fn direct_product<T: Element>(result: Matrix<T>, left: Matrix<T>, right: Matrix<T>) {
    if left.down == 1 && result.down == 1 && result.rows >= 4 {
        return by_columns(result, left, right);
    }
    if left.across == 1 && right.down == 1 {
        return by_dot_products(result, left, right);
    }
    for column in 0..result.columns {
        for row in 0..result.rows {
            let terms = (0..left.columns).map(|inner| *left.at(row, inner) * *right.at(inner, column));
            *result.at(row, column) = terms.fold(T::default(), T::add);
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn direct_product_avx2<T: Element>(result: Matrix<T>, left: Matrix<T>, right: Matrix<T>) {
    direct_product(result, left, right);
}

#[inline(always)]
unsafe fn product<T: Element>(result: Matrix<T>, left: Matrix<T>, right: Matrix<T>) {
    const CACHED_BYTES: usize = 96 << 10;
    let is_cached = left.rows * left.columns * size_of::<T>() <= CACHED_BYTES;
    if is_cached && left.down == 1 && result.down == 1 && result.rows > 1 && direct::is_able() {
        T::tiled_product(result, left, right)
    } else {
        general_product(result, left, right)
    }
}

#[inline(never)]
unsafe fn general_product<T: Element>(result: Matrix<T>, left: Matrix<T>, right: Matrix<T>) {
    const SKINNY: usize = 3;
    const SMALL: usize = 1000;
    if result.rows.min(result.columns) > SKINNY && result.rows * result.columns * left.columns > SMALL {
        return T::packed_product(result, left, right);
    }
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        return direct_product_avx2(result, left, right);
    }
    direct_product(result, left, right);
}

/// The two functions of [`abi::entry::MATMUL_ON_THREADS`].
#[repr(C)]
#[derive(Clone, Copy)]
struct Team {
    size: extern "C" fn() -> i64,
    share: unsafe extern "C" fn(Kernel, *const u8, i64, i64),
}

type Kernel = unsafe extern "C" fn(*const u8, i64, i64, i64);

/// A thread gets a multiple of this many columns, which is enough to go the way that the whole product would.
const GRAIN: usize = 16;

unsafe extern "C" fn some_columns<T: Element>(context: *const u8, start: i64, end: i64, _thread: i64) {
    let [result, left, right] = context.cast::<[Matrix<T>; 3]>().read();
    let first = start as usize * GRAIN;
    let columns = if end as usize == result.columns / GRAIN { result.columns } else { end as usize * GRAIN } - first;
    let [result, right] = [result, right].map(|whole| Matrix { base: whole.at(0, first), columns, ..whole });
    product(result, left, right);
}

#[inline(always)]
unsafe fn shared_product<T: Element>(matrices @ [result, left, right]: [Matrix<T>; 3], team: Option<Team>) {
    const LARGE: usize = 1 << 19;
    let blocks = (result.columns / GRAIN) as i64;
    let is_large =
        blocks > 1 && result.rows * left.columns >= 1 << 10 && result.rows * left.columns * result.columns >= LARGE;
    match team.filter(|_| is_large).map(|team| (team.share, (team.size)().min(blocks))) {
        Some((share, threads @ 2..)) => share(some_columns::<T>, matrices.as_ptr().cast(), blocks, threads),
        _ => product(result, left, right),
    }
}

unsafe fn multiply<T: Element>(result: Array, left: Array, right: Array, team: Option<Team>) {
    let [mut result_copy, mut left_copy, mut right_copy] = [const { Vec::<T>::new() }; 3];
    let c = Matrix::new(result, &mut result_copy);
    let (a, b) = (Matrix::new(left, &mut left_copy), Matrix::new(right, &mut right_copy));
    if left.header().rank == 1 {
        product(c, b.transposed(), a)
    } else {
        shared_product([c, a, b], team)
    }
    if !result_copy.is_empty() {
        array::unpack(result, c.base.cast());
    }
}

unsafe fn multiply_any(result: Array, left: Array, right: Array, team: Option<Team>) {
    match (result.ty().category == Category::Complex, result.ty().kind == 8) {
        (false, false) => multiply::<f32>(result, left, right, team),
        (false, true) => multiply::<f64>(result, left, right, team),
        (true, false) => multiply::<Complex<f32>>(result, left, right, team),
        (true, true) => multiply::<Complex<f64>>(result, left, right, team),
    }
}

entries! {
    fn matmul(result: Array, left: Array, right: Array) {
        multiply_any(result, left, right, None);
    }

    fn matmul_on_threads(result: Array, left: Array, right: Array, size: *const u8, share: *const u8) {
        multiply_any(result, left, right, Some(std::mem::transmute::<[*const u8; 2], Team>([size, share])));
    }
}
