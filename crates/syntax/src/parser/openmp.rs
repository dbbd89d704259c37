//! OpenMP directives, and the statements that they apply to.

use source::{Diagnostic, Span};

use super::block::{Closer, Construct};
use super::{Parse, Parser, fail};
use crate::ast::openmp::{Clause, Directive, LEAVES, Leaf, List, Reducer};
use crate::ast::*;

/// What follows the name of a clause.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Bare,
    /// `(word [: word])`
    Words,
    /// `([words:] list)`
    List,
    /// `[(list)]`
    Optional,
    /// `(list [: step])`
    Stepped,
    /// `([words:] word [, chunk])`
    Schedule,
}

#[rustfmt::skip]
const CLAUSES: &[(Form, &[&str])] = &[
    (Form::Bare, &[
        "nowait", "untied", "mergeable", "nogroup", "read", "write", "update", "capture", "compare", "weak", "seq_cst",
        "acq_rel", "acquire", "release", "relaxed", "threads", "simd", "inbranch", "notinbranch", "parallel", "do",
        "sections", "taskgroup", "unified_address", "unified_shared_memory", "dynamic_allocators", "reverse_offload",
    ]),
    (Form::Words, &[
        "default", "proc_bind", "bind", "order", "defaultmap", "device_type", "atomic_default_mem_order", "fail",
    ]),
    (Form::List, &[
        "private", "firstprivate", "lastprivate", "shared", "copyin", "copyprivate", "reduction", "in_reduction",
        "task_reduction", "if", "num_threads", "num_teams", "thread_limit", "collapse", "safelen", "simdlen", "final",
        "priority", "grainsize", "num_tasks", "filter", "hint", "depend", "doacross", "detach", "affinity", "map",
        "device", "to", "from", "enter", "link", "is_device_ptr", "has_device_addr", "use_device_ptr",
        "use_device_addr", "nontemporal", "uniform", "inclusive", "exclusive", "allocate", "uses_allocators",
    ]),
    (Form::Optional, &["ordered"]),
    (Form::Stepped, &["linear", "aligned"]),
    (Form::Schedule, &["schedule", "dist_schedule"]),
];

/// The leaves that may follow the last of `leaves` in a combined directive.
fn successors(leaves: &[Leaf]) -> &'static [Leaf] {
    use Leaf::*;
    match leaves {
        [Target] => &[Teams, Parallel, Simd],
        [.., Teams] => &[Distribute, Loop],
        [.., Distribute] => &[Parallel, Simd],
        [.., Distribute, Parallel] => &[Do],
        [Target, Parallel] => &[Do, Loop],
        [Parallel] => &[Do, Loop, Sections, Workshare, Masked],
        [.., Masked] => &[Taskloop],
        [.., Do | Taskloop] => &[Simd],
        _ => &[],
    }
}

fn has_block(directive: &Directive) -> bool {
    use Leaf::*;
    match directive.leaves[0] {
        Ordered => directive.clause("depend").or(directive.clause("doacross")).is_none(),
        Parallel | Teams | Target | TargetData | Task | Taskgroup | Masked | Critical => true,
        leaf => matches!(leaf, Sections | Single | Workshare | Scope),
    }
}

fn spelling(leaves: &[Leaf]) -> String {
    leaves.iter().map(|leaf| leaf.spelling()).collect::<Vec<_>>().join(" ")
}

