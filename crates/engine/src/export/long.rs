//! Tables with a row for each answer, grade or respondent, for a span of attempts.

use std::collections::{HashMap, HashSet};

use quiz::{Item, Score};
use serde_json::Value;

use super::codebook::OwnColumns;
use super::{Table, column};
use crate::attempts::Stage;
use crate::db::{Row, Transaction, sql};
use crate::grading::{Grade, Ledger, Source, counting};
use crate::results::View;
use crate::results::records::{self, AnswerRecord, AttemptRecord, Counting, Exclusion, Span};
use crate::studies::Study;
use crate::{Result, time};

pub struct Part<'a> {
    study: &'a Study,
    span: Span,
    attempts: Vec<AttemptRecord>,
    ledger: Ledger,
    counting: Counting,
    is_anonymous: bool,
}

type AnswerRow<'a> = (&'a AttemptRecord, &'a AnswerRecord);

struct GradeRow<'a> {
    answer_id: i64,
    grade: &'a Grade,
    counts: bool,
}

impl<'a> Part<'a> {
    pub async fn load(
        snapshot: &mut Transaction,
        study: &'a Study,
        view: &View,
        span: Span,
        is_anonymous: bool,
    ) -> Result<Self> {
        let (mut attempts, ledger) = records::within(snapshot, study, span).await?;
        view.apply(study, &mut attempts);
        for attempt in attempts.iter_mut().filter(|_| is_anonymous) {
            attempt.label = None;
            if let Some(Exclusion::ByHand(reason)) = &mut attempt.exclusion {
                *reason = "By hand".into();
            }
        }
        Ok(Self {
            study,
            span,
            attempts,
            ledger,
            counting: Counting::of(study, view),
            is_anonymous,
        })
    }

