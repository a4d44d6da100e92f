//! Scores follow the study, when its keys, rubrics and notes are edited.

use std::time::Duration;

use engine::attempts::transcript;
use engine::export::TableName;
use engine::grading::{self, Sheet};
use engine::model::Caller::Operator;
use engine::model::{Account, AttemptId, Duty, Role};
use engine::quiz::EarlierAnswers::{self, Correct, Keep};
use engine::runs::{self, NewRun, Pace};
use engine::studies::{self, Doubt, Revision, Ruling};
use engine::{checking, data};
use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, ResponseTemplate};

use crate::lab::{Lab, STUDY, act, assert_refused, verdict};
use crate::mock_server::MockServer;
use crate::runs::{reply, request, run};

pub const WRONG: &str = r#"prompt = "Wat is 2 + 2?"
    reference = "It is five."
    checker = "number"
    key = 5"#;

/// A study whose only question has these lines.
pub fn study(question: &str) -> String {
    format!(
        r#"name = "{STUDY}"
        title = "One sum"
        consent = ""
        default_forms = "all"
        audit_share = 0
        levels = [{{ id = "1", name = "Execution" }}]
        rubrics.plain.scale = [{{ score = 0, label = "" }}, {{ score = 1, label = "Slip" }}, {{ score = 2, label = "" }}]
        forms = [{{ id = "only", set = "all", questions = ["sum"] }}]
        [[questions]]
        id = "sum"
        level = "1"
        rubric = "plain"
        {question}"#
    )
}

fn ruling(earlier_answers: EarlierAnswers) -> Ruling {
    Ruling { earlier_answers: Some(earlier_answers), ..Ruling::default() }
}

impl Lab {
    async fn answered(source: &str, texts: &[&str]) -> Self {
        let lab = Self::new().await;
        lab.edit(source, &Ruling::default()).await;
        lab.collect(texts).await;
        lab
    }

    pub async fn edit(&self, source: &str, ruling: &Ruling) {
        studies::update(&self.engine, Operator, source, ruling).await.unwrap();
    }

    pub async fn check(&self) {
        checking::check_due(&self.engine.later_by(Duration::from_secs(120))).await.unwrap();
    }

    async fn scores(&self) -> Value {
        self.check().await;
        self.table(TableName::Answers).await.iter().map(|row| row["score"].clone()).collect()
    }

    pub async fn sheet_of(&self, account: &Account, duty: Duty, attempt: i64) -> Sheet {
        let transcript = transcript::read(&self.permit().await, AttemptId(attempt)).await.unwrap();
        grading::sheet(&self.seat(account, duty).await, transcript.turns[0].blind_id).await.unwrap()
    }
}

#[tokio::test]
async fn a_new_key_with_a_typo_is_shown_and_leaves_answers_ungraded_until_someone_decides() {
    let lab = Lab::answered(&study(WRONG), &["4", "5"]).await;
    assert_eq!(lab.scores().await, json!([0.0, 2.0]));
    let right = study(&WRONG.replace("Wat", "What").replace("= 5", "= 4").replace("five", "four"));
    let permit = lab.permit().await;
    let touched = Revision::of(&permit, right.clone()).await.unwrap().touched().await.unwrap();
    let sum = &touched["sum"];
    assert_eq!((sum.answers, sum.grades, sum.is_in_doubt, sum.changes.key), (2, 0, true, true));

    lab.edit(&right, &Ruling::default()).await;
    checking::check_again(&lab.permit().await).await.unwrap();
    assert_eq!(lab.scores().await, json!([null, null]));
    assert_eq!(lab.cell("people", "1").await["ungraded"], 2);
    let doubts = studies::doubts(&lab.permit().await).await.unwrap();
    assert_eq!(doubts, [Doubt { question: "sum".into(), answers: 2 }]);

    lab.edit(&right, &ruling(Correct)).await;
    assert_eq!(lab.scores().await, json!([2.0, 0.0]));
    let item = lab.sheet_of(&lab.member("ta", Role::Grader).await, Duty::Grade, 1).await.item;
    assert_eq!((&*item.prompt, &*item.reference), ("Wat is 2 + 2?", "It is four."));

    // The decision can be changed, but not by repeating the command.
    lab.edit(&right, &ruling(Keep)).await;
    assert_eq!(lab.scores().await, json!([2.0, 0.0]));
    let permit = lab.permit().await;
    assert_refused(studies::decide(&permit, "sum", None, Keep).await, "Nothing waits");
    let (_, made) = studies::decisions(&permit).await.unwrap().remove(0);
    studies::decide(&permit, "sum", Some(made.version_id), Keep).await.unwrap();
    assert_eq!(lab.scores().await, json!([0.0, 2.0]));
}

