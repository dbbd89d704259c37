//! What the command line says about machine code.

use target::{Backend, Target, VectorLibrary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    O0,
    O1,
    O2,
    O3,
    Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relocation {
    /// For an executable at a fixed address.
    Static,
    /// For any executable.
    Executable,
    /// For a shared library too.
    Library,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Object,
    Assembly,
    Llvm,
    /// The text that LLVM would be given.
    UnoptimizedLlvm,
}

#[derive(Clone)]
pub struct Options {
    pub target: &'static Target,
    pub level: Level,
    /// One that the target knows, or `native`; by default, the baseline.
    pub processor: Option<String>,
    pub tune: Option<String>,
    /// Instruction set extensions switched on or off, in order.
    pub features: Vec<(String, bool)>,
    pub preferred_vector_bits: Option<u32>,
    pub relocation: Relocation,
    /// Static data may exceed 2 GiB.
    pub large_data: bool,
    pub hidden_visibility: bool,
    pub line_tables: bool,
    pub frame_pointers: bool,
    pub fast_math: bool,
    /// A product and a sum may become one fused operation.
    pub contract: bool,
    /// Floating-point exceptions may trap, so an operation must not run where the program does not ask for it.
    pub traps: bool,
    /// Integer overflow wraps.
    pub wraps: bool,
    /// The source file, and the directory that it is named from.
    pub file: String,
    pub directory: String,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            target: target::HOST,
            level: Level::O0,
            processor: None,
            tune: None,
            features: Vec::new(),
            preferred_vector_bits: None,
            relocation: Relocation::Executable,
            large_data: false,
            hidden_visibility: false,
            line_tables: false,
            frame_pointers: false,
            fast_math: false,
            contract: true,
            traps: false,
            wraps: false,
            file: String::new(),
            directory: String::new(),
        }
    }
}

impl Options {
    /// Whether the processor multiplies and adds in one instruction.
    pub fn has_fused_multiply_add(&self) -> bool {
        let last = |features: &str| features.split(',').rfind(|it| it.get(1..) == Some("fma")) == Some("+fma");
        self.target.machine.backend != Backend::X86 || last(&Processor::new(self).features)
    }
}

/// The processor that the options ask for, in LLVM's terms.
pub struct Processor {
    pub name: String,
    pub tune: String,
    pub features: String,
    pub vector_libraries: Vec<&'static VectorLibrary>,
}

impl Processor {
    pub fn new(options: &Options) -> Processor {
        let machine = options.target.machine;
        let wanted = options.processor.as_deref().unwrap_or(machine.baseline);
        let known = |name| (machine.processor)(name).expect("the target knows the processor");
        let (name, mut features): (_, Vec<_>) = if wanted == "native" {
            (crate::llvm::HOST_PROCESSOR.clone(), crate::llvm::HOST_FEATURES.split(',').map(String::from).collect())
        } else {
            let processor = known(wanted);
            (processor.name.into(), processor.features.iter().map(|name| format!("+{name}")).collect())
        };
        features.extend(options.features.iter().map(|(name, on)| format!("{}{name}", if *on { '+' } else { '-' })));
        let tune = match options.tune.as_deref() {
            Some("native") => crate::llvm::HOST_PROCESSOR.clone(),
            // To LLVM, the baseline's name means the first such processor, and not today's usual one.
            None if wanted == machine.baseline && machine.backend == Backend::X86 => "generic".into(),
            Some("generic") => "generic".into(),
            Some(tune) => known(tune).name.into(),
            None => name.clone(),
        };
        // Switching one extension off takes those that build on it along, so only the baseline is then sure.
        let is_reduced = options.features.iter().any(|(_, on)| !on);
        let has = |wanted: &&str| !is_reduced && features.iter().any(|it| it.strip_prefix('+') == Some(wanted));
        let is_usable = |library: &&VectorLibrary| library.enabled_by.is_empty() || library.enabled_by.iter().any(has);
        let vector_libraries = options.target.vector_libraries.iter().filter(is_usable).collect();
        Processor { name, tune, features: features.join(","), vector_libraries }
    }
}
