//! How well a person says that they know their topic, which may send them to another.

use std::collections::BTreeMap;

use quiz::{Conditions, SelfRating};

use super::Attempt;
use super::person::assign_form;
use crate::db::{Transaction, json, sql};
use crate::model::Stage;
use crate::{Engine, Error, Result};

type Ratings = BTreeMap<String, u32>;

/// Records a rating of `subject`, then reroutes or assigns a form. Until there is a form, a rating
/// that led to a reroute can be given again, which takes back all that followed from it.
pub async fn rate(
    engine: &Engine,
    attempt: &Attempt,
    subject: &str,
    step: Option<u32>,
) -> Result<()> {
    const SO_FAR: &str = "
        SELECT stage, conditions, self_ratings, population
        FROM attempts JOIN respondents ON respondents.id = respondent_id WHERE attempts.id = $1";
    const RATE: &str = "UPDATE attempts SET self_ratings = $1, self_rating = $2 WHERE id = $3";
    let Some(rating) = &attempt.definition.self_rating else { return Ok(()) };
    let step = step
        .filter(|step| (1..=rating.steps.len()).contains(&(*step as usize)))
        .ok_or_else(|| Error::invalid("Please choose the statement that fits you best."))?;
    attempt.require_open()?;
    engine
        .db
        .write_in_line(async |transaction| {
            transaction.queue(attempt.touch(engine.now(), None));
            let found = transaction.optional(sql!(SO_FAR, attempt.id)).await?;
            let (stage, mut conditions, mut ratings, population): (
                Stage,
                Conditions,
                Ratings,
                Option<String>,
            ) = found.ok_or(Error::Withdrawn)?;
            let asked = conditions.insert(rating.condition.clone(), subject.to_owned());
            let was_asked = asked.as_deref() == Some(subject) || ratings.contains_key(subject);
            let (Stage::SelfRating, true, Some(population)) = (stage, was_asked, population) else {
                return Ok(());
            };
            take_back(rating, &mut ratings, subject);
            ratings.insert(subject.to_owned(), step);
            let reroute = rating.reroute(subject, step);
            let kept = reroute.is_none().then_some(step);
            transaction.queue(sql!(RATE, json(&ratings)?, kept, attempt.id));
            match reroute {
                Some(value) => ask_for(transaction, attempt, &rating.condition, value),
                None => {
                    assign_form(transaction, attempt, &population, &conditions, engine.now()).await
                }
            }
        })
        .await
}

fn take_back<'a>(rating: &'a SelfRating, ratings: &mut Ratings, mut subject: &'a str) {
    while let Some(next) = ratings.remove(subject).and_then(|step| rating.reroute(subject, step)) {
        subject = next;
    }
}

impl Attempt {
    /// The subject whose rating sent the person on to `subject`.
    pub fn rerouted_from(&self, subject: &str) -> Option<&str> {
        let rating = self.definition.self_rating.as_ref()?;
        let mut ratings = self.self_ratings.iter();
        let earlier =
            ratings.find(|&(earlier, &step)| rating.reroute(earlier, step) == Some(subject));
        earlier.map(|(earlier, _)| earlier.as_str())
    }
}

pub(super) fn ask_for(
    transaction: &mut Transaction,
    attempt: &Attempt,
    condition: &str,
    value: &str,
) -> Result<()> {
    const ASK: &str = "UPDATE attempts SET conditions = $1, stage = 'self_rating' WHERE id = $2";
    transaction.queue(sql!(ASK, json(&BTreeMap::from([(condition, value)]))?, attempt.id));
    Ok(())
}
