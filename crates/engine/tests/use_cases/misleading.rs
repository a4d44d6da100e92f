//! Data on which plain methods say what is false.

use engine::export::TableName::{Agreement, Comparisons, Contrasts, Levels};
use engine::import::{self, ImportOptions, Target};
use engine::model::Caller::Operator;
use engine::model::{Duty, Role};
use engine::quiz::{EarlierAnswers, Random};
use engine::results::{self, Verdict};
use engine::runs::NewRun;
use engine::studies::{self, Ruling};
use engine::{grading, judging, simulation};
use serde_json::{Value, json};
use wiremock::Mock;
use wiremock::matchers::any;

use crate::lab::{Lab, one_question, permit, source, view};
use crate::mock_server::MockServer;
use crate::runs::{model, reply, request, run};
use crate::scored::{assert_says, bare_study, csv, many};

#[tokio::test]
async fn a_population_that_was_rerouted_to_the_easier_algorithm_gains_nothing_by_it() {
    let graduates = many(&[("2.", 10), (".1", 15), (".0", 15)]);
    let undergraduates = many(&[("2.", 24), ("1.", 12), (".0", 4)]);
    let populations = [("graduates", &*graduates), ("undergraduates", &*undergraduates)];
    let lab = Lab::scored("", &["4,euclid", "4,flow"], &populations).await;
    let plain = lab.at(Levels, "", "4", &["mean", "other_mix"]).await;
    assert_eq!(plain, json!([[0.875, "question"], [1.5, "question"]]));
    // The weights are 10·36/46 and 30·4/34, and the differences 1/3 and 1/2.
    let mixed = lab.at(Comparisons, "", "4", &["difference", "mean_a", "mean_b"]).await;
    assert_eq!(mixed, json!([[0.3851, 1.5338, 1.1486]]));
    assert_says(
        &lab.sentence("4").await,
        &["On a common mix of questions, the means are 1.53 and 1.15."],
    );
    let split = lab.at(Levels, "by=question", "4", &["question", "mean", "other_mix"]).await;
    assert_eq!(split[0], json!(["euclid", 2.0, null]));
}

#[tokio::test]
async fn leaving_early_is_no_better_than_skipping() {
    let (leavers, skippers) =
        (many(&[("222xx", 10), ("121xx", 10)]), many(&[("222ss", 10), ("121ss", 10)]));
    let questions = ["1,a", "2,b", "3,c", "4,d", "5,e"];
    let lab = Lab::scored("", &questions, &[("leavers", &leavers), ("skippers", &skippers)]).await;
    assert_eq!(lab.at(Comparisons, "", "all", &["difference", "p"]).await, json!([[0.0, 1.0]]));
    let said = ["levels 1, 2 and 3", "Left or failed on the way: 20 for leavers, 0 for skippers."];
    assert_says(&lab.sentence("all").await, &said);
    assert_eq!(lab.cell("leavers", "all").await["other_mix"], "question");
}

#[tokio::test]
async fn one_behaviour_has_one_mean_on_short_forms_and_long_ones() {
    let questions = ["1,a", "2,b", "3,c", "4a,d", "4b,e", "5a,f", "5b,g"];
    let (five, seven) = (many(&[("2220.0.", 5), ("222.0.0", 5)]), many(&[("2220000", 10)]));
    let lab = Lab::scored("", &questions, &[("five", &five), ("seven", &seven)]).await;
    assert_eq!(
        lab.at(Levels, "", "all", &["mean", "other_mix"]).await,
        json!([[1.2, null], [1.2, null]])
    );
    assert_eq!(lab.at(Comparisons, "", "all", &["difference"]).await, json!([[0.0]]));
}

