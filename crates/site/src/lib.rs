//! A project as web pages that work from disk.
//!
//! Input: an [`Index`]. Output: a page for each file; one page that searches, lists and draws; and the data that this
//! one reads. A page opened from disk may not fetch, so the data comes as scripts.
//!
//! Invariants: this crate does no I/O. The project's text reaches a page only through an escaper, and a script only as
//! JSON, which the scripts put on the page as text. The same index gives the same bytes.

mod catalog;
mod code;
mod data;
mod page;

use catalog::Catalog;
use index::Index;
use rayon::prelude::*;

const ASSETS: &[(&str, &str)] = &[
    ("assets/site.css", include_str!("../assets/site.css")),
    ("assets/common.js", include_str!("../assets/common.js")),
    ("assets/source.js", include_str!("../assets/source.js")),
    ("assets/search.js", include_str!("../assets/search.js")),
    ("assets/graph.js", include_str!("../assets/graph.js")),
    ("assets/home.js", include_str!("../assets/home.js")),
];

/// Gives `write` each file of the site, with its path inside the site.
pub fn generate<E: Send>(index: &Index, write: impl Fn(&str, &[u8]) -> Result<(), E> + Sync) -> Result<(), E> {
    let catalog = Catalog::new(index);
    let script =
        |name: &str, json: String| write(&format!("data/{name}.js"), format!("receive({name:?},{json});\n").as_bytes());
    ASSETS.iter().try_for_each(|(path, text)| write(path, text.as_bytes()))?;
    write("index.html", page::home(&catalog).as_bytes())?;
    script("catalog", data::catalog(&catalog))?;
    script("graphs", data::graphs(&catalog))?;
    script("unused", data::unused(&catalog))?;
    let page =
        |file: &catalog::File| write(&format!("source/{}.html", file.name), page::source(&catalog, file).as_bytes());
    catalog.files.par_iter().try_for_each(page)?;
    let bundles = catalog.files.par_chunk_by(|a, b| a.bundle == b.bundle);
    bundles.try_for_each(|files| script(&format!("text/{}", files[0].bundle), data::texts(&catalog, files)))?;
    let shards = catalog.entities.par_chunks(data::SHARD_SIZE).enumerate();
    shards.try_for_each_init(
        || index::Writes::new(index),
        |writes, (number, shard)| script(&format!("entities/{number}"), data::entities(&catalog, shard, writes)),
    )
}
