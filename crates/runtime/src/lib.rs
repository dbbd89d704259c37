//! The library that compiled programs call: input/output, intrinsics and error reports.
//!
//! Its interface is the entry points that the `abi` crate declares, and the `CFI_*` functions. Their safety conditions
//! are the ones stated there. It needs no initialisation, so it works under a C main program and in a shared library.
//! Any thread may call it. It knows nothing of the compiler.

// Nearly every function here works on addresses from generated code, so marking each access would mark nothing.
#![allow(unsafe_op_in_unsafe_fn)]

#[macro_use]
mod export;

mod array;
mod cfi;
mod crash;
mod floating;
mod forall;
mod gfortran;
mod io;
mod library;
mod maths;
mod matmul;
mod memory;
mod openmp;
mod program;
mod random;
mod real;
mod scalar;
mod strings;
mod system;
mod trampoline;
mod unset;
