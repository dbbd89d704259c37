//! Descriptors, and the other storage that holds an address in place of data.

use abi::descriptor::{self as field, Attribute};
use hir::layout::{self, Holding};
use hir::{ArraySpec, Attributes, Type};
use ir::{Argument, Content, Expr, INDEX, Origin, Place, Ty};

use crate::Lowerer;
use crate::emit::{BYTE, displaced};
use crate::view::{Element, Owner, View, for_each_in_place};

/// The storage of a pointer or an allocatable: an address, or a descriptor.
#[derive(Clone)]
pub struct Holder<'a> {
    pub place: Place,
    pub object: &'a hir::Object,
    /// The character length, unless it is deferred or in the descriptor.
    pub length: Option<Expr>,
    /// The length parameters of a derived type, which have values though it is not set. A deferred one is zero here.
    pub parameters: Vec<Expr>,
    /// Set for a function's allocatable result.
    pub owner: Option<Owner<'a>>,
}

/// A field of the descriptor, or other record of the compiler's own, at `place`.
pub fn field_of(place: &Place, offset: u64, ty: Ty) -> Place {
    let content = if place.content == Content::Volatile { Content::Volatile } else { Content::Descriptor };
    Place { ty, content, ..displaced(place.clone(), Expr::size(offset)) }
}

/// A field of a dimension whose number may be known only at run time.
pub fn dimension_field(place: &Place, dimension: Expr, offset: u64) -> Place {
    displaced(field_of(place, field::dimension(0) + offset, INDEX), dimension * Expr::size(field::DIMENSION_SIZE))
}

