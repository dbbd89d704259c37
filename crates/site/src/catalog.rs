//! Gives every file and entity the number by which the pages know it.

use std::path::{Component, Path, PathBuf};

use index::{Analysis, Identity, Index, Node, Text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use source::Span;

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

/// About how many bytes of source one script holds. A browser takes as long to load a small script as one of these.
const BUNDLE_SIZE: usize = 400_000;

pub struct Catalog<'a> {
    pub index: &'a Index,
    /// The name of the folder that holds the project.
    pub title: String,
    pub files: Vec<File<'a>>,
    /// In the order of their names, so that a search for one name reads few shards.
    pub entities: Vec<Node<'a>>,
    pub unused: FxHashSet<usize>,
    file_numbers: FxHashMap<&'a Path, usize>,
    entity_numbers: FxHashMap<Identity, usize>,
}

pub struct File<'a> {
    pub text: &'a Text,
    /// Its path inside the project.
    pub name: String,
    /// Which script has its text.
    pub bundle: usize,
    /// Its own analysis, or those of the files that include it, each with the span that the file has there.
    pub analyses: Vec<(&'a Analysis, Span)>,
}

impl<'a> Catalog<'a> {
    pub fn new(index: &'a Index) -> Catalog<'a> {
        let root = common_folder(index.analyses().map(|analysis| analysis.text().path.as_path()));
        let mut size = 0;
        let file = |text: &'a Text| {
            size += text.bytes.len();
            File { text, name: name_inside(&root, &text.path), bundle: size / BUNDLE_SIZE, analyses: Vec::new() }
        };
        let mut files: Vec<File> = index.texts().into_iter().map(file).collect();
        let file_numbers: FxHashMap<&Path, usize> =
            files.iter().map(|file| file.text.path.as_path()).zip(0..).collect();
        for analysis in index.analyses() {
            for text in analysis.texts() {
                files[file_numbers[text.path.as_path()]]
                    .analyses
                    .extend(analysis.span_of(&text.path).map(|it| (analysis, it)));
            }
        }
        let mentioned: Vec<Node> = index.entities().filter(|&node| index.hits(node).next().is_some()).collect();
        let mut entities: Vec<Node> = mentioned.into_par_iter().map(|node| index.home(node)).collect();
        entities.par_sort_by_cached_key(|node| node.name.to_lowercase());
        let entity_numbers = entities.iter().map(|node| node.identity()).zip(0..).collect();
        let unused = (0..entities.len()).into_par_iter().filter(|&number| index.is_unused(entities[number])).collect();
        let named = if root.ends_with("src") { root.parent().unwrap_or(&root) } else { &root };
        let title = named.file_name().map_or("Fortran".into(), |name| name.to_string_lossy().into_owned());
        Catalog { index, title, files, entities, unused, file_numbers, entity_numbers }
    }

    pub fn file_number(&self, path: &Path) -> usize {
        self.file_numbers[path]
    }

    pub fn number(&self, node: Node) -> Option<usize> {
        self.entity_numbers.get(&node.identity()).copied()
    }

    /// The shortest way from the page of one file to that of another.
    pub fn address(&self, from: &File, path: &Path) -> String {
        let name = &self.files[self.file_number(path)].name;
        let folders = from.name.split_inclusive('/').zip(name.split_inclusive('/'));
        let shared: usize =
            folders.take_while(|(a, b)| a == b && a.ends_with('/')).map(|(folder, _)| folder.len()).sum();
        let up = "../".repeat(from.name[shared..].matches('/').count());
        format!("{up}{}.html", utf8_percent_encode(&name[shared..], ESCAPED_IN_PATHS))
    }
}

impl File<'_> {
    /// The way from its page to the top of the site.
    pub fn top(&self) -> String {
        "../".repeat(self.name.split('/').count())
    }

    pub fn line_count(&self) -> usize {
        self.text.line_count() - usize::from(self.text.bytes.is_empty() || self.text.bytes.ends_with(b"\n"))
    }
}

fn common_folder<'p>(paths: impl Iterator<Item = &'p Path>) -> PathBuf {
    let shared =
        |first: &'p Path, second: &'p Path| first.ancestors().find(|it| second.starts_with(it)).unwrap_or(first);
    paths.filter_map(Path::parent).reduce(shared).unwrap_or(Path::new("")).into()
}

/// A page is always inside the site, even that of a file which is included from outside the project.
fn name_inside(root: &Path, path: &Path) -> String {
    let shared = root.ancestors().find(|ancestor| path.starts_with(ancestor)).unwrap_or(Path::new(""));
    let rest = path.strip_prefix(shared).unwrap_or(path).components().filter(|it| matches!(it, Component::Normal(_)));
    let outside = (shared != root).then_some("(outside)".into());
    outside.into_iter().chain(rest.map(|part| part.as_os_str().to_string_lossy())).collect::<Vec<_>>().join("/")
}
