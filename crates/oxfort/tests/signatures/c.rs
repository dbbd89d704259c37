//! Both ends of each chain of calls. `makeN(key)` is the value of type N that belongs to a key.

use crate::model::{Argument, Batch, Form, Mode, Signature, TypeId};

const PRELUDE: &str = r#"#include <stddef.h>
#include <stdio.h>
extern void (*onward)(void);
static int signatures, differences;
static unsigned long long mix(unsigned long long key) {
  key = (key + 1) * 0x9e3779b97f4a7c15;
  return (key ^ key >> 29) * 0xbf58476d1ce4e5b9;
}
static void check(int holds, const char *place, int key) {
  if (holds) return;
  differences++;
  printf("signature %d, position %d: wrong in %s\n", key / 100, key % 100, place);
  fflush(stdout);
}
void confirm_(int *holds, int *key) { check(*holds, "Fortran", *key); }
"#;

pub fn write(batch: &Batch) -> String {
    let mut text = String::from(PRELUDE);
    text.extend((0..batch.types.len()).map(|id| type_functions(batch, id)));
    text.extend(batch.signatures.iter().map(|signature| ends(batch, signature)));
    text += "int main(void) {\n";
    text.extend(batch.signatures.iter().map(|signature| format!("  drive{}();\n", signature.number)));
    text + "  printf(\"%d signatures, %d differences\\n\", signatures, differences);\n}\n"
}

fn type_functions(batch: &Batch, id: TypeId) -> String {
    let c = &batch.types[id].c;
    let (mut definition, mut compare) = (String::new(), String::from("same = a == b;"));
    let make = match &batch.types[id].form {
        Form::Integer | Form::Character => {
            "a = (unsigned __int128) mix(~key) << 64 | mix(key) >> 7 | key << 57;".into()
        }
        Form::Logical => "a = mix(key) >> 63;".into(),
        Form::Pointer => "a = (void *) mix(key);".into(),
        Form::Real => "a = (long long) mix(key); a /= 7;".into(),
        Form::Complex => format!("__real__ a = make{0}(key); __imag__ a = make{0}(~key);", id - 1),
        Form::Record(components) => {
            let (mut members, mut make) = (String::new(), String::new());
            compare.clear();
            for (position, component) in components.iter().enumerate() {
                let (ty, count) = (component.ty, component.extent.unwrap_or(1));
                let (shape, index) = component.extent.map_or((String::new(), ""), |it| (format!("[{it}]"), "[i]"));
                let each = format!("\n  for (int i = 0; i < {count}; i++)");
                members += &format!(" {} c{position}{shape};", batch.types[ty].c);
                make += &format!("{each} a.c{position}{index} = make{ty}(mix(key) + 16 * i + {position});");
                compare += &format!("{each} same &= same{ty}(a.c{position}{index}, b.c{position}{index});");
            }
            definition = format!("{c} {{{members} }};\n");
            make
        }
    };
    format!(
        "{definition}static {c} make{id}(unsigned long long key) {{ {c} a; {make} return a; }}\n\
         static int same{id}({c} a, {c} b) {{ int same = 1; {compare} return same; }}\n\
         static void check{id}({c} a, const char *place, int key) {{ check(same{id}(a, make{id}(key)), place, key); }}\n\
         void see{id}_({c} *a, int *key) {{ check{id}(*a, \"Fortran\", *key); }}\n"
    )
}

/// One parameter of the C prototype.
struct Parameter {
    declaration: String,
    /// What the driver passes.
    actual: String,
    /// What the callee does with it.
    statement: String,
}

fn declared(batch: &Batch, &Argument { ty, mode, key }: &Argument) -> Parameter {
    let c = &batch.types[ty].c;
    let (star, actual) = match mode {
        Mode::Value | Mode::Optional { .. } => ("", format!("v{key}")),
        Mode::Reference | Mode::String => ("*", format!("({c} *) &v{key}")),
    };
    let is_absent = mode == Mode::Optional { is_present: false };
    let statement = if is_absent { String::new() } else { format!("check{ty}({star}a{key}, \"C\", {key});") };
    Parameter { declaration: format!("{c} {star}a{key}"), actual, statement }
}

fn hidden(c: &str, name: &str, key: u64, value: u64) -> Parameter {
    let statement = format!("check({name}{key} == {value}, \"C ({name})\", {key});");
    Parameter { declaration: format!("{c} {name}{key}"), actual: value.to_string(), statement }
}

/// The declared arguments, then presence flags, then lengths.
fn parameters(batch: &Batch, signature: &Signature) -> Vec<Parameter> {
    let mut parameters: Vec<_> = signature.arguments.iter().map(|argument| declared(batch, argument)).collect();
    for argument in &signature.arguments {
        if let Mode::Optional { is_present } = argument.mode {
            parameters.push(hidden("_Bool", "presence", argument.key, is_present.into()));
        }
    }
    for &Argument { ty, mode, key } in &signature.arguments {
        if !signature.is_bind_c && batch.types[ty].form == Form::Character {
            let length = if mode == Mode::String { key } else { (mode != Mode::Optional { is_present: false }).into() };
            parameters.push(hidden("size_t", "length", key, length));
        }
    }
    parameters
}

fn ends(batch: &Batch, signature: &Signature) -> String {
    let mut parameters = parameters(batch, signature);
    let (mut returned, mut before, mut after, mut leave) = ("void", String::new(), String::new(), String::new());
    if let Some(Argument { ty, key, .. }) = signature.result {
        after = format!("check{ty}(result, \"C\", {key});");
        if !signature.is_bind_c && batch.types[ty].form == Form::Character {
            let statement = format!("*result = make{ty}({key});");
            let buffer = Parameter { declaration: "char *result".into(), actual: "&result".into(), statement };
            parameters.splice(0..0, [buffer, hidden("size_t", "length", key, 1)]);
            before = "char result;".into();
        } else {
            returned = &batch.types[ty].c;
            (before, leave) = (format!("{returned} result ="), format!("return make{ty}({key});"));
        }
    }
    let list = |part: fn(&Parameter) -> &str, between| parameters.iter().map(part).collect::<Vec<_>>().join(between);
    let (formals, actuals) = (list(|it| &it.declaration, ", "), list(|it| &it.actual, ", "));
    let (number, statements) = (signature.number, list(|it| &it.statement, "\n  "));
    // gcc 12 for POWER crashes on some records unless it has to load them from memory.
    let define = |&Argument { ty, key, .. }: &Argument| {
        format!("static volatile {} v{key}; v{key} = make{ty}({key});\n  ", batch.types[ty].c)
    };
    let values: String = signature.arguments.iter().map(define).collect();
    let suffix = format!("{number}{}", if signature.is_bind_c { "" } else { "_" });
    format!(
        "{returned} relay{suffix}({formals});\n\
         {returned} callee{suffix}({formals}) {{\n  signatures++;\n  {statements}\n  {leave}\n}}\n\
         static void drive{number}(void) {{\n  onward = (void (*)(void)) callee{suffix};\n  \
         {values}{before} relay{suffix}({actuals});\n  {after}\n}}\n"
    )
}
