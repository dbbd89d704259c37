//! The table of intrinsics, and the words and common dummies that its rows are made of.

mod gnu;
mod modules;
mod standard;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use source::Standard;

use crate::row::set::*;
use crate::row::{Accepts, Basic, Class, Dummy, Meaning, Rank, Returns, Row};

const GLOBAL: &[&[Row]] = &[standard::FUNCTIONS, standard::SPECIFICS, standard::SUBROUTINES, gnu::ROWS];

const MODULES: &[(&str, &[Row])] = &[
    ("iso_c_binding", modules::ISO_C_BINDING),
    ("iso_fortran_env", modules::ISO_FORTRAN_ENV),
    ("ieee_arithmetic", modules::IEEE_ARITHMETIC),
    ("ieee_exceptions", modules::IEEE_EXCEPTIONS),
];

/// The forms of each name, and whether the name is known without a USE statement.
static INDEX: LazyLock<FxHashMap<&str, (&[Row], bool)>> = LazyLock::new(|| {
    let global = GLOBAL.iter().flat_map(|rows| by_name(rows)).map(|forms| (forms, true));
    let in_modules = MODULES.iter().flat_map(|(_, rows)| by_name(rows)).map(|forms| (forms, false));
    global.chain(in_modules).map(|entry| (entry.0[0].name, entry)).collect()
});

fn by_name(rows: &'static [Row]) -> impl Iterator<Item = &'static [Row]> {
    rows.chunk_by(|left, right| left.name == right.name)
}

/// The intrinsic with this lower-case name, other than one of an intrinsic module.
pub fn lookup(name: &str) -> Option<&'static Row> {
    INDEX.get(name).filter(|(_, is_global)| *is_global).map(|(forms, _)| &forms[0])
}

/// Every intrinsic that is known without a USE statement.
pub fn all() -> impl Iterator<Item = &'static Row> {
    GLOBAL.iter().flat_map(|rows| by_name(rows)).map(|forms| &forms[0])
}

/// The procedures of an intrinsic module, without those of the modules that it uses.
pub fn of_module(module: &str) -> impl Iterator<Item = &'static Row> + use<> {
    let rows = MODULES.iter().find(|(name, _)| *name == module).map_or(&[][..], |(_, rows)| rows);
    by_name(rows).map(|forms| &forms[0])
}

pub(crate) fn forms(name: &str) -> &'static [Row] {
    INDEX[name].0
}

type Name = &'static str;
type Dummies = &'static [Dummy];

macro_rules! row_makers {
    ($($function:ident $function_class:ident),*; $($subroutine:ident $subroutine_class:ident),*) => {
        $(const fn $function(name: Name, since: Standard, dummies: Dummies, returns: Returns, meaning: Meaning) -> Row {
            Row { name, since, class: Class::$function_class, dummies, returns, meaning, passed_as: None }
        })*
        $(const fn $subroutine(name: Name, since: Standard, dummies: Dummies, meaning: Meaning) -> Row {
            let (class, returns) = (Class::$subroutine_class, Returns::Nothing);
            Row { name, since, class, dummies, returns, meaning, passed_as: None }
        })*
    };
}
row_makers! {
    elemental Elemental, inquiry Inquiry, transformational Transformational, impure ImpureFunction;
    elemental_subroutine ElementalSubroutine, pure_subroutine PureSubroutine, subroutine Subroutine
}

macro_rules! meanings {
    ($($function:ident $variant:ident $type:ident),*) => {$(
        const fn $function(which: hir::$type) -> Meaning {
            Meaning::Node(hir::Intrinsic::$variant(which))
        }
    )*};
}
meanings! {
    math Math Math, numeric Numeric Numeric, bits Bits Bits, text Text Text, reduce Reduce Reduction,
    on_array Array ArrayFunction, ask Inquiry Inquiry, ieee Ieee Ieee, action Subroutine Subroutine
}

/// A dummy of any rank.
const fn any(name: Name, accepts: Accepts) -> Dummy {
    Dummy { name, accepts, rank: Rank::Any, is_optional: false, is_output: false, repeats: false }
}

const fn ranked(name: Name, accepts: Accepts, rank: usize) -> Dummy {
    Dummy { rank: Rank::Exactly(rank), ..any(name, accepts) }
}

const fn scalar(name: Name, accepts: Accepts) -> Dummy {
    ranked(name, accepts, 0)
}

const fn vector(name: Name, accepts: Accepts) -> Dummy {
    ranked(name, accepts, 1)
}

