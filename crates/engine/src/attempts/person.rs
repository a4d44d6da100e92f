//! A person's way from their background to their form.

use std::collections::BTreeMap;
use std::sync::Arc;

use quiz::{BackgroundKind, BackgroundQuestion, Conditions, Definition};
use serde::Deserialize;

use super::places::{self, Lottery};
use super::{Saved, dealing, rating, store, waves};
use crate::catalogue::{self, with_study};
use crate::db::{Statement, Transaction, json, sql};
use crate::model::{AttemptId, RespondentId, Stage, Study, VersionId};
use crate::populations::EVERYONE;
use crate::recruiting::credit;
use crate::time::Millis;
use crate::{Engine, Error, Result, token};

const LONGEST_BACKGROUND_ANSWER: usize = 200;

/// A person's attempt. Only its token yields one, so holding it is the authority to change it.
#[derive(Deserialize)]
pub struct Attempt {
    pub(super) id: AttemptId,
    pub(super) study_version_id: VersionId,
    pub(super) seed: u64,
    pub(super) respondent_id: RespondentId,
    /// In a later wave, who they were in their first.
    pub(super) person: Option<RespondentId>,
    pub(super) wave: Option<String>,
    pub(super) form: Option<String>,
    /// The minutes that they were promised.
    pub(super) time_limit: Option<u32>,
    pub(super) extra_minutes: u32,
    pub(super) clock_started_at: Option<Millis>,
    pub used_aid: Option<bool>,
    pub(super) study: Study,
    pub(super) last_active_at: Millis,
    /// The population that their link set.
    given_population: Option<String>,
    is_from_prolific: bool,
    earns_code: bool,
    pub(super) has_worked_examples: bool,
    /// Their token is the personal link that they were given.
    pub is_keyed_by_link: bool,
    /// With it the person can come back from any device, and withdraw.
    #[serde(skip)]
    pub token: String,
    /// The code of the shared link that they came by.
    pub shared_link: Option<String>,
    /// The version that the person consented to.
    #[serde(skip)]
    pub definition: Arc<Definition>,
    pub is_preview: bool,
    pub stage: Stage,
    pub position: i64,
    pub question_count: i64,
    pub background: BTreeMap<String, String>,
    pub conditions: Conditions,
    /// Each subject that they have rated, with its step.
    pub self_ratings: BTreeMap<String, u32>,
    feedback: String,
    feedback_page: i64,
    feedback_edit: i64,
}

/// The first to find it after its form was assigned draws its items.
pub async fn find(engine: &Engine, study: &str, token: &str) -> Result<Option<Attempt>> {
    // Until it has statistics, PostgreSQL would read through the study's attempts but for `+ 0`.
    const ATTEMPT: &str = with_study!(
        ", attempts.id, study_version_id, seed, last_active_at, earns_code, is_keyed_by_link,
             shared_link, is_preview, stage, position, background, conditions, self_ratings,
             feedback, feedback_page, feedback_edit, respondent_id, person, wave, form, time_limit,
             extra_minutes, clock_started_at, used_aid,
             CASE WHEN has_given_population THEN population END AS given_population,
             EXISTS (SELECT 1 FROM prolific_visits WHERE attempt_id = attempts.id) AS is_from_prolific,
             EXISTS (SELECT 1 FROM worked_items WHERE attempt_id = attempts.id) AS has_worked_examples,
             (SELECT COUNT(*) FROM answers WHERE attempt_id = attempts.id) AS question_count",
        "JOIN attempts ON attempts.study_id + 0 = studies.id
         JOIN respondents ON respondents.id = respondent_id WHERE name = $1 AND token_hash = $2"
    );
    let Some(found) =
        engine.db.optional::<Attempt>(sql!(ATTEMPT, study, token::hash(token))).await?
    else {
        return catalogue::find(engine, study).await.map(|_| None);
    };
    let mut attempt = Attempt {
        token: token.to_owned(),
        definition: catalogue::definition(engine, found.study_version_id).await?,
        study: catalogue::complete(engine, found.study).await?,
        ..found
    };
    if let Some(form) = attempt.form.clone().filter(|_| attempt.question_count == 0) {
        Box::pin(dealing::deal(engine, &mut attempt, &form)).await?;
    }
    Ok(Some(attempt))
}

