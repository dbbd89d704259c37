//! `omp_lib`, `omp_lib_kinds` and `omp_lib.h` for either runtime.
//!
//! All three are written from the tables here. A module is checked in memory when a file first uses it.

use std::fmt::Write;
use std::path::Path;

use lower::OpenMpRuntime;

/// Each group's kind, its size, and its constants. These count up from the first, but where one gives a value.
#[rustfmt::skip]
const CONSTANTS: &[(&str, u8, &str, &str)] = &[
    ("sched", 4, "omp_sched_%", "static=1 dynamic guided auto"),
    ("proc_bind", 4, "omp_proc_bind_%", "false=0 true primary master=2 close spread"),
    ("sync_hint", 4, "omp_sync_hint_%", "none=0 uncontended contended nonspeculative=4 speculative=8"),
    ("lock_hint", 4, "omp_lock_hint_%", "none=0 uncontended contended nonspeculative=4 speculative=8"),
    ("pause_resource", 4, "omp_pause_%", "soft=1 hard"),
    ("event_handle", 8, "", ""),
    ("nest_lock", 8, "", ""),
    ("allocator_handle", 8, "omp_%", "null_allocator=0 default_mem_alloc large_cap_mem_alloc const_mem_alloc \
        high_bw_mem_alloc low_lat_mem_alloc cgroup_mem_alloc pteam_mem_alloc thread_mem_alloc"),
    ("memspace_handle", 8, "omp_%_mem_space", "default=0 large_cap const high_bw low_lat"),
    ("alloctrait_key", 4, "omp_atk_%", "sync_hint=1 alignment access pool_size fallback fb_data pinned partition"),
    ("alloctrait_val", 8, "omp_atv_%", "default=-1 false true contended=3 uncontended serialized private all thread \
        pteam cgroup default_mem_fb null_fb abort_fb allocator_fb environment nearest blocked interleaved"),
];

/// Names, with their declarations.
type Dummies = &'static [(&'static str, &'static str)];

/// A routine's result type, or nothing, then its dummies, then the names that have that interface, less `omp_`.
#[rustfmt::skip]
const ROUTINES: &[(&str, Dummies, &str)] = &[
    ("integer(4)", &[], "get_num_threads get_max_threads get_thread_num get_num_procs get_thread_limit get_level \
        get_active_level get_max_active_levels get_supported_active_levels get_proc_bind get_num_places get_place_num \
        get_partition_num_places get_default_device get_num_devices get_device_num get_initial_device get_num_teams \
        get_team_num get_max_teams get_teams_thread_limit get_max_task_priority"),
    ("logical(4)", &[], "in_parallel get_dynamic get_nested get_cancellation in_final is_initial_device"),
    ("real(8)", &[], "get_wtime get_wtick"),
    ("integer(8)", &[], "get_default_allocator"),
    ("integer(4)", &[("level", "integer(4),intent(in)")], "get_ancestor_thread_num get_team_size"),
    ("integer(4)", &[("place_num", "integer(4),intent(in)")], "get_place_num_procs"),
    ("", &[("num_threads", "integer(4),intent(in)")], "set_num_threads"),
    ("", &[("num_teams", "integer(4),intent(in)")], "set_num_teams"),
    ("", &[("thread_limit", "integer(4),intent(in)")], "set_teams_thread_limit"),
    ("", &[("max_levels", "integer(4),intent(in)")], "set_max_active_levels"),
    ("", &[("device_num", "integer(4),intent(in)")], "set_default_device"),
    ("", &[("dynamic_threads", "logical(4),intent(in)")], "set_dynamic"),
    ("", &[("nested", "logical(4),intent(in)")], "set_nested"),
    ("", &[("verbose", "logical(4),intent(in)")], "display_env"),
    ("", &[("kind", "integer(4),intent(in)"), ("chunk_size", "integer(4),intent(in)")], "set_schedule"),
    ("", &[("kind", "integer(4),intent(out)"), ("chunk_size", "integer(4),intent(out)")], "get_schedule"),
    ("", &[("place_num", "integer(4),value"), ("ids", "integer(4),dimension(*)")], "get_place_proc_ids"),
    ("", &[("place_nums", "integer(4),dimension(*)")], "get_partition_place_nums"),
    ("", &[("svar", "integer(LOCK)")], "init_lock destroy_lock set_lock unset_lock"),
    ("logical(4)", &[("svar", "integer(LOCK)")], "test_lock"),
    ("", &[("nvar", "integer(8)")], "init_nest_lock destroy_nest_lock set_nest_lock unset_nest_lock"),
    ("integer(4)", &[("nvar", "integer(8)")], "test_nest_lock"),
    ("", &[("format", "character(*),intent(in)")], "set_affinity_format display_affinity"),
    ("integer(4)", &[("buffer", "character(*)")], "get_affinity_format"),
    ("integer(4)", &[("buffer", "character(*)"), ("format", "character(*),intent(in)")], "capture_affinity"),
    ("integer(4)", &[("kind", "integer(4),value")], "pause_resource_all"),
    ("integer(4)", &[("kind", "integer(4),value"), ("device_num", "integer(4),value")], "pause_resource"),
    ("", &[("event", "integer(8),value")], "fulfill_event"),
    ("", &[("allocator", "integer(8),value")], "destroy_allocator set_default_allocator"),
];

