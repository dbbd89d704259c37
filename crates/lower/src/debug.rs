//! Tells the debugger of variables. A procedure describes its own, all of its host's, and those of modules and COMMON
//! that it names, so that each goes by the name that the source gives it there.

use hir::layout::{self, Holding};
use hir::{ArraySpec, Object, Storage, Type, VariableId};
use ir::{DebugType, DebugTypeId, DebugVariable, Encoding, Expr};
use rustc_hash::FxHashSet;
use source::Span;

use crate::Lowerer;
use crate::view::Operand;

impl Lowerer<'_> {
    /// On entry, once the variables have storage.
    pub fn describe_procedure(&mut self, body: &hir::Body, procedure: &hir::Procedure) {
        let named = crate::host::named_in(self.program, body);
        let blocks = named.iter().filter_map(|&id| match self.program.variables[id].storage {
            Storage::Block { block, .. } => Some(block),
            _ => None,
        });
        let mut blocks: Vec<_> = blocks.collect();
        blocks.dedup();
        let neighbours: Vec<_> = blocks.into_iter().flat_map(|block| self.data.members_of(block)).collect();
        let hosts = match procedure.kind {
            hir::ProcedureKind::Internal(host) => self.hosts.locals_of(host).to_vec(),
            _ => Vec::new(),
        };
        let mut names = FxHashSet::default();
        for id in body.locals.iter().copied().chain(named).chain(neighbours).chain(hosts) {
            let position = procedure.dummies.iter().flatten().position(|&dummy| dummy == hir::Dummy::Variable(id));
            if self.has_storage(id) && names.insert(&self.program.variables[id].name) {
                self.describe_variable(id, position.map(|position| position + 1), None);
            }
        }
    }

    /// The variables or associate names of a construct, which are bound by now.
    pub fn describe_construct(&mut self, variables: impl IntoIterator<Item = VariableId>, block: &hir::Block) {
        let Some(first) = block.first().filter(|_| self.options.describes_variables) else { return };
        let mut end = first.span.end;
        hir::visit::walk_block(block, &mut |stmt| end = end.max(stmt.span.end));
        for id in variables {
            if self.has_storage(id) {
                self.describe_variable(id, None, Some(Span::new(first.span.start, end)));
            }
        }
    }

    /// A module's variable can also be asked for anywhere, with or without the module's name.
    pub fn describe_global(&mut self, variable: &hir::Variable, global: ir::GlobalId) {
        if self.options.describes_variables
            && let Some(ty) = self.stored_debug_type(&variable.object)
        {
            let symbol = self.module.globals[global].name.strip_prefix("__");
            let module =
                symbol.and_then(|symbol| symbol.split_once("_MOD_")).map_or("", |(module, _)| module).to_owned();
            self.module.debug_globals.push(ir::DebugGlobal {
                module,
                name: variable.name.clone(),
                span: variable.span,
                ty,
                global,
            });
        }
    }

    fn has_storage(&self, id: VariableId) -> bool {
        let hir::Variable { storage, object, .. } = &self.program.variables[id];
        let is_static = match storage {
            Storage::Saved | Storage::Module { .. } | Storage::Block { .. } => true,
            _ => self.hosts.is_in_main_program(id),
        };
        is_static && layout::object_size(self.program, object).is_some() || self.function.bindings.contains_key(&id)
    }

    fn describe_variable(&mut self, id: VariableId, position: Option<usize>, within: Option<Span>) {
        let hir::Variable { name, span, .. } = &self.program.variables[id];
        if let Some((address, ty)) = self.debug_location(id) {
            let Expr::Slot(slot) = self.cell(address).base else { unreachable!("a cell is a slot") };
            let variable = DebugVariable { name: name.clone(), span: *span, within, position, ty, slot };
            self.function.body.debug_variables.push(variable);
        }
    }

    fn debug_location(&mut self, id: VariableId) -> Option<(Expr, DebugTypeId)> {
        let object = &self.program.variables[id].object;
        let mut view = match self.variable(id) {
            Operand::Scalar(_) => return None,
            Operand::Holder(holder) => return Some((holder.place.address(), self.stored_debug_type(holder.object)?)),
            Operand::View(view) => *view,
        };
        let length = view.length().as_int().map(|length| length as i64);
        // One element of an assumed size is all that is sure to be there.
        let assumed = view.dimensions.iter_mut().filter(|dimension| dimension.extent == Expr::index(-1));
        assumed.for_each(|dimension| dimension.extent = Expr::ONE);
        let rank = view.assumed_rank.is_none().then_some(view.rank());
        if let (Some(rank), true) = (rank, object.ty.is_polymorphic()) {
            return Some((self.describe(&view, true).address(), self.polymorphic_debug_type(object, rank)));
        }
        let element = self.element_debug_type(object.ty, length)?;
        if view.is_scalar() && (length.is_some() || !object.ty.is_character()) {
            return Some((view.address(), element));
        }
        Some((self.describe(&view, false).address(), self.described_debug_type(element, rank, false)))
    }

    fn debug_type(&mut self, ty: DebugType) -> DebugTypeId {
        let types = &mut self.module.debug_types;
        *self.types.debug.entry(ty).or_insert_with_key(|ty| types.push(ty.clone()))
    }

    /// Of a descriptor that leads to such elements.
    fn described_debug_type(&mut self, element: DebugTypeId, rank: Option<usize>, is_pointer: bool) -> DebugTypeId {
        match (rank, &self.module.debug_types[element]) {
            (Some(0), DebugType::String { size: None, .. }) => element,
            (Some(0), _) => self.debug_type(DebugType::Reference(element)),
            _ => self.debug_type(DebugType::Described { element, rank, is_pointer }),
        }
    }

    /// It shows the components of any dynamic type that this file knows of, and the name of every other.
    fn polymorphic_debug_type(&mut self, object: &Object, rank: usize) -> DebugTypeId {
        let (program, key) = (self.program, (object.ty, rank, object.is_pointer()));
        if let Some(&ty) = self.types.debug_classes.get(&key) {
            return ty;
        }
        let name = format!("class({})", object.ty.derived().map_or("*", |id| &program.types[id].name));
        let ty = self.module.debug_types.push(DebugType::Polymorphic {
            name: name.clone(),
            rank,
            known: Vec::new(),
            declared: None,
        });
        self.types.debug_classes.insert(key, ty);
        let extends = |&id: &hir::TypeId| object.ty.derived().is_none_or(|declared| program.extends(id, declared));
        let mut candidates: Vec<_> = program.types.keys().filter(extends).map(Type::Derived).collect();
        if object.ty == Type::Unlimited {
            let integers = [1, 2, 4, 8].into_iter().flat_map(|kind| [Type::Integer(kind), Type::Logical(kind)]);
            let reals = [4, 8].into_iter().flat_map(|kind| [Type::Real(kind), Type::Complex(kind)]);
            candidates.extend(integers.chain(reals).chain([Type::Character(1)]));
        }
        let mut known = Vec::new();
        for candidate in candidates {
            let Some(element) = self.element_debug_type(candidate, None) else { continue };
            // A pointer may lead round in a circle, which a debugger would follow for ever.
            let data = match (rank, object.is_pointer() && candidate.derived().is_some()) {
                (0, true) => self.debug_type(DebugType::Pointer(element)),
                _ => self.described_debug_type(element, Some(rank), object.is_pointer()),
            };
            known.push((self.type_identity(candidate), data));
        }
        known.sort_unstable();
        known.dedup_by_key(|&mut (identity, _)| identity);
        let declared = self.element_debug_type(object.ty, None).map(|element| match rank {
            0 => self.debug_type(DebugType::Pointer(element)),
            _ => self.described_debug_type(element, Some(rank), object.is_pointer()),
        });
        self.module.debug_types[ty] = DebugType::Polymorphic { name, rank, known, declared };
        ty
    }

    /// Of what the storage of a component, a pointer or an allocatable holds.
    fn stored_debug_type(&mut self, object: &Object) -> Option<DebugTypeId> {
        let rank = (object.shape != ArraySpec::AssumedRank).then_some(object.rank());
        if let (Some(rank), true) = (rank, object.ty.is_polymorphic()) {
            return Some(self.polymorphic_debug_type(object, rank));
        }
        let element = self.element_debug_type(object.ty, object.constant_length())?;
        Some(match layout::holding(object) {
            Holding::Descriptor => self.described_debug_type(element, rank, object.is_pointer()),
            _ if object.ty.is_character() && object.constant_length().is_none() => return None,
            Holding::Address => self.debug_type(DebugType::Pointer(element)),
            Holding::Data if object.rank() == 0 => element,
            Holding::Data => self.debug_type(DebugType::Array { element, bounds: object.shape.constant_bounds()? }),
        })
    }

    /// For a polymorphic type, of the declared one.
    fn element_debug_type(&mut self, ty: Type, length: Option<i64>) -> Option<DebugTypeId> {
        let size = layout::element_size(self.program, ty, length.unwrap_or(0));
        let (name, encoding) = match ty {
            Type::Integer(_) => ("integer", Encoding::Signed),
            Type::Unsigned(_) => ("unsigned", Encoding::Unsigned),
            Type::Real(_) => ("real", Encoding::Float),
            Type::Complex(_) => ("complex", Encoding::Complex),
            Type::Logical(_) => ("logical", Encoding::Boolean),
            Type::Character(kind) => {
                return Some(self.debug_type(DebugType::String { kind, size: length.map(|_| size) }));
            }
            Type::Derived(id) | Type::Class(id) => return Some(self.structure_debug_type(id, size)),
            Type::Unlimited | Type::Assumed | Type::Procedure => return None,
        };
        Some(self.debug_type(DebugType::Basic { name: format!("{name}(kind={})", ty.kind()?), size, encoding }))
    }

    fn structure_debug_type(&mut self, id: hir::TypeId, size: u64) -> DebugTypeId {
        if let Some(&ty) = self.types.debug_structures.get(&id) {
            return ty;
        }
        let (program, name) = (self.program, &self.program.types[id].name);
        // It is registered first, since a member may lead back to it.
        let ty = self.module.debug_types.push(DebugType::Structure { name: name.clone(), size, members: Vec::new() });
        self.types.debug_structures.insert(id, ty);
        let components = program.types[id].components.iter().zip(&layout::of_type(program, id).offsets);
        let members =
            components.filter_map(|(it, &offset)| Some((it.name.clone(), offset, self.stored_debug_type(&it.object)?)));
        let members = members.collect();
        self.module.debug_types[ty] = DebugType::Structure { name: name.clone(), size, members };
        ty
    }
}
