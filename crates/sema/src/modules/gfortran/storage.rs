//! Where gfortran puts the variables of COMMON blocks and of EQUIVALENCE statements.

use hir::{BlockKind, Object, Program, StorageBlock, layout};
use rustc_hash::FxHashMap;

use super::File;
use super::symbol::Number;
use super::text::{List, Obstacle, Read, UNKNOWN_FORM};

const UNKNOWN_PLACE: Obstacle = "oxfort cannot tell its place in a COMMON block or an equivalence";

#[derive(Default)]
pub struct Blocks {
    pub all: Vec<StorageBlock>,
    /// The block of each member, and its offset there.
    pub places: FxHashMap<Number, Read<(u32, u64)>>,
}

/// One EQUIVALENCE set: the name that its storage has if it is the first of its group, and each object's variable
/// and offset.
type Set<'t> = (&'t str, Vec<(Number, Read<i64>)>);

/// The variables of one block, with their offsets.
type Group = Vec<(Number, Read<i64>)>;

impl File {
    pub(super) fn lay_out(&self, commons: List, equivalences: List) -> Read<Blocks> {
        let mut blocks = Blocks::default();
        let mut sets = equivalences.each(|sets| self.set(sets.list()?))?;
        for mut common in commons.each(List::list)? {
            let (name, first, label) = (common.word()?, common.number()?, common.skip(2)?.word()?);
            let link_name = match (name, label) {
                ("__BLNK__", "") => name.to_owned(),
                (_, "") => format!("{name}_"),
                _ => label.to_owned(),
            };
            let group = with_equivalences(self.common_members(first)?, &mut sets);
            self.add_block(&mut blocks, link_name, group);
        }
        while let Some((name, objects)) = sets.first() {
            let (link_name, first) = (format!("{name}_"), objects.first().ok_or(UNKNOWN_FORM)?.0);
            let group = with_equivalences(vec![(first, Ok(0))], &mut sets);
            self.add_block(&mut blocks, link_name, group);
        }
        Ok(blocks)
    }

    /// The size and alignment of a variable of intrinsic type.
    fn footprint(&self, number: Number) -> Read<(u64, u64)> {
        let (object, program) = (self.plain_object(number)?, Program::default());
        Ok((layout::object_size(&program, &object).ok_or(UNKNOWN_PLACE)?, layout::alignment(&program, object.ty)))
    }

    fn plain_object(&self, number: Number) -> Read<Object> {
        let object = self.object(&self.symbol(number)?.declaration)?;
        if object.ty.kind().is_none() || object.is_indirect() { Err(UNKNOWN_PLACE) } else { Ok(object) }
    }

    fn common_members(&self, mut number: Number) -> Read<Group> {
        let (mut members, mut end) = (Group::new(), Ok(0u64));
        while number != 0 && members.len() < self.positions.len() {
            let place =
                end.and_then(|end| self.footprint(number).map(|(size, unit)| (end.next_multiple_of(unit), size)));
            end = place.map(|(start, size)| start + size);
            members.push((number, place.map(|(start, _)| start as i64)));
            number = self.symbol(number)?.next_in_common;
        }
        Ok(members)
    }

    fn set<'t>(&self, list: List<'t>) -> Read<Set<'t>> {
        let objects = list.each(|list| {
            let mut designator = list.skip(1)?.list()?;
            let number = designator.skip(3)?.number()?;
            Ok((number, self.offset_in(number, designator.list()?)))
        })?;
        Ok(({ list }.word()?, objects))
    }

    /// The offset of an element or a substring.
    fn offset_in(&self, number: Number, steps: List) -> Read<i64> {
        let object = self.plain_object(number)?;
        let constant = |list: List| self.expr(list)?.as_integer().map(|value| value as i64).ok_or(UNKNOWN_PLACE);
        let size = |length| layout::element_size(&Program::default(), object.ty, length) as i64;
        let mut offset = 0;
        for mut step in steps.each(List::list)? {
            if step.word()? == "SUBSTRING" {
                offset += (constant(step.list()?)? - 1) * size(1);
                continue;
            }
            let mut section = step.list()?;
            if section.word()? == "ELEMENT" {
                section.skip(1)?;
                let mut stride = size(object.constant_length().unwrap_or(0));
                for (lower, extent) in object.shape.constant_bounds().ok_or(UNKNOWN_PLACE)? {
                    offset += (constant(section.list()?)? - lower) * stride;
                    stride *= extent;
                }
            }
        }
        Ok(offset)
    }

    /// A group that gfortran would pad, to align a member, is refused.
    fn add_block(&self, blocks: &mut Blocks, link_name: String, group: Group) {
        let start = group.iter().filter_map(|(_, offset)| offset.ok()).min().unwrap_or(0);
        let extent = |&(number, offset): &(Number, Read<i64>)| {
            let ((size, alignment), offset) = (self.footprint(number)?, (offset? - start) as u64);
            if offset.is_multiple_of(alignment) { Ok(offset..offset + size) } else { Err(UNKNOWN_PLACE) }
        };
        let extents = group.iter().map(extent).collect::<Read<Vec<_>>>();
        for (index, &(number, _)) in group.iter().enumerate() {
            let place = extents.as_ref().map(|extents| (blocks.all.len() as u32, extents[index].start));
            blocks.places.insert(number, place.map_err(|obstacle| *obstacle));
        }
        let size = extents.iter().flatten().map(|extent| extent.end).max().unwrap_or(0);
        blocks.all.push(StorageBlock { kind: BlockKind::Common { link_name }, size });
    }
}

/// Adds all that the sets tie to the group, and removes those sets.
fn with_equivalences(mut group: Group, sets: &mut Vec<Set>) -> Group {
    let mut next = 0;
    while let Some(&(member, start)) = group.get(next) {
        next += 1;
        sets.retain(|(_, objects)| {
            let Some(&(_, within)) = objects.iter().find(|(number, _)| *number == member) else { return true };
            for &(number, offset) in objects {
                if group.iter().all(|(known, _)| *known != number) {
                    group.push((number, start.and_then(|start| Ok(start + within? - offset?))));
                }
            }
            false
        });
    }
    group
}
