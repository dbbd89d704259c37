//! One Fortran file, through every stage of the compiler.

use std::path::{Path, PathBuf};

use codegen::Output;
use source::{SourceMap, activity};
use syntax::{Form, PreprocessMode};

use crate::dependencies::Footprint;
use crate::invocation::{Invocation, Stage, form_of};
use crate::{Failure, Result, files, omp_lib, sharing};

pub struct Source<'a> {
    pub path: &'a Path,
    pub form: Option<Form>,
    pub is_preprocessed: bool,
}

/// The directories that hold module files.
pub struct ModulePath<'a>(pub Vec<PathBuf>, pub &'a Invocation);

impl sema::ModuleSource for ModulePath<'_> {
    fn read(&self, file_name: &str) -> Option<(PathBuf, Vec<u8>)> {
        if let Some(bytes) = omp_lib::module_file(file_name, self.1.lower.openmp, &self.1.sema) {
            return Some((PathBuf::new(), bytes));
        }
        let mut paths = self.0.iter().map(|directory| directory.join(file_name));
        paths.find_map(|path| std::fs::read(&path).ok().map(|bytes| (path, bytes)))
    }
}

/// A file that has been parsed, with nothing yet shown or written.
pub struct Parsed {
    path: PathBuf,
    sources: SourceMap,
    syntax: syntax::Parsed,
}

pub fn reader(invocation: &Invocation) -> impl syntax::FileReader {
    |path: &Path| {
        let own = || path.ends_with("omp_lib.h").then(|| omp_lib::header(invocation.lower.openmp).into());
        std::fs::read(path).ok().or_else(own)
    }
}

impl Source<'_> {
    pub fn syntax_options(&self, invocation: &Invocation) -> syntax::Options {
        let mut options = invocation.syntax.clone();
        options.form = invocation.form.or(self.form).unwrap_or(form_of(self.path));
        options.preprocess =
            invocation.preprocess.unwrap_or(self.is_preprocessed) && !invocation.is_already_preprocessed;
        if options.preprocess || invocation.stage == Stage::Preprocess {
            options.macros.splice(..0, crate::identity::macros(invocation));
        }
        options.include_directories.extend(invocation.module_directory.clone());
        options
    }

    pub fn preprocess(&self, invocation: &Invocation) -> Result<(Vec<u8>, Footprint)> {
        let mode = match (invocation.lists_macros, invocation.no_line_markers) {
            (true, _) => PreprocessMode::Macros,
            (false, true) => PreprocessMode::Plain,
            (false, false) => PreprocessMode::WithLineMarkers,
        };
        activity::begin("preprocessing", &self.path.to_string_lossy());
        let (options, mut sources) = (self.syntax_options(invocation), SourceMap::new());
        let result =
            syntax::preprocess(self.path, files::read(self.path)?, mode, &options, &reader(invocation), &mut sources);
        invocation.reporting.show(result.diagnostics, &sources)?;
        Ok((result.text, Footprint { read: result.included, modules: Vec::new() }))
    }

    pub fn parse(&self, invocation: &Invocation) -> Result<Parsed> {
        activity::begin("parsing", &self.path.to_string_lossy());
        let (options, mut sources) = (self.syntax_options(invocation), SourceMap::new());
        let syntax = syntax::parse(self.path, files::read(self.path)?, &options, &reader(invocation), &mut sources);
        Ok(Parsed { path: self.path.into(), sources, syntax })
    }
}

impl Parsed {
    pub fn modules(&self) -> syntax::ast::Modules {
        self.syntax.file.modules()
    }

    /// Shows the diagnostics, writes the module files, and returns what LLVM has to compile, if anything.
    pub fn compile(self, invocation: &Invocation, module_directory: &Path) -> Result<(Vec<codegen::Part>, Footprint)> {
        let Parsed { path, sources, syntax: parsed } = self;
        activity::begin("checking", &path.to_string_lossy());
        // Where modules are written comes first, so that a stale copy elsewhere never hides a fresh one.
        let nearby = [module_directory.into(), PathBuf::new(), path.parent().unwrap_or(Path::new("")).into()];
        let modules = ModulePath([&nearby[..], &invocation.syntax.include_directories].concat(), invocation);
        let mut outcome = sema::check(&parsed.file, &invocation.sema, &modules);
        drop(parsed.file);
        if parsed.diagnostics.iter().any(source::Diagnostic::is_error) {
            // What the checker makes of a broken tree is mostly noise.
            (outcome.diagnostics, outcome.program) = (Vec::new(), None);
        }
        outcome.diagnostics.splice(..0, parsed.diagnostics);
        invocation.reporting.show(outcome.diagnostics, &sources)?;
        let program = outcome.program.ok_or(Failure::Reported)?;
        if invocation.has_several_sources() {
            invocation.reporting.show_mismatches(&program, &sources)?;
        }
        if invocation.c_header != lower::Selection::default() {
            files::print(lower::c_header(&program, &sources, &invocation.lower, invocation.c_header).as_bytes())?;
        }
        invocation.reporting.show_remarks(sharing::remarks(&program), &sources)?;
        let mut code = Vec::new();
        if invocation.stage > Stage::Check {
            let mut module = match lower::lower(&program, &sources, &invocation.lower) {
                Ok(module) => module,
                Err(diagnostics) => {
                    return invocation.reporting.show(diagnostics, &sources).and(Err(Failure::Reported));
                }
            };
            drop(program);
            invocation.reporting.show_remarks(opt::run(&mut module, &invocation.opt), &sources)?;
            let options = codegen::Options { file: path.display().to_string(), ..invocation.codegen.clone() };
            code = codegen::translate(&module, &sources, &options, output_kind(invocation));
        }
        activity::begin("writing files", &path.to_string_lossy());
        let mut modules = Vec::new();
        for (name, bytes) in outcome.module_files {
            let path = module_directory.join(name);
            files::update(&path, &bytes)?;
            modules.push(path);
        }
        let mut read = [parsed.included, outcome.modules_read].concat();
        // What the compiler itself provides is in no file.
        read.retain(|path| path.exists());
        Ok((code, Footprint { read, modules }))
    }
}

fn output_kind(invocation: &Invocation) -> Output {
    match (invocation.stage, invocation.emits_llvm, invocation.skips_llvm_passes) {
        (Stage::Assembly, true, true) => Output::UnoptimizedLlvm,
        (Stage::Assembly, true, false) => Output::Llvm,
        (Stage::Assembly, false, _) => Output::Assembly,
        _ => Output::Object,
    }
}
