use std::time::Duration;

use engine::attempts::{self, Door, Move};
use engine::export::TableName;
use engine::model::Caller::Operator;
use engine::model::{Duty, Recruiting, Role, Stage};
use engine::recruiting::credit::{self, Validity};
use engine::recruiting::prolific::{self, ProlificVisit};
use engine::recruiting::{self, links};
use engine::{Engine, access, checking, grading, studies};
use futures::future::join_all;
use serde_json::json;

use crate::lab::{Lab, STUDY, Student, act, permit, typed};

const HOUR: Duration = Duration::from_secs(3600);

async fn refusal(engine: &Engine, door: Door) -> String {
    Student::through(engine, door).await.err().unwrap().to_string()
}

#[tokio::test]
async fn a_personal_link_makes_one_attempt_and_stays_used_after_a_withdrawal() {
    let lab = Lab::new().await;
    lab.recruit(Recruiting { needs_link: true, ..Default::default() }).await;
    let tokens =
        links::add_personal(&lab.permit().await, crate::lab::for_population("DOCTORAL"), 2)
            .await
            .unwrap();
    let door = || Door::Link(tokens[0].clone());
    let mut twice =
        join_all([door(), door()].map(|door| Student::through(&lab.engine, door))).await;
    let student = twice.remove(0).unwrap();
    student.introduce("undergraduate", 5).await;
    student.finish(&["a"; 5]).await;
    assert_eq!(
        Student::through(&lab.engine, door()).await.unwrap().attempt().await.stage,
        Stage::Finished
    );
    assert_eq!(lab.columns(TableName::Respondents, &["population"]).await, json!([["doctoral"]]));

    attempts::withdraw(&lab.engine, &student.attempt().await).await.unwrap();
    assert!(refusal(&lab.engine, door()).await.contains("has been used"));
    assert!(refusal(&lab.engine, Door::Open).await.contains("by invitation"));
    let set = links::list(&lab.permit().await).await.unwrap().remove(0);
    assert_eq!((set.made, set.used), (2, 1));
    links::revoke(&lab.permit().await, set.id).await.unwrap();
    assert!(refusal(&lab.engine, Door::Link(tokens[1].clone())).await.contains("no longer"));
}

#[tokio::test]
async fn a_crowd_on_one_shared_link_fills_the_cap_exactly() {
    let lab = Lab::with_one_question("", "").await;
    lab.recruit(Recruiting { most_attempts: Some(5), ..Default::default() }).await;
    let code = links::add_shared(&lab.permit().await, crate::lab::for_population("section B"))
        .await
        .unwrap();
    let crowd =
        join_all((0..12).map(|_| Student::through(&lab.engine, Door::Link(code.clone())))).await;
    assert_eq!(crowd.iter().flatten().count(), 5);
    assert_eq!(
        lab.columns(TableName::Respondents, &["population"]).await,
        json!(vec![["section B"]; 5])
    );
    crowd.iter().flatten().next().unwrap().finish(&["3"]).await;
}

#[tokio::test]
async fn the_study_takes_answers_between_its_times_and_debriefs_only_after() {
    let lab = Lab::with_one_question("", "").await;
    let in_hours = |hours: u32| Some(lab.engine.later_by(HOUR * hours).now());
    lab.recruit(Recruiting {
        opens_at: in_hours(1),
        closes_at: in_hours(3),
        offers_debrief: true,
        ..Default::default()
    })
    .await;
    assert!(refusal(&lab.engine, Door::Open).await.contains("not open yet. It opens on"));
    let student = Student::consenting(&lab.engine.later_by(2 * HOUR)).await;
    student.answer(&["mine"]).await;
    let at = |hours: u32| Student {
        engine: lab.engine.later_by(HOUR * hours),
        token: student.token.clone(),
    };
    let debrief = async |student: Student| {
        attempts::debrief(&student.engine, &student.attempt().await).await.unwrap()
    };
    assert!(debrief(at(0)).await.is_none() && debrief(at(2)).await.is_none());
    let attempts::Debriefed { solved, answer, .. } =
        debrief(at(4)).await.unwrap().questions.remove(0);
    assert_eq!((solved.solution.as_str(), answer.as_str()), ("3", "mine"));
    assert!(
        at(4)
            .save(1, typed("3", 1, 2), Move::Stay)
            .await
            .unwrap_err()
            .to_string()
            .contains("closed")
    );
}

#[test]
fn times_are_on_the_clocks_of_the_time_zone() {
    let paris = Recruiting { time_zone: "Europe/Paris".into(), ..Default::default() };
    let time = paris.read_time("2027-07-01T09:00").unwrap();
    assert_eq!(engine::time::iso_8601(time), "2027-07-01T07:00:00Z");
    assert_eq!(
        [paris.written(time), paris.readable(time)],
        ["2027-07-01T09:00", "1 Jul 2027 at 09:00 CEST"]
    );
}

