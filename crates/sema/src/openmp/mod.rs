//! OpenMP directives (OpenMP 5.2).
//!
//! A combined directive is split into *layers*, each of which becomes one construct. While the statements inside a
//! layer are checked it has a [`Frame`] on a stack, which answers questions of nesting and of data sharing.

mod atomic;
mod clauses;
mod declarations;
mod loops;
mod nesting;
mod race;
mod reduction;
mod sharing;

use hir::openmp::{Cancelled, Construct, Flags, Kind};
use hir::{Block, Stmt, StmtKind, VariableId};
use source::Span;
use syntax::ast::openmp::{Clause, Directive, Leaf};
use syntax::ast::{self, Name};

use crate::checker::{Checked, Checker};
use crate::scope::ScopeId;

/// A construct whose statements are being checked.
pub struct Frame {
    leaf: Leaf,
    span: Span,
    /// Where the directive stands.
    scope: ScopeId,
    /// All that the clauses say. It gets its block last.
    construct: Construct,
    default: Option<Name>,
    /// How many loops the directive applies to.
    depth: usize,
    /// The indices of those that have been met.
    indices: Vec<VariableId>,
}

/// The leaves of a directive that make one construct, the one that names it first.
type Layer = Vec<Leaf>;

/// `simd` joins the loop construct before it, and the `distribute` of `distribute parallel do` joins the `do`.
fn layers(leaves: &[Leaf]) -> Vec<Layer> {
    let is_composite = leaves.contains(&Leaf::Distribute) && leaves.contains(&Leaf::Do);
    let mut layers: Vec<Layer> = Vec::new();
    for &leaf in leaves {
        match (leaf, layers.last_mut()) {
            (Leaf::Distribute, _) if is_composite => {}
            (Leaf::Do, _) if is_composite => layers.push(vec![Leaf::Do, Leaf::Distribute]),
            (Leaf::Simd, Some(layer)) if layer[0].is_loop() => layer.push(leaf),
            _ => layers.push(vec![leaf]),
        }
    }
    layers
}

fn statement(construct: Construct, span: Span) -> Stmt {
    Stmt { kind: StmtKind::OpenMp(Box::new(construct)), span }
}

fn is_directive(stmt: &ast::Stmt, leaf: Leaf) -> bool {
    matches!(&stmt.kind, ast::StmtKind::OpenMp(directive) if directive.leaves == [leaf])
}

/// The word of a clause such as `default (none)`.
fn keyword(clause: &Clause) -> &str {
    clause.words.last().map_or("", |word| &word.name)
}

impl<'a> Checker<'a> {
    pub fn openmp_construct(&mut self, directive: &'a Directive, span: Span) -> Checked<StmtKind> {
        if let Some(context) = self.pure_context().filter(|_| directive.leaves != [Leaf::Simd]) {
            bail!(self, span, "`{}` cannot stand in {context}", directive.leaves[0].spelling());
        }
        self.check_clauses(directive)?;
        Ok(self.layer(directive, &layers(&directive.leaves), 0, span)?.kind)
    }

    fn layer(&mut self, directive: &'a Directive, layers: &[Layer], index: usize, span: Span) -> Checked<Stmt> {
        let leaf = layers[index][0];
        let construct = Construct::new(self.kind_of(directive, leaf, span)?, Block::new());
        let depth = usize::from(leaf.is_loop());
        let mut frame = Frame { leaf, span, scope: self.scope, construct, default: None, depth, indices: Vec::new() };
        frame.construct.flags.set(Flags::SIMD, layers[index].contains(&Leaf::Simd));
        frame.construct.flags.set(Flags::DISTRIBUTED, layers[index][1..].contains(&Leaf::Distribute));
        let clauses =
            self.each(&directive.clauses, |this, clause| this.apply_clause(&mut frame, clause, layers, index));
        let nesting = self.check_nesting(&frame, directive);
        self.body.openmp.push(frame);
        let block = match layers.get(index + 1) {
            Some(_) => self.layer(directive, layers, index + 1, span).map(|inner| vec![inner]),
            None => self.directive_body(directive, leaf, span),
        };
        let mut frame = self.body.openmp.pop().expect("the frame was pushed");
        clauses.and(nesting)?;
        frame.construct.block = block?;
        if index > 0 && layers[index - 1][0] == Leaf::Parallel {
            frame.construct.flags |= Flags::NO_WAIT;
        }
        match leaf {
            Leaf::Atomic => self.check_atomic(&mut frame.construct, directive, span)?,
            Leaf::Workshare => self.check_workshare(&frame.construct.block)?,
            Leaf::Target => self.check_target(&frame)?,
            _ if leaf.is_loop() => self.associate_loops(&mut frame)?,
            _ => {}
        }
        self.check_structured(&frame.construct.block, span)?;
        self.resolve_implicit_sharing(&mut frame, directive)?;
        Ok(statement(frame.construct, span))
    }

