//! Static data, as strings of bytes between relocations and runs of zeros.

use ir::{Data, Global, GlobalId, Linkage};

use crate::operand::Operand;
use crate::unit::Unit;

/// The fields of a packed structure.
#[derive(Default)]
struct Fields {
    types: Vec<String>,
    values: Vec<u8>,
    /// Bytes laid down so far.
    size: u64,
}

impl Fields {
    /// Begins a field with `value`, which the caller may continue.
    fn begin(&mut self, ty: String, size: u64, value: &str) {
        let separator = if self.types.is_empty() { "" } else { ", " };
        self.values.extend(format!("{separator}{ty} {value}").bytes());
        self.types.push(ty);
        self.size += size;
    }

    fn zeros_up_to(&mut self, offset: u64) {
        if offset > self.size {
            self.begin(format!("[{} x i8]", offset - self.size), offset - self.size, "zeroinitializer");
        }
    }

    /// LLVM reads any byte in a string but the two that it needs escaped, so a large table costs only a copy.
    fn bytes(&mut self, bytes: &[u8], repeat: u64) {
        let size = bytes.len() as u64 * repeat;
        self.begin(format!("[{size} x i8]"), size, "c\"");
        let mut pattern = Vec::with_capacity(bytes.len());
        for &byte in bytes {
            if byte == b'"' || byte == b'\\' || size < 1024 && !(b' '..=b'~').contains(&byte) {
                let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
                pattern.extend([b'\\', digit(byte >> 4), digit(byte & 15)]);
            } else {
                pattern.push(byte);
            }
        }
        self.values.extend(pattern.repeat(repeat as usize));
        self.values.push(b'"');
    }
}

pub fn write(unit: &mut Unit, id: GlobalId, text: &mut Vec<u8>) {
    let (global, is_elsewhere) = (&unit.module.globals[id], unit.is_elsewhere(id));
    let Global { name, linkage, size, alignment, is_constant, .. } = global;
    let (words, comdat) = unit.linkage(*linkage, name);
    let kind = match (is_constant, linkage) {
        (true, Linkage::Private) if !global.has_identity => "unnamed_addr constant",
        (true, _) => "constant",
        (false, _) if global.is_thread_local => "thread_local global",
        (false, _) => "global",
    };
    let external = if is_elsewhere { "external " } else { "" };
    text.extend(format!("{comdat}{} = {external}{words}{kind} ", Operand::Symbol(name)).bytes());
    let mut fields = if is_elsewhere { Fields::default() } else { fields(unit, global) };
    if is_elsewhere || *linkage == Linkage::Imported {
        text.extend(format!("[{size} x i8]").bytes());
    } else if fields.types.is_empty() {
        // A COMMON block may be larger in another file, and an empty object still has an address of its own.
        text.extend(format!("[{} x i8] zeroinitializer", size.max(&1)).bytes());
    } else {
        fields.zeros_up_to(*size);
        text.extend(format!("<{{{}}}> <{{", fields.types.join(", ")).bytes());
        text.append(&mut fields.values);
        text.extend(b"}>");
    }
    let debug = unit.debug.as_ref().map_or("", |debug| debug.attachment(id));
    text.extend(
        format!("{}, align {}{debug}\n", if comdat.is_empty() { "" } else { ", comdat" }, alignment.max(&1)).bytes(),
    );
}

fn fields(unit: &mut Unit, global: &Global) -> Fields {
    let mut fields = Fields::default();
    for piece in &global.contents {
        if matches!(&piece.data, Data::Bytes { bytes, .. } if bytes.iter().all(|&byte| byte == 0)) {
            continue;
        }
        fields.zeros_up_to(piece.offset);
        match piece.data {
            Data::Bytes { ref bytes, repeat } => fields.bytes(bytes, repeat),
            Data::Global(target, offset) => {
                fields.begin(
                    "ptr".into(),
                    8,
                    &format!("getelementptr (i8, ptr {}, i64 {offset})", unit.global(target)),
                );
            }
            Data::Function(target) => fields.begin("ptr".into(), 8, &unit.function(target).to_string()),
        }
    }
    fields
}
