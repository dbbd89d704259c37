//! A reference to an intrinsic: its arguments matched to dummies (F2023 15.5.2.1), and the node that it becomes.

use hir::{Attributes, Expr, ExprKind, Intrinsic, Kind, Operator, Shape, StmtKind, Type, Value};
use source::{Diagnostic, Span};

use crate::row::{Accepts, Dummy, Meaning, Returns};
use crate::{Actual, Checked, Context, Row, table};

pub(crate) struct Call<'a> {
    pub context: &'a Context<'a>,
    pub row: &'static Row,
    /// One for each dummy but KIND.
    pub arguments: Vec<Option<Expr>>,
    pub kind: Option<Expr>,
    pub span: Span,
}

impl<'a> Call<'a> {
    /// Finds the form that the arguments fit. If none does, the error is that of the first whose dummies they match.
    pub fn resolve(
        context: &'a Context<'a>,
        row: &Row,
        is_subroutine: bool,
        actuals: Vec<Actual>,
        span: Span,
    ) -> Checked<Call<'a>> {
        let (mut mismatch, mut misfit) = (None, None);
        for form in table::forms(row.name).iter().filter(|form| form.class.is_subroutine() == is_subroutine) {
            let places = match places(form, &actuals, span) {
                Ok(places) => places,
                Err(error) => {
                    mismatch.get_or_insert(error);
                    continue;
                }
            };
            let values: Vec<Option<&Expr>> =
                places.iter().map(|place| place.map(|index| &actuals[index].value)).collect();
            match crate::check::arguments(context, form, &values) {
                Ok(()) => return Call::new(context, form, &places, actuals, span),
                Err(error) => _ = misfit.get_or_insert(error),
            }
        }
        let wanted = if is_subroutine { "subroutine" } else { "function" };
        Err(misfit.or(mismatch).unwrap_or_else(|| Diagnostic::error(span, format!("`{}` is not a {wanted}", row.name))))
    }

    fn new(
        context: &'a Context<'a>,
        row: &'static Row,
        places: &[Option<usize>],
        actuals: Vec<Actual>,
        span: Span,
    ) -> Checked<Call<'a>> {
        let mut values: Vec<Option<Expr>> = actuals.into_iter().map(|actual| Some(actual.value)).collect();
        let mut call = Call { context, row, arguments: Vec::with_capacity(places.len()), kind: None, span };
        for (index, place) in places.iter().enumerate() {
            let value = place.and_then(|place| values[place].take());
            match dummy(row, index) {
                Dummy { accepts: Accepts::Kind, .. } => call.kind = value,
                Dummy { repeats: true, .. } if value.is_none() => {}
                _ => call.arguments.push(value),
            }
        }
        call.make_kinds_agree()?;
        call.check_constraints()?;
        Ok(call)
    }

    /// Converts the arguments that must agree with the first.
    fn make_kinds_agree(&mut self) -> Checked<()> {
        let row = self.row;
        let is_boz = |value: &Expr| matches!(value.kind, ExprKind::Boz(_));
        let mut group = vec![0];
        let mut common = self.optional(0).filter(|first| !is_boz(first)).map(|first| first.ty);
        for (index, value) in self.arguments.iter().enumerate().skip(1) {
            let Some(value) = value else { continue };
            match dummy(row, index).accepts {
                Accepts::Like(0) if is_boz(value) => {}
                Accepts::Like(0) if common.is_none() => common = Some(value.ty),
                Accepts::Narrowed => {}
                Accepts::Widened | Accepts::Operand(_) => common = common.map(|common| wider(common, value.ty)),
                _ => continue,
            }
            group.push(index);
        }
        if let (Some(common), [_, _, ..]) = (common, &group[..]) {
            for index in group {
                let value = self.take(index);
                let convert = if dummy(row, index).is_optional { Self::convert_optional } else { Self::convert };
                self.arguments[index] = Some(convert(self, value, common)?);
            }
        }
        Ok(())
    }

    pub fn optional(&self, index: usize) -> Option<&Expr> {
        self.arguments.get(index)?.as_ref()
    }

    pub fn at(&self, index: usize) -> &Expr {
        self.optional(index).expect("a required argument is present")
    }

    pub fn take(&mut self, index: usize) -> Expr {
        self.arguments[index].take().expect("a required argument is present")
    }

    /// An error in the argument with this index. The complaint continues "argument X of F".
    pub fn reject<T>(&self, index: usize, complaint: impl std::fmt::Display) -> Checked<T> {
        let dummies = self.row.dummies.iter().filter(|dummy| !matches!(dummy.accepts, Accepts::Kind));
        let dummy = dummies.take(index + 1).last().expect("an argument has a dummy");
        Err(crate::check::complaint(
            self.row,
            dummy,
            self.optional(index).map_or(self.span, |value| value.span),
            complaint,
        ))
    }

    pub fn fold(&self, expr: Expr) -> Checked<Expr> {
        fold::fold(self.context.program, self.context.fold, expr)
    }

    /// A folded node with no length.
    pub fn node(&self, kind: ExprKind, ty: Type, shape: Shape) -> Checked<Expr> {
        self.fold(Expr { kind, ty, shape, length: None, span: self.span })
    }

    pub fn convert(&self, value: Expr, ty: Type) -> Checked<Expr> {
        if value.ty == ty && !matches!(value.kind, ExprKind::Boz(_)) {
            return Ok(value);
        }
        let (shape, length, span) = (value.shape.clone(), value.length.filter(|_| ty.is_character()), value.span);
        self.fold(Expr { kind: ExprKind::Convert(Box::new(value)), ty, shape, length, span })
    }

    /// As `convert`, for an optional argument. One that may turn out to be absent is left for lowering to convert.
    pub fn convert_optional(&self, value: Expr, ty: Type) -> Checked<Expr> {
        let object = self.context.program.whole_object(&value);
        let may_be_absent = object.is_some_and(|object| object.has(Attributes::OPTIONAL) || object.is_indirect());
        if may_be_absent { Ok(value) } else { self.convert(value, ty) }
    }

    /// As `convert`, but the result is never a variable.
    pub fn converted_value(&self, value: Expr, ty: Type) -> Checked<Expr> {
        let value = Expr { span: self.span, ..self.convert(value, ty)? };
        // An implicit conversion passes on an array's bounds, and this one must not.
        let has_bounds = matches!(value.kind, ExprKind::Convert(_)) && value.rank() > 0;
        let is_variable = matches!(value.kind, ExprKind::Variable(_) | ExprKind::Part(..) | ExprKind::Call(_));
        if !has_bounds && !is_variable && !matches!(value.kind, ExprKind::Rebased(..)) {
            return Ok(value);
        }
        let shape = value.shape.clone();
        self.node(ExprKind::Parentheses(Box::new(value)), ty, shape)
    }

    pub fn binary(&self, operator: Operator, left: Expr, right: Expr, ty: Type) -> Checked<Expr> {
        let shape = crate::shape::common(&left.shape, &right.shape);
        self.node(ExprKind::Binary(operator, Box::new(left), Box::new(right)), ty, shape)
    }

    /// A scalar constant of the result's type.
    pub fn constant(&self, value: Value) -> Checked<Expr> {
        let ty = self.result_type()?;
        let length = if let (Value::Character(bytes), Some(kind)) = (&value, ty.kind()) {
            Some(bytes.len() as i64 / i64::from(kind))
        } else {
            None
        };
        Ok(Expr { length, ..Expr::scalar(ExprKind::Constant(value), ty, self.span) })
    }

    pub fn result_type(&self) -> Checked<Type> {
        if let Returns::Named(name) = self.row.returns {
            let missing = || Diagnostic::error(self.span, format!("the type `{name}` of this result is not available"));
            return (self.context.module_type)(name).map(Type::Derived).ok_or_else(missing);
        }
        let ty = self.row.returns.resolve(|index| self.at(index).ty, &self.context.defaults);
        let Some(kind) = &self.kind else { return Ok(ty) };
        let kinds = fold::model::kinds_of(self.context.fold.target, ty);
        match kinds.iter().find(|&&candidate| kind.as_integer() == Some(candidate.into())) {
            Some(&kind) => Ok(with_kind(ty, kind)),
            None => Err(Diagnostic::error(kind.span, format!("the kind of this result must be one of {kinds:?}"))),
        }
    }

    /// Applies an intrinsic to the arguments, which it takes.
    pub fn apply(&mut self, intrinsic: Intrinsic, ty: Type) -> Checked<Expr> {
        let (shape, length) = (self.result_shape(&intrinsic)?, self.result_length(&intrinsic, ty)?);
        if matches!(intrinsic, Intrinsic::Reduce(_)) {
            self.arguments.resize(3, None);
        }
        let kind = ExprKind::Intrinsic(intrinsic, std::mem::take(&mut self.arguments));
        self.fold(Expr { kind, ty, shape, length, span: self.span })
    }

    pub fn function(mut self) -> Checked<Expr> {
        let row = self.row;
        match &row.meaning {
            Meaning::Node(intrinsic) => self.apply(intrinsic.clone(), self.result_type()?),
            Meaning::NodeThenConvert(intrinsic) => {
                let ty = self.result_type()?;
                let value = self.apply(intrinsic.clone(), self.at(0).ty)?;
                self.convert(value, ty)
            }
            Meaning::Library => self.apply(Intrinsic::Library(row.name.to_owned()), self.result_type()?),
            Meaning::Convert => {
                let (ty, value) = (self.result_type()?, self.take(0));
                self.converted_value(value, ty)
            }
            Meaning::Compare(relation) => {
                self.elemental_shape()?;
                let (ty, left, right) = (self.result_type()?, self.take(0), self.take(1));
                self.binary(Operator::Compare(*relation), left, right, ty)
            }
            Meaning::Property(property) => self.constant(Value::Integer(property(self.at(0).ty))),
            Meaning::Function(function) => function(self),
            Meaning::Statement(_) => unreachable!("a function's row makes no statement"),
        }
    }

    pub fn subroutine(self) -> Checked<StmtKind> {
        if self.row.is_elemental() {
            self.elemental_shape()?;
        }
        match &self.row.meaning {
            Meaning::Node(intrinsic) => Ok(StmtKind::Intrinsic(intrinsic.clone(), self.arguments)),
            Meaning::Library => Ok(StmtKind::Intrinsic(Intrinsic::Library(self.row.name.to_owned()), self.arguments)),
            Meaning::Statement(statement) => statement(self),
            _ => unreachable!("a subroutine's row makes no value"),
        }
    }
}

