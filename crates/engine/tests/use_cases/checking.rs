use std::time::Duration;

use engine::attempts::Move;
use engine::checking::{self, PopulationAudit};
use engine::export::TableName;
use engine::model::Caller::Operator;
use engine::model::{Duty, Role};
use engine::{Engine, grading};
use serde_json::json;

use crate::lab::{Lab, Student, verdict};
use crate::mock_server::MockServer;
use crate::runs::{model, reply, request, run};

pub const CHECKER: &str = "checker = 'gcd-trace'\nparams = { steps_required = true }";
pub const RIGHT: &str = "24 = 1*15 + 9\n15 = 1*9 + 6\n9 = 1*6 + 3\n6 = 2*3 + 0\nThe gcd is 3.";

async fn lab(audit_share: &str) -> Lab {
    Lab::with_one_question(&format!("audit_share = {audit_share}"), CHECKER).await
}

/// The same right answer in words that differ, so that each is graded apart.
fn right_answer(number: usize) -> String {
    format!("{}{RIGHT}", "\n".repeat(number))
}

async fn model_that_is_right(sessions: usize) -> MockServer {
    model((0..sessions).map(|number| reply(json!(right_answer(number)), "stop")).collect()).await
}

#[tokio::test]
async fn a_settled_answer_is_scored_after_a_restart_and_a_doubtful_one_goes_to_a_person() {
    let lab = lab("0").await;
    for text in [RIGHT, "3"] {
        Student::consenting(&lab.engine).await.finish(&[text]).await;
    }
    let grader = lab.member("ta", Role::Grader).await;
    assert_eq!(lab.progress().await[0].checking, 2);
    assert_eq!(
        grading::next(&lab.seat(&grader, Duty::Grade).await, None, &[]).await.unwrap(),
        None
    );

    let restarted = Engine::open(&lab.location, Default::default()).await.unwrap();
    let permit = lab.permit().await;
    let (first, second) =
        tokio::join!(checking::check_due(&restarted), checking::finish_study(&permit));
    first.and(second).unwrap();
    let answers = lab.table(TableName::Answers).await;
    assert_eq!(
        json!([answers[0]["score"], answers[0]["score_source"], answers[1]["score"]]),
        json!([2.0, "checker", null])
    );
    assert_eq!(lab.cell("people", "1").await["provisional"], true);
    let grades = lab.table(TableName::Grades).await;
    assert_eq!(
        (grades.len(), &grades[0]["grader"]),
        (2, &json!(format!("gcd-trace v{}", engine::quiz::checkers::VERSION)))
    );

    let id =
        grading::next(&lab.seat(&grader, Duty::Grade).await, None, &[]).await.unwrap().unwrap();
    let sheet = grading::sheet(&lab.seat(&grader, Duty::Grade).await, id).await.unwrap();
    assert_eq!((sheet.text.as_str(), sheet.hint.unwrap().is_certain), ("3", false));
}

#[tokio::test]
async fn a_verdict_does_not_outlive_its_text() {
    let lab = lab("0").await;
    let student = Student::consenting(&lab.engine).await;
    student.answer(&[RIGHT]).await;
    checking::check_due(&lab.engine).await.unwrap();
    assert_eq!(lab.cell("people", "1").await["mean"], 2.0);

    student.rewrite(1, "I take that back", Move::Stay).await;
    assert!(lab.cell("people", "1").await["mean"].is_null());
    student.rewrite(1, RIGHT, Move::Stay).await;
    checking::check_due(&lab.engine).await.unwrap();
    assert!(lab.cell("people", "1").await["mean"].is_null());
    checking::check_due(&lab.engine.later_by(Duration::from_secs(61))).await.unwrap();
    assert_eq!(lab.cell("people", "1").await["mean"], 2.0);
}

