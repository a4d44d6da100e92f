//! The built-in study, against its published design and independent solvers.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quiz::{Conditions, Definition, Edge, Figure, GAP, Item, Mark, Network, Score, SessionPlan};
use serde_json::json;

fn source() -> &'static str {
    quiz::built_in_study("algorithms").unwrap()
}

fn study() -> Definition {
    Definition::parse(source()).unwrap()
}

fn items(set: &str, seed: u64, sessions: u64) -> Vec<Item> {
    let study = study();
    let plan = SessionPlan::new(&study, set, &Conditions::new(), seed).unwrap();
    let sessions = (0..sessions).map(|index| plan.session(index));
    sessions.flat_map(|(form, seed)| study.draw(form, seed).unwrap()).collect()
}

fn independent_max_flow(network: &Network) -> u64 {
    let mut graph = petgraph::Graph::<(), u64>::new();
    let nodes: BTreeMap<_, _> =
        ('A'..='H').map(|name| (name.to_string(), graph.add_node(()))).collect();
    for edge in &network.edges {
        graph.add_edge(nodes[&edge.from], nodes[&edge.to], edge.capacity);
    }
    petgraph::algo::ford_fulkerson(&graph, nodes[&network.source], nodes[&network.sink]).0
}

#[test]
fn the_survey_forms_have_the_published_questions_and_keys() {
    let study = study();
    for (form, keys, last_two) in [
        ("euclid-1", [3, 22], ["E4b-1", "E5b-2"]),
        ("euclid-2", [3, 73], ["E4a-1", "E5a-1"]),
        ("euclid-3", [3, 36], ["E4b-2", "E5b-1"]),
        ("flow-1", [10, 10], ["F4a-1", "F5a-1"]),
        ("flow-2", [10, 14], ["F4b-1", "F5b-1"]),
        ("flow-3", [10, 14], ["F4b-2", "F5b-2"]),
    ] {
        let items = study.draw(study.form(form).unwrap(), 1).unwrap();
        assert_eq!(json!([items[0].key, items[1].key]), json!(keys), "{form}");
        assert_eq!([&items[3].question, &items[4].question], last_two);
        assert_eq!(items, study.draw(study.form(form).unwrap(), 2).unwrap());
    }
}

#[test]
fn the_flow_forms_mask_one_two_and_three_lines() {
    let study = study();
    for (form, lines) in [("flow-1", 1), ("flow-2", 2), ("flow-3", 3)] {
        let item = &study.draw(study.form(form).unwrap(), 0).unwrap()[2];
        let missing = item.key.as_str().unwrap();
        assert_eq!(missing.lines().count(), lines);
        assert!(missing.lines().all(|line| !line.starts_with(' ')), "{missing}");
        assert!(
            item.prompt.contains(GAP) && !item.prompt.contains(missing.lines().next().unwrap())
        );
    }
}

#[test]
fn the_cut_figure_has_flow_15_and_a_dotted_cut_of_19() {
    let study = study();
    let item = study.draw(study.form("flow-3").unwrap(), 0).unwrap().remove(4);
    let Some(Figure::Network(network)) = &item.figure else { panic!("no figure") };
    assert_eq!(independent_max_flow(network), 15);
    assert_eq!(
        network.edges.iter().filter(|edge| edge.dotted).map(|edge| edge.capacity).sum::<u64>(),
        19
    );
    assert!(item.text().contains("- B -> D, capacity 7 (dotted)"));
}

#[test]
fn the_keys_at_level_4a_are_the_only_solutions() {
    fn steps(a: u64, b: u64) -> u64 {
        a.checked_rem(b).map_or(0, |remainder| 1 + steps(b, remainder))
    }
    let study = study();
    let key = |id| vec![study.question(id).unwrap().key.as_ref().unwrap().as_u64().unwrap()];
    let solve = |holds: fn(&u64) -> bool| (1..55).filter(holds).collect::<Vec<u64>>();
    assert_eq!(key("E4a-1"), solve(|&x| steps(55, x) >= 8));
    assert_eq!(key("E4a-2"), solve(|y| 13 % y == 6 && y % 6 == 1));
    assert_eq!(key("E4a-3"), solve(|y| 36 % y == 10 && y % 10 == 3));
}

