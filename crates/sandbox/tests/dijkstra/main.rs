//! The `dijkstra` study on 1,000 model-written and model-labelled answers. Each file answers the first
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

#[test]
#[ignore = "needs bubblewrap and the toolchains"]
fn four_answers_in_five_are_settled_and_none_wrongly() {
    let study = Definition::parse(built_in_study("dijkstra").unwrap()).unwrap();
    let (sandbox, examples) = (Sandbox::probe(), study.examples().unwrap());
    let (mut total, mut settled, mut wrong) = (0, 0, Vec::new());
    for (id, file) in ANSWERS {
        let question = study.question(id).unwrap();
        let item = match study.scripted_items(question).next() {
            Some(first) => first.unwrap(),
            None => examples.iter().find(|item| item.question == id).unwrap().clone(),
        };
        for entry in format!("\n{file}").split("\n=== ").skip(1) {
            let (label, answer) = entry.trim_end().split_once('\n').unwrap();
            let deserved = Score::from(label.parse::<i64>().unwrap());
            let verdict = item.check(answer, &study.rubrics[&question.rubric], &sandbox).unwrap();
            total += 1;
            settled += usize::from(verdict.is_certain);
            if !verdict.is_certain {
                println!("Open, in {id}: {:?}\n  {}", format!("{answer:.120}"), verdict.reason);
            } else if verdict.score != Some(deserved) {
                wrong.push(format!("{id}, which deserves {label}: {answer}\n{verdict:?}"));
            }
        }
    }
    println!("{settled} of {total} are settled.");
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    assert!(total == 1000 && settled >= 800, "{settled} of {total} are settled");
}
