//! Renaming, setting aside and erasing, and the log of who did what.

use std::time::Duration;

use engine::attempts::{self, transcript};
use engine::batches::{self, Renaming};
use engine::erasing::{self, Extent, Scope};
use engine::export::TableName;
use engine::import::{self, ImportOptions, Target};
use engine::model::Caller::Operator;
use engine::model::{AttemptId, Batch, Duty, ImportId, Role, RunId};
use engine::runs::NewRun;
use engine::{Engine, Error, access, accounts, activity, demo, judging, recruiting, studies};
use serde_json::json;

use crate::lab::{Lab, STUDY, Student, assert_refused, permit, table_of};
use crate::runs::{model, request, run};

const HEADER: &str = "respondent,population,question,answer\n";

#[tokio::test]
async fn two_models_are_pooled_only_when_asked_and_a_run_can_be_renamed_or_set_aside() {
    let (lab, server) = (Lab::with_one_question("", "").await, model(vec![]).await);
    run(&lab, request(&server, 1)).await;
    let other = || NewRun {
        model: Some("other".into()),
        population: Some("mock".into()),
        ..request(&server, 2)
    };
    let permit = lab.permit().await;
    assert!(matches!(crate::runs::start(&permit, other()).await, Err(Error::WouldPool { .. })));
    let second = Batch::Run(run(&lab, NewRun { pool: true, ..other() }).await.id);
    assert_eq!(table_of(&lab.engine, STUDY, TableName::Answers, "where=run=2").await.len(), 2);

    let rename =
        async |to| batches::rename(&permit, second, Renaming { to, ..Renaming::default() }).await;
    assert_refused(rename("people").await, "a population of people");
    rename("other").await.unwrap();
    assert!(matches!(rename("mock").await, Err(Error::WouldPool { .. })));
    let listed =
        lab.columns(TableName::Runs, &["run", "model", "population", "sessions", "state"]).await;
    assert_eq!(
        listed,
        json!([[1, "mock", "mock", 1, "finished"], [2, "other", "other", 2, "finished"]])
    );

    let grader = lab.member("ta", Role::Grader).await;
    for batch in [Batch::Run(RunId(1)), second] {
        batches::set_aside(&permit, batch, true).await.unwrap();
    }
    assert!(
        lab.next(&grader, Duty::Grade).await.is_none()
            && lab.table(TableName::Answers).await.is_empty()
    );
    batches::set_aside(&permit, second, false).await.unwrap();
    assert_eq!(
        lab.columns(TableName::Answers, &["population"]).await,
        json!([["other"], ["other"]])
    );
}

#[tokio::test]
async fn a_deleted_runs_number_is_not_used_again() {
    let (lab, server) = (Lab::with_one_question("", "").await, model(vec![]).await);
    let first = Scope::Batch(Batch::Run(run(&lab, request(&server, 2)).await.id));
    let permit = lab.permit().await;
    assert_eq!(
        erasing::extent(&permit, first).await.unwrap(),
        Extent { respondents: 2, answers: 2, grades: 0 }
    );
    erasing::erase(&permit, first).await.unwrap();
    assert_eq!(run(&lab, request(&server, 1)).await.id, RunId(2));
    assert_refused(erasing::erase(&permit, first).await, "has no run 1");
    assert_eq!(lab.table(TableName::Samples).await.len(), 1);
}

#[tokio::test]
async fn a_wrong_import_is_pointed_out_and_can_be_undone_even_beneath_a_later_one() {
    let lab = Lab::with_one_question("", "").await;
    let (first, both) =
        (format!("{HEADER}ann,class,gcd,3"), format!("{HEADER}ann,class,gcd,3\nben,class,gcd,4"));
    lab.import(&first).await.unwrap();
    lab.import(&both).await.unwrap();
    let permit = lab.permit().await;
    let target = Target::Existing(permit.study.clone().into());
    let again = import::read(
        &target,
        both.replace("class", "course").as_bytes(),
        &ImportOptions::default(),
    );
    let warning =
        import::warnings(&permit, &again.unwrap().import.unwrap()).await.unwrap().concat();
    assert!(
        warning.contains("2 of these ids already in another population (class), 2 of them"),
        "{warning}"
    );

    erasing::erase(&permit, Scope::Batch(Batch::Import(ImportId(1)))).await.unwrap();
    assert_eq!(lab.import(&both).await.unwrap().added, 1);
    let renaming = Renaming { to: "course", ..Renaming::default() };
    batches::rename(&permit, Batch::Import(ImportId(3)), renaming).await.unwrap();
    let listed = lab.columns(TableName::Imports, &["import", "respondents", "populations"]).await;
    assert_eq!(listed, json!([[2, 1, "class"], [3, 1, "course"]]));

    lab.import(&format!("{HEADER}ann,class,gcd,5")).await.unwrap();
    let renaming = Renaming { to: "Course", ..Renaming::default() };
    assert_refused(
        batches::rename(&permit, Batch::Import(ImportId(4)), renaming).await,
        "counted twice",
    );
    assert_refused(erasing::find_respondent(&permit, "ann", None).await, "Several respondents");
    let ann = erasing::find_respondent(&permit, "ann", Some("course")).await.unwrap();
    erasing::erase(&permit, Scope::Respondent(ann)).await.unwrap();
    let later = import::read(
        &target,
        format!("{both}\ncy,class,gcd,3").as_bytes(),
        &ImportOptions::default(),
    );
    let warnings = import::warnings(&lab.permit().await, &later.unwrap().import.unwrap()).await;
    assert!(warnings.unwrap().concat().contains("have been erased"));
    assert_eq!(
        lab.columns(TableName::Answers, &["respondent", "answer"]).await,
        json!([["ben", "4"], ["ann", "5"]])
    );
}

