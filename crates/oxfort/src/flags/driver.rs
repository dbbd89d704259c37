//! Flags that choose the steps, the files and the linking.

use std::num::NonZero;

use codegen::Relocation;
use syntax::{Form, MacroOption};

use super::Action::*;
use super::{Flag, choose, number, setter};
use crate::invocation::{Invocation, Language, Query, Stage};

#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    ("--version", Plain(|it| it.query = Some(Query::Version))),
    ("--help", Plain(|it| it.query = Some(Query::Help))),
    ("--completion=", Joined(setter!(|it, start| it.query = Some(Query::Completions(start.into()))))),
    ("-dumpversion", Plain(|it| it.query = Some(Query::VersionNumber))),
    ("-dumpfullversion", Plain(|it| it.query = Some(Query::VersionNumber))),
    ("-dumpmachine", Plain(|it| it.query = Some(Query::Machine))),
    ("-print-search-dirs", Plain(|it| it.query = Some(Query::SearchDirectories))),
    ("--print-search-dirs", Plain(|it| it.query = Some(Query::SearchDirectories))),
    ("-print-file-name=include", Plain(|it| it.query = Some(Query::HeaderDirectory))),
    ("-print-", Joined(setter!(|it, what| it.query = Some(Query::Toolchain(format!("-print-{what}")))))),
    ("--print-", Joined(setter!(|it, what| it.query = Some(Query::Toolchain(format!("-print-{what}")))))),
    ("-v", Plain(|it| it.verbose = true)),
    ("--verbose", Plain(|it| it.verbose = true)),
    ("-ftime-report", Plain(|_| source::activity::start_timing())),
    ("-fjobs=", Joined(setter!(|it, count| it.jobs = Some(number::<NonZero<u8>>(count)?.get().into())))),

    ("-E", Plain(|it| it.stop_at(Stage::Preprocess))),
    ("-fsyntax-only", Plain(|it| it.stop_at(Stage::Check))),
    ("-S", Plain(|it| it.stop_at(Stage::Assembly))),
    ("-c", Plain(|it| it.stop_at(Stage::Object))),
    ("-fc-prototypes", Switch(|it, on| it.c_header.interoperable = on)),
    ("-fc-prototypes-external", Switch(|it, on| it.c_header.external = on)),
    ("-emit-llvm", Plain(|it| it.emits_llvm = true)),
    ("-fllvm-passes", Switch(|it, on| it.skips_llvm_passes = !on)),
    ("-o", Either(setter!(|it, path| it.output = Some(path.into())))),
    ("-x", Either(setter!(|it, name| it.language = choose(name, &languages())?))),
    ("-J", Either(setter!(|it, path| it.module_directory = Some(path.into())))),
    ("-module", Separate(setter!(|it, path| it.module_directory = Some(path.into())))),
    ("-I", Either(setter!(|it, path| include(it, path)))),
    ("-isystem", Either(setter!(|it, path| include(it, path)))),
    ("-iquote", Either(setter!(|it, path| include(it, path)))),
    ("-idirafter", Either(setter!(|it, path| include(it, path)))),
    ("-fintrinsic-modules-path", Either(setter!(|it, path| include(it, path.trim_start_matches('='))))),

    ("-cpp", Plain(|it| it.preprocess = Some(true))),
    ("-nocpp", Plain(|it| it.preprocess = Some(false))),
    ("-fpreprocessed", Switch(|it, on| it.is_already_preprocessed = on)),
    ("-D", Either(setter!(|it, text| define(it, "-D", text, MacroOption::Define)))),
    ("-U", Either(setter!(|it, name| define(it, "-U", name, MacroOption::Undefine)))),
    ("-P", Plain(|it| it.no_line_markers = true)),
    ("-dM", Plain(|it| it.lists_macros = true)),
    ("-M", Plain(only_dependencies)),
    ("-MM", Plain(only_dependencies)),
    ("-MD", Plain(|it| it.dependencies.is_wanted = true)),
    ("-MMD", Plain(|it| it.dependencies.is_wanted = true)),
    ("-MF", Either(setter!(|it, path| it.dependencies.file = Some(path.into())))),
    ("-MT", Either(setter!(|it, target| it.dependencies.targets.push(target.into())))),
    ("-MQ", Either(setter!(|it, target| it.dependencies.targets.push(crate::dependencies::quoted(target))))),
    ("-MP", Plain(|it| it.dependencies.phony_targets = true)),

    ("-fPIC", Switch(|it, on| relocate(it, on, Relocation::Library))),
    ("-fpic", Switch(|it, on| relocate(it, on, Relocation::Library))),
    ("-fPIE", Switch(|it, on| relocate(it, on, Relocation::Executable))),
    ("-fpie", Switch(|it, on| relocate(it, on, Relocation::Executable))),
    ("-L", Either(setter!(|it, path| it.pass_to_linker(&[&format!("-L{path}")])))),
    ("-l", Either(setter!(|it, name| it.pass_to_linker(&[&format!("-l{name}")])))),
    ("-Wl,", Joined(setter!(|it, words| it.pass_to_linker(&[&format!("-Wl,{words}")])))),
    ("-Xlinker", Separate(setter!(|it, word| it.pass_to_linker(&["-Xlinker", word])))),
    ("-u", Separate(setter!(|it, symbol| it.pass_to_linker(&["-u", symbol])))),
    ("-z", Separate(setter!(|it, keyword| it.pass_to_linker(&["-z", keyword])))),
    ("-B", Either(setter!(|it, path| it.pass_to_linker(&["-B", path])))),
    ("--sysroot=", Joined(setter!(|it, path| it.pass_to_linker(&[&format!("--sysroot={path}")])))),
    ("-fuse-ld=", Joined(setter!(|it, name| it.pass_to_linker(&[&format!("-fuse-ld={name}")])))),
    ("-shared", Plain(|it| it.pass_to_linker(&["-shared"]))),
    ("-static", Plain(|it| it.pass_to_linker(&["-static"]))),
    ("-static-pie", Plain(|it| it.pass_to_linker(&["-static-pie"]))),
    ("-static-libgcc", Plain(|it| it.pass_to_linker(&["-static-libgcc"]))),
    ("-pie", Plain(|it| it.pass_to_linker(&["-pie"]))),
    ("-no-pie", Plain(|it| it.pass_to_linker(&["-no-pie"]))),
    ("-pthread", Plain(|it| it.pass_to_linker(&["-pthread"]))),
    ("-rdynamic", Plain(|it| it.pass_to_linker(&["-rdynamic"]))),
    ("-s", Plain(|it| it.pass_to_linker(&["-s"]))),
    ("-static-libgfortran", Ignored),
    ("-static-libquadmath", Ignored),
    ("-pipe", Ignored),
    ("-nostdinc", Ignored),
    ("-std=c", Joined(setter!(|it, rest| it.pass_to_cc(&[&format!("-std=c{rest}")])))),
    ("-Wa,", Joined(setter!(|it, words| it.pass_to_cc(&[&format!("-Wa,{words}")])))),
];

