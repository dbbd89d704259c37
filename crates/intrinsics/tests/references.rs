//! References with constant arguments: matching, checking, shaping and folding together.

use hir::{Expr, ExprKind, Program, Type, Value};
use intrinsics::{Actual, Context, Defaults};
use source::Span;

/// An empty keyword stands for none.
fn reference(name: &str, arguments: &[(&str, &Expr)]) -> Result<Expr, String> {
    let context = Context {
        program: &Program::default(),
        defaults: Defaults { integer: 4, real: 4, double: 8, logical: 4 },
        fold: &fold::Options::default(),
        module_type: &|_| None,
        teams: None,
        options_text: "",
    };
    let actual = |&(keyword, value): &(&str, &Expr)| Actual {
        keyword: (!keyword.is_empty()).then(|| keyword.to_owned()),
        value: value.clone(),
    };
    let row = intrinsics::lookup(name).expect("the intrinsic exists");
    intrinsics::function(&context, row, arguments.iter().map(actual).collect(), Span::default())
        .map_err(|error| error.message)
}

fn call(name: &str, arguments: &[&Expr]) -> Expr {
    reference(name, &arguments.iter().map(|&value| ("", value)).collect::<Vec<_>>()).unwrap()
}

fn integer(value: i128) -> Expr {
    Expr::integer(value, 4, Span::default())
}

fn array(shape: &[i64], values: &[i128]) -> Expr {
    let kind = ExprKind::Constant(Value::Array(values.iter().map(|&value| Value::Integer(value)).collect()));
    Expr { kind, shape: shape.iter().copied().map(Some).collect(), ..integer(0) }
}

fn vector(values: &[i128]) -> Expr {
    array(&[values.len() as i64], values)
}

fn logical(value: bool) -> Expr {
    Expr::scalar(ExprKind::Constant(Value::Logical(value.into())), Type::Logical(4), Span::default())
}

fn string(text: &str) -> Expr {
    let kind = ExprKind::Constant(Value::Character(text.as_bytes().into()));
    Expr { length: Some(text.len() as i64), ..Expr::scalar(kind, Type::Character(1), Span::default()) }
}

/// Its rows are 1 3 5 and 2 4 6.
fn matrix() -> Expr {
    array(&[2, 3], &[1, 2, 3, 4, 5, 6])
}

#[test]
fn reductions_take_dim_or_mask_second() {
    let odd = call("btest", &[&matrix(), &integer(0)]);
    assert_eq!(call("sum", &[&matrix(), &integer(2)]), vector(&[9, 12]));
    assert_eq!(call("product", &[&matrix(), &odd]), integer(15));
    assert_eq!(call("maxloc", &[&matrix(), &odd]), vector(&[1, 3]));
    assert_eq!(call("count", &[&odd, &integer(1)]), vector(&[1, 1, 1]));
    assert_eq!(call("maxval", &[&vector(&[])]), integer(i32::MIN.into()));
    let last = [("", &vector(&[7, 2, 7])), ("", &integer(7)), ("back", &logical(true)), ("dim", &integer(1))];
    assert_eq!(reference("findloc", &last), Ok(integer(3)));
}

#[test]
fn arrays_are_rearranged() {
    assert_eq!(call("transpose", &[&matrix()]), array(&[3, 2], &[1, 3, 5, 2, 4, 6]));
    assert_eq!(call("matmul", &[&matrix(), &vector(&[1, 0, 2])]), vector(&[11, 14]));
    assert_eq!(call("cshift", &[&matrix(), &vector(&[1, -1]), &integer(2)]), array(&[2, 3], &[3, 6, 5, 2, 1, 4]));
    assert_eq!(call("eoshift", &[&matrix(), &integer(1)]), array(&[2, 3], &[2, 0, 4, 0, 6, 0]));
    assert_eq!(call("spread", &[&vector(&[1, 2]), &integer(1), &integer(2)]), array(&[2, 2], &[1, 1, 2, 2]));
    let padded = call("reshape", &[&vector(&[1, 2, 3, 4]), &vector(&[2, 3]), &vector(&[9]), &vector(&[2, 1])]);
    assert_eq!(padded, array(&[2, 3], &[1, 4, 2, 9, 3, 9]));
    assert_eq!(call("transfer", &[&string("a\0\0\0b"), &vector(&[0])]), vector(&[97, 98]));
}

#[test]
fn kinds_follow_the_arguments() {
    let long = Expr::integer(9, 8, Span::default());
    assert_eq!(reference("max", &[("a2", &long), ("a5", &integer(3)), ("a1", &integer(1))]), Ok(long.clone()));
    assert_eq!(reference("len", &[("", &string("nine long")), ("kind", &integer(8))]), Ok(long));
    assert_eq!(call("bgt", &[&Expr::integer(-1, 1, Span::default()), &integer(256)]), logical(false));
    assert_eq!(call("selected_real_kind", &[&integer(16)]), integer(10));
    assert_eq!(call("max", &[&string("b"), &string("abc")]), string("b  "));
    assert_eq!(call("index", &[&string("abab"), &string(""), &logical(true)]), integer(5));
}

#[test]
fn wrong_references_are_explained() {
    let error = |name, arguments: &[(&str, &Expr)]| reference(name, arguments).unwrap_err();
    assert_eq!(error("sqrt", &[("", &integer(4))]), "argument `x` of `sqrt` must be REAL or COMPLEX, not INTEGER(4)");
    assert_eq!(error("mod", &[("", &integer(4))]), "`mod` needs the argument `p`");
    assert_eq!(
        error("size", &[("", &matrix()), ("", &integer(3))]),
        "argument `dim` of `size` is 3, but must be between 1 and 2"
    );
    let product = [("", &matrix()), ("", &vector(&[1, 2]))];
    assert_eq!(
        error("matmul", &product),
        "argument `matrix_b` of `matmul` has extent 2 in dimension 1, where 3 is needed"
    );
}
