//! Assignment, pointer assignment, WHERE and FORALL (F2018 10.2).

use hir::{Assignment, Expr, ExprKind, Masked, Object, PointerBounds, Shape, Type};
use source::{Diagnostic, Span};
use syntax::ast::{self, ArgumentValue};

use crate::checker::{Checked, Checker};
use crate::expr::{is_untyped_null, whole};

impl<'a> Checker<'a> {
    pub(super) fn assignment(&mut self, stmt: &'a ast::Stmt) -> Checked<Assignment> {
        match &stmt.kind {
            ast::StmtKind::Assignment(target, value) => self.value_assignment(target, value, stmt.span),
            ast::StmtKind::PointerAssignment(pointer, target) => self.pointer_assignment(pointer, target),
            ast::StmtKind::Where(arms) => self.where_arms(arms, &Shape::new()),
            ast::StmtKind::Forall(header, body) => {
                let (header, body) = self.with_indices(header, "FORALL", |this| this.masked(body, None))?;
                Ok(Assignment::Forall { header, body })
            }
            ast::StmtKind::Error => Err(self.already_reported()),
            _ => bail!(self, stmt.span, "only an assignment can stand in WHERE or FORALL"),
        }
    }

    fn value_assignment(&mut self, target: &'a ast::Expr, written: &'a ast::Expr, span: Span) -> Checked<Assignment> {
        let (target, value) = (self.expr(target), self.expr(written));
        let (mut target, mut value) = (target?, value?);
        if let ast::ExprKind::Hollerith(_) = written.kind {
            value = self.reinterpret_text(value, target.ty);
        }
        self.lint_widened_literal(written, target.ty);
        let ranks_agree = value.rank() == 0 || value.rank() == target.rank();
        let kinds_agree = !target.ty.is_character() || target.ty == value.ty;
        if target.ty.kind().is_none() || !ranks_agree || !kinds_agree || !self.is_assignable(target.ty, value.ty) {
            [target, value] = match self.defined_assignment(target, value, span)? {
                Ok(call) => return Ok(Assignment::Defined(call)),
                Err(sides) => sides.try_into().expect("an assignment has two sides"),
            };
        }
        self.intrinsic_assignment(target, value)
    }

    fn intrinsic_assignment(&mut self, target: Expr, value: Expr) -> Checked<Assignment> {
        let target = self.expect_value(target)?;
        let value = if matches!(value.kind, ExprKind::Boz(_)) { value } else { self.expect_value(value)? };
        if matches!(target.kind, ExprKind::Call(_)) && self.is_pointer(&target) {
            self.require(source::Standard::F2008, target.span, "assignment to a function reference");
        }
        self.check_definable(&target, false)?;
        let is_allocatable = self.is_allocatable(&target);
        if target.ty.is_polymorphic() && !is_allocatable {
            bail!(self, target.span, "a polymorphic variable must be allocatable to be assigned to");
        }
        if target.ty.is_polymorphic() {
            self.require(source::Standard::F2008, target.span, "assignment to a polymorphic variable");
            if self.corank(&target) > 0 {
                bail!(self, target.span, "a polymorphic coarray cannot be assigned to");
            }
        }
        if value.rank() > 0 {
            self.check_same_shape(&target.shape, &value, "the variable")?;
        }
        self.lint_assignment(&target, &value);
        Ok(Assignment::Intrinsic { value: self.convert_for_assignment(value, target.ty)?, target })
    }

    /// An ELSEWHERE with a mask is a WHERE inside the ELSEWHERE of the arm before it.
    fn where_arms(&mut self, arms: &'a [ast::Arm], outer: &Shape) -> Checked<Assignment> {
        let (arm, rest) = arms.split_first().expect("a WHERE has an arm");
        self.limit_masks(arms.len(), arm.span)?;
        let Some(condition) = &arm.condition else { bail!(self, arm.span, "WHERE needs a mask") };
        let mask = self.value(condition)?;
        let mask =
            self.expect(mask, "a LOGICAL array", |mask| matches!(mask.ty, Type::Logical(_)) && mask.rank() > 0)?;
        let shape = self.conform(outer.clone(), &mask, "the mask before it")?;
        let then = self.masked(&arm.body, Some(&shape));
        let otherwise = match rest {
            [] => Vec::new(),
            [ast::Arm { condition: None, body, .. }] => self.masked(body, Some(&shape))?,
            [next, ..] => vec![Masked { assignment: self.where_arms(rest, &shape)?, span: next.span }],
        };
        Ok(Assignment::Where { mask, then: then?, otherwise })
    }

    /// The statements of a FORALL, or of a WHERE whose mask has this shape.
    fn masked(&mut self, body: &'a ast::Block, mask: Option<&Shape>) -> Checked<Vec<Masked>> {
        self.each(body.iter().filter(|stmt| !matches!(stmt.kind, ast::StmtKind::Continue)), |this, stmt| {
            let assignment = match (&stmt.kind, mask) {
                (ast::StmtKind::Where(arms), Some(shape)) => this.where_arms(arms, shape)?,
                _ => this.assignment(stmt)?,
            };
            match (&assignment, mask) {
                (_, None) | (Assignment::Where { .. }, _) => {}
                (Assignment::Intrinsic { target, .. }, Some(shape)) => {
                    this.check_same_shape(shape, target, "the mask")?
                }
                (Assignment::Defined(call), _) if this.program.procedures[call.interface].is_elemental => {}
                _ => bail!(this, stmt.span, "only an elemental assignment can stand in WHERE"),
            }
            Ok(Masked { assignment, span: stmt.span })
        })
    }

