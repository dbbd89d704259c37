//! Expressions (F2023 10.1), designators, argument lists and array constructors.

use source::Standard;

use super::cursor::is_name_byte;
use super::literal::is_quote;
use super::{Parse, Parser, fail};
use crate::ast::*;

/// Levels of precedence, loosest first (F2023 table 10.1).
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Defined,
    Equivalence,
    Or,
    And,
    Not,
    Relation,
    Concatenation,
    Sum,
    Product,
    Power,
}

impl Level {
    fn of(operator: BinaryOp) -> Level {
        use BinaryOp::*;
        match operator {
            Power => Level::Power,
            Multiply | Divide => Level::Product,
            Add | Subtract => Level::Sum,
            Concatenate => Level::Concatenation,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => Level::Relation,
            And => Level::And,
            Or => Level::Or,
            Equivalent | NotEquivalent => Level::Equivalence,
        }
    }

    /// The loosest level that a right operand may have. Only `**` groups to the right.
    fn of_right_operand(self) -> Level {
        match self {
            Level::Defined => Level::Equivalence,
            Level::Equivalence => Level::Or,
            Level::Or => Level::And,
            Level::And | Level::Not => Level::Not,
            Level::Relation => Level::Concatenation,
            Level::Concatenation => Level::Sum,
            Level::Sum => Level::Product,
            Level::Product | Level::Power => Level::Power,
        }
    }
}

