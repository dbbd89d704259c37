//! Image control statements and teams, for a program with one image (F2023 11.1.5, 11.1.6 and 11.7).

use hir::{Assignment, BlockKind, Builtin, Expr, ImageControl, Object, Operator, Status, Stmt, StmtKind, Stop};
use hir::{Storage, StorageBlock, Type};
use source::Span;
use syntax::ast::{self, ArgumentValue, Ident, Name};

use crate::checker::{Checked, Checker};
use crate::scope::ScopeKind;

fn synchronize(status: Status) -> StmtKind {
    StmtKind::ImageControl(ImageControl::Synchronize, Box::new(status))
}

fn assign(target: &Expr, value: &Expr) -> Stmt {
    let assignment = Assignment::Intrinsic { target: target.clone(), value: value.clone() };
    Stmt { kind: StmtKind::Assign(Box::new(assignment)), span: value.span }
}

impl<'a> Checker<'a> {
    /// The current team and its parent, in a COMMON block that every file shares.
    pub fn team_variables(&mut self) -> [Expr; 2] {
        let kind = BlockKind::Common { link_name: "oxfort.teams".to_owned() };
        let block = self.program.blocks.push(StorageBlock { kind, size: 16 });
        [0, 8].map(|offset| self.team_variable(Storage::Block { block, offset }))
    }

    fn team_variable(&mut self, storage: Storage) -> Expr {
        let variable =
            self.new_variable(&Name::new_static("team"), Span::default(), Object::scalar(Type::Integer(8)), storage);
        self.variable(variable, Span::default())
    }
    fn builtin_value(&mut self, written: &'a ast::Expr, builtin: Builtin) -> Checked<Expr> {
        let value = self.value(written)?;
        let agrees =
            value.rank() == 0 && value.ty.derived().is_some_and(|ty| self.program.types[ty].builtin == Some(builtin));
        self.expect(value, &format!("a scalar of {}_TYPE", format!("{builtin:?}").to_uppercase()), |_| agrees)
    }

