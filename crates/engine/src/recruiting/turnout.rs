//! How many people began, where they stopped, and how long each question took.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;

use crate::Result;
use crate::access::Permit;
use crate::db::sql;
use crate::model::{AnswerState, AttemptId, Stage, not_hidden};
use crate::time::Millis;

#[derive(Debug, Default)]
pub struct Turnout {
    /// Those who consented.
    pub started: usize,
    pub finished: usize,
    /// Unfinished, but active within the last three hours.
    pub under_way: usize,
    pub left: usize,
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

#[derive(Deserialize)]
struct Walker {
    id: AttemptId,
    stage: Stage,
    is_idle: bool,
    stopped_at: i64,
    question_count: i64,
}

#[derive(Deserialize)]
struct Stop {
    attempt_id: AttemptId,
    position: i64,
    level: String,
    state: AnswerState,
    spent_ms: Millis,
}

pub async fn turnout(permit: &Permit) -> Result<Turnout> {
    const PEOPLE: &str = concat!(
        "
        SELECT id, stage, last_active_at < $2 AS is_idle, position AS stopped_at,
            (SELECT COUNT(*) FROM answers WHERE attempt_id = attempts.id) AS question_count
        FROM attempts WHERE study_id = $1 AND token_hash IS NOT NULL AND NOT is_preview AND ",
        not_hidden!()
    );
    const STOPS: &str = "
        SELECT attempt_id, answers.position, level, state, spent_ms FROM attempts CROSS JOIN answers
        WHERE attempts.study_id = $1 AND token_hash IS NOT NULL AND attempt_id = attempts.id";
    let (study, mut snapshot) = (&permit.study, permit.db().snapshot().await?);
    let (mut turnout, mut endings) = (Turnout::default(), HashMap::new());
    for person in snapshot.all::<Walker>(sql!(PEOPLE, study.id, study.idle_since())).await? {
        let has_left = person.stage != Stage::Finished && person.is_idle;
        *match person.stage {
            Stage::Finished => &mut turnout.finished,
            _ if !has_left => &mut turnout.under_way,
            _ => &mut turnout.left,
        } += 1;
        turnout.started += 1;
        if person.question_count == 0 {
            turnout.left_before_questions += usize::from(has_left);
        } else if person.stopped_at > person.question_count {
            turnout.left_at_last_page += usize::from(has_left);
        }
        endings.insert(person.id, (person.stopped_at, has_left));
    }

    let mut positions = BTreeMap::<i64, (PositionTurnout, Vec<Millis>)>::new();
    let count = |Stop { attempt_id, position, level, state, spent_ms }| {
        let Some(&(stopped_at, has_left)) = endings.get(&attempt_id) else { return };
        let (counts, times) = positions.entry(position).or_default();
        counts.levels.extend(Some(level).filter(|level| !level.is_empty()));
        counts.reached += usize::from(state != AnswerState::NotReached || position <= stopped_at);
        counts.answered += usize::from(state == AnswerState::Answered);
        counts.left_here += usize::from(has_left && position == stopped_at);
        times.extend((state == AnswerState::Answered && spent_ms > 0).then_some(spent_ms));
    };
    snapshot.each(sql!(STOPS, study.id), count).await?;
    for (position, (counts, times)) in positions {
        turnout.positions.push(PositionTurnout { position, median_time: median(times), ..counts });
    }
    Ok(turnout)
}

fn median(mut times: Vec<Millis>) -> Option<Millis> {
    times.sort_unstable();
    Some((times.get(times.len() / 2)? + times[(times.len() - 1) / 2]) / 2)
}
