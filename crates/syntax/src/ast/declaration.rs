//! Specification statements and constructs (F2023 clauses 7, 8, 14 and 15).

use serde::{Deserialize, Serialize};
use source::Span;

use super::{Argument, BinaryOp, Bind, Expr, Ident, Name, Unit};

#[derive(Clone, Debug)]
pub enum Declaration {
    Use(Use),
    Import(ImportKind, Vec<Ident>),
    /// A plain `IMPLICIT NONE` has `types` alone.
    ImplicitNone {
        types: bool,
        externals: bool,
    },
    Implicit(Vec<ImplicitRule>),
    Entities(Entities),
    /// `PUBLIC` or `PRIVATE`; with no names it sets the default.
    Access(Access, Vec<GenericSpec>),
    /// `SAVE` with no list.
    SaveAll,
    Common(Vec<CommonBlock>),
    Equivalence(Vec<Vec<Expr>>),
    Namelist(Vec<(Ident, Vec<Ident>)>),
    Data(Vec<DataSet>),
    DerivedType(DerivedType),
    Enum(Enum),
    Interface(Interface),
    Generic(Generic),
    /// `POINTER (pointer, pointee), ...`.
    CrayPointers(Vec<(Ident, Entity)>),
    Structure(Structure),
    /// `!GCC$ ATTRIBUTES attributes :: names`.
    GccAttributes {
        attributes: Vec<Ident>,
        names: Vec<Ident>,
    },
}

