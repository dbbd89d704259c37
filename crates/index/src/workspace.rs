//! Analyses files in the order of their modules, and again when they, or the modules that they use, change.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use sema::references::{Interface, InterfaceSource};
use source::{Diagnostic, SourceMap, Span, activity};
use syntax::ast::Modules;

use crate::analysis::{Analysis, Findings, digest};
use crate::draft::Plan;
use crate::text::{nearness, normalized};
use crate::{Host, Index};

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
}

struct Draft {
    file: usize,
    plan: Plan,
    analysis: Analysis,
}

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

struct Parsed {
    sources: SourceMap,
    syntax: syntax::Parsed,
    fixed_width: Option<usize>,
    size: usize,
    /// Of a draft, the text that it was made from.
    original: Option<Vec<u8>>,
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
        let mut workspace = Workspace { host, pool, files, numbers, buffers, providers, index, draft: None };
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

    /// As [`refresh_file`](Self::refresh_file), but of a large file only what has been edited and what is at the cursor.
    pub fn refresh_around(&mut self, path: &Path, cursor: Option<usize>) {
        let is_enough =
            |draft: &Draft| self.files[draft.file].path == path && cursor.is_none_or(|it| draft.plan.shows(it));
        if self.draft.as_ref().is_some_and(is_enough) {
            return;
        }
        self.draft = self.make_draft(path, cursor);
        if self.draft.is_none() {
            self.refresh_file(path);
        }
    }

    fn make_draft(&mut self, path: &Path, cursor: Option<usize>) -> Option<Draft> {
        let file = *self.numbers.get(path).filter(|&&file| self.files[file].is_stale)?;
        let whole = Arc::clone(self.index.get(file).filter(|whole| !whole.sections.is_empty())?);
        let original = self.read(path).filter(|bytes| !bytes.starts_with("\u{feff}".as_bytes()))?;
        let mut plan = Plan::new(whole.text(), &whole.sections, &original, cursor);
        let mut parsed = self.parse_bytes(file, std::mem::take(&mut plan.bytes))?;
        self.find_modules(Some(file));
        let providers = outline(&parsed).0.used.into_iter().filter_map(|module| self.provider(&module, file));
        let needed: Vec<PathBuf> = providers.map(|provider| self.files[provider].path.clone()).collect();
        self.refresh_where(|file| needed.contains(&file.path), usize::MAX);
        parsed.original = Some(original);
        let (mut analysis, _) = self.analyze(file, parsed)?;
        let own = analysis.span_of(path)?;
        analysis
            .diagnostics
            .retain(|it| it.span.start >= own.start && plan.is_edited((it.span.start - own.start) as usize));
        // A procedure's callers may be among what is left out.
        analysis.diagnostics.retain(|it| it.lint != Some(&source::lint::UNUSED_FUNCTION));
        analysis.diagnostics.extend(plan.standing(&whole, own.start));
        Some(Draft { file, plan, analysis })
    }

    /// The latest analysis that has a file, which may be a draft, and the span of the file in it.
    pub fn latest(&self, path: &Path) -> Option<(&Analysis, Span)> {
        let draft =
            self.draft.as_ref().filter(|draft| self.files[draft.file].path == path).map(|draft| &draft.analysis);
        draft.and_then(|draft| Some((draft, draft.span_of(path)?))).or_else(|| self.index.analyses_of(path).next())
    }

    /// Does a little of what [`refresh`](Self::refresh) would, and tells whether there was any to do.
    pub fn advance(&mut self) -> bool {
        self.find_modules(None);
        self.refresh_where(|_| true, 1) > 0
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

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        self.buffers.get(&normalized(path)).cloned().or_else(|| self.host.read(path))
    }

    fn parse(&self, number: usize) -> Option<Parsed> {
        self.parse_bytes(number, self.read(&self.files[number].path)?)
    }

