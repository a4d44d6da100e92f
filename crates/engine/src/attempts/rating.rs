//! How well a person says that they know their topic, which may send them to another.

use std::collections::BTreeMap;

use quiz::SelfRating;

use super::person::assign_form;
use super::{Attempt, Stage};
use crate::db::{Transaction, json, quick};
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
    let Some(rating) = &attempt.definition.self_rating else { return Ok(()) };
    let step = step
        .filter(|step| (1..=rating.steps.len()).contains(&(*step as usize)))
        .ok_or_else(|| Error::invalid("Please choose the statement that fits you best."))?;
    attempt.require_open()?;
    let mut transaction = engine.db.begin().await?;
    let stage = attempt.touch(engine, &mut transaction).await?;
    let row = quick(
        "SELECT conditions, self_ratings, population
         FROM attempts JOIN respondents ON respondents.id = respondent_id WHERE attempts.id = $1",
    )
    .bind(attempt.id)
    .one(&mut transaction)
    .await?;
    let mut conditions: quiz::Conditions = row.json("conditions")?;
    let mut ratings: Ratings = row.json("self_ratings")?;
    let asked = conditions.insert(rating.condition.clone(), subject.to_owned());
    let was_asked = asked.as_deref() == Some(subject) || ratings.contains_key(subject);
    if stage != Stage::SelfRating || !was_asked {
        return transaction.abandon().await;
    }
    take_back(rating, &mut ratings, subject);
    ratings.insert(subject.to_owned(), step);
    let reroute = rating.reroute(subject, step);
    quick("UPDATE attempts SET self_ratings = $1, self_rating = $2 WHERE id = $3")
        .bind(json(&ratings)?)
        .bind(reroute.is_none().then_some(i64::from(step)))
        .bind(attempt.id)
        .run(&mut transaction)
        .await?;
    match reroute {
        Some(value) => ask_for(&mut transaction, attempt, &rating.condition, value).await?,
        None => {
            let population = row.get("population")?;
            assign_form(engine, &mut transaction, attempt, population, &conditions).await?
        }
    }
    transaction.commit().await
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

pub(super) async fn ask_for(
    transaction: &mut Transaction,
    attempt: &Attempt,
    condition: &str,
    value: &str,
) -> Result<()> {
    quick("UPDATE attempts SET conditions = $1, stage = 'self_rating' WHERE id = $2")
        .bind(json(&BTreeMap::from([(condition, value)]))?)
        .bind(attempt.id)
        .run(transaction)
        .await
        .map(drop)
}
