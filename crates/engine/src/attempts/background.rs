//! What a person says about themselves, before the questions.

use std::collections::BTreeMap;

use quiz::{BackgroundKind, BackgroundQuestion, Conditions};

use super::assigning::Assigning;
use super::{Attempt, places};
use crate::db::{Statement, json, sql};
use crate::model::Stage;
use crate::populations::EVERYONE;
use crate::{Engine, Error, Result, removal};

const LONGEST_BACKGROUND_ANSWER: usize = 200;

/// The first time, this also makes the random assignment.
pub async fn save_background(
    engine: &Engine,
    attempt: &Attempt,
    given: &BTreeMap<String, String>,
) -> Result<()> {
    const SAVE: &str = "UPDATE respondents SET population = $1, background = $2 WHERE id = $3";
    let definition = &attempt.definition;
    let mut background = BTreeMap::new();
    for question in attempt.background_questions() {
        let answer = given.get(&question.id).map_or("", |answer| answer.trim());
        check_background(question, answer)?;
        background.insert(question.id.clone(), answer.to_owned());
    }
    let chosen = definition.population_question().and_then(|question| background.get(&question.id));
    let given = attempt.population.as_ref().filter(|_| attempt.has_given_population);
    let population = &attempt.study.population(given.or(chosen).map_or(EVERYONE, String::as_str));
    let save = sql!(SAVE, population, json(&background)?, attempt.respondent_id);

    attempt.require_open()?;
    let mut tries = attempt.tries();
    loop {
        let (attempt, rest) = (tries.next(engine).await?, vec![save.clone()]);
        let assigning = Assigning {
            engine,
            attempt,
            population,
            ratings: &attempt.self_ratings,
            rating: None,
            rest,
        };
        let is_stored = match (attempt.stage, &definition.self_rating) {
            (Stage::Finished, _) => true,
            (Stage::Background, Some(rating)) => {
                assigning.random_subject(&rating.condition).await?
            }
            (Stage::Background, None) => assigning.random_form(&Conditions::new()).await?,
            _ => correct(engine, attempt, population, assigning.rest).await?,
        };
        if is_stored {
            return Ok(());
        }
    }
}

async fn correct(
    engine: &Engine,
    attempt: &Attempt,
    population: &str,
    rest: Vec<Statement>,
) -> Result<bool> {
    const TOUCH: &str = "UPDATE attempts SET touches = touches + 1, last_active_at = $3 WHERE id = $1 AND touches = $2";
    let correcting = engine.db.write(async |transaction| {
        let now = engine.now();
        removal::lock_attempts(transaction, attempt.study.id);
        let is_stored =
            transaction.change_if(sql!(TOUCH, attempt.id, attempt.touches, now), rest).await?;
        if is_stored {
            places::move_to(transaction, attempt, population, now).await?;
        }
        Ok(is_stored)
    });
    correcting.await
}

fn check_background(question: &BackgroundQuestion, answer: &str) -> Result<()> {
    let remedy = match question.kind {
        _ if answer.is_empty() && !question.sets_population => return Ok(()),
        BackgroundKind::Choice if !question.choices.iter().any(|choice| choice.value == answer) => {
            "choose one of the options"
        }
        BackgroundKind::Count if answer.parse::<u16>().is_err() => {
            "give a whole number, such as 0 or 2"
        }
        BackgroundKind::Text if answer.chars().count() > LONGEST_BACKGROUND_ANSWER => {
            "use at most 200 characters"
        }
        _ => return Ok(()),
    };
    Err(Error::Invalid(format!("For “{}”, please {remedy}.", question.prompt)))
}
