//! Notes what each specification statement says, and evaluates nothing.

use hir::{Attributes, ProcedureKind};
use source::{Diagnostic, Span};
use syntax::ast::{self, Attribute, Declaration, GenericKind, Ident, ImportKind, Intent, StmtKind};

use super::dec_structure::structure_key;
use crate::checker::{Checked, Checker, Reported};
use crate::scope::ScopeKind;
use crate::symbol::{Declared, Definition, Entity, Flags, Generic, State, SymbolId, generic_key};

impl<'a> Declared<'a> {
    /// Adds an attribute, and tells whether it is new.
    pub fn add(&mut self, attribute: &'a Attribute) -> bool {
        let (mut attributes, mut flags) = (Attributes::empty(), Flags::empty());
        match attribute {
            Attribute::Allocatable => attributes = Attributes::ALLOCATABLE,
            Attribute::Asynchronous => attributes = Attributes::ASYNCHRONOUS,
            Attribute::Contiguous => attributes = Attributes::CONTIGUOUS,
            Attribute::Intent(Intent::In) => attributes = Attributes::INTENT_IN,
            Attribute::Intent(Intent::Out) => attributes = Attributes::INTENT_OUT,
            Attribute::Intent(Intent::InOut) => attributes = Attributes::INTENT_IN | Attributes::INTENT_OUT,
            Attribute::Optional => attributes = Attributes::OPTIONAL,
            Attribute::Pointer => attributes = Attributes::POINTER,
            Attribute::Protected => attributes = Attributes::PROTECTED,
            Attribute::Target => attributes = Attributes::TARGET,
            Attribute::Value => attributes = Attributes::VALUE,
            Attribute::Volatile => attributes = Attributes::VOLATILE,
            Attribute::Automatic => flags = Flags::AUTOMATIC,
            Attribute::External => flags = Flags::EXTERNAL,
            Attribute::Intrinsic => flags = Flags::INTRINSIC,
            Attribute::Parameter => flags = Flags::PARAMETER,
            Attribute::Save => flags = Flags::SAVE,
            Attribute::Bind(bind) => {
                attributes = Attributes::BIND_C;
                self.bind = Some(bind);
            }
            Attribute::Dimension(shape) => self.shape = self.shape.or(Some(shape)),
            Attribute::Codimension(coshape) => self.coshape = self.coshape.or(Some(coshape)),
            Attribute::Rank(rank) => self.rank = Some(rank),
            Attribute::Abstract | Attribute::Access(_) | Attribute::Deferred | Attribute::Extends(_) => {}
            Attribute::Kind | Attribute::Len | Attribute::NonOverridable | Attribute::NoPass | Attribute::Pass(_) => {}
        }
        let is_new = !self.attributes.intersects(attributes) && !self.flags.intersects(flags - Flags::SAVE);
        self.attributes |= attributes;
        self.flags |= flags;
        is_new
    }

    /// All that one statement declares about one of its entities.
    pub fn of_entity(statement: &'a ast::Entities, entity: &'a ast::Entity) -> Declared<'a> {
        let mut declared = Declared::default();
        declared.add_entity(statement.type_spec.as_ref(), entity);
        for (attribute, _) in &statement.attributes {
            declared.add(attribute);
        }
        declared
    }

    pub fn add_entity(&mut self, type_spec: Option<&'a ast::TypeSpec>, entity: &'a ast::Entity) {
        self.type_spec = type_spec.or(self.type_spec);
        self.length = entity.length.as_ref().or(self.length);
        self.shape = entity.shape.as_ref().or(self.shape);
        self.coshape = entity.coshape.as_ref().or(self.coshape);
        self.initializer = entity.initializer.as_ref().or(self.initializer);
    }
}

pub fn access_in(attributes: &[(Attribute, Span)]) -> Option<ast::Access> {
    attributes
        .iter()
        .find_map(|(attribute, _)| if let Attribute::Access(access) = attribute { Some(*access) } else { None })
}

