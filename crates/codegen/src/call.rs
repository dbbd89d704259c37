//! Both sides of a call, by the target's C convention.

use std::borrow::Cow;

use abi::entry::{self, Effect};
use ir::{Argument, Call, Expr, Function, Parameter, Role, Ty};
use target::{Convention, Extension, Passing, Register, Scalar};

use crate::function::Writer;
use crate::memory::Access;
use crate::operand::{Operand, Value, type_name};

/// The attributes of a [`Role::Chain`] and a [`Role::Result`].
const CHAIN: &str = " nest";
const RESULT: &str = " sret(i8)";

pub struct Actual<'a> {
    pub value: Value<'a>,
    /// Each with a blank before it.
    pub attributes: &'static str,
}

pub enum Callee<'a> {
    Address(Operand<'a>),
    /// Its name, then the attributes of its result and its own. The first call gives the declaration its signature.
    Declared(&'a str, &'static str, &'static str),
}

fn register_name(register: Register) -> Cow<'static, str> {
    let name = |scalar| match scalar {
        Scalar::Bool => type_name(Ty::Bool),
        Scalar::Int(bytes) => type_name(Ty::Int(bytes)),
        Scalar::Real(kind) => type_name(Ty::Real(kind)),
        Scalar::Pointer => type_name(Ty::Ptr),
    };
    match register {
        Register::Scalar(scalar) => name(scalar).into(),
        Register::Vector(scalar, count) => format!("<{count} x {}>", name(scalar)).into(),
        Register::Array(scalar, count) => format!("[{count} x {}]", name(scalar)).into(),
    }
}

fn extension_name(extension: Extension) -> &'static str {
    match extension {
        Extension::None => "",
        Extension::Sign => " signext",
        Extension::Zero => " zeroext",
    }
}

fn scalar(ty: Ty) -> Scalar {
    match ty {
        Ty::Bool => Scalar::Bool,
        Ty::Int(bytes) => Scalar::Int(bytes),
        Ty::Real(kind) => Scalar::Real(kind),
        Ty::Ptr => Scalar::Pointer,
        Ty::Complex(_) | Ty::Record(_) => unreachable!("{ty} is not a scalar"),
    }
}

/// The LLVM type of a result, and the attribute that goes before it.
fn result_type(ty: Option<Ty>, passing: Option<&Passing>) -> (&'static str, String) {
    match (ty, passing) {
        (Some(ty), Some(Passing::Direct(extension))) => (extension_name(*extension), type_name(ty).into()),
        (_, Some(Passing::Registers(parts))) => {
            let names: Vec<_> = parts.iter().map(|part| register_name(part.1)).collect();
            ("", if let [name] = &names[..] { name.to_string() } else { format!("{{{}}}", names.join(", ")) })
        }
        _ => ("", "void".into()),
    }
}

/// Of what lies at this offset in staging room.
fn staged_alignment(offset: u64) -> u64 {
    1 << (offset | 16).trailing_zeros()
}

fn declared(function: &Function) -> Callee<'_> {
    let (result, attributes) = match function.effect {
        _ if function.name == entry::TEMPORARY_ALLOCATE.symbol => (
            " noalias nonnull align 64",
            " nounwind willreturn allockind(\"alloc,uninitialized\") allocsize(0) \
             memory(inaccessiblemem: readwrite) \"alloc-family\"=\"temporary\"",
        ),
        _ if function.name == entry::ARRAY_ALLOCATE.symbol => {
            (" noalias align 16", " nounwind willreturn allocsize(0) memory(inaccessiblemem: readwrite)")
        }
        _ if function.name == entry::TEMPORARY_FREE.symbol => {
            ("", " nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite)")
        }
        Some(Effect::ReadsArguments) => ("", " nounwind willreturn memory(read)"),
        Some(Effect::NoReturn) => ("", " nounwind noreturn cold"),
        Some(Effect::Arguments | Effect::Anything) | None => ("", " nounwind"),
    };
    Callee::Declared(&function.name, result, attributes)
}

