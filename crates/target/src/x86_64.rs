//! x86-64 with the System V ABI (psABI 3.2.3).

use crate::*;

pub static LINUX: Target = Target {
    name: "x86_64-linux-gnu",
    triple: "x86_64-unknown-linux-gnu",
    toolchain_package: "gcc-x86-64-linux-gnu",
    runtime_triple: Some("x86_64-unknown-linux-gnu"),
    machine: &MACHINE,
    classify,
    real_kinds: REAL_KINDS,
    c: CTypes { long_double: Some(10), ..LP64 },
    quad_suffix: "f128",
    vector_libraries: &[
        VectorLibrary { letter: 'b', bytes: 16, enabled_by: &[] },
        VectorLibrary { letter: 'd', bytes: 32, enabled_by: &["avx2", "avx512f"] },
        VectorLibrary { letter: 'e', bytes: 64, enabled_by: &["avx512f"] },
    ],
};

pub static MACHINE: Machine = Machine {
    backend: Backend::X86,
    baseline: "x86-64",
    processor: |name| Some(Processor { name, features: features_of(name)? }),
    switches: SWITCHES,
    real_constraint: 'x',
    has_traps: true,
    has_underflow_control: true,
};

pub const REAL_KINDS: &[u8] = &[4, 8, 10, 16];

const TWO_FLOATS: Register = Register::Vector(Scalar::Real(4), 2);

#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "mmx", "sse", "sse2", "sse3", "ssse3", "sse4.1", "sse4.2", "sse4a", "avx", "avx2", "fma", "fma4", "f16c", "bmi",
    "bmi2", "lzcnt", "popcnt", "aes", "pclmul", "cx16", "movbe", "avx512f", "avx512cd", "avx512bw", "avx512dq",
    "avx512vl", "avx512vnni", "avx512bf16",
];

#[rustfmt::skip]
fn features_of(processor: &str) -> Option<&'static [&'static str]> {
    match processor {
        "x86-64" | "x86-64-v2" | "nocona" | "core2" | "nehalem" | "corei7" | "westmere" | "sandybridge" | "corei7-avx"
        | "ivybridge" | "core-avx-i" | "bonnell" | "atom" | "silvermont" | "goldmont" | "goldmont-plus" | "tremont"
        | "k8" | "opteron" | "athlon64" | "amdfam10" | "barcelona" | "bdver1" | "bdver2" | "bdver3" | "btver1"
        | "btver2" => Some(&[]),
        "x86-64-v3" | "haswell" | "core-avx2" | "broadwell" | "skylake" | "alderlake" | "raptorlake" | "meteorlake"
        | "arrowlake" | "lunarlake" | "pantherlake" | "sierraforest" | "bdver4" | "znver1" | "znver2"
        | "znver3" => Some(&["avx2"]),
        "x86-64-v4" | "knl" | "knm" | "skylake-avx512" | "cascadelake" | "cooperlake" | "cannonlake"
        | "icelake-client" | "icelake-server" | "tigerlake" | "rocketlake" | "sapphirerapids" | "emeraldrapids"
        | "graniterapids" | "diamondrapids" | "znver4" | "znver5" => Some(&["avx2", "avx512f"]),
        _ => None,
    }
}

fn classify(arguments: &[Type], result: Option<&Type>) -> Convention {
    let result = result.map(classify_result);
    let mut integers: usize = if result == Some(Passing::Memory) { 5 } else { 6 };
    let mut vectors: usize = 8;
    let mut classify_argument = |ty: &Type| {
        let passing = unconstrained(ty);
        let (integers_needed, vectors_needed) = match (&passing, ty) {
            (Passing::Registers(parts), _) => {
                parts.iter().map(|part| demand(part.1)).fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1))
            }
            (_, Type::Scalar(scalar)) => demand(Register::Scalar(*scalar)),
            _ => (0, 0),
        };
        if integers_needed <= integers && vectors_needed <= vectors {
            integers -= integers_needed;
            vectors -= vectors_needed;
            passing
        } else if matches!(ty, Type::Scalar(_)) {
            passing
        } else {
            Passing::Memory
        }
    };
    Convention { arguments: arguments.iter().map(&mut classify_argument).collect(), result }
}

