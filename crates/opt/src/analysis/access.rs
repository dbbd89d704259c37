//! What some code reads and writes.

use ir::array::{Node, Store};
use ir::*;
use smallvec::SmallVec;

use super::{Atom, Linear, Symbols};
use crate::inspect::target_place;

/// Memory, as far as Fortran's rules tell it apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Touch {
    Class(AliasClass),
    /// An object and the allocations below it.
    Deep(ObjectId),
    /// Whatever a procedure can reach without being passed it.
    Visible,
    /// The state of the runtime, and the world beyond it.
    Outside,
    Everything,
}

impl Touch {
    pub fn of(place: &Place) -> Touch {
        Touch::Class(place.class())
    }

    pub fn object(self) -> Option<ObjectId> {
        match self {
            Touch::Class(AliasClass { object, .. }) | Touch::Deep(object) => Some(object),
            Touch::Visible | Touch::Outside | Touch::Everything => None,
        }
    }

    pub fn meets(self, other: Touch, body: &Body) -> bool {
        use Touch::*;
        match (self, other) {
            (Class(first), Class(second)) => body.classes_may_overlap(first, second),
            (Everything, _) | (_, Everything) | (Visible, Visible) | (Outside, Outside) => true,
            (Outside, _) | (_, Outside) => false,
            (Class(class), Deep(deep)) | (Deep(deep), Class(class)) => body.may_reach(class.object, false, deep, true),
            (Deep(first), Deep(second)) => body.may_reach(first, true, second, true),
            (Visible, Class(AliasClass { object, .. }) | Deep(object))
            | (Class(AliasClass { object, .. }) | Deep(object), Visible) => body.is_visible_to_calls(object),
        }
    }
}

/// How much of the memory at a place is touched.
#[derive(Clone, Copy)]
pub enum Reached<'a> {
    /// Its one value.
    Value(&'a Place),
    Bytes(&'a Place, &'a Expr),
    /// Any element that shares these indices with it.
    Section(&'a Place, Fixed),
    Unknown,
}

/// Visits what `stmt` itself touches, other than by loads in its expressions, with whether it may write there.
pub fn touches<'a>(stmt: &'a Stmt, visit: &mut impl FnMut(Touch, bool, Reached<'a>)) {
    let whole = |place: &Place| Touch::Class(AliasClass { object: place.object, holds: Holds::Anything });
    match stmt {
        Stmt::Store(place, _) => visit(Touch::of(place), true, Reached::Value(place)),
        Stmt::Copy { target, source, bytes } => {
            visit(whole(source), false, Reached::Bytes(source, bytes));
            visit(whole(target), true, Reached::Bytes(target, bytes));
        }
        Stmt::Fill { target, bytes, .. } => visit(whole(target), true, Reached::Bytes(target, bytes)),
        Stmt::Transfer(_) => visit(Touch::Everything, true, Reached::Unknown),
        Stmt::Call(call) => call_touches(call, visit),
        _ => {}
    }
}

/// Visits what the assignments of `node` store to.
pub fn stored_by(node: &Node, visit: &mut impl FnMut(Touch)) {
    match node {
        Node::Forall { body, .. } => body.iter().for_each(|node| stored_by(node, visit)),
        Node::Mask { then, otherwise, .. } => then.iter().chain(otherwise).for_each(|node| stored_by(node, visit)),
        Node::Assign(assignment) => visit(match assignment.store {
            Store::Plain => Touch::of(target_place(assignment)),
            Store::Custom(_) => Touch::Deep(target_place(assignment).object),
        }),
    }
}

/// Visits all that `stmt` may touch, at any depth and in either form, with whether it may write there.
pub fn all_touches(stmt: &Stmt, visit: &mut impl FnMut(Touch, bool)) {
    stmt.walk(&mut |stmt| {
        touches(stmt, &mut |touch, is_write, _| visit(touch, is_write));
        if let Stmt::Assign(node) = stmt {
            stored_by(node, &mut |touch| visit(touch, true));
        }
    });
    stmt.walk_exprs(&mut |expr| match expr {
        Expr::Load(place) => visit(Touch::of(place), false),
        Expr::Address(place) => visit(Touch::Deep(place.object), false),
        _ => {}
    });
}

fn call_touches<'a>(call: &'a Call, visit: &mut impl FnMut(Touch, bool, Reached<'a>)) {
    for argument in &call.arguments {
        let section = argument.section.as_deref().and_then(|section| match &section.start {
            Expr::Address(place) if Some(place.object) == argument.object => {
                Some(Reached::Section(place, section.fixed))
            }
            _ => None,
        });
        let reached = |object| section.filter(|_| Some(object) == argument.object).unwrap_or(Reached::Unknown);
        if let Expr::Address(place) = &argument.value {
            if place.content == Content::Data && !matches!(place.ty, Ty::Record(_)) {
                visit(Touch::of(place), argument.may_be_written, Reached::Value(place));
                continue;
            }
            visit(Touch::Deep(place.object), argument.may_be_written, reached(place.object));
        }
        if let Some(object) = argument.object {
            visit(Touch::Deep(object), argument.may_be_written, reached(object));
        }
    }
    if matches!(call.reach, Reach::ReadsAll | Reach::Anything) {
        // A pure subroutine may store through the pointers in its arguments.
        let may_store = call.arguments.iter().any(|argument| {
            let start = argument.section.as_ref().map_or(&argument.value, |section| &section.start);
            let is_data = matches!(start, Expr::Address(place) if place.content == Content::Data);
            let is_passed = matches!(argument.value, Expr::Address(_)) || argument.object.is_some();
            argument.may_be_written && argument.role == Role::Ordinary && is_passed && !is_data
        });
        visit(Touch::Visible, call.reach == Reach::Anything || may_store, Reached::Unknown);
    }
    if matches!(call.reach, Reach::Runtime | Reach::Anything) {
        visit(Touch::Outside, true, Reached::Unknown);
    }
}

/// A part of one element of an array, or of a scalar.
#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    pub base: Linear,
    pub subscripts: Vec<Linear>,
    pub strides: Vec<Linear>,
    pub offset: Linear,
    pub size: Option<i128>,
}

