//! A person's way from consent to their form.

use std::collections::BTreeMap;
use std::sync::Arc;

use quiz::{BackgroundKind, BackgroundQuestion, Conditions};

use super::store::{self, NewAttempt, Origin};
use super::{Saved, Stage, places};
use crate::access::{Caller, Role, authorize};
use crate::db::{Transaction, json, sql};
use crate::error::ensure;
use crate::studies::{self, Study};
use crate::{Engine, Error, Result, token};

/// The population of a study that does not ask for one.
const EVERYONE: &str = "people";
const LONGEST_BACKGROUND_ANSWER: usize = 200;

/// What anyone may know about a study.
pub struct Welcome {
    pub title: String,
    pub consent: String,
    pub is_open: bool,
    pub is_simulated: bool,
}

/// A person's attempt. Only its token yields one, so holding it is the authority to change it.
pub struct Attempt {
    pub(super) id: i64,
    pub(super) version_id: i64,
    seed: u64,
    study: Study,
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

pub async fn welcome(engine: &Engine, study: &str) -> Result<Welcome> {
    let Study { definition, is_open, is_simulated, .. } = studies::find(engine, study).await?;
    Ok(Welcome {
        title: definition.title.clone(),
        consent: definition.consent.clone(),
        is_open,
        is_simulated,
    })
}

/// Records consent. The consent page supplies the token, so sending it twice makes one attempt.
pub async fn begin(engine: &Engine, study: &str, token: &str) -> Result<()> {
    let study = studies::find(engine, study).await?;
    if !study.is_open {
        return Err(closed());
    }
    insert_once(engine, &study, token, false).await
}

/// An attempt that counts nowhere.
pub async fn begin_preview(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    token: &str,
) -> Result<()> {
    insert_once(engine, &authorize(engine, caller, study, Role::Researcher).await?, token, true)
        .await
}

async fn insert_once(engine: &Engine, study: &Study, token: &str, is_preview: bool) -> Result<()> {
    ensure(
        token::is_well_formed(token),
        "The consent form arrived incomplete. Reload the page and try again.",
    )?;
    study.require_questions()?;
    let token_hash = token::hash(token);
    let mut transaction = engine.db.begin().await?;
    transaction.lock(&token_hash).await?;
    if sql("SELECT id FROM attempts WHERE token_hash = $1")
        .bind(token_hash)
        .optional(&mut transaction)
        .await?
        .is_none()
    {
        let attempt = NewAttempt {
            study_id: study.id,
            version_id: study.version_id,
            origin: Origin::Person { token, is_preview },
            population: None,
            seed: token::random_seed(),
        };
        store::insert(&mut transaction, attempt, engine.now()).await?;
    }
    transaction.commit().await?;
    // With no background questions there is no page to wait on.
    match find(engine, &study.name, token).await? {
        Some(attempt)
            if attempt.stage == Stage::Background && attempt.definition.background.is_empty() =>
        {
            save_background(engine, &attempt, &BTreeMap::new()).await
        }
        _ => Ok(()),
    }
}

pub async fn find(engine: &Engine, study: &str, token: &str) -> Result<Option<Attempt>> {
    let study = studies::find(engine, study).await?;
    let found = sql("SELECT attempts.id, study_version_id, seed, is_preview, stage, position, background, conditions,
                            self_ratings, feedback, feedback_page, feedback_edit,
                            (SELECT COUNT(*) FROM answers WHERE attempt_id = attempts.id) AS question_count
                     FROM attempts JOIN respondents ON respondents.id = respondent_id
                     WHERE token_hash = $1 AND attempts.study_id = $2")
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
    for question in &definition.background {
        let answer = given.get(&question.id).map_or("", |answer| answer.trim());
        check_background(question, answer)?;
        background.insert(question.id.clone(), answer.to_owned());
    }
    let population =
        definition.population_question().map_or(EVERYONE, |question| &background[&question.id]);

    let mut transaction = engine.db.begin().await?;
    let stage = attempt.touch(engine, &mut transaction).await?;
    if stage == Stage::Finished {
        return Ok(());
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
    let row = sql("SELECT conditions, self_ratings FROM attempts WHERE id = $1")
        .bind(attempt.id)
        .one(&mut transaction)
        .await?;
    let conditions: Conditions = row.json("conditions")?;
    if stage != Stage::SelfRating
        || conditions.get(&rating.condition).is_none_or(|value| value != subject)
    {
        return Ok(());
    }
    let mut ratings: BTreeMap<String, u32> = row.json("self_ratings")?;
    ratings.insert(subject.to_owned(), step);
    let reroute = rating.reroute(subject, step);
    sql("UPDATE attempts SET self_ratings = $1, self_rating = $2 WHERE id = $3")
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
        let row = sql("UPDATE attempts SET last_active_at = $1 WHERE id = $2 RETURNING stage")
            .bind(engine.now())
            .bind(self.id)
            .one(transaction)
            .await?;
        row.word("stage")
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
    sql("UPDATE attempts SET conditions = $1, stage = 'self_rating' WHERE id = $2")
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
    let items = definition.draw(form, attempt.seed)?;
    store::hand_out(transaction, attempt.study.id, attempt.id, form, &items).await.map(drop)
}
