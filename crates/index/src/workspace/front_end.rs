//! Runs the compiler's parser and checker on one file, against the modules that the workspace has made.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use sema::references::{Interface, InterfaceSource};
use source::{Diagnostic, SourceMap, activity};
use syntax::ast::Modules;

use super::{Analyzed, Products, Workspace};
use crate::analysis::{Analysis, Findings, digest};
use crate::text::normalized;

pub(super) struct Parsed {
    sources: SourceMap,
    syntax: syntax::Parsed,
    fixed_width: Option<usize>,
    pub size: usize,
    /// Of a draft, the text that it was made from.
    pub original: Option<Vec<u8>>,
}

impl Workspace<'_> {
    pub(super) fn read(&self, path: &Path) -> Option<Vec<u8>> {
        self.buffers.get(&normalized(path)).cloned().or_else(|| self.host.read(path))
    }

    pub(super) fn parse(&self, number: usize) -> Option<Parsed> {
        self.parse_bytes(number, self.read(&self.files[number].path)?)
    }

    pub(super) fn parse_bytes(&self, number: usize, bytes: Vec<u8>) -> Option<Parsed> {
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

    pub(super) fn analyze(&self, number: usize, parsed: Parsed) -> Analyzed {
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

pub(super) fn outline(parsed: &Parsed) -> (Modules, Vec<PathBuf>) {
    let mut modules = parsed.syntax.file.modules();
    modules.used.sort_unstable();
    modules.used.dedup();
    (modules, parsed.syntax.included.iter().map(|path| normalized(path)).collect())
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

    fn poll(&self) {
        if self.workspace.is_interrupted() {
            // Unlike a panic, this is not reported.
            std::panic::resume_unwind(Box::new(()));
        }
    }
}
