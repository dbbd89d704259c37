//! OPEN and CLOSE (F2023 12.5.6 and 12.5.7).

use std::ffi::c_int;

use abi::io::Specifier;
use abi::options::Convert;

use super::environment;
use super::error::{self, Code, Result};
use super::modes::{Access, Action, Answer, Disposal, Form, Keyword, Modes, Position, Share, Status};
use super::specifiers::{Specifiers, spell};
use super::statement::Statement;
use super::stream::{Stream, identity};
use super::table::{self, Lock};
use super::unit::{Medium, Properties, Unit};
use crate::program;
use crate::system::{c_string, errno, file_status};

fn default_name(number: i32) -> Vec<u8> {
    format!("fort.{number}").into_bytes()
}

/// The environment overrides the statement, and that overrides the compiler's option.
fn swaps_bytes(number: i32, given: Option<Convert>) -> bool {
    match environment().conversion(number).or(given).unwrap_or(program::options().convert) {
        Convert::Native => false,
        Convert::Swap => true,
        Convert::BigEndian => cfg!(target_endian = "little"),
        Convert::LittleEndian => cfg!(target_endian = "big"),
    }
}

/// The unit's connection, to `fort.N` if it had none.
#[inline]
pub fn connected(lock: &mut Lock) -> Result<&mut Unit> {
    if lock.connection().is_none() {
        connect_by_default(lock)?;
    }
    Ok(lock.connection().as_mut().expect("it has just been connected"))
}

#[cold]
fn connect_by_default(lock: &mut Lock) -> Result {
    let number = lock.number();
    Code::BadOption
        .unless(number >= 0, "Unit number is negative and unit was not already opened with OPEN(NEWUNIT=...)")?;
    let properties = Properties {
        name: Some(default_name(number)),
        form_is_undecided: true,
        swap_bytes: swaps_bytes(number, None),
        ..Properties::default()
    };
    connect(lock, properties, Status::Unknown, None).map(drop)
}

/// With no ACTION=, takes what the file permits.
fn open_named(name: &[u8], status: Status, action: Option<Action>) -> Result<(c_int, Action)> {
    let path = c_string(name);
    let attempt = |action| {
        let access = match action {
            Action::ReadWrite => libc::O_RDWR,
            Action::Read => libc::O_RDONLY,
            Action::Write => libc::O_WRONLY,
        };
        let creation = match status {
            Status::Old => 0,
            Status::Unknown if action == Action::Read => 0,
            Status::Unknown => libc::O_CREAT,
            Status::New | Status::Scratch => libc::O_CREAT | libc::O_EXCL,
            Status::Replace => libc::O_CREAT | libc::O_TRUNC,
        };
        let descriptor = unsafe { libc::open(path.as_ptr(), access | creation | libc::O_CLOEXEC, 0o666) };
        if descriptor < 0 { Err(errno()) } else { Ok((descriptor, action)) }
    };
    let opened = attempt(action.unwrap_or_default()).or_else(|first| match (action, first) {
        (None, libc::EACCES | libc::EPERM | libc::EROFS) => attempt(Action::Read).or_else(|_| attempt(Action::Write)),
        _ => Err(first),
    });
    opened.map_err(|status| {
        error::with_context(
            error::system_error(status),
            &format!("Cannot open file '{}'", String::from_utf8_lossy(name)),
        )
    })
}

/// The file has no name from the start, so nothing is left behind however the program ends.
fn open_scratch() -> Result<c_int> {
    let mut template = std::env::temp_dir().join("oxfortXXXXXX\0").into_os_string().into_encoded_bytes();
    let descriptor = unsafe { libc::mkostemp(template.as_mut_ptr().cast(), libc::O_CLOEXEC) };
    if descriptor < 0 {
        return Err(error::with_context(error::system(), "Cannot open scratch file"));
    }
    unsafe { libc::unlink(template.as_ptr().cast()) };
    Ok(descriptor)
}

/// A standard descriptor is free only if the program was started without it, and must not be mistaken for it.
fn above_standard(descriptor: c_int) -> c_int {
    if descriptor > libc::STDERR_FILENO {
        return descriptor;
    }
    unsafe {
        let copy = libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, libc::STDERR_FILENO + 1);
        libc::close(descriptor);
        copy
    }
}

