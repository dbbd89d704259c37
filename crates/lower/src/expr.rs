//! Scalar expressions, and the way in for all others.

use hir::{ExprKind, Operator, Type, Value};
use ir::{Binary, Expr, Math, Relation, Ty, Unary};

use crate::Lowerer;
use crate::real::{complex, number, real};
use crate::view::{Operand, View, fits_register, register_ty};

/// A constant exponent up to this becomes multiplications.
const MAX_EXPANDED_EXPONENT: u128 = 64;

pub fn relation(relation: hir::Relation) -> Relation {
    match relation {
        hir::Relation::Equal => Relation::Equal,
        hir::Relation::NotEqual => Relation::NotEqual,
        hir::Relation::Less => Relation::Less,
        hir::Relation::LessEqual => Relation::LessEqual,
        hir::Relation::Greater => Relation::Greater,
        hir::Relation::GreaterEqual => Relation::GreaterEqual,
    }
}

/// A constant of a type that fits a register.
pub fn scalar_constant(value: &Value, ty: Type) -> Option<Expr> {
    match (value, ty) {
        (Value::Integer(value), Type::Integer(kind) | Type::Unsigned(kind)) => {
            // Under `-fno-range-check` a literal may be out of the range of its kind.
            Some(Expr::wrapped(*value, Ty::Int(kind)))
        }
        (Value::Logical(value @ 0..=1), _) => Some(Expr::bool(*value == 1)),
        (Value::Real(bits), Type::Real(kind)) => Some(Expr::Real(*bits, kind)),
        (Value::Complex(re, im), Type::Complex(kind)) => Some(complex(Expr::Real(*re, kind), Expr::Real(*im, kind))),
        _ => None,
    }
}

