//! Moves what has to outlast one call of a piece into frames that the original function keeps.

use cranelift_entity::{EntitySet, SecondaryMap};
use ir::*;
use rustc_hash::FxHashMap;

use crate::context::{Context, store};
use crate::inspect::{accessed_bases, accessed_places, used_values};

pub struct Frame {
    /// Its address.
    pub base: ValueId,
    pub slot: Slot,
}

impl Frame {
    fn reserve(&mut self, Slot { size, alignment }: Slot) -> Expr {
        let offset = self.slot.size.next_multiple_of(alignment);
        self.slot = Slot { size: offset + size, alignment: self.slot.alignment.max(alignment) };
        Expr::size(offset)
    }
}

pub struct Shared {
    /// No address in the first frame is ever taken. The second holds the rest.
    pub frames: [Frame; 2],
    /// The original's parameters that every piece is given.
    handed_on: Vec<Parameter>,
    cells: FxHashMap<ValueId, Place>,
    pub result: Option<Place>,
}

/// Where a slot is used.
#[derive(Clone, Default)]
struct Uses {
    /// The first piece and the last.
    pieces: Option<(usize, usize)>,
    mentions: usize,
    /// As the base of what is loaded or stored.
    accesses: usize,
}

impl Shared {
    /// `homes` has the number of the piece that holds each label.
    pub fn arrange(cx: &mut Context, pieces: &mut [Block], homes: &SecondaryMap<LabelId, usize>) -> Shared {
        let frame = |()| Frame { base: cx.body.values.push(Ty::Ptr), slot: Slot { size: 0, alignment: 16 } };
        let mut shared = Shared {
            frames: [(); 2].map(frame),
            handed_on: confined_parameters(&cx.body, pieces),
            cells: FxHashMap::default(),
            result: None,
        };
        shared.share_slots(cx, pieces, &repeated_pieces(pieces, homes));
        let object = cx.body.new_object(Origin::Local);
        shared.result = cx.body.result.map(|ty| shared.new_cell(cx, object, ty));
        for value in lasting_values(pieces).iter() {
            if shared.parameters().all(|parameter| parameter.value != value) {
                let cell = shared.new_cell(cx, object, cx.body.values[value]);
                shared.cells.insert(value, cell);
            }
        }
        pieces.iter_mut().for_each(|piece| shared.share_values(cx, piece));
        shared
    }

    /// Those of each piece, before its state.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter> {
        let frames = self.frames.iter().zip([true, false]).map(|(frame, is_unaliased)| {
            let promises = Promises { is_unaliased, is_read_only: false, readable: frame.slot.size };
            Parameter { value: frame.base, role: Role::Ordinary, object: None, promises }
        });
        frames.chain(self.handed_on.iter().map(|it| Parameter { role: Role::Ordinary, object: None, ..*it }))
    }

    /// What has to follow the definition of `value`.
    pub fn saving(&self, value: ValueId) -> Option<Stmt> {
        Some(store(self.cells.get(&value)?.clone(), value.into()))
    }

    fn new_cell(&mut self, cx: &Context, object: ObjectId, ty: Ty) -> Place {
        let size = ty.size(cx.module);
        let offset = self.frames[0].reserve(Slot { size, alignment: size.next_power_of_two().min(16) });
        Place { offset, ..Place::new(object, self.frames[0].base.into(), ty, Content::Data) }
    }

    fn share_slots(&mut self, cx: &Context, pieces: &mut [Block], is_repeated: &[bool]) {
        let mut addresses = FxHashMap::default();
        for (slot, uses) in slot_uses(pieces).iter() {
            let Some((first, last)) = uses.pieces else { continue };
            let escapes = uses.mentions > uses.accesses;
            if escapes || first != last || is_repeated[first] {
                let frame = &mut self.frames[usize::from(escapes)];
                addresses.insert(slot, Expr::from(frame.base).offset(frame.reserve(cx.body.slots[slot])));
            }
        }
        for piece in pieces {
            PartMut::Block(piece).rewrite_exprs(&mut |expr| {
                if let Expr::Slot(slot) = expr
                    && let Some(address) = addresses.get(slot)
                {
                    *expr = address.clone();
                }
            });
        }
    }

    fn share_values(&self, cx: &mut Context, piece: &mut Block) {
        PartMut::Block(piece).rewrite_exprs(&mut |expr| {
            if let Expr::Value(value) = expr
                && let Some(cell) = self.cells.get(value)
            {
                *expr = cell.clone().load();
            }
        });
        cx.replace_in(piece, &mut |_, stmt, out| {
            let defined = match &stmt {
                Stmt::Let(value, _) => Some(*value),
                Stmt::Call(call) => call.result,
                _ => None,
            };
            out.push(stmt);
            out.extend(defined.and_then(|value| self.saving(value)));
        });
    }
}

