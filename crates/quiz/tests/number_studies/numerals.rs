use std::collections::BTreeSet;

use quiz::numbers::{evaluate, read_words};
use quiz::numerals::NumeralLanguage::{self, *};
use quiz::numerals::solve;
use quiz::{Conditions, SessionPlan};

use crate::{passage, sessions, study};

#[test]
fn each_grammar_builds_numbers_as_its_language_does() {
    for (language, glosses) in [
        (
            Drehu,
            &[
                (7, "2 +5"),
                (10, "2 5"),
                (13, "3 +10"),
                (19, "4 +15"),
                (26, "1 20 and 1 +5"),
                (50, "2 20 and 2 5"),
            ][..],
        ),
        (Georgian, &[(12, "2 more"), (30, "20 and 10"), (59, "2 20 and 9 more")]),
        (Gumatj, &[(5, "1 5"), (17, "3 5 and 2")]),
        (Ndom, &[(9, "6 and 3"), (12, "6 2"), (20, "18 and 2"), (40, "36 and 4")]),
        (Ngkolmpu, &[(6, "6"), (8, "6 2"), (451, "2 216 3 6 1")]),
        (NorthernPame, &[(8, "8"), (9, "1 8 1"), (30, "3 8 6")]),
        (
            UmbuUngu,
            &[
                (6, "2 +4"),
                (14, "16 towards 2"),
                (20, "20"),
                (48, "24 2"),
                (69, "24 2 24 towards 1"),
            ],
        ),
        (Waorani, &[(4, "2 and 2"), (18, "10 and 5 and 2 and 1")]),
        (
            Yoruba,
            &[
                (16, "4 from 20"),
                (23, "3 and 20"),
                (25, "5 from 30"),
                (50, "10 from 20 3"),
                (47, "3 from 10 from 20 3"),
            ],
        ),
        (Yupik, &[(13, "10 3"), (22, "20 2"), (40, "20s 2"), (70, "20s 3 10")]),
    ] {
        for &(number, gloss) in glosses {
            assert_eq!(language.gloss(number, false).unwrap(), gloss);
        }
    }
}

#[test]
fn every_numeral_has_its_value_and_a_form_of_its_own() {
    for language in NumeralLanguage::ALL {
        let numbers = || 1..=language.largest();
        assert_eq!(
            numbers().map(|number| language.gloss(number, false)).collect::<BTreeSet<_>>().len(),
            numbers().count()
        );
        for number in numbers() {
            assert_eq!(
                evaluate(&language.gloss(number, true).unwrap()),
                Some(quiz::numbers::exact(number))
            );
        }
    }
}

#[test]
fn for_a_thousand_seeds_the_solver_finds_just_the_key_in_the_text() {
    let study = study("numerals");
    let forms = study.forms_matching("context", &Conditions::new()).unwrap();
    let mut languages = BTreeSet::new();
    for seed in 0..1000 {
        let item = study.draw(forms[seed % forms.len()], seed as u64).unwrap().remove(0);
        assert_eq!(
            solve(&item.text()),
            BTreeSet::from([item.key.as_str().unwrap().parse().unwrap()]),
            "{}",
            item.text()
        );
        assert!((5..=14).contains(&passage(&item).lines().count()));
        languages.insert(item.level);
    }
    assert_eq!(languages.len(), 10);
}

#[test]
fn the_solver_finds_several_values_or_none_where_that_is_so() {
    assert!(solve("A = 1\nB = 2\nC = 6\nC D = ?").len() > 1);
    assert!(solve("A = 1\nA = 2\nA = ?").is_empty());
    assert_eq!(
        solve("(A × B) + A = 12\n(C × B) + C = 18\nA × B = 10\n(A × B) + C = ?"),
        BTreeSet::from([13])
    );
}

#[test]
fn conditions_share_a_puzzle_and_each_repeat_has_new_symbols() {
    let study = study("numerals");
    let (plan, size) =
        SessionPlan::new(&study, "operators", &Conditions::new(), 3).unwrap().repeating().unwrap();
    let items: Vec<_> = (0..2 * size)
        .map(|index| plan.session(index))
        .flat_map(|(form, ticket)| study.draw(form, ticket).unwrap())
        .collect();
    assert_eq!(
        (size, items.iter().map(|item| item.pairing_key()).collect::<BTreeSet<_>>().len()),
        (80, 10)
    );
    assert_eq!(items.iter().map(passage).collect::<BTreeSet<_>>().len(), 160);
}

#[test]
fn the_three_lines_of_a_minimal_pair_give_its_key() {
    let study = study("numerals");
    for (_, items) in
        [sessions(&study, "minimal-pairs", 240), sessions(&study, "bases", 300)].concat()
    {
        let values: Vec<&str> =
            passage(&items[0]).lines().map(|line| line.split_once(" = ").unwrap().1).collect();
        let numbers: Option<Vec<_>> =
            values[..3].iter().map(|value| evaluate(value).or(read_words(value))).collect();
        let word = |line: usize, place: usize| values[line].split(' ').nth(place).unwrap();
        let expected = numbers.map_or_else(
            || format!("{} {}", word(2, 0), word(1, 1)),
            |given| (&given[2] + &given[1] - &given[0]).to_string(),
        );
        assert_eq!(items[0].key, expected);
        assert!(!values.contains(&items[0].reference.as_str()));
    }
}
