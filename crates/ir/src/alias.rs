//! Which objects and places can share storage, by Fortran's rules alone.

use crate::*;

impl Body {
    /// The object that `object` is a part or an allocation of, at any remove.
    pub fn root(&self, mut object: ObjectId) -> ObjectId {
        while let Some(parent) = self.parent(object) {
            object = parent;
        }
        object
    }

    pub fn root_origin(&self, object: ObjectId) -> Origin {
        self.objects[self.root(object)].origin
    }

    pub fn parent(&self, object: ObjectId) -> Option<ObjectId> {
        match self.objects[object].origin {
            Origin::Part { whole, .. } | Origin::Allocation(whole) => Some(whole),
            Origin::Local | Origin::Dummy | Origin::Captured | Origin::Static(_) => None,
            Origin::Pointee | Origin::Unknown => None,
        }
    }

    /// Whether a procedure may reach `object` without being passed it.
    pub fn is_visible_to_calls(&self, object: ObjectId) -> bool {
        self.objects[object].is_target || !matches!(self.root_origin(object), Origin::Local | Origin::Dummy)
    }

    /// Whether a byte of one object can be a byte of the other.
    pub fn objects_may_overlap(&self, first: ObjectId, second: ObjectId) -> bool {
        self.may_reach(first, false, second, false)
    }

    /// As [`Body::objects_may_overlap`], where a *deep* object stands for the allocations below it too.
    pub fn may_reach(&self, first: ObjectId, first_is_deep: bool, second: ObjectId, second_is_deep: bool) -> bool {
        if first == second {
            return true;
        }
        let (first_root, second_root) = (self.root(first), self.root(second));
        match (self.objects[first_root].origin, self.objects[second_root].origin) {
            (Origin::Unknown, _) | (_, Origin::Unknown) | (Origin::Pointee, Origin::Pointee) => true,
            (Origin::Pointee, _) => self.objects[second].is_target,
            (_, Origin::Pointee) => self.objects[first].is_target,
            (Origin::Static(one), Origin::Static(other)) if one != other => false,
            (Origin::Static(_), Origin::Static(_)) => self.paths_meet(first, first_is_deep, second, second_is_deep),
            _ => first_root == second_root && self.paths_meet(first, first_is_deep, second, second_is_deep),
        }
    }

    /// For two objects below one root.
    fn paths_meet(&self, first: ObjectId, first_is_deep: bool, second: ObjectId, second_is_deep: bool) -> bool {
        let (first, second) = (self.path(first), self.path(second));
        let allocations = |path: &[Origin]| path.iter().filter(|step| matches!(step, Origin::Allocation(_))).count();
        let depths_agree = match allocations(&first).cmp(&allocations(&second)) {
            std::cmp::Ordering::Less => first_is_deep,
            std::cmp::Ordering::Equal => true,
            std::cmp::Ordering::Greater => second_is_deep,
        };
        for steps in first.iter().rev().zip(second.iter().rev()) {
            match steps {
                (&Origin::Part { offset: a, size: a_size, .. }, &Origin::Part { offset: b, size: b_size, .. }) => {
                    if a.saturating_add(a_size) <= b || b.saturating_add(b_size) <= a {
                        return false;
                    } else if (a, a_size) != (b, b_size) {
                        break;
                    }
                }
                (Origin::Allocation(_), Origin::Allocation(_)) => {}
                _ => break,
            }
        }
        depths_agree
    }

    /// The steps from `object` up to its root.
    fn path(&self, object: ObjectId) -> smallvec::SmallVec<[Origin; 4]> {
        std::iter::successors(Some(object), |&object| self.parent(object))
            .filter(|&object| self.parent(object).is_some())
            .map(|object| self.objects[object].origin)
            .collect()
    }

    /// Whether two places can share a byte, whatever their addresses turn out to be.
    pub fn may_overlap(&self, first: &Place, second: &Place) -> bool {
        self.classes_may_overlap(first.class(), second.class())
    }

    pub fn classes_may_overlap(&self, first: AliasClass, second: AliasClass) -> bool {
        let is_pointee = |object| self.root_origin(object) == Origin::Pointee;
        match (first.holds, second.holds) {
            (Holds::Descriptor, Holds::Scalar(_)) | (Holds::Scalar(_), Holds::Descriptor) => false,
            (Holds::Scalar(one), Holds::Scalar(other))
                if one != other && (is_pointee(first.object) || is_pointee(second.object)) =>
            {
                false
            }
            _ => self.objects_may_overlap(first.object, second.object),
        }
    }
}

/// All that [`Body::may_overlap`] needs to know of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AliasClass {
    pub object: ObjectId,
    pub holds: Holds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holds {
    /// Never complex: that counts as real.
    Scalar(Ty),
    Descriptor,
    Anything,
}

impl Place {
    pub fn class(&self) -> AliasClass {
        let holds = match (self.content, self.ty) {
            (Content::Bytes | Content::Volatile, _) | (_, Ty::Record(_)) => Holds::Anything,
            (Content::Descriptor | Content::Extent, _) => Holds::Descriptor,
            (Content::Data, Ty::Complex(kind)) => Holds::Scalar(Ty::Real(kind)),
            (Content::Data, ty) => Holds::Scalar(ty),
        };
        AliasClass { object: self.object, holds }
    }
}