#[tokio::test]
async fn a_reworded_question_is_another_until_the_edit_is_called_a_correction() {
    let (lab, server) = (Lab::with_one_question("", "").await, model(vec![]).await);
    let ask = async |population: &str| {
        run(&lab, NewRun { population: Some(population.into()), ..request(&server, 6) }).await;
    };
    let edit = async |source: &str, earlier_answers| {
        let ruling = Ruling { earlier_answers, ..Ruling::default() };
        studies::update(&lab.engine, Operator, source, &ruling).await.unwrap();
    };
    let pairs = async || lab.at(Comparisons, "", "1", &["population_a", "population_b"]).await;
    ask("a").await;
    let harder = one_question("", "").replace("{{ a }},", "In your head: {{ a }},");
    edit(&harder, None).await;
    ask("b").await;
    lab.grade_all(&lab.member("ta", Role::Grader).await).await;
    assert_eq!(pairs().await, json!([]));
    assert_eq!(
        lab.at(engine::export::TableName::Questions, "", "1", &["wording"]).await,
        json!([[1], [2]])
    );

    // Neither a note nor bringing the first wording back makes a third question.
    edit(&one_question("", "notes = \"Be kind.\""), None).await;
    ask("c").await;
    assert_eq!(pairs().await, json!([["a", "c"]]));

    let (_, first_edit) = studies::decisions(&lab.permit().await).await.unwrap().remove(0);
    for (said, expected) in [(EarlierAnswers::Correct, 3), (EarlierAnswers::Keep, 1)] {
        studies::decide(&lab.permit().await, "gcd", Some(first_edit.version_id), said)
            .await
            .unwrap();
        assert_eq!(pairs().await.as_array().unwrap().len(), expected);
    }
    // It can be said with the edit, or just after.
    for (population, first_said) in [("d", Some(EarlierAnswers::Correct)), ("e", None)] {
        let typo = one_question("", "").replace("{{ a }},", &format!("{population}: {{{{ a }}}},"));
        edit(&typo, first_said).await;
        edit(&typo, Some(EarlierAnswers::Correct)).await;
        ask(population).await;
        assert!(pairs().await.as_array().unwrap().contains(&json!(["a", population])));
    }
}

#[tokio::test]
async fn half_graded_cells_have_a_range_and_show_no_difference() {
    let (first, second) = (many(&[("2", 30), ("?", 30)]), many(&[("0", 30), ("?", 30)]));
    let (nearly, none) = (many(&[("2", 9), ("?", 1)]), many(&[("?", 10)]));
    let populations = [("a", &*first), ("b", &*second), ("c", &*nearly), ("d", &*none)];
    let lab = Lab::scored("", &["1,q"], &populations).await;
    assert_eq!(
        lab.at(Levels, "", "1", &["n", "mean", "mean_low", "mean_high", "ci_high"]).await,
        json!([
            [30, null, 1.0, 2.0, 2.0],
            [30, null, 0.0, 1.0, 1.25],
            [9, 2.0, 1.8, 2.0, 2.0],
            [0, null, 0.0, 2.0, 2.0]
        ])
    );
    let rows = lab
        .at(Comparisons, "", "1", &["difference", "difference_low", "difference_high", "p"])
        .await;
    assert_eq!(rows[0], json!([null, 0.0, 2.0, 1.0]));
    // However the rest are graded, c is above b.
    assert!(rows[3][2] == -0.8 && rows[3][3].as_f64().unwrap() < 0.05, "{rows}");
    assert_says(&lab.sentence("1").await, &["do not settle", "between 0.00 and 2.00 once graded"]);
}

#[tokio::test]
async fn a_judge_that_likes_long_answers_counts_only_as_corrected_by_a_random_sample() {
    let lab = Lab::with_one_question("", "").await;
    let mut table = "respondent,population,level,question,answer\n".to_owned();
    for (population, index) in
        ["long", "short"].iter().flat_map(|name| (0..60).map(move |index| (name, index)))
    {
        table += &format!("{index},{population},1,gcd,{population} {index}\n");
    }
    lab.import(&table).await.unwrap();
    let server = MockServer::start().await;
    let judge = |request: &wiremock::Request| {
        let is_long =
            crate::runs::messages(request)[1]["content"].as_str().unwrap().contains("long");
        reply(
            json!(json!({"reason": "So.", "score": if is_long { 2 } else { 1 }}).to_string()),
            "stop",
        )
    };
    Mock::given(any()).respond_with(judge).mount(&server).await;
    let (admin, grader) =
        (lab.member("admin", Role::Admin).await, lab.member("ta", Role::Grader).await);
    judging::start(&lab.permit_of(&admin).await, crate::judging::request(&server)).await.unwrap();
    judging::judge_due(&lab.engine).await.unwrap();
    let grade = async |count: usize| {
        for _ in 0..count {
            lab.score(&grader, &lab.next(&grader, Duty::Grade).await.unwrap(), 1).await;
        }
    };
    grading::set_counted_judge(&lab.permit().await, Some("arbiter")).await.unwrap();
    let cells = async || lab.at(Levels, "", "1", &["mean", "judged", "ungraded"]).await;
    grade(18).await;
    assert_eq!(cells().await, json!([[null, 51, 51], [null, 51, 51]]));
    assert_eq!(lab.at(Comparisons, "", "1", &["difference", "p"]).await, json!([[null, 1.0]]));
    assert_eq!(lab.results("").await.judged_cells()[0].needed, 1);

    grade(12).await;
    assert_eq!(cells().await, json!([[1.0, 45, 0], [1.0, 45, 0]]));
    assert_eq!(lab.at(Comparisons, "", "1", &["difference", "p"]).await, json!([[0.0, 1.0]]));
    let long = lab.results("").await.judged_cells().remove(0);
    assert_eq!((long.uncorrected, long.sampled, long.judged), (Some(2.0), 15, 60));
    let [(0, now), (15, later), (45, at_last)] = long.widths[..] else {
        panic!("{:?}", long.widths)
    };
    assert!(now > later && later > at_last);
}

