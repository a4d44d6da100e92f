//! Tables with a row for each answer, grade or respondent, for a span of attempts.

use std::collections::{HashMap, HashSet};

use quiz::{Item, Score};
use serde_json::Value;

use super::codebook::OwnColumns;
use super::{OutputTable, column};
use crate::attempts::transcript::StoredCall;
use crate::attempts::{PlannedFigures, asks_for_pictures};
use crate::db::{Json, Statement, Transaction, sql};
use crate::ledger::with_grade;
use crate::model::{AnswerId, AttemptId, Grade, GradeSource, ItemId, RunId, Stage, Study};
use crate::records::{self, AnswerRecord, AttemptRecord, Counting, Exclusion, Span};
use crate::results::View;
use crate::{Result, Word, standing, time};

pub struct LongPart<'a> {
    study: &'a Study,
    span: Span,
    attempts: Vec<AttemptRecord>,
    counting: Counting,
    is_anonymous: bool,
}

type AnswerRow<'a> = (&'a AttemptRecord, &'a AnswerRecord);

struct GradeRow {
    answer_id: AnswerId,
    grade: Grade,
    counts: bool,
}

/// The condition that an answer is of the study `$1`, and of an attempt from `$2` to `$3`.
macro_rules! in_span {
    () => {
        "attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND attempt_id = attempts.id"
    };
}

impl<'a> LongPart<'a> {
    pub async fn load(
        snapshot: &mut Transaction,
        study: &'a Study,
        view: &View,
        span: Span,
        is_anonymous: bool,
    ) -> Result<Self> {
        let mut attempts = records::within(snapshot, study, span).await?;
        view.apply(study, &mut attempts);
        for attempt in attempts.iter_mut().filter(|_| is_anonymous) {
            (attempt.label, attempt.excluded_by) = (None, None);
            if let Some(Exclusion::ByHand(reason)) = &mut attempt.exclusion {
                *reason = "By hand".into();
            }
        }
        Ok(Self { study, span, attempts, counting: view.counting(study), is_anonymous })
    }

