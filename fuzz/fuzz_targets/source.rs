//! The preprocessor and the parser, and the rendering of what they report. The first byte chooses the options.

#![no_main]

use std::path::Path;

use source::{SourceMap, Standard};
use syntax::{Form, Options, PreprocessMode};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, text)) = input.split_first() else { return };
    let has = |bit: u8| choice >> bit & 1 != 0;
    let options = Options {
        form: if has(0) { Form::Fixed } else { Form::Free },
        preprocess: has(1),
        openmp: has(2),
        dec: has(3),
        cray_pointers: has(3),
        unsigned: has(3),
        dollar_ok: has(3),
        backslash: has(4),
        d_lines_as_code: has(4).then_some(true),
        standard: if has(5) { Standard::F95 } else { Standard::Gnu },
        ..Options::default()
    };
    let reader = |path: &Path| path.ends_with("self").then(|| text.to_vec());
    let (path, mut sources) = (Path::new("input"), SourceMap::new());
    let diagnostics = if has(6) {
        syntax::preprocess(path, text.to_vec(), PreprocessMode::WithLineMarkers, &options, &reader, &mut sources)
            .diagnostics
    } else {
        syntax::parse(path, text.to_vec(), &options, &reader, &mut sources).diagnostics
    };
    for diagnostic in diagnostics.iter().take(8) {
        source::render(diagnostic, &sources, false);
    }
});
