//! How an answer was written, time limits, sections, and what a person gets back.

use engine::attempts::{self, Door, Edit, Move, Signals};
use engine::export::TableName;
use engine::grading::Assessment;
use engine::model::Caller::Operator;
use engine::model::{Duty, Recruiting, Role};
use engine::recruiting::links::{self, LinkTerms};
use engine::studies;
use serde_json::json;

use crate::lab::{Lab, STUDY, Student, assert_refused, one_question, table_of, typed, verdict};

const COUNTING: &str = "signals = true\nasks_about_aid = true";
const ATTENTION: &str = "[[questions]]\nid = 'look'\nscored = false\nprompt = 'Choose red.'
    result = 'choice'\nchoices = ['blue', 'red']\nkey = 'red'";

fn source(settings: &str, form: &str) -> String {
    format!("{}\n{ATTENTION}", one_question(settings, "").replace("[\"gcd\"]", form))
}

async fn send(student: &Student, position: i64, text: &str, counts: Option<(u32, u32)>) {
    let signals = counts.map(|(pasted, away_ms)| Signals { pasted, away_ms });
    let (attempt, edit) = (student.attempt().await, typed(text, 1, 1));
    attempts::save_answer(&student.engine, &attempt, position, &edit, signals, Move::Forward)
        .await
        .unwrap();
}

#[tokio::test]
async fn each_flag_excludes_nobody_until_a_rule_says_so_and_unknown_is_not_zero() {
    let lab = Lab::with_source(&source(COUNTING, "['gcd', 'look']")).await;
    for (minutes, counts, look, used_aid) in [
        (1, Some((0, 0)), "red", false),
        (1, None, "red", false),
        (1, Some((400, 0)), "red", false),
        (3, Some((0, 150_000)), "red", false),
        (1, Some((0, 0)), "blue", true),
    ] {
        let student = Student::consenting(&lab.engine).await.minutes_later(minutes);
        send(&student, 1, "right", counts).await;
        // An older save that arrives late takes nothing away.
        send(&student, 1, "right", counts.map(|_| (0, 0))).await;
        send(&student, 2, &format!("Answer: {look}"), Some((0, 0))).await;
        attempts::declare_aid(&lab.engine, &student.attempt().await, used_aid).await.unwrap();
        student.finish(&[]).await;
    }
    let hasty = Student::consenting(&lab.engine).await;
    let engine = lab.engine.later_by(std::time::Duration::from_secs(1));
    Student { engine, ..hasty }.finish(&["right", "Answer: red"]).await;
    lab.grade_all(&lab.member("ta", Role::Grader).await).await;
    assert_eq!(
        lab.columns(
            TableName::Respondents,
            &["pasted_characters", "seconds_away", "flags", "excluded"]
        )
        .await,
        json!([
            [0, 0.0, "", false],
            [null, null, "", false],
            [400, 0.0, "pasted", false],
            [0, 150.0, "away", false],
            [0, 0.0, "attention aid", false],
            [null, null, "fast", false]
        ])
    );
    let n =
        async |query| table_of(&lab.engine, STUDY, TableName::Levels, query).await[0]["n"].clone();
    assert_eq!(json!([n("").await, n("without_flagged=true").await]), json!([6, 2]));

    let rules = "exclusions = [{ reason = 'Pasted', when = { pasted_at_least = 401 } },
        { reason = 'Away', when = { seconds_away_at_least = 150 } }, { reason = 'Aid', when = { used_aid = true } }]";
    let ruled = source(&format!("{COUNTING}\n{rules}"), "['gcd', 'look']");
    studies::update(&lab.engine, Operator, &ruled, &Default::default()).await.unwrap();
    assert_eq!(
        lab.columns(TableName::Respondents, &["exclusion_reason"]).await,
        json!([[null], [null], [null], ["Away"], ["Aid"], [null]])
    );
    let unfounded =
        studies::update(&lab.engine, Operator, &source(rules, "['gcd']"), &Default::default())
            .await;
    assert_refused(unfounded, "set `signals = true`");
}

#[tokio::test]
async fn nothing_is_counted_of_someone_whose_consent_page_did_not_say_so() {
    let lab = Lab::with_source(&source("", "['gcd']")).await;
    let consent = async || attempts::welcome(&lab.engine, STUDY, &Door::Open).await.unwrap();
    let (before, student) = (consent().await, Student::consenting(&lab.engine).await);
    studies::update(&lab.engine, Operator, &source(COUNTING, "['gcd']"), &Default::default())
        .await
        .unwrap();
    send(&student, 1, "3", Some((500, 0))).await;
    assert_eq!(lab.columns(TableName::Answers, &["pasted_characters"]).await, json!([[null]]));
    let after = consent().await;
    assert!(!before.consent.contains("paste") && after.consent.contains("characters you paste"));
    assert_ne!(before.consent_version, after.consent_version);
}

