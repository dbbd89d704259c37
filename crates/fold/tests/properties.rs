//! Folding against the host's own arithmetic, on seeded random operands.

use fastrand::Rng;
use hir::{Bits, Expr, ExprKind, Intrinsic, Math, Numeric, Operator, Program, Type, Value};
use source::Span;

const CASES: usize = 200;

fn try_fold(kind: ExprKind, ty: Type, range_check: bool) -> Option<Expr> {
    fold::fold(
        &Program::default(),
        &fold::Options { range_check, ..Default::default() },
        Expr::scalar(kind, ty, Span::default()),
    )
    .ok()
}

fn node(kind: ExprKind, ty: Type) -> Expr {
    try_fold(kind, ty, false).expect("no error is possible without range checks")
}

fn binary(operator: Operator, left: &Expr, right: &Expr) -> ExprKind {
    ExprKind::Binary(operator, Box::new(left.clone()), Box::new(right.clone()))
}

fn call(intrinsic: Intrinsic, arguments: &[&Expr]) -> Expr {
    let ty = arguments[arguments.len() - 1].ty;
    node(ExprKind::Intrinsic(intrinsic, arguments.iter().map(|&argument| Some(argument.clone())).collect()), ty)
}

fn constant(value: Value, ty: Type) -> Expr {
    Expr::scalar(ExprKind::Constant(value), ty, Span::default())
}

fn integer(value: i32) -> Expr {
    Expr::integer(value.into(), 4, Span::default())
}

fn double(value: f64) -> Expr {
    constant(Value::Real(value.to_bits().into()), Type::Real(8))
}

fn quad(text: &str) -> Expr {
    constant(fold::real_literal(text, 16).unwrap(), Type::Real(16))
}

fn complex(re: f64, im: f64) -> Expr {
    constant(Value::Complex(re.to_bits().into(), im.to_bits().into()), Type::Complex(8))
}

fn parts(expr: &Expr) -> (f64, f64) {
    match expr.as_constant() {
        Some(&Value::Real(bits)) => (f64::from_bits(bits as u64), 0.0),
        Some(&Value::Complex(re, im)) => (f64::from_bits(re as u64), f64::from_bits(im as u64)),
        _ => panic!("not folded: {expr:?}"),
    }
}

fn assert_close(found: (f64, f64), wanted: (f64, f64), tolerance: f64, what: impl std::fmt::Debug) {
    let error = (found.0 - wanted.0).hypot(found.1 - wanted.1);
    assert!(error <= tolerance * wanted.0.hypot(wanted.1), "{what:?}: {found:?}, not {wanted:?}");
}

#[test]
fn integer_operators_fail_exactly_when_the_host_overflows() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..CASES * 5 {
        let (a, b) = (rng.i32(..) >> rng.u32(..32), rng.i32(..) >> rng.u32(..32));
        let power = b.unsigned_abs() % 40;
        for (operator, right, wanted) in [
            (Operator::Add, b, a.checked_add(b)),
            (Operator::Subtract, b, a.checked_sub(b)),
            (Operator::Multiply, b, a.checked_mul(b)),
            (Operator::Divide, b, a.checked_div(b)),
            (Operator::Power, power as i32, a.checked_pow(power)),
        ] {
            let found = try_fold(binary(operator, &integer(a), &integer(right)), Type::Integer(4), true);
            assert_eq!(found, wanted.map(integer), "{a} {operator:?} {right}");
        }
    }
}

#[test]
fn real_operators_and_conversions_match_the_hardware() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..CASES * 5 {
        let (a, b) = (f64::from_bits(rng.u64(..0x7ff << 52)), -f64::from_bits(rng.u64(..0x7ff << 52)));
        let operations = [(Operator::Add, a + b), (Operator::Multiply, a * b), (Operator::Divide, a / b)];
        for (operator, wanted) in operations {
            assert_eq!(
                node(binary(operator, &double(a), &double(b)), Type::Real(8)),
                double(wanted),
                "{a} {operator:?} {b}"
            );
        }
        assert_eq!(call(Intrinsic::Numeric(Numeric::Mod), &[&double(a), &double(b)]), double(a % b));
        let convert = |value: Expr, kind| node(ExprKind::Convert(Box::new(value)), Type::Real(kind));
        assert_eq!(convert(double(a), 4).as_constant(), Some(&Value::Real((a as f32).to_bits().into())));
        assert_eq!(convert(convert(convert(double(b), 10), 16), 8), double(b));
        assert_eq!(convert(quad(&format!("{a:.40e}")), 8), double(a));
    }
}

#[test]
fn bit_functions_match_the_host() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..CASES {
        let (a, b, count) = (rng.u32(..), rng.u32(..), rng.u32(..=32));
        let [x, y, shift] = [a, b, count].map(|bits| integer(bits.cast_signed()));
        let joined = u64::from(a) << 32 | u64::from(b);
        for (function, arguments, wanted) in [
            (Bits::Ishftc, &[&x, &shift][..], a.rotate_left(count)),
            (Bits::Ishft, &[&x, &integer(-count.cast_signed())], a.unbounded_shr(count)),
            (Bits::ShiftA, &[&x, &shift], a.cast_signed().unbounded_shr(count).cast_unsigned()),
            (Bits::DshiftL, &[&x, &y, &shift], (joined << count >> 32) as u32),
            (Bits::DshiftR, &[&x, &y, &shift], (joined >> count) as u32),
            (Bits::MaskL, &[&shift], !u32::MAX.unbounded_shr(count)),
            (Bits::Leadz, &[&x], a.leading_zeros()),
        ] {
            assert_eq!(
                call(Intrinsic::Bits(function), arguments),
                integer(wanted.cast_signed()),
                "{function:?} {a} {count}"
            );
        }
    }
}

