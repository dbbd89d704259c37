//! Makes our records of gfortran's symbols.

use hir::{
    ArraySpec, Attributes, Bounds, Component, Convention, DerivedType, Dummy, Expr, Length, Object, Procedure,
    ProcedureId, ProcedureKind, Storage, Type, TypeId, TypeLinkage, Variable, VariableId,
};
use source::Span;

use super::symbol::{Declaration, Number, Symbol, TypeSpec};
use super::text::{List, Obstacle, Read, UNKNOWN_FORM};
use super::{File, Role, own};
use crate::declare::module_link_name;
use crate::modules::format::{Record, StoredEntity};
use crate::type_info::{ComponentInfo, TypeInfo};

const ATTRIBUTES: [(&str, Attributes); 10] = [
    ("ALLOCATABLE", Attributes::ALLOCATABLE),
    ("POINTER", Attributes::POINTER),
    ("PROC_POINTER", Attributes::POINTER),
    ("TARGET", Attributes::TARGET),
    ("OPTIONAL", Attributes::OPTIONAL),
    ("VALUE", Attributes::VALUE),
    ("CONTIGUOUS", Attributes::CONTIGUOUS),
    ("VOLATILE", Attributes::VOLATILE),
    ("ASYNCHRONOUS", Attributes::ASYNCHRONOUS),
    ("PROTECTED", Attributes::PROTECTED),
];

pub fn variable_id(number: Number) -> VariableId {
    VariableId::from_u32(own(number, Role::Variable).0)
}

fn procedure_id(number: Number) -> ProcedureId {
    ProcedureId::from_u32(own(number, Role::Definition).0)
}

fn refusal(symbol: &Symbol, obstacle: Obstacle) -> String {
    let (name, module) = (symbol.declaration.name.to_lowercase(), symbol.module);
    format!("`{name}`, of the module `{module}` that gfortran compiled, cannot be used here, because {obstacle}")
}

fn link_name(symbol: &Symbol) -> String {
    let Declaration { name, attributes, .. } = symbol.declaration;
    let is_external =
        attributes.has("EXTERNAL") && !attributes.has("MODULE_PROCEDURE") && !attributes.has("PROC_POINTER");
    match symbol.binding_label {
        "" if is_external => format!("{name}_"),
        "" => module_link_name(symbol.module, name),
        label => label.to_owned(),
    }
}

fn attributes(declaration: &Declaration) -> Attributes {
    let flags = ATTRIBUTES.iter().filter(|(flag, _)| declaration.has(flag)).map(|(_, attribute)| *attribute);
    let mut all: Attributes = flags.collect();
    all.set(Attributes::INTENT_IN, matches!(declaration.attributes.intent, "IN" | "INOUT"));
    all.set(Attributes::INTENT_OUT, matches!(declaration.attributes.intent, "OUT" | "INOUT"));
    all.set(Attributes::NO_ARG_CHECK, declaration.attributes.is_unchecked);
    all
}

impl File {
    pub(super) fn entity(&self, symbol: &Symbol) -> StoredEntity {
        self.shareable_entity(symbol).unwrap_or_else(|obstacle| StoredEntity::Unshareable(refusal(symbol, obstacle)))
    }

    fn shareable_entity(&self, symbol: &Symbol) -> Read<StoredEntity> {
        let declaration = &symbol.declaration;
        Ok(match declaration.attributes.flavor {
            "PROCEDURE" if declaration.has("INTRINSIC") => {
                StoredEntity::Intrinsic(intrinsics::lookup(declaration.name).ok_or(UNKNOWN_FORM)?.name.to_owned())
            }
            "PROCEDURE" if !declaration.has("PROC_POINTER") => StoredEntity::Procedure(procedure_id(symbol.number)),
            "PROCEDURE" | "VARIABLE" => {
                self.check_variable(symbol)?;
                StoredEntity::Variable(variable_id(symbol.number))
            }
            "PARAMETER" => {
                self.check_declaration(declaration, &mut Vec::new())?;
                StoredEntity::Constant(self.named_constant(declaration)?)
            }
            "DERIVED" => {
                self.check_type(symbol.number, &mut Vec::new())?;
                StoredEntity::Type(self.type_id(symbol.number))
            }
            "NAMELIST" => {
                let member = |number| {
                    let member = self.symbol(number)?;
                    self.check_variable(&member).map(|()| (member.declaration.name.to_owned(), variable_id(number)))
                };
                let members = symbol.namelist_members()?.into_iter().map(member).collect::<Read<_>>()?;
                StoredEntity::Namelist(declaration.name.into(), members)
            }
            _ => return Err(UNKNOWN_FORM),
        })
    }