#[tokio::test]
async fn a_completion_code_is_given_on_finishing_and_outlives_a_withdrawal() {
    let lab = Lab::with_one_question("", "").await;
    lab.recruit(Recruiting { gives_completion_codes: true, ..Default::default() }).await;
    let mut codes = Vec::new();
    for _ in 0..2 {
        let student = Student::consenting(&lab.engine).await;
        assert_eq!(student.attempt().await.completion_code(), None);
        student.finish(&["3"]).await;
        codes.push(student.attempt().await.completion_code().unwrap());
        attempts::withdraw(&lab.engine, &student.attempt().await).await.unwrap();
    }
    let forged = format!("{}{}", &codes[0][..8], &codes[1][8..]);
    let handed_in = format!(
        "{}\n\nZoë\t{}\n{}\n{forged}",
        codes[0],
        codes[1].to_lowercase().replace('0', "o"),
        codes[0].replace('-', " ")
    );
    let checked = credit::check(&lab.permit().await, &handed_in).await.unwrap();
    assert_eq!(
        checked.iter().map(|line| line.validity).collect::<Vec<_>>(),
        [Validity::Valid, Validity::Valid, Validity::Repeats(1), Validity::Invalid]
    );
}

#[tokio::test]
async fn someone_from_prolific_takes_part_once_and_is_sent_back() {
    let lab = Lab::with_one_question("", "").await;
    lab.recruit(Recruiting { prolific_code: Some("C1A2".into()), ..Default::default() }).await;
    let door = |participant: &str, session: &str| {
        Door::Prolific(ProlificVisit {
            participant: participant.into(),
            study: "s1".into(),
            session: session.into(),
        })
    };
    let student = Student::through(&lab.engine, door("pid5", "one")).await.unwrap();
    student.finish(&["3"]).await;
    assert_eq!(
        Student::through(&lab.engine, door("pid5", "one")).await.unwrap().token,
        student.token
    );
    assert_eq!(
        student.attempt().await.completion_url().unwrap(),
        "https://app.prolific.com/submissions/complete?cc=C1A2"
    );
    assert!(refusal(&lab.engine, door("pid5", "two")).await.contains("already"));
    assert!(refusal(&lab.engine, door("{{%PROLIFIC_PID%}}", "one")).await.contains("lacks"));
    assert_eq!(Student::consenting(&lab.engine).await.attempt().await.completion_url(), None);
    assert!(
        prolific::submissions(&lab.permit().await)
            .await
            .unwrap()
            .ends_with("answered\npid5,s1,one,1,true,1\n")
    );
    assert!(!json!(lab.table(TableName::Respondents).await).to_string().contains("pid5"));
}

#[tokio::test]
async fn withdrawing_erases_answers_and_grades_but_not_a_grade_that_someone_shares() {
    let lab =
        Lab::with_one_question("", "checker = \"gcd-trace\"\nparams = { steps_required = false }")
            .await;
    let grader = lab.member("ta", Role::Grader).await;
    let mut leavers = Vec::new();
    for text in ["right, shared", "right, alone", "flagged"] {
        leavers.push(Student::consenting(&lab.engine).await);
        leavers.last().unwrap().finish(&[text]).await;
    }
    checking::check_due(&lab.engine).await.unwrap();
    while let Some(sheet) = lab.next(&grader, Duty::Grade).await {
        match sheet.text.as_str() {
            "flagged" => {
                grading::flag(act(&lab.seat(&grader, sheet.duty).await, &sheet, "stamp"), "odd")
                    .await
                    .unwrap()
            }
            _ => drop(lab.score(&grader, &sheet, 2).await),
        }
    }
    lab.collect(&["right, shared"]).await;
    studies::set_open(&lab.permit().await, false).await.unwrap();
    for leaver in &leavers {
        attempts::withdraw(&lab.engine, &leaver.attempt().await).await.unwrap();
        assert!(attempts::find(&lab.engine, STUDY, &leaver.token).await.unwrap().is_none());
    }
    assert_eq!(
        lab.columns(TableName::Answers, &["answer", "score"]).await,
        json!([["right, shared", 2.0]])
    );
    assert_eq!(lab.columns(TableName::Grades, &["answer_id", "grader"]).await, json!([[4, "ta"]]));
    assert_eq!(access::studies_of(&lab.engine, Operator).await.unwrap()[0].0.withdrawn, 3);
}

