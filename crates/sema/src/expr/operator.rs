//! Intrinsic and defined operations (F2018 10.1.5 and 10.1.6).

use hir::{Bits, Expr, ExprKind, Intrinsic, Operator, Relation, Type};
use source::{Diagnostic, Span};
use syntax::ast::{self, BinaryOp, GenericKind, Ident, UnaryOp};

use super::convert::common_numeric_type;
use super::{is_unsigned, like};
use crate::checker::{Checked, Checker, Reported};
use crate::symbol::generic_key;
use crate::type_info::Ordinal;

fn operator_of(written: BinaryOp) -> Operator {
    match written {
        BinaryOp::Power => Operator::Power,
        BinaryOp::Multiply => Operator::Multiply,
        BinaryOp::Divide => Operator::Divide,
        BinaryOp::Add => Operator::Add,
        BinaryOp::Subtract => Operator::Subtract,
        BinaryOp::Concatenate => Operator::Concatenate,
        BinaryOp::Equal => Operator::Compare(Relation::Equal),
        BinaryOp::NotEqual => Operator::Compare(Relation::NotEqual),
        BinaryOp::Less => Operator::Compare(Relation::Less),
        BinaryOp::LessEqual => Operator::Compare(Relation::LessEqual),
        BinaryOp::Greater => Operator::Compare(Relation::Greater),
        BinaryOp::GreaterEqual => Operator::Compare(Relation::GreaterEqual),
        BinaryOp::And => Operator::And,
        BinaryOp::Or => Operator::Or,
        BinaryOp::Equivalent => Operator::Equivalent,
        BinaryOp::NotEquivalent => Operator::NotEquivalent,
    }
}

/// The type in which an intrinsic operation is done, if there is one for these operands (F2018 table 10.2).
fn operand_type(operator: Operator, left: Type, right: Type) -> Option<Type> {
    match (operator, left, right) {
        (Operator::Concatenate | Operator::Compare(_), Type::Character(a), Type::Character(b)) => {
            (a == b).then_some(left)
        }
        (Operator::Concatenate, ..) => None,
        (Operator::Power, Type::Real(_) | Type::Complex(_), Type::Integer(_)) => Some(left),
        (Operator::Compare(Relation::Equal | Relation::NotEqual), ..) => common_numeric_type(left, right),
        (Operator::Compare(_), ..) => common_numeric_type(left, right).filter(|ty| !matches!(ty, Type::Complex(_))),
        (Operator::And | Operator::Or | Operator::Equivalent | Operator::NotEquivalent, ..) => match (left, right) {
            (Type::Logical(a), Type::Logical(b)) => Some(Type::Logical(a.max(b))),
            _ => None,
        },
        (Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide | Operator::Power, ..) => {
            common_numeric_type(left, right)
        }
    }
}

pub fn is_intrinsic_operation(operator: BinaryOp, left: Type, right: Type) -> bool {
    operand_type(operator_of(operator), left, right).is_some()
}

impl<'a> Checker<'a> {
    pub fn unary(&mut self, operator: UnaryOp, written: &'a ast::Expr, span: Span) -> Checked<Expr> {
        if let (UnaryOp::Minus, ast::ExprKind::Integer { digits, kind }) = (operator, &written.kind) {
            return self.signed_literal(digits, kind.as_deref(), true, span);
        }
        let operand = self.expr(written)?;
        let is_number = operand.ty.is_numeric() || is_unsigned(&operand);
        let (is_intrinsic, generic, kind): (_, _, fn(_) -> _) = match operator {
            UnaryOp::Plus => (is_number, GenericKind::Operator(BinaryOp::Add), ExprKind::Parentheses),
            UnaryOp::Minus => (is_number, GenericKind::Operator(BinaryOp::Subtract), ExprKind::Negate),
            UnaryOp::Not => (matches!(operand.ty, Type::Logical(_)), GenericKind::Not, ExprKind::Not),
        };
        if is_intrinsic {
            let operand = self.expect_value(operand)?;
            return self.fold(Expr { span, ..like(operand, kind) });
        }
        let operands = match self.defined_operator(&generic_key(&generic), vec![operand], span)? {
            Ok(call) => return Ok(call),
            Err(operands) => operands,
        };
        if self.options.dec && operator == UnaryOp::Not && matches!(operands[0].ty, Type::Integer(_)) {
            return self.bitwise(Bits::Not, operands, span);
        }
        Err(self.no_such_operation(operator.spelling(), &operands, span))
    }

    pub fn binary(
        &mut self,
        written: BinaryOp,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let (first, second) = (self.expr(left), self.expr(right));
        let (first, second) = (first?, second?);
        let first = self.typed_like(first, left, second.ty)?;
        let second = self.typed_like(second, right, first.ty)?;
        let operator = operator_of(written);
        let ty = operand_type(operator, first.ty, second.ty);
        let ranks_agree = first.rank() == second.rank() || first.rank() == 0 || second.rank() == 0;
        if is_unsigned(&first)
            && is_unsigned(&second)
            && operand_type(operator, Type::Integer(4), Type::Integer(4)).is_some()
        {
            return self.unsigned_operation(operator, first, second, span);
        }
        if let Some(ty) = ty.filter(|_| ranks_agree) {
            [left, right].into_iter().for_each(|operand| self.lint_widened_literal(operand, ty));
            self.lint_operation(operator, &first, &second, span);
            return self.intrinsic_operation(operator, ty, first, second, span);
        }
        match self.defined_operator(&generic_key(&GenericKind::Operator(written)), vec![first, second], span)? {
            Ok(call) => Ok(call),
            Err(operands) => self.last_resort(operator, written.spelling(), operands, span),
        }
    }

