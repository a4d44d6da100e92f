//! Tables of scores, written short.

use engine::export::TableName;
use engine::model::Caller::Operator;
use engine::results::{self, Results};
use engine::studies;
use serde_json::{Value, json};

use crate::lab::{Lab, STUDY, permit, table_of, view};

/// Each question is `level,id`. Each word of a population's line is a respondent, with a letter for
/// each question: its score, `.` if they did not meet it, `?` if it is ungraded, `s` if they skipped
/// it and `x` if they had left.
pub fn csv(questions: &[&str], populations: &[(&str, &str)]) -> String {
    let mut csv = "respondent,population,level,question,score,answer,state\n".to_owned();
    for (population, respondents) in populations {
        for (respondent, letters) in respondents.split_whitespace().enumerate() {
            for (question, letter) in questions.iter().zip(letters.chars()) {
                let rest = match letter {
                    '.' => continue,
                    '?' => format!(",text {population} {respondent},answered"),
                    's' => ",,skipped".to_owned(),
                    'x' => ",,not_reached".to_owned(),
                    score => format!("{score},,answered"),
                };
                csv += &format!("{respondent},{population},{question},{rest}\n");
            }
        }
    }
    csv
}

/// Each word so many times.
pub fn many(words: &[(&str, usize)]) -> String {
    words.iter().map(|(word, times)| format!("{word} ").repeat(*times)).collect()
}

/// A study with these levels and more lines, which has no questions of its own.
pub fn bare_study(name: &str, questions: &[&str], more: &str) -> String {
    let mut levels =
        Vec::from_iter(questions.iter().map(|question| question.split(',').next().unwrap()));
    levels.sort();
    levels.dedup();
    let levels: String =
        levels.iter().map(|id| format!(r#"{{ id = "{id}", name = "" }},"#)).collect();
    format!(
        r#"name = "{name}"
        title = "Scores"
        consent = ""
        default_forms = "none"
        questions = []
        forms = []
        levels = [{levels}]
        rubrics.plain.scale = [{{ score = 0, label = "" }}, {{ score = 1, label = "" }}, {{ score = 2, label = "" }}]
        {more}"#
    )
}

impl Lab {
    /// Under the usual study's name.
    pub async fn scored(more: &str, questions: &[&str], populations: &[(&str, &str)]) -> Self {
        let (lab, source) = (Self::new().await, bare_study(STUDY, questions, more));
        studies::update(&lab.engine, Operator, &source, &Default::default()).await.unwrap();
        lab.import(&csv(questions, populations)).await.unwrap();
        lab
    }

    pub async fn results(&self, query: &str) -> std::sync::Arc<Results> {
        results::results(&permit(&self.engine, STUDY).await, view(query)).await.unwrap()
    }

    /// These columns of each row at that level, to four decimals.
    pub async fn at(&self, table: TableName, query: &str, level: &str, columns: &[&str]) -> Value {
        let rounded = |value: &Value| match value.as_f64().filter(|_| value.is_f64()) {
            Some(value) => json!((value * 1e4).round() / 1e4 + 0.0),
            None => value.clone(),
        };
        let rows = table_of(&self.engine, STUDY, table, query).await;
        let pick =
            |row: &Value| columns.iter().map(|column| rounded(&row[column])).collect::<Value>();
        rows.iter().filter(|row| row["level"] == level).map(pick).collect()
    }

    /// Of the first test at that level.
    pub async fn sentence(&self, level: &str) -> String {
        self.results("").await.tests().rows().find(|row| row.level == level).unwrap().sentence()
    }
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "“{part}” is not in: {text}");
    }
}