impl<'a> Checker<'a> {
    /// Takes in the USE statements of a specification part, which come before all else.
    pub fn collect_uses(&mut self, block: &'a ast::Block) {
        let uses = block.iter().filter_map(|stmt| match &stmt.kind {
            StmtKind::Declaration(declaration) => match &**declaration {
                Declaration::Use(statement) => Some(statement),
                _ => None,
            },
            _ => None,
        });
        self.use_modules(&uses.collect::<Vec<_>>());
    }

    pub fn collect_declarations(&mut self, block: &'a ast::Block) {
        self.note_declarations(block);
        for stmt in block {
            match &stmt.kind {
                StmtKind::Declaration(declaration) => drop(self.collect(declaration, stmt.span)),
                StmtKind::Error => self.current().hole = Some(self.already_reported()),
                _ => {}
            }
        }
    }

    fn collect(&mut self, declaration: &'a Declaration, span: Span) -> Checked<()> {
        match declaration {
            Declaration::Use(_) | Declaration::Data(_) => {}
            Declaration::Import(kind, names) => self.collect_import(*kind, names),
            Declaration::ImplicitNone { types, externals } => {
                let specification = &mut self.current().specification;
                specification.implicit_none |= types;
                specification.implicit_none_external |= externals;
            }
            Declaration::Implicit(rules) => self.collect_implicit(rules, span)?,
            Declaration::Entities(statement) => self.collect_entities(statement)?,
            Declaration::Access(access, specs) => self.collect_access(*access, specs, span)?,
            Declaration::SaveAll => {
                if std::mem::replace(&mut self.current().specification.saves_all, true) {
                    self.require(source::Standard::Gnu, span, "a second SAVE with no list");
                }
            }
            Declaration::Common(blocks) => drop(self.each(blocks, Self::collect_common)),
            Declaration::Equivalence(sets) => {
                self.current().specification.equivalences.extend(sets.iter().map(Vec::as_slice));
            }
            Declaration::Namelist(groups) => drop(self.each(groups, Self::collect_namelist)),
            Declaration::DerivedType(definition) => {
                self.set_access(&definition.name, access_in(&definition.attributes));
                self.define_later(&definition.name, Definition::Type(definition))?;
            }
            Declaration::Enum(definition) => self.collect_enum(definition)?,
            Declaration::Interface(interface) => self.collect_interface(interface),
            Declaration::Generic(generic) => {
                self.collect_generic(&generic.spec, generic.specifics.iter());
                if let Some(access) = generic.access {
                    self.current().access.insert(generic_key(&generic.spec.kind), access);
                }
            }
            Declaration::CrayPointers(pairs) => drop(self.each(pairs, Self::collect_cray_pointer)),
            Declaration::Structure(structure) => self.collect_structure(structure)?,
            Declaration::GccAttributes { attributes, names } => {
                if attributes.iter().any(|attribute| attribute.name == "deprecated") {
                    self.current().specification.deprecated.extend(names);
                }
                if attributes.iter().any(|attribute| attribute.name == "no_arg_check") {
                    for symbol in self.each(names, Self::declare)? {
                        self.symbols[symbol].declared.attributes |= Attributes::NO_ARG_CHECK;
                    }
                }
            }
        }
        Ok(())
    }

    fn collect_import(&mut self, kind: ImportKind, names: &[Ident]) {
        let imports = &mut self.current().imports;
        match kind {
            ImportKind::All => *imports = None,
            ImportKind::Plain if names.is_empty() => *imports = None,
            ImportKind::Plain if imports.is_none() => {}
            ImportKind::Plain | ImportKind::Only | ImportKind::None => {
                imports.get_or_insert_default().extend(names.iter().map(|ident| ident.name.clone()));
            }
        }
    }

