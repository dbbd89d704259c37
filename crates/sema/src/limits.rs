//! Limits on what a short text can ask for. Each is far above real code, and is listed in `docs/messages.md`.

use hir::{Expr, Object, Type, TypeId, layout};
use source::Span;

use crate::checker::{Checked, Checker};

/// No machine has addresses for more.
const LARGEST_OBJECT: u64 = 1 << 56;
/// A type that holds two of another doubles its parts, and so does a statement function that calls another twice.
const MOST_PARTS: u64 = 100_000;
/// Each is nested in the one before.
const MOST_MASKS: usize = 200;
/// In one object of a DATA statement, other than a whole array.
const MOST_DATA_ELEMENTS: u64 = 1 << 24;

impl Checker<'_> {
    pub fn limit_size(&mut self, name: &str, object: &Object, span: Span) -> Checked<()> {
        let is_complete = object.ty.derived().is_none_or(|ty| !self.type_info[ty].is_incomplete) && !self.has_errors();
        if is_complete
            && object.rank() > 0
            && layout::object_size(&self.program, object).is_some_and(|size| size > LARGEST_OBJECT)
        {
            bail!(self, span, "`{name}` is too large: it would take more than 2**56 bytes");
        }
        Ok(())
    }

    /// Of a type whose components are complete.
    pub fn limit_components(&mut self, ty: TypeId, span: Span) {
        if self.count_parts(ty) > MOST_PARTS {
            self.error(span, format!("this type has more than {MOST_PARTS} components, with those of its components"));
            self.part_counts.insert(ty, 1);
        }
    }

    fn count_parts(&mut self, ty: TypeId) -> u64 {
        if let Some(&count) = self.part_counts.get(&ty) {
            return count;
        }
        self.part_counts.insert(ty, 1);
        let in_place =
            self.program.types[ty].components.iter().map(|it| (!it.object.is_indirect()).then_some(it.object.ty));
        let in_place: Vec<_> = in_place.collect();
        let parts = |ty| if let Some(Type::Derived(inner)) = ty { self.count_parts(inner).max(1) } else { 1 };
        let count = in_place.into_iter().map(parts).fold(0, u64::saturating_add);
        self.part_counts.insert(ty, count);
        count
    }

    pub fn limit_statement_function(&mut self, value: &Expr, span: Span) -> Checked<()> {
        let mut count = 0;
        value.walk(&mut |_| count += 1);
        if count > MOST_PARTS {
            bail!(self, span, "this statement function has more than {MOST_PARTS} terms, with those that it calls");
        }
        Ok(())
    }

    pub fn limit_masks(&mut self, count: usize, span: Span) -> Checked<()> {
        if count > MOST_MASKS {
            bail!(self, span, "this WHERE construct has more than {MOST_MASKS} masks");
        }
        Ok(())
    }

    pub fn limit_data_elements(&mut self, count: u64, span: Span) -> Checked<()> {
        if count > MOST_DATA_ELEMENTS {
            let message = format!("DATA can list at most {MOST_DATA_ELEMENTS} elements in one object");
            return Err(self.report(source::Diagnostic::error(span, message).help("a whole array may be of any size")));
        }
        Ok(())
    }
}
