//! Input and output statements, as the calls that [`abi::io`] describes.

mod items;
mod namelist;

use abi::entry::Entry;
use abi::io::{self as calls, Specifier, Style, flag};
use hir::{Format, Io, Unit, Verb};
use ir::array::Purpose;
use ir::{Argument, Expr, Place, Stmt};

use crate::Lowerer;
use crate::emit::{int, read_only};
use crate::view::View;

/// What the I/O statements of one function share. None of them runs within another.
#[derive(Default)]
pub struct State {
    statement: Option<Place>,
    /// Holds a copy of a scalar output item.
    scratch: Option<Place>,
}

/// An argument that the runtime goes on using until the statement ends.
fn retained(argument: Argument) -> Argument {
    Argument { may_escape: true, ..argument }
}

fn code(specifier: Specifier) -> Argument {
    Argument::new(int(specifier as i128))
}

fn status_variable(io: &Io) -> Option<&hir::Expr> {
    io.specifiers.iter().find(|(keyword, _)| keyword == "iostat").map(|(_, variable)| variable)
}

/// The conditions that do not end the program.
fn handled(io: &Io) -> i32 {
    let labels = [
        (io.on_error, flag::HANDLES_ERROR),
        (io.on_end, flag::HANDLES_END_OF_FILE),
        (io.on_end_of_record, flag::HANDLES_END_OF_RECORD),
    ];
    labels.iter().filter(|(label, _)| label.is_some() || status_variable(io).is_some()).map(|(_, flag)| flag).sum()
}

/// Whether the statement defines the specifier's variable, once its work is done.
fn is_received(verb: Verb, specifier: Specifier) -> bool {
    match specifier {
        Specifier::File | Specifier::Iomsg => false,
        Specifier::Id => matches!(verb, Verb::Read | Verb::Write),
        Specifier::Newunit | Specifier::Size => true,
        _ => verb == Verb::Inquire,
    }
}

impl<'a> Lowerer<'a> {
    pub fn io_statement(&mut self, io: &'a Io) {
        self.begin_io(io);
        let received: Vec<_> =
            io.specifiers.iter().filter_map(|(keyword, value)| self.give_specifier(io.verb, keyword, value)).collect();
        match io.verb {
            Verb::Read => self.start_transfer(io, calls::READ),
            Verb::Write => self.start_transfer(io, calls::WRITE),
            Verb::Inquire if received.iter().any(|(specifier, _)| *specifier == Specifier::Iolength) => {}
            Verb::Inquire => _ = self.io_call(calls::INQUIRE, []),
            Verb::Open => _ = self.io_call(calls::OPEN, []),
            Verb::Close => _ = self.io_call(calls::CLOSE, []),
            Verb::Backspace => _ = self.io_call(calls::BACKSPACE, []),
            Verb::Endfile => _ = self.io_call(calls::ENDFILE, []),
            Verb::Rewind => _ = self.io_call(calls::REWIND, []),
            Verb::Flush => _ = self.io_call(calls::FLUSH, []),
            Verb::Wait => _ = self.io_call(calls::WAIT, []),
        }
        self.io_list(io);
        for (specifier, variable) in received {
            let variable = self.view(variable);
            self.io_call(
                calls::GET,
                [code(specifier), Argument::new(variable.address()), Argument::new(variable.bytes())],
            );
        }
        let status = self.io_call(calls::END, []);
        self.act_on_status(io, status);
    }

    fn io_call(&mut self, entry: Entry, arguments: impl IntoIterator<Item = Argument>) -> Expr {
        let statement = match self.function.io.statement.clone() {
            Some(statement) => statement,
            None => self.slot(calls::STATEMENT_SIZE, calls::STATEMENT_ALIGNMENT),
        };
        self.function.io.statement = Some(statement.clone());
        self.runtime_with(entry, [Argument::new(statement.address())].into_iter().chain(arguments).collect())
    }

    fn begin_io(&mut self, io: &'a Io) {
        let unit = match (&io.unit, io.verb) {
            (Unit::External(number), _) => self.saturated_index(number),
            (Unit::Default, Verb::Read) => Expr::index(calls::DEFAULT_INPUT),
            (Unit::Default, Verb::Write) => Expr::index(calls::DEFAULT_OUTPUT),
            (Unit::Default | Unit::Internal(_), _) => Expr::index(calls::INTERNAL_UNIT),
        };
        let [file, line] = self.location();
        let file = retained(read_only(file));
        self.io_call(calls::BEGIN, [file].into_iter().chain([line, int(handled(io).into()), unit].map(Argument::new)));
        if let Unit::Internal(variable) = &io.unit {
            let variable = self.strided_view(variable);
            if io.verb == Verb::Write {
                self.mark_set(&variable);
            }
            let descriptor = self.descriptor_argument(&variable);
            self.io_call(calls::SET_INTERNAL_UNIT, [retained(descriptor)]);
        }
    }

