//! What a paper takes: questions, figures, the table of means and the methods.

use std::io::Cursor;

use engine::export::TableName::{Levels, Means, Questions, Scales};
use engine::export::{self, Format, TableName};
use engine::figures::{Chart, Look};
use engine::model::Caller::Operator;
use engine::model::{AttemptId, Role};
use engine::quiz::analysis::Populations;
use engine::results::{Drawing, Results};
use engine::runs::NewRun;
use engine::{attempts, authoring, studies, time};
use serde_json::json;
use wiremock::ResponseTemplate;

use crate::lab::{Lab, STUDY, Student, assert_refused, file_of, source, view};
use crate::runs::{model, request, run};
use crate::scored::{assert_says, csv, many};

fn series(results: &Results, figure: &str) -> Vec<(String, Look)> {
    let Drawing::Drawn(figure) = results.chart(figure) else { panic!("{figure} is not drawn") };
    let Chart::Grouped(mut chart) = figure.chart else { panic!("it has no bars") };
    let drawn = chart
        .panels
        .remove(0)
        .series
        .into_iter()
        .filter(|one| one.points.iter().any(Option::is_some));
    drawn.map(|one| (one.name, one.look)).collect()
}

#[tokio::test]
async fn a_question_has_its_difficulty_and_discrimination_and_a_scale_needs_sixty_on_one_form() {
    let ordered = many(&[("222", 20), ("220", 20), ("200", 20), ("000", 20)]);
    let few = many(&[("222", 5), ("220", 5), ("200", 5), ("000", 4)]);
    let lab = Lab::scored("", &["1,p", "2,q", "3,r"], &[("few", &few), ("many", &ordered)]).await;
    let first = lab.at(Questions, "", "1", &["question", "n", "mean", "discrimination"]).await;
    assert_eq!(first, json!([["p", 19, 1.5789, null], ["p", 80, 1.5, 0.5222]]));
    let scales = lab.table(Scales).await;
    assert_eq!(
        json!([scales[0]["h"], scales[0]["finding"]]),
        json!([null, "Related, but not shown to be a scale"])
    );
    assert_eq!(scales[1]["finding"], "A scale");

    // Within an easy form and a hard one, the two levels are unrelated.
    let forms = many(&[
        ("22..", 25),
        ("21..", 25),
        ("12..", 25),
        ("11..", 25),
        ("..00", 25),
        ("..01", 25),
        ("..10", 25),
        ("..11", 25),
    ]);
    let lab = Lab::scored("", &["1,p", "2,q", "1,r", "2,s"], &[("class", &forms)]).await;
    assert_eq!(
        lab.columns(Scales, &["forms", "h", "finding"]).await,
        json!([[2, 0.0, "Too loose for a scale"]])
    );
}

#[tokio::test]
async fn every_table_can_be_split_by_form_or_question() {
    let (lab, server) = (Lab::new().await, model(vec![]).await);
    run(&lab, request(&server, 12)).await;
    lab.grade_all(&lab.member("ta", Role::Grader).await).await;
    assert_eq!(
        lab.at(Levels, "by=form", "4a", &["form", "n"]).await,
        json!([["euclid-2", 2], ["flow-1", 2]])
    );
    assert_eq!(
        lab.at(Levels, "by=question", "1", &["question", "n"]).await,
        json!([["E1", 6], ["F1", 6]])
    );
    assert_eq!(
        lab.at(Levels, "where=question=E1", "all", &["n", "filter"]).await,
        json!([[6, "where=question=E1"]])
    );
    assert_eq!(lab.at(Questions, "", "1", &["read", "tag_hedged"]).await[0], json!([6, 0.0]));
    for table in TableName::each() {
        file_of(&lab.engine, STUDY, table, Format::Csv, "by=question&by=form").await.unwrap();
    }
}

#[tokio::test]
async fn a_population_keeps_its_colour_and_place_and_the_researcher_sets_order_and_labels() {
    let (lab, server) = (Lab::new().await, model(vec![]).await);
    run(&lab, NewRun { population: Some("alpha".into()), ..request(&server, 2) }).await;
    lab.grade_all(&lab.member("ta", Role::Grader).await).await;
    lab.import(&csv(&["1,E1"], &[("doctoral", "2 1"), ("undergraduate", "1 0")])).await.unwrap();
    let named = |name: &str, colour| (name.to_owned(), Look::First(colour));
    let (undergraduate, doctoral, alpha) =
        (named("undergraduate", 2), named("doctoral", 1), named("alpha", 0));
    assert_eq!(
        series(&*lab.results("").await, "pooled"),
        [undergraduate.clone(), doctoral.clone(), alpha.clone()]
    );
    assert_eq!(series(&*lab.results("").await, "models"), [alpha]);
    assert_eq!(series(&*lab.results("where=population=doctoral").await, "means"), [doctoral]);

    let shown = Populations {
        order: vec!["alpha".into()],
        labels: [("doctoral".into(), "PhD".into())].into(),
        models: Vec::new(),
    };
    let base = authoring::populations_base(&lab.permit().await.study);
    for _ in 0..2 {
        assert_eq!(
            authoring::set_populations(&lab.permit().await, &shown, &base).await.unwrap().version,
            1
        );
    }
    assert_refused(
        authoring::set_populations(&lab.permit().await, &Populations::default(), &base).await,
        "changed elsewhere",
    );
    assert_eq!(
        series(&*lab.results("").await, "means"),
        [named("alpha", 0), undergraduate, named("PhD", 1)]
    );
    assert_eq!(lab.cell("doctoral", "1").await["n"], 2);
}

