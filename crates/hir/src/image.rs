//! Constants as the bytes that memory holds. A run of equal elements stays a run.

use std::collections::BTreeMap;

use crate::layout::{self, Holding};
use crate::*;

/// Bytes that were never written are zero.
#[derive(Clone, Debug, Default)]
pub struct Image<'a> {
    runs: BTreeMap<u64, Run>,
    /// The pointers that have an initial target, with their offsets. Their own bytes are left zero.
    pub pointers: Vec<(u64, &'a Object, &'a Expr)>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub bytes: Vec<u8>,
    pub repeat: u64,
}

impl Run {
    fn size(&self) -> u64 {
        self.bytes.len() as u64 * self.repeat
    }
}

/// The bytes of a constant, unless it is none or holds an address.
pub fn bytes_of(program: &Program, constant: &Expr) -> Option<Vec<u8>> {
    constant.as_constant()?;
    let mut image = Image::default();
    let size = image.store(program, 0, 1, constant);
    image.pointers.is_empty().then(|| image.flatten(size))
}

impl<'a> Image<'a> {
    /// In ascending order of offset.
    pub fn runs(&self) -> impl Iterator<Item = (u64, &Run)> {
        self.runs.iter().map(|(&offset, run)| (offset, run))
    }

    pub fn is_zero(&self) -> bool {
        self.pointers.is_empty() && self.runs.values().all(|run| run.bytes.iter().all(|&byte| byte == 0))
    }

    pub fn flatten(&self, size: u64) -> Vec<u8> {
        let mut bytes = vec![0; size as usize];
        for (offset, run) in self.runs() {
            let range = offset as usize..(offset + run.size()) as usize;
            bytes[range].chunks_mut(run.bytes.len()).for_each(|chunk| chunk.copy_from_slice(&run.bytes));
        }
        bytes
    }

    /// Stores a constant `repeat` times, end to end, and returns the size of one.
    pub fn store(&mut self, program: &'a Program, offset: u64, repeat: u64, constant: &'a Expr) -> u64 {
        let size = layout::element_size(program, constant.ty, constant.length.unwrap_or(0));
        let count = constant.shape.iter().map(|extent| extent.unwrap_or(0) as u64).product::<u64>();
        let element = Element { program, ty: constant.ty, size };
        match constant.as_constant() {
            Some(Value::Array(values)) => {
                for (index, value) in (0..repeat).flat_map(|_| values.iter()).enumerate() {
                    self.store_elements(offset + index as u64 * size, 1, element, value);
                }
            }
            Some(Value::Splat(value)) => self.store_elements(offset, repeat * count, element, value),
            Some(value) => self.store_elements(offset, repeat, element, value),
            None => {
                if let (ExprKind::Structure(values, _), Some(id)) = (&constant.kind, constant.ty.derived()) {
                    self.store_structures(program, offset, repeat, id, |index| values[index].as_ref());
                }
            }
        }
        size * count
    }

    /// Stores the default value of a type `repeat` times.
    pub fn store_default(&mut self, program: &'a Program, offset: u64, repeat: u64, id: TypeId) {
        self.store_structures(program, offset, repeat, id, |index| {
            program.types[id].components[index].default.as_ref()
        });
    }

    /// Stores the initial value of a pointer.
    pub fn store_pointer(&mut self, offset: u64, pointer: &'a Object, target: &'a Expr) {
        self.pointers.retain(|(other, ..)| *other != offset);
        if !matches!(target.kind, ExprKind::Null) {
            self.pointers.push((offset, pointer, target));
        }
    }

    fn store_elements(&mut self, offset: u64, repeat: u64, element: Element<'a>, value: &'a Value) {
        let size = element.size as usize;
        let bytes = match value {
            Value::Integer(value) | Value::Logical(value) => value.to_le_bytes()[..size].to_vec(),
            Value::Real(bits) => bits.to_le_bytes()[..size].to_vec(),
            Value::Complex(real, imaginary) => {
                [&real.to_le_bytes()[..size / 2], &imaginary.to_le_bytes()[..size / 2]].concat()
            }
            Value::Character(bytes) => bytes.to_vec(),
            Value::Structure(values) => {
                let id = element.ty.derived().expect("a structure has a derived type");
                return self.store_structures(element.program, offset, repeat, id, |index| values[index].as_ref());
            }
            Value::Array(_) | Value::Splat(_) => unreachable!("an element is a scalar"),
        };
        self.write(offset, Run { bytes, repeat });
    }

