//! Static storage: constants, saved and module variables, and COMMON blocks.

use std::sync::Arc;

use abi::descriptor::Attribute;
use hir::image::Image;
use hir::layout::{self, Holding};
use hir::{BlockId, BlockKind, Program, Storage, Type, Value, VariableId};
use ir::{Content, Expr, GlobalId, Linkage, Origin, Piece, Place};
use rustc_hash::FxHashMap;

use crate::Lowerer;
use crate::emit::BYTE;
use crate::view::{Element, View};

/// Static arrays and blocks from this size on start on a boundary that suits vectors.
const VECTOR_ALIGNMENT: u64 = 32;

/// Zeros take no room, and do not count.
const LARGEST_INITIAL_VALUE: u64 = 1 << 30;

#[derive(Default)]
pub struct Data {
    pub functions: FxHashMap<String, ir::FunctionId>,
    /// For each static object with length parameters, the flag that says that it has been given them.
    pub completions: FxHashMap<GlobalId, GlobalId>,
    named: FxHashMap<String, GlobalId>,
    constants: FxHashMap<(Vec<u8>, u64), GlobalId>,
    /// Array constants by the address of their elements, which all uses of a named constant share.
    arrays: FxHashMap<(*const Value, Type), GlobalId>,
    variables: FxHashMap<VariableId, GlobalId>,
    blocks: FxHashMap<BlockId, GlobalId>,
    members: FxHashMap<BlockId, Vec<(VariableId, u64)>>,
    commons: FxHashMap<String, Vec<BlockId>>,
}

impl Data {
    pub fn members_of(&self, block: BlockId) -> impl Iterator<Item = VariableId> {
        self.members.get(&block).into_iter().flatten().map(|&(id, _)| id)
    }

    pub fn new(program: &Program) -> Data {
        let mut data = Data::default();
        for (id, variable) in &program.variables {
            if let Storage::Block { block, offset } = variable.storage {
                data.members.entry(block).or_default().push((id, offset));
            }
        }
        for (id, block) in &program.blocks {
            if let BlockKind::Common { link_name } = &block.kind {
                data.commons.entry(link_name.clone()).or_default().push(id);
            }
        }
        data
    }
}

fn static_alignment(size: u64, natural: u64) -> u64 {
    if size >= VECTOR_ALIGNMENT { natural.max(VECTOR_ALIGNMENT) } else { natural }
}

impl<'a> Lowerer<'a> {
    /// Defines what other files may use, whether or not this one does.
    pub fn define_exported_data(&mut self) {
        for (id, variable) in &self.program.variables {
            if let Storage::Module { is_imported: false, .. } = variable.storage {
                self.span = variable.span;
                let global = self.variable_global(id);
                self.describe_global(variable, global);
            }
        }
        for (id, block) in &self.program.blocks {
            if matches!(block.kind, BlockKind::Common { .. } | BlockKind::Module { is_imported: false, .. }) {
                self.block_global(id);
            }
        }
    }

    /// A global with no contents yet, and whether it is new. A private one gets a name of its own.
    pub fn global(&mut self, name: &str, linkage: Linkage, size: u64, alignment: u64) -> (GlobalId, bool) {
        if linkage != Linkage::Private
            && let Some(&id) = self.data.named.get(name)
        {
            return (id, false);
        }
        let name =
            if linkage == Linkage::Private { format!("{name}.{}", self.module.globals.len()) } else { name.to_owned() };
        let global = ir::Global {
            name: name.clone(),
            linkage,
            size,
            alignment,
            is_constant: false,
            has_identity: false,
            is_thread_local: false,
            contents: Vec::new(),
        };
        let id = self.module.globals.push(global);
        if linkage != Linkage::Private {
            self.data.named.insert(name, id);
        }
        (id, true)
    }

    pub fn static_place(&mut self, global: GlobalId) -> Place {
        let object = self.derived_object(Origin::Static(global), None, String::new);
        Place::new(object, Expr::Global(global), BYTE, Content::Bytes)
    }

