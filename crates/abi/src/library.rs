//! The intrinsic procedures that are plain calls of the runtime. They share one convention, so none needs lowering
//! code of its own.
//!
//! Every argument is the address of a descriptor (of rank 0 for a scalar, and of any kind), or null if it is absent.
//! There are no KIND arguments. A procedure argument is a descriptor of category `CFunctionPointer` whose base is the
//! address of the code.
//!
//! A function takes one more descriptor first, with the type code and rank of its result filled in. For a numeric or
//! logical scalar its base points to storage. For a character or array result the runtime sets the element size and
//! the dimensions, and a base from `malloc` that the caller frees.
//!
//! An IEEE flag or rounding mode is one `integer(4)`. Flags: invalid 1, overflow 2, divide by zero 3, underflow 4,
//! inexact 5. Rounding: other 0, down 1, nearest 2, to zero 3, up 4, away 5. A status or a set of modes is
//! [`FLOATING_STATUS_SIZE`](crate::entry::FLOATING_STATUS_SIZE) opaque bytes. The elemental ones take whole arrays too.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Subroutine,
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Procedure {
    pub name: &'static str,
    pub form: Form,
    pub symbol: &'static str,
    pub dummies: &'static [&'static str],
}

macro_rules! procedures {
    ($form:ident $prefix:literal $($name:ident($($dummy:ident),*))*) => {
        &[$(Procedure {
            name: stringify!($name),
            form: Form::$form,
            symbol: concat!($prefix, stringify!($name)),
            dummies: &[$(stringify!($dummy)),*],
        }),*]
    };
}

pub const SUBROUTINES: &[Procedure] = procedures! { Subroutine "_oxfort_call_"
    date_and_time(date, time, zone, values)
    system_clock(count, count_rate, count_max)
    cpu_time(time)
    random_number(harvest)
    random_seed(size, put, get)
    random_init(repeatable, image_distinct)
    get_command(command, length, status, errmsg)
    get_command_argument(number, value, length, status, errmsg)
    get_environment_variable(name, value, length, status, trim_name, errmsg)
    execute_command_line(command, wait, exitstat, cmdstat, cmdmsg)
    split(string, set, pos, back)
    // TOKENIZE's other form passes FIRST and LAST in the last two places. The runtime reallocates both.
    tokenize(string, set, tokens, separator)
    ieee_get_flag(flag, flag_value)
    ieee_set_flag(flag, flag_value)
    ieee_get_halting_mode(flag, halting)
    ieee_set_halting_mode(flag, halting)
    ieee_get_rounding_mode(round_value, radix)
    ieee_set_rounding_mode(round_value, radix)
    ieee_get_underflow_mode(gradual)
    ieee_set_underflow_mode(gradual)
    ieee_get_status(status_value)
    ieee_set_status(status_value)
    ieee_get_modes(modes)
    ieee_set_modes(modes)
    abort()
    alarm(seconds, handler, status)
    backtrace()
    chdir(name, status)
    chmod(name, mode, status)
    ctime(time, result)
    dtime(values, time)
    etime(values, time)
    exit(status)
    fdate(date)
    fget(c, status)
    fgetc(unit, c, status)
    flush(unit)
    fput(c, status)
    fputc(unit, c, status)
    free(ptr)
    fseek(unit, offset, whence, status)
    fstat(unit, values, status)
    ftell(unit, offset)
    gerror(result)
    getarg(pos, value)
    getcwd(c, status)
    getenv(name, value)
    getlog(c)
    gmtime(time, values)
    hostnm(c, status)
    idate(values)
    itime(values)
    kill(pid, sig, status)
    link(path1, path2, status)
    lstat(name, values, status)
    ltime(time, values)
    perror(string)
    rename(path1, path2, status)
    second(time)
    signal(number, handler, status)
    sleep(seconds)
    srand(seed)
    stat(name, values, status)
    symlnk(path1, path2, status)
    system(command, status)
    ttynam(unit, name)
    umask(mask, old)
    unlink(path, status)
};

pub const FUNCTIONS: &[Procedure] = procedures! { Function "_oxfort_function_"
    command_argument_count()
    selected_char_kind(name)
    selected_int_kind(r)
    selected_logical_kind(bits)
    selected_real_kind(p, r, radix)
    bessel_jn(n1, n2, x)
    bessel_yn(n1, n2, x)
    access(name, mode)
    chdir(name)
    chmod(name, mode)
    ctime(time)
    dtime(values)
    etime(values)
    fdate()
    fget(c)
    fgetc(unit, c)
    fnum(unit)
    fput(c)
    fputc(unit, c)
    fstat(unit, values)
    ftell(unit)
    getcwd(c)
    getgid()
    getpid()
    getuid()
    hostnm(c)
    iargc()
    ierrno()
    irand(flag)
    isatty(unit)
    kill(pid, sig)
    link(path1, path2)
    lstat(name, values)
    malloc(size)
    mclock()
    mclock8()
    ran(flag)
    rand(flag)
    rename(path1, path2)
    secnds(x)
    second()
    signal(number, handler)
    stat(name, values)
    symlnk(path1, path2)
    system(command)
    time()
    time8()
    ttynam(unit)
    umask(mask)
    unlink(path)
};

/// `name` is in lower case.
pub const fn find(name: &str, form: Form) -> Option<&'static Procedure> {
    let mut procedures = match form {
        Form::Subroutine => SUBROUTINES,
        Form::Function => FUNCTIONS,
    };
    while let [procedure, rest @ ..] = procedures {
        if procedure.name.eq_ignore_ascii_case(name) {
            return Some(procedure);
        }
        procedures = rest;
    }
    None
}

/// Functions of the C library that the runtime has quicker forms of, for `float` and `double`. Each has the C name
/// after `_oxfort_`, and the C signature.
pub const QUICK_MATHS: &[&str] = &["clog", "cpow", "csqrt", "fmod"];
