//! Flags that choose the optimisations and the processor.

use codegen::Level;
use target::Backend;

use super::Action::*;
use super::{BadValue, Flag, choose, number, setter};
use crate::invocation::Invocation;

#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    ("-O", Joined(optimize)),
    ("-march=", Joined(setter!(|it, name| it.codegen.processor = Some(processor(it, "-march=", name)?)))),
    ("-mcpu=", Joined(setter!(|it, name| it.codegen.processor = Some(processor(it, "-mcpu=", name)?)))),
    ("-mtune=", Joined(setter!(|it, name| it.codegen.tune = Some(processor(it, "-mtune=", name)?)))),
    ("-mtune=generic", Plain(|it| it.codegen.tune = Some("generic".into()))),
    ("-m", Joined(switch_extension)),
    ("-mprefer-vector-width=", Joined(setter!(|it, bits| it.codegen.preferred_vector_bits = choose(bits, WIDTHS)?))),
    ("-mcmodel=", Joined(code_model)),
    ("-m32", Refused),
    ("-ffast-math", Switch(|it, on| it.fast_math = Some(on))),
    ("-funsafe-math-optimizations", Switch(|it, on| it.fast_math = Some(on))),
    ("-ffp-contract=", Joined(setter!(|it, mode| it.codegen.contract = choose(mode, CONTRACTIONS)?))),
    ("-fmax-stack-var-size=", Joined(setter!(|it, size| it.lower.max_stack_variable = number(size)?))),
    ("-fvisibility=", Joined(setter!(|it, reach| it.codegen.hidden_visibility = choose(reach, VISIBILITIES)?))),
    ("-fomit-frame-pointer", Switch(|it, on| it.codegen.frame_pointers = !on)),
    ("--explain", Plain(|it| it.reporting.explains = true)),
    ("-fdisable-pass=", Joined(setter!(|it, names| it.opt.disabled.extend(passes(names)?)))),
    ("-fdump-ir=", Joined(setter!(|it, names| it.opt.dumped.extend(passes(names)?)))),
    ("-fautopar", Switch(|it, on| it.lower.loop_threads = on.then_some(0))),
    ("-ftree-parallelize-loops=", Joined(setter!(|it, count| it.lower.loop_threads = Some(number(count)?).filter(|&count| count > 1)))),
    ("--param", Separate(parameter)),
    ("--param=", Joined(parameter)),

    // Each of these grants a freedom that need not be taken, or tunes a pass of gcc's.
    ("-m64", Ignored), ("-mfpmath=sse", Ignored), ("-mieee-fp", Ignored),
    ("-fstack-arrays", Ignored), ("-funroll-loops", Ignored), ("-funroll-all-loops", Ignored), ("-fpeel-loops", Ignored),
    ("-fvect-cost-model=", Ignored), ("-finline", Ignored),
    ("-fstrict-aliasing", Ignored),
    ("-frepack-arrays", Ignored), ("-fexternal-blas", Ignored), ("-fblas-matmul-limit=", Ignored),
    ("-ffrontend-optimize", Ignored), ("-ffrontend-loop-interchange", Ignored),
    ("-faggressive-function-elimination", Ignored), ("-faggressive-loop-optimizations", Ignored),
    ("-foptimize-sibling-calls", Ignored), ("-fprefetch-loop-arrays", Ignored), ("-fexpensive-optimizations", Ignored),
    ("-fprotect-parens", Ignored), ("-fmath-errno", Ignored), ("-ftrapping-math", Ignored), ("-fsigned-zeros", Ignored),
    ("-ffinite-math-only", Ignored), ("-fassociative-math", Ignored), ("-freciprocal-math", Ignored),
    ("-fcx-fortran-rules", Ignored), ("-fcx-limited-range", Ignored), ("-ffloat-store", Ignored),
    ("-ftrampoline-impl=", Ignored), ("-fstack-protector", Ignored), ("-fstack-protector-", Ignored),
    ("-fstack-clash-protection", Ignored), ("-fcf-protection", Ignored), ("-fcf-protection=", Ignored),
    ("-flto", Ignored), ("-flto=", Ignored), ("-ffat-lto-objects", Ignored), ("-fuse-linker-plugin", Ignored),
    ("-ffunction-sections", Ignored), ("-fdata-sections", Ignored), ("-fplt", Ignored), ("-fcommon", Ignored),
    ("-fsemantic-interposition", Ignored), ("-fexceptions", Ignored), ("-funwind-tables", Ignored),
    ("-fasynchronous-unwind-tables", Ignored), ("-fwhole-file", Ignored), ("-fwhole-program", Ignored),
    ("-fmove-loop-stores", Ignored), ("-fmove-loop-invariants", Ignored), ("-fdelete-null-pointer-checks", Ignored),
    ("-ftree-", Ignored), ("-fipa-", Ignored), ("-fschedule-", Ignored),
    ("-fsched-", Ignored), ("-fselective-scheduling", Ignored), ("-fselective-scheduling2", Ignored),
    ("-fsel-sched-", Ignored), ("-fmodulo-sched", Ignored), ("-fmodulo-sched-", Ignored),
    ("-fgcse", Ignored), ("-fgcse-", Ignored), ("-floop-", Ignored),
    ("-fgraphite", Ignored), ("-fgraphite-identity", Ignored), ("-fsplit-", Ignored),
    ("-funswitch-loops", Ignored), ("-fpredictive-commoning", Ignored),
    ("-fivopts", Ignored), ("-fdse", Ignored), ("-fdce", Ignored),
    ("-fweb", Ignored), ("-frename-registers", Ignored), ("-ftracer", Ignored),
    ("-fcode-hoisting", Ignored), ("-fguess-branch-probability", Ignored), ("-findirect-inlining", Ignored),
    ("-fearly-inlining", Ignored), ("-finline-", Ignored), ("-finline-intrinsics=", Ignored),
    ("-fmalloc-dce", Ignored), ("-falign-functions", Ignored), ("-falign-functions=", Ignored),
    ("-falign-loops", Ignored), ("-falign-loops=", Ignored), ("-fvar-tracking", Ignored),
    ("-fvar-tracking-", Ignored), ("-fcompare-debug", Ignored), ("-fdisable-tree-", Ignored),
    ("-frounding-math", Ignored), ("-fsignaling-nans", Ignored), ("-ftrapv", Ignored),
    ("-fnon-call-exceptions", Ignored), ("-funconstrained-commons", Ignored), ("-ftest-forall-temp", Ignored),
    ("-mvzeroupper", Ignored),
];

