//! A module, or a part of one, as text: what it exports, and everything that it reaches.

use cranelift_entity::EntitySet;
use indexmap::IndexMap;
use ir::{FunctionId, GlobalId, Linkage, Module};
use rustc_hash::{FxBuildHasher, FxHashSet};
use source::SourceMap;

use crate::debug::DebugInfo;
use crate::operand::{Operand, Quoted};
use crate::options::Processor;
use crate::partition::{Item, Share};
use crate::{Level, Options, Relocation, data, function};

/// What the writers of functions and data share.
pub struct Unit<'a> {
    pub module: &'a Module,
    share: &'a Share,
    pub options: &'a Options,
    pub processor: &'a Processor,
    pub metadata: Metadata,
    pub debug: Option<DebugInfo<'a>>,
    /// By name. One that is `None` has only had its address taken so far.
    declarations: IndexMap<String, Option<String>, FxBuildHasher>,
    /// Vector routines, which must outlast the passes that come before the vectoriser.
    pub kept: Vec<String>,
    pending: Vec<Item>,
    seen_functions: EntitySet<FunctionId>,
    seen_globals: EntitySet<GlobalId>,
}

#[derive(Default)]
pub struct Metadata {
    text: String,
    count: u32,
}

impl Metadata {
    /// The number that the next node will have.
    pub fn next(&self) -> u32 {
        self.count
    }

    pub fn add(&mut self, node: std::fmt::Arguments) -> u32 {
        append!(self.text, "!{} = {node}\n", self.count);
        self.count += 1;
        self.count - 1
    }

    pub fn list(&mut self, nodes: impl IntoIterator<Item = u32>) -> u32 {
        let nodes: Vec<_> = nodes.into_iter().map(|node| format!("!{node}")).collect();
        self.add(format_args!("!{{{}}}", nodes.join(",")))
    }
}

pub fn write(module: &Module, share: &Share, sources: &SourceMap, options: &Options, processor: &Processor) -> Vec<u8> {
    let mut metadata = Metadata::default();
    let debug = options.line_tables.then(|| DebugInfo::new(module, share, sources, options, &mut metadata));
    let (declarations, kept, pending, seen_functions, seen_globals) = Default::default();
    let mut unit = Unit {
        module,
        share,
        options,
        processor,
        metadata,
        debug,
        declarations,
        kept,
        pending,
        seen_functions,
        seen_globals,
    };
    unit.request_exports();

    let header =
        format!("source_filename = {}\ntarget triple = \"{}\"\n", Quoted(&options.file), options.target.triple);
    let mut text = header.into_bytes();
    let mut next = 0;
    while let Some(item) = unit.pending.get(next) {
        next += 1;
        match *item {
            Item::Function(id) => text.extend(function::write(&mut unit, &module.functions[id]).bytes()),
            Item::Global(id) => data::write(&mut unit, id, &mut text),
        }
    }
    text.extend(unit.finish().bytes());
    text
}

impl<'a> Unit<'a> {
    pub fn is_optimizing(&self) -> bool {
        self.options.level != Level::O0
    }

    fn request_exports(&mut self) {
        self.constructor().into_iter().for_each(|id| _ = self.function(id));
        for (id, function) in &self.module.functions {
            if function.linkage == Linkage::Exported && self.defines_function(id) {
                self.function(id);
            }
        }
        for (id, global) in &self.module.globals {
            if matches!(global.linkage, Linkage::Exported | Linkage::Common) && self.share.globals.contains(id) {
                self.global(id);
            }
        }
    }

    fn constructor(&self) -> Option<FunctionId> {
        self.module.constructor.filter(|&id| self.defines_function(id))
    }

    pub fn defines_function(&self, id: FunctionId) -> bool {
        self.module.functions[id].body.is_some() && self.share.functions.contains(id)
    }

    /// Whether another part of the module defines this global.
    pub fn is_elsewhere(&self, id: GlobalId) -> bool {
        self.module.globals[id].linkage == Linkage::Exported && !self.share.globals.contains(id)
    }

