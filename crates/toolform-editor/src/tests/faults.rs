use toolform::json_file::Exact;

use crate::rows::{Control, Conversion, Field, Kind, Setting};

fn messages(kind: Kind, settings: &[(Setting, &str)]) -> Vec<String> {
    let mut field = Field::new("", kind);
    field.settings.extend(settings.iter().map(|(setting, text)| (*setting, (*text).to_owned())));
    field.faults().into_iter().map(|fault| fault.message).collect()
}

#[test]
fn a_setting_must_be_of_its_kind() {
    assert!(messages(Kind::String, &[(Setting::Pattern, "(a")])[0].contains("never closed"));
    assert_eq!(
        messages(Kind::String, &[(Setting::MinLength, "1.5")]),
        ["write a whole number, 0 or more"]
    );
    assert_eq!(messages(Kind::Number, &[(Setting::MultipleOf, "0")]), ["write a number above 0"]);
    assert_eq!(messages(Kind::Number, &[(Setting::Minimum, "1,5")]).len(), 1);
    assert_eq!(messages(Kind::Boolean, &[(Setting::Pattern, "(a")]), [""; 0]);
}

#[test]
fn bounds_must_leave_room() {
    let range =
        |lower, low, high| messages(Kind::Number, &[(lower, low), (Setting::Maximum, high)]).len();
    assert_eq!(range(Setting::Minimum, "2", "2.0"), 0);
    assert_eq!(range(Setting::ExclusiveMinimum, "2", "2.0"), 1);
    assert_eq!(range(Setting::Minimum, "9007199254740993", "9007199254740992"), 1);
}

#[test]
fn names_and_allowed_values_are_checked_at_their_rows() {
    let mut count = Field::new("a", Kind::Number);
    (count.whole, count.allowed) = (true, vec!["1".into(), "1.5".into()]);
    let mut root = Field::new("", Kind::Object);
    root.properties = vec![Field::new("a", Kind::String), count, Field::new("", Kind::String)];
    let found: Vec<_> = root.faults().into_iter().map(|fault| (fault.row, fault.control)).collect();
    assert_eq!(
        found,
        [(vec![1], Control::Name), (vec![1], Control::Allowed), (vec![2], Control::Name)]
    );
}

fn number(whole: bool, settings: &[(Setting, &str)], allowed: &[&str]) -> Vec<String> {
    let mut field = Field::new("", Kind::Number);
    field.settings.extend(settings.iter().map(|(setting, text)| (*setting, (*text).to_owned())));
    (field.whole, field.allowed) = (whole, allowed.iter().map(|text| (*text).to_owned()).collect());
    field.faults().into_iter().map(|fault| fault.message).collect()
}

#[test]
fn a_number_is_read_as_people_type_it() {
    for (typed, json) in
        [(".01", "0.01"), ("-.50", "-0.50"), ("+5", "5"), ("5.", "5"), ("007", "7")]
    {
        let mut field = Field::new("", Kind::Number);
        field.settings.insert(Setting::Minimum, typed.to_owned());
        assert_eq!(field.faults(), []);
        assert!(field.to_json().contains(&format!("\"minimum\": {json}\n")), "{typed}");
    }
    for typed in [".", "-", "e5", "--1", "1.2.3", "0x10"] {
        assert_eq!(number(false, &[(Setting::Minimum, typed)], &[]).len(), 1, "{typed}");
    }
}

#[test]
fn a_range_must_hold_a_value() {
    use Setting::{ExclusiveMaximum, ExclusiveMinimum, Maximum, Minimum, MultipleOf};
    let open = [(ExclusiveMinimum, "1"), (ExclusiveMaximum, "2")];
    assert!(number(true, &open, &[])[0].starts_with("no whole number lies between"));
    assert_eq!(number(false, &open, &[]), [""; 0]);
    for (whole, low, high, step, fits) in [
        (false, "0.3", "0.3", "0.1", true),
        (false, "11", "14", "5", false),
        (false, "-14", "-10", "5", true),
        (true, "1", "2.9", "0.3", false),
        (true, "1", "3", "0.3", true),
        (true, "-1e300", "1e300", "7", true),
    ] {
        let found = number(whole, &[(Minimum, low), (Maximum, high), (MultipleOf, step)], &[]);
        assert_eq!(found.is_empty(), fits, "{low} to {high} by {step}");
    }
}

#[test]
fn allowed_values_and_defaults_must_fit_the_other_settings() {
    assert!(
        number(false, &[(Setting::Maximum, "5")], &["1", "7"])[0].starts_with("\"7\" does not fit")
    );
    assert!(number(false, &[], &["1", "1.0"])[0].contains("the same number"));
    assert!(number(false, &[(Setting::Default, "3")], &["1"])[0].contains("default does not fit"));
    assert!(number(false, &[(Setting::Default, "null")], &[])[0].contains("Allow null"));

    let mut flags = Field::new("", Kind::Array);
    (flags.unique, flags.item) = (true, Some(Field::new("", Kind::Boolean).into()));
    flags.settings.insert(Setting::MinItems, "3".to_owned());
    assert_eq!(flags.faults()[0].control, Control::Setting(Setting::MinItems));
}

#[test]
fn a_pasted_regex_and_a_blank_name_are_refused() {
    let regex = |text| messages(Kind::String, &[(Setting::Pattern, text)]);
    assert!(regex("/^a$/i")[0].contains("as `^a$`. It takes no flags"));
    assert_eq!(regex("/a/").len(), 1);
    assert_eq!([regex("\\/a/"), regex("/usr/bin"), regex("/")].concat(), [""; 0]);
    assert_eq!(Field::new(" ", Kind::String).faults()[0].control, Control::Name);
}

#[test]
fn a_contradiction_that_the_file_came_with_stops_no_other_edit() {
    let schema =
        Exact::read(r#"{"type": "integer", "enum": [1, 9], "maximum": 5, "default": "1"}"#);
    let mut root = Conversion::lossless(&schema).unwrap();
    root.description = "Changed".to_owned();
    assert_eq!(root.faults(), []);
    root.allowed.insert(0, "8".to_owned());
    assert_eq!(root.faults()[0].control, Control::Allowed);
}
