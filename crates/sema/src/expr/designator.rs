//! Parts of objects: components, elements, sections, substrings and coindexed objects (F2018 9.4 to 9.6).

use hir::{ArraySpec, Expr, ExprKind, Inquiry, Intrinsic, Length, Object, Shape, Step, Subscript, Type, TypeId};
use source::{Diagnostic, Span, lint};
use syntax::ast::{self, ArgumentValue, Ident, Name};

use super::whole;
use crate::checker::{Checked, Checker, Reported};
use crate::declare::rebase;
use crate::wording::suggest;

/// What `object%name` is.
pub enum Member {
    /// A component, a type parameter or a complex part. A procedure pointer component is one too.
    Data(Expr),
    /// A specific or generic binding of the object.
    Binding(Expr),
}

fn part(base: Expr, step: Step, ty: Type, shape: Shape, length: Option<i64>, span: Span) -> Expr {
    Expr { kind: ExprKind::Part(Box::new(base), step), ty, shape, length, span }
}

impl<'a> Checker<'a> {
    /// The declaration of the last variable or component that a designator names.
    pub fn last_object(&self, designator: &Expr) -> Option<&Object> {
        match &designator.kind {
            ExprKind::Part(base, Step::Subscripts(_) | Step::Coindex(_)) => self.last_object(base),
            _ => self.program.whole_object(designator),
        }
    }

