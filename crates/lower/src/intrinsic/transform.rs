//! The functions that rearrange an array. Most are maps from the result's indices to the source's.

use hir::Type;
use ir::array::{DefinitionKind, Purpose};
use ir::{Binary, Expr, INDEX, Relation};

use super::reduce::Line;
use super::{Arguments, Axis};
use crate::Lowerer;
use crate::array::{Array, Source, logical_kind, ravel};
use crate::real::number;
use crate::view::{Element, Operand, View, fits_register, register_ty};

impl<'a> Lowerer<'a> {
    pub(super) fn transpose(&mut self, arguments: Arguments<'a>) -> Array<'a> {
        let matrix = self.array(arguments.at(0));
        let shape = matrix.shape.iter().rev().cloned().collect();
        matrix.mapped(shape, |_, indices| indices.iter().rev().cloned().collect())
    }

    pub(super) fn spread(&mut self, arguments: Arguments<'a>) -> Array<'a> {
        let source = self.array(arguments.at(0));
        let source = self.shared(source, Purpose::Intrinsic("SPREAD"));
        let axis = self.axis(arguments.get(1), source.rank() + 1);
        let copies = self.index(arguments.at(2)).max(Expr::ZERO);
        let copies = self.hold(copies);
        let shape = self.hold_all(axis.insert(&source.shape, &copies));
        source.mapped(shape, move |_, indices| axis.remove(indices))
    }

    /// SHIFT= as an index, changed by `adjust`: once if it is a scalar, and otherwise for each line.
    fn shifts(
        &mut self,
        role: &str,
        argument: &'a hir::Expr,
        lines: &[Expr],
        adjust: impl Fn(&mut Self, Expr) -> Expr + 'a,
    ) -> Array<'a> {
        let shift = self.array(argument);
        self.check_role_shape(role, argument, &shift.shape, lines);
        let shifts =
            Array::computed(self.plain_element(Type::Integer(8)), shift.shape.clone(), move |this, indices| {
                let amount = this.scalar_at(&shift, indices);
                let amount = this.hold(this.convert(INDEX, amount));
                Operand::Scalar(adjust(this, amount))
            });
        if shifts.rank() > 0 {
            return self.shared(shifts, Purpose::Intrinsic("SHIFT"));
        }
        let amount = self.scalar_at(&shifts, &[]);
        self.scalar_result(Type::Integer(8), amount)
    }

    pub(super) fn cshift(&mut self, arguments: Arguments<'a>) -> Array<'a> {
        let source = self.array(arguments.at(0));
        let axis = self.axis(arguments.get(2), source.rank());
        let length = self.hold(axis.pick(&source.shape));
        let period = self.hold(length.clone().max(Expr::ONE));
        let shifts = self.shifts(
            "SHIFT argument of CSHIFT",
            arguments.at(1),
            &axis.remove(&source.shape),
            move |this, amount| {
                let rest = this.hold(amount.binary(Binary::Remainder, period.clone()));
                rest.clone().less(Expr::ZERO).select(rest.clone() + period.clone(), rest)
            },
        );
        source.clone().mapped(source.shape, move |this, indices| {
            let shift = this.scalar_at(&shifts, &axis.remove(indices));
            let index = this.hold((axis.pick(indices) + shift).binary(Binary::Wrap, length.clone()));
            axis.replace(indices, &index)
        })
    }

    pub(super) fn eoshift(&mut self, arguments: Arguments<'a>) -> Array<'a> {
        let source = self.array(arguments.at(0));
        let (ty, axis) = (source.ty(), self.axis(arguments.get(3), source.rank()));
        let (length, shifts) = (
            self.hold(axis.pick(&source.shape)),
            self.shifts("SHIFT argument of EOSHIFT", arguments.at(1), &axis.remove(&source.shape), |_, amount| amount),
        );
        let boundary = arguments.get(2).map(|boundary| {
            let (boundary, presence) = self.optional_array(boundary);
            (self.shared(boundary, Purpose::Intrinsic("EOSHIFT")), presence)
        });
        Array::computed(source.element.clone(), source.shape.clone(), move |this, indices| {
            let others = this.hold_all(axis.remove(indices));
            let index = axis.pick(indices) + this.scalar_at(&shifts, &others);
            let index = this.hold(index);
            let is_inside =
                index.clone().compare(Relation::GreaterEqual, Expr::ZERO).and(index.clone().less(length.clone()));
            let shifted = this.hold_all(axis.replace(indices, &index));
            let has_boundary = boundary.as_ref().map_or(Expr::bool(false), |(_, presence)| presence.clone());
            let edge = |this: &mut Self| this.at(&boundary.as_ref().expect("it is present").0, &others);
            if fits_register(ty) {
                let register = register_ty(ty);
                let given = |this: &mut Self| {
                    let edge = edge(this);
                    this.scalar_of(edge)
                };
                let outside = |this: &mut Self| this.choose(has_boundary, register, given, |_| number(0, register));
                return Operand::Scalar(this.choose(
                    is_inside,
                    register,
                    |this| this.scalar_at(&source, &shifted),
                    outside,
                ));
            }
            this.one_of(
                &source.element,
                is_inside,
                |this| this.at(&source, &shifted),
                |this| {
                    let blank = |this: &mut Self| {
                        let blank = this.scalar_temporary(source.element.clone());
                        this.when(Expr::bool(ty.is_character()), |this| {
                            this.fill_blanks(blank.place.clone(), ty, blank.bytes())
                        });
                        blank.into()
                    };
                    this.one_of(&source.element, has_boundary, edge, blank)
                },
            )
        })
    }

    /// One of two elements, of which only the chosen one is evaluated.
    pub(super) fn one_of(
        &mut self,
        element: &Element,
        condition: Expr,
        yes: impl FnOnce(&mut Self) -> Operand<'a>,
        no: impl FnOnce(&mut Self) -> Operand<'a>,
    ) -> Operand<'a> {
        let result = self.scalar_temporary(element.clone());
        let keep = |this: &mut Self, operand| this.initialize_element(&result, operand, element.ty);
        self.either(
            condition,
            |this| {
                let operand = yes(this);
                keep(this, operand);
            },
            |this| {
                let operand = no(this);
                keep(this, operand);
            },
        );
        self.owning(result).into()
    }

    pub(super) fn pack(&mut self, arguments: Arguments<'a>) -> Array<'a> {
        let purpose = Purpose::Intrinsic("PACK");
        let (source, mask) = (self.array(arguments.at(0)), self.array(arguments.at(1)));
        self.check_shape(arguments.at(1), &mask.shape, &source.shape);
        let mask = self.shared(mask, purpose);
        let count = self.combine(&Line::whole(&source.shape), Binary::Add, Expr::ZERO, |this, indices| {
            let is_selected = this.scalar_at(&mask, indices);
            this.convert(INDEX, is_selected)
        });
        let vector = arguments.get(2).map(|vector| self.optional_array(vector));
        if vector.is_none() && fits_register(source.ty()) {
            let rule = self.rule(&source.shape, |this, indices| {
                let is_selected = this.scalar_at(&mask, indices);
                let is_selected = this.hold(is_selected);
                let value = |this: &mut Self| this.scalar_at(&source, indices);
                let ty = register_ty(source.ty());
                let value = if source.stored().is_some() {
                    value(this)
                } else {
                    this.choose(is_selected.clone(), ty, value, |_| number(0, ty))
                };
                vec![value, is_selected]
            });
            let kind = DefinitionKind::Pack { rule, count: count.clone(), logical_kind: logical_kind(source.ty()) };
            let (id, object) = self.define_array(kind, purpose);
            return Array { element: source.element, shape: vec![count], source: Source::Defined(id, object) };
        }
        let size = vector.as_ref().map_or(count.clone(), |(vector, presence)| {
            presence.clone().select(vector.shape[0].clone(), count.clone())
        });
        let size = self.hold(size.max(count.clone()));
        let (result, next) =
            (self.temporary(source.element.clone(), std::slice::from_ref(&size), purpose), self.cell(Expr::ZERO));
        let append = |this: &mut Self, value| {
            let position = this.advance(&next, Expr::ONE);
            let element = this.element_of(&result, &[position]);
            this.initialize_element(&element, value, source.ty());
        };
        self.each_selected(&Line::whole(&source.shape), &mask, |this, indices, _| {
            let value = this.at(&source, indices);
            append(this, value);
        });
        if let Some((vector, _)) = &vector {
            self.repeat(size - count.clone(), false, |this, index| {
                let index = this.hold(index + count);
                let value = this.at(vector, &[index]);
                append(this, value);
            });
        }
        self.owning(result).into()
    }

    pub(super) fn unpack_intrinsic(&mut self, arguments: Arguments<'a>) -> Array<'a> {
        let [vector, mask, field] = [0, 1, 2].map(|index| self.array(arguments.at(index)));
        self.check_role_shape("FIELD of UNPACK", arguments.at(2), &field.shape, &mask.shape);
        let (result, next) =
            (self.temporary(vector.element.clone(), &mask.shape, Purpose::Intrinsic("UNPACK")), self.cell(Expr::ZERO));
        self.each(&mask.shape, |this, indices| {
            let (element, is_selected) = (this.element_of(&result, indices), this.scalar_at(&mask, indices));
            let take = |this: &mut Self, source: &Array<'a>, indices: &[Expr]| {
                let value = this.at(source, indices);
                this.initialize_element(&element, value, source.ty());
            };
            let take_next = |this: &mut Self| {
                let position = this.advance(&next, Expr::ONE);
                let message = "Incorrect size of VECTOR in UNPACK intrinsic: should be more than {}, is {}";
                this.check_bound(position.clone(), Relation::Less, vector.count(), message);
                take(this, &vector, &[position]);
            };
            this.either(is_selected, take_next, |this| take(this, &field, indices));
        });
        self.owning(result).into()
    }

    /// The elements of a vector of integers whose size is constant, as indices.
    pub(super) fn integers(&mut self, vector: &'a hir::Expr, count: usize) -> Vec<Expr> {
        if let Some(hir::Value::Array(values)) = vector.as_constant() {
            let index = |value: &hir::Value| {
                if let hir::Value::Integer(value) = value { Some(Expr::Int(*value, INDEX)) } else { None }
            };
            return values.iter().filter_map(index).collect();
        }
        let vector = self.array(vector);
        (0..count).map(|index| self.integer_at(&vector, index)).collect()
    }

    /// As [`Self::integers`], with `default` giving each element if the vector is left out or turns out to be absent.
    pub(super) fn optional_integers(
        &mut self,
        vector: Option<&'a hir::Expr>,
        count: usize,
        default: fn(usize) -> Expr,
    ) -> Vec<Expr> {
        match vector {
            Some(vector) if self.may_be_absent(vector) => {
                let (vector, presence) = self.optional_array(vector);
                let given = |this: &mut Self, index| this.integer_at(&vector, index);
                (0..count)
                    .map(|index| self.choose(presence.clone(), INDEX, |this| given(this, index), |_| default(index)))
                    .collect()
            }
            Some(vector) => self.integers(vector, count),
            None => (0..count).map(default).collect(),
        }
    }

    fn integer_at(&mut self, vector: &Array<'a>, index: usize) -> Expr {
        let value = self.scalar_at(vector, &[Expr::size(index as u64)]);
        self.hold(self.convert(INDEX, value))
    }

    /// The array as a vector, in array element order.
    fn in_sequence(&mut self, array: Array<'a>) -> Array<'a> {
        match array.stored() {
            _ if array.rank() == 1 => array,
            Some(view) if view.is_contiguous => self.flattened(view).into(),
            _ => {
                let (count, shape) = (self.hold(array.count()), array.shape.clone());
                array.mapped(vec![count], move |this, indices| this.unravel(indices[0].clone(), &shape))
            }
        }
    }

    pub(super) fn reshape(&mut self, expr: &'a hir::Expr, arguments: Arguments<'a>) -> Array<'a> {
        let (source, rank) = (self.array(arguments.at(0)), expr.rank());
        let shape = self.integers(arguments.at(1), rank).into_iter().map(|extent| extent.max(Expr::ZERO)).collect();
        let shape = self.hold_all(shape);
        let (source, pad) = (self.in_sequence(source), arguments.get(2).map(|pad| self.optional_array(pad).0));
        let pad = pad.map(|pad| {
            let pad = self.shared(pad, Purpose::Intrinsic("RESHAPE"));
            self.in_sequence(pad)
        });
        let order = self.optional_integers(arguments.get(3), rank, |index| Expr::size(index as u64 + 1));
        for (index, number) in order.iter().enumerate() {
            let is_outside = !(number.clone() - Expr::ONE).compare(Relation::UnsignedLess, Expr::size(rank as u64));
            let is_repeated =
                crate::emit::any(order[..index].iter().map(|earlier| earlier.clone().equals(number.clone())));
            let number = std::slice::from_ref(number);
            self.fatal_if(is_outside, "Value {} out of range in ORDER argument to RESHAPE intrinsic", number);
            self.fatal_if(is_repeated, "Duplicate value {} in ORDER argument to RESHAPE intrinsic", number);
        }
        if pad.is_none() {
            let message = "Incorrect size in SOURCE argument to RESHAPE intrinsic: is {}, should be {}";
            self.check_bound(source.count(), Relation::GreaterEqual, Expr::product(&shape), message);
        }
        let axes: Vec<_> = order.into_iter().map(|number| Axis(self.hold(number - Expr::ONE))).collect();
        let permuted = move |values: &[Expr]| axes.iter().map(|axis| axis.pick(values)).collect::<Vec<_>>();
        let extents = self.hold_all(permuted(&shape));
        Array::computed(source.element.clone(), shape, move |this, indices| {
            let position = this.hold(ravel(&permuted(indices), &extents));
            let own = |this: &mut Self| this.at(&source, std::slice::from_ref(&position));
            let Some(pad) = &pad else { return own(this) };
            this.one_of(&source.element, position.clone().less(source.count()), own, |this| {
                let index = this.hold((position.clone() - source.count()).binary(Binary::Remainder, pad.count()));
                this.at(pad, &[index])
            })
        })
    }

    pub(super) fn transfer(&mut self, expr: &'a hir::Expr, arguments: Arguments<'a>) -> Array<'a> {
        let purpose = Purpose::Intrinsic("TRANSFER");
        let source = self.view(arguments.at(0));
        let source = self.contiguous(source.into(), purpose);
        let element = match expr.length {
            Some(length) => Element::string(expr.ty, Expr::index(length)),
            None if expr.ty.is_character() || expr.ty.is_polymorphic() => {
                self.tolerating_unset(|this| this.subject(arguments.at(1))).element
            }
            None => self.plain_element(expr.ty),
        };
        let available = self.element_count(&source) * source.element.size.clone();
        let available = self.hold(available);
        let shape = match arguments.get(2) {
            _ if expr.rank() == 0 => Vec::new(),
            Some(size) => vec![self.index(size).max(Expr::ZERO)],
            None => {
                let size = element.size.clone();
                let count = (available.clone() + size.clone() - Expr::ONE).divide(size.clone().max(Expr::ONE));
                vec![size.equals(Expr::ZERO).select(Expr::ZERO, count)]
            }
        };
        let shape = self.hold_all(shape);
        let result: View = self.temporary(element, &shape, purpose);
        let copied = self.hold(result.bytes().min(available));
        self.copy_bytes(result.place.clone(), source.place, copied.clone());
        self.fill_bytes(crate::emit::displaced(result.place.clone(), copied.clone()), 0, result.bytes() - copied);
        result.into()
    }
}
