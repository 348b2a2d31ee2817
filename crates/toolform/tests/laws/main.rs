//! The laws, on generated schemas and values, for every target.
#![allow(clippy::panic, reason = "helpers fail their test")]

mod diff;
mod generated;
mod providers;
mod sample;
mod spec;

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;
use toolform::{Compiled, CompiledTool, Rule, Target, Tool, Toolset};

use crate::sample::Sampler;
use crate::spec::Document;

const CASES: u32 = 150;

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search.
fn config() -> Config {
    let set = |name: &str| std::env::var_os(name).is_some();
    let defaults = Config::default();
    Config {
        cases: if set("PROPTEST_CASES") { defaults.cases } else { CASES },
        rng_seed: if set("PROPTEST_RNG_SEED") { defaults.rng_seed } else { RngSeed::Fixed(1) },
        failure_persistence: None,
        ..defaults
    }
}

/// One schema, compiled for one target.
struct Subject<'a> {
    schema: &'a Value,
    tools: Compiled,
}

impl<'a> Subject<'a> {
    fn on_every_target(schema: &'a Value) -> impl Iterator<Item = Self> {
        let toolset = Toolset::from_tools([Tool::new("probe", "A probe.", schema.clone())]);
        let compiled =
            Target::ALL.iter().map(move |target| toolset.compile_isolated(target.clone()));
        compiled.map(move |tools| Self { schema, tools })
    }

    fn tool(&self) -> Option<&CompiledTool> {
        self.tools.tools().first()
    }

    fn ensure(&self, holds: bool, fault: impl FnOnce() -> String) -> Result<(), TestCaseError> {
        let declared = self.tool().map(|tool| tool.declaration().to_string()).unwrap_or_default();
        prop_assert!(
            holds,
            "{}: {}\nschema: {}\ndeclared: {declared}",
            self.tools.target(),
            fault(),
            self.schema
        );
        Ok(())
    }
}

/// A validator that shares none of toolform's reading of schemas.
fn referee(schema: &Value) -> jsonschema::Validator {
    jsonschema::draft202012::new(schema).unwrap_or_else(|error| panic!("{error}: {schema}"))
}

fn valid_samples(document: &Document, schema: &Value, seed: u64) -> Vec<Value> {
    let (referee, mut sampler) = (referee(schema), Sampler::new(document, seed));
    (0..12).filter_map(|_| sampler.root()).filter(|value| referee.is_valid(value)).collect()
}

/// The properties below would hold of any codec if the generators never reached its hard parts.
#[test]
fn the_generators_reach_every_encoding_with_valid_values() {
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() });
    let mut unreached = BTreeSet::from([
        Rule::OptionalProperty,
        Rule::OptionalAndNullable,
        Rule::MapType,
        Rule::ExtraProperties,
        Rule::UnlistedRequired,
        Rule::FreeFormObject,
        Rule::AnyValue,
        Rule::ImpossibleValue,
        Rule::TupleType,
        Rule::ExclusiveUnion,
        Rule::AmbiguousUnion,
        Rule::OverlappingBranches,
        Rule::NonObjectRoot,
        Rule::ComposedSchema,
        Rule::ConditionalProperty,
        Rule::UnsupportedConstraint,
        Rule::UnsupportedMember,
        Rule::RecursiveSchema,
        Rule::IllegalPropertyName,
    ]);
    for seed in 0..CASES {
        let document = spec::documents().new_tree(&mut runner).unwrap().current();
        let schema = document.schema();
        if valid_samples(&document, &schema, seed.into()).len() > 5 {
            let tools = Toolset::from_tools([Tool::new("probe", "", schema)])
                .compile(Target::GeminiOpenApi)
                .unwrap();
            let strict = Toolset::from_tools([tools.tools()[0].definition().clone()])
                .compile(Target::OpenAiChatStrict)
                .unwrap();
            for note in tools.tools().iter().chain(strict.tools()).flat_map(CompiledTool::notes) {
                unreached.remove(&note.rule);
            }
        }
    }
    assert_eq!(unreached, BTreeSet::new());
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn declarations_break_no_rule_and_lose_no_description(document in spec::documents()) {
        let schema = document.schema();
        for subject in Subject::on_every_target(&schema) {
            let Some(tool) = subject.tool() else { continue };
            let broken = providers::violations(subject.tools.target(), tool);
            subject.ensure(broken.is_empty(), || format!("{broken:?}"))?;
            let told = tool.declaration().to_string();
            let untold = document.descriptions().into_iter().find(|text| !told.contains(text));
            subject.ensure(untold.is_none(), || format!("the model is not told {untold:?}"))?;
        }
    }

    #[test]
    fn every_valid_value_has_an_encoding_that_comes_back(document in spec::documents(), seed: u64) {
        let schema = document.schema();
        let values = valid_samples(&document, &schema, seed);
        if values.is_empty() {
            return Ok(());
        }
        for subject in Subject::on_every_target(&schema) {
            subject.ensure(subject.tool().is_some(), || format!("left out: {:?}", subject.tools.left_out().next()))?;
            let Some(tool) = subject.tool() else { continue };
            let declaration = referee(&providers::as_understood(subject.tools.target(), tool));
            for value in &values {
                let wire = tool.encode(value);
                subject.ensure(wire.is_ok(), || format!("cannot encode {value}: {wire:?}"))?;
                let wire = wire?;
                subject.ensure(declaration.is_valid(&wire), || format!("the declaration refuses {wire} for {value}"))?;
                let back = subject.tools.decode("probe", &wire.to_string());
                let is_intact = back.as_ref().is_ok_and(|back| back.value == *value && back.repairs.is_empty());
                subject.ensure(is_intact, || format!("{value} went as {wire} and came back as {back:?}"))?;
            }
        }
    }

    #[test]
    fn whatever_decodes_is_valid(document in spec::documents(), seed: u64) {
        let schema = document.schema();
        let (values, author) = (valid_samples(&document, &schema, seed), referee(&schema));
        let mut sampler = Sampler::new(&document, seed);
        for subject in Subject::on_every_target(&schema) {
            let Some(tool) = subject.tool() else { continue };
            for wire in values.iter().filter_map(|value| tool.encode(value).ok()) {
                let damaged = sampler.damage(&wire);
                match subject.tools.decode_value("probe", &damaged) {
                    Ok(back) => subject.ensure(author.is_valid(&back.value), || format!("{damaged} decoded to the invalid {}", back.value))?,
                    Err(error) => subject.ensure(!error.problems().is_empty(), || format!("{damaged} got no reason: {error}"))?,
                }
            }
        }
    }

    #[test]
    fn verdicts_agree_with_the_referee(document in spec::documents(), seed: u64) {
        let schema = document.schema();
        let (ours, referee) = (toolform::Schema::new(&schema)?, referee(&schema));
        let mut sampler = Sampler::new(&document, seed);
        for _ in 0..20 {
            let Some(value) = sampler.root().map(|value| sampler.damage(&value)) else { continue };
            prop_assert_eq!(ours.validate(&value).is_ok(), referee.is_valid(&value), "{} against {}", value, schema);
        }
    }
}
