//! Which of LLVM's passes run, and the settings that differ from its own.

use std::ffi::CStr;

use crate::Level;

/// For the whole process.
pub const SETTINGS: &[&CStr] = &[
    // It would turn MAX, MIN and MERGE into branches, which data seldom lets a processor predict.
    c"-x86-cmov-converter=false",
    // The scheduler compares each of this many accesses to memory with all the others.
    c"-dag-maps-huge-region=200",
];

/// LLVM's `default<O2>`, less what is there for other languages and the clean-ups that find nothing in our code. A loop
/// of unknown count is not unrolled, except by the vectoriser: that costs a tenth of the time, and gains nothing.
/// Arguments are promoted as at `-O3`, because Fortran passes every scalar by address.
const O2: &str = "
    inferattrs, function<eager-inv>(sroa, early-cse, simplifycfg), ipsccp, globalopt,
    require<globals-aa>, function(invalidate<aa>), require<profile-summary>,
    cgscc(devirt<4>(
        inline, function-attrs<skip-non-recursive-function-attrs>, argpromotion,
        function<eager-inv; no-rerun>(
            sroa, early-cse<memssa>, instcombine<no-verify-fixpoint>, jump-threading, correlated-propagation,
            tailcallelim, simplifycfg<switch-range-to-icmp>, reassociate, constraint-elimination,
            loop-mssa(licm<no-allowspeculation>, loop-rotate, licm<allowspeculation>, simple-loop-unswitch),
            simplifycfg<switch-range-to-icmp>, instcombine<no-verify-fixpoint>,
            loop(loop-idiom, indvars, loop-deletion, loop-unroll-full),
            sroa, mldst-motion, gvn, instcombine<no-verify-fixpoint>, jump-threading, correlated-propagation,
            adce, memcpyopt, dse, loop-mssa(licm<allowspeculation>),
            simplifycfg<switch-range-to-icmp; switch-to-arithmetic; hoist-common-insts; sink-common-insts>
        ),
        function-attrs, function(require<should-not-run-function-passes>)
    )),
    deadargelim, globalopt, globaldce, rpo-function-attrs, recompute-globalsaa,
    function<eager-inv>(
        loop(loop-rotate), loop-vectorize, loop-load-elim, instcombine<no-verify-fixpoint>,
        simplifycfg<forward-switch-cond; switch-range-to-icmp; switch-to-arithmetic; switch-to-lookup; no-keep-loops;
            hoist-common-insts; sink-common-insts>,
        slp-vectorizer, vector-combine, loop-unroll<O2; no-runtime>, sroa<preserve-cfg>, infer-alignment,
        instcombine<no-verify-fixpoint>, loop-mssa(licm<allowspeculation>), div-rem-pairs, tailcallelim,
        simplifycfg<switch-range-to-icmp; switch-to-arithmetic; speculate-unpredictables>
    ),
    globaldce, constmerge";

/// In the notation of `opt -passes=`.
pub fn pipeline(level: Level) -> Option<String> {
    let text = match level {
        Level::O0 => return None,
        Level::O1 => "default<O1>",
        Level::O2 => O2,
        Level::O3 => "default<O3>",
        Level::Size => "default<Os>",
    };
    Some(text.split_whitespace().collect())
}
