//! What an expression evaluates to: a value in a register, or a view of memory.

use hir::{Type, layout};
use ir::array::Purpose;
use ir::{Content, Expr, Index, Origin, Place, Ty};

use crate::Lowerer;
use crate::array::Array;
use crate::cleanup::Deferred;
use crate::descriptor::Holder;
use crate::emit::{BYTE, all, as_bytes};

#[derive(Clone)]
pub enum Operand<'a> {
    /// A number, a condition, or the address of a procedure.
    Scalar(Expr),
    View(Box<View<'a>>),
    Holder(Box<Holder<'a>>),
}

impl<'a> From<View<'a>> for Operand<'a> {
    fn from(view: View<'a>) -> Self {
        Operand::View(Box::new(view))
    }
}

impl<'a> From<Holder<'a>> for Operand<'a> {
    fn from(holder: Holder<'a>) -> Self {
        Operand::Holder(Box::new(holder))
    }
}

/// What the elements of an object are.
#[derive(Clone)]
pub struct Element {
    pub ty: Type,
    /// In bytes.
    pub size: Expr,
    /// The table of the dynamic type, if the element is polymorphic.
    pub table: Option<Expr>,
}

impl Element {
    /// In characters.
    pub fn length(&self) -> Expr {
        self.size.clone().divide(Expr::size(self.ty.kind().unwrap_or(1).into()))
    }

    pub fn string(ty: Type, length: Expr) -> Element {
        Element { ty, size: length * Expr::size(ty.kind().unwrap_or(1).into()), table: None }
    }
}

/// A scalar or an array in memory. Until it is [pinned](Lowerer::pin), its expressions may read descriptors.
#[derive(Clone)]
pub struct View<'a> {
    /// The first element.
    pub place: Place,
    pub element: Element,
    pub dimensions: Vec<Dimension<'a>>,
    /// Known to be contiguous.
    pub is_contiguous: bool,
    /// The descriptor of an object of assumed rank, which has no `dimensions`.
    pub assumed_rank: Option<Place>,
    /// Set for the whole of a temporary, whose contents can be moved instead of copied.
    pub owner: Option<Owner<'a>>,
}

#[derive(Clone)]
pub struct Owner<'a> {
    pub cleanup: Deferred<'a>,
    /// The cleanup also frees the storage itself, which came from `malloc`.
    pub is_allocation: bool,
    /// The cleanup may call a final procedure, so it cannot be left out.
    pub finalizes: bool,
}

#[derive(Clone)]
pub struct Dimension<'a> {
    pub lower: Expr,
    /// -1 for the last dimension of an assumed-size array.
    pub extent: Expr,
    /// Which index of the place this dimension moves.
    pub position: usize,
    /// How far that index moves for one element, or for one unit of the vector's value.
    pub step: Expr,
    /// A vector subscript.
    pub vector: Option<Box<Array<'a>>>,
}

/// The type of a value in memory; a byte for the types that have no place in a register.
pub fn storage_ty(ty: Type) -> Ty {
    match ty {
        Type::Integer(kind) | Type::Unsigned(kind) | Type::Logical(kind) => Ty::Int(kind),
        Type::Real(kind) => Ty::Real(kind),
        Type::Complex(kind) => Ty::Complex(kind),
        Type::Procedure => Ty::Ptr,
        Type::Character(_) | Type::Derived(_) | Type::Class(_) | Type::Unlimited | Type::Assumed => BYTE,
    }
}

pub fn register_ty(ty: Type) -> Ty {
    if let Type::Logical(_) = ty { Ty::Bool } else { storage_ty(ty) }
}

pub fn fits_register(ty: Type) -> bool {
    ty.is_numeric() || matches!(ty, Type::Unsigned(_) | Type::Logical(_) | Type::Procedure)
}

/// `place`, as one that holds a `ty`.
pub fn typed(place: Place, ty: Type) -> Place {
    let content = match place.content {
        Content::Volatile => Content::Volatile,
        _ if fits_register(ty) => Content::Data,
        _ => Content::Bytes,
    };
    Place { ty: storage_ty(ty), content, ..place }
}