    fn answer_rows(&self) -> impl Iterator<Item = AnswerRow<'_>> {
        self.attempts
            .iter()
            .flat_map(|attempt| attempt.answers.iter().map(move |answer| (attempt, answer)))
    }

    /// `query` takes the study and the span, and gives an `id` in each row.
    async fn by_id<T>(
        &self,
        snapshot: &mut Transaction,
        query: &'static str,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<HashMap<i64, T>> {
        let rows = sql(query)
            .bind(self.study.id)
            .bind(self.span.0)
            .bind(self.span.1)
            .all(snapshot)
            .await?;
        rows.into_iter().map(|row| Ok((row.get("id")?, read(&row)?))).collect()
    }

    pub async fn answers(&self, snapshot: &mut Transaction, own: &OwnColumns) -> Result<Table> {
        let items = "SELECT id, content FROM items WHERE id IN (SELECT item_id FROM attempts CROSS JOIN answers
                     WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND attempt_id = attempts.id)";
        let prompts =
            self.by_id(snapshot, items, |row| Ok(row.json::<Item>("content")?.text())).await?;
        let texts = "SELECT answers.id, text FROM attempts CROSS JOIN answers
                     WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND attempt_id = attempts.id";
        let texts = self.by_id(snapshot, texts, |row| row.get::<String>("text")).await?;

        let mut columns = vec![
            column("answer_id", |(_, answer): &AnswerRow| answer.id),
            column("respondent", |(attempt, _): &AnswerRow| respondent_name(attempt)),
            column("population", |(attempt, _): &AnswerRow| attempt.shown_as.clone()),
            column("study_version", |(attempt, _): &AnswerRow| attempt.study_version),
            column("form", |(attempt, _): &AnswerRow| attempt.form.clone()),
        ];
        for name in &own.conditions {
            columns.push(column(name, move |(attempt, _): &AnswerRow| {
                attempt.conditions.get(name).cloned()
            }));
        }
        columns.extend([
            column("question", |(_, answer): &AnswerRow| answer.question.to_string()),
            column("level", |(_, answer): &AnswerRow| answer.level.to_string()),
            column("prompt", |(_, answer): &AnswerRow| prompts.get(&answer.item_id).cloned()),
            column("answer", |(_, answer): &AnswerRow| texts.get(&answer.id).cloned()),
            column("state", |(_, answer): &AnswerRow| answer.state.word()),
            column("score", |(_, answer): &AnswerRow| {
                self.counting.score(answer).map(Score::to_f64)
            }),
            column("score_source", |(_, answer): &AnswerRow| self.counting.source(answer)),
            column("excluded", |(attempt, _): &AnswerRow| attempt.exclusion.is_some()),
            column("form_set", |(attempt, _): &AnswerRow| attempt.form_set.clone()),
            column("old_rubric", |(_, answer): &AnswerRow| answer.is_old_rubric()),
            column("problem", |(_, answer): &AnswerRow| {
                answer.problem.map(|problem| format!("p{problem:x}"))
            }),
        ]);
        Ok(Table::new(&columns, self.answer_rows()))
    }

    pub async fn respondents(&self, snapshot: &mut Transaction, own: &OwnColumns) -> Result<Table> {
        let feedback =
            "SELECT id, feedback FROM attempts WHERE study_id = $1 AND id BETWEEN $2 AND $3";
        let feedback = self.by_id(snapshot, feedback, |row| row.get::<String>("feedback")).await?;

        let mut columns = vec![
            column("respondent", |attempt: &&AttemptRecord| respondent_name(attempt)),
            column("population", |attempt: &&AttemptRecord| attempt.shown_as.clone()),
        ];
        for question in
            own.background.iter().filter(|question| !self.is_anonymous || question.sets_population)
        {
            columns.push(column(&question.id, |attempt: &&AttemptRecord| {
                attempt.background.get(&question.id).cloned()
            }));
        }
        columns.extend([
            column("excluded", |attempt: &&AttemptRecord| attempt.exclusion.is_some()),
            column("exclusion_reason", |attempt: &&AttemptRecord| {
                attempt.exclusion_reason(self.study).map(str::to_owned)
            }),
            column("kind", |attempt: &&AttemptRecord| attempt.kind.word()),
            column("form", |attempt: &&AttemptRecord| attempt.form.clone()),
            column("self_rating", |attempt: &&AttemptRecord| attempt.self_rating),
            column("finished", |attempt: &&AttemptRecord| attempt.stage == Stage::Finished),
            column("feedback", |attempt: &&AttemptRecord| {
                feedback.get(&attempt.id).filter(|_| !self.is_anonymous).cloned()
            }),
            column("run", |attempt: &&AttemptRecord| attempt.run_id),
            // As text, since spreadsheets and JavaScript round numbers this long.
            column("seed", |attempt: &&AttemptRecord| {
                attempt.form.as_ref().map(|_| (attempt.seed as u64).to_string())
            }),
            column("consent_version", |attempt: &&AttemptRecord| attempt.consent_version.clone()),
            column("replay_of", |attempt: &&AttemptRecord| attempt.replayed_respondent),
        ]);
        for name in &own.conditions {
            columns.push(column(name, move |attempt: &&AttemptRecord| {
                attempt.conditions.get(name).cloned()
            }));
        }
        Ok(Table::new(&columns, &self.attempts))
    }

    pub async fn samples(&self, snapshot: &mut Transaction) -> Result<Table> {
        const TEXTS: [&str; 5] = ["state", "text", "vote", "reasoning", "returned_model"];
        const COUNTS: [&str; 3] = ["input_tokens", "output_tokens", "duration_ms"];
        let shown: HashSet<i64> = self.answer_rows().map(|(_, answer)| answer.id).collect();
        let query = sql("SELECT samples.*, ROW_NUMBER() OVER (PARTITION BY answer_id ORDER BY samples.id) AS sample
        FROM attempts CROSS JOIN answers CROSS JOIN samples
        WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND attempt_id = attempts.id AND answer_id = answers.id
        ORDER BY answer_id, samples.id");
        let mut rows = Vec::new();
        for row in
            query.bind(self.study.id).bind(self.span.0).bind(self.span.1).all(snapshot).await?
        {
            let answer_id: i64 = row.get("answer_id")?;
            let texts = TEXTS.iter().map(|name| Ok(row.get::<Option<String>>(name)?.into()));
            let counts = COUNTS.iter().map(|name| Ok(row.get::<Option<i64>>(name)?.into()));
            if shown.contains(&answer_id) {
                rows.push(
                    [Ok(answer_id.into()), row.get::<i64>("sample").map(Value::from)]
                        .into_iter()
                        .chain(texts)
                        .chain(counts)
                        .collect::<Result<_>>()?,
                );
            }
        }
        let columns = ["answer_id", "sample"]
            .into_iter()
            .chain(TEXTS)
            .chain(COUNTS)
            .map(str::to_owned)
            .collect();
        Ok(Table { columns, rows, note: String::new() })
    }

    /// A grade has a row for each answer that it applies to, and one for the answer that it was given to.
    pub fn grades(&self, own: &OwnColumns) -> Table {
        let mut given_to = HashMap::<i64, Vec<&Grade>>::new();
        for grade in &self.ledger.grades {
            given_to.entry(grade.answer_id).or_default().push(grade);
        }
        let mut rows = Vec::new();
        for (_, answer) in self.answer_rows() {
            let mut grades = self.ledger.of_answer(answer.id, answer.pile);
            let counting = counting(&grades);
            grades.extend(given_to.remove(&answer.id).unwrap_or_default());
            grades.sort_by_key(|grade| grade.id);
            grades.dedup_by_key(|grade| grade.id);
            let counts = |grade: &Grade| counting.iter().any(|kept| kept.id == grade.id);
            rows.extend(grades.into_iter().map(|grade| GradeRow {
                answer_id: answer.id,
                grade,
                counts: counts(grade),
            }));
        }

        let mut columns = vec![
            column("answer_id", |row: &GradeRow| row.answer_id),
            column("grader", |row: &GradeRow| row.grade.grader.to_string()),
            column("source", |row: &GradeRow| row.grade.source.word()),
            column("score", |row: &GradeRow| row.grade.score.map(Score::to_f64)),
        ];
        for axis in &own.axes {
            columns.push(column(&axis.id, |row: &GradeRow| row.grade.axes.get(&axis.id).copied()));
        }
        // A checker's time is the time at which a person answered, and a grader's comment may name them.
        let is_private = |row: &GradeRow| self.is_anonymous && row.grade.is_by_person();
        columns.extend([
            column("tags", |row: &GradeRow| row.grade.tags.join(" ")),
            column("comment", move |row: &GradeRow| {
                (!is_private(row)).then(|| row.grade.comment.clone())
            }),
            column("rubric_version", |row: &GradeRow| row.grade.rubric_version),
            column("time", |row: &GradeRow| {
                (!self.is_anonymous).then(|| time::iso_8601(row.grade.time))
            }),
            column("superseded", |row: &GradeRow| !row.counts),
            column("certain", |row: &GradeRow| {
                (row.grade.source == Source::Checker).then_some(row.grade.is_certain)
            }),
            column("grade_id", |row: &GradeRow| row.grade.id),
            column("shared", |row: &GradeRow| row.answer_id != row.grade.answer_id),
            column("old_rubric", |row: &GradeRow| row.grade.is_old_rubric),
        ]);
        Table::new(&columns, rows)
    }
}

fn respondent_name(attempt: &AttemptRecord) -> Value {
    attempt.label.clone().map_or(attempt.respondent.into(), Value::from)
}
