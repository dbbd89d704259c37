//! The options about optimisation and machine code.

use codegen::{Level, Relocation};

use super::Flag::{self, *};
use super::{Outcome, UNKNOWN, choice, done, number};
use crate::invocation::Invocation;

pub const FLAGS: &[Flag] = &[
    Joined("-O", level),
    Switch("fast-math", |it, on| it.fast_math = Some(on)),
    Joined("-ffp-contract=", |it, when| {
        choice(when, &[("fast", true), ("on", false), ("off", false)]).map(|is_on| it.codegen.contract = is_on)
    }),
    Switch("omit-frame-pointer", |it, on| it.codegen.frame_pointers = !on),
    Joined("-fdisable-pass=", |it, name| pass(name).map(|name| it.opt.disabled.push(name))),
    Joined("-fdump-after=", |it, name| {
        let name = if matches!(name, "lower" | "all") { name.into() } else { pass(name)? };
        it.opt.dumped.push(name);
        Ok(())
    }),
    Joined("-g", |it, detail| {
        let is_known = detail.is_empty() || ["gdb", "dwarf", "z", "split", "record"].iter().any(|form| detail.starts_with(form));
        if !is_known && number::<u8>(detail).is_err() {
            return Err(UNKNOWN.into());
        }
        it.codegen.line_tables = detail != "0";
        for_c(it, format!("-g{detail}"))
    }),
    Switch("PIC", |it, on| relocation(it, on, Relocation::Library)),
    Switch("pic", |it, on| relocation(it, on, Relocation::Library)),
    Switch("PIE", |it, on| relocation(it, on, Relocation::Executable)),
    Switch("pie", |it, on| relocation(it, on, Relocation::Executable)),
    Joined("-fvisibility=", |it, name| {
        let names = [("default", false), ("protected", false), ("hidden", true), ("internal", true)];
        it.codegen.hidden_visibility = choice(name, &names)?;
        for_c(it, format!("-fvisibility={name}"))
    }),
    Joined("-march=", |it, name| {
        it.codegen.processor = processor(it, name)?;
        for_c(it, format!("-march={name}"))
    }),
    Joined("-mtune=", |it, name| done(it.codegen.tune.replace(if name == "generic" { name.into() } else { processor(it, name)? }))),
    Joined("-mcmodel=", |it, name| {
        choice(name, &[("small", false), ("medium", true), ("large", true)]).map(|is_large| it.codegen.large_data = is_large)
    }),
    Joined("-mprefer-vector-width=", |it, bits| {
        let widths = [("none", None), ("128", Some(128)), ("256", Some(256)), ("512", Some(512))];
        choice(bits, &widths).map(|bits| it.codegen.preferred_vector_bits = bits)
    }),
    Joined("-m", |it, switch| {
        let (name, is_on) = switch.strip_prefix("no-").map_or((switch, true), |name| (name, false));
        if !it.codegen.target.switches.contains(&name) {
            return Err(UNKNOWN.into());
        }
        it.codegen.features.push((name.into(), is_on));
        for_c(it, format!("-m{switch}"))
    }),
];

fn for_c(invocation: &mut Invocation, flag: String) -> Outcome {
    invocation.c_flags.push(flag);
    Ok(())
}

fn level(invocation: &mut Invocation, name: &str) -> Outcome {
    invocation.codegen.level = match name {
        "0" => Level::O0,
        "" | "1" | "g" => Level::O1,
        "2" => Level::O2,
        "s" | "z" => Level::Size,
        "fast" => Level::O3,
        _ => number::<u8>(name).map(|_| Level::O3)?,
    };
    invocation.is_fast = name == "fast";
    for_c(invocation, format!("-O{name}"))
}

fn relocation(invocation: &mut Invocation, is_on: bool, relocation: Relocation) {
    invocation.codegen.relocation = if is_on { relocation } else { Relocation::Static };
    invocation.c_flags.extend((is_on && relocation == Relocation::Library).then(|| "-fPIC".into()));
}

fn pass(name: &str) -> Result<String, String> {
    choice(name, &opt::pass_names().map(|name| (name, name.to_owned())).collect::<Vec<_>>())
}

fn processor(invocation: &Invocation, name: &str) -> Result<String, String> {
    let is_known = name == "native" || (invocation.codegen.target.features_of)(name).is_some();
    if is_known { Ok(name.into()) } else { Err(format!("`{name}` is not a known processor")) }
}

/// The last `-O` sets what no flag of its own has.
pub fn settle_optimizer(invocation: &mut Invocation) {
    invocation.codegen.fast_math = invocation.fast_math.unwrap_or(invocation.is_fast);
    let codegen::Options { level, wraps, traps, .. } = invocation.codegen;
    (invocation.opt.for_size, invocation.opt.wraps, invocation.opt.traps) = (level == Level::Size, wraps, traps);
    invocation.opt.level = match level {
        Level::O0 => 0,
        Level::O1 => 1,
        Level::O2 | Level::Size => 2,
        Level::O3 => 3,
    };
}
