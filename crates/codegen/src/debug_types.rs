//! The types of variables, for the debugger. Where a descriptor holds bounds or a length, DWARF gets an expression that
//! reads it.

use abi::descriptor as field;
use cranelift_entity::{EntityRef, PrimaryMap};
use ir::{DebugType, DebugTypeId, Encoding};

use crate::operand::Quoted;
use crate::unit::Metadata;

type Types = PrimaryMap<DebugTypeId, DebugType>;

/// The types have consecutive nodes.
#[derive(Clone, Copy)]
pub struct TypeNodes<'a> {
    types: &'a Types,
    first: u32,
}

/// The word at this offset in the descriptor.
fn word(offset: u64) -> String {
    format!("!DIExpression(DW_OP_push_object_address, DW_OP_plus_uconst, {offset}, DW_OP_deref)")
}

fn array(element: &str, extra: &str, ranges: &[String]) -> String {
    format!(
        "!DICompositeType(tag: DW_TAG_array_type, baseType: {element}, {extra}elements: !{{{}}})",
        ranges.join(", ")
    )
}

fn member(name: &str, ty: &str, offset: u64, extra: &str) -> String {
    format!("!DIDerivedType(tag: DW_TAG_member, name: {}, baseType: {ty}, offset: {}{extra})", Quoted(name), 8 * offset)
}

fn structure(name: &str, size: u64, members: &[String]) -> String {
    let (name, size, members) = (Quoted(name), 8 * size, members.join(", "));
    format!(
        "distinct !DICompositeType(tag: DW_TAG_structure_type, name: {name}, size: {size}, elements: !{{{members}}})"
    )
}

/// `inner` is a dimension to put before those of the descriptor.
fn described(element: &str, rank: Option<usize>, is_pointer: bool, inner: Option<String>) -> String {
    let (base, state) = (word(field::BASE), if is_pointer { "associated" } else { "allocated" });
    let mut extra = format!("dataLocation: {base}, {state}: {base}, ");
    let range = |node: &str, read: &dyn Fn(u64) -> String| {
        let [lower, extent, stride] = [field::LOWER, field::EXTENT, field::STRIDE].map(read);
        format!("!{node}(lowerBound: {lower}, count: {extent}, stride: {stride})")
    };
    let ranges: Vec<_> = match rank {
        Some(rank) => {
            (0..rank).map(|index| range("DISubrange", &|offset| word(field::dimension(index) + offset))).collect()
        }
        None => {
            append!(
                extra,
                "rank: !DIExpression(DW_OP_push_object_address, DW_OP_plus_uconst, {}, DW_OP_deref_size, 1), ",
                field::RANK
            );
            // The debugger puts the number of the dimension on the stack.
            let read = |offset| {
                let (size, start) = (field::DIMENSION_SIZE, field::dimension(0) + offset);
                format!(
                    "!DIExpression(DW_OP_push_object_address, DW_OP_over, DW_OP_constu, {size}, DW_OP_mul, \
                         DW_OP_plus_uconst, {start}, DW_OP_plus, DW_OP_deref)"
                )
            };
            vec![range("DIGenericSubrange", &read)]
        }
    };
    array(element, &extra, &inner.into_iter().chain(ranges).collect::<Vec<_>>())
}

impl<'a> TypeNodes<'a> {
    pub fn write(types: &'a Types, metadata: &mut Metadata) -> TypeNodes<'a> {
        let nodes = TypeNodes { types, first: metadata.next() };
        for id in types.keys() {
            metadata.add(format_args!("{}", nodes.text(id)));
        }
        nodes
    }

    pub fn of(self, ty: DebugTypeId) -> String {
        format!("!{}", self.first + ty.index() as u32)
    }

    /// For an array of strings whose length is in its descriptor: a type that takes the length from the variable with
    /// the node that `length` makes. An element cannot refer to the descriptor of its array.
    pub fn with_length(self, ty: DebugTypeId, length: impl FnOnce() -> u32) -> Option<String> {
        let DebugType::Described { element, rank, is_pointer } = self.types[ty] else { return None };
        let DebugType::String { kind, size: None } = self.types[element] else { return None };
        let string = format!("!DIStringType(name: \"character(kind={kind})\", stringLength: !{})", length());
        Some(described(&string, rank, is_pointer, None))
    }

    fn text(self, id: DebugTypeId) -> String {
        match &self.types[id] {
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
                array(&self.of(*element), "", &bounds.iter().map(range).collect::<Vec<_>>())
            }
            // Where there is no variable for the length, the bytes of the strings are a dimension.
            &DebugType::Described { element, rank: rank @ Some(_), is_pointer }
                if matches!(self.types[element], DebugType::String { size: None, .. }) =>
            {
                let bytes = format!("!DISubrange(lowerBound: 1, count: {})", word(field::ELEMENT_SIZE));
                described("!DIStringType(name: \"character(kind=1)\", size: 8)", rank, is_pointer, Some(bytes))
            }
            &DebugType::Described { element, rank, is_pointer } => described(&self.of(element), rank, is_pointer, None),
            DebugType::Pointer(target) => {
                format!("!DIDerivedType(tag: DW_TAG_pointer_type, baseType: {}, size: 64)", self.of(*target))
            }
            DebugType::Reference(target) => {
                format!("!DIDerivedType(tag: DW_TAG_reference_type, baseType: {}, size: 64)", self.of(*target))
            }
            DebugType::Polymorphic { name, rank, known, declared } => {
                let table = member(
                    "_vptr",
                    "!DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)",
                    field::addendum(*rank),
                    "",
                );
                structure(name, field::addendum(*rank) + 8, &[self.variants(id, known, *declared), table])
            }
            DebugType::Structure { name, size, members } => {
                let members: Vec<_> =
                    members.iter().map(|(name, offset, ty)| member(name, &self.of(*ty), *offset, "")).collect();
                structure(name, *size, &members)
            }
        }
    }

    /// The data of a polymorphic object, chosen by the identity in its descriptor. It has gfortran's name.
    fn variants(self, owner: DebugTypeId, known: &[(i32, DebugTypeId)], declared: Option<DebugTypeId>) -> String {
        let variant = |ty, extra: &str| member("_data", &self.of(ty), 0, extra);
        let variants = known.iter().map(|&(identity, ty)| variant(ty, &format!(", extraData: i32 {identity}")));
        let variants = variants.chain(declared.map(|ty| variant(ty, ""))).collect::<Vec<_>>().join(", ");
        let integer = "!DIBasicType(name: \"integer(kind=4)\", size: 32, encoding: DW_ATE_signed)";
        // Its scope keeps LLVM from taking it for that of another type.
        let extra = format!(", scope: {}, flags: DIFlagArtificial", self.of(owner));
        let identity = member("_identity", integer, field::VERSION_FIELD, &extra);
        format!("!DICompositeType(tag: DW_TAG_variant_part, discriminator: {identity}, elements: !{{{variants}}})")
    }
}