    fn collect_implicit(&mut self, rules: &'a [ast::ImplicitRule], span: Span) -> Checked<()> {
        if self.current().specification.implicit_none {
            bail!(self, span, "an IMPLICIT statement cannot follow IMPLICIT NONE");
        }
        for rule in rules {
            let earlier = self.current().specification.implicit_rules.iter().flat_map(|rule| &rule.letters);
            let clash = earlier.flat_map(|a| rule.letters.iter().map(|b| a.0.max(b.0)..=a.1.min(b.1))).flatten().next();
            if let Some(letter) = clash {
                bail!(self, span, "the letter `{}` already has an implicit type", char::from(letter));
            }
            self.current().specification.implicit_rules.push(rule);
        }
        Ok(())
    }

    fn collect_entities(&mut self, statement: &'a ast::Entities) -> Checked<()> {
        let bind = statement
            .attributes
            .iter()
            .find_map(|(attribute, _)| if let Attribute::Bind(bind) = attribute { Some(&**bind) } else { None });
        if let Some(label) = bind
            .and_then(|bind| bind.name.as_ref())
            .filter(|_| statement.entities.len() + statement.common_blocks.len() > 1)
        {
            self.error(label.span, "NAME= can be given to only one entity");
        }
        for block in &statement.common_blocks {
            let common = self.common_block(&block.name, block.span);
            common.bind = bind.or(common.bind);
        }
        self.each(&statement.entities, |this, entity| this.collect_entity(statement, entity)).map(drop)
    }

    fn collect_entity(&mut self, statement: &'a ast::Entities, entity: &'a ast::Entity) -> Checked<()> {
        if self.add_to_used_variable(statement, entity) {
            return Ok(());
        }
        let symbol = self.declare_entity(statement.type_spec.as_ref(), entity)?;
        self.set_access(&entity.name, access_in(&statement.attributes));
        for (attribute, span) in &statement.attributes {
            if !self.symbols[symbol].declared.add(attribute) {
                self.error(*span, format!("`{}` already has this attribute", entity.name.name));
            }
        }
        Ok(())
    }

    /// F2018 14.2.2: a variable from a module may be given VOLATILE or ASYNCHRONOUS. An intrinsic may be named again.
    fn add_to_used_variable(&mut self, statement: &'a ast::Entities, entity: &'a ast::Entity) -> bool {
        let (None, [(attribute, _)]) = (&statement.type_spec, &statement.attributes[..]) else { return false };
        let Some(symbol) = self.find_in(self.scope, &entity.name.name).symbol else { return false };
        if self.symbols[symbol].scope == self.scope {
            return false;
        }
        self.note_declared(symbol, entity.name.span);
        match (attribute, self.resolve(symbol)) {
            (Attribute::Volatile | Attribute::Asynchronous, Entity::Variable(variable)) => {
                self.program.variables[variable].object.attributes |= Declared::of_entity(statement, entity).attributes;
                true
            }
            (Attribute::Intrinsic, Entity::Intrinsic(_)) => true,
            _ => false,
        }
    }

    fn declare_entity(&mut self, type_spec: Option<&'a ast::TypeSpec>, entity: &'a ast::Entity) -> Checked<SymbolId> {
        let symbol = self.declare(&entity.name)?;
        let declared = self.symbols[symbol].declared;
        let repeated = if matches!(self.symbols[symbol].state, State::Resolved(_)) {
            Some("a declaration")
        } else if type_spec.is_some() && declared.type_spec.is_some() {
            Some("a type")
        } else if entity.shape.is_some() && declared.shape.is_some() {
            Some("a shape")
        } else {
            (entity.initializer.is_some() && declared.initializer.is_some()).then_some("a value")
        };
        if let Some(what) = repeated {
            return Err(self.redeclared(symbol, &entity.name, what));
        }
        self.symbols[symbol].declared.add_entity(type_spec, entity);
        if type_spec.is_some() {
            self.symbols[symbol].span = entity.name.span;
        }
        Ok(symbol)
    }

