//! Reads a study's records.

use std::collections::HashMap;

use quiz::{Item, Random};

use super::standings::{self, StandingKey};
use super::{AnswerRecord, AttemptRecord, Exclusion, Judgement, scoring};
use crate::db::{Json, Shared, Transaction, sql};
use crate::model::{AnswerId, AttemptId, GradeId, Study, not_set_aside};
use crate::standing::judged_answers;
use crate::{Busy, Result, off_thread};

/// The first and the last attempt.
pub type Span = (AttemptId, AttemptId);

pub async fn load(snapshot: &mut Transaction, study: &Study) -> Result<Vec<AttemptRecord>> {
    snapshot.map_file().await?;
    within(snapshot, study, (AttemptId(0), AttemptId(i64::MAX))).await
}

pub fn within<'a>(
    snapshot: &'a mut Transaction,
    study: &'a Study,
    span: Span,
) -> Busy<'a, Vec<AttemptRecord>> {
    Box::pin(async move {
        let mut attempts = attempts(snapshot, study, span).await?;
        add_answers(snapshot, study, span, &mut attempts).await?;
        add_attention(snapshot, study, span, &mut attempts).await?;
        let definition = study.definition.clone();
        off_thread(move || scoring::apply_rules(&definition, attempts)).await
    })
}

