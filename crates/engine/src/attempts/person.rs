//! A person's way from their background to their form.

use std::collections::BTreeMap;
use std::sync::Arc;

use quiz::{BackgroundKind, BackgroundQuestion, Conditions};

use super::{Saved, Stage, places, store};
use crate::db::{Transaction, json, quick};
use crate::recruiting::credit;
use crate::studies::{self, Study};
use crate::time::Millis;
use crate::{Engine, Error, Result, token};

/// The population of a study that does not ask for one.
pub const EVERYONE: &str = "people";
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
    pub was_rerouted: bool,
    pub feedback: Saved,
}

pub async fn find(engine: &Engine, study: &str, token: &str) -> Result<Option<Attempt>> {
    let study = studies::find(engine, study).await?;
    // Until it has statistics, PostgreSQL would read through the study's attempts but for the `+ 0`.
    let found = quick("SELECT attempts.id, study_version_id, seed, is_preview, stage, position, background, conditions,
                            self_ratings, feedback, feedback_page, feedback_edit, last_active_at, shared_link,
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
    let stage = row.word("stage")?;
    Ok(Some(Attempt {
        id: row.get("id")?,
        version_id,
        seed: row.get::<i64>("seed")? as u64,
        study,
        last_active_at: row.get("last_active_at")?,
        given_population: row.get("given_population")?,
        is_from_prolific: row.get("is_from_prolific")?,
        token: token.to_owned(),
        shared_link: row.get("shared_link")?,
        definition: studies::definition(engine, version_id).await?,
        is_preview: row.get("is_preview")?,
        stage,
        position: row.get("position")?,
        question_count: row.get("question_count")?,
        background: row.json("background")?,
        conditions: row.json("conditions")?,
        was_rerouted: stage == Stage::SelfRating
            && !row.json::<BTreeMap<String, u32>>("self_ratings")?.is_empty(),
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

    let mut transaction = engine.db.begin().await?;
    let stage = attempt.touch(engine, &mut transaction).await?;
    if stage == Stage::Finished {
        return transaction.abandon().await;
    }
    store::set_background(
        &mut transaction,
        attempt.id,
        &attempt.study.population(population),
        &background,
    )
    .await?;
    match (stage, &definition.self_rating) {
        (Stage::Background, Some(rating)) => {
            let values =
                definition.conditions[&rating.condition].keys().map(String::as_str).collect();
            let value =
                places::draw(&mut transaction, attempt, &rating.condition, values, engine.now())
                    .await?;
            ask_for_rating(&mut transaction, attempt, &rating.condition, &value).await?;
        }
        (Stage::Background, None) => {
            assign_form(engine, &mut transaction, attempt, &Conditions::new()).await?
        }
        _ => {}
    }
    transaction.commit().await
}

/// Records a rating of `subject`, then reroutes or assigns a form. Naming the subject keeps a
/// repeated request from being taken as the rating of what came after the reroute.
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
    let mut transaction = engine.db.begin().await?;
    let stage = attempt.touch(engine, &mut transaction).await?;
    let row = quick("SELECT conditions, self_ratings FROM attempts WHERE id = $1")
        .bind(attempt.id)
        .one(&mut transaction)
        .await?;
    let conditions: Conditions = row.json("conditions")?;
    if stage != Stage::SelfRating
        || conditions.get(&rating.condition).is_none_or(|value| value != subject)
    {
        return transaction.abandon().await;
    }
    let mut ratings: BTreeMap<String, u32> = row.json("self_ratings")?;
    ratings.insert(subject.to_owned(), step);
    let reroute = rating.reroute(subject, step);
    quick("UPDATE attempts SET self_ratings = $1, self_rating = $2 WHERE id = $3")
        .bind(json(&ratings)?)
        .bind(reroute.is_none().then_some(i64::from(step)))
        .bind(attempt.id)
        .run(&mut transaction)
        .await?;
    match reroute {
        Some(value) => ask_for_rating(&mut transaction, attempt, &rating.condition, value).await?,
        None => assign_form(engine, &mut transaction, attempt, &conditions).await?,
    }
    transaction.commit().await
}

impl Attempt {
    pub fn accepts_answers(&self) -> bool {
        self.study.is_open || self.is_preview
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
        let is_due = self.study.recruiting.gives_completion_codes && self.stage == Stage::Finished;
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
        if !self.accepts_answers() {
            return Err(closed());
        }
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

fn closed() -> Error {
    Error::Conflict(
        "This study is closed, so nothing more can be saved. Ask the person who gave you the link."
            .into(),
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

async fn ask_for_rating(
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

async fn assign_form(
    engine: &Engine,
    transaction: &mut Transaction,
    attempt: &Attempt,
    conditions: &Conditions,
) -> Result<()> {
    let definition = &attempt.definition;
    let forms = definition.forms_matching(&definition.default_forms, conditions)?;
    let ids = forms.iter().map(|form| form.id.as_str()).collect();
    let lottery = format!("forms {}", json(conditions)?);
    let form =
        definition.form(&places::draw(transaction, attempt, &lottery, ids, engine.now()).await?)?;
    let drawn = definition.draw_whole(form, attempt.seed)?;
    store::hand_out(transaction, attempt.study.id, attempt.id, form, &drawn).await.map(drop)
}