fn connect(lock: &mut Lock, mut properties: Properties, status: Status, action: Option<Action>) -> Result<&mut Unit> {
    let (descriptor, action) = match &properties.name {
        Some(name) => {
            // Fortran 2018 allows several connections to a file, and for reading they never did harm.
            let is_exclusive = program::options().standard < 2018 && action != Some(Action::Read);
            let file = is_exclusive
                .then(|| file_status(name))
                .flatten()
                .filter(|file| file.st_mode & libc::S_IFMT == libc::S_IFREG);
            let taken = file.is_some_and(|file| table::find_file(identity(file)).is_some());
            Code::AlreadyOpen.unless(!taken, "File already opened in another unit")?;
            open_named(name, status, action)?
        }
        None => (open_scratch()?, action.unwrap_or_default()),
    };
    properties.action = action;
    let buffer_size = match properties.form {
        Form::Formatted => environment().formatted_buffer_size,
        Form::Unformatted => environment().unformatted_buffer_size,
    };
    let mut stream = Stream::new(above_standard(descriptor), buffer_size);
    if let Some(share) = properties.share {
        let operation = if share == Share::DenyNone { libc::LOCK_SH } else { libc::LOCK_EX };
        if unsafe { libc::flock(stream.descriptor(), operation | libc::LOCK_NB) } < 0 {
            let error = error::system();
            return stream.close().and(Err(error));
        }
    }
    Ok(lock.connect(Unit::new(lock.number(), Medium::File(stream), properties)))
}

/// Specifiers that only a formatted connection may have.
fn check_form(given: &Specifiers, form: Form) -> Result {
    let mut only_formatted = Modes::SPECIFIERS.iter().chain(&[Specifier::Encoding, Specifier::Carriagecontrol]);
    match only_formatted.find(|&&specifier| form == Form::Unformatted && given.has(specifier)) {
        Some(&specifier) => Err(Code::OptionConflict
            .because(format!("{} parameter conflicts with UNFORMATTED form in OPEN statement", spell(specifier)))),
        None => Ok(()),
    }
}

/// ACCESS='APPEND' is an old way to say POSITION='APPEND'.
fn access_and_position(given: &Specifiers) -> Result<(Option<Access>, Option<Position>)> {
    match (given.keyword(Specifier::Access)?, given.keyword(Specifier::Position)?) {
        (Some(Access::Append), None | Some(Position::Append)) => Ok((Some(Access::Sequential), Some(Position::Append))),
        (Some(Access::Append), _) => {
            Err(Code::BadOption.because("Conflicting ACCESS and POSITION flags in OPEN statement"))
        }
        (Some(Access::Direct), Some(_)) => Err(Code::BadOption.because("Cannot use POSITION with direct access files")),
        both => Ok(both),
    }
}

fn open_new(lock: &mut Lock, given: &Specifiers) -> Result {
    let (access, position) = access_and_position(given)?;
    let (access, status) = (access.unwrap_or_default(), given.keyword(Specifier::Status)?.unwrap_or_default());
    let default_form = if access == Access::Sequential { Form::Formatted } else { Form::Unformatted };
    let form = given.keyword(Specifier::Form)?.unwrap_or(default_form);
    check_form(given, form)?;
    let length = given.integer(Specifier::Recl);
    Code::MissingOption
        .unless(access != Access::Direct || length.is_some(), "Missing RECL parameter in OPEN statement")?;
    Code::BadOption
        .unless(length.is_none_or(|length| length > 0), "RECL parameter is non-positive in OPEN statement")?;
    Code::OptionConflict.unless(
        access != Access::Stream || length.is_none(),
        "RECL parameter conflicts with stream access in OPEN statement",
    )?;
    let name = given.file_name().map(<[u8]>::to_vec);
    Code::BadOption.unless(
        status != Status::Scratch || name.is_none(),
        "FILE parameter must not be present with STATUS='SCRATCH'",
    )?;
    let (read_only, action) = (given.has(Specifier::Readonly), given.keyword(Specifier::Action)?);
    Code::OptionConflict.unless(
        !read_only || action.is_none_or(|action| action == Action::Read),
        "ACTION conflicts with READONLY in OPEN statement",
    )?;
    let properties = Properties {
        name: (status != Status::Scratch).then(|| name.unwrap_or_else(|| default_name(lock.number()))),
        access,
        action: Action::default(),
        form,
        form_is_undecided: false,
        record_length: length.map(|length| length as u64),
        encoding: given.keyword(Specifier::Encoding)?.unwrap_or_default(),
        asynchronous: given.keyword(Specifier::Asynchronous)? == Some(Answer::Yes),
        swap_bytes: swaps_bytes(lock.number(), given.keyword(Specifier::Convert)?),
        carriage: given.keyword(Specifier::Carriagecontrol)?.unwrap_or_default(),
        share: given.keyword(Specifier::Share)?,
        read_only,
        modes: Modes::default().changed_by(given)?,
    };
    let unit = connect(lock, properties, status, if read_only { Some(Action::Read) } else { action })?;
    unit.move_to(position.unwrap_or_default())
}

