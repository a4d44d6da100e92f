use std::time::Duration;

use engine::access::Caller::Operator;
use engine::access::Role;
use engine::attempts::Move;
use engine::export::TableName;
use engine::{Error, grading, studies};
use futures::future::join_all;

use crate::lab::{Lab, STUDY, Student, source, verdict};

#[tokio::test]
async fn graders_get_different_answers_and_a_passed_one_comes_round_again() {
    let lab = Lab::new().await;
    Student::at_first_question(&lab.engine).await.finish(&["a", "b", "c"]).await;
    let (first, second) =
        (lab.member("first", Role::Grader).await, lab.member("second", Role::Grader).await);
    let next =
        async |grader, after| grading::next(&lab.engine, grader, STUDY, after).await.unwrap();
    let held = join_all([next(&first, None), next(&second, None)]).await;
    assert_ne!(held[0], held[1]);
    let third = next(&first, held[0]).await;
    assert!(!held.contains(&third));
    assert_eq!(next(&first, third).await, held[0]);

    lab.grade_all(&first).await;
    let later = lab.engine.later_by(Duration::from_secs(11 * 60));
    assert_eq!(grading::next(&later, &first, STUDY, None).await.unwrap(), held[1]);
}

#[tokio::test]
async fn two_grades_at_once_are_both_kept_and_only_a_graders_latest_counts() {
    let lab = Lab::new().await;
    Student::at_first_question(&lab.engine).await.finish(&["a", "b", "c"]).await;
    let (first, second) =
        (lab.member("first", Role::Grader).await, lab.member("second", Role::Grader).await);
    let id = grading::next(&lab.engine, &first, STUDY, None).await.unwrap().unwrap();
    let sheet = grading::sheet(&lab.engine, &first, STUDY, id).await.unwrap();
    let grade = async |grader, is_right| {
        grading::grade(&lab.engine, grader, STUDY, id, &verdict(&sheet, is_right)).await.unwrap()
    };
    join_all([grade(&first, true), grade(&second, false)]).await;
    assert_eq!(lab.cell("undergraduate", "1").await["mean"], 1.0);
    grade(&second, true).await;
    assert_eq!(lab.cell("undergraduate", "1").await["mean"], 2.0);
    let grades = lab.table(TableName::Grades).await;
    assert_eq!(
        (grades.len(), grades.iter().filter(|row| row["superseded"] == true).count()),
        (3, 1)
    );
    let third = lab.member("third", Role::Grader).await;
    assert!(grading::sheet(&lab.engine, &third, STUDY, id).await.unwrap().earlier.is_none());
}

#[tokio::test]
async fn a_grade_does_not_outlive_the_text_that_it_was_given_for() {
    let mut lab = Lab::new().await;
    let student = Student::at_first_question(&lab.engine).await;
    student.answer(&["wrong", "b", "c"]).await;
    let grader = lab.member("ta", Role::Grader).await;
    assert_eq!(grading::next(&lab.engine, &grader, STUDY, None).await.unwrap(), None);

    lab.engine = lab.engine.later_by(Duration::from_secs(4 * 3600));
    let id = grading::next(&lab.engine, &grader, STUDY, None).await.unwrap().unwrap();
    let old_sheet = grading::sheet(&lab.engine, &grader, STUDY, id).await.unwrap();
    lab.grade_all(&grader).await;
    assert_eq!(lab.cell("undergraduate", "1").await["mean"], 0.0);

    student.rewrite(1, "right", Move::Forward).await;
    let cell = lab.cell("undergraduate", "1").await;
    assert!(cell["mean"].is_null() && cell["provisional"] == true, "{cell}");
    let stale = grading::grade(&lab.engine, &grader, STUDY, id, &verdict(&old_sheet, false)).await;
    assert!(matches!(stale, Err(Error::Conflict(_))));
    lab.grade_all(&grader).await;
    assert_eq!(lab.cell("undergraduate", "1").await["mean"], 2.0);
}

#[tokio::test]
async fn a_grader_is_told_when_the_rubric_changes_under_them() {
    let lab = Lab::new().await;
    Student::at_first_question(&lab.engine).await.finish(&["a"]).await;
    let grader = lab.member("ta", Role::Grader).await;
    let id = grading::next(&lab.engine, &grader, STUDY, None).await.unwrap().unwrap();
    let sheet = grading::sheet(&lab.engine, &grader, STUDY, id).await.unwrap();
    studies::update(
        &lab.engine,
        Operator,
        &source()
            .replace("label = \"Right\"", "label = \"Flawless\"")
            .replace("The right result earns", "New notes:"),
    )
    .await
    .unwrap();
    let refusal =
        grading::grade(&lab.engine, &grader, STUDY, id, &verdict(&sheet, true)).await.unwrap_err();
    assert!(refusal.to_string().contains("rubric changed"));
    assert!(
        grading::sheet(&lab.engine, &grader, STUDY, id)
            .await
            .unwrap()
            .item
            .notes
            .starts_with("New notes:")
    );
    lab.grade_all(&grader).await;
    assert_eq!(lab.table(TableName::Grades).await[0]["rubric_version"], 2);
}