#[tokio::test]
async fn a_chart_can_pool_tracks_and_the_table_of_means_marks_the_best_in_each_row() {
    let chart =
        r#"charts = [{ id = "main", title = "Main", along = "level", levels = ["1", "4"] }]"#;
    let populations = [("a", "220 222"), ("b", "201 221"), ("c", "20? 000")];
    let lab = Lab::scored(chart, &["1,p", "4a,q", "4b,r"], &populations).await;
    let Drawing::Drawn(figure) = lab.results("").await.chart("main") else { panic!("no chart") };
    assert_eq!(figure.table().columns, ["Series", "1", "Level 4"]);
    assert!(
        figure.table().rows[0][2].starts_with("1.50 (")
            && figure.table().rows[2][2].starts_with("0.00 … 0.50†")
    );

    assert_eq!(
        lab.columns(Means, &["level", "best"]).await,
        json!([["1", "a; b"], ["4a", "a"], ["4b", "a; b"]])
    );
    let printed = async |format| {
        String::from_utf8(file_of(&lab.engine, STUDY, Means, format, "").await.unwrap()).unwrap()
    };
    assert_says(
        &printed(Format::Markdown).await,
        &["| 4a | **2.00** | 1.00 | 0.00 |", "0.00 … 1.00†"],
    );
    assert_says(&printed(Format::Latex).await, &["4a & \\textbf{2.00} & 1.00 & 0.00 \\\\"]);
}

#[tokio::test]
async fn the_methods_name_the_models_their_settings_and_who_was_excluded_and_come_with_the_paper() {
    let lab = Lab::new().await;
    let dated = json!({"model": "mock-2026-01", "choices": [{"message": {"content": "right"}, "finish_reason": "stop"}]});
    let server = model(vec![ResponseTemplate::new(200).set_body_json(dated)]).await;
    let flow = [("algorithm".into(), "flow".into())].into();
    run(&lab, NewRun { temperature: Some(0.3), conditions: flow, ..request(&server, 3) }).await;
    for session in [1, 2] {
        attempts::exclude_by_hand(&lab.permit().await, AttemptId(session), Some("private"))
            .await
            .unwrap();
    }
    Student::at_first_question(&lab.engine).await.finish(&["right"]).await;
    Student::consenting(&lab.engine).await;
    lab.import("respondent,population,level,score,excluded\n1,old,1,2,true\n").await.unwrap();
    lab.grade_all(&lab.member("ta", Role::Grader).await).await;

    let methods = lab.results("").await.methods(&lab.permit().await).await.unwrap();
    let form = &lab.table(TableName::Respondents).await[2]["form"];
    let track = if form == "flow-1" {
        "levels 1, 2, 3, 4a and 5a were"
    } else {
        "levels 1, 2, 3, 4b and 5b were"
    };
    let said = [
        "We analysed mock (n = 1). Another 1 consented but never reached a question.",
        "The rule “Fewer than half the questions answered” excluded 1 of undergraduate.",
        "A researcher’s decision excluded 2 of mock.",
        "A mark in the imported table excluded 1 of old.",
        "1 session of “mock” took the form set survey (algorithm = flow) on",
        &time::date(lab.engine.now())[..4],
        "temperature 0.3",
        "named it “mock-2026-01”",
        track,
    ];
    assert_says(&methods, &said);
    assert!(!methods.contains("private"));

    let paper = export::paper(&lab.permit().await, view("")).await.unwrap();
    let mut paper = zip::ZipArchive::new(Cursor::new(paper)).unwrap();
    for name in [
        "figures/pooled.pdf",
        "figures/means.svg",
        "tables/means.tex",
        "tables/hypotheses.csv",
        "methods.txt",
    ] {
        assert!(paper.by_name(name).unwrap().size() > 100, "{name}");
    }
}

#[tokio::test]
async fn a_study_from_before_tests_had_directions_can_take_those_of_the_built_in_one() {
    let lab = Lab::new().await;
    let earlier = source().replace(", expect = \"higher\"", "").replace(", expect = \"lower\"", "");
    let (study, _) =
        studies::update(&lab.engine, Operator, &earlier, &Default::default()).await.unwrap();
    assert_eq!(authoring::newer_directions(&study).len(), 5);
    let study = authoring::take_newer_directions(&lab.permit().await).await.unwrap();
    assert_eq!(*study.definition, engine::quiz::Definition::parse(&source()).unwrap());
}
