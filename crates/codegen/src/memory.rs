//! Addresses, loads, stores and copies.

use cranelift_entity::EntitySet;
use ir::{Body, Content, Expr, Index, Place, SlotId, Stmt, Ty, walk_block};

use crate::function::Writer;
use crate::operand::{Operand, Value, type_name};

/// What is known of one access beyond its address.
#[derive(Default)]
pub struct Access {
    is_volatile: bool,
    is_unaligned: bool,
    /// A load that must not become part of a wider one.
    is_single: bool,
    metadata: String,
}

impl Access {
    fn keyword(&self) -> &'static str {
        if self.is_volatile { "volatile " } else { "" }
    }

    fn alignment(&self, ty: Ty) -> u64 {
        if self.is_unaligned { 1 } else { ty.scalar_size() }
    }
}

/// The small slots that a call writes to. It stores one number at a time, and a vector load of two such stores has to
/// wait until both have reached the cache.
pub fn answers(body: &Body) -> EntitySet<SlotId> {
    const LARGEST: u64 = 64;
    let mut slots = EntitySet::new();
    walk_block(&body.block, &mut |stmt| {
        let Stmt::Call(call) = stmt else { return };
        for argument in call.arguments.iter().filter(|argument| argument.may_be_written) {
            let base = if let Expr::Address(place) = &argument.value { &place.base } else { &argument.value };
            if let &Expr::Slot(slot) = base
                && body.slots[slot].size <= LARGEST
            {
                slots.insert(slot);
            }
        }
    });
    slots
}

