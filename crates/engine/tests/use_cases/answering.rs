use engine::attempts::{self, Edit, Move};
use engine::drafts::fingerprint;
use engine::export::TableName;
use engine::model::Caller::Operator;
use engine::model::{ANSWER_LIMIT, Duty, Role};
use engine::studies::{self, Change};
use engine::{Engine, Error, grading, token};
use futures::future::join_all;

use crate::lab::{Lab, STUDY, Student, assert_refused, source, typed};

fn consent(token: &str) -> attempts::Consent<'_> {
    attempts::Consent { token, ..Default::default() }
}

#[tokio::test]
async fn saved_text_is_the_same_on_resume_for_the_grader_and_in_the_export() {
    let text = "\n</textarea><b> 0<x<55 a*b*c &amp; {{x}} ');--\n    indented\n\t🙂 ";
    let lab = Lab::new().await;
    let student = Student::at_first_question(&lab.engine).await;
    student.save(1, typed(&text.replace('\n', "\r\n"), 1, 1), Move::Stay).await.unwrap();

    let restarted = Engine::open(&lab.location, Default::default()).await.unwrap();
    let student = Student { engine: restarted, ..student };
    assert_eq!(student.text(1).await, text);
    student.finish(&[]).await;
    let grader = lab.member("ta", Role::Grader).await;
    let id =
        grading::next(&lab.seat(&grader, Duty::Grade).await, None, &[]).await.unwrap().unwrap();
    assert_eq!(grading::sheet(&lab.seat(&grader, Duty::Grade).await, id).await.unwrap().text, text);
    assert_eq!(lab.table(TableName::Answers).await[0]["answer"], text);
}

#[tokio::test]
async fn every_request_can_be_sent_twice_at_once_and_again_later() {
    let lab = Lab::new().await;
    let student = Student { engine: lab.engine.clone(), token: token::new() };
    for _ in 0..2 {
        for begun in
            join_all([(); 2].map(|()| attempts::begin(&lab.engine, STUDY, consent(&student.token))))
                .await
        {
            begun.unwrap();
        }
        join_all([(); 2].map(|()| student.introduce("doctoral", 5))).await;
        join_all([(); 2].map(|()| student.finish(&["a", "b", "c", "d", "e"]))).await;
    }
    let answers = lab.table(TableName::Answers).await;
    assert_eq!(
        answers.iter().map(|row| row["answer"].as_str().unwrap()).collect::<String>(),
        "abcde"
    );
    assert_eq!(lab.table(TableName::Respondents).await.len(), 1);
}

#[tokio::test]
async fn neither_a_late_autosave_nor_an_old_tab_undoes_newer_text() {
    let lab = Lab::new().await;
    let student = Student::at_first_question(&lab.engine).await;
    student.save(1, typed("the whole answer", 10, 16), Move::Forward).await.unwrap();
    student.save(1, typed("the wh", 10, 6), Move::Stay).await.unwrap();
    let untouched = Edit { base: fingerprint(""), ..typed("", 9, 0) };
    student.save(1, untouched, Move::Forward).await.unwrap();
    let old_tab = Edit { base: fingerprint(""), ..typed(" ", 9, 1) };
    assert!(matches!(
        student.save(1, old_tab, Move::Stay).await,
        Err(Error::EditedElsewhere { .. })
    ));
    assert_eq!(student.text(1).await, "the whole answer");

    let base = fingerprint("the whole answer");
    student.save(1, Edit { base, ..typed("", 11, 0) }, Move::Forward).await.unwrap();
    assert_eq!(lab.table(TableName::Answers).await[0]["state"], "skipped");
}

#[tokio::test]
async fn text_that_cannot_be_saved_is_refused_and_the_old_text_stays() {
    let lab = Lab::new().await;
    let student = Student::at_first_question(&lab.engine).await;
    let longest = "x".repeat(ANSWER_LIMIT);
    student.save(1, typed(&longest, 1, 1), Move::Stay).await.unwrap();
    assert!(matches!(
        student.save(1, typed(&format!("{longest}x"), 1, 2), Move::Stay).await,
        Err(Error::TooLarge(_))
    ));
    assert!(matches!(student.save(6, typed("x", 1, 2), Move::Stay).await, Err(Error::NotFound(_))));

    studies::set_open(&lab.permit().await, false).await.unwrap();
    assert!(matches!(
        student.save(1, typed("closed", 1, 3), Move::Stay).await,
        Err(Error::Conflict(_))
    ));
    assert_refused(attempts::begin(&lab.engine, STUDY, consent(&token::new())).await, "is closed");
    studies::set_open(&lab.permit().await, true).await.unwrap();
    student.finish(&[]).await;
    assert!(matches!(
        student.save(1, typed("finished", 1, 4), Move::Stay).await,
        Err(Error::Conflict(_))
    ));
    assert_eq!(student.text(1).await, longest);
}

#[tokio::test]
async fn editing_a_question_leaves_old_answers_with_the_wording_that_was_shown() {
    let lab = Lab::new().await;
    let edited = |words| source().replace("prompt = \"Use the", &format!("prompt = \"{words}"));
    let (study, change) =
        studies::update(&lab.engine, Operator, &edited("Try the"), &Default::default())
            .await
            .unwrap();
    assert_eq!((study.version, change), (1, Change::Updated));
    let early = Student::at_first_question(&lab.engine).await;
    early.answer(&["early"]).await;

    assert!(matches!(
        studies::add(&lab.engine, Operator, &edited("Run the")).await,
        Err(Error::StudyExists(_))
    ));
    studies::update(&lab.engine, Operator, &edited("Run the"), &Default::default()).await.unwrap();
    assert_eq!(
        studies::add(&lab.engine, Operator, &edited("Run the")).await.unwrap().1,
        Change::Unchanged
    );
    Student::at_first_question(&lab.engine).await.answer(&["late"]).await;

    assert!(
        attempts::question(&lab.engine, &early.attempt().await, 2)
            .await
            .unwrap()
            .prompt
            .starts_with("Try the")
    );
    let answers = lab.table(TableName::Answers).await;
    for (row, answer, version, wording) in
        [(&answers[0], "early", 1, "Try the"), (&answers[5], "late", 2, "Run the")]
    {
        assert!(row["answer"] == answer && row["study_version"] == version, "{row}");
        assert!(row["prompt"].as_str().unwrap().starts_with(wording));
    }
}
