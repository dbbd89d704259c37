//! Module files whose checksums hold, but whose records lead where no compilation would have them lead.

use std::path::{Path, PathBuf};

struct ModuleFile(Vec<u8>);

impl sema::ModuleSource for ModuleFile {
    fn read(&self, file_name: &str) -> Option<(PathBuf, Vec<u8>)> {
        (file_name == "m.mod").then(|| (file_name.into(), self.0.clone()))
    }
}

impl ModuleFile {
    fn of(source: &str) -> ModuleFile {
        ModuleFile(check(source, &ModuleFile(Vec::new())).module_files.remove(0).1)
    }

    /// Where the bytes that the checksum covers start.
    fn start(&self) -> usize {
        self.0.iter().position(|&byte| byte == b'\n').expect("the file starts with a line of text") + 1 + 8
    }

    fn with_byte(&self, position: usize, byte: u8) -> ModuleFile {
        let (mut bytes, start) = (self.0.clone(), self.start());
        bytes[position] = byte;
        let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[start..]);
        bytes[start - 8..start].copy_from_slice(&checksum.to_le_bytes());
        ModuleFile(bytes)
    }

    /// What `user` is told with each of `bytes` at each place in turn. A panic or an endless recursion fails the test.
    fn messages_when_damaged(&self, bytes: impl Iterator<Item = u8> + Clone, user: &str) -> Vec<String> {
        assert!(check(user, self).diagnostics.is_empty());
        let changes = (self.start()..self.0.len()).flat_map(|position| bytes.clone().map(move |byte| (position, byte)));
        let diagnostics = changes.flat_map(|(position, byte)| check(user, &self.with_byte(position, byte)).diagnostics);
        diagnostics.map(|diagnostic| diagnostic.message).collect()
    }
}

fn check(source: &str, module: &ModuleFile) -> sema::Outcome {
    let (options, mut sources) = (syntax::Options::default(), source::SourceMap::new());
    let parsed = syntax::parse(Path::new("a.f90"), source.into(), &options, &|_: &Path| None, &mut sources);
    sema::check(&parsed.file, &sema::Options::default(), module)
}

/// A reference to one of a file's first records is one byte: twice its number.
fn references() -> impl Iterator<Item = u8> + Clone {
    (0..8).map(|record| 2 * record)
}

const DAMAGED: &str = "the module file `m.mod` is damaged";

/// The first record of this intrinsic module is a type, and it has no file to be read again from.
#[test]
fn a_name_leads_to_a_record_that_is_not_a_symbol() {
    let file = ModuleFile::of("module m\nuse ieee_features, only: ieee_features_type\nend\n");
    let messages = file.messages_when_damaged(references(), "use m\ntype(ieee_features_type) a\nend\n");
    assert!(messages.iter().any(|message| message == DAMAGED));
}

#[test]
fn an_instance_of_a_parameterized_type_leads_back_to_itself() {
    let file = ModuleFile::of("module m\ntype t(k)\ninteger, kind :: k\nend type\ntype(t(4)) a, b\nend\n");
    let messages = file.messages_when_damaged(references(), "use m\nvolatile a\nvolatile b\nend\n");
    assert!(messages.iter().any(|message| message == DAMAGED));
}

#[test]
fn a_parameterized_type_extends_itself() {
    let file =
        ModuleFile::of("module m\ntype p(k)\ninteger, kind :: k\nend type\ntype, extends(p) :: q\nend type\nend\n");
    let messages = file.messages_when_damaged([b'q'].into_iter(), "use m\ntype(q(4)), pointer :: a\nend\n");
    assert!(messages.iter().any(|message| message == "the type `q` extends itself"));
}
