//! The loops, conditions and computations around the innermost statement of a run.

use ir::array::Rule;
use ir::*;
use source::Span;

use crate::analysis::Survey;
use crate::context::Context;
use crate::inspect::{Definitions, defined_values, has_load, uses_any};

/// Whose code a frame holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Control,
    Value,
    Target,
}

#[derive(Clone)]
pub enum Frame {
    Loop(LoopFrame),
    /// Code before and after what is inside.
    Scope {
        owner: Owner,
        enter: Block,
        leave: Block,
    },
    Guard(Expr),
}

#[derive(Clone)]
pub struct LoopFrame {
    pub index: ValueId,
    /// An atom.
    pub count: Expr,
    pub is_reversed: bool,
    pub is_independent: bool,
}

/// What the enclosing FORALL and WHERE nodes contribute to each run below them.
#[derive(Clone, Default)]
pub struct Surroundings {
    /// Outside the loops over elements.
    pub outer: Vec<Frame>,
    /// Under a WHERE: the indices of the element, and the shape if it is known before all loops.
    pub elements: Option<(Vec<ValueId>, Option<Vec<Expr>>)>,
    /// Inside the loops over elements.
    pub inner: Vec<Frame>,
    /// The runtime's stacks that these frames replay, each of which is rewound before a run.
    pub stacks: Vec<Expr>,
}

impl Frame {
    pub fn counted(index: ValueId, count: Expr) -> Frame {
        Frame::Loop(LoopFrame { index, count, is_reversed: false, is_independent: false })
    }

    pub fn scope(owner: Owner, enter: Block, leave: Block) -> Frame {
        Frame::Scope { owner, enter, leave }
    }

    pub fn binding(value: ValueId, expr: Expr) -> Frame {
        Frame::scope(Owner::Control, vec![Stmt::Let(value, expr)], Vec::new())
    }

    /// The body of `rule`, at `indices`.
    pub fn element(owner: Owner, rule: &Rule, indices: &[ValueId]) -> Frame {
        let bindings = rule.indices.iter().zip(indices).map(|(&formal, &index)| Stmt::Let(formal, index.into()));
        Frame::scope(owner, bindings.chain(rule.body.iter().cloned()).collect(), Vec::new())
    }

    pub fn as_loop(&self) -> Option<&LoopFrame> {
        if let Frame::Loop(frame) = self { Some(frame) } else { None }
    }

    pub fn owner(&self) -> Owner {
        if let Frame::Scope { owner, .. } = self { *owner } else { Owner::Control }
    }

    pub fn survey(&self, survey: &mut Survey) {
        match self {
            Frame::Loop(frame) => survey.enter_loop(frame.index, &frame.count),
            Frame::Scope { enter, .. } => survey.block(enter),
            Frame::Guard(condition) => survey.expr(condition),
        }
    }
}

pub fn loops(frames: &[Frame]) -> impl DoubleEndedIterator<Item = &LoopFrame> {
    frames.iter().filter_map(Frame::as_loop)
}

pub fn loops_mut(frames: &mut [Frame]) -> impl Iterator<Item = &mut LoopFrame> {
    frames.iter_mut().filter_map(|frame| if let Frame::Loop(frame) = frame { Some(frame) } else { None })
}

/// The position of the loop at `level`, or the end if there is none.
pub fn position_of_loop(frames: &[Frame], level: usize) -> usize {
    (0..frames.len()).filter(|&position| frames[position].as_loop().is_some()).nth(level).unwrap_or(frames.len())
}

/// The values that `frames` define.
pub fn own_values(frames: &[Frame]) -> Vec<ValueId> {
    let mut values = Vec::new();
    for frame in frames {
        match frame {
            Frame::Loop(frame) => values.push(frame.index),
            Frame::Scope { enter, .. } => defined_values(Part::Block(enter), &mut |value| values.push(value)),
            Frame::Guard(_) => {}
        }
    }
    values
}

fn definitions(frames: &[Frame]) -> Definitions<'_> {
    let mut definitions = Definitions::default();
    for frame in frames {
        if let Frame::Scope { enter, .. } = frame {
            definitions.add(enter);
        }
    }
    definitions
}

/// `expr` in terms of the indices of the loops, and of what is known before all frames.
pub fn closed_form(frames: &[Frame], expr: &Expr) -> Option<Expr> {
    let mut others = own_values(frames);
    others.retain(|&value| loops(frames).all(|frame| frame.index != value));
    definitions(frames).expand(expr).filter(|expr| !has_load(expr) && !uses_any(expr, &others))
}

/// Whether the counts of all loops are known before any of `frames`.
pub fn is_rectangular(frames: &[Frame]) -> bool {
    let own = own_values(frames);
    loops(frames).all(|frame| !uses_any(&frame.count, &own))
}

/// `inside`, within `frames`. The result defines the values that the frames do, so it is for [`Context::fresh`].
pub fn wrap(cx: &mut Context, frames: &[Frame], inside: Block, span: Span) -> Block {
    frames.iter().rev().fold(inside, |mut inside, frame| match frame {
        Frame::Scope { enter, leave, .. } => enter.iter().cloned().chain(inside).chain(leave.iter().cloned()).collect(),
        Frame::Guard(condition) => vec![Stmt::If(condition.clone(), inside, Vec::new())],
        Frame::Loop(frame) => {
            let mut index = frame.index;
            if frame.is_reversed {
                index = cx.new_index();
                inside.insert(0, Stmt::Let(frame.index, frame.count.clone() - Expr::ONE - index.into()));
            }
            vec![Stmt::counted(index, frame.count.clone(), inside, frame.is_independent, span)]
        }
    })
}

/// As [`wrap`], with fresh values.
pub fn instantiate(cx: &mut Context, frames: &[Frame], inside: Block, span: Span) -> Block {
    let block = wrap(cx, frames, inside, span);
    cx.fresh(block)
}
