//! The dummy arguments of the procedure whose argument list is being typed.

use index::{Index, Kind, Link, Node};
use lsp_types::{
    Documentation, ParameterInformation, ParameterLabel, SignatureHelp, SignatureHelpParams, SignatureInformation,
};

use crate::cursor::Cursor;
use crate::server::{Answer, Server};
use crate::{comments, typed};

/// Of a generic with more, only the first that could still fit are shown.
const MOST_FORMS: usize = 40;

/// One specific procedure, or a structure constructor.
pub struct Form<'a> {
    callee: Node<'a>,
    /// Those that the call has to give: not the passed object.
    pub dummies: Vec<Node<'a>>,
}

/// What the designator at the end of the text may call.
pub fn forms<'a>(cursor: Cursor<'a>, text: &str) -> Vec<Form<'a>> {
    let (index, name) = (cursor.index, typed::last_word(text.trim_end()).1);
    let mut forms: Vec<Form> =
        typed::meanings(cursor, text).into_iter().flat_map(|node| forms_of(index, node, &[])).collect();
    if forms.is_empty() && !text.contains('%') {
        forms.extend(
            index.externals().find(|node| node.name == name).into_iter().flat_map(|node| forms_of(index, node, &[])),
        );
    }
    forms
}

/// `way` has the names that led here. In a faulty program they may go round in a circle.
fn forms_of<'a>(index: &'a Index, node: Node<'a>, way: &[Node<'a>]) -> Vec<Form<'a>> {
    let callee = index.home(node);
    match callee.kind {
        _ if way.contains(&callee) => Vec::new(),
        Kind::Procedure if !callee.declaration.is_empty() => {
            vec![Form { callee, dummies: callee.linked(Link::Dummy).collect() }]
        }
        Kind::Type => {
            let mut components = index.members(callee);
            components.retain(|member| member.kind == Kind::Component);
            let by_type = components.chunk_by(|a, b| a.parent() == b.parent());
            vec![Form { callee, dummies: by_type.rev().flatten().copied().collect() }]
        }
        _ => {
            let targets =
                [Link::Specific, Link::Binds, Link::Interface].into_iter().flat_map(|link| callee.linked(link));
            let way = [way, &[callee]].concat();
            let mut forms: Vec<Form> = targets.flat_map(|target| forms_of(index, target, &way)).collect();
            for passed in callee.linked(Link::Passes) {
                forms.iter_mut().for_each(|form| form.dummies.retain(|dummy| dummy.name != passed.name));
            }
            forms
        }
    }
}

pub fn help(server: &mut Server, params: SignatureHelpParams) -> Answer<Option<SignatureHelp>> {
    let Some(cursor) = server.cursor(&params.text_document_position_params) else { return Ok(None) };
    let Some(statement) = typed::statement(cursor) else { return Ok(None) };
    // A subscript or a constructor inside an argument is still part of that argument.
    let mut rest = statement.as_str();
    while let Some((callee, arguments)) = typed::open_bracket(rest) {
        let mut signatures = signatures(cursor, callee, Argument::last_of(arguments));
        if !signatures.is_empty() {
            signatures.truncate(MOST_FORMS);
            let active_parameter = signatures[0].active_parameter;
            return Ok(Some(SignatureHelp { signatures, active_signature: Some(0), active_parameter }));
        }
        rest = callee;
    }
    Ok(None)
}

#[derive(Clone, Copy)]
enum Argument<'t> {
    Position(usize),
    Keyword(&'t str),
}

impl<'t> Argument<'t> {
    fn last_of(arguments: &'t str) -> Argument<'t> {
        let mut depth = 0;
        let parts = arguments.split(|character| {
            depth += i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
            character == ',' && depth == 0
        });
        let (position, last) = parts.enumerate().last().unwrap_or_default();
        let keyword = last.split_once('=').filter(|(_, value)| !value.starts_with('=')).map(|(name, _)| name.trim());
        keyword
            .filter(|name| typed::last_word(name).0.is_empty())
            .map_or(Argument::Position(position), Argument::Keyword)
    }

    fn among(self, names: &[&str]) -> Option<usize> {
        match self {
            Argument::Position(position) if names.last() == Some(&"...") => Some(position.min(names.len() - 1)),
            Argument::Position(position) => (position < names.len()).then_some(position),
            Argument::Keyword(keyword) => names.iter().position(|name| name.trim_matches(['[', ']']) == keyword),
        }
    }
}

/// The one that checking chose comes first, if the call is complete; then those that have the argument.
fn signatures(cursor: Cursor, callee: &str, argument: Argument) -> Vec<SignatureInformation> {
    let index = cursor.index;
    let mut forms = forms(cursor, callee);
    let is_called =
        |form: &Form| cursor.analysis.hits_in(cursor.line()).any(|it| it.node().identity() == form.callee.identity());
    let names = |form: &Form<'_>| form.dummies.iter().map(|it| it.name.to_string()).collect::<Vec<_>>();
    let has_argument =
        |form: &Form| argument.among(&names(form).iter().map(String::as_str).collect::<Vec<_>>()).is_some();
    forms.sort_by_cached_key(|form| (!is_called(form), !has_argument(form)));
    let described = forms.iter().take(MOST_FORMS).map(|form| {
        let dummies: Vec<Node> = form.dummies.iter().map(|&dummy| index.home(dummy)).collect();
        let label = |dummy: &Node| {
            if dummy.declaration.contains(", optional") { format!("[{}]", dummy.name) } else { dummy.name.to_string() }
        };
        let labels: Vec<String> = dummies.iter().map(label).collect();
        let mut signature =
            signature(&form.callee.name, &labels.iter().map(String::as_str).collect::<Vec<_>>(), argument);
        for (position, (parameter, dummy)) in signature.parameters.iter_mut().flatten().zip(dummies).enumerate() {
            let comment = (signature.active_parameter == Some(position as u32))
                .then(|| comments::comment(index, dummy))
                .flatten();
            let lines: Vec<String> = [dummy.declaration.clone()].into_iter().chain(comment).collect();
            parameter.documentation = Some(Documentation::String(lines.join("\n")));
        }
        SignatureInformation {
            documentation: Some(Documentation::String(form.callee.declaration.clone())),
            ..signature
        }
    });
    let name = typed::last_word(callee.trim_end()).1;
    let is_intrinsic =
        typed::meanings(cursor, callee).iter().all(|it| matches!(it.kind, Kind::Intrinsic | Kind::Generic));
    let synopses = intrinsics::lookup(name).filter(|_| is_intrinsic).map(|row| row.synopses()).unwrap_or_default();
    let intrinsic = synopses.iter().filter_map(|synopsis| {
        let dummies = synopsis.strip_suffix(')')?.split_once('(')?.1;
        Some(signature(name, &dummies.split_terminator(", ").collect::<Vec<_>>(), argument))
    });
    described.chain(intrinsic).collect()
}

fn signature(name: &str, dummies: &[&str], argument: Argument) -> SignatureInformation {
    let mut start = name.len() + 1;
    let parameter = |dummy: &&str| {
        let label = ParameterLabel::LabelOffsets([start as u32, (start + dummy.len()) as u32]);
        start += dummy.len() + ", ".len();
        ParameterInformation { label, documentation: None }
    };
    SignatureInformation {
        label: format!("{name}({})", dummies.join(", ")),
        documentation: None,
        parameters: Some(dummies.iter().map(parameter).collect()),
        active_parameter: Some(argument.among(dummies).unwrap_or(dummies.len()) as u32),
    }
}
