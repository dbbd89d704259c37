//! Walks over expressions and statements. One macro defines the shared and the mutable form of each.

use crate::array::{DefinitionKind, Node, Region, Rule, Store};
use crate::*;

/// An immediate part of a statement.
pub enum Part<'a> {
    Expr(&'a Expr),
    /// A place that the statement itself reads or writes.
    Place(&'a Place),
    Block(&'a Block),
    Defines(&'a ValueId),
}

/// As [`Part`], for changing it.
pub enum PartMut<'a> {
    Expr(&'a mut Expr),
    Place(&'a mut Place),
    Block(&'a mut Block),
    Defines(&'a mut ValueId),
}

macro_rules! walks {
    ($Part:ident $operands:ident $parts:ident $iter:ident $($mut:tt)?) => {
        impl Place {
            /// Visits the expressions that make up the address.
            pub fn $operands<'a>(&'a $($mut)? self, visit: &mut impl FnMut(&'a $($mut)? Expr)) {
                visit(& $($mut)? self.base);
                for Index { index, stride } in self.indices.$iter() {
                    visit(index);
                    visit(stride);
                }
                visit(& $($mut)? self.offset);
            }
        }

        impl Expr {
            /// Visits the immediate operands, which include those of a place.
            pub fn $operands<'a>(&'a $($mut)? self, visit: &mut impl FnMut(&'a $($mut)? Expr)) {
                use Expr::*;
                match self {
                    Int(..) | Real(..) | Value(_) | Slot(_) | Global(_) | Function(_) | Storage(_) => {}
                    Load(place) | Address(place) => place.$operands(visit),
                    Unary(_, operand) | Convert(_, _, operand) => visit(operand),
                    Binary(_, operands) | Compare(_, operands) => operands.$iter().for_each(visit),
                    Select(operands) => operands.$iter().for_each(visit),
                    Math(_, operands) => operands.$iter().for_each(visit),
                }
            }
        }

        impl Rule {
            /// Visits the immediate parts, each definition before its uses.
            pub fn $parts<'a>(&'a $($mut)? self, visit: &mut impl FnMut($Part<'a>)) {
                self.shape.$iter().for_each(|extent| visit($Part::Expr(extent)));
                self.indices.$iter().for_each(|index| visit($Part::Defines(index)));
                visit($Part::Block(& $($mut)? self.body));
                self.results.$iter().for_each(|result| visit($Part::Expr(result)));
            }
        }

        impl Region {
            /// Visits the immediate parts, each definition before its uses.
            pub fn $parts<'a>(&'a $($mut)? self, visit: &mut impl FnMut($Part<'a>)) {
                visit($Part::Block(& $($mut)? self.setup));
                self.rule.$parts(visit);
                visit($Part::Block(& $($mut)? self.cleanup));
            }
        }

        impl Node {
            /// Visits the immediate parts of this node and of those below it, each definition before its uses.
            pub fn $parts<'a>(&'a $($mut)? self, visit: &mut impl FnMut($Part<'a>)) {
                match self {
                    Node::Forall { indices, bounds, body, .. } => {
                        bounds.$parts(visit);
                        indices.$iter().for_each(|index| visit($Part::Defines(index)));
                        body.$iter().for_each(|node| node.$parts(visit));
                    }
                    Node::Mask { mask, then, otherwise, .. } => {
                        mask.$parts(visit);
                        then.$iter().chain(otherwise).for_each(|node| node.$parts(visit));
                    }
                    Node::Assign(assignment) => {
                        assignment.value.$parts(visit);
                        if let Some(reallocation) = & $($mut)? assignment.reallocation {
                            visit($Part::Block(& $($mut)? reallocation.test));
                            visit($Part::Expr(& $($mut)? reallocation.is_needed));
                            visit($Part::Block(& $($mut)? reallocation.allocate));
                            visit($Part::Block(& $($mut)? reallocation.release));
                        }
                        assignment.target.$parts(visit);
                        if let Store::Custom(store) = & $($mut)? assignment.store {
                            store.parameters.$iter().for_each(|parameter| visit($Part::Defines(parameter)));
                            visit($Part::Block(& $($mut)? store.body));
                            if let Some(reference) = & $($mut)? store.reference {
                                visit($Part::Block(& $($mut)? reference.clone));
                                visit($Part::Block(& $($mut)? reference.release));
                            }
                        }
                    }
                }
            }
        }

        impl DefinitionKind {
            /// Visits the immediate parts, each definition before its uses.
            pub fn $parts<'a>(&'a $($mut)? self, visit: &mut impl FnMut($Part<'a>)) {
                match self {
                    DefinitionKind::Rule { rule, .. } => rule.$parts(visit),
                    DefinitionKind::Matmul { left_shape, right_shape, .. } => {
                        left_shape.$iter().chain(right_shape).for_each(|extent| visit($Part::Expr(extent)));
                    }
                    DefinitionKind::Pack { rule, count, .. } => {
                        visit($Part::Expr(count));
                        rule.$parts(visit);
                    }
                    DefinitionKind::Buffer { shape, element_size, .. } => {
                        shape.$iter().chain([element_size]).for_each(|size| visit($Part::Expr(size)));
                    }
                }
            }
        }

        impl Stmt {
            /// Visits the immediate parts, each definition before its uses.
            pub fn $parts<'a>(&'a $($mut)? self, visit: &mut impl FnMut($Part<'a>)) {
                use Stmt::*;
                match self {
                    Source(_) | Label(_) | Goto(_) | Return(None) | Unreachable | Unlikely | Release(_) => {}
                    Let(value, expr) => {
                        visit($Part::Expr(expr));
                        visit($Part::Defines(value));
                    }
                    Store(place, expr) => {
                        visit($Part::Expr(expr));
                        visit($Part::Place(place));
                    }
                    Copy { target, source, bytes } => {
                        visit($Part::Expr(bytes));
                        visit($Part::Place(source));
                        visit($Part::Place(target));
                    }
                    Fill { target, byte, bytes } => {
                        visit($Part::Expr(byte));
                        visit($Part::Expr(bytes));
                        visit($Part::Place(target));
                    }
                    Transfer(expr) | Switch(expr, ..) | Return(Some(expr)) => visit($Part::Expr(expr)),
                    Call(call) => {
                        visit($Part::Expr(& $($mut)? call.callee));
                        for Argument { value, section, .. } in call.arguments.$iter() {
                            visit($Part::Expr(value));
                            section.$iter().for_each(|section| visit($Part::Expr(& $($mut)? section.start)));
                        }
                        call.result.$iter().for_each(|result| visit($Part::Defines(result)));
                    }
                    If(condition, then, otherwise) => {
                        visit($Part::Expr(condition));
                        visit($Part::Block(then));
                        visit($Part::Block(otherwise));
                    }
                    Loop(counted) => {
                        visit($Part::Expr(& $($mut)? counted.count));
                        visit($Part::Defines(& $($mut)? counted.index));
                        visit($Part::Block(& $($mut)? counted.body));
                    }
                    Forever(body) => visit($Part::Block(body)),
                    Define(_, definition) => definition.kind.$parts(visit),
                    Element(value, _, indices) => {
                        indices.$iter().for_each(|index| visit($Part::Expr(index)));
                        visit($Part::Defines(value));
                    }
                    Reduce(reduction) => {
                        visit($Part::Expr(& $($mut)? reduction.initial));
                        reduction.rule.$parts(visit);
                        visit($Part::Defines(& $($mut)? reduction.result));
                    }
                    Assign(node) => node.$parts(visit),
                }
            }
        }
    };
}
walks!(Part operands parts iter);
walks!(PartMut operands_mut parts_mut iter_mut mut);

impl Expr {
    /// Visits this expression, then everything in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.operands(&mut |operand| operand.walk(visit));
    }

    /// Visits everything in this expression, then the expression.
    pub fn rewrite(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        self.operands_mut(&mut |operand| operand.rewrite(visit));
        visit(self);
    }

    /// Whether `test` holds for this expression or anything in it.
    pub fn any(&self, test: &mut impl FnMut(&Expr) -> bool) -> bool {
        let mut found = test(self);
        self.operands(&mut |operand| found = found || operand.any(test));
        found
    }

    /// Moves the expression out, and leaves a constant.
    pub fn take(&mut self) -> Expr {
        std::mem::replace(self, Expr::ZERO)
    }
}

impl<'a> Part<'a> {
    /// Visits every expression in this part, at any depth.
    pub fn walk_exprs(self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Part::Expr(expr) => expr.walk(visit),
            Part::Place(place) => place.operands(&mut |operand| operand.walk(visit)),
            Part::Block(block) => block.iter().for_each(|stmt| stmt.walk_exprs(visit)),
            Part::Defines(_) => {}
        }
    }
}

impl PartMut<'_> {
    /// Visits every expression in this part, at any depth, operands first.
    pub fn rewrite_exprs(self, visit: &mut impl FnMut(&mut Expr)) {
        match self {
            PartMut::Expr(expr) => expr.rewrite(visit),
            PartMut::Place(place) => place.operands_mut(&mut |operand| operand.rewrite(visit)),
            PartMut::Block(block) => block.iter_mut().for_each(|stmt| stmt.rewrite_exprs(visit)),
            PartMut::Defines(_) => {}
        }
    }

    /// Visits every place in this part, at any depth.
    pub fn rewrite_places(self, visit: &mut impl FnMut(&mut Place)) {
        match self {
            PartMut::Expr(Expr::Load(place) | Expr::Address(place)) => PartMut::Place(place).rewrite_places(visit),
            PartMut::Expr(expr) => expr.operands_mut(&mut |operand| PartMut::Expr(operand).rewrite_places(visit)),
            PartMut::Place(place) => {
                place.operands_mut(&mut |operand| PartMut::Expr(operand).rewrite_places(visit));
                visit(place);
            }
            PartMut::Block(block) => {
                block.iter_mut().for_each(|stmt| stmt.parts_mut(&mut |part| part.rewrite_places(visit)));
            }
            PartMut::Defines(_) => {}
        }
    }
}

impl Stmt {
    /// Visits this statement, then every statement in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        self.blocks(&mut |block| walk_block(block, visit));
    }

    /// Visits the blocks directly in this statement.
    pub fn blocks<'a>(&'a self, visit: &mut impl FnMut(&'a Block)) {
        self.parts(&mut |part| {
            if let Part::Block(block) = part {
                visit(block);
            }
        });
    }

    pub fn blocks_mut(&mut self, visit: &mut impl FnMut(&mut Block)) {
        self.parts_mut(&mut |part| {
            if let PartMut::Block(block) = part {
                visit(block);
            }
        });
    }

    /// Whether `test` holds for this statement or any in it.
    pub fn any(&self, test: &mut impl FnMut(&Stmt) -> bool) -> bool {
        let mut found = test(self);
        self.blocks(&mut |block| found = found || any_stmt(block, test));
        found
    }

    pub fn walk_exprs<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.parts(&mut |part| part.walk_exprs(visit));
    }

    pub fn rewrite_exprs(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        self.parts_mut(&mut |part| part.rewrite_exprs(visit));
    }

    /// Visits the labels that this statement itself may jump to.
    pub fn targets(&self, visit: &mut impl FnMut(LabelId)) {
        if let Stmt::Goto(label) | Stmt::Switch(_, _, label) = self {
            visit(*label);
        }
        if let Stmt::Switch(_, cases, _) = self {
            cases.iter().for_each(|case| visit(case.2));
        }
    }

    /// Whether control never goes on to the next statement.
    pub fn is_terminator(&self) -> bool {
        matches!(self, Stmt::Goto(_) | Stmt::Switch(..) | Stmt::Return(_) | Stmt::Unreachable | Stmt::Forever(_))
    }

    pub fn is_array_form(&self) -> bool {
        matches!(self, Stmt::Define(..) | Stmt::Element(..) | Stmt::Release(_) | Stmt::Reduce(_) | Stmt::Assign(_))
    }
}

/// Visits every statement in `block`, at any depth.
pub fn walk_block<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    block.iter().for_each(|stmt| stmt.walk(visit));
}

/// Whether `test` holds for a statement in `block`, at any depth.
pub fn any_stmt(block: &[Stmt], test: &mut impl FnMut(&Stmt) -> bool) -> bool {
    block.iter().any(|stmt| stmt.any(test))
}

pub fn is_unlikely(block: &[Stmt]) -> bool {
    matches!(block.first(), Some(Stmt::Unlikely))
}

pub fn has_label(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Label(_)))
}
