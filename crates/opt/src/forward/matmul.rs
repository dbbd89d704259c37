//! The call of the runtime's matrix product. An operand that is a section or a transposition is not copied.

use abi::descriptor::{self, Attribute, Category};
use ir::array::{Definition, DefinitionKind};
use ir::*;

use super::{Array, Forwarder, store};
use crate::context::{Buffer, Context};
use crate::inspect::{start_and_steps, viewed_place};

/// A matrix in memory.
struct Matrix {
    object: ObjectId,
    start: Expr,
    strides: Vec<Expr>,
}

impl From<&Buffer> for Matrix {
    fn from(buffer: &Buffer) -> Matrix {
        Matrix { object: buffer.object, start: Expr::Storage(buffer.array), strides: buffer.strides.clone() }
    }
}

impl Forwarder {
    pub(super) fn call_matmul(
        &self,
        cx: &mut Context,
        array: ArrayId,
        definition: Definition,
        out: &mut Block,
    ) -> Array {
        let Definition {
            kind: DefinitionKind::Matmul { left, left_shape, right, right_shape, ty },
            object,
            purpose,
            span,
        } = definition
        else {
            unreachable!("the definition is a MATMUL")
        };
        let mut shape = [left_shape[0].clone(), right_shape[1].clone()];
        cx.hold_all(&mut shape, out);
        let result = cx.define_buffer((array, object), &shape, cx.size_of(ty), (purpose, span), out);
        let mut releases = Vec::new();
        let mut arguments = vec![describe(cx, Matrix::from(&result), &shape, ty, out)];
        for (operand, shape) in [(left, left_shape), (right, right_shape)] {
            let matrix = self.matrix(cx, operand, out, &mut releases);
            arguments.push(Argument { may_be_written: false, ..describe(cx, matrix, &shape, ty, out) });
        }
        cx.call_runtime(abi::entry::MATMUL, arguments, out);
        out.append(&mut releases);
        Array::Stored(result, ty, ty)
    }

    fn matrix(&self, cx: &mut Context, operand: ArrayId, out: &mut Block, releases: &mut Block) -> Matrix {
        let mut definition = match &self.arrays[&operand] {
            Array::Stored(buffer, ..) => return buffer.into(),
            Array::Computed(definition) => (**definition).clone(),
        };
        if let DefinitionKind::Rule { rule, .. } = &definition.kind
            && let Some(place) = viewed_place(rule)
        {
            let (start, strides) = start_and_steps(&place, &rule.indices);
            return Matrix { object: place.object, start, strides };
        }
        let mut renamer = Renamer::default();
        definition.kind.parts_mut(&mut |part| renamer.rename(&mut cx.body, part));
        definition.object = cx.body.new_object(Origin::Local);
        let copy = cx.body.arrays.push(());
        releases.push(Stmt::Release(copy));
        let Array::Stored(buffer, ..) = store::rule(cx, copy, definition, out) else { unreachable!("it is stored") };
        (&buffer).into()
    }
}

/// Builds a descriptor, and returns it as an argument.
fn describe(cx: &mut Context, matrix: Matrix, shape: &[Expr], ty: Ty, out: &mut Block) -> Argument {
    let slot = cx.body.slots.push(Slot { size: descriptor::addendum(shape.len()), alignment: 8 });
    let whole = Place::new(cx.body.new_object(Origin::Local), Expr::Slot(slot), Ty::Ptr, Content::Descriptor);
    let type_code = match ty {
        Ty::Complex(kind) => descriptor::type_code(Category::Complex, kind),
        _ => descriptor::type_code(Category::Real, ty.scalar_size() as u8),
    };
    let mut fields = vec![
        (descriptor::BASE, matrix.start),
        (descriptor::ELEMENT_SIZE, cx.size_of(ty)),
        (descriptor::VERSION_FIELD, Expr::Int(descriptor::VERSION.into(), Ty::Int(4))),
        (descriptor::RANK, Expr::Int(shape.len() as i128, Ty::Int(1))),
        (descriptor::ATTRIBUTE, Expr::Int(Attribute::Other as i128, Ty::Int(1))),
        (descriptor::TYPE_CODE, Expr::Int(type_code.into(), Ty::Int(2))),
    ];
    for (dimension, (extent, stride)) in shape.iter().zip(matrix.strides).enumerate() {
        let triple =
            [(descriptor::LOWER, Expr::ZERO), (descriptor::EXTENT, extent.clone()), (descriptor::STRIDE, stride)];
        fields.extend(triple.map(|(field, value)| (descriptor::dimension(dimension) + field, value)));
    }
    for (offset, value) in fields {
        let field = Place { offset: Expr::size(offset), ty: cx.body.type_of(&value), ..whole.clone() };
        out.push(crate::context::store(field, value));
    }
    Argument { object: Some(matrix.object), ..Argument::new(whole.address()) }
}
