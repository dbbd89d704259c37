//! Holds the README and the manual to the compiler. Commands run beside the examples and a small project.
//!
//! In a `sh` block each line has to succeed, and so has a whole `oxfort` command in the running text. In a `console`
//! block, each `$` line has to print the lines under it. The measurements are taken by benchmarks, and not here.

mod common;

use std::path::{Path, PathBuf};

use common::Folder;

/// Lines with these words install or build oxfort itself, or need the tools that `scripts/test-target` installs.
const NOT_RUN: &[&str] = &["scripts/", "cargo ", "aarch64"];

/// In the running text, these stand for what the user has to supply.
const PLACEHOLDERS: &[&str] = &["NAME", "QUERY", "FILE", "..."];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(page: impl AsRef<Path>) -> String {
    std::fs::read_to_string(root().join(page)).unwrap()
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let manual = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    manual.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([root().join("README.md")])
}

/// The text of each block of code in this language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// What stands between backquotes, outside the blocks.
fn spans(text: &str) -> impl Iterator<Item = &str> {
    text.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2))
}

/// The cells of each row of the table under a heading.
fn table<'a>(page: &'a str, heading: &str) -> Vec<Vec<&'a str>> {
    let lines = page.lines().skip_while(|line| *line != heading).skip_while(|line| !line.starts_with("| ---")).skip(1);
    let rows: Vec<_> = lines.map_while(|line| Some(line.strip_prefix("| ")?.split(" | ").collect())).collect();
    assert!(!rows.is_empty(), "there is no table under {heading}");
    rows
}

/// Not just the name of a subcommand.
fn is_whole_command(span: &str) -> bool {
    let has_operand = span.starts_with("oxfort -") || span.starts_with("oxfort ") && span.split(' ').count() > 2;
    has_operand && !PLACEHOLDERS.iter().any(|word| span.contains(word))
}

#[test]
fn every_command_works() {
    let mut count = 0;
    for path in pages().filter(|path| !path.ends_with("measurements.md")) {
        let (page, folder) = (read(path), Folder::project("atlas"));
        folder.run(&format!("cp -R '{}' .", root().join("examples").display()));
        folder.write("program.f90", "print *, 'hello'\nend\n");
        folder.write("library.f90", "subroutine hello() bind(c)\nend\n");
        let commands = blocks(&page, "sh").flat_map(str::lines).chain(spans(&page).filter(|it| is_whole_command(it)));
        for command in commands.filter(|line| !NOT_RUN.iter().any(|word| line.contains(word))) {
            folder.run(&format!("export OMP_WAIT_POLICY=passive\n{command}"));
            count += 1;
        }
        for session in blocks(&page, "console").flat_map(|block| block.split("$ ").skip(1)) {
            let (command, printed) = session.split_once('\n').unwrap();
            assert_eq!(folder.run(command), printed, "{command}");
            count += 1;
        }
    }
    assert!(count >= 12, "only {count} commands were found");
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-").replace([',', '`', '\''], "")
    };
    for path in pages() {
        let page = read(&path);
        let links = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_section = || read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == section);
            assert!(target.exists() && (section.is_empty() || has_section()), "{}: {link}", path.display());
        }
    }
}

#[test]
fn every_option_is_accepted() {
    let (page, folder) = (read("docs/options.md"), Folder::with(&[("p.f90", "      end\n")]));
    // These need a value of the user's, or are the end of another option.
    let is_partial = |option: &str| {
        option.ends_with(['=', ',', 'N', '…'])
            || option.contains("NAME")
            || "-o -x -L -l -Xlinker -D -U -I -MF -MT -MQ -file".split(' ').any(|it| it == option)
    };
    let options = table(&page, "## Options").into_iter().flat_map(|row| spans(row[1]));
    for option in options.filter(|option| option.starts_with('-') && !is_partial(option)) {
        folder.run(&format!("oxfort -fsyntax-only -cpp {option} p.f90"));
    }
}

/// The statements run on arrays whose sizes the compiler does not know.
const AROUND_ARRAY_EXAMPLES: &str = "
module examples
contains
  subroutine example(a, b, c, u, v, p, q, n, k)
    real :: a(n, n), b(n, n), c(n, n), u(n), v(n), t(n, n)
    real, pointer :: p(:), q(:)
    STATEMENTS
  end subroutine
  pure function f(m, n)
    integer, intent(in) :: m, n
    real :: f(m, n)
    f = m
  end function
end module
use examples
real, target :: a(8, 8), b(8, 8), c(8, 8), u(8), v(8)
real, pointer :: p(:), q(:)
a = reshape([(mod(i*i, 11), i = 1, 64)], [8, 8]); b = a + 1; c = 0; u = a(:, 2); v = a(:, 3)
p => u(2:); q => u(:7)
call example(a, b, c, u, v, p, q, 8, 2)
print '(*(f0.3, 1x))', a, b, c, u, v
end
";

#[test]
fn the_array_examples_need_no_temporary() {
    let (page, folder) = (read("docs/arrays.md"), Folder::with(&[]));
    for row in table(&page, "## What needs no temporary") {
        let level = spans(row[3]).next().unwrap();
        for example in spans(row[1]) {
            folder.write("p.f90", AROUND_ARRAY_EXAMPLES.replace("STATEMENTS", example));
            let printed = folder.run(&format!("oxfort run {level} --explain p.f90 2>remarks"));
            let remarks = folder.run("grep :7: remarks || true");
            assert!(!remarks.contains("[temporary]"), "{example}\n{remarks}");
            assert!(level == "-O0" || printed == folder.run("oxfort run p.f90"), "{example}");
        }
    }
}
