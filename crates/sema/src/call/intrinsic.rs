//! References to intrinsic procedures, and the wrappers that let a specific intrinsic be an argument.

use hir::{
    Assignment, Attributes, Body, Dummy, Entry, Expr, ExprKind, Inquiry, Intrinsic, Object, Operator, Procedure,
};
use hir::{ProcedureId, ProcedureKind, Stmt, StmtKind, Storage, Type};
use intrinsics::Row;
use source::Span;
use syntax::ast::{self, Ident, Name};

use super::Actual;
use crate::checker::{Checked, Checker};
use crate::declare::assumed_character;
use crate::expr::is_unsigned;
use crate::type_info::Ordinal;

/// The generic for one of DEC's integer specifics, whose first letter tells a kind: `jiand`, `bmod`, `kishft`.
fn dec_generic(name: &str) -> Option<&'static str> {
    const GENERICS: &[&str] =
        &["iabs", "iand", "ibclr", "ibits", "ibset", "ieor", "ior", "ishft", "ishftc", "mod", "not", "mvbits"];
    let rest = name.strip_prefix(['b', 'i', 'j', 'k']);
    match name {
        "bbtest" | "bitest" | "bjtest" | "bktest" => Some("btest"),
        "floati" | "floatj" | "floatk" => Some("float"),
        _ => GENERICS
            .iter()
            .copied()
            .find(|generic| rest == Some(generic) || name.starts_with('b') && rest == generic.strip_prefix('i')),
    }
    .map(|generic| if generic == "iabs" { "abs" } else { generic })
}