#[derive(Clone, Debug)]
pub struct Access {
    pub touch: Touch,
    pub is_write: bool,
    /// Set if it stays within one element.
    pub element: Option<Element>,
    /// The same in terms of the whole array, if it is within a section that a procedure was given.
    pub slab: Option<Box<(ObjectId, Element)>>,
    /// The place of that element, if it has indices.
    pub place: Option<Box<Place>>,
    /// The counts of the loops around it, the outermost first, where they are invariant.
    pub counts: SmallVec<[Option<Linear>; 3]>,
    /// The same, where they are instead linear in the indices of the loops further out.
    pub slopes: SmallVec<[Option<Linear>; 3]>,
    /// Which statement of the outermost loop it is in, and how many accesses come before it in the text.
    pub position: usize,
    pub order: usize,
}

impl Access {
    /// Whether, in one iteration of an outermost loop that has no label, it is over before `other` first happens.
    pub fn surely_precedes(&self, other: &Access) -> bool {
        self.order < other.order && (self.position != other.position || other.counts.len() == 1)
    }
}

/// A walk over code that lists its accesses in the order of the text.
pub struct Survey<'a> {
    body: &'a Body,
    symbols: &'a mut Symbols,
    counts: SmallVec<[Option<Linear>; 3]>,
    slopes: SmallVec<[Option<Linear>; 3]>,
    position: usize,
    pub accesses: Vec<Access>,
    /// Control may enter or leave other than at the ends.
    pub has_jumps: bool,
}

