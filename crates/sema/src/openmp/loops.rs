//! The loops that a directive applies to, and the `ordered` and `scan` directives that refer to them.

use hir::openmp::{Attribute, Construct, Flags, Kind, Parameter, Sharing};
use hir::{Attributes, Block, Control, Expr, ExprKind, Loop, Operator, Stmt, StmtKind, Type};
use source::Diagnostic;
use syntax::ast::openmp::Clause;

use super::{Frame, keyword, statement};
use crate::checker::{Checked, Checker};

fn counted(stmt: &Stmt) -> Option<(&Control, &Block)> {
    match &stmt.kind {
        StmtKind::Do(kind, body) if let Loop::Counted(control) = &**kind => Some((control, body)),
        _ => None,
    }
}

/// Whether `value` is the index, plus or minus a constant.
fn is_near(value: &Expr, index: hir::VariableId) -> bool {
    match &value.kind {
        ExprKind::Convert(value) => is_near(value, index),
        ExprKind::Binary(Operator::Add | Operator::Subtract, left, right) => {
            is_near(left, index) && right.as_integer().is_some()
        }
        kind => *kind == ExprKind::Variable(index),
    }
}

impl<'a> Checker<'a> {
    /// Moves the controls of the associated loops out of the construct's block. A loop that has statements beside it,
    /// or whose limits depend on an outer index, stays there: each thread runs it whole.
    pub(super) fn associate_loops(&mut self, frame: &mut Frame) -> Checked<()> {
        self.check_nest(frame)?;
        let construct = &mut frame.construct;
        while construct.loops.len() < frame.depth {
            let is_outer_index =
                |part: &Expr| construct.loops.iter().any(|it| part.kind == ExprKind::Variable(it.variable));
            let control = match &construct.block[..] {
                [only] | [only, Stmt { kind: StmtKind::Label(_), .. }] => {
                    counted(only).map(|(control, _)| control.clone())
                }
                _ => None,
            };
            let Some(control) = control.filter(|it| !it.exprs().any(|limit| limit.any(is_outer_index))) else { break };
            construct.loops.push(control);
            if let StmtKind::Do(_, body) = construct.block.swap_remove(0).kind {
                construct.block = body;
            }
        }
        if construct.loops.len() < frame.depth && construct.flags.intersects(Flags::ORDERED | Flags::DOACROSS) {
            bail!(
                self,
                frame.span,
                "`ordered` needs a perfect nest of loops whose limits do not depend on one another"
            );
        }
        construct.collapsed = construct.collapsed.clamp(1, construct.loops.len());
        self.split_at_scan(frame)
    }

    fn check_nest(&mut self, frame: &Frame) -> Checked<()> {
        let mut block = &frame.construct.block;
        for level in 0..frame.depth {
            let mut loops = block.iter().filter_map(|stmt| Some((counted(stmt)?, stmt.span)));
            let (Some(((control, body), span)), None) = (loops.next(), loops.next()) else {
                match frame.depth {
                    1 => bail!(self, frame.span, "a DO loop with an index must follow this directive"),
                    depth => {
                        bail!(self, frame.span, "this directive needs a nest of {depth} DO loops, but has {level}")
                    }
                }
            };
            if level == 0 && counted(&block[0]).is_none() {
                bail!(self, frame.span, "a jump cannot lead to a loop that a directive applies to");
            }
            let object = self.object(control.variable);
            let is_shared = frame.construct.attribute(control.variable).is_some_and(|attribute| {
                !matches!(attribute, Attribute::Private | Attribute::LastPrivate | Attribute::Linear)
            });
            if !matches!(object.ty, Type::Integer(..=8)) || object.has(Attributes::THREADPRIVATE) || is_shared {
                let error =
                    Diagnostic::error(span, "the index of this loop must be a private integer of at most 64 bits");
                return Err(self.report(error.secondary(frame.span, "this directive applies to it")));
            }
            block = body;
        }
        Ok(())
    }

    /// Wraps the input phase of a loop with `scan` in a construct that has the `inscan` reductions.
    fn split_at_scan(&mut self, frame: &mut Frame) -> Checked<()> {
        let construct = &mut frame.construct;
        let reductions = std::mem::take(&mut construct.reductions).into_iter();
        let is_scanned =
            |item: &Expr| item.base_variable().and_then(|it| construct.attribute(it)) == Some(Attribute::Shared);
        let (scanned, others): (Vec<_>, _) = reductions.partition(|reduction| is_scanned(&reduction.item));
        construct.reductions = others;
        let is_scan = |stmt: &Stmt| stmt.as_openmp().is_some_and(|inner| inner.kind == Kind::ScanInput);
        let positions: Vec<_> = (0..construct.block.len()).filter(|&at| is_scan(&construct.block[at])).collect();
        let position = match positions[..] {
            [] if scanned.is_empty() => return Ok(()),
            [position] if !scanned.is_empty() => position,
            _ => bail!(self, frame.span, "an `inscan` reduction goes with one `scan` directive in the loop's body"),
        };
        let scan = construct.block.remove(position);
        let is_inclusive = scan.as_openmp().is_some_and(|scan| scan.flags.contains(Flags::INCLUSIVE));
        let range = if is_inclusive { 0..position } else { position..construct.block.len() };
        let mut input = Construct::new(Kind::ScanInput, construct.block.drain(range.clone()).collect());
        self.check_structured(&input.block, scan.span)?;
        for variable in scanned.iter().filter_map(|reduction| reduction.item.base_variable()) {
            let (attribute, rule) = (Attribute::Reduction, "it is scanned");
            input.sharing.push(Sharing { variable, attribute, rule, span: scan.span });
        }
        input.reductions = scanned;
        construct.block.insert(range.start, statement(input, scan.span));
        Ok(())
    }

    /// `source` or `sink` on an `ordered` directive.
    pub(super) fn doacross(&mut self, frame: &mut Frame, clause: &'a Clause) -> Checked<()> {
        let span = clause.name.span;
        let Some(outer) = self.body.openmp.last().filter(|outer| outer.construct.flags.contains(Flags::DOACROSS))
        else {
            bail!(self, span, "`{}` needs to be directly in a loop with `ordered(n)`", keyword(clause));
        };
        let (indices, outer_span, parameters) = (outer.indices.clone(), outer.span, &mut frame.construct.parameters);
        let is_source = keyword(clause) == "source";
        if parameters.iter().any(|(earlier, _)| is_source || *earlier == Parameter::Source) {
            bail!(self, span, "`source` must be alone on its directive");
        }
        if is_source {
            parameters.extend(indices.iter().map(|&index| (Parameter::Source, self.variable(index, span))));
            return Ok(());
        }
        let vector = self.each(&clause.list.items, Self::scalar_integer)?;
        let is_aligned = vector.iter().zip(&indices).all(|(value, &index)| is_near(value, index));
        if keyword(clause) != "sink" || vector.len() != indices.len() || !is_aligned {
            let message = format!("a sink lists the {} indices in order, each plus or minus a constant", indices.len());
            return Err(self.report(Diagnostic::error(span, message).secondary(outer_span, "the loop is here")));
        }
        parameters.extend(vector.into_iter().map(|value| (Parameter::Sink, value)));
        Ok(())
    }
}
