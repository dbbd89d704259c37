//! The text of a module file: nested lists of names, integers and quoted strings.

/// Why an entity cannot be shared. It completes "cannot be used here, because".
pub type Obstacle = &'static str;

pub type Read<T> = Result<T, Obstacle>;

pub const UNKNOWN_FORM: Obstacle = "its description has a form that oxfort does not know";

struct Token {
    start: u32,
    /// Of an atom, its last byte's successor. Of a list, the index of the first token after it.
    end: u32,
}

pub struct Text {
    bytes: Vec<u8>,
    tokens: Vec<Token>,
}

/// The items of a list that have yet to be read.
#[derive(Clone, Copy)]
pub struct List<'t> {
    text: &'t Text,
    next: u32,
    end: u32,
}

impl Text {
    /// `None` unless parentheses and quotes are balanced.
    pub fn new(bytes: Vec<u8>) -> Option<Text> {
        u32::try_from(bytes.len()).ok()?;
        let (mut tokens, mut open, mut at) = (Vec::<Token>::with_capacity(bytes.len() / 4), Vec::new(), 0);
        while let Some(&byte) = bytes.get(at) {
            let start = at as u32;
            at += 1;
            match byte {
                b' ' | b'\n' => continue,
                b')' => {
                    let list: usize = open.pop()?;
                    tokens[list].end = tokens.len() as u32;
                    continue;
                }
                b'(' => open.push(tokens.len()),
                b'\'' => loop {
                    at += bytes[at..].iter().position(|&byte| byte == b'\'')? + 1;
                    if bytes.get(at) != Some(&b'\'') {
                        break;
                    }
                    at += 1;
                },
                _ => at += bytes[at..].iter().position(|byte| matches!(byte, b' ' | b'\n' | b'(' | b')'))?,
            }
            tokens.push(Token { start, end: at as u32 });
        }
        open.is_empty().then_some(Text { bytes, tokens })
    }

    /// Everything from a [`List::position`] on.
    pub fn from(&self, position: u32) -> List<'_> {
        List { text: self, next: position, end: self.tokens.len() as u32 }
    }
}

impl<'t> List<'t> {
    pub fn position(&self) -> u32 {
        self.next
    }

    pub fn is_empty(&self) -> bool {
        self.next >= self.end
    }

    pub fn exhausted(self) -> List<'t> {
        List { next: self.end, ..self }
    }

    fn peek(&self) -> Option<(u8, &'t Token)> {
        let token = self.text.tokens.get(self.next as usize).filter(|_| !self.is_empty())?;
        Some((self.text.bytes[token.start as usize], token))
    }

    pub fn list(&mut self) -> Read<List<'t>> {
        let Some((b'(', token)) = self.peek() else { return Err(UNKNOWN_FORM) };
        let inner = List { text: self.text, next: self.next + 1, end: token.end };
        self.next = token.end;
        Ok(inner)
    }

    /// A name, or a string without its outer quotes.
    pub fn word(&mut self) -> Read<&'t str> {
        let (first, token) = self.peek().filter(|(first, _)| *first != b'(').ok_or(UNKNOWN_FORM)?;
        self.next += 1;
        let quote = usize::from(first == b'\'');
        str::from_utf8(&self.text.bytes[token.start as usize + quote..token.end as usize - quote]).or(Err(UNKNOWN_FORM))
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Read<T> {
        self.word()?.parse().or(Err(UNKNOWN_FORM))
    }

    /// The character codes of a string.
    pub fn codes(&mut self) -> Read<Vec<u32>> {
        let (mut rest, mut codes) = (self.word()?, Vec::new());
        while let Some(&first) = rest.as_bytes().first() {
            let (code, length) = match rest.strip_prefix("\\U") {
                Some(digits) => (digits.get(..8).and_then(|digits| u32::from_str_radix(digits, 16).ok()), 10),
                None => (Some(first.into()), if matches!(first, b'\\' | b'\'') { 2 } else { 1 }),
            };
            codes.push(code.ok_or(UNKNOWN_FORM)?);
            rest = rest.get(length..).ok_or(UNKNOWN_FORM)?;
        }
        Ok(codes)
    }

    pub fn skip(&mut self, count: usize) -> Read<&mut Self> {
        for _ in 0..count {
            let (first, token) = self.peek().ok_or(UNKNOWN_FORM)?;
            self.next = if first == b'(' { token.end } else { self.next + 1 };
        }
        Ok(self)
    }

    /// Reads all that is left, one item or group of items at a time.
    pub fn each<T>(mut self, mut read: impl FnMut(&mut List<'t>) -> Read<T>) -> Read<Vec<T>> {
        std::iter::from_fn(|| (!self.is_empty()).then(|| read(&mut self))).collect()
    }

    /// Whether a list of names has this one.
    pub fn has(mut self, name: &str) -> bool {
        std::iter::from_fn(|| self.word().ok()).any(|word| word == name)
    }
}
