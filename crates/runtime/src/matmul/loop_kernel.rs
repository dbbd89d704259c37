//! The kernel of a matrix product that a program writes as loops. The compiler packs the factors.
//!
//! Unlike MATMUL, it adds the terms of each sum one at a time and in order, so the results are those of the loops.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use abi::entry::{PRODUCT_DEPTH, PRODUCT_PANEL_BYTES};

const ROOM: usize = PRODUCT_DEPTH as usize;

/// Some reals that fill a register.
trait Vector: Copy {
    type Real: Copy + Default;

    unsafe fn splat(value: Self::Real) -> Self;
    unsafe fn plus_product<const FUSES: bool>(self, left: Self, right: Self) -> Self;
}

macro_rules! portable {
    ($($real:ident $lanes:literal),*) => {$(
        impl Vector for [$real; $lanes] {
            type Real = $real;

            #[inline(always)]
            unsafe fn splat(value: $real) -> Self {
                [value; $lanes]
            }

            #[inline(always)]
            unsafe fn plus_product<const FUSES: bool>(self, left: Self, right: Self) -> Self {
                std::array::from_fn(|at| if FUSES { left[at].mul_add(right[at], self[at]) } else { self[at] + left[at] * right[at] })
            }
        }
    )*};
}
portable!(f32 4, f64 2);

macro_rules! wide {
    ($($vector:ident $real:ident $splat:ident $fused:ident $add:ident $multiply:ident;)*) => {$(
        #[cfg(target_arch = "x86_64")]
        impl Vector for $vector {
            type Real = $real;

            #[inline(always)]
            unsafe fn splat(value: $real) -> Self {
                $splat(value)
            }

            #[inline(always)]
            unsafe fn plus_product<const FUSES: bool>(self, left: Self, right: Self) -> Self {
                if FUSES { $fused(left, right, self) } else { $add(self, $multiply(left, right)) }
            }
        }
    )*};
}
wide! {
    __m256 f32 _mm256_set1_ps _mm256_fmadd_ps _mm256_add_ps _mm256_mul_ps;
    __m256d f64 _mm256_set1_pd _mm256_fmadd_pd _mm256_add_pd _mm256_mul_pd;
    __m512 f32 _mm512_set1_ps _mm512_fmadd_ps _mm512_add_ps _mm512_mul_ps;
    __m512d f64 _mm512_set1_pd _mm512_fmadd_pd _mm512_add_pd _mm512_mul_pd;
}

/// As [`abi::entry::PRODUCT_ADD`] describes it.
#[derive(Clone, Copy)]
struct Block {
    sums: *mut u8,
    down: isize,
    across: isize,
    left: *mut u8,
    right: *mut u8,
    rows: usize,
    columns: usize,
    depth: usize,
}

/// Two vectors of rows by `COLUMNS` columns of sums stay in registers.
#[inline(always)]
unsafe fn by_tiles<V: Vector, const COLUMNS: usize, const FUSES: bool>(block: Block) {
    let size = size_of::<V::Real>();
    let (panel, height) = (PRODUCT_PANEL_BYTES as usize / size, size_of::<[V; 2]>() / size);
    let left = |row: usize| block.left.cast::<V::Real>().add(row / panel * panel * ROOM + row % panel);
    let right = |column: usize| block.right.cast::<V::Real>().add(column * ROOM);
    // The rows and columns that fill out the last tile must hold numbers that are quick to multiply.
    for row in block.rows..block.rows.next_multiple_of(height) {
        (0..block.depth).for_each(|step| left(row).add(step * panel).write(Default::default()));
    }
    for column in block.columns..block.columns.next_multiple_of(COLUMNS) {
        right(column).write_bytes(0, block.depth);
    }
    let mut copy = [[V::splat(Default::default()); 2]; COLUMNS];
    let copy = copy.as_mut_ptr().cast::<V::Real>();
    for column in (0..block.columns).step_by(COLUMNS) {
        for row in (0..block.rows).step_by(height) {
            let corner = block.sums.offset(row as isize * block.down + column as isize * block.across);
            let (rows, columns) = (height.min(block.rows - row), COLUMNS.min(block.columns - column));
            if (rows, columns, block.down) == (height, COLUMNS, size as isize) {
                tile::<V, COLUMNS, FUSES>(corner, block.across, left(row), right(column), block.depth);
                continue;
            }
            let pairs = (0..columns).flat_map(|column| (0..rows).map(move |row| (row, column))).map(|(row, column)| {
                let sum = corner.offset(row as isize * block.down + column as isize * block.across);
                (sum.cast::<V::Real>(), copy.add(column * height + row))
            });
            copy.write_bytes(0, COLUMNS * height);
            pairs.clone().for_each(|(sum, copy)| copy.write(sum.read_unaligned()));
            tile::<V, COLUMNS, FUSES>(copy.cast(), size_of::<[V; 2]>() as isize, left(row), right(column), block.depth);
            pairs.for_each(|(sum, copy)| sum.write_unaligned(copy.read()));
        }
    }
}

