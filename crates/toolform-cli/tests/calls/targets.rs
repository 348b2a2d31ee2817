use toolform::Target;

use crate::toolform;

#[test]
fn every_target_is_listed() {
    let listing = toolform("targets", &[], "").stdout;
    let names: Vec<&str> = listing.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, Vec::from_iter(Target::ALL.iter().map(Target::name)));
}

#[test]
fn a_target_shows_its_rules_and_their_sources() {
    insta::assert_snapshot!(toolform("targets openai-chat", &[], "").stdout);
}

#[test]
fn a_target_says_which_of_its_rules_were_seen_live() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let source = "sources.trial = { title = 'A trial', date = '2027-01-02', live = true }";
    std::fs::write(&file, format!("extends = 'mistral'\n{source}")).unwrap();
    let shown =
        toolform(&format!("targets --target-file {}", file.path().display()), &[], "").stdout;
    assert!(shown.contains("The rules that cite [trial] were seen live."), "{shown}");
    assert!(shown.contains("call-ids                    nine-characters [reports]"), "{shown}");

    let listing = toolform("targets", &[], "").stdout;
    for (line, target) in listing.lines().zip(Target::ALL) {
        assert_eq!(line.contains("not seen live"), !target.dialect().was_seen_live(), "{line}");
    }
}
