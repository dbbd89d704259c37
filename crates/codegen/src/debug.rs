//! Line tables, and variables for the debugger.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use source::{SourceMap, Span};

use crate::debug_types::TypeNodes;
use crate::operand::Quoted;
use crate::partition::Share;
use crate::unit::Metadata;
use crate::{Level, Options};

pub struct DebugInfo<'a> {
    sources: &'a SourceMap,
    directory: &'a str,
    files: FxHashMap<&'a str, u32>,
    types: TypeNodes<'a>,
    /// The constructs of the current procedure that have variables, by where they start.
    blocks: BTreeMap<u32, LexicalBlock>,
    /// What follows the definition of each global that is described.
    globals: FxHashMap<ir::GlobalId, String>,
    /// The node of the compilation unit.
    pub unit: u32,
}

#[derive(Clone, Copy)]
struct LexicalBlock {
    node: u32,
    end: u32,
    /// Where the one around it starts.
    outer: Option<u32>,
}

/// The nodes of a procedure, and of the file that it begins in.
#[derive(Clone, Copy)]
pub struct Subprogram {
    pub node: u32,
    file: u32,
}

impl<'a> DebugInfo<'a> {
    pub fn new(
        module: &'a ir::Module,
        share: &Share,
        sources: &'a SourceMap,
        options: &'a Options,
        metadata: &mut Metadata,
    ) -> DebugInfo<'a> {
        let types = TypeNodes::write(&module.debug_types, metadata);
        let mut debug = DebugInfo {
            sources,
            directory: &options.directory,
            files: FxHashMap::default(),
            types,
            blocks: BTreeMap::new(),
            globals: FxHashMap::default(),
            unit: 0,
        };
        let file = debug.file(&options.file, metadata);
        debug.files.insert("", file);
        let own = module.debug_globals.iter().filter(|variable| share.globals.contains(variable.global));
        let globals: Vec<_> = own.flat_map(|variable| debug.describe_global(variable, metadata)).collect();
        let globals = metadata.list(globals);
        debug.unit = metadata.add(format_args!(
            "distinct !DICompileUnit(language: DW_LANG_Fortran08, file: !{file}, producer: \"oxfort {}\", \
             isOptimized: {}, emissionKind: FullDebug, globals: !{globals})",
            env!("CARGO_PKG_VERSION"),
            options.level != Level::O0,
        ));
        debug
    }

    /// Once in its module, and once by its name alone.
    fn describe_global(&mut self, variable: &ir::DebugGlobal, metadata: &mut Metadata) -> [u32; 2] {
        let location = self.sources.location(variable.span);
        let (file, line) = (self.file(location.file, metadata), location.line);
        let (name, ty) = (Quoted(&variable.name), self.types.of(variable.ty));
        let scopes = [format!("!DIModule(scope: null, name: {})", Quoted(&variable.module)), format!("!{file}")];
        let nodes = scopes.map(|scope| {
        let node = metadata.add(format_args!(
            "distinct !DIGlobalVariable(name: {name}, scope: {scope}, file: !{file}, line: {line}, type: {ty}, isLocal: false, isDefinition: true)"
        ));
        metadata.add(format_args!("!DIGlobalVariableExpression(var: !{node}, expr: !DIExpression())"))
    });
        self.globals.insert(variable.global, format!(", !dbg !{}, !dbg !{}", nodes[0], nodes[1]));
        nodes
    }

    pub fn attachment(&self, global: ir::GlobalId) -> &str {
        self.globals.get(&global).map_or("", String::as_str)
    }

    fn file(&mut self, name: &'a str, metadata: &mut Metadata) -> u32 {
        let directory = Quoted(self.directory);
        let add = || metadata.add(format_args!("!DIFile(filename: {}, directory: {directory})", Quoted(name)));
        *self.files.entry(name).or_insert_with(add)
    }

    pub fn subprogram(&mut self, body: &ir::Body, symbol: &str, metadata: &mut Metadata) -> Subprogram {
        let location = self.sources.location(body.span);
        let (file, line) = (self.file(location.file, metadata), location.line);
        let name = Quoted(if body.name.is_empty() { symbol } else { &body.name });
        let node = metadata.add(format_args!(
            "distinct !DISubprogram(name: {name}, linkageName: {}, file: !{file}, line: {line}, scopeLine: {line}, \
             type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: !{})",
            Quoted(symbol),
            self.unit,
        ));
        let subprogram = Subprogram { node, file };
        self.blocks.clear();
        for span in body.debug_variables.iter().filter_map(|variable| variable.within) {
            if !self.blocks.contains_key(&span.start) {
                let (outer, line) = (self.block_around(span.start), self.sources.location(span).line);
                let scope = self.scope_of(span, subprogram);
                let node = metadata
                    .add(format_args!("distinct !DILexicalBlock(scope: !{scope}, file: !{file}, line: {line})"));
                self.blocks.insert(span.start, LexicalBlock { node, end: span.end, outer });
            }
        }
        subprogram
    }

    /// Where the innermost block that holds this offset starts.
    fn block_around(&self, offset: u32) -> Option<u32> {
        let latest = self.blocks.range(..=offset).next_back().map(|(&start, _)| start);
        std::iter::successors(latest, |start| self.blocks[start].outer).find(|start| offset < self.blocks[start].end)
    }

    fn scope_of(&self, span: Span, within: Subprogram) -> u32 {
        self.block_around(span.start).map_or(within.node, |start| self.blocks[&start].node)
    }

    /// The records that tell of a variable, whose address is in the slot that the code calls `slot`.
    pub fn declare(
        &mut self,
        variable: &ir::DebugVariable,
        slot: impl std::fmt::Display,
        within: Subprogram,
        metadata: &mut Metadata,
    ) -> String {
        let location = self.sources.location(variable.span);
        let (file, line) = (self.file(location.file, metadata), location.line);
        let scope = variable.within.map_or(within.node, |span| self.scope_of(span, within));
        let mut records = String::new();
        let mut declare = |details: String, offset: u64| {
            let node =
                metadata.add(format_args!("!DILocalVariable(scope: !{scope}, file: !{file}, line: {line}, {details})"));
            let address = format!("!DIExpression(DW_OP_deref, DW_OP_plus_uconst, {offset})");
            append!(
                records,
                "#dbg_declare(ptr {slot}, !{node}, {address}, !DILocation(line: {line}, scope: !{scope}))\n"
            );
            node
        };
        let length = || {
            let ty = "!DIBasicType(name: \"integer(kind=8)\", size: 64, encoding: DW_ATE_signed)";
            declare(
                format!("type: {ty}, flags: DIFlagArtificial, name: \"_{}\"", variable.name),
                abi::descriptor::ELEMENT_SIZE,
            )
        };
        let ty = self.types.with_length(variable.ty, length).unwrap_or_else(|| self.types.of(variable.ty));
        let argument = variable.position.map(|position| format!(", arg: {position}")).unwrap_or_default();
        declare(format!("name: {}, type: {ty}{argument}", Quoted(&variable.name)), 0);
        records
    }

    pub fn location(&mut self, span: Span, within: Subprogram, metadata: &mut Metadata) -> u32 {
        let location = self.sources.location(span);
        let (file, mut scope) = (self.file(location.file, metadata), self.scope_of(span, within));
        if file != within.file {
            scope = metadata.add(format_args!("!DILexicalBlockFile(scope: !{scope}, file: !{file}, discriminator: 0)"));
        }
        let (line, column) = (location.line, location.column.min(u16::MAX.into()));
        metadata.add(format_args!("!DILocation(line: {line}, column: {column}, scope: !{scope})"))
    }
}