    pub(super) fn image_control(
        &mut self,
        control: ast::ImageControl,
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Checked<Vec<StmtKind>> {
        use ast::ImageControl::*;
        if let Some(context) = self.pure_context() {
            bail!(self, span, "an image control statement cannot stand in {context}");
        }
        let (positional, options) =
            arguments.split_at(arguments.iter().take_while(|argument| argument.keyword.is_none()).count());
        let operands: Vec<&ast::Expr> = positional
            .iter()
            .filter_map(|argument| if let ArgumentValue::Expr(value) = &argument.value { Some(value) } else { None })
            .collect();
        let mut extra = None;
        let status = self.status(options, |this, keyword, written| {
            extra = Some(Box::new(match (control, keyword) {
                (EventWait | NotifyWait, "until_count") | (FormTeam, "new_index") => this.scalar_integer(written)?,
                (Lock, "acquired_lock") => this.definable(written).and_then(|_| this.condition(written))?,
                _ => return Ok(false),
            }));
            Ok(true)
        })?;
        let mut kinds = Vec::new();
        let operation = match (control, &operands[..]) {
            (SyncAll | SyncMemory | SyncImages, []) => ImageControl::Synchronize,
            (SyncImages, [images]) => self.value(images).map(|_| ImageControl::Synchronize)?,
            (SyncTeam, [team]) => self.builtin_value(team, Builtin::Team).map(|_| ImageControl::Synchronize)?,
            (EventPost, [event]) => ImageControl::Post(Box::new(self.builtin_value(event, Builtin::Event)?)),
            (EventWait, [event]) => ImageControl::Wait(Box::new(self.builtin_value(event, Builtin::Event)?), extra),
            (NotifyWait, [event]) => ImageControl::Wait(Box::new(self.builtin_value(event, Builtin::Notify)?), extra),
            (Lock, [lock]) => ImageControl::Lock(Box::new(self.builtin_value(lock, Builtin::Lock)?), extra),
            (Unlock, [lock]) => ImageControl::Unlock(Box::new(self.builtin_value(lock, Builtin::Lock)?)),
            (FormTeam, [number, team]) => {
                let team = self.builtin_value(team, Builtin::Team)?;
                self.check_definable(&team, false)?;
                let (number, target) = (self.scalar_integer(number)?, self.unwrap_ordinal(team)?);
                let held =
                    self.intrinsic_operation(Operator::Add, target.ty, number, self.default_integer(1, span), span)?;
                kinds.push(assign(&target, &held).kind);
                ImageControl::Synchronize
            }
            // With no other image to go on, failing is ending.
            (FailImage, []) => {
                return Ok(vec![StmtKind::Stop(Box::new(Stop { is_error: false, code: None, quiet: None }))]);
            }
            _ => bail!(self, span, "this statement has the wrong number of operands"),
        };
        kinds.push(StmtKind::ImageControl(operation, Box::new(status)));
        Ok(kinds)
    }

    /// A specifier among cosubscripts (F2023 9.6).
    pub fn image_selector_option(&mut self, keyword: &Ident, written: &'a ast::Expr) -> Checked<()> {
        match keyword.name.as_str() {
            "team" => drop(self.builtin_value(written, Builtin::Team)?),
            "team_number" => drop(self.scalar_integer(written)?),
            "stat" => {
                let stat = self.definable(written).and_then(|stat| self.expect_scalar_integer(stat))?;
                self.body.beforehand.push(synchronize(Status { stat: Some(stat), message: None }));
            }
            "notify" => {
                let post = ImageControl::Post(Box::new(self.builtin_value(written, Builtin::Notify)?));
                self.body.afterwards.push(StmtKind::ImageControl(post, Box::default()));
            }
            other => bail!(self, keyword.span, "an image selector has no specifier `{other}=`"),
        }
        Ok(())
    }

    fn synchronized_block(
        &mut self,
        start: &'a [ast::Argument],
        body: &'a ast::Block,
        end: &'a [ast::Argument],
        span: Span,
    ) -> Checked<hir::Block> {
        let [start, end] = [start, end].map(|options| {
            self.status(options, |_, _, _| Ok(false)).map(|status| Stmt { kind: synchronize(status), span })
        });
        let block = self.block(body);
        Ok([start?].into_iter().chain(block).chain([end?]).collect())
    }

    pub(super) fn critical(
        &mut self,
        options: &'a [ast::Argument],
        body: &'a ast::Block,
        span: Span,
    ) -> Checked<StmtKind> {
        Ok(StmtKind::Block(Vec::new(), self.synchronized_block(options, body, &[], span)?))
    }

    pub(super) fn change_team(&mut self, change: &'a ast::ChangeTeam, span: Span) -> Checked<StmtKind> {
        let team = self.builtin_value(&change.team, Builtin::Team).and_then(|team| self.unwrap_ordinal(team))?;
        let ([current, parent], outer) = (self.team_variables(), self.team_variable(Storage::Local));
        let selectors = self.each(&change.coarrays, |this, (_, selector)| this.selector(selector))?;
        self.in_new_scope(ScopeKind::Construct, |this| {
            let names = this.each(change.coarrays.iter().zip(selectors), |this, ((entity, _), selector)| {
                let mut object = this.associate_object(&selector, selector.ty);
                if let Some(coshape) = &entity.coshape {
                    object.coshape = this.array_spec(coshape, false)?;
                }
                Ok((this.associate_name(&entity.name, &selector, object), selector))
            })?;
            let inside = this.synchronized_block(&change.options, &change.body, &change.end_options, span)?;
            let mut block = vec![assign(&outer, &parent), assign(&parent, &current), assign(&current, &team)];
            block.push(Stmt { kind: StmtKind::Associate(names, inside), span });
            block.extend([assign(&current, &parent), assign(&parent, &outer)]);
            Ok(StmtKind::Block(outer.base_variable().into_iter().collect(), block))
        })
    }
}
