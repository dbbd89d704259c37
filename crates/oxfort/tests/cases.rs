//! Runs the Fortran files under `tests/run` and `tests/errors`.
//!
//! A file under `run` must compile, run and exit with 0, at `-O0` and at `-O2`. It checks its own results. Comment
//! lines change what is asked:
//!
//! ```text
//! ! flags: -fwrapv              more flags, after the level
//! ! with: parts/shapes.f90      files, Fortran or C, that are compiled first, one by one, and linked in
//! ! env: NAME=value             the environment of the run
//! ! only: x86_64                the machine whose features it tests, such as real(10)
//! ! max-rss-mb: 300             the most memory that the run may take
//! ! expect-runtime-error        the run must fail, not by a signal, and name this file on standard error
//! ! remark: fused line 12       what `--explain` must say at `-O2`; `no-fused` for what it must not
//! ```
//!
//! `NAME.c` beside a case is linked in, and `NAME.out` is its exact output. A folder named `parts` holds no cases.
//! A case with `-fopenmp` also runs on libomp.
//! A file with lines that end in `! expect-error` must be rejected, with a message for each of those lines.

use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use libtest_mimic::{Arguments, Failed, Trial};

const COMPILER: &str = env!("CARGO_BIN_EXE_oxfort");
const TIME_LIMIT_SECONDS: &str = "120";

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").canonicalize().expect("the tests are there");
    let mut trials = Vec::new();
    for path in ["run", "errors"].iter().flat_map(|folder| sources_under(&root.join(folder))) {
        let name = path.strip_prefix(&root).expect("it was found there").display().to_string();
        let case = Case { text: String::from_utf8_lossy(&fs::read(&path).expect("a case can be read")).into(), path };
        let is_elsewhere = case.words("only").iter().any(|machine| !tested_target().starts_with(machine));
        if name.starts_with("errors") {
            trials.push(Trial::test(name, move || case.is_rejected()).with_ignored_flag(is_elsewhere));
            continue;
        }
        if case.words("flags").iter().any(|flag| flag == "-fopenmp") {
            let (case, is_cross) = (case.with_header("flags: -fopenmp=libomp"), tested_target() != target::HOST.name);
            trials.push(Trial::test(format!("{name} libomp"), move || case.runs("-O2")).with_ignored_flag(is_cross));
        }
        for level in ["-O0", "-O2"] {
            let case = case.clone();
            trials
                .push(Trial::test(format!("{name} {level}"), move || case.runs(level)).with_ignored_flag(is_elsewhere));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn sources_under(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else {
        let is_source = path.extension().is_some_and(|suffix| ["f", "f90", "F", "F90"].iter().any(|it| suffix == *it));
        return is_source.then(|| path.into()).into_iter().collect();
    };
    let mut paths: Vec<_> =
        entries.flatten().map(|entry| entry.path()).filter(|path| !path.ends_with("parts")).collect();
    paths.sort();
    paths.iter().flat_map(|path| sources_under(path)).collect()
}

#[derive(Clone)]
struct Case {
    path: PathBuf,
    text: String,
}

struct Finished {
    status: ExitStatus,
    out: Vec<u8>,
    err: String,
    peak_megabytes: i64,
}

impl Finished {
    fn succeeded(self, what: &str) -> Result<Finished, Failed> {
        let out = String::from_utf8_lossy(&self.out);
        require(self.status.success(), format!("{what} ended with {}\n{out}{}", self.status, self.err))?;
        Ok(self)
    }
}

fn require(holds: bool, complaint: String) -> Result<(), Failed> {
    if holds { Ok(()) } else { Err(complaint.into()) }
}

/// `OXFORT_TEST_TARGET` names another machine to compile for.
fn compiler() -> Command {
    let mut command = limited(COMPILER);
    command.arg(format!("--target={}", tested_target()));
    command
}

fn tested_target() -> String {
    std::env::var("OXFORT_TEST_TARGET").unwrap_or(target::HOST.name.into())
}

/// The words of `OXFORT_TEST_RUNNER`, such as an emulator or valgrind, go before the program.
fn runner() -> Vec<String> {
    std::env::var("OXFORT_TEST_RUNNER").unwrap_or_default().split_whitespace().map(String::from).collect()
}

fn limited(program: &str) -> Command {
    let mut command = Command::new("timeout");
    command.args([TIME_LIMIT_SECONDS, program]);
    command
}

fn finish(command: &mut Command, directory: &Path) -> Result<Finished, Failed> {
    let [out, err] = [".stdout", ".stderr"].map(|name| directory.join(name));
    command.current_dir(directory).stdin(Stdio::null()).stdout(File::create(&out)?).stderr(File::create(&err)?);
    let process = command.spawn()?.id();
    // SAFETY: zeros are a valid `rusage`, and the child is ours and has not been waited for.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        libc::wait4(process as i32, &mut status, 0, &mut usage);
        (ExitStatus::from_raw(status), usage)
    };
    let err = String::from_utf8_lossy(&fs::read(err)?).into();
    Ok(Finished { status, out: fs::read(out)?, err, peak_megabytes: usage.ru_maxrss / 1024 })
}

impl Case {
    fn with_header(&self, header: &str) -> Case {
        Case { text: format!("{}\n! {header}\n", self.text), ..self.clone() }
    }

    fn headers(&self, key: &str) -> impl Iterator<Item = &str> {
        let start = format!("! {key}:");
        self.text.lines().filter_map(move |line| line.strip_prefix(&start))
    }

    fn words(&self, key: &str) -> Vec<String> {
        self.headers(key).flat_map(|words| shlex::split(words).expect("a header's quotes are closed")).collect()
    }

    fn name(&self) -> std::borrow::Cow<'_, str> {
        self.path.file_name().expect("a case is a file").to_string_lossy()
    }

    /// Compiles the files that go with this one, and returns their objects.
    fn compile_parts(&self, level: &str, directory: &Path) -> Result<Vec<String>, Failed> {
        let parts = self.words("with").into_iter().map(|name| self.path.with_file_name(name));
        let companion = Some(self.path.with_extension("c")).filter(|path| path.exists());
        let compile = |(number, part): (usize, PathBuf)| {
            let object = format!("part{number}.o");
            let mut command = compiler();
            command.arg(level).args(self.words("flags")).args(["-c", "-o", &object]).arg(part);
            finish(&mut command, directory)?.succeeded("compiling a part").map(|_| object)
        };
        parts.chain(companion).enumerate().map(compile).collect()
    }

    fn is_rejected(&self) -> Result<(), Failed> {
        let directory = tempfile::tempdir()?;
        self.compile_parts("-O0", directory.path())?;
        let compiled = finish(compiler().args(self.words("flags")).arg("-c").arg(&self.path), directory.path())?;
        require(
            compiled.status.code() == Some(1),
            format!("the compiler ended with {}\n{}", compiled.status, compiled.err),
        )?;
        let marked: Vec<_> =
            (1..).zip(self.text.lines()).filter(|(_, line)| line.trim_end().ends_with("! expect-error")).collect();
        require(!marked.is_empty(), "no line is marked".into())?;
        marked.iter().try_for_each(|(number, _)| {
            let is_named = compiled.err.contains(&format!("{}:{number}:", self.name()));
            require(is_named, format!("no message for line {number}\n{}", compiled.err))
        })
    }

    fn runs(&self, level: &str) -> Result<(), Failed> {
        let directory = tempfile::tempdir()?;
        let objects = self.compile_parts(level, directory.path())?;
        let mut command = compiler();
        command.args([level, "--explain"]).args(self.words("flags")).arg(&self.path).args(objects).args(["-o", "case"]);
        let compiled = finish(&mut command, directory.path())?.succeeded("the compiler")?;
        if level == "-O2" {
            self.headers("remark").try_for_each(|remark| self.check_remark(remark, &compiled.err))?;
        }

        let settings = self.words("env");
        let ran = finish(limited("env").args(settings).args(runner()).arg("./case"), directory.path())?;
        if self.text.lines().any(|line| line.starts_with("! expect-runtime-error")) {
            let is_caught =
                ran.status.code().is_some_and(|code| (1..124).contains(&code)) && ran.err.contains(&*self.name());
            return require(is_caught, format!("the fault was not reported; {}\n{}", ran.status, ran.err));
        }
        let ran = ran.succeeded("the program")?;
        if let Ok(expected) = fs::read(self.path.with_extension("out")) {
            require(ran.out == expected, format!("the output differs:\n{}", String::from_utf8_lossy(&ran.out)))?;
        }
        self.words("max-rss-mb").iter().filter(|_| runner().is_empty()).try_for_each(|limit| {
            require(ran.peak_megabytes <= limit.parse()?, format!("the run took {} MB", ran.peak_megabytes))
        })
    }

    fn check_remark(&self, remark: &str, explained: &str) -> Result<(), Failed> {
        let (wanted, number) = remark.trim().split_once(" line ").ok_or("a remark reads `KIND line N`")?;
        let kind = wanted.strip_prefix("no-").unwrap_or(wanted);
        let (place, tag) = (format!("{}:{number}:", self.name()), format!("[{kind}]"));
        let is_said = explained.lines().any(|line| line.contains(&place) && line.ends_with(&tag));
        require(is_said == (kind == wanted), format!("expected{remark}, but the remarks are:\n{explained}"))
    }
}
