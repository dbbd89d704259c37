//! What the compiler is working on, for the report of a crash.

use std::cell::RefCell;

thread_local! {
    static CURRENT: RefCell<(&'static str, String)> = const { RefCell::new(("", String::new())) };
}

/// Notes that this thread has begun `doing` something to the file or procedure `name`.
pub fn begin(doing: &'static str, name: &str) {
    CURRENT.with_borrow_mut(|current| {
        current.0 = doing;
        name.clone_into(&mut current.1);
    });
}

/// A phrase such as " while lowering `solve`", or nothing.
pub fn describe() -> String {
    CURRENT
        .with_borrow(|(doing, name)| if doing.is_empty() { String::new() } else { format!(" while {doing} `{name}`") })
}
