//! Writes the compatibility tables from the dialects.

use std::collections::{BTreeMap, BTreeSet};

use toolform::Target;
use toolform::target::{Dialect, Fact, Feature, Limit, NameRule, Section, Support};

const INTRODUCTION: &str = "# Compatibility

What each target does with a schema that is sent to it unchanged. [Targets](targets.md) says whose rules
were seen live. The others come from providers' documents and SDKs and from recorded traffic.
`toolform targets T` gives the source of each, with remarks on the evidence.

| Cell | Meaning |
|---|---|
| enforced | Accepted, and the provider constrains the model by it |
| yes | Accepted, with no promise |
| *doubtful* | The evidence is thin or conflicts. toolform rewrites it, and `check --as-is` warns |
| **no** | The request fails. toolform rewrites it, and `check --as-is` fails |

Targets that agree throughout a table share a column. What may stand beside `$ref` matters only
where `$ref` itself is taken.
";

pub(crate) fn page() -> String {
    let features = |dialect: &Dialect| {
        Feature::ALL.iter().map(|feature| cell(dialect.feature(*feature))).collect()
    };
    let limits = |dialect: &Dialect| {
        let fact = |limit: &Limit| dialect.limits().find(|(own, _)| own == limit);
        Limit::ALL
            .iter()
            .map(|limit| fact(limit).map_or_else(String::new, |(_, fact)| bound(fact)))
            .collect()
    };
    [
        INTRODUCTION.to_owned(),
        names(),
        Vec::from_iter(Section::ALL.iter().copied().map(by_name)).join("\n"),
        section(
            "Features",
            Feature::ALL.iter().map(|feature| feature.meaning().to_owned()),
            features,
        ),
        section("Limits", Limit::ALL.iter().map(|limit| limit.meaning().to_owned()), limits),
        sources(),
    ]
    .join("\n")
}

fn cell(support: Support) -> String {
    match support {
        Support::Enforced => "enforced",
        Support::Ignored => "yes",
        Support::Doubtful => "*doubtful*",
        Support::Refused => "**no**",
    }
    .to_owned()
}

fn bound(fact: &Fact<usize>) -> String {
    format!("{}{}", fact.value, if fact.doubtful { " *doubtful*" } else { "" })
}

fn by_name(table: Section) -> String {
    let title = table.meaning();
    let listed = Target::ALL.iter().flat_map(|target| target.dialect().section(table));
    let names: BTreeSet<&str> = listed.map(|(name, _)| name).filter(|name| *name != "*").collect();
    let labels = names.iter().map(|name| format!("`{name}`")).chain(["any other".to_owned()]);
    section(title, labels, |dialect| {
        let facts = BTreeMap::from_iter(dialect.section(table));
        let support = |name: &&str| {
            let own = facts.get(name).or_else(|| facts.get("*"));
            let own = own.map_or(Support::Ignored, |fact| fact.value);
            // A keyword that is not taken anywhere is not taken here either.
            let general =
                dialect.keyword(if title.starts_with("Keywords") { name } else { "format" });
            cell(if general.is_accepted() { own } else { own.max(general) })
        };
        names.iter().chain(&["*"]).map(support).collect()
    })
}

fn section(
    title: &str,
    labels: impl Iterator<Item = String>,
    column: impl Fn(&Dialect) -> Vec<String>,
) -> String {
    let mut columns: Vec<(String, Vec<String>)> = Vec::new();
    for target in Target::ALL {
        let cells = column(target.dialect());
        match columns.iter_mut().find(|(_, other)| *other == cells) {
            Some((heading, _)) => *heading += &format!(", {target}"),
            None => columns.push((target.to_string(), cells)),
        }
    }
    let headings: Vec<&str> = columns.iter().map(|(heading, _)| heading.as_str()).collect();
    let mut text = format!(
        "## {title}\n\n| | {} |\n|---|{}\n",
        headings.join(" | "),
        "---|".repeat(columns.len())
    );
    for (row, label) in labels.enumerate() {
        let cells: Vec<&str> = columns.iter().map(|(_, cells)| cells[row].as_str()).collect();
        text += &format!("| {label} | {} |\n", cells.join(" | "));
    }
    text
}

fn names() -> String {
    let mut text = "## Names\n\n| Target | Tools | Properties |\n|---|---|---|\n".to_owned();
    for target in Target::ALL {
        let dialect = target.dialect();
        let [tools, properties] = [dialect.tool_names(), dialect.property_names()]
            .map(|rule| rule.map_or_else(|| "any".to_owned(), name_rule));
        text += &format!("| {target} | {tools} | {properties} |\n");
    }
    text
}

fn name_rule(rule: &NameRule) -> String {
    let parts = [
        rule.characters.as_ref().map(|class| format!("`[{class}]`")),
        rule.first.as_ref().map(|class| format!("first `[{class}]`")),
        rule.length.map(|length| format!("up to {length}")),
        (!rule.reserved.is_empty()).then(|| format!("not `{}`", rule.reserved.join("`, `"))),
        rule.doubtful.then(|| "*doubtful*".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn sources() -> String {
    let all = Target::ALL.iter().flat_map(|target| target.dialect().sources());
    let lines: BTreeSet<String> = all
        .map(|(_, source)| match &source.url {
            Some(url) => format!("- [{}]({url}), {}\n", source.title, source.date),
            None => format!("- {}, {}\n", source.title, source.date),
        })
        .collect();
    format!("## Sources\n\n{}", String::from_iter(lines))
}