    fn store_structures(
        &mut self,
        program: &'a Program,
        offset: u64,
        repeat: u64,
        id: TypeId,
        value_of: impl Fn(usize) -> Option<&'a Expr>,
    ) {
        let layout = layout::of_type(program, id);
        let mut one = Image::default();
        let mut components: Vec<_> = program.types[id].components.iter().enumerate().collect();
        if program.types[id].is_union {
            // The maps overlap, so one with no defaults must not erase those of another.
            components.sort_by_key(|(_, map)| map.object.ty.derived().is_some_and(|map| has_defaults(program, map)));
        }
        for (index, component) in components {
            let (object, at) = (&component.object, layout.offsets[index]);
            let bounds = object.shape.constant_bounds().unwrap_or_default();
            let count = bounds.iter().map(|&(_, extent)| extent as u64).product();
            match (value_of(index), object.ty) {
                (Some(target), _) if object.is_pointer() => {
                    one.pointers.extend((!matches!(target.kind, ExprKind::Null)).then_some((at, object, target)))
                }
                _ if layout::holding(object) != Holding::Data => {}
                (Some(value), _) => drop(one.store(program, at, if value.rank() == 0 { count } else { 1 }, value)),
                (None, Type::Derived(inner)) => one.store_default(program, at, count, inner),
                (None, _) => {}
            }
        }
        if !self.pointers.is_empty() {
            self.pointers.retain(|(at, ..)| !(offset..offset + repeat * layout.size).contains(at));
        }
        for &(at, pointer, target) in &one.pointers {
            self.pointers.extend((0..repeat).map(|index| (offset + index * layout.size + at, pointer, target)));
        }
        if one.is_zero() {
            self.write(offset, Run { bytes: vec![0], repeat: repeat * layout.size });
        } else if repeat == 1 {
            self.write(offset, Run { bytes: vec![0], repeat: layout.size });
            one.runs.into_iter().for_each(|(at, run)| self.write(offset + at, run));
        } else {
            self.write(offset, Run { bytes: one.flatten(layout.size), repeat });
        }
    }

    fn write(&mut self, offset: u64, run: Run) {
        if run.size() == 0 {
            return;
        }
        self.erase(offset, run.size());
        match self.runs.range_mut(..offset).next_back() {
            Some((start, last)) if start + last.size() == offset && last.repeat == 1 && run.repeat == 1 => {
                last.bytes.extend(run.bytes);
            }
            _ => drop(self.runs.insert(offset, run)),
        }
    }

    /// Forgets what was written to these bytes.
    pub fn erase(&mut self, offset: u64, size: u64) {
        self.split(offset);
        self.split(offset + size);
        while let Some((&covered, _)) = self.runs.range(offset..offset + size).next() {
            self.runs.remove(&covered);
        }
    }

    /// Makes `at` the boundary of any run that spans it.
    fn split(&mut self, at: u64) {
        let Some((&start, run)) = self.runs.range(..at).next_back() else { return };
        if start + run.size() <= at {
            return;
        }
        let Run { bytes, repeat } = self.runs.remove(&start).expect("it was just found");
        let (before, cut) = ((at - start) / bytes.len() as u64, (at - start) as usize % bytes.len());
        let pieces = [(&bytes[..], before), (&bytes[..cut], 1), (&bytes[cut..], 1), (&bytes[..], repeat - before - 1)];
        let mut offset = start;
        for (bytes, repeat) in pieces.into_iter().filter(|(bytes, repeat)| !bytes.is_empty() && *repeat > 0) {
            self.runs.insert(offset, Run { bytes: bytes.to_vec(), repeat });
            offset += bytes.len() as u64 * repeat;
        }
    }
}

#[derive(Clone, Copy)]
struct Element<'a> {
    program: &'a Program,
    ty: Type,
    size: u64,
}

fn has_defaults(program: &Program, id: TypeId) -> bool {
    program.types[id].components.iter().any(|component| match component.object.ty {
        Type::Derived(inner) if component.default.is_none() && !component.object.is_indirect() => {
            has_defaults(program, inner)
        }
        _ => component.default.is_some(),
    })
}
