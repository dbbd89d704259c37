//! The function being worked on, and ways to add code to it.

use abi::entry::{Effect, Entry, Scalar};
use ir::array::{Definition, DefinitionKind, Purpose};
use ir::*;
use source::Span;

use crate::{Options, Remark, RemarkKind};

pub const ALLOCATORS: &[&str] = &["malloc", abi::entry::ARRAY_ALLOCATE.symbol];
pub const FREE: &[&str] = &["free"];

pub struct Context<'a> {
    /// Lacks the body being worked on.
    pub module: &'a mut Module,
    pub body: Body,
    pub options: &'a Options,
    pub remarks: &'a mut Vec<Remark>,
}

/// Contiguous storage that `bufferize` will provide.
#[derive(Clone)]
pub struct Buffer {
    pub array: ArrayId,
    pub object: ObjectId,
    /// In bytes.
    pub strides: Vec<Expr>,
}

impl Buffer {
    pub fn place(&self, indices: impl IntoIterator<Item = Expr>, ty: Ty) -> Place {
        let indices = indices.into_iter().zip(self.strides.iter().cloned());
        let indices = indices.map(|(index, stride)| Index { index, stride }).collect();
        Place { indices, ..Place::new(self.object, Expr::Storage(self.array), ty, Content::Data) }
    }
}

impl Context<'_> {
    pub fn remark(&mut self, span: Span, kind: RemarkKind, message: impl Into<String>) {
        self.remarks.push(Remark { span, kind, message: message.into() });
    }

    /// An object as the user knows it, for a remark.
    pub fn describe(&self, object: ObjectId) -> String {
        self.name_of(object).unwrap_or("the left side".into())
    }

    pub fn name_of(&self, object: ObjectId) -> Option<String> {
        let mut names =
            std::iter::successors(Some(object), |&it| self.body.parent(it)).map(|it| &self.body.objects[it].name);
        names.find(|name| !name.is_empty()).map(|name| format!("`{name}`"))
    }

    /// Hands the function's statements to `change`, which is then free to add values and slots.
    pub fn with_block(&mut self, change: impl FnOnce(&mut Self, &mut Block)) {
        let mut block = std::mem::take(&mut self.body.block);
        change(self, &mut block);
        self.body.block = block;
    }

    /// Puts what `replace` appends in place of each statement, the inner ones first.
    pub fn replace_stmts(&mut self, mut replace: impl FnMut(&mut Self, Stmt, &mut Block)) {
        self.with_block(|cx, block| cx.replace_in(block, &mut replace));
    }

    pub fn replace_in(&mut self, block: &mut Block, replace: &mut impl FnMut(&mut Self, Stmt, &mut Block)) {
        for mut stmt in std::mem::replace(block, Vec::with_capacity(block.len())) {
            stmt.blocks_mut(&mut |inner| self.replace_in(inner, replace));
            replace(self, stmt, block);
        }
    }

    pub fn new_index(&mut self) -> ValueId {
        self.body.values.push(INDEX)
    }

    /// Evaluates `expr` at the end of `out`, and returns an atom.
    pub fn hold(&mut self, expr: Expr, out: &mut Block) -> Expr {
        if expr.is_atom() {
            return expr;
        }
        let value = self.body.values.push(self.body.type_of(&expr));
        out.push(Stmt::Let(value, expr));
        value.into()
    }

    pub fn hold_all(&mut self, exprs: &mut [Expr], out: &mut Block) {
        exprs.iter_mut().for_each(|expr| *expr = self.hold(expr.take(), out));
    }

    pub fn size_of(&self, ty: Ty) -> Expr {
        Expr::size(ty.size(self.module))
    }

    /// Whether it is the compiler's own call of one of these routines.
    pub fn calls(&self, call: &Call, names: &[&str]) -> bool {
        matches!(call.callee, Expr::Function(it) if self.module.functions[it].effect.is_some() && names.contains(&self.module.functions[it].name.as_str()))
    }

    /// The body of what a call calls, if this module has it.
    pub fn callee(&self, call: &Call) -> Option<&Body> {
        if let Expr::Function(it) = call.callee { self.module.functions[it].body.as_ref() } else { None }
    }

    /// Whether a call only gets or frees storage, or ends the program: no variable's value can depend on when it runs.
    pub fn is_heap_or_stop(&self, call: &Call) -> bool {
        let stops =
            matches!(call.callee, Expr::Function(it) if self.module.functions[it].effect == Some(Effect::NoReturn));
        stops || self.calls(call, ALLOCATORS) || self.calls(call, FREE)
    }

    pub fn runtime_function(&mut self, entry: Entry) -> FunctionId {
        let known = self.module.functions.iter().find(|(_, function)| function.name == entry.symbol).map(|(id, _)| id);
        known.unwrap_or_else(|| {
            let (name, effect) = (entry.symbol.into(), Some(entry.effect));
            self.module.functions.push(Function { name, linkage: Linkage::Imported, effect, body: None })
        })
    }

    pub fn call_runtime(&mut self, entry: Entry, arguments: Vec<Argument>, out: &mut Block) -> Expr {
        let function = self.runtime_function(entry);
        debug_assert!(matches!(entry.result, None | Some(Scalar::Ptr)));
        let result = entry.result.map(|_| self.body.values.push(Ty::Ptr));
        out.push(Stmt::Call(Box::new(Call {
            callee: Expr::Function(function),
            arguments,
            result,
            reach: Reach::Runtime,
        })));
        result.map_or(Expr::NULL, Expr::Value)
    }

    /// Defines a buffer at the end of `out`. The caller releases it.
    pub fn new_buffer(&mut self, shape: &[Expr], element_size: Expr, why: (Purpose, Span), out: &mut Block) -> Buffer {
        let names = (self.body.arrays.push(()), self.body.new_object(Origin::Local));
        self.define_buffer(names, shape, element_size, why, out)
    }

    pub fn define_buffer(
        &mut self,
        (array, object): (ArrayId, ObjectId),
        shape: &[Expr],
        element_size: Expr,
        (purpose, span): (Purpose, Span),
        out: &mut Block,
    ) -> Buffer {
        let mut strides: Vec<Expr> = Vec::new();
        for dimension in 0..shape.len() {
            let stride =
                strides.last().map_or(element_size.clone(), |last| last.clone() * shape[dimension - 1].clone());
            strides.push(self.hold(stride, out));
        }
        let kind = DefinitionKind::Buffer { shape: shape.to_vec(), element_size, alignment: 16 };
        out.push(Stmt::Define(array, Box::new(Definition { kind, object, purpose, span })));
        Buffer { array, object, strides }
    }

    /// A copy of `block` that defines nothing that the original does.
    pub fn fresh(&mut self, mut block: Block) -> Block {
        Renamer::default().rename(&mut self.body, PartMut::Block(&mut block));
        block
    }
}

