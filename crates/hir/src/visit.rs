//! Walks over the tree.

use crate::*;

impl Expr {
    /// Calls `visit` on each operand.
    pub fn for_each_operand<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match &self.kind {
            ExprKind::Error | ExprKind::Constant(_) | ExprKind::Rebased(..) | ExprKind::Boz(_) => {}
            ExprKind::Variable(_) | ExprKind::Procedure(_) | ExprKind::Null | ExprKind::OwnParameter(_) => {}
            ExprKind::Part(base, step) => {
                visit(base);
                step.for_each_expr(visit);
            }
            ExprKind::Parentheses(x) | ExprKind::Negate(x) | ExprKind::Not(x) | ExprKind::Convert(x) => visit(x),
            ExprKind::Binary(_, left, right) => [&**left, right].into_iter().for_each(visit),
            ExprKind::Conditional(parts) => parts.iter().for_each(visit),
            ExprKind::Call(call) => call.for_each_expr(visit),
            ExprKind::Intrinsic(_, arguments) => arguments.iter().flatten().for_each(visit),
            ExprKind::Array(constructor) => {
                constructor.length.iter().for_each(&mut *visit);
                constructor.items.iter().for_each(|item| item.for_each_expr(visit));
            }
            ExprKind::Structure(components, lengths) => components.iter().flatten().chain(lengths).for_each(visit),
            ExprKind::Let(bindings, body) => bindings.iter().map(|(_, value)| value).chain([&**body]).for_each(visit),
        }
    }

    /// Calls `visit` on this expression and on all inside it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        self.for_each_operand(&mut |operand| operand.walk(visit));
    }

    /// Whether `test` holds for this expression or for any inside it.
    pub fn any(&self, mut test: impl FnMut(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |expr| found = found || test(expr));
        found
    }
}

impl Step {
    pub fn for_each_expr<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match self {
            Step::Component(_) | Step::Real | Step::Imaginary | Step::Parameter(_) => {}
            Step::Substring(first, last) => first.iter().chain(last).for_each(|bound| visit(bound)),
            Step::Coindex(subscripts) => subscripts.iter().for_each(visit),
            Step::Subscripts(subscripts) => subscripts.iter().for_each(|subscript| match subscript {
                Subscript::Index(index) | Subscript::Vector(index) => visit(index),
                Subscript::Triplet { lower, upper, stride } => {
                    lower.iter().chain(upper).chain(stride).for_each(|part| visit(part));
                }
            }),
        }
    }
}

impl Call {
    pub fn for_each_expr<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        if let Callee::Indirect(expr) | Callee::Binding { object: expr, .. } = &self.callee {
            visit(expr);
        }
        self.arguments.iter().for_each(|argument| argument.for_each_expr(visit));
    }
}

impl Argument {
    pub fn for_each_expr<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match self {
            Argument::Absent | Argument::AlternateReturn(_) => {}
            Argument::Expr(expr) | Argument::Value(expr) | Argument::Reference(expr) => visit(expr),
            Argument::Conditional(condition, choices) => {
                visit(condition);
                choices.iter().for_each(|choice| choice.for_each_expr(visit));
            }
        }
    }
}

impl Item {
    pub fn for_each_expr<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match self {
            Item::Expr(expr) => visit(expr),
            Item::Loop(control, items) => {
                control.exprs().for_each(&mut *visit);
                items.iter().for_each(|item| item.for_each_expr(visit));
            }
        }
    }
}

impl IoItem {
    pub fn for_each_expr<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match self {
            IoItem::Expr(expr) => visit(expr),
            IoItem::Loop(control, items) => {
                control.exprs().for_each(&mut *visit);
                items.iter().for_each(|item| item.for_each_expr(visit));
            }
        }
    }
}

impl Control {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        [&self.start, &self.end].into_iter().chain(&self.step)
    }
}

impl Concurrent {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.controls.iter().flat_map(Control::exprs).chain(&self.mask)
    }
}

impl Status {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.stat.iter().chain(&self.message)
    }
}

