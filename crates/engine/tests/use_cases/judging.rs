use std::time::Duration;

use engine::calling::{Limits, Prices};
use engine::export::TableName;
use engine::judging::{self, NewJudging};
use engine::model::{Account, Duty, Role};
use engine::providers::ProviderChoice;
use engine::{Engine, agreement, grading};
use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, ResponseTemplate};

use crate::lab::Lab;
use crate::mock_server::MockServer;
use crate::runs::{model, reply};

pub fn request(server: &MockServer) -> NewJudging {
    let provider = ProviderChoice { base_url: Some(server.uri()), ..ProviderChoice::default() };
    NewJudging {
        model: "arbiter".into(),
        provider,
        may_send_answers: true,
        ..NewJudging::default()
    }
}

/// It replies with the answer that it was given to grade.
async fn parrot() -> MockServer {
    let server = MockServer::start().await;
    let repeat = |request: &wiremock::Request| {
        let quoted = request.body_json::<Value>().unwrap()["messages"][1]["content"].clone();
        reply(
            serde_json::from_str::<Value>(quoted.as_str().unwrap()).unwrap()["answer"].clone(),
            "stop",
        )
    };
    Mock::given(any()).respond_with(repeat).mount(&server).await;
    server
}

async fn lab(texts: &[&str]) -> (Lab, Account) {
    let lab = Lab::with_one_question("", "").await;
    lab.collect(texts).await;
    let admin = lab.member("admin", Role::Admin).await;
    (lab, admin)
}

