//! A provider that differs from its target in one rule is found to differ in just that one.

use serde_json::json;
use toolform::Target;
use toolform::probe::{Finding, Outcome, Probe, Response};
use toolform::target::{Feature, Limit, Support};

use crate::Probing;
use crate::provider::Provider;

/// Probes over HTTP, and returns the target that was written.
#[track_caller]
fn finds(base: &str, provider: Provider, expected: &str) -> Target {
    let server = provider.serve();
    let mut probing = Probing::new(&server, &format!("--target {base} --yes"));
    let ran = probing.run();
    assert_eq!((ran.code, ran.disagreements()), (1, vec![expected]), "{}", ran.out);
    assert!(ran.out.contains(" 0 undecided"), "{}", ran.out);
    let promised = ran.err.split_once("at most ").unwrap().1.split_once(':').unwrap().0;
    assert!(server.requests().len() <= promised.parse().unwrap());
    probing.load(&format!("{base}-probed.toml"))
}

#[test]
fn chat_completions_refuses_a_keyword() {
    let base = "openai-chat-strict";
    let provider = Provider::new(base, "keywords.pattern = 'refused'");
    let target = finds(base, provider, "keywords.pattern: enforced in the target, refused here");
    assert_eq!(target.dialect().keyword("pattern"), Support::Refused);
    assert_eq!(target.dialect().fallback(), Some("openai-chat"));
}

#[test]
fn responses_takes_a_feature() {
    let base = "openai-responses-strict";
    let provider = Provider::new(base, "features.optional-property = 'enforced'");
    let expected = "features.optional-property: refused in the target, accepted here";
    let target = finds(base, provider, expected);
    assert_eq!(target.dialect().feature(Feature::OptionalProperty), Support::Ignored);
}

#[test]
fn anthropic_enforces_a_keyword_and_is_only_seen_to_accept_it() {
    let base = "anthropic-strict";
    let provider = Provider::new(base, "keywords.minimum = 'enforced'");
    let target = finds(base, provider, "keywords.minimum: refused in the target, accepted here");
    assert_eq!(target.dialect().keyword("minimum"), Support::Ignored);
}

#[test]
fn gemini_lets_the_model_break_a_keyword() {
    let provider = Provider::new("gemini", "").disobeying("\"maximum\"");
    let expected = "keywords.maximum: enforced in the target, accepted but broken here";
    assert_eq!(finds("gemini", provider, expected).dialect().keyword("maximum"), Support::Ignored);
}

#[test]
fn gemini_takes_a_feature_in_the_openapi_spelling() {
    let base = "gemini-openapi";
    let provider = Provider::new(base, "features.empty-member = 'ignored'");
    let target =
        finds(base, provider, "features.empty-member: refused in the target, accepted here");
    assert_eq!(target.dialect().feature(Feature::EmptyMember), Support::Ignored);
}

#[test]
fn an_open_object_is_tried_where_the_others_are_closed() {
    let probe = Probe::new(&Target::AnthropicStrict, "m").unwrap().only(&["features"]).unwrap();
    let provider = Provider::new("anthropic-strict", "features.open-object = 'ignored'");
    assert_eq!(disagreements(&findings(&probe, &provider)), ["features.open-object"]);
}

#[test]
fn a_limit_that_has_moved_is_measured() {
    let base = "openai-chat-strict";
    for (own, written, seen) in
        [(5, 5, "at most 5"), (13, 13, "at most 13"), (99, 20, "at least 20")]
    {
        let server = Provider::new(base, &format!("limits.depth = {own}")).serve();
        let mut probing = Probing::new(&server, &format!("-t {base} -y -o t --only limits.depth"));
        let expected = format!("limits.depth: at most 10 in the target, {seen} here");
        assert_eq!(probing.run().disagreements(), [expected]);
        let target = probing.load("t");
        let depth = target.dialect().limits().find(|(limit, _)| *limit == Limit::Depth);
        assert_eq!(depth.unwrap().1.value, written);
    }
}

