use engine::attempts::{self, Door, Edit, Move, Refusal};
use engine::export::TableName;
use engine::model::{Duty, Recruiting, Role, Stage};
use engine::{grading, studies};
use serde_json::json;

use crate::lab::{Lab, STUDY, Student, assert_refused, permit, seat, typed};

const MINUTE: i64 = 60_000;

/// A student at their first question, 90 minutes before the closing time.
async fn under_way() -> (Lab, Student) {
    let lab = Lab::new().await;
    let closes_at = Some(lab.engine.now() + 90 * MINUTE);
    let (gives_completion_codes, offers_debrief) = (true, true);
    lab.recruit(Recruiting {
        closes_at,
        gives_completion_codes,
        offers_debrief,
        ..Default::default()
    })
    .await;
    let student = Student::at_first_question(&lab.engine).await;
    (lab, student)
}

#[tokio::test]
async fn those_who_have_begun_are_warned_and_get_a_grace_period_that_nobody_else_does() {
    let (lab, student) = under_way().await;
    let notice = async |minutes| {
        let later = student.minutes_later(minutes);
        later.attempt().await.closing_notice(later.engine.now())
    };
    assert_eq!(notice(0).await, None);
    assert!(notice(40).await.unwrap().starts_with("The study closes at"));
    assert!(notice(100).await.unwrap().starts_with("The study closed at"));

    let in_grace = student.minutes_later(100);
    in_grace.save(1, typed("in the grace period", 1, 1), Move::Forward).await.unwrap();
    let welcome = attempts::welcome(&in_grace.engine, STUDY, &Door::Open).await.unwrap();
    assert_eq!(welcome.refusal, Some(Refusal::Closed));
    assert!(
        attempts::debrief(&in_grace.engine, &in_grace.attempt().await).await.unwrap().is_none()
    );
    let grader = lab.member("ta", Role::Grader).await;
    let to_grade =
        async |engine| grading::next(&seat(engine, &grader, Duty::Grade).await, None, &[]).await;
    assert!(to_grade(&in_grace.engine).await.unwrap().is_none());

    let too_late = student.minutes_later(106);
    assert_refused(too_late.save(2, typed("too late", 1, 1), Move::Stay).await, "is closed");
    assert!(to_grade(&too_late.engine).await.unwrap().is_some());
}

#[tokio::test]
async fn a_draft_that_was_typed_in_time_is_taken_for_a_week() {
    let (lab, student) = under_way().await;
    let start = lab.engine.now();
    let draft =
        |minutes: i64| Edit { typed_at: Some(start + minutes * MINUTE), ..typed("draft", 1, 1) };
    for (position, typed_after, sent_after, is_taken) in
        [(1, 104, 24 * 60, true), (2, 106, 107, false), (3, 1, 8 * 24 * 60, false)]
    {
        let saved =
            student.minutes_later(sent_after).save(position, draft(typed_after), Move::Stay).await;
        assert_eq!((saved.is_ok(), student.text(position).await == "draft"), (is_taken, is_taken));
    }
}

#[tokio::test]
async fn closing_by_hand_takes_what_was_typed_before_it_and_nothing_after() {
    let (lab, student) = under_way().await;
    let before = lab.engine.now();
    studies::set_open(&lab.permit().await, false).await.unwrap();
    let later = student.minutes_later(5);
    studies::set_open(&permit(&later.engine, STUDY).await, false).await.unwrap();
    let draft = |time| Edit { typed_at: Some(time), ..typed("draft", 1, 1) };
    assert_refused(later.save(1, draft(before + 4 * MINUTE), Move::Stay).await, "is closed");
    later.save(1, draft(before), Move::Stay).await.unwrap();
}

#[tokio::test]
async fn finishing_late_keeps_the_credit_and_scores_no_question_that_was_not_reached() {
    let (lab, student) = under_way().await;
    student.answer(&["a", "b", "c", "d"]).await;
    let late = student.minutes_later(120);
    late.finish(&[]).await;
    let attempt = late.attempt().await;
    assert_eq!((attempt.stage, attempt.completion_code().is_some()), (Stage::Finished, true));
    assert_eq!(lab.columns(TableName::Respondents, &["finished"]).await, json!([[true]]));
    assert_eq!(
        lab.columns(TableName::Answers, &["state", "score"]).await[4],
        json!(["not_reached", null])
    );
}
