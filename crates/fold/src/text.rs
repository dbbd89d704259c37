//! The character functions.

use hir::{Expr, Text, Type, Value};

use crate::constant::{self, BLANK, Scalar, Scalars, string};
use crate::{Fold, Folder, fail};

/// Pads or cuts a character constant, or each element of one. Anything else comes back as it is.
pub fn with_length(expr: Expr, length: i64) -> Expr {
    let length = length.max(0);
    match expr.ty {
        Type::Character(_) if expr.length != Some(length) => {
            constant::map(&expr, &expr, |x| Ok(resized(x, length as usize)))
                .map_or(expr, |resized| Expr { length: Some(length), ..resized })
        }
        _ => expr,
    }
}

pub(crate) fn resized(text: Scalar, length: usize) -> Value {
    string(text.characters().into_iter().chain(std::iter::repeat(BLANK)).take(length), text.kind())
}

impl Folder<'_> {
    pub(crate) fn text(&self, function: Text, arguments: Scalars, ty: Type) -> Fold<Value> {
        let kind = ty.kind().expect("the result has an intrinsic type");
        let text = if function == Text::Char { Vec::new() } else { arguments.at(0).characters() };
        let trimmed = text.iter().rposition(|&code| code != BLANK).map_or(0, |last| last + 1);
        let integer = |value: usize| self.integer((value as i128, false), kind);
        // The position, from 1, of the first or with BACK the last of `count` places that passes a test.
        let search = |count: usize, test: &dyn Fn(usize, &[u32]) -> bool| {
            let other = arguments.at(1).characters();
            let mut places = (0..count).filter(|&place| test(place, &other));
            let found =
                if arguments.optional(2).is_some_and(Scalar::is_true) { places.next_back() } else { places.next() };
            integer(found.map_or(0, |place| place + 1))
        };
        match function {
            Text::Char => match u32::try_from(arguments.at(0).integer()) {
                Ok(code) if kind == 4 || code < 256 => Ok(string([code], kind)),
                _ => fail(format!("no character of kind {kind} has the code {}", arguments.at(0).integer())),
            },
            Text::Ichar => match text[..] {
                [code] => integer(code as usize),
                _ => fail("the argument must be one character long"),
            },
            Text::AdjustL | Text::AdjustR => {
                let leading = text.iter().take_while(|&&code| code == BLANK).count();
                let (front, back) = text.split_at(if function == Text::AdjustL { leading } else { trimmed });
                Ok(string(back.iter().chain(front).copied(), kind))
            }
            Text::Index => search(text.len() + 1, &|place, part| text[place..].starts_with(part)),
            Text::Scan => search(text.len(), &|place, set| set.contains(&text[place])),
            Text::Verify => search(text.len(), &|place, set| !set.contains(&text[place])),
            Text::LenTrim => integer(trimmed),
            Text::Trim => Ok(resized(arguments.at(0), trimmed)),
            Text::Repeat => {
                let Ok(copies) = u128::try_from(arguments.at(1).integer()) else {
                    return fail("NCOPIES cannot be negative");
                };
                let length = self.afford(copies.saturating_mul(text.len() as u128))?;
                Ok(string(text.iter().copied().cycle().take(length), kind))
            }
        }
    }
}
