//! SELECT CASE, SELECT RANK and SELECT TYPE (F2018 11.1.9 to 11.1.11).

use std::cmp::{Ordering, Reverse};

use hir::{
    ArraySpec, Attributes, Block, Case, Expr, ExprKind, Guarded, Length, Object, RankGuard, StmtKind, Type, TypeGuard,
    Value,
};
use source::{Diagnostic, Span};
use syntax::ast::{self, CaseValue};

use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;

type CaseRange = (Option<Expr>, Option<Expr>);

fn compare(a: &Expr, b: &Expr) -> Ordering {
    match (a.as_constant(), b.as_constant()) {
        (Some(Value::Logical(a)), Some(Value::Logical(b))) => a.cmp(b),
        (Some(x), Some(y)) => fold::compare(x, y, a.ty).unwrap_or(Ordering::Equal),
        _ => Ordering::Equal,
    }
}

impl<'a> Checker<'a> {
    fn check_one_default<Guard>(&mut self, cases: &[ast::Case<Guard>]) {
        if let Some(second) = cases.iter().filter(|case| case.guard.is_none()).nth(1) {
            self.error(second.span, "this construct already has a default block");
        }
    }

    pub(super) fn select_case(
        &mut self,
        written: &'a ast::Expr,
        cases: &'a [ast::Case<Vec<CaseValue>>],
    ) -> Checked<StmtKind> {
        self.check_one_default(cases);
        let selector = self.case_operand(written).and_then(|selector| {
            let is_discrete =
                matches!(selector.ty, Type::Integer(_) | Type::Logical(_) | Type::Character(_)) && selector.rank() == 0;
            self.expect(selector, "a scalar INTEGER, LOGICAL or CHARACTER", |_| is_discrete)
        });
        let (ty, mut default) =
            (selector.as_ref().map(|selector| selector.ty).map_err(|reported| *reported), Block::new());
        let cases = self.each(cases, |this, case| {
            let block = this.block(&case.body);
            let Some(values) = &case.guard else {
                default = block;
                return Ok(None);
            };
            let ranges = this.each(values, |this, value| this.case_range(value, ty?))?;
            Ok(Some(Case { ranges: ranges.into_iter().flatten().collect(), block }))
        })?;
        let cases: Vec<Case> = cases.into_iter().flatten().collect();
        self.check_no_overlap(&cases)?;
        Ok(StmtKind::SelectCase(Box::new(selector?), cases, default))
    }

    fn case_operand(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let value = self.value(written)?;
        if self.ordinal(value.ty).is_some() { self.unwrap_ordinal(value) } else { self.in_signed_order(value) }
    }

    /// `None` if no value of the selector's type is in the range.
    fn case_range(&mut self, written: &'a CaseValue, ty: Type) -> Checked<Option<CaseRange>> {
        let (low, high) = match written {
            CaseValue::Single(value) => (Some(value), Some(value)),
            CaseValue::Range(low, high) => (low.as_ref(), high.as_ref()),
        };
        let [low, high] = [low, high].map(|end| end.map(|end| self.case_value(end, ty)).transpose());
        let (mut low, mut high) = (low?, high?);
        if let Type::Integer(kind) = ty {
            let greatest = i128::MAX >> (128 - 8 * u32::from(kind));
            let number = |end: &Option<Expr>| end.as_ref().and_then(Expr::as_integer);
            if number(&low).is_some_and(|low| low > greatest) || number(&high).is_some_and(|high| high < -greatest - 1)
            {
                return Ok(None);
            }
            for end in [&mut low, &mut high].into_iter().flatten() {
                *end = Expr::integer(end.as_integer().unwrap_or(0).clamp(-greatest - 1, greatest), kind, end.span);
            }
        }
        let is_empty = low.as_ref().zip(high.as_ref()).is_some_and(|(low, high)| compare(low, high).is_gt());
        Ok((!is_empty).then_some((low, high)))
    }

    fn case_value(&mut self, written: &'a ast::Expr, ty: Type) -> Checked<Expr> {
        let value = self.case_operand(written)?;
        let value = self.require_constant(value)?;
        let agrees =
            matches!((value.ty, ty), (Type::Integer(_), Type::Integer(_)) | (Type::Logical(_), Type::Logical(_)))
                || value.ty == ty;
        let value =
            self.expect(value, &format!("a scalar {}", self.describe(ty)), |value| agrees && value.rank() == 0)?;
        if let Type::Logical(_) = ty { self.convert(value, ty) } else { Ok(value) }
    }

    fn check_no_overlap(&mut self, cases: &[Case]) -> Checked<()> {
        let mut ranges: Vec<&CaseRange> = cases.iter().flat_map(|case| &case.ranges).collect();
        ranges.sort_by(|a, b| {
            a.0.as_ref().zip(b.0.as_ref()).map_or(a.0.is_some().cmp(&b.0.is_some()), |(a, b)| compare(a, b))
        });
        let span_of = |range: &CaseRange| range.0.as_ref().or(range.1.as_ref()).map(|end| end.span).unwrap_or_default();
        for pair in ranges.windows(2) {
            if pair[0].1.as_ref().zip(pair[1].0.as_ref()).is_none_or(|(end, start)| compare(end, start).is_ge()) {
                let (first, second) = (span_of(pair[0]).min(span_of(pair[1])), span_of(pair[0]).max(span_of(pair[1])));
                return Err(self.report(
                    Diagnostic::error(second, "two cases have a value in common").secondary(first, "the other case"),
                ));
            }
        }
        Ok(())
    }

