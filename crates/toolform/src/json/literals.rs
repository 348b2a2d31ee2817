//! Fractions that are too fine for a double, and so are read as whole numbers.

use std::sync::LazyLock;

use regex::Regex;

use super::Number;

/// The whole numbers that fractions in `text` are read as, such as 1 for `1.00000000000000000001`.
/// Strings are searched too, since they may hold JSON text or a quoted number.
pub(crate) fn rounded_fractions(text: &str) -> impl Iterator<Item = i64> {
    static FLOAT: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"-?[0-9]+(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?|[eE]-[0-9]+)").ok());

    let literals = FLOAT.iter().flat_map(move |float| float.find_iter(text));
    let fractions = literals.map(|literal| literal.as_str()).filter(|literal| is_fraction(literal));
    let doubles = fractions.filter_map(|literal| literal.parse::<f64>().ok());
    doubles.filter(|double| Number::Float(*double).is_whole()).map(|double| double as i64)
}

fn is_fraction(literal: &str) -> bool {
    let (mantissa, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
    let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.bytes().filter(u8::is_ascii_digit).chain(decimals.bytes()).rev();
    digits.position(|digit| digit != b'0').is_some_and(|zeros| {
        exponent
            .parse()
            .is_ok_and(|exponent: f64| exponent + (zeros as f64) < decimals.len() as f64)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fraction_that_a_double_loses_counts() {
        let exact = "[5.0, -0.0, 0.0e-9, 1.5, 1.5e1, 1500e-2, 3.00000000000000000000, 7]";
        assert_eq!(rounded_fractions(exact).count(), 0);
        let lost = r#"[1.0000000000000000001, "-4503599627370497.5", 1e-400]"#;
        assert_eq!(Vec::from_iter(rounded_fractions(lost)), [1, -4_503_599_627_370_498, 0]);
    }
}
