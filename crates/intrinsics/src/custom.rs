//! The intrinsics that become a constant, or are spelled out in terms of others.

use fold::{Real, model};
use hir::{
    Attributes, Bits, Expr, ExprKind, Ieee, ImageControl, Inquiry, Intrinsic, Kind, Numeric, Operator, Relation, Shape,
    Status, Step, StmtKind, Subroutine, Text, Type, Value,
};

use crate::call::wider;
use crate::{Call, Checked};

pub(crate) fn kind_of(ty: Type) -> Kind {
    ty.kind().expect("the row accepts only intrinsic types")
}

pub(crate) fn digits(ty: Type) -> i128 {
    if let Type::Integer(kind) = ty {
        (model::bit_size(kind) - 1).into()
    } else {
        model::real(kind_of(ty)).digits.into()
    }
}

pub(crate) fn range(ty: Type) -> i128 {
    if let Type::Integer(kind) = ty { model::integer_range(kind) } else { model::real(kind_of(ty)).range }.into()
}

pub(crate) fn huge(call: Call) -> Checked<Expr> {
    let ty = call.at(0).ty;
    call.constant(if let Type::Integer(kind) = ty {
        Value::Integer(model::huge_integer(kind))
    } else {
        Real::huge(kind_of(ty)).into()
    })
}

pub(crate) fn tiny(call: Call) -> Checked<Expr> {
    call.constant(Real::tiny(kind_of(call.at(0).ty)).into())
}

pub(crate) fn epsilon(call: Call) -> Checked<Expr> {
    call.constant(Real::epsilon(kind_of(call.at(0).ty)).into())
}

pub(crate) fn new_line(call: Call) -> Checked<Expr> {
    call.constant(Value::Character(b"\n\0\0\0"[..kind_of(call.at(0).ty).into()].into()))
}

pub(crate) fn null(call: Call) -> Checked<Expr> {
    let model = call.optional(0).cloned().unwrap_or_else(|| Expr::scalar(ExprKind::Null, Type::Assumed, call.span));
    Ok(Expr { kind: ExprKind::Null, span: call.span, ..model })
}

pub(crate) fn always(call: Call) -> Checked<Expr> {
    call.constant(Value::Logical(1))
}

/// The same integer for each element of the arguments.
pub(crate) fn integer<const VALUE: i128>(call: Call) -> Checked<Expr> {
    if !call.row.is_elemental() || call.at(0).rank() == 0 {
        return call.constant(Value::Integer(VALUE));
    }
    let ty = call.result_type()?;
    let zeros =
        call.binary(Operator::Multiply, call.convert(call.at(0).clone(), ty)?, call.constant(Value::Integer(0))?, ty)?;
    call.binary(Operator::Add, zeros, call.constant(Value::Integer(VALUE))?, ty)
}

/// FAILED_IMAGES and STOPPED_IMAGES: the one image is running.
pub(crate) fn no_images(call: Call) -> Checked<Expr> {
    Ok(Expr { shape: Shape::from_slice(&[Some(0)]), ..call.constant(Value::Array([].into()))? })
}

fn text(call: &Call, text: &str) -> Checked<Expr> {
    call.constant(Value::Character(text.as_bytes().into()))
}

pub(crate) fn compiler_version(call: Call) -> Checked<Expr> {
    text(&call, concat!("oxfort ", env!("CARGO_PKG_VERSION")))
}

pub(crate) fn compiler_options(call: Call) -> Checked<Expr> {
    text(&call, call.context.options_text)
}

/// The argument, or `default` if it is absent, whether that is known now or only at run time.
fn or_default(call: &Call, value: Option<Expr>, default: Expr) -> Checked<Expr> {
    let Some(value) = value else { return Ok(default) };
    let is_optional = call.context.program.whole_object(&value).is_some_and(|object| object.has(Attributes::OPTIONAL));
    if !is_optional {
        return call.convert(value, default.ty);
    }
    let present = ExprKind::Intrinsic(Intrinsic::Inquiry(Inquiry::Present), vec![Some(value.clone())]);
    let present = Expr::scalar(present, Type::Logical(call.context.defaults.logical), call.span);
    let ty = default.ty;
    Ok(Expr::scalar(ExprKind::Conditional(Box::new([present, call.convert(value, ty)?, default])), ty, call.span))
}

