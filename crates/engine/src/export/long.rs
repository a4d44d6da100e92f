//! Tables with a row for each answer or respondent.

use std::collections::{BTreeMap, HashMap};

use quiz::Item;
use serde_json::Value;

use super::{Table, column, with_retired};
use crate::Result;
use crate::attempts::Stage;
use crate::db::{Row, Transaction, sql};
use crate::results::records::{self, AnswerRecord, AttemptRecord};
use crate::studies::Study;

type AnswerRow<'a> = (&'a AttemptRecord, &'a AnswerRecord);

pub async fn answers(snapshot: &mut Transaction, study: &Study) -> Result<Table> {
    let attempts = records::load(snapshot, study).await?;
    let items = sql("SELECT id, content FROM items WHERE study_id = $1")
        .bind(study.id)
        .all(&mut *snapshot)
        .await?;
    let prompts = by_id(items, |row| Ok(row.json::<Item>("content")?.text()))?;
    let texts = sql("SELECT id, text FROM answers WHERE study_id = $1");
    let texts = by_id(texts.bind(study.id).all(snapshot).await?, |row| row.get::<String>("text"))?;

    let mut columns = vec![
        column("answer_id", |(_, answer): &AnswerRow| answer.id),
        column("respondent", |(attempt, _): &AnswerRow| respondent_name(attempt)),
        column("population", |(attempt, _): &AnswerRow| attempt.population.clone()),
        column("study_version", |(attempt, _): &AnswerRow| attempt.study_version),
        column("form", |(attempt, _): &AnswerRow| attempt.form.clone()),
    ];
    for name in condition_names(study, &attempts) {
        columns.push(column(name, move |(attempt, _): &AnswerRow| {
            attempt.conditions.get(name).cloned()
        }));
    }
    columns.extend([
        column("question", |(_, answer): &AnswerRow| answer.question.clone()),
        column("level", |(_, answer): &AnswerRow| answer.level.clone()),
        column("prompt", |(_, answer): &AnswerRow| prompts.get(&answer.item_id).cloned()),
        column("answer", |(_, answer): &AnswerRow| texts.get(&answer.id).cloned()),
        column("state", |(_, answer): &AnswerRow| answer.state.word()),
        column("score", |(_, answer): &AnswerRow| answer.score.map(|(score, _)| score.to_f64())),
        column("score_source", |(_, answer): &AnswerRow| answer.score.map(|(_, source)| source)),
        column("excluded", |(attempt, _): &AnswerRow| attempt.excluded_by.is_some()),
        column("form_set", |(attempt, _): &AnswerRow| attempt.form_set.clone()),
        column("old_rubric", |(_, answer): &AnswerRow| answer.is_old_rubric),
    ]);
    let rows = attempts
        .iter()
        .flat_map(|attempt| attempt.answers.iter().map(move |answer| (attempt, answer)));
    Ok(Table::new(&columns, rows))
}

struct Said {
    background: BTreeMap<String, String>,
    feedback: String,
}

type RespondentRow<'a> = (&'a AttemptRecord, &'a Said);

pub async fn respondents(snapshot: &mut Transaction, study: &Study) -> Result<Table> {
    let attempts = records::load(snapshot, study).await?;
    let rows = sql("SELECT respondents.id, background, feedback FROM respondents
                    JOIN attempts ON respondent_id = respondents.id WHERE attempts.study_id = $1 AND NOT is_preview");
    let said = by_id(rows.bind(study.id).all(snapshot).await?, |row| {
        Ok(Said { background: row.json("background")?, feedback: row.get("feedback")? })
    })?;

    let mut columns = vec![
        column("respondent", |(attempt, _): &RespondentRow| respondent_name(attempt)),
        column("population", |(attempt, _): &RespondentRow| attempt.population.clone()),
    ];
    let asked = study.definition.background.iter().map(|question| &question.id);
    for name in with_retired(asked, said.values().flat_map(|said| said.background.keys())) {
        columns.push(column(name, move |(_, said): &RespondentRow| {
            said.background.get(name).cloned()
        }));
    }
    let reason = |attempt: &AttemptRecord| {
        attempt.excluded_by.map(|rule| study.definition.exclusions[rule].reason.clone())
    };
    columns.extend([
        column("excluded", |(attempt, _): &RespondentRow| attempt.excluded_by.is_some()),
        column("exclusion_reason", move |(attempt, _): &RespondentRow| reason(attempt)),
        column("kind", |(attempt, _): &RespondentRow| attempt.kind.word()),
        column("form", |(attempt, _): &RespondentRow| attempt.form.clone()),
        column("self_rating", |(attempt, _): &RespondentRow| attempt.self_rating),
        column("finished", |(attempt, _): &RespondentRow| attempt.stage == Stage::Finished),
        column("feedback", |(_, said): &RespondentRow| said.feedback.clone()),
    ]);
    for name in condition_names(study, &attempts) {
        columns.push(column(name, move |(attempt, _): &RespondentRow| {
            attempt.conditions.get(name).cloned()
        }));
    }
    Ok(Table::new(
        &columns,
        attempts.iter().filter_map(|attempt| Some((attempt, said.get(&attempt.respondent)?))),
    ))
}

fn respondent_name(attempt: &AttemptRecord) -> Value {
    attempt.label.clone().map_or(attempt.respondent.into(), Value::from)
}

fn by_id<T>(rows: Vec<Row>, read: impl Fn(&Row) -> Result<T>) -> Result<HashMap<i64, T>> {
    rows.into_iter().map(|row| Ok((row.get("id")?, read(&row)?))).collect()
}

fn condition_names<'a>(study: &'a Study, attempts: &'a [AttemptRecord]) -> Vec<&'a String> {
    with_retired(
        study.definition.conditions.keys(),
        attempts.iter().flat_map(|attempt| attempt.conditions.keys()),
    )
}
