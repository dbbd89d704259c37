//! The intrinsic modules (F2023 16.10.2, 17 and 18.2). Values are gfortran's.

use std::rc::Rc;

use hir::{Builtin, Expr, ExprKind, Type, TypeId, TypeLinkage, Value};
use source::{Span, Standard};
use syntax::ast::{Access, Name};

use super::{Handle, ModuleId};
use crate::checker::Checker;
use crate::scope::Use;
use crate::symbol::{Entity, State};
use crate::type_info::{Ordinal, Parts};

type Constants = &'static [(&'static str, i128)];

#[rustfmt::skip]
const C_KINDS: Constants = &[
    ("c_int", 4), ("c_short", 2), ("c_long_long", 8), ("c_signed_char", 1), ("c_size_t", 8),
    ("c_int8_t", 1), ("c_int16_t", 2), ("c_int32_t", 4), ("c_int64_t", 8), ("c_int128_t", 16),
    ("c_int_least8_t", 1), ("c_int_least16_t", 2), ("c_int_least32_t", 4), ("c_int_least64_t", 8),
    ("c_int_least128_t", 16), ("c_int_fast8_t", 1),
    ("c_int_fast64_t", 8), ("c_int_fast128_t", 16), ("c_intmax_t", 8), ("c_intptr_t", 8), ("c_ptrdiff_t", 8),
    ("c_float", 4), ("c_double", 8), ("c_float128", 16), ("c_float_complex", 4),
    ("c_double_complex", 8), ("c_float128_complex", 16), ("c_bool", 1), ("c_char", 1),
];

