//! Building blocks of IR: values, control flow, storage and calls of the runtime.

use abi::entry::{self, Effect, Entry, Scalar};
use ir::array::{Definition, DefinitionKind, Purpose};
use ir::{Argument, Block, Content, Conversion, Expr, INDEX, Origin, Place, Reach, Stmt, Ty};

use crate::Lowerer;

pub const BYTE: Ty = Ty::Int(1);
pub const INT: Ty = Ty::Int(4);

/// Scratch storage of a constant size up to this is a stack slot.
const MAX_SCRATCH_SLOT: i128 = 16384;

pub mod libc {
    use abi::entry::Scalar::{self, I32, I64, Ptr};
    use abi::entry::{Effect, Entry};

    const fn function(symbol: &'static str, params: &'static [Scalar], result: Option<Scalar>) -> Entry {
        Entry { symbol, params, result, effect: Effect::Arguments }
    }

    pub const MALLOC: Entry = function("malloc", &[I64], Some(Ptr));
    pub const REALLOC: Entry = function("realloc", &[Ptr, I64], Some(Ptr));
    pub const FREE: Entry = function("free", &[Ptr], None);
    pub const MEMCMP: Entry =
        Entry { effect: Effect::ReadsArguments, ..function("memcmp", &[Ptr, Ptr, I64], Some(I32)) };
}

pub fn int(value: i128) -> Expr {
    Expr::Int(value, INT)
}

fn scalar_ty(scalar: Scalar) -> Ty {
    match scalar {
        Scalar::I32 => Ty::Int(4),
        Scalar::I64 => Ty::Int(8),
        Scalar::F32 => Ty::Real(4),
        Scalar::F64 => Ty::Real(8),
        Scalar::Ptr => Ty::Ptr,
    }
}

impl<'a> Lowerer<'a> {
    pub fn emit(&mut self, stmt: Stmt) {
        self.function.body.block.push(stmt);
    }

    pub fn new_value(&mut self, ty: Ty) -> ir::ValueId {
        self.function.body.values.push(ty)
    }

    pub fn new_label(&mut self) -> ir::LabelId {
        self.function.body.labels.push(())
    }

    pub fn type_of(&self, expr: &Expr) -> Ty {
        self.function.body.type_of(expr)
    }

    /// Evaluates `expr` here. What it returns may be repeated, and used after memory has changed.
    pub fn hold(&mut self, expr: Expr) -> Expr {
        if expr.is_atom() {
            return expr;
        }
        let value = self.new_value(self.type_of(&expr));
        self.emit(Stmt::Let(value, expr));
        value.into()
    }

    pub fn hold_in_place(&mut self, expr: &mut Expr) {
        *expr = self.hold(std::mem::replace(expr, Expr::ZERO));
    }

    pub fn convert(&self, ty: Ty, expr: Expr) -> Expr {
        self.function.body.convert(Conversion::Numeric, ty, expr)
    }

    pub fn convert_by(&self, conversion: Conversion, ty: Ty, expr: Expr) -> Expr {
        self.function.body.convert(conversion, ty, expr)
    }

    /// Stores a value, converting a condition to the place's integer type.
    pub fn store(&mut self, place: Place, value: Expr) {
        let value = self.convert(place.ty, value);
        self.emit(Stmt::Store(Box::new(place), value));
    }

    pub fn copy_bytes(&mut self, target: Place, source: Place, bytes: Expr) {
        if bytes != Expr::ZERO {
            self.emit(Stmt::Copy { target: Box::new(as_bytes(target)), source: Box::new(as_bytes(source)), bytes });
        }
    }

    pub fn fill_bytes(&mut self, target: Place, byte: u8, bytes: Expr) {
        if bytes != Expr::ZERO {
            self.emit(Stmt::Fill {
                target: Box::new(as_bytes(target)),
                byte: Expr::Int((byte as i8).into(), BYTE),
                bytes,
            });
        }
    }

