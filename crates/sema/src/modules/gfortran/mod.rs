//! Reads gfortran's module files, of versions 15 (gfortran 8 to 14) and 16.
//!
//! Such a file is shown to the rest of the compiler as one of our own: a [`Directory`], and records that are made from
//! gfortran's symbols when they are asked for. What the two compilers lay out differently still gets a record, which
//! says why it cannot be used, so the rest of its module can be.

mod bridge;
mod entity;
mod expr;
mod sharing;
mod storage;
mod symbol;
mod text;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Read as _;

use rustc_hash::FxHashMap;
use syntax::ast::Name;

use self::storage::Blocks;
use self::symbol::{Number, Symbol};
use self::text::{List, Read, Text, UNKNOWN_FORM};
use super::format::{DAMAGED, Directory, Export, Place, Record, Reference};

pub const MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The generic identifiers that the first list of a file has a place for.
#[rustfmt::skip]
const OPERATORS: [&str; 25] = [
    "+", "-", "+", "-", "*", "/", "**", "//", ".and.", ".or.", ".eqv.", ".neqv.",
    "==", "/=", ">", ">=", "<", "<=", "==", "/=", ">", ">=", "<", "<=", ".not.",
];

/// One of gfortran's symbols gives up to one record of each of these sorts.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Symbol,
    Variable,
    /// A procedure, or a type.
    Definition,
    /// The result of a function that has no RESULT clause.
    Result,
    /// Numbered apart from the symbols.
    Block,
}

const ROLES: [Role; 5] = [Role::Symbol, Role::Variable, Role::Definition, Role::Result, Role::Block];

fn own(number: Number, role: Role) -> Reference {
    Place::Own(number * ROLES.len() as u32 + role as u32).into()
}

/// How a directory refers to an entity of an intrinsic module, and to the type that it names if it is one.
pub type Builtin = (Reference, Option<Reference>);

/// Finds an entity of an intrinsic module, by the names of both, and adds it to a directory's foreign records.
pub type FindBuiltin<'f> = dyn FnMut(&mut Directory, &str, &str) -> Option<Builtin> + 'f;

pub struct File {
    text: Text,
    /// Where each symbol is in the text, by its number.
    positions: Vec<Option<u32>>,
    builtins: FxHashMap<Number, Builtin>,
    blocks: Blocks,
    /// The variables whose declarations are being read for an expression.
    inquiries: RefCell<Vec<Number>>,
}

