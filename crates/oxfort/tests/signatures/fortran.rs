//! The middle of each chain of calls: it shows C what it was given, by reference, and passes it on.

use crate::model::{Argument, Batch, Form, Mode, Signature};

pub fn write(batch: &Batch) -> String {
    let mut text = String::from("module shared\n  use iso_c_binding\n  type(c_funptr), bind(c) :: onward\n");
    for (id, ty) in batch.types.iter().enumerate() {
        let Form::Record(components) = &ty.form else { continue };
        text += &format!("  type, bind(c) :: t{id}\n");
        for (position, component) in components.iter().enumerate() {
            let shape = component.extent.map(|extent| format!("({extent})")).unwrap_or_default();
            text += &format!("    {} :: c{position}{shape}\n", batch.types[component.ty].fortran);
        }
        text += "  end type\n";
    }
    text += "end module\n";
    text + &batch.signatures.iter().map(|signature| relay(batch, signature)).collect::<String>()
}

fn relay(batch: &Batch, signature: &Signature) -> String {
    let callee = format!("callee{}", signature.number);
    let mut text = heading(batch, signature, &format!("relay{}", signature.number));
    text += &format!("interface\n{}end\nend interface\n", heading(batch, signature, &callee));
    if signature.calls_through_pointer {
        text += &format!("  procedure({callee}), pointer :: pointer\n  call c_f_procpointer(onward, pointer)\n");
    }
    text.extend(signature.arguments.iter().map(show));
    let call = format!("{}({})", if signature.calls_through_pointer { "pointer" } else { &callee }, names(signature));
    match &signature.result {
        Some(result) => text + &format!("  a{} = {call}\n{}end\n", result.key, show(result)),
        None => text + &format!("  call {call}\nend\n"),
    }
}

fn names(signature: &Signature) -> String {
    signature.arguments.iter().map(|argument| format!("a{}", argument.key)).collect::<Vec<_>>().join(", &\n    ")
}

fn heading(batch: &Batch, signature: &Signature, name: &str) -> String {
    let (names, binding) = (names(signature), if signature.is_bind_c { "bind(c)" } else { "" });
    let mut text = match &signature.result {
        Some(Argument { ty, key, .. }) => format!(
            "function {name}({names}) result(a{key}) {binding}\n  use shared\n  {} :: a{key}\n",
            batch.types[*ty].fortran
        ),
        None => format!("subroutine {name}({names}) {binding}\n  use shared\n"),
    };
    for &Argument { ty, mode, key } in &signature.arguments {
        let ty = &batch.types[ty].fortran;
        text += &match mode {
            Mode::Value => format!("  {ty}, value :: a{key}\n"),
            Mode::Reference => format!("  {ty} :: a{key}\n"),
            Mode::Optional { .. } => format!("  {ty}, value, optional :: a{key}\n"),
            Mode::String => format!("  character(*) :: a{key}\n"),
        };
    }
    text
}

fn show(&Argument { ty, mode, key }: &Argument) -> String {
    let value = format!("  call see{ty}(a{key}, {key})\n");
    match mode {
        Mode::Value | Mode::Reference => value,
        Mode::Optional { is_present: true } => format!("  call confirm(present(a{key}), {key})\n{value}"),
        Mode::Optional { is_present: false } => format!("  call confirm(.not. present(a{key}), {key})\n"),
        Mode::String => format!("  call confirm(len(a{key}) == {key}, {key})\n{value}"),
    }
}
