//! Expressions on integers, reals, conditions and pointers.

use ir::{Binary, Conversion, Expr, Relation, Ty, Unary};

use crate::function::Writer;
use crate::operand::{Operand, Value, type_name};

impl<'a> Writer<'a, '_> {
    pub fn expr(&mut self, expr: &'a Expr) -> Value<'a> {
        match expr {
            Expr::Int(0, Ty::Ptr) => Value::new(Ty::Ptr, Operand::Null),
            Expr::Int(address, Ty::Ptr) => Value::new(Ty::Ptr, value!(self, "inttoptr i64 {address} to ptr")),
            Expr::Int(value, ty) => Value::new(*ty, Operand::Int(*value)),
            Expr::Real(bits, kind) => Value::new(Ty::Real(*kind), Operand::Real(*bits, *kind)),
            Expr::Value(value) => self.values[*value].unwrap_or(Value::new(self.body.values[*value], Operand::Poison)),
            Expr::Slot(slot) => Value::new(Ty::Ptr, self.slot(*slot)),
            Expr::Global(global) => Value::new(Ty::Ptr, self.unit.global(*global)),
            Expr::Function(function) => Value::new(Ty::Ptr, self.unit.function(*function)),
            Expr::Storage(_) => unreachable!("code generation reads loop form"),
            Expr::Load(place) => self.load(place),
            Expr::Address(place) => Value::new(Ty::Ptr, self.address(place)),
            Expr::Unary(Unary::Parentheses, operand) => self.parenthesized(operand),
            Expr::Unary(operator, operand) => {
                let operand = self.expr(operand);
                self.unary(*operator, operand)
            }
            Expr::Binary(operator, operands) => {
                let (left, right) = (self.expr(&operands[0]), self.expr(&operands[1]));
                self.binary(*operator, left, right)
            }
            Expr::Compare(relation, operands) => {
                let (left, right) = (self.expr(&operands[0]), self.expr(&operands[1]));
                Value::new(Ty::Bool, self.compare(*relation, left, right))
            }
            Expr::Convert(conversion, ty, operand) => {
                let operand = self.expr(operand);
                self.convert(*conversion, *ty, operand)
            }
            Expr::Select(operands) => {
                let [condition, yes, no] = operands.each_ref().map(|operand| self.expr(operand));
                self.select(condition.first, yes, no)
            }
            Expr::Math(function, operands) => {
                let operands: Vec<_> = operands.iter().map(|operand| self.expr(operand)).collect();
                self.math(*function, &operands)
            }
        }
    }

    /// The freedom that real arithmetic has, with a blank after it.
    pub fn real_flags(&self) -> &'static str {
        let options = self.unit.options;
        match (options.fast_math, options.contract && self.unit.is_optimizing()) {
            (true, true) => "reassoc nsz arcp afn contract ",
            (true, false) => "reassoc nsz arcp afn ",
            (false, true) => "contract ",
            (false, false) => "",
        }
    }

    /// A product in parentheses is rounded, not fused; and nothing is regrouped across them.
    fn parenthesized(&mut self, operand: &'a Expr) -> Value<'a> {
        let mut value = match operand {
            Expr::Binary(Binary::Multiply, factors) if matches!(self.body.type_of(operand), Ty::Real(_)) => {
                let (left, right) = (self.expr(&factors[0]), self.expr(&factors[1]));
                Value::new(left.ty, value!(self, "fmul {left}, {}", right.first))
            }
            _ => self.expr(operand),
        };
        if self.unit.options.fast_math && matches!(value.ty, Ty::Real(_)) {
            value.first = self.intrinsic("arithmetic.fence", "", &[value]);
        }
        value
    }

    fn unary(&mut self, operator: Unary, operand: Value<'a>) -> Value<'a> {
        let name = type_name(operand.ty);
        let zero_is_defined = Value::new(Ty::Bool, Operand::Int(0));
        let result = match (operator, operand.ty) {
            (_, Ty::Complex(kind)) => return self.complex_unary(operator, kind, operand),
            (Unary::Negate, Ty::Real(_)) => value!(self, "fneg {operand}"),
            (Unary::Negate, _) => value!(self, "sub {name} 0, {}", operand.first),
            (Unary::Not, _) => value!(self, "xor {operand}, -1"),
            (Unary::Abs, Ty::Real(_)) => self.intrinsic("fabs", "", &[operand]),
            (Unary::Abs, _) => self.intrinsic("abs", "", &[operand, zero_is_defined]),
            (Unary::CountOnes, _) => self.intrinsic("ctpop", "", &[operand]),
            (Unary::LeadingZeros, _) => self.intrinsic("ctlz", "", &[operand, zero_is_defined]),
            (Unary::TrailingZeros, _) => self.intrinsic("cttz", "", &[operand, zero_is_defined]),
            (Unary::RealPart | Unary::ImaginaryPart | Unary::Parentheses, ty) => unreachable!("{operator:?} of {ty}"),
        };
        Value::new(operand.ty, result)
    }

    pub fn binary(&mut self, operator: Binary, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        match (operator, left.ty) {
            (Binary::IntegerPower, _) => self.integer_power(left, right),
            (Binary::Complex, Ty::Real(kind)) => Value::complex(kind, left.first, right.first),
            (Binary::Offset, _) => Value::new(Ty::Ptr, value!(self, "getelementptr i8, {left}, {right}")),
            (_, Ty::Complex(kind)) => self.complex_binary(operator, kind, left, right),
            (_, Ty::Real(_)) => Value::new(left.ty, self.real_binary(operator, left, right)),
            _ => Value::new(left.ty, self.integer_binary(operator, left, right)),
        }
    }

    fn integer_binary(&mut self, operator: Binary, left: Value<'a>, right: Value<'a>) -> Operand<'a> {
        let wraps = self.unit.options.wraps || !self.unit.is_optimizing();
        let instruction = match operator {
            Binary::Add if !wraps => "add nsw",
            Binary::Subtract if !wraps => "sub nsw",
            Binary::Multiply if !wraps => "mul nsw",
            Binary::Add | Binary::AddInAnyOrder => "add",
            Binary::Subtract => "sub",
            Binary::Multiply | Binary::MultiplyInAnyOrder => "mul",
            Binary::Divide => "sdiv",
            Binary::Remainder => "srem",
            Binary::And => "and",
            Binary::Or => "or",
            Binary::Xor => "xor",
            Binary::ShiftLeft => "shl",
            Binary::ShiftRightLogical => "lshr",
            Binary::ShiftRightArithmetic => "ashr",
            Binary::Max | Binary::MaxNumber => return self.choose(Relation::Greater, left, right),
            Binary::Min | Binary::MinNumber => return self.choose(Relation::Less, left, right),
            Binary::Wrap => {
                let is_inside = self.compare(Relation::Less, left, right);
                let wrapped = self.binary(Binary::Subtract, left, right);
                return self.select(is_inside, left, wrapped).first;
            }
            Binary::IntegerPower | Binary::Complex | Binary::Offset => unreachable!("{operator:?} of {}", left.ty),
        };
        value!(self, "{instruction} {left}, {}", right.first)
    }

    fn real_binary(&mut self, operator: Binary, left: Value<'a>, mut right: Value<'a>) -> Operand<'a> {
        let flags = self.real_flags();
        let is_vectorizable = self.unit.is_optimizing() && matches!(left.ty, Ty::Real(4 | 8));
        let assumes_numbers = is_vectorizable && self.unit.options.fast_math;
        let instruction = match operator {
            Binary::Add => "fadd",
            Binary::Subtract => "fsub",
            Binary::Multiply => "fmul",
            Binary::AddInAnyOrder => "fadd reassoc",
            Binary::MultiplyInAnyOrder => "fmul reassoc",
            Binary::Divide => {
                right = self.pinned(right);
                "fdiv"
            }
            Binary::Max if assumes_numbers => return self.intrinsic("maxnum", "nnan nsz ", &[left, right]),
            Binary::Min if assumes_numbers => return self.intrinsic("minnum", "nnan nsz ", &[left, right]),
            Binary::Max => return self.choose(Relation::Greater, left, right),
            Binary::Min => return self.choose(Relation::Less, left, right),
            Binary::MaxNumber if is_vectorizable => return self.intrinsic("maximumnum", "nsz ", &[left, right]),
            Binary::MinNumber if is_vectorizable => return self.intrinsic("minimumnum", "nsz ", &[left, right]),
            Binary::MaxNumber => return self.choose_number(Relation::Greater, left, right),
            Binary::MinNumber => return self.choose_number(Relation::Less, left, right),
            _ => unreachable!("{operator:?} of {}", left.ty),
        };
        value!(self, "{instruction} {flags}{left}, {}", right.first)
    }

    /// Where exceptions trap, keeps an operation on `operand` from moving above the branch that guards it.
    pub fn pinned(&mut self, operand: Value<'a>) -> Value<'a> {
        if !(self.unit.options.traps && self.unit.is_optimizing() && matches!(operand.ty, Ty::Real(4 | 8))) {
            return operand;
        }
        let (name, class) = (type_name(operand.ty), self.unit.options.target.machine.real_constraint);
        Value::new(operand.ty, value!(self, "call {name} asm sideeffect \"\", \"={class},0\"({operand})"))
    }

    /// `left` if it is in this relation to `right`, else `right`.
    fn choose(&mut self, relation: Relation, left: Value<'a>, right: Value<'a>) -> Operand<'a> {
        let holds = self.compare(relation, left, right);
        self.select(holds, left, right).first
    }

    fn choose_number(&mut self, relation: Relation, left: Value<'a>, right: Value<'a>) -> Operand<'a> {
        let chosen = Value::new(left.ty, self.choose(relation, left, right));
        let right_is_nan = self.compare(Relation::NotEqual, right, right);
        self.select(right_is_nan, left, chosen).first
    }

    pub fn compare(&mut self, relation: Relation, left: Value<'a>, right: Value<'a>) -> Operand<'a> {
        let (integer, real) = match relation {
            Relation::Equal => ("eq", "oeq"),
            Relation::NotEqual => ("ne", "une"),
            Relation::Less => ("slt", "olt"),
            Relation::LessEqual => ("sle", "ole"),
            Relation::Greater => ("sgt", "ogt"),
            Relation::GreaterEqual => ("sge", "oge"),
            Relation::UnsignedLess => ("ult", "ult"),
            Relation::UnsignedLessEqual => ("ule", "ule"),
        };
        match left.ty {
            Ty::Real(_) => value!(self, "fcmp {real} {left}, {}", right.first),
            Ty::Complex(_) => {
                let first = value!(self, "fcmp {real} {left}, {}", right.first);
                let second = value!(self, "fcmp {real} {} {}, {}", type_name(left.ty), left.second, right.second);
                value!(self, "{} i1 {first}, {second}", if relation == Relation::Equal { "and" } else { "or" })
            }
            _ => value!(self, "icmp {integer} {left}, {}", right.first),
        }
    }

    pub fn select(&mut self, condition: Operand, yes: Value<'a>, no: Value<'a>) -> Value<'a> {
        let mut chosen = Value::new(yes.ty, value!(self, "select i1 {condition}, {yes}, {no}"));
        if let Ty::Complex(_) = yes.ty {
            let name = type_name(yes.ty);
            chosen.second = value!(self, "select i1 {condition}, {name} {}, {name} {}", yes.second, no.second);
        }
        chosen
    }

    pub fn convert(&mut self, conversion: Conversion, ty: Ty, operand: Value<'a>) -> Value<'a> {
        let name = type_name(ty);
        let instruction = match (conversion, operand.ty, ty) {
            _ if operand.ty == ty => return operand,
            (_, Ty::Complex(from), Ty::Complex(to)) => {
                let parts = [operand.first, operand.second].map(|part| Value::new(Ty::Real(from), part));
                let [real, imaginary] = parts.map(|part| self.convert(conversion, Ty::Real(to), part).first);
                return Value::complex(to, real, imaginary);
            }
            (Conversion::Bits, Ty::Real(10), _) => {
                let bits = value!(self, "bitcast {operand} to i80");
                return Value::new(ty, value!(self, "zext i80 {bits} to {name}"));
            }
            (Conversion::Bits, _, Ty::Real(10)) => {
                let bits = value!(self, "trunc {operand} to i80");
                return Value::new(ty, value!(self, "bitcast i80 {bits} to {name}"));
            }
            (Conversion::Bits, Ty::Ptr, _) => "ptrtoint",
            (Conversion::Bits, _, Ty::Ptr) => "inttoptr",
            (Conversion::Bits, ..) => "bitcast",
            (_, Ty::Bool, Ty::Int(_)) => "zext",
            (_, Ty::Bool, Ty::Real(_)) => "uitofp",
            (Conversion::Exact, Ty::Int(from), Ty::Int(to)) if from > to && !self.unit.options.wraps => "trunc nsw",
            (_, Ty::Int(from), Ty::Int(to)) if from > to => "trunc",
            (Conversion::Unsigned, Ty::Int(_), Ty::Int(_)) => "zext",
            (_, Ty::Int(_), Ty::Int(_)) => "sext",
            (_, Ty::Int(_), Ty::Real(_)) => "sitofp",
            (_, Ty::Real(_), Ty::Int(_)) if self.unit.is_optimizing() => {
                // A value out of range gives some integer, and does not license anything more.
                let converted = value!(self, "fptosi {operand} to {name}");
                return Value::new(ty, value!(self, "freeze {name} {converted}"));
            }
            (_, Ty::Real(_), Ty::Int(_)) => "fptosi",
            (_, Ty::Real(from), Ty::Real(to)) if from > to => "fptrunc",
            (_, Ty::Real(_), Ty::Real(_)) => "fpext",
            (_, from, _) => unreachable!("no {conversion:?} conversion from {from} to {ty}"),
        };
        Value::new(ty, value!(self, "{instruction} {operand} to {name}"))
    }
}
