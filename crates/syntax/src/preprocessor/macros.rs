//! Macro definitions and their expansion.
//!
//! As in traditional cpp, arguments are substituted as text, inside quotes too, and the result is scanned again.

use rustc_hash::FxHashMap;
use source::{SourceMap, Span};

use super::{GAP, Quotes, continues_name, is_space, leading_name, starts_name, trim, without_gaps};

const DEPTH_LIMIT: usize = 200;
/// The most bytes that one use of a macro may produce, rescanned text included.
const SIZE_LIMIT: usize = 1 << 22;

#[derive(Default)]
pub(super) struct Macros {
    table: FxHashMap<Vec<u8>, Macro>,
}

#[derive(PartialEq)]
struct Macro {
    parameters: Option<Vec<Vec<u8>>>,
    body: Vec<u8>,
}

/// Where an expansion takes place.
pub(super) struct Context<'a> {
    pub sources: &'a SourceMap,
    pub span: Span,
    /// Whether `defined` is an operator.
    pub in_condition: bool,
}

impl Macros {
    /// Takes the text after `#define`. Returns whether it replaces a different definition.
    pub fn define(&mut self, definition: &[u8]) -> Result<bool, String> {
        let name = leading_name(definition);
        if !name.first().is_some_and(|&byte| starts_name(byte)) {
            return Err("expected the name of a macro".to_owned());
        }
        let (parameters, body) = match &definition[name.len()..] {
            [b'(', rest @ ..] => {
                let close = memchr::memchr(b')', rest).ok_or("the macro's parameter list has no `)`")?;
                let names = rest[..close].split(|&byte| byte == b',').map(trim).filter(|name| !name.is_empty());
                (Some(names.map(<[u8]>::to_vec).collect()), &rest[close + 1..])
            }
            rest => (None, rest),
        };
        let previous = self.table.insert(name.to_vec(), Macro { parameters, body: trim(body).to_vec() });
        Ok(previous.is_some_and(|previous| previous != self.table[name]))
    }

    pub fn undefine(&mut self, name: &[u8]) {
        self.table.remove(name);
    }

    pub fn is_defined(&self, name: &[u8]) -> bool {
        self.table.contains_key(name) || name == b"__LINE__" || name == b"__FILE__"
    }

    /// The `#define` lines of `-dM`, sorted.
    pub fn listing(&self) -> Vec<u8> {
        let line = |(name, definition): (&Vec<u8>, &Macro)| {
            let parameters = definition.parameters.as_ref().map(|names| [b"(", &*names.join(&b','), b")"].concat());
            [b"#define ", &**name, &parameters.unwrap_or_default(), b" ", &without_gaps(&definition.body), b"\n"]
                .concat()
        };
        let mut lines: Vec<_> = self.table.iter().map(line).collect();
        lines.sort();
        lines.concat()
    }

    /// Expands the macro whose name starts `text`. Returns the result and how much of `text` it replaces.
    pub fn expand_first(&self, text: &[u8], context: &Context) -> Result<(Vec<u8>, usize), String> {
        let name = leading_name(text);
        let mut input = Input { pending: Vec::new(), rest: &text[name.len()..] };
        input.push(name);
        let expansion = self.expand(&mut input, context)?;
        Ok((expansion, text.len() - input.rest.len()))
    }

    pub fn expand_all(&self, text: &[u8], context: &Context) -> Result<Vec<u8>, String> {
        let mut input = Input { pending: Vec::new(), rest: &[] };
        input.push(text);
        self.expand(&mut input, context)
    }

    /// Scans until nothing is pending.
    fn expand(&self, input: &mut Input, context: &Context) -> Result<Vec<u8>, String> {
        let mut output = Vec::new();
        let mut quotes = Quotes::default();
        // The macros being expanded, each with the amount of pending text that lies beyond its expansion.
        let mut active: Vec<(Vec<u8>, usize)> = Vec::new();
        let mut produced = 0;
        while let Some(&byte) = input.pending.last() {
            if quotes.step(byte) || !starts_name(byte) {
                output.extend(input.pending.pop().filter(|&byte| byte != GAP));
                continue;
            }
            while active.pop_if(|(_, beyond)| input.pending.len() <= *beyond).is_some() {}
            let name = input.name();
            let replacement = match self.table.get(&name) {
                Some(Macro { parameters: None, body }) if active.iter().all(|(other, _)| *other != name) => {
                    without_gaps(body)
                }
                Some(Macro { parameters: Some(parameters), body }) if input.eat(b'(') => {
                    substitute(body, parameters, &input.arguments(&name, parameters.len())?)
                }
                _ => {
                    output.extend(self.built_in(&name, input, context)?.unwrap_or(name));
                    continue;
                }
            };
            produced += replacement.len() + 1;
            if active.len() == DEPTH_LIMIT || produced > SIZE_LIMIT {
                return Err(format!("the expansion of `{}` is too deep or too large", name.escape_ascii()));
            }
            active.push((name, input.pending.len()));
            input.push(&replacement);
        }
        Ok(output)
    }

