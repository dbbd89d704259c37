//! Every kind of warning, declared once.

/// The flag that turns a lint on, when it is not named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LintGroup {
    Default,
    /// `-Wall`.
    All,
    /// `-Wextra`.
    Extra,
    /// Only its own `-W` flag.
    Named,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Lint {
    /// What follows `-W`: gfortran's name, where it has one.
    pub name: &'static str,
    pub group: LintGroup,
    pub doc: &'static str,
}

pub fn find(name: &str) -> Option<&'static Lint> {
    ALL.iter().copied().find(|lint| lint.name == name)
}

macro_rules! lints {
    ($($constant:ident $name:literal $group:ident $doc:literal;)*) => {
        $(#[doc = $doc] pub static $constant: Lint = Lint { name: $name, group: LintGroup::$group, doc: $doc };)*

        pub static ALL: &[&Lint] = &[$(&$constant),*];
    };
}

lints! {
    AMPERSAND "ampersand" All "A continued character literal does not resume with `&`.";
    ARGUMENT_MISMATCH "argument-mismatch" Default "A call disagrees with the procedure, or with another call of it.";
    ARRAY_TEMPORARIES "array-temporaries" Named "An array temporary is made.";
    CHARACTER_TRUNCATION "character-truncation" All "An assignment cuts a string short.";
    COMMON_SIZE "common-size" Default "A named COMMON block has different sizes in different units.";
    COMPARE_REALS "compare-reals" Extra "Real or complex values are compared for equality.";
    CONVERSION "conversion" All "An implicit conversion may change a value.";
    CPP "cpp" Default "A `#warning`, a redefined macro, or a `#` line in a file that is not preprocessed.";
    DELETED_FEATURE "deleted-feature" Default "A feature that the standard has deleted.";
    DEPRECATED "deprecated-declarations" Default "A use of something marked `!GCC$ ATTRIBUTES DEPRECATED`.";
    IMPLICIT_INTERFACE "implicit-interface" Named "A procedure is called without an explicit interface.";
    IMPLICIT_PROCEDURE "implicit-procedure" Named "A procedure has no explicit interface and is not declared EXTERNAL.";
    IMPLICIT_SAVE "implicit-save" Extra "An initial value saves a local variable that the procedure changes.";
    INTEGER_DIVISION "integer-division" All "A constant integer division drops a remainder.";
    INTRINSIC_SHADOW "intrinsic-shadow" All "A procedure has the name of an intrinsic.";
    LEGACY_EXTENSION "legacy-extension" Default "An old extension that no standard allows.";
    LINE_TRUNCATION "line-truncation" All "Text beyond the last column of a line is ignored.";
    LITERAL_PRECISION "literal-precision" Extra "A default real constant loses digits that its context would keep.";
    OPENMP_RACE "openmp-race" Default "An OpenMP construct has a data race, or reads a private copy that is not set.";
    OUT_OF_BOUNDS "array-bounds" Default "A constant subscript lies outside the bounds of its array.";
    OVERFLOW "overflow" Default "A constant expression overflows its kind.";
    RETURN_TYPE "return-type" All "A function never sets its result.";
    SURPRISING "surprising" All "Valid code that probably does not mean what it seems to.";
    UNDERFLOW "underflow" Default "A constant expression underflows to zero.";
    UNINITIALIZED "uninitialized" All "A variable is read but never set.";
    UNKNOWN_DIRECTIVE "unknown-directive" Default "A `!GCC$` directive is not understood.";
    UNUSED_DUMMY_ARGUMENT "unused-dummy-argument" All "A dummy argument is never used.";
    UNUSED_FUNCTION "unused-function" All "A private or internal procedure is never used.";
    UNUSED_LABEL "unused-label" All "A label is never referred to.";
    UNUSED_PARAMETER "unused-parameter" Extra "A named constant is never used.";
    UNUSED_VARIABLE "unused-variable" All "A variable is never used.";
}
