//! RISC-V 64 Linux (the psABI's LP64D convention).

use crate::*;

pub static LINUX: Target = Target {
    name: "riscv64-linux-gnu",
    triple: "riscv64-unknown-linux-gnu",
    toolchain_package: "gcc-riscv64-linux-gnu",
    runtime_triple: Some("riscv64gc-unknown-linux-gnu"),
    machine: &Machine {
        backend: Backend::RiscV,
        baseline: "rv64gc",
        processor,
        switches: &[],
        real_constraint: 'f',
        has_traps: false,
        has_underflow_control: false,
    },
    classify,
    real_kinds: IEEE_KINDS,
    c: CTypes { zero_extends_char: true, ..LP64 },
    quad_suffix: "f128",
    vector_libraries: &[],
};

fn processor(name: &str) -> Option<Processor<'_>> {
    let features: &[&str] = match name {
        "rv64gc" | "rv64imafdc" => &["m", "a", "f", "d", "c"],
        "rv64gcv" | "rv64imafdcv" => &["m", "a", "f", "d", "c", "v"],
        _ => return None,
    };
    Some(Processor { name: "generic-rv64", features })
}

fn classify(arguments: &[Type], result: Option<&Type>) -> Convention {
    let result = result.map(|ty| match (Free { integers: 2, reals: 2 }).take(ty) {
        Passing::Indirect => Passing::Memory,
        passing => passing,
    });
    let mut free = Free { integers: if result == Some(Passing::Memory) { 7 } else { 8 }, reals: 8 };
    Convention { arguments: arguments.iter().map(|ty| free.take(ty)).collect(), result }
}

/// How many registers are left.
struct Free {
    integers: u64,
    reals: u64,
}

impl Free {
    fn take(&mut self, ty: &Type) -> Passing {
        let fitting = hardware_demand(ty).filter(|&(integers, reals)| integers <= self.integers && reals <= self.reals);
        let words = if ty.size() > 16 { 1 } else { ty.size().div_ceil(8) };
        let (integers, reals) = fitting.unwrap_or((words, 0));
        self.integers = self.integers.saturating_sub(integers);
        self.reals -= reals;
        match ty {
            Type::Scalar(scalar) => Passing::Direct(Extension::up_to(4, *scalar)),
            _ if fitting.is_some() => ty.separately(),
            _ if ty.size() > 16 => Passing::Indirect,
            _ => ty.in_integer_registers(),
        }
    }
}

/// The integer and floating-point registers that it takes, if the hardware floating-point convention applies.
fn hardware_demand(ty: &Type) -> Option<(u64, u64)> {
    use Scalar::{Bool, Int, Real};
    match ty.scalars()[..] {
        [(_, Real(..=8))] => Some((0, 1)),
        [(_, Real(..=8)), (_, Real(..=8))] => Some((0, 2)),
        [(_, Real(..=8)), (_, Bool | Int(..=8))] | [(_, Bool | Int(..=8)), (_, Real(..=8))] => Some((1, 1)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complex_that_does_not_fit_moves_to_integer_registers() {
        let mut arguments = vec![Type::Scalar(Scalar::Real(8)); 7];
        arguments.push(Type::Complex(8));
        assert_eq!(classify(&arguments, None).arguments[7], Passing::whole(Register::Array(Scalar::Int(8), 2)));
        assert_eq!(classify(&arguments[1..], None).arguments[6], Type::Complex(8).separately());
    }
}
