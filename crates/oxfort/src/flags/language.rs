//! Flags that say how source is read, and what it means.

use abi::options::Convert;
use lower::{InitialReal, OpenMpRuntime};
use source::Standard;
use syntax::Form;

use super::Action::*;
use super::{BadValue, Flag, choose, number, setter};
use crate::invocation::Invocation;

#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    ("-ffree-form", Plain(|it| it.form = Some(Form::Free))),
    ("-ffixed-form", Plain(|it| it.form = Some(Form::Fixed))),
    ("-ffixed-line-length-", Joined(setter!(|it, value| it.syntax.fixed_line_length = Some(line_length(value)?)))),
    ("-ffree-line-length-", Joined(setter!(|it, value| it.syntax.free_line_length = Some(line_length(value)?)))),
    ("-std=", Joined(setter!(|it, name| select_standard(it, choose(name, STANDARDS)?)))),
    ("--std=", Joined(setter!(|it, name| select_standard(it, choose(name, STANDARDS)?)))),
    ("-fimplicit-none", Switch(|it, on| it.sema.implicit_none = on)),
    ("-fbackslash", Switch(|it, on| it.syntax.backslash = on)),
    ("-fdollar-ok", Switch(|it, on| it.syntax.dollar_ok = on)),
    ("-fcray-pointer", Switch(|it, on| it.syntax.cray_pointers = on)),
    ("-fd-lines-as-code", Plain(|it| it.syntax.d_lines_as_code = Some(true))),
    ("-fd-lines-as-comments", Plain(|it| it.syntax.d_lines_as_code = Some(false))),
    ("-fdec", Switch(select_dec)),
    ("-fdec-structure", Switch(|it, on| (it.syntax.dec, it.sema.dec) = (on, on))),
    ("-fdec-static", Switch(|it, on| (it.syntax.dec, it.sema.dec) = (on, on))),
    ("-fdec-intrinsic-ints", Switch(|it, on| it.sema.dec = on)),
    ("-fdec-format-defaults", Switch(|it, on| [it.lower.runtime.dec, it.sema.default_widths] = [on; 2])),
    ("-fdec-blank-format-item", Switch(|it, on| [it.lower.runtime.dec, it.sema.default_widths] = [on; 2])),
    ("-fdec-char-conversions", Switch(|it, on| it.sema.character_conversions = on)),
    ("-fpad-source", Switch(|it, on| it.syntax.unpadded = !on)),
    ("-fdec-math", Ignored),
    ("-fpre-include=", Joined(setter!(|it, name| it.syntax.pre_include = Some(name.into())))),
    ("-fallow-argument-mismatch", Switch(|it, on| it.sema.allow_argument_mismatch = on)),
    ("-fallow-invalid-boz", Switch(|it, on| it.sema.allow_invalid_boz = on)),
    ("-frange-check", Switch(|it, on| it.sema.range_check = on)),
    ("-fall-intrinsics", Switch(|it, on| it.sema.all_intrinsics = on)),
    ("-fmax-identifier-length=", Ignored),
    ("-fmax-array-constructor=", Ignored),

    ("-fdefault-real-8", Switch(|it, on| it.default_real = on.then_some(8))),
    ("-fdefault-real-10", Switch(|it, on| it.default_real = on.then_some(10))),
    ("-fdefault-real-16", Switch(|it, on| it.default_real = on.then_some(16))),
    ("-fdefault-double-8", Switch(|it, on| it.default_double_8 = on)),
    ("-fdefault-integer-8", Switch(|it, on| it.sema.default_integer = if on { 8 } else { 4 })),
    ("-finteger-4-integer-8", Plain(|it| (it.sema.integer_4_is_8, it.sema.default_integer) = (true, 8))),
    ("-freal-4-real-", Joined(setter!(|it, kind| promote(it, 4, choose(kind, &[("8", 8), ("10", 10), ("16", 16)])?)))),
    ("-freal-8-real-", Joined(setter!(|it, kind| promote(it, 8, choose(kind, &[("4", 4), ("10", 10), ("16", 16)])?)))),
    ("-fshort-enums", Switch(shorten_enums)),
    ("-fautomatic", Switch(|it, on| it.sema.no_automatic = !on)),
    ("-frecursive", Switch(|it, on| it.sema.recursive = on)),
    ("-finit-local-zero", Switch(initialize_to_zero)),
    ("-finit-integer=", Joined(setter!(|it, value| it.lower.initial.integer = Some(number(value)?)))),
    ("-finit-real=", Joined(setter!(|it, value| it.lower.initial.real = Some(choose(&value.to_lowercase(), REALS)?)))),
    ("-finit-logical=", Joined(setter!(|it, value| it.lower.initial.logical = Some(number(&value.to_lowercase())?)))),
    ("-finit-character=", Joined(setter!(|it, code| it.lower.initial.character = Some(number(code)?)))),
    ("-finit-derived", Switch(|it, on| it.lower.initial.components = on)),
    ("-fconvert=", Joined(setter!(|it, name| it.lower.runtime.convert = choose(name, BYTE_ORDERS)?))),
    ("-frecord-marker=4", Plain(|it| it.lower.runtime.long_record_markers = false)),
    ("-frecord-marker=8", Plain(|it| it.lower.runtime.long_record_markers = true)),
    ("-fmax-subrecord-length=", Joined(setter!(|it, size| it.lower.runtime.max_subrecord_length = subrecord(size)?))),
    ("-funderscoring", Switch(|it, on| it.sema.underscoring = on)),
    ("-fsecond-underscore", Switch(|it, on| it.second_underscore = Some(on))),
    ("-ff2c", Switch(|it, on| it.lower.f2c = on)),
    ("-fsign-zero", Switch(|it, on| [it.lower.runtime.sign_zero, it.sema.sign_zero] = [on; 2])),
    ("-frealloc-lhs", Switch(|it, on| it.lower.reallocate_on_assignment = on)),
    ("-fwrapv", Switch(wrap_integers)),
    ("-fstrict-overflow", Switch(|it, on| wrap_integers(it, !on))),
    ("-fcoarray=single", Plain(|it| it.sema.coarrays = true)),
    ("-fcoarray=none", Plain(|it| it.sema.coarrays = false)),
    ("-fcoarray=lib", Refused),
    ("-fopenmp", Switch(|it, on| it.lower.openmp = on.then_some(it.lower.openmp.unwrap_or(OpenMpRuntime::Libgomp)))),
    ("-fopenmp=", Joined(setter!(|it, name| it.lower.openmp = Some(choose(name, OPENMP_RUNTIMES)?)))),
    ("-fopenmp-simd", Switch(|it, on| it.syntax.openmp_simd = on)),
    ("-fopenacc", Refused),
    ("-fpack-derived", Refused),
    ("-falign-commons", Switch(|it, on| it.sema.align_commons = on)),
    ("-fmodule-private", Switch(|it, on| it.sema.module_private = on)),
    ("-funsigned", Switch(select_unsigned)),
];

