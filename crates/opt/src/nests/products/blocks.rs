//! The loops that pack a block of each factor, and call the kernel on the pair.

use abi::entry::{PRODUCT_ADD, PRODUCT_DEPTH as DEPTH, PRODUCT_PANEL_BYTES, PRODUCT_TILE_COLUMNS};
use ir::array::Purpose;
use ir::*;
use source::Span;

use crate::context::{Buffer, Context, store};
use crate::inspect::{accessed_places, substituted, uses_any};
use crate::nests::strips;

/// A block of the left factor stays in the second cache, and a few columns of the right in the first.
const PANELS: i64 = 6;
const COLUMNS: i64 = 43 * PRODUCT_TILE_COLUMNS;

/// The values that an index takes. They are atoms.
#[derive(Clone)]
pub struct Axis {
    pub index: ValueId,
    pub first: Expr,
    pub count: Expr,
}

/// Sums in memory, from that of the first row and column. The steps down and across are in bytes.
pub struct Matrix {
    pub object: ObjectId,
    pub start: Expr,
    pub steps: [Expr; 2],
}

pub struct Product {
    pub ty: Ty,
    pub rows: Axis,
    pub columns: Axis,
    pub depth: Axis,
    /// The factor of a row, then that of a column.
    pub terms: Vec<[Expr; 2]>,
    pub may_fuse: bool,
}

impl Product {
    pub fn add_to(&self, cx: &mut Context, sums: &Matrix, out: &mut Block) {
        let (size, nowhere, terms) = (cx.size_of(self.ty), Span::default(), Expr::size(self.terms.len() as u64));
        let (panel, why) = (Expr::size(PRODUCT_PANEL_BYTES).divide(size.clone()), (Purpose::Variable, nowhere));
        let left = cx.new_buffer(&[panel.clone(), Expr::index(DEPTH), Expr::index(PANELS)], size.clone(), why, out);
        let width =
            cx.hold(self.columns.count.clone().min(Expr::index(COLUMNS)) + Expr::index(PRODUCT_TILE_COLUMNS), out);
        let right = cx.new_buffer(&[Expr::index(DEPTH), width], size.clone(), why, out);
        out.push(strips(cx, [self.columns.count.clone(), Expr::index(COLUMNS)], nowhere, |cx, columns| {
            vec![strips(
                cx,
                [self.depth.count.clone(), Expr::index(DEPTH).divide(terms.clone())],
                nowhere,
                |cx, depth| {
                    let packing =
                        self.pack(cx, 1, [&columns, &depth], |column, step| right.place([step, column], self.ty));
                    let blocks = strips(
                        cx,
                        [self.rows.count.clone(), panel.clone() * Expr::index(PANELS)],
                        nowhere,
                        |cx, rows| {
                            let mut block = vec![self.pack_panels(cx, &left, [&rows, &depth], &panel)];
                            let [down, across] = sums.steps.clone();
                            let corner = rows[0].clone() * down.clone() + columns[0].clone() * across.clone();
                            let address = |object, value| Argument { object: Some(object), ..Argument::new(value) };
                            let mut arguments = vec![address(sums.object, sums.start.clone().offset(corner))];
                            arguments.extend([&left, &right].map(|it| address(it.object, Expr::Storage(it.array))));
                            let is_fused = Expr::index((cx.options.fuses_products && self.may_fuse).into());
                            let counts = [rows[1].clone(), columns[1].clone(), depth[1].clone() * terms.clone()];
                            let numbers = [down, across].into_iter().chain(counts).chain([size.clone(), is_fused]);
                            arguments.extend(numbers.map(Argument::new));
                            cx.call_runtime(PRODUCT_ADD, arguments, &mut block);
                            block
                        },
                    );
                    vec![packing, blocks]
                },
            )]
        }));
        out.extend([Stmt::Release(left.array), Stmt::Release(right.array)]);
    }

    fn pack_panels(&self, cx: &mut Context, left: &Buffer, [rows, depth]: [&[Expr; 2]; 2], panel: &Expr) -> Stmt {
        strips(cx, [rows[1].clone(), panel.clone()], Span::default(), |cx, [start, length]| {
            let mut block = Vec::new();
            let number = cx.hold(start.clone().divide(panel.clone()), &mut block);
            let part = [cx.hold(rows[0].clone() + start, &mut block), length];
            block.push(self.pack(cx, 0, [&part, depth], |row, step| left.place([row, step, number.clone()], self.ty)));
            block
        })
    }

    /// Stores the factors of one side for a range of its rows or columns and a range of steps, each as start and length.
    fn pack(
        &self,
        cx: &mut Context,
        side: usize,
        ranges: [&[Expr; 2]; 2],
        place: impl Fn(Expr, Expr) -> Place,
    ) -> Stmt {
        let (axes, offsets) = ([[&self.rows, &self.columns][side], &self.depth], [cx.new_index(), cx.new_index()]);
        let values = [0, 1].map(|at| axes[at].first.clone() + ranges[at][0].clone() + offsets[at].into());
        let stores = (0..).zip(&self.terms).map(|(number, term)| {
            let step = Expr::from(offsets[1]) * Expr::size(self.terms.len() as u64) + Expr::index(number);
            store(place(offsets[0].into(), step), substituted(&term[side], &axes.map(|axis| axis.index), &values))
        });
        let stores: Block = stores.collect();
        // The factor is read in the order in which it lies.
        let mut walks_depth = false;
        accessed_places(&stores[0], &mut |place| {
            let is_source =
                place.indices.len() > 1 && !matches!(&stores[0], Stmt::Store(target, _) if **target == *place);
            walks_depth |= is_source && uses_any(&place.indices[0].index, &offsets[1..]);
        });
        let (inner, outer) = if walks_depth { (1, 0) } else { (0, 1) };
        let line = Stmt::counted(offsets[inner], ranges[inner][1].clone(), stores, true, Span::default());
        Stmt::counted(offsets[outer], ranges[outer][1].clone(), vec![line], true, Span::default())
    }
}
