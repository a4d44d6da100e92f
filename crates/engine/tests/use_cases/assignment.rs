use std::collections::BTreeMap;
use std::time::Duration;

use engine::export::TableName;
use engine::model::Caller::Operator;
use engine::model::Stage;
use engine::recruiting::links;
use engine::{Engine, attempts, token};
use futures::future::join_all;
use serde_json::json;

use crate::lab::{Lab, STUDY, Student, assert_refused, table_of};

const DAY: Duration = Duration::from_secs(24 * 3600);

async fn assigned(engine: &Engine, population: &str) -> (String, Student) {
    let student = Student::consenting(engine).await;
    student.give_background(population).await;
    (student.attempt().await.conditions["algorithm"].clone(), student)
}

/// Each finishes, unless they are given flow and `abandon_flow`. Gives how many were given flow.
async fn class(engine: &Engine, population: &str, size: usize, abandon_flow: bool) -> usize {
    let mut given_flow = 0;
    for _ in 0..size {
        let (algorithm, student) = assigned(engine, population).await;
        given_flow += usize::from(algorithm == "flow");
        if !(abandon_flow && algorithm == "flow") {
            student.introduce(population, 5).await;
            student.finish(&["x"]).await;
        }
    }
    given_flow
}

#[tokio::test]
async fn places_that_one_population_abandons_go_to_no_other_and_are_mixed_in_with_its_own() {
    let lab = Lab::new().await;
    assert_eq!(class(&lab.engine, "undergraduate", 38, true).await, 19);
    let next_day = lab.engine.later_by(DAY);
    assert_eq!(class(&next_day, "doctoral", 16, false).await, 8);
    // Each block of three has one freed place.
    assert_eq!(class(&next_day, "undergraduate", 15, false).await, 10);
}

#[tokio::test]
async fn a_place_that_is_held_is_not_given_out_again() {
    let lab = Lab::new().await;
    assert_eq!(class(&lab.engine, "other", 4, true).await, 2);
    assert_eq!(class(&lab.engine, "other", 6, false).await, 3);
}

#[tokio::test]
async fn someone_who_corrects_their_population_keeps_their_topic_and_frees_their_place() {
    let lab = Lab::new().await;
    let (algorithm, student) = assigned(&lab.engine, "other").await;
    student.give_background("doctoral").await;
    assert_eq!(student.attempt().await.conditions["algorithm"], algorithm);
    // What is left of the first block, then a block with the freed place.
    assert_eq!(class(&lab.engine, "other", 4, false).await, 2);
}

#[tokio::test]
async fn a_rating_that_rerouted_can_be_changed_until_there_is_a_question() {
    let lab = Lab::new().await;
    let pair = [assigned(&lab.engine, "other").await, assigned(&lab.engine, "other").await];
    let (_, student) = pair.iter().find(|(algorithm, _)| algorithm == "flow").unwrap();
    for step in [1, 5, 2] {
        attempts::rate(&lab.engine, &student.attempt().await, "flow", Some(step)).await.unwrap();
    }
    let attempt = student.attempt().await;
    assert_eq!(
        (attempt.stage, attempt.conditions["algorithm"].as_str()),
        (Stage::Questions, "flow")
    );
    assert_eq!(attempt.self_ratings, BTreeMap::from([("flow".to_owned(), 5)]));
}

#[tokio::test]
async fn a_links_population_is_spelt_as_the_study_spells_it_or_refused_as_confusing() {
    let lab = Lab::new().await;
    for (typed, expected) in [
        ("Master’s", Ok("master's")),
        ("MASTERS", Ok("master's")),
        ("Section A", Ok("Section A")),
        ("section-a", Ok("Section A")),
        ("Section B", Ok("Section B")),
        ("class of 2027", Ok("class of 2027")),
        ("class of 2028", Ok("class of 2028")),
        ("graduates", Err("Choose one of master's, doctoral")),
        ("Graduate", Err("names a group")),
        ("All people", Err("names a group")),
        ("undergraduates", Err("nearly this study's population “undergraduate”")),
        ("docotral", Err("“doctoral”")),
    ] {
        let made = links::add_shared(&lab.permit().await, crate::lab::for_population(typed)).await;
        let newest = links::list(&lab.permit().await).await.unwrap().pop().unwrap();
        match expected {
            Ok(name) => {
                assert_eq!((made.is_ok(), newest.population.as_deref()), (true, Some(name)))
            }
            Err(reason) => assert!(made.unwrap_err().to_string().contains(reason), "{typed}"),
        }
    }
}

