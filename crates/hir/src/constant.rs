//! Values known at compile time. The expression that holds one gives its type and shape.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Expr;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Integer(i128),
    /// The bits, in the format of the kind.
    Real(u128),
    Complex(u128, u128),
    /// 0 or 1, unless TRANSFER or a Hollerith constant made it.
    Logical(i128),
    /// As stored: a kind-4 character is four bytes, least significant first.
    Character(Arc<[u8]>),
    /// One constant for each component, as in [`ExprKind::Structure`](crate::ExprKind::Structure).
    Structure(Arc<[Option<Expr>]>),
    /// The elements in array element order.
    Array(Arc<[Value]>),
    /// An array whose elements all have this value.
    Splat(Arc<Value>),
}
