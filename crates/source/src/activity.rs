//! What the compiler is working on, for the report of a crash, and how long each step takes.

use std::cell::RefCell;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

struct Activity {
    doing: &'static str,
    name: String,
    /// Only if steps are timed.
    start: Option<Instant>,
}

thread_local! {
    static CURRENT: RefCell<Activity> =
        const { RefCell::new(Activity { doing: "", name: String::new(), start: None }) };
}

/// The time of each step, summed over files and threads, in the order that they first ended.
static TIMES: OnceLock<Mutex<Vec<(&'static str, Duration)>>> = OnceLock::new();

/// Notes that this thread has begun `doing` something, in the file or procedure `name`. Its last step ends.
pub fn begin(doing: &'static str, name: &str) {
    CURRENT.with_borrow_mut(|current| {
        if let Some(start) = current.start.take() {
            add_time(current.doing, start.elapsed());
        }
        current.doing = doing;
        name.clone_into(&mut current.name);
        current.start = (TIMES.get().is_some() && !doing.is_empty()).then(Instant::now);
    });
}

/// Notes that this thread has nothing to do.
pub fn end() {
    begin("", "");
}

/// A phrase such as " while lowering (in `solve`)", or nothing.
pub fn describe() -> String {
    CURRENT.with_borrow(
        |Activity { doing, name, .. }| {
            if doing.is_empty() { String::new() } else { format!(" while {doing} (in `{name}`)") }
        },
    )
}

pub fn start_timing() {
    TIMES.get_or_init(Mutex::default);
}

fn add_time(doing: &'static str, time: Duration) {
    let Some(mut times) = TIMES.get().and_then(|times| times.lock().ok()) else { return };
    match times.iter_mut().find(|(step, _)| *step == doing) {
        Some((_, total)) => *total += time,
        None => times.push((doing, time)),
    }
}

/// The time of each step that has ended since [`start_timing`].
pub fn times() -> Vec<(&'static str, Duration)> {
    TIMES.get().and_then(|times| Some(times.lock().ok()?.clone())).unwrap_or_default()
}
