//! Sends a person on from their background or a rating: to a subject to rate, or to a form.

use std::collections::BTreeMap;

use quiz::{Conditions, Form};

use super::{Attempt, places, waves};
use crate::context::Draw;
use crate::db::{Statement, json, sql};
use crate::model::Stage;
use crate::{Engine, Result, Word};

/// What they have just said. Each method stores it only if the attempt is still as it was read, and
/// says whether it was.
pub struct Assigning<'a> {
    pub engine: &'a Engine,
    pub attempt: &'a Attempt,
    pub population: &'a str,
    pub ratings: &'a BTreeMap<String, u32>,
    /// The one that led to no reroute.
    pub rating: Option<u32>,
    /// For the same write.
    pub rest: Vec<Statement>,
}

impl Assigning<'_> {
    pub async fn subject(self, condition: &str, value: &str) -> Result<bool> {
        self.engine.db.change_if(self.to_subject(condition, value)?, self.rest).await
    }

    /// In a later wave, the one that they had before.
    pub async fn random_subject(self, condition: &str) -> Result<bool> {
        let values = &self.attempt.definition.conditions[condition];
        let first = waves::first_before(self.engine, self.attempt).await?;
        let kept = first.and_then(|mut first| first.conditions.remove(condition));
        if let Some(value) = kept.filter(|value| values.contains_key(value)) {
            return self.subject(condition, &value).await;
        }
        let outcome = |value: &String| Ok((value.clone(), self.to_subject(condition, value)?));
        let outcomes = values.keys().map(outcome).collect::<Result<_>>()?;
        self.draw(condition.to_owned(), outcomes).await
    }

    pub async fn random_form(self, conditions: &Conditions) -> Result<bool> {
        let Attempt { definition, study, wave, .. } = self.attempt;
        let wave = study.recruiting.wave(wave.as_deref());
        let set = wave.and_then(|wave| wave.forms.as_ref()).unwrap_or(&definition.default_forms);
        let mut forms = definition.forms_matching(set, conditions)?;
        // So that a person's waves can be compared, they keep their form, or else its conditions.
        let (first, mut conditions) =
            (waves::first_before(self.engine, self.attempt).await?, conditions);
        if let Some(first) = &first {
            if let Some(form) = forms.iter().find(|form| Some(&form.id) == first.form.as_ref()) {
                return self.engine.db.change_if(self.to_form(form)?, self.rest).await;
            }
            if forms.iter().any(|form| form.conditions == first.conditions) {
                forms.retain(|form| form.conditions == first.conditions);
                conditions = &first.conditions;
            }
        }
        let lottery = match *set == definition.default_forms {
            true => format!("forms {}", json(conditions)?),
            false => format!("forms of {set} {}", json(conditions)?),
        };
        let outcomes = forms.iter().map(|form| Ok((form.id.clone(), self.to_form(form)?)));
        let outcomes = outcomes.collect::<Result<_>>()?;
        self.draw(lottery, outcomes).await
    }

    async fn draw(self, lottery: String, outcomes: Vec<(String, Statement)>) -> Result<bool> {
        let Self { engine, attempt, population, rest, .. } = self;
        let population = population.to_owned();
        places::draw(
            engine,
            attempt,
            Draw { attempt: attempt.id, population, lottery, outcomes, rest },
        )
        .await
    }

    fn to_subject(&self, condition: &str, value: &str) -> Result<Statement> {
        self.guard(Stage::SelfRating, json(&BTreeMap::from([(condition, value)]))?, None)
    }

    /// Its items are still to be handed out.
    fn to_form(&self, form: &Form) -> Result<Statement> {
        self.guard(Stage::Questions, json(&form.conditions)?, Some(form))
    }

    fn guard(&self, stage: Stage, conditions: String, form: Option<&Form>) -> Result<Statement> {
        const SEND_ON: &str = "
            UPDATE attempts SET touches = touches + 1, last_active_at = $3, self_ratings = $4,
                self_rating = $5, stage = $6, conditions = $7, form_set = $8, form = $9
            WHERE id = $1 AND touches = $2";
        let (Attempt { id, touches, .. }, now) = (self.attempt, self.engine.now());
        let (ratings, (set, form)) =
            (json(self.ratings)?, form.map(|form| (&form.set, &form.id)).unzip());
        Ok(sql!(
            SEND_ON,
            id,
            touches,
            now,
            ratings,
            self.rating,
            stage.word(),
            conditions,
            set,
            form
        ))
    }
}