/// What only the module has: these need lines that are too long for fixed form.
const MEMORY_ROUTINES: &str = include_str!("omp_lib_memory.f90");

/// Every line here and in [`interfaces`] is valid in both source forms.
fn kinds(lock_kind: u8) -> String {
    let mut text = String::new();
    let mut define = |kind: u8, name: &str, value: i64| {
        let _ = writeln!(text, "      integer({kind}), parameter :: {name} = {value}");
    };
    define(4, "openmp_version", VERSION);
    define(4, "omp_lock_kind", lock_kind.into());
    for &(group, kind, pattern, names) in CONSTANTS {
        define(4, &format!("omp_{group}_kind"), kind.into());
        let mut value = 0;
        for word in names.split_whitespace() {
            let (name, given) = word.split_once('=').unwrap_or((word, ""));
            value = given.parse().unwrap_or(value + 1);
            define(kind, &pattern.replace('%', name), value);
        }
    }
    text
}

/// A routine with a VALUE dummy is C's. The others are the runtimes' Fortran entry points.
fn interfaces(lock_kind: u8) -> String {
    let mut lines = vec!["interface".to_owned()];
    for &(result, dummies, names) in ROUTINES {
        let list = dummies.iter().map(|dummy| dummy.0).collect::<Vec<_>>().join(",");
        let binding = if dummies.iter().any(|dummy| dummy.1.ends_with("value")) { " bind(c)" } else { "" };
        let keyword = if result.is_empty() { "subroutine" } else { "function" };
        for name in names.split_whitespace() {
            lines.push(format!("{keyword} omp_{name}({list}){binding}"));
            lines.extend(
                dummies.iter().map(|(name, ty)| format!("{} :: {name}", ty.replace("LOCK", &lock_kind.to_string()))),
            );
            lines.extend((!result.is_empty()).then(|| format!("{result} :: omp_{name}")));
            lines.push(format!("end {keyword}"));
        }
    }
    lines.into_iter().chain(["end interface".to_owned()]).map(|line| format!("      {line}\n")).collect()
}

/// The value of `_OPENMP`: version 5.2.
pub const VERSION: i64 = 202111;

fn lock_kind(runtime: Option<OpenMpRuntime>) -> u8 {
    if runtime == Some(OpenMpRuntime::Libomp) { 8 } else { 4 }
}

/// The text of `omp_lib.h`.
pub fn header(runtime: Option<OpenMpRuntime>) -> String {
    kinds(lock_kind(runtime)) + &interfaces(lock_kind(runtime))
}

struct NoModules;

impl sema::ModuleSource for NoModules {
    fn read(&self, _: &str) -> Option<(std::path::PathBuf, Vec<u8>)> {
        None
    }
}

/// The contents of a module file, if it is one of OpenMP's.
pub fn module_file(file_name: &str, runtime: Option<OpenMpRuntime>, options: &sema::Options) -> Option<Vec<u8>> {
    if !["omp_lib.mod", "omp_lib_kinds.mod"].contains(&file_name) {
        return None;
    }
    let [kinds, interfaces] = [kinds, interfaces].map(|write| write(lock_kind(runtime)));
    let text = format!(
        "module omp_lib_kinds\n{kinds}end\nmodule omp_lib\nuse omp_lib_kinds\n{interfaces}{MEMORY_ROUTINES}end\n"
    );
    let mut sources = source::SourceMap::new();
    let parsed = syntax::parse(Path::new("omp_lib"), text.into(), &Default::default(), &|_: &Path| None, &mut sources);
    let outcome =
        sema::check(&parsed.file, &sema::Options { target: options.target, ..Default::default() }, &NoModules);
    outcome.module_files.into_iter().find(|(name, _)| name == file_name).map(|(_, bytes)| bytes)
}
