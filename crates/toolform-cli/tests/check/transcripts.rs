//! The commands that the manual opens with print what it shows.
#![cfg(unix)]

use std::fs;
use std::process::Command;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn read(page: &str) -> String {
    fs::read_to_string(format!("{ROOT}/{page}")).unwrap()
}

/// Both streams of a shell command, run at the root of the repository.
fn printed(command: &str) -> String {
    let script = format!("toolform() {{ \"$0\" \"$@\" 2>&1; }}; {command}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_toolform")]);
    let output = shell.current_dir(ROOT).env("NO_COLOR", "1").output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_page_shows_what_its_first_command_prints() {
    for page in ["cli", "encodings", "safety", "schemas"] {
        let text = read(&format!("docs/{page}.md"));
        let (_, rest) = text.split_once("```console\n$ ").unwrap();
        let (transcript, _) = rest.split_once("```").unwrap();
        let (command, shown) = transcript.split_once('\n').unwrap();
        assert_eq!(printed(command), shown, "{page}");
    }
}

#[test]
fn the_command_in_the_readme_declares_a_strict_tool() {
    let readme = read("README.md");
    let arguments = readme.lines().find_map(|it| it.strip_prefix("cargo run -p toolform-cli -- "));
    let printed = printed(&format!("toolform {}", arguments.unwrap()));
    assert!(printed.contains(r#""strict": true"#), "{printed}");
}
