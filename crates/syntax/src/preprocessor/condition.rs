//! The integer expression of `#if`, after macro expansion.

use super::{leading_name, trim};

const DEPTH_LIMIT: usize = 200;

/// `None` stands for a division by zero, which is an error only if the result depends on it.
type Value = Option<i64>;

/// Spelling, precedence and meaning. An operator comes before any that is a prefix of it.
type Operator = (&'static str, u8, fn(i64, i64) -> Value);

const OPERATORS: &[Operator] = &[
    ("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    ("&&", 2, |a, b| Some((a != 0 && b != 0).into())),
    ("|", 3, |a, b| Some(a | b)),
    ("^", 4, |a, b| Some(a ^ b)),
    ("&", 5, |a, b| Some(a & b)),
    ("==", 6, |a, b| Some((a == b).into())),
    ("!=", 6, |a, b| Some((a != b).into())),
    ("<<", 8, |a, b| Some(a.unbounded_shl(b as u32))),
    (">>", 8, |a, b| Some(a.unbounded_shr(b as u32))),
    ("<=", 7, |a, b| Some((a <= b).into())),
    (">=", 7, |a, b| Some((a >= b).into())),
    ("<", 7, |a, b| Some((a < b).into())),
    (">", 7, |a, b| Some((a > b).into())),
    ("+", 9, |a, b| Some(a.wrapping_add(b))),
    ("-", 9, |a, b| Some(a.wrapping_sub(b))),
    ("*", 10, |a, b| Some(a.wrapping_mul(b))),
    ("/", 10, i64::checked_div),
    ("%", 10, i64::checked_rem),
];

pub(super) fn evaluate(text: &[u8]) -> Result<bool, String> {
    let mut reader = Reader { rest: trim(text) };
    let value = reader.conditional(0)?;
    if !reader.rest.is_empty() {
        return Err(reader.expected("an operator"));
    }
    value.map(|value| value != 0).ok_or_else(|| "division by zero in a preprocessor condition".to_owned())
}

struct Reader<'a> {
    rest: &'a [u8],
}

impl Reader<'_> {
    fn eat(&mut self, token: &[u8]) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = trim(rest)).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest {
            [] => format!("expected {what} at the end of the preprocessor condition"),
            rest => format!("expected {what} before `{}` in the preprocessor condition", String::from_utf8_lossy(rest)),
        }
    }

    fn conditional(&mut self, depth: usize) -> Result<Value, String> {
        let condition = self.binary(1, depth)?;
        if !self.eat(b"?") {
            return Ok(condition);
        }
        let then = self.conditional(depth + 1)?;
        if !self.eat(b":") {
            return Err(self.expected("`:`"));
        }
        let otherwise = self.conditional(depth + 1)?;
        Ok(condition.and_then(|condition| if condition != 0 { then } else { otherwise }))
    }

    fn binary(&mut self, weakest: u8, depth: usize) -> Result<Value, String> {
        let mut left = self.operand(depth)?;
        while let Some(&(spelling, precedence, apply)) =
            OPERATORS.iter().find(|row| self.rest.starts_with(row.0.as_bytes())).filter(|row| row.1 >= weakest)
        {
            self.eat(spelling.as_bytes());
            let right = self.binary(precedence + 1, depth)?;
            left = match (spelling, left) {
                ("&&", Some(0)) => Some(0),
                ("||", Some(value)) if value != 0 => Some(1),
                _ => left.zip(right).and_then(|(left, right)| apply(left, right)),
            };
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Value, String> {
        if depth > DEPTH_LIMIT {
            return Err(format!("the preprocessor condition is nested more than {DEPTH_LIMIT} deep"));
        }
        if let [sign @ (b'!' | b'-' | b'+' | b'~'), ..] = *self.rest {
            self.eat(&[sign]);
            return Ok(self.operand(depth + 1)?.map(|value| match sign {
                b'!' => (value == 0).into(),
                b'-' => value.wrapping_neg(),
                b'~' => !value,
                _ => value,
            }));
        }
        if self.eat(b"(") {
            let value = self.conditional(depth + 1)?;
            return if self.eat(b")") { Ok(value) } else { Err(self.expected("`)`")) };
        }
        let (token, value) = match self.rest {
            [b'\'', character, b'\'', ..] => (&self.rest[..3], Some((*character).into())),
            [b'0'..=b'9', ..] => (leading_name(self.rest), number(leading_name(self.rest))),
            // A name that is not a macro is zero.
            _ => (leading_name(self.rest), Some(0)),
        };
        if token.is_empty() || value.is_none() {
            return Err(self.expected("an integer"));
        }
        self.eat(token);
        Ok(value)
    }
}

fn number(token: &[u8]) -> Option<i64> {
    let token = str::from_utf8(token).ok()?.to_ascii_lowercase();
    let digits = token.trim_end_matches(['u', 'l']);
    let (digits, radix) = match digits.strip_prefix("0x") {
        Some(digits) => (digits, 16),
        None => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    u64::from_str_radix(digits, radix).ok().map(u64::cast_signed)
}
