use engine::export::TableName;
use engine::model::Caller::Operator;
use engine::model::{Duty, Role};
use engine::{access, grading, studies};
use serde_json::{Value, json};

use crate::lab::{Lab, assert_refused, file_of, import_table, permit, table_of};

async fn columns(lab: &Lab, table: TableName, names: &[&str]) -> Value {
    let rows = table_of(&lab.engine, "mine", table, "").await;
    rows.iter().map(|row| names.iter().map(|name| row[name].clone()).collect::<Value>()).collect()
}

#[tokio::test]
async fn krippendorffs_worked_example_gives_his_alphas() {
    // From "Computing Krippendorff's Alpha-Reliability": four observers and twelve units.
    let observers = [
        ("A", "123321412..."),
        ("B", "1233224125.3"),
        ("C", ".3332342251."),
        ("D", "12332441251."),
    ];
    let mut csv = "respondent,population,level,grader,score\n".to_owned();
    for (grader, scores) in observers {
        csv.extend(
            scores
                .chars()
                .enumerate()
                .map(|(unit, score)| format!("{unit},example,1,{grader},{score}\n")),
        );
    }
    let lab = Lab::new().await;
    import_table(&lab.engine, &csv, 5).await.unwrap();
    let all = &table_of(&lab.engine, "mine", TableName::Agreement, "").await[1];
    let alphas = ["alpha_ordinal", "alpha_interval"]
        .map(|name| format!("{:.6}", all[name].as_f64().unwrap()));
    assert_eq!(
        json!([all["level"], all["n"], alphas]),
        json!(["all", 11, ["0.815388", "0.849107"]])
    );
}

#[tokio::test]
async fn a_missing_score_is_not_a_zero_and_equal_texts_keep_their_own_grades() {
    let csv = "Week 3\nRespondent;Population;Level;Answer;Score\n\
               ann;class;4A;yes;0,666667\nann;class;4a;yes;2\nbo;class;4a;yes;NA\nann;other;1.0;;0\n";
    let lab = Lab::new().await;
    assert_eq!(import_table(&lab.engine, csv, 2).await.unwrap().added, 3);
    assert_eq!(import_table(&lab.engine, &csv.replace(';', "\t"), 2).await.unwrap().added, 0);
    assert!(
        import_table(&lab.engine, &csv.replace("NA", "1"), 2)
            .await
            .unwrap_err()
            .to_string()
            .contains("different study")
    );
    let levels =
        columns(&lab, TableName::Levels, &["population", "level", "n", "mean_low", "ungraded"])
            .await;
    assert_eq!(
        [&levels[1], &levels[3]],
        [&json!(["class", "4a", 1, 2.0 / 3.0, 1]), &json!(["other", "1", 1, 0.0, 0])]
    );
    assert_eq!(
        columns(&lab, TableName::Respondents, &["respondent"]).await,
        json!([["ann"], ["bo"], ["ann"]])
    );
    assert_refused(
        studies::set_open(&permit(&lab.engine, "mine").await, true).await,
        "made from a table",
    );
}

#[tokio::test]
async fn a_table_that_could_be_misread_is_refused_whole_with_the_line() {
    let lab = Lab::new().await;
    for (columns, rows, reason) in [
        ("score", "1,a,1,2\n2,a,1,3", "Line 3, column D (score): the score 3 is outside 0 to 2"),
        ("score", "1,a,1,1/2", "`1/2` is not a number"),
        ("score", "1,Grad,1,2\n2,grad,1,2", "or small marks from `Grad` on line 2"),
        ("score", "1,,1,2", "the population needs"),
        ("score", "1,a,4,2\n1,a,4b,2", "clashes with the pooled level"),
        ("score", "", "no rows"),
        ("mark", "1,a,1,2", "score or answer"),
        ("excluded,score", "1,a,1,true,2\n1,a,2,false,2", "in some rows and not in others"),
        ("rater,score", "1,a,1,A,2", "rename it to grader"),
        ("score", "1,NA,1,2", "the population is missing"),
        ("question,score", "Jos\u{e9},a,01,q,2\nJose\u{301},a,1.00,q,2", "repeats it"),
        ("question,score", "1,a,1,q,2\n1,a,1,q,0", "question of line 2, and repeats it"),
        ("grader,score", "1,a,1,A,2\n1,a,1,A,0", "A has graded that answer already"),
        ("grader,score", "1,a,1,,2", "the grader needs"),
        ("answer,grader,score", "1,a,1,x,A,2\n1,a,1,y,B,0", "a different answer"),
        ("state,score", "1,a,1,failed,0", "cannot have that score"),
    ] {
        let csv = format!("respondent,population,level,{columns}\n{rows}");
        let refusal = import_table(&lab.engine, &csv, 2).await.unwrap_err().to_string();
        assert!(refusal.contains(reason), "{refusal}");
    }
    assert_eq!(access::studies_of(&lab.engine, Operator).await.unwrap().len(), 1);
}

#[tokio::test]
async fn an_account_is_not_offered_what_was_imported_under_its_name() {
    let lab = Lab::new().await;
    import_table(&lab.engine, "respondent,population,level,grader,score\n1,a,1,ann,2", 2)
        .await
        .unwrap();
    grading::set_double_percent(&permit(&lab.engine, "mine").await, 100).await.unwrap();
    for (name, left) in [("ann", 0), ("ben", 1)] {
        let account = lab.member(name, Role::Admin).await;
        let seat = access::seat(&lab.engine, &account, "mine", Duty::Grade).await.unwrap();
        assert_eq!(grading::workload(&seat).await.unwrap().left, left);
    }
}

#[tokio::test]
async fn an_exported_answers_table_imports_to_the_same_results() {
    let lab = Lab::new().await;
    engine::demo::add(&lab.engine, Operator, 120).await.unwrap();
    let answers = file_of(&lab.engine, "demo", TableName::Answers, engine::export::Format::Csv, "")
        .await
        .unwrap();
    let answers = String::from_utf8(answers).unwrap();
    assert!(answers.contains(",true,survey"));
    import_table(&lab.engine, &answers, 2).await.unwrap();
    // The table has final scores, and so none of the demo's disputes.
    let levels = async |study| {
        let mut rows = table_of(&lab.engine, study, TableName::Levels, "").await;
        for row in &mut rows {
            (row["provisional"], row["under_review"]) = Default::default();
        }
        rows
    };
    assert_eq!(levels("mine").await, levels("demo").await);
}

#[tokio::test]
async fn a_second_graders_rows_find_their_answers_however_many_a_respondent_has() {
    let rows = |grader| (0..100).map(move |index| format!("r,pilot,1,q{index},{grader},1\n"));
    let table = "respondent,population,level,question,grader,score\n".to_owned()
        + &String::from_iter(rows("first").chain(rows("second").rev()));
    let lab = Lab::new().await;
    let twice = import_table(&lab.engine, &format!("{table}r,pilot,1,q90,first,2\n"), 2).await;
    assert_refused(twice, "of line 92, and first has graded");
    import_table(&lab.engine, &table, 2).await.unwrap();
    let size = async |table| table_of(&lab.engine, "mine", table, "").await.len();
    assert_eq!((size(TableName::Answers).await, size(TableName::Grades).await), (100, 200));
}