#[tokio::test]
async fn a_judge_is_hidden_and_left_out_until_the_study_opts_in_and_junk_is_no_grade() {
    let sound = r#"{"reason": "A slip.", "score": 1}"#;
    let two_verdicts = format!("{sound}\n{sound}");
    let (lab, admin) =
        lab(&[sound, sound, "junk", r#"{"reason": "Superb.", "score": 7}"#, &two_verdicts]).await;
    let server = parrot().await;
    let unasked = NewJudging { may_send_answers: false, ..request(&server) };
    let refusal = judging::start(&lab.permit_of(&admin).await, unasked).await.unwrap_err();
    assert!(refusal.to_string().contains(&server.uri()));

    assert_eq!(judging::start(&lab.permit_of(&admin).await, request(&server)).await.unwrap(), 4);
    judging::judge_due(&Engine::open(&lab.location, Default::default()).await.unwrap())
        .await
        .unwrap();
    let judging = &judging::list(&lab.permit().await).await.unwrap()[0];
    assert_eq!((judging.waiting, judging.graded, judging.unusable), (0, 1, 3));
    let level = async || {
        lab.columns(TableName::Levels, &["n", "mean", "judged", "ungraded"]).await[0].clone()
    };
    assert_eq!(level().await, json!([0, null, 0, 5]));
    grading::set_counted_judge(&lab.permit().await, Some("arbiter")).await.unwrap();
    assert_eq!(level().await, json!([0, null, 2, 5]));

    let grader = lab.member("ta", Role::Grader).await;
    while let Some(sheet) = lab.next(&grader, Duty::Grade).await {
        assert!(sheet.history.is_empty() && sheet.hint.is_none() && sheet.earlier.is_none());
        lab.score(&grader, &sheet, 0).await;
    }
    assert_eq!(level().await, json!([5, 0.0, 0, 0]));
    let judged = &agreement::agreement(&lab.permit().await).await.unwrap().judges[0];
    assert_eq!(
        (judged.population.as_str(), judged.measures.n, judged.leniency.unwrap().value),
        ("people", 1, 1.0)
    );
    assert_eq!(judging::start(&lab.permit_of(&admin).await, request(&server)).await.unwrap(), 3);
}

#[tokio::test]
async fn a_refused_key_stops_the_judge_with_the_reason_and_only_an_admin_may_aim_it() {
    let ((lab, admin), server) = (lab(&["3"]).await, model(vec![ResponseTemplate::new(401)]).await);
    let researcher = lab.member("lead", Role::Researcher).await;
    assert!(matches!(
        judging::start(&lab.permit_of(&researcher).await, request(&server)).await,
        Err(engine::Error::Forbidden)
    ));
    judging::start(&lab.permit_of(&admin).await, request(&server)).await.unwrap();
    judging::judge_due(&lab.engine).await.unwrap();
    let judging = judging::list(&lab.permit().await).await.unwrap().remove(0);
    assert!(judging.waiting == 0 && judging.stop_reason.unwrap().contains("refused access"));
}

#[tokio::test]
async fn a_second_judge_does_not_replace_the_one_that_counts_which_the_results_name() {
    let (lab, admin) = lab(&["3"]).await;
    let permit = lab.permit_of(&admin).await;
    for (name, score) in [("first", 2), ("second", 0)] {
        let verdict = json!({"reason": "So.", "score": score}).to_string();
        let server = model(vec![reply(json!(verdict), "stop")]).await;
        judging::start(&permit, NewJudging { model: name.into(), ..request(&server) })
            .await
            .unwrap();
        judging::judge_due(&lab.engine).await.unwrap();
        grading::set_counted_judge(&permit, Some("first")).await.unwrap();
    }
    assert_eq!(lab.table(TableName::Answers).await[0]["score"], 2.0);
    let results = engine::results::results(&lab.permit().await, Default::default()).await.unwrap();
    assert!(results.methods(&permit).await.unwrap().contains("a model judge’s (first)"));
    grading::set_counted_judge(&permit, Some("second")).await.unwrap();
    assert_eq!(lab.table(TableName::Answers).await[0]["score"], 0.0);
}

#[tokio::test]
async fn a_call_that_hangs_is_given_up_when_its_judge_is_stopped() {
    let (lab, admin) = lab(&["3"]).await;
    let hanging = model(vec![ResponseTemplate::new(200).set_delay(Duration::from_secs(600))]).await;
    let (permit, second) = (lab.permit_of(&admin).await, model(vec![]).await);
    judging::start(&permit, request(&hanging)).await.unwrap();
    let replace = async {
        while hanging.received_requests().await.unwrap().is_empty() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        judging::stop(&permit).await.unwrap();
        judging::start(&permit, request(&second)).await.unwrap();
    };
    let both = async { tokio::join!(judging::judge_due(&lab.engine), replace) };
    tokio::time::timeout(Duration::from_secs(60), both).await.unwrap().0.unwrap();
    judging::judge_due(&lab.engine).await.unwrap();
    assert_eq!(second.received_requests().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_judge_has_room_to_think_outlasts_an_outage_and_keeps_to_its_cap() {
    let (lab, admin) = lab(&["a", "b", "c", "d", "e"]).await;
    let verdict = reply(json!(r#"{"reason": "A slip.", "score": 1}"#), "stop");
    let down = ResponseTemplate::new(529).insert_header("retry-after-ms", "1");
    let cut = reply(json!("{"), "abort").insert_header("retry-after-ms", "1");
    let server = model([vec![down; 10], vec![cut], vec![verdict; 9]].concat()).await;
    // With no counts from the provider, each try costs its worst case of 1.
    let prices = Some(Prices { input: 0.0, output: 20_000.0 });
    let limits = Limits { prices, spending_cap: Some(3.5), ..Limits::default() };
    let permit = lab.permit_of(&admin).await;
    for (request, limit, graded) in [
        (NewJudging { max_tokens: Some(50), limits, ..request(&server) }, 50, 2),
        (request(&server), 32_000, 3),
    ] {
        judging::start(&permit, request).await.unwrap();
        judging::judge_due(&lab.engine).await.unwrap();
        let judging = judging::list(&permit).await.unwrap().remove(0);
        let last =
            server.received_requests().await.unwrap().pop().unwrap().body_json::<Value>().unwrap();
        assert_eq!((&last["max_tokens"], judging.graded), (&json!(limit), graded));
        assert_eq!(
            judging.stop_reason.is_some_and(|reason| reason.contains("spending cap")),
            limit == 50
        );
    }
}

#[tokio::test]
async fn more_answers_than_one_step_takes_are_each_queued_once() {
    let ((lab, admin), server) = (lab(&[]).await, parrot().await);
    let rows =
        String::from_iter((0..450).map(|index| format!("r{index},pilot,gcd,text {index}\n")));
    lab.import(&format!("respondent,population,question,answer\n{rows}")).await.unwrap();
    assert_eq!(judging::start(&lab.permit_of(&admin).await, request(&server)).await.unwrap(), 450);
    let queued = "SELECT MIN(text) FROM judge_calls JOIN answers ON answers.id = answer_id GROUP BY answer_id HAVING COUNT(*) = 1";
    assert_eq!(lab.execute(queued).await.len(), 450);
}
