//! Line tables, and variables for the debugger.

use rustc_hash::FxHashMap;
use source::{SourceMap, Span};

use crate::debug_types::TypeNodes;
use crate::operand::Quoted;
use crate::unit::Metadata;
use crate::{Level, Options};

pub struct DebugInfo<'a> {
    sources: &'a SourceMap,
    directory: &'a str,
    files: FxHashMap<&'a str, u32>,
    types: TypeNodes,
    /// The node of the compilation unit.
    pub unit: u32,
}

/// The nodes of a procedure, and of the file that it begins in.
#[derive(Clone, Copy)]
pub struct Subprogram {
    pub node: u32,
    file: u32,
}

impl<'a> DebugInfo<'a> {
    pub fn new(
        module: &ir::Module,
        sources: &'a SourceMap,
        options: &'a Options,
        metadata: &mut Metadata,
    ) -> DebugInfo<'a> {
        let types = TypeNodes::write(&module.debug_types, metadata);
        let mut debug =
            DebugInfo { sources, directory: &options.directory, files: FxHashMap::default(), types, unit: 0 };
        let file = debug.file(&options.file, metadata);
        debug.files.insert("", file);
        debug.unit = metadata.add(format_args!(
            "distinct !DICompileUnit(language: DW_LANG_Fortran08, file: !{file}, producer: \"oxfort {}\", \
             isOptimized: {}, emissionKind: FullDebug)",
            env!("CARGO_PKG_VERSION"),
            options.level != Level::O0,
        ));
        debug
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
        Subprogram { node, file }
    }

    pub fn variable(&mut self, variable: &ir::DebugVariable, within: Subprogram, metadata: &mut Metadata) -> u32 {
        let location = self.sources.location(variable.span);
        let (file, line) = (self.file(location.file, metadata), location.line);
        let (name, scope, ty) = (Quoted(&variable.name), within.node, self.types.of(variable.ty));
        metadata.add(format_args!(
            "!DILocalVariable(name: {name}, scope: !{scope}, file: !{file}, line: {line}, type: !{ty})"
        ))
    }

    pub fn location(&mut self, span: Span, within: Subprogram, metadata: &mut Metadata) -> u32 {
        let location = self.sources.location(span);
        let (file, mut scope) = (self.file(location.file, metadata), within.node);
        if file != within.file {
            scope = metadata.add(format_args!("!DILexicalBlockFile(scope: !{scope}, file: !{file}, discriminator: 0)"));
        }
        let (line, column) = (location.line, location.column.min(u16::MAX.into()));
        metadata.add(format_args!("!DILocation(line: {line}, column: {column}, scope: !{scope})"))
    }
}