    fn parse_bytes(&self, number: usize, bytes: Vec<u8>) -> Option<Parsed> {
        let path = &self.files[number].path;
        activity::begin("parsing", &path.to_string_lossy());
        let (options, size, mut sources) = (self.host.syntax_options(path, &bytes), bytes.len(), SourceMap::new());
        let syntax = survive(|| syntax::parse(path, bytes, &options, &|path: &Path| self.read(path), &mut sources))?;
        let width = options.fixed_line_length.map_or(72, |width| if width == 0 { usize::MAX } else { width });
        Some(Parsed {
            sources,
            syntax,
            fixed_width: (options.form == syntax::Form::Fixed).then_some(width),
            size,
            original: None,
        })
    }

    fn analyze(&self, number: usize, parsed: Parsed) -> Analyzed {
        let (Parsed { sources, syntax, fixed_width, original, .. }, path) = (parsed, &self.files[number].path);
        activity::begin("checking", &path.to_string_lossy());
        let modules = ProjectModules { workspace: self, user: number, inputs: RefCell::default() };
        let options = self.host.sema_options();
        let (outcome, references) = survive(|| sema::analyze(&syntax.file, options, &modules, &modules, &sources))?;
        let mut diagnostics = syntax.diagnostics;
        let mut remarks = Vec::new();
        // What the checker makes of a broken tree is mostly noise.
        if !diagnostics.iter().any(Diagnostic::is_error) {
            diagnostics.extend(outcome.diagnostics);
            remarks = outcome.program.and_then(|it| survive(|| self.host.remarks(&it, &sources))).unwrap_or_default();
        }
        diagnostics.retain_mut(|it| self.host.severity(it).map(|severity| it.severity = severity).is_some());
        let own: Vec<_> = references.modules.iter().map(|module| module.name.clone()).collect();
        let home = |module: &str| match own.iter().any(|name| name == module) {
            true => Some(path.as_path()),
            false => self.provider(module, number).map(|provider| self.files[provider].path.as_path()),
        };
        let findings = Findings {
            sources: &sources,
            fixed_width,
            tree: &syntax.file,
            marks: &syntax.marks,
            original,
            references,
            diagnostics,
            remarks,
        };
        let analysis = Analysis::new(findings, home);
        let interfaces = digest((path, &analysis.modules));
        let versioned = |(name, bytes): (String, Vec<u8>)| {
            let version = xxhash_rust::xxh3::xxh3_64_with_seed(&bytes, interfaces);
            (name, bytes, version)
        };
        let module_files = outcome.module_files.into_iter().map(versioned).collect();
        Some((analysis, Products { module_files, inputs: modules.inputs.into_inner() }))
    }
}

/// A fault of the compiler's has been reported by the time that it arrives here, and costs only the one file.
fn survive<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn outline(parsed: &Parsed) -> (Modules, Vec<PathBuf>) {
    let mut modules = parsed.syntax.file.modules();
    modules.used.sort_unstable();
    modules.used.dedup();
    (modules, parsed.syntax.included.iter().map(|path| normalized(path)).collect())
}

fn misses_an_include(analysis: &Analysis) -> bool {
    analysis.diagnostics.iter().any(|diagnostic| diagnostic.message.starts_with("cannot find the included file"))
}

/// The modules of the project, as one file sees them.
struct ProjectModules<'w, 'h> {
    workspace: &'w Workspace<'h>,
    user: usize,
    inputs: RefCell<Vec<(String, Option<u64>)>>,
}

impl sema::ModuleSource for ProjectModules<'_, '_> {
    fn read(&self, file_name: &str) -> Option<(PathBuf, Vec<u8>)> {
        let found = self.workspace.module_file(file_name, self.user);
        self.inputs.borrow_mut().push((file_name.to_owned(), found.map(|it| it.2)));
        found
            .map(|(name, bytes, _)| (name.into(), bytes.clone()))
            .or_else(|| self.workspace.host.module_file(file_name))
    }
}

impl InterfaceSource for ProjectModules<'_, '_> {
    fn interface(&self, module: &str) -> Option<&Interface> {
        let analysis = self.workspace.index.get(self.workspace.provider(module, self.user)?)?;
        analysis.modules.iter().find(|interface| interface.name == module)
    }
}
