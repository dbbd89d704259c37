//! The names that can be written at a place, from the tables that checking left.

use rustc_hash::FxHashMap;
use sema::references::{Kind, Link, Scope, Traits};
use source::Span;

use crate::{Analysis, Index, Node};

impl Analysis {
    /// Innermost first.
    fn scopes_around(&self, line: Span) -> impl Iterator<Item = &Scope> {
        let around = self.scopes.iter().filter(|it| it.extent.start <= line.end && line.start < it.extent.end);
        let innermost = around.max_by_key(|scope| scope.extent.start);
        std::iter::successors(innermost, |scope| scope.host.map(|host| &self.scopes[host]))
    }

    /// The type that SELECT TYPE gives a variable on a line.
    pub fn guarded_type(&self, variable: Node, line: Span) -> Option<Node<'_>> {
        let mut guards = self.scopes_around(line).filter_map(|scope| scope.guard);
        guards.find(|&(name, _)| self.node(name).identity() == variable.identity()).map(|(_, ty)| self.node(ty))
    }
}

impl Index {
    /// On the line that `line` spans, innermost first. A name may come more than once, as a generic and a type.
    pub fn visible<'a>(&'a self, analysis: &'a Analysis, line: Span) -> Vec<(&'a str, Node<'a>)> {
        let (mut visible, mut depths) = (Vec::new(), FxHashMap::default());
        for (depth, scope) in analysis.scopes_around(line).enumerate() {
            let own = scope.names.iter().map(|(name, id)| (name.as_str(), analysis.node(*id)));
            let used = scope.uses.iter().flat_map(|module| self.exports(module, analysis, false));
            let inherited = scope.ancestors.iter().flat_map(|module| self.exports(module, analysis, true));
            let known = own.chain(used).chain(inherited).filter(|(_, node)| node.kind != Kind::Unknown);
            visible.extend(known.filter(|(name, _)| *depths.entry(*name).or_insert(depth) == depth));
        }
        let left_out = self.left_out_of(analysis, line).filter(|(name, _)| !depths.contains_key(name));
        visible.into_iter().chain(left_out).collect()
    }

    /// The procedures and generics of the program unit around a line, which a draft lacks until something names them.
    fn left_out_of<'a>(&'a self, draft: &'a Analysis, line: Span) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let extent = draft.scopes_around(line).last().map(|outermost| outermost.extent).filter(|_| draft.is_draft);
        let unit = extent.and_then(|extent| draft.nodes().find(|unit| unit.extent == extent));
        let whole = unit.and_then(|unit| {
            let (whole, _) = self.analyses_of(&draft.text().path).next()?;
            let same =
                whole.nodes().find(|it| it.extent.is_known() && (&it.name, it.kind) == (&unit.name, unit.kind))?;
            Some((whole, whole.scopes.iter().find(|scope| scope.extent == same.extent)?))
        });
        let names = whole
            .into_iter()
            .flat_map(|(whole, scope)| scope.names.iter().map(|(name, id)| (name.as_str(), whole.node(*id))));
        names.filter(|(_, node)| matches!(node.kind, Kind::Procedure | Kind::Generic))
    }

    pub fn exports<'a>(&'a self, module: &str, user: &Analysis, with_private: bool) -> Vec<(&'a str, Node<'a>)> {
        let Some((analysis, interface)) = self.module(module, &user.text().path) else { return Vec::new() };
        Index::exported(analysis, interface.exports.iter().filter(|export| export.is_public || with_private))
    }

    /// The external procedures that the project defines.
    pub fn externals(&self) -> impl Iterator<Item = Node<'_>> {
        let nodes = self.analyses().flat_map(Analysis::nodes);
        nodes.filter(|node| node.traits.contains(Traits::LINKED_BY_NAME) && node.extent.is_known())
    }

    /// The components and bindings of a type, its own before those that it inherits.
    pub fn members<'a>(&'a self, ty: Node<'a>) -> Vec<Node<'a>> {
        let mut members: Vec<Node> = Vec::new();
        for owner in [ty].into_iter().chain(self.closure(ty, |it| self.linked(it, Link::Extends))) {
            let owner = self.home(owner);
            let own =
                owner.analysis.nodes().filter(|it| it.entity().parent == Some(owner.id) && !it.declaration.is_empty());
            let new: Vec<Node> = own.filter(|it| members.iter().all(|member| member.name != it.name)).collect();
            members.extend(new);
        }
        members
    }
}
