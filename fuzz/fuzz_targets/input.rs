//! The FORMAT parser, and formatted, list-directed, namelist and unformatted input, through the runtime's entry points.
//!
//! An input is a byte that chooses the statement, a line with a letter for the type of each item, a line with the
//! format, and the contents of the file.

#![no_main]

extern crate runtime;

use std::ptr;

use abi::descriptor::{Attribute, Category, Descriptor, Dimension, VERSION, type_code};
use abi::io::{INTERNAL_UNIT, STATEMENT_SIZE, Specifier, Style, flag};

type Statement = *mut u128;

unsafe extern "C" {
    fn _oxfort_io_begin(statement: Statement, file: *const u8, line: i32, flags: i32, unit: i64);
    fn _oxfort_io_set_text(statement: Statement, specifier: Specifier, text: *const u8, length: usize);
    fn _oxfort_io_set_internal_unit(statement: Statement, variable: &Described);
    fn _oxfort_io_open(statement: Statement);
    fn _oxfort_io_close(statement: Statement);
    fn _oxfort_io_backspace(statement: Statement);
    fn _oxfort_io_read(statement: Statement, style: Style, text: *const u8, length: usize);
    fn _oxfort_io_write(statement: Statement, style: Style, text: *const u8, length: usize);
    fn _oxfort_io_items(statement: Statement, first: *mut u8, code: i32, bytes: usize, count: usize) -> i32;
    fn _oxfort_io_namelist_object(statement: Statement, name: &u8, length: usize, depth: i32, object: &Described);
    fn _oxfort_io_end(statement: Statement) -> i32;
}

const UNIT: i64 = 10;

/// The letter, category, kind and size of each type. The letter is also its name in the namelist group.
const TYPES: [(u8, Category, u8, usize); 12] = [
    (b'b', Category::Integer, 1, 1),
    (b'i', Category::Integer, 4, 4),
    (b'k', Category::Integer, 16, 16),
    (b'u', Category::Unsigned, 8, 8),
    (b'r', Category::Real, 4, 4),
    (b'd', Category::Real, 8, 8),
    (b'e', Category::Real, 10, 16),
    (b'q', Category::Real, 16, 16),
    (b'z', Category::Complex, 8, 16),
    (b'l', Category::Logical, 4, 4),
    (b'c', Category::Character, 1, 7),
    (b'w', Category::Character, 4, 12),
];

#[repr(C)]
struct Described(Descriptor, [Dimension; 2]);

fn described(base: *mut u8, type_code: i16, element_size: usize, extents: &[i64]) -> Described {
    let (mut dimensions, mut stride) = ([Dimension::default(); 2], element_size as i64);
    for (dimension, &extent) in dimensions.iter_mut().zip(extents) {
        *dimension = Dimension { lower: 1, extent, stride };
        stride *= extent;
    }
    let (rank, attribute) = (extents.len() as i8, Attribute::Other as i8);
    Described(Descriptor { base, element_size, version: VERSION, rank, attribute, type_code }, dimensions)
}

/// Storage for variables, with a margin on each side that nothing may change.
struct Guarded([u128; 48]);

impl Guarded {
    fn middle(&mut self) -> *mut u8 {
        self.0[16..].as_mut_ptr().cast()
    }

    fn check(&self, used: usize) {
        let bytes: Vec<u8> = self.0.iter().flat_map(|word| word.to_ne_bytes()).collect();
        assert!(bytes[..256].iter().chain(&bytes[256 + used..]).all(|&byte| byte == 0), "a store outside the item");
    }
}

unsafe fn statement(unit: i64, texts: &[(Specifier, &str)], work: impl FnOnce(Statement)) -> i32 {
    let mut storage = [0_u128; STATEMENT_SIZE as usize / 16];
    let statement = storage.as_mut_ptr();
    let flags = flag::HANDLES_ERROR | flag::HANDLES_END_OF_FILE | flag::HANDLES_END_OF_RECORD;
    unsafe {
        _oxfort_io_begin(statement, ptr::null(), 0, flags, unit);
        texts.iter().for_each(|(specifier, text)| _oxfort_io_set_text(statement, *specifier, text.as_ptr(), text.len()));
        work(statement);
        _oxfort_io_end(statement)
    }
}

