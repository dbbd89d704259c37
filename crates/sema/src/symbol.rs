//! Names, what is declared about them, and what they turn out to be.

use std::rc::Rc;

use cranelift_entity::entity_impl;
use hir::{Attributes, Expr, Kind, ProcedureId, TypeId, VariableId};
use source::Span;
use syntax::ast::{self, GenericKind, Name};

use crate::checker::Reported;
use crate::declare::TemplateId;
use crate::modules::Origin;
use crate::scope::ScopeId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SymbolId(u32);
entity_impl!(SymbolId, "s");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GenericId(u32);
entity_impl!(GenericId, "g");

/// One entity, under the name that its own scope gave it. USE statements share symbols and never copy them.
pub struct Symbol<'a> {
    pub name: Name,
    pub span: Span,
    pub scope: ScopeId,
    pub declared: Declared<'a>,
    pub state: State,
    pub is_used: bool,
    /// By `!GCC$ ATTRIBUTES DEPRECATED`, in this file.
    pub is_deprecated: bool,
}

pub enum State {
    Collected,
    /// In a module file, and not yet read.
    Stored(Origin),
    Resolving,
    Resolved(Entity),
}

#[derive(Clone)]
pub enum Entity {
    /// Also a dummy procedure or a procedure pointer.
    Variable(VariableId),
    /// A named constant or, inside a type definition, a type parameter.
    Constant(Rc<Expr>),
    Procedure(ProcedureId),
    Intrinsic(&'static intrinsics::Row),
    StatementFunction(Rc<StatementFunction>),
    Type(TypeId),
    /// A parameterized type.
    Template(TemplateId),
    /// An interoperable enum type, which is an integer of this kind.
    Enum(Kind),
    /// The name that the group has in files, and its members.
    Namelist(Name, Rc<[(String, VariableId)]>),
    /// What `declare reduction` defines for one type.
    Reducer(Rc<hir::openmp::Reducer>),
    /// Different entities of these two modules have one name.
    Ambiguous(Name, Name),
    /// In a module that gfortran compiled, and of no use to us, as this message says.
    Unshareable(String),
    Error(Reported),
}

impl Entity {
    pub fn describe(&self) -> &'static str {
        match self {
            Entity::Variable(_) => "a variable",
            Entity::Constant(_) => "a named constant",
            Entity::Procedure(_) => "a procedure",
            Entity::Intrinsic(_) => "an intrinsic procedure",
            Entity::StatementFunction(_) => "a statement function",
            Entity::Type(_) | Entity::Template(_) | Entity::Enum(_) => "a type",
            Entity::Reducer(_) => "a reduction",
            Entity::Namelist(..) => "a namelist group",
            Entity::Ambiguous(..) | Entity::Unshareable(_) | Entity::Error(_) => "an invalid name",
        }
    }
}

pub struct StatementFunction {
    pub dummies: Vec<VariableId>,
    pub value: Expr,
}

bitflags::bitflags! {
    /// The attributes that do not outlive checking.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        const PARAMETER = 1;
        const SAVE = 1 << 1;
        const EXTERNAL = 1 << 2;
        const INTRINSIC = 1 << 3;
        const AUTOMATIC = 1 << 4;
        const DUMMY = 1 << 5;
        const RESULT = 1 << 6;
        const COMMON = 1 << 7;
        const CRAY_POINTER = 1 << 8;
    }
}

/// All that the statements of a scope say about one name.
#[derive(Clone, Copy, Default)]
pub struct Declared<'a> {
    pub type_spec: Option<&'a ast::TypeSpec>,
    pub length: Option<&'a ast::TypeParameter>,
    pub shape: Option<&'a ast::ArraySpec>,
    pub rank: Option<&'a ast::Expr>,
    pub coshape: Option<&'a ast::ArraySpec>,
    pub initializer: Option<&'a ast::Initializer>,
    pub bind: Option<&'a ast::Bind>,
    pub attributes: Attributes,
    pub flags: Flags,
    /// A dummy or a result has its variable from the start, so that its procedure can list it.
    pub variable: Option<VariableId>,
    /// Where the first statement of its procedure names a dummy or a result.
    pub listed: Span,
    /// The last statement that says something of it.
    pub latest: Span,
    pub definition: Option<Definition<'a>>,
    /// Of a Cray pointee, its pointer.
    pub cray_pointer: Option<SymbolId>,
}

/// A construct that defines a name outright.
#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Subprogram(ProcedureId),
    InterfaceBody(ProcedureId),
    Type(&'a ast::DerivedType),
    Structure(&'a ast::Structure),
    /// The type that an enumeration defines.
    Enum(&'a ast::Enum),
    Enumerator(&'a ast::Enum),
    /// With the group of a module that it adds to.
    Namelist(Option<SymbolId>),
}

/// The specific procedures that one scope knows by a generic identifier, without those of its host.
#[derive(Default)]
pub struct Generic<'a> {
    pub specifics: Rc<[SymbolId]>,
    /// Of `specifics`, once a call has needed them.
    pub shortlists: Option<crate::call::Shortlists>,
    /// The scope whose statements add to it.
    pub owner: Option<ScopeId>,
    /// Names that have yet to be looked up, with the scope to look in.
    pub pending: Vec<(ScopeId, &'a ast::Ident)>,
}

/// The name under which a scope holds a generic specification. Only a generic name can clash with another name.
pub fn generic_key(kind: &GenericKind) -> Name {
    match kind {
        GenericKind::Name(name) => name.clone(),
        GenericKind::Operator(operator) => smol_str::format_smolstr!("operator({})", operator.spelling()),
        GenericKind::Not => Name::new_static("operator(.not.)"),
        GenericKind::DefinedOperator(name) => smol_str::format_smolstr!("operator(.{name}.)"),
        GenericKind::Assignment => Name::new_static("assignment(=)"),
        GenericKind::ReadFormatted => Name::new_static("read(formatted)"),
        GenericKind::ReadUnformatted => Name::new_static("read(unformatted)"),
        GenericKind::WriteFormatted => Name::new_static("write(formatted)"),
        GenericKind::WriteUnformatted => Name::new_static("write(unformatted)"),
    }
}

#[derive(Clone, Default)]
pub struct VariableInfo {
    pub scope: Option<ScopeId>,
    /// What to resolve before the variable's declaration is read.
    pub symbol: Option<SymbolId>,
    /// For an associate name, its selector.
    pub selector: Option<Rc<Expr>>,
    /// The index of a loop that is being checked, which nothing may change.
    pub is_active_index: bool,
    pub usage: crate::lints::Usage,
}
