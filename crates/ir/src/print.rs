//! The IR as text, for people.

use std::fmt::{Display, Formatter, Result};

use crate::array::{Definition, DefinitionKind, Node, Region, Rule, Store};
use crate::*;

/// Items with commas between.
struct List<'a, T>(&'a [T]);

impl<T: Display> Display for List<'_, T> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        self.0.iter().enumerate().try_for_each(|(at, item)| write!(out, "{}{item}", if at > 0 { ", " } else { "" }))
    }
}

/// Items in braces, one to a line and indented.
struct Braces<'a, T>(&'a [T]);

impl<T: Display> Display for Braces<'_, T> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str("{")?;
        for item in self.0 {
            item.to_string().lines().try_for_each(|line| write!(out, "\n  {line}"))?;
        }
        out.write_str(if self.0.is_empty() { "}" } else { "\n}" })
    }
}

impl Display for Ty {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Ty::Bool => write!(out, "bool"),
            Ty::Int(kind) => write!(out, "int{kind}"),
            Ty::Real(kind) => write!(out, "real{kind}"),
            Ty::Complex(kind) => write!(out, "complex{kind}"),
            Ty::Ptr => write!(out, "ptr"),
            Ty::Record(record) => write!(out, "{record}"),
        }
    }
}

impl Display for Index {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{} by {}", self.index, self.stride)
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}@{}", self.object, self.base)?;
        if !self.indices.is_empty() {
            write!(out, "[{}]", List(&self.indices))?;
        }
        if self.offset != Expr::ZERO {
            write!(out, "+{}", self.offset)?;
        }
        match self.content {
            Content::Data => write!(out, ":{}", self.ty),
            content => write!(out, ":{}:{content:?}", self.ty),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Expr::Int(value, INDEX) => write!(out, "{value}"),
            Expr::Int(value, ty) => write!(out, "{value}_{ty}"),
            Expr::Real(bits, 4) => write!(out, "{:?}_4", f32::from_bits(*bits as u32)),
            Expr::Real(bits, 8) => write!(out, "{:?}_8", f64::from_bits(*bits as u64)),
            Expr::Real(bits, kind) => write!(out, "{bits:#x}_{kind}"),
            Expr::Value(value) => value.fmt(out),
            Expr::Slot(slot) => slot.fmt(out),
            Expr::Global(global) => global.fmt(out),
            Expr::Function(function) => function.fmt(out),
            Expr::Storage(array) => write!(out, "storage({array})"),
            Expr::Load(place) => place.fmt(out),
            Expr::Address(place) => write!(out, "&{place}"),
            Expr::Unary(operator, operand) => write!(out, "{operator:?}({operand})"),
            Expr::Binary(Binary::Add, operands) => write!(out, "({} + {})", operands[0], operands[1]),
            Expr::Binary(Binary::Subtract, operands) => write!(out, "({} - {})", operands[0], operands[1]),
            Expr::Binary(Binary::Multiply, operands) => write!(out, "({} * {})", operands[0], operands[1]),
            Expr::Binary(operator, operands) => write!(out, "{operator:?}({})", List(&operands[..])),
            Expr::Compare(relation, operands) => write!(out, "{relation:?}({})", List(&operands[..])),
            Expr::Convert(Conversion::Numeric, ty, operand) => write!(out, "{ty}({operand})"),
            Expr::Convert(conversion, ty, operand) => write!(out, "{ty}({conversion:?} {operand})"),
            Expr::Select(operands) => write!(out, "Select({})", List(&operands[..])),
            Expr::Math(function, operands) => write!(out, "{function:?}({})", List(operands)),
        }
    }
}

impl Display for Argument {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}{}", if self.may_be_written { "" } else { "in " }, self.value)?;
        self.object.map_or(Ok(()), |object| write!(out, " to {object}"))
    }
}