#[tokio::test]
async fn people_whose_population_has_a_groups_name_count_in_that_group() {
    let lab = Lab::with_one_question("", "").await;
    for population in ["graduates", "doctoral"] {
        let code = links::add_shared(&lab.permit().await, crate::lab::for_population(population))
            .await
            .unwrap();
        Student::through(&lab.engine, attempts::Door::Link(code))
            .await
            .unwrap()
            .finish(&[""])
            .await;
    }
    let grouped = crate::lab::one_question("groups.graduates = [\"doctoral\"]", "");
    engine::studies::update(&lab.engine, Operator, &grouped, &Default::default()).await.unwrap();
    let rows = table_of(&lab.engine, STUDY, TableName::Levels, "group=graduates").await;
    assert_eq!([&rows[0]["population"], &rows[0]["n"]], [&json!("graduates"), &json!(2)]);
}

#[tokio::test]
async fn a_low_rating_of_flow_reroutes_to_euclid_once_however_often_it_is_sent() {
    let lab = Lab::new().await;
    let mut assigned = BTreeMap::new();
    for _ in 0..2 {
        let student = Student::consenting(&lab.engine).await;
        student.give_background("master's").await;
        assigned.insert(student.attempt().await.conditions["algorithm"].clone(), student);
    }
    let student = &assigned["flow"];
    for _ in 0..2 {
        attempts::rate(&lab.engine, &student.attempt().await, "flow", Some(3)).await.unwrap();
    }
    let attempt = student.attempt().await;
    assert_eq!(
        (attempt.stage, attempt.rerouted_from("euclid"), attempt.conditions["algorithm"].as_str()),
        (Stage::SelfRating, Some("flow"), "euclid")
    );
    assert_refused(
        attempts::rate(&lab.engine, &attempt, "euclid", Some(7)).await,
        "choose the statement",
    );
    attempts::rate(&lab.engine, &attempt, "euclid", Some(1)).await.unwrap();
    assert!(
        attempts::question(&lab.engine, &student.attempt().await, 1)
            .await
            .unwrap()
            .prompt
            .contains("Euclidean")
    );
}

#[tokio::test]
async fn previews_count_nowhere_and_others_who_leave_do_not_unbalance_a_population() {
    let lab = Lab::new().await;
    for _ in 0..5 {
        let preview = Student { engine: lab.engine.clone(), token: token::new() };
        attempts::begin_preview(&lab.permit().await, &preview.token, None).await.unwrap();
        preview.introduce("doctoral", 6).await;
        preview.finish(&["preview"; 5]).await;
    }
    assert!(
        lab.table(TableName::Respondents).await.is_empty()
            && lab.table(TableName::Answers).await.is_empty()
    );
    assert_eq!(lab.progress().await, []);

    // They stop at different points, so the blocks that they leave behind are uneven.
    for abandoner in 0..6 {
        let student = Student::consenting(&lab.engine).await;
        if abandoner < 2 {
            student.give_background("other").await
        } else {
            student.introduce("other", 5).await
        }
    }
    let next_day = lab.engine.later_by(Duration::from_secs(24 * 3600));
    join_all(
        (0..30).map(async |_| Student::at_first_question(&next_day).await.finish(&["x"; 5]).await),
    )
    .await;

    let mut finishers = BTreeMap::new();
    for row in lab.table(TableName::Respondents).await.iter().filter(|row| row["finished"] == true)
    {
        *finishers.entry(row["form"].to_string()).or_insert(0) += 1;
    }
    assert_eq!(finishers.into_values().collect::<Vec<_>>(), [5; 6]);
}

#[tokio::test]
async fn a_class_that_arrives_at_once_through_two_servers_and_sends_twice_is_exactly_balanced() {
    let lab = Lab::new().await;
    let other = Engine::open(&lab.location, Default::default()).await.unwrap();
    let arrive = async |number: usize| {
        let student = Student::consenting(&lab.engine).await;
        let engine = if number.is_multiple_of(3) { &lab.engine } else { &other };
        let again = Student { engine: engine.clone(), token: student.token.clone() };
        let population = ["doctoral", "undergraduate"][number % 2];
        tokio::join!(student.give_background(population), again.give_background(population));
        (population, student.attempt().await.conditions["algorithm"].clone())
    };
    let mut assigned = futures::future::join_all((0..120).map(arrive)).await;
    assigned.sort();
    assert_eq!(Vec::from_iter(assigned.chunk_by(|a, b| a == b).map(<[_]>::len)), [30; 4]);
    assert_eq!(lab.execute("SELECT outcome FROM places WHERE held_until > 0").await.len(), 120);
}
