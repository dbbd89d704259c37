//! The indices of FORALL and DO CONCURRENT, and the locality of variables in the latter (F2023 11.1.7).

use crate::checker::{Checked, Checker};
use crate::scope::{ScopeId, ScopeKind};
use crate::symbol::Entity;
use hir::{ArraySpec, Assignment, Attributes, Block, Concurrent, Control, Expr, Length, Stmt};
use hir::{StmtKind, Storage, VariableId};
use source::Span;
use syntax::ast::{self, Ident, Locality, Name};

impl<'a> Checker<'a> {
    /// Checks the inside of a FORALL or a DO CONCURRENT.
    pub(super) fn with_indices<T>(
        &mut self,
        header: &'a ast::ConcurrentHeader,
        construct: &'static str,
        inside: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(Concurrent, T)> {
        let controls = self.each(&header.ranges, |this, range| {
            let variable = this.index_variable(&range.variable, header.type_spec.as_ref())?;
            this.control(variable, range)
        })?;
        let is_index = |name: &str| header.ranges.iter().any(|range| range.variable.name == name);
        let reads_index = |limit: &&Expr| {
            limit.any(|part| {
                part.base_variable().is_some_and(|variable| is_index(&self.program.variables[variable].name))
            })
        };
        if let Some(limit) = controls.iter().flat_map(Control::exprs).find(reads_index) {
            bail!(self, limit.span, "the limits of a {construct} cannot use its own indices");
        }
        let outer = self.body.concurrent.replace(construct);
        let checked = self.in_new_scope(ScopeKind::Construct, |this| {
            for (range, control) in header.ranges.iter().zip(&controls) {
                if !this.find_in(this.scope, &range.variable.name).is_empty() {
                    bail!(this, range.variable.span, "the index `{}` appears twice", range.variable.name);
                }
                this.define(&range.variable, Entity::Variable(control.variable));
            }
            let mask = header.mask.as_ref().map(|mask| this.condition(mask)).transpose();
            let checked = inside(this)?;
            Ok((Concurrent { controls, mask: mask?, has_reduction: false }, checked))
        });
        self.body.concurrent = outer;
        checked
    }

    /// F2023 11.1.7.5. A reduction variable is simply shared, since iterations that it orders run in turn.
    pub(super) fn concurrent_body(
        &mut self,
        locality: &'a [Locality],
        body: &'a ast::Block,
        span: Span,
    ) -> Checked<Block> {
        let (mut locals, mut block, mut named) = (Vec::new(), Block::new(), Vec::new());
        for clause in locality {
            let names = match clause {
                Locality::Local(names)
                | Locality::LocalInit(names)
                | Locality::Shared(names)
                | Locality::Reduce(names) => &names[..],
                Locality::DefaultNone => &[],
            };
            for ident in names {
                let outer = self.named_variable(ident)?;
                if named.contains(&&ident.name) || !self.find_in(self.scope, &ident.name).is_empty() {
                    bail!(self, ident.span, "`{}` is an index, or already has a locality", ident.name);
                }
                named.push(&ident.name);
                if let Locality::Local(_) | Locality::LocalInit(_) = clause {
                    let local = self.local_copy(ident, outer)?;
                    locals.push(local);
                    if let Locality::LocalInit(_) = clause {
                        block.push(self.initial_copy(local, outer, ident.span));
                    }
                }
            }
        }
        let statements = self.loop_body(body, span);
        if locality.iter().any(|clause| matches!(clause, Locality::DefaultNone)) {
            self.check_all_named(&statements, &named);
        }
        block.extend(statements);
        Ok(if locals.is_empty() { block } else { vec![Stmt { kind: StmtKind::Block(locals, block), span }] })
    }

    fn local_copy(&mut self, ident: &Ident, outer: VariableId) -> Checked<VariableId> {
        let (mut object, original) = (self.object(outer).clone(), self.variable(outer, ident.span));
        let is_open = matches!(object.shape, ArraySpec::AssumedSize { .. } | ArraySpec::AssumedRank)
            || object.ty.is_polymorphic() && !object.is_pointer();
        if is_open || object.has(Attributes::ALLOCATABLE | Attributes::OPTIONAL) {
            bail!(
                self,
                ident.span,
                "`{}` cannot be local: it is allocatable, optional, polymorphic or of unknown size",
                ident.name
            );
        }
        object.attributes &= Attributes::POINTER | Attributes::TARGET | Attributes::CONTIGUOUS | Attributes::VOLATILE;
        if !object.is_pointer() && object.rank() > 0 {
            object.attributes -= Attributes::CONTIGUOUS;
            object.shape = ArraySpec::Explicit(self.each(1..=object.rank(), |this, dimension| {
                Ok(hir::Bounds {
                    lower: this.bound_inquiry("lbound", &original, dimension)?,
                    upper: this.bound_inquiry("ubound", &original, dimension)?,
                })
            })?);
        }
        for (index, length) in object.lengths.iter_mut().enumerate().filter(|(_, length)| **length != Length::Deferred)
        {
            *length = Length::Specified(self.length_inquiry(original.clone(), index)?);
        }
        let local = self.new_variable(&ident.name, ident.span, object, Storage::Local);
        self.define(ident, Entity::Variable(local));
        Ok(local)
    }

    fn bound_inquiry(&mut self, name: &str, array: &Expr, dimension: usize) -> Checked<Expr> {
        let row = intrinsics::lookup(name).expect("the bound inquiries are intrinsics");
        let arguments =
            [array.clone(), self.default_integer(dimension as i128, array.span)].map(crate::call::Actual::positional);
        self.intrinsic_function(row, arguments.into(), array.span)
    }

    fn initial_copy(&self, local: VariableId, outer: VariableId, span: Span) -> Stmt {
        let (target, value) = (self.variable(local, span), self.variable(outer, span));
        let assignment = if self.object(local).is_pointer() {
            Assignment::Pointer { pointer: target, bounds: hir::PointerBounds::OfTarget, target: value }
        } else {
            Assignment::Intrinsic { target, value }
        };
        Stmt { kind: StmtKind::Assign(Box::new(assignment)), span }
    }

    /// DEFAULT (NONE): every variable from outside the loop needs a locality.
    fn check_all_named(&mut self, block: &Block, named: &[&Name]) {
        let outside: Vec<ScopeId> = self.enclosing_scopes().skip(1).collect();
        let mut unnamed = Vec::new();
        hir::visit::walk_block(block, &mut |stmt| {
            stmt.for_each_expr(&mut |expr| {
                expr.walk(&mut |part| {
                    if let hir::ExprKind::Variable(variable) = part.kind {
                        unnamed.push((variable, part.span));
                    }
                });
            });
        });
        for (variable, span) in unnamed {
            let (name, info) = (&self.program.variables[variable].name, &self.variable_info[variable]);
            let is_index = self.program.variables[variable].storage == Storage::Construct && info.selector.is_none();
            if !is_index
                && info.scope.is_some_and(|scope| outside.contains(&scope))
                && named.iter().all(|other| *other != name)
            {
                self.error(span, format!("`{name}` needs a locality, since the loop has DEFAULT (NONE)"));
            }
        }
    }
}