    /// A BOZ or Hollerith operand takes the type of the other operand.
    fn typed_like(&mut self, operand: Expr, written: &ast::Expr, other: Type) -> Checked<Expr> {
        match written.kind {
            ast::ExprKind::Hollerith(_) => Ok(self.reinterpret_text(operand, other)),
            ast::ExprKind::Boz(_) => self.convert_for_assignment(operand, other),
            _ => Ok(operand),
        }
    }

    pub fn intrinsic_operation(
        &mut self,
        operator: Operator,
        ty: Type,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Checked<Expr> {
        let (left, right) = (self.expect_value(left)?, self.expect_value(right)?);
        let shape = self.conform(left.shape.clone(), &right, "the other operand")?;
        let length = left.length.zip(right.length).filter(|_| operator == Operator::Concatenate).map(|(a, b)| a + b);
        let keeps_exponent = operator == Operator::Power && matches!(right.ty, Type::Integer(_));
        let left = self.convert(left, ty)?;
        let right = if keeps_exponent { right } else { self.convert(right, ty)? };
        let ty = if let Operator::Compare(_) = operator { Type::Logical(self.defaults.logical) } else { ty };
        let may_overflow = matches!(operator, Operator::Multiply | Operator::Power)
            && left.as_constant().is_some()
            && right.as_constant().is_some();
        let operation =
            Expr { kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)), ty, shape, length, span };
        if may_overflow { self.fold_leniently(operation) } else { self.fold(operation) }
    }

    /// The meanings that a program's own definitions take precedence over.
    fn last_resort(
        &mut self,
        operator: Operator,
        spelling: &str,
        mut operands: Vec<Expr>,
        span: Span,
    ) -> Checked<Expr> {
        let (left, right) = (operands[0].ty, operands[1].ty);
        let is_ordinal = left == right
            && match (operator, self.ordinal(left)) {
                (Operator::Compare(Relation::Equal | Relation::NotEqual), ordinal) => ordinal.is_some(),
                (Operator::Compare(_), ordinal) => matches!(ordinal, Some(Ordinal::Enumeration(_))),
                _ => false,
            };
        if is_ordinal {
            operands = self.each(operands, Self::unwrap_ordinal)?;
        }
        if let Some(ty) = operand_type(operator, operands[0].ty, operands[1].ty) {
            let [left, right] = operands.try_into().expect("a binary operator has two operands");
            return self.intrinsic_operation(operator, ty, left, right, span);
        }
        let is_bit_string = |ty| matches!(ty, Type::Integer(_) | Type::Logical(_));
        if self.options.dec && is_bit_string(left) && is_bit_string(right) {
            match operator {
                Operator::And => return self.bitwise(Bits::Iand, operands, span),
                Operator::Or => return self.bitwise(Bits::Ior, operands, span),
                Operator::NotEquivalent => return self.bitwise(Bits::Ieor, operands, span),
                Operator::Equivalent => {
                    let difference = self.bitwise(Bits::Ieor, operands, span)?;
                    return self.bitwise(Bits::Not, vec![difference], span);
                }
                _ => {}
            }
        }
        Err(self.no_such_operation(spelling, &operands, span))
    }

    /// DEC's logical operators on integers.
    fn bitwise(&mut self, operation: Bits, operands: Vec<Expr>, span: Span) -> Checked<Expr> {
        let ty = Type::Integer(
            operands.iter().filter_map(|operand| operand.ty.kind()).max().unwrap_or(self.defaults.integer),
        );
        let shape = operands
            .iter()
            .try_fold(hir::Shape::new(), |shape, operand| self.conform(shape, operand, "the other operand"))?;
        let operands = self.each(operands, |this, operand| this.convert(operand, ty).map(Some))?;
        self.fold(Expr {
            kind: ExprKind::Intrinsic(Intrinsic::Bits(operation), operands),
            ty,
            shape,
            length: None,
            span,
        })
    }

    pub fn defined_operation(&mut self, name: &Ident, operands: &[&'a ast::Expr], span: Span) -> Checked<Expr> {
        let operands = self.each(operands, |this, operand| this.expr(operand))?;
        let spelling = format!(".{}.", name.name);
        match self.defined_operator(&generic_key(&GenericKind::DefinedOperator(name.name.clone())), operands, span)? {
            Ok(call) => Ok(call),
            Err(operands) if name.name == "xor" && operands.len() == 2 => {
                self.require(source::Standard::Gnu, span, "`.xor.`");
                self.last_resort(Operator::NotEquivalent, &spelling, operands, span)
            }
            Err(operands) => Err(self.no_such_operation(&spelling, &operands, span)),
        }
    }

    fn no_such_operation(&mut self, spelling: &str, operands: &[Expr], span: Span) -> Reported {
        let described: Vec<String> = operands.iter().map(|operand| self.describe_value(operand)).collect();
        let mut diagnostic =
            Diagnostic::error(span, format!("there is no operator `{spelling}` for {}", described.join(" and ")));
        if matches!(spelling, "==" | "/=") && operands.iter().all(|operand| matches!(operand.ty, Type::Logical(_))) {
            diagnostic = diagnostic.help("logical values are compared with `.eqv.` and `.neqv.`");
        }
        self.report_unless_incomplete(diagnostic)
    }
}