    fn guarded<Guard>(
        &mut self,
        guard: Guard,
        name: &ast::Ident,
        selector: &Expr,
        object: Object,
        body: &'a ast::Block,
    ) -> Guarded<Guard> {
        self.in_new_scope(ScopeKind::Construct, |this| {
            let variable = this.associate_name(name, selector, object);
            Guarded { guard, variable, block: this.block(body) }
        })
    }

    pub(super) fn select_type(
        &mut self,
        association: &'a ast::Association,
        cases: &'a [ast::Case<ast::TypeGuard>],
    ) -> Checked<StmtKind> {
        self.check_one_default(cases);
        let selector = self.expr(&association.selector)?;
        let selector = self.expect(selector, "a polymorphic value", |selector| selector.ty.is_polymorphic())?;
        let mut seen = Vec::new();
        let mut arms = self.each(cases, |this, case| {
            let (guard, ty) = match &case.guard {
                None => (TypeGuard::Default, selector.ty),
                Some(guard) => this.type_guard(guard, selector.ty, &mut seen)?,
            };
            let mut object = this.associate_object(&selector, ty);
            if this.program.is_assumed_rank(&selector) {
                object.shape = ArraySpec::AssumedRank;
            }
            Ok(this.guarded(guard, &association.name, &selector, object, &case.body))
        })?;
        let depth = |ty| self.lineage(ty).count();
        arms.sort_by_key(|arm| match arm.guard {
            TypeGuard::TypeIs(_) => Reverse(usize::MAX),
            TypeGuard::ClassIs(ty) => Reverse(depth(ty)),
            TypeGuard::Default => Reverse(0),
        });
        Ok(StmtKind::SelectType(Box::new(selector), arms))
    }

    /// The guard, and the type that it gives the associate name.
    fn type_guard(
        &mut self,
        written: &'a ast::TypeGuard,
        selector: Type,
        seen: &mut Vec<Type>,
    ) -> Checked<(TypeGuard, Type)> {
        let (ast::TypeGuard::TypeIs(spec) | ast::TypeGuard::ClassIs(spec)) = written;
        let object = self.complete_type_spec(spec)?;
        if object.lengths.iter().any(|length| *length != Length::Assumed) {
            bail!(self, spec.span, "every length in a type guard must be `*`");
        }
        if !self.is_compatible(selector, object.ty) {
            bail!(
                self,
                spec.span,
                "{} is not an extension of the selector's {}",
                self.describe(object.ty),
                self.describe(selector)
            );
        }
        let (guard, ty) = match (written, object.ty) {
            (ast::TypeGuard::TypeIs(_), ty) => (TypeGuard::TypeIs(ty), ty),
            (ast::TypeGuard::ClassIs(_), Type::Derived(ty)) if self.is_extensible(ty) => {
                (TypeGuard::ClassIs(ty), Type::Class(ty))
            }
            (ast::TypeGuard::ClassIs(_), _) => bail!(self, spec.span, "CLASS IS needs an extensible type"),
        };
        self.note_guard(seen, ty, spec.span)?;
        Ok((guard, ty))
    }

    fn note_guard<T: PartialEq>(&mut self, seen: &mut Vec<T>, guard: T, span: Span) -> Checked<()> {
        if seen.contains(&guard) {
            bail!(self, span, "an earlier block has the same guard");
        }
        seen.push(guard);
        Ok(())
    }

    pub(super) fn select_rank(
        &mut self,
        association: &'a ast::Association,
        cases: &'a [ast::Case<ast::RankGuard>],
    ) -> Checked<StmtKind> {
        self.check_one_default(cases);
        let selector = self.expr(&association.selector)?;
        let (&ExprKind::Variable(variable), true) = (&selector.kind, self.program.is_assumed_rank(&selector)) else {
            bail!(self, selector.span, "the selector of SELECT RANK must be an assumed-rank variable");
        };
        let mut model = self.associate_object(&selector, selector.ty);
        let declared = self.object(variable);
        model.attributes |=
            declared.attributes & (Attributes::ALLOCATABLE | Attributes::POINTER | Attributes::CONTIGUOUS);
        model.attributes.set(Attributes::TARGET, declared.has(Attributes::TARGET));
        if declared.lengths.contains(&Length::Deferred) {
            model.lengths.clone_from(&declared.lengths);
        }
        let mut seen = Vec::new();
        let mut arms = self.each(cases, |this, case| {
            let (guard, shape) = match &case.guard {
                None => (RankGuard::Default, ArraySpec::AssumedRank),
                Some(ast::RankGuard::AssumedSize) if model.is_indirect() => {
                    bail!(this, case.span, "an allocatable or a pointer never has assumed size")
                }
                Some(ast::RankGuard::AssumedSize) => {
                    let last_lower = Box::new(this.default_integer(1, case.span));
                    (RankGuard::AssumedSize, ArraySpec::AssumedSize { leading: Vec::new(), last_lower })
                }
                Some(ast::RankGuard::Rank(rank)) => match this.constant_integer(rank)? {
                    0 => (RankGuard::Rank(0), ArraySpec::Scalar),
                    rank @ 1..=15 => (RankGuard::Rank(rank as u8), ArraySpec::Deferred(rank as u8)),
                    _ => bail!(this, rank.span, "a rank is between 0 and 15"),
                },
            };
            this.note_guard(&mut seen, shape.clone(), case.span)?;
            Ok(this.guarded(guard, &association.name, &selector, Object { shape, ..model.clone() }, &case.body))
        })?;
        arms.sort_by_key(|arm| match arm.guard {
            RankGuard::AssumedSize => 0,
            RankGuard::Rank(_) => 1,
            RankGuard::Default => 2,
        });
        Ok(StmtKind::SelectRank(Box::new(selector), arms))
    }
}