impl<'a> Survey<'a> {
    pub fn new(body: &'a Body, symbols: &'a mut Symbols) -> Survey<'a> {
        Survey {
            body,
            symbols,
            counts: SmallVec::new(),
            slopes: SmallVec::new(),
            position: 0,
            accesses: Vec::new(),
            has_jumps: false,
        }
    }

    fn depth(&self) -> u32 {
        self.counts.len() as u32
    }

    /// Everything surveyed from now on is inside this loop, whose body carries nothing through memory.
    pub fn enter_loop(&mut self, index: ValueId, count: &Expr) {
        let count = self.symbols.linear(self.body, count);
        self.symbols.define_index(index, self.depth());
        let count = self.symbols.positive(count);
        self.slopes.push((count.depth() > 0 && count.is_affine()).then(|| count.clone()));
        self.counts.push(Some(count).filter(|count| count.depth() == 0));
    }

    pub fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.stmt(stmt));
    }

    pub fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(value, expr) => {
                self.expr(expr);
                self.symbols.define(self.body, *value, expr, self.depth());
            }
            Stmt::Loop(counted) => self.counted_loop(counted),
            Stmt::Forever(body) => {
                self.counts.push(None);
                self.slopes.push(None);
                self.loop_body(body);
            }
            Stmt::Label(_) => {
                // It may head a loop that is not seen, so nothing after it is fixed by the loops that are.
                self.symbols.note_write(Touch::Everything, self.depth() + 1);
                self.has_jumps = true;
            }
            _ => {
                self.has_jumps |= matches!(stmt, Stmt::Goto(_) | Stmt::Switch(..) | Stmt::Return(_));
                stmt.parts(&mut |part| match part {
                    Part::Expr(expr) => self.expr(expr),
                    Part::Place(place) => self.address(place),
                    Part::Block(block) => self.block(block),
                    Part::Defines(value) => self.symbols.define_opaque(*value, self.depth()),
                });
                touches(stmt, &mut |touch, is_write, reached| {
                    self.record(touch, is_write, reached);
                    // A procedure may read what it has stored.
                    if is_write && matches!(stmt, Stmt::Call(_)) {
                        self.record(touch, false, reached);
                    }
                });
            }
        }
    }

    pub fn counted_loop(&mut self, counted: &Loop) {
        self.expr(&counted.count);
        self.enter_loop(counted.index, &counted.count);
        self.loop_body(&counted.body);
    }

    fn loop_body(&mut self, body: &[Stmt]) {
        let mut written: SmallVec<[Touch; 8]> = SmallVec::new();
        walk_block(body, &mut |stmt| {
            touches(stmt, &mut |touch, is_write, _| {
                if is_write && !written.contains(&touch) {
                    written.push(touch);
                }
            });
        });
        let depth = self.depth();
        written.into_iter().for_each(|touch| self.symbols.note_write(touch, depth));
        for (position, stmt) in body.iter().enumerate() {
            if depth == 1 {
                self.position = position;
            }
            self.stmt(stmt);
        }
        self.counts.pop();
        self.slopes.pop();
        self.symbols.leave_loop(self.depth());
    }

    pub fn expr(&mut self, expr: &Expr) {
        expr.walk(&mut |node| {
            if let Expr::Load(place) = node {
                self.record(Touch::of(place), false, Reached::Value(place));
            }
        });
    }

    /// Lists what finding `place` reads.
    pub fn address(&mut self, place: &Place) {
        if place.content == Content::Volatile {
            self.record(Touch::Outside, true, Reached::Unknown);
        }
        place.operands(&mut |operand| self.expr(operand));
    }

    fn record(&mut self, touch: Touch, is_write: bool, reached: Reached) {
        let mut access = match reached {
            Reached::Value(place) => {
                if place.content == Content::Volatile {
                    self.record(Touch::Outside, true, Reached::Unknown);
                }
                let size = (!matches!(place.ty, Ty::Record(_))).then(|| place.ty.scalar_size().into());
                // A value of another type, as TRANSFER reads it, may span elements.
                self.access(touch, is_write, Some(place).filter(|place| place.content != Content::Bytes), size)
            }
            Reached::Bytes(place, bytes) => {
                let size = bytes.as_int().filter(|_| place.indices.is_empty());
                self.access(touch, is_write, size.map(|_| place), size)
            }
            Reached::Section(..) | Reached::Unknown => self.access(touch, is_write, None, None),
        };
        access.slab = match reached {
            Reached::Section(place, fixed) => self.slab_of(place).or_else(|| self.slab(place, fixed)),
            Reached::Value(place) | Reached::Bytes(place, _) => self.slab_of(place),
            Reached::Unknown => None,
        };
        if is_write {
            self.symbols.note_write(touch, self.depth());
        }
        self.accesses.push(access);
    }

    /// For a place in the dummy of an inlined procedure: the outermost section that it is in.
    fn slab_of(&mut self, place: &Place) -> Option<Box<(ObjectId, Element)>> {
        let mut view = place.object;
        let whole = loop {
            match self.body.objects[view].origin {
                Origin::Part { whole, size: u64::MAX, .. } => break whole,
                Origin::Part { whole, .. } => view = whole,
                _ => return None,
            }
        };
        let Expr::Value(base) = &place.base else { return None };
        let start = self.symbols.place_at(*base)?.clone();
        match start.object {
            object if object == place.object || object == view => self.slab_of(&start),
            object if object == whole => self.slab_of(&start).or_else(|| self.slab(&start, self.body.sections[view])),
            _ => None,
        }
    }

    fn slab(&mut self, start: &Place, fixed: Fixed) -> Option<Box<(ObjectId, Element)>> {
        let mut element = Some(start).filter(|_| fixed != 0).map(|start| self.element(start, None))?;
        for (position, subscript) in element.subscripts.iter_mut().enumerate() {
            if fixed >> position & 1 == 0 {
                *subscript = Atom::UNKNOWN.into();
            }
        }
        Some(Box::new((start.object, element)))
    }

    fn element(&mut self, place: &Place, size: Option<i128>) -> Element {
        let mut linear = |expr| self.symbols.linear(self.body, expr);
        Element {
            base: linear(&place.base),
            subscripts: place.indices.iter().map(|it| linear(&it.index)).collect(),
            strides: place.indices.iter().map(|it| linear(&it.stride)).collect(),
            offset: linear(&place.offset),
            size,
        }
    }

    /// An access here that stays within the element at `place`, if that is given.
    pub fn access(&mut self, touch: Touch, is_write: bool, place: Option<&Place>, size: Option<i128>) -> Access {
        let element = place.map(|place| self.element(place, size));
        let place = place.filter(|place| !place.indices.is_empty()).map(|place| Box::new(place.clone()));
        let (position, order) = (self.position, self.accesses.len());
        Access {
            touch,
            is_write,
            element,
            slab: None,
            place,
            counts: self.counts.clone(),
            slopes: self.slopes.clone(),
            position,
            order,
        }
    }
}

impl Drop for Survey<'_> {
    fn drop(&mut self) {
        self.symbols.leave_loop(0);
    }
}
