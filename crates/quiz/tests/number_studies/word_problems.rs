use std::collections::BTreeSet;

use quiz::Item;

use crate::{passage, sessions, study};

#[test]
fn a_run_goes_through_every_problem_in_every_condition() {
    let study = study("word-problems");
    let all = sessions(&study, "published", 6 * 24);
    let keys = |round: &[(_, Vec<Item>)]| {
        round.iter().map(|(_, items)| items[0].pairing_key()).collect::<BTreeSet<_>>()
    };
    assert!(all.chunks(6).all(|round| keys(round).len() == 1));
    assert_eq!(keys(&all).len(), 24);
    for (_, items) in sessions(&study, "people", 50) {
        assert_eq!(items.iter().map(Item::pairing_key).collect::<BTreeSet<_>>().len(), 6);
    }
}

#[test]
fn in_words_only_the_programs_have_digits() {
    let study = study("word-problems");
    let has_digits = |text: &str| text.contains(|letter: char| letter.is_ascii_digit());
    for (form, examples, are_programs) in [("chain-words", 8, false), ("program-words", 7, true)] {
        let drawn = study.draw_whole(study.form(form).unwrap(), 0).unwrap();
        assert_eq!(drawn.worked.len(), examples);
        assert!(drawn.worked.iter().chain(&drawn.items).all(|item| !has_digits(passage(item))));
        assert!(drawn.worked.iter().all(|item| has_digits(&item.reference) == are_programs));
    }
}
