//! Inquiries about lengths, bounds and sizes. Their arguments need not be constants (F2023 10.1.12).

use hir::{ArraySpec, Expr, ExprKind, Inquiry, Object, Type, layout};

use crate::constant::{self, Arguments};
use crate::{Fold, Folder, Stop};

fn known<T>(value: Option<T>) -> Fold<T> {
    value.ok_or(Stop::NotConstant)
}

/// The declared lower bound of a dimension, if it is constant.
fn declared_lower(spec: &ArraySpec, dimension: usize) -> Option<i128> {
    match spec {
        ArraySpec::Explicit(bounds) => bounds.get(dimension)?.lower.as_integer(),
        ArraySpec::AssumedSize { leading, last_lower } => {
            leading.get(dimension).map_or(&**last_lower, |bounds| &bounds.lower).as_integer()
        }
        ArraySpec::AssumedShape(lowers) => lowers.get(dimension)?.as_integer(),
        ArraySpec::Scalar | ArraySpec::Deferred(_) | ArraySpec::AssumedRank => None,
    }
}

impl Folder<'_> {
    pub(crate) fn inquiry(&self, expr: &Expr, inquiry: Inquiry, arguments: Arguments) -> Fold<Expr> {
        let subject = known(arguments.expr(0))?;
        let object = self.program.whole_object(subject);

        let integer = |value: i128| self.integer((value, false), known(expr.ty.kind())?);
        let scalar = |value: i128| Ok(constant::scalar(expr, integer(value)?));
        let extent = |dimension: usize| known(subject.shape[dimension]).map(i128::from);
        let size =
            || (0..subject.rank()).try_fold(1, |size: i128, dimension| Ok(size.saturating_mul(extent(dimension)?)));
        let by_dimension = |rank: usize, value: &dyn Fn(usize) -> Fold<i128>| match arguments.dimension(1, rank)? {
            Some(dimension) => scalar(value(dimension)?),
            None => Ok(constant::array(
                expr,
                &[rank],
                (0..rank).map(|dimension| integer(value(dimension)?)).collect::<Fold<_>>()?,
            )),
        };
        match inquiry {
            Inquiry::Len => scalar(known(subject.length)?.into()),
            Inquiry::StorageSize => scalar(self.element_size(subject)? * 8),
            _ if self.program.is_assumed_rank(subject) => Err(Stop::NotConstant),
            Inquiry::Rank => scalar(subject.rank() as i128),
            Inquiry::SizeOf => scalar(self.element_size(subject)?.saturating_mul(size()?)),
            Inquiry::Size if arguments.expr(1).is_none() => scalar(size()?),
            Inquiry::Size | Inquiry::Shape => by_dimension(subject.rank(), &extent),
            Inquiry::Lbound => {
                by_dimension(subject.rank(), &|dimension| known(lower_bound(subject, object, dimension)))
            }
            Inquiry::Ubound => by_dimension(subject.rank(), &|dimension| match extent(dimension)? {
                0 => Ok(0),
                extent => Ok(known(lower_bound(subject, object, dimension))? + extent - 1),
            }),
            Inquiry::Lcobound => {
                let coshape = known(object.map(|object| &object.coshape).filter(|coshape| coshape.rank() > 0))?;
                by_dimension(coshape.rank(), &|dimension| known(declared_lower(coshape, dimension)))
            }
            Inquiry::SameTypeAs | Inquiry::ExtendsTypeOf => match (subject.ty, known(arguments.expr(1))?.ty) {
                (Type::Derived(own), Type::Derived(other)) => {
                    let holds = own == other || (inquiry == Inquiry::ExtendsTypeOf && self.program.extends(own, other));
                    Ok(constant::scalar(expr, constant::logical(holds)))
                }
                _ => Err(Stop::NotConstant),
            },
            Inquiry::IsContiguous | Inquiry::Allocated | Inquiry::Associated | Inquiry::Present => {
                Err(Stop::NotConstant)
            }
            Inquiry::Address | Inquiry::CAssociated => Err(Stop::NotConstant),
            Inquiry::Ucobound | Inquiry::Coshape | Inquiry::ThisImage | Inquiry::ImageIndex => Err(Stop::NotConstant),
        }
    }

    fn element_size(&self, subject: &Expr) -> Fold<i128> {
        known(layout::known_element_size(self.program, subject)).map(i128::from)
    }
}

/// What LBOUND gives (F2023 16.9.119): 1, unless `array` is a whole array with elements in that dimension.
fn lower_bound(array: &Expr, object: Option<&Object>, dimension: usize) -> Option<i128> {
    let spec = object.filter(|_| !matches!(array.kind, ExprKind::Call(_))).map(|object| &object.shape);
    let declared = match (&array.kind, spec) {
        (ExprKind::Rebased(_, lowers), _) => lowers[dimension].into(),
        (_, None | Some(ArraySpec::Scalar)) => 1,
        (_, Some(spec)) => declared_lower(spec, dimension)?,
    };
    let is_assumed_size = matches!(spec, Some(ArraySpec::AssumedSize { leading, .. }) if dimension == leading.len());
    if declared == 1 || is_assumed_size {
        Some(declared)
    } else {
        array.shape[dimension].map(|extent| if extent == 0 { 1 } else { declared })
    }
}