pub fn store(place: Place, value: Expr) -> Stmt {
    Stmt::Store(Box::new(place), value)
}

/// Loops around `body` in array element order: the first index is innermost.
pub fn element_loops(indices: &[ValueId], shape: &[Expr], body: Block, is_independent: bool, span: Span) -> Block {
    let wrap =
        |body, (&index, count): (_, &Expr)| vec![Stmt::counted(index, count.clone(), body, is_independent, span)];
    indices.iter().zip(shape).fold(body, wrap)
}

pub fn values(ids: &[ValueId]) -> Vec<Expr> {
    ids.iter().map(|&id| id.into()).collect()
}

pub fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    conditions.into_iter().fold(Expr::bool(true), Expr::and)
}

/// Zero in a numeric type, or false.
pub fn zero(ty: Ty) -> Expr {
    match ty {
        Ty::Real(kind) => Expr::Real(0, kind),
        Ty::Complex(kind) => Expr::Real(0, kind).binary(Binary::Complex, Expr::Real(0, kind)),
        _ => Expr::Int(0, ty),
    }
}

pub fn remove_releases(block: &mut Block, is_gone: &impl Fn(ArrayId) -> bool) {
    block.retain_mut(|stmt| {
        stmt.blocks_mut(&mut |inner| remove_releases(inner, is_gone));
        !matches!(stmt, Stmt::Release(array) if is_gone(*array))
    });
}
