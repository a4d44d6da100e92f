//! A course's own files, in the layouts of its tools. All people and rows are invented.

use engine::data::{self, DataOptions};
use engine::export::{Format, TableName};
use engine::import::{self, ImportOptions, Preview, TableShape, Target, Use, Who};
use engine::model::Caller::Operator;
use engine::model::Role;
use engine::quiz::built_in_study;
use engine::studies;
use serde_json::{Value, json};

use crate::lab::{Lab, STUDY, assert_refused, file_of, permit, table_of};

fn mapping(pairs: &[(&str, &str)]) -> ImportOptions {
    let mapping = pairs.iter().map(|&(column, purpose)| (column.into(), purpose.into())).collect();
    ImportOptions { mapping, ..Default::default() }
}

fn preview(file: impl AsRef<[u8]>, options: &ImportOptions) -> Preview {
    let target = Target::New { name: "mine".into(), range: (0.into(), 2.into()) };
    import::read(&target, file.as_ref(), options).unwrap()
}

/// Each stored answer's text and score. No student's name or number may be in any table.
async fn stored(file: impl AsRef<[u8]>, options: &ImportOptions) -> Value {
    let lab = Lab::new().await;
    import::store(&lab.engine, Operator, &preview(file, options).import.unwrap()).await.unwrap();
    let answers = table_of(&lab.engine, "mine", TableName::Answers, "").await;
    let all = format!(
        "{answers:?} {:?}",
        table_of(&lab.engine, "mine", TableName::Respondents, "").await
    );
    assert!(
        ["Okafor", "Lindqvist", "7700123"].iter().all(|private| !all.contains(private)),
        "{all}"
    );
    answers.iter().map(|row| json!([row["answer"], row["score"]])).collect()
}

#[tokio::test]
async fn a_column_is_stored_only_for_a_reason() {
    let file = "Informazioni cronologiche,Nome,UIN,Matricola,\"For extra credit, tell us who you are\",Come ti chiami?,Code,Why does it end?\n\
        1/3/26 10:00,Ada Okafor,77001234,77001234,okafor ada,Okafor,7700123a,It shrinks\n\
        1/3/26 10:05,Per Lindqvist,77001235,77001235,per l,Lindqvist,7700123b,Zero";
    assert_eq!(stored(file, &mapping(&[])).await, json!([["It shrinks", null], ["Zero", null]]));
    let in_sentences = "Timestamp,Tell us who you are,Escribe tu nombre y tu cuenta,Comments,Question 1,Is 91 prime?,What does your loop cost?\n\
        9:00,My name is Ada Okafor here,Ada Okafor de la Cruz 77001234,Okafor has extra time for this,Why does it end?,no,O(n)\n\
        9:05,I am called Per Lindqvist thanks,Per Lindqvist y de Mora 77001235,Lindqvist was ill on the day,Why does it end?,yes,O(1)";
    assert_eq!(
        stored(in_sentences, &mapping(&[])).await,
        json!([["no", null], ["O(n)", null], ["yes", null], ["O(1)", null]])
    );
    let chosen = preview(file, &mapping(&[("Code", "level:1")]));
    assert_eq!(chosen.import.unwrap().summary.answers, 4);
}

#[tokio::test]
async fn quiz_reports_give_their_answers_and_offer_their_points() {
    let canvas = "name,id,sis_id,section,submitted,attempt,81: Give gcd(8; 6).,4.0,n correct,n incorrect,score\n\
        Ada Okafor,7700123,77001234,Mon,2026-03-01 09:00:00 UTC,1,2,4.0,1,0,4.0\n\
        Per Lindqvist,7700124,77001235,Mon,2026-03-01 09:01:00 UTC,1,1,1.0,0,1,1.0";
    assert_eq!(stored(canvas, &mapping(&[])).await, json!([["2", null], ["1", null]]));
    assert!(
        preview(canvas, &mapping(&[]))
            .import
            .unwrap()
            .summary
            .remarks
            .concat()
            .contains("map them to score: H")
    );
    assert_eq!(stored(canvas, &mapping(&[("H", "score")])).await, json!([["2", 2.0], ["1", 0.5]]));
    let again = format!(
        "{canvas}\nAda Okafor,7700123,77001234,Mon,2026-03-01 09:30:00 UTC,2,2,4.0,1,0,4.0"
    );
    assert_refused(preview(again, &mapping(&[])).import, "Lines 2 and 4 are the same student's");

    let moodle = "Last name,First name,ID number,State,Grade/2.00,Question 1,Response 1,Right answer 1,Q. 1 /2.00\n\
        Okafor,Ada,77001234,Finished,2.00,Why?,It shrinks,-,2.00\n\
        Sum,Lindqvist,77001235,Finished,0.00,Why?,-,-,-\n\
        Overall average,,,,1.00,,,,1.00";
    assert_eq!(
        stored(moodle, &mapping(&[("I", "score")])).await,
        json!([["It shrinks", 2.0], ["", 0.0]])
    );
}

