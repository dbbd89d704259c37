//! Random types and signatures. They lean towards what conventions treat specially: small records, records of one
//! kind of real, and enough arguments of one class to use up its registers.

use fastrand::Rng;
use target::Target;

const RECORDS: usize = 48;

/// An index into [`Batch::types`].
pub type TypeId = usize;

pub struct Type {
    pub fortran: String,
    pub c: String,
    pub form: Form,
}

#[derive(Clone, PartialEq)]
pub enum Form {
    Integer,
    Logical,
    Character,
    Pointer,
    Real,
    Complex,
    Record(Vec<Component>),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Component {
    pub ty: TypeId,
    pub extent: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Value,
    Reference,
    /// With VALUE. This and `String` have hidden arguments, so they need a procedure without BIND(C).
    Optional {
        is_present: bool,
    },
    /// Of assumed length.
    String,
}

pub struct Argument {
    pub ty: TypeId,
    pub mode: Mode,
    /// Determines the value, and names it in a report: the signature's number, then two digits for the position.
    pub key: u64,
}

pub struct Signature {
    pub number: u64,
    pub arguments: Vec<Argument>,
    pub result: Option<Argument>,
    pub is_bind_c: bool,
    pub calls_through_pointer: bool,
}

pub struct Batch {
    pub types: Vec<Type>,
    pub signatures: Vec<Signature>,
}

impl Batch {
    pub fn random(target: &Target, seed: u64, count: u64) -> Batch {
        let mut random = Rng::with_seed(seed);
        let mut batch = Batch { types: scalar_types(target), signatures: Vec::new() };
        for _ in 0..RECORDS {
            let id = batch.types.len();
            let form = Form::Record(batch.components(&mut random));
            batch.types.push(Type { fortran: format!("type(t{id})"), c: format!("struct t{id}"), form });
        }
        batch.signatures = (1..=count).map(|number| batch.signature(&mut random, number)).collect();
        batch
    }

    fn pick(&self, random: &mut Rng, is_wanted: impl Fn(&Form) -> bool) -> TypeId {
        let wanted: Vec<_> = (0..self.types.len()).filter(|&id| is_wanted(&self.types[id].form)).collect();
        wanted[random.usize(..wanted.len())]
    }

    fn components(&self, random: &mut Rng) -> Vec<Component> {
        let real = self.pick(random, |form| *form == Form::Real);
        let (is_homogeneous, count) = (random.u8(..3) == 0, [1, 1, 2, 2, 2, 2, 3, 3, 4, 6][random.usize(..10)]);
        let component = |_| {
            let ty = match random.u8(..10) {
                // Each complex type follows the type of its parts.
                choice if is_homogeneous => real + usize::from(choice < 2),
                0 => self.pick(random, |_| true),
                1..=3 => 2 * random.usize(..2),
                _ => self.pick(random, |form| !matches!(form, Form::Record(_))),
            };
            Component { ty, extent: (random.u8(..5) == 0).then(|| [1, 2, 2, 3, 3, 4, 5, 9][random.usize(..8)]) }
        };
        (0..count).map(component).collect()
    }

    fn signature(&self, random: &mut Rng, number: u64) -> Signature {
        let (is_bind_c, favourite) = (random.u8(..4) > 0, self.any_type(random));
        let (count, bias) = (random.u64(..20), random.u8(..8));
        let argument = |position| {
            let ty = if random.u8(..10) < bias { favourite } else { self.any_type(random) };
            let is_scalar = !matches!(self.types[ty].form, Form::Record(_) | Form::Pointer);
            let (ty, mode) = match random.u8(..10) {
                0 => (ty, Mode::Reference),
                1 if !is_bind_c => (self.pick(random, |form| *form == Form::Character), Mode::String),
                2 if !is_bind_c && is_scalar => (ty, Mode::Optional { is_present: random.bool() }),
                _ => (ty, Mode::Value),
            };
            Argument { ty, mode, key: 100 * number + position }
        };
        let arguments = (1..=count).map(argument).collect();
        let result = Argument { ty: self.any_type(random), mode: Mode::Value, key: 100 * number };
        let result = (random.u8(..8) > 0).then_some(result);
        Signature { number, arguments, result, is_bind_c, calls_through_pointer: random.u8(..3) == 0 }
    }

    fn any_type(&self, random: &mut Rng) -> TypeId {
        let is_record = random.u8(..5) < 2;
        self.pick(random, |form| matches!(form, Form::Record(_)) == is_record)
    }
}

/// The first four are real(4), complex(4), real(8) and complex(8).
fn scalar_types(target: &Target) -> Vec<Type> {
    let ty = |fortran: &str, c: &str, form| Type { fortran: fortran.into(), c: c.into(), form };
    let mut types = Vec::new();
    for (kind, c) in [(4, "float"), (8, "double"), (10, "long double"), (16, "_Float128")] {
        if target.real_kinds.contains(&kind) {
            types.push(ty(&format!("real({kind})"), c, Form::Real));
            types.push(ty(&format!("complex({kind})"), &format!("_Complex {c}"), Form::Complex));
        }
    }
    let integers = ["c_signed_char", "c_short", "c_int", "c_long", "c_long_long", "c_int128_t"];
    for (kind, c) in integers.into_iter().zip(["signed char", "short", "int", "long", "long long", "__int128"]) {
        types.push(ty(&format!("integer({kind})"), c, Form::Integer));
    }
    types.push(ty("logical(c_bool)", "_Bool", Form::Logical));
    types.push(ty("character(kind=c_char)", "char", Form::Character));
    types.push(ty("type(c_ptr)", "void *", Form::Pointer));
    types
}