/// OPEN of the file that the unit is connected to changes only its modes.
fn reopen(unit: &mut Unit, given: &Specifiers) -> Result {
    fn keep<T: PartialEq>(specifier: Specifier, given: Option<T>, current: T) -> Result {
        match given {
            Some(given) if given != current => {
                Err(Code::BadOption.because(format!("Cannot change {} parameter in OPEN statement", spell(specifier))))
            }
            _ => Ok(()),
        }
    }
    fn keep_keyword<K: Keyword>(given: &Specifiers, specifier: Specifier, current: K) -> Result {
        keep(specifier, given.keyword(specifier)?, current)
    }
    let (properties, (access, position)) = (&mut unit.properties, access_and_position(given)?);
    let status = given.keyword(Specifier::Status)?.filter(|status| !matches!(status, Status::Old | Status::Unknown));
    keep(Specifier::Status, status, if properties.name.is_none() { Status::Scratch } else { Status::Old })?;
    keep(Specifier::Access, access, properties.access)?;
    keep_keyword(given, Specifier::Form, properties.form)?;
    keep_keyword(given, Specifier::Action, properties.action)?;
    keep_keyword(given, Specifier::Carriagecontrol, properties.carriage)?;
    check_form(given, properties.form)?;
    let length = given.integer(Specifier::Recl).map(|length| Some(length as u64));
    // The usual way to give standard output a record length or an encoding.
    if environment().preconnected.contains(&unit.number) && length.flatten().is_none_or(|length| length as i64 > 0) {
        properties.record_length = length.unwrap_or(properties.record_length);
    }
    keep(Specifier::Recl, length, properties.record_length)?;
    properties.encoding = given.keyword(Specifier::Encoding)?.unwrap_or(properties.encoding);
    properties.modes = properties.modes.changed_by(given)?;
    position.map_or(Ok(()), |position| unit.move_to(position))
}

fn open(statement: &mut Statement) -> Result {
    statement.given.statement = "OPEN";
    if statement.given.has(Specifier::Newunit) {
        statement.lock = Some(table::lock_unused());
    } else {
        let lock = statement.lock_unit()?;
        Code::BadOption
            .unless(lock.number() >= 0 || lock.connection().is_some(), "Bad unit number in OPEN statement")?;
    }
    let (given, lock) = (&statement.given, statement.lock.as_mut().expect("it has just been locked"));
    if let Some(unit) = lock.connection() {
        let is_same = |name| file_status(name).is_some_and(|file| identity(file) == unit.stream().identity);
        if given.file_name().is_none_or(is_same) {
            return reopen(unit, given);
        }
        lock.disconnect().map_or(Ok(()), |mut unit| unit.close())?;
    }
    open_new(lock, given)
}

fn close(statement: &mut Statement) -> Result {
    statement.given.statement = "CLOSE";
    let disposal = statement.given.keyword(Specifier::Status)?;
    let lock = statement.lock_unit()?;
    let exists = lock.number() >= 0;
    let Some(unit) = lock.connection() else {
        return Code::BadUnit.unless(exists, "Bad unit number in CLOSE statement");
    };
    let (delete, properties) = (disposal == Some(Disposal::Delete), unit.properties.clone());
    Code::BadOption
        .unless(disposal != Some(Disposal::Keep) || properties.name.is_some(), "Can't KEEP a scratch file on CLOSE")?;
    let is_standard = unit.stream().is_standard();
    let closed = unit.close().map_err(|error| error::with_context(error, &format!("Cannot close{}", unit.describe())));
    lock.disconnect();
    if let Some(name) = properties.name.filter(|_| delete && !is_standard) {
        if properties.read_only {
            program::report(
                b"Fortran runtime warning: STATUS set to DELETE on CLOSE but file protected by READONLY specifier\n",
            );
        } else if unsafe { libc::remove(c_string(&name).as_ptr()) } < 0 {
            return Err(error::with_context(error::system(), "File cannot be deleted"));
        }
    }
    closed
}

entries! {
    fn io_open(statement: &mut Statement) {
        statement.attempt(open);
    }

    fn io_close(statement: &mut Statement) {
        statement.attempt(close);
    }
}
