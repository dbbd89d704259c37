//! Namelist output, in gfortran's layout.

use abi::descriptor::Category;

use super::{Group, Object};
use crate::io::defined;
use crate::io::error::Result;
use crate::io::list::write as list;
use crate::io::modes::Delimiter;
use crate::io::transfer::Channel;
use crate::io::unit::{Medium, Unit};
use crate::scalar::Scalar;

impl Group {
    pub fn write(&self, channel: &mut Channel) -> Result {
        let margin = if channel.unit().is_internal() { " " } else { "" };
        channel.unit().put(format!("{margin}&{}", self.name.to_ascii_uppercase()).as_bytes())?;
        for object in &self.objects {
            write_object(channel, object, object.base, "")?;
        }
        new_line(channel.unit())?;
        channel.unit().put(b" /")
    }
}

fn new_line(unit: &mut Unit) -> Result {
    match &unit.medium {
        Medium::Internal(internal) if !internal.is_array => unit.put(b" "),
        _ => unit.write_next_record(),
    }
}

fn write_name(unit: &mut Unit, name: &str) -> Result {
    new_line(unit)?;
    unit.put(format!(" {name}=").as_bytes())
}

fn write_object(channel: &mut Channel, object: &Object, base: *mut u8, prefix: &str) -> Result {
    let name = format!("{prefix}{}", object.name.to_ascii_uppercase());
    let elements = object.elements(base, &object.dimensions);
    if let Some((procedure, table)) = object.defined {
        write_name(channel.unit(), &name)?;
        for (index, element) in elements.enumerate() {
            if index > 0 {
                let separator = channel.unit().modes.separator();
                channel.unit().put(&[separator])?;
            }
            defined::call_in_namelist(channel, procedure, table, element, object.ty.size)?;
        }
        return Ok(());
    }
    if object.ty.category != Category::Struct {
        if object.dimensions.iter().all(|dimension| dimension.extent > 0) {
            write_name(channel.unit(), &name)?;
        }
        return write_values(channel.unit(), elements.map(|element| unsafe { Scalar::new(element, object.ty) }));
    }
    for (index, element) in elements.enumerate() {
        let prefix = format!("{name}{}%", subscripts(object, index as i64));
        for component in &object.components {
            write_object(channel, component, object.locate(component, element), &prefix)?;
        }
    }
    Ok(())
}

/// Of the element with this index in array element order.
fn subscripts(object: &Object, mut index: i64) -> String {
    let subscript = |dimension: &abi::descriptor::Dimension| {
        let value = dimension.lower + index % dimension.extent;
        index /= dimension.extent;
        value.to_string()
    };
    let subscripts: Vec<_> = object.dimensions.iter().map(subscript).collect();
    if subscripts.is_empty() { String::new() } else { format!("({})", subscripts.join(",")) }
}

/// Without regard to the padding of the x87 format.
fn is_same(left: Scalar, right: Scalar) -> bool {
    let same_part = |(left, right): (&[u8], &[u8])| left[..10] == right[..10];
    if left.ty.kind == 10 {
        left.bytes().chunks(16).zip(right.bytes().chunks(16)).all(same_part)
    } else {
        left.bytes() == right.bytes()
    }
}

fn write_values(unit: &mut Unit, values: impl Iterator<Item = Scalar>) -> Result {
    let mut values = values.peekable();
    while let Some(item) = values.next() {
        let repeats = 1 + std::iter::from_fn(|| values.next_if(|&next| is_same(next, item))).count();
        let count = if repeats > 1 { format!(" {repeats}*") } else { String::new() };
        let is_text = item.ty.category == Category::Character;
        let width = if is_text { 1 } else { list::width(item) };
        list::make_room(unit, count.len() + width + 1)?;
        unit.put(count.as_bytes())?;
        let start = unit.record.position;
        if is_text {
            let delimiter = unit.modes.delimiter.unwrap_or(Delimiter::Quote).character();
            list::characters(unit, item, delimiter)?;
            if delimiter.is_none() {
                unit.put(if values.peek().is_some() { b" " } else { b"" })?;
                continue;
            }
            list::make_room(unit, 1)?;
        } else {
            list::value(unit, item, item.ty.category == Category::Real && repeats == 1)?;
            if item.ty.category != Category::Complex {
                unit.field((start + width).saturating_sub(unit.record.position))?;
            }
        }
        unit.put(&[unit.modes.separator()])?;
    }
    Ok(())
}
