//! Wide tables, in the shapes that survey tools export. The files here are made up.

use engine::export::TableName;
use engine::import::{Blank, ImportOptions, Stored, Target};
use engine::model::Caller::Operator;
use engine::{checking, import};
use rust_xlsxwriter::Workbook;
use serde_json::{Value, json};

use crate::lab::{Lab, STUDY, import_table, table_of};

const CHECKER: &str = "checker = \"gcd-trace\"\nparams = { steps_required = false }";
const QUALTRICS: &str = r#"StartDate,Status,IPAddress,Finished,ResponseId,RecipientEmail,LocationLatitude,Q1,Q2
Start Date,Response Type,IP Address,Finished,Response ID,Recipient Email,Location Latitude,Why?,Level 2: How?
"{""ImportId"":""startDate""}",{},{},{},{},{},{},"{""ImportId"":""QID1""}","{""ImportId"":""QID2_TEXT""}"
2027-01-05 09:00,0,192.0.2.1,1,R_1,zoe@example.org,48.85,"Zoë's, ""so""
and on",
2027-01-05 09:01,IP Address,192.0.2.2,False,R_2,,48.85,b,
2027-01-05 09:02,Survey Preview,192.0.2.3,True,R_3,,48.85,c,d
"#;

fn rows(csv: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
    reader
        .into_records()
        .map(|record| record.unwrap().iter().map(str::to_owned).collect())
        .collect()
}

