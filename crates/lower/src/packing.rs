//! Copy-in and copy-out, for an array that has to be contiguous and may not be. The copy is shallow.

use abi::{descriptor as field, entry};
use hir::{ArraySpec, Attributes, Object};
use ir::array::Purpose;
use ir::{Argument, Expr, INDEX, Place};

use crate::Lowerer;
use crate::descriptor::{dimension_field, has_explicit_bounds};
use crate::emit::int;
use crate::view::{View, fits_register};

impl<'a> Lowerer<'a> {
    pub fn is_contiguous(&mut self, view: &View<'a>) -> Expr {
        if view.assumed_rank.is_none() || view.is_contiguous {
            return self.hold(view.contiguity());
        }
        let descriptor = self.descriptor_argument(view);
        self.runtime_with(entry::IS_CONTIGUOUS, vec![descriptor]).differs(int(0))
    }

    pub fn element_count(&mut self, view: &View<'a>) -> Expr {
        match &view.assumed_rank {
            Some(descriptor) => self.runtime(entry::SIZE, [descriptor.clone().address()]),
            None => view.count(),
        }
    }

    /// The view itself if it turns out to be contiguous, or else a copy.
    pub fn packed(&mut self, view: View<'a>, is_only_written: bool) -> View<'a> {
        let is_contiguous = self.is_contiguous(&view);
        let has_assumed_size = view.dimensions.last().is_some_and(|last| last.extent == Expr::index(-1));
        if is_contiguous == Expr::bool(true) || has_assumed_size {
            return view;
        }
        let count = self.element_count(&view);
        let count = self.hold(is_contiguous.clone().select(Expr::ZERO, count));
        let buffer = self.buffer(&[count], view.element.size.clone(), self.alignment(view.ty()), Purpose::CopyIn);
        if !is_only_written {
            let copy = self.shaped(buffer.clone(), view.element.clone(), &view.shape());
            self.when(!is_contiguous.clone(), |this| match view.assumed_rank {
                None => this.copy_shallow(&copy, &view),
                Some(_) => {
                    let source = this.descriptor_argument(&view);
                    this.runtime_with(entry::PACK, vec![Argument::new(copy.address()), source]);
                }
            });
        }
        let place = if is_contiguous == Expr::bool(false) {
            buffer
        } else {
            let address = self.hold(is_contiguous.select(view.address(), buffer.address()));
            self.unknown_place(address)
        };
        let mut packed = self.laid_out_like(place, &view);
        if view.assumed_rank.is_some() {
            let descriptor = self.describe(&view, view.element.table.is_some());
            let stride = self.cell(view.element.size.clone());
            self.store(crate::descriptor::field_of(&descriptor, field::BASE, ir::Ty::Ptr), packed.address());
            self.repeat(self.stored_rank(&descriptor), false, |this, dimension| {
                let field = |offset| dimension_field(&descriptor, dimension.clone(), offset);
                this.store(field(field::STRIDE), stride.clone().load());
                this.store(stride.clone(), stride.load() * this.convert(INDEX, field(field::EXTENT).load()));
            });
            packed.assumed_rank = Some(descriptor);
        }
        packed
    }

    /// C may give a strided descriptor for a dummy that has to be contiguous, so the procedure makes its own copy
    /// (F2018 18.3.6). A dummy of explicit shape may be given one of any rank.
    pub fn packed_from_c(
        &mut self,
        descriptor: &Place,
        dummy: &Object,
        length: Option<Expr>,
        data: ir::ObjectId,
    ) -> View<'a> {
        let shape = if has_explicit_bounds(dummy) { ArraySpec::AssumedRank } else { dummy.shape.clone() };
        let strided = Object { shape, attributes: dummy.attributes - Attributes::CONTIGUOUS, ..dummy.clone() };
        let view = self.described(descriptor, &strided, length, data);
        let view = self.pin(view);
        let packed = self.packed(view.clone(), false);
        if !dummy.is_intent_in() {
            let packed = packed.clone();
            self.defer(move |this| this.unpack(&view, &packed));
        }
        packed
    }

    /// Copies back what [`Self::packed`] copied.
    pub fn unpack(&mut self, view: &View<'a>, packed: &View<'a>) {
        if view.place == packed.place {
            return;
        }
        self.when(view.address().differs(packed.address()), |this| match view.assumed_rank {
            None => this.copy_shallow(view, packed),
            Some(_) => {
                let target = this.descriptor_argument(view);
                this.runtime_with(entry::UNPACK, vec![target, Argument::new(packed.address())]);
            }
        });
    }

    /// Copies the bytes of each element, between arrays of one shape that do not overlap.
    pub fn copy_shallow(&mut self, target: &View<'a>, source: &View<'a>) {
        if target.is_contiguous && source.is_contiguous && target.element.size == source.element.size {
            return self.copy_bytes(target.place.clone(), source.place.clone(), target.bytes());
        }
        self.each(&target.shape(), |this, indices| {
            let (to, from) = (this.element_of(target, indices), this.element_of(source, indices));
            if fits_register(target.ty()) {
                this.store(to.place, from.place.load());
            } else {
                this.copy_bytes(to.place, from.place, to.element.size);
            }
        });
    }
}