fn complex_of(mut call: Call, ty: Type) -> Checked<Expr> {
    let part = Type::Real(kind_of(ty));
    if call.optional(1).is_none() {
        let x = call.take(0);
        return call.converted_value(x, ty);
    }
    if let Type::Complex(_) = call.at(0).ty {
        return call.reject(1, "cannot be given when `x` is complex");
    }
    let (x, y) = (call.take(0), call.take(1));
    call.arguments = vec![Some(call.convert(x, part)?), Some(call.convert_optional(y, part)?)];
    call.apply(Intrinsic::Numeric(Numeric::Cmplx), ty)
}

pub(crate) fn cmplx(call: Call) -> Checked<Expr> {
    let ty = call.result_type()?;
    complex_of(call, ty)
}

/// GNU's COMPLEX, whose kind is that of its real arguments. A BOZ constant has the type of the other argument.
pub(crate) fn complex(mut call: Call) -> Checked<Expr> {
    if call.arguments.iter().flatten().all(|part| matches!(part.kind, ExprKind::Boz(_))) {
        return call.reject(1, "cannot be a BOZ constant when `x` is one");
    }
    for (index, other) in [(0, 1), (1, 0)] {
        if let (ExprKind::Boz(_), ty @ Type::Integer(_)) = (&call.at(index).kind, call.at(other).ty) {
            let boz = call.take(index);
            call.arguments[index] = Some(call.convert(boz, ty)?);
        }
    }
    let kind =
        if let Type::Real(kind) = wider(call.at(0).ty, call.at(1).ty) { kind } else { call.context.defaults.real };
    complex_of(call, Type::Complex(kind))
}

/// A BOZ constant is read as an integer here, where REAL would take its bits.
pub(crate) fn float(mut call: Call) -> Checked<Expr> {
    let (ty, a) = (call.result_type()?, call.take(0));
    let kind = if matches!(a.kind, ExprKind::Boz(_)) { call.context.defaults.integer } else { kind_of(a.ty) };
    call.converted_value(call.convert(a, Type::Integer(kind))?, ty)
}

pub(crate) fn dprod(mut call: Call) -> Checked<Expr> {
    call.elemental_shape()?;
    let (ty, x, y) = (call.result_type()?, call.take(0), call.take(1));
    call.binary(Operator::Multiply, call.convert(x, ty)?, call.convert(y, ty)?, ty)
}

/// GNU's AND, OR and XOR of logicals.
pub(crate) fn logical_operation(mut call: Call, operator: Operator) -> Checked<Expr> {
    let (ty, left, right) = (call.result_type()?, call.take(0), call.take(1));
    call.binary(operator, left, right, ty)
}

/// BGE and its kin, whose arguments may differ in kind. A BOZ constant gets one that holds it.
pub(crate) fn compare_bits(mut call: Call, comparison: Bits) -> Checked<Expr> {
    for index in 0..2 {
        if let ExprKind::Boz(bits) = call.at(index).kind {
            let (boz, kind) = (call.take(index), if bits > u64::MAX.into() { 16 } else { 8 });
            call.arguments[index] = Some(call.convert(boz, Type::Integer(kind))?);
        }
    }
    call.apply(Intrinsic::Bits(comparison), call.result_type()?)
}

fn compare_with(call: &Call, value: Expr, relation: Relation, constant: i128) -> Checked<Expr> {
    let constant = Expr::integer(constant, kind_of(value.ty), call.span);
    call.binary(Operator::Compare(relation), value, constant, call.result_type()?)
}

/// IS_IOSTAT_END and IS_IOSTAT_EOR.
pub(crate) fn is_status<const STATUS: i128>(mut call: Call) -> Checked<Expr> {
    let status = call.take(0);
    compare_with(&call, status, Relation::Equal, STATUS)
}

pub(crate) fn selected_real_kind(mut call: Call) -> Checked<Expr> {
    if call.arguments.iter().all(Option::is_none) && call.row.name == "selected_real_kind" {
        return call.reject(0, "or another argument must be given");
    }
    call.apply(Intrinsic::Library("selected_real_kind".to_owned()), call.result_type()?)
}

/// THIS_IMAGE and IMAGE_INDEX with a team, which with one image makes no difference.
pub(crate) fn without_team(mut call: Call, inquiry: Inquiry) -> Checked<Expr> {
    call.arguments.truncate(2);
    call.apply(Intrinsic::Inquiry(inquiry), call.result_type()?)
}

/// `THIS_IMAGE (coarray, team)`.
pub(crate) fn cosubscripts(mut call: Call) -> Checked<Expr> {
    call.arguments[1] = None;
    without_team(call, Inquiry::ThisImage)
}

