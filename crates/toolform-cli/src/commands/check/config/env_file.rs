//! A server's `envFile`. The dotenv crates would expand a `$` in a password, and clients do not.

use toolform::json_file::strip_bom;

/// Each `NAME=value`. Any other line is skipped.
pub(super) fn parse(text: &str) -> Vec<(String, String)> {
    let text = strip_bom(text).replace("\r\n", "\n");
    let (mut variables, mut rest) = (Vec::new(), text.as_str());
    while !rest.is_empty() {
        let start = rest;
        let line;
        (line, rest) = split_line(start);
        let Some((name, value)) = line.split_once('=') else { continue };
        // A quoted value may go on for more lines.
        let onward = start[name.len() + 1..].trim_start_matches([' ', '\t']);
        let name = name.trim().trim_start_matches("export ").trim_start();
        if name.is_empty() || name.contains(['#', ' ']) {
            continue;
        }
        let value = match quoted(onward) {
            Some((value, after)) => {
                rest = split_line(after).1;
                value
            }
            None => value.split('#').next().unwrap_or_default().trim().to_owned(),
        };
        variables.push((name.to_owned(), value));
    }
    variables
}

fn split_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

/// The value in the quotes that `text` opens with, and what follows them.
fn quoted(text: &str) -> Option<(String, &str)> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\'' | '`'))?;
    let (value, after) = text[1..].split_once(quote)?;
    Some((if quote == '"' { value.replace("\\n", "\n") } else { value.to_owned() }, after))
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_are_read_as_dotenv_files_have_them() {
        let text = "\u{feff}# A=0\r\nexport A = two words # why\r\nB='pa$s#'\nnot one\nC=\"1\\n2\nD=3\" # \nE=\nF=a=b";
        let read = super::parse(text).into_iter().map(|(name, value)| format!("{name}:{value}"));
        assert_eq!(Vec::from_iter(read), ["A:two words", "B:pa$s#", "C:1\n2\nD=3", "E:", "F:a=b"]);
    }
}
