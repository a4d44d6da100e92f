use engine::export::TableName;
use engine::model::Caller::Operator;
use engine::{demo, results};
use serde_json::{Value, json};

use crate::lab::{Lab, import_table, permit, table_of, view};

/// Each word of a population's line is a respondent, and each of its digits the score at one level.
/// A dot is a level that they did not meet.
async fn lab(levels: &[&str], populations: &[(&str, &str)]) -> Lab {
    let mut csv = "respondent,population,level,question,score\n".to_owned();
    for (population, respondents) in populations {
        for (respondent, scores) in respondents.split(' ').enumerate() {
            let met = levels.iter().zip(scores.chars()).filter(|(_, score)| *score != '.');
            csv.extend(
                met.map(|(level, score)| format!("{respondent},{population},{level},{score}\n")),
            );
        }
    }
    let lab = Lab::new().await;
    import_table(&lab.engine, &csv, 2).await.unwrap();
    lab
}

async fn found(lab: &Lab, table: TableName, query: &str, level: &str, columns: &[&str]) -> Value {
    let rows = table_of(&lab.engine, "mine", table, query).await;
    let row = rows.iter().find(|row| row["level"] == level).unwrap();
    let rounded = |value: &Value| {
        value
            .as_f64()
            .filter(|_| value.is_f64())
            .map_or(value.clone(), |value| json!((value * 1e4).round() / 1e4))
    };
    columns.iter().map(|column| rounded(&row[column])).collect()
}

#[tokio::test]
async fn levels_are_paired_within_respondents_and_tracks_that_they_did_not_share_are_not() {
    let lab =
        lab(&["1,q", "2,q", "3a,q", "3b,q"], &[("class", "220. 210. 201. 21.2 10.1 21.2 2111")])
            .await;
    let columns = ["paired", "n_a", "n_b", "difference", "p"];
    // Six differences are negative and one is 0, so two of the 64 patterns of signs are as extreme.
    assert_eq!(
        found(&lab, TableName::Contrasts, "", "2 − 1", &columns).await,
        json!([true, 7, 7, -1.0, 0.0313])
    );
    assert_eq!(
        found(&lab, TableName::Contrasts, "", "3b − 3a", &columns).await,
        json!([false, 3, 3, 1.3333, 0.2])
    );
    assert_eq!(
        found(&lab, TableName::Contrasts, "", "all", &["contrast", "difference", "p"]).await,
        json!(["slope", -0.4286, 0.125])
    );
}

#[tokio::test]
async fn populations_that_met_different_questions_can_be_compared_on_the_shared_ones() {
    let lab = lab(&["1,easy", "1,hard"], &[("a", "20 20"), ("b", "1. 1.")]).await;
    let columns = ["difference", "same_questions"];
    assert_eq!(found(&lab, TableName::Comparisons, "", "1", &columns).await, json!([0.0, false]));
    assert_eq!(
        found(&lab, TableName::Comparisons, "shared_questions=true", "1", &columns).await,
        json!([1.0, true])
    );
}

#[tokio::test]
async fn a_sentence_states_a_direction_only_when_the_corrected_test_supports_it() {
    let (low, high) = (["0"; 8].join(" "), ["2"; 8].join(" "));
    let lab = lab(&["1,q"], &[("a", &low), ("b", &high), ("c", "2 2 0 1 2 2"), ("d", "2")]).await;
    let tests =
        results::results(&permit(&lab.engine, "mine").await, view("")).await.unwrap().tests();
    let sentence = |a: &str, b: &str| {
        tests
            .rows
            .iter()
            .find(|row| row.population_a == a && row.population_b == b)
            .unwrap()
            .sentence()
    };
    assert!(sentence("a", "b").starts_with(
        "Scores were lower for a than for b at level 1 (difference −2.00; 95% interval"
    ));
    assert!(
        sentence("b", "c").starts_with("The data do not settle")
            && sentence("b", "c").contains("would usually show a difference of")
    );
    assert!(sentence("a", "d").starts_with("There are too few respondents"));
    assert_eq!(
        found(
            &lab,
            TableName::Comparisons,
            "where=population=a&where=population=d&interval=t",
            "1",
            &["difference", "ci_low"]
        )
        .await,
        json!([-2.0, null])
    );
}

#[tokio::test]
async fn planned_tests_come_first_once_each_and_another_model_changes_none_of_them() {
    let Lab { engine, .. } = &Lab::new().await;
    demo::add(engine, Operator, 48).await.unwrap();
    let contrasts = table_of(engine, demo::NAME, TableName::Contrasts, "").await;
    let planned: Vec<&Value> =
        contrasts.iter().take_while(|row| !row["hypothesis"].is_null()).collect();
    assert_eq!(planned.len(), 4 + 2 * 4 + 2);
    let step =
        |row: &&Value| row["level"] == "3 − 2" && row["population_b"] == "simulated older model";
    assert_eq!(contrasts.iter().filter(step).count(), 1);

    let difference = |a: &str, b: &str| {
        let is_it = |row: &&&Value| {
            row["level"] == "4b+5b − 4a+5a" && row["population_a"] == a && row["population_b"] == b
        };
        planned.iter().find(is_it).unwrap()["difference"].as_f64().unwrap()
    };
    let (model, people) = ("simulated newer model", "simulated all people");
    assert!(
        (difference(model, people) - (difference(model, model) - difference(people, people))).abs()
            < 1e-12
    );

    let fewer = "where=population=simulated newer model&where=population=simulated doctoral&where=population=simulated undergraduate";
    for row in table_of(engine, demo::NAME, TableName::Contrasts, fewer).await {
        assert!(contrasts.contains(&row), "{row}");
    }
}
