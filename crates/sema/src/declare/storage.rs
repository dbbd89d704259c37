//! COMMON and EQUIVALENCE: each variable that they name gets a block and an offset (F2018 8.10).

use hir::{BlockKind, Storage, StorageBlock, VariableId, layout};
use rustc_hash::FxHashMap;
use source::{Diagnostic, Span};
use syntax::ast::{self, Name};

use super::Common;
use super::subprogram::module_link_name;
use crate::checker::{Checked, Checker};
use crate::symbol::{Entity, State};
use crate::type_info::Parts;

/// Variables whose places are fixed relative to one another.
#[derive(Default)]
struct Group {
    members: Vec<VariableId>,
    /// The link name, if this is a COMMON block. Its offsets count from the start of the block.
    common: Option<String>,
    /// Where a named COMMON block is declared.
    named_at: Option<Span>,
}

#[derive(Default)]
struct Groups {
    groups: Vec<Group>,
    places: FxHashMap<VariableId, (usize, i64)>,
}

impl Groups {
    fn place_of(&mut self, variable: VariableId) -> (usize, i64) {
        *self.places.entry(variable).or_insert_with(|| {
            self.groups.push(Group { members: vec![variable], ..Group::default() });
            (self.groups.len() - 1, 0)
        })
    }

    /// Makes an offset in one variable the same place as an offset in another.
    fn join(&mut self, a: (VariableId, i64), b: (VariableId, i64)) -> Result<(), &'static str> {
        let mut sides = [a, b].map(|(variable, offset)| {
            let (group, start) = self.place_of(variable);
            (group, start + offset)
        });
        sides.sort_by_key(|&(group, _)| (self.groups[group].common.is_some(), self.groups[group].members.len()));
        let [(moved, from), (kept, to)] = sides;
        if moved == kept {
            return if from == to {
                Ok(())
            } else {
                Err("this EQUIVALENCE contradicts the storage order of its variables")
            };
        }
        if self.groups[moved].common.is_some() {
            return Err("EQUIVALENCE cannot join two COMMON blocks");
        }
        for variable in std::mem::take(&mut self.groups[moved].members) {
            let offset = self.places[&variable].1 + to - from;
            self.places.insert(variable, (kept, offset));
            self.groups[kept].members.push(variable);
            if offset < 0 && self.groups[kept].common.is_some() {
                return Err("EQUIVALENCE cannot extend a COMMON block before its start");
            }
        }
        Ok(())
    }
}

/// The name that an object in EQUIVALENCE starts with.
fn base_of(mut object: &ast::Expr) -> &ast::Expr {
    while let ast::ExprKind::Apply(inner, _) = &object.kind {
        object = inner;
    }
    object
}

/// Whether this is an EQUIVALENCE statement that names the variable.
fn joins(stmt: &ast::Stmt, variable: &str) -> bool {
    let ast::StmtKind::Declaration(declaration) = &stmt.kind else { return false };
    let ast::Declaration::Equivalence(sets) = &**declaration else { return false };
    sets.iter().flatten().any(|object| matches!(&base_of(object).kind, ast::ExprKind::Name(name) if name == variable))
}

impl<'a> Checker<'a> {
    pub fn lay_out_storage(&mut self) {
        let mut groups = Groups::default();
        for (name, common) in std::mem::take(&mut self.current().specification.commons) {
            let _ = self.lay_out_common(&name, &common, &mut groups);
        }
        for set in std::mem::take(&mut self.current().specification.equivalences) {
            let _ = self.equivalence(set, &mut groups);
        }
        for group in groups.groups.iter().filter(|group| !group.members.is_empty()) {
            self.make_block(group, &groups.places);
        }
    }

    /// Members are aligned, as gfortran aligns them.
    fn lay_out_common(&mut self, name: &Name, common: &Common<'a>, groups: &mut Groups) -> Checked<()> {
        let label = common.bind.map(|bind| self.binding_label(bind, name)).transpose()?.flatten();
        self.check_common_name(name, common, label.as_deref())?;
        let own = || if name.is_empty() { "__BLNK__".to_owned() } else { self.options.external_link_name(name) };
        let index = groups.groups.len();
        groups.groups.push(Group {
            members: Vec::new(),
            common: Some(label.unwrap_or_else(own)),
            named_at: (!name.is_empty()).then_some(common.span),
        });
        let mut offset = 0u64;
        for &(symbol, span) in &common.members {
            let Entity::Variable(variable) = self.entity(symbol, span)? else {
                bail!(self, span, "only a variable can be in COMMON");
            };
            let size = self.shareable_size(variable, span)?;
            if self.options.align_commons {
                offset = offset.next_multiple_of(layout::object_alignment(&self.program, self.object(variable)));
            }
            groups.places.insert(variable, (index, offset as i64));
            groups.groups[index].members.push(variable);
            offset += size;
        }
        Ok(())
    }

