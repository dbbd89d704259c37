//! The order of statements, and where each may stand (F2023 5.3.2).

use source::{Diagnostic, Span};

use super::Parser;
use crate::ast::*;

/// The parts of a scoping unit, in their order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Part {
    Use,
    Import,
    Implicit,
    Declarations,
    Execution,
}

impl Part {
    fn description(self) -> &'static str {
        match self {
            Part::Use => "a USE statement",
            Part::Import => "an IMPORT statement",
            Part::Implicit => "an IMPLICIT statement",
            Part::Declarations => "a declaration",
            Part::Execution => "an executable statement",
        }
    }
}

/// The first and the last part in which a statement may stand.
fn parts(statement: &Stmt) -> (Part, Part) {
    match &statement.kind {
        StmtKind::Declaration(declaration) => match &**declaration {
            Declaration::Use(_) => (Part::Use, Part::Use),
            Declaration::Import(..) => (Part::Import, Part::Import),
            Declaration::Implicit(_) | Declaration::ImplicitNone { .. } => (Part::Implicit, Part::Implicit),
            Declaration::Entities(Entities { type_spec: None, attributes, .. })
                if matches!(attributes[..], [(Attribute::Parameter, _)]) =>
            {
                (Part::Implicit, Part::Declarations)
            }
            Declaration::Data(_) => (Part::Declarations, Part::Execution),
            Declaration::GccAttributes { .. } => (Part::Use, Part::Execution),
            _ => (Part::Declarations, Part::Declarations),
        },
        StmtKind::OpenMp(directive) if directive.is_declarative() => (Part::Use, Part::Execution),
        StmtKind::Format(_) | StmtKind::Entry(..) => (Part::Implicit, Part::Execution),
        StmtKind::Error | StmtKind::LoopDirective => (Part::Use, Part::Execution),
        StmtKind::Assignment(target, _) if may_be_statement_function(target) => (Part::Declarations, Part::Execution),
        _ => (Part::Execution, Part::Execution),
    }
}

fn may_be_statement_function(target: &Expr) -> bool {
    let is_name = |expr: &Expr| matches!(expr.kind, ExprKind::Name(_));
    let is_dummy = |argument: &Argument| matches!(&argument.value, ArgumentValue::Expr(value) if is_name(value));
    matches!(&target.kind, ExprKind::Apply(base, arguments) if is_name(base) && arguments.iter().all(is_dummy))
}

impl Parser<'_> {
    pub(super) fn check_order(&mut self, unit: &Unit) {
        self.check_block(&unit.body, None);
        if matches!(unit.kind, UnitKind::Module | UnitKind::Submodule { .. } | UnitKind::BlockData) {
            let is_misplaced = |statement: &&Stmt| {
                !matches!(statement.kind, StmtKind::Declaration(_) | StmtKind::Error)
                    && statement.span != unit.end
                    && !matches!(&statement.kind, StmtKind::OpenMp(it) if it.is_declarative())
            };
            if let Some(statement) = unit.body.iter().find(is_misplaced) {
                self.error(statement.span, "only declarations can stand in a module, submodule or block data unit");
            }
        }
    }

    /// `construct` is the executable construct that holds the block, unless the block is a scope of its own.
    fn check_block(&mut self, block: &[Stmt], construct: Option<Span>) {
        let mut reached = construct.map(|span| (Part::Execution, span));
        for statement in block {
            let (first, last) = parts(statement);
            match reached {
                Some((part, span)) if part > last => {
                    let message = format!("{} cannot follow {}", last.description(), part.description());
                    self.report(Diagnostic::error(statement.span, message).secondary(span, "it must come before this"));
                }
                Some((part, _)) if part >= first => {}
                _ => reached = Some((first, statement.span)),
            }
            let construct = (!matches!(statement.kind, StmtKind::Block(_))).then_some(statement.span);
            statement.kind.blocks().into_iter().for_each(|inner| self.check_block(inner, construct));
        }
    }
}