    fn type_id(&self, number: Number) -> TypeId {
        let builtin = self.builtins.get(&number).and_then(|(_, ty)| *ty);
        TypeId::from_u32(builtin.unwrap_or(own(number, Role::Definition)).0)
    }

    pub(super) fn ty(&self, spec: &TypeSpec) -> Read<Type> {
        let kind = |valid: &[u8]| u8::try_from(spec.kind).ok().filter(|kind| valid.contains(kind)).ok_or(UNKNOWN_FORM);
        Ok(match spec.category {
            "INTEGER" => Type::Integer(kind(&[1, 2, 4, 8, 16])?),
            "LOGICAL" => Type::Logical(kind(&[1, 2, 4, 8, 16])?),
            "REAL" => Type::Real(kind(&[4, 8, 10, 16])?),
            "COMPLEX" => Type::Complex(kind(&[4, 8, 10, 16])?),
            "CHARACTER" => Type::Character(kind(&[1, 4])?),
            "DERIVED" => Type::Derived(self.type_id(self.symbol(spec.kind)?.number)),
            "ASSUMED" => Type::Assumed,
            _ => return Err(UNKNOWN_FORM),
        })
    }

    /// The characteristics of a data object, or of a function's result.
    pub(super) fn object(&self, declaration: &Declaration) -> Read<Object> {
        if declaration.ty.category == "CLASS" {
            return self.polymorphic_object(declaration);
        }
        let (ty, attributes) = (self.ty(&declaration.ty)?, attributes(declaration));
        let is_dummy = declaration.has("DUMMY");
        let length = match { declaration.ty.length }.list().ok().filter(|length| !length.is_empty()) {
            _ if !ty.is_character() => None,
            _ if declaration.ty.is_deferred => Some(Length::Deferred),
            None => Some(Length::Assumed),
            Some(length) => Some(Length::Specified(self.expr(length)?)),
        };
        let mut object = Object { lengths: length.into_iter().collect(), attributes, ..Object::scalar(ty) };
        object.shape = self.shape(declaration.shape, object.is_indirect(), is_dummy)?;
        Ok(object)
    }

    /// Good only for choosing among specific procedures: none that has such a dummy can be called.
    fn polymorphic_object(&self, declaration: &Declaration) -> Read<Object> {
        let data = self.symbol(declaration.ty.kind)?.class_data()?;
        let is_unlimited = self.symbol(data.ty.kind)?.declaration.name == "STAR";
        let ty = if is_unlimited { Type::Unlimited } else { Type::Class(self.type_id(data.ty.kind)) };
        Ok(Object {
            shape: self.shape(data.shape, true, true)?,
            attributes: attributes(declaration),
            ..Object::scalar(ty)
        })
    }

