//! A person's way from their background to their form.

use std::collections::BTreeMap;
use std::sync::Arc;

use quiz::{BackgroundKind, BackgroundQuestion, Conditions};

use super::places::{self, Lottery};
use super::{Saved, Stage, rating, store};
use crate::db::{Transaction, json, quick};
use crate::populations::EVERYONE;
use crate::recruiting::{GRACE, Phase, credit};
use crate::studies::{self, Study};
use crate::time::Millis;
use crate::{Engine, Error, Result, token};

const LONGEST_BACKGROUND_ANSWER: usize = 200;

/// A person's attempt. Only its token yields one, so holding it is the authority to change it.
pub struct Attempt {
    pub(super) id: i64,
    pub(super) version_id: i64,
    pub(super) seed: u64,
    pub(super) study: Study,
    pub(super) last_active_at: Millis,
    /// The population that their link set.
    given_population: Option<String>,
    is_from_prolific: bool,
    earns_code: bool,
    /// Their token is the personal link that they were given.
    pub is_keyed_by_link: bool,
    /// With it the person can come back from any device, and withdraw.
    pub token: String,
    /// The code of the shared link that they came by.
    pub shared_link: Option<String>,
    /// The version that the person consented to.
    pub definition: Arc<quiz::Study>,
    pub is_preview: bool,
    pub stage: Stage,
    pub position: i64,
    pub question_count: i64,
    pub background: BTreeMap<String, String>,
    pub conditions: Conditions,
    /// Each subject that they have rated, with its step.
    pub self_ratings: BTreeMap<String, u32>,
    pub feedback: Saved,
}

pub async fn find(engine: &Engine, study: &str, token: &str) -> Result<Option<Attempt>> {
    let study = studies::find(engine, study).await?;
    // Until it has statistics, PostgreSQL would read through the study's attempts but for the `+ 0`.
    let found = quick("SELECT attempts.id, study_version_id, seed, is_preview, stage, position, background, conditions,
                            self_ratings, feedback, feedback_page, feedback_edit, last_active_at, shared_link,
                earns_code, is_keyed_by_link,
                CASE WHEN has_given_population THEN population END AS given_population,
                EXISTS (SELECT 1 FROM prolific_visits WHERE attempt_id = attempts.id) AS is_from_prolific,
                            (SELECT COUNT(*) FROM answers WHERE attempt_id = attempts.id) AS question_count
                     FROM attempts JOIN respondents ON respondents.id = respondent_id
                     WHERE token_hash = $1 AND attempts.study_id + 0 = $2")
    .bind(token::hash(token))
    .bind(study.id)
    .optional(&engine.db)
    .await?;
    let Some(row) = found else { return Ok(None) };
    let version_id = row.get("study_version_id")?;
    Ok(Some(Attempt {
        id: row.get("id")?,
        version_id,
        seed: row.get::<i64>("seed")? as u64,
        study,
        last_active_at: row.get("last_active_at")?,
        given_population: row.get("given_population")?,
        is_from_prolific: row.get("is_from_prolific")?,
        earns_code: row.get("earns_code")?,
        is_keyed_by_link: row.get("is_keyed_by_link")?,
        token: token.to_owned(),
        shared_link: row.get("shared_link")?,
        definition: studies::definition(engine, version_id).await?,
        is_preview: row.get("is_preview")?,
        stage: row.word("stage")?,
        position: row.get("position")?,
        question_count: row.get("question_count")?,
        background: row.json("background")?,
        conditions: row.json("conditions")?,
        self_ratings: row.json("self_ratings")?,
        feedback: Saved {
            text: row.get("feedback")?,
            page: row.get("feedback_page")?,
            edit: row.get("feedback_edit")?,
        },
    }))
}

/// The first time, this also makes the random assignment.
pub async fn save_background(
    engine: &Engine,
    attempt: &Attempt,
    given: &BTreeMap<String, String>,
) -> Result<()> {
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
    let mut transaction = engine.db.begin().await?;
    let stage = attempt.touch(engine, &mut transaction).await?;
    if stage == Stage::Finished {
        return transaction.abandon().await;
    }
    store::set_background(&mut transaction, attempt.id, population, &background).await?;
    match (stage, &definition.self_rating) {
        (Stage::Background, Some(rating)) => {
            let name = &rating.condition;
            let outcomes = definition.conditions[name].keys().map(String::as_str).collect();
            let lottery = Lottery { population, name, outcomes };
            let value = places::draw(&mut transaction, attempt, lottery, engine.now()).await?;
            rating::ask_for(&mut transaction, attempt, name, &value).await?;
        }
        (Stage::Background, None) => {
            assign_form(engine, &mut transaction, attempt, population, &Conditions::new()).await?
        }
        _ => places::move_to(&mut transaction, attempt, population, engine.now()).await?,
    }
    transaction.commit().await
}

impl Attempt {
    pub fn accepts_answers(&self) -> bool {
        self.study.phase.takes_answers() || self.is_preview
    }

    pub(super) fn require_open(&self) -> Result<()> {
        if self.accepts_answers() { Ok(()) } else { Err(closed()) }
    }

    /// Someone who was cut off among the questions may still hand in what is saved.
    pub fn can_finish(&self, now: Millis) -> bool {
        self.stage == Stage::Questions
            && (self.is_preview || self.study.phase.takes_late(Millis::MIN, now))
    }

    /// For while the closing time is near.
    pub fn closing_notice(&self, now: Millis) -> Option<String> {
        let Phase::Closing { at } = self.study.phase else { return None };
        let [closing, deadline] =
            [at, at + GRACE].map(|time| self.study.recruiting.time_of_day(time));
        let closes = if now < at { "closes" } else { "closed" };
        (!self.is_preview && self.stage != Stage::Finished).then(|| {
            format!("The study {closes} at {closing}. As you have begun, you can go on until {deadline}.")
        })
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

    /// Notes activity and gives the present stage. The update also makes this attempt's requests
    /// take turns.
    pub(super) async fn touch(
        &self,
        engine: &Engine,
        transaction: &mut Transaction,
    ) -> Result<Stage> {
        let row = quick("UPDATE attempts SET last_active_at = $1 WHERE id = $2 RETURNING stage")
            .bind(engine.now())
            .bind(self.id)
            .optional(transaction)
            .await?;
        row.ok_or_else(|| {
            Error::Conflict("These answers have been withdrawn, so nothing was saved.".into())
        })?
        .word("stage")
    }
}

pub(super) fn closed() -> Error {
    Error::Conflict(
        "This study is closed, so this was not saved. Ask the person who gave you the link.".into(),
    )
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
    engine: &Engine,
    transaction: &mut Transaction,
    attempt: &Attempt,
    population: &str,
    conditions: &Conditions,
) -> Result<()> {
    let definition = &attempt.definition;
    let forms = definition.forms_matching(&definition.default_forms, conditions)?;
    let lottery = Lottery {
        population,
        name: &format!("forms {}", json(conditions)?),
        outcomes: forms.iter().map(|form| form.id.as_str()).collect(),
    };
    let form =
        definition.form(&places::draw(transaction, attempt, lottery, engine.now()).await?)?;
    let drawn = definition.draw_whole(form, attempt.seed)?;
    store::hand_out(transaction, attempt.study.id, attempt.id, form, &drawn).await.map(drop)
}
