//! What the compiler says of itself. Build tools take their GNU path from these answers.

use syntax::MacroOption;

use crate::invocation::{Invocation, Query};
use crate::{Result, cc, files, runtime};

/// The release of gfortran whose behaviour is followed.
const GNU_VERSION: [u32; 3] = [16, 2, 0];

const HELP: &str = "\
Usage: oxfort [OPTION]... FILE...            compile and link, with gfortran's options
       oxfort run [OPTION]... FILE... [-- ARGUMENT...]
                                             compile, in module order, and run
       oxfort xref QUERY [PATH]...           search by what names mean; see oxfort xref --help
       oxfort lsp [OPTION]...                serve an editor
       oxfort build-runtime --target=TRIPLE  build the library that programs for another machine need

  -c  -S  -E  -fsyntax-only   stop at an object, assembly, preprocessed text, or checking
  -o FILE                     name the output
  -I DIR  -J DIR              look for modules and included files; write modules
  -O0 .. -O3  -Os  -Ofast     optimise; add -march=native for this processor
  -g  -fcheck=bounds  -Wall   help to find faults
  --explain                   say, by line, where array temporaries are made, and what is done to each loop
  -fopenmp  -fautopar         run OpenMP's constructs, or any independent loop, on threads
  --target=TRIPLE             compile for another machine, such as aarch64-linux-gnu
  -fc-prototypes              print a C header for what has BIND(C)
  -fjobs=N  -ftime-report     compile on at most N threads; say where the time went
  --version  --help

For work on the compiler:
  -fdump-ir=PASS,...          print each procedure after these passes (`lower`, `all`, or a name)
  -fdisable-pass=PASS,...     leave out optional passes
  -S -emit-llvm               write LLVM's text; with -fno-llvm-passes, as LLVM is given it
  -fno-llvm-passes            run oxfort's own passes, and none of LLVM's
";

fn gnu_version() -> String {
    GNU_VERSION.map(|number| number.to_string()).join(".")
}

pub fn version() -> String {
    format!("oxfort {} (compatible with GNU Fortran {})", env!("CARGO_PKG_VERSION"), gnu_version())
}

pub fn answer(query: &Query, invocation: &Invocation) -> Result<()> {
    let target = invocation.codegen.target;
    let text = match query {
        Query::Version => version() + "\n",
        Query::VersionNumber => gnu_version() + "\n",
        Query::Machine => format!("{}\n", target.name),
        Query::HeaderDirectory => format!("{}\n", runtime::header_directory()?.display()),
        Query::Completions(start) => {
            crate::flags::names().filter(|name| name.starts_with(start)).map(|name| name + "\n").collect()
        }
        Query::Help => HELP.into(),
        Query::SearchDirectories => {
            let [theirs, _] = cc::ask(target, cc::command(target).arg("-print-search-dirs"))?;
            let ours = runtime::search_directories(target)?.map(|directory| directory.display().to_string()).join(":");
            theirs.replace("libraries: =", &format!("libraries: ={ours}:"))
        }
        Query::Toolchain(flag) => return cc::run(target, cc::command(target).arg(flag)),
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
    definitions.extend(date_and_time());
    definitions.extend(invocation.lower.openmp.map(|_| format!("_OPENMP={}", crate::omp_lib::VERSION)));
    let fixed = "__GFORTRAN__ __OXFORT__ _LANGUAGE_FORTRAN __STDC_HOSTED__ __CHAR_BIT__=8 \
        __SIZEOF_POINTER__=8 __SIZEOF_SHORT__=2 __SIZEOF_INT__=4 __SIZEOF_LONG_LONG__=8 \
        __SIZEOF_SIZE_T__=8 __SIZEOF_FLOAT__=4 __SIZEOF_DOUBLE__=8 __SIZEOF_LONG_DOUBLE__=16 \
        __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412 \
        __BYTE_ORDER__=__ORDER_LITTLE_ENDIAN__ __FLOAT_WORD_ORDER__=__ORDER_LITTLE_ENDIAN__ \
        __GFC_INT_1__ __GFC_INT_2__ __GFC_INT_8__ __GFC_INT_16__ __GFC_REAL_16__";
    let target = invocation.codegen.target;
    definitions.push(format!("__SIZEOF_LONG__={}", target.c.long));
    let conditional = [
        (target.c.long == 8, "_LP64"),
        (target.c.long == 8, "__LP64__"),
        (target.real_kinds.contains(&10), "__GFC_REAL_10__"),
        (invocation.opt.level > 0, "__OPTIMIZE__"),
        (invocation.codegen.fast_math, "__FAST_MATH__"),
    ];
    let conditional = conditional.into_iter().filter_map(|(holds, name)| holds.then_some(name));
    definitions.extend(fixed.split_whitespace().chain(conditional).map(String::from));
    definitions.into_iter().map(MacroOption::Define).collect()
}

/// The time of the compilation. A reproducible build fixes it with `SOURCE_DATE_EPOCH`, as for gcc.
fn date_and_time() -> [String; 3] {
    let fixed = std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|seconds| seconds.parse().ok());
    [c"__DATE__=\"%b %e %Y\"", c"__TIME__=\"%T\"", c"__TIMESTAMP__=\"%a %b %e %T %Y\""].map(|format| {
        let mut text = [0_u8; 64];
        // SAFETY: zeros are a valid `tm`, and each pointer is to storage of the size that the call is given.
        let length = unsafe {
            let mut parts = std::mem::zeroed();
            match fixed {
                Some(seconds) => libc::gmtime_r(&seconds, &mut parts),
                None => libc::localtime_r(&libc::time(std::ptr::null_mut()), &mut parts),
            };
            libc::strftime(text.as_mut_ptr().cast(), text.len(), format.as_ptr(), &parts)
        };
        String::from_utf8_lossy(&text[..length]).into_owned()
    })
}