    /// Passes the specifier's value. Returns it instead if it is a variable for the statement to define.
    fn give_specifier(
        &mut self,
        verb: Verb,
        keyword: &str,
        value: &'a hir::Expr,
    ) -> Option<(Specifier, &'a hir::Expr)> {
        let specifier = match (keyword, Specifier::named(keyword)) {
            (_, Some(specifier)) => specifier,
            ("iostat", _) => return None,
            ("shared" | "noshared", _) => {
                let share = self.text_view(if keyword == "shared" { b"DENYNONE" } else { b"DENYRW" });
                self.set_text(Specifier::Share, &share);
                return None;
            }
            _ => {
                self.not_implemented(&format!("the {}= specifier", keyword.to_ascii_uppercase()));
                return None;
            }
        };
        if matches!(specifier, Specifier::Newunit | Specifier::Readonly) {
            self.io_call(calls::SET_INTEGER, [code(specifier), Argument::new(Expr::ZERO)]);
        }
        if is_received(verb, specifier) {
            return Some((specifier, value));
        }
        if value.ty.is_character() {
            let text = self.view(value);
            self.set_text(specifier, &text);
        } else if specifier != Specifier::Readonly {
            let value = self.saturated_index(value);
            self.io_call(calls::SET_INTEGER, [code(specifier), Argument::new(value)]);
        }
        None
    }

    fn set_text(&mut self, specifier: Specifier, text: &View<'a>) {
        let address = Argument { may_be_written: specifier == Specifier::Iomsg, ..Argument::new(text.address()) };
        self.io_call(calls::SET_TEXT, [code(specifier), retained(address), Argument::new(text.bytes())]);
    }

    fn start_transfer(&mut self, io: &'a Io, entry: Entry) {
        let whole = |text: View| [text.address(), text.bytes()];
        let (style, [text, length]) = match &io.format {
            Format::None => (Style::Unformatted, [Expr::NULL, Expr::ZERO]),
            Format::List => (Style::List, [Expr::NULL, Expr::ZERO]),
            Format::Text(text) if text.rank() == 0 => (Style::Formatted, whole(self.view(text))),
            Format::Text(text) => {
                let text = self.array(text);
                (Style::Formatted, whole(self.contiguous(text, Purpose::Argument)))
            }
            Format::Assigned(variable, formats) => (Style::Formatted, self.assigned_format(variable, formats)),
            Format::Namelist(group, _) => (Style::Namelist, whole(self.text_view(group.as_bytes()))),
        };
        self.io_call(entry, [Argument::new(int(style as i128)), read_only(text), Argument::new(length)]);
        if let Format::Namelist(_, members) = &io.format {
            self.namelist_group(io, members);
        }
    }

    /// The address and the length of the FORMAT statement whose label the variable holds.
    fn assigned_format(&mut self, variable: &'a hir::Expr, formats: &[(u32, std::sync::Arc<[u8]>)]) -> [Expr; 2] {
        let label = self.held_index(variable);
        let (mut address, mut length) = (Expr::NULL, Expr::ZERO);
        for (number, text) in formats {
            let (is_it, text) = (label.clone().equals(Expr::index((*number).into())), self.text_view(text));
            address = self.hold(is_it.clone().select(text.address(), address));
            length = self.hold(is_it.select(text.bytes(), length));
        }
        let message = "Assigned label is not a format label: the variable holds {}";
        self.fatal_if(length.clone().equals(Expr::ZERO), message, &[label]);
        [address, length]
    }

    fn io_list(&mut self, io: &'a Io) {
        // Later items and loops may depend on values that a failed READ has not defined.
        let stops_early = io.verb == Verb::Read && handled(io) != 0 && !io.items.is_empty();
        let exit = stops_early.then(|| (self.new_label(), self.function.scopes.len()));
        self.io_items(items::List { io, exit }, &io.items);
        if let Some((label, _)) = exit {
            self.emit(Stmt::Label(label));
        }
    }

    fn act_on_status(&mut self, io: &'a Io, status: Expr) {
        if let Some(variable) = status_variable(io) {
            let variable = self.view(variable);
            self.store(variable.place, status.clone());
        }
        // Output that does not fit is an error, though it has the IOSTAT value of an end of record or of file.
        let is_error = if io.verb == Verb::Read { int(0).less(status.clone()) } else { status.clone().differs(int(0)) };
        let branches = [
            (io.on_end, status.clone().equals(int(calls::END_OF_FILE.into()))),
            (io.on_end_of_record, status.equals(int(calls::END_OF_RECORD.into()))),
            (io.on_error, is_error),
        ];
        for (label, condition) in branches {
            if let Some(label) = label {
                self.when(condition, |this| this.jump(label));
            }
        }
    }
}
