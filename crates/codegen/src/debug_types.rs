//! The types of variables, for the debugger. Where a descriptor holds bounds or a length, DWARF gets an expression that
//! reads it.

use abi::descriptor as field;
use cranelift_entity::{EntityRef, PrimaryMap};
use ir::{DebugType, DebugTypeId, Encoding};

use crate::operand::Quoted;
use crate::unit::Metadata;

/// The types have consecutive nodes.
#[derive(Clone, Copy)]
pub struct TypeNodes {
    first: u32,
}

/// The word at this offset in the descriptor.
fn word(offset: u64) -> String {
    format!("!DIExpression(DW_OP_push_object_address, DW_OP_plus_uconst, {offset}, DW_OP_deref)")
}

impl TypeNodes {
    pub fn write(types: &PrimaryMap<DebugTypeId, DebugType>, metadata: &mut Metadata) -> TypeNodes {
        let nodes = TypeNodes { first: metadata.next() };
        for ty in types.values() {
            metadata.add(format_args!("{}", nodes.text(ty)));
        }
        nodes
    }

    pub fn of(self, ty: DebugTypeId) -> u32 {
        self.first + ty.index() as u32
    }

    fn text(self, ty: &DebugType) -> String {
        let array = |element, extra: String, ranges: Vec<String>| {
            let (element, ranges) = (self.of(element), ranges.join(", "));
            format!("!DICompositeType(tag: DW_TAG_array_type, baseType: !{element}, {extra}elements: !{{{ranges}}})")
        };
        match ty {
            DebugType::Basic { name, size, encoding } => {
                let encoding = match encoding {
                    Encoding::Signed => "signed",
                    Encoding::Unsigned => "unsigned",
                    Encoding::Float => "float",
                    Encoding::Complex => "complex_float",
                    Encoding::Boolean => "boolean",
                };
                format!("!DIBasicType(name: {}, size: {}, encoding: DW_ATE_{encoding})", Quoted(name), 8 * size)
            }
            DebugType::String { kind, size } => {
                let extent = match size {
                    Some(size) => format!("size: {}", 8 * size),
                    None => {
                        let (size, base) = (field::ELEMENT_SIZE, word(field::BASE));
                        let length = format!("!DIExpression(DW_OP_push_object_address, DW_OP_plus_uconst, {size})");
                        format!("stringLengthExpression: {length}, stringLocationExpression: {base}")
                    }
                };
                format!("!DIStringType(name: \"character(kind={kind})\", {extent})")
            }
            DebugType::Array { element, bounds } => {
                let range = |(lower, extent): &(i64, i64)| format!("!DISubrange(lowerBound: {lower}, count: {extent})");
                array(*element, String::new(), bounds.iter().map(range).collect())
            }
            DebugType::Described { element, rank, is_pointer } => {
                let range = |start| {
                    let [lower, extent, stride] =
                        [field::LOWER, field::EXTENT, field::STRIDE].map(|it| word(start + it));
                    format!("!DISubrange(lowerBound: {lower}, count: {extent}, stride: {stride})")
                };
                let (base, state) = (word(field::BASE), if *is_pointer { "associated" } else { "allocated" });
                let ranges = (0..*rank).map(field::dimension).map(range).collect();
                array(*element, format!("dataLocation: {base}, {state}: {base}, "), ranges)
            }
            DebugType::Pointer(target) => {
                format!("!DIDerivedType(tag: DW_TAG_pointer_type, baseType: !{}, size: 64)", self.of(*target))
            }
            DebugType::Structure { name, size, members } => {
                let member = |(name, offset, ty): &(String, u64, DebugTypeId)| {
                    let (name, ty, offset) = (Quoted(name), self.of(*ty), 8 * offset);
                    format!("!DIDerivedType(tag: DW_TAG_member, name: {name}, baseType: !{ty}, offset: {offset})")
                };
                let (name, size, members) =
                    (Quoted(name), 8 * size, members.iter().map(member).collect::<Vec<_>>().join(", "));
                format!(
                    "distinct !DICompositeType(tag: DW_TAG_structure_type, name: {name}, size: {size}, elements: !{{{members}}})"
                )
            }
        }
    }
}
