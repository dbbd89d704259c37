//! Which reads of an assignment its own stores can reach, and which order of the loops keeps them ahead.

use ir::array::{Assignment, Store};
use ir::*;

use super::Scheduler;
use super::frame::{self, Frame, Owner, Surroundings};
use crate::analysis::{Access, Dependence, Directions, Survey, Touch, dependence};
use crate::inspect::target_place;

/// A read of something that the assignment stores to.
pub struct Conflict {
    pub owner: Owner,
    pub read: Access,
    /// From the store to the read.
    pub dependence: Dependence,
    /// It would read an element while that element is being stored.
    pub is_during_store: bool,
}

pub struct Conflicts {
    pub store: Access,
    pub list: Vec<Conflict>,
    /// The elements have to be visited in order, and once.
    pub is_ordered: bool,
}

/// The outermost loop that no direction makes safe. It is the number of loops if only the store itself is not.
pub struct Obstacle {
    pub level: usize,
    /// How many iterations of that loop a store has to wait, if that is bounded.
    pub reach: Option<i128>,
}

impl Scheduler<'_, '_> {
    pub(super) fn conflicts(&mut self, assignment: &Assignment, frames: &[Frame]) -> Conflicts {
        let body = &self.cx.body;
        let mut survey = Survey::new(body, &mut self.symbols);
        let mut accesses = Vec::new();
        let mut depth = 0;
        let mut collect = |survey: &mut Survey, owner, depth| {
            accesses.extend(survey.accesses.drain(..).map(|access| (owner, access, depth, false)));
        };
        for frame in frames {
            frame.survey(&mut survey);
            depth += usize::from(frame.as_loop().is_some());
            collect(&mut survey, frame.owner(), depth);
        }
        for (owner, region) in [(Owner::Value, &assignment.value), (Owner::Target, &assignment.target)] {
            region.rule.results.iter().for_each(|result| survey.expr(result));
            collect(&mut survey, owner, depth);
        }
        let mut is_ordered = accesses.iter().any(|(_, access, ..)| access.touch == Touch::Outside);
        let target = target_place(assignment);
        let store = match &assignment.store {
            Store::Plain => {
                let size = Some(target.ty.size(self.cx.module).into());
                survey.access(Touch::of(target), true, Some(target), size)
            }
            Store::Custom(custom) => {
                is_ordered |= custom.is_ordered;
                if custom.reference.is_some() {
                    let Expr::Address(value) = &assignment.value.rule.results[0] else {
                        unreachable!("it is in memory")
                    };
                    let read = survey.access(Touch::Deep(value.object), false, Some(value), None);
                    accesses.push((Owner::Value, read, depth, !custom.allows_same_element));
                }
                survey.access(Touch::Deep(target.object), true, Some(target), None)
            }
        };
        let conflict = |(owner, read, common, is_during_store): (Owner, Access, usize, bool)| {
            let mut dependence = dependence(body, &store, &read, common)?;
            // No element is stored twice, so the iteration that names the same one in the same way is the same one.
            if owner != Owner::Control
                && read.counts.len() == depth
                && common == depth
                && names_same_element(&store, &read)
            {
                dependence.levels.fill(Directions::SAME);
            }
            // A value that hangs below the target would be freed by the store that reads it.
            let is_below = matches!((read.touch, store.touch), (Touch::Deep(one), Touch::Deep(other)) if one != other);
            Some(Conflict { owner, read, is_during_store: is_during_store || is_below, dependence })
        };
        let list = accesses.into_iter().filter_map(conflict).collect();
        Conflicts { store, list, is_ordered }
    }

    /// Whether the masks around a lone assignment have to be saved before it.
    pub(super) fn disturbs_controls(&mut self, assignment: &Assignment, around: &Surroundings) -> bool {
        let frames = self.frames(around, &[(Owner::Value, &assignment.value), (Owner::Target, &assignment.target)]);
        let has_side_effect =
            |frame: &Frame| matches!(frame, Frame::Scope { enter, .. } if crate::inspect::calls_impure(enter));
        let is_safe = |it: &Conflict| it.owner != Owner::Control || it.dependence.is_aligned();
        frames.iter().any(has_side_effect) || !self.conflicts(assignment, &frames).list.iter().all(is_safe)
    }
}

fn names_same_element(store: &Access, read: &Access) -> bool {
    let Some((stored, loaded)) = store.element.as_ref().zip(read.element.as_ref()) else { return false };
    // Substrings of one string are distinct variables, yet one may reach into the next.
    stored == loaded && stored.offset.depth() == 0
}

impl Conflicts {
    /// Gives each loop a direction in which no element is read after it is stored, as far in as that can be done.
    pub fn direct(&self, frames: &mut [Frame]) -> Result<(), Obstacle> {
        let mut depth = 0;
        for (level, frame) in frame::loops_mut(frames).enumerate() {
            let live = self.list.iter().filter(|it| it.dependence.survives(level));
            let carried: Vec<_> = live.filter_map(|it| it.dependence.levels.get(level)).collect();
            let (earlier, later) = (carried.iter().any(|it| it.earlier), carried.iter().any(|it| it.later));
            if later && (earlier || self.is_ordered) {
                let reach = carried.iter().filter(|it| it.later).try_fold(0, |reach, it| Some(it.distance?.max(reach)));
                return Err(Obstacle { level, reach });
            }
            (frame.is_reversed, frame.is_independent) = (later, !earlier && !later && !self.is_ordered);
            depth += 1;
        }
        let is_torn = self.list.iter().any(|it| it.is_during_store && it.dependence.survives(depth));
        if is_torn { Err(Obstacle { level: depth, reach: None }) } else { Ok(()) }
    }
}