impl<'a> Writer<'a, '_> {
    /// A static chain has a register of its own, and is left out of `arguments`.
    fn classify(&self, arguments: impl Iterator<Item = Ty>, result: Option<Ty>) -> Convention {
        let describe = |ty| match ty {
            Ty::Complex(kind) => target::Type::Complex(kind),
            Ty::Record(record) => {
                let record = &self.unit.module.records[record];
                let scalars = record.scalars.iter().map(|&(offset, ty)| (offset, scalar(ty))).collect();
                target::Type::Record { size: record.size, scalars }
            }
            _ => target::Type::Scalar(scalar(ty)),
        };
        let arguments: Vec<_> = arguments.map(describe).collect();
        (self.unit.options.target.classify)(&arguments, result.map(describe).as_ref())
    }

    /// Whether a function that takes and returns this type reaches it through an address.
    pub fn travels_in_memory(&self, ty: Ty) -> bool {
        matches!(self.classify([ty].into_iter(), None).arguments[0], Passing::Memory | Passing::Indirect)
    }

    /// The type of a pointer to `ty` in memory, with the attribute `byval` or `sret`.
    fn in_memory(&self, attribute: &str, ty: Ty) -> String {
        let alignment = match ty {
            Ty::Record(record) => self.unit.module.records[record].alignment,
            Ty::Complex(kind) => Ty::Real(kind).scalar_size(),
            _ => ty.scalar_size(),
        };
        let alignment = if attribute == "byval" { alignment.max(8) } else { alignment.max(1) };
        // Given a bare array, the POWER back end would ignore the alignment.
        format!("ptr {attribute}({{[{} x i8]}}) align {alignment}", ty.size(self.unit.module))
    }

    /// Room for a `ty`, and for registers that reach past its end.
    fn staging(&mut self, ty: Ty) -> Operand<'a> {
        self.allocate(ty.size(self.unit.module).next_multiple_of(16), 16)
    }

    fn staged(&mut self, value: Value<'a>) -> Operand<'a> {
        let address = self.staging(value.ty);
        self.write(address, value, &Access::default());
        address
    }

    /// The value at an address that nothing else stores to.
    fn unstaged(&mut self, address: Operand<'a>, ty: Ty) -> Value<'a> {
        if let Ty::Record(_) = ty { Value::new(ty, address) } else { self.read(address, ty, &Access::default()) }
    }

    fn split(&mut self, value: Value<'a>, parts: &[(u64, Register)]) -> Vec<Operand<'a>> {
        if let (Ty::Complex(_), [_, _]) = (value.ty, parts) {
            return vec![value.first, value.second];
        }
        let address = self.staged(value);
        let load = |&(offset, register): &(u64, Register)| {
            let address = self.advance(address, Operand::Int(offset.into()));
            value!(self, "load {}, ptr {address}, align {}", register_name(register), staged_alignment(offset))
        };
        parts.iter().map(load).collect()
    }

    fn join(&mut self, ty: Ty, parts: &[(u64, Register)], operands: &[Operand<'a>]) -> Value<'a> {
        if let (Ty::Complex(kind), &[real, imaginary]) = (ty, operands) {
            return Value::complex(kind, real, imaginary);
        }
        let address = self.staging(ty);
        for (&(offset, register), operand) in parts.iter().zip(operands) {
            let address = self.advance(address, Operand::Int(offset.into()));
            effect!(
                self,
                "store {} {operand}, ptr {address}, align {}",
                register_name(register),
                staged_alignment(offset)
            );
        }
        self.unstaged(address, ty)
    }

    pub fn call(&mut self, call: &'a Call) {
        let actuals: Vec<_> = call.arguments.iter().map(|argument| self.actual(argument)).collect();
        let function = if let Expr::Function(id) = call.callee { Some(&self.unit.module.functions[id]) } else { None };
        let callee = match call.callee {
            Expr::Function(id) if !self.unit.defines_function(id) => declared(&self.unit.module.functions[id]),
            _ => Callee::Address(self.expr(&call.callee).first),
        };
        let is_self_contained = function.is_some_and(|function| function.effect == Some(Effect::Arguments))
            && actuals.iter().all(|actual| actual.value.ty != Ty::Ptr);
        let attributes = if is_self_contained { " memory(inaccessiblemem: readwrite)" } else { "" };
        let result = self.invoke(callee, &actuals, call.result.map(|result| self.body.values[result]), attributes);
        if let Some(value) = call.result {
            self.values[value] = result;
        }
    }

    fn actual(&mut self, argument: &'a Argument) -> Actual<'a> {
        let value = self.expr(&argument.value);
        let attributes = match (argument.role, argument.may_be_written, argument.may_escape) {
            (Role::Chain, ..) => CHAIN,
            (Role::Result, ..) => RESULT,
            _ if value.ty != Ty::Ptr || !self.unit.is_optimizing() => "",
            (Role::Ordinary, true, true) => "",
            (Role::Ordinary, true, false) => " captures(address)",
            (Role::Ordinary, false, true) => " readonly",
            (Role::Ordinary, false, false) => " readonly captures(address)",
        };
        Actual { value, attributes }
    }

    pub fn invoke(
        &mut self,
        callee: Callee,
        actuals: &[Actual<'a>],
        ty: Option<Ty>,
        attributes: &str,
    ) -> Option<Value<'a>> {
        let ordinary = actuals.iter().filter(|actual| actual.attributes != CHAIN);
        let convention = self.classify(ordinary.map(|actual| actual.value.ty), ty);
        // The type of each LLVM argument, what only this call knows of it, and its operand.
        let mut arguments = Vec::with_capacity(actuals.len() + 1);
        if let (Some(ty), Some(Passing::Memory)) = (ty, &convention.result) {
            arguments.push((self.in_memory("sret", ty), "", self.staging(ty)));
        }
        let passings = convention.arguments.iter().chain([&Passing::Direct(Extension::None)]);
        for (&Actual { value, attributes }, passing) in actuals.iter().zip(passings) {
            match passing {
                Passing::Direct(extension) => {
                    arguments.push((
                        [type_name(value.ty), extension_name(*extension)].concat(),
                        attributes,
                        value.first,
                    ));
                }
                Passing::Registers(parts) => {
                    let operands = parts.iter().zip(self.split(value, parts));
                    arguments.extend(operands.map(|(part, operand)| (register_name(part.1).into(), "", operand)));
                }
                Passing::Memory => arguments.push((self.in_memory("byval", value.ty), "", self.staged(value))),
                Passing::Indirect => arguments.push(("ptr".into(), "", self.staged(value))),
            }
        }

        let (extension, result) = result_type(ty, convention.result.as_ref());
        let address = match callee {
            Callee::Address(address) => address,
            Callee::Declared(name, result_attributes, own_attributes) => {
                let symbol = Operand::Symbol(name);
                self.unit.declare(name, || {
                    let types: Vec<_> = arguments.iter().map(|argument| argument.0.as_str()).collect();
                    format!("{result_attributes}{extension} {result} {symbol}({}){own_attributes}", types.join(", "))
                });
                symbol
            }
        };
        let mut text = format!("call{extension} {result} {address}(");
        for (position, (ty, attributes, operand)) in arguments.iter().enumerate() {
            append!(text, "{}{ty}{attributes} {operand}", if position == 0 { "" } else { ", " });
        }
        match convention.result.as_ref().zip(ty) {
            Some((Passing::Direct(_), ty)) => Some(Value::new(ty, value!(self, "{text}){attributes}"))),
            Some((Passing::Registers(parts), ty)) => {
                let whole = value!(self, "{text}){attributes}");
                let operands: Vec<_> = match parts.len() {
                    1 => vec![whole],
                    count => (0..count).map(|part| value!(self, "extractvalue {result} {whole}, {part}")).collect(),
                };
                Some(self.join(ty, parts, &operands))
            }
            Some((Passing::Memory | Passing::Indirect, _)) | None => {
                effect!(self, "{text}){attributes}");
                ty.map(|ty| self.unstaged(arguments[0].2, ty))
            }
        }
    }

    fn own_convention(&self) -> Convention {
        let ordinary = self.body.parameters.iter().filter(|parameter| parameter.role != Role::Chain);
        self.classify(ordinary.map(|parameter| self.body.values[parameter.value]), self.body.result)
    }

    /// Gives each parameter its value, and returns the function's signature.
    pub fn receive_parameters(&mut self, name: &str) -> String {
        let (body, convention) = (self.body, self.own_convention());
        let mut formals = Vec::new();
        let mut formal = |writer: &mut Self, ty: &str| {
            let name = writer.new_name();
            formals.push(format!("{ty} {name}"));
            name
        };
        if let (Some(ty), Some(Passing::Memory)) = (body.result, &convention.result) {
            let ty = self.in_memory("sret", ty);
            self.result_address = Some(formal(self, &ty));
        }
        let passings = convention.arguments.iter().chain([&Passing::Direct(Extension::None)]);
        for (parameter, passing) in body.parameters.iter().zip(passings) {
            let ty = body.values[parameter.value];
            self.values[parameter.value] = Some(match passing {
                Passing::Direct(extension) => {
                    let words = [type_name(ty), extension_name(*extension), &self.promises(parameter)].concat();
                    Value::new(ty, formal(self, &words))
                }
                Passing::Registers(parts) => {
                    let operands: Vec<_> = parts.iter().map(|part| formal(self, &register_name(part.1))).collect();
                    self.join(ty, parts, &operands)
                }
                Passing::Memory => {
                    let words = self.in_memory("byval", ty);
                    let address = formal(self, &words);
                    self.unstaged(address, ty)
                }
                Passing::Indirect => {
                    let address = formal(self, "ptr");
                    self.unstaged(address, ty)
                }
            });
        }
        let (extension, result) = result_type(body.result, convention.result.as_ref());
        format!("{extension} {result} {}({})", Operand::Symbol(name), formals.join(", "))
    }

    fn promises(&self, parameter: &Parameter) -> String {
        let mut words = String::from(match parameter.role {
            Role::Ordinary => "",
            Role::Result => RESULT,
            Role::Chain => CHAIN,
        });
        let promises = parameter.promises;
        if self.unit.is_optimizing() && self.body.values[parameter.value] == Ty::Ptr {
            words += if promises.is_unaliased { " noalias" } else { "" };
            words += if promises.is_read_only { " readonly" } else { "" };
            if promises.readable > 0 {
                append!(words, " dereferenceable({})", promises.readable);
            }
        }
        words
    }

    pub fn leave(&mut self, result: Option<&'a Expr>) {
        let Some(result) = result else { return effect!(self, "ret void") };
        let value = self.expr(result);
        let passing = self.own_convention().result;
        match (&passing, self.result_address) {
            (_, Some(address)) => {
                self.write(address, value, &Access::default());
                effect!(self, "ret void");
            }
            (Some(Passing::Registers(parts)), _) => {
                let (_, ty) = result_type(Some(value.ty), passing.as_ref());
                let operands = self.split(value, parts);
                let mut whole = if let [only] = operands[..] { only } else { Operand::Poison };
                for (position, (part, operand)) in parts.iter().zip(operands).enumerate().filter(|_| parts.len() != 1) {
                    whole = value!(self, "insertvalue {ty} {whole}, {} {operand}, {position}", register_name(part.1));
                }
                effect!(self, "ret {ty} {whole}");
            }
            _ => effect!(self, "ret {value}"),
        }
    }
}