#[tokio::test]
async fn a_correction_outlasts_a_later_typo_and_a_recheck() {
    let lab = Lab::answered(&study(WRONG), &["4"]).await;
    let corrected = WRONG.replace("= 5", "= 4");
    lab.edit(&study(&corrected), &Ruling::default()).await;
    lab.edit(&study(&corrected.replace("Wat", "What")), &Ruling::default()).await;
    checking::check_again(&lab.permit().await).await.unwrap();
    assert_eq!(lab.scores().await, json!([2.0]));
}

#[tokio::test]
async fn another_question_made_in_two_saves_never_lends_its_key_unasked() {
    let lab = Lab::answered(&study(WRONG), &["5"]).await;
    let other = WRONG.replace("2 + 2", "3 + 3");
    lab.edit(&study(&other), &Ruling::default()).await;
    assert_eq!(lab.scores().await, json!([2.0]));
    lab.edit(&study(&other.replace("= 5", "= 6")), &Ruling::default()).await;
    assert_eq!(lab.scores().await, json!([null]));
    lab.edit(&study(&other.replace("= 5", "= 7")), &ruling(Keep)).await;
    lab.edit(&study(&other.replace("= 5", "= 6")), &ruling(Correct)).await;
    assert_eq!(lab.scores().await, json!([2.0]));
}

/// It replies with the sum of the numbers in the question.
async fn adder() -> MockServer {
    let server = MockServer::start().await;
    let add = |request: &wiremock::Request| {
        let asked = crate::runs::messages(request).pop().unwrap()["content"].to_string();
        let numbers = asked.split(|letter: char| !letter.is_ascii_digit());
        reply(
            json!(numbers.filter_map(|number| number.parse::<i64>().ok()).sum::<i64>().to_string()),
            "stop",
        )
    };
    Mock::given(any()).respond_with(add).mount(&server).await;
    server
}

#[tokio::test]
async fn a_corrected_formula_holds_for_every_old_draw_whatever_becomes_of_the_ranges() {
    let question = |range: &str, answer: &str| {
        study(&format!(
            r#"prompt = "Add {{{{ a }}}} and {{{{ b }}}}."
            reference = "{{{{ answer }}}}"
            checker = "number"
            parameters = "a = between({range})\nb = between({range})\nanswer = {answer}""#
        ))
    };
    for edits in [&[("5, 20", "a + b"), ("5, 8", "a + b")][..], &[("5, 8", "a + b")]] {
        let lab = Lab::answered(&question("5, 20", "a * b"), &[]).await;
        run(&lab, request(&adder().await, 12)).await;
        assert_eq!(lab.scores().await, json!([0.0; 12].to_vec()));
        for (range, answer) in edits {
            lab.edit(&question(range, answer), &Ruling::default()).await;
        }
        checking::check_again(&lab.permit().await).await.unwrap();
        assert_eq!(lab.scores().await, json!([2.0; 12].to_vec()));
    }
}

#[tokio::test]
async fn a_corrected_row_of_a_data_set_holds_after_another_set_is_loaded() {
    let question = r#"generator = "word-problem"
        data = "sums"
        checker = "number"
        prompt = "Solve this."
        reference = "{{ answer }}"
        [data.sums]
        rows = [{ question = "Add 1 and 2.", answer = "3" }, { question = "Add 3 and 4.", answer = "8" }]"#;
    let lab = Lab::answered(&study(question), &[]).await;
    run(&lab, request(&adder().await, 6)).await;
    lab.check().await;
    assert_eq!(lab.cell("mock", "1").await["mean"], 1.0);
    for rows in ["Add 3 and 4.,7\nAdd 1 and 2.,3", "Add 5 and 6.,11\nAdd 7 and 8.,15"] {
        let table = format!("question,answer\n{rows}");
        data::load(&lab.permit().await, table.into(), Default::default()).await.unwrap();
        checking::check_again(&lab.permit().await).await.unwrap();
        assert_eq!(lab.scores().await, json!([2.0; 6].to_vec()));
    }
}