    fn kind_of(&mut self, directive: &'a Directive, leaf: Leaf, span: Span) -> Checked<Kind> {
        Ok(match leaf {
            Leaf::Parallel => Kind::Parallel(0),
            Leaf::Teams => Kind::Teams,
            Leaf::Target => Kind::Target,
            Leaf::TargetData | Leaf::TargetEnterData | Leaf::TargetExitData | Leaf::TargetUpdate => Kind::TargetData,
            Leaf::Task => Kind::Task,
            Leaf::Taskgroup => Kind::Taskgroup,
            Leaf::Masked => Kind::Masked,
            Leaf::Critical => Kind::Critical(match &directive.list.items[..] {
                [] => String::new(),
                [ast::Expr { kind: ast::ExprKind::Name(name), .. }] => name.to_string(),
                _ => bail!(self, span, "`critical` takes one name"),
            }),
            Leaf::Ordered if directive.clause("depend").or(directive.clause("doacross")).is_some() => Kind::Doacross,
            Leaf::Ordered => Kind::Ordered,
            Leaf::Atomic => Kind::Atomic(atomic::access(directive)),
            Leaf::Do => Kind::Do,
            Leaf::Simd => Kind::Simd,
            Leaf::Loop => match (directive.clause("bind").map(keyword), self.body.openmp.last().map(|it| it.leaf)) {
                (Some("teams"), _) | (None, Some(Leaf::Teams)) => Kind::Distribute,
                (Some("parallel"), _) | (None, Some(Leaf::Parallel)) => Kind::Do,
                _ => Kind::Simd,
            },
            Leaf::Distribute => Kind::Distribute,
            Leaf::Taskloop => Kind::Taskloop,
            Leaf::Sections => Kind::Sections,
            Leaf::Single => Kind::Single,
            Leaf::Workshare => Kind::Workshare,
            Leaf::Scope => Kind::Scope,
            Leaf::Barrier => Kind::Barrier,
            Leaf::Flush => Kind::Flush,
            Leaf::Taskwait => Kind::Taskwait,
            Leaf::Taskyield => Kind::Taskyield,
            Leaf::Cancel => Kind::Cancel(self.cancelled(directive, span)?),
            Leaf::CancellationPoint => Kind::CancellationPoint(self.cancelled(directive, span)?),
            Leaf::Scan => Kind::ScanInput,
            _ => bail!(self, span, "`{}` cannot stand here", leaf.spelling()),
        })
    }

    fn cancelled(&mut self, directive: &Directive, span: Span) -> Checked<Cancelled> {
        Ok(match directive.clauses.first().map(|clause| &*clause.name.name) {
            Some("parallel") => Cancelled::Parallel,
            Some("do") => Cancelled::Do,
            Some("sections") => Cancelled::Sections,
            Some("taskgroup") => Cancelled::Taskgroup,
            _ => bail!(self, span, "expected `parallel`, `do`, `sections` or `taskgroup`"),
        })
    }

    fn directive_body(&mut self, directive: &'a Directive, leaf: Leaf, span: Span) -> Checked<Block> {
        let errors = self.error_count();
        let block = if leaf == Leaf::Sections {
            let sections = directive.body.split(|stmt| is_directive(stmt, Leaf::Section));
            self.each(sections.filter(|section| !section.is_empty()), |this, written| {
                let block = this.block(written);
                this.check_structured(&block, span)?;
                Ok(statement(Construct::new(Kind::Section, block), written[0].span))
            })?
        } else {
            self.block(&directive.body)
        };
        // A statement with a fault is left out of the block, whose shape then means nothing.
        if self.error_count() > errors { Err(self.already_reported()) } else { Ok(block) }
    }
}
