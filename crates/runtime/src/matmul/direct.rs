//! Products whose left factor stays in the cache, so that packing it would cost more than it saves.
//!
//! A complex factor is taken as a real one: the left with twice the rows, and the right with twice the columns.

use std::ops::{Add, Sub};

use super::Matrix;

pub trait Real: Copy + Default + Add<Output = Self> + Sub<Output = Self> {
    const FUSED: fn(Self, Self, Self) -> Self;
}

impl Real for f32 {
    const FUSED: fn(f32, f32, f32) -> f32 = f32::mul_add;
}

impl Real for f64 {
    const FUSED: fn(f64, f64, f64) -> f64 = f64::mul_add;
}

/// `PARTS` reals make one element. Columns of `result` and `left` are contiguous, and rows are counted in reals.
#[derive(Clone, Copy)]
pub struct Product<R, const PARTS: usize> {
    pub result: Matrix<R>,
    pub left: Matrix<R>,
    pub right: Matrix<R>,
}

impl<R: Real, const PARTS: usize> Product<R, PARTS> {
    /// The sums of `HEIGHT` rows by `WIDTH` columns stay in registers.
    #[inline(always)]
    unsafe fn tile<const HEIGHT: usize, const WIDTH: usize>(&self, row: usize, column: usize) {
        let mut sums = [[[R::default(); HEIGHT]; PARTS]; WIDTH];
        for inner in 0..self.left.columns {
            let values = self.left.at(0, inner).add(row).cast::<[R; HEIGHT]>().read_unaligned();
            for (at, sums) in sums.iter_mut().enumerate() {
                for (part, sums) in sums.iter_mut().enumerate() {
                    let factor = *self.right.at(inner, column + at).add(part);
                    for lane in 0..HEIGHT {
                        sums[lane] = R::FUSED(values[lane], factor, sums[lane]);
                    }
                }
            }
        }
        for (at, sums) in sums.iter().enumerate() {
            let mut line = sums[0];
            if let [_, by_imaginary] = &sums[..] {
                for lane in (0..HEIGHT).step_by(2) {
                    line[lane] = line[lane] - by_imaginary[lane + 1];
                    line[lane + 1] = line[lane + 1] + by_imaginary[lane];
                }
            }
            self.result.at(0, column + at).add(row).cast::<[R; HEIGHT]>().write_unaligned(line);
        }
    }

    /// The last tile of each column and row moves back to fit, and stores some sums a second time.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
    unsafe fn tiles<const HEIGHT: usize, const WIDTH: usize>(&self) {
        let (rows, columns) = (self.result.rows, self.result.columns);
        for column in (0..columns).step_by(WIDTH) {
            for row in (0..rows).step_by(HEIGHT) {
                self.tile::<HEIGHT, WIDTH>(row.min(rows - HEIGHT), column.min(columns - WIDTH));
            }
        }
    }

    #[inline(always)]
    unsafe fn rows_of<const HEIGHT: usize>(&self) {
        match (self.result.columns, PARTS) {
            (4.., 1) => self.tiles::<HEIGHT, 4>(),
            (3, 1) => self.tiles::<HEIGHT, 3>(),
            (2.., _) => self.tiles::<HEIGHT, 2>(),
            _ => self.tiles::<HEIGHT, 1>(),
        }
    }

    /// There are at least two rows of reals, and the processor [`is_able`].
    #[inline(always)]
    pub unsafe fn compute(&self) {
        match self.result.rows {
            16.. if size_of::<R>() == 4 => self.rows_of::<16>(),
            8.. => self.rows_of::<8>(),
            4.. => self.rows_of::<4>(),
            _ => self.rows_of::<2>(),
        }
    }
}

/// Whether the processor has fused multiply-adds.
pub fn is_able() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    true
}
