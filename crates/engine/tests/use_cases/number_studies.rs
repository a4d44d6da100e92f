//! What the number studies need of the engine: follow-ups, votes, data sets, and the question as the unit.

use engine::data::{self, DataOptions, DataReport};
use engine::export::TableName;
use engine::model::Caller::Operator;
use engine::model::Role;
use engine::quiz::built_in_study;
use engine::results::{self, Drawing};
use engine::runs::{self, NewRun, Pace};
use engine::{access, checking, studies};
use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, ResponseTemplate};

use crate::lab::{Lab, STUDY, Student, assert_refused, permit, table_of, view};
use crate::mock_server::MockServer;
use crate::runs::{messages, model, reply, request, run};

/// The built-in study, under the lab's usual name.
async fn lab_with(name: &str) -> Lab {
    let source = built_in_study(name)
        .unwrap()
        .replace(&format!("name = \"{name}\""), &format!("name = \"{STUDY}\"\naudit_share = 0"));
    let lab = Lab::new().await;
    studies::update(&lab.engine, Operator, &source, &Default::default()).await.unwrap();
    lab
}

async fn load(lab: &Lab, file: impl Into<Vec<u8>>) -> engine::Result<DataReport> {
    data::load(&lab.permit().await, file.into(), DataOptions::default()).await
}

fn sorted(question: &str) -> String {
    let mut numbers: Vec<&str> =
        engine::quiz::without_instruction(question).lines().last().unwrap().split(", ").collect();
    numbers.sort();
    numbers.join(", ")
}

/// It is given the last question, and how many messages there are.
async fn model_that(answers: impl Fn(&str, usize) -> String + Send + Sync + 'static) -> MockServer {
    let server = MockServer::start().await;
    let respond = move |request: &wiremock::Request| {
        let turns = messages(request);
        reply(
            json!(answers(turns.last().unwrap()["content"].as_str().unwrap(), turns.len())),
            "stop",
        )
    };
    Mock::given(any()).respond_with(respond).mount(&server).await;
    server
}

#[tokio::test]
async fn the_second_step_counts_only_after_a_first_that_is_finally_right() {
    let lab = lab_with("place-value").await;
    // Right for k = 3, wrong for 4, and for a person to judge with 5 and 6.
    let server =
        model_that(|question, turns| match (turns, sorted(question).split(", ").count()) {
            (1, 4) => "1, 2, 3, 4".into(),
            (1, 5) => format!("{} is right, or 1, 2, 3, 4, 5", sorted(question)),
            (1, 6) => format!("{}, no: 1, 2, 3, 4, 5, 6", sorted(question)),
            _ => sorted(question),
        })
        .await;
    let ended = run(&lab, NewRun { concurrency: Some(1), ..request(&server, 4) }).await;
    assert_eq!(
        (ended.status, server.received_requests().await.unwrap().len()),
        (runs::Status::Finished, 7)
    );
    checking::check_due(&lab.engine).await.unwrap();
    let second_step = async || {
        let cell = lab.cell("mock", "2").await;
        json!([cell["n"], cell["mean"], cell["not_asked"], cell["provisional"]])
    };
    assert_eq!(second_step().await, json!([1, null, 1, true]));

    let grader = lab.member("ta", Role::Grader).await;
    while let Some(sheet) = lab.next(&grader, engine::model::Duty::Grade).await {
        lab.score(&grader, &sheet, sheet.text.contains("right").into()).await;
    }
    assert_eq!(second_step().await, json!([2, 1.0, 2, false]));
}

#[tokio::test]
async fn a_person_is_asked_the_second_step_anyway_but_it_counts_in_the_same_way() {
    let lab = lab_with("place-value").await;
    let student = Student::consenting(&lab.engine).await;
    assert_eq!(student.attempt().await.question_count, 6);
    let mut texts = Vec::new();
    for row in lab.table(TableName::Answers).await {
        texts.push(sorted(row["prompt"].as_str().unwrap()));
    }
    (texts[2], texts[4]) = ("1, 2, 3".into(), String::new());
    student.finish(&texts.iter().map(String::as_str).collect::<Vec<_>>()).await;
    checking::check_due(&lab.engine).await.unwrap();
    assert_eq!(
        lab.columns(TableName::Answers, &["state", "score"]).await,
        json!([
            ["answered", 1.0],
            ["answered", 1.0],
            ["answered", 0.0],
            ["not_asked", null],
            ["skipped", 0.0],
            ["not_asked", null]
        ])
    );
}

