//! Results held against a key, choices, and figures from values. None of it needs a sandbox.

use std::collections::BTreeSet;

use quiz::checkers::NoRunner;
use quiz::{BUILT_IN_STUDIES, Definition, Item, built_in_study};

fn source(question: &str) -> String {
    format!(
        "name = 'keys'\ntitle = 'Keys'\nconsent = ''\ndefault_forms = 'all'
        levels = [{{ id = '1', name = 'One' }}]
        forms = [{{ id = 'only', set = 'all', questions = ['q'] }}]
        rubrics.plain.scale = [{{ score = 0, label = '' }}, {{ score = 1, label = '' }}]
        [[questions]]\nid = 'q'\nlevel = '1'\nrubric = 'plain'\nprompt = 'Which?'\n{question}"
    )
}

fn item(question: &str, seed: u64) -> (Definition, Item) {
    let study = Definition::parse(&source(question)).unwrap();
    let item = study.draw(&study.forms[0], seed).unwrap().remove(0);
    (study, item)
}

#[track_caller]
fn assert_scores(question: &str, cases: &[(&str, Option<i64>)]) {
    let (study, item) = item(question, 0);
    for (answer, expected) in cases {
        let verdict = item.check(answer, &study.rubrics["plain"], &NoRunner).unwrap();
        let settled = verdict.score.filter(|_| verdict.is_certain);
        assert_eq!(settled, expected.map(Into::into), "{answer}\n{verdict:?}");
    }
}

#[test]
fn a_declared_number_may_have_its_route_after_it() {
    assert_scores(
        "checker = 'key'\nresult = 'number'\nkey = 12",
        &[
            ("Answer: 12 (A→B→D)", Some(1)),
            ("Answer: 12, by A -> B -> D", Some(1)),
            ("Answer: 13 (A→D)", Some(0)),
            ("Answer: The distance to C is 12", None),
            ("Answer: 12 (x - y)", None),
        ],
    );
}

#[test]
fn a_list_or_a_table_is_settled_only_if_it_has_the_shape_of_the_key() {
    assert_scores(
        "checker = 'key'\nresult = 'list'\nkey = [3, -1, 20]",
        &[
            ("Answer: 3, -1, 20", Some(1)),
            ("Answer: [3,-1,20]", Some(1)),
            ("Answer: 3, 1, 20", Some(0)),
            ("Answer: 3 - 1 - 20", None),
            ("Answer: 3, -1, 20 or 21", None),
            ("Answer: 0:3, 1:-1, 2:20", None),
            ("Answer: 1) 3 2) -1 3) 20", None),
            ("Answer: [20, 3, -1] -> [3, -1, 20]", None),
            ("Answer: 3\nAnswer: -1\nAnswer: 20", None),
        ],
    );
    assert_scores(
        "checker = 'key'\nresult = 'list'\nkey = [0.125, 1200]",
        &[
            ("Answer: 1/8, 1200", Some(1)),
            ("Answer: 0.13, 1200", None),
            ("Answer: 0,125; 1,200", None),
        ],
    );
    assert_scores(
        "checker = 'key'\nresult = 'table'\nkey = [[23], [18, 23]]",
        &[("Answer: [23]\n[18, 23]", Some(1)), ("Answer: 23: [23]\n18: [18, 23]", None)],
    );
    assert_scores(
        "checker = 'key'\nresult = 'edges'\nkey = [['A', 'B'], ['B', 'C']]",
        &[("Answer: (B,C), (A,B)", Some(1)), ("Answer: B-A, C-B", None)],
    );
    assert_scores(
        "checker = 'key'\nresult = 'table'\nkey = [['A', 0], ['B', '∞']]",
        &[
            ("Answer: a 0\nb inf", Some(1)),
            ("Answer: 1. A: 0\n2. B: ∞", Some(1)),
            ("Answer: B, ∞; A, 0", Some(0)),
            ("Answer: 0, A; ∞, B", None),
            ("Answer: A 0\nB unreachable", None),
        ],
    );
}