    fn shareable_size(&mut self, variable: VariableId, span: Span) -> Checked<u64> {
        let declaration = &self.program.variables[variable];
        let fault = match (&declaration.storage, layout::object_size(&self.program, &declaration.object)) {
            (Storage::Dummy, _) => "a dummy argument",
            (Storage::Result, _) => "a function result",
            (Storage::Pointee(_), _) => "a Cray pointee",
            _ if declaration.object.is_allocatable() => "allocatable",
            _ if !declaration.object.is_pointer()
                && declaration.object.ty.derived().is_some_and(|ty| self.is_extensible(ty)) =>
            {
                "of a type that is neither SEQUENCE nor BIND(C)"
            }
            _ if !declaration.object.is_pointer() && self.has_part(declaration.object.ty, Parts::ALLOCATABLE) => {
                "of a type with an allocatable component"
            }
            _ if self.variable_info[variable].scope != Some(self.scope) => "declared in another scope",
            (_, None) => "of no constant size",
            (_, Some(size)) => return Ok(size),
        };
        let message = format!("`{}` cannot be in COMMON or EQUIVALENCE: it is {fault}", declaration.name);
        Err(self.report(Diagnostic::error(span, message)))
    }

    fn equivalence(&mut self, set: &'a [ast::Expr], groups: &mut Groups) -> Checked<()> {
        let places = self.each(set, Self::equivalence_object)?;
        let is_text = |place: &(VariableId, i64)| self.object(place.0).ty.is_character();
        if places.iter().any(is_text)
            && !places.iter().all(|place| is_text(place) || self.object(place.0).ty.derived().is_some())
        {
            self.require(source::Standard::Gnu, set[0].span, "EQUIVALENCE of characters with numbers");
        }
        for (&place, object) in places.iter().zip(set).skip(1) {
            if let Err(fault) = groups.join(places[0], place) {
                let commons = [places[0].0, place.0].map(|id| groups.groups[groups.places[&id].0].named_at);
                let mut commons: Vec<_> = commons.into_iter().flatten().collect();
                commons.dedup();
                let diagnostic = commons
                    .into_iter()
                    .fold(Diagnostic::error(object.span, fault), |it, span| it.secondary(span, "the COMMON block"));
                return Err(self.report(diagnostic));
            }
        }
        Ok(())
    }

    fn equivalence_object(&mut self, written: &'a ast::Expr) -> Checked<(VariableId, i64)> {
        let base = base_of(written);
        let ast::ExprKind::Name(name) = &base.kind else {
            bail!(self, written.span, "EQUIVALENCE takes variables, array elements and substrings");
        };
        let ident = ast::Ident { name: name.clone(), span: base.span };
        self.declare(&ident)?;
        let variable = self.named_variable(&ident)?;
        self.shareable_size(variable, written.span)?;
        if self.object(variable).has(hir::Attributes::POINTER | hir::Attributes::TARGET | hir::Attributes::BIND_C)
            || self.has_part(self.object(variable).ty, Parts::POINTER)
        {
            bail!(
                self,
                written.span,
                "`{name}` cannot be in EQUIVALENCE: it is or holds a pointer, or is a TARGET or BIND(C)"
            );
        }
        let designator = self.expr(written)?;
        if designator.base_variable() != Some(variable) {
            bail!(self, written.span, "`{name}` is not an array");
        }
        Ok((variable, self.first_offset(&designator)?))
    }

    fn make_block(&mut self, group: &Group, places: &FxHashMap<VariableId, (usize, i64)>) {
        let start = group.members.iter().map(|variable| places[variable].1).min().unwrap_or(0);
        let offset_of = |variable: &VariableId| (places[variable].1 - start) as u64;
        let end_of =
            |variable| offset_of(variable) + layout::object_size(&self.program, self.object(*variable)).unwrap_or(0);
        let size = group.members.iter().map(end_of).max().unwrap_or(0);
        let is_saved = group.members.iter().any(|&variable| self.program.variables[variable].storage == Storage::Saved);
        let kind = match (&group.common, self.scopes[self.scope].module_name()) {
            (Some(link_name), _) => BlockKind::Common { link_name: link_name.clone() },
            (None, Some(module)) => {
                let name = format!("{}.equivalence", self.program.variables[group.members[0]].name);
                BlockKind::Module { link_name: module_link_name(module, &name), is_imported: false }
            }
            (None, None) if is_saved => BlockKind::Saved,
            (None, None) => BlockKind::Local,
        };
        if let Some((link_name, span)) = group.common.as_ref().zip(group.named_at) {
            let (first_size, first) = *self.common_sizes.entry(link_name.clone()).or_insert((size, span));
            if first_size != size {
                let diagnostic = Diagnostic::error(
                    span,
                    format!("this COMMON block has {size} bytes here, but {first_size} elsewhere"),
                );
                self.warn_of(&source::lint::COMMON_SIZE, diagnostic.secondary(first, "its first declaration"));
            }
        }
        if group.common.is_some()
            && !self.options.dec
            && let Some(&member) = group.members.iter().find(|&&member| {
                !self.object(member).is_pointer() && self.has_part(self.object(member).ty, Parts::DEFAULT)
            })
        {
            self.error(self.program.variables[member].span, "a variable in COMMON cannot have default initialization");
        }
        let block = self.program.blocks.push(StorageBlock { kind, size });
        for variable in &group.members {
            self.program.variables[*variable].storage = Storage::Block { block, offset: offset_of(variable) };
        }
    }

