//! Turns the recorder's notes into [`References`], once the whole file has been checked.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use hir::{ProcedureId, TypeId};
use rustc_hash::FxHashMap;
use source::{SourceMap, Span};
use syntax::ast::{self, Name};

use super::record::{Effect, Meant, Note};
use super::trace::Meanings;
use super::{Entity, EntityId, InterfaceSource, Key, Kind, Occurrence, References, Roles, Scope, Traits};
use crate::checker::Checker;
use crate::scope::{ScopeId, ScopeKind};
use crate::symbol::SymbolId;

pub(super) struct Report<'c, 'a> {
    pub checker: &'c mut Checker<'a>,
    pub sources: &'c SourceMap,
    pub interfaces: &'a dyn InterfaceSource,
    pub out: References,
    pub by_key: FxHashMap<Key, EntityId>,
    /// What has no key and no symbol, by its owner and a name that says what it is.
    pub locals: FxHashMap<(Option<EntityId>, Name), EntityId>,
    pub symbols: SecondaryMap<SymbolId, PackedOption<EntityId>>,
    pub procedures: SecondaryMap<ProcedureId, PackedOption<EntityId>>,
    pub units: SecondaryMap<ScopeId, PackedOption<EntityId>>,
    pub procedure_symbols: FxHashMap<ProcedureId, SymbolId>,
    pub procedure_scopes: FxHashMap<ProcedureId, ScopeId>,
    pub type_symbols: FxHashMap<TypeId, SymbolId>,
    /// The symbol outside a construct that one inside stands for, as in `select type (x)`.
    pub outer_symbols: FxHashMap<SymbolId, SymbolId>,
    pub type_parameters: FxHashMap<Span, EntityId>,
    pub use_statements: FxHashMap<ScopeId, Vec<&'a ast::Use>>,
    pub meanings: FxHashMap<(ScopeId, Name), Meanings>,
}

impl<'a> Checker<'a> {
    pub fn references(&mut self, sources: &SourceMap) -> References {
        self.quietly(Self::note_unchecked_declarations);
        let recorder = *self.recorder.take().expect("references are asked only of a checker that records them");
        self.quietly(|checker| {
            let mut report = Report::new(checker, sources, recorder.interfaces);
            report.find_owners(&recorder.notes, &recorder.declarations);
            report.out.occurrences.reserve(recorder.notes.len() * 5 / 4);
            for &(scope, declaration) in &recorder.declarations {
                report.declaration(scope, declaration);
            }
            let scopes = report.own_scopes();
            scopes.iter().for_each(|&scope| report.definitions(scope));
            recorder.notes.iter().for_each(|note| report.note(note));
            report.out.merge_occurrences();
            report.settle_roles(&recorder.effects);
            report.list_scopes(&scopes, recorder.extents);
            report.out.modules = scopes.iter().filter_map(|&scope| report.interface(scope)).collect();
            report.out
        })
    }
}

impl<'c, 'a> Report<'c, 'a> {
    fn new(checker: &'c mut Checker<'a>, sources: &'c SourceMap, interfaces: &'a dyn InterfaceSource) -> Self {
        let (out, by_key, locals, symbols, procedures, units, procedure_symbols) = Default::default();
        let (procedure_scopes, type_symbols, outer_symbols, type_parameters, use_statements, meanings) =
            Default::default();
        Report {
            checker,
            sources,
            interfaces,
            out,
            by_key,
            locals,
            symbols,
            procedures,
            units,
            procedure_symbols,
            procedure_scopes,
            type_symbols,
            outer_symbols,
            type_parameters,
            use_statements,
            meanings,
        }
    }

    /// The scopes whose source is in this file.
    fn own_scopes(&self) -> Vec<ScopeId> {
        let is_own = |&scope: &ScopeId| self.checker.scopes[self.checker.unit_of(scope)].specification.unit.is_some();
        self.checker.scopes.keys().filter(is_own).collect()
    }

    pub fn is_spelled(&self, span: Span, name: &str) -> bool {
        self.sources.text(span).eq_ignore_ascii_case(name.as_bytes())
    }

    pub fn occur(&mut self, scope: ScopeId, span: Span, entity: EntityId, mut roles: Roles) {
        if !span.is_known() {
            return;
        }
        let Entity { name, kind, .. } = &self.out.entities[entity];
        roles.set(Roles::INDIRECT, *kind != Kind::Label && !name.ends_with(')') && !self.is_spelled(span, name));
        let within = self.unit(scope).into();
        self.out.occurrences.push(Occurrence { span, entity, roles, within, callee: None.into(), position: 0 });
    }