/// The unaliased parameters that are only loaded and stored through. No address that one piece makes of such a parameter
/// reaches another, so what it promises holds for each piece too.
fn confined_parameters(body: &Body, pieces: &[Block]) -> Vec<Parameter> {
    let mut other_uses = SecondaryMap::<ValueId, i32>::new();
    for piece in pieces {
        used_values(Part::Block(piece), &mut |value| other_uses[value] += 1);
        piece.iter().for_each(|stmt| accessed_bases(stmt, &mut |base| other_uses[base] -= 1));
    }
    body.parameters.iter().copied().filter(|it| it.promises.is_unaliased && other_uses[it.value] == 0).collect()
}

/// For each piece, whether it may be called more than once.
fn repeated_pieces(pieces: &[Block], homes: &SecondaryMap<LabelId, usize>) -> Vec<bool> {
    let (mut is_repeated, mut earliest) = (vec![false; pieces.len()], usize::MAX);
    for (number, piece) in pieces.iter().enumerate().rev() {
        walk_block(piece, &mut |stmt| {
            stmt.targets(&mut |label| {
                if homes[label] < number {
                    earliest = earliest.min(homes[label]);
                }
            })
        });
        is_repeated[number] = earliest <= number;
    }
    is_repeated
}

fn slot_uses(pieces: &[Block]) -> SecondaryMap<SlotId, Uses> {
    let mut uses = SecondaryMap::<SlotId, Uses>::new();
    for (number, stmt) in pieces.iter().enumerate().flat_map(|(number, piece)| piece.iter().map(move |it| (number, it)))
    {
        stmt.walk_exprs(&mut |expr| {
            if let Expr::Slot(slot) = *expr {
                uses[slot].mentions += 1;
                uses[slot].pieces = Some((uses[slot].pieces.map_or(number, |(first, _)| first), number));
            }
        });
        accessed_places(stmt, &mut |place| {
            if let Expr::Slot(slot) = place.base {
                uses[slot].accesses += 1;
            }
        });
    }
    uses
}

/// Those with a cut, or a label that a piece may start at, between their definition and a use.
fn lasting_values(pieces: &[Block]) -> EntitySet<ValueId> {
    #[derive(Default)]
    struct Search {
        stretch: u32,
        defined_in: SecondaryMap<ValueId, u32>,
        lasting: EntitySet<ValueId>,
    }

    fn visit(search: &mut Search, part: Part, is_in_loop: bool) {
        match part {
            Part::Defines(value) => search.defined_in[*value] = search.stretch,
            Part::Block(block) => {
                for stmt in block {
                    // No jump enters a counted loop.
                    search.stretch += u32::from(matches!(stmt, Stmt::Label(_)) && !is_in_loop);
                    stmt.parts(&mut |part| visit(search, part, is_in_loop || matches!(stmt, Stmt::Loop(_))));
                }
            }
            Part::Expr(_) | Part::Place(_) => part.walk_exprs(&mut |expr| {
                if let Expr::Value(value) = *expr
                    && search.defined_in[value] != search.stretch
                {
                    search.lasting.insert(value);
                }
            }),
        }
    }

    let mut search = Search::default();
    for piece in pieces {
        search.stretch += 1;
        visit(&mut search, Part::Block(piece), false);
    }
    search.lasting
}
