//! Every entry point of the runtime that generated code calls, but for those that have a module of their own. The
//! runtime checks its definitions against these when it is compiled.
//!
//! A flag is an `I32` that is 0 or 1. A string is an address and a length in characters. A file name or a message
//! with no length ends with a zero byte.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    I32,
    I64,
    F32,
    F64,
    Ptr,
}

/// What a call may do, for the optimiser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Pure: only reads memory reached from its arguments.
    ReadsArguments,
    /// Touches only memory reached from its arguments (through descriptors too), and the runtime's own.
    Arguments,
    Anything,
    NoReturn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub symbol: &'static str,
    pub params: &'static [Scalar],
    pub result: Option<Scalar>,
    pub effect: Effect,
}

/// Declares a constant for each entry point, and `ALL`.
macro_rules! entries {
    (@result) => { None };
    (@result $result:ident) => { Some($crate::entry::Scalar::$result) };
    ($(
        $(#[$doc:meta])*
        $name:ident = $effect:ident $symbol:ident($($param:ident: $scalar:ident),*) $(-> $result:ident)?;
    )*) => {
        $(
            $(#[$doc])*
            #[doc = concat!("\n\nParameters: `", stringify!($($param),*), "`.")]
            pub const $name: $crate::entry::Entry = $crate::entry::Entry {
                symbol: concat!("_oxfort_", stringify!($symbol)),
                params: &[$($crate::entry::Scalar::$scalar),*],
                result: entries!(@result $($result)?),
                effect: $crate::entry::Effect::$effect,
            };
        )*
        pub const ALL: &[$crate::entry::Entry] = &[$($name),*];
    };
}
pub(crate) use entries;

/// Two of the widest vectors.
pub const PRODUCT_PANEL_BYTES: u64 = 128;
/// The most terms of a sum in one call of [`PRODUCT_ADD`], and the most columns in the kernel's tile.
pub const PRODUCT_DEPTH: i64 = 256;
pub const PRODUCT_TILE_COLUMNS: i64 = 12;

entries! {
    /// The first call of a Fortran main program. `options` is [`Options::encode`](crate::options::Options::encode).
    PROGRAM_START = Anything program_start(argc: I32, argv: Ptr, options: I64);
    /// The last call of a main program that reaches its END: flushes every unit.
    PROGRAM_END = Anything program_end();
    /// STOP or ERROR STOP with an integer.
    STOP_CODE = NoReturn stop_code(code: I32, is_error: I32, quiet: I32);
    /// STOP or ERROR STOP with a text, which is null if the statement has no stop code.
    STOP_TEXT = NoReturn stop_text(text: Ptr, length: I64, is_error: I32, quiet: I32);
    PAUSE_CODE = Anything pause_code(code: I32);
    /// The text is null if the statement has none.
    PAUSE_TEXT = Anything pause_text(text: Ptr, length: I64);
    /// Reports an error and exits with status 2. Each `{}` in the message stands for the next value.
    FATAL = NoReturn fatal(file: Ptr, line: I32, message: Ptr, first: I64, second: I64, third: I64);
    /// As [`FATAL`], for a subscript of the dimension that `subject` names.
    BAD_SUBSCRIPT = NoReturn bad_subscript(file: Ptr, line: I32, subject: Ptr, index: I64, lower: I64, extent: I64);
    /// Prints a warning, and returns.
    WARN = Arguments warn(file: Ptr, line: I32, message: Ptr);
    /// Reports a failed allocation and exits with status 1.
    OUT_OF_MEMORY = NoReturn out_of_memory(file: Ptr, line: I32, bytes: I64);

    /// As `malloc`, for `free` to release. A large block is aligned to 64 bytes, so that no vector straddles two lines.
    ARRAY_ALLOCATE = Arguments array_allocate(bytes: I64) -> Ptr;
    /// Storage aligned to 64 bytes, never null, which only [`TEMPORARY_FREE`] may release.
    TEMPORARY_ALLOCATE = Arguments temporary_allocate(bytes: I64) -> Ptr;
    /// Accepts null.
    TEMPORARY_FREE = Arguments temporary_free(block: Ptr);

    /// An empty growable stack of bytes, for values that FORALL saves and then replays in the same order.
    STACK_NEW = Arguments stack_new() -> Ptr;
    /// Room for one more value, aligned for any type of that size and valid until the next push.
    STACK_PUSH = Arguments stack_push(stack: Ptr, bytes: I64) -> Ptr;
    /// The oldest value not yet replayed. `bytes` is what it was pushed with.
    STACK_NEXT = Arguments stack_next(stack: Ptr, bytes: I64) -> Ptr;
    /// Makes the next replay start again from the first value.
    STACK_REWIND = Arguments stack_rewind(stack: Ptr);
    STACK_FREE = Arguments stack_free(stack: Ptr);

    /// -1, 0 or 1, as if the shorter string were padded with blanks.
    COMPARE_1 = ReadsArguments compare_1(left: Ptr, left_length: I64, right: Ptr, right_length: I64) -> I32;
    COMPARE_4 = ReadsArguments compare_4(left: Ptr, left_length: I64, right: Ptr, right_length: I64) -> I32;
    LEN_TRIM_1 = ReadsArguments len_trim_1(string: Ptr, length: I64) -> I64;
    LEN_TRIM_4 = ReadsArguments len_trim_4(string: Ptr, length: I64) -> I64;
    INDEX_1 = ReadsArguments index_1(string: Ptr, length: I64, part: Ptr, part_length: I64, back: I32) -> I64;
    INDEX_4 = ReadsArguments index_4(string: Ptr, length: I64, part: Ptr, part_length: I64, back: I32) -> I64;
    SCAN_1 = ReadsArguments scan_1(string: Ptr, length: I64, set: Ptr, set_length: I64, back: I32) -> I64;
    SCAN_4 = ReadsArguments scan_4(string: Ptr, length: I64, set: Ptr, set_length: I64, back: I32) -> I64;
    VERIFY_1 = ReadsArguments verify_1(string: Ptr, length: I64, set: Ptr, set_length: I64, back: I32) -> I64;
    VERIFY_4 = ReadsArguments verify_4(string: Ptr, length: I64, set: Ptr, set_length: I64, back: I32) -> I64;
    /// The result has the string's length, and may overlap it. So for the other three.
    ADJUSTL_1 = Arguments adjustl_1(result: Ptr, string: Ptr, length: I64);
    ADJUSTL_4 = Arguments adjustl_4(result: Ptr, string: Ptr, length: I64);
    ADJUSTR_1 = Arguments adjustr_1(result: Ptr, string: Ptr, length: I64);
    ADJUSTR_4 = Arguments adjustr_4(result: Ptr, string: Ptr, length: I64);
    /// For either kind, so the size of the string is in bytes. The caller has checked that `copies` is not negative.
    REPEAT = Arguments repeat(result: Ptr, string: Ptr, bytes: I64, copies: I64);
    /// Stores `length` blanks of kind 4; none if it is negative.
    FILL_BLANKS_4 = Arguments fill_blanks_4(string: Ptr, length: I64);

    /// Raises IEEE_INVALID if the flag is set.
    SIGNAL_INVALID = Arguments signal_invalid(flag: I32);
    /// The number of characters before the first zero byte, but at most `limit`.
    C_STRING_LENGTH = ReadsArguments c_string_length(text: Ptr, limit: I64) -> I64;

    RANDOM_4 = Arguments random_4() -> F32;
    RANDOM_8 = Arguments random_8() -> F64;

    /// Three descriptors of one type: real or complex, of kind 4 or 8. The result exists, has the right shape and
    /// overlaps neither operand. One operand may be a vector.
    MATMUL = Arguments matmul(result: Ptr, left: Ptr, right: Ptr);
    /// The same, with the same result. A large product asks `size()` how many threads it may have, and gives them
    /// columns by `share(kernel, context, count, threads)`.
    MATMUL_ON_THREADS = Anything matmul_on_threads(result: Ptr, left: Ptr, right: Ptr, size: Ptr, share: Ptr);
    /// Adds `depth` products, in order, to each of `rows` by `columns` real sums of `size` bytes, whose steps are in
    /// bytes. `right` has [`PRODUCT_DEPTH`] values for each column. `left` is in panels of rows, each with that many
    /// lines of [`PRODUCT_PANEL_BYTES`]. The rest of the last panel, and of the last tile of columns, is overwritten.
    PRODUCT_ADD = Arguments product_add(
        sums: Ptr, left: Ptr, right: Ptr, down: I64, across: I64, rows: I64, columns: I64, depth: I64, size: I64,
        fuses: I64
    );

    IS_CONTIGUOUS = ReadsArguments is_contiguous(descriptor: Ptr) -> I32;
    /// The number of elements.
    SIZE = ReadsArguments size(descriptor: Ptr) -> I64;
    /// Copies the bytes of each element to contiguous storage.
    PACK = Arguments pack(storage: Ptr, descriptor: Ptr);
    /// Copies the bytes of each element from contiguous storage.
    UNPACK = Arguments unpack(descriptor: Ptr, storage: Ptr);
    /// Fills a descriptor of gfortran's from one of ours, and returns it; or null, if ours is absent.
    TO_GFORTRAN = Anything to_gfortran(theirs: Ptr, ours: Ptr) -> Ptr;
    /// Follows each [`TO_GFORTRAN`], and carries back what the callee has done.
    FROM_GFORTRAN = Anything from_gfortran(ours: Ptr, theirs: Ptr, is_written: I32);
    /// Makes two descriptors agree. If the mirror differs from `agreed`, its last state, it is the one to follow.
    MIRROR_GFORTRAN = Anything mirror_gfortran(mirror: Ptr, agreed: Ptr, theirs: Ptr);
    /// ASSOCIATED on two descriptors. A null `target` is an absent one.
    ASSOCIATED = ReadsArguments associated(pointer: Ptr, target: Ptr) -> I32;
    /// Calls `routine(element)` in array element order. Does nothing if the routine or the base is null.
    FOR_EACH_ELEMENT = Anything for_each_element(descriptor: Ptr, routine: Ptr);
    /// EXTENDS_TYPE_OF on two type tables. Null stands for an unlimited polymorphic object with no dynamic type.
    EXTENDS_TYPE = ReadsArguments extends_type(table: Ptr, ancestor: Ptr) -> I32;

    /// The address of a procedure that jumps to `code` with `chain` in the register of LLVM's `nest` parameter.
    TRAMPOLINE_NEW = Anything trampoline_new(code: Ptr, chain: Ptr) -> Ptr;
    /// Accepts null.
    TRAMPOLINE_FREE = Anything trampoline_free(trampoline: Ptr);

    /// On entry to a procedure that uses an IEEE module: saves the floating-point status in
    /// [`FLOATING_STATUS_SIZE`] bytes and makes the flags quiet (F2018 17.3).
    IEEE_ENTER = Anything ieee_enter(saved: Ptr);
    /// On its return: restores the status, and keeps signalling the flags that the procedure raised.
    IEEE_LEAVE = Anything ieee_leave(saved: Ptr);

    ERFC_SCALED_4 = ReadsArguments erfc_scaled_4(x: F32) -> F32;
    ERFC_SCALED_8 = ReadsArguments erfc_scaled_8(x: F64) -> F64;
    ERFC_SCALED_10 = Arguments erfc_scaled_10(result: Ptr, x: Ptr);
    ERFC_SCALED_16 = Arguments erfc_scaled_16(result: Ptr, x: Ptr);
}

pub const fn gfortran_descriptor_size(rank: usize) -> u64 {
    40 + 24 * rank as u64
}

/// Bytes in a saved floating-point status, and the least in IEEE_STATUS_TYPE and IEEE_MODES_TYPE. Any alignment.
pub const FLOATING_STATUS_SIZE: usize = 32;

/// Whether one of `entries` has this symbol and signature.
pub const fn declares(entries: &[Entry], symbol: &str, params: &[Scalar], result: Option<Scalar>) -> bool {
    let mut index = 0;
    while index < entries.len() && !entries[index].symbol.eq_ignore_ascii_case(symbol) {
        index += 1;
    }
    if index == entries.len() {
        return false;
    }
    let entry = entries[index];
    let same_result = match (entry.result, result) {
        (Some(declared), Some(defined)) => declared as u8 == defined as u8,
        (declared, defined) => declared.is_none() && defined.is_none(),
    };
    same_result && same_scalars(entry.params, params)
}

const fn same_scalars(left: &[Scalar], right: &[Scalar]) -> bool {
    match (left, right) {
        ([first, left @ ..], [second, right @ ..]) => *first as u8 == *second as u8 && same_scalars(left, right),
        _ => left.is_empty() && right.is_empty(),
    }
}
