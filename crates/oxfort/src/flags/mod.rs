//! The command line, by gcc's rules. Each flag is a row in one of the tables.

mod driver;
mod faults;
mod language;
mod speed;

use target::Target;

use crate::invocation::Invocation;

/// How deep `@file` may name another.
const MOST_RESPONSE_FILES: usize = 64;

const TARGET: &str = "--target=";

/// A value that a flag does not take.
struct BadValue;

type Setter = fn(&mut Invocation, &str) -> Result<(), BadValue>;

enum Action {
    Plain(fn(&mut Invocation)),
    /// `-fNAME`, and `-fno-NAME` for false.
    Switch(fn(&mut Invocation, bool)),
    /// The value is the rest of the word.
    Joined(Setter),
    /// The value is the next word.
    Separate(Setter),
    /// The value is the rest of the word, or else the next.
    Either(Setter),
    /// It cannot change what a valid program computes. A name that ends in `=` or `-` takes any value.
    Ignored,
    /// It would change the program in a way that is not implemented.
    Refused,
}

type Flag = (&'static str, Action);

const TABLES: [&[Flag]; 4] = [driver::FLAGS, language::FLAGS, speed::FLAGS, faults::FLAGS];

pub fn parse(words: &[String]) -> Result<Invocation, String> {
    let mut invocation = Invocation::default();
    // What the other flags mean depends on the target, wherever it is named.
    let (targets, words): (Vec<_>, Vec<_>) = expand(words, 0)?.into_iter().partition(|word| word.starts_with(TARGET));
    if let Some(word) = targets.last() {
        invocation.set_target(find_target(&word[TARGET.len()..])?);
    }
    let mut words = words.into_iter();
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        if word.starts_with('-') && word != "-" {
            apply(&mut invocation, &word, &mut words)?;
            flags.push(word);
        } else {
            invocation.add_file(&word);
        }
    }
    flags.retain(|flag| ["-f", "-m", "-O", "-g", "-W", "-std"].iter().any(|start| flag.starts_with(start)));
    invocation.sema.text = flags.join(" ");
    invocation.settle();
    Ok(invocation)
}

/// Every flag that does something, with the negative of each switch.
pub fn names() -> impl Iterator<Item = String> {
    let flags = TABLES.into_iter().flatten().filter(|(_, action)| !matches!(action, Action::Ignored | Action::Refused));
    flags.flat_map(|(name, action)| {
        let negative = matches!(action, Action::Switch(_)).then(|| name.replacen("-f", "-fno-", 1));
        std::iter::once(name.to_string()).chain(negative)
    })
}

fn find_target(name: &str) -> Result<&'static Target, String> {
    Target::named(name).ok_or_else(|| {
        let row = |it: &&Target| format!("\n  {:22} with Debian's {}", it.name, it.toolchain_package);
        format!("unknown target '{name}'; the targets are{}", target::ALL.iter().map(row).collect::<String>())
    })
}

/// Puts the words of each `@file` in its place.
fn expand(words: &[String], depth: usize) -> Result<Vec<String>, String> {
    let mut expanded = Vec::new();
    for word in words {
        let Some(file) = word.strip_prefix('@') else {
            expanded.push(word.clone());
            continue;
        };
        let text = std::fs::read_to_string(file).map_err(|error| format!("cannot read {file}: {error}"))?;
        let inner = shlex::split(&text.replace("\r\n", "\n")).filter(|_| depth < MOST_RESPONSE_FILES);
        expanded.extend(expand(&inner.ok_or(format!("{file} has an open quote, or includes itself"))?, depth + 1)?);
    }
    Ok(expanded)
}

/// The flag with the longest name that fits, and whether it is negated.
fn find(word: &str) -> Option<(&'static Flag, bool)> {
    let positive = word.strip_prefix("-fno-").map(|name| format!("-f{name}"));
    let fit = |flag: &'static Flag| {
        let (name, action) = flag;
        let is_prefix = match action {
            Action::Joined(_) | Action::Either(_) => true,
            Action::Ignored | Action::Refused => name.ends_with(['=', '-']),
            Action::Plain(_) | Action::Switch(_) | Action::Separate(_) => false,
        };
        let is_negatable = matches!(action, Action::Switch(_) | Action::Ignored | Action::Refused);
        let fits = |word: &str| word == *name || is_prefix && word.starts_with(name);
        if fits(word) {
            Some((flag, false))
        } else {
            (is_negatable && positive.as_deref().is_some_and(fits)).then_some((flag, true))
        }
    };
    TABLES.into_iter().flatten().filter_map(fit).max_by_key(|(flag, _)| flag.0.len())
}

fn apply(invocation: &mut Invocation, word: &str, rest: &mut impl Iterator<Item = String>) -> Result<(), String> {
    let unknown = || format!("unrecognized command-line option '{word}'");
    let ((name, action), is_negated) = find(word).ok_or_else(unknown)?;
    match action {
        Action::Plain(set) => set(invocation),
        Action::Switch(set) => set(invocation, !is_negated),
        Action::Refused if !is_negated => return Err(format!("the option '{word}' is not supported")),
        Action::Ignored | Action::Refused => {}
        Action::Joined(set) => set(invocation, &word[name.len()..]).map_err(|BadValue| unknown())?,
        Action::Either(set) if word != *name => set(invocation, &word[name.len()..]).map_err(|BadValue| unknown())?,
        Action::Separate(set) | Action::Either(set) => {
            let value = rest.next().ok_or(format!("missing argument to '{word}'"))?;
            set(invocation, &value).map_err(|BadValue| format!("'{value}' is not a value for '{word}'"))?;
        }
    }
    Ok(())
}

/// What `value` stands for among `choices`.
fn choose<T: Clone>(value: &str, choices: &[(&str, T)]) -> Result<T, BadValue> {
    choices.iter().find(|choice| choice.0 == value).map(|choice| choice.1.clone()).ok_or(BadValue)
}

fn number<T: std::str::FromStr>(value: &str) -> Result<T, BadValue> {
    value.parse().map_err(|_| BadValue)
}

/// Makes a [`Setter`] of a closure that may use `?`.
macro_rules! setter {
    (|$invocation:pat_param, $value:pat_param| $body:expr) => {
        |$invocation, $value| {
            $body;
            Ok(())
        }
    };
}
use setter;
