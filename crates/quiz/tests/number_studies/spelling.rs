use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quiz::numbers::{Notation, evaluate, parse, read_words, rewrite, spell, written};

#[test]
fn numbers_in_a_text_are_rewritten_and_nothing_else_is() {
    let text = "In 4th grade, 76 paid $1,200.05 (-3 each): 9 - 0.";
    assert_eq!(rewrite(text, Notation::Digits), text);
    assert_eq!(
        rewrite("1.5kg, .5 and 1 000 mp3", Notation::Words),
        "One Point Five kg, Zero Point Five and One Thousand mp3"
    );
    assert_eq!(
        rewrite(text, Notation::Words),
        "In 4th grade, Seventy Six paid $One Thousand Two Hundred Point Zero Five (Negative Three each): Nine - Zero."
    );
    assert_eq!(
        rewrite(text, Notation::Expanded),
        "In 4th grade, (7×10 + 6) paid $(1×1000 + 2×100 + 5×0.01) (-3 each): 9 - 0."
    );
}

#[test]
fn words_are_read_as_people_write_them() {
    for (words, value) in [
        ("a hundred and five", "105"),
        ("twelve hundred", "1200"),
        ("minus forty-two", "-42"),
        ("two million and one", "2000001"),
    ] {
        assert_eq!(read_words(words), parse(value));
    }
    for words in ["five six", "thousand", "one thousand two million", "twenty ten", ""] {
        assert_eq!(read_words(words), None, "{words}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn spelling_out_and_reading_back_gives_the_number(
        whole in prop_oneof![0..=1000_u64, 0..=1_000_000_000_000_u64, (0..1000_u64, 0..=9_u32).prop_map(|(digits, zeros)| digits * 10_u64.pow(zeros)), Just(1_000_000_000_000)],
        sign in "-?",
        places in "(\\.[0-9]{1,6})?",
    ) {
        let number = format!("{sign}{whole}{places}");
        let (value, words) = (parse(&number).unwrap(), spell(&number).unwrap());
        prop_assert_eq!(read_words(&words), Some(value.clone()));
        prop_assert_eq!(evaluate(&rewrite(&number, Notation::Expanded)), Some(value.clone()));
        prop_assert_eq!(parse(&written(&value)), Some(value));
        for notation in [Notation::Digits, Notation::Words, Notation::Expanded] {
            let reply = format!("The answer is {}.", rewrite(&number, notation));
            prop_assert_eq!(crate::replies::mark("number", number.as_str().into(), &reply), '2', "{}", reply);
        }
    }
}