#[tokio::test]
async fn the_gap_between_tracks_is_tested_although_nobody_meets_both() {
    let lab = Lab::new().await;
    let listed = source() + "\n[populations]\nmodels = [\"model\"]";
    studies::update(&lab.engine, Operator, &listed, &Default::default()).await.unwrap();
    let questions = ["4a,E4a-1", "5a,E5a-1", "4b,E4b-1", "5b,E5b-2"];
    let (model, people) = (many(&[("00..", 20), ("..22", 40)]), many(&[("22..", 8), ("..00", 15)]));
    lab.import(&csv(&questions, &[("model", &model), ("doctoral", &people)])).await.unwrap();
    let gaps =
        lab.at(Contrasts, "", "4b+5b − 4a+5a", &["contrast", "difference", "p", "outcome"]).await;
    assert_eq!(gaps[1], json!(["gaps", 4.0, 0.0, "for"]));
    assert_eq!(lab.results("").await.findings()[2].headline(), "Supported in part");
}

#[tokio::test]
async fn a_gap_of_gaps_is_the_difference_of_its_two_gaps_on_any_mix() {
    let plan = r#"hypotheses = [{ id = "H", statement = "", tests = [
        { compare = "levels", within = "a", a = ["4b"], b = ["4a"], against = "b" }] }]"#;
    let (a, b) = (many(&[("2.2", 50), (".00", 10)]), many(&[("2.1", 10), (".01", 50)]));
    let lab = Lab::scored(plan, &["4a,easy", "4a,hard", "4b,q"], &[("a", &a), ("b", &b)]).await;
    let gaps = lab.results("").await.findings().remove(0).rows.remove(1);
    // Both have 1 at 4a on the common mix, and at 4b they have 5/3 and 1.
    let [own, other, difference] =
        [gaps.means[0], gaps.means[1], gaps.difference.value].map(Option::unwrap);
    assert!((own - 2.0 / 3.0).abs() + other.abs() + (difference - own).abs() < 1e-9, "{gaps:?}");
}

#[tokio::test]
async fn a_sentence_says_how_few_questions_it_rests_on_and_which_disagree() {
    let (a, b) = (many(&[("0.", 30), (".2", 10)]), many(&[("2.", 30), (".0", 10)]));
    let lab = Lab::scored("", &["4a,first", "4a,second"], &[("a", &a), ("b", &b)]).await;
    let said = [
        "lower for a than for b on the 2 questions of level 4a",
        "a is higher on second, and lower on first",
    ];
    assert_says(&lab.sentence("4a").await, &said);
}