/// The first time, this also makes the random assignment.
pub async fn save_background(
    engine: &Engine,
    attempt: &Attempt,
    given: &BTreeMap<String, String>,
) -> Result<()> {
    const SAVE: &str = "
        UPDATE respondents SET population = $1, background = $2
        WHERE id = (SELECT respondent_id FROM attempts WHERE id = $3)";
    let definition = &attempt.definition;
    let mut background = BTreeMap::new();
    for question in attempt.background_questions() {
        let answer = given.get(&question.id).map_or("", |answer| answer.trim());
        check_background(question, answer)?;
        background.insert(question.id.clone(), answer.to_owned());
    }
    let chosen = definition.population_question().and_then(|question| background.get(&question.id));
    let population = attempt.given_population.as_ref().or(chosen).map_or(EVERYONE, String::as_str);
    let population = &attempt.study.population(population);

    attempt.require_open()?;
    let now = engine.now();
    engine
        .db
        .write_in_line(async |transaction| {
            transaction.queue(attempt.touch(now, None));
            let stage = attempt.stage_now(transaction).await?;
            if stage == Stage::Finished {
                return Ok(());
            }
            transaction.queue(sql!(SAVE, population, json(&background)?, attempt.id));
            match (stage, &definition.self_rating) {
                (Stage::Background, Some(rating)) => {
                    let name = &rating.condition;
                    let outcomes: Vec<_> =
                        definition.conditions[name].keys().map(String::as_str).collect();
                    let first = waves::first_before(transaction, attempt).await?;
                    let kept = first.and_then(|mut first| first.conditions.remove(name));
                    let value = match kept.filter(|value| outcomes.contains(&value.as_str())) {
                        Some(value) => value,
                        None => {
                            places::draw(
                                transaction,
                                attempt,
                                Lottery { population, name, outcomes },
                                now,
                            )
                            .await?
                        }
                    };
                    rating::ask_for(transaction, attempt, name, &value)
                }
                (Stage::Background, None) => {
                    assign_form(transaction, attempt, population, &Conditions::new(), now).await
                }
                _ => places::move_to(transaction, attempt, population, now).await,
            }
        })
        .await
}

impl Attempt {
    pub fn feedback(&self) -> Saved {
        Saved { text: self.feedback.clone(), page: self.feedback_page, edit: self.feedback_edit }
    }

    pub fn is_simulated(&self) -> bool {
        self.study.is_simulated
    }

    pub fn background_questions(&self) -> impl Iterator<Item = &BackgroundQuestion> {
        let is_asked = |question: &&BackgroundQuestion| {
            !question.sets_population || self.given_population.is_none()
        };
        self.definition.background.iter().filter(is_asked)
    }

    /// Once they have finished, if the study gives credit.
    pub fn completion_code(&self) -> Option<String> {
        let is_due = self.study.recruiting.gives_completion_codes
            && self.earns_code
            && self.stage == Stage::Finished;
        is_due.then(|| {
            if self.is_preview {
                credit::SAMPLE_CODE.to_owned()
            } else {
                credit::code(&self.study, &self.token)
            }
        })
    }

    /// Where someone from Prolific goes once they have finished.
    pub fn completion_url(&self) -> Option<String> {
        self.study.recruiting.completion_url().filter(|_| self.is_from_prolific)
    }

    /// Notes activity and any move. The update also makes this attempt's requests take turns.
    pub(super) fn touch(&self, now: Millis, position: Option<i64>) -> Statement {
        const TOUCH: &str = "
            UPDATE attempts SET last_active_at = $1, position = COALESCE($2, position)
            WHERE id = $3 AND stage <> 'finished'";
        sql!(TOUCH, now, position, self.id)
    }

    /// Another request may have changed it since this was read.
    pub(super) async fn stage_now(&self, transaction: &mut Transaction) -> Result<Stage> {
        let found = transaction.optional(sql!("SELECT stage FROM attempts WHERE id = $1", self.id));
        found.await?.ok_or(Error::Withdrawn)
    }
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

pub(super) async fn assign_form(
    transaction: &mut Transaction,
    attempt: &Attempt,
    population: &str,
    conditions: &Conditions,
    now: Millis,
) -> Result<()> {
    let definition = &attempt.definition;
    let wave = attempt.study.recruiting.wave(attempt.wave.as_deref());
    let set = wave.and_then(|wave| wave.forms.as_ref()).unwrap_or(&definition.default_forms);
    let mut forms = definition.forms_matching(set, conditions)?;
    // So that a person's waves can be compared, they keep their form, or else its conditions.
    let (first, mut conditions) = (waves::first_before(transaction, attempt).await?, conditions);
    if let Some(first) = &first {
        let same = forms.iter().find(|form| Some(&form.id) == first.form.as_ref());
        if let Some(form) = same {
            transaction.queue(store::set_form(attempt.id, form)?);
            return Ok(());
        }
        if forms.iter().any(|form| form.conditions == first.conditions) {
            forms.retain(|form| form.conditions == first.conditions);
            conditions = &first.conditions;
        }
    }
    let name = match *set == definition.default_forms {
        true => format!("forms {}", json(conditions)?),
        false => format!("forms of {set} {}", json(conditions)?),
    };
    let lottery = Lottery {
        population,
        name: &name,
        outcomes: forms.iter().map(|form| form.id.as_str()).collect(),
    };
    let form = definition.form(&places::draw(transaction, attempt, lottery, now).await?)?;
    transaction.queue(store::set_form(attempt.id, form)?);
    Ok(())
}
