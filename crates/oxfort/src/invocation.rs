//! Everything that a command line asks for.

use std::path::{Path, PathBuf};

use syntax::Form;

use crate::report::Reporting;

/// Where the command stops. Of several, the earliest holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Preprocess,
    Check,
    Assembly,
    Object,
    #[default]
    Link,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Language {
    /// With no form, the suffix gives it.
    Fortran { form: Option<Form>, is_preprocessed: bool },
    /// For `cc`, under this `-x` if there is one.
    Foreign(Option<String>),
}

pub enum Input {
    Source(PathBuf, Language),
    /// An object or a library.
    Binary(PathBuf),
    LinkerWord(String),
}

/// A question that is answered in place of compiling.
pub enum Query {
    Version,
    VersionNumber,
    Machine,
    Help,
    SearchDirectories,
    HeaderDirectory,
    /// The flags that start like this, for a shell.
    Completions(String),
    /// One that `cc` answers.
    Toolchain(String),
}

/// What `-M` and its kin ask for.
#[derive(Default)]
pub struct Dependencies {
    pub is_wanted: bool,
    /// The rules are the only output.
    pub are_output: bool,
    pub file: Option<PathBuf>,
    pub targets: Vec<String>,
    pub phony_targets: bool,
}

#[derive(Default)]
pub struct Invocation {
    pub stage: Stage,
    pub query: Option<Query>,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    /// The `-x` in force.
    pub language: Option<Language>,
    pub form: Option<Form>,
    pub preprocess: Option<bool>,
    /// `-fpreprocessed`, which overrules `-cpp`.
    pub is_already_preprocessed: bool,
    pub no_line_markers: bool,
    pub lists_macros: bool,
    pub module_directory: Option<PathBuf>,
    pub dependencies: Dependencies,
    pub verbose: bool,
    /// `-fjobs=`: the most threads to compile on.
    pub jobs: Option<usize>,
    pub c_header: lower::Selection,
    pub emits_llvm: bool,
    pub skips_llvm_passes: bool,
    pub default_real: Option<u8>,
    pub default_double_8: bool,
    pub fast_math: Option<bool>,
    pub is_ofast: bool,
    pub second_underscore: Option<bool>,
    /// The flags that `cc` gets along with a file of its own.
    pub foreign_flags: Vec<String>,
    pub reporting: Reporting,
    pub syntax: syntax::Options,
    pub sema: sema::Options,
    pub lower: lower::Options,
    pub opt: opt::Options,
    pub codegen: codegen::Options,
}

fn suffix(path: &Path) -> &str {
    path.extension().and_then(|suffix| suffix.to_str()).unwrap_or_default()
}

pub fn form_of(path: &Path) -> Form {
    if matches!(&*suffix(path).to_lowercase(), "f" | "for" | "ftn" | "fpp") { Form::Fixed } else { Form::Free }
}

impl Language {
    /// By its suffix.
    pub fn of(path: &Path) -> Option<Language> {
        let fortran = |is_preprocessed| Some(Language::Fortran { form: None, is_preprocessed });
        match suffix(path) {
            "f" | "for" | "ftn" | "f90" | "f95" | "f03" | "f08" => fortran(false),
            "F" | "FOR" | "FTN" | "fpp" | "FPP" | "F90" | "F95" | "F03" | "F08" => fortran(true),
            "c" | "i" | "cc" | "cpp" | "cxx" | "C" | "s" | "S" => Some(Language::Foreign(None)),
            _ if path == "-" => fortran(true),
            _ => None,
        }
    }
}

impl Invocation {
    pub fn add_file(&mut self, name: &str) {
        let path = PathBuf::from(name);
        let language = self.language.clone().or(Language::of(&path));
        self.inputs.push(match language {
            Some(language) => Input::Source(path, language),
            None => Input::Binary(path),
        });
    }

    pub fn has_several_sources(&self) -> bool {
        self.inputs.iter().filter(|input| matches!(input, Input::Source(..))).count() > 1
    }

    pub fn set_target(&mut self, target: &'static target::Target) {
        (self.sema.target, self.lower.target, self.codegen.target) = (target, target, target);
    }

    pub fn stop_at(&mut self, stage: Stage) {
        self.stage = self.stage.min(stage);
    }

    pub fn pass_to_linker(&mut self, words: &[&str]) {
        self.inputs.extend(words.iter().map(|&word| Input::LinkerWord(word.into())));
    }

    pub fn pass_to_cc(&mut self, words: &[&str]) {
        self.foreign_flags.extend(words.iter().map(|&word| word.into()));
    }

    /// Works out what depends on more than one flag.
    pub fn settle(&mut self) {
        self.codegen.fast_math = self.fast_math.unwrap_or(self.is_ofast);
        self.sema.second_underscore = self.second_underscore.unwrap_or(self.lower.f2c);
        if let Some(kind) = self.default_real {
            (self.sema.default_real, self.sema.default_double) = (kind, 16);
        }
        if self.default_double_8 {
            self.sema.default_double = 8;
        }
        let reporting = &self.reporting;
        self.sema.lints = !reporting.is_quiet
            && (reporting.all || reporting.extra || reporting.lints.iter().any(|(_, is_on)| *is_on));
        // A free-form line that is too long is an error, unless that is turned off. Then it is read whole.
        let is_off =
            |settings: &[(String, bool)]| settings.contains(&(source::lint::LINE_TRUNCATION.name.into(), false));
        if is_off(&reporting.lints) || is_off(&reporting.errors) {
            self.syntax.free_line_length = Some(0);
        }
        if self.skips_llvm_passes && !self.emits_llvm {
            self.codegen.level = codegen::Level::O0;
        }
        [self.syntax.openmp, self.sema.openmp] = [self.lower.openmp.is_some(); 2];
        self.sema.recursive |= self.syntax.openmp;
        self.opt.regroups = self.codegen.fast_math;
        (self.opt.has_openmp, self.opt.explains) = (self.syntax.openmp, self.reporting.explains);
        self.opt.fuses_products = self.opt.level >= 2 && self.codegen.contract && self.codegen.has_fused_multiply_add();
        self.lower.optimize = self.opt.level > 0;
        self.opt.has_checks = self.lower.checks.bounds || self.lower.checks.pointers;
        self.opt.keeps_marks = self.lower.checks.undefined;
        self.lower.runtime.checks_bounds = self.lower.checks.bounds;
        self.lower.describes_variables = self.codegen.line_tables && self.opt.level == 0;
        self.codegen.traps = self.lower.runtime.fpe_trap != 0;
        self.opt.traps = self.codegen.traps;
        if self.codegen.line_tables {
            self.codegen.directory = std::env::current_dir().unwrap_or_default().display().to_string();
        }
    }
}
