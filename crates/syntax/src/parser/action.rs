//! Action statements (F2023 R515), other than input/output.

use source::Standard;

use super::{Parse, Parser, fail};
use crate::ast::*;

type Rule = for<'a, 'b> fn(&'a mut Parser<'b>) -> Parse<StmtKind>;

const STATEMENTS: &[(&str, Rule)] = &[
    ("call", |parser| parser.call()),
    ("if", |parser| parser.if_statement()),
    ("continue", |_| Ok(StmtKind::Continue)),
    ("return", |parser| parser.optional_expression().map(StmtKind::Return)),
    ("cycle", |parser| parser.optional_name().map(StmtKind::Cycle)),
    ("exit", |parser| parser.optional_name().map(StmtKind::Exit)),
    ("allocate", |parser| parser.allocate()),
    ("deallocate", |parser| {
        let (objects, options) = parser.parenthesized(Parser::objects_and_options)?;
        Ok(StmtKind::Deallocate { objects, options })
    }),
    ("nullify", |parser| parser.parenthesized(|parser| parser.list(Parser::designator)).map(StmtKind::Nullify)),
    ("error stop", |parser| parser.stop(true)),
    ("pause", |parser| {
        parser.deleted(Standard::F95, parser.statement_span(), "PAUSE");
        parser.optional_expression().map(StmtKind::Pause)
    }),
    ("assign", |parser| parser.assign()),
    ("where", |parser| {
        let condition = Some(parser.parenthesized(Parser::expression)?);
        let span = parser.span_from(parser.start);
        Ok(StmtKind::Where(vec![Arm { condition, span, body: parser.inner_statement(Parser::assignment)? }]))
    }),
    ("forall", |parser| {
        Ok(StmtKind::Forall(Box::new(parser.concurrent_header()?), parser.inner_statement(Parser::assignment)?))
    }),
    ("print", |parser| parser.short_transfer(IoKind::Write)),
];

const IMAGE_CONTROL: &[(&str, (ImageControl, Standard))] = &[
    ("sync all", (ImageControl::SyncAll, Standard::F2008)),
    ("sync images", (ImageControl::SyncImages, Standard::F2008)),
    ("sync memory", (ImageControl::SyncMemory, Standard::F2008)),
    ("sync team", (ImageControl::SyncTeam, Standard::F2018)),
    ("event post", (ImageControl::EventPost, Standard::F2018)),
    ("event wait", (ImageControl::EventWait, Standard::F2018)),
    ("notify wait", (ImageControl::NotifyWait, Standard::F2023)),
    ("form team", (ImageControl::FormTeam, Standard::F2018)),
    ("lock", (ImageControl::Lock, Standard::F2008)),
    ("unlock", (ImageControl::Unlock, Standard::F2008)),
    ("fail image", (ImageControl::FailImage, Standard::F2018)),
];