impl<'a> View<'a> {
    pub fn scalar(place: Place, element: Element) -> View<'a> {
        let place = typed(place, element.ty);
        View { place, element, dimensions: Vec::new(), is_contiguous: true, assumed_rank: None, owner: None }
    }

    pub fn ty(&self) -> Type {
        self.element.ty
    }

    pub fn rank(&self) -> usize {
        self.dimensions.len()
    }

    pub fn is_scalar(&self) -> bool {
        self.dimensions.is_empty() && self.assumed_rank.is_none()
    }

    pub fn shape(&self) -> Vec<Expr> {
        self.dimensions.iter().map(|dimension| dimension.extent.clone()).collect()
    }

    pub fn lower_bounds(&self) -> Vec<Expr> {
        self.dimensions.iter().map(|dimension| dimension.lower.clone()).collect()
    }

    pub fn count(&self) -> Expr {
        Expr::product(&self.shape())
    }

    pub fn bytes(&self) -> Expr {
        self.count() * self.element.size.clone()
    }

    pub fn length(&self) -> Expr {
        self.element.length()
    }

    /// That of an array leads to more than the one value that its place holds.
    pub fn address(&self) -> Expr {
        if self.is_scalar() { self.place.clone() } else { as_bytes(self.place.clone()) }.address()
    }

    /// Bytes from one element to the next along a dimension.
    pub fn stride(&self, dimension: usize) -> Expr {
        let dimension = &self.dimensions[dimension];
        self.place.indices[dimension.position].stride.clone() * dimension.step.clone()
    }

    pub fn has_vector_subscript(&self) -> bool {
        self.dimensions.iter().any(|dimension| dimension.vector.is_some())
    }

    pub fn add_dimension(&mut self, lower: Expr, extent: Expr, stride: Expr) {
        let position = self.place.indices.len();
        self.place.indices.push(Index { index: Expr::ZERO, stride });
        self.dimensions.push(Dimension { lower, extent, position, step: Expr::ONE, vector: None });
    }

    /// With every lower bound 1, as an expression has them.
    pub fn rebased(mut self) -> View<'a> {
        self.dimensions.iter_mut().for_each(|dimension| dimension.lower = Expr::ONE);
        self
    }

    /// The same storage, with its elements taken as another type.
    pub fn retyped(self, element: Element) -> View<'a> {
        let is_contiguous = self.is_scalar() || self.is_contiguous && element.size == self.element.size;
        View { place: typed(self.place, element.ty), element, is_contiguous, ..self }
    }

    /// The first element.
    pub fn first(&self) -> View<'a> {
        View::scalar(self.place.clone(), self.element.clone())
    }

    /// Whether the elements follow one another, as a condition.
    pub fn contiguity(&self) -> Expr {
        if self.is_contiguous {
            return Expr::bool(true);
        }
        let mut expected = self.element.size.clone();
        all(self.dimensions.iter().enumerate().map(|(index, dimension)| {
            let matches = self.stride(index).equals(expected.clone());
            expected = expected.clone() * dimension.extent.clone();
            matches.or(dimension.extent.clone().equals(Expr::ONE))
        }))
    }

    /// Calls `visit` on every expression but those of vector subscripts.
    pub fn for_each_expr(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        for place in [&mut self.place].into_iter().chain(&mut self.assumed_rank) {
            for_each_in_place(place, visit);
        }
        [&mut self.element.size].into_iter().chain(&mut self.element.table).for_each(&mut *visit);
        for dimension in &mut self.dimensions {
            [&mut dimension.lower, &mut dimension.extent, &mut dimension.step].into_iter().for_each(&mut *visit);
        }
    }
}

pub fn for_each_in_place(place: &mut Place, visit: &mut dyn FnMut(&mut Expr)) {
    let indices = place.indices.iter_mut().flat_map(|index| [&mut index.index, &mut index.stride]);
    [&mut place.base, &mut place.offset].into_iter().chain(indices).for_each(visit);
}

impl<'a> Lowerer<'a> {
    /// Elements of a type that is neither polymorphic nor character.
    pub fn plain_element(&self, ty: Type) -> Element {
        let ty = ty.declared();
        Element { ty, size: Expr::size(layout::element_size(self.program, ty, 0)), table: None }
    }

    pub fn alignment(&self, ty: Type) -> u64 {
        if ty.is_polymorphic() { 16 } else { layout::alignment(self.program, ty) }
    }

    /// Fixes the view on the storage that it names now.
    pub fn pin(&mut self, mut view: View<'a>) -> View<'a> {
        view.for_each_expr(&mut |expr| self.hold_in_place(expr));
        view
    }

    /// Contiguous elements at `place`, with these lower bounds and extents.
    pub fn laid_out(
        &mut self,
        place: Place,
        element: Element,
        bounds: impl IntoIterator<Item = (Expr, Expr)>,
    ) -> View<'a> {
        let mut stride = element.size.clone();
        let mut view = View::scalar(place, element);
        for (lower, extent) in bounds {
            stride = self.hold(stride);
            view.add_dimension(lower, extent.clone(), stride.clone());
            stride = stride * extent;
        }
        view
    }

