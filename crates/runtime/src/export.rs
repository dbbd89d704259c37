//! Macros that export functions, and check them against their declarations in `abi` at compile time.

use abi::entry::Scalar;

/// A type that may cross the interface, and how it does.
pub trait Passed {
    const AS: Scalar;
}

macro_rules! passed {
    ($($type:ty => $scalar:ident),*) => {
        $(impl Passed for $type {
            const AS: Scalar = Scalar::$scalar;
        })*
    };
}

passed!(i32 => I32, i64 => I64, f32 => F32, f64 => F64, crate::array::Array => Ptr);
passed!(crate::io::Procedure => Ptr, abi::io::Specifier => I32, abi::io::Style => I32);

impl<T> Passed for *const T {
    const AS: Scalar = Scalar::Ptr;
}

impl<T> Passed for *mut T {
    const AS: Scalar = Scalar::Ptr;
}

impl<T> Passed for &mut T {
    const AS: Scalar = Scalar::Ptr;
}

/// A pointer that may be null.
impl<T: Passed> Passed for Option<T> {
    const AS: Scalar = T::AS;
}

/// Defines entry points of [`abi::entry`], [`abi::io`], [`abi::openmp`] or [`abi::unset`].
macro_rules! entries {
    (@result) => { None };
    (@result $result:ty) => { Some(<$result as $crate::export::Passed>::AS) };
    ($($(#[$meta:meta])* fn $name:ident($($param:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$meta])*
        #[unsafe(export_name = concat!("_oxfort_", stringify!($name)))]
        pub(crate) unsafe extern "C" fn $name($($param: $type),*) $(-> $result)? $body

        const _: () = {
            let symbol = concat!("_oxfort_", stringify!($name));
            let params: &[abi::entry::Scalar] = &[$(<$type as $crate::export::Passed>::AS),*];
            let result = entries!(@result $($result)?);
            assert!(
                abi::entry::declares(abi::entry::ALL, symbol, params, result)
                    || abi::entry::declares(abi::io::ALL, symbol, params, result)
                    || abi::entry::declares(abi::unset::ALL, symbol, params, result)
                    || abi::entry::declares(abi::openmp::ALL, symbol, params, result)
            );
        };
    )*};
}

/// Defines one procedure of [`abi::library`]. `$extra` counts the parameters that are not dummy arguments.
macro_rules! library_procedure {
    ($form:ident $prefix:literal $extra:literal $name:ident($($param:ident: $type:ty),*) $body:block) => {
        const _: () = {
            #[unsafe(export_name = concat!($prefix, stringify!($name)))]
            unsafe extern "C" fn procedure($($param: $type),*) $body

            let declared = abi::library::find(stringify!($name), abi::library::Form::$form).unwrap();
            assert!(declared.dummies.len() + $extra == <[&str]>::len(&[$(stringify!($param)),*]));
        };
    };
}

macro_rules! subroutines {
    ($(fn $name:ident($($param:ident: $type:ty),* $(,)?) $body:block)*) => {
        $(library_procedure!(Subroutine "_oxfort_call_" 0 $name($($param: $type),*) $body);)*
    };
}

/// The body gives the value, as any [`Value`](crate::library::Value).
macro_rules! functions {
    ($(fn $name:ident($($param:ident: $type:ty),*) $body:block)*) => {
        $(library_procedure!(Function "_oxfort_function_" 1 $name(result: $crate::array::Array $(, $param: $type)*) {
            $crate::library::Value::give($body, result)
        });)*
    };
}

/// Defines both forms of a GNU intrinsic: the function's value is the subroutine's optional last argument.
macro_rules! functions_and_subroutines {
    ($(fn $name:ident($($param:ident: $type:ty),*) $body:block)*) => {$(
        unsafe fn $name($($param: $type),*) -> impl $crate::library::Value $body

        functions! {
            fn $name($($param: $type),*) { $name($($param),*) }
        }
        subroutines! {
            fn $name($($param: $type,)* last: Option<$crate::array::Array>) {
                $crate::library::set(last, $name($($param),*))
            }
        }
    )*};
}