    /// A pointer whose association a statement changes, with its declaration.
    fn pointer_object(&mut self, written: &'a ast::Expr) -> Checked<(Expr, Object)> {
        let pointer = self.expr(written)?;
        let declared = self
            .program
            .whole_object(&pointer)
            .filter(|object| object.is_pointer() && !matches!(pointer.kind, ExprKind::Call(_)));
        let Some(object) = declared.cloned() else { bail!(self, written.span, "this is not a pointer") };
        self.check_definable(&pointer, true)?;
        Ok((pointer, object))
    }

    pub(super) fn nullify(&mut self, written: &'a ast::Expr) -> Checked<Assignment> {
        let (pointer, object) = self.pointer_object(written)?;
        Ok(Assignment::Pointer {
            pointer,
            bounds: PointerBounds::OfTarget,
            target: whole(ExprKind::Null, &object, written.span),
        })
    }

    fn pointer_assignment(&mut self, written: &'a ast::Expr, target: &'a ast::Expr) -> Checked<Assignment> {
        let (written, bounds) = match &written.kind {
            ast::ExprKind::Apply(pointer, bounds) => (&**pointer, self.pointer_bounds(bounds, written.span)?),
            _ => (written, PointerBounds::OfTarget),
        };
        let (pointer, object) = self.pointer_object(written)?;
        let target = self.target_for(&object, target)?;
        if !matches!(bounds, PointerBounds::OfTarget) {
            let since = if matches!(bounds, PointerBounds::Remapped(_)) && target.rank() > 1 {
                source::Standard::F2008
            } else {
                source::Standard::F2003
            };
            self.require(since, written.span, "this form of pointer bounds");
        }
        let count = match &bounds {
            PointerBounds::OfTarget => pointer.rank(),
            PointerBounds::Lower(lowers) => lowers.len(),
            PointerBounds::Remapped(pairs) => pairs.len(),
        };
        if count != pointer.rank() {
            bail!(self, written.span, "this pointer has rank {}, but {count} bounds are given", pointer.rank());
        }
        let target = self.pointer_target(&object, target, matches!(bounds, PointerBounds::Remapped(_)))?;
        Ok(Assignment::Pointer { pointer, bounds, target })
    }

    fn pointer_bounds(&mut self, written: &'a [ast::Argument], span: Span) -> Checked<PointerBounds> {
        let (mut lowers, mut pairs) = (Vec::new(), Vec::new());
        for argument in written {
            match if let ArgumentValue::Triplet(triplet) = &argument.value { Some(&**triplet) } else { None } {
                Some(ast::Triplet { lower: Some(lower), upper: None, stride: None }) => {
                    lowers.extend(self.bound_list(lower)?)
                }
                Some(ast::Triplet { lower: Some(lower), upper: Some(upper), stride: None }) => {
                    pairs.extend(self.bound_pairs(Some(lower), upper)?)
                }
                _ => bail!(self, argument.span, "the bounds of a pointer are written `lower:` or `lower:upper`"),
            }
        }
        match (lowers.is_empty(), pairs.is_empty()) {
            (_, true) => Ok(PointerBounds::Lower(lowers)),
            (true, false) => Ok(PointerBounds::Remapped(pairs)),
            (false, false) => bail!(self, span, "either every dimension has an upper bound, or none has"),
        }
    }

    /// Checks that a pointer with this declaration may point to `target` (F2018 10.2.2.2).
    pub fn pointer_target(&mut self, pointer: &Object, target: Expr, is_remapped: bool) -> Checked<Expr> {
        if is_untyped_null(&target) {
            return Ok(whole(ExprKind::Null, pointer, target.span));
        }
        if let (Some(wanted), Type::Procedure) = (pointer.interface, target.ty) {
            if let Some(found) = self.interface_of(&target) {
                self.resolve_interface(wanted);
                self.resolve_interface(found);
                if let Some(difference) = self.procedure_difference(wanted, found) {
                    bail!(self, target.span, "the pointer cannot point to this procedure: {difference}");
                }
            }
            return Ok(target);
        }
        let is_unchecked =
            target.ty == Type::Unlimited && matches!(pointer.ty, Type::Derived(ty) if !self.is_extensible(ty));
        let ranks_agree = if is_remapped {
            target.rank() > 0 || self.program.is_assumed_rank(&target)
        } else {
            target.rank() == pointer.rank()
        };
        if !ranks_agree || !is_unchecked && !self.is_compatible(pointer.ty, target.ty) {
            let wanted = self.describe_value(&whole(ExprKind::Null, pointer, target.span));
            bail!(self, target.span, "the pointer is {wanted}, but its target is {}", self.describe_value(&target));
        }
        if let Some((wanted, found)) =
            pointer.constant_length().zip(target.length).filter(|(wanted, found)| wanted != found)
        {
            bail!(self, target.span, "the pointer has length {wanted}, but its target has length {found}");
        }
        if pointer.has(hir::Attributes::CONTIGUOUS) && crate::call::is_strided(&target) {
            bail!(self, target.span, "a CONTIGUOUS pointer cannot point to a section with a stride");
        }
        if matches!(target.kind, ExprKind::Part(_, hir::Step::Coindex(_))) {
            bail!(self, target.span, "a pointer cannot point to another image");
        }
        if target.kind != ExprKind::Null && (!self.is_target(&target) || Self::has_vector_subscript(&target)) {
            let diagnostic = Diagnostic::error(target.span, "a pointer cannot point to this");
            return Err(
                self.report(diagnostic.help("a target has the TARGET or POINTER attribute, and no vector subscript"))
            );
        }
        Ok(target)
    }
}