impl Object {
    /// Calls `visit` on each specification expression.
    pub fn for_each_expr<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        for length in &self.lengths {
            if let Length::Specified(length) = length {
                visit(length);
            }
        }
        for shape in [&self.shape, &self.coshape] {
            let both = |bounds: &'a Bounds| [&bounds.lower, &bounds.upper];
            match shape {
                ArraySpec::Scalar | ArraySpec::Deferred(_) | ArraySpec::AssumedRank => {}
                ArraySpec::Explicit(bounds) => bounds.iter().flat_map(both).for_each(&mut *visit),
                ArraySpec::AssumedSize { leading, last_lower } => {
                    leading.iter().flat_map(both).chain([&**last_lower]).for_each(&mut *visit);
                }
                ArraySpec::AssumedShape(lowers) => lowers.iter().for_each(&mut *visit),
            }
        }
    }
}

impl Assignment {
    pub fn for_each_expr<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match self {
            Assignment::Intrinsic { target, value } => [target, value].into_iter().for_each(visit),
            Assignment::Defined(call) => call.for_each_expr(visit),
            Assignment::Pointer { pointer, bounds, target } => {
                [pointer, target].into_iter().for_each(&mut *visit);
                match bounds {
                    PointerBounds::OfTarget => {}
                    PointerBounds::Lower(lowers) => lowers.iter().for_each(visit),
                    PointerBounds::Remapped(pairs) => pairs.iter().flat_map(|(a, b)| [a, b]).for_each(visit),
                }
            }
            Assignment::Where { mask, then, otherwise } => {
                visit(mask);
                then.iter().chain(otherwise).for_each(|masked| masked.assignment.for_each_expr(visit));
            }
            Assignment::Forall { header, body } => {
                header.exprs().for_each(&mut *visit);
                body.iter().for_each(|masked| masked.assignment.for_each_expr(visit));
            }
        }
    }
}

