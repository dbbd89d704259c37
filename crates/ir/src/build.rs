//! Constructors that fold integer constants as they go, so that address arithmetic stays small.

use std::ops::{Add, Mul, Not, Sub};

use crate::*;

impl Ty {
    /// Bytes in memory.
    pub fn size(self, module: &Module) -> u64 {
        match self {
            Ty::Record(record) => module.records[record].size,
            scalar => scalar.scalar_size(),
        }
    }

    /// Bytes in memory of anything but a record.
    pub fn scalar_size(self) -> u64 {
        match self {
            Ty::Bool => 1,
            Ty::Real(10) => 16,
            Ty::Int(kind) | Ty::Real(kind) => u64::from(kind),
            Ty::Complex(kind) => 2 * Ty::Real(kind).scalar_size(),
            Ty::Ptr => 8,
            Ty::Record(_) => unreachable!("the size of a record is in its module"),
        }
    }
}

impl Expr {
    pub const NULL: Expr = Expr::Int(0, Ty::Ptr);
    pub const ZERO: Expr = Expr::Int(0, INDEX);
    pub const ONE: Expr = Expr::Int(1, INDEX);

    /// `value` cut to an integer of type `ty`.
    pub fn wrapped(value: i128, ty: Ty) -> Expr {
        let spare = if let Ty::Int(kind) = ty { 128 - 8 * u32::from(kind) } else { 0 };
        Expr::Int(value << spare >> spare, ty)
    }

    pub fn index(value: i64) -> Expr {
        Expr::Int(value.into(), INDEX)
    }

    pub fn size(value: u64) -> Expr {
        Expr::Int(value.into(), INDEX)
    }

    pub fn bool(value: bool) -> Expr {
        Expr::Int(value.into(), Ty::Bool)
    }

    pub fn as_int(&self) -> Option<i128> {
        if let Expr::Int(value, _) = self { Some(*value) } else { None }
    }

    /// Whether it costs nothing to repeat, and has the same value wherever it stands.
    pub fn is_atom(&self) -> bool {
        use Expr::*;
        matches!(self, Int(..) | Real(..) | Value(_) | Slot(_) | Global(_) | Function(_) | Storage(_))
    }

    pub fn unary(self, operator: Unary) -> Expr {
        match (operator, self) {
            (Unary::Negate, Expr::Int(value, ty)) => Expr::wrapped(value.wrapping_neg(), ty),
            (Unary::Not, Expr::Int(value, Ty::Bool)) => Expr::bool(value == 0),
            (Unary::Not, Expr::Unary(Unary::Not, operand)) => *operand,
            (Unary::RealPart | Unary::ImaginaryPart, Expr::Binary(Binary::Complex, parts)) => {
                let [real, imaginary] = *parts;
                if operator == Unary::RealPart { real } else { imaginary }
            }
            (_, operand) => Expr::Unary(operator, Box::new(operand)),
        }
    }

    pub fn binary(self, operator: Binary, right: Expr) -> Expr {
        use Binary::*;
        if let (&Expr::Int(a, ty), &Expr::Int(b, _)) = (&self, &right) {
            let folded = match operator {
                Add => Some(a.wrapping_add(b)),
                Subtract => Some(a.wrapping_sub(b)),
                Multiply => Some(a.wrapping_mul(b)),
                Divide => a.checked_div(b),
                Remainder | Wrap => a.checked_rem(b),
                Max => Some(a.max(b)),
                Min => Some(a.min(b)),
                And => Some(a & b),
                Or => Some(a | b),
                Xor => Some(a ^ b),
                _ => None,
            };
            if let Some(value) = folded {
                return Expr::wrapped(value, ty);
            }
        }
        match (operator, self, right) {
            (Add | Subtract | Offset | Or | Xor, x, Expr::Int(0, _)) | (Add | Or, Expr::Int(0, _), x) => x,
            (Multiply | Divide, x, Expr::Int(1, _)) | (Multiply, Expr::Int(1, _), x) => x,
            (And, x, Expr::Int(1, Ty::Bool)) | (And, Expr::Int(1, Ty::Bool), x) => x,
            (Multiply | And, zero @ Expr::Int(0, _), _) | (Multiply | And, _, zero @ Expr::Int(0, _)) => zero,
            (Or, yes @ Expr::Int(1, Ty::Bool), _) | (Or, _, yes @ Expr::Int(1, Ty::Bool)) => yes,
            (Subtract, x, Expr::Int(b, INDEX)) if b != i64::MIN.into() => x + Expr::Int(-b, INDEX),
            (Add, constant @ Expr::Int(_, INDEX), x) => x + constant,
            (Add, Expr::Binary(Add, sum), b @ Expr::Int(_, INDEX)) if is_small(&sum[1]) && is_small(&b) => {
                let [x, a] = *sum;
                x + (a + b)
            }
            (_, left, right) => Expr::Binary(operator, Box::new([left, right])),
        }
    }

