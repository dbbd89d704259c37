//! What the compiler says of itself. Build tools take their GNU path from these answers.

use std::process::Command;

use syntax::MacroOption;

use crate::invocation::{Invocation, Query};
use crate::{Result, files, link};

/// The release of gfortran whose behaviour is followed.
const GNU_VERSION: [u32; 3] = [16, 2, 0];

const HELP: &str = "\
Usage: oxfort [OPTION]... FILE...            compile and link, with gfortran's options
       oxfort run [OPTION]... FILE... [-- ARGUMENT...]
                                             compile, in module order, and run

  -c  -S  -E  -fsyntax-only   stop at an object, assembly, preprocessed text, or checking
  -o FILE                     name the output
  -I DIR  -J DIR              look for modules and included files; write modules
  -O0 .. -O3  -Os  -Ofast     optimise; add -march=native for this processor
  -g  -fcheck=bounds  -Wall   help to find faults
  --explain                   say, by line, where array temporaries were made or spared, and what was fused
  --version  --help

For work on the compiler:
  -fdump-ir=PASS,...          print each procedure after these passes (`lower`, `all`, or a name)
  -fdisable-pass=PASS,...     leave out optional passes
  -S -emit-llvm               write LLVM's text; with -fno-llvm-passes, as LLVM is given it
";

fn gnu_version() -> String {
    GNU_VERSION.map(|number| number.to_string()).join(".")
}

pub fn version() -> String {
    format!("oxfort {} (compatible with GNU Fortran {})", env!("CARGO_PKG_VERSION"), gnu_version())
}

pub fn answer(query: &Query, invocation: &Invocation) -> Result<()> {
    let text = match query {
        Query::Version => version() + "\n",
        Query::VersionNumber => gnu_version() + "\n",
        Query::Machine => invocation.codegen.target.triple.replace("-unknown", "") + "\n",
        Query::Help => HELP.into(),
        Query::SearchDirectories => {
            let output = Command::new("cc").arg("-print-search-dirs").output();
            let output = output.map_err(|error| format!("cannot run cc: {error}"))?;
            let ours = link::search_directories()?.map(|directory| directory.display().to_string()).join(":");
            String::from_utf8_lossy(&output.stdout).replace("libraries: =", &format!("libraries: ={ours}:"))
        }
        Query::Toolchain(flag) => return link::run_cc(Command::new("cc").arg(flag)),
    };
    files::print(text.as_bytes())
}

/// The predefined macros.
pub fn macros(invocation: &Invocation) -> Vec<MacroOption> {
    let [major, minor, patch] = GNU_VERSION;
    let mut definitions = vec![
        format!("__GNUC__={major}"),
        format!("__GNUC_MINOR__={minor}"),
        format!("__GNUC_PATCHLEVEL__={patch}"),
        format!("__VERSION__=\"{}\"", gnu_version()),
        format!("__FINITE_MATH_ONLY__={}", u8::from(invocation.codegen.fast_math)),
    ];
    let fixed = "__GFORTRAN__ __OXFORT__ _LANGUAGE_FORTRAN _LP64 __LP64__ __STDC_HOSTED__ __CHAR_BIT__=8 \
        __SIZEOF_POINTER__=8 __SIZEOF_SHORT__=2 __SIZEOF_INT__=4 __SIZEOF_LONG__=8 __SIZEOF_LONG_LONG__=8 \
        __SIZEOF_SIZE_T__=8 __SIZEOF_FLOAT__=4 __SIZEOF_DOUBLE__=8 __SIZEOF_LONG_DOUBLE__=16 \
        __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412 \
        __BYTE_ORDER__=__ORDER_LITTLE_ENDIAN__ __FLOAT_WORD_ORDER__=__ORDER_LITTLE_ENDIAN__ \
        __GFC_INT_1__ __GFC_INT_2__ __GFC_INT_8__ __GFC_INT_16__ __GFC_REAL_10__ __GFC_REAL_16__";
    let conditional = [(invocation.opt.level > 0, "__OPTIMIZE__"), (invocation.codegen.fast_math, "__FAST_MATH__")];
    let conditional = conditional.into_iter().filter_map(|(holds, name)| holds.then_some(name));
    definitions.extend(fixed.split_whitespace().chain(conditional).map(String::from));
    definitions.into_iter().map(MacroOption::Define).collect()
}
