//! x86-64 Windows, as MinGW's gcc extends Microsoft's convention to the wider scalars.

use crate::*;

pub static MINGW: Target = Target {
    name: "x86_64-w64-mingw32",
    triple: "x86_64-w64-windows-gnu",
    toolchain_package: "gcc-mingw-w64-x86-64",
    runtime_triple: None,
    machine: &x86_64::MACHINE,
    classify,
    real_kinds: x86_64::REAL_KINDS,
    c: CTypes { long: 4, fast: [2, 4], long_double: Some(10), zero_extends_char: false },
    quad_suffix: "q",
    vector_libraries: &[],
};

fn classify(arguments: &[Type], result: Option<&Type>) -> Convention {
    let mut convention = Convention::each_alone(arguments, result, in_one_slot);
    if result == Some(&Type::Scalar(Scalar::Int(16))) {
        convention.result = Some(Passing::whole(Register::Vector(Scalar::Int(8), 2)));
    }
    convention
}

fn in_one_slot(ty: &Type) -> Option<Passing> {
    matches!(ty.size(), 1 | 2 | 4 | 8).then(|| match ty {
        Type::Scalar(scalar) => Passing::Direct(Extension::up_to(0, *scalar)),
        _ => Passing::whole(Register::Scalar(Scalar::Int(ty.size() as u8))),
    })
}