    pub fn redeclared(&mut self, symbol: SymbolId, ident: &Ident, what: &str) -> Reported {
        let diagnostic = Diagnostic::error(ident.span, format!("`{}` already has {what}", ident.name));
        self.report(diagnostic.secondary(self.symbols[symbol].span, "declared here"))
    }

    pub fn define_later(&mut self, ident: &Ident, definition: Definition<'a>) -> Checked<SymbolId> {
        let symbol = self.declare(ident)?;
        let declared = &mut self.symbols[symbol].declared;
        if declared.definition.is_some() || declared.type_spec.is_some() {
            return Err(self.redeclared(symbol, ident, "a declaration"));
        }
        declared.definition = Some(definition);
        Ok(symbol)
    }

    fn set_access(&mut self, ident: &Ident, access: Option<ast::Access>) {
        if let Some(access) = access {
            if !self.current().is_module() {
                self.error(ident.span, "PUBLIC and PRIVATE are allowed only in the specification part of a module");
            }
            self.current().access.insert(ident.name.clone(), access);
        }
    }

    fn collect_access(&mut self, access: ast::Access, specs: &'a [ast::GenericSpec], span: Span) -> Checked<()> {
        if !self.current().is_module() {
            bail!(self, span, "PUBLIC and PRIVATE are allowed only in the specification part of a module");
        }
        if specs.is_empty() {
            self.current().default_access = access;
        }
        for spec in specs {
            let key = generic_key(&spec.kind);
            if self.current().access.insert(key.clone(), access).is_some_and(|earlier| earlier != access) {
                self.error(spec.span, format!("`{key}` cannot be both PUBLIC and PRIVATE"));
            }
            self.current().specification.access_names.push(spec);
        }
        Ok(())
    }

    fn collect_common(&mut self, block: &'a ast::CommonBlock) -> Checked<()> {
        let name = block.name.as_ref().map(|ident| ident.name.clone()).unwrap_or_default();
        for entity in &block.objects {
            if self.current().kind == ScopeKind::Block {
                bail!(self, entity.name.span, "a BLOCK construct cannot declare COMMON");
            }
            let symbol = self.declare_entity(None, entity)?;
            if self.symbols[symbol].declared.flags.contains(Flags::COMMON) {
                return Err(self.redeclared(symbol, &entity.name, "a place in COMMON"));
            }
            self.symbols[symbol].declared.flags |= Flags::COMMON;
            self.common_block(&name, block.name.as_ref().unwrap_or(&entity.name).span)
                .members
                .push((symbol, entity.name.span));
        }
        Ok(())
    }

    fn collect_namelist(&mut self, group: &'a (Ident, Vec<Ident>)) -> Checked<()> {
        if matches!(self.current().kind, ScopeKind::Block | ScopeKind::BlockData) {
            bail!(self, group.0.span, "a BLOCK construct or a block data unit cannot have a namelist group");
        }
        let is_continued = self.current().specification.namelists.contains_key(&group.0.name);
        if !is_continued {
            let used = self
                .find_in(self.scope, &group.0.name)
                .symbol
                .filter(|&symbol| self.symbols[symbol].scope != self.scope);
            let extended = used.filter(|&symbol| matches!(self.resolve(symbol), Entity::Namelist(..)));
            if extended.is_some() {
                self.legacy_extension(group.0.span, "adding to a module's namelist group");
                self.add_symbol(&group.0.name, group.0.span, State::Collected);
            }
            self.define_later(&group.0, Definition::Namelist(extended))?;
        }
        self.current().specification.namelists.entry(group.0.name.clone()).or_default().extend(&group.1);
        Ok(())
    }

    fn collect_enum(&mut self, definition: &'a ast::Enum) -> Checked<()> {
        if let Some(name) = &definition.name {
            self.set_access(name, definition.access);
            self.define_later(name, Definition::Enum(definition))?;
        }
        for (name, _) in &definition.enumerators {
            self.define_later(name, Definition::Enumerator(definition))?;
            if let Some(access) = definition.access {
                self.current().access.entry(name.name.clone()).or_insert(access);
            }
        }
        Ok(())
    }