#[inline(always)]
unsafe fn tile<V: Vector, const COLUMNS: usize, const FUSES: bool>(
    corner: *mut u8,
    across: isize,
    left: *const V::Real,
    right: *const V::Real,
    depth: usize,
) {
    let pair = |start: *const u8| [start.cast::<V>().read_unaligned(), start.cast::<V>().add(1).read_unaligned()];
    let mut sums = [pair(corner); COLUMNS];
    for (column, sums) in sums.iter_mut().enumerate() {
        *sums = pair(corner.offset(column as isize * across));
    }
    for step in 0..depth {
        let [upper, lower] = pair(left.cast::<u8>().add(step * PRODUCT_PANEL_BYTES as usize));
        for (column, sums) in sums.iter_mut().enumerate() {
            let factor = V::splat(*right.add(column * ROOM + step));
            *sums = [sums[0].plus_product::<FUSES>(upper, factor), sums[1].plus_product::<FUSES>(lower, factor)];
        }
    }
    for (column, [upper, lower]) in sums.into_iter().enumerate() {
        let line = corner.offset(column as isize * across).cast::<V>();
        line.write_unaligned(upper);
        line.add(1).write_unaligned(lower);
    }
}

/// Defines the kernel for one width of vector.
macro_rules! kernel {
    ($(#[$feature:meta])* $name:ident: $single:ty, $double:ty, $columns:literal) => {
        $(#[$feature])*
        unsafe fn $name(block: Block, is_double: bool, fuses: bool) {
            match (is_double, fuses) {
                (true, true) => by_tiles::<$double, $columns, true>(block),
                (true, false) => by_tiles::<$double, $columns, false>(block),
                (false, true) => by_tiles::<$single, $columns, true>(block),
                (false, false) => by_tiles::<$single, $columns, false>(block),
            }
        }
    };
}

kernel!(baseline: [f32; 4], [f64; 2], 6);
kernel!(#[cfg(target_arch = "x86_64")] #[target_feature(enable = "avx2,fma")] avx2: __m256, __m256d, 6);
kernel!(#[cfg(target_arch = "x86_64")] #[target_feature(enable = "avx512f")] avx512: __m512, __m512d, 12);

entries! {
    fn product_add(
        sums: *mut u8,
        left: *mut u8,
        right: *mut u8,
        down: i64,
        across: i64,
        rows: i64,
        columns: i64,
        depth: i64,
        size: i64,
        fuses: i64,
    ) {
        let [rows, columns, depth] = [rows, columns, depth].map(|count| count as usize);
        let block = Block { sums, down: down as isize, across: across as isize, left, right, rows, columns, depth };
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512f") {
            return avx512(block, size == 8, fuses != 0);
        } else if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            return avx2(block, size == 8, fuses != 0);
        }
        baseline(block, size == 8, fuses != 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The other kernels differ only in their vectors, and the compiler's tests run the one that the machine picks.
    #[test]
    fn the_portable_kernel_adds_in_order_at_ragged_edges() {
        let (rows, columns, depth, panel) = (19, 7, 5, PRODUCT_PANEL_BYTES as usize / 8);
        let factor = |line: usize, step: usize| 1.0 / (1 + line + 3 * step) as f64;
        let (mut left, mut right) = (vec![f64::NAN; 2 * panel * ROOM], vec![f64::NAN; 12 * ROOM]);
        for step in 0..depth {
            (0..rows).for_each(|row| left[(row / panel * ROOM + step) * panel + row % panel] = factor(row, step));
            (0..columns).for_each(|column| right[column * ROOM + step] = factor(column + 2, step));
        }
        let mut sums = vec![0.1; rows * columns];
        let [to, left, right] = [&mut sums, &mut left, &mut right].map(|it| it.as_mut_ptr().cast());
        let block = Block { sums: to, down: 8, across: 8 * rows as isize, left, right, rows, columns, depth };
        unsafe { baseline(block, true, false) };
        for (at, sum) in sums.into_iter().enumerate() {
            let terms = (0..depth).map(|step| factor(at % rows, step) * factor(at / rows + 2, step));
            assert_eq!(sum, terms.fold(0.1, |sum, term| sum + term));
        }
    }
}
