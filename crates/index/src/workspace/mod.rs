//! Analyses files in the order of their modules, and again when they, or the modules that they use, change.

mod editing;
mod front_end;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use editing::Draft;
use front_end::{Parsed, outline};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use source::Code;
use syntax::ast::Modules;

use crate::text::{nearness, normalized};
use crate::{Analysis, Host, Index};

/// Only the pages that are used are ever mapped, and a generated expression can be very deep.
const STACK_SIZE: usize = 1 << 30;

pub const INTRINSIC_MODULES: [&str; 6] =
    ["iso_fortran_env", "iso_c_binding", "ieee_arithmetic", "ieee_exceptions", "ieee_features", "omp_lib"];

pub struct Workspace<'h> {
    host: &'h dyn Host,
    pool: rayon::ThreadPool,
    files: Vec<File>,
    numbers: FxHashMap<PathBuf, usize>,
    /// What an editor holds, which stands in for the disk.
    buffers: FxHashMap<PathBuf, Vec<u8>>,
    /// The files that define each module.
    providers: FxHashMap<String, Vec<usize>>,
    index: Index,
    /// Of the large file that is being edited, until anything changes.
    draft: Option<Draft>,
    /// While work is done that may be broken off.
    interruption: Option<Interruption>,
}

/// Tells whether there is something more urgent to do. Once it is true, it stays so until the work has stopped.
pub type Interruption = Arc<dyn Fn() -> bool + Send + Sync>;

#[derive(Default)]
struct File {
    path: PathBuf,
    /// `None` until its text, as it now is, has been parsed.
    modules: Option<Modules>,
    included: Vec<PathBuf>,
    /// Kept from the search for its modules until the modules that it uses are ready.
    parsed: Option<Parsed>,
    /// Its text, or one that it includes, has changed since it was analysed.
    is_stale: bool,
    products: Products,
}

#[derive(Default)]
struct Products {
    /// The name, contents and version of each module file.
    module_files: Vec<(String, Vec<u8>, u64)>,
    /// Each module file that was asked for, and the version that was found.
    inputs: Vec<(String, Option<u64>)>,
}

type Analyzed = Option<(Analysis, Products)>;

