//! Inquiries that could not be answered at compile time. None computes the elements of its argument.

use abi::{descriptor as field, entry};
use hir::{ArraySpec, ExprKind, Inquiry, Type};
use ir::array::Purpose;
use ir::{Conversion, Expr, INDEX, Place, Relation, Ty};

use super::{Arguments, Axis};
use crate::Lowerer;
use crate::array::{Array, ravel};
use crate::descriptor::dimension_field;
use crate::emit::{all, int};
use crate::view::{Operand, View, register_ty};

/// What an inquiry says of one dimension, from its lower bound and extent.
fn answer(inquiry: Inquiry, lower: Expr, extent: Expr) -> Expr {
    let lower = extent.clone().equals(Expr::ZERO).select(Expr::ONE, lower);
    match inquiry {
        Inquiry::Lbound => lower,
        Inquiry::Ubound => lower + extent - Expr::ONE,
        _ => extent,
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn inquiry(&mut self, expr: &'a hir::Expr, inquiry: Inquiry, arguments: Arguments<'a>) -> Array<'a> {
        use Inquiry::*;
        let subject = arguments.at(0);
        let value = match inquiry {
            Shape | Lbound | Ubound => return self.bounds_inquiry(expr.ty, inquiry, subject, arguments.get(1)),
            Lcobound | Ucobound | Coshape | ThisImage => {
                return self.cobounds_inquiry(expr.ty, inquiry, subject, arguments.get(1));
            }
            Size => self.size(subject, arguments.get(1)),
            Len => self.subject(subject).element.length(),
            StorageSize => self.element_size(subject) * Expr::index(8),
            SizeOf => self.element_size(subject) * self.size(subject, None),
            Rank => match self.view(subject) {
                View { assumed_rank: Some(descriptor), .. } => self.stored_rank(&descriptor),
                view => Expr::size(view.rank() as u64),
            },
            IsContiguous => {
                let view = self.view(subject);
                if view.has_vector_subscript() { Expr::bool(false) } else { self.is_contiguous(&view) }
            }
            Allocated => self.holder(subject).is_set(),
            Associated if arguments.given().any(|argument| argument.kind == ExprKind::Null) => Expr::bool(false),
            Associated => self.associated(subject, arguments.get(1)),
            Present => self.dummy_presence(subject).expect("it is an optional dummy"),
            SameTypeAs | ExtendsTypeOf => {
                let [table, other] = [subject, arguments.at(1)].map(|argument| {
                    let element = self.subject(argument).element;
                    self.dynamic_type(&element)
                });
                if inquiry == SameTypeAs {
                    table.clone().equals(other).and(table.differs(Expr::NULL))
                } else {
                    self.runtime(entry::EXTENDS_TYPE, [table, other]).differs(int(0))
                }
            }
            Address => return self.address_inquiry(expr.ty, subject),
            CAssociated => {
                let address = self.c_address(subject);
                let same = arguments.get(1).map(|other| {
                    let presence = self.is_present(other);
                    self.choose(
                        presence,
                        Ty::Bool,
                        |this| this.c_address(other).equals(address.clone()),
                        |_| Expr::bool(true),
                    )
                });
                address.differs(Expr::NULL).and(all(same))
            }
            ImageIndex => {
                let cobounds = self.cobounds(subject);
                let subscripts = self.integers(arguments.at(1), cobounds.len());
                let (lowers, extents): (Vec<_>, Vec<_>) = cobounds.into_iter().unzip();
                let offsets: Vec<_> =
                    subscripts.into_iter().zip(lowers).map(|(subscript, lower)| subscript - lower).collect();
                let is_valid = all(offsets.iter().map(|offset| !offset.clone().less(Expr::ZERO)));
                self.convert(INDEX, is_valid.and(ravel(&offsets, &extents).equals(Expr::ZERO)))
            }
        };
        self.scalar_result(expr.ty, value)
    }

    /// `value`, worked out now, as a result of type `ty` and rank 0.
    pub(super) fn scalar_result(&mut self, ty: Type, value: Expr) -> Array<'a> {
        let value = self.hold(self.convert(register_ty(ty), value));
        self.uniform(ty, Vec::new(), value)
    }

    /// An argument whose value is not needed, and which may have none.
    pub(super) fn subject(&mut self, expr: &'a hir::Expr) -> Array<'a> {
        if expr.rank() > 0 && self.is_array_operation(expr) { self.array(expr) } else { self.view(expr).into() }
    }

    fn element_size(&mut self, expr: &'a hir::Expr) -> Expr {
        let element = self.subject(expr).element;
        match (&element.table, element.ty) {
            // An object that is not allocated has its declared type.
            (Some(table), Type::Class(_)) => self.table_field(table, abi::type_table::SIZE, INDEX),
            _ => element.size,
        }
    }

    fn size(&mut self, subject: &'a hir::Expr, dim: Option<&'a hir::Expr>) -> Expr {
        let array =
            if self.is_indirect_variable(subject) { self.data_view(subject).into() } else { self.subject(subject) };
        let total = |this: &mut Self| match array.stored() {
            Some(view) => this.element_count(view),
            None => array.count(),
        };
        let Some(dim) = dim else { return total(self) };
        let presence = self.is_present(dim);
        self.choose(presence, INDEX, |this| this.dimension_inquiry(Inquiry::Size, subject, &array, dim), total)
    }

    fn dimension_inquiry(
        &mut self,
        inquiry: Inquiry,
        subject: &'a hir::Expr,
        array: &Array<'a>,
        dim: &'a hir::Expr,
    ) -> Expr {
        match array.stored().and_then(|view| view.assumed_rank.as_ref()) {
            Some(descriptor) => {
                let dimension = self.held_index(dim) - Expr::ONE;
                let message = "Array reference out of bounds: dimension {} of an array of rank {}";
                self.check_bound(
                    dimension.clone() + Expr::ONE,
                    Relation::LessEqual,
                    self.stored_rank(descriptor),
                    message,
                );
                self.stored_answer(inquiry, subject, descriptor, dimension)
            }
            None => {
                let answers = self.answers(inquiry, subject, array);
                self.axis(Some(dim), array.rank()).pick(&answers)
            }
        }
    }

    fn answers(&mut self, inquiry: Inquiry, subject: &hir::Expr, array: &Array<'a>) -> Vec<Expr> {
        let lowers = crate::reallocate::lower_bounds(subject, array);
        lowers.into_iter().zip(array.shape.clone()).map(|(lower, extent)| answer(inquiry, lower, extent)).collect()
    }

    /// For an assumed rank. Only a pointer or an allocatable has lower bounds of its own.
    fn stored_answer(&mut self, inquiry: Inquiry, subject: &hir::Expr, descriptor: &Place, dimension: Expr) -> Expr {
        let dimension = self.hold(dimension);
        let [lower, extent] =
            [field::LOWER, field::EXTENT].map(|offset| dimension_field(descriptor, dimension.clone(), offset).load());
        let has_own_bounds = self.program.whole_object(subject).is_some_and(hir::Object::is_indirect);
        answer(inquiry, if has_own_bounds { lower } else { Expr::ONE }, extent)
    }

    fn bounds_inquiry(
        &mut self,
        ty: Type,
        inquiry: Inquiry,
        subject: &'a hir::Expr,
        dim: Option<&'a hir::Expr>,
    ) -> Array<'a> {
        let array = self.subject(subject);
        if let Some(dim) = dim {
            let value = self.dimension_inquiry(inquiry, subject, &array, dim);
            return self.scalar_result(ty, value);
        }
        let Some(descriptor) = array.stored().and_then(|view| view.assumed_rank.clone()) else {
            let answers = self.answers(inquiry, subject, &array);
            return self.vector_of(ty, answers);
        };
        let rank = self.hold(self.stored_rank(&descriptor));
        let answers = Array::computed(self.plain_element(ty), vec![rank], move |this, indices| {
            let value = this.stored_answer(inquiry, subject, &descriptor, indices[0].clone());
            Operand::Scalar(this.convert(register_ty(ty), value))
        });
        self.copy_of(&answers, Purpose::Variable).into()
    }

    /// The lower cobound and coextent of each codimension. With one image the last coextent is 1.
    fn cobounds(&mut self, coarray: &'a hir::Expr) -> Vec<(Expr, Expr)> {
        let coshape = self.program.whole_object(coarray).map(|object| (&object.coshape, object.is_indirect()));
        match (coshape, &coarray.kind) {
            (Some((ArraySpec::Deferred(corank), true)), _) => {
                let holder = self.holder(coarray);
                let load = |index, offset| holder.cobound_field(index, offset).load();
                (0..usize::from(*corank)).map(|index| (load(index, field::LOWER), load(index, field::EXTENT))).collect()
            }
            (Some((shape @ (ArraySpec::AssumedSize { .. } | ArraySpec::Explicit(_)), _)), _) => {
                let on_entry = match coarray.kind {
                    ExprKind::Variable(id) => self.function.bindings.get(&id).map(|binding| binding.cobounds.clone()),
                    _ => None,
                };
                let mut bounds =
                    on_entry.filter(|bounds| !bounds.is_empty()).unwrap_or_else(|| self.declared_bounds(shape));
                bounds.last_mut().into_iter().for_each(|(_, extent)| *extent = Expr::ONE);
                bounds
            }
            (_, ExprKind::Part(base, _)) => self.cobounds(base),
            (_, ExprKind::Variable(name)) if self.function.selectors.contains_key(name) => {
                self.cobounds(self.function.selectors[name])
            }
            _ => {
                self.not_implemented("an inquiry about the cobounds of this object");
                vec![(Expr::ONE, Expr::ONE)]
            }
        }
    }

    fn cobounds_inquiry(
        &mut self,
        ty: Type,
        inquiry: Inquiry,
        coarray: &'a hir::Expr,
        dim: Option<&'a hir::Expr>,
    ) -> Array<'a> {
        let answer = |(lower, extent): (Expr, Expr)| match inquiry {
            Inquiry::Ucobound => lower + extent - Expr::ONE,
            Inquiry::Coshape => extent,
            _ => lower,
        };
        let answers: Vec<_> = self.cobounds(coarray).into_iter().map(answer).collect();
        let Some(dim) = dim.filter(|dim| matches!(dim.ty, Type::Integer(_))) else {
            return self.vector_of(ty, answers);
        };
        let axis: Axis = self.axis(Some(dim), answers.len());
        self.scalar_result(ty, axis.pick(&answers))
    }

    /// F2018 16.9.16: a pointer is not associated with a target of zero size.
    fn associated(&mut self, pointer: &'a hir::Expr, target: Option<&'a hir::Expr>) -> Expr {
        let holder = self.holder(pointer);
        let Some(target) = target else { return holder.is_set() };
        let is_absent = !self.is_present(target);
        if pointer.ty == Type::Procedure {
            return holder.is_set().and(is_absent.or(holder.base().equals(self.scalar(target))));
        }
        let (own, other) = (self.open(&holder), self.view(target));
        if own.assumed_rank.is_some() || other.assumed_rank.is_some() {
            let own = self.pin(own);
            let descriptors = vec![self.descriptor_argument(&own), self.descriptor_argument(&other)];
            return self.runtime_with(entry::ASSOCIATED, descriptors).differs(int(0));
        }
        let mut conditions = vec![own.address().equals(other.address())];
        if pointer.ty.is_character() {
            conditions.extend([
                own.element.size.clone().equals(other.element.size.clone()),
                own.length().differs(Expr::ZERO),
            ]);
        }
        for (index, (extent, other_extent)) in own.shape().into_iter().zip(other.shape()).enumerate() {
            conditions.extend([extent.clone().equals(other_extent), extent.clone().differs(Expr::ZERO)]);
            conditions.push(own.stride(index).equals(other.stride(index)).or(extent.equals(Expr::ONE)));
        }
        holder.is_set().and(is_absent.or(all(conditions)))
    }

    /// What a C_PTR or C_FUNPTR holds.
    pub(super) fn c_address(&mut self, pointer: &'a hir::Expr) -> Expr {
        let place = self.view(pointer).place;
        self.hold(Place { ty: Ty::Ptr, ..place }.load())
    }

    fn address_inquiry(&mut self, ty: Type, subject: &'a hir::Expr) -> Array<'a> {
        let address = if subject.ty == Type::Procedure { self.scalar(subject) } else { self.view(subject).address() };
        let address = self.convert_by(Conversion::Bits, INDEX, address);
        let result = self.scalar_temporary(self.plain_element(ty));
        self.store(
            Place { ty: if ty.derived().is_some() { INDEX } else { result.place.ty }, ..result.place.clone() },
            address,
        );
        result.into()
    }
}
