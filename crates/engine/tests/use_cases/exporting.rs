use std::io::{Cursor, Read};

use engine::export::{self, Format, TableName};
use engine::model::Caller::Operator;
use engine::model::{AttemptId, Role};
use engine::results::{self, Drawing, FigureName};
use engine::{Engine, Word, attempts, demo};

use crate::lab::{Lab, STUDY, Student, file_of, import_table, permit, table_of, view};

/// Every file in it, as one text.
fn unzipped(bytes: Vec<u8>) -> String {
    let (mut archive, mut text) =
        (zip::ZipArchive::new(Cursor::new(bytes)).unwrap(), String::new());
    for index in 0..archive.len() {
        archive.by_index(index).unwrap().read_to_string(&mut text).unwrap();
    }
    text
}

async fn assert_sensible(engine: &Engine, query: &str) {
    let mut text =
        unzipped(file_of(engine, STUDY, TableName::All, Format::Xlsx, query).await.unwrap());
    for (table, format) in
        TableName::each().zip([Format::Latex, Format::Markdown].into_iter().cycle())
    {
        text += &String::from_utf8(file_of(engine, STUDY, table, format, query).await.unwrap())
            .unwrap();
    }
    let results = results::results(&permit(engine, STUDY).await, view(query)).await.unwrap();
    for &name in FigureName::ALL {
        match results.chart(name.word()) {
            Drawing::Drawn(figure) => {
                assert!(!figure.table().rows.is_empty());
                text += &figure.svg();
            }
            Drawing::Empty { reason, .. } => assert!(reason.contains("appears once")),
            Drawing::Absent => {
                assert!(
                    [FigureName::Pooled, FigureName::People, FigureName::Models].contains(&name)
                )
            }
        }
    }
    text.extend(results.tests().rows().map(|row| row.sentence()));
    text += &results.methods(&permit(engine, STUDY).await).await.unwrap();
    for fault in ["NaN", "=\"inf", ">inf", " inf "] {
        assert!(!text.contains(fault), "{fault} with {query}");
    }
}

#[tokio::test]
async fn with_no_data_nothing_graded_or_one_respondent_everything_is_still_sensible() {
    let lab = Lab::new().await;
    assert_sensible(&lab.engine, "").await;
    Student::at_first_question(&lab.engine).await.finish(&["right"; 5]).await;
    assert_sensible(&lab.engine, "").await;
    lab.grade_all(&lab.member("ta", Role::Grader).await).await;
    for query in ["", "interval=t&by=major", "interval=bootstrap"] {
        assert_sensible(&lab.engine, query).await;
    }
}

#[tokio::test]
async fn the_codebook_explains_every_column() {
    let Lab { engine, .. } = &Lab::new().await;
    demo::add(engine, Operator, 16).await.unwrap();
    let codebook = table_of(engine, demo::NAME, TableName::Codebook, "").await;
    for table in
        TableName::each().filter(|table| ![TableName::Wide, TableName::Means].contains(table))
    {
        let mut explained: Vec<&str> = codebook
            .iter()
            .filter(|row| row["table"] == table.word())
            .map(|row| row["column"].as_str().unwrap())
            .skip(1)
            .collect();
        explained.sort();
        let csv =
            String::from_utf8(file_of(engine, demo::NAME, table, Format::Csv, "").await.unwrap())
                .unwrap();
        let mut columns: Vec<&str> =
            csv.trim_start_matches('\u{feff}').lines().next().unwrap().split(',').collect();
        columns.sort();
        assert_eq!(columns, explained);
    }
}

#[tokio::test]
async fn a_workbook_keeps_text_as_text_and_says_where_it_had_to_cut() {
    let Lab { engine, .. } = &Lab::new().await;
    let csv = format!(
        "respondent,population,level,answer,score\n1,a,1,=1+1,0.5\n1,a,1,φ≤,2\n1,a,1,{},2\n",
        "🙂".repeat(17_000)
    );
    import_table(engine, &csv, 2).await.unwrap();
    let workbook =
        unzipped(file_of(engine, "mine", TableName::Answers, Format::Xlsx, "").await.unwrap());
    for expected in ["<t>=1+1</t>", "<t>φ≤</t>", "<v>0.5</v>", "cut at Excel", "name=\"codebook\""]
    {
        assert!(workbook.contains(expected), "{expected}");
    }
    assert!(!workbook.contains("<f>"));
}

