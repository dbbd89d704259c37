//! MAXLOC, MINLOC and FINDLOC.

use hir::{ArrayFunction, Type};
use ir::array::Purpose;
use ir::{Expr, Place, Relation, Stmt, Ty};

use super::Arguments;
use super::numeric::is_nan;
use super::reduce::Line;
use crate::Lowerer;
use crate::array::Array;
use crate::view::{Operand, fits_register};

#[derive(Clone)]
struct Search<'a> {
    array: Array<'a>,
    mask: Array<'a>,
    /// The value to find; none to find the extreme.
    value: Option<Array<'a>>,
    is_max: bool,
    back: Expr,
}

impl<'a> Lowerer<'a> {
    pub(super) fn locate(&mut self, ty: Type, function: ArrayFunction, arguments: Arguments<'a>) -> Array<'a> {
        let array = self.array(arguments.at(0));
        let value = (function == ArrayFunction::FindLoc).then(|| self.array(arguments.at(1)));
        let dim = 1 + usize::from(value.is_some());
        let (mask, back) = (
            self.mask(arguments.get(dim + 1), &array.shape),
            self.optional(arguments.get(dim + 2), Ty::Bool, Expr::bool(false)),
        );
        let (shape, element) = (array.shape.clone(), self.plain_element(ty));
        let search = Search { array, mask, value, is_max: function == ArrayFunction::MaxLoc, back };
        if let Some(dim) = arguments.get(dim) {
            let position = move |this: &mut Self, line: &Line| Operand::Scalar(this.search(&search, line).remove(0));
            return self.by_line("a location function", element, &shape, Some(dim), position);
        }
        let positions = self.search(&search, &Line::whole(&shape));
        self.vector_of(ty, positions)
    }

    /// Some integers as an array.
    pub(super) fn vector_of(&mut self, ty: Type, values: Vec<Expr>) -> Array<'a> {
        let vector = self.temporary(self.plain_element(ty), &[Expr::size(values.len() as u64)], Purpose::Variable);
        for (index, value) in (0..).zip(values) {
            let element = self.element_of(&vector, &[Expr::index(index)]);
            self.store(element.place, value);
        }
        vector.into()
    }

    /// The position in each dimension of the line, counted from 1; all 0 if nothing is found.
    fn search(&mut self, search: &Search<'a>, line: &Line) -> Vec<Expr> {
        let positions: Vec<Place> = line.shape.iter().map(|_| self.cell(Expr::ZERO)).collect();
        let (ty, done, depth) = (search.array.ty(), self.new_label(), self.function.scopes.len());
        let best = search.value.is_none().then(|| self.scalar_temporary(search.array.element.clone()));
        best.iter().for_each(|best| self.fill_bytes(best.place.clone(), 0, best.bytes()));
        self.each_selected(line, &search.mask, |this, indices, within| {
            let mut element = this.at(&search.array, indices);
            if fits_register(ty) {
                let value = this.scalar_of(element);
                element = Operand::Scalar(this.hold(value));
            }
            let is_found = match (&search.value, &best) {
                (Some(value), _) => {
                    let value = this.at(value, &[]);
                    this.compare_operands(Relation::Equal, &element, &value, ty)
                }
                (None, best) => {
                    let best = best.clone().expect("an extreme is kept").into();
                    positions[0].clone().load().equals(Expr::ZERO).or(this.beats(search, &element, &best, ty))
                }
            };
            this.when(is_found, |this| {
                positions
                    .iter()
                    .zip(within)
                    .for_each(|(position, index)| this.store(position.clone(), index.clone() + Expr::ONE));
                match &best {
                    Some(best) => this.initialize_element(best, element, ty),
                    None => this.when(!search.back.clone(), |this| {
                        this.unwind_to(depth);
                        this.emit(Stmt::Goto(done));
                    }),
                }
            });
        });
        self.emit(Stmt::Label(done));
        positions.into_iter().map(|position| self.hold(position.load())).collect()
    }

    /// Any number beats a NaN.
    fn beats(&mut self, search: &Search<'a>, element: &Operand<'a>, best: &Operand<'a>, ty: Type) -> Expr {
        let (strict, loose) = if search.is_max {
            (Relation::Greater, Relation::GreaterEqual)
        } else {
            (Relation::Less, Relation::LessEqual)
        };
        let [strict, loose] =
            [strict, loose].map(|relation| move |this: &mut Self| this.compare_operands(relation, element, best, ty));
        let is_better = self.choose(search.back.clone(), Ty::Bool, loose, strict);
        let Type::Real(_) = ty else { return is_better };
        let [element, best] = [element, best].map(|operand| self.scalar_of(operand.clone()));
        is_better.or(is_nan(&best).and(!is_nan(&element)))
    }

    fn compare_operands(&mut self, relation: Relation, left: &Operand<'a>, right: &Operand<'a>, ty: Type) -> Expr {
        if ty.is_character() {
            let [left, right] = [left, right].map(|operand| self.view_of(operand.clone(), ty));
            return self.compare_strings(relation, &left, &right);
        }
        let [left, right] = [left, right].map(|operand| self.scalar_of(operand.clone()));
        if let Type::Logical(_) = ty { !left.binary(ir::Binary::Xor, right) } else { left.compare(relation, right) }
    }
}
