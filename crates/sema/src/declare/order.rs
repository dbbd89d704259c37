//! A name has to be declared before a declaration uses it (F2018 8.2, 8.6.7, 8.9, 10.1.11).
//!
//! Resolving needs no order, and compilers differ in what they let pass, so only `-std=` asks for one.

use source::{Diagnostic, Span, Standard};
use syntax::ast::{Declaration, StmtKind};

use crate::checker::Checker;
use crate::symbol::{Entity, SymbolId};

impl Checker<'_> {
    /// `span` is a reference to the symbol, which means `entity`.
    pub fn check_declared_first(&mut self, symbol: SymbolId, entity: &Entity, span: Span) {
        let declaration = &self.symbols[symbol];
        if self.options.standard >= Standard::Gnu || declaration.declared.type_spec.is_none() || declaration.span < span
        {
            return;
        }
        let ident = self.ident_of(symbol);
        let [Some(used), Some(typed)] = [span, ident.span].map(|span| self.statement_number(symbol, span)) else {
            return;
        };
        let unit = self.scopes[self.symbols[symbol].scope].specification.unit.expect("it has statements");
        let only_lists_names = match &unit.body[used].kind {
            StmtKind::Declaration(it) => {
                matches!(**it, Declaration::Common(_) | Declaration::Equivalence(_) | Declaration::CrayPointers(_))
            }
            _ => false,
        };
        if used >= typed || only_lists_names {
            return;
        }
        let confirms_implicit_type = match entity {
            Entity::Variable(variable) => {
                let ty = self.object(*variable).ty;
                self.in_scope(self.symbols[symbol].scope, |this| this.implicit_type_if_any(&ident))
                    .is_some_and(|it| it.is_ok_and(|it| it.ty == ty))
            }
            Entity::Constant(_) => false,
            _ => true,
        };
        if !confirms_implicit_type {
            let diagnostic = Diagnostic::error(span, format!("`{}` is used before it is given its type", ident.name));
            self.report(diagnostic.secondary(ident.span, "declared here").help("move the declaration up"));
        }
    }

    /// Which statement of the unit that owns `symbol` holds `span`. Included text is not in the order of its spans.
    fn statement_number(&mut self, symbol: SymbolId, span: Span) -> Option<usize> {
        let specification = &mut self.scopes[self.symbols[symbol].scope].specification;
        let unit = specification.unit?;
        let statements = specification.statement_spans.get_or_insert_with(|| {
            let mut spans: Vec<_> = unit.body.iter().map(|stmt| stmt.span).zip(0..).collect();
            spans.sort_unstable();
            spans
        });
        let before = statements.partition_point(|(statement, _)| statement.start <= span.start);
        statements[..before].last().filter(|(statement, _)| span.end <= statement.end).map(|&(_, number)| number)
    }
}
