//! Every attempt of a study with its final scores and exclusion. All tables start from these, so
//! each number can be traced to rows of the `answers` table.

use std::collections::HashMap;

use quiz::{Conditions, Score, SkipRule};

use crate::Result;
use crate::attempts::{AnswerState, RespondentKind, Stage};
use crate::db::{Transaction, sql};
use crate::grading::{Ledger, Source, final_score};
use crate::studies::Study;

pub struct AttemptRecord {
    pub respondent: i64,
    /// What an imported table called them.
    pub label: Option<String>,
    pub kind: RespondentKind,
    pub population: Option<String>,
    pub study_version: i64,
    pub form_set: Option<String>,
    pub form: Option<String>,
    pub conditions: Conditions,
    pub self_rating: Option<u32>,
    pub stage: Stage,
    /// The first of the study's exclusion rules that applies, by position.
    pub excluded_by: Option<usize>,
    pub answers: Vec<AnswerRecord>,
}

pub struct AnswerRecord {
    pub id: i64,
    pub item_id: i64,
    pub question: String,
    pub level: String,
    pub state: AnswerState,
    /// The final score, and the word for where it came from.
    pub score: Option<(Score, &'static str)>,
    pub is_old_rubric: bool,
    pub pile: Option<String>,
}

impl AttemptRecord {
    /// Its value of each of these conditions.
    pub fn split(&self, by: &[String]) -> Vec<String> {
        by.iter().map(|name| self.conditions.get(name).cloned().unwrap_or_default()).collect()
    }
}

impl AnswerRecord {
    pub fn is_judged(&self) -> bool {
        self.score.is_some_and(|(_, source)| source == Source::Judge.word())
    }
}

pub async fn load(snapshot: &mut Transaction, study: &Study) -> Result<Vec<AttemptRecord>> {
    Ok(load_with_grades(snapshot, study).await?.0)
}

pub async fn load_with_grades(
    snapshot: &mut Transaction,
    study: &Study,
) -> Result<(Vec<AttemptRecord>, Ledger)> {
    let ledger = Ledger::of_study(snapshot, study.id).await?;
    let mut answers = answers_by_attempt(snapshot, study, &ledger).await?;
    let rows = sql("SELECT attempts.id, respondent_id, label, kind, population, number, form_set, form, conditions, self_rating, stage
                    FROM attempts JOIN respondents ON respondents.id = respondent_id
                    JOIN study_versions ON study_versions.id = study_version_id
                    WHERE attempts.study_id = $1 AND NOT is_preview ORDER BY attempts.id")
    .bind(study.id)
    .all(snapshot)
    .await?;
    let mut attempts = Vec::with_capacity(rows.len());
    for row in rows {
        let mut attempt = AttemptRecord {
            respondent: row.get("respondent_id")?,
            label: row.get("label")?,
            kind: row.word("kind")?,
            population: row.get("population")?,
            study_version: row.get("number")?,
            form_set: row.get("form_set")?,
            form: row.get("form")?,
            conditions: row.json("conditions")?,
            self_rating: row.get::<Option<i64>>("self_rating")?.map(|step| step as u32),
            stage: row.word("stage")?,
            excluded_by: None,
            answers: answers.remove(&row.get("id")?).unwrap_or_default(),
        };
        let count = |state| attempt.answers.iter().filter(|answer| answer.state == state).count();
        if attempt.kind != RespondentKind::Model {
            let (answered, asked) = (
                count(AnswerState::Answered),
                attempt.answers.len() - count(AnswerState::NotAsked),
            );
            let rules = &study.definition.exclusions;
            attempt.excluded_by = rules
                .iter()
                .position(|rule| rule.when.excludes(attempt.self_rating, answered, asked));
        } else if count(AnswerState::NotReached) == attempt.answers.len() {
            // The run paused before this session's first call, perhaps over a misspelt model.
            continue;
        }
        attempts.push(attempt);
    }
    Ok((attempts, ledger))
}

async fn answers_by_attempt(
    snapshot: &mut Transaction,
    study: &Study,
    ledger: &Ledger,
) -> Result<HashMap<i64, Vec<AnswerRecord>>> {
    let definition = &study.definition;
    let skip_score = (definition.skipped == SkipRule::LowestScore)
        .then(|| (definition.score_range().0, "skipped"));
    let mut answers = HashMap::<i64, Vec<AnswerRecord>>::new();
    let rows = sql("SELECT id, attempt_id, item_id, question, level, state, pile FROM answers WHERE study_id = $1 ORDER BY id")
        .bind(study.id)
        .all(snapshot)
        .await?;
    for row in rows {
        let (id, state, pile) =
            (row.get("id")?, row.word("state")?, row.get::<Option<String>>("pile")?);
        let graded = final_score(&ledger.of_answer(id, pile.as_deref()), study.counts_judge);
        answers.entry(row.get("attempt_id")?).or_default().push(AnswerRecord {
            id,
            item_id: row.get("item_id")?,
            question: row.get("question")?,
            level: row.get("level")?,
            state,
            score: match state {
                AnswerState::Skipped => skip_score,
                _ => graded.map(|graded| (graded.score, graded.source.word())),
            },
            is_old_rubric: graded.is_some_and(|graded| graded.is_old_rubric),
            pile,
        });
    }
    Ok(answers)
}