impl<'a> Writer<'a, '_> {
    /// The outer dimensions come first, so that what an inner loop leaves unchanged can move out of it.
    pub fn address(&mut self, place: &'a Place) -> Operand<'a> {
        let base = self.expr(&place.base).first;
        let offset = self.expr(&place.offset).first;
        let mut address = self.advance(base, offset);
        let mut constant = 0i64;
        for Index { index, stride } in place.indices.iter().rev() {
            match (self.expr(index).first, self.expr(stride).first) {
                (Operand::Int(index), Operand::Int(stride)) => {
                    constant = constant.wrapping_add((index * stride) as i64)
                }
                (Operand::Int(0), _) => {}
                (index, Operand::Int(stride @ 1..)) => {
                    address = value!(self, "getelementptr inbounds [{stride} x i8], ptr {address}, i64 {index}");
                }
                (index, stride) => {
                    let bytes = value!(self, "mul nsw i64 {index}, {stride}");
                    address = self.advance(address, bytes);
                }
            }
        }
        self.advance(address, Operand::Int(constant.into()))
    }

    pub fn advance(&mut self, address: Operand<'a>, bytes: Operand) -> Operand<'a> {
        if bytes == Operand::Int(0) {
            return address;
        }
        value!(self, "getelementptr inbounds i8, ptr {address}, i64 {bytes}")
    }

    fn access(&mut self, place: &Place) -> Access {
        let mut metadata = self.scopes.annotation(self.body, place, &mut self.unit.metadata).to_owned();
        if let Some(group) = self.access_group {
            // Each iteration uses the same scratch slots. If one stays in memory, the loop is rightly not parallel.
            let is_fixed = place.indices.iter().all(|it| it.index.as_int().is_some());
            if !(is_fixed && matches!(place.base, Expr::Slot(_))) {
                append!(metadata, ", !llvm.access.group !{group}");
            }
        }
        Access {
            is_volatile: place.content == Content::Volatile,
            is_unaligned: place.content == Content::Bytes,
            is_single: place.content == Content::Data
                && matches!(place.ty, Ty::Real(4 | 8))
                && !place.indices.is_empty()
                && place.indices.iter().all(|it| it.index.as_int().is_some())
                && matches!(place.base, Expr::Slot(slot) if self.answers.contains(slot)),
            metadata,
        }
    }

    pub fn load(&mut self, place: &'a Place) -> Value<'a> {
        let (address, access) = (self.address(place), self.access(place));
        self.read(address, place.ty, &access)
    }

    pub fn read(&mut self, address: Operand<'a>, ty: Ty, access: &Access) -> Value<'a> {
        match ty {
            Ty::Bool => {
                let byte = self.read(address, Ty::Int(1), access);
                Value::new(ty, value!(self, "icmp ne {byte}, 0"))
            }
            Ty::Complex(kind) => {
                let part = Ty::Real(kind);
                let second = self.advance(address, Operand::Int(part.scalar_size().into()));
                Value::complex(kind, self.read(address, part, access).first, self.read(second, part, access).first)
            }
            Ty::Record(record) => {
                let record = &self.unit.module.records[record];
                let copy = self.allocate(record.size, record.alignment);
                self.move_bytes("memcpy", copy, address, Operand::Int(record.size.into()), access.is_volatile);
                Value::new(ty, copy)
            }
            Ty::Int(_) | Ty::Real(_) | Ty::Ptr => {
                let (volatile, name, alignment) = (access.keyword(), type_name(ty), access.alignment(ty));
                // The vectorisers leave an atomic load alone, and the other passes treat an unordered one as any other.
                let (atomic, order) = if access.is_single { ("atomic ", " unordered") } else { ("", "") };
                let metadata = &access.metadata;
                Value::new(
                    ty,
                    value!(self, "load {atomic}{volatile}{name}, ptr {address}{order}, align {alignment}{metadata}"),
                )
            }
        }
    }

    pub fn store(&mut self, place: &'a Place, expr: &'a Expr) {
        if let (Ty::Record(record), Expr::Load(source)) = (place.ty, expr) {
            return self.copy_bytes(place, source, Operand::Int(self.unit.module.records[record].size.into()));
        }
        let value = self.stored_value(place, expr);
        let (address, access) = (self.address(place), self.access(place));
        self.write(address, value, &access);
    }

    pub fn write(&mut self, address: Operand<'a>, value: Value<'a>, access: &Access) {
        match value.ty {
            Ty::Bool => {
                let byte = value!(self, "zext {value} to i8");
                self.write(address, Value::new(Ty::Int(1), byte), access);
            }
            Ty::Complex(kind) => {
                let part = Ty::Real(kind);
                let second = self.advance(address, Operand::Int(part.scalar_size().into()));
                self.write(address, Value::new(part, value.first), access);
                self.write(second, Value::new(part, value.second), access);
            }
            Ty::Record(record) => {
                let size = Operand::Int(self.unit.module.records[record].size.into());
                self.move_bytes("memcpy", address, value.first, size, access.is_volatile);
            }
            Ty::Int(_) | Ty::Real(_) | Ty::Ptr => {
                let (volatile, alignment) = (access.keyword(), access.alignment(value.ty));
                effect!(self, "store {volatile}{value}, ptr {address}, align {alignment}{}", access.metadata);
            }
        }
    }

    pub fn copy(&mut self, target: &'a Place, source: &'a Place, bytes: &'a Expr) {
        let bytes = self.expr(bytes).first;
        self.copy_bytes(target, source, bytes);
    }

    fn copy_bytes(&mut self, target: &'a Place, source: &'a Place, bytes: Operand) {
        let routine = if self.body.objects_may_overlap(target.object, source.object) { "memmove" } else { "memcpy" };
        let is_volatile = [target, source].iter().any(|place| place.content == Content::Volatile);
        let (to, from) = (self.address(target), self.address(source));
        self.move_bytes(routine, to, from, bytes, is_volatile);
    }

    fn move_bytes(&mut self, routine: &str, to: Operand, from: Operand, bytes: Operand, is_volatile: bool) {
        if bytes != Operand::Int(0) {
            effect!(self, "call void @llvm.{routine}.p0.p0.i64(ptr {to}, ptr {from}, i64 {bytes}, i1 {is_volatile})");
        }
    }

    pub fn fill(&mut self, target: &'a Place, byte: &'a Expr, bytes: &'a Expr) {
        let (byte, bytes, address) = (self.expr(byte), self.expr(bytes), self.address(target));
        let is_volatile = target.content == Content::Volatile;
        effect!(self, "call void @llvm.memset.p0.i64(ptr {address}, {byte}, {bytes}, i1 {is_volatile})");
    }
}
