//! Mathematical functions: LLVM's intrinsics, the C library, and its vector routines.

use ir::{Binary, Conversion, Math, Relation, Ty};

use crate::call::{Actual, Callee};
use crate::function::Writer;
use crate::memory::Access;
use crate::operand::{Operand, Value, one, type_name};

/// What LLVM and glibc have of a function for kinds 4 and 8, beside the scalar routine.
#[derive(Clone, Copy, PartialEq)]
enum Support {
    Library,
    Intrinsic,
    Vector,
    VectorIntrinsic,
}

fn describe(function: Math) -> (&'static str, Support) {
    use Support::*;
    match function {
        Math::Sqrt => ("sqrt", Intrinsic),
        Math::Exp => ("exp", VectorIntrinsic),
        Math::Log => ("log", VectorIntrinsic),
        Math::Log10 => ("log10", VectorIntrinsic),
        Math::Pow => ("pow", VectorIntrinsic),
        Math::Hypot => ("hypot", Vector),
        Math::Sin => ("sin", VectorIntrinsic),
        Math::Cos => ("cos", VectorIntrinsic),
        Math::Tan => ("tan", VectorIntrinsic),
        Math::Asin => ("asin", VectorIntrinsic),
        Math::Acos => ("acos", VectorIntrinsic),
        Math::Atan => ("atan", VectorIntrinsic),
        Math::Atan2 => ("atan2", VectorIntrinsic),
        Math::Sinh => ("sinh", VectorIntrinsic),
        Math::Cosh => ("cosh", VectorIntrinsic),
        Math::Tanh => ("tanh", VectorIntrinsic),
        Math::Asinh => ("asinh", Vector),
        Math::Acosh => ("acosh", Vector),
        Math::Atanh => ("atanh", Vector),
        Math::Erf => ("erf", Vector),
        Math::Erfc => ("erfc", Vector),
        Math::Tgamma => ("tgamma", Library),
        Math::Lgamma => ("lgamma", Library),
        Math::J0 => ("j0", Library),
        Math::J1 => ("j1", Library),
        Math::Y0 => ("y0", Library),
        Math::Y1 => ("y1", Library),
        Math::Trunc => ("trunc", Intrinsic),
        Math::Round => ("round", Intrinsic),
        Math::RoundEven => ("roundeven", Intrinsic),
        Math::Rint => ("rint", Intrinsic),
        Math::Floor => ("floor", Intrinsic),
        Math::Ceil => ("ceil", Intrinsic),
        Math::Fmod => ("fmod", Library),
        Math::Remainder => ("remainder", Library),
        Math::CopySign => ("copysign", Intrinsic),
        Math::NextAfter => ("nextafter", Library),
        Math::Logb => ("logb", Library),
        Math::Fma => ("fma", Intrinsic),
        Math::Jn => ("jn", Library),
        Math::Yn => ("yn", Library),
        Math::Scalbn => ("scalbn", Library),
    }
}

/// How the name of an intrinsic spells a type.
fn mangled(ty: Ty) -> &'static str {
    match ty {
        Ty::Real(4) => "f32",
        Ty::Real(8) => "f64",
        Ty::Real(10) => "f80",
        Ty::Real(_) => "f128",
        _ => type_name(ty),
    }
}

fn list(operands: &[Value]) -> String {
    operands.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
}

