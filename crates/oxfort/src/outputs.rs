//! The code that LLVM is making, and the files that it goes to.
//!
//! Files are checked one after another, so modules and messages keep the order of the command line. Only LLVM's work,
//! which is most of the time, runs beside that.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;

use source::activity;

use crate::invocation::Invocation;
use crate::jobs::Pool;
use crate::{Result, cc, files};

pub struct Outputs<'a> {
    invocation: &'a Invocation,
    pool: Pool,
    pending: Vec<(PathBuf, Vec<Receiver<Vec<u8>>>)>,
}

impl Outputs<'_> {
    pub fn new(invocation: &Invocation) -> Outputs<'_> {
        Outputs { invocation, pool: Pool::default(), pending: Vec::new() }
    }

    /// Begins to compile the parts of what goes to `path`.
    pub fn add(&mut self, path: &Path, parts: Vec<codegen::Part>) -> Result<()> {
        let helpers = parts.len() - usize::from(!self.invocation.has_several_sources());
        let results = parts.into_iter().map(|part| self.pool.add(move || compile(part))).collect();
        self.pending.push((path.into(), results));
        self.pool.recruit(helpers, self.invocation.jobs)
    }

    /// Writes every file that can be written.
    pub fn finish(self) -> Result<()> {
        activity::end();
        self.pool.finish();
        let mut outcome = Ok(());
        for (path, results) in self.pending {
            let parts: Vec<_> = results.iter().map(|part| part.recv().expect("its thread has not crashed")).collect();
            let written = write(&path, &parts, self.invocation).inspect_err(|_| files::discard(&path));
            outcome = crate::failure::keep_going(written).and(outcome);
        }
        outcome
    }
}

fn compile(part: codegen::Part) -> Vec<u8> {
    let code = part.compile().unwrap_or_else(|message| panic!("LLVM rejects the code: {message}"));
    activity::end();
    code
}

fn write(path: &Path, parts: &[Vec<u8>], invocation: &Invocation) -> Result<()> {
    activity::begin("writing files", &path.to_string_lossy());
    match parts {
        [whole] => files::write(path, whole),
        _ => files::write(path, &cc::join(parts, invocation.codegen.target)?),
    }
}