fn languages() -> [(&'static str, Option<Language>); 10] {
    let fortran = |form, is_preprocessed| Some(Language::Fortran { form, is_preprocessed });
    let foreign = |name: &'static str| (name, Some(Language::Foreign(Some(name.into()))));
    [
        ("none", None),
        ("f77", fortran(Some(Form::Fixed), false)),
        ("f77-cpp-input", fortran(Some(Form::Fixed), true)),
        ("f95", fortran(None, false)),
        ("f95-cpp-input", fortran(None, true)),
        foreign("c"),
        foreign("c++"),
        foreign("c-header"),
        foreign("assembler"),
        foreign("assembler-with-cpp"),
    ]
}

fn include(invocation: &mut Invocation, path: &str) {
    invocation.syntax.include_directories.push(path.into());
    invocation.pass_to_cc(&["-I", path]);
}

fn define(invocation: &mut Invocation, flag: &str, text: &str, option: fn(String) -> MacroOption) {
    invocation.syntax.macros.push(option(text.into()));
    invocation.pass_to_cc(&[flag, text]);
}

fn only_dependencies(invocation: &mut Invocation) {
    (invocation.dependencies.is_wanted, invocation.dependencies.are_output) = (true, true);
    invocation.stop_at(Stage::Check);
}

fn relocate(invocation: &mut Invocation, on: bool, relocation: Relocation) {
    invocation.codegen.relocation = if on { relocation } else { Relocation::Static };
    invocation.pass_to_cc(&[if on { "-fPIC" } else { "-fno-PIC" }]);
}