async fn attempts(
    snapshot: &mut Transaction,
    study: &Study,
    (first, last): Span,
) -> Result<Vec<AttemptRecord>> {
    const ATTEMPTS: &str = concat!("
        SELECT exclusion_reason, conditions, background, self_ratings,
            attempts.id, COALESCE(person, respondent_id) AS respondent, label, kind,
            population, population AS shown_as, number AS study_version, study_version_id AS version_id,
            form_set, form, self_rating, seed, run_id, import_id, replay_of,
            (SELECT COALESCE(person, respondent_id) FROM attempts AS replayed WHERE replayed.id = attempts.replay_of)
                AS replayed_respondent,
            consent_version, stage, NULLIF(excluded_by, '') AS excluded_by, wave, used_aid,
            is_person AS is_said_to_be_person
        FROM attempts JOIN respondents ON respondents.id = respondent_id
            JOIN study_versions ON study_versions.id = study_version_id
        WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3
        AND NOT is_preview AND ", not_set_aside!(), " ORDER BY attempts.id");
    let (mut attempts, mut texts, mut ratings) = (Vec::new(), Shared::default(), Shared::default());
    let add = |row: (Option<String>, String, String, String, AttemptRecord)| {
        let (reason, conditions, background, self_ratings, attempt) = row;
        attempts.push(AttemptRecord {
            exclusion: reason.map(Exclusion::ByHand),
            conditions: texts.parsed(conditions)?,
            background: texts.parsed(background)?,
            self_ratings: ratings.parsed(self_ratings)?,
            ..attempt
        });
        Ok(())
    };
    snapshot.try_each(sql!(ATTEMPTS, study.id, first, last), add).await?;
    Ok(attempts)
}

async fn add_answers(
    snapshot: &mut Transaction,
    study: &Study,
    (first, last): Span,
    attempts: &mut [AttemptRecord],
) -> Result<()> {
    const ANSWERS: &str = "
        SELECT attempt_id, CASE WHEN $4 THEN (SELECT pairing_key FROM items WHERE id = item_id) END,
            check_id, question, level, answers.id, item_id, state, pile, spent_ms, pasted, away_ms
        FROM attempts CROSS JOIN answers
        WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND attempt_id = attempts.id
        ORDER BY attempts.id, answers.position";
    const DRAWN: &str = "
        SELECT answer_id, COUNT(*) FROM drawings CROSS JOIN answers
        WHERE answers.id = answer_id AND study_id + 0 = $1 AND attempt_id BETWEEN $2 AND $3 GROUP BY answer_id";
    let drawn =
        HashMap::<AnswerId, u8>::from_iter(snapshot.all(sql!(DRAWN, study.id, first, last)).await?);
    let (mut names, mut checks, mut usual_count) = (Shared::default(), Vec::new(), 0);
    let add = |row: (AttemptId, Option<String>, GradeId, String, String, AnswerRecord)| {
        let (attempt, key, check, question, level, answer) = row;
        // The answers of a preview, or of what is set aside, have no attempt here.
        let Ok(index) = attempts.binary_search_by_key(&attempt, |attempt| attempt.id) else {
            return;
        };
        let answer = AnswerRecord {
            problem: key.map(|key| Random::derive(0, &key, 0) as i64),
            drawings: drawn.get(&answer.id).copied().unwrap_or_default(),
            question: names.text(question),
            level: names.text(level),
            ..answer
        };
        let AttemptRecord { answers, unscored, .. } = &mut attempts[index];
        if answer.level.is_empty() {
            return unscored.push(answer);
        }
        // Most have as many as the one before, and a list that grows would leave room to spare.
        if answers.is_empty() {
            answers.reserve_exact(usual_count);
        }
        answers.push(answer);
        usual_count = answers.len();
        checks.push(check);
    };
    let is_by_problem = study.definition.unit == quiz::Unit::Question;
    snapshot.each(sql!(ANSWERS, study.id, first, last, is_by_problem), add).await?;
    let scored = attempts.iter_mut().flat_map(|attempt| &mut attempt.answers);
    let keyed = scored.zip(checks).filter_map(|(answer, check)| {
        let key: StandingKey = (check, answer.pile.clone()?);
        Some((key, answer))
    });
    standings::add(snapshot, study, (first, last), keyed.collect()).await
}

/// By the options that each person was shown. A skip fails too.
async fn add_attention(
    snapshot: &mut Transaction,
    study: &Study,
    (first, last): Span,
    attempts: &mut [AttemptRecord],
) -> Result<()> {
    const ANSWERS: &str = "
        SELECT attempt_id, text, content FROM answers JOIN items ON items.id = item_id
        WHERE answers.study_id = $1 AND answers.level = '' AND answers.question = $2
            AND attempt_id BETWEEN $3 AND $4 AND state <> 'not_reached'";
    for question in study.definition.questions.iter().filter(|question| question.tests_attention())
    {
        let add = |(attempt, text, Json(item)): (AttemptId, String, Json<Item>)| {
            let (Ok(index), Some(key)) =
                (attempts.binary_search_by_key(&attempt, |attempt| attempt.id), item.written_key())
            else {
                return;
            };
            attempts[index].failed_attention |=
                item.chosen(&text) != item.chosen(&drafts::joined("", &key));
        };
        snapshot.each(sql!(ANSWERS, study.id, question.id, first, last), add).await?;
    }
    Ok(())
}

/// Only means need this. Whatever people have graded out of turn is not in their sample, since it
/// may be the easy part.
pub fn add_judged<'a>(
    snapshot: &'a mut Transaction,
    study: &'a Study,
    attempts: &'a mut [AttemptRecord],
) -> Busy<'a, ()> {
    const JUDGED: &str = concat!(
        "SELECT answer_id, judge_numerator, judge_denominator, place, COALESCE(place < MIN(
             CASE WHEN source = 'judge' THEN place END) OVER (PARTITION BY population, level), TRUE) FROM ",
        judged_answers!()
    );
    Box::pin(async move {
        if study.counted_judge.is_none() {
            return Ok(());
        }
        let mut judged = HashMap::new();
        let add = |(answer, top, bottom, place, is_sampled): (AnswerId, i64, i64, i64, bool)| {
            let score = top as f64 / bottom as f64;
            judged.insert(answer, Judgement { score, place: place as u32, is_sampled });
        };
        snapshot.each(sql!(JUDGED, study.id), add).await?;
        for answer in attempts.iter_mut().flat_map(|attempt| &mut attempt.answers) {
            answer.judged = judged.get(&answer.id).copied();
        }
        Ok(())
    })
}

/// The span of up to `size` attempts that follow `after`, for going through a study in parts.
pub async fn span_after(
    snapshot: &mut Transaction,
    study: &Study,
    after: AttemptId,
    size: i64,
) -> Result<Option<Span>> {
    const SPAN: &str = "
        SELECT MIN(id), MAX(id)
        FROM (SELECT id FROM attempts WHERE study_id = $1 AND id > $2 ORDER BY id LIMIT $3) AS part";
    let (first, last): (Option<_>, _) = snapshot.one(sql!(SPAN, study.id, after, size)).await?;
    Ok(first.zip(last))
}