    fn collect_cray_pointer(&mut self, (pointer, pointee): &'a (Ident, ast::Entity)) -> Checked<()> {
        let pointer = match self.find_in(self.scope, &pointer.name).symbol {
            Some(symbol) => symbol,
            None => self.declare(pointer)?,
        };
        self.symbols[pointer].declared.flags |= Flags::CRAY_POINTER;
        let pointee = self.declare_entity(None, pointee)?;
        self.symbols[pointee].declared.cray_pointer = Some(pointer);
        Ok(())
    }

    /// A nested structure that has a name is a type of the enclosing scope too.
    fn collect_structure(&mut self, structure: &'a ast::Structure) -> Checked<()> {
        if let Some(name) = &structure.name {
            let key = Ident { name: structure_key(&name.name), span: name.span };
            self.define_later(&key, Definition::Structure(structure))?;
        }
        self.collect_fields(&structure.fields)
    }

    fn collect_fields(&mut self, fields: &'a [ast::Field]) -> Checked<()> {
        fields.iter().try_for_each(|field| match field {
            ast::Field::Entities(_) => Ok(()),
            ast::Field::Structure(structure) => self.collect_structure(structure),
            ast::Field::Union(maps) => maps.iter().try_for_each(|map| self.collect_fields(map)),
        })
    }

    fn collect_interface(&mut self, interface: &'a ast::Interface) {
        let kind = if interface.is_abstract { ProcedureKind::Abstract } else { ProcedureKind::External };
        for body in &interface.bodies {
            self.collect_interface_body(body, kind);
        }
        if let Some(spec) = &interface.spec {
            let bodies = interface.bodies.iter().filter_map(|body| body.name.as_ref());
            self.collect_generic(spec, bodies.chain(&interface.procedures));
            self.current().specification.module_procedures.extend(&interface.module_procedures);
        }
    }

    /// A generic that came from a module is extended in a copy.
    fn collect_generic(&mut self, spec: &'a ast::GenericSpec, specifics: impl Iterator<Item = &'a Ident>) {
        let key = generic_key(&spec.kind);
        let meaning = self.find_in(self.scope, &key);

        let generic = match meaning.generic {
            Some(generic) if self.generics[generic].owner == Some(self.scope) => generic,
            used => {
                let specifics = used.map(|generic| self.specifics(generic)).unwrap_or_default();
                let generic = self.generics.push(Generic { specifics, owner: Some(self.scope), ..Generic::default() });
                self.current().names.entry(key).or_default().generic = Some(generic);
                self.current().specification.generics.push((spec, generic));
                generic
            }
        };
        let scope = self.scope;
        self.generics[generic].pending.extend(specifics.map(|ident| (scope, ident)));
    }

    /// A name that only an access statement mentions is a variable, or (F2018 8.6.1) a module whose names it covers.
    pub fn declare_access_names(&mut self) {
        for spec in std::mem::take(&mut self.current().specification.access_names) {
            let GenericKind::Name(name) = &spec.kind else { continue };
            if !self.find_in(self.scope, name).is_empty() {
                continue;
            }
            let Some(module) = self.modules.scope_of(name) else {
                self.add_symbol(name, spec.span, State::Collected);
                continue;
            };
            let access = self.current().access[name];
            for name in self.all_names(module) {
                if !self.find_exported(module, &name).is_empty() {
                    self.current().access.entry(name).or_insert(access);
                }
            }
        }
    }

    fn common_block(&mut self, name: &ast::Name, span: Span) -> &mut super::Common<'a> {
        self.current().specification.commons.entry(name.clone()).or_insert(super::Common {
            span,
            members: Vec::new(),
            bind: None,
        })
    }
}
