//! How messages speak of types and values, and the name that a misspelling most likely meant.

use crate::checker::Checker;
use hir::{Expr, Type, TypeId};
use source::Diagnostic;

/// Adds the candidate that `name` is most likely a misspelling of.
pub fn suggest<'n>(diagnostic: Diagnostic, name: &str, candidates: impl Iterator<Item = &'n str>) -> Diagnostic {
    let limit = (name.len() + 1) / 3;
    let near = candidates.filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= limit);
    match near.map(|candidate| (strsim::osa_distance(name, candidate), candidate)).min() {
        Some((distance, candidate)) if distance <= limit => diagnostic.help(format!("did you mean `{candidate}`?")),
        _ => diagnostic,
    }
}

pub fn describe_intrinsic(ty: Type) -> Option<String> {
    ty.kind().map(|_| ty.describe(|_| String::new()))
}

impl Checker<'_> {
    /// A type as the user would write it.
    pub fn describe(&self, ty: Type) -> String {
        ty.describe(|id| self.type_name(id))
    }

    fn type_name(&self, id: TypeId) -> String {
        let name = &self.program.types[id].name;
        let kinds = self.type_info[id].kinds.iter().filter_map(|(_, value)| value.as_integer());
        let kinds: Vec<String> = kinds.map(|kind| kind.to_string()).collect();
        if kinds.is_empty() { name.clone() } else { format!("{name}({})", kinds.join(",")) }
    }

    /// The type and rank of a value.
    pub fn describe_value(&self, expr: &Expr) -> String {
        match expr.rank() {
            0 => self.describe(expr.ty),
            rank => format!("a rank-{rank} array of {}", self.describe(expr.ty)),
        }
    }
}
