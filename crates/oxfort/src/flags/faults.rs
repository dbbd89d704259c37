//! Flags for finding faults: warnings, checks and debug information.

use abi::options::exception;

use super::Action::*;
use super::{BadValue, Flag, choose, number, setter};
use crate::invocation::Invocation;
use crate::structured::Format;

#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    ("-g", Joined(debug)),
    ("-fcheck=", Joined(check)),
    ("-fbounds-check", Switch(|it, on| it.lower.checks.bounds = on)),
    ("-fcheck-array-temporaries", Switch(|it, on| it.lower.checks.temporaries = on)),
    ("-ffpe-trap=", Joined(setter!(|it, names| add_exceptions(&mut it.lower.runtime.fpe_trap, names)?))),
    ("-ffpe-summary=", Joined(setter!(|it, names| add_exceptions(&mut it.lower.runtime.fpe_summary, &format!("none,{names}"))?))),
    ("-fbacktrace", Ignored),
    ("-fdebug-prefix-map=", Ignored),
    ("-ffile-prefix-map=", Ignored),
    ("-w", Plain(|it| it.reporting.is_quiet = true)),
    ("-W", Joined(warn)),
    ("-Wall", Plain(|it| it.reporting.all = true)),
    ("-Wextra", Plain(|it| it.reporting.extra = true)),
    ("-Werror", Plain(|it| it.reporting.all_are_errors = true)),
    ("-Wno-error", Plain(|it| it.reporting.all_are_errors = false)),
    ("-Werror=", Joined(setter!(|it, name| warn(it, name).map(|()| it.reporting.errors.push((name.into(), true)))?))),
    ("-Wno-error=", Joined(setter!(|it, name| it.reporting.errors.push((name.into(), false))))),
    ("-Wfatal-errors", Plain(|it| it.reporting.most_errors = 1)),
    ("-pedantic", Plain(|it| it.lower.runtime.pedantic = true)),
    ("-pedantic-errors", Plain(|it| it.reporting.errors.push((source::lint::LEGACY_EXTENSION.name.into(), true)))),
    ("-fmax-errors=", Joined(setter!(|it, count| it.reporting.most_errors = number(count)?))),
    ("-fdiagnostics-color", Switch(|it, on| it.reporting.color = Some(on))),
    ("-fdiagnostics-color=", Joined(setter!(|it, when| it.reporting.color = choose(when, COLORS)?))),
    ("-fdiagnostics-format=", Joined(setter!(|it, name| it.reporting.structured = choose(name, FORMATS)?))),
    ("-dp", Ignored),
    ("-dH", Ignored),
    ("-fdiagnostics-show-option", Ignored),
    ("-fdiagnostics-show-caret", Ignored),
    ("-fdiagnostics-plain-output", Ignored),
    ("-fmessage-length=", Ignored),
];

const COLORS: &[(&str, Option<bool>)] = &[("always", Some(true)), ("never", Some(false)), ("auto", None)];

const FORMATS: &[(&str, Option<(Format, bool)>)] = &[
    ("text", None),
    ("json", Some((Format::Json, false))),
    ("json-stderr", Some((Format::Json, false))),
    ("json-file", Some((Format::Json, true))),
    ("sarif", Some((Format::Sarif, false))),
    ("sarif-stderr", Some((Format::Sarif, false))),
    ("sarif-file", Some((Format::Sarif, true))),
];

/// gfortran's warnings that have no lint here.
#[rustfmt::skip]
const OTHER_WARNINGS: &[&str] = &[
    "aliasing", "align-commons", "attributes", "c-binding-type", "conversion-extra", "date-time", "deprecated",
    "do-subscript", "external-argument-mismatch", "float-equal", "format", "frontend-loop-interchange",
    "function-elimination", "intrinsics-std", "lto-type-mismatch", "maybe-uninitialized", "missing-include-dirs",
    "openmp", "overwrite-recursive", "padded", "pedantic", "real-q-constant", "realloc-lhs", "realloc-lhs-all", "shadow",
    "strict-aliasing", "strict-overflow", "tabs", "target-lifetime", "trampolines", "undef", "undefined-do-loop",
    "unreachable-code",  "unused-but-set-variable", "unused-macros", "unused-result", "unused-value",
    "use-without-only", "zerotrip",
];

fn warn(invocation: &mut Invocation, word: &str) -> Result<(), BadValue> {
    let reporting = &mut invocation.reporting;
    match word.strip_prefix("no-") {
        Some(name) => reporting.lints.push((name.into(), false)),
        None if word.is_empty() => reporting.extra = true,
        None if word == "unused" => reporting
            .lints
            .extend(["unused-variable", "unused-label", "unused-function"].map(|name| (name.into(), true))),
        None if source::lint::find(word).is_some() => reporting.lints.push((word.into(), true)),
        None if OTHER_WARNINGS.contains(&word.split('=').next().unwrap_or(word)) => {}
        None => return Err(BadValue),
    }
    Ok(())
}

fn debug(invocation: &mut Invocation, form: &str) -> Result<(), BadValue> {
    let level = ["gdb", "dwarf-", "dwarf"].iter().find_map(|format| form.strip_prefix(format)).unwrap_or(form);
    invocation.codegen.line_tables = level.is_empty() || number::<u8>(level)? > 0;
    invocation.pass_to_cc(&[&format!("-g{form}")]);
    Ok(())
}

fn check(invocation: &mut Invocation, names: &str) -> Result<(), BadValue> {
    let checks = &mut invocation.lower.checks;
    for word in names.split(',') {
        let name = word.strip_prefix("no-").unwrap_or(word);
        let on = name == word;
        match name {
            "all" => {
                *checks = lower::Checks {
                    bounds: on,
                    pointers: on,
                    loops: on,
                    recursion: on,
                    bits: on,
                    temporaries: on,
                    ..*checks
                }
            }
            "bounds" => checks.bounds = on,
            "pointer" => checks.pointers = on,
            "do" => checks.loops = on,
            "recursion" => checks.recursion = on,
            "bits" => checks.bits = on,
            "array-temps" => checks.temporaries = on,
            "undefined" => checks.undefined = on,
            // Every allocation is checked anyway.
            "mem" => {}
            _ => return Err(BadValue),
        }
    }
    Ok(())
}

fn add_exceptions(set: &mut u8, names: &str) -> Result<(), BadValue> {
    let exceptions = [
        ("invalid", exception::INVALID),
        ("denormal", exception::DENORMAL),
        ("zero", exception::ZERO),
        ("overflow", exception::OVERFLOW),
        ("underflow", exception::UNDERFLOW),
        ("inexact", exception::INEXACT),
        ("precision", exception::INEXACT),
        ("all", exception::ALL),
    ];
    for name in names.split(',').filter(|name| !name.is_empty()) {
        *set = if name == "none" { 0 } else { *set | choose(name, &exceptions)? };
    }
    Ok(())
}
