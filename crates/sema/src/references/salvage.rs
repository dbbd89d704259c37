//! The names that an error made checking pass over. Code that uses a library which is not at hand is full of such
//! errors.

use super::Roles;
use crate::checker::{Checker, Reported};
use crate::scope::ScopeKind;
use crate::symbol::{Declared, Entity};
use hir::Storage;
use syntax::ast::{
    self, Argument, ArgumentValue, CaseValue, Declaration, Expr, ExprKind, Ident, LoopControl, StmtKind, TypeGuard,
    TypeSpecKind,
};

pub(super) fn argument_expressions(argument: &Argument) -> Vec<&Expr> {
    match &argument.value {
        ArgumentValue::Expr(expr)
        | ArgumentValue::LowerToStar(expr)
        | ArgumentValue::Passed(_, expr)
        | ArgumentValue::MultipleSubscript(expr) => vec![expr],
        ArgumentValue::Triplet(triplet) | ArgumentValue::MultipleTriplet(triplet) => {
            [&triplet.lower, &triplet.upper, &triplet.stride].into_iter().flatten().collect()
        }
        ArgumentValue::Star | ArgumentValue::AlternateReturn(_) => Vec::new(),
    }
}

fn limits(range: &ast::LoopRange) -> impl Iterator<Item = &Expr> {
    [&range.start, &range.end].into_iter().chain(&range.step)
}

/// Of anything but a designator.
fn operands(kind: &ExprKind) -> Vec<&Expr> {
    match kind {
        ExprKind::Integer { kind, .. }
        | ExprKind::Unsigned { kind, .. }
        | ExprKind::Real { kind, .. }
        | ExprKind::Logical { kind, .. }
        | ExprKind::Character { kind, .. } => kind.as_deref().into_iter().collect(),
        ExprKind::Parenthesized(operand) | ExprKind::Unary(_, operand) | ExprKind::DefinedUnary(_, operand) => {
            vec![operand]
        }
        ExprKind::Complex(left, right) | ExprKind::Binary(_, left, right) | ExprKind::DefinedBinary(_, left, right) => {
            vec![left, right]
        }
        ExprKind::ArrayConstructor(_, items) => items.iter().collect(),
        ExprKind::ImpliedDo(implied) => implied.items.iter().chain(limits(&implied.control)).collect(),
        ExprKind::Conditional { condition, then, otherwise } => vec![condition, then, otherwise],
        _ => Vec::new(),
    }
}

