//! What the tree leaves out, and a reader of the source still wants to follow.

use std::path::PathBuf;

use source::Span;

pub enum Mark {
    /// A name on an END, ELSE or CASE statement, and the name that it repeats; or the label in a DO statement.
    Repeats { name: Span, again: Span },
    /// An INCLUDE line or an `#include`, and the file that it found.
    Includes(Span, PathBuf),
    /// A whole `#define`.
    Defines(Span),
    /// A whole directive that tests or undefines macros.
    Tests(Span),
    /// The name of a macro with its arguments, where they were replaced.
    Expands(Span),
    /// A line that a conditional leaves out.
    Skips(Span),
}