    pub fn compare(self, relation: Relation, right: Expr) -> Expr {
        use Relation::*;
        match (relation, self, right) {
            (Equal, Expr::Int(a, _), Expr::Int(b, _)) => Expr::bool(a == b),
            (NotEqual, Expr::Int(a, _), Expr::Int(b, _)) => Expr::bool(a != b),
            (Less, Expr::Int(a, _), Expr::Int(b, _)) => Expr::bool(a < b),
            (LessEqual, Expr::Int(a, _), Expr::Int(b, _)) => Expr::bool(a <= b),
            (Greater, Expr::Int(a, _), Expr::Int(b, _)) => Expr::bool(a > b),
            (GreaterEqual, Expr::Int(a, _), Expr::Int(b, _)) => Expr::bool(a >= b),
            (_, left, right) => Expr::Compare(relation, Box::new([left, right])),
        }
    }

    pub fn equals(self, right: Expr) -> Expr {
        self.compare(Relation::Equal, right)
    }

    pub fn differs(self, right: Expr) -> Expr {
        self.compare(Relation::NotEqual, right)
    }

    pub fn less(self, right: Expr) -> Expr {
        self.compare(Relation::Less, right)
    }

    pub fn and(self, right: Expr) -> Expr {
        self.binary(Binary::And, right)
    }

    pub fn or(self, right: Expr) -> Expr {
        self.binary(Binary::Or, right)
    }

    pub fn max(self, right: Expr) -> Expr {
        self.binary(Binary::Max, right)
    }

    pub fn min(self, right: Expr) -> Expr {
        self.binary(Binary::Min, right)
    }

    pub fn divide(self, right: Expr) -> Expr {
        self.binary(Binary::Divide, right)
    }

    pub fn offset(self, bytes: Expr) -> Expr {
        self.binary(Binary::Offset, bytes)
    }

    /// `yes` if this condition holds, else `no`.
    pub fn select(self, yes: Expr, no: Expr) -> Expr {
        match self {
            Expr::Int(0, _) => no,
            Expr::Int(..) => yes,
            _ if yes.is_atom() && yes == no => yes,
            condition => Expr::Select(Box::new([condition, yes, no])),
        }
    }

    /// The product of `factors`.
    pub fn product<'a>(factors: impl IntoIterator<Item = &'a Expr>) -> Expr {
        factors.into_iter().fold(Expr::ONE, |product, factor| product * factor.clone())
    }
}

/// A constant that can be regrouped with another without causing an overflow that the program does not have.
fn is_small(expr: &Expr) -> bool {
    expr.as_int().is_some_and(|value| value.unsigned_abs() < 1 << 32)
}