impl Stmt {
    /// Calls `visit` on the statement's own expressions, and not on those of the blocks inside it.
    pub fn for_each_expr<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match &self.kind {
            StmtKind::Block(..) | StmtKind::Label(_) | StmtKind::Goto(_) => {}
            StmtKind::OpenMp(construct) => construct.exprs().for_each(visit),
            StmtKind::Assign(assignment) => assignment.for_each_expr(visit),
            StmtKind::Call(call) => call.for_each_expr(visit),
            StmtKind::Intrinsic(_, arguments) => arguments.iter().flatten().for_each(visit),
            StmtKind::If(arms, _) => arms.iter().for_each(|(condition, _)| visit(condition)),
            StmtKind::Do(kind, _) => match &**kind {
                Loop::Forever => {}
                Loop::While(condition) => visit(condition),
                Loop::Counted(control) => control.exprs().for_each(visit),
                Loop::Concurrent(header) => header.exprs().for_each(visit),
            },
            StmtKind::Associate(names, _) => names.iter().for_each(|(_, selector)| visit(selector)),
            StmtKind::SelectCase(expr, ..) | StmtKind::SelectType(expr, _) | StmtKind::SelectRank(expr, _) => {
                visit(expr);
            }
            StmtKind::ComputedGoto(expr, _) | StmtKind::AssignedGoto(expr, _) | StmtKind::ArithmeticIf(expr, _) => {
                visit(expr);
            }
            StmtKind::Return(expr) | StmtKind::Pause(expr) => expr.iter().for_each(|expr| visit(expr)),
            StmtKind::Stop(stop) => stop.code.iter().chain(&stop.quiet).for_each(visit),
            StmtKind::Allocate(allocate) => allocate.for_each_expr(visit),
            StmtKind::Deallocate(objects, status) => objects.iter().chain(status.exprs()).for_each(visit),
            StmtKind::Io(io) => {
                if let Unit::External(unit) | Unit::Internal(unit) = &io.unit {
                    visit(unit);
                }
                if let Format::Text(format) | Format::Assigned(format, _) = &io.format {
                    visit(format);
                }
                io.specifiers.iter().for_each(|(_, value)| visit(value));
                io.items.iter().for_each(|item| item.for_each_expr(visit));
            }
            StmtKind::ImageControl(control, status) => {
                match control {
                    ImageControl::Synchronize => {}
                    ImageControl::Post(variable) | ImageControl::Unlock(variable) => visit(variable),
                    ImageControl::Wait(variable, more) | ImageControl::Lock(variable, more) => {
                        [variable].into_iter().chain(more).for_each(|expr| visit(expr));
                    }
                }
                status.exprs().for_each(visit);
            }
        }
    }

    /// Calls `visit` on each variable that the statement names other than in an expression: the index of a loop or of
    /// an implied DO, or a member of a namelist group.
    pub fn for_each_bare_variable(&self, visit: &mut dyn FnMut(VariableId)) {
        fn indices(items: &[IoItem], visit: &mut dyn FnMut(VariableId)) {
            for item in items {
                if let IoItem::Loop(control, items) = item {
                    visit(control.variable);
                    indices(items, visit);
                }
            }
        }
        match &self.kind {
            StmtKind::Do(kind, _) => {
                if let Loop::Counted(control) = &**kind {
                    visit(control.variable);
                }
            }
            StmtKind::Io(io) => {
                indices(&io.items, visit);
                if let Format::Namelist(_, members) = &io.format {
                    members.iter().for_each(|&(_, member)| visit(member));
                }
            }
            _ => {}
        }
    }

    /// Calls `visit` on the call that the statement is, and on each function reference in its own expressions.
    pub fn for_each_call<'a>(&'a self, visit: &mut dyn FnMut(&'a Call)) {
        if let StmtKind::Call(call) = &self.kind {
            visit(call);
        }
        self.for_each_expr(&mut |expr| {
            expr.walk(&mut |part| {
                if let ExprKind::Call(call) = &part.kind {
                    visit(call);
                }
            });
        });
    }

    /// Calls `visit` on each block directly inside the statement.
    pub fn for_each_block<'a>(&'a self, visit: &mut dyn FnMut(&'a Block)) {
        match &self.kind {
            StmtKind::If(arms, otherwise) => arms.iter().map(|(_, block)| block).chain([otherwise]).for_each(visit),
            StmtKind::SelectCase(_, cases, default) => {
                cases.iter().map(|case| &case.block).chain([default]).for_each(visit);
            }
            StmtKind::Do(_, block) | StmtKind::Associate(_, block) | StmtKind::Block(_, block) => visit(block),
            StmtKind::OpenMp(construct) => visit(&construct.block),
            StmtKind::SelectType(_, arms) => arms.iter().for_each(|arm| visit(&arm.block)),
            StmtKind::SelectRank(_, arms) => arms.iter().for_each(|arm| visit(&arm.block)),
            _ => {}
        }
    }

    /// Calls `visit` on each label that the statement itself can jump to.
    pub fn for_each_jump(&self, visit: &mut dyn FnMut(LabelId)) {
        match &self.kind {
            StmtKind::Goto(label) => visit(*label),
            StmtKind::ComputedGoto(_, labels) => labels.iter().copied().for_each(visit),
            StmtKind::AssignedGoto(_, labels) => labels.iter().for_each(|(_, label)| visit(*label)),
            StmtKind::ArithmeticIf(_, labels) => labels.iter().copied().for_each(visit),
            StmtKind::Io(io) => [io.on_error, io.on_end, io.on_end_of_record].into_iter().flatten().for_each(visit),
            StmtKind::Call(call) => call.arguments.iter().for_each(|argument| {
                if let Argument::AlternateReturn(label) = argument {
                    visit(*label);
                }
            }),
            _ => {}
        }
    }
}

impl Allocate {
    fn for_each_expr<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        for allocation in &self.allocations {
            visit(&allocation.object);
            allocation.bounds.iter().flat_map(|(lower, upper)| [lower, upper]).for_each(&mut *visit);
            allocation
                .cobounds
                .iter()
                .flat_map(|(lower, upper)| [lower].into_iter().chain(upper))
                .for_each(&mut *visit);
        }
        match &self.model {
            Model::Declared => {}
            Model::Source(model) | Model::Mold(model) => visit(model),
            Model::Type(spec) => spec.lengths.iter().for_each(|length| {
                if let Length::Specified(length) = length {
                    visit(length);
                }
            }),
        }
        self.status.exprs().for_each(visit);
    }
}

/// Calls `visit` on every statement of `block`, at any depth.
pub fn walk_block<'a>(block: &'a Block, visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.for_each_block(&mut |inner| walk_block(inner, visit));
    }
}