#[tokio::test]
async fn five_identical_populations_seldom_get_a_verdict() {
    const PLAN: &str = r#"populations.models = ["a", "b", "c", "d", "e"]
        hypotheses = [{ id = "H", statement = "", tests = [
            { compare = "populations", a = "each model", b = "each model", levels = ["1", "2"], expect = "higher" }] }]"#;
    let (lab, questions, mut random, mut verdicts) =
        (Lab::new().await, ["1,p", "2,q"], Random::new(1), 0);
    for name in (0..40).map(|index| format!("study-{index}")) {
        let (study, _) = studies::add(&lab.engine, Operator, &bare_study(&name, &questions, PLAN))
            .await
            .unwrap();
        let lines = [(); 5].map(|()| {
            String::from_iter((0..15).map(|_| format!("{}{} ", random.below(3), random.below(3))))
        });
        let populations = Vec::from_iter(
            ["a", "b", "c", "d", "e"].into_iter().zip(lines.iter().map(|line| &**line)),
        );
        let table = csv(&questions, &populations);
        let preview = import::read(
            &Target::Existing(study.into()),
            table.as_bytes(),
            &ImportOptions::default(),
        );
        import::store(&lab.engine, Operator, &preview.unwrap().import.unwrap()).await.unwrap();
        let found = results::results(&permit(&lab.engine, &name).await, view(""))
            .await
            .unwrap()
            .findings()
            .remove(0);
        assert!(found.rows.len() == 20 && found.rows.iter().all(|row| row.family == "H"));
        verdicts += usize::from(found.verdict() != Verdict::Unsettled);
    }
    assert!(verdicts <= 3, "{verdicts}");
}

#[test]
fn whole_simulated_studies_seldom_get_a_verdict() {
    let counts = simulation::false_verdicts(&simulation::SCENARIOS[1], 30).unwrap();
    assert!(counts.len() == 3 && counts.iter().all(|(_, count)| *count <= 3), "{counts:?}");
}

#[tokio::test]
async fn a_slope_is_on_average_and_names_the_steps_that_rise() {
    let plan = r#"hypotheses = [{ id = "H", statement = "", tests = [{ compare = "slope", within = "class", expect = "lower" }] }]"#;
    let questions = ["1,a", "2,b", "3,c", "4,d", "5a,e", "5b,f"];
    let lab =
        Lab::scored(plan, &questions, &[("class", &many(&[("22012.", 20), ("2201.2", 20)]))]).await;
    let finding = lab.results("").await.findings().remove(0);
    let said = [
        "scores fell on average",
        "But they clearly rose from level 3 to 4 and from level 4 to 5.",
        "−0.10 on track a and −0.10 on track b",
    ];
    assert_says(&finding.rows[0].sentence(), &said);
    assert_eq!(finding.verdict(), Verdict::Mixed);
    assert_eq!(lab.at(Contrasts, "", "track a", &["n_a", "difference"]).await, json!([[20, -0.1]]));
}

#[tokio::test]
async fn a_text_that_many_share_is_named_and_always_marked_twice() {
    let (lab, server) = (Lab::with_one_question("", "").await, model(vec![]).await);
    let (first, second) =
        (lab.member("first", Role::Grader).await, lab.member("second", Role::Grader).await);
    lab.collect(&["one", "two", "three", "four", "five", "six"]).await;
    run(&lab, request(&server, 4)).await;
    lab.grade_all(&first).await;
    assert!(lab.next(&second, Duty::Grade).await.is_none());

    run(&lab, request(&server, 1)).await;
    assert_says(&lab.sentence("1").await, &["One text is 5 of the 5 answers for mock."]);
    assert!(!lab.sentence("1").await.contains("answers for people"));
    assert_eq!(lab.progress().await[0].waiting_for_second, 1);
    assert!(lab.next(&first, Duty::Grade).await.is_none());
    lab.score(&second, &lab.next(&second, Duty::Grade).await.unwrap(), 2).await;
    assert_eq!(lab.progress().await[0].waiting_for_second, 0);
}

#[tokio::test]
async fn agreement_at_the_ceiling_does_not_hide_chance_on_the_hard_levels() {
    let lab = Lab::new().await;
    let mut table = "respondent,population,level,score,grader\n".to_owned();
    for index in 0..40 {
        for (grader, hard) in [("first", index % 2), ("second", index / 2 % 2)] {
            table += &format!("{index},class,1,2,{grader}\n{index},class,4a,{hard},{grader}\n");
        }
    }
    lab.import(&table).await.unwrap();
    let columns = ["alpha_interval", "alpha_within", "alpha_within_low", "alpha_within_high"];
    let found = lab.at(Agreement, "", "all", &columns).await;
    let [plain, within, low, high] =
        [0, 1, 2, 3].map(|place| Value::as_f64(&found[0][place]).unwrap());
    assert!(plain > 0.79 && within.abs() < 0.02 && low < 0.0 && high < 0.5, "{found}");
}
