//! The library's helpers for lines of text, against the standard library.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn integers_are_read_as_by_parse(
        text in "[-+]?[0-9]{0,21}|[-0-9]{0,9}[/: é\0][0-9]{0,9}|-?0+"
    ) {
        prop_assert_eq!(mr::integer::<i64>(text.as_bytes()), text.parse().ok());
        prop_assert_eq!(mr::integer::<u64>(text.as_bytes()), text.parse().ok());
        prop_assert_eq!(mr::integer::<i16>(text.as_bytes()), text.parse().ok());
    }

    #[test]
    fn fields_are_those_of_splitn(line in "([ab\0é-]{0,40},){0,4}[ab]{0,20}") {
        for separator in [b',', 0, 0xc3] {
            let model: Vec<_> = line.as_bytes().splitn(3, |byte| *byte == separator).collect();
            prop_assert_eq!(mr::fields::<3>(line.as_bytes(), separator), model.try_into().ok());
        }
    }

    #[test]
    fn words_lie_between_white_space(line in "([a!é\0\x0b\x1f]{0,20}[ \t\r\n\x0c]{0,2}){0,4}") {
        let model = line.split_ascii_whitespace().map(str::as_bytes);
        prop_assert!(mr::words(line.as_bytes()).eq(model));
    }
}

#[test]
fn integers_are_written_as_by_to_string() {
    let powers = (0..19).map(|exponent| 10_i64.pow(exponent));
    let borders = powers.flat_map(|power| [power - 1, power, power + 1, -power]);
    // Every four digits occur in every place.
    let repeated = (0..10_000).flat_map(|four| [four, four * 10_001, four * 1_0001_0001_0001]);
    for value in borders.chain(repeated).chain([i64::MIN, i64::MAX]) {
        let mut text = b"x".to_vec();
        mr::put_integer(value, &mut text);
        assert_eq!(text, format!("x{value}").as_bytes());
    }
}
