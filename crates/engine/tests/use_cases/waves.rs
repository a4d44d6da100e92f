//! Before and after, live and imported.

use engine::attempts::{self, Arrival, Door};
use engine::export::TableName;
use engine::import::ImportOptions;
use engine::model::{Duty, Recruiting, Role, Wave};
use engine::recruiting::{self, links};
use engine::runs::NewRun;
use serde_json::{Value, json};

use crate::lab::{Lab, STUDY, Student, assert_refused, one_question, table_of};
use crate::runs::{model, request, run};

const BEFORE: &str = "01201001102010120110";
const AFTER: &str = "12211021112110221201";
/// From `scipy.stats.permutation_test`, with `permutation_type="samples"` and every sign.
const SCIPY_P: f64 = 0.0107421875;
const HOUR: i64 = 3_600_000;
const HYPOTHESIS: &str = "hypotheses = [{ id = 'H', statement = 'They learn.', tests = [
    { compare = 'waves', within = 'people', a = 'after', b = 'before', levels = ['1'], expect = 'higher' }] }]";

/// The first is open for two hours, and the second from the fourth hour to the sixth.
fn two_waves(lab: &Lab) -> Recruiting {
    let at = |hours: i64| Some(lab.engine.now() + hours * HOUR);
    let wave = |name: &str, opens_at, closes_at| Wave {
        name: name.into(),
        opens_at,
        closes_at,
        forms: None,
    };
    Recruiting {
        waves: vec![wave("before", None, at(2)), wave("after", at(4), at(6))],
        ..Recruiting::default()
    }
}

fn hours_later(lab: &Lab, hours: u64) -> engine::Engine {
    lab.engine.later_by(std::time::Duration::from_secs(3600 * hours))
}

async fn personal_links(lab: &Lab, count: u32) -> Vec<Door> {
    let made = links::add_personal(&lab.permit().await, Default::default(), count).await;
    made.unwrap().into_iter().map(Door::Link).collect()
}

async fn assert_paired_as_by_scipy(lab: &Lab) {
    let rows = lab.table(TableName::Contrasts).await;
    let is_it = |row: &&Value| {
        row["side_a"] == "wave = after" && row["population_a"] == "people" && row["level"] == "1"
    };
    let [row] = Vec::from_iter(rows.iter().filter(is_it))[..] else { panic!("{rows:#?}") };
    assert_eq!(json!([row["paired"], row["n_a"], row["hypothesis"]]), json!([true, 20, "H"]));
    assert!((row["p"].as_f64().unwrap() - SCIPY_P).abs() < 1e-9, "{row}");
    assert!((row["difference"].as_f64().unwrap() - 0.5).abs() < 1e-9, "{row}");
}

#[tokio::test]
async fn twenty_peoples_live_waves_are_paired_by_their_links_and_never_pooled() {
    let lab = Lab::with_one_question(HYPOTHESIS, "").await;
    lab.recruit(two_waves(&lab)).await;
    let doors = personal_links(&lab, 20).await;
    // They come back in another order.
    for (door, score) in doors.iter().zip(BEFORE.chars()) {
        Student::through(&lab.engine, door.clone())
            .await
            .unwrap()
            .finish(&[&score.to_string()])
            .await;
    }
    for (door, score) in doors.iter().rev().zip(AFTER.chars().rev()) {
        Student::through(&hours_later(&lab, 5), door.clone())
            .await
            .unwrap()
            .finish(&[&score.to_string()])
            .await;
    }
    run(&lab, request(&model(vec![]).await, 2)).await;
    let grader = lab.member("ta", Role::Grader).await;
    while let Some(sheet) = lab.next(&grader, Duty::Grade).await {
        lab.score(&grader, &sheet, sheet.text.parse().unwrap_or(2)).await;
    }
    assert_paired_as_by_scipy(&lab).await;
    let mut cells = lab.table(TableName::Levels).await;
    cells.retain(|cell| cell["level"] == "1");
    assert_eq!(
        Value::from_iter(cells.iter().map(|cell| json!([
            cell["wave"],
            cell["population"],
            cell["n"]
        ]))),
        json!([
            ["before", "mock", 2],
            ["before", "people", 20],
            ["after", "mock", 2],
            ["after", "people", 20]
        ])
    );

    let server = model(vec![]).await;
    let (replay, population) = (Some("people".into()), Some("twin".into()));
    run(&lab, NewRun { replay, population, sessions: None, ..request(&server, 0) }).await;
    lab.grade_all(&grader).await;
    let by_wave = table_of(&lab.engine, STUDY, TableName::Levels, "by=wave").await;
    let twins = by_wave.iter().filter(|cell| cell["population"] == "twin" && cell["level"] == "1");
    assert_eq!(Vec::from_iter(twins.map(|cell| &cell["n"])), [20, 20]);
    let permit = lab.permit().await;
    let results = engine::results::results(&permit, Default::default()).await.unwrap();
    let methods = results.methods(&permit).await.unwrap();
    assert!(
        methods.contains("people (n = 20: 20 in the wave before and 20 in the wave after)"),
        "{methods}"
    );
}

