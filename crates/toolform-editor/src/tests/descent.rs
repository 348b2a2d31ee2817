//! Each row and tool keeps its own bytes and comments, wherever it goes and whatever it is called.

use toolform::{Part, Rule};

use super::{changing, rows, text};
use crate::file::{Edit, EditedFile, Form, NotePlace, SchemaDraft, ToolDraft};
use crate::rows::{Field, Kind};

const OLD: &str = "    \"old\": {\"type\": \"string\"}, // going\n";
const KEY: &str = "    \"key\": {\"type\": \"string\"}, // staying\n";
const NOTE: &str = "    // Above\n    \"note\": {\n      \"type\": \"string\", // inside\n      \
    \"title\": \"caf\\u00e9\"\n    }, // beside\n";
const LID: &str = "      \"lid\": {\"type\": \"boolean\"}, // shut\n";

fn file(properties: &[&str]) -> String {
    let start =
        "[{\"name\": \"t\", \"input_schema\": {\n  \"type\": \"object\",\n  \"properties\": {\n";
    [start, &properties.concat(), "  }\n}}]"].concat()
}

fn crate_of(inside: &str) -> String {
    format!("    \"crate\": {{\"type\": \"object\", \"properties\": {{\n{inside}    }}}},\n")
}

fn save(file: &str, change: impl FnOnce(&mut Vec<Field>)) -> String {
    let file = EditedFile::open(file).unwrap();
    file.save(&changing(&file, 0, |tool| change(rows(tool))), Form::Own).unwrap()
}

fn move_in(rows: &mut Vec<Field>) {
    let row = rows.remove(0);
    rows[0].properties.push(row);
}

#[test]
fn a_row_moves_between_objects_with_its_bytes() {
    let indented = String::from_iter(NOTE.lines().map(|line| format!("  {line}\n")));
    let outside = file(&[NOTE, &crate_of(LID)]);
    let inside = file(&[&crate_of(&[LID, &indented].concat())]);
    for line_end in ["\n", "\r\n"] {
        let [outside, inside] = [&outside, &inside].map(|it| it.replace('\n', line_end));
        assert_eq!(save(&outside, move_in), inside);
        let moved_out = save(&inside, |rows| {
            let row = rows[0].properties.remove(1);
            rows.insert(0, row);
        });
        assert_eq!(moved_out, outside);
    }
}

#[test]
fn a_row_keeps_its_comments_in_an_empty_or_new_object_and_through_a_conversion() {
    let before = file(&[NOTE, "    \"crate\": {\"type\": \"object\", \"properties\": {}}\n"]);
    let opened = EditedFile::open(&before).unwrap();
    let edits = changing(&opened, 0, |tool| move_in(rows(tool)));
    let Edit::Changed(moved) = &edits[0] else { panic!() };
    let SchemaDraft::Manual { root } = &moved.input else { panic!() };
    let typed = changing(&opened, 0, |tool| tool.input = text(root.to_json()));
    let into_new = save(&before, |rows| {
        rows[1] = Field::new("bag", Kind::Object);
        move_in(rows);
    });
    let saves = [(&edits, Form::Own), (&edits, Form::Mcp), (&typed, Form::OwnWithoutModes)];
    let saves = saves.map(|(edits, form)| opened.save(edits, form).unwrap());
    for saved in saves.into_iter().chain([into_new]) {
        let lines = Vec::from_iter(saved.lines().map(str::trim)).join("\n");
        let note = "// Above\n\"note\": {\n\"type\": \"string\", // inside\n\"title\": \"caf\\u00e9\"\n} // beside\n";
        assert!(lines.contains(note) && saved.matches("//").count() == 3, "{saved}");
        let mut tool = EditedFile::open(&saved).unwrap().tools().next().unwrap().clone();
        assert_eq!(rows(&mut tool)[0].properties[0].name, "note");
    }
}

#[test]
fn comments_stay_with_rows_and_not_with_names_or_places() {
    let before = file(&[OLD, KEY]);
    for name in ["old", "other"] {
        let saved = save(&before, |rows| {
            rows.remove(0);
            rows[0].name = name.into();
        });
        assert_eq!(saved, file(&[&KEY.replace("key", name)]));
    }
    let swapped = save(&before, |rows| (rows[0].name, rows[1].name) = ("key".into(), "old".into()));
    assert_eq!(swapped, file(&[&OLD.replace("old", "key"), &KEY.replace("key", "old")]));
    let replaced = save(&before, |rows| rows[1] = Field::new("new", Kind::String));
    assert!(replaced.contains(OLD) && !replaced.contains("staying"), "{replaced}");
}

#[test]
fn a_fix_does_not_forget_where_rows_came_from() {
    let opened = EditedFile::open(&file(&[OLD, KEY])).unwrap();
    let edits = changing(&opened, 0, |tool| {
        rows(tool).remove(0);
        rows(tool)[0].name = "old".into();
    });
    let note = NotePlace { rule: Rule::OpenObject, part: Part::Input, pointer: String::new() };
    let fixed = Edit::Changed(opened.fix(&edits, 0, &[note]).unwrap().into());
    let saved = opened.save(&[fixed], Form::Own).unwrap();
    assert!(saved.contains(&KEY.replace("key", "old")) && saved.contains("false"), "{saved}");
}

#[test]
fn comments_stay_with_tools_that_swap_names() {
    for file in [
        "[\n  {\"name\": \"a\"}, // first\n  {\"name\": \"b\"} // second\n]",
        "{\"name\": \"a\"} // first\n{\"name\": \"b\"} // second\n",
    ] {
        let opened = EditedFile::open(file).unwrap();
        let renamed = |(tool, name): (&ToolDraft, &str)| {
            Edit::Changed(ToolDraft { name: name.into(), ..tool.clone() }.into())
        };
        let edits = Vec::from_iter(opened.tools().zip(["b", "a"]).map(renamed));
        let expected = file.replace("\"a\"", "_").replace("\"b\"", "\"a\"").replace('_', "\"b\"");
        assert_eq!(opened.save(&edits, Form::Own).unwrap(), expected);
    }
}