    fn built_in(&self, name: &[u8], input: &mut Input, context: &Context) -> Result<Option<Vec<u8>>, String> {
        let text = match name {
            b"__LINE__" => context.sources.location(context.span).line.to_string(),
            b"__FILE__" => format!("\"{}\"", context.sources.location(context.span).file),
            b"defined" if context.in_condition => {
                let parenthesized = input.eat(b'(');
                while input.pending.pop_if(|byte| is_space(*byte)).is_some() {}
                let operand = input.name();
                if operand.is_empty() || (parenthesized && !input.eat(b')')) {
                    return Err("`defined` needs the name of a macro".to_owned());
                }
                format!(" {} ", u8::from(self.is_defined(&operand)))
            }
            _ => return Ok(None),
        };
        Ok(Some(text.into_bytes()))
    }
}

fn substitute(mut body: &[u8], parameters: &[Vec<u8>], arguments: &[Vec<u8>]) -> Vec<u8> {
    let mut result = Vec::new();
    while let Some(&byte) = body.first() {
        let piece = if starts_name(byte) { leading_name(body) } else { &body[..1] };
        let index = parameters.iter().position(|parameter| parameter == piece);
        result.extend_from_slice(index.map_or(piece, |index| &arguments[index]));
        body = &body[piece.len()..];
    }
    without_gaps(&result)
}

/// Text still to be scanned: expansions, last byte first, and then the rest of the file.
struct Input<'a> {
    pending: Vec<u8>,
    rest: &'a [u8],
}

impl Input<'_> {
    fn push(&mut self, text: &[u8]) {
        self.pending.push(GAP);
        self.pending.extend(text.iter().rev());
    }

    fn next(&mut self) -> Option<u8> {
        self.pending.pop().or_else(|| self.rest.split_off_first().copied())
    }

    fn name(&mut self) -> Vec<u8> {
        std::iter::from_fn(|| self.pending.pop_if(|byte| continues_name(*byte))).collect()
    }

    /// Consumes `wanted` if only spaces come before it.
    fn eat(&mut self, wanted: u8) -> bool {
        let found = self.pending.iter().rev().chain(self.rest).find(|&&byte| !is_space(byte)) == Some(&wanted);
        while found && self.next() != Some(wanted) {}
        found
    }

    /// Reads the arguments that follow `(`.
    fn arguments(&mut self, name: &[u8], expected: usize) -> Result<Vec<Vec<u8>>, String> {
        let name = name.escape_ascii();
        let (mut arguments, mut current) = (Vec::new(), Vec::new());
        let mut quotes = Quotes::default();
        let mut depth = 0;
        loop {
            let byte = self.next().ok_or_else(|| format!("the arguments of the macro `{name}` have no `)`"))?;
            match byte {
                // A continued literal goes on after the `&` of the next line.
                b'\n' if quotes.open.is_some() && current.trim_ascii_end().ends_with(b"&") => {
                    current.truncate(current.trim_ascii_end().len() - 1);
                    self.eat(b'&');
                    continue;
                }
                _ if quotes.step(byte) => {}
                b')' if depth == 0 => break,
                b',' if depth == 0 => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                b'(' => depth += 1,
                b')' => depth -= 1,
                _ => {}
            }
            current.push(if byte == b'\n' { b' ' } else { byte });
        }
        if expected > 0 || !trim(&current).is_empty() {
            arguments.push(current);
        }
        if arguments.len() != expected {
            return Err(format!("the macro `{name}` takes {expected} arguments, but is given {}", arguments.len()));
        }
        Ok(arguments)
    }
}