#[tokio::test]
async fn graders_see_a_reference_answer_that_was_corrected_with_a_typo_and_an_open_sheet_is_refused()
 {
    let question = "prompt = \"Wy?\"\nreference = \"By luck.\"";
    let lab = Lab::answered(&study(question), &["By counting."]).await;
    let grader = lab.member("ta", Role::Grader).await;
    let open = lab.next(&grader, Duty::Grade).await.unwrap();
    let corrected = study(&question.replace("Wy", "Why").replace("luck", "counting"));
    lab.edit(&corrected, &Ruling::default()).await;
    assert!(lab.next(&grader, Duty::Grade).await.is_none());
    lab.edit(&corrected, &ruling(Correct)).await;
    assert_eq!(lab.next(&grader, Duty::Grade).await.unwrap().item.reference, "By counting.");
    assert_refused(lab.give(&grader, &open, verdict(&open, false)).await, "its key or notes");
}

#[tokio::test]
async fn a_checkers_score_is_made_again_when_it_leaves_the_rubric() {
    let source = crate::lab::one_question("audit_share = 0", crate::checking::CHECKER);
    let slip =
        "24 = 1 * 15 + 9\n15 = 1 * 9 + 5\n9 = 1 * 5 + 4\n5 = 1 * 4 + 1\n4 = 4 * 1 + 0\nAnswer: 1";
    let lab = Lab::answered(&source, &[slip]).await;
    assert_eq!(lab.scores().await, json!([1.0]));
    lab.edit(&source.replace("{ score = 1, label = \"\" }, ", ""), &Ruling::default()).await;
    assert_eq!(lab.columns(TableName::Answers, &["score"]).await, json!([[null]]));
    assert_ne!(lab.scores().await, json!([1.0]));
}

#[tokio::test]
async fn new_notes_mark_the_grades_unless_they_stand_and_a_grader_sees_what_they_gave() {
    let with_notes = |notes: &str| {
        study(&format!("prompt = \"Why?\"\nreference = \"So.\"\nnotes = \"{notes}\""))
    };
    let lab = Lab::answered(&with_notes("Be knd."), &["Because."]).await;
    let grader = lab.member("ta", Role::Grader).await;
    let sheet = lab.next(&grader, Duty::Grade).await.unwrap();
    let given = grading::Assessment { comment: "Fine.".into(), ..verdict(&sheet, true) };
    lab.give(&grader, &sheet, given).await.unwrap();
    let marks = async || lab.columns(TableName::Answers, &["score", "old_rubric"]).await;

    lab.edit(&with_notes("Be kind."), &Ruling { grades_stand: true, ..Ruling::default() }).await;
    assert_eq!(marks().await, json!([[2.0, false]]));
    lab.edit(&with_notes("Be strict."), &Ruling::default()).await;
    assert_eq!(marks().await, json!([[2.0, true]]));
    let outdated = lab.reopen(&grader, &sheet).await.outdated.unwrap();
    assert_eq!((outdated.score, &*outdated.comment), (Some(2.into()), "Fine."));

    grading::requeue(&lab.permit().await).await.unwrap();
    lab.score(&grader, &lab.next(&grader, Duty::Grade).await.unwrap(), 1).await;
    assert_eq!(marks().await, json!([[1.0, false]]));
}

#[tokio::test]
async fn an_override_stands_when_answers_are_queued_again_and_its_cell_is_provisional() {
    let lab = Lab::answered(&study(WRONG), &["5"]).await;
    let (lead, grader) =
        (lab.member("lead", Role::Admin).await, lab.member("ta", Role::Grader).await);
    lab.check().await;
    let settled = checking::settled(&lab.permit().await, None, None).await.unwrap();
    let sheet = grading::sheet(&lab.seat(&lead, Duty::Adjudicate).await, settled[0].blind_id)
        .await
        .unwrap();
    lab.score(&lead, &sheet, 0).await;
    lab.edit(&study(WRONG).replace("Slip", "Nearly"), &Ruling::default()).await;
    grading::requeue(&lab.permit().await).await.unwrap();

    assert_eq!(lab.scores().await, json!([0.0]));
    assert!(lab.next(&grader, Duty::Grade).await.is_none());
    let by_link = lab.sheet_of(&grader, Duty::Grade, 1).await;
    assert_eq!((by_link.adjudicated, by_link.hint.is_none()), (Some(0.into()), true));
    let state =
        async || lab.columns(TableName::Levels, &["provisional", "under_review"]).await[0].clone();
    assert_eq!(state().await, json!([true, 1]));
    lab.score(&lead, &lab.next(&lead, Duty::Adjudicate).await.unwrap(), 0).await;
    assert_eq!(state().await, json!([false, 0]));
}