    fn shape(&self, mut list: List, is_indirect: bool, is_dummy: bool) -> Read<ArraySpec> {
        if list.is_empty() {
            return Ok(ArraySpec::Scalar);
        }
        let (rank, form) = (list.number::<i8>()?, list.skip(1)?.word()?);
        let one = || Expr::integer(1, 4, Span::default());
        let mut bounds = Vec::new();
        for _ in 0..rank {
            let mut bound = || list.list().and_then(|it| if it.is_empty() { Ok(one()) } else { self.expr(it) });
            bounds.push(bound().and_then(|lower| Ok(Bounds { lower, upper: bound()? })));
        }
        let rank = bounds.len();
        Ok(match (form, bounds.into_iter().collect::<Read<Vec<_>>>()) {
            ("ASSUMED_RANK", _) => ArraySpec::AssumedRank,
            _ if rank == 0 => ArraySpec::Scalar,
            _ if is_indirect => ArraySpec::Deferred(rank as u8),
            ("EXPLICIT" | "IMPLIED_SHAPE", Ok(bounds)) => ArraySpec::Explicit(bounds),
            ("ASSUMED_SHAPE", Ok(bounds)) => ArraySpec::AssumedShape(bounds.into_iter().map(|it| it.lower).collect()),
            // A caller needs no more than the rank, and no expression is read that asks for more.
            ("ASSUMED_SHAPE", Err(_)) => ArraySpec::AssumedShape(vec![one(); rank]),
            ("EXPLICIT" | "ASSUMED_SIZE", _) if is_dummy => ArraySpec::AssumedSize {
                leading: vec![Bounds { lower: one(), upper: one() }; rank - 1],
                last_lower: Box::new(one()),
            },
            (_, bounds) => return Err(bounds.err().unwrap_or(UNKNOWN_FORM)),
        })
    }

    /// `own_interface` serves a procedure that names no other.
    fn procedure_object(&self, declaration: &Declaration, own_interface: Number) -> Object {
        let interface = if declaration.ty.interface == 0 { own_interface } else { declaration.ty.interface };
        let attributes =
            attributes(declaration) & (Attributes::OPTIONAL | Attributes::INTENT_IN | Attributes::INTENT_OUT);
        let pointer = if declaration.has("PROC_POINTER") { Attributes::POINTER } else { Attributes::empty() };
        Object {
            attributes: attributes | pointer,
            interface: Some(procedure_id(interface)),
            ..Object::scalar(Type::Procedure)
        }
    }

    /// A dummy's length is the callee's business, unless a result depends on it.
    pub(super) fn dummy_object(&self, declaration: &Declaration) -> Read<Object> {
        self.object(declaration).or_else(|_| {
            let mut ty = declaration.ty;
            ty.length = ty.length.exhausted();
            self.object(&Declaration { ty, ..*declaration })
        })
    }

    pub(super) fn variable(&self, symbol: &Symbol, role: Role) -> Variable {
        let declaration = &symbol.declaration;
        let storage = match self.blocks.places.get(&symbol.number) {
            _ if role == Role::Result || declaration.has("RESULT") => Storage::Result,
            _ if declaration.has("DUMMY") => Storage::Dummy,
            Some(&Ok((block, offset))) => {
                Storage::Block { block: hir::BlockId::from_u32(own(block, Role::Block).0), offset }
            }
            _ => Storage::Module { link_name: link_name(symbol), is_imported: true },
        };
        let object = match storage {
            _ if declaration.is_procedure() && role != Role::Result => {
                Ok(self.procedure_object(declaration, symbol.number))
            }
            Storage::Dummy => self.dummy_object(declaration),
            _ => self.object(declaration),
        };
        // Whatever has an object that cannot be read is refused, and this lets a reference get that far.
        let mut object =
            object.unwrap_or(Object { attributes: Attributes::NO_ARG_CHECK, ..Object::scalar(Type::Assumed) });
        match storage {
            Storage::Module { .. } if object.is_indirect() && object.rank() > 0 => {
                object.attributes |= Attributes::GFORTRAN_DESCRIPTOR;
            }
            Storage::Result => object.attributes -= Attributes::OPTIONAL,
            _ => {}
        }
        Variable { name: declaration.name.to_owned(), span: Span::default(), object, storage, initial: Vec::new() }
    }

    pub(super) fn definition(&self, symbol: &Symbol) -> Read<Record> {
        Ok(match symbol.declaration.attributes.flavor {
            "DERIVED" => Record::Type(Box::new(self.derived_type(symbol)?)),
            _ => Record::Procedure(self.procedure(symbol)?),
        })
    }

