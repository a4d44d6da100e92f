//! How well a person says that they know their topic, which may send them to another.

use std::collections::BTreeMap;

use quiz::SelfRating;

use super::Attempt;
use super::assigning::Assigning;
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
    let Some(rating) = &attempt.definition.self_rating else { return Ok(()) };
    let step = step
        .filter(|step| (1..=rating.steps.len()).contains(&(*step as usize)))
        .ok_or_else(|| Error::invalid("Please choose the statement that fits you best."))?;
    attempt.require_open()?;
    let mut tries = attempt.tries();
    loop {
        let attempt = tries.next(engine).await?;
        let (mut conditions, mut ratings) =
            (attempt.conditions.clone(), attempt.self_ratings.clone());
        let asked = conditions.insert(rating.condition.clone(), subject.to_owned());
        let was_asked = asked.as_deref() == Some(subject) || ratings.contains_key(subject);
        let (Stage::SelfRating, true, Some(population)) =
            (attempt.stage, was_asked, &attempt.population)
        else {
            return Ok(());
        };
        take_back(rating, &mut ratings, subject);
        ratings.insert(subject.to_owned(), step);
        let reroute = rating.reroute(subject, step);
        let (kept, rest) = (reroute.is_none().then_some(step), Vec::new());
        let assigning =
            Assigning { engine, attempt, population, ratings: &ratings, rating: kept, rest };
        let is_stored = match reroute {
            Some(value) => assigning.subject(&rating.condition, value).await?,
            None => assigning.random_form(&conditions).await?,
        };
        if is_stored {
            return Ok(());
        }
    }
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