#[test]
fn the_findings_on_names_make_one_rule() {
    let names = "names.tool = { characters = 'A-Za-z0-9_.', first = 'a-z_A-Z', length = 40 }";
    let server = Provider::new("anthropic", names).serve();
    let mut probing = Probing::new(&server, "-t anthropic -y -o t --only names");
    assert_eq!(probing.run().disagreements().len(), 4);
    let expected = json!({
        "characters": "A-Za-z0-9._", "first": "A-Za-z_", "length": 40, "reserved": [],
        "doubtful": false, "source": "probe", "note": null,
    });
    assert_eq!(json!(probing.load("t").dialect().tool_names()), expected);
}

#[test]
fn a_refusal_of_unknown_keys_leaves_the_keywords_as_they_were() {
    let server = Provider::new("openai-chat", "keywords.x-probe = 'refused'").serve();
    let mut probing = Probing::new(&server, "-t openai-chat -y -o t --only keywords.*");
    assert_eq!(probing.run().disagreements(), ["keywords.*: accepted in the target, refused here"]);
    let target = probing.load("t");
    assert_eq!(target.dialect().keyword("x-hint"), Support::Refused);
    assert_eq!(target.dialect().keyword("minimum"), Support::Ignored);
}

/// Probes without HTTP.
fn findings(probe: &Probe, provider: &Provider) -> Vec<Finding> {
    let send = |body: &_| {
        let (status, body) = provider.answer(body);
        Ok(Response { status, body: body.into() })
    };
    let mut run = probe.start(send).unwrap();
    while run.step().unwrap().is_some() {}
    run.findings().to_vec()
}

fn disagreements(findings: &[Finding]) -> Vec<String> {
    findings.iter().filter(|it| it.is_disagreement()).map(Finding::rule).collect()
}

#[test]
fn every_target_agrees_with_a_provider_that_keeps_its_rules() {
    let mut found = Vec::new();
    for target in Target::ALL {
        let Ok(probe) = Probe::new(target, "m") else { continue };
        let findings = findings(&probe, &Provider::new(target.name(), ""));
        assert!(findings.len() > 100, "{target}");
        found.extend(disagreements(&findings).iter().map(|rule| format!("{target} {rule}")));
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn each_sample_is_refused_for_its_own_rule_and_for_none_that_it_depends_on() {
    let open = Target::from_toml("wire = 'openai-chat'").unwrap();
    let probe = Probe::new(&open, "m").unwrap();
    let essential = ["type", "required", "items", "enum", "anyOf", "description", "*"];
    let mut missed = Vec::new();
    for rule in probe.rules() {
        let (table, key) = rule.split_once('.').unwrap();
        // The control request leaves its object open.
        if table == "names"
            || key == "open-object"
            || (table == "keywords" && essential.contains(&key))
        {
            continue;
        }
        let provider = Provider::of(&format!("wire = 'openai-chat'\n{table}.'{key}' = 'refused'"));
        let found = disagreements(&findings(&probe.clone().only(&[&rule]).unwrap(), &provider));
        if found != [rule.clone()] {
            missed.push((rule, found));
        }
    }
    assert_eq!(missed, []);
}

#[test]
fn each_rule_that_a_target_calls_enforced_can_be_seen_broken() {
    let mut unseen = std::collections::BTreeSet::new();
    for target in Target::ALL {
        let Ok(probe) = Probe::new(target, "m") else { continue };
        let provider = Provider::new(target.name(), "").disobeying("");
        let all = findings(&probe.only(&["keywords", "formats"]).unwrap(), &provider);
        let obeyed =
            |it: &&Finding| it.expected() == "enforced" && *it.outcome() == Outcome::Accepted;
        unseen.extend(all.iter().filter(obeyed).map(Finding::rule));
    }
    // No value breaks just one of these. Each format has a trial of its own.
    let structural =
        ["$defs", "definitions", "format", "nullable"].map(|it| format!("keywords.{it}"));
    assert_eq!(Vec::from_iter(unseen), structural);
}