    /// The symbol that has the dummies and the result: `PROCEDURE(...)` copies neither.
    pub(super) fn interface(&self, mut number: Number) -> Read<Symbol<'_>> {
        for _ in &self.positions {
            let symbol = self.symbol(number)?;
            if symbol.declaration.ty.interface == 0 {
                return Ok(symbol);
            }
            number = symbol.declaration.ty.interface;
        }
        Err(UNKNOWN_FORM)
    }

    fn procedure(&self, symbol: &Symbol) -> Read<Procedure> {
        let (declaration, interface) = (&symbol.declaration, self.interface(symbol.number)?);
        let has = |flag| interface.declaration.has(flag);
        let dummy = |number| if number == 0 { Dummy::AlternateReturn } else { Dummy::Variable(variable_id(number)) };
        let dummies = interface.dummies.each(|list| list.number().map(dummy))?;
        let result = match interface.result {
            _ if !has("FUNCTION") && interface.declaration.ty.category == "UNKNOWN" || has("SUBROUTINE") => None,
            number if number == 0 || number == interface.number => Some(own(interface.number, Role::Result)),
            number => Some(own(number, Role::Variable)),
        };
        let kind = match () {
            () if ["ABSTRACT", "DUMMY", "PROC_POINTER"].iter().any(|flag| declaration.has(flag)) => {
                ProcedureKind::Abstract
            }
            () if declaration.has("EXTERNAL") => ProcedureKind::External,
            () => ProcedureKind::Module,
        };
        let convention = match self.passes_descriptors(&interface, &mut Vec::new()) {
            Ok(true) => Convention::Gfortran,
            Ok(false) => Convention::Own,
            Err(obstacle) => Convention::Unshareable(refusal(symbol, obstacle)),
        };
        Ok(Procedure {
            name: declaration.name.to_owned(),
            link_name: link_name(symbol),
            kind,
            dummies: interface.declaration.attributes.has_explicit_interface.then_some(dummies),
            result: result.map(|result| VariableId::from_u32(result.0)),
            is_pure: has("PURE"),
            is_elemental: has("ELEMENTAL"),
            is_recursive: has("RECURSIVE"),
            is_bind_c: has("IS_BIND_C"),
            convention,
            ..Procedure::default()
        })
    }

    pub(super) fn component(&self, declaration: &Declaration) -> Read<Component> {
        let name = declaration.name.to_owned();
        if declaration.is_procedure() && declaration.ty.interface == 0 {
            return Err("it involves a procedure component with no named interface");
        }
        let object =
            if declaration.is_procedure() { self.procedure_object(declaration, 0) } else { self.object(declaration)? };
        let default = declaration.value.map(|value| self.initial_value(value, &object)).transpose()?.flatten();
        Ok(Component { name, object, default })
    }

    /// A type that cannot be shared has only its name and its parent, which tell specific procedures apart.
    fn derived_type(&self, symbol: &Symbol) -> Read<(DerivedType, TypeInfo)> {
        let (declaration, name) = (&symbol.declaration, symbol.declaration.name.to_lowercase());
        let mut components = symbol.components()?;
        let parent = components.first().filter(|_| declaration.attributes.is_extension);
        let mut ty = DerivedType {
            link_name: format!("{}.{name}", symbol.module),
            name,
            linkage: TypeLinkage::Shared,
            parent: parent.map(|(parent, _)| self.type_id(parent.ty.kind)),
            is_bind_c: declaration.has("IS_BIND_C"),
            ..DerivedType::default()
        };
        let mut info = TypeInfo {
            module: symbol.module.into(),
            is_abstract: declaration.has("ABSTRACT"),
            is_sequence: declaration.has("SEQUENCE"),
            ..TypeInfo::default()
        };
        if self.check_type(symbol.number, &mut Vec::new()).is_err() {
            components.clear();
        }
        for (component, is_private) in components {
            ty.components.push(self.component(&component)?);
            let is_parent = ty.parent.is_some() && info.components.is_empty();
            info.components
                .insert(component.name.into(), ComponentInfo { is_private: is_private && !is_parent, pass: None });
        }
        Ok((ty, info))
    }
}
