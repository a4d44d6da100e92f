use engine::export::TableName;
use engine::model::{Account, Duty, Role};
use engine::{Error, grading};
use serde_json::json;

use crate::lab::{Lab, STUDY, act};

async fn lab(percent: i64, texts: &[&str]) -> (Lab, [Account; 3]) {
    let lab = Lab::with_one_question("", "").await;
    grading::set_double_percent(&lab.permit().await, percent).await.unwrap();
    lab.collect(texts).await;
    let team = [
        lab.member("first", Role::Grader).await,
        lab.member("second", Role::Grader).await,
        lab.member("lead", Role::Researcher).await,
    ];
    (lab, team)
}

/// The digit at `position` of each answer is the score that it gets.
async fn grade_by_digit(lab: &Lab, account: &Account, duty: Duty, position: usize) -> usize {
    let mut graded = 0;
    while let Some(sheet) = lab.next(account, duty).await {
        assert!(sheet.earlier.is_none());
        assert_eq!(sheet.history.len(), if duty == Duty::Grade { 0 } else { 2 });
        lab.score(account, &sheet, sheet.text[position..=position].parse().unwrap()).await;
        graded += 1;
    }
    graded
}

#[tokio::test]
async fn the_second_grader_sees_nothing_of_the_first_and_a_point_apart_is_adjudicated() {
    let (lab, [first, second, lead]) = lab(100, &["22", "22", "22", "00", "021", "122"]).await;
    assert_eq!(grade_by_digit(&lab, &first, Duty::Grade, 0).await, 4);
    assert_eq!(grade_by_digit(&lab, &second, Duty::Grade, 1).await, 4);
    assert!(lab.next(&lead, Duty::Grade).await.is_none());
    for (account, disputes) in [(&first, 0), (&lead, 2)] {
        assert_eq!(
            grading::progress(&lab.seat(account, Duty::Grade).await).await.unwrap().0[0]
                .to_adjudicate,
            disputes
        );
    }
    let refusal = engine::access::seat(&lab.engine, &first, STUDY, Duty::Adjudicate).await;
    assert!(matches!(refusal, Err(Error::Forbidden)));
    assert_eq!(lab.table(TableName::Answers).await[5]["score"], 1.5);

    assert_eq!(grade_by_digit(&lab, &lead, Duty::Adjudicate, 2).await, 2);
    assert_eq!(
        lab.columns(TableName::Answers, &["score", "score_source"]).await.as_array().unwrap()[2..],
        [
            json!([2.0, "person"]),
            json!([0.0, "person"]),
            json!([1.0, "adjudication"]),
            json!([2.0, "adjudication"])
        ]
    );
    // The shared grade counts once, and the adjudications not at all.
    assert_eq!(
        lab.columns(TableName::Agreement, &["level", "n", "exact"]).await,
        json!([["1", 4, 0.5], ["all", 4, 0.5]])
    );
    assert_eq!(
        lab.columns(TableName::Graders, &["grader", "leniency"]).await,
        json!([["first", -0.75], ["second", 0.75]])
    );
}

#[tokio::test]
async fn about_the_chosen_share_is_marked_twice_and_raising_it_adds_more() {
    let texts: Vec<String> = (0..60).map(|number| format!("2 {number}")).collect();
    let (lab, [first, second, _]) =
        lab(20, &texts.iter().map(String::as_str).collect::<Vec<_>>()).await;
    assert_eq!(grade_by_digit(&lab, &first, Duty::Grade, 0).await, 60);
    let twice = grade_by_digit(&lab, &second, Duty::Grade, 0).await;
    assert!((6..=18).contains(&twice), "{twice}");
    assert!(
        lab.table(TableName::Agreement).await[0]["note"]
            .as_str()
            .unwrap()
            .contains("Every grade is the same")
    );

    grading::set_double_percent(&lab.permit().await, 100).await.unwrap();
    assert_eq!(
        grading::workload(&lab.seat(&second, Duty::Grade).await).await.unwrap().left,
        60 - twice as i64
    );
}

#[tokio::test]
async fn a_flagged_answer_waits_for_the_researcher_who_may_send_it_back() {
    let (lab, [first, second, lead]) = lab(0, &["odd"]).await;
    let odd = lab.next(&first, Duty::Grade).await.unwrap();
    for _ in 0..2 {
        grading::flag(act(&lab.seat(&first, odd.duty).await, &odd, "flag"), "Is this a joke?")
            .await
            .unwrap();
    }
    assert!(lab.next(&second, Duty::Grade).await.is_none());
    let sheet = lab.next(&lead, Duty::Adjudicate).await.unwrap();
    assert_eq!(
        sheet.flags.iter().map(|flag| flag.comment.as_str()).collect::<Vec<_>>(),
        ["Is this a joke?"]
    );

    let stamp = lab.score(&lead, &sheet, 0).await;
    assert!(lab.next(&lead, Duty::Adjudicate).await.is_none());
    grading::undo(act(&lab.seat(&lead, sheet.duty).await, &sheet, &stamp)).await.unwrap();
    assert!(lab.next(&lead, Duty::Adjudicate).await.is_some());
    grading::dismiss(
        act(&lab.seat(&lead, sheet.duty).await, &sheet, "return"),
        "Grade it as it is.",
    )
    .await
    .unwrap();
    assert!(lab.next(&second, Duty::Grade).await.is_none());
    assert_eq!(lab.reopen(&first, &odd).await.replies, ["Grade it as it is."]);
}
