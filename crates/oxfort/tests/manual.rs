//! Runs the commands that the README and the manual show, beside the examples and a small project.
//!
//! In a `sh` block, each line that starts with `oxfort` has to succeed. In a `console` block, each `$` line has to print
//! the lines under it. Commands for other targets need their tools, and are left to `scripts/test-target`.

mod common;

use std::path::Path;

use common::Folder;

/// The text of each block of code in this language.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn every_command_in_the_manual_works() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for path in pages.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([root.join("README.md")]) {
        let (page, folder) = (std::fs::read_to_string(path).unwrap(), Folder::project("atlas"));
        folder.run(&format!("cp -R '{}' .", root.join("examples").display()));
        folder.write("program.f90", "print *, 'hello'\nend\n");
        let commands = blocks(&page, "sh").flat_map(str::lines).filter(|line| line.starts_with("oxfort"));
        for command in commands.filter(|line| !line.contains("--target")) {
            folder.run(&format!("export OMP_WAIT_POLICY=passive\n{command}"));
            count += 1;
        }
        for session in blocks(&page, "console").flat_map(|block| block.split("$ ").skip(1)) {
            let (command, printed) = session.split_once('\n').unwrap();
            assert_eq!(folder.run(command), printed, "{command}");
            count += 1;
        }
    }
    assert!(count >= 8, "only {count} commands were found");
}