fn written(rows: &[Vec<String>], separator: u8) -> String {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    rows.iter().for_each(|row| writer.write_record(row).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn workbook(rows: &[Vec<String>]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for (row, cells) in (0..).zip(rows) {
        for (column, cell) in (0..).zip(cells) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    workbook.save_to_buffer().unwrap()
}

/// The same table, as people and their programs save it.
fn saved_forms(csv: &str) -> Vec<Vec<u8>> {
    let table = rows(csv);
    let mut shouted = table.clone();
    for name in shouted[0].iter_mut().filter(|name| *name != "Why?") {
        *name = format!(" {} ", name.to_uppercase());
    }
    let object = |row: &Vec<String>| {
        table[0]
            .iter()
            .zip(row)
            .map(|(name, cell)| format!("{}: {}", json!(name), json!(cell)))
            .collect::<Vec<_>>()
            .join(", ")
    };
    vec![
        csv.into(),
        written(&table, b';').into(),
        written(&table, b'\t').into(),
        format!("sep=;\r\n{}", written(&table, b';').replace('\n', "\r\n")).into(),
        format!("\u{feff}{csv}").into(),
        format!("\u{feff}{}", written(&table, b'\t'))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        csv.chars().map(|letter| letter as u8).collect(),
        format!("Week 3, section B\n\n{csv}\n{}\n", ",".repeat(table[0].len() - 1)).into(),
        written(&shouted, b',').into(),
        workbook(&table),
        table[1..].iter().map(|row| format!("{{{}}}\n", object(row))).collect::<String>().into(),
    ]
}

async fn import_into(
    lab: &Lab,
    target: &Target,
    file: &[u8],
    options: &ImportOptions,
) -> engine::Result<Stored> {
    import::store(&lab.engine, Operator, &import::read(target, file, options)?.import?).await
}

async fn answers(lab: &Lab, study: &str, names: &[&str]) -> Value {
    let rows = table_of(&lab.engine, study, TableName::Answers, "").await;
    rows.iter().map(|row| names.iter().map(|name| row[name].clone()).collect::<Value>()).collect()
}

fn mapped(pairs: &[(&str, &str)]) -> ImportOptions {
    ImportOptions {
        mapping: pairs.iter().map(|&(column, purpose)| (column.into(), purpose.into())).collect(),
        ..ImportOptions::default()
    }
}

#[tokio::test]
async fn each_tools_export_gives_the_same_answers_however_it_was_saved_and_no_identifiers() {
    let (why, how, text) = ("Why?", "Level 2: How?", "Zoë's, \"so\"\nand on");
    let qualtrics = json!([
        ["1", why, text, "answered", false],
        ["2", how, "", "skipped", false],
        ["1", why, "b", "answered", false],
        ["2", how, "", "not_reached", false],
        ["1", why, "c", "answered", true],
        ["2", how, "d", "answered", true],
    ]);
    let mut two_headers = rows(QUALTRICS);
    two_headers.remove(2);
    let (two_headers, one) =
        (written(&two_headers, b','), json!([["1", why, "Zoë", "answered", false]]));
    let legacy =
        "V1,V3,V6,V10,Q1\nResponseID,Name,IPAddress,Finished,Why?\nR_1,zoe,192.0.2.1,1,Zoë\n";
    let google = "Timestamp,Username,Total score,Why?,Why? [Score],Why? [Feedback],What is your full name?\n\
        2027/01/05 9:00,zoe@example.org,0 / 2,Zoë,0.00 / 2,,zoe\n";
    let microsoft = "ID,Start time,Completion time,Email,Name,Total points,Why?,Points - Why?,Feedback - Why?\n\
        1,1/5/27 9:00,1/5/27 9:05,anonymous,zoe,0,Zoë,0,\n";
    let lime = "Response ID,Date submitted,Last page,Seed,Access token,Contact?,Why?,Question time: why\n\
        1,2027-01-05,1,77,zoe,zoe@example.org,Zoë,3.5\n";
    let tools = [
        (QUALTRICS, &qualtrics),
        (&two_headers, &qualtrics),
        (legacy, &one),
        (google, &one),
        (microsoft, &one),
        (lime, &one),
    ];
    let lab = Lab::new().await;
    for (tool, (csv, expected)) in tools.into_iter().enumerate() {
        for (form, file) in saved_forms(csv).iter().enumerate() {
            let name = format!("tool-{tool}-form-{form}");
            let target = Target::New { name: name.clone(), range: (0.into(), 2.into()) };
            let import = async |file| {
                import_into(&lab, &target, file, &ImportOptions::default())
                    .await
                    .unwrap_or_else(|error| panic!("{name}: {error}"))
            };
            import(file).await;
            assert_eq!(
                answers(&lab, &name, &["level", "prompt", "answer", "state", "excluded"]).await,
                *expected,
                "{name}"
            );
            assert_eq!(import(csv.as_bytes()).await.added, 0, "{name}");
            assert!(
                !json!(table_of(&lab.engine, &name, TableName::Respondents, "").await)
                    .to_string()
                    .contains("zoe")
            );
        }
    }
}

#[tokio::test]
async fn a_later_export_adds_only_its_new_rows_and_a_faulty_one_nothing() {
    let lab = Lab::with_one_question("", CHECKER).await;
    let target = Target::Existing(lab.permit().await.study.into());
    let import = async |rows: &str| {
        import_into(
            &lab,
            &target,
            format!("Timestamp;GCD;Mark\n{rows}").as_bytes(),
            &mapped(&[("mark", "score")]),
        )
        .await
    };
    assert_eq!(import("9:00;3;\n9:00;3;\n").await.unwrap(), Stored { added: 2, already_there: 0 });
    assert!(
        import("9:00;3;\n9:00;3;\n9:05;5;1\n9:06;5;7\n")
            .await
            .unwrap_err()
            .to_string()
            .starts_with("Line 5, column C (Mark): the score 7")
    );
    assert!(
        import("9:00;4;\n9:05;5;1\n").await.unwrap_err().to_string().contains("with other answers")
    );
    assert_eq!(
        import("9:00;3;\n9:00;3;\n9:05;5;1,5 / 2\n").await.unwrap(),
        Stored { added: 1, already_there: 2 }
    );
    checking::check_due(&lab.engine).await.unwrap();
    assert_eq!(
        answers(&lab, STUDY, &["score", "score_source"]).await,
        json!([[2.0, "checker"], [2.0, "checker"], [1.5, "person"]])
    );
}

#[tokio::test]
async fn no_checker_reads_an_answer_to_other_numbers() {
    let lab = Lab::with_one_question("", CHECKER).await;
    let target = Target::Existing(lab.permit().await.study.into());
    let file = b"ID,\"24, 15\",\"24, 16\"\n1,3,\n2,,8\n";
    import_into(&lab, &target, file, &mapped(&[("C", "gcd")])).await.unwrap();
    checking::check_due(&lab.engine).await.unwrap();
    assert_eq!(
        answers(&lab, STUDY, &["prompt", "score"]).await,
        json!([["24, 15", 2.0], ["24, 16", null]])
    );
}

#[tokio::test]
async fn in_a_study_with_several_forms_an_empty_cell_is_no_zero_unless_the_user_says_so() {
    let file =
        "ID,At what level are you studying?,major,E1,F1\n1,Master’s,Maths,3,\n2,doctoral,,,10\n";
    for (blank, expected) in [
        (None, json!([["master's", "E1", "euclid", null], ["doctoral", "F1", "flow", null]])),
        (
            Some(Blank::Skipped),
            json!([
                ["master's", "E1", null, null],
                ["master's", "F1", null, 0.0],
                ["doctoral", "E1", null, 0.0],
                ["doctoral", "F1", null, null]
            ]),
        ),
    ] {
        let lab = Lab::new().await;
        let target = Target::Existing(lab.permit().await.study.into());
        import_into(
            &lab,
            &target,
            file.as_bytes(),
            &ImportOptions { blank, ..ImportOptions::default() },
        )
        .await
        .unwrap();
        assert_eq!(
            answers(&lab, STUDY, &["population", "question", "algorithm", "score"]).await,
            expected
        );
        assert_eq!(lab.table(TableName::Respondents).await[0]["major"], "Maths");
    }
}

#[tokio::test]
async fn a_long_table_goes_into_a_study_with_its_columns_mapped() {
    let lab = Lab::new().await;
    let target = Target::Existing(lab.permit().await.study.into());
    let options =
        ImportOptions { population: Some("class".into()), ..mapped(&[("who", "respondent")]) };
    let import = async |row: &str| {
        import_into(&lab, &target, format!("who,question,score\n{row}").as_bytes(), &options).await
    };
    assert!(
        import("a,E9,2")
            .await
            .unwrap_err()
            .to_string()
            .starts_with("Line 2, column B (question): the study has no question `E9`")
    );
    import("a,e4b-1,2").await.unwrap();
    assert_eq!(
        answers(&lab, STUDY, &["population", "question", "level", "score"]).await,
        json!([["class", "E4b-1", "4b", 2.0]])
    );
    assert!(
        import_table(&lab.engine, "Name,Email\nzoe,zoe@example.org", 2)
            .await
            .unwrap_err()
            .to_string()
            .contains("No column is mapped")
    );
}

/// What each column of a table for a new study is taken for.
fn purposes(file: &str, options: &ImportOptions) -> String {
    let target = Target::New { name: "new".into(), range: (0.into(), 2.into()) };
    let preview = import::read(&target, file.as_bytes(), options).unwrap();
    preview.columns.iter().map(|column| column.purpose.to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn neither_personal_columns_nor_a_tools_own_are_taken_for_questions() {
    for heading in [
        "Prénom",
        "Student",
        "StudentID",
        "Name (first and last, as on your card)",
        "Email1",
        "Matrikelnummer",
        "Please paste your Prolific ID here",
        "Where do you live?",
        "ID",
    ] {
        let file = format!("Timestamp,\"{heading}\",Why?\n9:00,x,y\n");
        assert_eq!(purposes(&file, &ImportOptions::default()), "skip skip level:1", "{heading}");
    }
    for (file, expected) in [
        (
            "id. Response ID,submitdate. Date submitted,why. Why?,whyTime. Spent\n1,2027,y,3\n",
            "respondent skip level:1 skip",
        ),
        (
            "StartDate,ResponseId,Q1,Q1_DO,arm,Q2\nStart,Id,Why?,Order,arm,Unused\n2027,1,y,1|2,a,\n",
            "skip respondent level:1 skip skip skip",
        ),
        ("Timestamp,Score,Level,Answer\n9:00,0,x,y\n", "skip skip skip level:1"),
    ] {
        assert_eq!(purposes(file, &ImportOptions::default()), expected);
    }
    let long = mapped(&[("stage", "level"), ("text", "answer")]);
    assert_eq!(purposes("respondent,stage,text\na,1,y\n", &long), "respondent level answer");
}

#[tokio::test]
async fn what_would_count_someone_twice_or_score_the_wrong_answer_is_refused() {
    let lab = Lab::with_one_question("", "").await;
    let target = Target::Existing(lab.permit().await.study.into());
    let import = async |file: &str, options: ImportOptions| {
        import_into(&lab, &target, file.as_bytes(), &options).await
    };
    import("Timestamp,gcd\n9:00,a\n9:01,b\n", ImportOptions::default()).await.unwrap();
    for (file, options, reason) in [
        (
            "Timestamp,gcd\n09:00:00,a\n09:01:00,b\n09:02:00,c\n",
            ImportOptions::default(),
            "the same people",
        ),
        ("Timestamp,gcd\n11:00,a\n", ImportOptions::default(), "the same people"),
        ("ID,gcd,Other,Other [Score]\n1,a,b,2\n", mapped(&[("D", "score")]), "its own column"),
    ] {
        let refusal = import(file, options).await.unwrap_err().to_string();
        assert!(refusal.contains(reason), "{refusal}");
    }
    // Both headings name the question, but one person cannot have met two versions of it.
    import("ID,gcd: how sure are you?,\"24, 15\"\n1,very,z\n", ImportOptions::default())
        .await
        .unwrap();
    assert_eq!(answers(&lab, STUDY, &["answer"]).await, json!([["a"], ["b"], ["z"]]));
}