    /// The statements that `build` emits, as a block of their own.
    pub fn capture<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.function.body.block);
        let result = build(self);
        (std::mem::replace(&mut self.function.body.block, outer), result)
    }

    /// As [`Self::capture`], in a cleanup scope of its own.
    pub fn nested(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        self.capture(|this| this.scoped(build)).0
    }

    pub fn when(&mut self, condition: Expr, then: impl FnOnce(&mut Self)) {
        self.either(condition, then, |_| {});
    }

    pub fn either(&mut self, condition: Expr, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        match condition.as_int() {
            Some(0) => self.scoped(otherwise),
            Some(_) => self.scoped(then),
            None => {
                let (then, otherwise) = (self.nested(then), self.nested(otherwise));
                if !then.is_empty() || !otherwise.is_empty() {
                    self.emit(Stmt::If(condition, then, otherwise));
                }
            }
        }
    }

    /// One of two values. Only the chosen one is evaluated.
    pub fn choose(
        &mut self,
        condition: Expr,
        ty: Ty,
        then: impl FnOnce(&mut Self) -> Expr,
        otherwise: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        match condition.as_int() {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let result = self.function.body.new_scalar(ty);
        self.either(
            condition,
            |this| {
                let value = then(this);
                this.store(result.clone(), value);
            },
            |this| {
                let value = otherwise(this);
                this.store(result.clone(), value);
            },
        );
        self.hold(result.load())
    }

    pub fn repeat(&mut self, count: Expr, is_independent: bool, body: impl FnOnce(&mut Self, Expr)) {
        let (index, span) = (self.new_value(INDEX), self.span);
        let body = self.nested(|this| body(this, index.into()));
        self.emit(Stmt::counted(index, count, body, is_independent, span));
    }

    /// As [`Self::repeat`], for a loop of which the program makes a promise.
    pub fn repeat_with(&mut self, count: Expr, promise: ir::Promise, body: impl FnOnce(&mut Self, Expr)) {
        self.repeat(count, false, body);
        if let Some(Stmt::Loop(counted)) = self.function.body.block.last_mut() {
            counted.promise = promise;
        }
    }

    /// Runs `body` for the indices of each element, in array element order.
    pub fn each(&mut self, shape: &[Expr], body: impl FnOnce(&mut Self, &[Expr])) {
        let ids: Vec<_> = shape.iter().map(|_| self.new_value(INDEX)).collect();
        let indices: Vec<Expr> = ids.iter().map(|&index| index.into()).collect();
        let mut block = self.nested(|this| body(this, &indices));
        for (index, count) in ids.into_iter().zip(shape.iter().cloned()) {
            block = vec![Stmt::counted(index, count, block, false, self.span)];
        }
        self.function.body.block.extend(block);
    }

    /// A scalar variable with this value.
    pub fn cell(&mut self, value: Expr) -> Place {
        let ty = self.type_of(&value);
        let place = self.function.body.new_scalar(ty);
        self.store(place.clone(), value);
        place
    }

    /// Adds to an integer variable, and returns what it held.
    pub fn advance(&mut self, counter: &Place, by: Expr) -> Expr {
        let before = self.hold(counter.clone().load());
        self.store(counter.clone(), before.clone() + by);
        before
    }

    pub fn slot(&mut self, size: u64, alignment: u64) -> Place {
        let slot = self.function.body.slots.push(ir::Slot { size, alignment });
        self.fresh_place(Expr::Slot(slot))
    }

    /// Bytes that nothing else names.
    pub fn fresh_place(&mut self, base: Expr) -> Place {
        Place::new(self.function.body.new_object(Origin::Local), base, BYTE, Content::Bytes)
    }

    /// Bytes that anything might name.
    pub fn unknown_place(&mut self, base: Expr) -> Place {
        Place::new(self.derived_object(Origin::Unknown, None, String::new), base, BYTE, Content::Bytes)
    }

    /// Defines an array that lasts until the end of the current scope.
    pub fn define_array(&mut self, kind: DefinitionKind, purpose: Purpose) -> (ir::ArrayId, ir::ObjectId) {
        let (array, object) = (self.function.body.arrays.push(()), self.function.body.new_object(Origin::Local));
        self.emit(Stmt::Define(array, Box::new(Definition { kind, object, purpose, span: self.span })));
        self.defer(move |this| this.emit(Stmt::Release(array)));
        (array, object)
    }

    /// Storage with no value, until the end of the current scope.
    pub fn buffer(&mut self, shape: &[Expr], element_size: Expr, alignment: u64, purpose: Purpose) -> Place {
        match element_size.as_int() {
            Some(size) if shape.is_empty() && size <= MAX_SCRATCH_SLOT => self.slot(size as u64, alignment),
            _ => {
                let purpose = if shape.is_empty() { Purpose::Variable } else { purpose };
                let kind = DefinitionKind::Buffer { shape: shape.to_vec(), element_size, alignment };
                let (array, object) = self.define_array(kind, purpose);
                Place::new(object, Expr::Storage(array), BYTE, Content::Bytes)
            }
        }
    }

    /// The one function with this name.
    pub fn declare(&mut self, name: &str, effect: Option<Effect>) -> ir::FunctionId {
        if let Some(&id) = self.data.functions.get(name) {
            return id;
        }
        let function = ir::Function { name: name.to_owned(), linkage: ir::Linkage::Imported, effect, body: None };
        let id = self.module.functions.push(function);
        self.data.functions.insert(name.to_owned(), id);
        id
    }

    pub fn emit_call(&mut self, callee: Expr, mut arguments: Vec<Argument>, result: Option<Ty>, reach: Reach) -> Expr {
        if self.options.openmp.is_some() && reach == Reach::Anything {
            // The callee may make a task that outlives it.
            arguments.iter_mut().for_each(|argument| argument.may_escape |= argument.may_be_written);
        }
        let result = result.map(|ty| self.new_value(ty));
        self.emit(Stmt::Call(Box::new(ir::Call { callee, arguments, result, reach })));
        result.map_or(Expr::ZERO, Expr::Value)
    }

    /// Calls the runtime, converting integers and conditions to what it takes. With no result it returns zero.
    pub fn runtime(&mut self, entry: Entry, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        self.runtime_with(entry, arguments.into_iter().map(Argument::new).collect())
    }

    pub fn runtime_with(&mut self, entry: Entry, mut arguments: Vec<Argument>) -> Expr {
        debug_assert_eq!(arguments.len(), entry.params.len(), "{}", entry.symbol);
        for (argument, &scalar) in arguments.iter_mut().zip(entry.params) {
            argument.value = self.convert(scalar_ty(scalar), std::mem::replace(&mut argument.value, Expr::ZERO));
            argument.may_be_written &= entry.effect != Effect::ReadsArguments;
        }
        let reach = match entry.effect {
            Effect::ReadsArguments => Reach::Arguments,
            Effect::Arguments | Effect::NoReturn => Reach::Runtime,
            Effect::Anything => Reach::Anything,
        };
        let callee = Expr::Function(self.declare(entry.symbol, Some(entry.effect)));
        let result = self.emit_call(callee, arguments, entry.result.map(scalar_ty), reach);
        if entry.effect == Effect::NoReturn {
            self.emit(Stmt::Unreachable);
        }
        result
    }

    /// The file name and line of the current statement, as the runtime takes them.
    pub fn location(&mut self) -> [Expr; 2] {
        if !self.span.is_known() {
            return [self.c_string("an unknown file"), int(0)];
        }
        let location = self.sources.location(self.span);
        [self.c_string(location.file), int(location.line.into())]
    }

    /// Ends the program with an error. Each `{}` in the message stands for the next of at most three values.
    pub fn fatal(&mut self, message: &str, values: &[Expr]) {
        let values = values.iter().cloned().chain(std::iter::repeat(Expr::ZERO)).take(3);
        let (location, message) = (self.location(), self.c_string(message));
        self.runtime(entry::FATAL, location.into_iter().chain([message]).chain(values));
    }

    pub fn fatal_if(&mut self, condition: Expr, message: &str, values: &[Expr]) {
        self.when(condition, |this| this.fatal(message, values));
    }

    /// Storage from the heap. The program ends if there is none.
    pub fn heap(&mut self, bytes: Expr) -> Expr {
        let bytes = self.hold(bytes.max(Expr::ONE));
        let address = self.runtime(libc::MALLOC, [bytes.clone()]);
        self.require_memory(&address, bytes);
        address
    }

    pub fn require_memory(&mut self, address: &Expr, bytes: Expr) {
        self.when(address.clone().equals(Expr::NULL), |this| this.out_of_memory(bytes));
    }

    pub fn out_of_memory(&mut self, bytes: Expr) {
        let [file, line] = self.location();
        self.runtime(entry::OUT_OF_MEMORY, [file, line, bytes]);
    }

    /// Frees the allocation that starts at `place`.
    pub fn free(&mut self, place: &Place) {
        let argument = Argument { object: Some(place.object), ..Argument::new(place.base.clone()) };
        self.runtime_with(libc::FREE, vec![argument]);
    }
}

pub fn as_bytes(place: Place) -> Place {
    let content = if place.content == Content::Volatile { Content::Volatile } else { Content::Bytes };
    Place { ty: BYTE, content, ..place }
}

/// The place `bytes` further into the element.
pub fn displaced(mut place: Place, bytes: Expr) -> Place {
    place.offset = place.offset + bytes;
    place
}

pub fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    conditions.into_iter().fold(Expr::bool(true), Expr::and)
}

pub fn any(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    conditions.into_iter().fold(Expr::bool(false), Expr::or)
}

/// An address that the callee only reads through.
pub fn read_only(address: Expr) -> Argument {
    Argument { may_be_written: false, ..Argument::new(address) }
}