#[tokio::test]
async fn tables_of_scores_alone_are_scores_on_the_studys_scale() {
    for file in [
        "Student,ID,SIS User ID,Section,Trace (11),Proof (12),Final Score\n   Points Possible,,,,2.00,10.00,(read only)\n\
         \"Okafor, Ada\",5,77001234,Mon,2.00,5.00,58\n\"Lindqvist, Per\",6,77001235,Mon,0.00,,0\n\"Student, Test\",7,,Mon,2.00,10.00,100",
        "Name,SID,Total Score,Max Points,Status,Submission ID,1: Trace (2.0 pts),2: Proof (10.0 pts)\n\
         Ada Okafor,77001234,7.0,12.0,Graded,1,2.0,5.0\nPer Lindqvist,77001235,0.0,12.0,Graded,2,0.0,\nKim Roe,77001236,,12.0,Missing",
        "Name,ID,Trace (4 pts),Proof [Total Pts: 1 Score] |17,Overall (5 pts)\nAda Okafor,77001234,4,0.5,4.5\nPer Lindqvist,77001235,0,,0\n\
         Class mean,,2,0.5,2.25\nStd dev,,2,0,2",
        "respondent,population,Level 1,Level 2\na,first year,2,1\nb,first year,0,NA",
    ] {
        assert_eq!(
            stored(file, &mapping(&[])).await,
            json!([["", 2.0], ["", 1.0], ["", 0.0]]),
            "{file}"
        );
    }
}

#[tokio::test]
async fn survey_tools_second_headers_codes_and_previews_are_no_answers() {
    let monkey = "Respondent ID,Collector ID,Start Date,First Name,Explain the loop.\n,,,,Open-Ended Response\n\
        1001,9,03/01/2026,Okafor,It repeats";
    assert_eq!(stored(monkey, &mapping(&[])).await, json!([["It repeats", null]]));

    let lab = Lab::with_one_question("", "").await;
    let qualtrics = "StartDate,Status,ResponseId,DistributionChannel,gcd\nBeginn,Antworttyp,Antwort-ID,Kanal,gcd\n\
        2026-03-01,IP-Adresse,R_1,anonymous,-99\n2026-03-01,Umfragevorschau,R_2,preview,3";
    lab.import(qualtrics).await.unwrap();
    assert_eq!(
        lab.columns(TableName::Answers, &["answer", "state", "excluded"]).await,
        json!([["", "skipped", false], ["3", "answered", true]])
    );
}

#[tokio::test]
async fn what_could_be_read_in_two_ways_is_named() {
    let dotted =
        preview("respondent,population,level,score\na,novice.,1,2\nb,novice,1,0", &mapping(&[]));
    assert_refused(
        dotted.import,
        "`novice` differs only in letter case or small marks from `novice.`",
    );

    let odd = preview("respondent,population,Level 1\na,x,2\nb,x,0\nc,x,absent", &mapping(&[]));
    assert_refused(odd.import, "Line 4, column C (Level 1): the score `absent`");
    let forms = "ID,Start time,Completion time,Why?\n1,9:00,9:05,So";
    let numbered = preview(forms, &ImportOptions { wave: Some("after".into()), ..mapping(&[]) });
    assert_refused(numbered.import, "numbers its responses");

    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet
        .write_row(0, 0, ["respondent", "population", "level", "answer"])
        .unwrap()
        .write_row(1, 0, ["a", "b", "1"])
        .unwrap();
    sheet
        .write_with_format(1, 3, 46085, &rust_xlsxwriter::Format::new().set_num_format("d-mmm"))
        .unwrap();
    assert_refused(
        preview(workbook.save_to_buffer().unwrap(), &mapping(&[])).import,
        "Cell D2 holds the date 2026-03-04",
    );

    let lab = Lab::new().await;
    studies::update(
        &lab.engine,
        Operator,
        built_in_study("word-problems").unwrap(),
        &Default::default(),
    )
    .await
    .unwrap();
    let permit = permit(&lab.engine, "word-problems").await;
    let load = async |answer: &str| {
        data::load(
            &permit,
            format!("question;answer\nHow many seats?;{answer}").into(),
            DataOptions::default(),
        )
        .await
    };
    assert_refused(load("2.400").await, "the point in the answer 2.400");
    load("2.4").await.unwrap();
}

