//! STAT= and ERRMSG=, in allocation and image control statements.

use crate::checker::{Checked, Checker};
use hir::{Expr, Status, Type};
use syntax::ast::{self, ArgumentValue};

impl<'a> Checker<'a> {
    /// The keyword and the value of a specifier.
    fn option(&mut self, argument: &'a ast::Argument) -> Checked<(&'a str, &'a ast::Expr)> {
        match (&argument.keyword, &argument.value) {
            (Some(keyword), ArgumentValue::Expr(value)) => Ok((&keyword.name, value)),
            _ => bail!(self, argument.span, "`keyword = value` is needed here"),
        }
    }

    /// Takes STAT= and ERRMSG=, and gives each other specifier to `other`, which tells whether it knows it.
    pub(super) fn status(
        &mut self,
        options: impl IntoIterator<Item = &'a ast::Argument>,
        mut other: impl FnMut(&mut Self, &'a str, &'a ast::Expr) -> Checked<bool>,
    ) -> Checked<Status> {
        let (mut status, mut seen) = (Status::default(), Vec::new());
        for argument in options {
            let (keyword, written) = self.option(argument)?;
            if seen.contains(&keyword) {
                bail!(self, argument.span, "`{keyword}=` is given twice");
            }
            seen.push(keyword);
            match keyword {
                "stat" => {
                    status.stat = Some(self.definable(written).and_then(|stat| self.expect_scalar_integer(stat))?)
                }
                "errmsg" => {
                    let message = self.definable(written)?;
                    let is_text = |message: &Expr| message.ty == Type::Character(1) && message.rank() == 0;
                    status.message = Some(self.expect(message, "a scalar default CHARACTER", is_text)?);
                }
                _ if other(self, keyword, written)? => {}
                _ => bail!(self, argument.span, "this statement has no specifier `{keyword}=`"),
            }
        }
        Ok(status)
    }
}
