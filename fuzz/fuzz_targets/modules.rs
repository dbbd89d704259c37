//! The readers of our own module files and of gfortran's.
//!
//! Either kind has a checksum, which alone would turn away every change. So the input is sealed afresh, and a program
//! then names each word in it, which makes the compiler read that record and all that it leads to.

#![no_main]

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

struct OneFile(String, Vec<u8>);

impl sema::ModuleSource for OneFile {
    fn read(&self, file_name: &str) -> Option<(PathBuf, Vec<u8>)> {
        (file_name.strip_suffix(".mod") == Some(&self.0)).then(|| (file_name.into(), self.1.clone()))
    }
}

fn sealed(input: &[u8]) -> Option<OneFile> {
    if input.starts_with(b"GFORTRAN") {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
        encoder.write_all(input).ok()?;
        return Some(OneFile("m".into(), encoder.finish().ok()?));
    }
    let (line, rest) = input.split_at(input.iter().position(|&byte| byte == b'\n')? + 1);
    let contents = rest.get(8..)?;
    let (&length, directory) = contents.split_first()?;
    let name = str::from_utf8(directory.get(..length.into())?).ok()?;
    Some(OneFile(name.into(), [line, &xxhash_rust::xxh3::xxh3_64(contents).to_le_bytes(), contents].concat()))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let file = sealed(input).unwrap_or_else(|| OneFile("m".into(), input.to_vec()));
    let words = input.split(|&byte| !byte.is_ascii_lowercase() && !byte.is_ascii_digit() && byte != b'_');
    let names: BTreeSet<_> = words.filter(|word| word.first().is_some_and(u8::is_ascii_lowercase)).collect();
    // The missing module keeps the compiler from looking for a likely name for each word that means nothing.
    let mut text = format!("use {}\nuse missing\n", file.0);
    for (number, name) in names.iter().enumerate() {
        text += &format!("type({}), pointer :: fuzzed_{number}\n", String::from_utf8_lossy(name));
    }
    let (options, mut sources) = (syntax::Options::default(), source::SourceMap::new());
    let parsed = syntax::parse(Path::new("user"), (text + "end\n").into(), &options, &|_: &Path| None, &mut sources);
    sema::check(&parsed.file, &sema::Options::default(), &file);
});