#[tokio::test]
async fn a_long_table_comes_in_parts_with_every_row_once() {
    let Lab { engine, .. } = &Lab::new().await;
    let rows: String =
        (0..450).map(|respondent| format!("{respondent},a,1,{},2\n", "x".repeat(6000))).collect();
    import_table(engine, &format!("respondent,population,level,answer,score\n{rows}"), 2)
        .await
        .unwrap();
    let mut download =
        export::export(&permit(engine, "mine").await, TableName::Answers, Format::Csv, view(""))
            .await
            .unwrap();
    let first = download.next_part().await.unwrap().unwrap();
    assert!(first.len() < rows.len() / 2);
    let whole = String::from_utf8([first, download.whole().await.unwrap()].concat()).unwrap();
    let respondents: Vec<usize> = whole
        .lines()
        .skip(1)
        .map(|line| line.split(',').nth(1).unwrap().parse().unwrap())
        .collect();
    assert_eq!((respondents, whole.matches('\u{feff}').count()), ((0..450).collect(), 1));
    assert_eq!(table_of(engine, "mine", TableName::Grades, "").await.len(), 450);
}

#[tokio::test]
async fn the_archive_has_the_study_and_its_data_but_nothing_that_identifies_a_participant() {
    let lab = Lab::new().await;
    let student = Student::at_first_question(&lab.engine).await;
    let background = [("course_level", "doctoral"), ("major", "telltale")]
        .map(|(id, answer)| (id.into(), answer.into()));
    attempts::save_background(&lab.engine, &student.attempt().await, &background.into())
        .await
        .unwrap();
    student.answer(&["my right answer"; 5]).await;
    attempts::save_feedback(
        &lab.engine,
        &student.attempt().await,
        &crate::lab::typed("telltale", 1, 1),
        attempts::Move::Forward,
    )
    .await
    .unwrap();
    attempts::exclude_by_hand(&lab.permit().await, AttemptId(1), Some("telltale")).await.unwrap();
    import_table(&lab.engine, "respondent,population,level,score\ntelltale,class,1,2", 2)
        .await
        .unwrap();

    let archive =
        async |study| unzipped(export::archive(&permit(&lab.engine, study).await).await.unwrap());
    let (own, imported) = (archive(STUDY).await, archive("mine").await);
    let seed = lab.table(TableName::Respondents).await[0]["seed"].as_str().unwrap().to_owned();
    assert!(
        own.contains("[[hypotheses]]")
            && own.contains("my right answer")
            && own.contains(&seed)
            && imported.contains("class,1,1,2.0")
    );
    assert!(!own.contains("telltale") && !imported.contains("telltale"));
}

#[tokio::test]
async fn the_figure_and_the_latex_table_are_as_they_were() {
    let lab = Lab::new().await;
    let mut csv = String::from("respondent,population,level,score\n");
    for index in 0..24 {
        let (population, level) = (["R&D_1", "model 50%"][index / 12], index % 2 + 1);
        csv += &format!("r{},{population},{level},{}\n", index / 2, index * index / 5 % 3);
    }
    import_table(&lab.engine, &csv, 2).await.unwrap();
    let latex = file_of(&lab.engine, "mine", TableName::Wide, Format::Latex, "").await.unwrap();
    insta::assert_snapshot!("latex", String::from_utf8(latex).unwrap());
    let results = results::results(&permit(&lab.engine, "mine").await, view("")).await.unwrap();
    let svg = results.chart_file("means", results::FigureFormat::Svg).unwrap();
    insta::assert_snapshot!("svg", String::from_utf8(svg).unwrap().replace("><", ">\n<"));
}
