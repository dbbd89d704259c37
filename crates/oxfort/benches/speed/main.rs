//! Times the programs under `bench` as oxfort and its peers build them, side by side, and prints a table.
//!
//! ```text
//! cargo bench --bench speed -- --peer gfortran --peer flang [--runs 3] [--chart FILE.svg] [NAME...]
//! ```
//!
//! A name picks the folders or programs that contain it. Each output must match `NAME.ref`, number by number.

mod chart;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const OXFORT: &str = env!("CARGO_BIN_EXE_oxfort");
const TUNED: &[&str] = &["-O3", "-march=native"];
const PLAIN: &[&str] = &["-O2"];
const ON_THREADS: &[&str] = &["-O3", "-march=native", "-ftree-parallelize-loops=2"];
const TOLERANCE: f64 = 1e-6;

#[derive(Default)]
struct Settings {
    peers: Vec<String>,
    runs: Option<usize>,
    chart: Option<String>,
    names: Vec<String>,
}

/// The speed-ups of one program.
struct Row {
    folder: String,
    name: String,
    tuned: f64,
    plain: f64,
    /// Against oxfort's own serial code.
    on_threads: Option<f64>,
}

fn main() {
    let settings = settings();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../bench");
    let programs = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let is_chosen = |path: &PathBuf| {
        let name = path.strip_prefix(&root).unwrap().to_string_lossy();
        name.ends_with(".ref") && (settings.names.is_empty() || settings.names.iter().any(|it| name.contains(it)))
    };
    println!("| Program | `-O3 -march=native` | `-O2` | Two threads |\n| --- | --- | --- | --- |");
    let mut rows = Vec::new();
    for reference in programs.filter(is_chosen) {
        let row = measure(&settings, &reference);
        print_row(&format!("{}/{}", row.folder, row.name), &row);
        rows.push(row);
    }
    for folder in rows.chunk_by(|one, other| one.folder == other.folder) {
        let mean = |of: fn(&Row) -> Option<f64>| {
            Some((folder.iter().map(|row| of(row).map(f64::ln)).sum::<Option<f64>>()? / folder.len() as f64).exp())
        };
        let [tuned, plain] = [mean(|row| Some(row.tuned)), mean(|row| Some(row.plain))].map(Option::unwrap);
        let row =
            Row { folder: String::new(), name: String::new(), tuned, plain, on_threads: mean(|row| row.on_threads) };
        print_row(&format!("**{}, mean**", folder[0].folder), &row);
    }
    if let Some(path) = settings.chart {
        std::fs::write(root.join("..").join(path), chart::draw(&rows)).unwrap();
    }
}

fn settings() -> Settings {
    let (mut settings, mut words) = (Settings::default(), std::env::args().skip(1));
    while let Some(word) = words.next() {
        match word.as_str() {
            "--bench" => {}
            "--peer" => settings.peers.extend(words.next()),
            "--runs" => settings.runs = words.next().map(|count| count.parse().expect("--runs takes a number")),
            "--chart" => settings.chart = words.next(),
            _ => settings.names.push(word),
        }
    }
    if settings.peers.is_empty() {
        settings.peers.push("gfortran".into());
    }
    settings
}

fn print_row(title: &str, row: &Row) {
    let on_threads = row.on_threads.map_or(String::new(), |gain| format!("{gain:.2}"));
    println!("| {title} | {:.2} | {:.2} | {on_threads} |", row.tuned, row.plain);
}

fn measure(settings: &Settings, reference: &Path) -> Row {
    let [folder, name] = [reference.parent().unwrap(), reference].map(|it| it.file_stem().unwrap().to_string_lossy());
    let compilers = || [OXFORT].into_iter().chain(settings.peers.iter().map(String::as_str));
    let mut builds: Vec<_> = [TUNED, PLAIN].iter().flat_map(|&flags| compilers().map(move |it| (it, flags))).collect();
    builds.extend((folder.ends_with("arrays") || folder.ends_with("loops")).then_some((OXFORT, ON_THREADS)));
    let places: Vec<_> = builds.iter().map(|(compiler, flags)| build(compiler, flags, reference)).collect();
    let mut least = vec![f64::INFINITY; places.len()];
    for _ in 0..settings.runs.unwrap_or(3) {
        least.iter_mut().zip(&places).for_each(|(least, place)| *least = least.min(run(place.path(), reference)));
    }
    let mut groups = least.chunks(1 + settings.peers.len());
    let [tuned, plain] = [(); 2].map(|()| {
        let (ours, peers) = groups.next().unwrap().split_first().unwrap();
        peers.iter().copied().fold(f64::INFINITY, f64::min) / ours
    });
    Row { folder: folder.into(), name: name.into(), tuned, plain, on_threads: groups.next().map(|it| least[0] / it[0]) }
}

fn build(compiler: &str, flags: &[&str], reference: &Path) -> tempfile::TempDir {
    let (place, source) = (tempfile::tempdir().unwrap(), reference.with_extension("f90"));
    let status = Command::new(compiler).args(flags).arg(&source).current_dir(&place).status();
    assert!(status.is_ok_and(|it| it.success()), "{compiler} cannot build {}", source.display());
    place
}

/// The wall time in seconds.
fn run(place: &Path, reference: &Path) -> f64 {
    let start = Instant::now();
    let output = Command::new(place.join("a.out")).current_dir(place).output().unwrap();
    let seconds = start.elapsed().as_secs_f64();
    let numbers =
        |text: &str| text.split_whitespace().map(|word| word.parse().unwrap_or(f64::NAN)).collect::<Vec<f64>>();
    let (got, wanted) =
        (numbers(&String::from_utf8_lossy(&output.stdout)), numbers(&std::fs::read_to_string(reference).unwrap()));
    let is_close = |(got, wanted): (&f64, &f64)| (got - wanted).abs() <= TOLERANCE * wanted.abs();
    assert!(
        got.len() == wanted.len() && got.iter().zip(&wanted).all(is_close),
        "{got:?} is not {}",
        reference.display()
    );
    seconds
}
