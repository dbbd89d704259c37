//! AArch64 Linux (AAPCS64 6.8).

use crate::*;

pub static LINUX: Target = Target {
    name: "aarch64-linux-gnu",
    triple: "aarch64-unknown-linux-gnu",
    toolchain_package: "gcc-aarch64-linux-gnu",
    runtime_triple: Some("aarch64-unknown-linux-gnu"),
    machine: &Machine {
        backend: Backend::AArch64,
        baseline: "armv8-a",
        processor,
        switches: &[],
        real_constraint: 'w',
        has_traps: false,
        has_underflow_control: true,
    },
    classify: |arguments, result| Convention::each_alone(arguments, result, in_registers),
    real_kinds: IEEE_KINDS,
    c: LP64,
    quad_suffix: "f128",
    vector_libraries: &[],
};

#[rustfmt::skip]
fn processor(name: &str) -> Option<Processor<'_>> {
    let features: &[&str] = match name {
        "armv8-a" => &["neon"],
        "armv8.1-a" => &["v8.1a"],
        "armv8.2-a" => &["v8.2a"],
        "armv8.3-a" => &["v8.3a"],
        "armv8.4-a" => &["v8.4a"],
        "armv8.5-a" => &["v8.5a"],
        "armv8.6-a" => &["v8.6a"],
        "armv8-a+sve" | "armv8.2-a+sve" => &["sve"],
        "armv9-a" => &["v9a", "sve2"],
        "cortex-a53" | "cortex-a55" | "cortex-a57" | "cortex-a72" | "cortex-a76" | "cortex-a78" | "cortex-x1"
        | "neoverse-n1" | "neoverse-n2" | "neoverse-v1" | "neoverse-v2" | "a64fx" | "ampere1" | "grace"
        | "thunderx2t99" => return Some(Processor { name, features: &[] }),
        _ => return None,
    };
    Some(Processor { name: "generic", features })
}

fn in_registers(ty: &Type) -> Option<Passing> {
    match ty {
        Type::Scalar(_) => Some(Passing::Direct(Extension::None)),
        _ => ty.homogeneous(4).or_else(|| (ty.size() <= 16).then(|| ty.in_integer_registers())),
    }
}