/// -4 says that no real kind interoperates (F2018 18.2.2).
fn varying_c_kinds(c: &target::CTypes) -> [(&'static str, i128); 5] {
    let long_double = c.long_double.map_or(-4, i128::from);
    [
        ("c_long", c.long.into()),
        ("c_int_fast16_t", c.fast[0].into()),
        ("c_int_fast32_t", c.fast[1].into()),
        ("c_long_double", long_double),
        ("c_long_double_complex", long_double),
    ]
}

#[rustfmt::skip]
const C_CHARACTERS: &[(&str, u8)] = &[
    ("c_null_char", 0), ("c_alert", 7), ("c_backspace", 8), ("c_horizontal_tab", 9), ("c_new_line", 10),
    ("c_vertical_tab", 11), ("c_form_feed", 12), ("c_carriage_return", 13),
];

#[rustfmt::skip]
const ENVIRONMENT: Constants = &[
    ("atomic_int_kind", 4), ("atomic_logical_kind", 4), ("character_storage_size", 8), ("file_storage_size", 8),
    ("input_unit", 5), ("output_unit", 6), ("error_unit", 0),
    ("int8", 1), ("int16", 2), ("int32", 4), ("int64", 8),
    ("logical8", 1), ("logical16", 2), ("logical32", 4), ("logical64", 8),
    ("real16", -2), ("real32", 4), ("real64", 8), ("real128", 16),
    ("iostat_end", -1), ("iostat_eor", -2), ("iostat_inquire_internal_unit", 5018),
    ("stat_unlocked", 0), ("stat_locked", 1), ("stat_locked_other_image", 2), ("stat_stopped_image", 6000),
    ("stat_failed_image", 6001), ("stat_unlocked_failed_image", 6002),
    ("initial_team", 0), ("parent_team", 1), ("current_team", 2),
];

const UNSIGNED_KINDS: Constants = &[("uint8", 1), ("uint16", 2), ("uint32", 4), ("uint64", 8)];

#[rustfmt::skip]
const C_UNSIGNED_KINDS: Constants = &[
    ("c_unsigned", 4), ("c_unsigned_short", 2), ("c_unsigned_char", 1), ("c_unsigned_long", 8),
    ("c_unsigned_long_long", 8), ("c_uintmax_t", 8), ("c_uint8_t", 1), ("c_uint16_t", 2), ("c_uint32_t", 4),
    ("c_uint64_t", 8), ("c_uint128_t", 16), ("c_uint_least8_t", 1), ("c_uint_least16_t", 2), ("c_uint_least32_t", 4),
    ("c_uint_least64_t", 8), ("c_uint_least128_t", 16), ("c_uint_fast8_t", 1), ("c_uint_fast16_t", 8),
    ("c_uint_fast32_t", 8), ("c_uint_fast64_t", 8), ("c_uint_fast128_t", 16),
];

const KIND_LISTS: &[(&str, &[i128])] =
    &[("character_kinds", &[1, 4]), ("integer_kinds", &[1, 2, 4, 8, 16]), ("logical_kinds", &[1, 2, 4, 8, 16])];

const IMAGE_TYPES: &[(&str, Builtin)] = &[
    ("event_type", Builtin::Event),
    ("lock_type", Builtin::Lock),
    ("notify_type", Builtin::Notify),
    ("team_type", Builtin::Team),
];

#[rustfmt::skip]
const IEEE_FLAGS: Constants = &[
    ("ieee_invalid", 1), ("ieee_overflow", 2), ("ieee_divide_by_zero", 3), ("ieee_underflow", 4), ("ieee_inexact", 5),
];

const IEEE_FLAG_LISTS: &[(&str, &[i128])] = &[("ieee_usual", &[2, 3, 1]), ("ieee_all", &[2, 3, 1, 4, 5])];

#[rustfmt::skip]
const IEEE_CLASSES: Constants = &[
    ("ieee_other_value", 0), ("ieee_signaling_nan", 1), ("ieee_quiet_nan", 2), ("ieee_negative_inf", 3),
    ("ieee_negative_normal", 4), ("ieee_negative_denormal", 5), ("ieee_negative_subnormal", 5),
    ("ieee_negative_zero", 6), ("ieee_positive_zero", 7), ("ieee_positive_denormal", 8),
    ("ieee_positive_subnormal", 8), ("ieee_positive_normal", 9), ("ieee_positive_inf", 10),
];

const IEEE_ROUNDINGS: Constants =
    &[("ieee_other", 0), ("ieee_down", 1), ("ieee_nearest", 2), ("ieee_to_zero", 3), ("ieee_up", 4), ("ieee_away", 5)];

#[rustfmt::skip]
const IEEE_FEATURES: Constants = &[
    ("ieee_datatype", 0), ("ieee_denormal", 1), ("ieee_subnormal", 1), ("ieee_divide", 2), ("ieee_halting", 3),
    ("ieee_inexact_flag", 4), ("ieee_inf", 5), ("ieee_invalid_flag", 6), ("ieee_nan", 7), ("ieee_rounding", 8),
    ("ieee_sqrt", 9), ("ieee_underflow_flag", 10),
];

/// Under an older standard a name is hidden, and so is free for a program's own use.
fn introduced_in(name: &str) -> Standard {
    match name {
        "logical8" | "logical16" | "logical32" | "logical64" | "real16" | "notify_type" => Standard::F2023,
        _ if name.starts_with("c_") && name.contains("128") => Standard::Gnu,
        "c_ptrdiff_t" | "event_type" | "ieee_away" | "ieee_modes_type" => Standard::F2018,
        _ if ["team", "failed", "subnormal"].iter().any(|part| name.contains(part)) => Standard::F2018,
        _ if ["atomic_", "int", "real", "stat_", "lock_", "logical_"].iter().any(|start| name.starts_with(start)) => {
            Standard::F2008
        }
        _ => Standard::F2003,
    }
}

/// An integer, or a value of a type whose one component is an integer.
fn value_of(number: i128, ty: Type, component_kind: u8) -> Value {
    match ty {
        Type::Derived(_) => Value::Structure([Some(Expr::integer(number, component_kind, Span::default()))].into()),
        _ => Value::Integer(number),
    }
}

impl Checker<'_> {
    pub(super) fn builtin_module(&mut self, name: &Name) -> Option<ModuleId> {
        let fill: fn(&mut Self, ModuleId) = match name.as_str() {
            "iso_c_binding" => Self::iso_c_binding,
            "iso_fortran_env" => Self::iso_fortran_env,
            "ieee_exceptions" => Self::ieee_exceptions,
            "ieee_arithmetic" => Self::ieee_arithmetic,
            "ieee_features" => Self::ieee_features,
            _ => return None,
        };
        let module = self.new_module(name, None, true);
        self.in_scope(self.modules.all[module].scope, |this| {
            this.current().uses_ieee = name.starts_with("ieee");
            fill(this, module);
            intrinsics::of_module(name).for_each(|row| this.provide(module, row.name, Entity::Intrinsic(row)));
        });
        self.note_mentions(module, self.mentioned_names(self.modules.all[module].scope).into_iter());
        // Other modules' files refer to these records by number, so the checksum covers their order.
        let scope = &self.scopes[self.modules.all[module].scope];
        let names: String = scope.symbols.iter().map(|&symbol| self.symbols[symbol].name.as_str()).collect();
        self.modules.all[module].hash = Some(super::format::checksum(names.as_bytes()));
        Some(module)
    }

    fn provide(&mut self, module: ModuleId, name: &'static str, entity: Entity) {
        let since = if let Entity::Intrinsic(row) = entity { row.since } else { introduced_in(name) };
        let is_too_new =
            !self.options.standard.allows(since) && since > Standard::F2003 && !self.options.all_intrinsics;
        if is_too_new || !self.options.unsigned && (name.starts_with("uint") || name.starts_with("c_u")) {
            self.current().access.insert(Name::new_static(name), Access::Private);
        }
        let symbol = self.add_symbol(&Name::new_static(name), Span::default(), State::Resolved(entity));
        self.modules.add_record(module, Handle::Symbol(symbol));
    }

    fn component_kind(&self, ty: Type) -> u8 {
        ty.derived().and_then(|ty| self.program.types[ty].components[0].object.ty.kind()).unwrap_or(0)
    }

    fn provide_constants(&mut self, module: ModuleId, ty: Type, constants: &[(&'static str, i128)]) {
        for &(name, number) in constants {
            let value = ExprKind::Constant(value_of(number, ty, self.component_kind(ty)));
            self.provide(module, name, Entity::Constant(Rc::new(Expr::scalar(value, ty, Span::default()))));
        }
    }

    fn provide_lists(&mut self, module: ModuleId, ty: Type, lists: &[(&'static str, &[i128])]) {
        for &(name, numbers) in lists {
            let elements = numbers.iter().map(|&number| value_of(number, ty, self.component_kind(ty))).collect();
            let shape = smallvec::smallvec![Some(numbers.len() as i64)];
            let list = Expr { shape, ..Expr::scalar(ExprKind::Constant(Value::Array(elements)), ty, Span::default()) };
            self.provide(module, name, Entity::Constant(Rc::new(list)));
        }
    }

    /// A type with hidden integer components of these kinds.
    fn provide_type(&mut self, module: ModuleId, name: &'static str, kinds: &[u8], default: Option<i128>) -> TypeId {
        let ty = self.new_type(name);
        self.program.types[ty].linkage = TypeLinkage::Shared;
        for &kind in kinds {
            self.add_opaque_component(
                ty,
                Type::Integer(kind),
                default.map(|value| Expr::integer(value, kind, Span::default())),
            );
        }
        self.modules.builtin_types.insert(name, ty);
        self.modules.add_record(module, Handle::Type(ty));
        self.provide(module, name, Entity::Type(ty));
        ty
    }

    fn provide_ordinal(&mut self, module: ModuleId, name: &'static str, constants: Constants) -> Type {
        let ty = self.provide_type(module, name, &[4], None);
        self.type_info[ty].ordinal = Some(Ordinal::Unordered);
        self.provide_constants(module, Type::Derived(ty), constants);
        Type::Derived(ty)
    }

    fn iso_c_binding(&mut self, module: ModuleId) {
        self.provide_constants(module, Type::Integer(self.defaults.integer), C_KINDS);
        self.provide_constants(module, Type::Integer(self.defaults.integer), C_UNSIGNED_KINDS);
        self.provide_constants(module, Type::Integer(self.defaults.integer), &varying_c_kinds(&self.options.target.c));
        for &(name, code) in C_CHARACTERS {
            let value = ExprKind::Constant(Value::Character([code].into()));
            let character = Expr { length: Some(1), ..Expr::scalar(value, Type::Character(1), Span::default()) };
            self.provide(module, name, Entity::Constant(Rc::new(character)));
        }
        let pointers =
            [("c_ptr", "c_null_ptr", Builtin::CPointer), ("c_funptr", "c_null_funptr", Builtin::CFunctionPointer)];
        for (name, null, builtin) in pointers {
            let ty = self.provide_type(module, name, &[8], None);
            self.program.types[ty].builtin = Some(builtin);
            self.program.types[ty].is_bind_c = true;
            self.provide_constants(module, Type::Derived(ty), &[(null, 0)]);
        }
    }

    fn iso_fortran_env(&mut self, module: ModuleId) {
        let integer = Type::Integer(self.defaults.integer);
        self.provide_constants(module, integer, ENVIRONMENT);
        self.provide_constants(module, integer, &[("numeric_storage_size", 8 * i128::from(self.defaults.integer))]);
        self.provide_lists(module, integer, KIND_LISTS);
        self.provide_constants(module, integer, UNSIGNED_KINDS);
        let real_kinds: Vec<_> = self.options.target.real_kinds.iter().map(|&kind| kind.into()).collect();
        self.provide_lists(module, integer, &[("real_kinds", &real_kinds)]);
        for &(name, builtin) in IMAGE_TYPES {
            let ty = self.provide_type(module, name, &[8], Some(0));
            self.program.types[ty].builtin = Some(builtin);
            self.type_info[ty].parts.set(Parts::SYNCHRONIZER, builtin != Builtin::Team);
        }
    }

    fn ieee_exceptions(&mut self, module: ModuleId) {
        let flag = self.provide_ordinal(module, "ieee_flag_type", IEEE_FLAGS);
        self.provide_lists(module, flag, IEEE_FLAG_LISTS);
        self.provide_type(module, "ieee_status_type", &[8; 4], None);
        self.provide_type(module, "ieee_modes_type", &[8; 4], None);
    }

    fn ieee_arithmetic(&mut self, module: ModuleId) {
        let exceptions = syntax::ast::Ident { name: Name::new_static("ieee_exceptions"), span: Span::default() };
        if let Ok(exceptions) = self.find_module(&exceptions, Some(true)) {
            let module = self.modules.all[exceptions].scope;
            self.add_use(self.scope, Use { module, renamed: Vec::new() });
        }
        self.provide_ordinal(module, "ieee_class_type", IEEE_CLASSES);
        self.provide_ordinal(module, "ieee_round_type", IEEE_ROUNDINGS);
    }

    fn ieee_features(&mut self, module: ModuleId) {
        self.provide_ordinal(module, "ieee_features_type", IEEE_FEATURES);
    }
}
