//! What checking knows about a derived type beyond what lowering needs, and the relations between types.

use hir::{Expr, Kind, ProcedureId, Type, TypeId};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
use syntax::ast::Name;

use crate::checker::Checker;

pub type NameMap<T> = IndexMap<Name, T, FxBuildHasher>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TypeInfo {
    /// The module that may name the private parts; empty outside any module.
    pub module: Name,
    pub is_abstract: bool,
    pub is_sequence: bool,
    /// In the order of the type's components. The names of DEC unions, maps and padding start with `%`.
    pub components: NameMap<ComponentInfo>,
    /// Inherited bindings are included in these three.
    pub slots: Vec<Slot>,
    pub bindings: NameMap<usize>,
    pub generics: NameMap<GenericBinding>,
    /// The kind parameters with their values, and the kinds of the length parameters.
    pub kinds: Vec<(Name, Expr)>,
    pub length_kinds: Vec<Kind>,
    pub ordinal: Option<Ordinal>,
    pub parts: Parts,
    /// A component's declaration is in error, so a missing name is no news.
    pub has_errors: bool,
    /// Its components are being resolved.
    pub is_incomplete: bool,
}

bitflags::bitflags! {
    /// What the components of a type are, at any depth short of a pointer or an allocatable.
    #[derive(Clone, Copy, Default, Serialize, Deserialize)]
    pub struct Parts: u8 {
        const DEFAULT = 1;
        const ALLOCATABLE = 1 << 1;
        const POINTER = 1 << 2;
        /// A lock or an event, which only a coarray may hold (F2018 C1604, C1608).
        const SYNCHRONIZER = 1 << 3;
        const UNION = 1 << 4;
    }
}

/// A type whose values are compared by their one integer component.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Ordinal {
    /// A type of an intrinsic module, with `==` and `/=`.
    Unordered,
    /// An enumeration type with this many enumerators.
    Enumeration(u32),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ComponentInfo {
    pub is_private: bool,
    /// For a procedure pointer, the position of the passed-object dummy.
    pub pass: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Slot {
    /// The procedure, or the interface of a deferred binding.
    pub procedure: ProcedureId,
    pub pass: Option<usize>,
    pub is_deferred: bool,
    pub is_overridable: bool,
    pub private_to: Option<Name>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct GenericBinding {
    pub slots: Vec<usize>,
    pub private_to: Option<Name>,
}

/// The components to step through, to reach one that may be inherited.
pub type ComponentPath = SmallVec<[usize; 4]>;

impl Checker<'_> {
    pub fn find_component(&self, ty: TypeId, name: &str) -> Option<ComponentPath> {
        if let Some(index) = self.type_info[ty].components.get_index_of(name) {
            return Some(smallvec![index]);
        }
        let definition = &self.program.types[ty];
        let searched = if self.type_info[ty].parts.contains(Parts::UNION) { usize::MAX } else { 1 };
        definition.components.iter().take(searched).enumerate().find_map(|(index, component)| {
            let is_parent = index == 0 && definition.parent.is_some();
            let is_transparent = is_parent || component.name.starts_with("%union");
            let mut path = self.find_component(component.object.ty.derived().filter(|_| is_transparent)?, name)?;
            path.insert(0, index);
            Some(path)
        })
    }

    /// F2018 7.3.2.3: whether an entity declared as `declared` may be associated with one of type `actual`.
    pub fn is_compatible(&self, declared: Type, actual: Type) -> bool {
        match declared {
            Type::Unlimited | Type::Assumed => actual != Type::Procedure,
            Type::Class(ancestor) => actual.derived().is_some_and(|ty| self.program.extends(ty, ancestor)),
            _ => self.program.is_same_type(declared, actual),
        }
    }

    /// A type, then its ancestors.
    pub fn lineage(&self, ty: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(ty), |&ty| self.program.types[ty].parent)
    }

    pub fn ordinal(&self, ty: Type) -> Option<Ordinal> {
        self.type_info[ty.derived()?].ordinal
    }

    /// Whether something that only the module `owner` may name can be named here.
    pub fn is_inside_module(&self, owner: &str) -> bool {
        owner.is_empty() || self.enclosing_scopes().any(|scope| self.scopes[scope].module_name() == Some(owner))
    }

    pub fn has_part(&self, ty: Type, any_of: Parts) -> bool {
        ty.derived().is_some_and(|ty| self.type_info[ty].parts.intersects(any_of))
    }
}
