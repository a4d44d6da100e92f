use engine::export::TableName;
use engine::model::Caller::Operator;
use engine::model::{AttemptId, Role};
use engine::quiz::built_in_study;
use engine::runs::{self, NewRun};
use engine::{attempts, checking, studies};
use serde_json::{Value, json};
use wiremock::Mock;
use wiremock::matchers::any;

use crate::lab::{Lab, Student, one_question, permit, table_of};
use crate::mock_server::MockServer;
use crate::runs::{messages, model, reply, request, run};

/// Six pairs have 64 ways to flip their signs.
fn p_in_64ths(row: &Value) -> i64 {
    (row["p"].as_f64().unwrap() * 64.0).round() as i64
}

#[tokio::test]
async fn a_replay_asks_each_counted_persons_own_items_and_is_compared_in_pairs() {
    let (lab, server) = (Lab::new().await, model(vec![]).await);
    let random =
        one_question("", "").replace("{ a = 24, b = 15 }", "{ draws = [{ range = [10, 9999] }] }");
    studies::update(&lab.engine, Operator, &random, &Default::default()).await.unwrap();
    lab.collect(&["right", "no", "no", "no", "no", "no", "no", "excluded"]).await;
    let leaver = Student::consenting(&lab.engine).await;
    leaver.finish(&["no"]).await;
    attempts::exclude_by_hand(&lab.permit().await, AttemptId(8), Some("A test")).await.unwrap();
    studies::update(
        &lab.engine,
        Operator,
        &random.replace("{{ a }},", "Now {{ a }},"),
        &Default::default(),
    )
    .await
    .unwrap();

    assert_eq!(
        run(&lab, NewRun { replay: Some("people".into()), ..request(&server, 0) })
            .await
            .plan
            .sessions,
        8
    );
    let answers = lab.table(TableName::Answers).await;
    let prompt = |respondent: &Value| {
        &answers.iter().find(|row| row["respondent"] == *respondent).unwrap()["prompt"]
    };
    for session in &lab.table(TableName::Respondents).await[9..17] {
        assert_eq!(prompt(&session["respondent"]), prompt(&session["replay_of"]));
    }
    attempts::withdraw(&lab.engine, &leaver.attempt().await).await.unwrap();
    lab.grade_all(&lab.member("ta", Role::Grader).await).await;
    let row = &lab.table(TableName::Comparisons).await[0];
    // Six of seven pairs differ, all one way: p = 2 / 2⁶.
    assert_eq!(
        json!([row["paired"], row["n_a"], row["n_b"], p_in_64ths(row)]),
        json!([true, 7, 7, 2])
    );
    assert!((row["difference"].as_f64().unwrap() - 12.0 / 7.0).abs() < 1e-12);
}

#[tokio::test]
async fn flow_examples_opens_with_the_example_scores_right_or_wrong_and_pairs_its_conditions() {
    let (lab, server) = (Lab::new().await, MockServer::start().await);
    // It gets the trivial problem right only after an example.
    let respond = |request: &wiremock::Request| {
        let turns = messages(request);
        let has_example = turns
            .get(2)
            .is_some_and(|turn| turn["content"].as_str().unwrap().contains("No other path"));
        let asked = turns.last().unwrap()["content"].as_str().unwrap();
        let capacities: Vec<u64> =
            asked.lines().filter_map(|line| line.split("capacity ").nth(1)?.parse().ok()).collect();
        let flow =
            if asked.contains("B -> C") { capacities[0].min(capacities[1]) } else { capacities[0] };
        reply(
            json!(format!(
                "The maximum flow is {}.",
                if has_example && capacities.len() == 2 { flow } else { 999 }
            )),
            "stop",
        )
    };
    Mock::given(any()).respond_with(respond).mount(&server).await;
    studies::add(&lab.engine, Operator, built_in_study("flow-examples").unwrap()).await.unwrap();
    let started =
        crate::runs::start(&permit(&lab.engine, "flow-examples").await, request(&server, 12))
            .await
            .unwrap();
    runs::drive(&lab.engine, &started).await.unwrap();
    checking::check_due(&lab.engine).await.unwrap();

    let contrasts = table_of(&lab.engine, "flow-examples", TableName::Contrasts, "").await;
    let planned = contrasts[..2].iter().map(|row| {
        json!([row["level"], row["paired"], row["n_a"], row["difference"], p_in_64ths(row)])
    });
    assert_eq!(
        planned.collect::<Value>(),
        json!([["1", true, 6, 1.0, 2], ["2", true, 6, 0.0, 64]])
    );
}

#[tokio::test]
async fn two_runs_with_one_seed_are_compared_in_pairs_but_not_across_form_sets() {
    let (lab, server) = (Lab::new().await, model(vec![]).await);
    for (population, seed, forms) in
        [("a", 1, "random"), ("b", 1, "random"), ("c", 2, "random"), ("d", 1, "survey")]
    {
        let (population, forms) = (Some(population.into()), Some(forms.into()));
        run(&lab, NewRun { population, seed: Some(seed), forms, ..request(&server, 4) }).await;
    }
    let rows = lab.at(TableName::Comparisons, "", "all", &["population_b", "paired"]).await;
    assert_eq!(
        rows.as_array().unwrap()[..3],
        [json!(["b", true]), json!(["c", false]), json!(["d", false])]
    );
}