    /// The address of a function, which will be defined or declared.
    pub fn function(&mut self, id: FunctionId) -> Operand<'a> {
        let function = &self.module.functions[id];
        if self.seen_functions.insert(id) {
            if self.defines_function(id) {
                self.pending.push(Item::Function(id));
            } else {
                self.declarations.entry(function.name.clone()).or_default();
            }
        }
        Operand::Symbol(&function.name)
    }

    pub fn global(&mut self, id: GlobalId) -> Operand<'a> {
        if self.seen_globals.insert(id) {
            self.pending.push(Item::Global(id));
        }
        Operand::Symbol(&self.module.globals[id].name)
    }

    /// Declares a function by what follows `declare`, unless an earlier call has. Tells whether it did.
    pub fn declare(&mut self, name: &str, declaration: impl FnOnce() -> String) -> bool {
        let is_new = !matches!(self.declarations.get(name), Some(Some(_)));
        if is_new {
            self.declarations.insert(name.into(), Some(declaration()));
        }
        is_new
    }

    /// The words that give a definition its linkage, and its `comdat` if it is shared.
    pub fn linkage(&self, linkage: Linkage, name: &str) -> (String, String) {
        let reach = match (self.options.hidden_visibility, self.options.relocation) {
            (true, _) => "hidden ",
            (false, Relocation::Library) => "",
            (false, Relocation::Static | Relocation::Executable) => "dso_local ",
        };
        match linkage {
            Linkage::Private => ("internal ".into(), String::new()),
            Linkage::Exported => (reach.into(), String::new()),
            Linkage::Imported => ("external ".into(), String::new()),
            Linkage::Shared => (format!("linkonce_odr {reach}"), format!("${} = comdat any\n", Quoted(name))),
            Linkage::Common => (format!("common {reach}"), String::new()),
        }
    }

    /// Everything that follows the definitions.
    fn finish(mut self) -> String {
        let mut text = String::new();
        let defined = self
            .module
            .functions
            .iter()
            .filter(|(id, _)| self.defines_function(*id) && self.seen_functions.contains(*id));
        let globals = self.module.globals.iter().filter(|(id, _)| self.seen_globals.contains(*id));
        let taken: FxHashSet<_> = defined.map(|(_, it)| &it.name).chain(globals.map(|(_, it)| &it.name)).collect();
        for (name, declaration) in self.declarations.iter().filter(|(name, _)| !taken.contains(name)) {
            match declaration {
                Some(declaration) => append!(text, "declare {declaration}\n"),
                None => append!(text, "declare void {}()\n", Operand::Symbol(name)),
            }
        }
        if let Some(id) = self.constructor() {
            // The earliest priority that is not the system's.
            let entry = format!("{{i32, ptr, ptr}} {{i32 101, ptr {}, ptr null}}", self.function(id));
            append!(text, "@llvm.global_ctors = appending global [1 x {{i32, ptr, ptr}}] [{entry}]\n");
        }
        if !self.kept.is_empty() {
            let (count, list) = (self.kept.len(), self.kept.join(", ptr @"));
            append!(text, "@llvm.compiler.used = appending global [{count} x ptr] [ptr @{list}], ");
            text += "section \"llvm.metadata\"\n";
        }
        append!(text, "attributes #0 = {{ {} }}\n", self.function_attributes());
        let flags = self.module_flags();
        append!(text, "!llvm.module.flags = !{{{}}}\n", flags.join(","));
        if let Some(debug) = &self.debug {
            append!(text, "!llvm.dbg.cu = !{{!{}}}\n", debug.unit);
        }
        text + &self.metadata.text
    }

    fn function_attributes(&self) -> String {
        let mut attributes = format!("nounwind uwtable \"tune-cpu\"={}", Quoted(&self.processor.tune));
        if self.is_optimizing() {
            // LLVM would put it for `malloc` and a first value of zeros, but glibc keeps no quick cache for it.
            attributes += " \"no-builtin-calloc\"";
        }
        if self.options.level == Level::Size {
            attributes += " optsize";
        }
        if self.options.frame_pointers || !self.is_optimizing() {
            attributes += " \"frame-pointer\"=\"all\"";
        }
        if let Some(bits) = self.options.preferred_vector_bits {
            append!(attributes, " \"prefer-vector-width\"=\"{bits}\"");
        }
        attributes
    }

    fn module_flags(&mut self) -> Vec<String> {
        let relocation = self.options.relocation;
        let flags = [
            (relocation != Relocation::Static, 8, "PIC Level", 2),
            (relocation == Relocation::Executable, 7, "PIE Level", 2),
            (self.debug.is_some(), 7, "Dwarf Version", 5),
            (self.debug.is_some(), 2, "Debug Info Version", 3),
        ];
        let mut node =
            |(_, merge, name, value)| self.metadata.add(format_args!("!{{i32 {merge},!\"{name}\",i32 {value}}}"));
        flags.into_iter().filter(|flag| flag.0).map(|flag| format!("!{}", node(flag))).collect()
    }
}