    /// A truth value that starts false. All who give this name in one file get the same one.
    pub fn flag(&mut self, name: String) -> Place {
        let global =
            self.data.named.get(&name).copied().unwrap_or_else(|| self.global(&name, Linkage::Private, 1, 1).0);
        self.data.named.insert(name, global);
        Place { ty: ir::Ty::Bool, content: Content::Volatile, ..self.static_place(global) }
    }

    pub fn constant_bytes(&mut self, bytes: &[u8], alignment: u64) -> GlobalId {
        let key = (bytes.to_vec(), alignment);
        if let Some(&id) = self.data.constants.get(&key) {
            return id;
        }
        let (id, _) = self.global("constant", Linkage::Private, bytes.len() as u64, alignment);
        let global = &mut self.module.globals[id];
        global.is_constant = true;
        if !bytes.is_empty() {
            global.contents.push(Piece { offset: 0, data: ir::Data::Bytes { bytes: bytes.to_vec(), repeat: 1 } });
        }
        self.data.constants.insert(key, id);
        id
    }

    /// The address of a text that ends with a zero byte.
    pub fn c_string(&mut self, text: &str) -> Expr {
        Expr::Global(self.constant_bytes(&[text.as_bytes(), &[0]].concat(), 1))
    }

    pub fn text_view(&mut self, text: &[u8]) -> View<'a> {
        let global = self.constant_bytes(text, 1);
        View::scalar(self.static_place(global), Element::string(Type::Character(1), Expr::size(text.len() as u64)))
    }

    /// Zero bytes that stand in for an absent argument, so that its descriptor can be read with no test.
    pub fn absent(&mut self) -> Expr {
        let size = abi::descriptor::addendum(2 * abi::descriptor::MAX_RANK);
        Expr::Global(self.global("_oxfort_absent", Linkage::Shared, size, 16).0)
    }

    pub fn constant_view(&mut self, constant: &'a hir::Expr) -> View<'a> {
        let length = match constant.as_constant() {
            Some(Value::Character(bytes)) => bytes.len() as i64 / i64::from(constant.ty.kind().unwrap_or(1)),
            _ => constant.length.unwrap_or(0),
        };
        let size = layout::element_size(self.program, constant.ty, length);
        let alignment = self.alignment(constant.ty);
        let global = match constant.as_constant() {
            Some(Value::Character(bytes)) => self.constant_bytes(bytes, alignment),
            Some(Value::Array(values)) => {
                let key = (Arc::as_ptr(values).cast(), constant.ty);
                let global = self.data.arrays.get(&key).copied().unwrap_or_else(|| self.constant_global(constant));
                *self.data.arrays.entry(key).or_insert(global)
            }
            _ => self.constant_global(constant),
        };
        let shape: Vec<_> =
            constant.shape.iter().map(|extent| Expr::index(extent.expect("a constant's extent"))).collect();
        let place = self.static_place(global);
        self.shaped(place, Element { ty: constant.ty, size: Expr::size(size), table: None }, &shape)
    }

    fn constant_global(&mut self, constant: &'a hir::Expr) -> GlobalId {
        let mut image = Image::default();
        let size = image.store(self.program, 0, 1, constant);
        self.image_global(image, size, self.alignment(constant.ty))
    }

    pub fn image_global(&mut self, image: Image<'a>, size: u64, alignment: u64) -> GlobalId {
        if size <= 256 && image.pointers.is_empty() {
            return self.constant_bytes(&image.flatten(size), alignment);
        }
        let (id, _) = self.global("constant", Linkage::Private, size, static_alignment(size, alignment));
        self.module.globals[id].is_constant = true;
        self.set_contents(id, image);
        id
    }

    pub fn variable_global(&mut self, id: VariableId) -> GlobalId {
        if let Some(&global) = self.data.variables.get(&id) {
            return global;
        }
        let variable = &self.program.variables[id];
        let (name, linkage) = match &variable.storage {
            Storage::Module { link_name, is_imported: true } => (link_name, Linkage::Imported),
            // C may define the same variable, as it may a COMMON block.
            Storage::Module { link_name, .. } if variable.object.has(hir::Attributes::BIND_C) => {
                (link_name, Linkage::Common)
            }
            Storage::Module { link_name, .. } => (link_name, Linkage::Exported),
            _ => (&variable.name, Linkage::Private),
        };
        let size = layout::object_size(self.program, &variable.object).expect("static storage has a constant size");
        let natural = layout::object_alignment(self.program, &variable.object);
        let alignment =
            if variable.object.has(hir::Attributes::BIND_C) { natural } else { static_alignment(size, natural) };
        let (global, _) = self.global(name, linkage, size, alignment);
        self.data.variables.insert(id, global);
        let linkage = self.localize(global, linkage, &[(id, 0)]);
        if linkage != Linkage::Imported {
            self.module.globals[global].linkage = linkage;
            self.initialize_global(global, &[(id, 0)]);
        }
        global
    }

    pub fn block_global(&mut self, id: BlockId) -> GlobalId {
        if let Some(&global) = self.data.blocks.get(&id) {
            return global;
        }
        let program = self.program;
        let (name, linkage, blocks) = match &program.blocks[id].kind {
            BlockKind::Common { link_name } => {
                (link_name.as_str(), Linkage::Common, self.data.commons[link_name].clone())
            }
            BlockKind::Module { link_name, is_imported: true } => (link_name.as_str(), Linkage::Imported, vec![id]),
            BlockKind::Module { link_name, .. } => (link_name.as_str(), Linkage::Exported, vec![id]),
            BlockKind::Saved | BlockKind::Local => ("equivalence", Linkage::Private, vec![id]),
        };
        let size = blocks.iter().map(|&block| program.blocks[block].size).max().unwrap_or(0);
        let (global, _) = self.global(name, linkage, size, 16);
        self.data.blocks.extend(blocks.iter().map(|&block| (block, global)));
        let members: Vec<_> =
            blocks.iter().filter_map(|block| self.data.members.get(block)).flatten().copied().collect();
        self.module.globals[global].linkage = self.localize(global, self.module.globals[global].linkage, &members);
        if linkage != Linkage::Imported {
            self.initialize_global(global, &members);
        }
        global
    }

    /// Makes a global thread-local if what it holds is threadprivate, and returns the linkage that it then needs.
    fn localize(&mut self, global: GlobalId, linkage: Linkage, members: &[(VariableId, u64)]) -> Linkage {
        let is_local =
            members.iter().any(|&(id, _)| self.program.variables[id].object.has(hir::Attributes::THREADPRIVATE));
        self.module.globals[global].is_thread_local |= is_local;
        if is_local && linkage == Linkage::Common { Linkage::Shared } else { linkage }
    }

    fn initialize_global(&mut self, global: GlobalId, members: &[(VariableId, u64)]) {
        let program = self.program;
        let mut image = Image::default();
        for &(id, offset) in members {
            let hir::Variable { object, storage, initial, .. } = &program.variables[id];
            let count: u64 =
                object.shape.constant_bounds().unwrap_or_default().iter().map(|&(_, extent)| extent as u64).product();
            if layout::holding(object) != Holding::Data {
                continue;
            }
            let is_own = matches!(storage, Storage::Saved | Storage::Local) && initial.is_empty();
            match (is_own.then(|| self.initial_value(object)).flatten(), object.ty) {
                (Some(value), _) => drop(image.store(program, offset, count, value)),
                // As in gfortran, what DATA leaves out of a string is blank.
                (None, Type::Character(kind)) if !initial.is_empty() && !matches!(storage, Storage::Block { .. }) => {
                    let blank = Value::Character(u32::from(b' ').to_le_bytes()[..kind.into()].into());
                    let blank = hir::Expr::scalar(hir::ExprKind::Constant(blank), object.ty, self.span);
                    let characters = count * object.constant_length().unwrap_or(0) as u64;
                    image.store(program, offset, characters, self.exprs.alloc(hir::Expr { length: Some(1), ..blank }));
                }
                (None, Type::Derived(id)) if self.traits(object.ty).needs_initialization => {
                    image.store_default(program, offset, count, id);
                }
                (None, _) => {}
            }
        }
        for &(id, start) in members {
            for hir::Initializer { offset, repeat, value, pointer } in &program.variables[id].initial {
                match pointer {
                    Some(pointer) => image.store_pointer(start + offset, pointer, value),
                    None => drop(image.store(program, start + offset, *repeat, value)),
                }
            }
        }
        let is_initialized =
            !image.is_zero() || members.iter().any(|&(id, _)| !program.variables[id].initial.is_empty());
        if is_initialized && matches!(self.module.globals[global].linkage, Linkage::Common | Linkage::Shared) {
            self.module.globals[global].linkage = Linkage::Exported;
        }
        self.set_contents(global, image);
    }

    fn set_contents(&mut self, global: GlobalId, mut image: Image<'a>) {
        let mut contents = Vec::new();
        for (start, pointer, target) in std::mem::take(&mut image.pointers) {
            for (offset, value) in self.initial_target(pointer, target) {
                image.erase(start + offset, 8);
                contents.extend(static_word(&value).map(|data| Piece { offset: start + offset, data }));
            }
        }
        for (offset, run) in image.runs().filter(|(_, run)| run.bytes.iter().any(|&byte| byte != 0)) {
            contents.push(Piece { offset, data: ir::Data::Bytes { bytes: run.bytes.clone(), repeat: run.repeat } });
        }
        let size = |piece: &Piece| {
            if let ir::Data::Bytes { bytes, repeat } = &piece.data { bytes.len() as u64 * repeat } else { 8 }
        };
        if contents.iter().map(size).sum::<u64>() > LARGEST_INITIAL_VALUE {
            let name = self.module.globals[global].name.split('.').next().unwrap_or_default();
            let message = format!("the initial value of `{name}` would put more than 1 GiB into the object file");
            self.errors
                .push(source::Diagnostic::error(self.span, message).help("assign the value when the program runs"));
        }
        contents.sort_by_key(|piece| piece.offset);
        self.module.globals[global].contents = contents;
    }

    /// The words of a pointer that is associated with a static target.
    fn initial_target(&mut self, pointer: &'a hir::Object, target: &'a hir::Expr) -> Vec<(u64, Expr)> {
        let outer = std::mem::take(&mut self.function);
        let words = self.scoped(|this| {
            if pointer.ty == Type::Procedure {
                return vec![(0, this.scalar(target))];
            }
            let view = this.view(target);
            match layout::holding(pointer) {
                Holding::Descriptor => this.descriptor_fields(&view, Attribute::Pointer, pointer.ty.is_polymorphic()),
                Holding::Address | Holding::Data => vec![(0, view.address())],
            }
        });
        self.function = outer;
        if words.iter().any(|(_, word)| static_word(word).is_none()) {
            self.not_implemented("an initial target whose address is not fixed");
        }
        words
    }
}

pub fn static_word(value: &Expr) -> Option<ir::Data> {
    Some(match value {
        Expr::Int(value, _) => ir::Data::Bytes { bytes: (*value as i64).to_le_bytes().to_vec(), repeat: 1 },
        Expr::Global(global) => ir::Data::Global(*global, 0),
        Expr::Function(function) => ir::Data::Function(*function),
        Expr::Address(place) => {
            let Expr::Global(global) = place.base else { return None };
            let steps = place.indices.iter().map(|index| index.index.clone() * index.stride.clone());
            ir::Data::Global(global, steps.fold(place.offset.clone(), |sum, step| sum + step).as_int()? as i64)
        }
        _ => return None,
    })
}
