//! Who may begin an attempt, and their consent.

use std::collections::BTreeMap;

use super::store::{self, NewAttempt, Origin};
use super::{Stage, find, save_background};
use crate::access::{Caller, Role, authorize};
use crate::db::{Transaction, quick, sql};
use crate::error::ensure;
use crate::recruiting::links::{self, Link};
use crate::recruiting::prolific::{self, ProlificVisit};
use crate::studies::{self, Study};
use crate::{Engine, Error, Result, token};

/// How a person came.
#[derive(Debug, Clone, Default)]
pub enum Door {
    #[default]
    Open,
    /// A shared link's code, a personal link's token, or the token of an attempt.
    Link(String),
    Prolific(ProlificVisit),
}

/// What anyone may know about a study.
pub struct Welcome {
    pub title: String,
    pub consent: String,
    pub consent_version: String,
    pub is_simulated: bool,
    /// Why nobody can begin through this door now.
    pub refusal: Option<String>,
    pub closing_time: Option<String>,
}

#[derive(Default)]
pub struct Consent<'a> {
    /// The consent page supplies it, so that sending the page twice makes one attempt.
    pub token: &'a str,
    /// The version of the text that the page showed.
    pub version: Option<&'a str>,
    pub door: Door,
}

pub async fn welcome(engine: &Engine, study: &str, door: &Door) -> Result<Welcome> {
    let study = studies::find(engine, study).await?;
    let refusal = match admit(engine, &mut engine.db.snapshot().await?, &study, door).await {
        Ok(_) => None,
        Err(Error::Conflict(refusal)) => Some(refusal),
        Err(error) => return Err(error),
    };
    Ok(Welcome {
        title: study.definition.title.clone(),
        consent: study.definition.consent.clone(),
        consent_version: consent_version(&study),
        is_simulated: study.is_simulated,
        refusal,
        closing_time: study.recruiting.closes_at.map(|time| study.recruiting.readable(time)),
    })
}

/// The token that belongs to this door, if it is one person's. Its attempt may not exist yet.
pub async fn token_at(engine: &Engine, study: &str, door: &Door) -> Result<Option<String>> {
    Ok(own_token(&studies::find(engine, study).await?, door))
}

fn own_token(study: &Study, door: &Door) -> Option<String> {
    match door {
        Door::Link(token) if token::is_well_formed(token) => Some(token.clone()),
        Door::Prolific(visit) if study.recruiting.prolific_code.is_some() => {
            Some(visit.token(study))
        }
        _ => None,
    }
}

/// Records consent, and gives the attempt's token.
pub async fn begin(engine: &Engine, study: &str, consent: Consent<'_>) -> Result<String> {
    let study = studies::find(engine, study).await?;
    let token = own_token(&study, &consent.door).unwrap_or_else(|| consent.token.to_owned());
    let mut transaction = engine.db.begin().await?;
    if study.recruiting.most_attempts.is_some() || matches!(consent.door, Door::Prolific(_)) {
        transaction.lock(&format!("admission to study {}", study.id)).await?;
    }
    if is_new(&mut transaction, &token).await? {
        let link = admit(engine, &mut transaction, &study, &consent.door).await?;
        if consent.version.is_some_and(|version| version != consent_version(&study)) {
            return Err(Error::Conflict(
                "The consent text has changed since this page was opened. Please read it again."
                    .into(),
            ));
        }
        let population = link.and_then(|link| link.population);
        let id =
            insert(engine, &mut transaction, &study, &token, false, population.as_deref()).await?;
        match &consent.door {
            Door::Link(code) if *code == token => {
                links::mark_used(&mut transaction, &token).await?
            }
            Door::Link(code) => links::note_shared(&mut transaction, code, id).await?,
            Door::Prolific(visit) if study.recruiting.prolific_code.is_some() => {
                visit.record(&mut transaction, &study, id).await?
            }
            Door::Prolific(_) | Door::Open => {}
        }
    }
    transaction.commit().await?;
    pass_empty_background(engine, &study, &token).await?;
    Ok(token)
}

