//! The directives of a specification part.

use hir::{Attributes, BlockKind, Storage, VariableId};
use source::{Diagnostic, Span};
use syntax::ast::openmp::{Directive, Leaf, List};
use syntax::ast::{self, Ident};

use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;
use crate::symbol::{Entity, State};

impl<'a> Checker<'a> {
    /// `requires` asks nothing of code that runs on the host.
    pub fn openmp_declaration(&mut self, directive: &'a Directive, span: Span) -> Checked<()> {
        self.check_clauses(directive)?;
        match (directive.leaves[0], &directive.reducer) {
            (Leaf::Nothing, _) => Ok(()),
            (leaf, _) if self.body.has_executed => {
                bail!(self, span, "`{}` cannot follow an executable statement", leaf.spelling())
            }
            (_, Some(reducer)) => self.declare_reduction(reducer),
            (Leaf::Threadprivate, _) => self.threadprivate(&directive.list),
            (Leaf::DeclareSimd, _) => self.declare_simd(directive, span),
            (Leaf::DeclareTarget, _) => {
                let lists = directive.clauses.iter().map(|clause| &clause.list).chain([&directive.list]);
                self.each(lists, Self::declare_target).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Only checks the directive (OpenMP 5.2, 7.7): a call in a loop is vectorised by inlining it.
    fn declare_simd(&mut self, directive: &'a Directive, span: Span) -> Checked<()> {
        let Some(procedure) = self.current_procedure().filter(|it| it.kind != hir::ProcedureKind::Main) else {
            bail!(self, span, "`declare simd` belongs in a function or a subroutine")
        };
        let is_other = |item: &&ast::Expr| !matches!(&item.kind, ast::ExprKind::Name(name) if *name == procedure.name);
        if let Some(other) = directive.list.items.iter().find(is_other) {
            bail!(self, other.span, "`declare simd` can only name the procedure that it is in");
        }
        let mut stepped: Vec<&ast::Expr> = Vec::new();
        for clause in &directive.clauses {
            let name = &*clause.name.name;
            if name == "simdlen" {
                self.positive_constant(clause)?;
            }
            let items = clause.list.items.iter().filter(|_| matches!(name, "uniform" | "linear"));
            for item in items {
                let is_same = |earlier: &&&ast::Expr| match (&earlier.kind, &item.kind) {
                    (ast::ExprKind::Name(one), ast::ExprKind::Name(other)) => one == other,
                    _ => false,
                };
                if let Some(earlier) = stepped.iter().find(is_same) {
                    let error = Diagnostic::error(item.span, "an argument can be `uniform` or `linear` only once");
                    return Err(self.report(error.secondary(earlier.span, "the other one")));
                }
                stepped.push(item);
            }
        }
        Ok(())
    }

    /// The members of the nearest COMMON block with this name.
    pub(super) fn common_members(&mut self, name: &Ident) -> Checked<Vec<VariableId>> {
        let external = self.options.external_link_name(&name.name);
        let is_member = |&variable: &VariableId| match self.program.variables[variable].storage {
            Storage::Block { block, .. } => matches!(&self.program.blocks[block].kind,
                BlockKind::Common { link_name } if *link_name == external || *link_name == name.name),
            _ => false,
        };
        let members_in = |scope: crate::scope::ScopeId| {
            let variables = self.scopes[scope].symbols.iter().filter_map(|&symbol| match self.symbols[symbol].state {
                State::Resolved(Entity::Variable(variable)) => Some(variable),
                _ => None,
            });
            variables.filter(is_member).collect::<Vec<_>>()
        };
        let members = self.enclosing_scopes().map(members_in).find(|members| !members.is_empty());
        members.ok_or_else(|| self.error(name.span, format!("there is no COMMON block `{}` here", name.name)))
    }

    fn listed_name(&mut self, item: &ast::Expr) -> Checked<Ident> {
        item.as_ident().ok_or_else(|| self.error(item.span, "expected a name"))
    }

    fn mark_commons(&mut self, list: &List, attribute: Attributes) -> Checked<()> {
        for member in self.each(&list.commons, Self::common_members)?.concat() {
            self.program.variables[member].object.attributes |= attribute;
        }
        Ok(())
    }

    fn threadprivate(&mut self, list: &List) -> Checked<()> {
        self.mark_commons(list, Attributes::THREADPRIVATE)?;
        for item in &list.items {
            let ident = self.listed_name(item)?;
            let (variable, name) = (self.named_variable(&ident)?, &ident.name);
            let is_main = self.current().kind == ScopeKind::Program;
            match self.program.variables[variable].storage.clone() {
                _ if self.variable_info[variable].scope != Some(self.scope) => {
                    bail!(self, ident.span, "`{name}` can be made threadprivate only where it is declared")
                }
                Storage::Saved | Storage::Module { .. } => {}
                Storage::Local if is_main => {
                    self.program.variables[variable].storage = Storage::Saved;
                }
                Storage::Block { .. } => {
                    bail!(
                        self,
                        ident.span,
                        "`{name}` is in COMMON or EQUIVALENCE; only a whole block can be threadprivate"
                    )
                }
                _ => bail!(self, ident.span, "`{name}` must be saved to be threadprivate"),
            }
            self.program.variables[variable].object.attributes |= Attributes::THREADPRIVATE;
        }
        Ok(())
    }

    fn declare_target(&mut self, list: &List) -> Checked<()> {
        for item in &list.items {
            let ident = self.listed_name(item)?;
            if let Some(Entity::Variable(variable)) = self.lookup_symbol(&ident.name).map(|symbol| self.resolve(symbol))
            {
                self.program.variables[variable].object.attributes |= Attributes::DECLARE_TARGET;
            }
        }
        self.mark_commons(list, Attributes::DECLARE_TARGET)
    }
}