const fn array(name: Name, accepts: Accepts) -> Dummy {
    Dummy { rank: Rank::Array, ..any(name, accepts) }
}

/// An optional scalar that the procedure defines.
const fn result(name: Name, accepts: Accepts) -> Dummy {
    scalar(name, accepts).output().optional()
}

const INT: Accepts = Accepts::Set(INTEGER);
const INT_OR_BOZ: Accepts = Accepts::Set(INTEGER | BOZ);
const FLOAT: Accepts = Accepts::Set(REAL);
const INT_OR_FLOAT: Accepts = Accepts::Set(INTEGER | REAL);
const CPLX: Accepts = Accepts::Set(COMPLEX);
const FLOAT_OR_CPLX: Accepts = Accepts::Set(REAL | COMPLEX);
const NUMBER: Accepts = Accepts::Set(INTEGER | REAL | COMPLEX);
const NUMBER_OR_BOZ: Accepts = Accepts::Set(INTEGER | REAL | COMPLEX | BOZ);
const PART: Accepts = Accepts::Set(INTEGER | REAL | BOZ);
const BOOL: Accepts = Accepts::Set(LOGICAL);
const CHAR: Accepts = Accepts::Set(CHARACTER);
const ORDERED: Accepts = Accepts::Set(INTEGER | REAL | CHARACTER);
const DATA: Accepts = Accepts::Set(!(PROCEDURE | BOZ));
const DATA_OR_PROCEDURE: Accepts = Accepts::Set(!BOZ);
const ROUTINE: Accepts = Accepts::Set(PROCEDURE);
const SAME: Accepts = Accepts::Like(0);
const STRING: Accepts = Accepts::Exactly(Basic::Character);
const SINGLE: Accepts = Accepts::Exactly(Basic::Real);
const DOUBLE: Accepts = Accepts::Exactly(Basic::Double);

const KIND: Dummy = scalar("kind", Accepts::Kind).optional();
const STAT: Dummy = result("stat", INT);
const STATUS: Dummy = result("status", INT);
const ERRMSG: Dummy = result("errmsg", STRING);

const X_REAL: Dummies = &[any("x", FLOAT)];
const X_FLOATING: Dummies = &[any("x", FLOAT_OR_CPLX)];
const X_DOUBLE: Dummies = &[any("x", DOUBLE)];
const Y_X: Dummies = &[any("y", FLOAT), any("x", SAME)];
const N_X: Dummies = &[any("n", INT), any("x", FLOAT)];
const I_SHIFT: Dummies = &[any("i", INT), any("shift", INT)];
const P_R_RADIX: Dummies = &[scalar("p", INT).optional(), scalar("r", INT).optional(), scalar("radix", INT).optional()];

const FIRST: Returns = Returns::Like(0);
const AN_INTEGER: Returns = Returns::Fixed(Basic::Integer);
const A_REAL: Returns = Returns::Fixed(Basic::Real);
const A_DOUBLE: Returns = Returns::Fixed(Basic::Double);
const A_LOGICAL: Returns = Returns::Fixed(Basic::Logical);
const A_STRING: Returns = Returns::Fixed(Basic::Character);

#[cfg(test)]
mod tests {
    use abi::library::{self, Form};

    use super::*;

    fn rows() -> impl Iterator<Item = &'static Row> {
        GLOBAL.iter().copied().chain(MODULES.iter().map(|(_, rows)| *rows)).flatten()
    }

    fn form(row: &Row) -> Form {
        if row.class.is_subroutine() { Form::Subroutine } else { Form::Function }
    }

    #[test]
    fn the_forms_of_a_name_stand_together() {
        for row in rows() {
            assert!(
                forms(row.name).iter().any(|form| form.dummies.len() == row.dummies.len() && form.class == row.class),
                "{}",
                row.name
            );
        }
        assert_eq!(INDEX.values().map(|(forms, _)| forms.len()).sum::<usize>(), rows().count());
    }

    #[test]
    fn the_table_and_the_runtime_agree() {
        for row in rows().filter(|row| matches!(row.meaning, Meaning::Library)) {
            let count = library::find(row.name, form(row)).map(|procedure| procedure.dummies.len());
            assert_eq!(count, Some(row.dummies.len()), "{}", row.name);
        }
        for procedure in library::SUBROUTINES.iter().chain(library::FUNCTIONS) {
            assert!(rows().any(|row| row.name == procedure.name && form(row) == procedure.form), "{}", procedure.name);
        }
    }
}