/// Every statement that gives a type or attributes to a list of names.
///
/// A type declaration, a PROCEDURE statement and a DEC RECORD statement have a `type_spec`. An attribute statement
/// has none, and one attribute; DIMENSION and CODIMENSION statements have no attribute, only shapes on their
/// entities. `PARAMETER (n = 1)` is the attribute `Parameter` on entities with initialisers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entities {
    pub type_spec: Option<TypeSpec>,
    pub attributes: Vec<(Attribute, Span)>,
    pub entities: Vec<Entity>,
    /// The `/name/` items of a SAVE or BIND statement.
    pub common_blocks: Vec<Ident>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entity {
    pub name: Ident,
    pub shape: Option<ArraySpec>,
    pub coshape: Option<ArraySpec>,
    /// `*length`.
    pub length: Option<TypeParameter>,
    pub initializer: Option<Initializer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Initializer {
    /// `= value`.
    Value(Expr),
    /// `=> target`, or `=> null()`.
    Pointer(Expr),
    /// `/values/`, as in DATA.
    Data(Vec<DataValue>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TypeSpec {
    pub kind: TypeSpecKind,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TypeSpecKind {
    /// Also `TYPE(INTEGER)` and the like. `BYTE` is `INTEGER*1`. Only CHARACTER has a length.
    Intrinsic {
        base: IntrinsicType,
        kind: Option<KindSelector>,
        length: Option<TypeParameter>,
    },
    /// `TYPE(name(parameters))`, `RECORD /name/`, or a bare name before `::`.
    Type(Ident, Vec<Argument>),
    /// `CLASS(name(parameters))`.
    Class(Ident, Vec<Argument>),
    /// `TYPE(*)`.
    Assumed,
    /// `CLASS(*)`.
    Unlimited,
    TypeOf(Box<Expr>),
    ClassOf(Box<Expr>),
    /// `PROCEDURE(interface)`.
    Procedure(ProcedureInterface),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ProcedureInterface {
    Unspecified,
    Named(Ident),
    /// An implicit interface with this result type.
    Type(Box<TypeSpec>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IntrinsicType {
    Integer,
    Real,
    DoublePrecision,
    Complex,
    DoubleComplex,
    Logical,
    Character,
    Unsigned,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum KindSelector {
    Kind(Box<Expr>),
    /// `*bytes`: for COMPLEX, twice the kind.
    Bytes(u32),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TypeParameter {
    Value(Box<Expr>),
    /// `*`.
    Assumed,
    /// `:`.
    Deferred,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Attribute {
    Abstract,
    Access(Access),
    Allocatable,
    Asynchronous,
    /// DEC's opposite of SAVE. Its `STATIC` is `Save`.
    Automatic,
    Bind(Box<Bind>),
    Codimension(ArraySpec),
    Contiguous,
    Deferred,
    Dimension(ArraySpec),
    Extends(Ident),
    External,
    Intent(Intent),
    Intrinsic,
    Kind,
    Len,
    NonOverridable,
    NoPass,
    Optional,
    Parameter,
    Pass(Option<Ident>),
    Pointer,
    Protected,
    Rank(Box<Expr>),
    Save,
    Target,
    Value,
    Volatile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Public,
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    In,
    Out,
    InOut,
}

/// The bounds or cobounds of a declaration. No dimensions means assumed rank, `(..)`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ArraySpec {
    pub dimensions: Vec<Dimension>,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dimension {
    pub lower: Option<Expr>,
    pub upper: UpperBound,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum UpperBound {
    Explicit(Expr),
    /// `*`: assumed size or implied shape.
    Star,
    /// Nothing after the colon: assumed or deferred shape.
    Colon,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub module: Ident,
    /// `Some(true)` for `INTRINSIC`, `Some(false)` for `NON_INTRINSIC`.
    pub intrinsic: Option<bool>,
    pub only: bool,
    pub items: Vec<UseItem>,
}

/// `[local =>] remote`.
#[derive(Clone, Debug)]
pub struct UseItem {
    pub local: Option<GenericSpec>,
    pub remote: GenericSpec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportKind {
    /// `IMPORT`, with or without names.
    Plain,
    Only,
    None,
    All,
}

#[derive(Clone, Debug)]
pub struct ImplicitRule {
    pub type_spec: TypeSpec,
    /// Inclusive ranges of lower-case letters.
    pub letters: Vec<(u8, u8)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GenericSpec {
    pub kind: GenericKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum GenericKind {
    Name(Name),
    /// `OPERATOR(+)` and `OPERATOR(-)` stand for the unary operators too.
    Operator(BinaryOp),
    Not,
    /// The name has no dots.
    DefinedOperator(Name),
    Assignment,
    ReadFormatted,
    ReadUnformatted,
    WriteFormatted,
    WriteUnformatted,
}

#[derive(Clone, Debug)]
pub struct CommonBlock {
    /// Absent for blank COMMON.
    pub name: Option<Ident>,
    pub objects: Vec<Entity>,
}

#[derive(Clone, Debug)]
pub struct DataSet {
    pub objects: Vec<Expr>,
    pub values: Vec<DataValue>,
}

/// `[repeat *] value`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DataValue {
    pub repeat: Option<Expr>,
    pub value: Expr,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DerivedType {
    pub name: Ident,
    pub attributes: Vec<(Attribute, Span)>,
    pub parameters: Vec<Ident>,
    pub sequence: bool,
    pub private_components: bool,
    /// Data and procedure components, and type parameters, which have the attribute `Kind` or `Len`.
    pub components: Vec<Entities>,
    pub private_bindings: bool,
    pub bindings: Vec<Binding>,
    pub generics: Vec<Generic>,
    pub finals: Vec<Ident>,
}

/// One specific type-bound procedure: `PROCEDURE [(interface)], attributes :: name [=> procedure]`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binding {
    pub name: Ident,
    pub interface: Option<Ident>,
    pub attributes: Vec<(Attribute, Span)>,
    pub procedure: Option<Ident>,
}

/// `GENERIC [, access] :: spec => specifics`, in a type or a specification part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Generic {
    pub access: Option<Access>,
    pub spec: GenericSpec,
    pub specifics: Vec<Ident>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    /// `ENUMERATION TYPE` rather than `ENUM, BIND(C)`.
    pub is_enumeration_type: bool,
    pub name: Option<Ident>,
    pub access: Option<Access>,
    pub enumerators: Vec<(Ident, Option<Expr>)>,
}

#[derive(Clone, Debug)]
pub struct Interface {
    pub is_abstract: bool,
    pub spec: Option<GenericSpec>,
    pub bodies: Vec<Unit>,
    /// The names in `[MODULE] PROCEDURE` statements.
    pub procedures: Vec<Ident>,
    /// Those of them that stand after MODULE.
    pub module_procedures: Vec<Ident>,
    /// The END statement.
    pub end: Span,
}

/// DEC's `STRUCTURE /name/ entities`. Only a nested one has entities, and only a nested one may lack a name.
#[derive(Clone, Debug)]
pub struct Structure {
    pub name: Option<Ident>,
    pub entities: Vec<Entity>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub enum Field {
    /// Padding is an entity named `%fill`.
    Entities(Entities),
    Structure(Structure),
    /// The fields of each MAP.
    Union(Vec<Vec<Field>>),
}