const STANDARDS: &[(&str, Standard)] = &[
    ("legacy", Standard::Legacy),
    ("gnu", Standard::Gnu),
    ("f95", Standard::F95),
    ("f2003", Standard::F2003),
    ("f2008", Standard::F2008),
    ("f2008ts", Standard::F2018),
    ("f2018", Standard::F2018),
    ("f2023", Standard::F2023),
];

const OPENMP_RUNTIMES: &[(&str, OpenMpRuntime)] =
    &[("libgomp", OpenMpRuntime::Libgomp), ("libomp", OpenMpRuntime::Libomp)];

const REALS: &[(&str, InitialReal)] = &[
    ("zero", InitialReal::Zero),
    ("inf", InitialReal::Infinity),
    ("-inf", InitialReal::NegativeInfinity),
    ("nan", InitialReal::Nan),
    ("snan", InitialReal::SignalingNan),
];

const BYTE_ORDERS: &[(&str, Convert)] = &[
    ("native", Convert::Native),
    ("swap", Convert::Swap),
    ("big-endian", Convert::BigEndian),
    ("little-endian", Convert::LittleEndian),
];

fn line_length(value: &str) -> Result<usize, BadValue> {
    if value == "none" { Ok(0) } else { number(value).ok().filter(|length| !(1..7).contains(length)).ok_or(BadValue) }
}

fn subrecord(value: &str) -> Result<u32, BadValue> {
    let longest = abi::options::Options::DEFAULT.max_subrecord_length;
    number(value).ok().filter(|length| (1..=longest).contains(length)).ok_or(BadValue)
}

fn select_standard(invocation: &mut Invocation, standard: Standard) {
    (invocation.syntax.standard, invocation.sema.standard) = (standard, standard);
    invocation.lower.runtime.legacy = standard == Standard::Legacy;
    invocation.lower.runtime.standard = match standard {
        Standard::F77 | Standard::F90 | Standard::F95 => 1995,
        Standard::F2003 => 2003,
        Standard::F2008 => 2008,
        Standard::F2018 => 2018,
        Standard::F2023 => 2023,
        Standard::Gnu | Standard::Legacy => abi::options::Options::EXTENDED,
    };
    invocation.sema.allow_argument_mismatch |= standard == Standard::Legacy;
}

fn select_dec(invocation: &mut Invocation, on: bool) {
    let syntax = &mut invocation.syntax;
    [syntax.dec, syntax.dollar_ok, syntax.cray_pointers, invocation.sema.dec, invocation.lower.runtime.dec] = [on; 5];
    [invocation.sema.default_widths, invocation.sema.character_conversions] = [on; 2];
    if on {
        syntax.d_lines_as_code.get_or_insert(false);
    }
}

/// UNSIGNED arithmetic is that of the integers with the same bits, so those have to wrap.
fn select_unsigned(invocation: &mut Invocation, on: bool) {
    [invocation.syntax.unsigned, invocation.sema.unsigned] = [on; 2];
    if on {
        wrap_integers(invocation, true);
    }
}

fn shorten_enums(invocation: &mut Invocation, on: bool) {
    invocation.sema.short_enums = on;
    invocation.pass_to_cc(&[if on { "-fshort-enums" } else { "-fno-short-enums" }]);
}

fn promote(invocation: &mut Invocation, written: u8, meant: u8) {
    let sema = &mut invocation.sema;
    sema.real_promotions.insert(0, (written, meant));
    *if written == 4 { &mut sema.default_real } else { &mut sema.default_double } = meant;
}

fn initialize_to_zero(invocation: &mut Invocation, on: bool) {
    let initial = &mut invocation.lower.initial;
    (initial.integer, initial.real) = (on.then_some(0), on.then_some(InitialReal::Zero));
    (initial.logical, initial.character) = (on.then_some(false), on.then_some(0));
}

fn wrap_integers(invocation: &mut Invocation, on: bool) {
    [invocation.lower.wrap_integers, invocation.opt.wraps, invocation.codegen.wraps] = [on; 3];
}
