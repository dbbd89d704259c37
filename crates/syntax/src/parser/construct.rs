//! Executable constructs (F2023 10.2.3, 10.2.4 and 11.1).

use source::Standard;

use super::block::{Closer, Construct};
use super::{Parse, Parser, fail};
use crate::ast::*;

impl Parser<'_> {
    /// The construct that starts at the current statement, if any. `after` receives what must follow it: the
    /// CONTINUE statement for a label on its END.
    pub(super) fn construct(&mut self, name: Option<&Ident>, after: &mut Option<Stmt>) -> Option<StmtKind> {
        let kind = match self.peek() {
            b'i' if self.at_if_then() => self.arms(Construct::If, name, after).map(StmtKind::If),
            b'w' if self.block_form("where") => self.arms(Construct::Where, name, after).map(StmtKind::Where),
            b'd' if self.at_do() => self.do_construct(name),
            b's' if self.keyword("select case") => self
                .select(name, after, |parser| parser.parenthesized(Self::expression), Self::case_guard)
                .map(|(selector, cases)| StmtKind::SelectCase(selector, cases)),
            b's' if self.keyword("select type") => {
                self.require(Standard::F2003, self.statement_span(), "SELECT TYPE");
                self.select(name, after, Self::selector, Self::type_guard)
                    .map(|(selector, cases)| StmtKind::SelectType(selector, cases))
            }
            b's' if self.keyword("select rank") => {
                self.require(Standard::F2018, self.statement_span(), "SELECT RANK");
                self.select(name, after, Self::selector, Self::rank_guard)
                    .map(|(selector, cases)| StmtKind::SelectRank(selector, cases))
            }
            b'f' if self.block_form("forall") => self
                .single_block(Construct::Forall, name, Self::concurrent_header)
                .map(|(header, body)| StmtKind::Forall(Box::new(header), body)),
            b'a' if self.keyword_before("associate", "(") => {
                self.require(Standard::F2003, self.statement_span(), "ASSOCIATE");
                self.single_block(Construct::Associate, name, |parser| {
                    parser.parenthesized(|parser| parser.list(Self::association))
                })
                .map(|(associations, body)| StmtKind::Associate(associations, body))
            }
            b'b' if self.rest() == b"block" && self.keyword("block") => {
                self.require(Standard::F2008, self.statement_span(), "BLOCK");
                self.single_block(Construct::Block, name, |_| Ok(())).map(|((), body)| StmtKind::Block(body))
            }
            b'c' if self.keyword("critical") => {
                self.require(Standard::F2008, self.statement_span(), "CRITICAL");
                self.single_block(Construct::Critical, name, Self::optional_arguments)
                    .map(|(options, body)| StmtKind::Critical(options, body))
            }
            b'c' if self.keyword("change team") => self.change_team(name),
            _ => return None,
        };
        Some(kind.unwrap_or(StmtKind::Error))
    }

    /// Takes `keyword` if only a parenthesised header follows it.
    fn block_form(&mut self, keyword: &str) -> bool {
        self.attempt(|parser| (parser.keyword(keyword) && parser.at_final_parentheses()).then_some(())).is_some()
    }

    /// Takes the IF of `IF (...) THEN`, even when the parentheses do not balance.
    fn at_if_then(&mut self) -> bool {
        let is_construct = |parser: &mut Self| {
            let action = parser.at("(").then(|| parser.after_brackets(parser.position)).flatten();
            action.is_none_or(|action| action + 4 == parser.end || parser.byte(action) == b')')
        };
        self.rest().ends_with(b"then")
            && self.attempt(|parser| (parser.keyword("if") && is_construct(parser)).then_some(())).is_some()
    }

    fn at_do(&mut self) -> bool {
        !self.at_keyword("double precision") && !self.at_keyword("double complex") && self.keyword("do")
    }

    /// The name at the end of a construct, which must be there if the construct has one.
    fn closing_name(&mut self, name: Option<&Ident>) -> Parse<()> {
        match name {
            Some(name) if self.at_end() => self.expected(&format!("the construct's name `{}`", name.name)),
            _ => self.repeated_name(name),
        }
    }

    fn single_block<T>(
        &mut self,
        construct: Construct,
        name: Option<&Ident>,
        header: impl FnOnce(&mut Self) -> Parse<T>,
    ) -> Option<(T, Block)> {
        self.open(construct, None);
        let header = self.finish(header);
        let mut body = self.block();
        body.extend(self.close(|parser| parser.closing_name(name)));
        Some((header?, body))
    }

    /// The arms of an IF or WHERE construct.
    fn arms(&mut self, construct: Construct, name: Option<&Ident>, after: &mut Option<Stmt>) -> Option<Vec<Arm>> {
        let is_if = construct == Construct::If;
        let condition = |parser: &mut Self| {
            let condition = parser.parenthesized(Self::expression)?;
            if is_if && !parser.keyword("then") { parser.expected("THEN") } else { Ok(Some(condition)) }
        };
        self.open(construct, None);
        let mut arms: Vec<Arm> = Vec::new();
        let mut is_sound = true;
        let mut span = self.statement_span();
        let mut header = self.finish(condition);
        loop {
            is_sound &= header.is_some();
            let was_last = matches!(header, Some(None));
            arms.push(Arm { condition: header.flatten(), span, body: self.block() });
            if self.pending_closer() != Some(if is_if { Closer::Else } else { Closer::ElseWhere }) {
                break;
            }
            span = self.statement_span();
            header = self.finish(|parser| {
                if was_last {
                    return fail(span, "no block can follow the one without a condition");
                }
                let is_conditional = if is_if {
                    parser.keyword_before("else if", "(") || !parser.keyword("else")
                } else {
                    parser.keyword("else where") && parser.at("(")
                };
                let condition = if is_conditional { condition(parser)? } else { None };
                parser.repeated_name(name).map(|()| condition)
            });
        }
        *after = self.close(|parser| parser.closing_name(name));
        is_sound.then_some(arms)
    }

    fn do_construct(&mut self, name: Option<&Ident>) -> Option<StmtKind> {
        let written = self.attempt(|parser| parser.peek().is_ascii_digit().then(|| parser.label().ok())?);
        let label = written.map(|label| label.value);
        self.open(Construct::Do, label);
        let control = self.finish(Self::loop_control);
        let mut body = if label.is_none() { self.block() } else { Vec::new() };
        if !label.is_some_and(|label| self.labelled_body(label, &mut body)) {
            body.extend(self.close(|parser| parser.closing_name(name)));
            self.shared_label = label.map(|label| (label, self.index));
        } else if let Some(name) = name {
            self.error(name.span, "a named DO loop must end with END DO");
        }
        if let Some(written) = written {
            // Loops that share their last statement have it in the innermost.
            let mut endings = std::iter::successors(body.last(), |stmt| stmt.kind.blocks().pop()?.last());
            let ending = endings.find_map(|stmt| stmt.label.filter(|label| label.value == written.value));
            self.marks.extend(ending.map(|ending| crate::Mark::Repeats { name: ending.span, again: written.span }));
        }
        Some(StmtKind::Do(Box::new(control?), body))
    }

    fn loop_control(&mut self) -> Parse<LoopControl> {
        if self.at_end() {
            return Ok(LoopControl::Forever);
        }
        self.eat(",");
        if self.keyword_before("while", "(") {
            return self.parenthesized(Self::expression).map(LoopControl::While);
        }
        if !self.keyword_before("concurrent", "(") {
            return Ok(LoopControl::Counted(Box::new(self.loop_range(",")?)));
        }
        self.require(Standard::F2008, self.statement_span(), "DO CONCURRENT");
        let header = self.concurrent_header()?;
        let mut localities = Vec::new();
        while !self.at_end() {
            self.require(Standard::F2018, self.token_span(), "a locality");
            localities.push(self.locality()?);
        }
        Ok(LoopControl::Concurrent(header, localities))
    }

    /// `(INTEGER :: i = 1:n, j = 1:m, mask)`
    pub(super) fn concurrent_header(&mut self) -> Parse<ConcurrentHeader> {
        self.parenthesized(|parser| {
            let has_type = !parser.at_name_and_equals();
            let type_spec = if has_type { parser.type_before_double_colon(Standard::F2008)? } else { None };
            let mut header = ConcurrentHeader { type_spec, ranges: vec![parser.loop_range(":")?], mask: None };
            while header.mask.is_none() && parser.eat(",") {
                if parser.at_name_and_equals() {
                    header.ranges.push(parser.loop_range(":")?);
                } else {
                    header.mask = Some(parser.expression()?);
                }
            }
            Ok(header)
        })
    }

    fn locality(&mut self) -> Parse<Locality> {
        let start = self.position;
        if self.keyword("local_init") {
            self.parenthesized(Self::names).map(Locality::LocalInit)
        } else if self.keyword("local") {
            self.parenthesized(Self::names).map(Locality::Local)
        } else if self.keyword("shared") {
            self.parenthesized(Self::names).map(Locality::Shared)
        } else if self.eat_words("default ( none )") {
            Ok(Locality::DefaultNone)
        } else if self.keyword("reduce") {
            self.require(Standard::F2023, self.span_from(start), "REDUCE");
            self.parenthesized(|parser| {
                parser.reduce_operation()?;
                parser.expect(":")?;
                parser.names().map(Locality::Reduce)
            })
        } else {
            self.expected("LOCAL, LOCAL_INIT, SHARED, REDUCE or DEFAULT(NONE)")
        }
    }

    /// F2023 R1131.
    fn reduce_operation(&mut self) -> Parse<()> {
        let operations = ["+", "*", ".and.", ".or.", ".eqv.", ".neqv.", "max", "min", "iand", "ior", "ieor"];
        if operations.iter().any(|operation| self.eat(operation)) {
            return Ok(());
        }
        self.expected(&format!("one of {}", operations.join(", ")))
    }

    fn select<Selector, Guard>(
        &mut self,
        name: Option<&Ident>,
        after: &mut Option<Stmt>,
        selector: fn(&mut Self) -> Parse<Selector>,
        guard: fn(&mut Self) -> Parse<Option<Guard>>,
    ) -> Option<(Selector, Vec<Case<Guard>>)> {
        self.open(Construct::Select, None);
        let selector = self.finish(selector);
        if let Some(stray) = self.block().first() {
            self.error(stray.span, "no statement can come before the first case of a SELECT construct");
        }
        let mut cases = Vec::new();
        while self.pending_closer() == Some(Closer::Case) {
            let span = self.statement_span();
            let guard = self.finish(|parser| {
                let guard = guard(parser)?;
                parser.repeated_name(name).map(|()| guard)
            });
            let body = self.block();
            cases.extend(guard.map(|guard| Case { guard, span, body }));
        }
        *after = self.close(|parser| parser.closing_name(name));
        Some((selector?, cases))
    }

    fn case_guard(&mut self) -> Parse<Option<Vec<CaseValue>>> {
        if self.keyword("case default") {
            return Ok(None);
        }
        if !self.keyword("case") {
            return self.expected("CASE");
        }
        let value = |parser: &mut Self| {
            if parser.eat(":") {
                return Ok(CaseValue::Range(None, Some(parser.expression()?)));
            }
            let first = parser.expression()?;
            Ok(if parser.eat(":") {
                CaseValue::Range(Some(first), parser.optional_expression()?)
            } else {
                CaseValue::Single(first)
            })
        };
        self.parenthesized(|parser| parser.list(value)).map(Some)
    }

    fn type_guard(&mut self) -> Parse<Option<TypeGuard>> {
        if self.keyword("type is") {
            Ok(Some(TypeGuard::TypeIs(self.parenthesized(Self::type_spec)?)))
        } else if self.keyword("class is") {
            Ok(Some(TypeGuard::ClassIs(self.parenthesized(Self::type_spec)?)))
        } else if self.keyword("class default") {
            Ok(None)
        } else {
            self.expected("TYPE IS, CLASS IS or CLASS DEFAULT")
        }
    }

    fn rank_guard(&mut self) -> Parse<Option<RankGuard>> {
        if self.keyword("rank default") {
            return Ok(None);
        }
        if !self.keyword("rank") {
            return self.expected("RANK");
        }
        self.parenthesized(|parser| {
            Ok(Some(if parser.eat("*") { RankGuard::AssumedSize } else { RankGuard::Rank(parser.expression()?) }))
        })
    }

    fn association(&mut self) -> Parse<Association> {
        let name = self.name()?;
        self.expect("=>")?;
        Ok(Association { name, selector: self.expression()? })
    }

    /// `([name =>] selector)`
    fn selector(&mut self) -> Parse<Box<Association>> {
        self.parenthesized(|parser| {
            if parser.after_name(parser.position).is_some_and(|next| parser.text[next..].starts_with(b"=>")) {
                return parser.association();
            }
            let selector = parser.expression()?;
            let Some(name) = selector.as_ident() else {
                return fail(selector.span, "a selector that is not a name needs `name =>` before it");
            };
            Ok(Association { name, selector })
        })
        .map(Box::new)
    }

    fn change_team(&mut self, name: Option<&Ident>) -> Option<StmtKind> {
        self.require(Standard::F2018, self.statement_span(), "CHANGE TEAM");
        self.open(Construct::Team, None);
        let (mut coarrays, mut options, mut end_options) = (Vec::new(), Vec::new(), Vec::new());
        let team = self.finish(|parser| {
            parser.parenthesized(|parser| {
                let team = parser.expression()?;
                while parser.eat(",") {
                    if parser.at_name_and_equals() {
                        options.push(parser.argument()?);
                    } else {
                        let coarray = parser.shaped_name()?;
                        parser.expect("=>")?;
                        coarrays.push((coarray, parser.expression()?));
                    }
                }
                Ok(team)
            })
        });
        let mut body = self.block();
        body.extend(self.close(|parser| {
            end_options = parser.optional_arguments()?;
            parser.closing_name(name)
        }));
        Some(StmtKind::ChangeTeam(Box::new(ChangeTeam { team: team?, coarrays, options, body, end_options })))
    }
}
