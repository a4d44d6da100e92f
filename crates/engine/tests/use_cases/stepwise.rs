//! Work that is written in steps counts all at once or not at all, wherever it is broken off.

use std::time::Duration;

use engine::attempts::{self, Move};
use engine::erasing::{self, Scope};
use engine::export::TableName;
use engine::model::Caller::Operator;
use engine::model::{Batch, Duty, ImportId, Role};
use engine::runs::{self, NewRun};
use engine::{Engine, Environment, Error, access, batches, checking, demo, grading};
use futures::future::{join_all, try_join_all};

use crate::correcting;
use crate::lab::*;
use crate::mock_server::MockServer;
use crate::runs::request;

const RESPONDENTS: usize = 600;

fn table() -> String {
    let row = |index| format!("r{},pilot,1,q{},text {index},1\n", index / 2, index % 2);
    "respondent,population,level,question,answer,score\n".to_owned()
        + &String::from_iter((0..2 * RESPONDENTS).map(row))
}

impl Lab {
    async fn count(&self, query: &'static str) -> usize {
        self.execute(query).await.len()
    }

    /// Drops the work, as a crash would, once the query finds a row.
    async fn break_off(&self, work: impl Future, query: &'static str) {
        tokio::select! {
            _ = work => panic!("it ended before `{query}` found anything"),
            () = async { while self.count(query).await == 0 {} } => {}
        }
    }

    /// As any command does, a minute later.
    async fn tidy_later(&self) {
        let engine = Engine::open(&self.location, Environment::new()).await.unwrap();
        engine.later_by(Duration::from_secs(60)).close().await;
    }

    async fn study_names(&self) -> Vec<String> {
        let studies = access::studies_of(&self.engine, Operator).await.unwrap();
        studies.into_iter().map(|(study, _)| study.name).collect()
    }
}

const ANY_ANSWER: &str = "SELECT text FROM answers LIMIT 1";
const ANY_TRACE: &str = "
    SELECT text FROM answers UNION ALL SELECT kind FROM respondents UNION ALL SELECT pile FROM standings
    UNION ALL SELECT file FROM imports UNION ALL SELECT kind FROM removals UNION ALL SELECT level FROM items";
const FIRST_IS_GONE: &str =
    "SELECT 'yes' WHERE NOT EXISTS (SELECT 1 FROM respondents WHERE label = 'r0')";

#[tokio::test]
async fn half_an_import_is_seen_nowhere_and_the_next_try_stores_all_of_it() {
    let mut lab = Lab::new().await;
    lab.break_off(
        lab.import(&table().replace(",q0,", ",E1,").replace(",1,q1,", ",3,E3,")),
        ANY_ANSWER,
    )
    .await;
    let permit = lab.permit().await;
    assert!(lab.table(TableName::Answers).await.is_empty() && lab.progress().await.is_empty());
    assert!(batches::imports(&permit).await.unwrap().is_empty());
    assert!(attempts::transcript::list(&permit, None, None).await.unwrap().is_empty());
    assert_refused(
        batches::set_aside(&permit, Batch::Import(ImportId(1)), false).await,
        "has no import 1",
    );

    lab.engine = lab.engine.later_by(Duration::from_secs(60));
    let stored = lab.import(&table().replace(",q0,", ",E1,").replace(",1,q1,", ",3,E3,")).await;
    assert_eq!(stored.unwrap().added, RESPONDENTS);
    assert_eq!(lab.count("SELECT kind FROM respondents").await, RESPONDENTS);
    assert_eq!(lab.cell("pilot", "1").await["n"], RESPONDENTS);
}

#[tokio::test]
async fn half_a_new_study_holds_no_name_and_leaves_no_row() {
    let lab = Lab::new().await;
    lab.break_off(import_table(&lab.engine, &table(), 2), ANY_ANSWER).await;
    lab.break_off(
        demo::add(&lab.engine, Operator, 5000),
        "SELECT form FROM attempts WHERE form IS NOT NULL LIMIT 1",
    )
    .await;
    assert_eq!(lab.study_names().await, [STUDY]);
    lab.tidy_later().await;
    assert_eq!((lab.count(ANY_TRACE).await, lab.count("SELECT name FROM studies").await), (0, 1));
}