impl File {
    /// A fault completes "the module file".
    pub fn open(bytes: &[u8], name: &Name, find: &mut FindBuiltin) -> Result<(Directory, File), &'static str> {
        let mut contents = Vec::new();
        flate2::read::GzDecoder::new(bytes).read_to_end(&mut contents).or(Err(DAMAGED))?;
        let version = contents.strip_prefix(b"GFORTRAN module version ").ok_or("was not written by oxfort")?;
        if !version.starts_with(b"'15'") && !version.starts_with(b"'16'") {
            return Err("was written by a version of gfortran whose format oxfort does not read");
        }
        contents.drain(..contents.iter().position(|&byte| byte == b'\n').ok_or(DAMAGED)?);
        let text = Text::new(contents).ok_or(DAMAGED)?;
        let mut file = File {
            text,
            positions: Vec::new(),
            builtins: FxHashMap::default(),
            blocks: Blocks::default(),
            inquiries: RefCell::default(),
        };
        let mut directory = Directory { name: name.clone(), ..Directory::default() };
        file.index(&mut directory, find).or(Err(DAMAGED))?;
        Ok((directory, file))
    }

    fn index(&mut self, directory: &mut Directory, find: &mut FindBuiltin) -> Read<()> {
        let mut symbols = self.text.from(0).skip(6)?.list()?;
        // Symbols are numbered along with components and scopes, each of which takes some text.
        let most = self.text.from(0).skip(7)?.position();
        while !symbols.is_empty() {
            let position = symbols.position();
            let (number, name, module) = (symbols.number::<Number>()?, symbols.word()?, symbols.word()?);
            symbols.skip(3)?;
            if number > most {
                return Err(UNKNOWN_FORM);
            }
            self.positions.resize(self.positions.len().max(number as usize + 1), None);
            self.positions[number as usize] = Some(position);
            if let Some(module) = intrinsic_module(module) {
                directory.uses_ieee |= module.starts_with("ieee");
                self.builtins.extend(find(directory, module, &name.to_lowercase()).map(|found| (number, found)));
            }
        }
        let mut sections = self.text.from(0);
        self.blocks = self.lay_out(sections.skip(3)?.list()?, sections.list()?)?;
        directory.exports = self.exports()?;
        Ok(())
    }

    fn symbol(&self, number: Number) -> Read<Symbol<'_>> {
        Symbol::read(self.text.from(self.positions.get(number as usize).copied().flatten().ok_or(UNKNOWN_FORM)?))
    }

    /// Every generic identifier with its specific procedures. gfortran counts a type among those of its name.
    fn generics(&self) -> Read<BTreeMap<Name, Vec<Number>>> {
        let mut sections = self.text.from(0);
        let operators = OPERATORS.iter().map(|operator| format!("operator({operator})"));
        let mut lists: Vec<_> =
            operators.chain(["assignment(=)".to_owned()]).zip(sections.list()?.each(List::list)?).collect();
        for is_operator in [true, false] {
            for mut list in sections.list()?.each(List::list)? {
                let name = list.word()?;
                lists.push((if is_operator { format!("operator(.{name}.)") } else { name.to_owned() }, *list.skip(1)?));
            }
        }
        let mut generics = BTreeMap::<Name, Vec<Number>>::new();
        for (name, list) in lists {
            for number in list.each(List::number)? {
                let (specific, specifics) = (self.symbol(number)?, generics.entry(name.as_str().into()).or_default());
                let is_own = specific.declaration.is_procedure() && intrinsic_module(specific.module).is_none();
                if is_own && !specifics.contains(&number) {
                    specifics.push(number);
                }
            }
        }
        Ok(generics)
    }

    fn exports(&self) -> Read<Vec<Export>> {
        let generics = self.generics()?;
        let mut symbols = BTreeMap::<Name, Reference>::new();
        let mut names = self.text.from(0).skip(7)?.list()?;
        while !names.is_empty() {
            let (name, number) = (names.word()?, names.skip(1)?.number()?);
            if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
                continue;
            }
            if let Some(&(builtin, _)) = self.builtins.get(&number) {
                symbols.insert(name.to_lowercase().into(), builtin);
                continue;
            }
            let attributes = self.symbol(number)?.declaration.attributes;
            let is_only_generic = generics.get(name).is_some_and(|specifics| !specifics.contains(&number));
            if attributes.flavor != "MODULE" && !is_only_generic {
                symbols.insert(name.to_lowercase().into(), own(number, Role::Symbol));
            }
        }
        let blank = |name: &Name| Export { name: name.clone(), is_public: true, symbol: None, specifics: None };
        let mut exports = BTreeMap::new();
        for (name, &symbol) in &symbols {
            exports.insert(name, Export { symbol: Some(symbol), ..blank(name) });
        }
        for (name, specifics) in generics.iter().filter(|(_, specifics)| !specifics.is_empty()) {
            let specifics = specifics.iter().map(|&number| own(number, Role::Symbol)).collect();
            exports.entry(name).or_insert_with(|| blank(name)).specifics = Some(specifics);
        }
        Ok(exports.into_values().collect())
    }

    pub fn record_count(&self) -> usize {
        self.positions.len().max(self.blocks.all.len()) * ROLES.len()
    }

    fn split(record: u32) -> (Number, Role) {
        (record / ROLES.len() as u32, ROLES[record as usize % ROLES.len()])
    }

    /// gfortran copies what a module uses into its file. This is the same for every copy of a record.
    pub fn identity(&self, record: u32) -> Option<String> {
        let (number, role) = File::split(record);
        let Symbol { module, declaration, .. } = self.symbol(number).ok().filter(|_| role != Role::Block)?;
        let is_global = !module.is_empty() && !declaration.has("DUMMY") && !declaration.has("RESULT");
        is_global.then(|| format!("{module} {} {}", declaration.name, role as u32))
    }

    pub fn record(&self, record: u32) -> Option<Record> {
        let (number, role) = File::split(record);
        let symbol = self.symbol(number);
        Some(match role {
            Role::Symbol => Record::Symbol(self.entity(&symbol.ok()?)),
            Role::Variable | Role::Result => Record::Variable(Box::new(self.variable(&symbol.ok()?, role))),
            Role::Definition => self.definition(&symbol.ok()?).ok()?,
            Role::Block => Record::Block(self.blocks.all.get(number as usize)?.clone()),
        })
    }
}

/// Our name for a module, if it is an intrinsic one.
fn intrinsic_module(name: &str) -> Option<&str> {
    match name {
        "__iso_c_binding" => Some("iso_c_binding"),
        "iso_fortran_env" | "ieee_arithmetic" | "ieee_exceptions" | "ieee_features" => Some(name),
        _ => None,
    }
}