#[tokio::test]
async fn an_audited_answer_that_is_flagged_and_overturned_is_a_disagreement() {
    let lab =
        Lab::answered(&study(WRONG).replace("audit_share = 0", "audit_share = 1"), &["5"]).await;
    let (lead, grader) =
        (lab.member("lead", Role::Admin).await, lab.member("ta", Role::Grader).await);
    lab.check().await;
    let sheet = lab.next(&grader, Duty::Grade).await.unwrap();
    grading::flag(act(&lab.seat(&grader, Duty::Grade).await, &sheet, "1"), "Wrong key?")
        .await
        .unwrap();
    assert_eq!(lab.cell("people", "1").await["provisional"], true);
    lab.score(&lead, &lab.next(&lead, Duty::Adjudicate).await.unwrap(), 0).await;
    let counts = &checking::audit(&lab.permit().await).await.unwrap().populations["people"];
    assert_eq!((counts.sampled, counts.graded, counts.agreed), (1, 1, 0));
}

#[tokio::test]
async fn a_returned_answer_waits_for_its_grader_and_then_goes_to_another_with_the_reply() {
    let lab = Lab::answered(&study("prompt = \"Why?\"\nreference = \"So.\""), &["Because."]).await;
    let lead = lab.member("lead", Role::Admin).await;
    let (own, other) =
        (lab.member("own", Role::Grader).await, lab.member("other", Role::Grader).await);
    let sheet = lab.next(&own, Duty::Grade).await.unwrap();
    grading::flag(act(&lab.seat(&own, Duty::Grade).await, &sheet, "1"), "Enough?").await.unwrap();
    grading::dismiss(act(&lab.seat(&lead, Duty::Adjudicate).await, &sheet, "2"), "It is.")
        .await
        .unwrap();

    assert!(lab.next(&other, Duty::Grade).await.is_none());
    assert_eq!(lab.next(&own, Duty::Grade).await.unwrap().replies, ["It is."]);
    let later = lab.engine.later_by(Duration::from_secs(4 * 24 * 3600));
    let seat = crate::lab::seat(&later, &other, Duty::Grade).await;
    let id = grading::next(&seat, None, &[]).await.unwrap().unwrap();
    assert_eq!(grading::sheet(&seat, id).await.unwrap().replies, ["It is."]);
}

#[tokio::test]
async fn a_paused_run_can_take_the_new_version_and_either_way_gets_the_corrected_key() {
    for takes_it in [false, true] {
        let (lab, server) = (Lab::answered(&study(WRONG), &[]).await, MockServer::start().await);
        let refusing = Mock::given(any());
        refusing.respond_with(ResponseTemplate::new(401)).up_to_n_times(1).mount(&server).await;
        let answering = Mock::given(any());
        answering.respond_with(reply(json!("4"), "stop")).mount(&server).await;
        let paused = run(&lab, NewRun { concurrency: Some(1), ..request(&server, 2) }).await;
        lab.edit(&study(&WRONG.replace("Wat", "What").replace("= 5", "= 4")), &ruling(Correct))
            .await;
        assert!(paused.study_version == 1 && paused.can_be_updated(&lab.permit().await.study));
        if takes_it {
            runs::update(&lab.engine, Operator, paused.id).await.unwrap();
        }
        let resumed =
            runs::resume(&lab.engine, Operator, paused.id, Pace::default(), None).await.unwrap();
        runs::drive(&lab.engine, &resumed).await.unwrap();
        assert_eq!(lab.scores().await, json!([2.0, 2.0]));
        let versions = lab.columns(TableName::Answers, &["study_version"]).await;
        assert_eq!(versions, json!([[1], [1 + i64::from(takes_it)]]));
    }
}
