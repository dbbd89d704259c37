//! A C header for what a file declares. It goes by the same convention as calls do, so the two cannot differ.

use std::collections::BTreeSet;

use hir::layout::{self, Holding};
use hir::{Attributes, Builtin, Dummy, Object, Procedure, ProcedureKind, Storage, Type, TypeId};
use ir::Ty;
use source::Span;

use crate::Lowerer;
use crate::convention::{Passing, Returning, hidden_parameters};

/// What a header declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// `-fc-prototypes`: the types, variables and procedures with BIND(C).
    pub interoperable: bool,
    /// `-fc-prototypes-external`: the other external procedures that the file defines.
    pub external: bool,
}

const OPENING: &str = "/* Written by oxfort. */

#include <stdbool.h>
#include <stddef.h>
";

/// The words of C and C++ that make plausible Fortran names.
const RESERVED: &str = "and asm auto bool break case catch char class complex const continue default delete do double \
    else enum explicit export extern false float for friend goto if inline int long namespace new not operator or \
    private protected public register restrict return short signed sizeof static struct switch template this throw \
    true try typedef union unsigned using virtual void volatile while xor";

fn identifier(name: &str) -> String {
    if RESERVED.split(' ').any(|word| word == name) { format!("{name}_") } else { name.into() }
}

pub struct Header<'l, 'a> {
    lowerer: &'l mut Lowerer<'a>,
    /// Each comes after those that it uses.
    declarations: Vec<String>,
    /// The symbols and structure tags declared so far.
    names: BTreeSet<String>,
    has_descriptors: bool,
}

impl<'l, 'a> Header<'l, 'a> {
    pub fn write(lowerer: &'l mut Lowerer<'a>, selection: Selection) -> String {
        let program = lowerer.program;
        let mut header = Header { lowerer, declarations: Vec::new(), names: BTreeSet::new(), has_descriptors: false };
        if selection.interoperable {
            header.interoperable();
        }
        let defined = program.bodies.iter().flat_map(|body| &body.entries).map(|it| &program.procedures[it.procedure]);
        for procedure in defined.filter(|it| selection.external && it.kind == ProcedureKind::External && !it.is_bind_c)
        {
            header.procedure(procedure);
        }
        let include = if header.has_descriptors { "#include <ISO_Fortran_binding.h>\n" } else { "" };
        let declarations = header.declarations.concat();
        format!(
            "{OPENING}{include}\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{declarations}\n#ifdef __cplusplus\n}}\n#endif\n"
        )
    }

    fn interoperable(&mut self) {
        let program = self.lowerer.program;
        for (id, _) in program.types.iter().filter(|(_, ty)| ty.is_bind_c) {
            self.derived_type(id);
        }
        for variable in program.variables.values().filter(|variable| variable.object.has(Attributes::BIND_C)) {
            if let Storage::Module { link_name, is_imported: false } = &variable.storage {
                let declaration = self.stored(&variable.object, link_name);
                self.declarations.push(format!("extern {declaration};\n"));
            }
        }
        // What comes from a module file has no position.
        for procedure in program.procedures.values().filter(|it| it.is_bind_c && it.span != Span::default()) {
            if matches!(procedure.kind, ProcedureKind::External | ProcedureKind::Module) && procedure.dummies.is_some()
            {
                self.procedure(procedure);
            }
        }
    }

    /// `name` as an object of one element of `ty`.
    fn declare(&mut self, ty: Type, name: &str) -> String {
        let real = |kind| match kind {
            4 => "float",
            8 => "double",
            10 => "long double",
            _ => "_Float128",
        };
        let specifier = match ty {
            Type::Logical(1) => "bool".into(),
            Type::Unsigned(16) => "unsigned __int128".into(),
            Type::Unsigned(kind) => format!("__UINT{}_TYPE__", 8 * kind),
            Type::Character(1) => "char".into(),
            Type::Character(_) => "unsigned".into(),
            Type::Integer(kind) | Type::Logical(kind) => match kind {
                1 => "signed char",
                2 => "short",
                4 => "int",
                8 if self.lowerer.options.target.c.long == 8 => "long",
                8 => "long long",
                _ => "__int128",
            }
            .into(),
            Type::Real(kind) => real(kind).into(),
            Type::Complex(kind) => format!("{} _Complex", real(kind)),
            Type::Derived(id) => match self.lowerer.program.types[id].builtin {
                Some(Builtin::CPointer) => return format!("void *{name}"),
                Some(Builtin::CFunctionPointer) => return format!("void (*{name})()"),
                _ => self.derived_type(id),
            },
            Type::Procedure => return format!("void ({name})()"),
            Type::Class(_) | Type::Unlimited | Type::Assumed => "void".into(),
        };
        format!("{specifier} {name}")
    }

