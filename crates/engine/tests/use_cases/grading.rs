use std::time::Duration;

use engine::attempts::Move;
use engine::export::TableName;
use engine::grading::{self, OldRubrics};
use engine::model::Caller::Operator;
use engine::model::{Duty, Role};
use engine::{Error, studies};
use futures::future::join_all;
use serde_json::json;

use crate::lab::{Lab, Student, act, one_question, seat, source, verdict};

#[tokio::test]
async fn graders_get_different_answers_and_a_passed_one_comes_round_again() {
    let lab = Lab::new().await;
    Student::at_first_question(&lab.engine).await.finish(&["a", "b", "c"]).await;
    let (first, second) =
        (lab.member("first", Role::Grader).await, lab.member("second", Role::Grader).await);
    let next = async |grader, after| {
        grading::next(&lab.seat(grader, Duty::Grade).await, after, &[]).await.unwrap()
    };
    let held = join_all([next(&first, None), next(&second, None)]).await;
    assert_ne!(held[0], held[1]);
    let third = next(&first, held[0]).await;
    assert!(!held.contains(&third));
    assert_eq!(next(&first, third).await, held[0]);

    lab.grade_all(&first).await;
    let later = lab.engine.later_by(Duration::from_secs(11 * 60));
    assert_eq!(
        grading::next(&seat(&later, &first, Duty::Grade).await, None, &[]).await.unwrap(),
        held[1]
    );
}

#[tokio::test]
async fn two_grades_at_once_are_both_kept_and_only_a_graders_latest_counts() {
    let lab = Lab::new().await;
    Student::at_first_question(&lab.engine).await.finish(&["a", "b", "c"]).await;
    let (first, second) =
        (lab.member("first", Role::Grader).await, lab.member("second", Role::Grader).await);
    let id = grading::next(&lab.seat(&first, Duty::Grade).await, None, &[]).await.unwrap().unwrap();
    let sheet = grading::sheet(&lab.seat(&first, Duty::Grade).await, id).await.unwrap();
    let grade =
        async |grader, is_right| lab.give(grader, &sheet, verdict(&sheet, is_right)).await.unwrap();
    join_all([grade(&first, true), grade(&second, false)]).await;
    assert_eq!(lab.cell("undergraduate", "1").await["mean"], 1.0);
    lab.score(&second, &lab.reopen(&second, &sheet).await, 2).await;
    assert_eq!(lab.cell("undergraduate", "1").await["mean"], 2.0);
    let grades = lab.table(TableName::Grades).await;
    assert_eq!(
        (grades.len(), grades.iter().filter(|row| row["superseded"] == true).count()),
        (3, 1)
    );
    let third = lab.member("third", Role::Grader).await;
    assert!(
        grading::sheet(&lab.seat(&third, Duty::Grade).await, id).await.unwrap().earlier.is_none()
    );
}

#[tokio::test]
async fn a_grade_does_not_outlive_the_text_that_it_was_given_for() {
    let mut lab = Lab::new().await;
    let student = Student::at_first_question(&lab.engine).await;
    student.answer(&["wrong", "b", "c"]).await;
    let grader = lab.member("ta", Role::Grader).await;
    assert_eq!(
        grading::next(&lab.seat(&grader, Duty::Grade).await, None, &[]).await.unwrap(),
        None
    );

    lab.engine = lab.engine.later_by(Duration::from_secs(4 * 3600));
    let id =
        grading::next(&lab.seat(&grader, Duty::Grade).await, None, &[]).await.unwrap().unwrap();
    let old_sheet = grading::sheet(&lab.seat(&grader, Duty::Grade).await, id).await.unwrap();
    lab.grade_all(&grader).await;
    assert_eq!(lab.cell("undergraduate", "1").await["mean"], 0.0);

    student.rewrite(1, "right", Move::Forward).await;
    let cell = lab.cell("undergraduate", "1").await;
    assert!(cell["mean"].is_null() && cell["provisional"] == true, "{cell}");
    let stale = lab.give(&grader, &old_sheet, verdict(&old_sheet, false)).await;
    assert!(matches!(stale, Err(Error::Conflict(_))));
    lab.grade_all(&grader).await;
    assert_eq!(lab.cell("undergraduate", "1").await["mean"], 2.0);
}

#[tokio::test]
async fn a_grader_is_told_when_the_rubric_changes_under_them() {
    let lab = Lab::new().await;
    Student::at_first_question(&lab.engine).await.finish(&["a"]).await;
    let grader = lab.member("ta", Role::Grader).await;
    let id =
        grading::next(&lab.seat(&grader, Duty::Grade).await, None, &[]).await.unwrap().unwrap();
    let sheet = grading::sheet(&lab.seat(&grader, Duty::Grade).await, id).await.unwrap();
    studies::update(
        &lab.engine,
        Operator,
        &source()
            .replace("label = \"Right\"", "label = \"Flawless\"")
            .replace("The right result earns", "New notes:"),
        &Default::default(),
    )
    .await
    .unwrap();
    let refusal = lab.give(&grader, &sheet, verdict(&sheet, true)).await.unwrap_err();
    assert!(refusal.to_string().contains("rubric changed"));
    assert!(
        grading::sheet(&lab.seat(&grader, Duty::Grade).await, id)
            .await
            .unwrap()
            .item
            .notes
            .starts_with("New notes:")
    );
    lab.grade_all(&grader).await;
    assert_eq!(lab.table(TableName::Grades).await[0]["rubric_version"], 2);
}

