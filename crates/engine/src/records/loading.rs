//! Reads a study's records.

use std::collections::HashMap;

use quiz::{Item, Random};

use super::standings::{self, StandingKey, Standings};
use super::{AnswerRecord, AttemptRecord, Exclusion, Judgement, scoring};
use crate::db::{Json, Row, Shared, Transaction, decode, sql};
use crate::model::{AnswerId, AttemptId, Study, not_set_aside};
use crate::standing::judged_answers;
use crate::{Busy, Result, off_thread};

/// The first and the last attempt.
pub type Span = (AttemptId, AttemptId);

pub(super) const WHOLE: Span = (AttemptId(0), AttemptId(i64::MAX));

/// Attempts with their answers, and the key of each scored answer's standing.
type BareRecords = (Vec<AttemptRecord>, Vec<Option<StandingKey>>);

pub fn load<'a>(snapshot: &'a mut Transaction, study: &'a Study) -> Busy<'a, Vec<AttemptRecord>> {
    // The standings and the attempts after this one take about as long to read as those up to it.
    const DIVIDE: &str = "
        SELECT id FROM attempts WHERE study_id = $1
        ORDER BY id LIMIT 1 OFFSET (SELECT COUNT(*) * 7 / 10 FROM attempts WHERE study_id = $1)";
    Box::pin(async move {
        snapshot.map_file().await?;
        let divide: AttemptId = snapshot.optional(sql!(DIVIDE, study.id)).await?.unwrap_or(WHOLE.0);
        let (own, rest) = (study.clone(), (AttemptId(divide.0 + 1), WHOLE.1));
        let reading = snapshot.read_both(
            move |snapshot| {
                Box::pin(async move {
                    let standings = standings::read(snapshot, own.id, WHOLE).await?;
                    Ok((standings, bare(snapshot, &own, rest).await?))
                })
            },
            async |snapshot| bare(snapshot, study, (WHOLE.0, divide)).await,
        );
        let ((standings, later), mut all) = reading.await?;
        all.0.extend(later.0);
        all.1.extend(later.1);
        scored(snapshot, study, WHOLE, all, standings).await
    })
}

/// With no scores, flags or exclusions by rule.
pub fn load_bare<'a>(
    snapshot: &'a mut Transaction,
    study: &'a Study,
) -> Busy<'a, Vec<AttemptRecord>> {
    Box::pin(async move {
        snapshot.map_file().await?;
        let (mut attempts, _) = bare(snapshot, study, WHOLE).await?;
        attempts.retain(AttemptRecord::has_begun);
        Ok(attempts)
    })
}

pub fn within<'a>(
    snapshot: &'a mut Transaction,
    study: &'a Study,
    span: Span,
) -> Busy<'a, Vec<AttemptRecord>> {
    Box::pin(async move {
        let standings = standings::read(snapshot, study.id, span).await?;
        let records = bare(snapshot, study, span).await?;
        scored(snapshot, study, span, records, standings).await
    })
}

async fn bare(snapshot: &mut Transaction, study: &Study, span: Span) -> Result<BareRecords> {
    let mut attempts = attempts(snapshot, study, span).await?;
    let keys = add_answers(snapshot, study, span, &mut attempts).await?;
    Ok((attempts, keys))
}

async fn scored(
    snapshot: &mut Transaction,
    study: &Study,
    span: Span,
    (mut attempts, keys): BareRecords,
    standings: Standings,
) -> Result<Vec<AttemptRecord>> {
    add_attention(snapshot, study, span, &mut attempts).await?;
    let definition = study.definition.clone();
    let scoring = off_thread(move || {
        standings.give(&mut attempts, &keys);
        scoring::apply_rules(&definition, attempts)
    });
    scoring.await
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
    let mut add = |row: &dyn Row| {
        let (reason, conditions, background, self_ratings, attempt): (Option<String>, _, _, _, _) =
            decode(row)?;
        attempts.push(AttemptRecord {
            exclusion: reason.map(Exclusion::ByHand),
            conditions: texts.parsed(conditions)?,
            background: texts.parsed(background)?,
            self_ratings: ratings.parsed(self_ratings)?,
            ..attempt
        });
        Ok(())
    };
    snapshot.scan(sql!(ATTEMPTS, study.id, first, last), &mut add).await?;
    Ok(attempts)
}

/// Gives the key of each scored answer's standing.
async fn add_answers(
    snapshot: &mut Transaction,
    study: &Study,
    (first, last): Span,
    attempts: &mut [AttemptRecord],
) -> Result<Vec<Option<StandingKey>>> {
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
    let (mut names, mut keys) = (Shared::default(), Vec::new());
    let (mut index, mut usual_count) = (0, 0);
    let mut add = |row: &dyn Row| {
        let (
            attempt,
            key,
            check,
            question,
            level,
            id,
            item_id,
            state,
            pile,
            spent_ms,
            pasted,
            away_ms,
        ) = decode(row)?;
        // Both come in order of attempt.
        while attempts.get(index).is_some_and(|own| own.id < attempt) {
            index += 1;
        }
        // The answers of a preview, or of what is set aside, have no attempt here.
        let Some(own) = attempts.get_mut(index).filter(|own| own.id == attempt) else {
            return Ok(());
        };
        let answer = AnswerRecord {
            pile,
            spent_ms,
            pasted,
            away_ms,
            problem: Option::map(key, |key: &str| Random::derive(0, key, 0) as i64),
            drawings: drawn.get(&id).copied().unwrap_or_default(),
            ..AnswerRecord::new(id, item_id, names.text(question), names.text(level), state)
        };
        if answer.level.is_empty() {
            own.unscored.push(answer);
            return Ok(());
        }
        // Most have as many as the one before, and a list that grows would leave room to spare.
        if own.answers.is_empty() {
            own.answers.reserve_exact(usual_count);
        }
        keys.push(answer.pile.clone().map(|pile| (check, pile)));
        own.answers.push(answer);
        usual_count = own.answers.len();
        Ok(())
    };
    let is_by_problem = study.definition.unit == quiz::Unit::Question;
    snapshot.scan(sql!(ANSWERS, study.id, first, last, is_by_problem), &mut add).await?;
    Ok(keys)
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