impl<'a> Lowerer<'a> {
    /// Evaluates any expression. An array that is not a variable is given storage.
    pub fn operand(&mut self, expr: &'a hir::Expr) -> Operand<'a> {
        if let Some(operand) = self.function.substitutions.get(&std::ptr::from_ref(expr)) {
            return operand.clone();
        }
        if expr.rank() > 0 && self.is_array_operation(expr) {
            let array = self.array(expr);
            return self.materialize(array, ir::array::Purpose::Argument).into();
        }
        self.compute(expr)
    }

    /// The value of an expression of a type that fits a register. It may read memory where it is used.
    pub fn scalar(&mut self, expr: &'a hir::Expr) -> Expr {
        if let ExprKind::Variable(variable) = expr.kind
            && let Some(value) = self.function.counters.get(&variable)
        {
            return value.clone();
        }
        let operand = self.operand(expr);
        if expr.ty != Type::Procedure {
            self.check_use(expr, &operand);
            self.check_read_of(&operand);
        }
        self.scalar_of(operand)
    }

    pub fn held(&mut self, expr: &'a hir::Expr) -> Expr {
        let value = self.scalar(expr);
        self.hold(value)
    }

    /// Any expression in memory, pinned. It may have vector subscripts.
    pub fn view(&mut self, expr: &'a hir::Expr) -> View<'a> {
        let operand = self.operand(expr);
        let view = self.view_of(operand, expr.ty);
        self.pin(view)
    }

    /// As [`Self::view`], for an expression whose data is needed.
    pub fn data_view(&mut self, expr: &'a hir::Expr) -> View<'a> {
        let operand = self.operand(expr);
        self.check_use(expr, &operand);
        let view = self.view_of(operand, expr.ty);
        self.pin(view)
    }

    /// As [`Self::data_view`], but with a copy in place of a vector subscript or of a value that could change.
    pub fn strided_view(&mut self, expr: &'a hir::Expr) -> View<'a> {
        let view = self.data_view(expr);
        let view = self.detached(expr, view);
        self.materialize(view.into(), ir::array::Purpose::Argument)
    }

    /// The result of TRIM is a view of its argument. This copies it, for a use during which that may change.
    pub fn detached(&mut self, expr: &hir::Expr, view: View<'a>) -> View<'a> {
        let is_borrowed = matches!(expr.kind, ExprKind::Intrinsic(hir::Intrinsic::Text(hir::Text::Trim), _));
        if is_borrowed { self.value_of(view) } else { view }
    }

    /// A scalar operand that keeps its value, or for a type in memory its place, whatever is stored later.
    pub fn held_operand(&mut self, expr: &'a hir::Expr) -> Operand<'a> {
        if fits_register(expr.ty) { Operand::Scalar(self.held(expr)) } else { self.view(expr).into() }
    }

    pub fn is_substituted(&self, expr: &hir::Expr) -> bool {
        self.function.substitutions.contains_key(&std::ptr::from_ref(expr))
    }

    /// Runs `build` with these expressions taken as evaluated.
    pub fn substituting<T>(
        &mut self,
        operands: impl IntoIterator<Item = (&'a hir::Expr, Operand<'a>)>,
        build: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let substitutions = &mut self.function.substitutions;
        let substitute =
            |(expr, operand)| (std::ptr::from_ref(expr), substitutions.insert(std::ptr::from_ref(expr), operand));
        let replaced: Vec<_> = operands.into_iter().map(substitute).collect();
        let result = build(self);
        for (key, before) in replaced.into_iter().rev() {
            match before {
                Some(operand) => self.function.substitutions.insert(key, operand),
                None => self.function.substitutions.remove(&key),
            };
        }
        result
    }

    /// Evaluates the operation at the root of `expr` on scalars, or finds the storage that `expr` names.
    pub fn compute(&mut self, expr: &'a hir::Expr) -> Operand<'a> {
        Operand::Scalar(match &expr.kind {
            ExprKind::Constant(value) => match scalar_constant(value, expr.ty) {
                Some(constant) => constant,
                None => return self.constant_view(expr).into(),
            },
            ExprKind::Rebased(constant, lowers) => {
                let mut view = self.constant_view(constant);
                view.dimensions
                    .iter_mut()
                    .zip(lowers)
                    .for_each(|(dimension, &lower)| dimension.lower = Expr::index(lower));
                return view.into();
            }
            ExprKind::Variable(variable) => return self.variable(*variable),
            ExprKind::Part(base, step) => return self.part(base, step, expr.ty),
            ExprKind::Procedure(procedure) => self.procedure_value(*procedure),
            ExprKind::Null => return self.null(expr).into(),
            ExprKind::Parentheses(operand) if !fits_register(expr.ty) => {
                let view = self.view(operand);
                return self.value_of(view).into();
            }
            ExprKind::Parentheses(operand) if matches!(expr.ty, Type::Real(_) | Type::Complex(_)) => {
                self.scalar(operand).unary(Unary::Parentheses)
            }
            ExprKind::Parentheses(operand) => self.scalar(operand),
            ExprKind::Negate(operand) => self.scalar(operand).unary(Unary::Negate),
            ExprKind::Not(operand) => !self.scalar(operand),
            ExprKind::Binary(Operator::Concatenate, left, right) => return self.concatenate(left, right).into(),
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right),
            ExprKind::Convert(operand) if expr.ty.is_character() => {
                return self.convert_string(operand, expr.ty).into();
            }
            ExprKind::Convert(operand) => {
                let value = self.scalar(operand);
                match (operand.ty, expr.ty) {
                    (Type::Unsigned(_), _) | (_, Type::Unsigned(_)) => {
                        self.convert_unsigned(value, operand.ty, expr.ty)
                    }
                    _ => self.convert_number(value, expr.ty),
                }
            }
            ExprKind::Conditional(parts) => return self.conditional(expr, parts),
            ExprKind::Call(call) => return self.function_reference(expr, call),
            ExprKind::Intrinsic(intrinsic, arguments) => return self.intrinsic(expr, intrinsic, arguments),
            ExprKind::Structure(components, lengths) => return self.structure(expr.ty, components, lengths).into(),
            ExprKind::Let(bindings, body) => return self.statement_function(expr, bindings, body),
            ExprKind::OwnParameter(index) => {
                self.convert(register_ty(expr.ty), self.function.own_parameters[*index].clone())
            }
            ExprKind::Array(_) => unreachable!("a constructor is an array operation"),
            ExprKind::Error | ExprKind::Boz(_) => unreachable!("checking leaves no {:?}", expr.kind),
        })
    }

    pub fn convert_number(&mut self, value: Expr, ty: Type) -> Expr {
        match (self.type_of(&value), register_ty(ty)) {
            (from, to) if from == to => value,
            (from @ Ty::Int(_), Ty::Bool) => value.differs(Expr::Int(0, from)),
            (Ty::Complex(_), to @ Ty::Complex(_)) => self.convert(to, value),
            (Ty::Complex(_), to) => self.convert(to, value.unary(Unary::RealPart)),
            (_, Ty::Complex(kind)) => complex(self.convert(Ty::Real(kind), value), real(0.0, kind)),
            (_, to) => self.convert(to, value),
        }
    }

    fn binary(&mut self, operator: Operator, left: &'a hir::Expr, right: &'a hir::Expr) -> Expr {
        if let (Operator::Compare(which), true) = (operator, left.ty.is_character()) {
            let (left, right) = (self.read_view(left), self.read_view(right));
            return self.compare_strings(relation(which), &left, &right);
        }
        let x = self.scalar(left);
        match operator {
            Operator::And if self.is_worth_skipping(right) => {
                return self.choose(x, Ty::Bool, |this| this.scalar(right), |_| Expr::bool(false));
            }
            Operator::Or if self.is_worth_skipping(right) => {
                return self.choose(x, Ty::Bool, |_| Expr::bool(true), |this| this.scalar(right));
            }
            _ => {}
        }
        let y = self.scalar(right);
        match operator {
            Operator::Add => x + y,
            Operator::Subtract => x - y,
            Operator::Multiply => self.multiply(x, y),
            Operator::Divide if matches!(left.ty, Type::Unsigned(_)) => {
                self.divide_unsigned(x, y, left.ty.kind().expect("it has a kind"))
            }
            Operator::Divide => match real_only(&y) {
                Some(divisor) => self.scale_parts(x, Binary::Divide, divisor),
                None => x.divide(y),
            },
            Operator::Power => match right.ty {
                Type::Unsigned(kind) => {
                    let exponent = self.unsigned_exponent(y, kind);
                    self.power(x, exponent)
                }
                _ => self.power(x, y),
            },
            Operator::Compare(which) => x.compare(relation(which), y),
            Operator::And => x.and(y),
            Operator::Or => x.or(y),
            Operator::Equivalent => !x.binary(Binary::Xor, y),
            Operator::NotEquivalent => x.binary(Binary::Xor, y),
            Operator::Concatenate => unreachable!("a string is not a scalar value"),
        }
    }

    /// Whether the right operand of `.AND.` or `.OR.` is costly, or may rely on the left to guard it.
    pub fn is_worth_skipping(&self, operand: &hir::Expr) -> bool {
        let is_risky = |expr: &hir::Expr| match &expr.kind {
            ExprKind::Variable(variable) => {
                let object = &self.program.variables[*variable].object;
                object.is_indirect() || object.has(hir::Attributes::OPTIONAL)
            }
            ExprKind::Binary(operator, left, _) => left.ty.is_character() || *operator == Operator::Divide,
            ExprKind::Intrinsic(intrinsic, _) => *intrinsic != hir::Intrinsic::Numeric(hir::Numeric::Abs),
            ExprKind::Part(..) | ExprKind::Call(_) => true,
            _ => false,
        };
        let may_fail = self.options.checks.undefined || !self.is_substituted(operand) && operand.any(is_risky);
        may_fail && (self.options.optimize || !self.is_impure(operand))
    }

    pub fn is_impure(&self, expr: &hir::Expr) -> bool {
        expr.any(|part| match &part.kind {
            ExprKind::Call(call) => !self.program.procedures[call.interface].is_pure,
            ExprKind::Intrinsic(intrinsic, _) => matches!(intrinsic, hir::Intrinsic::Library(_)),
            _ => false,
        })
    }

    pub fn multiply(&mut self, x: Expr, y: Expr) -> Expr {
        match (real_only(&x), real_only(&y)) {
            (_, Some(factor)) => self.scale_parts(x, Binary::Multiply, factor),
            (Some(factor), None) => self.scale_parts(y, Binary::Multiply, factor),
            (None, None) => x * y,
        }
    }

    /// Multiplies or divides both parts of a complex number by a real.
    fn scale_parts(&mut self, value: Expr, operator: Binary, factor: Expr) -> Expr {
        let (value, factor) = (self.hold(value), self.hold(factor));
        let scaled = |part| value.clone().unary(part).binary(operator, factor.clone());
        complex(scaled(Unary::RealPart), scaled(Unary::ImaginaryPart))
    }

    fn power(&mut self, base: Expr, exponent: Expr) -> Expr {
        let ty = self.type_of(&base);
        match exponent.as_int() {
            Some(0) => number(1, ty),
            Some(count)
                if count.unsigned_abs() <= MAX_EXPANDED_EXPONENT && (count > 0 || !matches!(ty, Ty::Int(_))) =>
            {
                let base = self.hold(base);
                let product = self.repeated_product(&base, count.unsigned_abs());
                if count < 0 { number(1, ty).divide(product) } else { product }
            }
            _ if matches!(self.type_of(&exponent), Ty::Int(_)) => base.binary(Binary::IntegerPower, exponent),
            _ => Expr::Math(Math::Pow, vec![base, exponent]),
        }
    }

    fn repeated_product(&mut self, base: &Expr, count: u128) -> Expr {
        if count == 1 {
            return base.clone();
        }
        let half = self.repeated_product(base, count / 2);
        let half = self.hold(half);
        if count.is_multiple_of(2) { half.clone() * half } else { half.clone() * half * base.clone() }
    }

    fn conditional(&mut self, expr: &'a hir::Expr, [condition, yes, no]: &'a [hir::Expr; 3]) -> Operand<'a> {
        let condition = self.scalar(condition);
        if fits_register(expr.ty) && expr.rank() == 0 {
            let ty = register_ty(expr.ty);
            return Operand::Scalar(self.choose(condition, ty, |this| this.scalar(yes), |this| this.scalar(no)));
        }
        let result = self.new_holder(self.indirect_object(expr.ty, expr.rank(), hir::Attributes::ALLOCATABLE), None);
        self.either(
            condition,
            |this| this.assign_allocatable(&result, yes),
            |this| this.assign_allocatable(&result, no),
        );
        let view = self.open_pinned(&result).rebased();
        let owned = view.clone();
        self.defer(move |this| {
            this.release(&owned);
            this.free(&owned.place);
        });
        view.into()
    }

    fn statement_function(
        &mut self,
        expr: &'a hir::Expr,
        bindings: &'a [(hir::VariableId, hir::Expr)],
        body: &'a hir::Expr,
    ) -> Operand<'a> {
        let mut operands = Vec::new();
        for (variable, value) in bindings {
            let operand = self.held_operand(value);
            operands.push((
                *variable,
                self.with_length(operand, self.program.variables[*variable].object.constant_length()),
            ));
        }
        let result = self.with_bindings(operands, |this| this.held_operand(body));
        self.with_length(result, expr.length)
    }
}

/// The real part of a complex expression that was converted from a real.
fn real_only(value: &Expr) -> Option<Expr> {
    match value {
        Expr::Binary(Binary::Complex, parts) if matches!(parts[1], Expr::Real(0, _)) => Some(parts[0].clone()),
        _ => None,
    }
}