/// An attempt that counts nowhere. With a form, it goes straight to that form's questions.
pub async fn begin_preview(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    token: &str,
    form: Option<&str>,
) -> Result<()> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    study.require_questions()?;
    let mut transaction = engine.db.begin().await?;
    if is_new(&mut transaction, token).await? {
        let id = insert(engine, &mut transaction, &study, token, true, None).await?;
        if let Some(form) = form.map(|form| study.definition.form(form)).transpose()? {
            let drawn = study.definition.draw_whole(form, token::random_seed())?;
            store::hand_out(&mut transaction, study.id, id, form, &drawn).await?;
        }
    }
    transaction.commit().await?;
    pass_empty_background(engine, &study, token).await
}

fn consent_version(study: &Study) -> String {
    token::hash(&study.definition.consent)[..8].to_owned()
}

/// Any refusal is a `Conflict`. No rule looks at the person's address, which a whole class may share.
async fn admit(
    engine: &Engine,
    transaction: &mut Transaction,
    study: &Study,
    door: &Door,
) -> Result<Option<Link>> {
    let refuse = |reason: &str| Err(Error::Conflict(reason.to_owned()));
    let recruiting = &study.recruiting;
    let link = match door {
        Door::Link(code) => Some(links::find(transaction, study, code).await?),
        _ => None,
    };
    if link.as_ref().is_some_and(|link| link.is_used) {
        return refuse("This link has been used, and its answers have been withdrawn.");
    }
    if !study.is_open {
        return match recruiting.opens_at.filter(|&time| study.is_switched_on && time > engine.now())
        {
            Some(time) => refuse(&format!(
                "It opens on {}. Please come back then.",
                recruiting.readable(time)
            )),
            None => refuse(
                "It is not taking answers at the moment. Ask the person who gave you the link.",
            ),
        };
    }
    match door {
        Door::Prolific(visit) if recruiting.prolific_code.is_some() => {
            prolific::admit(transaction, study, visit).await?
        }
        Door::Open | Door::Prolific(_) if recruiting.needs_link => {
            return refuse("It is by invitation. Please use the link that you were sent.");
        }
        _ => {}
    }
    if let Some(most) = recruiting.most_attempts {
        let people = sql(
            "SELECT COUNT(*) AS people FROM attempts WHERE study_id = $1 AND token_hash IS NOT NULL AND NOT is_preview",
        );
        if people.bind(study.id).one(transaction).await?.get::<i64>("people")? >= i64::from(most) {
            return refuse(
                "It has all the participants that it needs. Thank you for your interest.",
            );
        }
    }
    Ok(link)
}

async fn is_new(transaction: &mut Transaction, token: &str) -> Result<bool> {
    ensure(
        token::is_well_formed(token),
        "The consent form arrived incomplete. Reload the page and try again.",
    )?;
    let token_hash = token::hash(token);
    transaction.lock(&token_hash).await?;
    Ok(quick("SELECT id FROM attempts WHERE token_hash = $1")
        .bind(token_hash)
        .optional(transaction)
        .await?
        .is_none())
}

async fn insert(
    engine: &Engine,
    transaction: &mut Transaction,
    study: &Study,
    token: &str,
    is_preview: bool,
    population: Option<&str>,
) -> Result<i64> {
    let attempt = NewAttempt {
        study_id: study.id,
        version_id: study.version_id,
        origin: Origin::Person { token, is_preview },
        population,
        seed: token::random_seed(),
    };
    let id = store::insert(transaction, attempt, engine.now()).await?;
    quick("UPDATE attempts SET consent_version = $1 WHERE id = $2")
        .bind(consent_version(study))
        .bind(id)
        .run(transaction)
        .await?;
    if population.is_some() {
        quick("UPDATE respondents SET has_given_population = TRUE WHERE id = (SELECT respondent_id FROM attempts WHERE id = $1)").bind(id).run(transaction).await?;
    }
    Ok(id)
}

/// With no background questions there is no page to wait on.
async fn pass_empty_background(engine: &Engine, study: &Study, token: &str) -> Result<()> {
    match find(engine, &study.name, token).await? {
        Some(attempt)
            if attempt.stage == Stage::Background
                && attempt.background_questions().count() == 0 =>
        {
            save_background(engine, &attempt, &BTreeMap::new()).await
        }
        _ => Ok(()),
    }
}
