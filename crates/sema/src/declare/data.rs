//! DATA statements (F2018 8.6.7). Objects and values are both kept as runs, so `1000000*0` costs no more than `0`.

use hir::{Control, Expr, ExprKind, Initializer, Length, Object, Step, Subscript, Type, Value, VariableId, layout};
use source::{Span, lint};
use syntax::ast;

use super::character_object;
use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;

enum Item {
    Object(Expr),
    Loop(Box<Control>, Vec<Item>),
}

/// Elements that lie end to end in a variable.
#[derive(Clone, Copy)]
struct Run {
    offset: i64,
    count: u64,
}

/// The values that no object has yet taken, last first.
struct Values<'a> {
    runs: Vec<(u64, &'a ast::Expr)>,
    /// An object has found none left.
    are_short: bool,
    /// Of the implied DOs so far.
    trips: u64,
}

type Indices = Vec<(VariableId, Value)>;

impl<'a> Checker<'a> {
    pub fn data_set(&mut self, set: &'a ast::DataSet) -> Checked<()> {
        let items = self.each(&set.objects, Self::data_item)?;
        self.initialize_items(&items, &set.values)
    }

    /// `integer a(2) /1, 2/`.
    pub fn initialize_from_list(&mut self, variable: Expr, values: &'a [ast::DataValue]) -> Checked<()> {
        self.initialize_items(&[Item::Object(variable)], values)
    }

    /// The same, for a component.
    pub fn constant_from_list(&mut self, values: &'a [ast::DataValue], object: &Object) -> Checked<Expr> {
        let span = values.first().map_or(Span::default(), |first| first.value.span);
        let shape: hir::Shape =
            object.shape.constant_bounds().into_iter().flatten().map(|(_, extent)| Some(extent)).collect();
        let mut elements = Vec::new();
        for (count, written) in self.data_values(values)?.runs.into_iter().rev() {
            let value = self.data_value(written, object)?;
            if shape.is_empty() {
                return Ok(value);
            }
            elements.extend(std::iter::repeat_n(value.as_constant().cloned(), count as usize).flatten());
        }
        if elements.len() as i64 != shape.iter().flatten().product::<i64>() {
            bail!(self, span, "there must be one value for each element");
        }
        let kind = ExprKind::Constant(Value::Array(elements.into()));
        Ok(Expr { kind, ty: object.ty, shape, length: object.constant_length(), span })
    }

    fn data_item(&mut self, written: &'a ast::Expr) -> Checked<Item> {
        if let ast::ExprKind::ImpliedDo(implied) = &written.kind {
            return self.in_new_scope(ScopeKind::Construct, |this| {
                let control = this.index_control(&implied.control, implied.type_spec.as_ref())?;
                Ok(Item::Loop(Box::new(control), this.each(&implied.items, Self::data_item)?))
            });
        }
        self.hide_host_variable(written);
        let object = self.expr(written)?;
        let Some(variable) = object.base_variable() else {
            bail!(self, written.span, "DATA initializes only variables")
        };
        if self.current_procedure().is_some_and(|procedure| procedure.is_pure) {
            bail!(self, written.span, "a pure procedure cannot have a DATA statement");
        }
        let declared =
            self.variable_info[variable].symbol.map(|symbol| self.symbols[symbol].declared).unwrap_or_default();
        if let Some(ast::Initializer::Value(first)) = declared.initializer {
            let diagnostic = source::Diagnostic::error(written.span, "this variable already has an initial value")
                .secondary(first.span, "given here");
            self.report_unless(
                self.options.standard >= source::Standard::Gnu && self.program.whole_object(&object).is_some()
                    || self.options.standard == source::Standard::Legacy,
                &lint::LEGACY_EXTENSION,
                diagnostic,
            );
        }
        if declared.flags.contains(crate::symbol::Flags::COMMON) && self.current().kind != ScopeKind::BlockData {
            self.require(source::Standard::Gnu, written.span, "DATA for COMMON outside BLOCK DATA");
        }
        let is_shared = matches!(self.program.variables[variable].storage, hir::Storage::Block { .. });
        if self.current().kind == ScopeKind::BlockData && !is_shared {
            self.require(
                source::Standard::Gnu,
                self.program.variables[variable].span,
                "an initial value outside COMMON in BLOCK DATA",
            );
        }
        self.make_static(variable, written.span)?;
        Ok(Item::Object(object))
    }

