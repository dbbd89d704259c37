//! `oxfort xref` and `oxfort lsp`: the disk, the command line and the terminal around the index.

mod project;
mod xref;

use project::Project;
pub use xref::xref;

use crate::invocation::{Input, Invocation};
use crate::{Result, flags};

/// The compiler's own options, and the words that are not options. OpenMP is on unless it is turned off, since a
/// directive's names are names like any others.
fn parse_flags(words: &[String]) -> Result<(Invocation, Vec<String>)> {
    let mut invocation = flags::parse(&[&["-fopenmp".into(), "-O2".into()], words].concat())?;
    let operand = |input| match input {
        Input::Source(path, _) | Input::Binary(path) => Some(path.display().to_string()),
        Input::LinkerWord(_) => None,
    };
    let operands = std::mem::take(&mut invocation.inputs).into_iter().filter_map(operand).collect();
    Ok((invocation, operands))
}

/// The project is what the editor has open, and any paths on the command line.
pub fn lsp(words: &[String]) -> Result<i32> {
    // Many editors pass this to every server.
    let words: Vec<String> = words.iter().filter(|word| *word != "--stdio").cloned().collect();
    let (invocation, paths) = parse_flags(&words)?;
    let session = lsp::Session::start()?;
    let roots = session.roots().into_iter().filter(|root| root.exists()).chain(paths.iter().map(Into::into));
    let (project, sources) = Project::find(invocation, roots.collect())?;
    Ok(i32::from(!session.serve(&project, sources)?))
}