impl Parser<'_> {
    /// A directive, with what it applies to.
    pub(super) fn openmp(&mut self) -> StmtKind {
        let span = self.statement_span();
        let leaves = self.look_ahead(Self::leaves).ok();
        let parsed = self.finish(Self::openmp_directive);
        let is_valid = parsed.is_some();
        let Some(leaves) = leaves else { return StmtKind::Error };
        let mut directive =
            parsed.unwrap_or(Directive { leaves, list: List::default(), clauses: vec![], reducer: None, body: vec![] });
        if directive.leaves.iter().any(|leaf| leaf.is_loop()) {
            self.associated_statements(&mut directive, 1);
        } else if directive.leaves[0] == Leaf::Atomic {
            let count = if directive.clause("capture").is_some() && !self.at_if_with_else(&directive) { 2 } else { 1 };
            self.associated_statements(&mut directive, count);
        } else if has_block(&directive) {
            self.structured_block(&mut directive, span);
        }
        if is_valid { StmtKind::OpenMp(Box::new(directive)) } else { StmtKind::Error }
    }

    /// Whether an `atomic compare capture` consists of one IF construct, whose ELSE does the capture.
    fn at_if_with_else(&self, directive: &Directive) -> bool {
        let third = self.statements.list.get(self.index + 2);
        directive.clause("compare").is_some() && third.is_some_and(|third| &self.text[third.range.clone()] == b"else")
    }

    /// The statements of a directive whose end directive is optional.
    fn associated_statements(&mut self, directive: &mut Directive, count: usize) {
        for _ in 0..count {
            if self.pending_closer().is_none() {
                self.statement(&mut directive.body);
            }
        }
        self.end_directive(directive);
    }

    fn structured_block(&mut self, directive: &mut Directive, span: Span) {
        self.open(Construct::OpenMp, None);
        let is_strict = !self.at_directive() && self.rest() == b"block" && !directive.leaves.contains(&Leaf::Sections);
        if is_strict {
            self.statement(&mut directive.body);
        } else {
            directive.body = self.block();
        }
        let closer = self.pending_closer();
        self.open.pop();
        if !self.end_directive(directive) && !is_strict {
            let message = format!("expected `!$omp end {}` before this", spelling(&directive.leaves));
            let at = if closer == Some(Closer::EndOfFile) { span } else { self.statement_span() };
            self.report(Diagnostic::error(at, message).secondary(span, "to close this"));
        }
    }

    /// Takes the current statement if it ends `directive`.
    fn end_directive(&mut self, directive: &mut Directive) -> bool {
        let matches = |parser: &mut Self| parser.eat("end") && parser.leaves().is_ok_and(|it| it == directive.leaves);
        if !self.at_openmp() || !self.look_ahead(matches) {
            return false;
        }
        let span = self.statement_span();
        self.eat("end");
        let Some(end) = self.finish(Self::openmp_directive) else { return true };
        let name = |list: &List| match list.items.first().map(|item| &item.kind) {
            Some(ExprKind::Name(name)) => Some(name.clone()),
            _ => None,
        };
        if name(&end.list) != name(&directive.list) {
            self.error(span, "the two ends of a `critical` construct must have the same name");
        }
        if let Some(clause) = end.clauses.iter().find(|it| !matches!(&*it.name.name, "nowait" | "copyprivate")) {
            self.error(clause.name.span, "an end directive takes only `nowait` and `copyprivate`");
        }
        directive.clauses.extend(end.clauses);
        true
    }

    fn leaves(&mut self) -> Parse<Vec<Leaf>> {
        let Some(first) = LEAVES.iter().find(|(words, _)| self.eat_words(words)) else {
            return fail(self.span(self.position, self.end), "this OpenMP directive is unknown, or is not implemented");
        };
        let mut leaves = vec![first.1];
        while let Some(next) = LEAVES.iter().find(|row| successors(&leaves).contains(&row.1) && self.eat_words(row.0)) {
            leaves.push(next.1);
        }
        Ok(leaves)
    }

    fn openmp_directive(&mut self) -> Parse<Directive> {
        use Leaf::*;
        let leaves = self.leaves()?;
        let reducer = (leaves[0] == DeclareReduction).then(|| self.reducer()).transpose()?;
        let (mut list, mut clauses) = (List::default(), Vec::new());
        while !self.at_end() {
            if self.at("(") && matches!(leaves[0], Critical | Flush | Threadprivate | DeclareSimd | DeclareTarget) {
                list = self.parenthesized(Self::item_list)?;
            } else {
                self.eat(",");
                clauses.push(self.clause()?);
            }
        }
        Ok(Directive { leaves, list, clauses, reducer, body: Vec::new() })
    }

    fn clause(&mut self) -> Parse<Clause> {
        let all = CLAUSES.iter().flat_map(|&(form, names)| names.iter().map(move |&name| (name, form)));
        let Some((name, form)) = all.filter(|(name, _)| self.at(name)).max_by_key(|(name, _)| name.len()) else {
            return fail(self.token_span(), "this OpenMP clause is unknown, or is not implemented");
        };
        let span = self.span(self.position, self.position + name.len());
        self.eat(name);
        let name = Ident { name: Name::new_static(name), span };
        let mut clause = Clause { name, words: Vec::new(), list: List::default(), step: None };
        if form != Form::Bare && (form != Form::Optional || self.at("(")) {
            self.parenthesized(|parser| parser.clause_arguments(form, &mut clause))?;
        }
        Ok(clause)
    }

    fn clause_arguments(&mut self, form: Form, clause: &mut Clause) -> Parse<()> {
        if clause.name.name == "allocate" && self.find_outer(self.position, |at| self.text[at] == b':').is_some() {
            clause.step = Some(self.modifier_value("allocator")?);
            self.expect(":")?;
        }
        if form != Form::Stepped && self.find_outer(self.position, |at| self.text[at] == b':').is_some() {
            while !self.eat(":") {
                clause.words.push(self.word()?);
                self.eat(",");
            }
        }
        let is_source = clause.name.name == "depend" && clause.words.is_empty();
        if matches!(form, Form::Words | Form::Schedule) || is_source {
            clause.words.push(self.word()?);
            if form != Form::Schedule || !self.eat(",") {
                return Ok(());
            }
        }
        if !clause.has("source") || !self.at(")") {
            clause.list = self.item_list()?;
        }
        if form == Form::Stepped && self.eat(":") {
            clause.step = Some(self.modifier_value("step")?);
        }
        Ok(())
    }

    /// `modifier(value)`, or the value alone.
    fn modifier_value(&mut self, modifier: &str) -> Parse<Expr> {
        if self.keyword_before(modifier, "(") { self.parenthesized(Self::expression) } else { self.expression() }
    }

    /// A name or an operator.
    fn word(&mut self) -> Parse<Ident> {
        let start = self.position;
        let end = match self.peek() {
            b'+' | b'-' | b'*' => start + 1,
            b'.' => (self.scan(start + 1, |byte| byte.is_ascii_alphabetic()) + 1).min(self.end),
            _ => return self.name(),
        };
        if !self.text[start..end].is_ascii() {
            return self.expected("an operator");
        }
        Ok(Ident { name: self.take_text(end), span: self.span(start, end) })
    }

    fn item_list(&mut self) -> Parse<List> {
        let mut list = List::default();
        self.list(|parser| {
            if parser.at("/") {
                list.commons.push(parser.enclosed("/", "/", Self::name)?);
            } else {
                list.items.push(parser.expression()?);
            }
            Ok(())
        })?;
        Ok(list)
    }

    fn reducer(&mut self) -> Parse<Box<Reducer>> {
        let (name, types, combiner) = self.parenthesized(|parser| {
            let name = parser.word()?;
            parser.expect(":")?;
            let types = parser.list(Self::reduced_type)?;
            parser.expect(":")?;
            Ok((name, types, parser.reducer_statement()?))
        })?;
        let initializer = self.eat("initializer").then(|| self.parenthesized(Self::reducer_statement)).transpose()?;
        Ok(Box::new(Reducer { name, types, combiner, initializer }))
    }

    fn reduced_type(&mut self) -> Parse<TypeSpec> {
        let is_wrapped = self.keyword_before("type", "(");
        if is_wrapped { self.parenthesized(Self::type_spec) } else { self.type_spec() }
    }

    fn reducer_statement(&mut self) -> Parse<Stmt> {
        let start = self.position;
        let target = self.designator()?;
        let kind = match target.kind {
            _ if self.eat("=") => StmtKind::Assignment(target, self.expression()?),
            ExprKind::Apply(procedure, arguments) => StmtKind::Call(*procedure, arguments),
            _ => return self.expected("an assignment, or a subroutine with its arguments"),
        };
        Ok(Stmt { label: None, name: None, span: self.span_from(start), kind })
    }
}
