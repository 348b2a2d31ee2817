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