impl<'a> Writer<'a, '_> {
    /// Calls an intrinsic whose result is like its first operand. LLVM declares it.
    pub fn intrinsic(&mut self, name: &str, flags: &str, operands: &[Value]) -> Operand<'a> {
        let ty = operands[0].ty;
        value!(self, "call {flags}{} @llvm.{name}.{}({})", type_name(ty), mangled(ty), list(operands))
    }

    pub fn math(&mut self, function: Math, operands: &[Value<'a>]) -> Value<'a> {
        let operands: Vec<_> = operands.iter().map(|&operand| self.pinned(operand)).collect();
        let ty = operands.last().expect("a function has an operand").ty;
        let (Ty::Real(kind) | Ty::Complex(kind)) = ty else { unreachable!("{function:?} of {ty}") };
        let (name, support) = describe(function);
        let suffix = match kind {
            4 => "f",
            8 => "",
            10 => "l",
            _ => self.unit.options.target.quad_suffix,
        };
        let stem = format!("{}{name}", if ty == Ty::Complex(kind) { "c" } else { "" });
        let has_runtime = self.unit.options.target.runtime_triple.is_some();
        let is_ours = has_runtime && kind <= 8 && abi::library::QUICK_MATHS.contains(&stem.as_str());
        let routine = format!("{}{stem}{suffix}", if is_ours { "_oxfort_" } else { "" });
        let is_common = matches!(ty, Ty::Real(4 | 8));
        if support == Support::Intrinsic && (is_common || ty == Ty::Real(10) || function == Math::CopySign) {
            return Value::new(ty, self.intrinsic(name, "", &operands));
        }
        let mut attributes = String::from(" nounwind willreturn");
        if !self.travels_in_memory(ty) {
            attributes += " memory(none)";
        }
        if is_common && support != Support::Library && self.unit.is_optimizing() {
            let intrinsic = (support == Support::VectorIntrinsic).then(|| format!("llvm.{name}.{}", mangled(ty)));
            attributes += &self.vector_variants(intrinsic.as_ref().unwrap_or(&routine), &routine, kind, operands.len());
            if let Some(intrinsic) = intrinsic {
                let flags = self.real_flags();
                let operands = list(&operands);
                return Value::new(
                    ty,
                    value!(self, "call {flags}{} @{intrinsic}({operands}){attributes}", type_name(ty)),
                );
            }
        }
        let actuals: Vec<_> = operands.into_iter().map(|value| Actual { value, attributes: "" }).collect();
        self.invoke(Callee::Declared(&routine, "", ""), &actuals, Some(ty), &attributes).expect("it has a result")
    }

    /// The attribute that lets the vectoriser put libmvec's forms of `routine` for a call of `callee`.
    fn vector_variants(&mut self, callee: &str, routine: &str, kind: u8, arity: usize) -> String {
        let mut variants = Vec::new();
        for library in &self.unit.processor.vector_libraries {
            let lanes = library.bytes / kind;
            let shape = format!("N{lanes}{}", "v".repeat(arity));
            let symbol = format!("_ZGV{}{shape}_{routine}", library.letter);
            let vector = format!("<{lanes} x {}>", type_name(Ty::Real(kind)));
            let parameters = vec![vector.as_str(); arity].join(", ");
            if self
                .unit
                .declare(&symbol, || format!("{vector} @{symbol}({parameters}) nounwind willreturn memory(none)"))
            {
                self.unit.kept.push(symbol.clone());
            }
            variants.push(format!("_ZGV_LLVM_{shape}_{callee}({symbol})"));
        }
        if variants.is_empty() {
            return String::new();
        }
        format!(" \"vector-function-abi-variant\"=\"{}\"", variants.join(","))
    }

    /// By repeated squaring. A negative power is the reciprocal of the positive one.
    pub fn integer_power(&mut self, base: Value<'a>, exponent: Value<'a>) -> Value<'a> {
        let is_integer = matches!(base.ty, Ty::Int(_));
        if let Operand::Int(count) = exponent.first
            && (count >= 0 || !is_integer)
        {
            let power = self.constant_power(base, count.unsigned_abs());
            return if count < 0 { self.binary(Binary::Divide, one(base.ty), power) } else { power };
        }
        if let (Ty::Real(_), Ty::Int(..=4)) = (base.ty, exponent.ty) {
            let exponent = self.convert(Conversion::Numeric, Ty::Int(4), exponent);
            let (name, mangled) = (type_name(base.ty), mangled(base.ty));
            return Value::new(base.ty, value!(self, "call {name} @llvm.powi.{mangled}.i32({base}, {exponent})"));
        }
        let is_negative = self.compare(Relation::Less, exponent, Value::new(exponent.ty, Operand::Int(0)));
        let count = self.intrinsic("abs", "", &[exponent, Value::new(Ty::Bool, Operand::Int(0))]);
        let base = if is_integer {
            // Only 1 and -1 have a reciprocal that is not 0, and each is its own.
            let shifted = value!(self, "add {base}, 1");
            let is_unit = value!(self, "icmp ule {} {shifted}, 2", type_name(base.ty));
            let reciprocal = self.select(is_unit, base, Value::new(base.ty, Operand::Int(0)));
            self.select(is_negative, reciprocal, base)
        } else {
            self.unless(is_negative, base, |this| this.binary(Binary::Divide, one(base.ty), base))
        };
        self.power_loop(base, Value::new(exponent.ty, count))
    }

    /// `usual`, unless `is_rare` holds. Only then does the code that `rare` writes run.
    pub fn unless(
        &mut self,
        is_rare: Operand,
        usual: Value<'a>,
        rare: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        let (before, [branch, join]) = (self.current.expect("code is reached"), [(); 2].map(|()| self.new_block()));
        self.branch(is_rare, branch, join);
        self.begin(branch);
        let (other, after) = (rare(self), self.current.expect("an expression does not leave"));
        self.begin(join);
        let name = type_name(usual.ty);
        let mut chosen =
            Value::new(usual.ty, value!(self, "phi {name} [{}, {before}], [{}, {after}]", usual.first, other.first));
        if let Ty::Complex(_) = usual.ty {
            chosen.second = value!(self, "phi {name} [{}, {before}], [{}, {after}]", usual.second, other.second);
        }
        chosen
    }

    fn constant_power(&mut self, base: Value<'a>, count: u128) -> Value<'a> {
        match count {
            0 => one(base.ty),
            1 => base,
            _ => {
                let half = self.constant_power(base, count / 2);
                let even = self.binary(Binary::Multiply, half, half);
                if count % 2 == 1 { self.binary(Binary::Multiply, even, base) } else { even }
            }
        }
    }

    /// `count` is unsigned. Nothing is squared that is not used, so nothing overflows unless the result does.
    fn power_loop(&mut self, base: Value<'a>, count: Value<'a>) -> Value<'a> {
        let plain = Access::default();
        let [product_at, square_at, count_at] = [one(base.ty), base, count].map(|initial| {
            let address = self.allocate(initial.ty.scalar_size(), 16);
            self.write(address, initial, &plain);
            address
        });
        let [head, multiply, test, advance, done] = [(); 5].map(|()| self.new_block());
        self.begin(head);
        let (square, count) = (self.read(square_at, base.ty, &plain), self.read(count_at, count.ty, &plain));
        let is_odd = value!(self, "trunc {count} to i1");
        self.branch(is_odd, multiply, test);
        self.begin(multiply);
        let product = self.read(product_at, base.ty, &plain);
        let product = self.wrapping_product(product, square);
        self.write(product_at, product, &plain);
        self.begin(test);
        let rest = Value::new(count.ty, value!(self, "lshr {count}, 1"));
        let is_done = value!(self, "icmp eq {rest}, 0");
        self.branch(is_done, done, advance);
        self.begin(advance);
        let square = self.wrapping_product(square, square);
        self.write(square_at, square, &plain);
        self.write(count_at, rest, &plain);
        self.jump(head);
        self.begin(done);
        self.read(product_at, base.ty, &plain)
    }

    fn wrapping_product(&mut self, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        let operator = if matches!(left.ty, Ty::Int(_)) { Binary::MultiplyInAnyOrder } else { Binary::Multiply };
        self.binary(operator, left, right)
    }
}
