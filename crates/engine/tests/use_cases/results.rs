use engine::export::{Format, TableName};
use engine::model::Caller::Operator;
use engine::model::{AttemptId, Role};
use engine::results::{self, Headcount};
use engine::studies::Change;
use engine::{attempts, demo};
use serde_json::{Value, json};

use crate::lab::{Lab, STUDY, Student, assert_refused, file_of, progress_of, table_of, view};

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
    assert_eq!(rounded(&cell, &["n", "mean", "ci_low", "ci_high"]), [10.0, 2.0, 1.482, 2.0]);
    assert_eq!(cell["provisional"], false);
    // Skipped questions score 0, and a respondent counts once however many answers they gave.
    assert_eq!(
        rounded(&lab.cell("doctoral", "all").await, &["n", "mean", "skipped"]),
        [10.0, 1.2, 20.0]
    );
    assert_eq!(rounded(&lab.cell("undergraduate", "4").await, &["n", "mean"]), [4.0, 2.0]);

    let comparisons = lab.table(TableName::Comparisons).await;
    assert_eq!(
        json!([comparisons[0]["family"], comparisons[0]["population_a"]]),
        json!(["H1", "graduates"])
    );
    let comparison = &comparisons[2];
    assert_eq!(json!([comparison["level"], comparison["population_a"]]), json!(["1", "doctoral"]));
    assert_eq!(rounded(comparison, &["difference", "p"]), [1.5, 0.006]);

    let split = table_of(&lab.engine, STUDY, TableName::Levels, "by=algorithm").await;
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
    engine::studies::set_open(&lab.permit().await, false).await.unwrap();
    lab.grade_all(&lab.member("ta", Role::Grader).await).await;

    assert_eq!(
        rounded(&lab.cell("other", "all").await, &["n", "mean", "not_reached"]),
        [1.0, 2.0, 2.0]
    );
    let results = results::results(&lab.permit().await, Default::default()).await.unwrap();
    // Whether these people were too fast depends on the machine.
    let Headcount { flagged, counted_with_flags, .. } = results.headcounts[0];
    assert_eq!(
        results.headcounts,
        [
            Headcount {
                population: Some("other".into()),
                consented: 3,
                started: 3,
                finished: 2,
                excluded_by_hand: vec![],
                excluded: vec![1, 1],
                analysed: 1,
                form_sets: ["survey".into()].into(),
                flagged,
                counted_with_flags,
                with_signals: 0
            },
            Headcount {
                population: None,
                consented: 1,
                started: 0,
                finished: 0,
                excluded_by_hand: vec![],
                excluded: vec![0, 1],
                analysed: 0,
                ..Headcount::default()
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
    let respondents = table_of(engine, demo::NAME, TableName::Respondents, "").await;
    assert_eq!(respondents.len(), 22);
    assert!(
        respondents.iter().all(|row| row["population"].as_str().unwrap().starts_with("simulated "))
    );
    let progress = progress_of(engine, demo::NAME).await;
    assert_eq!(progress.iter().map(|level| level.waiting).sum::<i64>(), 16);
    assert!(table_of(engine, STUDY, TableName::Answers, "").await.is_empty());
}

#[tokio::test]
async fn a_view_filters_groups_and_counts_as_it_says_and_refuses_what_it_does_not_know() {
    let lab = Lab::new().await;
    take(&lab, "doctoral", 5, &["right", "right", "right"]).await;
    take(&lab, "master's", 5, &["right", "wrong", "wrong", "wrong", "wrong"]).await;
    take(&lab, "undergraduate", 3, &["right"; 5]).await;
    lab.grade_all(&lab.member("ta", Role::Grader).await).await;
    let overall = async |query| {
        let rows = table_of(&lab.engine, STUDY, TableName::Levels, query)
            .await
            .into_iter()
            .filter(|row| row["level"] == "all");
        rows.map(|row| {
            format!("{} {} {}", row["population"].as_str().unwrap(), row["n"], row["mean"])
        })
        .collect::<Vec<_>>()
        .join(", ")
    };
    for (query, expected) in [
        ("", "doctoral 1 1.2, master's 1 0.4"),
        ("group=graduates", "graduates 2 0.8"),
        ("where=course_level=doctoral&skipped=left-out", "doctoral 1 2.0"),
        ("group=all people&with_excluded=true&by=study_version", "all people 3 1.2"),
    ] {
        assert_eq!(overall(query).await, expected, "{query}");
    }
    for (query, reason) in [
        ("where=algorithm=euklid", "It has: euclid, flow"),
        ("where=major=physics", "no major `physics`, nor any other yet"),
        ("by=age", "named age"),
        ("group=graduates&group=all people", "two of these"),
    ] {
        for table in [TableName::Levels, TableName::Answers] {
            let refusal = file_of(&lab.engine, STUDY, table, Format::Csv, query)
                .await
                .unwrap_err()
                .to_string();
            assert!(refusal.contains(reason), "{refusal}");
        }
    }

    assert_refused(
        attempts::exclude_by_hand(&lab.permit().await, AttemptId(1), Some(" ")).await,
        "Give the reason",
    );
    attempts::exclude_by_hand(&lab.permit().await, AttemptId(1), Some("Took it twice"))
        .await
        .unwrap();
    assert_eq!(overall("").await, "master's 1 0.4");
    assert_eq!(lab.table(TableName::Respondents).await[0]["exclusion_reason"], "Took it twice");
    let results = results::results(&lab.permit().await, view("group=graduates")).await.unwrap();
    assert!(
        results
            .methods(&lab.permit().await)
            .await
            .unwrap()
            .contains("decision excluded 1 of graduates")
    );
    assert_eq!(results.sensitivity()[1].rows[0].0.mean(), Some(0.8));
    let (total, answers) =
        results.answers_behind(&lab.engine, &[], "graduates", "1", 0).await.unwrap();
    assert_eq!(
        (total, answers[0].attempt_id, answers[0].excerpt.as_str()),
        (1, AttemptId(2), "right")
    );
    attempts::exclude_by_hand(&lab.permit().await, AttemptId(1), None).await.unwrap();
    assert_eq!(overall("group=graduates").await, "graduates 2 0.8");
}
