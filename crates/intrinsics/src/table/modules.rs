//! The procedures of the intrinsic modules (F2023 16.10.2, 17.11, 18.2.3).

use hir::{Ieee, Inquiry, Numeric, Relation, Subroutine};
use source::Standard::*;

use super::*;
use crate::custom;
use crate::row::Accepts::{AnyKind, Named, Widened};
use crate::row::Meaning::*;

const ROUNDING: Accepts = Named("ieee_round_type");
const FLAG: Dummy = any("flag", Named("ieee_flag_type"));
const RADIX: Dummy = scalar("radix", INT).optional();
/// Only its kind is asked about.
const MODEL: Dummy = any("x", FLOAT).optional();
const A_B: Dummies = &[any("a", FLOAT), any("b", SAME)];

#[rustfmt::skip]
pub(super) const ISO_C_BINDING: &[Row] = &[
    inquiry("c_loc", F2003, &[any("x", DATA)], Returns::Named("c_ptr"), ask(Inquiry::Address)),
    inquiry("c_funloc", F2003, &[any("x", ROUTINE)], Returns::Named("c_funptr"), ask(Inquiry::Address)),
    inquiry("c_associated", F2003, &[scalar("c_ptr_1", Named("c_ptr")), scalar("c_ptr_2", SAME).optional()],
        A_LOGICAL, ask(Inquiry::CAssociated)),
    inquiry("c_associated", F2003, &[scalar("c_ptr_1", Named("c_funptr")), scalar("c_ptr_2", SAME).optional()],
        A_LOGICAL, ask(Inquiry::CAssociated)),
    inquiry("c_sizeof", F2008, &[any("x", DATA)], Returns::Fixed(Basic::IntegerOfKind(8)), ask(Inquiry::SizeOf)),
    pure_subroutine("c_f_pointer", F2003, &[scalar("cptr", Named("c_ptr")), any("fptr", DATA).output(),
        vector("shape", INT).optional(), vector("lower", INT).optional()], action(Subroutine::CFPointer)),
    subroutine("c_f_procpointer", F2003, &[scalar("cptr", Named("c_funptr")), scalar("fptr", ROUTINE)],
        action(Subroutine::CFProcPointer)),
    pure_subroutine("c_f_strpointer", F2023, &[vector("cstrarray", STRING), scalar("fstrptr", STRING).output(),
        scalar("nchars", INT).optional()], action(Subroutine::CFStrPointer)),
    pure_subroutine("c_f_strpointer", F2023, &[scalar("cstrptr", Named("c_ptr")), scalar("fstrptr", STRING).output(),
        scalar("nchars", INT)], action(Subroutine::CFStrPointer)),
    transformational("f_c_string", F2023, &[scalar("string", STRING), scalar("asis", BOOL).optional()],
        A_STRING, Function(custom::f_c_string)),
];

#[rustfmt::skip]
pub(super) const ISO_FORTRAN_ENV: &[Row] = &[
    transformational("compiler_options", F2008, &[], A_STRING, Function(custom::compiler_options)),
    transformational("compiler_version", F2008, &[], A_STRING, Function(custom::compiler_version)),
];