impl<'h> Workspace<'h> {
    pub fn new(host: &'h dyn Host, paths: impl IntoIterator<Item = PathBuf>) -> Result<Workspace<'h>, String> {
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build();
        let pool = pool.map_err(|error| format!("cannot start threads: {error}"))?;
        let (files, numbers, buffers, providers, index) = Default::default();
        let mut workspace =
            Workspace { host, pool, files, numbers, buffers, providers, index, draft: None, interruption: None };
        paths.into_iter().for_each(|path| workspace.add(&path));
        Ok(workspace)
    }

    /// As it was after the last refresh.
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// Makes a file one of the sources.
    pub fn add(&mut self, path: &Path) {
        self.numbers.entry(normalized(path)).or_insert_with_key(|path| {
            self.files.push(File { path: path.clone(), is_stale: true, ..File::default() });
            self.files.len() - 1
        });
    }

    /// Notes new contents for a file or, with `None`, that the disk has them.
    pub fn change(&mut self, path: &Path, buffer: Option<Vec<u8>>) {
        let path = normalized(path);
        let contents = buffer.clone().or_else(|| self.host.read(&path));
        let old = self.index.analyses().flat_map(Analysis::texts).find(|text| text.path == path);
        let (is_new, is_same) = (old.is_none(), old.is_some_and(|old| Some(&*old.bytes) == contents.as_ref()));
        self.draft = None;
        for (number, file) in self.files.iter_mut().enumerate().filter(|(_, file)| !is_same || file.is_stale) {
            // A new file may be the one that an INCLUDE line could not find.
            let was_missed = is_new && self.index.get(number).is_some_and(|analysis| misses_an_include(analysis));
            if file.path == path || file.included.contains(&path) || was_missed {
                (file.is_stale, file.parsed) = (true, None);
            }
            if file.path == path {
                file.modules = None;
            }
        }
        match buffer {
            Some(buffer) => self.buffers.insert(path, buffer),
            None => self.buffers.remove(&path),
        };
    }

    /// Brings the whole index up to date.
    pub fn refresh(&mut self) {
        self.find_modules(None);
        self.refresh_where(|_| true, usize::MAX);
    }

    /// Brings one file up to date, with the modules that it uses. Of the files that include it, one will do.
    pub fn refresh_file(&mut self, path: &Path) {
        self.find_modules(None);
        let includer = self.files.iter().find(|file| file.included.iter().any(|included| included == path));
        let goal = includer.map_or(path, |file| &file.path).to_owned();
        self.refresh_where(|file| file.path == goal, usize::MAX);
    }

    /// Takes one step towards having these files up to date, and tells whether there was one to take.
    pub fn advance(&mut self, is_wanted: impl Fn(&Path) -> bool, interruption: Interruption) -> bool {
        self.interruption = Some(interruption);
        self.find_modules(None);
        let has_worked = self.refresh_where(|file| is_wanted(&file.path), 1) > 0;
        self.interruption = None;
        has_worked
    }

    fn is_interrupted(&self) -> bool {
        self.interruption.as_ref().is_some_and(|interruption| interruption())
    }

    /// Returns how many files were analysed.
    fn refresh_where(&mut self, is_goal: impl Fn(&File) -> bool, most: usize) -> usize {
        self.draft = None;
        let included: FxHashSet<&PathBuf> = self.files.iter().flat_map(|file| &file.included).collect();
        // A file that another includes is a part of that one.
        let is_part = |file: &File| included.contains(&file.path) && !file.included.contains(&file.path);
        let (parts, wholes): (Vec<_>, Vec<_>) = (0..self.files.len()).partition(|&number| is_part(&self.files[number]));
        for number in parts {
            self.files[number].is_stale = true;
            self.index.set(number, None);
        }
        let mut count = 0;
        for mut wave in self.waves(wholes.into_iter().filter(|&number| is_goal(&self.files[number]))) {
            wave.retain(|&number| self.needs_analysis(number));
            wave.truncate(most - count);
            count += wave.len();
            let mut jobs: Vec<_> = wave.into_iter().map(|number| (number, self.files[number].parsed.take())).collect();
            jobs.sort_by_key(|(_, parsed)| Reverse(parsed.as_ref().map(|parsed| parsed.size)));
            let analyze = |(number, parsed): (usize, Option<Parsed>)| {
                let parsed = parsed.or_else(|| self.parse(number));
                let outline = parsed.as_ref().map(outline);
                (number, outline, parsed.and_then(|parsed| self.analyze(number, parsed)))
            };
            let done: Vec<_> = self.pool.install(|| jobs.into_iter().par_bridge().map(analyze).collect());
            for (number, outline, analyzed) in done {
                self.note_outline(number, outline.unwrap_or_default());
                self.keep(number, analyzed);
            }
        }
        count
    }

    /// Parses the files whose modules are not known. One that uses none is analysed at once, and its tree is not kept.
    fn find_modules(&mut self, except: Option<usize>) {
        let unknown: Vec<usize> = (0..self.files.len())
            .filter(|&number| self.files[number].modules.is_none() && Some(number) != except)
            .collect();
        let parse = |number: usize| {
            let parsed = self.parse(number);
            let outline = parsed.as_ref().map(outline).unwrap_or_default();
            let (now, later) = if outline.0.used.is_empty() { (parsed, None) } else { (None, parsed) };
            (number, outline, later, now.and_then(|parsed| self.analyze(number, parsed)))
        };
        let mut done: Vec<_> = self.pool.install(|| unknown.into_iter().par_bridge().map(parse).collect());
        done.sort_by_key(|(number, ..)| *number);
        for (number, outline, parsed, analyzed) in done {
            self.note_outline(number, outline);
            match parsed {
                Some(parsed) => self.files[number].parsed = Some(parsed),
                None => self.keep(number, analyzed),
            }
        }
    }

    fn note_outline(&mut self, number: usize, (modules, included): (Modules, Vec<PathBuf>)) {
        if self.index.get(number).is_some() {
            self.providers.values_mut().for_each(|providers| providers.retain(|&other| other != number));
        }
        for name in &modules.defined {
            let providers = self.providers.entry(name.clone()).or_default();
            providers.extend((!providers.contains(&number)).then_some(number));
        }
        (self.files[number].modules, self.files[number].included) = (Some(modules), included);
    }

    fn keep(&mut self, number: usize, analyzed: Analyzed) {
        if analyzed.is_none() && self.is_interrupted() {
            self.files[number].is_stale = true;
            return;
        }
        let (analysis, products) = analyzed.unzip();
        (self.files[number].is_stale, self.files[number].products) = (false, products.unwrap_or_default());
        self.index.set(number, analysis.map(Arc::new));
    }

    /// Of several files that define a module, the nearest.
    fn provider(&self, module: &str, user: usize) -> Option<usize> {
        let others = self.providers.get(module)?.iter().copied().filter(|&other| other != user);
        let path = |number: usize| &self.files[number].path;
        // A stand-in for one of the compiler's own modules is only for the sources beside it.
        let is_beside =
            |other: &usize| path(*other).ancestors().nth(2).is_none_or(|folder| path(user).starts_with(folder));
        others.filter(|other| !INTRINSIC_MODULES.contains(&module) || is_beside(other)).max_by(|&a, &b| {
            nearness(path(a), path(user)).cmp(&nearness(path(b), path(user))).then_with(|| path(b).cmp(path(a)))
        })
    }

    fn module_file(&self, file_name: &str, user: usize) -> Option<&(String, Vec<u8>, u64)> {
        let provider = self.provider(file_name.rsplit_once('.')?.0, user)?;
        self.files[provider].products.module_files.iter().find(|(name, ..)| name == file_name)
    }

    fn needs_analysis(&self, number: usize) -> bool {
        let has_changed = |(name, version): &(String, _)| self.module_file(name, number).map(|it| it.2) != *version;
        self.files[number].is_stale || self.files[number].products.inputs.iter().any(has_changed)
    }

    /// The goals and all that they use, in groups that each use only earlier ones.
    fn waves(&self, goals: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
        let (mut depths, mut waves) = (vec![None; self.files.len()], Vec::new());
        goals.for_each(|goal| _ = self.depth(goal, &mut depths, &mut waves));
        waves
    }

    fn depth(&self, number: usize, depths: &mut [Option<usize>], waves: &mut Vec<Vec<usize>>) -> usize {
        if let Some(known) = depths[number] {
            return known;
        }
        // A cycle ends here, and checking reports the module that it cannot find.
        depths[number] = Some(0);
        let needed = self.files[number]
            .modules
            .iter()
            .flat_map(|modules| modules.used.iter().filter(|name| !modules.defined.contains(name)));
        let providers = needed.filter_map(|name| self.provider(name, number));
        let depth = providers.map(|provider| self.depth(provider, depths, waves) + 1).max().unwrap_or(0);
        depths[number] = Some(depth);
        waves.resize(waves.len().max(depth + 1), Vec::new());
        waves[depth].push(number);
        depth
    }
}

fn misses_an_include(analysis: &Analysis) -> bool {
    analysis.diagnostics.iter().any(|diagnostic| diagnostic.code == Some(Code::MissingInclude))
}