#[test]
fn mathematical_functions_agree_with_the_host() {
    type Host = fn(f64) -> f64;
    let functions: [(Math, f64, f64, Host); 12] = [
        (Math::Exp, -700.0, 700.0, f64::exp),
        (Math::Log, 0.0, 10.0, f64::ln),
        (Math::Log10, 0.0, 1e9, f64::log10),
        (Math::Sin, -1e6, 1e6, f64::sin),
        (Math::Cos, -10.0, 10.0, f64::cos),
        (Math::Tan, -10.0, 10.0, f64::tan),
        (Math::Asin, -1.0, 1.0, f64::asin),
        (Math::Acos, -1.0, 1.0, f64::acos),
        (Math::Atan, -9.0, 9.0, f64::atan),
        (Math::Sinh, -9.0, 9.0, f64::sinh),
        (Math::Tanh, -9.0, 9.0, f64::tanh),
        (Math::Acosh, 2.0, 99.0, f64::acosh),
    ];
    let mut rng = Rng::with_seed(4);
    for (function, least, most, host) in functions {
        for _ in 0..10 {
            let x = least + (most - least) * rng.f64();
            assert_close(parts(&call(Intrinsic::Math(function), &[&double(x)])), (host(x), 0.0), 5e-16, (function, x));
        }
    }
    for _ in 0..10 {
        let (x, y) = (rng.f64() * 20.0, rng.f64() * 20.0 - 10.0);
        assert_close(
            parts(&node(binary(Operator::Power, &double(x), &double(y)), Type::Real(8))),
            (x.powf(y), 0.0),
            3e-16,
            x,
        );
        assert_close(
            parts(&call(Intrinsic::Math(Math::Atan2), &[&double(y), &double(-x)])),
            (y.atan2(-x), 0.0),
            3e-16,
            x,
        );
    }
}

#[test]
fn complex_functions_undo_their_inverses() {
    use Math::*;
    let mut rng = Rng::with_seed(5);
    for (function, inverse) in
        [(Exp, Log), (Sin, Asin), (Cos, Acos), (Tan, Atan), (Sinh, Asinh), (Cosh, Acosh), (Tanh, Atanh)]
    {
        for _ in 0..6 {
            let z = complex(rng.f64() * 6.0 - 3.0, rng.f64() * 6.0 - 3.0);
            let back = call(Intrinsic::Math(function), &[&call(Intrinsic::Math(inverse), &[&z])]);
            assert_close(parts(&back), parts(&z), 1e-14, function);
        }
    }
    assert_eq!(call(Intrinsic::Math(Sqrt), &[&complex(-4.0, -0.0)]), complex(0.0, -2.0));
    assert_eq!(node(binary(Operator::Power, &complex(0.0, 2.0), &integer(-3)), Type::Complex(8)), complex(0.0, 0.125));
}

#[test]
fn the_widest_kind_is_correctly_rounded() {
    for (function, x, wanted) in [
        (Math::Sqrt, "2", "1.41421356237309504880168872420969807857"),
        (Math::Acos, "-1", "3.14159265358979323846264338327950288420"),
        (Math::Gamma, "0.5", "1.77245385090551602729816748334114518280"),
        (Math::Gamma, "21", "2432902008176640000"),
        (Math::Erf, "1", "0.842700792949714869341220635082609259296"),
        (Math::BesselJ0, "1", "0.765197686557966551449717526102663220909"),
        (Math::BesselY0, "1", "0.0882569642156769579829267660235151628278"),
        (Math::SinD, "750", "0.5"),
        (Math::CosD, "270", "0"),
        (Math::Log10, "1000", "3"),
        (Math::Log, "1", "0"),
        (Math::Acos, "1", "0"),
    ] {
        assert_eq!(call(Intrinsic::Math(function), &[&quad(x)]), quad(wanted), "{function:?}({x})");
    }
    for (function, x, wanted) in [
        (Math::Erfc, 10.0, 2.088487583762545e-45),
        (Math::Gamma, -1.5, 2.363271801207355),
        (Math::LogGamma, 1e4, 82099.71749644238),
        (Math::BesselY1, 10.0, 0.24901542420695388),
    ] {
        assert_close(parts(&call(Intrinsic::Math(function), &[&double(x)])), (wanted, 0.0), 3e-16, function);
    }
}

#[test]
fn arguments_outside_a_domain_are_errors() {
    use Math::*;
    for (function, x) in [
        (Sqrt, -1.0),
        (Log, 0.0),
        (Log, -1.0),
        (Asin, 2.0),
        (Atanh, 1.0),
        (Gamma, -2.0),
        (Exp, 1e3),
        (Exp, 1e300),
        (TanD, 90.0),
    ] {
        let kind = ExprKind::Intrinsic(Intrinsic::Math(function), vec![Some(double(x))]);
        assert_eq!(try_fold(kind, Type::Real(8), true), None, "{function:?}({x})");
    }
}