impl Display for Stmt {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Stmt::Source(span) => write!(out, "// {span:?}"),
            Stmt::Let(value, expr) => write!(out, "{value} = {expr}"),
            Stmt::Store(place, expr) => write!(out, "{place} <- {expr}"),
            Stmt::Copy { target, source, bytes } => write!(out, "copy {target} <- {source}, {bytes}"),
            Stmt::Fill { target, byte, bytes } => write!(out, "fill {target} <- {byte}, {bytes}"),
            Stmt::Transfer(address) => write!(out, "transfer {address}"),
            Stmt::Call(call) => {
                call.result.map_or(Ok(()), |result| write!(out, "{result} = "))?;
                write!(out, "call {}({}) {:?}", call.callee, List(&call.arguments), call.reach)
            }
            Stmt::If(condition, then, otherwise) if otherwise.is_empty() => {
                write!(out, "if {condition} {}", Braces(then))
            }
            Stmt::If(condition, then, otherwise) => {
                write!(out, "if {condition} {} else {}", Braces(then), Braces(otherwise))
            }
            Stmt::Loop(counted) => {
                let order = match counted.promise {
                    _ if counted.is_independent => " independent",
                    Promise::Concurrent => " concurrent",
                    Promise::Simd => " simd",
                    Promise::None => "",
                };
                write!(out, "loop {} < {}{order} {}", counted.index, counted.count, Braces(&counted.body))
            }
            Stmt::Forever(body) => write!(out, "forever {}", Braces(body)),
            Stmt::Label(label) => write!(out, "{label}:"),
            Stmt::Goto(label) => write!(out, "goto {label}"),
            Stmt::Switch(selector, cases, default) => write!(out, "switch {selector} {cases:?} else {default}"),
            Stmt::Return(result) => write!(out, "return {}", List(result.as_slice())),
            Stmt::Unreachable => write!(out, "unreachable"),
            Stmt::Unlikely => write!(out, "unlikely"),
            Stmt::Define(array, definition) => write!(out, "{array} = {definition}"),
            Stmt::Element(value, array, indices) => write!(out, "{value} = {array}({})", List(indices)),
            Stmt::Release(array) => write!(out, "release {array}"),
            Stmt::Reduce(it) => write!(out, "{} = reduce {:?} from {} {}", it.result, it.operator, it.initial, it.rule),
            Stmt::Assign(node) => node.fmt(out),
        }
    }
}

impl Display for Rule {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let Rule { shape, indices, body, results } = self;
        write!(out, "({}) < ({}) {} => {}", List(indices), List(shape), Braces(body), List(results))
    }
}

impl Display for Definition {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{} {:?} ", self.object, self.purpose)?;
        match &self.kind {
            DefinitionKind::Rule { rule, .. } => rule.fmt(out),
            DefinitionKind::Matmul { left, left_shape, right, right_shape, .. } => {
                write!(out, "matmul {left}({}) {right}({})", List(left_shape), List(right_shape))
            }
            DefinitionKind::Pack { rule, count, .. } => write!(out, "pack {count} of {rule}"),
            DefinitionKind::Buffer { shape, element_size, .. } => {
                write!(out, "buffer ({}) of {element_size}", List(shape))
            }
        }
    }
}

impl Display for Region {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{} {} then {}", Braces(&self.setup), self.rule, Braces(&self.cleanup))
    }
}

impl Display for Node {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Node::Forall { indices, bounds, body, .. } => {
                write!(out, "forall {} in {bounds} do {}", List(indices), Braces(body))
            }
            Node::Mask { mask, then, otherwise, .. } => {
                write!(out, "where {mask} do {} else {}", Braces(then), Braces(otherwise))
            }
            Node::Assign(assignment) => {
                write!(out, "assign {}", assignment.value)?;
                if let Some(it) = &assignment.reallocation {
                    write!(
                        out,
                        "\nafter {} reallocate if {} {}",
                        Braces(&it.test),
                        it.is_needed,
                        Braces(&it.allocate)
                    )?;
                }
                write!(out, "\nto {}", assignment.target)?;
                match &assignment.store {
                    Store::Plain => Ok(()),
                    Store::Custom(store) => write!(out, "\nby ({}) {}", List(&store.parameters), Braces(&store.body)),
                }
            }
        }
    }
}

impl Display for Body {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let parameters: Vec<_> = self.parameters.iter().map(|parameter| parameter.value).collect();
        writeln!(out, "{}({})", self.name, List(&parameters))?;
        for (id, object) in &self.objects {
            writeln!(
                out,
                "  {id} {} {:?}{}",
                object.name,
                object.origin,
                if object.is_target { " target" } else { "" }
            )?;
        }
        Braces(&self.block).fmt(out)
    }
}

impl Display for Module {
    fn fmt(&self, out: &mut Formatter) -> Result {
        for (id, global) in &self.globals {
            writeln!(out, "{id} = {:?} {}, {} bytes", global.linkage, global.name, global.size)?;
        }
        for (id, function) in &self.functions {
            writeln!(out, "{id} = {:?} {}", function.linkage, function.name)?;
            function.body.as_ref().map_or(Ok(()), |body| writeln!(out, "{body}"))?;
        }
        Ok(())
    }
}