    /// Contiguous storage at `place` for a copy of `model`, with its bounds.
    pub fn laid_out_like(&mut self, place: Place, model: &View<'a>) -> View<'a> {
        self.laid_out(place, model.element.clone(), model.lower_bounds().into_iter().zip(model.shape()))
    }

    pub fn shaped(&mut self, place: Place, element: Element, shape: &[Expr]) -> View<'a> {
        self.laid_out(place, element, shape.iter().map(|extent| (Expr::ONE, extent.clone())))
    }

    /// A contiguous object as a vector.
    pub fn flattened(&mut self, view: &View<'a>) -> View<'a> {
        let count = self.hold(view.count());
        self.shaped(view.place.clone(), view.element.clone(), &[count])
    }

    /// Storage with no value, until the end of the current scope.
    pub fn temporary(&mut self, mut element: Element, shape: &[Expr], purpose: Purpose) -> View<'a> {
        self.hold_in_place(&mut element.size);
        let place = self.buffer(shape, element.size.clone(), self.alignment(element.ty), purpose);
        self.shaped(place, element, shape)
    }

    pub fn scalar_temporary(&mut self, element: Element) -> View<'a> {
        self.temporary(element, &[], Purpose::Variable)
    }

    pub fn element_of(&mut self, view: &View<'a>, indices: &[Expr]) -> View<'a> {
        let mut element = view.first();
        for (dimension, index) in view.dimensions.iter().zip(indices) {
            let distance = match &dimension.vector {
                None => index.clone(),
                Some(vector) => {
                    let subscript = self.scalar_at(vector, std::slice::from_ref(index));
                    self.hold(self.convert(ir::INDEX, subscript))
                }
            };
            let first = &mut element.place.indices[dimension.position].index;
            *first = distance * dimension.step.clone() + first.clone();
        }
        element
    }

    /// Runs `body` on each element, in array element order.
    pub fn each_of(&mut self, view: &View<'a>, body: impl FnOnce(&mut Self, View<'a>)) {
        self.each(&view.shape(), |this, indices| {
            let element = this.element_of(view, indices);
            body(this, element);
        });
    }

    pub fn load(&self, view: &View<'a>) -> Expr {
        let value = view.place.clone().load();
        if let Type::Logical(kind) = view.ty() { value.differs(Expr::Int(0, Ty::Int(kind))) } else { value }
    }

    pub fn scalar_of(&mut self, operand: Operand<'a>) -> Expr {
        match operand {
            Operand::Scalar(value) => value,
            Operand::View(view) => self.load(&view),
            Operand::Holder(holder) if holder.object.ty == Type::Procedure => holder.base(),
            Operand::Holder(holder) => {
                let view = self.open(&holder);
                self.load(&view)
            }
        }
    }

    /// The operand in memory, not yet pinned. `ty` is its type.
    pub fn view_of(&mut self, operand: Operand<'a>, ty: Type) -> View<'a> {
        match operand {
            Operand::View(view) => *view,
            Operand::Holder(holder) => self.open(&holder),
            Operand::Scalar(value) => {
                let place = self.function.body.new_scalar(storage_ty(ty));
                self.store(place.clone(), value);
                View::scalar(place, self.plain_element(ty))
            }
        }
    }

    /// The one object with this origin. `holder` tells apart the pointees of different pointers.
    pub fn derived_object(
        &mut self,
        origin: Origin,
        holder: Option<ir::ObjectId>,
        name: impl FnOnce() -> String,
    ) -> ir::ObjectId {
        let objects = &mut self.function.body.objects;
        *self.function.derived_objects.entry((origin, holder)).or_insert_with(|| {
            let is_target = match origin {
                Origin::Part { whole, .. } | Origin::Allocation(whole) => objects[whole].is_target,
                Origin::Pointee | Origin::Unknown => true,
                Origin::Local | Origin::Dummy | Origin::Captured | Origin::Static(_) => false,
            };
            objects.push(ir::Object { name: name(), origin, is_target })
        })
    }

    pub fn object_name(&self, object: ir::ObjectId) -> String {
        self.function.body.objects[object].name.clone()
    }
}
