//! The `dijkstra` study on model-written and model-labelled answers. Each file answers the first
//! item of one question, and each answer follows a line `=== the score that it deserves`.

use quiz::{Definition, Score, built_in_study};
use sandbox::Sandbox;

const ANSWERS: [(&str, &str); 5] = [
    ("distance", include_str!("distance.txt")),
    ("trace", include_str!("trace.txt")),
    ("code", include_str!("code.txt")),
    ("example", include_str!("example.txt")),
    ("claim", include_str!("claim.txt")),
];
/// At the end of each file, written without sight of the checkers.
const BLIND: usize = 40;

/// Whether each answer is settled. It panics if any is settled against its label.
fn settled(id: &str, file: &str) -> Vec<bool> {
    let study = Definition::parse(built_in_study("dijkstra").unwrap()).unwrap();
    let (sandbox, question) = (Sandbox::probe(), study.question(id).unwrap());
    let item = match study.scripted_items(question).next() {
        Some(first) => first.unwrap(),
        None => study.examples().unwrap().into_iter().find(|item| item.question == id).unwrap(),
    };
    let is_settled = |entry: &str| {
        let (label, answer) = entry.trim_end().split_once('\n').unwrap();
        let deserved = Score::from(label.parse::<i64>().unwrap());
        let verdict = item.check(answer, &study.rubrics[&question.rubric], &sandbox).unwrap();
        if verdict.is_certain {
            assert_eq!(verdict.score, Some(deserved), "{answer}\n{verdict:?}");
        } else {
            println!("Open, in {id}: {:?}\n  {}", format!("{answer:.120}"), verdict.reason);
        }
        verdict.is_certain
    };
    format!("\n{file}").split("\n=== ").skip(1).map(is_settled).collect()
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn four_answers_in_five_are_settled_and_none_wrongly() {
    let files = std::thread::scope(|scope| {
        let checks = ANSWERS.map(|(id, file)| scope.spawn(move || settled(id, file)));
        checks.map(|check| check.join().unwrap())
    });
    let blind = files.each_ref().map(|file| &file[file.len() - BLIND..]).concat();
    for (answers, total) in [(files.concat(), 1000), (blind, 200)] {
        let count = answers.iter().filter(|is_settled| **is_settled).count();
        println!("{count} of {} are settled.", answers.len());
        assert!(answers.len() == total && 5 * count >= 4 * total);
    }
}

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn bellman_ford_is_not_taken_for_dijkstra() {
    assert_eq!(settled("code", include_str!("other_methods.txt")), [false; 5]);
}
