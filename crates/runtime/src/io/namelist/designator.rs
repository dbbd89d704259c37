//! The names in namelist input, with their subscripts, components and substring ranges.

use abi::descriptor::{Category, Dimension};
use abi::options::Options;

use super::Object;
use crate::io::edit::input;
use crate::io::error::{Code, Result};
use crate::program;

/// Elements of an object or of one of its components.
pub struct Selection<'a> {
    pub object: &'a Object,
    pub base: *mut u8,
    pub dimensions: Vec<Dimension>,
    /// The start, counted from 0, and the length.
    pub substring: Option<(usize, usize)>,
}

/// What is wrong with the qualifiers of a name.
type Qualified = std::result::Result<(), String>;

/// `text` is in lower case, and has blanks only within parentheses.
pub fn select<'a>(objects: &'a [Object], text: &str) -> Result<Selection<'a>> {
    let mut selected: Option<Selection> = None;
    let mut parts = text.split('%').peekable();
    while let Some(part) = parts.next() {
        let (name, qualifiers) = part.split_at(part.find('(').unwrap_or(part.len()));
        let candidates = selected.as_ref().map_or(objects, |parent| &parent.object.components);
        let object = candidates.iter().find(|object| object.name == name);
        let object =
            object.ok_or_else(|| Code::ReadValue.because(format!("Cannot match namelist object name {name}")))?;
        let base = selected.as_ref().map_or(object.base, |parent| parent.object.locate(object, parent.base));
        let mut selection = Selection { object, base, dimensions: object.dimensions.clone(), substring: None };
        let outer = selected.map_or_else(Vec::new, |parent| parent.dimensions);
        let error = |what: &str| {
            let path: Vec<_> = text.split('%').filter_map(|part| part.split('(').next()).collect();
            Code::ReadValue.because(format!("{what} {}", path.join("%")))
        };
        let qualified = selection.qualify(qualifiers, parts.peek().is_none() && outer.is_empty());
        qualified.map_err(|what| error(&format!("{what} for namelist variable")))?;
        if !outer.is_empty() && !selection.dimensions.is_empty() {
            return Err(error("Multiple sub-objects with non-zero rank in namelist object"));
        }
        selection.dimensions.extend(outer);
        selected = Some(selection);
    }
    Ok(selected.expect("splitting gives at least one part"))
}

/// `first:last:step`, with what is left out taken from `first` and `last`. A lone subscript has no step.
fn triplet(text: &str, first: i64, last: i64) -> Option<(i64, i64, Option<i64>)> {
    let number =
        |text: &str| input::integer_value(text.trim().as_bytes(), i32::MAX.into()).ok().map(|value| value as i64);
    let or = |text: &str, default| if text.trim().is_empty() { Some(default) } else { number(text) };
    match *text.split(':').collect::<Vec<_>>() {
        [only] => number(only).map(|only| (only, only, None)),
        [from, to] => Some((or(from, first)?, or(to, last)?, Some(1))),
        [from, to, step] => Some((or(from, first)?, or(to, last)?, Some(number(step).filter(|&step| step != 0)?))),
        _ => None,
    }
}

impl Selection<'_> {
    fn qualify(&mut self, mut text: &str, may_run_on: bool) -> Qualified {
        let object = self.object;
        let mut next = || {
            let (inside, rest) = text.strip_prefix('(')?.split_once(')')?;
            text = rest;
            Some(inside)
        };
        let subscripts = if object.dimensions.is_empty() { None } else { next() };
        let range = if object.ty.category == Category::Character { next() } else { None };
        if !text.is_empty() {
            return Err("Qualifier for a scalar or non-character object".to_owned());
        }
        if let Some(subscripts) = subscripts {
            self.subscript(subscripts, may_run_on && range.is_none())?;
        }
        if let Some(range) = range {
            let length = (object.ty.size / usize::from(object.ty.kind)) as i64;
            self.substring = match triplet(range, 1, length) {
                Some((first, last, Some(1))) if 1 <= first && first <= last && last <= length => {
                    Some((first as usize - 1, (last - first + 1) as usize))
                }
                Some((.., None)) => return Err("Missing colon in substring qualifier".to_owned()),
                Some(_) => return Err("Substring out of range".to_owned()),
                None => return Err("Bad character in substring qualifier".to_owned()),
            };
        }
        Ok(())
    }

    /// As an extension, the values after a single element may run on into the elements that follow it.
    fn subscript(&mut self, text: &str, may_run_on: bool) -> Qualified {
        let (object, start) = (self.object, self.base);
        if text.split(',').count() != object.dimensions.len() {
            return Err("Bad number of index fields".to_owned());
        }
        self.dimensions.clear();
        for (index, (text, dimension)) in text.split(',').zip(&object.dimensions).enumerate() {
            let bounds = dimension.lower..dimension.lower + dimension.extent;
            let (first, last, step) = triplet(text, bounds.start, bounds.end - 1).ok_or("Bad index triplet")?;
            let extent = step.map_or(1, |step| (last - first + step) / step);
            if extent <= 0 {
                return Err(format!("Bad range in index {}", index + 1));
            }
            if !bounds.contains(&first) || !bounds.contains(&last) {
                return Err(format!("Index {} out of range", index + 1));
            }
            self.base = self.base.wrapping_offset(((first - dimension.lower) * dimension.stride) as isize);
            self.dimensions.extend(step.map(|step| Dimension { lower: 1, extent, stride: step * dimension.stride }));
        }
        let mut runs = crate::array::Runs::new(start, object.ty.size, &object.dimensions);
        if may_run_on
            && self.dimensions.is_empty()
            && program::options().standard == Options::EXTENDED
            && let (Some(run), None) = (runs.next(), runs.next())
        {
            let passed = (self.base.addr().wrapping_sub(start.addr()) as isize).checked_div(run.stride).unwrap_or(0);
            self.dimensions.push(Dimension {
                lower: 1,
                extent: run.count as i64 - passed as i64,
                stride: run.stride as i64,
            });
        }
        Ok(())
    }
}