#[test]
fn a_long_table_with_other_headings_can_be_mapped_and_its_guard_outlasts_a_preview() {
    let file = "Student,Cohort,Task,TA,Points\na,x,1,ann,2\na,x,1,bo,1";
    let uses = [
        ("Student", "respondent"),
        ("Cohort", "population"),
        ("Task", "level"),
        ("Points", "score"),
    ];
    assert!(!preview(file, &mapping(&[])).is_wide);
    assert!(
        preview(file, &ImportOptions { shape: Some(TableShape::Wide), ..mapping(&[]) }).is_wide
    );
    let first = preview(file, &mapping(&uses));
    assert_eq!(first.columns[3].purpose, Use::Undecided);
    // The page sends back every column's use.
    let shown =
        first.columns.iter().map(|column| (column.letter.clone(), column.purpose.to_string()));
    let again = preview(file, &ImportOptions { mapping: shown.collect(), ..mapping(&[]) });
    assert_refused(again.import, "If the column ta names the grader");
    let summary =
        preview(file, &mapping(&[&uses[..], &[("TA", "grader")]].concat())).import.unwrap().summary;
    assert_eq!((summary.answers, summary.grades), (1, 2));
}

#[tokio::test]
async fn the_answers_table_comes_back_as_grades_and_nobody_twice() {
    let lab = Lab::with_one_question("", "").await;
    lab.collect(&["-35", "right", ""]).await;
    let exported = file_of(&lab.engine, STUDY, TableName::Answers, Format::Csv, "").await.unwrap();
    let exported = String::from_utf8(exported).unwrap();
    let filled =
        |score: &str| exported.replace("'-35,answered,,", &format!("'-35,answered,{score},"));
    for (score, added) in [("1", 1), ("1", 0), ("0", 1)] {
        assert_eq!(lab.import(&filled(score)).await.unwrap().added, added);
    }
    lab.grade_all(&lab.member("ta", Role::Grader).await).await;
    assert_eq!(
        lab.columns(TableName::Answers, &["answer", "score"]).await,
        json!([["-35", 0.0], ["right", 2.0], ["", 0.0]])
    );
    let stale = exported.replace("'-35,answered,,", "'-35,answered,1,person");
    assert_refused(lab.import(&stale).await, "the table may be old");
    assert_refused(lab.import("answer_id,answer,score\n1,right,2").await, "sorted apart");
    assert_refused(lab.import("answer_id,score\n999,2").await, "no such answer 999");
    assert_eq!(stored(&exported, &mapping(&[])).await[0], json!(["-35", null]));
}

#[tokio::test]
async fn an_import_says_who_is_a_person_also_afterwards() {
    let lab = Lab::new().await;
    let file = "respondent,population,level,score\na,class of 2026,1,2\nb,class of 2026,1,1";
    let people = async || {
        table_of(&lab.engine, STUDY, TableName::Levels, "group=all people").await[0]["population"]
            .clone()
    };
    let target = Target::Existing(lab.permit().await.study.into());
    let remarks = import::read(&target, file.as_bytes(), &mapping(&[]))
        .unwrap()
        .import
        .unwrap()
        .summary
        .remarks;
    assert!(remarks.concat().contains("--respondents people"));
    lab.import(file).await.unwrap();
    assert_eq!(people().await, "class of 2026");
    lab.import_with(file, &ImportOptions { respondents: Some(Who::People), ..mapping(&[]) })
        .await
        .unwrap();
    assert_eq!(people().await, "all people");
}
