use quiz::numbers::{evaluate, expression_in, parse};
use quiz::{Conditions, SessionPlan};

use crate::{passage, sessions, study};

#[test]
fn expressions_are_evaluated_exactly_or_not_at_all() {
    for (expression, value) in [
        ("2 - -3*4", "14"),
        ("1/2/4", "1/8"),
        ("(1/3 - 1/2)*-6", "1"),
        ("( 76.0 - 25.5 )", "50.5"),
        ("-(2 × 3) ÷ 4", "-3/2"),
    ] {
        assert_eq!(evaluate(expression), parse(value), "{expression}");
    }
    for faulty in [
        "1/(2 - 2)",
        "2 +",
        "(1",
        "1 2",
        "",
        &"(".repeat(100_000),
        &["999999999999"; 500].join("*"),
    ] {
        assert_eq!(evaluate(faulty), None);
    }
}

#[test]
fn generated_questions_have_their_key_for_a_value_and_their_levels_length() {
    let study = study("arithmetic");
    for (_, items) in
        sessions(&study, "generated", 1000).into_iter().chain(sessions(&study, "loaded", 3))
    {
        let expression = expression_in(passage(&items[0])).unwrap();
        assert_eq!(evaluate(expression).unwrap().to_string(), items[0].key);
        let length = expression.replace(' ', "").len();
        assert_eq!(
            items[0].level,
            (1 + [10, 20, 30, 50].iter().filter(|&&limit| length > limit).count()).to_string()
        );
    }
}

#[test]
fn the_fixed_set_is_the_same_under_every_seed() {
    let study = study("arithmetic");
    let [first, second] = [1, 2].map(|seed| {
        let (plan, size) = SessionPlan::new(&study, "generated", &Conditions::new(), seed)
            .unwrap()
            .repeating()
            .unwrap();
        let asked = (0..size)
            .map(|index| plan.session(index))
            .map(|(form, ticket)| study.draw(form, ticket).unwrap()[0].text());
        asked.collect::<std::collections::BTreeSet<_>>()
    });
    assert!((990..=1000).contains(&first.len()));
    assert!(first == second);
}

#[test]
fn the_short_set_fits_thirty_characters_and_is_part_of_the_fixed_set() {
    let study = study("arithmetic");
    let [short, all] = ["short", "generated"].map(|set| {
        let (plan, size) =
            SessionPlan::new(&study, set, &Conditions::new(), 1).unwrap().repeating().unwrap();
        let asked = (0..size).map(|index| plan.session(index));
        let asked =
            asked.map(|(form, ticket)| passage(&study.draw(form, ticket).unwrap()[0]).to_owned());
        asked.collect::<std::collections::BTreeSet<_>>()
    });
    assert!(short.len() >= 590 && short.is_subset(&all));
    assert_eq!(short.iter().map(|question| question.replace(' ', "").len()).max(), Some(30));
}
