//! The modules that a file defines and uses, which set the order that files are compiled in.

use super::*;

/// A submodule is named `ancestor@name`.
#[derive(Debug, Default)]
pub struct Modules {
    pub defined: Vec<String>,
    pub used: Vec<String>,
}

impl File {
    pub fn modules(&self) -> Modules {
        let mut modules = Modules::default();
        self.units.iter().for_each(|unit| modules.unit(unit));
        modules
    }
}

impl Modules {
    fn unit(&mut self, unit: &Unit) {
        match (&unit.kind, &unit.name) {
            (UnitKind::Module, Some(name)) => self.defined.push(name.name.to_string()),
            (UnitKind::Submodule { ancestor: Ident { name: ancestor, .. }, parent }, Some(name)) => {
                self.defined.push(format!("{ancestor}@{}", name.name));
                self.used
                    .push(parent.as_ref().map_or(ancestor.to_string(), |parent| format!("{ancestor}@{}", parent.name)));
            }
            _ => {}
        }
        self.block(&unit.body);
        unit.contains.iter().for_each(|inner| self.unit(inner));
    }

    fn block(&mut self, block: &Block) {
        for stmt in block {
            match &stmt.kind {
                StmtKind::Declaration(declaration) => match &**declaration {
                    Declaration::Use(it) if it.intrinsic != Some(true) => self.used.push(it.module.name.to_string()),
                    Declaration::Interface(interface) => interface.bodies.iter().for_each(|body| self.unit(body)),
                    _ => {}
                },
                kind => kind.blocks().into_iter().for_each(|inner| self.block(inner)),
            }
        }
    }
}
