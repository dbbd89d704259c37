//! Stands a [draft](crate::draft) in for a large file while that is being edited. The index never has one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use source::Span;

use super::Workspace;
use super::front_end::outline;
use crate::Analysis;
use crate::draft::Plan;

pub(super) struct Draft {
    file: usize,
    plan: Plan,
    analysis: Analysis,
}

impl Workspace<'_> {
    /// As [`refresh_file`](Self::refresh_file), but of a large file only what has been edited and what is at the cursor.
    pub fn refresh_around(&mut self, path: &Path, cursor: Option<usize>) {
        let is_enough =
            |draft: &Draft| self.files[draft.file].path == path && cursor.is_none_or(|it| draft.plan.shows(it));
        if self.draft.as_ref().is_some_and(is_enough) {
            return;
        }
        self.draft = self.make_draft(path, cursor);
        if self.draft.is_none() {
            self.refresh_file(path);
        }
    }

    fn make_draft(&mut self, path: &Path, cursor: Option<usize>) -> Option<Draft> {
        let file = *self.numbers.get(path).filter(|&&file| self.files[file].is_stale)?;
        let whole = Arc::clone(self.index.get(file).filter(|whole| !whole.sections.is_empty())?);
        let original = self.read(path).filter(|bytes| !bytes.starts_with("\u{feff}".as_bytes()))?;
        let mut plan = Plan::new(whole.text(), &whole.sections, &original, cursor);
        let mut parsed = self.parse_bytes(file, std::mem::take(&mut plan.bytes))?;
        self.find_modules(Some(file));
        let providers = outline(&parsed).0.used.into_iter().filter_map(|module| self.provider(&module, file));
        let needed: Vec<PathBuf> = providers.map(|provider| self.files[provider].path.clone()).collect();
        self.refresh_where(|file| needed.contains(&file.path), usize::MAX);
        parsed.original = Some(original);
        let (mut analysis, _) = self.analyze(file, parsed)?;
        let own = analysis.span_of(path)?;
        analysis
            .diagnostics
            .retain(|it| it.span.start >= own.start && plan.is_edited((it.span.start - own.start) as usize));
        // A procedure's callers may be among what is left out.
        analysis.diagnostics.retain(|it| it.lint != Some(&source::lint::UNUSED_FUNCTION));
        analysis.diagnostics.extend(plan.standing(&whole, own.start));
        Some(Draft { file, plan, analysis })
    }

    /// The latest analysis that has a file, which may be a draft, and the span of the file in it.
    pub fn latest(&self, path: &Path) -> Option<(&Analysis, Span)> {
        let draft =
            self.draft.as_ref().filter(|draft| self.files[draft.file].path == path).map(|draft| &draft.analysis);
        draft.and_then(|draft| Some((draft, draft.span_of(path)?))).or_else(|| self.index.analyses_of(path).next())
    }
}