#[tokio::test]
async fn the_most_frequent_value_wins_and_an_interrupted_vote_keeps_its_samples() {
    let lab = lab_with("arithmetic").await;
    load(&lab, "What is 1/2 + 0?\n1/2\n").await.unwrap();
    let said = |text: &str| reply(json!(text), "stop");
    let replies = vec![
        said("3"),
        said("It is 0.5"),
        ResponseTemplate::new(400),
        reply(json!("3"), "length"),
        said("2/4"),
        said("No idea."),
        said("7"),
        said("1/2"),
    ];
    let server = model(replies).await;
    let asking = |samples| NewRun {
        samples: Some(samples),
        repeats: Some(1),
        forms: Some("loaded".into()),
        ..request(&server, 0)
    };
    let failed = run(&lab, asking(5)).await;
    let resumed =
        runs::resume(&lab.engine, Operator, failed.id, Pace::default(), None).await.unwrap();
    runs::drive(&lab.engine, &resumed).await.unwrap();
    run(&lab, asking(2)).await;
    assert_eq!(
        lab.columns(TableName::Answers, &["population", "answer"]).await,
        json!([["mock (5 samples)", "It is 0.5"], ["mock (2 samples)", "7"]])
    );
    let votes: Value =
        lab.table(TableName::Samples).await.iter().map(|row| row["vote"].clone()).collect();
    assert_eq!(votes, json!(["3", "0.5", null, null, "0.5", null, "7", "0.5"]));
    assert_eq!(
        server.received_requests().await.unwrap()[0].body_json::<Value>().unwrap()["temperature"],
        0.7
    );

    let refused = crate::runs::start(
        &permit(&Lab::new().await.engine, STUDY).await,
        NewRun { samples: Some(3), ..request(&server, 1) },
    )
    .await;
    assert!(refused.unwrap_err().to_string().contains("Samples vote on a value"));
}

#[tokio::test]
async fn repeats_are_averaged_within_a_question_and_conditions_are_paired_by_it() {
    let lab = lab_with("word-problems").await;
    let rows: String = (11..17).map(|number| format!("How many is {number}?,{number}\n")).collect();
    load(&lab, format!("question,answer\n{rows}")).await.unwrap();
    // It repeats the question, and so is right, unless that is in words.
    let server =
        model_that(|question, _| match question.lines().last().unwrap().trim_end_matches('?') {
            asked if asked.contains('1') => asked.replace("How many", "The answer"),
            _ => "0".into(),
        })
        .await;
    let only = |name: &str, value: &str| [(name.to_owned(), value.to_owned())].into();
    run(
        &lab,
        NewRun { repeats: Some(3), conditions: only("approach", "chain"), ..request(&server, 0) },
    )
    .await;
    assert_eq!(messages(&server.received_requests().await.unwrap()[0]).len(), 17);
    checking::check_due(&lab.engine).await.unwrap();

    let cell = &table_of(&lab.engine, STUDY, TableName::Levels, "by=numbers").await[0];
    assert_eq!(
        json!([cell["numbers"], cell["n"], cell["unit"], cell["mean"], cell["se"]]),
        json!(["digits", 6, "question", 1.0, 0.0])
    );
    let test = &lab.table(TableName::Contrasts).await[0];
    assert_eq!(
        json!([
            test["hypothesis"],
            test["paired"],
            test["n_a"],
            test["difference"],
            (test["p"].as_f64().unwrap() * 64.0).round()
        ]),
        json!(["H1", true, 6, -1.0, 2.0])
    );
    let results =
        results::results(&lab.permit().await, view("standard_errors=true")).await.unwrap();
    let Drawing::Drawn(figure) = results.chart(&results.figure_names()[0]) else {
        panic!("no chart")
    };
    let rows = figure.table().rows;
    assert_eq!(rows[1], ["English words (mock)", "0% (0% to 0%), n = 6", "–"]);
    assert_eq!(rows[3], ["Published: digits (mock)", "76.8%", "80%"]);
}

#[tokio::test]
async fn two_conditions_are_compared_only_where_the_others_are_alike() {
    let lab = lab_with("numerals").await;
    // It can solve a puzzle only with the familiar signs.
    let server = model_that(|question, _| match question.contains(['+', '×', '−']) {
        true => engine::quiz::numerals::solve(question).first().unwrap().to_string(),
        false => "0".into(),
    })
    .await;
    let conditions = [("variables".to_owned(), "letters".to_owned())].into();
    run(
        &lab,
        NewRun {
            repeats: Some(1),
            forms: Some("context".into()),
            conditions,
            ..request(&server, 0)
        },
    )
    .await;
    checking::check_due(&lab.engine).await.unwrap();
    let contrasts = lab.table(TableName::Contrasts).await;
    let difference = |a: &str, b: &str| {
        contrasts
            .iter()
            .find(|row| row["side_a"] == a && row["side_b"] == b && row["level"] == "all")
            .unwrap()["difference"]
            .clone()
    };
    assert_eq!(difference("operators = familiar", "operators = implicit"), 1.0);
    // Only implicit puzzles have the hint, so the familiar ones must not count against it.
    assert_eq!(difference("context = hint", "context = none"), 0.0);
}

