//! Lines that start with the `!$omp` sentinel (OpenMP 5.2, 3.1).

use super::{Normalizer, Piece, Written, is_blank};

impl Normalizer<'_, '_> {
    /// Takes in what follows the sentinel.
    pub(super) fn openmp_line(&mut self, line: Piece) {
        if self.fixed { self.fixed_openmp_line(line) } else { self.free_openmp_line(line) }
    }

    /// Under `-fopenmp-simd` alone, the others stay comments. So does a loop with a `scan`, which is no worse without.
    pub(super) fn keeps_openmp_directive(&mut self) -> bool {
        if self.session.options.openmp {
            return true;
        }
        let text: String = String::from_utf8_lossy(self.current()).to_lowercase().split_whitespace().collect();
        if text.starts_with("simd") {
            self.keeps_simd = !text.contains("inscan");
        }
        text.starts_with("declarereduction")
            || self.keeps_simd && ["simd", "endsimd"].iter().any(|it| text.starts_with(it))
    }

    fn free_openmp_line(&mut self, line: Piece) {
        let mut text = line;
        if self.continued.is_some() && self.written != Written::OpenMp {
            return self.session.error(line.span(), "a directive cannot stand inside a continued statement");
        } else if self.continued.take().is_some() {
            text = line.trim_start().after("&").unwrap_or(line);
        } else if !line.bytes.first().is_some_and(|&byte| is_blank(byte)) {
            return self
                .session
                .error(line.span(), "a blank must follow `!$omp`, unless the line continues a directive");
        }
        self.written = Written::OpenMp;
        self.append(text);
        if self.continued.is_none() {
            self.finish_statement(line.span().end);
        }
    }

    fn fixed_openmp_line(&mut self, line: Piece) {
        if line.bytes.first().is_none_or(|&mark| is_blank(mark) || mark == b'0') {
            self.finish_statement(line.origin);
        } else if self.written != Written::OpenMp {
            return self.session.error(line.span(), "this continuation line has no directive to continue");
        }
        self.written = Written::OpenMp;
        self.append(line.skip(1).take(self.fixed_width().unwrap_or(usize::MAX)));
    }
}
