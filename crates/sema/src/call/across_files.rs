//! Checks calls through implicit interfaces against the external procedures that other files of one command define.
//!
//! Only warnings come of it, since the same files compile apart without a word.

use hir::{Argument, Call, Callee, Dummy, ExprKind, Object, ProcedureKind, Program, StmtKind, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use source::{Diagnostic, Span, lint};

use super::external::why_explicit;
use crate::wording::describe_intrinsic;

/// An intrinsic type, and whether it is certain to be passed as an array, or taken as a scalar. `None` for the rest.
type Passed = Option<(Type, bool)>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Signature {
    is_function: bool,
    result: Option<Type>,
    arguments: Vec<Passed>,
}

/// A place in one of the files, which are numbered in the order that they are added.
pub type Site = (usize, Span);

struct Definition {
    name: String,
    signature: Signature,
    needs_interface: Option<String>,
    site: Site,
}

/// By link name.
#[derive(Default)]
pub struct AcrossFiles {
    definitions: FxHashMap<String, Definition>,
    waiting: FxHashMap<String, Vec<(Signature, Site)>>,
}

pub struct Mismatch {
    /// The file that the diagnostic is about.
    pub file: usize,
    pub diagnostic: Diagnostic,
    pub definition: Site,
}

fn intrinsic(ty: Type) -> Option<Type> {
    ty.kind().map(|_| ty)
}

fn signature(program: &Program, procedure: &hir::Procedure, arguments: Vec<Passed>) -> Signature {
    let result = procedure.result.and_then(|result| intrinsic(program.variables[result].object.ty));
    Signature { is_function: procedure.result.is_some(), result, arguments }
}

impl AcrossFiles {
    /// Returns the faults that this file completes: of its own calls, and of earlier calls of its procedures.
    pub fn add(&mut self, file: usize, program: &Program) -> Vec<Mismatch> {
        let mut calls = Vec::new();
        let defined = program
            .bodies
            .iter()
            .flat_map(|body| &body.entries)
            .map(|entry| (entry.procedure, &program.procedures[entry.procedure]));
        for (id, procedure) in defined.filter(|(_, procedure)| procedure.kind == ProcedureKind::External) {
            let taken = |object: &Object| Some((intrinsic(object.ty)?, object.rank() == 0));
            let dummies = procedure.dummies.iter().flatten().map(|dummy| match dummy {
                Dummy::Variable(id) => taken(&program.variables[*id].object),
                Dummy::AlternateReturn => None,
            });
            let signature = signature(program, procedure, dummies.collect());
            let definition = Definition {
                name: procedure.name.clone(),
                signature,
                needs_interface: why_explicit(program, id),
                site: (file, procedure.span),
            };
            self.definitions.insert(procedure.link_name.clone(), definition);
            calls.extend(
                self.waiting
                    .remove(&procedure.link_name)
                    .into_iter()
                    .flatten()
                    .map(|call| (&procedure.link_name, call)),
            );
        }
        let mut seen = FxHashSet::default();
        for (call, span) in implicit_calls(program) {
            let passed = |argument: &Argument| match argument {
                Argument::Expr(value) => Some((intrinsic(value.ty)?, value.rank() > 0)),
                _ => None,
            };
            let callee = &program.procedures[call.interface];
            let signature = signature(program, callee, call.arguments.iter().map(passed).collect());
            if seen.insert((&callee.link_name, signature.clone())) {
                calls.push((&callee.link_name, (signature, (file, span))));
            }
        }
        calls.into_iter().filter_map(|(link_name, (signature, site))| self.meet(link_name, signature, site)).collect()
    }

    fn meet(&mut self, link_name: &str, call: Signature, (file, span): Site) -> Option<Mismatch> {
        let Some(definition) = self.definitions.get(link_name) else {
            self.waiting.entry(link_name.to_owned()).or_default().push((call, (file, span)));
            return None;
        };
        let message =
            format!("`{}` {}", definition.name, definition.fault(&call).filter(|_| definition.site.0 != file)?);
        Some(Mismatch {
            file,
            diagnostic: Diagnostic::warning(&lint::ARGUMENT_MISMATCH, span, message),
            definition: definition.site,
        })
    }
}

impl Definition {
    fn fault(&self, call: &Signature) -> Option<String> {
        let own = &self.signature;
        if let Some(reason) = &self.needs_interface {
            return Some(format!("needs an explicit interface, since {reason}"));
        }
        if own.is_function != call.is_function {
            return Some(format!(
                "is a {}",
                if own.is_function {
                    "function, but is called as a subroutine"
                } else {
                    "subroutine, but is used as a function"
                }
            ));
        }
        if let Some((returned, used)) = own.result.zip(call.result).filter(|(returned, used)| returned != used) {
            return Some(format!(
                "is {} here, but returns {}",
                describe_intrinsic(used)?,
                describe_intrinsic(returned)?
            ));
        }
        if own.arguments.len() != call.arguments.len() {
            return Some(format!("takes {} arguments, but is given {}", own.arguments.len(), call.arguments.len()));
        }
        (1..).zip(own.arguments.iter().zip(&call.arguments)).find_map(|(number, (dummy, actual))| {
            let ((wanted, is_scalar), (given, is_array)) = dummy.zip(*actual)?;
            if wanted != given {
                return Some(format!(
                    "takes {} as argument {number}, but is given {}",
                    describe_intrinsic(wanted)?,
                    describe_intrinsic(given)?
                ));
            }
            (is_scalar && is_array).then(|| format!("takes a scalar as argument {number}, but is given an array"))
        })
    }
}

fn implicit_calls(program: &Program) -> Vec<(&Call, Span)> {
    let mut calls = Vec::new();
    for body in &program.bodies {
        hir::visit::walk_block(&body.block, &mut |stmt| {
            if let StmtKind::Call(call) = &stmt.kind {
                calls.push((&**call, stmt.span));
            }
            stmt.for_each_expr(&mut |expr| {
                expr.walk(&mut |part| {
                    if let ExprKind::Call(call) = &part.kind {
                        calls.push((&**call, part.span));
                    }
                })
            });
        });
    }
    calls.retain(|(call, _)| call.callee == Callee::Direct && program.procedures[call.interface].dummies.is_none());
    calls
}
