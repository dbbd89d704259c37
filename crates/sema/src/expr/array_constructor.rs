//! Array constructors (F2018 7.8).

use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;
use hir::{ArrayConstructor, Expr, ExprKind, Item, Length, Type};
use source::{Diagnostic, Span};
use syntax::ast::{self};

/// What the items of an array constructor have in common, so far.
struct Elements {
    ty: Option<Type>,
    /// A type specification gave the type, so each item is converted.
    is_specified: bool,
    length: Option<i64>,
    first: Span,
}

fn item_count(items: &[Item]) -> Option<i64> {
    items.iter().try_fold(0i64, |total, item| {
        let count = match item {
            Item::Expr(value) => value.shape.iter().try_fold(1i64, |size, extent| size.checked_mul((*extent)?))?,
            Item::Loop(control, items) => {
                let step = control.step.as_ref().map_or(Some(1), Expr::as_integer)?;
                let trips = (control.end.as_integer()? - control.start.as_integer()? + step).checked_div(step)?.max(0);
                if trips == 0 { 0 } else { item_count(items)?.checked_mul(trips as i64)? }
            }
        };
        total.checked_add(count)
    })
}

impl<'a> Checker<'a> {
    pub fn array_constructor(
        &mut self,
        spec: Option<&'a ast::TypeSpec>,
        items: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let specified = spec.map(|spec| self.complete_type_spec(spec)).transpose()?;
        let ty = specified.as_ref().map(|object| object.ty);
        let mut elements = Elements { ty, is_specified: ty.is_some(), length: None, first: span };
        let items = self.constructor_items(items, &mut elements)?;
        let Some(ty) = elements.ty else {
            bail!(self, span, "an empty array constructor needs a type, as in `[integer ::]`")
        };
        let (written, length) = match specified.filter(|_| ty.is_character()).map(|mut object| object.lengths.remove(0))
        {
            Some(Length::Specified(length)) => (Some(length.clone()), length.as_integer().map(|length| length as i64)),
            Some(Length::Assumed | Length::Deferred) => {
                bail!(self, span, "the length of an array constructor must be an expression")
            }
            None => (None, elements.length),
        };
        let shape = smallvec::smallvec![item_count(&items)];
        self.fold(Expr {
            kind: ExprKind::Array(Box::new(ArrayConstructor { length: written, items })),
            ty,
            shape,
            length,
            span,
        })
    }

    fn constructor_items(&mut self, items: &'a [ast::Expr], elements: &mut Elements) -> Checked<Vec<Item>> {
        self.each(items, |this, item| match &item.kind {
            ast::ExprKind::ImpliedDo(implied) => this.in_new_scope(ScopeKind::Construct, |this| {
                let control = this.index_control(&implied.control, implied.type_spec.as_ref())?;
                Ok(Item::Loop(Box::new(control), this.constructor_items(&implied.items, elements)?))
            }),
            _ => this.constructor_value(item, elements).map(Item::Expr),
        })
    }

    fn constructor_value(&mut self, written: &'a ast::Expr, elements: &mut Elements) -> Checked<Expr> {
        if let Some(ty) = elements.ty.filter(|_| elements.is_specified) {
            let value = self.value_for(written, ty)?;
            return self.convert_for_assignment(value, ty);
        }
        let value = self.value(written)?;
        if value.ty == Type::Unlimited {
            bail!(self, value.span, "an array constructor cannot hold a CLASS(*) value");
        }
        if elements.ty.is_none() {
            elements.first = value.span;
        }
        let ty = *elements.ty.get_or_insert(value.ty.declared());
        let (this, first) = match (elements.length, value.length) {
            _ if !self.program.is_same_type(ty, value.ty) => (self.describe(value.ty), self.describe(ty)),
            (Some(first), Some(this)) if first != this => (format!("of length {this}"), format!("of length {first}")),
            _ => {
                elements.length = elements.length.or(value.length);
                return Ok(value);
            }
        };
        let diagnostic = Diagnostic::error(value.span, format!("this item is {this}, but an earlier one is {first}"));
        Err(self.report(
            diagnostic.secondary(elements.first, "the first item").help("a type before `::` converts every item"),
        ))
    }
}