    /// `a(:)%b`, where `b` is an array too: only its subscripts can make it valid.
    fn awaits_subscripts(&self, expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Part(base, Step::Component(_)) if base.rank() > 0)
            && self.program.whole_object(expr).is_some_and(|component| component.rank() > 0)
    }

    pub fn component(&mut self, object: &'a ast::Expr, name: &Ident, span: Span) -> Checked<Expr> {
        match self.member(object, name, span)? {
            Member::Data(part) if self.awaits_subscripts(&part) => {
                bail!(
                    self,
                    name.span,
                    "only one part of a designator can be an array, so `{}` needs subscripts",
                    name.name
                )
            }
            Member::Data(part) => Ok(part),
            Member::Binding(_) => bail!(self, name.span, "the binding `{}` can only be called", name.name),
        }
    }

    pub fn member(&mut self, object: &'a ast::Expr, ident: &Ident, span: Span) -> Checked<Member> {
        let base = self.expr(object)?;
        let name = ident.name.as_str();
        if matches!(name, "kind" | "len") || self.length_count(base.ty) > 0 {
            self.may_set(&base);
        }
        if matches!(base.kind, ExprKind::Call(_)) {
            bail!(self, object.span, "a function reference has no parts to select: give it a name with ASSOCIATE");
        }
        let ty = match (base.ty, name) {
            (Type::Derived(ty) | Type::Class(ty), _) => ty,
            (Type::Complex(kind), "re" | "im") => {
                let (step, shape) = (if name == "re" { Step::Real } else { Step::Imaginary }, base.shape.clone());
                return self.fold(part(base, step, Type::Real(kind), shape, None, span)).map(Member::Data);
            }
            (Type::Character(_), "len") => return self.length_inquiry(base, 0).map(Member::Data),
            (ty, _) => match ty.kind().filter(|_| name == "kind") {
                Some(kind) => return Ok(Member::Data(self.default_integer(kind.into(), span))),
                None if ty == Type::Assumed => {
                    return Err(self.consequent_error(object.span, "TYPE(*) has no components"));
                }
                None => bail!(self, ident.span, "{} has no component `{name}`", self.describe(ty)),
            },
        };
        self.note_member(ty, ident);
        self.complete_components(ty);
        if let Some(path) = self.find_component(ty, name) {
            match self.inaccessible_component(ty, &path) {
                None => {
                    return path.iter().try_fold(base, |base, &index| self.select(base, index, span)).map(Member::Data);
                }
                Some(module) if !self.has_binding(ty, name) => {
                    bail!(self, ident.span, "the component `{name}` is private to module `{module}`")
                }
                Some(_) => {}
            }
        }
        if let Some((_, kind)) = self.type_info[ty].kinds.iter().find(|(kind, _)| kind == name) {
            return Ok(Member::Data(kind.clone()));
        }
        if let Some(index) = self.program.types[ty].length_parameters.iter().position(|parameter| parameter == name) {
            return self.length_inquiry(base, index).map(Member::Data);
        }
        if self.has_binding(ty, name) { Ok(Member::Binding(base)) } else { Err(self.no_such_member(ty, ident)) }
    }

    fn has_binding(&mut self, ty: TypeId, name: &str) -> bool {
        self.complete_bindings(ty);
        self.type_info[ty].bindings.contains_key(name) || self.type_info[ty].generics.contains_key(name)
    }

    pub fn no_such_member(&mut self, ty: TypeId, ident: &Ident) -> Reported {
        let message =
            format!("the type `{}` has no component or binding `{}`", self.program.types[ty].name, ident.name);
        let info = &self.type_info[ty];
        if info.has_errors {
            return self.consequent_error(ident.span, message);
        }
        let lineage = self.lineage(ty);
        let names = lineage
            .flat_map(|ty| self.type_info[ty].components.keys())
            .chain(info.bindings.keys())
            .chain(info.generics.keys());
        let diagnostic = suggest(Diagnostic::error(ident.span, message), &ident.name, names.map(Name::as_str));
        self.report(diagnostic)
    }

    fn select(&mut self, base: Expr, index: usize, span: Span) -> Checked<Expr> {
        let ty = base.ty.derived().expect("only a derived type has components");
        if let Some(inner) = self.program.types[ty].components[index].object.ty.derived() {
            self.complete_components(inner);
        }
        let hir::Component { name, object, .. } = &self.program.types[ty].components[index];
        if base.rank() > 0 && object.is_indirect() {
            bail!(self, span, "`{name}` is allocatable or a pointer, so what comes before it must be a scalar");
        }
        let (outer, is_constant) = (base.shape.clone(), base.as_constant().is_some());
        let specialized = self.with_known_lengths(object, &base);
        let object = specialized.as_ref().unwrap_or(object);
        let selected = whole(ExprKind::Part(Box::new(base), Step::Component(index)), object, span);
        let selected = if outer.is_empty() { selected } else { Expr { shape: outer.clone(), ..selected } };
        if !is_constant || !outer.is_empty() && object.rank() > 0 {
            return Ok(selected);
        }
        let lowers = object.shape.constant_bounds().into_iter().flatten().map(|(lower, _)| lower).collect();
        let folded = self.fold(selected)?;
        Ok(if folded.as_constant().is_some() { rebase(folded, lowers) } else { folded })
    }

    /// The length of a character value, or a length parameter of a derived type.
    pub fn length_inquiry(&mut self, object: Expr, index: usize) -> Checked<Expr> {
        let span = object.span;
        let Some(ty) = object.ty.derived() else {
            let inquiry = ExprKind::Intrinsic(Intrinsic::Inquiry(Inquiry::Len), vec![Some(object)]);
            return self.fold(Expr::scalar(inquiry, Type::Integer(self.defaults.integer), span));
        };
        let kind = self.type_info[ty].length_kinds[index];
        Ok(match self.last_object(&object).map(|declared| &declared.lengths[index]) {
            Some(Length::Specified(length)) if length.as_integer().is_some() => {
                Expr { ty: Type::Integer(kind), span, ..length.clone() }
            }
            _ => part(object, Step::Parameter(index), Type::Integer(kind), Shape::new(), None, span),
        })
    }

    pub fn subscript_or_substring(&mut self, base: Expr, arguments: &'a [ast::Argument], span: Span) -> Checked<Expr> {
        let bounds = self.known_bounds(&base);
        if bounds.is_empty() {
            self.substring(base, arguments, span)
        } else {
            self.subscript(base, &bounds, arguments, span)
        }
    }

    /// The lower and upper bounds of a whole array, where they are constant. Empty for anything else.
    fn known_bounds(&self, array: &Expr) -> smallvec::SmallVec<[(Option<i64>, Option<i64>); 4]> {
        let constant = |bound: &Expr| bound.as_integer().map(|bound| bound as i64);
        let pair = |bounds: &hir::Bounds| (constant(&bounds.lower), constant(&bounds.upper));
        let from = |(lower, extent): (i64, &Option<i64>)| (Some(lower), extent.map(|extent| lower + extent - 1));
        match (&array.kind, self.program.whole_object(array).map(|object| &object.shape)) {
            (ExprKind::Rebased(_, lowers), _) => lowers.iter().copied().zip(&array.shape).map(from).collect(),
            (ExprKind::Constant(_), _) => std::iter::repeat(1).zip(&array.shape).map(from).collect(),
            (_, Some(ArraySpec::Explicit(bounds))) => bounds.iter().map(pair).collect(),
            (_, Some(ArraySpec::AssumedSize { leading, last_lower })) => {
                leading.iter().map(pair).chain([(constant(last_lower), None)]).collect()
            }
            (_, Some(ArraySpec::AssumedShape(lowers))) => lowers.iter().map(|lower| (constant(lower), None)).collect(),
            (_, shape) => smallvec::smallvec![(None, None); shape.map_or(0, ArraySpec::rank)],
        }
    }

    fn subscript(
        &mut self,
        base: Expr,
        bounds: &[(Option<i64>, Option<i64>)],
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Checked<Expr> {
        let mut subscripts = Vec::with_capacity(bounds.len());
        self.each(arguments, |this, argument| this.add_subscripts(argument, &mut subscripts))?;
        if subscripts.len() != bounds.len() {
            let message =
                format!("this array has rank {}, but {} subscripts are given", bounds.len(), subscripts.len());
            let declaration =
                base.base_variable().map(|variable| self.program.variables[variable].span).unwrap_or_default();
            return Err(self.report(Diagnostic::error(span, message).secondary(declaration, "declared here")));
        }
        if let (Some(Subscript::Triplet { upper: None, .. }), Some(ArraySpec::AssumedSize { .. })) =
            (subscripts.last(), self.program.whole_object(&base).map(|object| &object.shape))
        {
            bail!(self, span, "the last subscript of an assumed-size array needs an upper bound");
        }
        let mut shape = Shape::new();
        for (subscript, &(lower, upper)) in subscripts.iter().zip(bounds) {
            shape.extend(self.subscript_extent(subscript, lower, upper)?);
        }
        if self.awaits_subscripts(&base) {
            if !shape.is_empty() {
                bail!(self, span, "only one part of a designator can be an array");
            }
            shape = base.shape.clone();
        }
        let (ty, length, is_constant) = (base.ty, base.length, base.as_constant().is_some());
        let section = part(base, Step::Subscripts(subscripts), ty, shape, length, span);
        if is_constant { self.fold(section) } else { Ok(section) }
    }

    /// The extent that a subscript adds to a section, unless it is a scalar.
    fn subscript_extent(
        &mut self,
        subscript: &Subscript,
        lower: Option<i64>,
        upper: Option<i64>,
    ) -> Checked<Option<Option<i64>>> {
        match subscript {
            Subscript::Index(index) => {
                // Old code declares a dummy `a(1)` to mean `a(*)`.
                if let (Some(value), Some(lower), Some(upper)) = (index.as_integer(), lower, upper)
                    && (value < lower.into() || value > upper.into() && upper != 1)
                {
                    self.warn(
                        &lint::OUT_OF_BOUNDS,
                        index.span,
                        format!("{value} is outside the bounds {lower}:{upper}"),
                    );
                }
                Ok(None)
            }
            Subscript::Vector(vector) => Ok(Some(vector.shape[0])),
            Subscript::Triplet { lower: first, upper: last, stride } => {
                if let Some(stride) = stride.as_ref().filter(|stride| stride.as_integer() == Some(0)) {
                    bail!(self, stride.span, "a stride cannot be zero");
                }
                let known = |part: &Option<Box<Expr>>, default: Option<i64>| {
                    part.as_ref().map_or(default.map(i128::from), |part| part.as_integer())
                };
                let parts = known(first, lower).zip(known(last, upper)).zip(known(stride, Some(1)));
                Ok(Some(parts.map(|((first, last), stride)| ((last - first + stride) / stride).max(0) as i64)))
            }
        }
    }

    fn add_subscripts(&mut self, argument: &'a ast::Argument, subscripts: &mut Vec<Subscript>) -> Checked<()> {
        match (&argument.keyword, &argument.value) {
            (None, ArgumentValue::Expr(written)) => {
                let index = self.index_value(written)?;
                let index = self.expect(index, "a scalar or a vector", |index| index.rank() <= 1)?;
                subscripts.push(if index.rank() == 0 { Subscript::Index(index) } else { Subscript::Vector(index) });
            }
            (None, ArgumentValue::Triplet(triplet)) => {
                let [lower, upper, stride] =
                    [&triplet.lower, &triplet.upper, &triplet.stride].map(|part| self.optional_index(part));
                subscripts.push(Subscript::Triplet { lower: lower?, upper: upper?, stride: stride? });
            }
            (None, ArgumentValue::MultipleSubscript(vector)) => {
                subscripts.extend(self.bound_list(vector)?.into_iter().map(Subscript::Index))
            }
            (None, ArgumentValue::MultipleTriplet(triplet)) => {
                let parts = [&triplet.lower, &triplet.upper, &triplet.stride];
                let parts =
                    self.each(parts, |this, part| part.as_ref().map_or(Ok(Vec::new()), |part| this.bound_list(part)))?;
                let count = parts.iter().map(Vec::len).max().unwrap_or(0);
                if parts.iter().any(|part| part.len() > 1 && part.len() != count) {
                    bail!(self, argument.span, "the vectors of a multiple subscript triplet differ in size");
                }
                subscripts.extend((0..count).map(|index| {
                    let [lower, upper, stride] =
                        [0, 1, 2].map(|part| parts[part].get(index).or(parts[part].first()).cloned().map(Box::new));
                    Subscript::Triplet { lower, upper, stride }
                }));
            }
            _ => bail!(self, argument.span, "this is not a subscript"),
        }
        Ok(())
    }

    fn index_value(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let index = self.value(written)?;
        if let Type::Real(_) = index.ty {
            self.legacy_extension(written.span, "a REAL subscript");
            return self.convert(index, Type::Integer(self.defaults.integer));
        }
        self.expect(index, "an INTEGER", |index| matches!(index.ty, Type::Integer(_)))
    }

    fn optional_index(&mut self, written: &'a Option<ast::Expr>) -> Checked<Option<Box<Expr>>> {
        let Some(written) = written else { return Ok(None) };
        let index = self.index_value(written)?;
        Ok(Some(Box::new(self.expect_scalar_integer(index)?)))
    }

    /// The element of a vector that has this many before it.
    pub fn vector_element(&mut self, vector: &Expr, before: i64) -> Checked<Expr> {
        let span = vector.span;
        let value = self.fold(super::like(vector.clone(), ExprKind::Parentheses))?;
        let step = Step::Subscripts(vec![Subscript::Index(self.default_integer((before + 1).into(), span))]);
        self.fold(part(value, step, vector.ty, Shape::new(), None, span))
    }

    pub fn substring(&mut self, base: Expr, arguments: &'a [ast::Argument], span: Span) -> Checked<Expr> {
        let range = match arguments {
            [ast::Argument { keyword: None, value: ArgumentValue::Triplet(range), .. }]
                if range.stride.is_none() && base.ty.is_character() =>
            {
                range
            }
            _ if base.ty.is_character() => {
                bail!(self, span, "this is not an array, and a substring is written `(first:last)`")
            }
            _ => return Err(self.consequent_error(base.span, "this is neither an array nor a character string")),
        };
        let [first, last] =
            [&range.lower, &range.upper].map(|end| end.as_ref().map(|end| self.substring_end(end)).transpose());
        let (first, last) = (first?, last?);
        let start = first.as_ref().map_or(Some(1), |first| first.as_integer());
        let end = last.as_ref().map_or(base.length.map(i128::from), |last| last.as_integer());
        if let Some((start, end)) = start.zip(end).filter(|(start, end)| start <= end)
            && (start < 1 || base.length.is_some_and(|length| end > length.into()))
        {
            bail!(self, span, "the substring {start}:{end} is outside its string");
        }
        let length = start.zip(end).map(|(start, end)| (end - start + 1).max(0) as i64);
        let (ty, shape) = (base.ty, base.shape.clone());
        self.fold(part(base, Step::Substring(first, last), ty, shape, length, span))
    }

    /// With one image there is no team to choose, and the access cannot fail.
    pub fn coindex(&mut self, base: &'a ast::Expr, arguments: &'a [ast::Argument], span: Span) -> Checked<Expr> {
        let base = self.expr(base)?;
        let mut cosubscripts = Vec::new();
        for argument in arguments {
            match (&argument.keyword, &argument.value) {
                (None, ArgumentValue::Expr(cosubscript)) => cosubscripts.push(self.scalar_integer(cosubscript)?),
                (Some(keyword), ArgumentValue::Expr(value)) => self.image_selector_option(keyword, value)?,
                _ => bail!(self, argument.span, "a cosubscript is a scalar integer"),
            }
        }
        match self.last_object(&base).map_or(0, |object| object.coshape.rank()) {
            0 => bail!(self, base.span, "this is not a coarray"),
            corank if corank != cosubscripts.len() => {
                bail!(self, span, "this coarray has corank {corank}, but {} cosubscripts are given", cosubscripts.len())
            }
            _ => {}
        }
        let (ty, shape, length) = (base.ty, base.shape.clone(), base.length);
        Ok(part(base, Step::Coindex(cosubscripts), ty, shape, length, span))
    }

    /// A component whose length or bounds are a length parameter that is constant in `parent`.
    fn with_known_lengths(&self, component: &Object, parent: &Expr) -> Option<Object> {
        let lengths = &self.last_object(parent).filter(|object| !object.lengths.is_empty())?.lengths;
        let specialize = |expr: &mut Expr| {
            if let ExprKind::OwnParameter(index) = expr.kind
                && let Some(Length::Specified(length)) = lengths.get(index)
            {
                *expr = length.clone();
            }
        };
        let mut component = component.clone();
        if let [Length::Specified(length)] = &mut component.lengths[..] {
            specialize(length);
        }
        if let ArraySpec::Explicit(bounds) = &mut component.shape {
            bounds.iter_mut().flat_map(|bounds| [&mut bounds.lower, &mut bounds.upper]).for_each(specialize);
        }
        Some(component)
    }

    fn substring_end(&mut self, written: &'a ast::Expr) -> Checked<Box<Expr>> {
        let end = self.scalar_integer(written)?;
        if end.as_integer().is_some_and(|end| i64::try_from(end).is_err()) {
            bail!(self, written.span, "this is too large for the end of a substring");
        }
        Ok(Box::new(end))
    }
}