#[rustfmt::skip]
pub(super) const IEEE_ARITHMETIC: &[Row] = &[
    elemental("ieee_class", F2003, X_REAL, Returns::Named("ieee_class_type"), ieee(Ieee::Class)),
    elemental("ieee_value", F2003, &[any("x", FLOAT), any("class", Named("ieee_class_type"))],
        FIRST, ieee(Ieee::Value)),
    elemental("ieee_is_finite", F2003, X_REAL, A_LOGICAL, ieee(Ieee::IsFinite)),
    elemental("ieee_is_nan", F2003, X_REAL, A_LOGICAL, ieee(Ieee::IsNan)),
    elemental("ieee_is_negative", F2003, X_REAL, A_LOGICAL, ieee(Ieee::IsNegative)),
    elemental("ieee_is_normal", F2003, X_REAL, A_LOGICAL, ieee(Ieee::IsNormal)),
    elemental("ieee_signbit", F2018, X_REAL, A_LOGICAL, ieee(Ieee::Signbit)),
    elemental("ieee_unordered", F2003, &[any("x", FLOAT), any("y", Widened)], A_LOGICAL, ieee(Ieee::Unordered)),
    elemental("ieee_rem", F2003, &[any("x", FLOAT), any("y", Widened)], FIRST, ieee(Ieee::Rem)),
    elemental("ieee_copy_sign", F2003, &[any("x", FLOAT), any("y", AnyKind)], FIRST, ieee(Ieee::CopySign)),
    elemental("ieee_next_after", F2003, &[any("x", FLOAT), any("y", AnyKind)], FIRST, ieee(Ieee::NextAfter)),
    elemental("ieee_logb", F2003, X_REAL, FIRST, ieee(Ieee::Logb)),
    elemental("ieee_next_up", F2018, X_REAL, FIRST, ieee(Ieee::NextUp)),
    elemental("ieee_next_down", F2018, X_REAL, FIRST, ieee(Ieee::NextDown)),
    elemental("ieee_fma", F2018, &[any("a", FLOAT), any("b", SAME), any("c", SAME)], FIRST, ieee(Ieee::Fma)),
    elemental("ieee_rint", F2003, &[any("x", FLOAT), any("round", ROUNDING).optional()], FIRST, ieee(Ieee::Rint)),
    elemental("ieee_int", F2018, &[any("a", FLOAT), any("round", ROUNDING), KIND],
        AN_INTEGER, Function(custom::ieee_int)),
    elemental("ieee_real", F2018, &[any("a", INT_OR_FLOAT), KIND], A_REAL, Convert),
    elemental("ieee_scalb", F2003, &[any("x", FLOAT), any("i", INT)], FIRST, numeric(Numeric::Scale)),
    elemental("ieee_max", F2023, &[any("x", FLOAT), any("y", SAME)], FIRST, ieee(Ieee::Max)),
    elemental("ieee_min", F2023, &[any("x", FLOAT), any("y", SAME)], FIRST, ieee(Ieee::Min)),
    elemental("ieee_max_mag", F2023, &[any("x", FLOAT), any("y", SAME)], FIRST, ieee(Ieee::MaxMag)),
    elemental("ieee_min_mag", F2023, &[any("x", FLOAT), any("y", SAME)], FIRST, ieee(Ieee::MinMag)),
    elemental("ieee_max_num", F2018, &[any("x", FLOAT), any("y", SAME)], FIRST, ieee(Ieee::MaxNum)),
    elemental("ieee_min_num", F2018, &[any("x", FLOAT), any("y", SAME)], FIRST, ieee(Ieee::MinNum)),
    elemental("ieee_max_num_mag", F2018, &[any("x", FLOAT), any("y", SAME)], FIRST, ieee(Ieee::MaxNumMag)),
    elemental("ieee_min_num_mag", F2018, &[any("x", FLOAT), any("y", SAME)], FIRST, ieee(Ieee::MinNumMag)),
    elemental("ieee_quiet_eq", F2018, A_B, A_LOGICAL, ieee(Ieee::Quiet(Relation::Equal))),
    elemental("ieee_quiet_ne", F2018, A_B, A_LOGICAL, ieee(Ieee::Quiet(Relation::NotEqual))),
    elemental("ieee_quiet_lt", F2018, A_B, A_LOGICAL, ieee(Ieee::Quiet(Relation::Less))),
    elemental("ieee_quiet_le", F2018, A_B, A_LOGICAL, ieee(Ieee::Quiet(Relation::LessEqual))),
    elemental("ieee_quiet_gt", F2018, A_B, A_LOGICAL, ieee(Ieee::Quiet(Relation::Greater))),
    elemental("ieee_quiet_ge", F2018, A_B, A_LOGICAL, ieee(Ieee::Quiet(Relation::GreaterEqual))),
    elemental("ieee_signaling_eq", F2018, A_B, A_LOGICAL, ieee(Ieee::Signaling(Relation::Equal))),
    elemental("ieee_signaling_ne", F2018, A_B, A_LOGICAL, ieee(Ieee::Signaling(Relation::NotEqual))),
    elemental("ieee_signaling_lt", F2018, A_B, A_LOGICAL, ieee(Ieee::Signaling(Relation::Less))),
    elemental("ieee_signaling_le", F2018, A_B, A_LOGICAL, ieee(Ieee::Signaling(Relation::LessEqual))),
    elemental("ieee_signaling_gt", F2018, A_B, A_LOGICAL, ieee(Ieee::Signaling(Relation::Greater))),
    elemental("ieee_signaling_ge", F2018, A_B, A_LOGICAL, ieee(Ieee::Signaling(Relation::GreaterEqual))),
    transformational("ieee_selected_real_kind", F2003, P_R_RADIX, AN_INTEGER, Function(custom::selected_real_kind)),
    inquiry("ieee_support_datatype", F2003, &[MODEL], A_LOGICAL, Function(custom::always)),
    inquiry("ieee_support_denormal", F2003, &[MODEL], A_LOGICAL, Function(custom::always)),
    inquiry("ieee_support_subnormal", F2018, &[MODEL], A_LOGICAL, Function(custom::always)),
    inquiry("ieee_support_divide", F2003, &[MODEL], A_LOGICAL, Function(custom::always)),
    inquiry("ieee_support_inf", F2003, &[MODEL], A_LOGICAL, Function(custom::always)),
    inquiry("ieee_support_io", F2003, &[MODEL], A_LOGICAL, Function(custom::always)),
    inquiry("ieee_support_nan", F2003, &[MODEL], A_LOGICAL, Function(custom::always)),
    inquiry("ieee_support_sqrt", F2003, &[MODEL], A_LOGICAL, Function(custom::always)),
    inquiry("ieee_support_standard", F2003, &[MODEL], A_LOGICAL, Function(custom::always)),
    inquiry("ieee_support_rounding", F2003, &[scalar("round_value", ROUNDING), MODEL],
        A_LOGICAL, Function(custom::ieee_support_rounding)),
    inquiry("ieee_support_underflow_control", F2003, &[MODEL],
        A_LOGICAL, Function(custom::ieee_support_underflow_control)),
    subroutine("ieee_get_rounding_mode", F2003, &[scalar("round_value", ROUNDING).output(), RADIX], Library),
    subroutine("ieee_set_rounding_mode", F2003, &[scalar("round_value", ROUNDING), RADIX], Library),
    subroutine("ieee_get_underflow_mode", F2003, &[scalar("gradual", BOOL).output()], Library),
    subroutine("ieee_set_underflow_mode", F2003, &[scalar("gradual", BOOL)], Library),
];

