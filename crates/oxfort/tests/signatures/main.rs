//! Checks the calling convention against gcc's, on random signatures. For each, C calls Fortran, which calls C, and
//! every value is checked where it arrives: so a mistake on the way in cannot undo one on the way out.
//!
//! | Variable | Meaning |
//! | --- | --- |
//! | `OXFORT_TEST_TARGET`, `OXFORT_TEST_RUNNER` | The target, and the emulator that runs its programs |
//! | `OXFORT_TEST_SIGNATURES` | How many to try |
//! | `OXFORT_TEST_SEED` | Chooses them |
//!
//! The target's gcc links the program, so this also shows that such procedures need nothing of the runtime.

mod c;
mod fortran;
mod model;

use std::path::Path;
use std::process::Command;

use model::Batch;
use target::Target;

const BATCH_SIZE: u64 = 125;

fn setting(name: &str) -> Option<String> {
    std::env::var(format!("OXFORT_TEST_{name}")).ok()
}

#[test]
fn c_and_fortran_agree_on_random_signatures() {
    let target = setting("TARGET").map_or(target::HOST, |name| Target::named(&name).expect("a known target"));
    let count = setting("SIGNATURES").map_or(BATCH_SIZE, |count| count.parse().unwrap());
    let first_seed = setting("SEED").map_or(1, |seed| seed.parse().unwrap());
    for seed in (first_seed..).take(count.div_ceil(BATCH_SIZE) as usize) {
        let folder = tempfile::tempdir().unwrap();
        if let Err(fault) = check(&Batch::random(target, seed, BATCH_SIZE), target, folder.path()) {
            panic!("seed {seed}, whose files are kept in {}: {fault}", folder.keep().display());
        }
    }
    println!("{}: no difference in {} signatures", target.name, count.next_multiple_of(BATCH_SIZE));
}

fn check(batch: &Batch, target: &Target, folder: &Path) -> Result<(), String> {
    let run = |program: &str, arguments: &str| {
        let output = Command::new(program).args(arguments.split_whitespace()).current_dir(folder).output();
        let output = output.map_err(|error| format!("cannot run {program}: {error}"))?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() {
            Ok(text)
        } else {
            Err(format!("{program} {arguments}: {}\n{text}", output.status))
        }
    };
    std::fs::write(folder.join("ends.c"), c::write(batch)).unwrap();
    std::fs::write(folder.join("relays.f90"), fortran::write(batch)).unwrap();
    // Unoptimised, gcc would not rely on how narrow integers are widened.
    run(&target.tool("gcc"), "-O1 -fno-inline -c ends.c")?;
    for level in ["-O0", "-O2"] {
        run(env!("CARGO_BIN_EXE_oxfort"), &format!("--target={} {level} -c relays.f90", target.name))?;
        run(&target.tool("gcc"), &format!("ends.o relays.o -o check{level}.exe"))?;
        let report = run("env", &format!("{} ./check{level}.exe", setting("RUNNER").unwrap_or_default()))?;
        if !report.contains(&format!("{} signatures, 0 differences", batch.signatures.len())) {
            return Err(format!("at {level}:\n{report}"));
        }
    }
    Ok(())
}