#[tokio::test]
async fn after_a_rubric_change_grades_are_flagged_not_changed_and_can_be_queued_again() {
    let lab = Lab::with_one_question("", "").await;
    lab.collect(&["right", "right too"]).await;
    let (first, second) =
        (lab.member("first", Role::Grader).await, lab.member("second", Role::Grader).await);
    lab.grade_all(&first).await;
    let stricter = one_question("", "").replacen("label = \"\"", "label = \"No working\"", 1);
    studies::update(&lab.engine, Operator, &stricter, &Default::default()).await.unwrap();
    let level = async || lab.columns(TableName::Levels, &["mean", "old_rubric"]).await[0].clone();
    let counts = async || grading::old_rubrics(&lab.permit().await).await.unwrap();
    assert_eq!((level().await, counts().await.kept), (json!([2.0, 2]), 2));
    assert!(lab.next(&first, Duty::Grade).await.is_none());

    grading::requeue(&lab.permit().await).await.unwrap();
    assert_eq!(level().await, json!([2.0, 2]));
    lab.score(&second, &lab.next(&second, Duty::Grade).await.unwrap(), 0).await;
    assert_eq!(
        (level().await, counts().await),
        (json!([1.0, 1]), OldRubrics { kept: 0, queued_again: 1 })
    );
    assert!(lab.next(&first, Duty::Grade).await.unwrap().earlier.is_none());
}

#[tokio::test]
async fn identical_answers_are_graded_once_and_each_can_be_traced_to_that_grade() {
    let lab = Lab::with_one_question("", "").await;
    lab.collect(&["3", " 3\n", "3"]).await;
    let grader = lab.member("ta", Role::Grader).await;
    assert_eq!(grading::workload(&lab.seat(&grader, Duty::Grade).await).await.unwrap().left, 1);
    lab.score(&grader, &lab.next(&grader, Duty::Grade).await.unwrap(), 2).await;
    lab.collect(&["3"]).await;
    assert!(lab.next(&grader, Duty::Grade).await.is_none());
    assert_eq!(lab.columns(TableName::Levels, &["n", "mean"]).await[0], json!([4, 2.0]));
    assert_eq!(
        lab.columns(TableName::Grades, &["answer_id", "grade_id", "shared"]).await,
        json!([[1, 1, false], [2, 1, true], [3, 1, true], [4, 1, true]])
    );
}

#[tokio::test]
async fn a_repeated_save_adds_nothing_and_undo_takes_back_one_act() {
    let lab = Lab::with_one_question("", "").await;
    lab.collect(&["3"]).await;
    let grader = lab.member("ta", Role::Grader).await;
    let sheet = lab.next(&grader, Duty::Grade).await.unwrap();
    let first = lab.score(&grader, &sheet, 2).await;
    lab.score(&grader, &sheet, 2).await;
    let other_tab = lab.give(&grader, &sheet, verdict(&sheet, false)).await.unwrap_err();
    assert!(other_tab.to_string().contains("another tab"));

    let revision = lab.score(&grader, &lab.reopen(&grader, &sheet).await, 1).await;
    grading::grade(
        act(&lab.seat(&grader, sheet.duty).await, &sheet, &first),
        &sheet.shown,
        &verdict(&sheet, true),
    )
    .await
    .unwrap();
    let own = async || {
        let grades =
            grading::own_grades(&lab.seat(&grader, Duty::Grade).await, None).await.unwrap();
        grades.iter().map(|own| own.grade.score.unwrap().to_string()).collect::<String>()
    };
    assert_eq!(own().await, "1");
    for (stamp, left) in [(&revision, "2"), (&revision, "2"), (&first, "")] {
        grading::undo(act(&lab.seat(&grader, sheet.duty).await, &sheet, stamp)).await.unwrap();
        assert_eq!(own().await, left);
    }
    assert!(
        lab.cell("people", "1").await["mean"].is_null()
            && lab.next(&grader, Duty::Grade).await.is_some()
    );
    assert_eq!(
        lab.columns(TableName::Grades, &["score", "superseded"]).await,
        json!([[2.0, true], [1.0, true]])
    );
}

#[tokio::test]
async fn answers_in_hand_stay_leased_until_they_are_released() {
    let lab = Lab::with_one_question("", "").await;
    lab.collect(&["a", "a", "b"]).await;
    let (first, second) =
        (lab.member("first", Role::Grader).await, lab.member("second", Role::Grader).await);
    let mut held = Vec::new();
    while let Some(id) =
        grading::next(&lab.seat(&first, Duty::Grade).await, held.last().copied(), &held)
            .await
            .unwrap()
    {
        held.push(id);
    }
    assert_eq!(held.len(), 2);
    assert!(lab.next(&second, Duty::Grade).await.is_none());
    for is_renewed in [true, false] {
        grading::release(&lab.seat(&first, Duty::Grade).await, &held).await.unwrap();
        if is_renewed {
            assert_eq!(
                grading::next(&lab.seat(&first, Duty::Grade).await, None, &held).await.unwrap(),
                None
            );
            assert!(lab.next(&second, Duty::Grade).await.is_none());
        }
    }
    assert_eq!(lab.next(&second, Duty::Grade).await.unwrap().blind_id, held[0]);
}
