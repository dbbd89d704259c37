//! The shape of trees, the text of preprocessed files, and where errors are reported.

use std::path::Path;

use source::SourceMap;
use syntax::ast::*;
use syntax::{Form, Options, PreprocessMode};

fn read(path: &Path) -> Option<Vec<u8>> {
    match path.to_str()? {
        "one.inc" => Some(b"n = 1\nn = )\n".to_vec()),
        "self.inc" => Some(b"include 'self.inc'\ninclude 'self.inc'\n".to_vec()),
        "size.h" => Some(b"#define SIZE 8\n".to_vec()),
        _ => None,
    }
}

/// The statements of the first unit, and the `file:line:column` of each error.
fn parse(text: &str, options: &Options) -> (Block, Vec<String>) {
    let mut sources = SourceMap::new();
    let mut parsed = syntax::parse(Path::new("a"), text.into(), options, &read, &mut sources);
    let errors = parsed.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    let places =
        errors.map(|error| sources.location(error.span)).map(|at| format!("{}:{}:{}", at.file, at.line, at.column));
    (parsed.file.units.remove(0).body, places.collect())
}

fn body(text: &str, form: Form) -> Block {
    let (body, errors) = parse(text, &Options { form, ..Options::default() });
    assert!(errors.is_empty(), "{errors:?}");
    body
}

fn errors(text: &str) -> Vec<String> {
    parse(text, &Options { preprocess: true, ..Options::default() }).1
}

fn show(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Name(text) | ExprKind::Integer { digits: text, .. } | ExprKind::Real { text, .. } => text.to_string(),
        ExprKind::Character { bytes, .. } | ExprKind::Hollerith(bytes) => {
            format!("<{}>", String::from_utf8_lossy(bytes))
        }
        ExprKind::Unary(operator, operand) => format!("({}{})", operator.spelling(), show(operand)),
        ExprKind::Binary(operator, left, right) => format!("({}{}{})", show(left), operator.spelling(), show(right)),
        other => panic!("unexpected {other:?}"),
    }
}

fn assignments(text: &str, form: Form) -> Vec<String> {
    let show = |statement: &Stmt| match &statement.kind {
        StmtKind::Assignment(target, value) => format!("{}={}", show(target), show(value)),
        other => panic!("unexpected {other:?}"),
    };
    body(text, form).iter().map(show).collect()
}

fn preprocess(text: &str, mode: PreprocessMode) -> String {
    let output =
        syntax::preprocess(Path::new("a"), text.into(), mode, &Options::default(), &read, &mut SourceMap::new());
    assert!(output.diagnostics.is_empty(), "{:?}", output.diagnostics);
    String::from_utf8(output.text).unwrap()
}

#[test]
fn operators_group_as_the_standard_says() {
    let found = assignments("x = -a**b**c*d+e; x = .not.1.eq.2.and.p.or.q; x = a*-b*c\nend", Form::Free);
    assert_eq!(found, ["x=((-((a**(b**c))*d))+e)", "x=(((.not.(1==2)).and.p).or.q)", "x=((a*(-b))*c)"]);
}

#[test]
fn free_form_joins_lines() {
    let text = "\u{feff}X = 1.& ! one\r\n! between\r\n &5D0\r\ns = 'It''s &\n  & ! ok'\nend";
    assert_eq!(assignments(text, Form::Free), ["x=1.5e0", "s=<It's  ! ok>"]);
}

#[test]
fn fixed_form_ignores_blanks_except_in_constants() {
    let text = format!(
        "      DO 10 I = 1. 5\nC note\n\tH = 4H'! ;\n{:72}SEQ\n      S = 'A\n\t1B'\n      E N D",
        "      K = 1"
    );
    let padded = format!("s=<A{}B>", " ".repeat(60));
    assert_eq!(assignments(&text, Form::Fixed), ["do10i=1.5", "h=<'! ;>", "k=1", &padded]);
}

#[test]
fn loops_that_share_a_label_nest() {
    let body = body("      DO 10 I=1,2\n      DO 10 J=1,2\n   10 K=1\n      K=2\n      END", Form::Fixed);
    let [Stmt { kind: StmtKind::Do(_, outer), .. }, _] = &body[..] else { panic!("{body:?}") };
    let [Stmt { kind: StmtKind::Do(_, inner), .. }] = &outer[..] else { panic!("{outer:?}") };
    assert!(matches!(inner[..], [Stmt { label: Some(Label { value: 10, .. }), .. }]));
}

