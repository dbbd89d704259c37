//! Calls of defined input/output procedures (F2023 12.6.4.8).

use std::cell::Cell;
use std::mem::transmute;
use std::ptr;

use abi::descriptor::{Attribute, Category, Descriptor, Dimension, VERSION, type_code};
use abi::type_table::TypeTable;

use super::error::{Condition, Result};
use super::transfer::Channel;
use super::unformatted::Unformatted;
use crate::strings;

/// Its real signature is one of the two below.
pub type Procedure = unsafe extern "C" fn(*mut u8);

type FormattedProcedure =
    unsafe extern "C" fn(*mut u8, &i32, *const u8, &WithTail<Dimension>, &mut i32, *mut u8, usize, usize);
type UnformattedProcedure = unsafe extern "C" fn(*mut u8, &i32, &mut i32, *mut u8, usize);

#[repr(C)]
struct WithTail<T>(Descriptor, T);

/// A statement that is waiting for a defined procedure.
pub struct Parent {
    pub channel: Channel,
    /// Null if the transfer is formatted.
    pub record: *mut Unformatted,
    outer: *const Parent,
}

thread_local! {
    static INNERMOST: Cell<*const Parent> = const { Cell::new(ptr::null()) };
}

/// The parent of a data transfer on this unit, if it is a child.
pub fn parent<'a>(number: i32) -> Option<&'a Parent> {
    let mut parents =
        std::iter::successors(unsafe { INNERMOST.get().as_ref() }, |parent| unsafe { parent.outer.as_ref() });
    parents.find(|parent| { parent.channel }.unit().number == number)
}

fn descriptor(base: *mut u8, element_size: usize, rank: i8, type_code: i16) -> Descriptor {
    Descriptor { base, element_size, version: VERSION, rank, attribute: Attribute::Other as i8, type_code }
}

fn call(channel: &mut Channel, record: *mut Unformatted, body: impl FnOnce(&i32, &mut i32, &mut [u8])) -> Result {
    let unit = channel.unit();
    let (number, modes) = (unit.number, unit.modes);
    let (mut status, mut message) = (0, [b' '; 256]);
    let parent = Parent { channel: *channel, record, outer: INNERMOST.get() };
    INNERMOST.set(&parent);
    body(&number, &mut status, &mut message);
    INNERMOST.set(parent.outer);
    channel.unit().modes = modes;
    let message = || String::from_utf8_lossy(strings::trim(&message)).into_owned();
    if status == 0 { Ok(()) } else { Err(Box::new(Condition { status, message: message() })) }
}

pub unsafe fn call_formatted(
    channel: &mut Channel,
    procedure: Procedure,
    object: *mut u8,
    kind: &[u8],
    values: &[i32],
) -> Result {
    let procedure = transmute::<Procedure, FormattedProcedure>(procedure);
    let header = descriptor(values.as_ptr().cast_mut().cast(), 4, 1, type_code(Category::Integer, 4));
    let values = WithTail(header, Dimension { lower: 1, extent: values.len() as i64, stride: 4 });
    call(channel, ptr::null_mut(), |unit, status, message| {
        procedure(object, unit, kind.as_ptr(), &values, status, message.as_mut_ptr(), kind.len(), message.len());
    })
}

pub unsafe fn call_unformatted(
    channel: &mut Channel,
    record: *mut Unformatted,
    procedure: Procedure,
    object: *mut u8,
) -> Result {
    let procedure = transmute::<Procedure, UnformattedProcedure>(procedure);
    call(channel, record, |unit, status, message| procedure(object, unit, status, message.as_mut_ptr(), message.len()))
}

/// With a type table, the procedure takes a descriptor of the element.
pub fn call_in_namelist(
    channel: &mut Channel,
    procedure: Procedure,
    table: *const TypeTable,
    element: *mut u8,
    size: usize,
) -> Result {
    let mut polymorphic = WithTail(descriptor(element, size, 0, type_code(Category::Struct, 0)), table);
    let object = if table.is_null() { element } else { (&raw mut polymorphic).cast() };
    unsafe { call_formatted(channel, procedure, object, b"NAMELIST", &[]) }
}