#[tokio::test]
async fn a_truncated_reply_is_never_settled() {
    let (lab, server) = (lab("0").await, model(vec![reply(json!(RIGHT), "length")]).await);
    run(&lab, request(&server, 1)).await;
    checking::check_due(&lab.engine).await.unwrap();
    assert_eq!(lab.progress().await[0].waiting, 1);
}

#[tokio::test]
async fn a_tenth_of_each_population_is_audited_without_a_hint_and_people_override() {
    let (lab, server) = (lab("0.1").await, model_that_is_right(30).await);
    run(&lab, request(&server, 30)).await;
    for number in 30..40 {
        lab.collect(&[&right_answer(number)]).await;
    }
    checking::check_due(&lab.engine).await.unwrap();
    assert_eq!(lab.cell("people", "1").await["provisional"], false);

    // The grader agrees three times, then not.
    let grader = lab.member("ta", Role::Grader).await;
    for agrees in [true, true, true, false] {
        let id =
            grading::next(&lab.seat(&grader, Duty::Grade).await, None, &[]).await.unwrap().unwrap();
        let sheet = grading::sheet(&lab.seat(&grader, Duty::Grade).await, id).await.unwrap();
        assert_eq!(sheet.hint, None);
        lab.give(&grader, &sheet, verdict(&sheet, agrees)).await.unwrap();
    }
    assert_eq!(checking::check_again(&lab.permit().await).await.unwrap(), 40);
    checking::check_due(&lab.engine).await.unwrap();
    assert_eq!(
        grading::next(&lab.seat(&grader, Duty::Grade).await, None, &[]).await.unwrap(),
        None
    );
    assert_eq!(lab.table(TableName::Grades).await.len(), 44);

    let audit = checking::audit(&lab.permit().await).await.unwrap();
    let counts = |name: &str| {
        let PopulationAudit { settled, sampled, graded, .. } = audit.populations[name];
        [settled, sampled, graded]
    };
    assert_eq!((counts("mock"), counts("people")), ([30, 3, 3], [10, 1, 1]));
    assert_eq!(
        (
            audit.populations.values().map(|counts| counts.agreed).sum::<usize>(),
            audit.disagreements.len()
        ),
        (3, 1)
    );
    assert_eq!(
        lab.table(TableName::Answers).await.iter().filter(|row| row["score"] == 0.0).count(),
        1
    );
}

#[tokio::test]
async fn identical_audited_answers_are_one_piece_of_evidence() {
    let lab = lab("0.5").await;
    lab.collect(&[RIGHT; 6]).await;
    checking::check_due(&lab.engine).await.unwrap();
    let grader = lab.member("ta", Role::Grader).await;
    let sheet = lab.next(&grader, Duty::Grade).await.unwrap();
    assert_eq!(sheet.hint, None);
    lab.score(&grader, &sheet, 2).await;
    assert!(lab.next(&grader, Duty::Grade).await.is_none());
    assert_eq!(
        checking::audit(&lab.permit().await).await.unwrap().populations["people"],
        PopulationAudit { checked: 6, settled: 6, sampled: 1, graded: 1, agreed: 1 }
    );
}

#[tokio::test]
async fn correcting_a_key_corrects_the_scores_that_it_gave() {
    let lab = Lab::new().await;
    let with_key = async |key: &str| {
        let generated = "generator = \"gcd\"\n        with = { a = 24, b = 15 }";
        let parameters =
            format!("parameters = \"a = between(10, 9999)\\nb = a\\ngcd = 0\\nanswer = {key}\"");
        let source = crate::lab::one_question("audit_share = 0", "checker = 'number'")
            .replace(generated, &parameters);
        engine::studies::update(&lab.engine, Operator, &source, &Default::default()).await.unwrap();
        checking::check_due(&lab.engine).await.unwrap();
        lab.columns(TableName::Answers, &["score"]).await
    };
    with_key("a + b").await;
    lab.collect(&["0"]).await;
    assert_eq!(with_key("a + b").await, json!([[0.0]]));
    assert_eq!(with_key("a - b").await, json!([[2.0]]));
}
