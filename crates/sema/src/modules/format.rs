//! The layout of a module file.
//!
//! A file is one line of text, a checksum of all that follows, a [`Directory`], and the records. Each record is
//! encoded alone, so a compilation reads only those that it needs. What another module defines is never copied: a
//! [`Reference`] names its record in that module's file, whose checksum is kept to tell when this one is stale.
//! Nothing here depends on time, on source positions or on a procedure's body.

use hir::{DerivedType, Expr, Kind, Procedure, ProcedureId, StorageBlock, TypeId, Variable, VariableId};
use serde::{Deserialize, Serialize};
use syntax::ast::{self, Name};

use crate::type_info::TypeInfo;

pub const MAGIC: &str = "oxfort module";

/// Raise the number with any change to a type that a record holds, or to the records of an intrinsic module.
pub const VERSION: &str = "oxfort module, format 4, for ";

/// Completes "the module file".
pub const DAMAGED: &str = "is damaged";

/// Kinds and constants follow the target, so a file serves only one.
pub fn first_line(target: &target::Target) -> String {
    format!("{VERSION}{}\n", target.name)
}

pub fn checksum(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

#[derive(Default, Serialize, Deserialize)]
pub struct Directory {
    pub name: Name,
    pub uses_ieee: bool,
    pub dependencies: Vec<Dependency>,
    /// Of a submodule, the index of its parent among the dependencies.
    pub parent: Option<u32>,
    /// The dependencies that it uses without ONLY. Their names are its own too, but for those among the exports.
    pub passed_on: Vec<u32>,
    pub is_private_by_default: bool,
    /// For each record of another module: the index of the dependency, and the record's number there.
    pub foreign: Vec<(u32, u32)>,
    /// In the order of their names.
    pub exports: Vec<Export>,
    /// Where each record ends, counted from the start of the first.
    pub ends: Vec<u32>,
}

impl Directory {
    /// Whether its indices lead somewhere.
    pub fn is_sound(&self) -> bool {
        let mut dependencies =
            self.parent.iter().chain(&self.passed_on).chain(self.foreign.iter().map(|(index, _)| index));
        dependencies.all(|&index| (index as usize) < self.dependencies.len())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Dependency {
    pub name: Name,
    pub is_intrinsic: bool,
    pub checksum: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Export {
    pub name: Name,
    /// A private name is listed only to hide one that is passed on, or for submodules and parameterized types to use.
    pub is_public: bool,
    pub symbol: Option<Reference>,
    pub specifics: Option<Vec<Reference>>,
}

/// A record of this file or of another. Inside a record, it takes the place of each index into the program.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Reference(pub u32);

pub enum Place {
    Own(u32),
    /// An index into [`Directory::foreign`].
    Foreign(u32),
}

impl From<Place> for Reference {
    fn from(place: Place) -> Reference {
        match place {
            Place::Own(record) => Reference(record << 1),
            Place::Foreign(index) => Reference(index << 1 | 1),
        }
    }
}

impl Reference {
    pub fn place(self) -> Place {
        if self.0 & 1 == 0 { Place::Own(self.0 >> 1) } else { Place::Foreign(self.0 >> 1) }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Record {
    Symbol(StoredEntity),
    Variable(Box<Variable>),
    Procedure(Procedure),
    /// The wrapper of the specific intrinsic with this name. Each file that needs one makes its own.
    Wrapper(String),
    Type(Box<(DerivedType, TypeInfo)>),
    /// The symbol of a parameterized type, and values for its kind parameters.
    Instance(Reference, Vec<i128>),
    Block(StorageBlock),
}

#[derive(Serialize, Deserialize)]
pub enum StoredEntity {
    Variable(VariableId),
    Constant(Expr),
    Procedure(ProcedureId),
    Intrinsic(String),
    Type(TypeId),
    Template(Box<ast::DerivedType>),
    Enum(Kind),
    Namelist(Name, Vec<(String, VariableId)>),
    Reducer(Box<hir::openmp::Reducer>),
    Ambiguous(Name, Name),
    Unshareable(String),
    /// Its declaration has an error. Only the index keeps such a module, and never on disk.
    Invalid,
}

impl crate::relocate::Relocate for Record {
    fn relocate(&mut self, map: &mut crate::relocate::Mapper) {
        match self {
            Record::Variable(variable) => variable.relocate(map),
            Record::Procedure(procedure) => procedure.relocate(map),
            Record::Type(parts) => {
                parts.0.relocate(map);
                parts.1.relocate(map);
            }
            Record::Wrapper(_) | Record::Instance(..) | Record::Block(_) => {}
            Record::Symbol(entity) => match entity {
                StoredEntity::Variable(variable) => variable.relocate(map),
                StoredEntity::Constant(value) => value.relocate(map),
                StoredEntity::Procedure(procedure) => procedure.relocate(map),
                StoredEntity::Reducer(reducer) => reducer.relocate(map),
                StoredEntity::Type(ty) => ty.relocate(map),
                StoredEntity::Namelist(_, members) => members.iter_mut().for_each(|(_, member)| member.relocate(map)),
                StoredEntity::Intrinsic(_) | StoredEntity::Template(_) | StoredEntity::Enum(_) => {}
                StoredEntity::Ambiguous(..) | StoredEntity::Unshareable(_) | StoredEntity::Invalid => {}
            },
        }
    }
}