fn classify_result(ty: &Type) -> Passing {
    let is_extended = matches!(ty, Type::Complex(10)) || ty.scalars()[..] == [(0, Scalar::Real(10))];
    if is_extended && !matches!(ty, Type::Scalar(_)) { ty.separately() } else { unconstrained(ty) }
}

/// How many integer and vector registers it takes.
fn demand(register: Register) -> (usize, usize) {
    match register {
        Register::Scalar(Scalar::Int(16)) => (2, 0),
        Register::Scalar(Scalar::Bool | Scalar::Int(_) | Scalar::Pointer) => (1, 0),
        Register::Scalar(Scalar::Real(10)) => (0, 0),
        Register::Scalar(Scalar::Real(_)) | Register::Vector(..) | Register::Array(..) => (0, 1),
    }
}

/// How an argument is passed while registers last.
fn unconstrained(ty: &Type) -> Passing {
    match ty {
        Type::Scalar(scalar) => Passing::Direct(Extension::up_to(2, *scalar)),
        _ if ty.size() > 16 => Passing::Memory,
        _ => match &ty.scalars()[..] {
            [(_, Scalar::Real(10))] => Passing::Memory,
            [(_, Scalar::Real(16) | Scalar::Int(16))] => ty.separately(),
            scalars => eightbytes(ty.size(), scalars),
        },
    }
}

fn eightbytes(size: u64, scalars: &[(u64, Scalar)]) -> Passing {
    let register = |start: u64| {
        let inside = scalars.iter().filter(|(offset, _)| (start..start + 8).contains(offset));
        match inside.map(|&(_, scalar)| scalar).collect::<Vec<_>>()[..] {
            [Scalar::Real(4), Scalar::Real(4)] => TWO_FLOATS,
            [alone @ (Scalar::Real(_) | Scalar::Pointer)] => Register::Scalar(alone),
            _ => Register::Scalar(Scalar::Int((size - start).min(8).next_power_of_two() as u8)),
        }
    };
    Passing::Registers((0..size).step_by(8).map(|start| (start, register(start))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const DOUBLE: Scalar = Scalar::Real(8);

    #[test]
    fn a_complex_that_does_not_fit_leaves_its_register_to_later_arguments() {
        let mut arguments = vec![Type::Scalar(DOUBLE); 7];
        arguments.extend([Type::Complex(8), Type::Complex(4)]);
        let passed = classify(&arguments, None).arguments;
        assert_eq!(passed[7..], [Passing::Memory, Passing::Registers(vec![(0, TWO_FLOATS)])]);
    }

    #[test]
    fn a_hidden_result_takes_an_integer_register() {
        let pair = Type::Record { size: 16, scalars: vec![(0, Scalar::Int(8)), (8, Scalar::Int(8))] };
        let mut arguments = vec![Type::Scalar(Scalar::Pointer); 4];
        arguments.push(pair);
        assert!(matches!(classify(&arguments, None).arguments[4], Passing::Registers(_)));
        assert_eq!(classify(&arguments, Some(&Type::Complex(16))).arguments[4], Passing::Memory);
    }

    #[test]
    fn an_eightbyte_with_any_integer_is_an_integer() {
        let scalars = vec![(0, Scalar::Int(4)), (4, Scalar::Real(4)), (8, DOUBLE)];
        let expected = vec![(0, Register::Scalar(Scalar::Int(8))), (8, Register::Scalar(DOUBLE))];
        assert_eq!(unconstrained(&Type::Record { size: 16, scalars }), Passing::Registers(expected));
    }
}