#[test]
fn a_label_on_end_if_follows_the_construct() {
    let body = body("if (p) then\n7 end if\nend", Form::Free);
    assert!(matches!(body[..], [_, Stmt { label: Some(Label { value: 7, .. }), kind: StmtKind::Continue, .. }]));
}

#[test]
fn one_mistake_gives_one_error() {
    assert_eq!(errors("if (a +) then\nx = 1\nelse\ny = *\nend if\nend"), ["a:1:8", "a:4:5"]);
    assert_eq!(errors("do i = 1, 2\nif (p) then\nend do\nend"), ["a:3:1"]);
    assert_eq!(errors("subroutine s\nend function\nsubroutine t\nend"), ["a:2:1"]);
    assert_eq!(errors("x = 1\ninteger i\nend"), ["a:2:1"]);
}

#[test]
fn errors_lead_back_through_includes_macros_and_markers() {
    assert_eq!(errors("include 'one.inc'\nend"), ["one.inc:2:5"]);
    assert_eq!(errors("#define LONG 100000000\nx = LONG + )\nend"), ["a:2:12"]);
    assert_eq!(errors("# 40 \"b.F90\"\nx = )\nend"), ["b.F90:40:5"]);
}

#[test]
fn unbounded_recursion_is_refused() {
    assert_eq!(errors("include 'self.inc'\nend"), ["self.inc:1:1"]);
    assert_eq!(errors("#define f(x) f(x)f(x)\ny = f(1)\nend"), ["a:2:5"]);
}

#[test]
fn the_preprocessor_is_traditional() {
    let text = "#define CAT(a,b) a/**/b\n#define STR(x) 'x'\n#define N 3\n#define TWICE(x) (x+x)\n\
                CAT(f,g) = STR(hi) // 'N' // TWICE(TWICE(N)) ! \\\nswallowed\n";
    assert_eq!(preprocess(text, PreprocessMode::Plain), "fg = 'hi' // 'N' // ((3+3)+(3+3)) ! swallowed\n");
}

#[test]
fn conditions_select_lines_and_markers_keep_count() {
    let text = "#include \"size.h\"\n#if defined(NO) && 1/NO\na\n#elif SIZE*2 == 0x10\nb __LINE__\n#else\nc\n#endif\n";
    let expected = "# 1 \"a\"\n# 1 \"size.h\"\n\n# 2 \"a\"\n\n\n\nb 5\n\n\n\n";
    assert_eq!(preprocess(text, PreprocessMode::WithLineMarkers), expected);
    assert_eq!(preprocess(text, PreprocessMode::Macros), "#define SIZE 8\n");
}

#[test]
fn line_ends_marks_and_padding_leave_the_text_as_it_was() {
    let clean = "      S = 'A\n     &B'\n      K = 1\n      END\n";
    let wide = |pair: fn(char) -> [char; 2]| clean.chars().flat_map(pair).collect::<String>();
    for saved in [
        clean.replace('\n', "\r\r\n"),
        clean.replace("      K", "\u{feff}      K"),
        format!("{clean}\0\0\0"),
        wide(|character| [character, '\0']),
        wide(|character| ['\0', character]),
    ] {
        assert_eq!(assignments(&saved, Form::Fixed), assignments(clean, Form::Fixed), "{saved:?}");
    }
}

#[test]
fn a_character_that_only_looks_like_ascii_is_named() {
    for (text, form, message) in [
        ("x = 'é' // ‘a’\nend".as_bytes(), Form::Free, "U+2018 is a typographic quote"),
        (b"x = 1 \x96 2\nend", Form::Free, "U+2013 is a typographic dash"),
        ("\u{a0}x = 1\nend".as_bytes(), Form::Free, "U+00A0 is a typographic space"),
        ("\u{a0}     x = 1\n      end".as_bytes(), Form::Fixed, "U+00A0 is a typographic space"),
        ("x = π\nend".as_bytes(), Form::Free, "U+03C0 is not ASCII"),
    ] {
        let options = Options { form, ..Options::default() };
        let parsed = syntax::parse(Path::new("a"), text.into(), &options, &read, &mut SourceMap::new());
        assert_eq!(Vec::from_iter(parsed.diagnostics.iter().map(|diagnostic| &diagnostic.message)), [message]);
    }
}
