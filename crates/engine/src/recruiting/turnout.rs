//! How many people began, where they stopped, and how long each question took.

use std::collections::{BTreeMap, BTreeSet};

use crate::access::{Caller, Role, authorize};
use crate::attempts::{ABANDONED_AFTER, AnswerState, Stage};
use crate::db::sql;
use crate::time::Millis;
use crate::{Engine, Result};

#[derive(Debug, Default)]
pub struct Turnout {
    /// Those who consented.
    pub started: usize,
    pub finished: usize,
    /// Unfinished, but active within the last three hours.
    pub under_way: usize,
    pub left_before_questions: usize,
    pub left_at_last_page: usize,
    pub positions: Vec<PositionTurnout>,
}

/// Counts of people, each of whom has one question at this place in their form.
#[derive(Debug, Default)]
pub struct PositionTurnout {
    pub position: i64,
    pub levels: BTreeSet<String>,
    pub reached: usize,
    pub answered: usize,
    pub left_here: usize,
    /// Of those who answered it.
    pub median_time: Option<Millis>,
}

pub async fn turnout(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<Turnout> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let idle_since =
        if study.phase.takes_answers() { engine.now() - ABANDONED_AFTER } else { Millis::MAX };
    let rows = sql("SELECT attempts.id, stage, last_active_at < $2 AS is_idle, attempts.position AS stopped_at,
             answers.position, level, state, spent_ms
         FROM attempts LEFT JOIN answers ON attempt_id = attempts.id
         WHERE attempts.study_id = $1 AND token_hash IS NOT NULL AND NOT is_preview ORDER BY attempts.id")
        .bind(study.id).bind(idle_since).all(&engine.db).await?;

    let mut turnout = Turnout::default();
    let mut positions = BTreeMap::<i64, (PositionTurnout, Vec<Millis>)>::new();
    for rows in rows.chunk_by(|a, b| a.get::<i64>("id").ok() == b.get::<i64>("id").ok()) {
        let (stage, stopped_at) =
            (rows[0].word::<Stage>("stage")?, rows[0].get::<i64>("stopped_at")?);
        let has_left = stage != Stage::Finished && rows[0].get::<bool>("is_idle")?;
        turnout.started += 1;
        turnout.finished += usize::from(stage == Stage::Finished);
        turnout.under_way += usize::from(stage != Stage::Finished && !has_left);
        if rows[0].get::<Option<i64>>("position")?.is_none() {
            turnout.left_before_questions += usize::from(has_left);
            continue;
        }
        turnout.left_at_last_page += usize::from(has_left && stopped_at > rows.len() as i64);
        for row in rows {
            let (state, position) =
                (row.word::<AnswerState>("state")?, row.get::<i64>("position")?);
            let (counts, times) = positions.entry(position).or_default();
            counts.levels.insert(row.get("level")?);
            counts.reached +=
                usize::from(state != AnswerState::NotReached || position <= stopped_at);
            counts.answered += usize::from(state == AnswerState::Answered);
            counts.left_here += usize::from(has_left && position == stopped_at);
            times.extend(
                Some(row.get::<Millis>("spent_ms")?)
                    .filter(|&time| state == AnswerState::Answered && time > 0),
            );
        }
    }
    for (position, (counts, times)) in positions {
        turnout.positions.push(PositionTurnout { position, median_time: median(times), ..counts });
    }
    Ok(turnout)
}

fn median(mut times: Vec<Millis>) -> Option<Millis> {
    times.sort_unstable();
    Some((times.get(times.len() / 2)? + times[(times.len() - 1) / 2]) / 2)
}