impl Parser<'_> {
    pub(super) fn assignment(&mut self) -> Parse<StmtKind> {
        let target = self.designator()?;
        if self.eat("=>") {
            return Ok(StmtKind::PointerAssignment(target, self.expression()?));
        }
        self.expect("=")?;
        Ok(StmtKind::Assignment(target, self.expression()?))
    }

    /// The action statement that a keyword starts here, if any.
    pub(super) fn keyword_action(&mut self) -> Parse<Option<StmtKind>> {
        if let Some(rule) = self.keyword_of(STATEMENTS) {
            return rule(self).map(Some);
        }
        // gfortran lets a number follow these two with no blank.
        if self.eat_words("stop") {
            return self.stop(false).map(Some);
        }
        if self.eat_words("go to") {
            return self.go_to().map(Some);
        }
        if self.options.dec
            && !self.look_ahead(|parser| parser.eat("type") && (parser.at("(") || parser.at("of")))
            && self.keyword("type")
        {
            return self.short_transfer(IoKind::Write).map(Some);
        }
        if let Some((kind, since)) = self.keyword_of(IMAGE_CONTROL) {
            self.require(since, self.statement_span(), "this statement");
            return Ok(Some(StmtKind::ImageControl(kind, self.optional_arguments()?)));
        }
        self.io_statement()
    }

    /// The statement inside an IF, WHERE or FORALL statement.
    fn inner_statement(&mut self, rule: fn(&mut Self) -> Parse<StmtKind>) -> Parse<Block> {
        let span = self.span(self.position, self.end);
        Ok(vec![Stmt { label: None, name: None, span, kind: self.nested(rule)? }])
    }

    fn if_statement(&mut self) -> Parse<StmtKind> {
        let condition = self.parenthesized(Self::expression)?;
        let span = self.span_from(self.start);
        if self.peek().is_ascii_digit() {
            self.deleted(Standard::F2018, span, "the arithmetic IF");
            let labels = self.list(Self::label)?.try_into();
            let labels = labels.or_else(|_| fail(self.statement_span(), "an arithmetic IF needs three labels"))?;
            return Ok(StmtKind::ArithmeticIf(condition, labels));
        }
        let body = self.inner_statement(|parser| {
            if parser.at_assignment() {
                return parser.assignment();
            }
            let span = parser.span(parser.position, parser.end);
            match parser.keyword_action()? {
                Some(StmtKind::If(_)) => fail(span, "an IF statement cannot hold another"),
                Some(action) => Ok(action),
                None if parser.at_end() => parser.expected("THEN or a statement"),
                None => parser.unrecognized(),
            }
        })?;
        Ok(StmtKind::If(vec![Arm { condition: Some(condition), span, body }]))
    }

    fn call(&mut self) -> Parse<StmtKind> {
        let Expr { kind, span } = self.designator()?;
        Ok(match kind {
            ExprKind::Apply(procedure, arguments) => StmtKind::Call(*procedure, arguments),
            kind => StmtKind::Call(Expr { kind, span }, Vec::new()),
        })
    }

    fn go_to(&mut self) -> Parse<StmtKind> {
        let labels = |parser: &mut Self| parser.parenthesized(|parser| parser.list(Self::label));
        if self.at("(") {
            let labels = labels(self)?;
            self.eat(",");
            return Ok(StmtKind::ComputedGoTo(labels, self.expression()?));
        }
        let Some(variable) = self.optional_name()? else { return self.label().map(StmtKind::GoTo) };
        self.deleted(Standard::F95, self.statement_span(), "the assigned GO TO");
        Ok(StmtKind::AssignedGoTo(variable, if self.eat(",") || self.at("(") { labels(self)? } else { Vec::new() }))
    }

    fn assign(&mut self) -> Parse<StmtKind> {
        let label = self.label()?;
        if !self.keyword("to") {
            return self.expected("TO");
        }
        self.deleted(Standard::F95, self.statement_span(), "ASSIGN");
        Ok(StmtKind::Assign(label, self.name()?))
    }

    fn stop(&mut self, is_error: bool) -> Parse<StmtKind> {
        if is_error {
            self.require(Standard::F2008, self.statement_span(), "ERROR STOP");
        }
        let code = self.optional_expression()?;
        let mut quiet = None;
        if self.eat(",") {
            self.require(Standard::F2018, self.token_span(), "QUIET=");
            quiet = Some(if self.specifier("quiet") { self.boxed_expression()? } else { self.expected("`QUIET=`")? });
        }
        Ok(StmtKind::Stop { is_error, code, quiet })
    }

    fn allocate(&mut self) -> Parse<StmtKind> {
        self.parenthesized(|parser| {
            let type_spec = parser.type_before_double_colon(Standard::F2003)?.map(Box::new);
            let (objects, options) = parser.objects_and_options()?;
            Ok(StmtKind::Allocate { type_spec, objects, options })
        })
    }

    /// `a(n), b, STAT=status`
    fn objects_and_options(&mut self) -> Parse<(Vec<Expr>, Vec<Argument>)> {
        let (mut objects, mut options) = (vec![self.designator()?], Vec::new());
        while self.eat(",") {
            if self.at_name_and_equals() {
                options.push(self.argument()?);
            } else if options.is_empty() {
                objects.push(self.designator()?);
            } else {
                return fail(self.token_span(), "the objects must come before the options");
            }
        }
        Ok((objects, options))
    }
}