/// Those that an error in the same statement can keep from being checked.
fn expressions(kind: &StmtKind) -> Vec<&Expr> {
    fn with<'e>(exprs: impl IntoIterator<Item = &'e Expr>, arguments: &'e [Argument]) -> Vec<&'e Expr> {
        exprs.into_iter().chain(arguments.iter().flat_map(argument_expressions)).collect()
    }
    fn header(header: &ast::ConcurrentHeader) -> Vec<&Expr> {
        header.ranges.iter().flat_map(limits).chain(&header.mask).collect()
    }
    fn ends(value: &CaseValue) -> Vec<&Expr> {
        match value {
            CaseValue::Single(value) => vec![value],
            CaseValue::Range(low, high) => low.iter().chain(high).collect(),
        }
    }
    match kind {
        StmtKind::Assignment(target, value) | StmtKind::PointerAssignment(target, value) => vec![target, value],
        StmtKind::Call(_, arguments) | StmtKind::ImageControl(_, arguments) => with([], arguments),
        StmtKind::Allocate { objects, options, .. } | StmtKind::Deallocate { objects, options } => {
            with(objects, options)
        }
        StmtKind::Io { control, items, .. } => with(items, control),
        StmtKind::Nullify(pointers) => pointers.iter().collect(),
        StmtKind::If(arms) | StmtKind::Where(arms) => arms.iter().flat_map(|arm| &arm.condition).collect(),
        StmtKind::Forall(indices, _) => header(indices),
        StmtKind::Do(control, _) => match &**control {
            LoopControl::Forever => Vec::new(),
            LoopControl::Counted(range) => limits(range).collect(),
            LoopControl::While(condition) => vec![condition],
            LoopControl::Concurrent(indices, _) => header(indices),
        },
        StmtKind::SelectCase(selector, cases) => {
            cases.iter().flat_map(|case| &case.guard).flatten().flat_map(ends).chain([selector]).collect()
        }
        StmtKind::SelectType(association, _) | StmtKind::SelectRank(association, _) => vec![&association.selector],
        StmtKind::Associate(associations, _) => associations.iter().map(|it| &it.selector).collect(),
        StmtKind::Stop { code, .. } => code.iter().collect(),
        StmtKind::OpenMp(directive) => directive.clauses.iter().flat_map(|clause| &clause.list.items).collect(),
        _ => Vec::new(),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn salvage_statement(&mut self, stmt: &'a ast::Stmt, reported: Reported) {
        expressions(&stmt.kind).into_iter().for_each(|expr| self.salvage(expr));
        match &stmt.kind {
            StmtKind::Assignment(target, _) | StmtKind::PointerAssignment(target, _) => self.note_written(target),
            StmtKind::Call(procedure, _) => self.salvage_call(procedure, false),
            StmtKind::Allocate { objects, .. } | StmtKind::Deallocate { objects, .. } => {
                objects.iter().for_each(|object| self.note_written(object));
            }
            StmtKind::Associate(associations, body) => {
                let names: Vec<_> = associations.iter().map(|it| (&it.name, Some(&it.selector), None)).collect();
                self.salvage_associated(&names, body, reported);
            }
            StmtKind::SelectType(association, cases) => {
                for case in cases {
                    let spec = case.guard.as_ref().map(|(TypeGuard::TypeIs(spec) | TypeGuard::ClassIs(spec))| spec);
                    self.salvage_associated(&[(&association.name, None, spec)], &case.body, reported);
                }
            }
            StmtKind::Where(_) | StmtKind::Forall(..) => {
                let assignments = stmt.kind.blocks().into_iter().flatten();
                return assignments.for_each(|inner| self.salvage_statement(inner, reported));
            }
            _ => {}
        }
        for body in stmt.kind.blocks() {
            if self.was_passed_over(body) {
                self.block(body);
            }
        }
    }

    fn was_passed_over(&self, body: &ast::Block) -> bool {
        self.recorder
            .as_ref()
            .zip(body.first())
            .is_some_and(|(recorder, first)| !recorder.checked.contains(&first.span))
    }

    fn salvage_call(&mut self, procedure: &'a Expr, is_function: bool) {
        self.note_call(procedure.span);
        let ExprKind::Name(name) = &procedure.kind else { return self.salvage(procedure) };
        let (ident, meaning) = (Ident { name: name.clone(), span: procedure.span }, self.lookup(name));
        if meaning.generic.is_some() {
            return self.note_generic(&ident);
        }
        match self.procedure_named(&ident, meaning.symbol, is_function) {
            Ok(target) => self.note_target(&target, ident.span),
            Err(_) if meaning.is_empty() => self.note_unknown(&ident),
            Err(_) => {}
        }
    }

    /// Checks a block whose associate names have the types of their selectors or their guards, where those are known.
    fn salvage_associated(
        &mut self,
        names: &[(&Ident, Option<&'a Expr>, Option<&'a ast::TypeSpec>)],
        body: &'a ast::Block,
        reported: Reported,
    ) {
        if !self.was_passed_over(body) {
            return;
        }
        let object_of = |&(_, selector, spec): &(_, Option<&'a Expr>, Option<&'a ast::TypeSpec>)| match (selector, spec)
        {
            (Some(selector), _) => self.expr(selector).ok().map(|value| self.associate_object(&value, value.ty)),
            (None, spec) => self.complete_type_spec(spec?).ok(),
        };
        let objects: Vec<_> = names.iter().map(object_of).collect();
        self.in_new_scope(ScopeKind::Construct, |this| {
            for (&(ident, ..), object) in names.iter().zip(objects) {
                let variable = object.map(|it| this.new_variable(&ident.name, ident.span, it, Storage::Construct));
                this.define(ident, variable.map_or(Entity::Error(reported), Entity::Variable));
            }
            this.block(body);
        });
    }

    /// Checks each designator in an expression alone, so that one bad name does not hide the others.
    fn salvage(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Name(_) => drop(self.expr(expr)),
            ExprKind::Component(base, ident) => {
                self.salvage(base);
                match self.expr(base) {
                    Ok(_) => drop(self.member(base, ident, expr.span)),
                    Err(_) => self.note_unknown(ident),
                }
            }
            ExprKind::Apply(base, arguments) | ExprKind::Coindex(base, arguments) => {
                arguments.iter().flat_map(argument_expressions).for_each(|part| self.salvage(part));
                let has_failed = self.expr(expr).is_err();
                match &base.kind {
                    ExprKind::Name(name) if self.is_data_or_type(name) => {}
                    ExprKind::Name(_) if has_failed => self.salvage_call(base, true),
                    ExprKind::Name(_) => {}
                    _ => self.salvage(base),
                }
            }
            kind => operands(kind).into_iter().for_each(|operand| self.salvage(operand)),
        }
    }

    fn is_data_or_type(&mut self, name: &ast::Name) -> bool {
        let entity = self.lookup(name).symbol.map(|symbol| self.resolve(symbol));
        !matches!(entity, None | Some(Entity::Procedure(_) | Entity::Intrinsic(_)))
    }

    fn note_written(&mut self, designator: &Expr) {
        match &designator.kind {
            ExprKind::Name(_) => self.note_effect(designator.span, Roles::WRITE, None),
            ExprKind::Component(base, ident) => {
                self.note_effect(ident.span, Roles::WRITE, None);
                self.note_written(base);
            }
            ExprKind::Apply(base, _) | ExprKind::Coindex(base, _) => self.note_written(base),
            ExprKind::ImpliedDo(implied) => implied.items.iter().for_each(|item| self.note_written(item)),
            _ => {}
        }
    }

    /// Looks at what resolving did not: DATA as a way to set variables, and the rest of a declaration that failed.
    pub(super) fn note_unchecked_declarations(&mut self) {
        let declarations = self.recorder.as_ref().map(|recorder| recorder.declarations.clone()).unwrap_or_default();
        for (scope, declaration) in declarations {
            self.in_scope(scope, |this| match declaration {
                Declaration::Data(sets) => {
                    sets.iter().flat_map(|set| &set.objects).for_each(|it| this.note_written(it))
                }
                Declaration::Entities(statement) if this.has_errors() => this.salvage_entities(statement, true),
                Declaration::DerivedType(definition) if definition.parameters.is_empty() && this.has_errors() => {
                    definition.components.iter().for_each(|statement| this.salvage_entities(statement, false));
                }
                _ => {}
            });
        }
    }

    fn salvage_entities(&mut self, statement: &'a ast::Entities, has_symbols: bool) {
        for entity in &statement.entities {
            let symbol = has_symbols.then(|| self.lookup_symbol(&entity.name.name)).flatten();
            if symbol.is_some_and(|symbol| !matches!(self.resolve(symbol), Entity::Error(_))) {
                continue;
            }
            let declared = Declared::of_entity(statement, entity);
            let mut exprs = Vec::new();
            for dimension in declared.shape.iter().flat_map(|shape| &shape.dimensions) {
                exprs.extend(&dimension.lower);
                exprs.extend(if let ast::UpperBound::Explicit(upper) = &dimension.upper { Some(upper) } else { None });
            }
            if let Some(ast::Initializer::Value(value) | ast::Initializer::Pointer(value)) = declared.initializer {
                exprs.push(value);
            }
            if let Some(TypeSpecKind::Type(ident, arguments) | TypeSpecKind::Class(ident, arguments)) =
                declared.type_spec.map(|spec| &spec.kind)
            {
                if self.lookup(&ident.name).is_empty() {
                    self.note_unknown(ident);
                }
                exprs.extend(arguments.iter().flat_map(argument_expressions));
            }
            exprs.into_iter().for_each(|expr| self.salvage(expr));
        }
    }
}
