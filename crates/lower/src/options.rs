//! The options that change what a program means, or where it keeps its data.

#[derive(Clone, Debug)]
pub struct Options {
    pub target: &'static target::Target,
    /// What a main program passes to the runtime.
    pub runtime: abi::options::Options,
    /// Lets `.AND.` and `.OR.` skip an impure function, as gfortran does from `-O1` on.
    pub optimize: bool,
    /// False under `-fno-realloc-lhs`.
    pub reallocate_on_assignment: bool,
    /// `-fwrapv`
    pub wrap_integers: bool,
    /// `-ff2c`
    pub f2c: bool,
    /// `-fmax-stack-var-size`: a larger local is static, or on the heap if its procedure is recursive.
    pub max_stack_variable: u64,
    /// `-fopenmp`
    pub openmp: Option<OpenMpRuntime>,
    /// `-ftree-parallelize-loops=`: how many threads the optimiser may give a loop, with 0 for the runtime's default.
    pub loop_threads: Option<u32>,
    pub checks: Checks,
    /// `-g`, when nothing is optimised.
    pub describes_variables: bool,
    pub initial: InitialValues,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            target: target::HOST,
            runtime: abi::options::Options::DEFAULT,
            optimize: false,
            reallocate_on_assignment: true,
            wrap_integers: false,
            f2c: false,
            max_stack_variable: 65536,
            openmp: None,
            loop_threads: None,
            checks: Checks::default(),
            describes_variables: false,
            initial: InitialValues::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenMpRuntime {
    Libgomp,
    Libomp,
}

/// `-fcheck=`
#[derive(Clone, Copy, Debug, Default)]
pub struct Checks {
    /// Subscripts, substrings, shapes and character lengths.
    pub bounds: bool,
    /// Uses of what is not associated, allocated or present.
    pub pointers: bool,
    pub loops: bool,
    pub recursion: bool,
    /// The positions and counts of the bit intrinsics.
    pub bits: bool,
    /// Warns where an argument is copied to make it contiguous.
    pub temporaries: bool,
    /// Reads of what was never set.
    pub undefined: bool,
}

/// `-finit-integer=` and its kin: values for the local variables that the program does not initialise.
#[derive(Clone, Copy, Debug, Default)]
pub struct InitialValues {
    pub integer: Option<i64>,
    pub real: Option<InitialReal>,
    pub logical: Option<bool>,
    pub character: Option<u8>,
    /// `-finit-derived`: components get these values too.
    pub components: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InitialReal {
    Zero,
    Infinity,
    NegativeInfinity,
    Nan,
    SignalingNan,
}
