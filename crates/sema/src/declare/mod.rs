//! Program units and their specification parts (F2018 7, 8 and 14).

mod bindings;
mod collect;
mod constraints;
mod data;
mod dec_structure;
mod derived;
mod enums;
mod globals;
mod heads;
mod initializer;
mod interoperable;
mod locals;
mod namelist;
mod order;
mod parameterized;
mod procedure;
mod recursion;
mod resolve;
mod specification_expr;
mod storage;
mod subprogram;
mod type_spec;
mod units;

pub use dec_structure::structure_key;
pub use derived::PendingType;
pub use globals::{Global, Globals};
use hir::{ProcedureId, TypeId};
pub use initializer::{LONGEST_CONSTANT, rebase};
pub use parameterized::{Template, TemplateId};
use recursion::Recursion;
pub use resolve::is_automatic;
use rustc_hash::FxHashSet;
pub use subprogram::{module_link_name, own_variables};
use syntax::ast::{self, Ident, Name};
pub use type_spec::{assumed_character, character_object};

use crate::scope::ScopeId;
use crate::symbol::{GenericId, SymbolId};
use crate::type_info::NameMap;

/// What a specification part says that is not about one name.
#[derive(Default)]
pub struct Specification<'a> {
    pub unit: Option<&'a ast::Unit>,
    pub implicit_rules: Vec<&'a ast::ImplicitRule>,
    /// Where each statement is, with its number, once something has asked.
    pub statement_spans: Option<Vec<(source::Span, usize)>>,
    pub implicit_none: bool,
    pub implicit_none_external: bool,
    pub saves_all: bool,
    pub deprecated: Vec<&'a Ident>,
    pub recursion: Recursion,
    /// By name, which is empty for blank COMMON.
    pub commons: NameMap<Common<'a>>,
    pub equivalences: Vec<&'a [ast::Expr]>,
    /// The members of each group.
    pub namelists: NameMap<Vec<&'a Ident>>,
    pub generics: Vec<(&'a ast::GenericSpec, GenericId)>,
    /// The local names in USE statements.
    pub used_names: Vec<Name>,
    /// The names in MODULE PROCEDURE statements.
    pub module_procedures: Vec<&'a Ident>,
    /// The names in PUBLIC and PRIVATE statements.
    pub access_names: Vec<&'a ast::GenericSpec>,
    /// The entries with BIND(C), whose link names have yet to be evaluated.
    pub bound_entries: Vec<(ProcedureId, &'a ast::Bind)>,
    pub types: Vec<TypeId>,
    pub bindings: Vec<bindings::BindingCheck<'a>>,
    pub generic_bindings: Vec<bindings::GenericCheck<'a>>,
    pub interface_bodies: Vec<ScopeId>,
    pub contained: Vec<ScopeId>,
    pub has_separate_procedures: bool,
    /// The names in CALL statements, once something has asked.
    pub called: Option<FxHashSet<Name>>,
    /// The intrinsics that have been called without being declared.
    pub intrinsics_called: FxHashSet<&'static str>,
    /// Of a separate module procedure, the interface that it implements.
    pub separate_interface: Option<ProcedureId>,
    /// The executable part has been checked, so it is known which dummies are procedures.
    pub is_checked: bool,
}

pub struct Common<'a> {
    /// Where it is first named.
    pub span: source::Span,
    pub members: Vec<(SymbolId, source::Span)>,
    pub bind: Option<&'a ast::Bind>,
}