impl From<ValueId> for Expr {
    fn from(value: ValueId) -> Expr {
        Expr::Value(value)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operator:ident),*) => {$(
        impl $name for Expr {
            type Output = Expr;
            fn $method(self, right: Expr) -> Expr {
                self.binary(Binary::$operator, right)
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Subtract, Mul mul Multiply);

impl Not for Expr {
    type Output = Expr;
    fn not(self) -> Expr {
        self.unary(Unary::Not)
    }
}

impl Place {
    pub fn new(object: ObjectId, base: Expr, ty: Ty, content: Content) -> Place {
        Place { object, base, indices: Vec::new(), offset: Expr::ZERO, ty, content }
    }

    /// Whether the first bytes of the number here, up to eight, all have this value. They need not have been set.
    pub fn starts_with(&self, byte: u8) -> Expr {
        let ty = Ty::Int(self.ty.scalar_size().min(8) as u8);
        let word = Place { ty, content: Content::Volatile, ..self.clone() };
        word.load().equals(Expr::wrapped(i128::from_le_bytes([byte; 16]), ty))
    }

    pub fn load(self) -> Expr {
        Expr::Load(Box::new(self))
    }

    pub fn address(self) -> Expr {
        Expr::Address(Box::new(self))
    }
}

impl Stmt {
    /// A counted loop that promises nothing.
    pub fn counted(index: ValueId, count: Expr, body: Block, is_independent: bool, span: source::Span) -> Stmt {
        Stmt::Loop(Box::new(Loop { index, count, body, is_independent, promise: Promise::None, span }))
    }
}

impl Argument {
    /// A value, or an address that the callee may store through but does not keep.
    pub fn new(value: Expr) -> Argument {
        Argument { value, role: Role::Ordinary, object: None, may_be_written: true, may_escape: false, section: None }
    }
}

impl Body {
    pub fn type_of(&self, expr: &Expr) -> Ty {
        let part = |ty| if let Ty::Complex(kind) = ty { Ty::Real(kind) } else { ty };
        match expr {
            Expr::Int(_, ty) | Expr::Convert(_, ty, _) => *ty,
            Expr::Real(_, kind) => Ty::Real(*kind),
            Expr::Value(value) => self.values[*value],
            Expr::Slot(_) | Expr::Global(_) | Expr::Function(_) | Expr::Storage(_) | Expr::Address(_) => Ty::Ptr,
            Expr::Load(place) => place.ty,
            Expr::Unary(Unary::Abs | Unary::RealPart | Unary::ImaginaryPart, operand) => part(self.type_of(operand)),
            Expr::Unary(_, operand) => self.type_of(operand),
            Expr::Binary(Binary::Complex, parts) => match self.type_of(&parts[0]) {
                Ty::Real(kind) => Ty::Complex(kind),
                other => unreachable!("a complex number with parts of type {other:?}"),
            },
            Expr::Binary(Binary::IntegerPower | Binary::Offset, operands) => self.type_of(&operands[0]),
            // Long sums lean to the left.
            Expr::Binary(_, operands) => self.type_of(&operands[1]),
            Expr::Compare(..) => Ty::Bool,
            Expr::Select(operands) => self.type_of(&operands[1]),
            Expr::Math(_, operands) => self.type_of(operands.last().expect("a function has an operand")),
        }
    }

    /// `expr` as a `ty`; itself if it is one.
    pub fn convert(&self, conversion: Conversion, ty: Ty, expr: Expr) -> Expr {
        match (conversion, ty, expr) {
            (_, _, expr) if self.type_of(&expr) == ty => expr,
            (Conversion::Numeric | Conversion::Exact, Ty::Int(_), Expr::Int(value, _)) => Expr::wrapped(value, ty),
            (Conversion::Numeric, Ty::Int(_), Expr::Convert(Conversion::Exact, _, wide))
                if self.type_of(&wide) == ty =>
            {
                *wide
            }
            (_, _, expr) => Expr::Convert(conversion, ty, Box::new(expr)),
        }
    }

    /// An object that the compiler made.
    pub fn new_object(&mut self, origin: Origin) -> ObjectId {
        let is_target = matches!(origin, Origin::Pointee | Origin::Unknown);
        self.objects.push(Object { name: String::new(), origin, is_target })
    }

    /// A slot of its own for one scalar, which is not a record.
    pub fn new_scalar(&mut self, ty: Ty) -> Place {
        let size = ty.scalar_size();
        let slot = self.slots.push(Slot { size, alignment: size.min(16) });
        Place::new(self.new_object(Origin::Local), Expr::Slot(slot), ty, Content::Data)
    }
}