impl<'a> Holder<'a> {
    pub fn new(place: Place, object: &'a hir::Object, length: Option<Expr>) -> Holder<'a> {
        Holder { place, object, length, parameters: Vec::new(), owner: None }
    }

    pub fn has_descriptor(&self) -> bool {
        layout::holding(self.object) == Holding::Descriptor
    }

    pub fn base_field(&self) -> Place {
        field_of(&self.place, field::BASE, Ty::Ptr)
    }

    pub fn base(&self) -> Expr {
        self.base_field().load()
    }

    /// Whether it is allocated, or associated.
    pub fn is_set(&self) -> Expr {
        self.base().differs(Expr::NULL)
    }

    pub fn attribute(&self) -> Attribute {
        match self.object {
            object if object.is_pointer() => Attribute::Pointer,
            object if object.is_allocatable() => Attribute::Allocatable,
            _ => Attribute::Other,
        }
    }

    /// A field of a codimension, counted from 0.
    pub fn cobound_field(&self, codimension: usize, offset: u64) -> Place {
        let start = layout::descriptor_cobounds(self.object.ty, self.object.rank());
        field_of(&self.place, start + codimension as u64 * field::DIMENSION_SIZE + offset, INDEX)
    }

    pub fn for_each_expr(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        for_each_in_place(&mut self.place, visit);
        self.length.iter_mut().chain(&mut self.parameters).for_each(visit);
    }
}

impl<'a> Lowerer<'a> {
    /// What the holder leads to, not yet pinned.
    pub fn open(&mut self, holder: &Holder<'a>) -> View<'a> {
        let (object, holder_object) = (holder.object, holder.place.object);
        let name = self.object_name(holder_object);
        let data = if object.is_pointer() {
            self.derived_object(Origin::Pointee, Some(holder_object), || name)
        } else {
            self.derived_object(Origin::Allocation(holder_object), None, || name)
        };
        let mut view = self.described(&holder.place, object, holder.length.clone(), data);
        if let (Some(table), true) = (&mut view.element.table, object.is_indirect()) {
            let declared = object.ty.derived().map_or(Expr::NULL, |id| self.type_table(Type::Derived(id)));
            *table = holder.is_set().select(table.clone(), declared);
        }
        View { owner: holder.owner.clone(), ..view }
    }

    /// What the holder leads to now.
    pub fn open_pinned(&mut self, holder: &Holder<'a>) -> View<'a> {
        let view = self.open(holder);
        self.pin(view)
    }

    /// Makes `target` lead where `source` does. They are declared alike.
    pub fn copy_holder(&mut self, target: &Holder<'a>, source: &Holder<'a>) {
        self.copy_bytes(target.place.clone(), source.place.clone(), Expr::size(layout::holder_size(source.object)));
    }

    /// What the address or descriptor at `place` leads to, not yet pinned. `data` is the object of its elements.
    pub fn described(
        &mut self,
        place: &Place,
        object: &hir::Object,
        length: Option<Expr>,
        data: ir::ObjectId,
    ) -> View<'a> {
        let load = |offset, ty| field_of(place, offset, ty).load();
        let is_assumed_rank = object.shape == ArraySpec::AssumedRank;
        // A polymorphic dummy of explicit shape is described as a scalar.
        let has_dimensions =
            object.is_indirect() || !has_explicit_bounds(object) || layout::is_automatic_component(object);
        let rank = if has_dimensions { object.rank() } else { 0 };
        let stored_size = load(field::ELEMENT_SIZE, INDEX);
        let element = match (object.ty, length) {
            (Type::Character(_), Some(length)) => Element::string(object.ty, length),
            (Type::Character(_) | Type::Assumed, _) => Element { ty: object.ty, size: stored_size, table: None },
            (Type::Class(_) | Type::Unlimited, _) => {
                let rank = if is_assumed_rank { self.stored_rank(place) } else { Expr::size(rank as u64) };
                let table = Place { ty: Ty::Ptr, ..dimension_field(place, rank, 0) }.load();
                Element { ty: object.ty, size: stored_size, table: Some(table) }
            }
            (ty, _) => self.plain_element(ty),
        };
        let content = if object.has(Attributes::VOLATILE) { Content::Volatile } else { Content::Bytes };
        let mut view = View::scalar(Place::new(data, load(field::BASE, Ty::Ptr), BYTE, content), element);
        let is_dense =
            object.has(Attributes::ALLOCATABLE | Attributes::CONTIGUOUS) || layout::is_automatic_component(object);
        view.is_contiguous = is_dense || rank == 0 && !is_assumed_rank;
        view.assumed_rank = is_assumed_rank.then(|| place.clone());
        for index in 0..rank {
            let load = |offset| load(field::dimension(index) + offset, INDEX);
            let stride = if is_dense && index == 0 { view.element.size.clone() } else { load(field::STRIDE) };
            let mut extent = field_of(place, field::dimension(index) + field::EXTENT, INDEX);
            if extent.content == Content::Descriptor {
                extent.content = Content::Extent;
            }
            view.add_dimension(load(field::LOWER), extent.load(), stride);
        }
        view
    }

    pub fn stored_rank(&self, descriptor: &Place) -> Expr {
        self.convert(INDEX, field_of(descriptor, field::RANK, BYTE).load())
    }

    pub fn pin_holder(&mut self, mut holder: Holder<'a>) -> Holder<'a> {
        holder.for_each_expr(&mut |expr| self.hold_in_place(expr));
        holder
    }

    /// The word that holds the version, rank, attribute and type code.
    pub fn header(&mut self, element: &Element, rank: Expr, attribute: Attribute) -> Expr {
        let at = |offset: u64| Expr::size(1 << (8 * (offset - field::VERSION_FIELD)));
        let code = match (&element.table, element.ty) {
            (Some(table), Type::Unlimited) => self.table_type_code(table),
            (_, ty) => Expr::index(layout::type_code(self.program, ty).into()),
        };
        code * at(field::TYPE_CODE)
            + rank * at(field::RANK)
            + (Expr::index(field::VERSION.into()) + Expr::index(attribute as i64) * at(field::ATTRIBUTE))
    }

    /// The contents of a descriptor of `view`, by offset. It names the dynamic type if `is_polymorphic`.
    pub fn descriptor_fields(
        &mut self,
        view: &View<'a>,
        attribute: Attribute,
        is_polymorphic: bool,
    ) -> Vec<(u64, Expr)> {
        let header = self.header(&view.element, Expr::size(view.rank() as u64), attribute);
        let mut fields = vec![
            (field::BASE, view.address()),
            (field::ELEMENT_SIZE, view.element.size.clone()),
            (field::VERSION_FIELD, header),
        ];
        for (index, dimension) in view.dimensions.iter().enumerate() {
            let start = field::dimension(index);
            fields.push((start + field::LOWER, dimension.lower.clone()));
            fields.push((start + field::EXTENT, dimension.extent.clone()));
            fields.push((start + field::STRIDE, view.stride(index)));
        }
        if is_polymorphic {
            fields.push((field::addendum(view.rank()), self.dynamic_type(&view.element)));
        }
        fields
    }

    /// Writes a descriptor of a pinned view.
    pub fn write_descriptor(&mut self, place: &Place, view: &View<'a>, attribute: Attribute, is_polymorphic: bool) {
        let Some(source) = &view.assumed_rank else {
            for (offset, value) in self.descriptor_fields(view, attribute, is_polymorphic) {
                self.store(field_of(place, offset, self.type_of(&value)), value);
            }
            if is_polymorphic && self.options.describes_variables && view.ty() != Type::Assumed {
                let identity = self.dynamic_identity(&view.element);
                self.store(field_of(place, field::VERSION_FIELD, crate::emit::INT), identity);
            }
            return;
        };
        let rank = self.hold(self.stored_rank(source));
        let bytes = Expr::size(field::dimension(0)) + rank.clone() * Expr::size(field::DIMENSION_SIZE);
        self.copy_bytes(place.clone(), source.clone(), bytes);
        let header = if view.ty() == Type::Assumed {
            (field_of(place, field::ATTRIBUTE, BYTE), Expr::Int(attribute as i128, BYTE))
        } else {
            self.store(field_of(place, field::ELEMENT_SIZE, INDEX), view.element.size.clone());
            (field_of(place, field::VERSION_FIELD, INDEX), self.header(&view.element, rank.clone(), attribute))
        };
        self.store(header.0, header.1);
        if is_polymorphic {
            let table = self.dynamic_type(&view.element);
            self.store(Place { ty: Ty::Ptr, ..dimension_field(place, rank, 0) }, table);
        }
    }

    /// A new descriptor of a pinned view that has no vector subscript.
    pub fn describe(&mut self, view: &View<'a>, is_polymorphic: bool) -> Place {
        let rank = if view.assumed_rank.is_some() { field::MAX_RANK } else { view.rank() };
        let place = self.slot(field::addendum(rank) + if is_polymorphic { 8 } else { 0 }, 8);
        self.write_descriptor(&place, view, Attribute::Other, is_polymorphic);
        place
    }

    /// The address of a new descriptor, as an argument through which the callee reaches the view.
    pub fn descriptor_argument(&mut self, view: &View<'a>) -> Argument {
        let descriptor = self.describe(view, view.element.table.is_some());
        Argument { object: Some(view.place.object), ..Argument::new(descriptor.address()) }
    }

    /// Makes the holder lead to a pinned view, with the view's bounds.
    pub fn associate(&mut self, holder: &Holder<'a>, view: &View<'a>) {
        if !holder.has_descriptor() {
            return self.store(holder.base_field(), view.address());
        }
        let is_polymorphic = holder.object.ty.is_polymorphic();
        let narrowed = (!is_polymorphic && view.element.table.is_some() && holder.object.ty.derived().is_some())
            .then(|| view.clone().retyped(self.plain_element(holder.object.ty)));
        self.write_descriptor(&holder.place, narrowed.as_ref().unwrap_or(view), holder.attribute(), is_polymorphic);
    }

    pub fn nullify(&mut self, holder: &Holder<'a>) {
        self.store(holder.base_field(), Expr::NULL);
        if holder.object.ty.is_polymorphic() && self.options.describes_variables {
            self.store(
                field_of(&holder.place, field::VERSION_FIELD, crate::emit::INT),
                Expr::index(field::VERSION.into()),
            );
        }
    }

    /// Gives a new holder its first state: unallocated, or disassociated.
    pub fn clear(&mut self, holder: &Holder<'a>) {
        if holder.has_descriptor() {
            self.fill_bytes(holder.place.clone(), 0, Expr::size(layout::descriptor_size(holder.object)));
        } else {
            self.nullify(holder);
        }
    }

    /// Fills in what a descriptor that was never set leaves zero, for a callee that does not know the declaration.
    pub fn complete_header(&mut self, holder: &Holder<'a>) {
        if holder.object.shape == ArraySpec::AssumedRank {
            return;
        }
        self.when(!holder.is_set(), |this| {
            let element = match (holder.object.ty, holder.length.clone()) {
                (ty @ Type::Character(_), length) => Element::string(ty, length.unwrap_or(Expr::ZERO)),
                (ty, _) => this.plain_element(ty),
            };
            let header = this.header(&element, Expr::size(holder.object.rank() as u64), holder.attribute());
            this.store(field_of(&holder.place, field::ELEMENT_SIZE, INDEX), element.size);
            this.store(field_of(&holder.place, field::VERSION_FIELD, INDEX), header);
        });
    }

    /// A holder of the compiler's own, which is not set.
    pub fn new_holder(&mut self, object: &'a hir::Object, length: Option<Expr>) -> Holder<'a> {
        let holder = Holder::new(self.slot(layout::holder_size(object), 8), object, length);
        self.clear(&holder);
        holder
    }

    /// The declaration of a pointer or allocatable of this type and rank, with any length deferred.
    pub fn indirect_object(&self, ty: Type, rank: usize, attributes: Attributes) -> &'a hir::Object {
        let shape = if rank == 0 { ArraySpec::Scalar } else { ArraySpec::Deferred(rank as u8) };
        let lengths = if ty.is_character() { vec![hir::Length::Deferred] } else { Vec::new() };
        self.objects.alloc(hir::Object { shape, lengths, attributes, ..hir::Object::scalar(ty) })
    }
}

pub fn has_explicit_bounds(object: &hir::Object) -> bool {
    matches!(object.shape, ArraySpec::Explicit(_) | ArraySpec::AssumedSize { .. })
}