#[tokio::test]
async fn a_deleted_study_leaves_no_row_and_another_server_sees_its_successor() {
    let (lab, server) = (Lab::new().await, model(vec![]).await);
    let admin = lab.member("admin", Role::Admin).await;
    demo::add(&lab.engine, admin.caller(), 12).await.unwrap();
    let demo = access::permit(&lab.engine, admin.caller(), demo::NAME).await.unwrap();
    recruiting::links::add_personal(&demo, Default::default(), 2).await.unwrap();
    accounts::invitations::invite(&demo, Role::Grader).await.unwrap();
    judging::start(&demo, crate::judging::request(&server)).await.unwrap();
    Student::at_first_question(&lab.engine).await.finish(&["an answer"]).await;
    lab.grade_all(&admin).await;
    let other = Engine::open(&lab.location, Default::default()).await.unwrap();
    let kept = lab.table(TableName::Answers).await;

    erasing::erase(&permit(&other, demo::NAME).await, Scope::Study).await.unwrap();
    assert_eq!(lab.table(TableName::Answers).await, kept);
    erasing::erase(&permit(&other, STUDY).await, Scope::Study).await.unwrap();
    const LEFT: &str = "
        SELECT 'standings' FROM standings UNION SELECT 'studies' FROM studies
        UNION SELECT 'respondents' FROM respondents UNION SELECT 'grades' FROM grades";
    assert_eq!(lab.execute(LEFT).await, [""; 0]);
    studies::add(&other, Operator, &crate::lab::one_question("", "")).await.unwrap();
    assert_eq!(lab.permit().await.study.definition.title, "One question");
}

#[tokio::test]
async fn on_its_date_a_study_closes_and_loses_its_people_but_not_its_models() {
    let (lab, server) = (Lab::with_one_question("", "").await, model(vec![]).await);
    lab.collect(&["3"]).await;
    lab.import(&format!("{HEADER}ann,class,gcd,3")).await.unwrap();
    run(&lab, request(&server, 1)).await;
    assert_refused(erasing::set_date(&lab.permit().await, Some("2020-01-01")).await, "after today");
    let in_days = |days: u64| lab.engine.later_by(Duration::from_secs(days * 24 * 3600));
    let date = &engine::time::iso_8601(in_days(60).now())[..10];
    erasing::set_date(&lab.permit().await, Some(date)).await.unwrap();
    assert_eq!(erasing::upcoming(&lab.permit().await.study), None);
    assert!(erasing::upcoming(&permit(&in_days(40), STUDY).await.study).is_some());

    erasing::erase_overdue(&in_days(58)).await.unwrap();
    assert_eq!(lab.table(TableName::Answers).await.len(), 3);
    erasing::erase_overdue(&in_days(61)).await.unwrap();
    assert_eq!(lab.columns(TableName::Answers, &["population"]).await, json!([["mock"]]));
    assert!(!lab.permit().await.study.is_open() && lab.table(TableName::Imports).await.is_empty());
}

#[tokio::test]
async fn lists_and_the_log_say_who_did_what_but_hold_no_answer_or_reason() {
    let lab = Lab::with_one_question("", "").await;
    lab.collect(&["my secret"]).await;
    let lead = lab.permit_of(&lab.member("lead", Role::Researcher).await).await;
    let start = activity::list(&lead, None).await.unwrap().len();
    attempts::exclude_by_hand(&lead, AttemptId(1), Some("Ann Smith cheated")).await.unwrap();
    assert_eq!(transcript::list(&lead, None, None).await.unwrap()[0].excluded_by, "lead");
    assert_eq!(lab.columns(TableName::Respondents, &["excluded_by"]).await, json!([["lead"]]));
    for is_open in [false, false, true] {
        studies::set_open(&lead, is_open).await.unwrap();
    }
    accounts::invitations::invite(&lead, Role::Grader).await.unwrap();
    lab.edit(&crate::lab::one_question("", "notes = \"New.\""), &Default::default()).await;
    let person = erasing::find_respondent(&lead, "1", None).await.unwrap();
    erasing::erase(&lead, Scope::Respondent(person)).await.unwrap();

    let entries = activity::list(&lead, None).await.unwrap().into_iter().rev().skip(start);
    assert_eq!(
        Vec::from_iter(entries.map(|entry| format!("{}: {}", entry.actor, entry.what))),
        [
            "lead: Excluded respondent number 1",
            "(command line): Exported respondents.json",
            "lead: Closed the study",
            "lead: Opened the study",
            "lead: Invited a grader",
            "(command line): Edited the study as version 2, changing gcd",
            "lead: Erased respondent number 1: 1 respondent, with 1 answer and 0 grades",
        ]
    );
}
