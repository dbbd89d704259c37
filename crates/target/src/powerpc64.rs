//! Little-endian 64-bit POWER Linux (ELFv2 2.2.4).
//!
//! Kind 16 is IEEE binary128, C's `_Float128`. Whether `long double` is that or a pair of doubles depends on the
//! distribution, so no kind claims to match it.

use crate::*;

pub static LINUX: Target = Target {
    name: "powerpc64le-linux-gnu",
    triple: "powerpc64le-unknown-linux-gnu",
    toolchain_package: "gcc-powerpc64le-linux-gnu",
    runtime_triple: None,
    machine: &Machine {
        backend: Backend::PowerPc,
        baseline: "power8",
        processor,
        switches: &[],
        real_constraint: 'f',
        has_traps: true,
        has_underflow_control: false,
    },
    classify,
    real_kinds: IEEE_KINDS,
    c: CTypes { long_double: None, zero_extends_char: true, ..LP64 },
    quad_suffix: "f128",
    vector_libraries: &[],
};

fn processor(name: &str) -> Option<Processor<'_>> {
    let names = [("power8", "pwr8"), ("power9", "pwr9"), ("power10", "pwr10"), ("power11", "pwr11")];
    names.into_iter().find(|names| names.0 == name).map(|(_, name)| Processor { name, features: &[] })
}

fn classify(arguments: &[Type], result: Option<&Type>) -> Convention {
    Convention { arguments: arguments.iter().map(|ty| pass(ty, 64)).collect(), result: result.map(|ty| pass(ty, 16)) }
}

/// Integer registers take a record of at most `limit` bytes.
fn pass(ty: &Type, limit: u64) -> Passing {
    match ty {
        Type::Scalar(scalar) => Passing::Direct(Extension::up_to(4, *scalar)),
        Type::Complex(_) => ty.separately(),
        // Unlike a scalar, it starts in an even register.
        Type::Record { scalars, .. } if scalars[..] == [(0, Scalar::Int(16))] => {
            Passing::whole(Register::Array(Scalar::Int(16), 1))
        }
        Type::Record { size, .. } => ty
            .homogeneous(8)
            .unwrap_or_else(|| if *size <= limit { ty.in_integer_registers() } else { Passing::Memory }),
    }
}