#[rustfmt::skip]
pub(super) const IEEE_EXCEPTIONS: &[Row] = &[
    inquiry("ieee_support_flag", F2003, &[FLAG, MODEL], A_LOGICAL, Function(custom::always)),
    inquiry("ieee_support_halting", F2003, &[FLAG], A_LOGICAL, Function(custom::ieee_support_halting)),
    elemental_subroutine("ieee_get_flag", F2003, &[FLAG, any("flag_value", BOOL).output()], Library),
    elemental_subroutine("ieee_set_flag", F2003, &[FLAG, any("flag_value", BOOL)], Library),
    elemental_subroutine("ieee_get_halting_mode", F2003, &[FLAG, any("halting", BOOL).output()], Library),
    elemental_subroutine("ieee_set_halting_mode", F2003, &[FLAG, any("halting", BOOL)], Library),
    subroutine("ieee_get_status", F2003, &[scalar("status_value", Named("ieee_status_type")).output()], Library),
    subroutine("ieee_set_status", F2003, &[scalar("status_value", Named("ieee_status_type"))], Library),
    subroutine("ieee_get_modes", F2018, &[scalar("modes", Named("ieee_modes_type")).output()], Library),
    subroutine("ieee_set_modes", F2018, &[scalar("modes", Named("ieee_modes_type"))], Library),
];