impl<'a> Checker<'a> {
    /// The intrinsic that an undeclared name means, under the selected standard.
    pub fn available_intrinsic(&self, name: &str, is_function: bool) -> Option<&'static Row> {
        let row =
            intrinsics::lookup(name).or_else(|| intrinsics::lookup(dec_generic(name).filter(|_| self.options.dec)?))?;
        let is_available = self.options.all_intrinsics || self.options.standard.allows(row.since);
        (is_available && if is_function { row.is_function() } else { row.is_subroutine() }).then_some(row)
    }

    fn with_context<T>(
        &mut self,
        row: &Row,
        work: impl FnOnce(&intrinsics::Context) -> Result<T, source::Diagnostic>,
    ) -> Checked<T> {
        let teams = row.reads_teams().then(|| self.team_variables());
        let result = work(&intrinsics::Context {
            teams,
            program: &self.program,
            defaults: self.defaults,
            fold: &self.fold_options,
            module_type: &|name| self.modules.builtin_type(name),
            options_text: &self.options.text,
        });
        self.lift(result)
    }

    pub fn intrinsic_arguments(&mut self, actuals: Vec<Actual<'a>>) -> Checked<Vec<intrinsics::Actual>> {
        self.each(actuals, |this, actual| {
            let keyword = actual.keyword.map(|keyword| keyword.name.to_string());
            let value = this.plain_argument(actual)?;
            if let Some(interface) = this.interface_of(&value) {
                this.resolve_interface(interface);
            }
            Ok(intrinsics::Actual { keyword, value })
        })
    }

    pub fn intrinsic_function(&mut self, row: &'static Row, actuals: Vec<Actual<'a>>, span: Span) -> Checked<Expr> {
        if !row.is_function() {
            bail!(self, span, "`{}` is a subroutine, so it has no value", row.name);
        }
        let mut arguments = self.intrinsic_arguments(actuals)?;
        if row.name == "null" {
            return self.null(arguments, span);
        }
        self.check_intrinsic_arguments(row, &arguments)?;
        self.check_constant_call(row, &arguments, span);
        if !row.is_elemental() || row.name == "out_of_range" {
            arguments.iter().for_each(|argument| self.may_set(&argument.value));
        }
        if let Some(first) = arguments.first_mut()
            && let Some(Ordinal::Enumeration(count)) = self.ordinal(first.value.ty)
        {
            match row.name {
                "int" => first.value = self.unwrap_ordinal(first.value.clone())?,
                "huge" => return self.wrap_ordinal(self.default_integer(count.into(), span), first.value.ty),
                _ => {}
            }
        }
        match arguments
            .iter()
            .find(|argument| is_unsigned(&argument.value))
            .and_then(|argument| argument.value.ty.kind())
        {
            Some(kind) => self.unsigned_intrinsic(row, arguments, kind, span),
            // gfortran lets these overflow, and a code above 127 has to, to be a C character.
            None if matches!(row.name, "ichar" | "iachar" | "matmul" | "dot_product" | "nearest") => {
                self.wrapping_intrinsic(row, arguments, span)
            }
            None => self.plain_intrinsic(row, arguments, span),
        }
    }

    pub fn wrapping_intrinsic(
        &mut self,
        row: &'static Row,
        arguments: Vec<intrinsics::Actual>,
        span: Span,
    ) -> Checked<Expr> {
        let range_check = std::mem::replace(&mut self.fold_options.range_check, false);
        let result = self.plain_intrinsic(row, arguments, span);
        self.fold_options.range_check = range_check;
        result
    }

    pub fn plain_intrinsic(
        &mut self,
        row: &'static Row,
        arguments: Vec<intrinsics::Actual>,
        span: Span,
    ) -> Checked<Expr> {
        let result = self.with_context(row, |context| intrinsics::function(context, row, arguments, span))?;
        if let ExprKind::Intrinsic(Intrinsic::Inquiry(Inquiry::Address), arguments) = &result.kind {
            arguments.iter().flatten().for_each(|argument| self.expose_address(argument));
        }
        Ok(result)
    }

    /// NEXT and PREVIOUS (F2023 16.9.151 and 16.9.164), for a name that means nothing else.
    pub fn enumeration_step(
        &mut self,
        ident: &Ident,
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Option<Checked<Expr>> {
        let operator = match ident.name.as_str() {
            "next" => Operator::Add,
            "previous" => Operator::Subtract,
            _ => return None,
        };
        let [ast::Argument { value: ast::ArgumentValue::Expr(written), .. }, rest @ ..] = arguments else {
            return None;
        };
        let value = self
            .expr(written)
            .ok()
            .filter(|value| matches!(self.ordinal(value.ty), Some(Ordinal::Enumeration(_))) && value.rank() == 0)?;
        if let Some(status) = rest.first() {
            return Some(Err(self.error(status.span, format!("STAT= in `{}` is not implemented", ident.name))));
        }
        let ty = value.ty;
        Some(self.unwrap_ordinal(value).and_then(|number| {
            let number = self.intrinsic_operation(operator, number.ty, number, self.default_integer(1, span), span)?;
            self.wrap_ordinal(number, ty)
        }))
    }

    fn null(&mut self, arguments: Vec<intrinsics::Actual>, span: Span) -> Checked<Expr> {
        match &arguments[..] {
            [] => Ok(Expr::scalar(ExprKind::Null, Type::Assumed, span)),
            [intrinsics::Actual { value: mold, .. }]
                if self.program.whole_object(mold).is_some_and(Object::is_indirect) || mold.kind == ExprKind::Null =>
            {
                let shape = hir::Shape::from_elem(None, mold.rank());
                Ok(Expr { kind: ExprKind::Null, ty: mold.ty, shape, length: mold.length, span })
            }
            _ => bail!(self, span, "NULL takes at most one argument, which is a pointer or allocatable"),
        }
    }

    /// A variable whose address is known may be changed behind its name.
    fn expose_address(&mut self, designator: &Expr) {
        if let Some(variable) =
            designator.base_variable().filter(|_| !self.is_target(designator) && designator.ty != Type::Procedure)
        {
            self.program.variables[variable].object.attributes |= Attributes::TARGET;
        }
    }

    /// `%LOC(x)`.
    pub fn location(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let row = intrinsics::lookup("loc").expect("LOC is an intrinsic");
        let argument = Actual::positional(self.expr(written)?);
        self.intrinsic_function(row, vec![argument], written.span)
    }

    pub fn intrinsic_subroutine(
        &mut self,
        row: &'static Row,
        actuals: Vec<Actual<'a>>,
        span: Span,
    ) -> Checked<Vec<StmtKind>> {
        if !row.is_subroutine() {
            bail!(self, span, "`{}` is a function, so it cannot be called as a subroutine", row.name);
        }
        if let Some(context) = self.pure_context().filter(|_| !row.is_pure()) {
            bail!(self, span, "`{}` is not pure, so it cannot be called in {context}", row.name);
        }
        let mut arguments = self.intrinsic_arguments(actuals)?;
        self.check_intrinsic_arguments(row, &arguments)?;
        arguments.iter().for_each(|argument| self.may_set(&argument.value));
        self.note_intrinsic_outputs(row, &arguments);
        match (row.name, &mut arguments[..]) {
            ("random_number", [harvest]) if is_unsigned(&harvest.value) => {
                self.check_definable(&harvest.value, false)?;
                return Ok(vec![StmtKind::Intrinsic(
                    Intrinsic::Subroutine(hir::Subroutine::RandomNumber),
                    vec![Some(harvest.value.clone())],
                )]);
            }
            // MVBITS sees only bits, so an UNSIGNED variable stands as the integer that shares its storage.
            ("mvbits", arguments) => {
                for argument in arguments {
                    if let Type::Unsigned(kind) = argument.value.ty {
                        argument.value.ty = Type::Integer(kind);
                    }
                }
            }
            _ => {}
        }
        Ok(vec![self.with_context(row, |context| intrinsics::subroutine(context, row, arguments, span))?])
    }

    /// A function that does what the specific intrinsic does (F2018 16.8).
    pub fn intrinsic_wrapper(&mut self, row: &'static Row, span: Span) -> Checked<ProcedureId> {
        if let Some(&wrapper) = self.wrappers.get(row.name) {
            return Ok(wrapper);
        }
        let Some((dummy_types, result_type)) = row.specific(&self.defaults) else {
            bail!(self, span, "the intrinsic `{}` has no specific form, so it can only be called", row.name);
        };
        let mut locals = Vec::new();
        for (index, ty) in dummy_types.into_iter().enumerate() {
            let object = Object { attributes: Attributes::INTENT_IN, ..assumed_character(ty) };
            locals.push(self.new_variable(&smol_str::format_smolstr!("a{}", index + 1), span, object, Storage::Dummy));
        }
        let dummies = Some(locals.iter().copied().map(Dummy::Variable).collect());
        let actuals = locals.iter().map(|&dummy| Actual::positional(self.variable(dummy, span))).collect();
        let value = self.intrinsic_function(row, actuals, span)?;
        let lengths = value.length.map(|length| hir::Length::Specified(self.default_integer(length.into(), span)));
        let object = Object { lengths: lengths.into_iter().collect(), ..Object::scalar(result_type) };
        let result = self.new_variable(&Name::new_static(row.name), span, object, Storage::Result);
        locals.push(result);
        let assignment =
            Assignment::Intrinsic { target: self.variable(result, span), value: self.convert(value, result_type)? };
        let procedure = self.program.procedures.push(Procedure {
            name: row.name.to_owned(),
            span,
            link_name: format!("{}.intrinsic", row.name),
            kind: ProcedureKind::Local,
            dummies,
            result: Some(result),
            is_pure: true,
            ..Procedure::default()
        });
        let block = vec![Stmt { kind: StmtKind::Assign(Box::new(assignment)), span }];
        self.program.bodies.push(Body {
            entries: vec![Entry { procedure, label: None }],
            locals,
            block,
            uses_ieee: false,
            forbids_recursion: false,
            end: span,
        });
        self.wrappers.insert(row.name, procedure);
        Ok(procedure)
    }
}
