//! Array and structure constructors (F2023 7.8, 7.5.10).

use hir::{ArrayConstructor, Control, Expr, ExprKind, Item, Object, Type, Value, layout};

use crate::constant::{self, Constant};
use crate::{Bindings, Fold, Folder, Stop, fail, text};

const SLOW_TRIP_COST: u128 = 1024;

/// The elements of an array constructor so far.
#[derive(Default)]
struct Elements {
    values: Vec<Value>,
    /// The length that a type specification gives, or else that of the first item.
    length: Option<i64>,
    has_type_spec: bool,
    /// Trips of implied DOs, which cost time even when they make no element.
    trips: u128,
}

impl Folder<'_> {
    pub(crate) fn array_constructor(
        &self,
        expr: &Expr,
        constructor: &ArrayConstructor,
        bindings: Bindings,
    ) -> Fold<Expr> {
        let length = constructor.length.as_ref().map(|length| self.integer_with(length, bindings)).transpose()?;
        let mut elements = Elements {
            length: length.map(|length| length.max(0) as i64),
            has_type_spec: length.is_some(),
            ..Elements::default()
        };
        self.expand(&constructor.items, &mut bindings.to_vec(), &mut elements)?;
        let array = constant::array(expr, &[elements.values.len()], elements.values);
        Ok(Expr { length: elements.length.or(array.length), ..array })
    }

    fn evaluate(&self, expr: &Expr, bindings: Bindings) -> Fold<Expr> {
        // With nothing to substitute and nothing more to afford, what is not folded yet never will be.
        if bindings.is_empty() && !self.is_required && expr.as_constant().is_none() {
            return Err(Stop::NotConstant);
        }
        let mut expr = expr.clone();
        self.deep(&mut expr, bindings).map_err(|diagnostic| Stop::Located(Box::new(diagnostic)))?;
        Ok(expr)
    }

    fn integer_with(&self, expr: &Expr, bindings: Bindings) -> Fold<i128> {
        self.evaluate(expr, bindings)?.as_integer().ok_or(Stop::NotConstant)
    }

    fn expand(
        &self,
        items: &[Item],
        bindings: &mut Vec<(hir::VariableId, Value)>,
        elements: &mut Elements,
    ) -> Fold<()> {
        for item in items {
            match item {
                Item::Expr(item) => self.append(self.evaluate(item, bindings)?, elements)?,
                Item::Loop(control, items) => {
                    let (start, step, trips) = self.iterations(control, bindings)?;
                    elements.trips =
                        elements.trips.saturating_add((trips as u128).saturating_mul(self.trip_cost(items)));
                    self.afford(elements.trips / 2)?;
                    let before = elements.trips;
                    for trip in 0..trips {
                        if trip == 1 {
                            // The first trip shows what the inner loops cost, so there is no need to run them all to find out.
                            self.afford((elements.trips - before).saturating_mul(trips as u128) / 4)?;
                        }
                        bindings.push((control.variable, Value::Integer(start + trip * step)));
                        self.expand(items, bindings, elements)?;
                        bindings.pop();
                    }
                }
            }
        }
        Ok(())
    }

    /// Where folding is a choice, a mathematical function is so slow to fold exactly that it counts as many trips.
    fn trip_cost(&self, items: &[Item]) -> u128 {
        let is_slow = |expr: &Expr| match &expr.kind {
            ExprKind::Intrinsic(intrinsic, _) => matches!(intrinsic, hir::Intrinsic::Math(_)),
            ExprKind::Binary(hir::Operator::Power, _, exponent) => !matches!(exponent.ty, Type::Integer(_)),
            _ => false,
        };
        let mut cost = 1;
        for item in items.iter().filter(|_| !self.is_required) {
            item.for_each_expr(&mut |expr| cost = cost.max(if expr.any(is_slow) { SLOW_TRIP_COST } else { 1 }));
        }
        cost
    }

    /// The start, step and trip count of an implied DO.
    fn iterations(&self, control: &Control, bindings: Bindings) -> Fold<(i128, i128, i128)> {
        let (start, end) = (self.integer_with(&control.start, bindings)?, self.integer_with(&control.end, bindings)?);
        let step = control.step.as_ref().map_or(Ok(1), |step| self.integer_with(step, bindings))?;
        if step == 0 {
            return fail("the step of an implied DO cannot be zero");
        }
        Ok((start, step, trip_count(start, end, step)))
    }

    fn append(&self, mut item: Expr, elements: &mut Elements) -> Fold<()> {
        let size = Constant::of(&item)?.size();
        if size > 1 {
            self.afford(size as u128 + elements.values.len() as u128)?;
        }
        if let Some((own, wanted)) = item.length.map(|own| (own, *elements.length.get_or_insert(own))) {
            if own != wanted && !elements.has_type_spec {
                return fail(format!("this array constructor has strings of different lengths, {wanted} and {own}"));
            }
            item = text::with_length(item, wanted);
        }
        let constant = Constant::of(&item)?;
        elements.values.extend((0..size).map(|offset| constant.get(offset)));
        Ok(())
    }

    pub(crate) fn structure(&self, expr: &Expr, values: &[Option<Expr>], lengths: &[Expr]) -> Fold<Expr> {
        let Type::Derived(id) = expr.ty else { return Err(Stop::NotConstant) };
        let mut pairs = self.program.types[id].components.iter().zip(values);
        let is_constant = pairs.all(|(component, value)| {
            value.as_ref().is_none_or(|value| self.is_initial_value(&component.object, value))
        });
        if is_constant && lengths.is_empty() {
            Ok(constant::scalar(expr, Value::Structure(values.into())))
        } else {
            Err(Stop::NotConstant)
        }
    }

    fn is_initial_value(&self, component: &Object, value: &Expr) -> bool {
        match value.kind {
            ExprKind::Null => true,
            // Elsewhere the target may well be a local variable, whose address is not a constant.
            _ if component.is_pointer() => {
                self.is_required && (matches!(value.kind, ExprKind::Procedure(_)) || value.base_variable().is_some())
            }
            _ => layout::holding(component) == layout::Holding::Data && value.as_constant().is_some(),
        }
    }
}

/// `step` is not zero.
pub(crate) fn trip_count(start: i128, end: i128, step: i128) -> i128 {
    end.saturating_sub(start).saturating_add(step).saturating_div(step).max(0)
}