fn dotted_operator(word: &[u8]) -> Option<BinaryOp> {
    Some(match word {
        b"eq" => BinaryOp::Equal,
        b"ne" => BinaryOp::NotEqual,
        b"lt" => BinaryOp::Less,
        b"le" => BinaryOp::LessEqual,
        b"gt" => BinaryOp::Greater,
        b"ge" => BinaryOp::GreaterEqual,
        b"and" => BinaryOp::And,
        b"or" => BinaryOp::Or,
        b"eqv" => BinaryOp::Equivalent,
        b"neqv" => BinaryOp::NotEquivalent,
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Parse<Expr> {
        self.operation(Level::Defined)
    }

    pub(super) fn boxed_expression(&mut self) -> Parse<Box<Expr>> {
        self.expression().map(Box::new)
    }

    pub(super) fn optional_expression(&mut self) -> Parse<Option<Expr>> {
        (!matches!(self.peek(), b',' | b':' | b')' | b']' | b'\n')).then(|| self.expression()).transpose()
    }

    /// The letters of `.word.` at `offset`, and the offset after it.
    pub(super) fn dotted_word_at(&self, offset: usize) -> Option<(&'a [u8], usize)> {
        let end = self.scan(offset + 1, |byte| byte.is_ascii_alphabetic());
        (self.byte(offset) == b'.' && end > offset + 1 && self.byte(end) == b'.')
            .then(|| (&self.text[offset + 1..end], end + 1))
    }

    /// Takes `.word.`, which ends at `end`.
    pub(super) fn dotted_name(&mut self, end: usize) -> Ident {
        let span = self.span(self.position, end);
        self.position += 1;
        let name = self.take_text(end - 1);
        self.move_to(end);
        Ident { name, span }
    }

    /// The intrinsic binary operator that comes next, and the offset after it.
    pub(super) fn peek_operator(&self) -> Option<(BinaryOp, usize)> {
        let (operator, length) = match self.rest() {
            [b'*', b'*', ..] => (BinaryOp::Power, 2),
            [b'*', ..] => (BinaryOp::Multiply, 1),
            [b'/', b'/', ..] => (BinaryOp::Concatenate, 2),
            [b'/', b'=', ..] => (BinaryOp::NotEqual, 2),
            [b'/', ..] => (BinaryOp::Divide, 1),
            [b'+', ..] => (BinaryOp::Add, 1),
            [b'-', ..] => (BinaryOp::Subtract, 1),
            [b'=', b'=', ..] => (BinaryOp::Equal, 2),
            [b'<', b'=', ..] => (BinaryOp::LessEqual, 2),
            [b'<', ..] => (BinaryOp::Less, 1),
            [b'>', b'=', ..] => (BinaryOp::GreaterEqual, 2),
            [b'>', ..] => (BinaryOp::Greater, 1),
            [b'.', ..] => {
                return self.dotted_word_at(self.position).and_then(|(word, end)| Some((dotted_operator(word)?, end)));
            }
            _ => return None,
        };
        Some((operator, self.position + length))
    }

    /// An expression with no operator looser than `loosest`.
    fn operation(&mut self, loosest: Level) -> Parse<Expr> {
        self.nested(|parser| {
            let start = parser.position;
            let mut left = parser.operand(loosest)?;
            loop {
                let kind = if let Some((operator, end)) = parser.peek_operator() {
                    let closes_constructor =
                        operator == BinaryOp::Divide && parser.byte(parser.skip_blanks(end)) == b')';
                    if Level::of(operator) < loosest || closes_constructor {
                        return Ok(left);
                    }
                    parser.move_to(end);
                    let right = parser.operation(Level::of(operator).of_right_operand())?;
                    ExprKind::Binary(operator, Box::new(left), Box::new(right))
                } else if let Some((word, end)) = parser.dotted_word_at(parser.position) {
                    let level = if word == b"xor" { Level::Equivalence } else { Level::Defined };
                    if level < loosest || matches!(word, b"not" | b"true" | b"false") {
                        return Ok(left);
                    }
                    let name = parser.dotted_name(end);
                    ExprKind::DefinedBinary(name, Box::new(left), Box::new(parser.operation(level.of_right_operand())?))
                } else {
                    return Ok(left);
                };
                left = Expr { kind, span: parser.span_from(start) };
            }
        })
    }

    /// A primary, or a unary operation.
    fn operand(&mut self, loosest: Level) -> Parse<Expr> {
        let start = self.position;
        let kind = if let Some(sign) = self.sign() {
            if loosest > Level::Sum {
                self.legacy(self.span_from(start), "a sign directly after an operator");
            }
            let level = if loosest == Level::Power { Level::Power } else { Level::Product };
            ExprKind::Unary(sign, Box::new(self.operation(level)?))
        } else if self.eat(".not.") {
            ExprKind::Unary(UnaryOp::Not, Box::new(self.operation(Level::Not)?))
        } else {
            return self.primary();
        };
        Ok(Expr { kind, span: self.span_from(start) })
    }

    fn sign(&mut self) -> Option<UnaryOp> {
        if self.eat("-") { Some(UnaryOp::Minus) } else { self.eat("+").then_some(UnaryOp::Plus) }
    }

    /// A constant of a DATA statement, which may be followed by `*` or `/`.
    pub(super) fn signed_primary(&mut self) -> Parse<Expr> {
        let start = self.position;
        let Some(sign) = self.sign() else { return self.primary() };
        Ok(Expr { kind: ExprKind::Unary(sign, Box::new(self.primary()?)), span: self.span_from(start) })
    }

    fn primary(&mut self) -> Parse<Expr> {
        let start = self.position;
        let kind = match self.peek() {
            b'a'..=b'z' => match self.scan(start, is_name_byte) {
                end if is_quote(self.byte(end)) => self.prefixed_literal(end)?,
                _ => return self.designator(),
            },
            b'0'..=b'9' => self.number()?,
            b'.' if self.byte(start + 1).is_ascii_digit() => self.number()?,
            b'.' => self.dotted_primary()?,
            b'\'' | b'"' => self.character()?,
            b'[' => {
                self.require(Standard::F2003, self.token_span(), "an array constructor in square brackets");
                self.array_constructor("[", "]")?
            }
            b'(' if self.at("(/") => self.array_constructor("(/", "/)")?,
            b'(' => self.parenthesized(Self::inside_parentheses)?,
            b'%' if self.at("%loc") => {
                self.legacy(self.token_span(), "%LOC outside an argument list");
                self.eat("%");
                return self.designator();
            }
            _ => return self.expected("an expression"),
        };
        let primary = Expr { kind, span: self.span_from(start) };
        if matches!(primary.kind, ExprKind::Character { .. }) { self.selectors(primary, start) } else { Ok(primary) }
    }

    /// `.true.`, `.nil.`, or a defined unary operation.
    fn dotted_primary(&mut self) -> Parse<ExprKind> {
        let word = self.dotted_word_at(self.position).filter(|(word, _)| dotted_operator(word).is_none());
        let Some((word, end)) = word else { return self.expected("an expression") };
        let name = self.dotted_name(end);
        Ok(match word {
            b"true" | b"false" => ExprKind::Logical { value: word == b"true", kind: self.kind_suffix(end)? },
            b"nil" if matches!(self.peek(), b':' | b')') => ExprKind::Nil,
            _ => ExprKind::DefinedUnary(name, Box::new(self.nested(Self::signed_primary)?)),
        })
    }

    /// `a`, `re, im` or `condition ? a : b`.
    fn inside_parentheses(&mut self) -> Parse<ExprKind> {
        let first = self.boxed_expression()?;
        if self.eat(",") {
            return Ok(ExprKind::Complex(first, self.boxed_expression()?));
        }
        if !self.at("?") {
            return Ok(ExprKind::Parenthesized(first));
        }
        self.require(Standard::F2023, self.token_span(), "a conditional expression");
        self.conditional(first)
    }

    fn conditional(&mut self, condition: Box<Expr>) -> Parse<ExprKind> {
        self.expect("?")?;
        let then = self.boxed_expression()?;
        self.expect(":")?;
        let start = self.position;
        let mut otherwise = self.boxed_expression()?;
        if self.at("?") {
            let kind = self.nested(|parser| parser.conditional(otherwise))?;
            otherwise = Box::new(Expr { kind, span: self.span_from(start) });
        }
        Ok(ExprKind::Conditional { condition, then, otherwise })
    }

    /// `a(i)%b[j]`, or a function reference.
    pub(super) fn designator(&mut self) -> Parse<Expr> {
        let start = self.position;
        let Ident { name, span } = self.name()?;
        self.selectors(Expr { kind: ExprKind::Name(name), span }, start)
    }

    fn selectors(&mut self, mut base: Expr, start: usize) -> Parse<Expr> {
        for _ in 0..=super::NESTING_LIMIT {
            let kind = match self.peek() {
                b'(' => ExprKind::Apply(Box::new(base), self.arguments()?),
                b'[' => {
                    ExprKind::Coindex(Box::new(base), self.enclosed("[", "]", |parser| parser.list(Self::argument))?)
                }
                byte if byte == b'%' || self.at_dec_component() => {
                    self.move_to(self.position + 1);
                    ExprKind::Component(Box::new(base), self.name()?)
                }
                _ => return Ok(base),
            };
            base = Expr { kind, span: self.span_from(start) };
        }
        super::fail(base.span, format!("this designator has more than {} parts", super::NESTING_LIMIT))
    }

    fn at_dec_component(&self) -> bool {
        let is_operator = |(word, _): (&[u8], usize)| {
            dotted_operator(word).is_some()
                || word == b"xor"
                || self.defined_operators.iter().any(|name| name.as_bytes() == word)
        };
        self.options.dec && self.at(".") && !self.dotted_word_at(self.position).is_some_and(is_operator)
    }

    pub(super) fn arguments(&mut self) -> Parse<Vec<Argument>> {
        self.parenthesized_list(Self::argument)
    }

    pub(super) fn optional_arguments(&mut self) -> Parse<Vec<Argument>> {
        if self.at("(") { self.arguments() } else { Ok(Vec::new()) }
    }

    pub(super) fn argument(&mut self) -> Parse<Argument> {
        let start = self.position;
        let keyword = self.at_name_and_equals().then(|| self.name()).transpose()?;
        if keyword.is_some() {
            self.expect("=")?;
        }
        Ok(Argument { keyword, value: self.argument_value()?, span: self.span_from(start) })
    }

    fn argument_value(&mut self) -> Parse<ArgumentValue> {
        let marker = self.span(self.position, self.position + 1);
        if self.eat("*") {
            let has_label = self.peek().is_ascii_digit();
            return Ok(if has_label { ArgumentValue::AlternateReturn(self.label()?) } else { ArgumentValue::Star });
        }
        if self.eat("&") {
            self.legacy(marker, "`&` for an alternate return");
            return Ok(ArgumentValue::AlternateReturn(self.label()?));
        }
        if self.eat("%") {
            let table = [("val", Passing::Value), ("ref", Passing::Reference), ("loc", Passing::Location)];
            let Some(passing) = self.keyword_of(&table) else { return self.expected("VAL, REF or LOC after `%`") };
            self.require(Standard::Gnu, marker, "an argument list function");
            return Ok(ArgumentValue::Passed(passing, self.parenthesized(Self::expression)?));
        }
        if !self.eat("@") {
            return self.subscript();
        }
        self.require(Standard::F2023, marker, "a multiple subscript");
        match self.subscript()? {
            ArgumentValue::Expr(vector) => Ok(ArgumentValue::MultipleSubscript(vector)),
            ArgumentValue::Triplet(triplet) => Ok(ArgumentValue::MultipleTriplet(triplet)),
            _ => fail(marker, "a multiple subscript cannot end in `*`"),
        }
    }

    /// `i`, `[lower]:[upper][:stride]` or `lower:*`.
    fn subscript(&mut self) -> Parse<ArgumentValue> {
        let lower = if self.eat(":") {
            None
        } else {
            let value = self.expression()?;
            if !self.eat(":") {
                return Ok(ArgumentValue::Expr(value));
            }
            if self.eat("*") {
                return Ok(ArgumentValue::LowerToStar(value));
            }
            Some(value)
        };
        let upper = self.optional_expression()?;
        let stride = self.eat(":").then(|| self.expression()).transpose()?;
        Ok(ArgumentValue::Triplet(Box::new(Triplet { lower, upper, stride })))
    }

    fn array_constructor(&mut self, open: &str, close: &str) -> Parse<ExprKind> {
        self.enclosed(open, close, |parser| {
            let type_spec = parser.type_before_double_colon(Standard::F2003)?.map(Box::new);
            let items =
                if type_spec.is_some() && parser.at(close) { Vec::new() } else { parser.list(Self::list_item)? };
            Ok(ExprKind::ArrayConstructor(type_spec, items))
        })
    }

    /// An expression or an implied DO.
    pub(super) fn list_item(&mut self) -> Parse<Expr> {
        if self.at_implied_do() { self.implied_do(Self::list_item) } else { self.expression() }
    }

    fn at_implied_do(&self) -> bool {
        let is_lone_equals = |offset: usize| {
            self.text[offset] == b'=' && !b"=/<>".contains(&self.text[offset - 1]) && self.text[offset + 1] != b'='
        };
        self.at("(") && self.find_outer(self.position + 1, is_lone_equals).is_some()
    }

    /// `(a(i), b(i), i = 1, n)`
    pub(super) fn implied_do(&mut self, item: fn(&mut Self) -> Parse<Expr>) -> Parse<Expr> {
        let start = self.position;
        let implied_do = self.parenthesized(|parser| {
            let mut items = Vec::new();
            while items.is_empty() || !(parser.at_name_and_equals() || parser.at_type_and_double_colon()) {
                items.push(parser.nested(item)?);
                parser.expect(",")?;
            }
            let type_spec = parser.type_before_double_colon(Standard::F2018)?;
            Ok(ImpliedDo { items, type_spec, control: parser.loop_range(",")? })
        })?;
        Ok(Expr { kind: ExprKind::ImpliedDo(Box::new(implied_do)), span: self.span_from(start) })
    }

    /// `i = 1, n, 2`, or the same with colons.
    pub(super) fn loop_range(&mut self, separator: &str) -> Parse<LoopRange> {
        let variable = self.name()?;
        self.expect("=")?;
        let start = self.expression()?;
        self.expect(separator)?;
        let end = self.expression()?;
        let step = self.eat(separator).then(|| self.expression()).transpose()?;
        Ok(LoopRange { variable, start, end, step })
    }
}
