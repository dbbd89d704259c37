//! Which warnings are shown, and which are errors.

use std::collections::HashMap;

use source::{Lint, LintGroup, Severity, lint};

/// gfortran's names for warnings that are not given here.
const OTHER_NAMES: &str = "aggressive-loop-optimizations aliasing align-commons c-binding-type cast-align conversion-extra \
    deprecated do-subscript external-argument-mismatch float-equal format frontend-loop-interchange function-elimination \
    intrinsics-std lto-type-mismatch maybe-uninitialized missing-include-dirs openmp overwrite-recursive padded pedantic \
    real-q-constant realloc-lhs realloc-lhs-all shadow stack-protector strict-aliasing strict-overflow stringop-overflow \
    tabs target-lifetime trampolines undefined-do-loop unreachable-code unused unused-but-set-variable unused-result \
    unused-value use-without-only zerotrip";

#[derive(Clone, Default)]
pub struct Warnings {
    pub is_silent: bool,
    /// 0 is no limit.
    pub max_errors: Option<usize>,
    all: bool,
    extra: bool,
    are_errors: bool,
    enabled: HashMap<&'static str, bool>,
    errors: HashMap<&'static str, bool>,
}

impl Warnings {
    /// Applies what follows `-W`.
    pub fn apply(&mut self, option: &str) -> Result<(), String> {
        let (option, is_on) = option.strip_prefix("no-").map_or((option, true), |option| (option, false));
        let (name, is_error) = option.strip_prefix("error=").map_or((option, false), |name| (name, true));
        match (name, lint::find(name)) {
            ("all", _) => self.all = is_on,
            ("extra" | "", _) => self.extra = is_on,
            ("error", _) => self.are_errors = is_on,
            ("fatal-errors", _) => self.max_errors = is_on.then_some(1),
            (_, Some(lint)) => {
                self.errors.extend(is_error.then_some((lint.name, is_on)));
                self.enabled.extend((is_on || !is_error).then_some((lint.name, is_on)));
            }
            (_, None) if !is_on || OTHER_NAMES.split(' ').any(|other| name.split('=').next() == Some(other)) => {}
            (_, None) => return Err(crate::flags::UNKNOWN.into()),
        }
        Ok(())
    }

    /// How a warning is reported, if it is.
    pub fn severity(&self, lint: &Lint) -> Option<Severity> {
        let by_group = match lint.group {
            LintGroup::Default => true,
            LintGroup::All => self.all,
            LintGroup::Extra => self.extra,
            LintGroup::Named => false,
        };
        let is_error = self.errors.get(lint.name).copied().unwrap_or(self.are_errors);
        let is_shown = !self.is_silent && self.enabled.get(lint.name).copied().unwrap_or(by_group);
        is_shown.then_some(if is_error { Severity::Error } else { Severity::Warning })
    }
}
