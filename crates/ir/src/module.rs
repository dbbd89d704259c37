//! A translation unit, and its functions and data.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use source::Span;

use crate::*;

/// No two functions or globals have one name.
#[derive(Debug, Default)]
pub struct Module {
    pub functions: PrimaryMap<FunctionId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub records: PrimaryMap<RecordId, Record>,
    pub debug_types: PrimaryMap<DebugTypeId, DebugType>,
    /// Runs once, when the program or library is loaded.
    pub constructor: Option<FunctionId>,
    pub debug_globals: Vec<DebugGlobal>,
    /// Set if loops may be given to threads.
    pub team: Option<Team>,
}

/// The functions through which a loop runs on the threads of an OpenMP runtime.
#[derive(Clone, Copy, Debug)]
pub struct Team {
    /// Returns how many threads a loop may have here: one, inside a parallel region.
    pub size: FunctionId,
    /// For each [`Schedule`], a function of `(kernel, context, count, threads)`. It calls
    /// `kernel(context, start, end, thread)` on ranges that are not empty and together make up `0..count`.
    pub share: [FunctionId; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    Static,
    Dynamic,
    Guided,
}

impl Schedule {
    pub const NAMED: [(&str, Schedule); 3] =
        [("static", Schedule::Static), ("dynamic", Schedule::Dynamic), ("guided", Schedule::Guided)];

    pub fn name(self) -> &'static str {
        Schedule::NAMED[self as usize].0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Private,
    Exported,
    Imported,
    /// Any number of files may hold the same definition.
    Shared,
    /// A COMMON block with no initial value.
    Common,
}

#[derive(Debug)]
pub struct Global {
    pub name: String,
    pub linkage: Linkage,
    pub size: u64,
    pub alignment: u64,
    pub is_constant: bool,
    /// Its address is compared, so it is never merged with a constant that has the same contents.
    pub has_identity: bool,
    /// Each thread has a copy of its own.
    pub is_thread_local: bool,
    /// In ascending order, with no overlap. The rest is zero.
    pub contents: Vec<Piece>,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub offset: u64,
    pub data: Data,
}

#[derive(Clone, Debug)]
pub enum Data {
    Bytes {
        bytes: Vec<u8>,
        repeat: u64,
    },
    /// The address of a global, plus a number of bytes.
    Global(GlobalId, i64),
    Function(FunctionId),
}

/// A block of bytes that is handled as one value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    pub size: u64,
    pub alignment: u64,
    /// Its integers, reals and pointers with their offsets, for the calling convention. Empty above 128 bytes.
    pub scalars: Vec<(u64, Ty)>,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub linkage: Linkage,
    /// Set for an entry point of the runtime or of the C library.
    pub effect: Option<abi::entry::Effect>,
    /// `None` for a declaration. Each call states the signature that it goes by.
    pub body: Option<Body>,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The name that the user wrote.
    pub name: String,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    pub result: Option<Ty>,
    /// It has hidden character lengths, so it makes no tail call.
    pub has_hidden_lengths: bool,
    pub is_recursive: bool,
    pub values: PrimaryMap<ValueId, Ty>,
    pub slots: PrimaryMap<SlotId, Slot>,
    pub labels: PrimaryMap<LabelId, ()>,
    pub objects: PrimaryMap<ObjectId, Object>,
    pub arrays: PrimaryMap<ArrayId, ()>,
    /// For the array dummy of an inlined procedure, which indices of its actual argument were fixed.
    pub sections: SecondaryMap<ObjectId, Fixed>,
    /// Only where nothing is optimised: no pass keeps their slots.
    pub debug_variables: Vec<DebugVariable>,
    /// Its end is not reached.
    pub block: Block,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub value: ValueId,
    pub role: Role,
    /// The dummy argument that it leads to, directly or through a descriptor.
    pub object: Option<ObjectId>,
    pub promises: Promises,
}

/// What is known of the memory that a pointer parameter points straight at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Promises {
    /// While the function runs, it is either not modified or reached in no other way.
    pub is_unaliased: bool,
    pub is_read_only: bool,
    /// This many bytes may always be read.
    pub readable: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Passed as C passes its type.
    Ordinary,
    /// The address at which a large record result is built (`sret`). It comes first.
    Result,
    /// The static chain (`nest`). It comes last, and does not disturb the others.
    Chain,
}

/// Stack storage that lasts as long as the call.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub size: u64,
    pub alignment: u64,
}
