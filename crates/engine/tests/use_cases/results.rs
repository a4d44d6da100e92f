use engine::access::Caller::Operator;
use engine::access::Role;
use engine::export::TableName;
use engine::results::{self, Headcount};
use engine::studies::Change;
use engine::{demo, grading};
use serde_json::{Value, json};

use crate::lab::{Lab, STUDY, Student, table_of};

async fn take(lab: &Lab, course_level: &str, self_rating: u32, texts: &[&str]) {
    let student = Student::consenting(&lab.engine).await;
    student.introduce(course_level, self_rating).await;
    student.finish(texts).await;
}

fn rounded(row: &Value, columns: &[&str]) -> Vec<f64> {
    columns.iter().map(|column| (row[column].as_f64().unwrap() * 1000.0).round() / 1000.0).collect()
}

#[tokio::test]
async fn ten_scores_of_two_give_an_interval_with_width_and_a_difference_from_others() {
    let lab = Lab::new().await;
    for _ in 0..10 {
        take(&lab, "doctoral", 5, &["right"; 3]).await;
    }
    for first in ["right", "wrong", "wrong", ""] {
        take(&lab, "undergraduate", 5, &[first, "right", "right", "right"]).await;
    }
    let cell = lab.cell("doctoral", "1").await;
    assert_eq!(
        json!([cell["n"], cell["mean"], cell["ungraded"], cell["provisional"]]),
        json!([0, null, 10, true])
    );

    lab.grade_all(&lab.member("ta", Role::Grader).await).await;
    let cell = lab.cell("doctoral", "1").await;
    assert_eq!(rounded(&cell, &["n", "mean", "ci_low", "ci_high"]), [10.0, 2.0, 1.566, 2.0]);
    assert_eq!(cell["provisional"], false);
    // Skipped questions score 0, and a respondent counts once however many answers they gave.
    assert_eq!(
        rounded(&lab.cell("doctoral", "all").await, &["n", "mean", "skipped"]),
        [10.0, 1.2, 20.0]
    );
    assert_eq!(rounded(&lab.cell("undergraduate", "4").await, &["n", "mean"]), [4.0, 2.0]);

    let comparison = &lab.table(TableName::Comparisons).await[0];
    assert_eq!(json!([comparison["level"], comparison["population_a"]]), json!(["1", "doctoral"]));
    assert_eq!(rounded(comparison, &["difference", "p"]), [1.5, 0.011]);

    let split = table_of(&lab.engine, STUDY, TableName::Levels, &["algorithm".into()]).await;
    let halves = split.iter().filter(|row| row["population"] == "doctoral" && row["level"] == "1");
    assert_eq!(
        json!(halves.map(|row| json!([row["algorithm"], row["n"]])).collect::<Vec<_>>()),
        json!([["euclid", 5], ["flow", 5]])
    );
}

#[tokio::test]
async fn exclusions_are_counted_and_kept_and_unreached_questions_are_not_zeros() {
    let lab = Lab::new().await;
    take(&lab, "other", 3, &["wrong"; 5]).await;
    take(&lab, "other", 4, &["wrong"; 2]).await;
    let leaver = Student::consenting(&lab.engine).await;
    leaver.introduce("other", 4).await;
    leaver.answer(&["right"; 3]).await;
    Student::consenting(&lab.engine).await;
    engine::studies::set_open(&lab.engine, Operator, STUDY, false).await.unwrap();
    lab.grade_all(&lab.member("ta", Role::Grader).await).await;

    assert_eq!(
        rounded(&lab.cell("other", "all").await, &["n", "mean", "not_reached"]),
        [1.0, 2.0, 2.0]
    );
    assert_eq!(
        results::results(&lab.engine, Operator, STUDY, &[]).await.unwrap().headcounts,
        [
            Headcount {
                population: Some("other".into()),
                started: 3,
                finished: 2,
                excluded: vec![1, 1],
                analysed: 1,
                form_sets: ["survey".into()].into()
            },
            Headcount {
                population: None,
                started: 1,
                finished: 0,
                excluded: vec![0, 1],
                analysed: 0,
                form_sets: [].into()
            },
        ]
    );
    assert_eq!(
        lab.table(TableName::Answers).await.iter().filter(|row| row["excluded"] == true).count(),
        10
    );
}

#[tokio::test]
async fn the_demo_is_labelled_simulated_and_leaves_some_grading() {
    let Lab { engine, .. } = &Lab::new().await;
    assert_eq!(demo::add(engine, Operator, 22).await.unwrap(), Change::Added);
    assert_eq!(demo::add(engine, Operator, 22).await.unwrap(), Change::Unchanged);
    let respondents = table_of(engine, demo::NAME, TableName::Respondents, &[]).await;
    assert_eq!(respondents.len(), 22);
    assert!(
        respondents.iter().all(|row| row["population"].as_str().unwrap().starts_with("simulated "))
    );
    let progress = grading::progress(engine, Operator, demo::NAME).await.unwrap();
    assert_eq!(progress.iter().map(|level| level.waiting).sum::<i64>(), 16);
    assert!(table_of(engine, STUDY, TableName::Answers, &[]).await.is_empty());
}