const WIDTHS: &[(&str, Option<u32>)] = &[("none", None), ("128", Some(128)), ("256", Some(256)), ("512", Some(512))];
const CODE_MODELS: &[(&str, bool)] = &[("small", false), ("medium", true), ("large", true)];
const CONTRACTIONS: &[(&str, bool)] = &[("off", false), ("on", true), ("fast", true)];
const VISIBILITIES: &[(&str, bool)] = &[("default", false), ("protected", false), ("hidden", true), ("internal", true)];

fn optimize(invocation: &mut Invocation, name: &str) -> Result<(), BadValue> {
    (invocation.codegen.level, invocation.opt.level) = match name {
        "0" => (Level::O0, 0),
        "" | "1" | "g" => (Level::O1, 1),
        "2" => (Level::O2, 2),
        "s" | "z" => (Level::Size, 2),
        "fast" => (Level::O3, 3),
        _ => number::<u32>(name).map(|_| (Level::O3, 3))?,
    };
    invocation.opt.for_size = invocation.codegen.level == Level::Size;
    invocation.is_ofast = name == "fast";
    invocation.pass_to_cc(&[&format!("-O{name}")]);
    Ok(())
}

/// The others tune passes of gcc's.
fn parameter(invocation: &mut Invocation, setting: &str) -> Result<(), BadValue> {
    match setting.split_once('=') {
        Some(("parloops-schedule", "auto" | "runtime")) => invocation.opt.schedule = None,
        Some(("parloops-schedule", name)) => invocation.opt.schedule = Some(choose(name, &opt::Schedule::NAMED)?),
        Some(("parloops-min-work", amount)) => invocation.opt.least_shared_work = Some(number(amount)?),
        _ => {}
    }
    Ok(())
}

fn processor(invocation: &mut Invocation, flag: &str, name: &str) -> Result<String, BadValue> {
    invocation.pass_to_cc(&[&[flag, name].concat()]);
    let target = invocation.codegen.target;
    (name == "native" && target.is_host() || (target.machine.processor)(name).is_some())
        .then(|| name.into())
        .ok_or(BadValue)
}

fn code_model(invocation: &mut Invocation, name: &str) -> Result<(), BadValue> {
    invocation.codegen.large_data = choose(name, CODE_MODELS)?;
    let is_available = !invocation.codegen.large_data || invocation.codegen.target.machine.backend == Backend::X86;
    is_available.then_some(()).ok_or(BadValue)
}

fn switch_extension(invocation: &mut Invocation, word: &str) -> Result<(), BadValue> {
    let name = word.strip_prefix("no-").unwrap_or(word);
    invocation.codegen.features.push((name.into(), name == word));
    invocation.pass_to_cc(&[&format!("-m{word}")]);
    invocation.codegen.target.machine.switches.contains(&name).then_some(()).ok_or(BadValue)
}

fn passes(names: &str) -> Result<Vec<String>, BadValue> {
    let is_known = |name: &str| opt::pass_names().chain(["lower", "all"]).any(|known| known == name);
    names.split(',').map(|name| is_known(name).then(|| name.into()).ok_or(BadValue)).collect()
}
