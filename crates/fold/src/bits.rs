//! The bit functions (F2023 16.3).

use hir::{Bits, Type, Value};

use crate::constant::{Scalars, logical};
use crate::model::{self, low_bits};
use crate::{Fold, fail};

pub(crate) fn fold(function: Bits, arguments: Scalars, ty: Type) -> Fold<Value> {
    use Bits::*;
    let result_kind = ty.kind().expect("the result has an intrinsic type");
    let width = model::bit_size(if matches!(function, MaskL | MaskR) { result_kind } else { arguments.at(0).kind() });
    let bits = |index: usize| {
        arguments.at(index).integer().cast_unsigned() & low_bits(model::bit_size(arguments.at(index).kind()))
    };
    let within = |value: i128, most: u32| match u32::try_from(value) {
        Ok(value) if value <= most => Ok(value),
        _ => fail(format!("the bit position or count {value} is not between 0 and {most}")),
    };
    let count = |index: usize, most: u32| within(arguments.at(index).integer(), most);
    let x = bits(0);
    let result = match function {
        Iand => x & bits(1),
        Ior => x | bits(1),
        Ieor => x ^ bits(1),
        Not => !x,
        Btest => return Ok(logical(x >> count(1, width - 1)? & 1 == 1)),
        Ibclr => x & !(1 << count(1, width - 1)?),
        Ibset => x | 1 << count(1, width - 1)?,
        Ibits => x.unbounded_shr(count(1, width)?) & low_bits(count(2, width - count(1, width)?)?),
        MergeBits => x & bits(2) | bits(1) & !bits(2),
        Ishft if arguments.at(1).integer() < 0 => {
            x.unbounded_shr(within(arguments.at(1).integer().saturating_neg(), width)?)
        }
        Ishft | ShiftL => x.unbounded_shl(count(1, width)?),
        ShiftR => x.unbounded_shr(count(1, width)?),
        ShiftA => arguments.at(0).integer().unbounded_shr(count(1, width)?).cast_unsigned(),
        Ishftc => {
            let size = if arguments.optional(2).is_some() { count(2, width)? } else { width };
            within(arguments.at(1).integer().saturating_abs(), size)?;
            let shift = arguments.at(1).integer().checked_rem_euclid(size.into()).unwrap_or(0) as u32;
            let field = x & low_bits(size);
            x & !low_bits(size) | (field << shift | field.unbounded_shr(size - shift)) & low_bits(size)
        }
        DshiftL => x.unbounded_shl(count(2, width)?) | bits(1).unbounded_shr(width - count(2, width)?),
        DshiftR => x.unbounded_shl(width - count(2, width)?) | bits(1).unbounded_shr(count(2, width)?),
        MaskL => !low_bits(width - count(0, width)?),
        MaskR => low_bits(count(0, width)?),
        Leadz => (x.leading_zeros() - (128 - width)).into(),
        Trailz => x.trailing_zeros().min(width).into(),
        Popcnt => x.count_ones().into(),
        Poppar => (x.count_ones() % 2).into(),
        Bge => return Ok(logical(x >= bits(1))),
        Bgt => return Ok(logical(x > bits(1))),
        Ble => return Ok(logical(x <= bits(1))),
        Blt => return Ok(logical(x < bits(1))),
    };
    Ok(Value::Integer(model::wrap(result.cast_signed(), result_kind)))
}
