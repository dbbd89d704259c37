//! gfortran's options that tune its own optimiser or messages. Leaving one out gives a program the results that it
//! could have had with it, so they are accepted and do nothing.

const WORDS: &str = "-pipe -m64 -mfpmath=sse -mieee-fp -pedantic -pedantic-errors -static-libgfortran -static-libquadmath \
    -traditional -traditional-cpp -undef -C -nostdinc -save-temps -mno-omit-leaf-frame-pointer -momit-leaf-frame-pointer";

/// Each may follow `-f` or `-fno-`.
const SWITCHES: &str = "aggressive-function-elimination allow-leading-underscore associative-math asynchronous-unwind-tables \
    backtrace builtin caller-saves check-array-temporaries checking common cx-fortran-rules cx-limited-range data-sections \
    dce dec-math defer-pop dse exceptions expensive-optimizations external-blas fat-lto-objects finite-math-only float-store \
    forward-propagate frontend-loop-interchange frontend-optimize function-sections gcse graphite graphite-identity \
    guess-branch-probability ident if-conversion ivopts keep-inline-functions math-errno merge-all-constants merge-constants \
    move-loop-invariants non-call-exceptions openmp-simd optimize-sibling-calls peel-loops plt predictive-commoning \
    prefetch-loop-arrays protect-parens reciprocal-math record-gcc-switches rename-registers reorder-blocks repack-arrays \
    rounding-math semantic-interposition show-column signaling-nans signed-zeros split-loops stack-arrays \
    stack-clash-protection strict-aliasing strict-overflow test-forall-temp toplevel-reorder tracer trapping-math \
    unsafe-math-optimizations unswitch-loops unwind-tables use-linker-plugin var-tracking verbose-asm web whole-file \
    whole-program working-directory";

/// Each may follow `-f` or `-fno-`, and go on in any way.
const FAMILIES: &str = "align-functions align-jumps align-labels align-loops blas-matmul-limit= cf-protection compare-debug \
    debug- diagnostics-path diagnostics-plain diagnostics-show diagnostics-urls excess-precision= file-prefix-map= inline \
    ipa- loop- lto macro-prefix-map= max-array-constructor= max-identifier-length= message-length= random-seed= sched \
    stack-protector stack-reuse= tail-call-workaround trampoline-impl= tree- unroll- vect-cost-model";

/// `switch` is the word without its `-f` or `-fno-`.
pub fn accepts(word: &str, switch: Option<&str>) -> bool {
    WORDS.split(' ').any(|known| known == word)
        || switch.is_some_and(|name| SWITCHES.split(' ').any(|known| known == name) || FAMILIES.split(' ').any(|family| name.starts_with(family)))
}
