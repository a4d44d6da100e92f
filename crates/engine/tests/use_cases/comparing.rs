use engine::demo;
use engine::export::TableName::{Comparisons, Contrasts, Hypotheses, Levels};
use engine::model::Caller::Operator;
use serde_json::{Value, json};

use crate::lab::{Lab, table_of};
use crate::scored::{assert_says, many};

/// The expected values were computed with SciPy 1.17.1.
#[tokio::test]
async fn means_and_differences_on_uneven_questions_match_scipy() {
    let populations = [
        ("x", "2....2 1..2.0 0.1.1. 20.1.1 1.11.. 212022 2.2.0. 220.11 ..2.22"),
        (
            "y",
            ".02.02 02.022 .202.1 .0222. .2.2.2 .1.222 20.2.2 .1.222 221... .12..2 22.1.1 10..11 .2.0.2 2....0",
        ),
    ];
    let lab = Lab::scored("", &["1,a", "1,b", "2,c", "3a,d", "3b,e", "3b,f"], &populations).await;
    assert_eq!(
        lab.at(Levels, "", "all", &["mean", "ci_low", "ci_high", "method"]).await,
        json!([[1.2901, 0.8671, 1.5926, "mid-p"], [1.3631, 1.0818, 1.5442, "mid-p"]])
    );
    for (level, expected) in [
        ("1", [-0.0639, -0.7524, 0.5824, 0.8633]),
        ("3", [-0.3211, -0.8111, 0.2072, 0.2467]),
        ("all", [-0.1506, -0.6376, 0.3166, 0.5541]),
    ] {
        assert_eq!(
            lab.at(Comparisons, "", level, &["difference", "ci_low", "ci_high", "p"]).await,
            json!([expected])
        );
        for method in ["interval=bounded", "interval=t", "interval=bootstrap"] {
            assert_eq!(
                lab.at(Comparisons, method, level, &["difference", "p"]).await,
                json!([[expected[0], expected[3]]])
            );
        }
    }
}

#[tokio::test]
async fn levels_are_paired_within_respondents_and_tracks_that_they_did_not_share_are_not() {
    let class = [("class", "220. 210. 201. 21.2 10.1 21.2 2111")];
    let lab = Lab::scored("", &["1,q", "2,q", "3a,q", "3b,q"], &class).await;
    // Six differences are negative and one is 0, so two of the 64 patterns of signs are as extreme.
    let columns = ["paired", "n_a", "n_b", "difference", "p"];
    assert_eq!(lab.at(Contrasts, "", "2 − 1", &columns).await, json!([[true, 7, 7, -1.0, 0.0313]]));
    assert_eq!(
        lab.at(Contrasts, "", "3b − 3a", &columns[..4]).await,
        json!([[false, 3, 3, 1.3333]])
    );
    assert_eq!(
        lab.at(Contrasts, "", "all", &["contrast", "difference", "p"]).await,
        json!([["slope", -0.4286, 0.125]])
    );
}

#[tokio::test]
async fn pairs_with_ungraded_answers_take_the_least_favourable_filling() {
    let lab =
        Lab::scored("", &["1,p", "2,q"], &[("class", &many(&[("20", 8), ("?0", 1), ("1?", 1)]))])
            .await;
    let columns = ["difference", "difference_low", "difference_high", "p"];
    // At best the last two have differences of 0 and 1, and then 4 of 512 patterns are as extreme.
    assert_eq!(lab.at(Contrasts, "", "2 − 1", &columns).await, json!([[-2.0, -1.9, -1.5, 0.0078]]));
}

#[tokio::test]
async fn a_question_that_one_side_never_met_drops_out_unless_its_questions_have_no_names() {
    let populations = [("a", "20 20"), ("b", "1. 1.")];
    let lab = Lab::scored("", &["1,easy", "1,hard"], &populations).await;
    lab.import("respondent,population,level,score\n1,c,1,1\n2,c,1,1").await.unwrap();
    let columns = ["population_a", "population_b", "difference", "same_questions"];
    assert_eq!(
        lab.at(Comparisons, "", "1", &columns).await,
        json!([["a", "b", 1.0, false], ["a", "c", 0.0, false], ["b", "c", 0.0, false]])
    );
    assert_eq!(
        lab.at(Comparisons, "shared_questions=true", "1", &columns).await,
        json!([["a", "b", 1.0, false]])
    );
}