    /// F2018 19.5.1.4: a variable that DATA initializes is local, and hides one of the host. Where the name would have
    /// no type, it is the host's that is meant.
    fn hide_host_variable(&mut self, written: &ast::Expr) {
        if let Some(ident) = written.as_ident()
            && self.current().kind == ScopeKind::Subprogram
            && self.find_in(self.scope, &ident.name).is_empty()
            && self.implicit_type_if_any(&ident).is_some()
        {
            self.declare_implicitly(&ident.name, ident.span);
        }
    }

    fn data_values(&mut self, values: &'a [ast::DataValue]) -> Checked<Values<'a>> {
        let mut runs = self.each(values.iter().rev(), |this, value| {
            let count = value.repeat.as_ref().map_or(Ok(1), |repeat| this.constant_integer(repeat))?;
            let count =
                u64::try_from(count).map_err(|_| this.error(value.value.span, "a repeat count cannot be negative"))?;
            Ok((count, &value.value))
        })?;
        runs.retain(|&(count, _)| count > 0);
        Ok(Values { runs, are_short: false, trips: 0 })
    }

    fn initialize_items(&mut self, items: &[Item], values: &'a [ast::DataValue]) -> Checked<()> {
        let mut values = self.data_values(values)?;
        self.initialize_all(items, &mut Indices::new(), &mut values)?;
        if let Some((_, extra)) = values.runs.last() {
            self.warn(&lint::LEGACY_EXTENSION, extra.span, "there are more values than objects to initialize");
        }
        Ok(())
    }

    fn initialize_all(&mut self, items: &[Item], indices: &mut Indices, values: &mut Values<'a>) -> Checked<()> {
        for item in items {
            match item {
                Item::Object(object) => self.initialize_object(object, indices, values)?,
                Item::Loop(control, items) => {
                    let (start, end) = (self.evaluate(&control.start, indices)?, self.evaluate(&control.end, indices)?);
                    let step = control.step.as_ref().map_or(Ok(1), |step| self.evaluate(step, indices))?;
                    let (trips, before) = (end.abs_diff(start) / step.unsigned_abs().max(1), values.trips);
                    for index in self.progression(start, end, step, control.start.span)? {
                        values.trips += 1;
                        indices.push((control.variable, Value::Integer(index.into())));
                        self.initialize_all(items, indices, values)?;
                        indices.pop();
                        if values.are_short {
                            break;
                        }
                        // The first trip shows what the inner loops cost.
                        let projected = if index == start { (values.trips - before).saturating_mul(trips) } else { 0 };
                        self.limit_data_elements(projected, control.end.span)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn progression(
        &mut self,
        start: i64,
        end: i64,
        step: i64,
        span: Span,
    ) -> Checked<impl Iterator<Item = i64> + use<>> {
        if step == 0 {
            bail!(self, span, "the step cannot be zero");
        }
        let in_range = move |index: &i64| if step > 0 { *index <= end } else { *index >= end };
        Ok(std::iter::successors(Some(start), move |index| index.checked_add(step)).take_while(in_range))
    }

    fn evaluate_all(&mut self, expr: &Expr, indices: &Indices) -> Checked<Vec<i64>> {
        let value = self.lift(fold::fold_deep(&self.program, &self.fold_options, expr.clone(), indices))?;
        let integer = |value: &Value| if let Value::Integer(n) = value { Some(*n as i64) } else { None };
        let integers = match value.as_constant() {
            Some(Value::Array(elements)) => elements.iter().map(integer).collect(),
            Some(Value::Splat(element)) => {
                integer(element).zip(value.shape[0]).map(|(n, count)| vec![n; count as usize])
            }
            scalar => scalar.and_then(integer).map(|n| vec![n]),
        };
        integers.ok_or_else(|| self.error(expr.span, "this must be a constant"))
    }

    fn evaluate(&mut self, expr: &Expr, indices: &Indices) -> Checked<i64> {
        Ok(self.evaluate_all(expr, indices)?[0])
    }

    fn initialize_object(&mut self, designator: &Expr, indices: &Indices, values: &mut Values<'a>) -> Checked<()> {
        let variable = designator.base_variable().expect("a DATA object is a variable");
        let whole = self.program.whole_object(designator).filter(|object| object.is_indirect()).cloned();
        let (starts, length) = self.element_runs(designator, indices)?;
        let element = match (&whole, designator.ty) {
            (Some(object), _) => object.clone(),
            (None, Type::Character(kind)) => {
                character_object(kind, Length::Specified(Expr::integer(length.into(), 8, designator.span)))
            }
            (None, ty) => Object::scalar(ty),
        };
        if element.is_allocatable() {
            bail!(self, designator.span, "an allocatable object cannot have an initial value");
        }
        let size = if whole.is_some() { 0 } else { layout::element_size(&self.program, designator.ty, length) };
        for Run { mut offset, mut count } in starts {
            while count > 0 {
                let Some((left, written)) = values.runs.last_mut() else {
                    self.legacy_extension(designator.span, "a DATA statement with more objects than values");
                    values.are_short = true;
                    return Ok(());
                };
                let (repeat, value) = (count.min(*left), self.data_value(written, &element)?);
                let piece = Initializer { offset: offset as u64, repeat, value, pointer: whole.clone().map(Box::new) };
                let pieces = &mut self.program.variables[variable].initial;
                let goes_on = |last: &&mut Initializer| {
                    size > 0 && last.offset + last.repeat * size == piece.offset && last.value == piece.value
                };
                match pieces.last_mut().filter(goes_on) {
                    Some(last) => last.repeat += repeat,
                    None => pieces.push(piece),
                }
                (offset, count, *left) = (offset + (repeat * size) as i64, count - repeat, *left - repeat);
                if *left == 0 {
                    values.runs.pop();
                }
            }
        }
        Ok(())
    }

    fn data_value(&mut self, written: &'a ast::Expr, object: &Object) -> Checked<Expr> {
        if object.is_pointer() {
            return self.initial_target(written, object);
        }
        let value = match self.value_for(written, object.ty)? {
            Expr { kind: ExprKind::Boz(bits), span, .. } if object.ty.kind().is_some() && !object.ty.is_character() => {
                Expr::scalar(ExprKind::Constant(fold::boz_as(bits, object.ty)), object.ty, span)
            }
            value => self.require_constant(value)?,
        };
        if value.rank() > 0 {
            bail!(self, written.span, "a value in DATA must be a scalar");
        }
        self.fit_constant(value, object)
    }

    /// Where a designator with constant subscripts starts in its variable.
    pub fn first_offset(&mut self, designator: &Expr) -> Checked<i64> {
        Ok(self.element_runs(designator, &Indices::new())?.0.first().map_or(0, |run| run.offset))
    }

    /// The elements of a designator in array element order, and their character length. A pointer is one element.
    fn element_runs(&mut self, designator: &Expr, indices: &Indices) -> Checked<(Vec<Run>, i64)> {
        let (base, step) = match &designator.kind {
            ExprKind::Part(base, step) => (base, step),
            _ => return self.whole_runs(designator, vec![0]),
        };
        if self.program.whole_object(base).is_some_and(Object::is_indirect) {
            bail!(
                self,
                designator.span,
                "a part of a pointer or of an allocatable object cannot have an initial value"
            );
        }
        if let Step::Subscripts(subscripts) = step {
            return self.section_runs(base, subscripts, indices);
        }
        let (offsets, length) = self.element_offsets(base, indices)?;
        let shifted = |by: i64| offsets.iter().map(move |offset| offset + by);
        let singles = |by: i64| shifted(by).map(|offset| Run { offset, count: 1 }).collect();
        match (step, base.ty) {
            (Step::Component(index), Type::Derived(ty)) => {
                let offset = layout::of_type(&self.program, ty).offsets[*index] as i64;
                self.whole_runs(designator, shifted(offset).collect())
            }
            (Step::Substring(first, last), Type::Character(kind)) => {
                let first = first.as_ref().map_or(Ok(1), |first| self.evaluate(first, indices))?;
                let last = last.as_ref().map_or(Ok(length), |last| self.evaluate(last, indices))?;
                if first <= last && (first < 1 || last > length) {
                    bail!(self, designator.span, "the substring {first}:{last} is outside a string of length {length}");
                }
                Ok((singles((first - 1) * i64::from(kind)), (last - first + 1).max(0)))
            }
            (Step::Real, _) => Ok((singles(0), 0)),
            (Step::Imaginary, _) => Ok((singles(layout::element_size(&self.program, designator.ty, 0) as i64), 0)),
            _ => bail!(self, designator.span, "this cannot have an initial value"),
        }
    }

    fn element_offsets(&mut self, designator: &Expr, indices: &Indices) -> Checked<(Vec<i64>, i64)> {
        let (runs, length) = self.element_runs(designator, indices)?;
        self.limit_data_elements(runs.iter().map(|run| run.count).sum(), designator.span)?;
        let size = layout::element_size(&self.program, designator.ty, length) as i64;
        Ok((
            runs.iter().flat_map(|run| (0..run.count as i64).map(move |index| run.offset + index * size)).collect(),
            length,
        ))
    }

    fn declared_bounds(&mut self, whole: &Expr) -> Checked<(Vec<(i64, i64)>, i64)> {
        let object = self.program.whole_object(whole);
        let length = object.and_then(Object::constant_length).unwrap_or(0);
        let bounds = object
            .and_then(|object| if object.is_indirect() { Some(Vec::new()) } else { object.shape.constant_bounds() });
        Ok((bounds.ok_or_else(|| self.error(whole.span, "this has no constant shape"))?, length))
    }

    fn whole_runs(&mut self, whole: &Expr, starts: Vec<i64>) -> Checked<(Vec<Run>, i64)> {
        let (bounds, length) = self.declared_bounds(whole)?;
        let count = bounds.iter().map(|&(_, extent)| extent as u64).product();
        Ok((starts.into_iter().map(|offset| Run { offset, count }).collect(), length))
    }

    fn section_runs(&mut self, whole: &Expr, subscripts: &[Subscript], indices: &Indices) -> Checked<(Vec<Run>, i64)> {
        let (bounds, length) = self.declared_bounds(whole)?;
        let mut offsets: Vec<i64> = self.element_runs(whole, indices)?.0.iter().map(|run| run.offset).collect();
        let size = layout::element_size(&self.program, whole.ty, length) as i64;
        let mut stride = size;
        for (subscript, &(lower, extent)) in subscripts.iter().zip(&bounds) {
            let upper = lower + extent - 1;
            let chosen = match subscript {
                Subscript::Index(index) | Subscript::Vector(index) => self.evaluate_all(index, indices)?,
                Subscript::Triplet { lower: first, upper: last, stride } => {
                    let mut part = |part: &Option<Box<Expr>>, default| {
                        part.as_ref().map_or(Ok(default), |part| self.evaluate(part, indices))
                    };
                    let (first, last, step) = (part(first, lower)?, part(last, upper)?, part(stride, 1)?);
                    self.limit_data_elements(
                        (last.abs_diff(first) / step.unsigned_abs().max(1)).min(extent as u64),
                        whole.span,
                    )?;
                    // One more than the extent is enough to show that a section is out of bounds.
                    self.progression(first, last, step, whole.span)?.take(extent as usize + 1).collect()
                }
            };
            if let Some(index) = chosen.iter().find(|index| !(lower..=upper).contains(index)) {
                bail!(self, whole.span, "the subscript {index} is outside the bounds {lower}:{upper}");
            }
            self.limit_data_elements((offsets.len() * chosen.len()) as u64, whole.span)?;
            offsets = chosen
                .iter()
                .flat_map(|index| offsets.iter().map(move |offset| offset + (index - lower) * stride))
                .collect();
            stride *= extent;
        }
        let mut runs: Vec<Run> = Vec::new();
        for offset in offsets {
            match runs.last_mut() {
                Some(last) if last.offset + last.count as i64 * size == offset => last.count += 1,
                _ => runs.push(Run { offset, count: 1 }),
            }
        }
        Ok((runs, length))
    }
}