    /// Gives a variable that has an initial value the static storage that this implies.
    pub fn make_static(&mut self, variable: VariableId, span: Span) -> Checked<()> {
        let declaration = &mut self.program.variables[variable];
        let fault = match declaration.storage {
            _ if super::is_automatic(&declaration.object) => "its size is not constant",
            Storage::Dummy => "it is a dummy argument",
            Storage::Result => "it is a function result",
            Storage::Construct | Storage::Pointee(_) => "it has no storage of its own",
            Storage::Module { is_imported: true, .. } => "it belongs to another module",
            Storage::Saved | Storage::Module { .. } => return Ok(()),
            Storage::Local => {
                declaration.storage = Storage::Saved;
                return Ok(());
            }
            Storage::Block { block, .. } => {
                if self.program.blocks[block].kind == BlockKind::Local {
                    self.program.blocks[block].kind = BlockKind::Saved;
                }
                return Ok(());
            }
        };
        let message = format!("`{}` cannot have an initial value: {fault}", self.program.variables[variable].name);
        Err(self.report(self.with_listing(Diagnostic::error(span, message), variable)))
    }

    /// F2018 8.6.7: storage is given at most one initial value. As in gfortran, it may be given the same one twice.
    pub fn check_shared_initial_values(&mut self) {
        let mut pieces = Vec::new();
        for &symbol in &self.scopes[self.scope].symbols {
            let State::Resolved(Entity::Variable(id)) = self.symbols[symbol].state else { continue };
            let hir::Variable { storage: Storage::Block { block, offset }, initial, .. } = &self.program.variables[id]
            else {
                continue;
            };
            for piece in initial.iter().filter(|piece| piece.pointer.is_none()) {
                let size = layout::element_size(&self.program, piece.value.ty, piece.value.length.unwrap_or(0));
                let count: u64 = piece.value.shape.iter().flatten().map(|&extent| extent as u64).product();
                let start = offset + piece.offset;
                pieces.push((*block, start..start + size * count * piece.repeat, id, &piece.value));
            }
        }
        pieces.sort_by_key(|(block, bytes, ..)| (block.as_u32(), bytes.start));
        let clash = pieces.array_windows().find(
            |[(block, bytes, id, value), (next_block, next_bytes, next_id, next_value)]| {
                let is_comparable = value.ty == next_value.ty
                    && value.rank() + next_value.rank() == 0
                    && value.length == next_value.length;
                block == next_block
                    && next_bytes.start < bytes.end
                    && id != next_id
                    && is_comparable
                    && value != next_value
            },
        );
        if let Some([(_, _, first, value), (_, _, second, other)]) = clash {
            let [first, second] = [first, second].map(|id| &self.program.variables[*id].name);
            let message = format!("`{first}` and `{second}` share storage, but are given different initial values");
            let mut diagnostic = Diagnostic::error(other.span, message).secondary(value.span, "the other value");
            let unit = self.scopes[self.scope].specification.unit;
            if let Some(stmt) = unit.and_then(|unit| unit.body.iter().find(|stmt| joins(stmt, second))) {
                diagnostic = diagnostic.secondary(stmt.span, "what joins them");
            }
            self.report(diagnostic);
        }
    }

    fn check_common_name(&mut self, name: &Name, common: &Common<'a>, label: Option<&str>) -> Checked<()> {
        if common.members.is_empty() {
            bail!(self, common.span, "this scope has no COMMON block /{name}/");
        }
        if name.is_empty() {
            return Ok(());
        }
        self.claim_global(label.unwrap_or(name), super::Global::Common, common.span);
        if !self.options.standard.allows(source::Standard::F2008) {
            self.claim_global(name, super::Global::Common, common.span);
        }
        let homonym = self.find_in(self.scope, name).symbol.map(|symbol| self.resolve(symbol));
        if let Some(entity @ (Entity::Constant(_) | Entity::Intrinsic(_) | Entity::Procedure(_))) = homonym {
            bail!(self, common.span, "`{name}` is {}, and cannot also name a COMMON block", entity.describe());
        }
        Ok(())
    }
}