#[tokio::test]
async fn a_data_set_has_one_hash_however_it_was_saved() {
    let lab = lab_with("arithmetic").await;
    let lines = "What is 5/2?\n2.5\nZoë has 7. How many?\n1200\n";
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packed, lines.as_bytes()).unwrap();
    let first = load(&lab, lines).await.unwrap();
    assert!(first.is_new && first.rows == 2 && first.remarks.concat().contains("--forms loaded"));
    for file in [
        packed.finish().unwrap(),
        format!("\u{feff}Week 3\r\n\r\n{}", lines.replace('\n', "\r\n\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "My set\n\n ANSWER ;Question\n2,5;What is 5/2?\n;\n1200;Zoë has 7. How many?\n".chars().map(|letter| letter as u8).collect(),
        "question;answer\nWhat is\u{a0}5/2?;2,5\nZoe\u{308} has 7. How many?;1.200,0\n".into(),
"problem,answer\nWhat is 5/2?,2.50\nZoë has 7. How many?,\"So #### 1,200\"\n".into(),
        json!([{"Question": "What is 5/2?", "Answer": 2.5}, {"Body": "Zoë has 7", "Question": "How many?", "Answer": 1200.0}]).to_string().into(),
    ] {
        let again = load(&lab, file).await.unwrap();
        assert_eq!((again.hash, again.is_new), (first.hash.clone(), false));
    }
}

#[tokio::test]
async fn a_faulty_data_set_is_refused_a_doubtful_one_kept_and_a_loaded_one_outlives_edits() {
    let lab = lab_with("word-problems").await;
    for (file, reason) in [
        ("question,answer\nA?,1\nB?,many\n", "Line 3: the answer `many`"),
        ("question;answer\nA?;1,125\n", "could be a decimal one"),
        ("question,answer\n,1\n", "the question is empty"),
        ("question,result\nA?,1\n", "needs the columns"),
        (
            "What is 1 + 1?\n2\nWhat is 2 + 2?\nWhat is 3 + 3?\n6\n",
            "Line 3: the question is not followed",
        ),
    ] {
        let refusal = load(&lab, file).await.unwrap_err().to_string();
        assert!(refusal.contains(reason), "{refusal}");
    }
    lab.collect(&["1"]).await;
    let report = load(&lab, "ID,question,equation,answer\nq-7,A?,( 4.0 + 1.0 ),1\n").await.unwrap();
    assert_eq!(
        report.remarks[0],
        "Line 2 (q-7) has an equation worth 5, but the answer 1. The answer was kept."
    );
    lab.collect(&["1"]).await;
    let caveats =
        async |query| results::results(&lab.permit().await, view(query)).await.unwrap().caveats();
    assert!(caveats("").await.contains("Different sets of questions are pooled"));
    assert!(
        caveats("where=study_version=2")
            .await
            .contains(&format!("Questions: the loaded set {}.", &report.hash[..12]))
    );

    let source = studies::source(&lab.permit().await).await.unwrap();
    assert_eq!(studies::add(&lab.engine, Operator, &source).await.unwrap().0.version, 2);
    let (edited, _) = studies::update(
        &lab.engine,
        Operator,
        &source.replace("six short", "6 short"),
        &Default::default(),
    )
    .await
    .unwrap();
    assert_eq!(edited.definition.data["problems"].rows()[0].answer, "1");
    data::unload(&lab.permit().await, None).await.unwrap();
    assert_eq!(
        access::studies_of(&lab.engine, Operator).await.unwrap()[0].0.definition.data["problems"]
            .rows()
            .len(),
        24
    );
}

#[tokio::test]
async fn only_an_admin_has_the_server_fetch_a_data_set() {
    let (lab, server) = (Lab::new().await, MockServer::start().await);
    assert!(data::download(Operator, &server.uri()).await.unwrap_err().to_string().contains("404"));
    Mock::given(any())
        .respond_with(ResponseTemplate::new(200).set_body_string("rows"))
        .mount(&server)
        .await;
    assert_eq!(data::download(Operator, &server.uri()).await.unwrap(), b"rows");
    assert_refused(
        data::download(lab.member("ra", Role::Researcher).await.caller(), &server.uri()).await,
        "may not do that",
    );
    assert_eq!(server.received_requests().await.unwrap().len(), 2);
}

#[tokio::test]
async fn two_models_met_the_same_questions_only_if_they_met_the_same_problems() {
    let (lab, server) = (lab_with("arithmetic").await, model_that(|_, _| "1".into()).await);
    for (population, seed) in [("a", 1), ("b", 1), ("c", 2)] {
        run(
            &lab,
            NewRun { population: Some(population.into()), seed: Some(seed), ..request(&server, 4) },
        )
        .await;
    }
    checking::check_due(&lab.engine).await.unwrap();
    let rows =
        lab.table(TableName::Comparisons).await.into_iter().filter(|row| row["level"] == "all");
    assert_eq!(
        rows.map(|row| json!([row["same_questions"], row["paired"]])).collect::<Value>(),
        json!([[true, true], [false, false], [false, false]])
    );
}
