//! A folder of sources that has no build set-up, as the index sees it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use index::{Remark, nearness, normalized};
use sema::ModuleSource;
use source::{Diagnostic, Severity, SourceMap};
use syntax::FileReader;
use walkdir::{DirEntry, WalkDir};

use crate::compile::{ModulePath, Source, reader};
use crate::invocation::{Invocation, Language};
use crate::{Result, sharing};

/// The suffixes of files that are there to be included.
const HEADERS: &[&str] = &["h", "inc", "fi", "fh", "i", "ins", "cmn", "com", "blk", "par", "def", "h90", "hf", "i90"];

pub struct Project {
    invocation: Invocation,
    /// Searched for an included file after the `-I` directories.
    header_folders: BTreeSet<PathBuf>,
}

pub fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(normalized(&std::path::absolute(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?))
}

fn is_searched(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !(entry.file_name().as_encoded_bytes().starts_with(b".") || entry.file_name() == "CMakeFiles")
}

impl Project {
    /// Also returns the source files. One that is named outright is a source, whatever its suffix.
    pub fn find(mut invocation: Invocation, roots: Vec<PathBuf>) -> Result<(Project, Vec<PathBuf>)> {
        for directory in &mut invocation.syntax.include_directories {
            *directory = absolute(directory)?;
        }
        let (mut sources, mut header_folders) = (Vec::new(), BTreeSet::new());
        for root in roots {
            std::fs::metadata(&root).map_err(|error| format!("cannot read {}: {error}", root.display()))?;
            let walk = WalkDir::new(absolute(&root)?).follow_links(true).sort_by_file_name();
            // A link that leads nowhere, or round in a circle, is no part of the project.
            for entry in walk.into_iter().filter_entry(is_searched).flatten() {
                let (path, is_file) = (entry.path(), entry.file_type().is_file());
                let suffix = path.extension().unwrap_or_default().to_ascii_lowercase();
                if is_file && (entry.depth() == 0 || is_fortran(path)) {
                    sources.push(path.to_owned());
                } else if is_file && HEADERS.iter().any(|header| suffix == *header) {
                    header_folders.extend(path.parent().map(Path::to_owned));
                } else if !is_file && (entry.depth() == 0 || entry.file_name() == "include") {
                    header_folders.insert(path.to_owned());
                }
            }
        }
        Ok((Project { invocation, header_folders }, without_aliases(sources)))
    }
}

fn is_fortran(path: &Path) -> bool {
    matches!(Language::of(path), Some(Language::Fortran { .. }))
}

/// A file that links also lead to is known by its own path, if that is among them.
fn without_aliases(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut paths: Vec<_> = paths.into_iter().map(|path| (path.canonicalize().unwrap_or_default(), path)).collect();
    paths.sort_by_key(|(real, path)| real != path);
    let mut seen = HashSet::new();
    paths.into_iter().filter_map(|(real, path)| seen.insert(real).then_some(path)).collect()
}

impl index::Host for Project {
    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        reader(&self.invocation).read(path)
    }

    fn is_source(&self, path: &Path) -> bool {
        is_fortran(path)
    }

    /// Builds often pass `-cpp`, so a file that has directives is preprocessed whatever its suffix.
    fn syntax_options(&self, path: &Path, contents: &[u8]) -> syntax::Options {
        let has_directives = contents.starts_with(b"#") || memchr::memmem::find(contents, b"\n#").is_some();
        let by_suffix = matches!(Language::of(path), Some(Language::Fortran { is_preprocessed: true, .. }));
        let source = Source { path, form: None, is_preprocessed: by_suffix || has_directives };
        let mut options = source.syntax_options(&self.invocation);
        let mut folders = Vec::from_iter(&self.header_folders);
        folders.sort_by_cached_key(|folder| Reverse(nearness(folder, path)));
        options.include_directories.extend(folders.into_iter().cloned());
        options
    }

    fn sema_options(&self) -> &sema::Options {
        &self.invocation.sema
    }

    fn module_file(&self, file_name: &str) -> Option<(PathBuf, Vec<u8>)> {
        ModulePath(self.invocation.syntax.include_directories.clone(), &self.invocation).read(file_name)
    }

    fn severity(&self, diagnostic: &Diagnostic) -> Option<Severity> {
        self.invocation.reporting.severity(diagnostic)
    }

    fn remarks(&self, program: &hir::Program, sources: &SourceMap) -> Vec<Remark> {
        if !self.invocation.reporting.explains {
            return Vec::new();
        }
        let (mut remarks, mut vectorized) = (sharing::remarks(program), Vec::new());
        if let Ok(mut module) = lower::lower(program, sources, &self.invocation.lower) {
            remarks.extend(opt::run(&mut module, &self.invocation.opt));
            vectorized = codegen::vectorized_loops(&module, sources, &self.invocation.codegen)
                .unwrap_or_else(|message| panic!("LLVM rejects the code: {message}"));
        }
        let own = remarks.into_iter().map(|opt::Remark { span, kind, message }| {
            let at = sources.location(span);
            Remark { path: normalized(at.file.as_ref()), line: at.line, kind: kind.name(), message }
        });
        let llvms = vectorized.into_iter().map(|codegen::VectorizedLoop { file, line, width }| Remark {
            path: normalized(file.as_ref()),
            line,
            kind: "vectorised",
            message: format!("{width} iterations at a time"),
        });
        own.chain(llvms).filter(|remark| remark.line > 0).collect()
    }
}