    fn answer_rows(&self) -> impl Iterator<Item = AnswerRow<'_>> {
        self.attempts
            .iter()
            .flat_map(|attempt| attempt.answers.iter().map(move |answer| (attempt, answer)))
    }

    fn query(&self, text: &'static str) -> Statement {
        sql!(text, self.study.id, self.span.0, self.span.1)
    }

    pub async fn answers(
        &self,
        snapshot: &mut Transaction,
        own: &OwnColumns,
    ) -> Result<OutputTable> {
        const RUNS: &str = "SELECT id, plan FROM runs WHERE study_id = $1";
        let (items, texts) = self.items_and_texts(snapshot).await?;
        let prompts: HashMap<_, _> = items.iter().map(|(id, item)| (id, item.text())).collect();
        let plans = HashMap::<RunId, Json<PlannedFigures>>::from_iter(
            snapshot.all(sql!(RUNS, self.study.id)).await?,
        );
        let was_pictured = |(attempt, answer): &AnswerRow| {
            let (Json(plan), item) = (plans.get(&attempt.run_id?)?, items.get(&answer.item_id)?);
            item.picture().map(|_| plan.pictures || asks_for_pictures(&attempt.conditions))
        };

        let mut columns = vec![
            column("answer_id", |(_, answer): &AnswerRow| answer.id.0),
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
            column("drawing_count", |(_, answer): &AnswerRow| answer.drawings),
            column("sent_as_picture", was_pictured),
        ]);
        let more = [
            column("wave", |(attempt, _): &AnswerRow| attempt.wave.clone()),
            column("seconds_spent", |(_, answer): &AnswerRow| {
                Some(seconds(answer.spent_ms.into())).filter(|spent| *spent > 0.0)
            }),
            column("pasted_characters", |(_, answer): &AnswerRow| answer.pasted),
            column("seconds_away", |(_, answer): &AnswerRow| {
                answer.away_ms.map(u64::from).map(seconds)
            }),
        ];
        columns.extend(more.into_iter().filter(|(name, _)| !own.has(name)));
        Ok(OutputTable::new(&columns, self.answer_rows()))
    }

    pub async fn unscored(&self, snapshot: &mut Transaction) -> Result<OutputTable> {
        let mut rows = Vec::<AnswerRow>::new();
        for attempt in &self.attempts {
            rows.extend(attempt.unscored.iter().map(|answer| (attempt, answer)));
        }
        let (items, texts) = if rows.is_empty() {
            Default::default()
        } else {
            self.items_and_texts(snapshot).await?
        };
        let columns = [
            column("answer_id", |(_, answer): &AnswerRow| answer.id.0),
            column("respondent", |(attempt, _): &AnswerRow| respondent_name(attempt)),
            column("population", |(attempt, _): &AnswerRow| attempt.shown_as.clone()),
            column("question", |(_, answer): &AnswerRow| answer.question.to_string()),
            column("prompt", |(_, answer): &AnswerRow| items.get(&answer.item_id).map(Item::text)),
            column("answer", |(_, answer): &AnswerRow| {
                texts.get(&answer.id).filter(|_| !self.is_anonymous).cloned()
            }),
            column("chosen", |(_, answer): &AnswerRow| {
                Some(
                    items
                        .get(&answer.item_id)?
                        .chosen(texts.get(&answer.id)?)
                        .join(drafts::BETWEEN_CHOICES),
                )
            }),
            column("state", |(_, answer): &AnswerRow| answer.state.word()),
            column("excluded", |(attempt, _): &AnswerRow| attempt.exclusion.is_some()),
            column("wave", |(attempt, _): &AnswerRow| attempt.wave.clone()),
        ];
        Ok(OutputTable::new(&columns, rows))
    }

    async fn items_and_texts(
        &self,
        snapshot: &mut Transaction,
    ) -> Result<(HashMap<ItemId, Item>, HashMap<AnswerId, String>)> {
        const ITEMS: &str = concat!(
            "SELECT id, content FROM items
             WHERE id IN (SELECT item_id FROM attempts CROSS JOIN answers WHERE ",
            in_span!(),
            ")"
        );
        const TEXTS: &str =
            concat!("SELECT answers.id, text FROM attempts CROSS JOIN answers WHERE ", in_span!());
        let items: Vec<(ItemId, Json<Item>)> = snapshot.all(self.query(ITEMS)).await?;
        let items = items.into_iter().map(|(id, Json(item))| (id, item)).collect();
        Ok((items, HashMap::from_iter(snapshot.all(self.query(TEXTS)).await?)))
    }

    pub async fn respondents(
        &self,
        snapshot: &mut Transaction,
        own: &OwnColumns,
    ) -> Result<OutputTable> {
        const FEEDBACK: &str =
            "SELECT id, feedback FROM attempts WHERE study_id = $1 AND id BETWEEN $2 AND $3";
        let feedback =
            HashMap::<AttemptId, String>::from_iter(snapshot.all(self.query(FEEDBACK)).await?);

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
            column("run", |attempt: &&AttemptRecord| attempt.run_id.map(|id| id.0)),
            // As text, since spreadsheets and JavaScript round numbers this long.
            column("seed", |attempt: &&AttemptRecord| {
                attempt.form.as_ref().map(|_| (attempt.seed as u64).to_string())
            }),
            column("consent_version", |attempt: &&AttemptRecord| attempt.consent_version.clone()),
            column("replay_of", |attempt: &&AttemptRecord| {
                attempt.replayed_respondent.map(|id| id.0)
            }),
        ]);
        for name in &own.conditions {
            columns.push(column(name, move |attempt: &&AttemptRecord| {
                attempt.conditions.get(name).cloned()
            }));
        }
        columns.extend([
            column("import", |attempt: &&AttemptRecord| attempt.import_id.map(|id| id.0)),
            column("excluded_by", |attempt: &&AttemptRecord| attempt.excluded_by.clone()),
        ]);
        let more = [
            column("wave", |attempt: &&AttemptRecord| attempt.wave.clone()),
            column("seconds_spent", |attempt: &&AttemptRecord| {
                Some(seconds(attempt.known_total(|answer| Some(answer.spent_ms))))
                    .filter(|spent| *spent > 0.0)
            }),
            column("pasted_characters", |attempt: &&AttemptRecord| {
                attempt.total(|answer| answer.pasted)
            }),
            column("seconds_away", |attempt: &&AttemptRecord| {
                attempt.total(|answer| answer.away_ms).map(seconds)
            }),
            column("used_aid", |attempt: &&AttemptRecord| attempt.used_aid),
            column("flags", |attempt: &&AttemptRecord| {
                Vec::from_iter(attempt.flags.iter().map(|flag| flag.flag())).join(" ")
            }),
        ];
        columns.extend(more.into_iter().filter(|(name, _)| !own.has(name)));
        Ok(OutputTable::new(&columns, &self.attempts))
    }

    pub async fn samples(&self, snapshot: &mut Transaction) -> Result<OutputTable> {
        const SAMPLES: &str = concat!(
            "SELECT answer_id, ROW_NUMBER() OVER (PARTITION BY answer_id ORDER BY samples.id), samples.*
             FROM attempts CROSS JOIN answers CROSS JOIN samples WHERE answer_id = answers.id AND ",
            in_span!(),
            " ORDER BY samples.answer_id, samples.id"
        );
        type SampleRow = (AnswerId, i64, StoredCall);
        let answers = self
            .attempts
            .iter()
            .flat_map(|attempt| attempt.answers.iter().chain(&attempt.unscored));
        let shown: HashSet<AnswerId> = answers.map(|answer| answer.id).collect();
        let mut rows: Vec<SampleRow> = snapshot.all(self.query(SAMPLES)).await?;
        rows.retain(|(answer, ..)| shown.contains(answer));
        let columns = [
            column("answer_id", |(answer, ..): &SampleRow| answer.0),
            column("sample", |(_, number, _): &SampleRow| *number),
            column("state", |(.., sample): &SampleRow| sample.state.word()),
            column("text", |(.., sample): &SampleRow| sample.text.clone()),
            column("vote", |(.., sample): &SampleRow| sample.vote.clone()),
            column("reasoning", |(.., sample): &SampleRow| sample.reasoning.clone()),
            column("returned_model", |(.., sample): &SampleRow| sample.returned_model.clone()),
            column("input_tokens", |(.., sample): &SampleRow| sample.input_tokens),
            column("output_tokens", |(.., sample): &SampleRow| sample.output_tokens),
            column("duration_ms", |(.., sample): &SampleRow| sample.duration_ms),
        ];
        Ok(OutputTable::new(&columns, rows))
    }

    /// A grade has a row for each answer that it applies to, and for the one that it was given to.
    async fn grade_rows(&self, snapshot: &mut Transaction) -> Result<Vec<GradeRow>> {
        const GRADES: &str = with_grade!(
            "answers.id AS listed_for,
             COALESCE(grades.pile = answers.pile, source = 'checker' AND answer_revision = revision)",
            "attempts CROSS JOIN answers CROSS JOIN grades",
            concat!(in_span!(), " AND (answer_id = answers.id OR grades.pile = answers.pile)")
        );
        let mut found = HashMap::<(AnswerId, bool), Vec<Grade>>::new();
        let add =
            |(answer, applies, grade)| found.entry((answer, applies)).or_default().push(grade);
        snapshot.each(self.query(GRADES), add).await?;
        let mut rows = Vec::new();
        for (_, &AnswerRecord { id: answer_id, .. }) in self.answer_rows() {
            let mut grades =
                standing::history(&found.remove(&(answer_id, true)).unwrap_or_default());
            let of_earlier_texts = found.remove(&(answer_id, false)).unwrap_or_default();
            grades.extend(of_earlier_texts.into_iter().map(|grade| (grade, false)));
            grades.sort_by_key(|(grade, _)| grade.id);
            rows.extend(grades.into_iter().map(|(grade, counts)| GradeRow {
                answer_id,
                grade,
                counts,
            }));
        }
        Ok(rows)
    }

    pub async fn grades(
        &self,
        snapshot: &mut Transaction,
        own: &OwnColumns,
    ) -> Result<OutputTable> {
        let rows = self.grade_rows(snapshot).await?;
        let mut columns = vec![
            column("answer_id", |row: &GradeRow| row.answer_id.0),
            column("grader", |row: &GradeRow| row.grade.grader.clone()),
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
                (row.grade.source == GradeSource::Checker).then_some(row.grade.is_certain)
            }),
            column("grade_id", |row: &GradeRow| row.grade.id.0),
            column("shared", |row: &GradeRow| row.answer_id != row.grade.answer_id),
            column("old_rubric", |row: &GradeRow| row.grade.is_old_rubric),
            column("for_author", |row: &GradeRow| row.grade.is_for_author),
        ]);
        Ok(OutputTable::new(&columns, rows))
    }
}

fn seconds(milliseconds: u64) -> f64 {
    milliseconds as f64 / 1000.0
}

fn respondent_name(attempt: &AttemptRecord) -> Value {
    attempt.label.clone().map_or(attempt.respondent.0.into(), Value::from)
}