fn teams(call: &Call) -> [Expr; 2] {
    call.context.teams.clone().expect("the row reads the teams")
}

pub(crate) fn team_number(mut call: Call) -> Checked<Expr> {
    let ([current, _], ty) = (teams(&call), Type::Integer(8));
    let held = match call.arguments[0].take() {
        Some(team) => call.node(ExprKind::Part(Box::new(team), Step::Component(0)), ty, Shape::new())?,
        None => current,
    };
    let number = call.binary(Operator::Subtract, held, Expr::integer(1, 8, call.span), ty)?;
    call.convert(number, call.result_type()?)
}

/// The levels are 0 for the initial team, 1 for the parent and 2 for the current one.
pub(crate) fn get_team(mut call: Call) -> Checked<Expr> {
    let [mut held, parent] = teams(&call);
    if let Some(level) = call.arguments[0].take() {
        let logical = Type::Logical(call.context.defaults.logical);
        for (number, team) in [(1, parent), (0, Expr::integer(0, 8, call.span))] {
            let number = Expr::integer(number, kind_of(level.ty), call.span);
            let is_it = call.binary(Operator::Compare(Relation::Equal), level.clone(), number, logical)?;
            held = call.node(ExprKind::Conditional(Box::new([is_it, team, held])), Type::Integer(8), Shape::new())?;
        }
    }
    call.node(ExprKind::Structure(vec![Some(held)], Vec::new()), call.result_type()?, Shape::new())
}

pub(crate) fn f_c_string(mut call: Call) -> Checked<Expr> {
    let (string, ty) = (call.take(0), Type::Character(1));
    let as_is = call.arguments[1].take();
    let no =
        Expr::scalar(ExprKind::Constant(Value::Logical(0)), Type::Logical(call.context.defaults.logical), call.span);
    let as_is = or_default(&call, as_is, no)?;
    let trimmed =
        call.node(ExprKind::Intrinsic(Intrinsic::Text(Text::Trim), vec![Some(string.clone())]), ty, Shape::new())?;
    let chosen = match as_is.as_constant() {
        Some(Value::Logical(0)) => trimmed,
        Some(_) => string,
        None => Expr::scalar(ExprKind::Conditional(Box::new([as_is, string, trimmed])), ty, call.span),
    };
    call.binary(Operator::Concatenate, chosen, text(&call, "\0")?, ty)
}

pub(crate) fn ieee_int(mut call: Call) -> Checked<Expr> {
    let ty = call.result_type()?;
    let whole = call.apply(Intrinsic::Ieee(Ieee::Rint), call.at(0).ty)?;
    call.convert(whole, ty)
}

/// The hardware has the modes numbered 1 to 4: neither IEEE_OTHER nor IEEE_AWAY.
pub(crate) fn ieee_support_rounding(mut call: Call) -> Checked<Expr> {
    let mode = call.take(0);
    let number = call.node(ExprKind::Part(Box::new(mode), Step::Component(0)), Type::Integer(4), Shape::new())?;
    let above = compare_with(&call, number.clone(), Relation::GreaterEqual, 1)?;
    call.binary(Operator::And, above, compare_with(&call, number, Relation::LessEqual, 4)?, call.result_type()?)
}

/// Only SSE arithmetic can flush to zero.
pub(crate) fn ieee_support_underflow_control(call: Call) -> Checked<Expr> {
    let is_controlled = call.optional(0).is_some_and(|x| kind_of(x.ty) <= 8);
    call.constant(Value::Logical((is_controlled && call.context.fold.target.machine.has_underflow_control).into()))
}

pub(crate) fn ieee_support_halting(call: Call) -> Checked<Expr> {
    call.constant(Value::Logical(call.context.fold.target.machine.has_traps.into()))
}

/// With one image, a collective subroutine has nothing to combine. Its last arguments are STAT and ERRMSG.
pub(crate) fn collective(mut call: Call) -> Checked<StmtKind> {
    let message = call.arguments.pop().flatten();
    let stat = call.arguments.pop().flatten();
    Ok(StmtKind::ImageControl(ImageControl::Synchronize, Box::new(Status { stat, message })))
}

/// An atomic operation that does not fetch: it has no OLD.
pub(crate) fn atomic_update(mut call: Call, subroutine: Subroutine) -> Checked<StmtKind> {
    call.arguments.insert(2, None);
    Ok(StmtKind::Intrinsic(Intrinsic::Subroutine(subroutine), call.arguments))
}