#[tokio::test]
async fn turnout_shows_where_people_left_and_time_without_breaks() {
    let lab = Lab::new().await;
    Student::consenting(&lab.engine).await;
    let student = Student::at_first_question(&lab.engine).await;
    for (minutes, edit, next) in [(2, 1, Move::Stay), (60, 2, Move::Stay), (61, 3, Move::Forward)] {
        let later = Student {
            engine: lab.engine.later_by(HOUR * minutes / 60),
            token: student.token.clone(),
        };
        later.save(1, typed("x", 1, edit), next).await.unwrap();
    }
    let turnout = async |hours: u32| {
        recruiting::turnout(&permit(&lab.engine.later_by(HOUR * hours), STUDY).await).await.unwrap()
    };
    assert_eq!(turnout(2).await.under_way, 2);
    let late = turnout(5).await;
    assert_eq!(
        (late.started, late.finished, late.under_way, late.left_before_questions),
        (2, 0, 0, 1)
    );
    let shown = late.positions[..3].iter().map(|found| {
        json!([
            found.reached,
            found.answered,
            found.left_here,
            found.median_time.map(|time| time / 60_000)
        ])
    });
    assert_eq!(
        json!(shown.collect::<Vec<_>>()),
        json!([[1, 1, 0, 3], [1, 0, 1, null], [0, 0, 0, null]])
    );
}

#[tokio::test]
async fn abandoned_and_empty_attempts_free_their_places_under_the_cap() {
    let lab = Lab::with_one_question("", "").await;
    lab.recruit(Recruiting { most_attempts: Some(2), ..Default::default() }).await;
    let is_full = async |minutes: u32| {
        let later = lab.engine.later_by(HOUR * minutes / 60);
        attempts::welcome(&later, STUDY, &Door::Open).await.unwrap().refusal.is_some()
    };
    Student::consenting(&lab.engine).await.finish(&[""]).await;
    Student::consenting(&lab.engine).await.finish(&["3"]).await;
    let third = Student::consenting(&lab.engine).await;
    assert_eq!([is_full(0).await, is_full(21).await], [true, false]);
    third.answer(&["3"]).await;
    assert_eq!([is_full(21).await, is_full(181).await], [true, false]);
}

#[tokio::test]
async fn once_there_are_personal_links_only_they_earn_a_code() {
    let lab = Lab::with_one_question("", "").await;
    let settings = Recruiting { gives_completion_codes: true, ..Default::default() };
    lab.recruit(settings.clone()).await;
    let has_code = async |student: Student| {
        student.finish(&[""]).await;
        student.attempt().await.completion_code().is_some()
    };
    let early = Student::consenting(&lab.engine).await;
    let link =
        links::add_personal(&lab.permit().await, Default::default(), 1).await.unwrap().remove(0);
    assert!(has_code(early).await);
    assert!(has_code(Student::through(&lab.engine, Door::Link(link)).await.unwrap()).await);
    assert!(attempts::welcome(&lab.engine, STUDY, &Door::Open).await.unwrap().withholds_code);
    let set = links::list(&lab.permit().await).await.unwrap().remove(0);
    links::revoke(&lab.permit().await, set.id).await.unwrap();
    assert!(!has_code(Student::consenting(&lab.engine).await).await);
    lab.recruit(Recruiting { gives_codes_by_any_link: true, ..settings }).await;
    assert!(has_code(Student::consenting(&lab.engine).await).await);
}

#[tokio::test]
async fn every_code_on_a_line_is_found_however_far_along() {
    let lab = Lab::with_one_question("", "").await;
    lab.recruit(Recruiting { gives_completion_codes: true, ..Default::default() }).await;
    let mut codes = Vec::new();
    for _ in 0..6 {
        let student = Student::consenting(&lab.engine).await;
        student.finish(&["3"]).await;
        codes.push(student.attempt().await.completion_code().unwrap());
    }
    let pasted =
        format!("{}, AAAA-AAAA-AAAA\n={}{}", codes[..5].join(", "), "x".repeat(300), codes[5]);
    let checked = credit::check(&lab.permit().await, &pasted).await.unwrap();
    let (valid, other): (Vec<_>, Vec<_>) =
        checked.iter().partition(|found| found.validity == Validity::Valid);
    assert_eq!(Vec::from_iter(valid.iter().map(|found| found.code.clone().unwrap())), codes);
    assert_eq!(
        Vec::from_iter(other.iter().map(|found| found.code.as_deref())),
        [Some("AAAA-AAAA-AAAA")]
    );
    let csv = String::from_utf8(engine::export::completion_codes(&checked).unwrap()).unwrap();
    assert!(csv.contains("\n2,'=xxx") && csv.ends_with(&format!("{},valid,\n", codes[5])));
}

#[tokio::test]
async fn turnout_counts_a_person_once_where_a_form_repeats_a_question() {
    let lab = Lab::new().await;
    let repeated = crate::lab::one_question("", "").replace("[\"gcd\"]", "[\"gcd\", \"gcd\"]");
    studies::update(&lab.engine, Operator, &repeated, &Default::default()).await.unwrap();
    Student::consenting(&lab.engine).await.finish(&["3", "3"]).await;
    let turnout = recruiting::turnout(&lab.permit().await).await.unwrap();
    assert_eq!(Vec::from_iter(turnout.positions.iter().map(|found| found.reached)), [1, 1]);
}