#[tokio::test]
async fn half_an_import_counts_in_no_backup_and_lets_none_replace_a_real_one() {
    let (used, lab, folder) = (Lab::new().await, Lab::new().await, tempfile::tempdir().unwrap());
    let backup = async |lab: &Lab, name: &str| {
        engine::backup::write(&lab.engine, Operator, &folder.path().join(name)).await
    };
    demo::add(&used.engine, Operator, 4).await.unwrap();
    assert_eq!(backup(&used, "real").await.unwrap().answers, 20);

    let into_the_study = table().replace(",q0,", ",E1,").replace(",1,q1,", ",3,E3,");
    lab.break_off(lab.import(&into_the_study), ANY_ANSWER).await;
    let of_new_study = "SELECT text FROM answers WHERE question = 'q0' LIMIT 1";
    lab.break_off(import_table(&lab.engine, &table(), 2), of_new_study).await;
    assert_refused(backup(&lab, "real").await, "this database has none");
    let contents = backup(&lab, "other").await.unwrap();
    assert_eq!((contents.studies, contents.answers, contents.grades), (1, 0, 0));
}

#[tokio::test]
async fn a_demo_that_was_broken_off_shares_no_grade_with_the_next() {
    let (lab, clean) = (Lab::new().await, Lab::new().await);
    lab.break_off(demo::add(&lab.engine, Operator, 5000), "SELECT pile FROM grades LIMIT 1").await;
    let grades = async |lab: &Lab| {
        demo::add(&lab.engine, Operator, 8).await.unwrap();
        table_of(&lab.engine, "demo", TableName::Grades, "").await.len()
    };
    assert_eq!(grades(&lab).await, grades(&clean).await);
    lab.tidy_later().await;
    for query in ["SELECT pile FROM grades", "SELECT name FROM studies"] {
        assert_eq!(lab.count(query).await, clean.count(query).await);
    }
}

#[tokio::test]
async fn one_respondents_many_answers_are_stored_and_erased_in_several_steps() {
    let lab = Lab::new().await;
    let rows = (0..1500).map(|index| format!("model,pilot,1,q{index},1\n"));
    let table =
        "respondent,population,level,question,score\n".to_owned() + &String::from_iter(rows);
    lab.break_off(import_table(&lab.engine, &table, 2), ANY_ANSWER).await;
    assert!(lab.count("SELECT text FROM answers").await < 1500);
    lab.tidy_later().await;
    import_table(&lab.engine, &table, 2).await.unwrap();
    let (permit, fewer) = (
        permit(&lab.engine, "mine").await,
        "SELECT 'yes' WHERE (SELECT COUNT(*) FROM answers) < 1500",
    );
    lab.break_off(erasing::erase(&permit, Scope::Participants), fewer).await;
    assert_eq!(lab.count(ANY_ANSWER).await, 1);
    assert!(attempts::transcript::list(&permit, None, None).await.unwrap().is_empty());

    let (folder, later) =
        (tempfile::tempdir().unwrap(), lab.engine.later_by(Duration::from_secs(60)));
    let backup = engine::backup::write(&later, Operator, &folder.path().join("copy")).await;
    assert_eq!(backup.unwrap().answers, 0);
}

#[tokio::test]
async fn one_table_from_two_devices_is_stored_once() {
    let (lab, table) = (Lab::new().await, table());
    let new =
        tokio::join!(import_table(&lab.engine, &table, 2), import_table(&lab.engine, &table, 2));
    let table = table.replace(",q0,", ",E1,").replace(",1,q1,", ",3,E3,");
    for (first, second) in [new, tokio::join!(lab.import(&table), lab.import(&table))] {
        assert_eq!(first.unwrap().added + second.unwrap().added, RESPONDENTS);
    }
    assert_eq!(lab.count("SELECT kind FROM respondents").await, 2 * RESPONDENTS);
}