unsafe fn transfer_items(statement: Statement, letters: &[u8]) {
    for &(_, category, kind, size) in letters.iter().filter_map(|letter| TYPES.iter().find(|ty| ty.0 == *letter)) {
        let mut item = Guarded([0; 48]);
        unsafe { _oxfort_io_items(statement, item.middle(), type_code(category, kind).into(), size, 2) };
        item.check(2 * size);
    }
}

/// A matrix of each type, and `t`: a vector whose type has one scalar component of each.
unsafe fn add_group(statement: Statement, storage: &mut Guarded) {
    let structure = described(storage.middle(), type_code(Category::Struct, 0), 16, &[3]);
    for (depth, extents) in [(0, &[2, 3][..]), (1, &[])] {
        for (letter, category, kind, size) in TYPES {
            let object = described(storage.middle(), type_code(category, kind), size, extents);
            unsafe { _oxfort_io_namelist_object(statement, &letter, 1, depth, &object) };
        }
        if depth == 0 {
            unsafe { _oxfort_io_namelist_object(statement, &b't', 1, 0, &structure) };
        }
    }
}

/// Whether the format asks for little work. `(99999(99999(1x)))` is slow by the program's own wish.
fn is_modest(format: &[u8]) -> bool {
    let Ok(parsed) = abi::format::parse(format) else { return true };
    let repeats = parsed.items.iter().filter_map(|item| match *item {
        abi::format::Item::Group { repeat } if repeat != abi::format::UNLIMITED => Some(f64::from(repeat)),
        _ => None,
    });
    repeats.product::<f64>() < 1e4
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, rest)) = input.split_first() else { return };
    let [letters, format, data] = rest.splitn(3, |&byte| byte == b'\n').collect::<Vec<_>>()[..] else { return };
    let has = |bit: u8| choice >> bit & 1 != 0;
    let style = [Style::Formatted, Style::List, Style::Namelist, Style::Unformatted][usize::from(choice & 3)];
    let text = if style == Style::Namelist { b"g" } else { format };
    if !is_modest(text) {
        return;
    }
    let mut modes = Vec::new();
    modes.extend(has(2).then_some((Specifier::Decimal, "comma")));
    modes.extend((has(3) && style == Style::Formatted).then_some((Specifier::Advance, "no")));
    let transfer = |unit, internal: Option<&Described>, reads: bool| unsafe {
        let mut group = Guarded([0; 48]);
        let status = statement(unit, &modes, |statement| {
            internal.into_iter().for_each(|variable| _oxfort_io_set_internal_unit(statement, variable));
            (if reads { _oxfort_io_read } else { _oxfort_io_write })(statement, style, text.as_ptr(), text.len());
            if style == Style::Namelist { add_group(statement, &mut group) } else { transfer_items(statement, letters) }
        });
        group.check(6 * 16);
        status
    };
    if style != Style::Unformatted && !has(4) {
        let (mut data, records) = (data.to_vec(), if has(5) { 3 } else { 1 });
        let variable = described(data.as_mut_ptr(), type_code(Category::Character, 1), data.len() / records, &[records as i64]);
        transfer(INTERNAL_UNIT, Some(&variable), !has(6));
        return;
    }
    let path = std::env::temp_dir().join(format!("oxfort-fuzz-{}", std::process::id()));
    std::fs::write(&path, data).expect("a temporary file can be written");
    let mut connection = vec![(Specifier::File, path.to_str().expect("the path is text"))];
    connection.extend((style == Style::Unformatted).then_some((Specifier::Form, "unformatted")));
    connection.extend(has(5).then_some((Specifier::Access, "stream")));
    connection.extend((has(6) && style != Style::Unformatted).then_some((Specifier::Encoding, "utf-8")));
    unsafe {
        statement(UNIT, &connection, |statement| _oxfort_io_open(statement));
        for round in 0..4 {
            transfer(UNIT, None, true);
            if has(7) && round == 1 {
                statement(UNIT, &[], |statement| _oxfort_io_backspace(statement));
            }
        }
        statement(UNIT, &[(Specifier::Status, "delete")], |statement| _oxfort_io_close(statement));
    }
});