#[tokio::test]
async fn a_time_limit_takes_what_was_typed_in_time_and_scores_nothing_unreached() {
    let lab = Lab::with_source(&source("", "['gcd', 'gcd', 'gcd', 'gcd']")).await;
    let limit = |minutes| Recruiting { time_limit: minutes, ..Recruiting::default() };
    let unlimited = Student::consenting(&lab.engine).await;
    lab.recruit(limit(Some(10))).await;
    let terms = LinkTerms { population: None, extra_minutes: 5 };
    let door =
        Door::Link(links::add_personal(&lab.permit().await, terms, 1).await.unwrap().remove(0));
    assert_eq!(attempts::welcome(&lab.engine, STUDY, &door).await.unwrap().minutes, Some(15));
    let (student, longer) = (
        Student::consenting(&lab.engine).await,
        Student::through(&lab.engine, door).await.unwrap(),
    );
    // Their clocks start when they open the first question.
    tokio::join!(student.attempt(), longer.attempt());
    let can_answer = async |student: &Student, minutes| {
        student.minutes_later(minutes).attempt().await.accepts_answers()
    };
    assert!(
        can_answer(&unlimited, 99).await
            && can_answer(&longer, 14).await
            && !can_answer(&longer, 15).await
    );

    for (minutes, is_open_at_11) in
        [(Some(5), false), (Some(20), true), (None, true), (Some(10), false)]
    {
        lab.recruit(limit(minutes)).await;
        assert_eq!(
            (can_answer(&student, 9).await, can_answer(&student, 11).await),
            (true, is_open_at_11)
        );
    }

    let typed_after = |minutes: i64| Edit {
        typed_at: Some(lab.engine.now() + minutes * 60_000),
        ..typed("3", 1, 1)
    };
    student.minutes_later(10).save(1, typed("without scripts", 1, 1), Move::Forward).await.unwrap();
    let late = student.minutes_later(60);
    late.save(2, typed_after(9), Move::Stay).await.unwrap();
    assert_refused(late.save(3, typed_after(12), Move::Stay).await, "Your time is up");
    assert_refused(late.save(3, typed("3", 1, 1), Move::Stay).await, "Your time is up");
    late.finish(&[]).await;
    let states = lab.table(TableName::Answers).await;
    assert_eq!(
        Vec::from_iter(states[4..8].iter().map(|row| &row["state"])),
        ["answered", "answered", "not_reached", "not_reached"]
    );
}

#[tokio::test]
async fn a_section_cannot_be_entered_early_or_gone_back_to() {
    let lab = Lab::with_source(&source("", "['gcd', 'gcd', 'gcd'], no_return_after = [2]")).await;
    let student = Student::consenting(&lab.engine).await;
    assert_refused(student.save(3, typed("early", 1, 1), Move::Stay).await, "That part");
    student.save(1, typed("a", 1, 1), Move::To(3)).await.unwrap();
    assert_eq!(student.attempt().await.position, 2);
    for _ in 0..2 {
        student.save(2, typed("b", 1, 1), Move::Forward).await.unwrap();
    }
    student.save(3, typed("c", 1, 1), Move::To(1)).await.unwrap();
    assert_refused(student.save(1, typed("changed", 1, 2), Move::Forward).await, "That part");
    assert_eq!((student.attempt().await.position, student.text(1).await), (3, "a".into()));
}

#[tokio::test]
async fn a_person_gets_their_final_scores_and_only_the_comments_meant_for_them_once_released() {
    let lab = Lab::with_source(&source("", "['gcd', 'gcd', 'gcd', 'gcd']")).await;
    let student = Student::consenting(&lab.engine).await;
    student.finish(&["shared", "private", "waiting", ""]).await;
    let grader = lab.member("ta", Role::Grader).await;
    let seat = lab.seat(&grader, Duty::Grade).await;
    let mut passed_over = Vec::new();
    while let Some(id) = engine::grading::next(&seat, None, &passed_over).await.unwrap() {
        let sheet = engine::grading::sheet(&seat, id).await.unwrap();
        passed_over.push(id);
        if sheet.text != "waiting" {
            let given = Assessment {
                comment: sheet.text.clone(),
                is_for_author: sheet.text == "shared",
                ..verdict(&sheet, true)
            };
            lab.give(&grader, &sheet, given).await.unwrap();
        }
    }
    let debrief = async || attempts::debrief(&lab.engine, &student.attempt().await).await.unwrap();
    assert!(debrief().await.is_none());
    lab.recruit(Recruiting {
        releases_scores: true,
        offers_debrief: true,
        ..Recruiting::default()
    })
    .await;
    let questions = debrief().await.unwrap().questions;
    assert!(questions.iter().all(|question| question.solved.solution.is_empty()));
    let shown =
        Vec::from_iter(questions.iter().map(|one| (one.score.unwrap(), one.comments.concat())));
    let expected = [(Some(2), "shared"), (Some(2), ""), (None, ""), (Some(0), "")];
    assert_eq!(shown, expected.map(|(score, comment)| (score.map(Into::into), comment.to_owned())));
}