#[test]
fn several_right_options_must_all_be_chosen_and_no_other() {
    assert_scores(
        "result = 'choices'\nchoices = ['O(n)', 'o(n)', 'a, b']\nkey = ['O(n)', 'a, b']",
        &[
            ("Answer: a, b; O(n)", Some(1)),
            ("Answer: o(n); a, b", Some(0)),
            ("Answer: O(n)", Some(0)),
            ("Answer: O(n); o(n); a, b", Some(0)),
            ("Answer: the first two", None),
            ("Answer: O(n)\nAnswer: a, b", None),
        ],
    );
    assert_scores(
        "result = 'choice'\nchoices = ['n', 'n log n']\nkey = 'n'",
        &[("Answer: n!", None)],
    );
}

#[test]
fn options_are_shuffled_by_the_seed_and_none_of_the_above_stays_last() {
    let question = "result = 'choice'\nchoices = ['x', 'None of the above', 'y', 'z']\nkey = 'x'";
    let orders = BTreeSet::from_iter((0..60).map(|seed| item(question, seed).1.choices));
    assert_eq!(orders.len(), 6);
    assert!(orders.iter().all(|order| order[3] == "None of the above"));
    let (_, one) = item(question, 7);
    assert_eq!(one, item(question, 7).1);
    assert!(one.text().ends_with(&one.choices.join("\n- ")), "{}", one.text());
}

#[test]
fn each_figure_has_a_text_with_all_that_it_shows() {
    for (figure, text) in [
        (
            "figure = { graph = [['s', 't', '3/4'], ['t', 't']], directed = true, vertices = ['x'] }",
            "The directed graph has the vertices x, s, t, and these edges:\n- s -> t: 3/4\n- t -> t",
        ),
        (
            "figure = { tree = [8, [3, [], 5], 10], marked = [5] }",
            "- 8\n  - left: 3\n    - right: 5 (marked)\n  - right: 10",
        ),
        (
            "parameters = 'figure = {\"array\": [5, 2], \"first\": 1, \"marked\": [2]}'",
            "positions run from 1: 5, 2 (marked)",
        ),
    ] {
        let (_, item) = item(figure, 0);
        assert!(item.text().ends_with(text), "{}", item.text());
        assert_eq!(item.text_beside_picture(), "Which?");
    }
}

#[test]
fn what_cannot_be_drawn_or_checked_is_refused_with_its_cause() {
    for (question, cause) in [
        ("figure = { graph = [['a']] }", "its two ends"),
        ("figure = { array = [1], marked = [4] }", "it marks 4"),
        ("figure = { array = [1], tree = 1 }", "just one of"),
        ("result = 'choice'\nchoices = ['a', 'b']\nkey = 'c'", "not among the `choices`"),
        ("checker = 'key'\nkey = 3", "needs a `result`"),
        ("input = 'code'\nchecker = 'tests'\nparams = { function = 'f', cases = [] }", "`cases`"),
        ("scored = false", "no level"),
    ] {
        let error = Definition::parse(&source(question)).unwrap_err().to_string();
        assert!(error.contains(cause), "{question}: {error}");
    }
}

#[test]
fn without_a_sandbox_a_new_script_is_refused_but_every_built_in_study_is_whole() {
    let scripted = source("script = 'def generate(random): return {}'");
    let error = Definition::prepare(&scripted, None, &NoRunner).unwrap_err().to_string();
    assert!(error.contains("scripts need the sandbox"), "{error}");
    for (name, source) in BUILT_IN_STUDIES {
        assert_eq!(Definition::prepare(source, None, &NoRunner).unwrap().0, *source, "{name}");
    }
    let study = Definition::parse(built_in_study("dijkstra").unwrap()).unwrap();
    let trace = study.draw(&study.forms[0], 0).unwrap().remove(1);
    let right = format!("Answer: {}", trace.written_key().unwrap());
    assert!(!trace.check(&right, &study.rubrics[&trace.rubric], &NoRunner).unwrap().is_certain);
}