#[tokio::test]
async fn what_is_half_erased_is_wholly_hidden_and_then_finished_by_another_process() {
    for scope in [Scope::Study, Scope::Batch(Batch::Import(ImportId(1))), Scope::Participants] {
        let lab = Lab::new().await;
        import_table(&lab.engine, &table(), 2).await.unwrap();
        let permit = permit(&lab.engine, "mine").await;
        lab.break_off(erasing::erase(&permit, scope), FIRST_IS_GONE).await;
        assert_eq!(lab.count(ANY_ANSWER).await, 1);
        match scope {
            Scope::Study => assert_eq!(lab.study_names().await, [STUDY]),
            _ => assert!(table_of(&lab.engine, "mine", TableName::Answers, "").await.is_empty()),
        }
        lab.tidy_later().await;
        assert_eq!(lab.execute(ANY_TRACE).await, [""; 0], "{scope:?}");
        if scope == Scope::Participants {
            assert_eq!(permit.renewed().await.unwrap().study.erased as usize, RESPONDENTS);
        }
    }
}

#[tokio::test]
async fn a_change_to_very_many_standings_is_whole_before_anyone_reads_them() {
    const DUE: &str = "SELECT pile FROM standings WHERE need = 'second_grade'";
    let lab = Lab::new().await;
    import_table(&lab.engine, &table(), 2).await.unwrap();
    let permit = permit(&lab.engine, "mine").await;
    lab.break_off(grading::set_double_percent(&permit, 100), DUE).await;
    assert!(lab.count(DUE).await < 2 * RESPONDENTS);
    table_of(&lab.engine, "mine", TableName::Levels, "").await;
    assert_eq!(lab.count(DUE).await, 2 * RESPONDENTS);
}

#[tokio::test]
async fn an_edit_that_is_broken_off_reaches_every_earlier_grade_and_no_later_one() {
    const OUTDATED: &str = "SELECT grader FROM grades WHERE is_outdated";
    let lab = Lab::with_source(&correcting::study(correcting::WRONG)).await;
    let rows = String::from_iter((0..RESPONDENTS).map(|index| format!("r{index},pilot,sum,5,2\n")));
    lab.import(&format!("respondent,population,question,answer,score\n{rows}")).await.unwrap();
    lab.check().await;
    let ta = lab.member("ta", Role::Grader).await;

    let right = correcting::study(&correcting::WRONG.replace("= 5", "= 4"));
    lab.break_off(lab.edit(&right, &Default::default()), "SELECT task FROM backlog").await;
    assert!(lab.count(OUTDATED).await < RESPONDENTS);
    lab.score(&ta, &lab.sheet_of(&ta, Duty::Grade, 1).await, 0).await;

    lab.table(TableName::Levels).await;
    assert_eq!(lab.execute(OUTDATED).await, ["imported"; RESPONDENTS]);
    assert_eq!(lab.progress().await[0].checking as usize, RESPONDENTS - 1);
    assert_eq!(lab.count("SELECT task FROM backlog").await, 0);
}

#[tokio::test]
async fn a_grade_reaches_all_of_a_pile_that_is_too_large_for_one_transaction() {
    const SIZE: usize = 2050;
    let lab = Lab::with_source(&correcting::study(correcting::WRONG)).await;
    let rows = String::from_iter((0..SIZE).map(|index| format!("r{index},pilot,sum,5\n")));
    lab.import(&format!("respondent,population,question,answer\n{rows}")).await.unwrap();
    lab.check().await;
    let ta = lab.member("ta", Role::Grader).await;
    lab.score(&ta, &lab.sheet_of(&ta, Duty::Grade, 1).await, 1).await;
    const GRADED: &str = "SELECT source FROM answers JOIN standings USING (check_id, pile) WHERE score_numerator = 1";
    assert_eq!(lab.execute(GRADED).await, ["person"; SIZE]);
}

