//! What every name in a file means, for the cross-referencer and the language server.
//!
//! While a file is checked, [`record`] only notes which symbol each name turned out to be. Afterwards [`report`] turns
//! those notes into [`References`], which hold nothing of the checker's. An ordinary compilation has no recorder, and
//! pays one test for each name.

mod declarations;
mod describe;
mod identify;
mod record;
mod report;
mod salvage;
mod statements;
mod trace;

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
pub(crate) use record::Recorder;
use source::Span;
use syntax::ast::Name;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(u32);
entity_impl!(EntityId, "entity");

#[derive(Default)]
pub struct References {
    pub entities: PrimaryMap<EntityId, Entity>,
    /// In the order of their spans. One name may be several: a generic and the specific that it calls, say.
    pub occurrences: Vec<Occurrence>,
    /// A scope comes after its host.
    pub scopes: Vec<Scope>,
    pub modules: Vec<Interface>,
}

/// Anything that has a name.
pub struct Entity {
    pub name: Name,
    pub kind: Kind,
    /// Absent if no other scope can mean it.
    pub key: Option<Key>,
    /// The program unit, procedure or type that declares it.
    pub parent: Option<EntityId>,
    /// One line of Fortran. Empty if another file has the declaration.
    pub declaration: String,
    /// Of a program unit or a subprogram, from its first statement to its last.
    pub extent: Span,
    pub traits: Traits,
    pub links: Vec<(Link, EntityId)>,
    /// Its bytes in the block that [`Link::Common`] leads to.
    pub storage: Range<u64>,
}

/// The same in every file that means the entity.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    /// `m` or `m@s`. Empty for what belongs to the whole program.
    pub module: Name,
    pub path: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Program,
    Module,
    Submodule,
    BlockData,
    Procedure,
    Intrinsic,
    Generic,
    Type,
    Component,
    Binding,
    Variable,
    Argument,
    Constant,
    Common,
    Namelist,
    Construct,
    Label,
    /// The local name in `use m, local => remote`.
    Alias,
    Macro,
    /// Nothing that could be read declares it.
    Unknown,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// The first letter of its name gives its type.
        const IMPLICITLY_TYPED = 1;
        /// It serves a purpose even if nothing names it, as a BIND(C) procedure does.
        const NEEDS_NO_USE = 1 << 1;
        /// The linker knows it by its name.
        const LINKED_BY_NAME = 1 << 2;
        /// Its name is also that of a C symbol, or is read and written in namelist files.
        const KNOWN_OUTSIDE = 1 << 3;
        /// A dummy argument that is INTENT(OUT) or INTENT(INOUT).
        const OUTPUT = 1 << 4;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// To the derived type of a variable, a component or a function.
    Type,
    Extends,
    /// From a binding to the one that it overrides or adds to. Also between their procedures' dummy arguments, whose
    /// names have to agree.
    Overrides,
    /// From a binding to its procedure.
    Binds,
    /// From a deferred binding, a dummy procedure or a procedure pointer, to the procedure that describes it.
    Interface,
    /// From a generic, or a generic binding.
    Specific,
    /// From a procedure, in order.
    Dummy,
    /// From a binding or a procedure component to the dummy that takes the object.
    Passes,
    /// From an alias.
    Renames,
    /// From a namelist group to each of its variables.
    Lists,
    /// From a variable to its COMMON block.
    Common,
}

#[derive(Clone, Copy)]
pub struct Occurrence {
    pub span: Span,
    pub entity: EntityId,
    pub roles: Roles,
    /// The innermost program unit or subprogram.
    pub within: PackedOption<EntityId>,
    /// With [`Roles::PASSED`], the procedure that takes it, if that is fixed, and the position of the dummy.
    pub callee: PackedOption<EntityId>,
    pub position: u16,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Roles: u16 {
        const DEFINITION = 1;
        /// Any other statement that says what it is: an attribute, an argument list, an interface body.
        const DECLARATION = 1 << 1;
        /// In a USE, IMPORT, PUBLIC or PRIVATE statement.
        const LISTED = 1 << 2;
        /// The name at the end of a unit or a construct.
        const CLOSING = 1 << 3;
        const USE = 1 << 4;
        const WRITE = 1 << 5;
        /// An actual argument whose dummy has no known intent.
        const PASSED = 1 << 6;
        const CALL = 1 << 7;
        /// The dynamic type of an object chooses what is called.
        const DISPATCH = 1 << 8;
        /// The text here is not the entity's name, but an alias, a generic, an operator or a macro.
        const INDIRECT = 1 << 9;
    }
}

/// The names that can be written in one part of a file.
pub struct Scope {
    pub extent: Span,
    /// An index into [`References::scopes`].
    pub host: Option<usize>,
    pub names: Vec<(Name, EntityId)>,
    /// In a block of SELECT TYPE, the associate name and the derived type that it has there.
    pub guard: Option<(EntityId, EntityId)>,
    /// The modules whose public names are all known here.
    pub uses: Vec<Name>,
    /// The module and submodules above a submodule, whose private names are known too.
    pub ancestors: Vec<Name>,
}

/// What a module's file leaves out, and the files that use it need in order to name what they mean.
#[derive(Hash)]
pub struct Interface {
    pub name: Name,
    /// In the order of their names.
    pub exports: Vec<Export>,
    /// A statement or a module could not be read, so names may be missing.
    pub is_incomplete: bool,
}

#[derive(Hash)]
pub struct Export {
    /// As the module knows it.
    pub name: Name,
    pub is_public: bool,
    /// The entity, with every generic that is merged under the name, and every alias on the way here.
    pub meanings: Vec<(Key, Name, Kind)>,
}

/// Where the [`Interface`] of a module comes from, if its source has been analysed.
pub trait InterfaceSource {
    fn interface(&self, module: &str) -> Option<&Interface>;

    /// Called after each statement. It may unwind, if the analysis is no longer wanted.
    fn poll(&self);
}

impl References {
    /// Puts the occurrences in order, and leaves one of an entity at each place, with all its roles.
    pub fn merge_occurrences(&mut self) {
        self.occurrences.sort_by_key(|occurrence| (occurrence.span.start, occurrence.entity));
        self.occurrences.dedup_by(|next, kept| {
            let is_same = (next.span.start, next.entity) == (kept.span.start, kept.entity);
            kept.roles |= if is_same { next.roles } else { Roles::empty() };
            is_same
        });
    }
}

impl Interface {
    pub fn export(&self, name: &str) -> Option<&Export> {
        self.exports.binary_search_by(|export| export.name.as_str().cmp(name)).ok().map(|index| &self.exports[index])
    }
}

impl Entity {
    pub fn new(name: Name, kind: Kind, key: Option<Key>, parent: Option<EntityId>) -> Entity {
        let (declaration, extent, traits) = Default::default();
        Entity { name, kind, key, parent, declaration, extent, traits, links: Vec::new(), storage: 0..0 }
    }

    pub fn linked(&self, wanted: Link) -> impl Iterator<Item = EntityId> {
        self.links.iter().filter(move |(link, _)| *link == wanted).map(|&(_, other)| other)
    }
}

impl Key {
    pub fn global(path: impl Into<Name>) -> Key {
        Key { module: Name::default(), path: path.into() }
    }
}