#[tokio::test]
async fn imported_waves_are_paired_by_their_ids_even_if_the_first_was_named_late() {
    let lab = Lab::with_one_question(HYPOTHESIS, "").await;
    let import = async |scores: &str, wave: Option<&str>| {
        let rows = String::from_iter(
            scores.chars().enumerate().map(|(id, score)| format!("s{id},people,gcd,{score}\n")),
        );
        let options = ImportOptions { wave: wave.map(str::to_owned), ..Default::default() };
        lab.import_with(&format!("respondent,population,question,score\n{rows}"), &options).await
    };
    assert_eq!(import(BEFORE, None).await.unwrap().added, 20);
    assert_refused(import(AFTER, None).await, "give each import its wave");
    assert_refused(import(AFTER, Some("after")).await, "import that table again, with its wave");
    assert_eq!(import(BEFORE, Some("before")).await.unwrap().added, 0);
    assert_refused(import(AFTER, Some("Before")).await, "spells the wave `Before` as `before`");
    assert_eq!(import(AFTER, Some("after")).await.unwrap().added, 20);
    assert_eq!(import(AFTER, Some("after")).await.unwrap().added, 0);
    assert_paired_as_by_scipy(&lab).await;
}

#[tokio::test]
async fn a_link_takes_each_wave_once_keeps_its_form_and_withdraws_from_all() {
    let forms = "set = 'all', questions = ['gcd'] }, { id = 'other', set = 'all'";
    let lab = Lab::with_source(&one_question("", "").replace("set = \"all\"", forms)).await;
    let doors = personal_links(&lab, 6).await;
    for door in &doors {
        Student::through(&lab.engine, door.clone()).await.unwrap().finish(&["3"]).await;
    }
    // The waves are thought of only now.
    let settings = Recruiting { offers_debrief: true, ..two_waves(&lab) };
    lab.recruit(settings.clone()).await;
    let arrival = attempts::arrive(&lab.engine, STUDY, &doors[0], false).await.unwrap();
    let Arrival::Finished(first) = arrival else { panic!("the first wave is taken") };
    assert_refused(Student::through(&lab.engine, doors[0].clone()).await, "has been used");
    let between = hours_later(&lab, 3);
    assert_refused(Student::through(&between, doors[0].clone()).await, "not open yet");
    let arrival = attempts::arrive(&between, STUDY, &doors[0], false).await.unwrap();
    assert!(matches!(arrival, Arrival::Finished(attempt) if attempt.next_wave().is_some()));
    // Closed by hand within the first wave, or between the two.
    for (engine, is_open) in [(&lab.engine, false), (&between, true)] {
        engine::studies::set_open(&lab.permit().await, is_open).await.unwrap();
        let waiting = Student { engine: engine.clone(), token: first.token.clone() };
        assert!(attempts::debrief(engine, &waiting.attempt().await).await.unwrap().is_none());
    }

    for door in doors.iter().rev() {
        Student::through(&hours_later(&lab, 5), door.clone()).await.unwrap().finish(&["3"]).await;
    }
    let rows = lab.table(TableName::Respondents).await;
    for (before, after) in rows[..6].iter().zip(rows[6..].iter().rev()) {
        assert_eq!(json!([before["wave"], after["wave"]]), json!(["before", "after"]));
        assert_eq!(
            [&before["respondent"], &before["form"]],
            [&after["respondent"], &after["form"]]
        );
    }
    let mut renamed = settings;
    renamed.waves[0].name = "pre".into();
    assert_refused(recruiting::set(&lab.permit().await, &renamed, None).await, "cannot be renamed");

    attempts::withdraw(&lab.engine, &first).await.unwrap();
    assert_eq!(
        (lab.table(TableName::Respondents).await.len(), lab.permit().await.study.withdrawn),
        (10, 1)
    );
}

#[tokio::test]
async fn a_link_goes_on_with_a_wave_in_its_grace_and_a_waves_form_set_cannot_be_edited_away() {
    let lab = Lab::with_one_question("", "").await;
    let mut settings = two_waves(&lab);
    (settings.waves[1].opens_at, settings.waves[1].forms) =
        (settings.waves[0].closes_at, Some("all".into()));
    lab.recruit(settings).await;
    let door = personal_links(&lab, 1).await.remove(0);
    let student = Student::through(&lab.engine, door.clone()).await.unwrap();
    let arrival =
        attempts::arrive(&student.minutes_later(125).engine, STUDY, &door, false).await.unwrap();
    assert!(matches!(arrival, Arrival::Returning(attempt) if attempt.token == student.token));

    let renamed = one_question("", "").replace("\"all\"", "'other'");
    let edit = engine::studies::update(
        &lab.engine,
        engine::model::Caller::Operator,
        &renamed,
        &Default::default(),
    )
    .await;
    assert_refused(edit, "The wave after takes the form set all");
}
