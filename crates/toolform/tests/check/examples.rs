//! The examples on the rules' pages are true.

use toolform::check::{Check, Report};
use toolform::{Rule, Severity, Target};

fn check(rule: Rule, text: &str) -> Report {
    let example = rule.explanation();
    let named = example.target.iter().map(|name| name.parse().unwrap());
    let own = example.target_file.iter().map(|text| Target::from_toml(text).unwrap());
    let mut targets: Vec<Target> = named.chain(own).collect();
    if targets.is_empty() {
        targets = Target::ALL.to_vec();
    }
    Check::new(targets).as_is(example.as_is).file(text).unwrap()
}

#[test]
fn each_bad_example_breaks_its_rule() {
    let mut silent = Rule::ALL.to_vec();
    silent.retain(|rule| {
        check(*rule, &rule.explanation().bad).findings().all(|finding| finding.note.rule != *rule)
    });
    assert_eq!(silent, []);
}

#[test]
fn each_good_example_keeps_its_rule_and_draws_no_warning() {
    for rule in Rule::ALL {
        let report = check(*rule, &rule.explanation().good);
        let mut notes = report.findings().map(|finding| &finding.note);
        let complaint = notes.find(|note| note.rule == *rule || note.severity > Severity::Info);
        assert_eq!(complaint, None, "{rule}");
    }
}

#[test]
fn a_rule_is_found_by_its_name() {
    assert!(Rule::ALL.iter().all(|rule| rule.name().parse() == Ok(*rule)));
    let error = "map-typ".parse::<Rule>().unwrap_err();
    assert_eq!(error.to_string(), r#"there is no rule "map-typ". Did you mean "map-type"?"#);
}