#[tokio::test]
async fn a_sentence_states_a_direction_only_when_the_corrected_test_supports_it() {
    let (low, high) = (many(&[("0", 8)]), many(&[("2", 8)]));
    let lab =
        Lab::scored("", &["1,q"], &[("a", &low), ("b", &high), ("c", "2 2 0 1 2 2"), ("d", "2")])
            .await;
    let tests = lab.results("").await.tests();
    let sentence = |a, b| tests.rows().find(|row| row.is_between(a, b)).unwrap().sentence();
    let clear = "Scores were lower for a than for b on the one question of level 1 (difference −2.00; 95% interval";
    assert_says(&sentence("a", "b"), &[clear, "corrected within this pair"]);
    assert_says(
        &sentence("b", "c"),
        &["The data do not settle", "would usually detect a true difference of"],
    );
    assert_says(
        &sentence("a", "d"),
        &["The data do not settle", "would usually miss any difference"],
    );
    let alone = "where=population=a&where=population=d&interval=t";
    assert_eq!(
        lab.at(Comparisons, alone, "1", &["difference", "ci_low"]).await,
        json!([[-2.0, null]])
    );
}

#[tokio::test]
async fn a_verdict_follows_the_expected_direction_and_the_order_of_the_models() {
    let plan = |models: &str, expect: &str| {
        format!(
            r#"populations.models = {models}
            hypotheses = [{{ id = "H", statement = "", tests = [
                {{ compare = "populations", a = "each population", b = "each population", levels = ["1"] {expect} }}] }}]"#
        )
    };
    let [low, middle, high] = ["0", "1", "2"].map(|score| many(&[(score, 20)]));
    let higher = r#", expect = "higher""#;
    for (models, expect, expected) in [
        (r#"["a", "b", "c"]"#, higher, json!(["supported", 3, 3, 0])),
        (r#"["c", "b", "a"]"#, higher, json!(["contradicted", 3, 0, 3])),
        (r#"["a", "c", "b"]"#, higher, json!(["mixed", 3, 2, 1])),
        (r#"["c", "b", "a"]"#, r#", expect = "lower""#, json!(["supported", 3, 3, 0])),
        (r#"["a", "b"]"#, higher, json!(["supported", 3, 1, 0])),
        ("[]", higher, json!(["unsettled", 3, 0, 0])),
        (r#"["a", "b", "c"]"#, "", json!(["unsettled", 3, 0, 0])),
    ] {
        let lab = Lab::scored(
            &plan(models, expect),
            &["1,q"],
            &[("a", &low), ("b", &middle), ("c", &high)],
        )
        .await;
        let found =
            lab.columns(Hypotheses, &["verdict", "tests", "supporting", "contradicting"]).await;
        assert_eq!(found[0], expected, "{models} {expect}");
    }
}

#[tokio::test]
async fn a_larger_family_detects_less_and_the_matrix_corrects_for_all_its_pairs() {
    let (some, more) = (many(&[("20", 10), ("02", 10)]), many(&[("20", 17), ("02", 3)]));
    let lab = Lab::scored("", &["1,p", "2,q"], &[("a", &some), ("b", &some)]).await;
    let detectable = async |query| {
        lab.at(Comparisons, query, "1", &["detectable"]).await[0][0].as_f64().unwrap()
    };
    assert!(detectable("").await > 1.05 * detectable("where=question=p").await);

    let lab =
        Lab::scored("", &["1,p"], &[("a", &some), ("b", &more), ("c", &some), ("d", &some)]).await;
    let is_marked = async |query| {
        let results = lab.results(query).await;
        let cells = results.matrices(&results.tests_between(), "1").remove(0).cells;
        assert_eq!(
            [cells[0][1], cells[1][0]].map(|cell| cell.unwrap().difference.printed()),
            ["−0.70", "0.70"]
        );
        cells[0][1].unwrap().is_clear
    };
    assert!(is_marked("where=population=a&where=population=b").await && !is_marked("").await);
}

#[tokio::test]
async fn planned_tests_come_first_once_each_and_another_model_changes_no_exploratory_one() {
    let Lab { engine, .. } = &Lab::new().await;
    demo::add(engine, Operator, 48).await.unwrap();
    let contrasts = table_of(engine, demo::NAME, Contrasts, "").await;
    let planned: Vec<&Value> =
        contrasts.iter().take_while(|row| !row["hypothesis"].is_null()).collect();
    assert_eq!(planned.len(), 4 + 2 * 4 + 2);
    let step =
        |row: &&Value| row["level"] == "3 − 2" && row["population_b"] == "simulated older model";
    assert_eq!(contrasts.iter().filter(step).count(), 1);

    let fewer = "where=population=simulated newer model&where=population=simulated doctoral";
    let mut exploratory = table_of(engine, demo::NAME, Contrasts, fewer).await;
    exploratory.retain(|row| row["hypothesis"].is_null());
    assert!(!exploratory.is_empty());
    for mut row in exploratory {
        assert_eq!(row.as_object_mut().unwrap().remove("filter").unwrap(), fewer);
        assert!(contrasts.contains(&row), "{row}");
    }
}
