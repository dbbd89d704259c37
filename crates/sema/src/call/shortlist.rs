//! Narrows the specifics of a large generic by the type of one argument, so that a call need not try them all.

use std::rc::Rc;

use hir::{Argument, Attributes, Dummy, Type};
use rustc_hash::FxHashMap;
use source::Span;

use super::Actual;
use crate::checker::Checker;
use crate::symbol::{GenericId, SymbolId};

/// A smaller generic is simply searched.
const LEAST_INDEXED: usize = 32;
/// The argument is one of this many at the start.
const POSITIONS: usize = 4;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Intrinsic(Type),
    /// By link name, which equivalent definitions share.
    Derived(String),
}

/// The indices of the specifics, by the type of the dummy at one position.
pub struct Shortlists {
    position: usize,
    by_type: FxHashMap<Key, Vec<usize>>,
    /// Those that the type says nothing about.
    others: Vec<usize>,
}

impl Checker<'_> {
    /// The specifics that might take these arguments, in their order.
    pub(super) fn shortlist(&mut self, generic: GenericId, actuals: &[Actual]) -> Rc<[SymbolId]> {
        let specifics = self.specifics(generic);
        if specifics.len() < LEAST_INDEXED {
            return specifics;
        }
        if self.generics[generic].shortlists.is_none() {
            let all: Vec<_> = (0..POSITIONS).map(|position| self.shortlists_by(&specifics, position)).collect();
            self.generics[generic].shortlists = all.into_iter().rev().max_by_key(|lists| lists.by_type.len());
        }
        let lists = self.generics[generic].shortlists.as_ref().expect("they have just been made");
        let Some(Actual { keyword: None, value: Argument::Expr(value), .. }) = actuals.get(lists.position) else {
            return specifics;
        };
        if self.key_of(value.ty).is_none() || value.kind == hir::ExprKind::Null {
            return specifics;
        }
        let parent = |ty: &Type| self.program.types[ty.derived()?].parent.map(Type::Derived);
        let lineage = std::iter::successors(Some(value.ty), parent);
        let listed = lineage.filter_map(|ty| lists.by_type.get(&self.key_of(ty)?)).flatten();
        let mut indices: Vec<_> = listed.chain(&lists.others).copied().collect();
        indices.sort_unstable();
        indices.into_iter().map(|index| specifics[index]).collect()
    }

    fn key_of(&self, ty: Type) -> Option<Key> {
        match ty.derived() {
            Some(id) => Some(Key::Derived(self.program.types[id].link_name.clone())),
            None => ty.kind().map(|_| Key::Intrinsic(ty)),
        }
    }

    fn shortlists_by(&mut self, specifics: &[SymbolId], position: usize) -> Shortlists {
        let mut lists = Shortlists { position, by_type: FxHashMap::default(), others: Vec::new() };
        for (index, &symbol) in specifics.iter().enumerate() {
            match self.dummy_key(symbol, position) {
                Some(key) => lists.by_type.entry(key).or_default().push(index),
                None => lists.others.push(index),
            }
        }
        lists
    }

    fn dummy_key(&mut self, specific: SymbolId, position: usize) -> Option<Key> {
        let (_, procedure) = self.specific_target(specific, Span::default())?;
        self.resolve_dummies(procedure);
        let &Dummy::Variable(dummy) = self.program.procedures[procedure].dummies.as_ref()?.get(position)? else {
            return None;
        };
        let object = self.object(dummy);
        self.key_of(object.ty).filter(|_| !object.has(Attributes::NO_ARG_CHECK))
    }
}
