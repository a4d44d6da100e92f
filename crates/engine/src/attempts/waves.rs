//! One person's attempts in several waves. Only their personal link ties them together.

use quiz::Conditions;
use serde::Deserialize;

use super::{Attempt, Door};
use crate::db::{Transaction, sql};
use crate::model::{AttemptId, RespondentId, Study};
use crate::{Engine, Result, token};

/// Their first attempt.
#[derive(Deserialize)]
pub struct FirstWave {
    pub person: RespondentId,
    pub population: Option<String>,
    pub form: Option<String>,
    pub conditions: Conditions,
}

macro_rules! first_where {
    ($condition:literal) => {
        concat!(
            "SELECT COALESCE(person, respondent_id) AS person, population, form, conditions
             FROM attempts JOIN respondents ON respondents.id = respondent_id WHERE ",
            $condition,
            " ORDER BY attempts.id LIMIT 1"
        )
    };
}

pub async fn first_through(
    transaction: &mut Transaction,
    study: &Study,
    door: &Door,
) -> Result<Option<FirstWave>> {
    if study.recruiting.waves.is_empty() {
        return Ok(None);
    }
    let mut hashes = Vec::from_iter(door.tokens(study).into_iter().map(token::hash));
    // Format 1 made a personal link its attempt's token.
    if let Door::Link(code) = door {
        hashes.push(token::hash(code));
    }
    transaction.optional(sql!(first_where!("token_hash = ANY($1)"), hashes[..])).await
}

/// The first in which they got a form, if that was an earlier one.
pub async fn first_before(engine: &Engine, attempt: &Attempt) -> Result<Option<FirstWave>> {
    const FIRST: &str = first_where!("(respondent_id = $1 OR person = $1) AND form IS NOT NULL");
    let Some(person) = attempt.person else { return Ok(None) };
    engine.db.optional(sql!(FIRST, person)).await
}

/// With the attempt itself.
pub async fn all_of(transaction: &mut Transaction, attempt: &Attempt) -> Result<Vec<AttemptId>> {
    const ALL: &str = "
        SELECT id FROM attempts WHERE person = $1
        UNION SELECT id FROM attempts WHERE respondent_id = $1";
    transaction.all(sql!(ALL, attempt.person.unwrap_or(attempt.respondent_id))).await
}
