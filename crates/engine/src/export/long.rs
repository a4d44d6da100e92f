//! Tables with a row for each answer, grade or respondent.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use quiz::{Item, Rubric, Score};

use super::{Table, column};
use crate::Result;
use crate::attempts::Stage;
use crate::db::{Row, Transaction, sql};
use crate::grading::{Grade, Source};
use crate::results::records::{self, AnswerRecord, AttemptRecord};
use crate::studies::Study;
use crate::time::{self, Millis};

type AnswerRow<'a> = (&'a AttemptRecord, &'a AnswerRecord);

pub async fn answers(snapshot: &mut Transaction, study: &Study) -> Result<Table> {
    let attempts = records::load(snapshot, study).await?;
    let items = sql("SELECT id, content FROM items WHERE study_id = $1")
        .bind(study.id)
        .all(&mut *snapshot)
        .await?;
    let prompts = by_id(items, |row| Ok(row.json::<Item>("content")?.text()))?;
    let texts = sql(
        "SELECT answers.id, text FROM answers JOIN items ON items.id = item_id WHERE study_id = $1",
    );
    let texts = by_id(texts.bind(study.id).all(snapshot).await?, |row| row.get::<String>("text"))?;

    let mut columns = vec![
        column("answer_id", |(_, answer): &AnswerRow| answer.id),
        column("respondent", |(attempt, _): &AnswerRow| attempt.respondent),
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
        column("respondent", |(attempt, _): &RespondentRow| attempt.respondent),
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

struct GradeRow {
    answer_id: i64,
    grade: Grade,
    axes: BTreeMap<String, bool>,
    tags: Vec<String>,
    comment: String,
    rubric_version: i64,
    time: Millis,
    is_superseded: bool,
}

pub async fn grades(snapshot: &mut Transaction, study: &Study) -> Result<Table> {
    let rows = sql("SELECT grades.*, version, answer_revision <> revision OR EXISTS (
                               SELECT 1 FROM grades AS later WHERE later.answer_id = grades.answer_id AND later.id > grades.id
                               AND later.source = grades.source
                               AND (later.grader = grades.grader OR later.source = 'checker')) AS is_superseded
                    FROM grades JOIN rubrics ON rubrics.id = rubric_id JOIN answers ON answers.id = answer_id
                    WHERE study_id = $1 ORDER BY grades.id")
    .bind(study.id)
    .all(snapshot)
    .await?;
    let read = |row: &Row| {
        Ok(GradeRow {
            answer_id: row.get("answer_id")?,
            grade: Grade::from_row(row)?,
            axes: row.json("axes")?,
            tags: row.json("tags")?,
            comment: row.get("comment")?,
            rubric_version: row.get("version")?,
            time: row.get("created_at")?,
            is_superseded: row.get("is_superseded")?,
        })
    };
    let grades = rows.iter().map(read).collect::<Result<Vec<_>>>()?;

    let mut columns = vec![
        column("answer_id", |row: &&GradeRow| row.answer_id),
        column("grader", |row: &&GradeRow| row.grade.grader.clone()),
        column("source", |row: &&GradeRow| row.grade.source.word()),
        column("score", |row: &&GradeRow| row.grade.score.map(Score::to_f64)),
    ];
    let axes = study.definition.rubrics.values().flat_map(|rubric| match rubric {
        Rubric::Axes(axes) => axes.as_slice(),
        Rubric::Scale(_) => &[],
    });
    for name in
        with_retired(axes.map(|axis| &axis.id), grades.iter().flat_map(|row| row.axes.keys()))
    {
        columns.push(column(name, move |row: &&GradeRow| row.axes.get(name).copied()));
    }
    columns.extend([
        column("tags", |row: &&GradeRow| row.tags.join(" ")),
        column("comment", |row: &&GradeRow| row.comment.clone()),
        column("rubric_version", |row: &&GradeRow| row.rubric_version),
        column("time", |row: &&GradeRow| time::iso_8601(row.time)),
        column("superseded", |row: &&GradeRow| row.is_superseded),
        column("certain", |row: &&GradeRow| {
            (row.grade.source == Source::Checker).then_some(row.grade.is_certain)
        }),
    ]);
    Ok(Table::new(&columns, &grades))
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

/// The present version's names, then any that only earlier versions used, so that no data is hidden.
fn with_retired<'a>(
    present: impl Iterator<Item = &'a String>,
    used: impl Iterator<Item = &'a String>,
) -> Vec<&'a String> {
    let mut seen = BTreeSet::new();
    present.chain(used.collect::<BTreeSet<_>>()).filter(|name| seen.insert(*name)).collect()
}