#[tokio::test]
async fn half_a_replay_is_no_run_and_leaves_no_row() {
    const PEOPLE: usize = 70;
    const SESSIONS: &str = "SELECT stage FROM attempts WHERE run_id IS NOT NULL";
    let (lab, server) = (Lab::with_one_question("", "").await, MockServer::start().await);
    lab.collect(&["3"; PEOPLE]).await;
    let permit = lab.permit().await;
    let replay = |model: &str| NewRun {
        replay: Some("people".into()),
        model: Some(model.into()),
        population: None,
        ..request(&server, 0)
    };
    lab.break_off(runs::start(&permit, vec![replay("a"), replay("b")]), SESSIONS).await;
    assert!(runs::list(&permit).await.unwrap().is_empty());
    assert_eq!(lab.count("SELECT status FROM runs WHERE status = 'running'").await, 0);
    let other = NewRun { population: Some("a".into()), ..replay("c") };
    assert!(matches!(runs::start(&permit, vec![other]).await, Err(Error::WouldPool { .. })));
    lab.tidy_later().await;
    assert_eq!((lab.count(SESSIONS).await, lab.count("SELECT status FROM runs").await), (0, 0));

    let started = runs::start(&permit, vec![replay("a"), replay("b")]).await.unwrap();
    assert_eq!(Vec::from_iter(started.iter().map(|run| run.is_moving())), [true; 2]);
    assert_eq!(lab.count(SESSIONS).await, 2 * PEOPLE);
}

#[tokio::test]
async fn a_class_that_saves_at_once_from_two_devices_each_gets_its_own_newest_texts() {
    let lab = Lab::with_one_question("", "").await;
    let take = async |number: usize| {
        let student = Student::consenting(&lab.engine).await;
        let save = |edit| student.save(1, typed(&format!("{number} {edit}"), 1, edit), Move::Stay);
        try_join_all([2, 4, 1, 3].map(save)).await.unwrap();
        let posed = attempts::question(&lab.engine, &student.attempt().await, 1).await;
        assert_eq!(posed.unwrap().saved.text, format!("{number} 4"));
    };
    join_all((0..40).map(take)).await;
}

#[tokio::test]
async fn of_two_devices_that_save_over_one_version_at_once_one_is_refused() {
    let lab = Lab::with_one_question("", "").await;
    for _ in 0..10 {
        let attempt = Student::consenting(&lab.engine).await.attempt().await;
        let edits = [typed("left", 1, 1), typed("right", 2, 1)];
        let save = |edit| attempts::save_answer(&lab.engine, &attempt, 1, edit, None, Move::Stay);
        let kept = match tokio::join!(save(&edits[0]), save(&edits[1])) {
            (Ok(()), Err(Error::EditedElsewhere { .. })) => "left",
            (Err(Error::EditedElsewhere { .. }), Ok(())) => "right",
            both => panic!("{both:?}"),
        };
        assert_eq!(lab.execute("SELECT text FROM answers ORDER BY id DESC LIMIT 1").await, [kept]);
    }
}

#[tokio::test]
async fn more_readers_than_connections_all_get_their_counts() {
    let lab = Lab::with_one_question("", "").await;
    lab.collect(&["3"]).await;
    let counts = join_all((0..40).map(async |_| lab.progress().await[0].waiting)).await;
    assert_eq!(counts, [1; 40]);
}

#[tokio::test]
async fn two_devices_that_open_the_first_question_together_get_one_set_of_items() {
    let lab = Lab::with_one_question("", "").await;
    let student = Student::consenting(&lab.engine).await;
    assert_eq!(lab.count(ANY_ANSWER).await, 0);
    let (first, second) = tokio::join!(student.attempt(), student.attempt());
    assert_eq!((first.question_count, second.question_count), (1, 1));
    assert_eq!(lab.count("SELECT text FROM answers").await, 1);
}

#[tokio::test]
async fn a_study_waits_for_no_other_studys_checks() {
    const DUE: &str = "SELECT text FROM answers WHERE check_due_at IS NOT NULL";
    let lab =
        Lab::with_one_question("", "checker = 'gcd-trace'\nparams = { steps_required = false }")
            .await;
    let student = Student::consenting(&lab.engine).await;
    student.save(1, typed("3", 1, 1), Move::Forward).await.unwrap();
    student.finish(&[]).await;
    demo::add(&lab.engine, Operator, 8).await.unwrap();
    let queued = checking::check_again(&permit(&lab.engine, "demo").await).await.unwrap() as usize;
    assert!(queued > 0 && lab.count(DUE).await == queued + 1);
    checking::finish_study(&lab.permit().await).await.unwrap();
    assert_eq!(lab.count(DUE).await, queued);
}
