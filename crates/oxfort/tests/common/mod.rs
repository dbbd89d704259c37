//! What the test programs share: above all, a scratch folder to run commands in.

#![allow(dead_code, reason = "each test program uses only a part of this")]

use std::ops::Range;
use std::path::PathBuf;
use std::process::{Command, Output};

/// Two ranks that talk through shared memory, even as root on one core.
pub const OPEN_MPI_RUN: &str = "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none \
    --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo -n 2";
pub const MPICH_RUN: &str = "UCX_TLS=self,sm mpirun.mpich -launcher fork -hosts 127.0.0.1 -iface lo -n 2";

/// Tries the quick seeds, or those that `SEEDS=first..last` names, and reports every failure.
pub fn try_seeds(quick: Range<u64>, failure: impl Fn(u64) -> Option<String>) {
    let seeds = std::env::var("SEEDS").map_or(quick, |range| {
        let (first, last) = range.split_once("..").expect("SEEDS reads first..last");
        first.parse().unwrap()..last.parse().unwrap()
    });
    let failures: Vec<_> = seeds.filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// A copy of a folder of `tests/projects`.
    pub fn project(name: &str) -> Folder {
        let folder = Folder::with(&[]);
        folder.run(&format!("cp -R '{}/tests/projects/{name}/.' .", env!("CARGO_MANIFEST_DIR")));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Runs a shell command, in which `oxfort` is the compiler under test.
    pub fn output(&self, command: &str) -> Output {
        let compiler = PathBuf::from(env!("CARGO_BIN_EXE_oxfort"));
        let path = format!("{}:{}", compiler.parent().unwrap().display(), std::env::var("PATH").unwrap());
        Command::new("sh").args(["-ec", command]).env("PATH", path).current_dir(&self.0).output().unwrap()
    }

    /// The standard output of a command that has to succeed.
    #[track_caller]
    pub fn run(&self, command: &str) -> String {
        let output = self.output(command);
        let [printed, messages] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success(), "{command}: {}\n{printed}{messages}", output.status);
        String::from_utf8(output.stdout).unwrap()
    }

    /// The standard error of a command that has to exit with this status.
    #[track_caller]
    pub fn fail(&self, status: i32, command: &str) -> String {
        let output = self.output(command);
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "{command}\n{messages}");
        messages
    }
}