#[test]
fn random_items_have_right_keys_and_cover_the_bank() {
    let items = items("random-both-tracks", 7, 200);
    for item in &items {
        match (item.checker.as_deref(), &item.figure) {
            (Some("gcd-trace"), _) => {
                let [a, b] = ["a", "b"].map(|name| item.params[name].as_u64().unwrap());
                assert!(a.max(b) <= if item.level == "1" { 30 } else { 20_000 });
                assert_eq!(item.key, (1..=a).rev().find(|d| a % d == 0 && b % d == 0).unwrap());
            }
            (_, Some(Figure::Network(network))) => {
                assert_eq!(item.key, independent_max_flow(network))
            }
            _ => assert!(!item.reference.is_empty() && !item.notes.is_empty()),
        }
    }
    let asked: BTreeSet<_> = items.iter().map(|item| item.question.as_str()).collect();
    let study = study();
    let unasked: Vec<_> =
        study.questions.iter().filter(|question| !asked.contains(question.id.as_str())).collect();
    assert_eq!((asked.len(), unasked.len(), unasked[0].id.as_str()), (30, 1, "E3"));
}

#[test]
fn a_seed_gives_the_same_items_in_every_release() {
    let drawn = items("random", 1, 2);
    assert_eq!(json!(drawn[1].params), json!({"a": 18840, "b": 4040, "steps_required": true}));
    assert_eq!(drawn, items("random", 1, 2));
    assert_ne!(drawn, items("random", 2, 2));
}

#[test]
fn sessions_are_spread_evenly_over_algorithms_and_tracks() {
    let mut counts = BTreeMap::new();
    for item in items("random", 3, 60).into_iter().filter(|item| item.level.len() == 2) {
        *counts.entry(item.question[..3].to_owned()).or_insert(0) += 1;
    }
    assert_eq!(counts.into_values().collect::<Vec<_>>(), [15; 8]);
}

#[test]
fn axes_add_up_exactly_and_marks_must_fit_the_rubric() {
    let study = study();
    let axes = |ids: &[&str]| Mark::AxesMet(ids.iter().map(|id| id.to_string()).collect());
    let explanation = &study.rubrics["explanation"];
    assert_eq!(
        explanation.score(&axes(&["correctness", "audience", "intuitiveness"])),
        Ok(Score::from(2))
    );
    assert_eq!(explanation.score(&axes(&["audience", "audience"])), "2/3".parse());
    assert!(explanation.score(&axes(&["style"])).unwrap_err().message.contains("no axis `style`"));
    let refusal = |mark| study.rubrics["code"].score(&mark).unwrap_err().message;
    assert!(refusal(Mark::Point(7.into())).starts_with("7 is not a score"));
    assert_eq!(refusal(axes(&[])), "Choose one of the scores.");
}

#[test]
fn a_file_saved_on_windows_is_the_same_study() {
    let saved = format!("\u{feff}{}", source().replace('\n', "\r\n"));
    assert_eq!(Definition::parse(&saved), Ok(study()));
}

#[test]
fn a_faulty_study_is_refused_with_the_place_and_the_cause() {
    for (right, wrong, message) in [
        ("title =", "titel =", "line 5"),
        ("**{{ a }}**", "{{ c }}", "question `E1`: prompt: undefined value at `c`"),
        ("\"E3\", \"E4b-1\"", "\"E9\", \"E4b-1\"", "form `euclid-1`: there is no question `E9`"),
        ("weight = \"2/3\"", "weight = 1", "all rubrics need the same range"),
        ("range = [1, 10000]", "range = [9, 1]", "[9, 1] is not a range"),
        ("hide = \"a - b\"", "hide = \"a + b\"", "must occur exactly once"),
        ("AB, AC, CB", "AB, A, CB", "`A` is not an edge"),
        ("n = 55", "m = 55", "the checker `gcd-most-steps` has no parameter `m`"),
        ("\"gcd-code\"", "\"guess\"", "there is no checker `guess`"),
        ("audit_share = 0.1", "audit_share = 10", "from 0 to 1"),
        ("id = \"major\"", "id = \"score\"", "already a column"),
        ("to = \"euclid\"", "to = \"sorting\"", "cannot be `sorting`"),
        ("id = \"3\"", "id = \"4\"", "clashes with the pooled level"),
        (
            "{{ algorithm }}.",
            "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
            "does too much",
        ),
    ] {
        let error = Definition::parse(&source().replacen(right, wrong, 1)).unwrap_err().to_string();
        assert!(error.contains(message), "{wrong}: {error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn max_flow_agrees_with_an_independent_solver(edges in prop::collection::vec(("[A-H]", "[A-H]", 0..16_u64), 0..30)) {
        let edges = edges.into_iter().map(|(from, to, capacity)| Edge { from, to, capacity, dotted: false });
        let network = Network { edges: edges.collect(), source: "A".into(), sink: "H".into() };
        prop_assert_eq!(network.max_flow(), independent_max_flow(&network));
    }
}
