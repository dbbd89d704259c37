//! The kernel of a matrix product that a program writes as loops. The compiler packs the factors.
//!
//! Unlike MATMUL, it adds the terms of each sum one at a time and in order, so the results are those of the loops.

use std::ops::{Add, Mul};

use abi::entry::{PRODUCT_DEPTH, PRODUCT_PANEL_BYTES};

const ROOM: usize = PRODUCT_DEPTH as usize;

trait Real: Copy + Default + Add<Output = Self> + Mul<Output = Self> {
    fn fused(self, factor: Self, sum: Self) -> Self;
}

impl Real for f32 {
    #[inline(always)]
    fn fused(self, factor: f32, sum: f32) -> f32 {
        self.mul_add(factor, sum)
    }
}

impl Real for f64 {
    #[inline(always)]
    fn fused(self, factor: f64, sum: f64) -> f64 {
        self.mul_add(factor, sum)
    }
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

/// Two vectors of `LANES` rows by `COLUMNS` columns of sums stay in registers.
#[inline(always)]
unsafe fn by_tiles<T: Real, const LANES: usize, const COLUMNS: usize, const FUSES: bool>(block: Block) {
    let (panel, height) = (PRODUCT_PANEL_BYTES as usize / size_of::<T>(), 2 * LANES);
    let left = |row: usize| block.left.cast::<T>().add(row / panel * panel * ROOM + row % panel);
    let right = |column: usize| block.right.cast::<T>().add(column * ROOM);
    // The rows and columns that fill out the last tile must hold numbers that are quick to multiply.
    for row in block.rows..block.rows.next_multiple_of(height) {
        (0..block.depth).for_each(|step| left(row).add(step * panel).write(T::default()));
    }
    for column in block.columns..block.columns.next_multiple_of(COLUMNS) {
        right(column).write_bytes(0, block.depth);
    }
    for column in (0..block.columns).step_by(COLUMNS) {
        let width = COLUMNS.min(block.columns - column);
        let factors = right(column);
        for row in (0..block.rows).step_by(height) {
            let corner = block.sums.offset(row as isize * block.down + column as isize * block.across);
            let rows = height.min(block.rows - row);
            if (rows, width, block.down) == (height, COLUMNS, size_of::<T>() as isize) {
                tile::<T, LANES, COLUMNS, FUSES>(corner, block.across, left(row), factors, block.depth);
                continue;
            }
            let mut copy = [[[T::default(); LANES]; 2]; COLUMNS];
            let sum = |row: usize, at: usize| {
                corner.offset(row as isize * block.down + at as isize * block.across).cast::<T>()
            };
            for (at, line) in copy[..width].iter_mut().enumerate() {
                line.as_flattened_mut()[..rows]
                    .iter_mut()
                    .enumerate()
                    .for_each(|(row, it)| *it = sum(row, at).read_unaligned());
            }
            let across = (height * size_of::<T>()) as isize;
            tile::<T, LANES, COLUMNS, FUSES>(copy.as_mut_ptr().cast(), across, left(row), factors, block.depth);
            for (at, line) in copy[..width].iter().enumerate() {
                line.as_flattened()[..rows].iter().enumerate().for_each(|(row, &it)| sum(row, at).write_unaligned(it));
            }
        }
    }
}

#[inline(always)]
unsafe fn tile<T: Real, const LANES: usize, const COLUMNS: usize, const FUSES: bool>(
    corner: *mut u8,
    across: isize,
    left: *const T,
    right: *const T,
    depth: usize,
) {
    let line = |column: usize| corner.offset(column as isize * across).cast::<[[T; LANES]; 2]>();
    let mut sums = [[[T::default(); LANES]; 2]; COLUMNS];
    for (column, sums) in sums.iter_mut().enumerate() {
        *sums = line(column).read_unaligned();
    }
    for step in 0..depth {
        let values = left.byte_add(step * PRODUCT_PANEL_BYTES as usize).cast::<[[T; LANES]; 2]>().read();
        for column in 0..COLUMNS {
            let factor = *right.add(column * ROOM + step);
            for vector in 0..2 {
                for lane in 0..LANES {
                    let (value, sum) = (values[vector][lane], &mut sums[column][vector][lane]);
                    *sum = if FUSES { value.fused(factor, *sum) } else { *sum + value * factor };
                }
            }
        }
    }
    for (column, sums) in sums.into_iter().enumerate() {
        line(column).write_unaligned(sums);
    }
}

/// Defines the kernel for vectors that hold this many real(8) values.
macro_rules! kernel {
    ($(#[$feature:meta])* $name:ident, $lanes:literal, $columns:literal) => {
        $(#[$feature])*
        unsafe fn $name(block: Block, is_double: bool, fuses: bool) {
            match (is_double, fuses) {
                (true, true) => by_tiles::<f64, $lanes, $columns, true>(block),
                (true, false) => by_tiles::<f64, $lanes, $columns, false>(block),
                (false, true) => by_tiles::<f32, { 2 * $lanes }, $columns, true>(block),
                (false, false) => by_tiles::<f32, { 2 * $lanes }, $columns, false>(block),
            }
        }
    };
}

kernel!(baseline, 2, 4);
kernel!(
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    avx2,
    4,
    6
);
kernel!(
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f")]
    avx512,
    8,
    12
);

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