    fn note(&mut self, &Note { span, scope, ref meant, roles }: &Note) {
        let entity = match *meant {
            Meant::Symbol(symbol) => return self.symbol_occurs(scope, span, symbol, roles),
            Meant::Name(ref name) => return self.name_occurs(scope, self.trimmed(span), name, roles),
            Meant::Member(ty, ref name) => return self.member_occurs(scope, self.trimmed(span), ty, name, roles),
            Meant::Slot(ty, slot) => return self.slot_occurs(scope, self.trimmed(span), ty, slot, roles),
            Meant::Procedure(procedure) => self.procedure(procedure),
            Meant::Intrinsic(row) => self.intrinsic(row),
            Meant::Dummy(procedure, variable) => self.dummy(procedure, variable),
            Meant::Unknown(ref name) => self.unknown(name),
            Meant::Common(ref name) => self.common(name),
            Meant::Construct(ref name) => self.branch_target(scope, name.clone(), Kind::Construct),
            Meant::Label(value) => self.branch_target(scope, smol_str::format_smolstr!("{value}"), Kind::Label),
        };
        self.occur(scope, self.trimmed(span), entity, roles);
    }

    /// An operator is noted as all that lies between its operands.
    fn trimmed(&self, span: Span) -> Span {
        let text = self.sources.text(span);
        let start = span.start + (text.len() - text.trim_ascii_start().len()) as u32;
        Span::new(start, start + text.trim_ascii().len() as u32)
    }

    fn branch_target(&mut self, scope: ScopeId, name: Name, kind: Kind) -> EntityId {
        let owner = self.unit(scope);
        let entity = self.local(owner, smol_str::format_smolstr!("{name}:"), name, kind);
        // Either may be there only for the reader.
        self.out.entities[entity].traits |= Traits::NEEDS_NO_USE;
        entity
    }

    /// Adds what statements do with each name, and drops the roles that another implies.
    fn settle_roles(&mut self, effects: &FxHashMap<u32, Effect>) {
        let mut occurrences = std::mem::take(&mut self.out.occurrences);
        for occurrence in &mut occurrences {
            if occurrence.roles.contains(Roles::DECLARATION) {
                occurrence.roles -= Roles::USE;
            }
            if occurrence.roles.contains(Roles::DEFINITION) {
                occurrence.roles -= Roles::DECLARATION;
            }
            if let Some(effect) = effects.get(&occurrence.span.end)
                && self.out.entities[occurrence.entity].kind != Kind::Type
            {
                occurrence.roles |= effect.roles | Roles::USE;
                if let Some((callee, position)) = effect.callee {
                    (occurrence.callee, occurrence.position) = (self.procedure(callee).into(), position);
                }
            }
        }
        self.out.occurrences = occurrences;
    }

    fn list_scopes(&mut self, scopes: &[ScopeId], mut extents: FxHashMap<ScopeId, Span>) {
        for &id in scopes.iter().rev() {
            let scope = &self.checker.scopes[id];
            let whole = scope.specification.unit.map(|unit| unit.span.to(unit.end)).unwrap_or_default();
            let extent = *extents.entry(id).and_modify(|extent| *extent = extent.to(whole)).or_insert(whole);
            if let Some(parent) = scope.parent {
                extents.entry(parent).and_modify(|outer| *outer = outer.to(extent)).or_insert(extent);
            }
        }
        for &id in scopes {
            let scope = &self.checker.scopes[id];
            let host =
                scope.parent.and_then(|parent| scopes.binary_search_by_key(&parent.as_u32(), |it| it.as_u32()).ok());
            let uses = scope.uses.iter().map(|used| self.checker.scopes[used.module].name.clone()).collect();
            let hosts = self.checker.scopes_from(id).skip(1);
            let ancestors = hosts.filter(|_| scope.is_module()).map(|host| self.checker.scopes[host].name.clone());
            let ancestors = ancestors.collect();
            let (names, guard) = (self.names_in(id), self.guard(id));
            self.out.scopes.push(Scope { extent: extents[&id], host, names, guard, uses, ancestors });
        }
    }

    fn guard(&mut self, id: ScopeId) -> Option<(EntityId, EntityId)> {
        let scope = &self.checker.scopes[id];
        let (ScopeKind::Construct, &[symbol]) = (scope.kind, &scope.symbols[..]) else { return None };
        let crate::symbol::Entity::Variable(variable) = self.checker.resolve(symbol) else { return None };
        let ty = self.checker.object(variable).ty.derived()?;
        Some((self.symbol(symbol), self.ty(ty)))
    }
}