    /// A variable or component. C's dimensions are Fortran's in reverse.
    fn stored(&mut self, object: &Object, name: &str) -> String {
        let extents = object.shape.constant_bounds().unwrap_or_default().into_iter().rev().map(|(_, extent)| extent);
        let extents = extents.chain(object.constant_length().filter(|&length| length != 1));
        self.declare(object.ty, &extents.fold(name.into(), |name: String, extent| format!("{name}[{extent}]")))
    }

    /// Returns its specifier. A type without BIND(C) stays incomplete.
    fn derived_type(&mut self, id: TypeId) -> String {
        let ty = &self.lowerer.program.types[id];
        let name = identifier(&ty.name);
        let specifier = format!("struct {name}");
        if ty.builtin.is_none() && self.names.insert(specifier.clone()) {
            let member = |it: &hir::Component| format!("    {};\n", self.stored(&it.object, &identifier(&it.name)));
            let declaration = if ty.is_bind_c {
                format!(
                    "typedef {specifier} {{\n{}}} {name};\n\n",
                    ty.components.iter().map(member).collect::<String>()
                )
            } else {
                format!("{specifier};\n")
            };
            self.declarations.push(declaration);
        }
        specifier
    }

    fn procedure(&mut self, procedure: &'a Procedure) {
        if !self.names.insert(procedure.link_name.clone()) {
            return;
        }
        let result = procedure.result.map(|id| &self.lowerer.program.variables[id].object);
        let returning = self.lowerer.returning(procedure);
        let mut parameters = Vec::new();
        if let (Returning::Buffer { has_length }, Some(result)) = (returning, result) {
            let is_described = layout::holding(result) == Holding::Descriptor;
            parameters.push(if is_described {
                self.descriptor("_result")
            } else {
                self.declare(result.ty, "*_result")
            });
            parameters.extend(has_length.then(|| "size_t _result_length".into()));
        }
        parameters.extend(self.parameters(procedure));
        let list = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let call = format!("{}({list})", procedure.link_name);
        let declaration = match (returning, result) {
            (Returning::Nothing { has_alternates: true }, _) => format!("int {call}"),
            (Returning::Nothing { .. } | Returning::Buffer { .. }, _) | (_, None) => format!("void {call}"),
            // Under `-ff2c` it is wider than the result's own type.
            (Returning::Value(Ty::Real(kind)), _) => self.declare(Type::Real(kind), &call),
            (_, Some(result)) if result.is_indirect() => self.declare(result.ty, &format!("*{call}")),
            (_, Some(result)) => self.declare(result.ty, &call),
        };
        self.declarations.push(declaration + ";\n");
    }

    fn descriptor(&mut self, name: &str) -> String {
        self.has_descriptors = true;
        format!("CFI_cdesc_t *{name}")
    }

    fn parameters(&mut self, procedure: &'a Procedure) -> Vec<String> {
        let [mut declared, mut flags, mut lengths, mut parameters] = [const { Vec::new() }; 4];
        for dummy in procedure.dummies.iter().flatten() {
            let Dummy::Variable(id) = *dummy else { continue };
            let hir::Variable { name, object, .. } = &self.lowerer.program.variables[id];
            declared.push(self.dummy(procedure, object, &identifier(name)));
            flags.extend(self.lowerer.has_presence_flag(procedure, object).then(|| format!("bool _{name}_is_present")));
            lengths.extend(self.lowerer.has_hidden_length(procedure, object).then(|| format!("size_t _{name}_length")));
            parameters.extend(hidden_parameters(object).map(|index| format!("ptrdiff_t _{name}_parameter_{index}")));
        }
        [declared, flags, lengths, parameters].concat()
    }

    fn dummy(&mut self, procedure: &Procedure, object: &Object, name: &str) -> String {
        let constant = if object.is_intent_in() { "const " } else { "" };
        match self.lowerer.passing(procedure, object) {
            Passing::Value(_) => self.declare(object.ty, name),
            Passing::Descriptor => [constant, &self.descriptor(name)].concat(),
            Passing::Address if object.is_indirect() => self.declare(object.ty, &format!("**{name}")),
            // It is the C pointer that is constant, not what it leads to.
            Passing::Address
                if object.ty.derived().is_some_and(|id| self.lowerer.program.types[id].builtin.is_some()) =>
            {
                self.declare(object.ty, &format!("{constant}*{name}"))
            }
            Passing::Address => [constant, &self.declare(object.ty, &format!("*{name}"))].concat(),
        }
    }
}