/// The dummy for a place, which may lie beyond one that repeats.
pub(crate) fn dummy(row: &Row, place: usize) -> &Dummy {
    &row.dummies[place.min(row.dummies.len() - 1)]
}

/// For each dummy, the index of its actual argument.
fn places(row: &Row, actuals: &[Actual], span: Span) -> Checked<Vec<Option<usize>>> {
    let name = row.name;
    let repeats = row.dummies.last().is_some_and(|last| last.repeats);
    let mut places = vec![None; row.dummies.len()];
    let mut next = Some(0);
    for (index, Actual { keyword, value }) in actuals.iter().enumerate() {
        let fail =
            |message: String| Diagnostic::error(value.span, message).help(format!("the form is {}", row.signature()));
        let place = match (keyword, next) {
            (Some(keyword), _) => {
                next = None;
                let is_numbered = repeats
                    && keyword
                        .strip_prefix('a')
                        .is_some_and(|number| number.parse().is_ok_and(|number: u32| number > 3));
                let is_repeated = actuals[..index].iter().any(|earlier| earlier.keyword.as_ref() == Some(keyword));
                match row.dummies.iter().position(|dummy| dummy.name == keyword) {
                    Some(place) => place,
                    None if is_numbered && !is_repeated => places.len(),
                    None => return Err(fail(format!("`{name}` has no argument `{keyword}` to give"))),
                }
            }
            (None, None) => {
                return Err(fail("an argument without a keyword cannot follow one with a keyword".to_owned()));
            }
            (None, Some(place)) => {
                // The forms of SUM and its kin that have MASK in the place of DIM.
                let skips_dim = matches!((value.ty, row.dummies.get(place..)), (Type::Logical(_), Some([dim, mask, ..])) if (dim.name, mask.name) == ("dim", "mask"));
                let place = place + usize::from(skips_dim);
                next = Some(place + 1);
                place
            }
        };
        match places.get_mut(place) {
            Some(Some(_)) => {
                return Err(fail(format!("argument `{}` of `{name}` is given twice", dummy(row, place).name)));
            }
            Some(slot) => *slot = Some(index),
            None if repeats => places.push(Some(index)),
            None => return Err(fail(format!("`{name}` is given too many arguments"))),
        }
    }
    match row.dummies.iter().zip(&places).find(|(dummy, place)| !dummy.is_optional && place.is_none()) {
        Some((dummy, _)) => Err(Diagnostic::error(span, format!("`{name}` needs the argument `{}`", dummy.name))
            .help(format!("the form is {}", row.signature()))),
        None => Ok(places),
    }
}

pub(crate) fn with_kind(ty: Type, kind: Kind) -> Type {
    match ty {
        Type::Integer(_) => Type::Integer(kind),
        Type::Unsigned(_) => Type::Unsigned(kind),
        Type::Real(_) => Type::Real(kind),
        Type::Complex(_) => Type::Complex(kind),
        Type::Logical(_) => Type::Logical(kind),
        Type::Character(_) => Type::Character(kind),
        Type::Derived(_) | Type::Class(_) | Type::Unlimited | Type::Assumed | Type::Procedure => ty,
    }
}

/// The type of an operation on two operands (F2023 10.1.9.3).
pub(crate) fn wider(left: Type, right: Type) -> Type {
    match (left, right) {
        (Type::Integer(_), Type::Real(_) | Type::Complex(_)) => right,
        (Type::Real(_) | Type::Complex(_), Type::Integer(_)) => left,
        _ => with_kind(
            if let Type::Complex(_) = right { right } else { left },
            left.kind().max(right.kind()).unwrap_or(0),
        ),
    }
}
