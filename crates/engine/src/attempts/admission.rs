//! Who may begin an attempt, and their consent.

use std::collections::BTreeMap;

use super::store::{self, NewAttempt, Origin};
use super::{ABANDONED_AFTER, Door, Stage, find, save_background};
use crate::access::{Caller, Role, authorize};
use crate::db::{Transaction, quick, sql};
use crate::error::ensure;
use crate::recruiting::{links, prolific};
use crate::studies::{self, Study};
use crate::time::{MINUTE, Millis};
use crate::{Engine, Error, Result, token};

/// After this long, someone who has answered nothing no longer counts towards the cap.
const EMPTY_AFTER: Millis = 20 * MINUTE;

/// What anyone may know about a study.
pub struct Welcome {
    pub title: String,
    pub consent: String,
    pub consent_version: String,
    pub is_simulated: bool,
    /// Why nobody can begin through this door now.
    pub refusal: Option<Refusal>,
    pub closing_time: Option<String>,
    /// The study gives completion codes, but not through this door.
    pub withholds_code: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    UnknownLink,
    UsedLink,
    /// With the opening time.
    TooEarly(String),
    Closed,
    Uninvited,
    TookPart,
    Full,
}

impl Refusal {
    pub fn heading(&self) -> &'static str {
        match self {
            Self::UnknownLink => "This link does not work",
            Self::UsedLink => "This link has been used",
            Self::TooEarly(_) => "This study is not open yet",
            Self::Closed => "This study is closed",
            Self::Uninvited => "This study is by invitation",
            Self::TookPart => "You have taken part already",
            Self::Full => "This study is full",
        }
    }

    pub fn advice(&self) -> String {
        match self {
            Self::UnknownLink => {
                "It is not one of the study's, or no longer is. Check that you copied all of it, or ask the person who gave it to you."
            }
            Self::UsedLink => "A personal link takes one attempt.",
            Self::TooEarly(time) => return format!("It opens on {time}. Please come back then."),
            Self::Closed => {
                "It is not taking answers at the moment. Ask the person who gave you the link."
            }
            Self::Uninvited => "Please use the link that you were sent.",
            Self::TookPart => "Each Prolific ID can begin once.",
            Self::Full => "It has all the participants that it needs. Thank you for your interest.",
        }
        .into()
    }
}

/// What someone is let in with.
struct Ticket {
    population: Option<String>,
    earns_code: bool,
}

#[derive(Default)]
pub struct Consent<'a> {
    /// For the attempt, unless the door has its own. The same one makes no second attempt.
    pub token: &'a str,
    /// The version of the text that the page showed.
    pub version: Option<&'a str>,
    pub door: Door,
}

pub async fn welcome(engine: &Engine, study: &str, door: &Door) -> Result<Welcome> {
    let study = studies::find(engine, study).await?;
    let admitted = admit(engine, &mut engine.db.snapshot().await?, &study, door).await?;
    let earns_code = admitted.as_ref().is_ok_and(|ticket| ticket.earns_code);
    Ok(Welcome {
        title: study.definition.title.clone(),
        consent: study.definition.consent.clone(),
        consent_version: consent_version(&study),
        is_simulated: study.is_simulated,
        refusal: admitted.err(),
        withholds_code: study.recruiting.gives_completion_codes && !earns_code,
        closing_time: study.recruiting.closes_at.map(|time| study.recruiting.readable(time)),
    })
}

/// Records consent, and gives the attempt's token.
pub async fn begin(engine: &Engine, study: &str, consent: Consent<'_>) -> Result<String> {
    let study = studies::find(engine, study).await?;
    let token = consent.door.token(&study).unwrap_or_else(|| consent.token.to_owned());
    let mut transaction = engine.db.begin().await?;
    if study.recruiting.most_attempts.is_some() || matches!(consent.door, Door::Prolific(_)) {
        transaction.lock(&format!("admission to study {}", study.id)).await?;
    }
    if is_new(&mut transaction, &token).await? {
        let ticket =
            admit(engine, &mut transaction, &study, &consent.door).await?.map_err(|refusal| {
                Error::Conflict(format!("{}. {}", refusal.heading(), refusal.advice()))
            })?;
        if consent.version.is_some_and(|version| version != consent_version(&study)) {
            return Err(Error::Conflict(
                "The consent text has changed since this page was opened. Please read it again."
                    .into(),
            ));
        }
        let origin = Origin::Person { token: &token, is_preview: false };
        let id = insert(engine, &mut transaction, &study, origin, ticket).await?;
        match &consent.door {
            Door::Link(code) if token::is_well_formed(code) => {
                links::mark_used(&mut transaction, code).await?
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
        let origin = Origin::Person { token, is_preview: true };
        let ticket = Ticket { population: None, earns_code: true };
        let id = insert(engine, &mut transaction, &study, origin, ticket).await?;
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

/// No rule looks at the person's address, which a whole class may share.
async fn admit(
    engine: &Engine,
    transaction: &mut Transaction,
    study: &Study,
    door: &Door,
) -> Result<std::result::Result<Ticket, Refusal>> {
    let recruiting = &study.recruiting;
    let link = match door {
        Door::Link(code) => match links::find(transaction, study, code).await? {
            Some(link) if link.is_used => return Ok(Err(Refusal::UsedLink)),
            Some(link) => Some(link),
            None => return Ok(Err(Refusal::UnknownLink)),
        },
        _ => None,
    };
    if !study.is_open {
        let opening = recruiting.opens_at.filter(|&time| time > engine.now());
        let too_early = opening.map(|time| Refusal::TooEarly(recruiting.readable(time)));
        return Ok(Err(too_early.unwrap_or(Refusal::Closed)));
    }
    let refusal = match door {
        Door::Prolific(visit) if recruiting.prolific_code.is_some() => {
            prolific::has_taken_part(transaction, study, visit).await?.then_some(Refusal::TookPart)
        }
        Door::Open | Door::Prolific(_) => recruiting.needs_link.then_some(Refusal::Uninvited),
        Door::Link(_) => None,
    };
    if let Some(refusal) = refusal {
        return Ok(Err(refusal));
    }
    if let Some(most) = recruiting.most_attempts
        && places_taken(engine, transaction, study).await? >= i64::from(most)
    {
        return Ok(Err(Refusal::Full));
    }
    let earns_code = recruiting.gives_codes_by_any_link
        || link.as_ref().is_some_and(|link| link.is_personal)
        || !study.has_personal_links;
    Ok(Ok(Ticket { population: link.and_then(|link| link.population), earns_code }))
}

/// Abandoned and empty attempts hold none.
async fn places_taken(
    engine: &Engine,
    transaction: &mut Transaction,
    study: &Study,
) -> Result<i64> {
    sql("SELECT COUNT(*) AS taken FROM attempts
         WHERE study_id = $1 AND token_hash IS NOT NULL AND NOT is_preview AND CASE
             WHEN EXISTS (SELECT 1 FROM answers WHERE attempt_id = attempts.id AND state = 'answered')
             THEN stage = 'finished' OR last_active_at > $2
             ELSE stage <> 'finished' AND last_active_at > $3 END")
    .bind(study.id)
    .bind(engine.now() - ABANDONED_AFTER)
    .bind(engine.now() - EMPTY_AFTER)
    .one(transaction)
    .await?
    .get("taken")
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
    origin: Origin<'_>,
    ticket: Ticket,
) -> Result<i64> {
    let population = ticket.population.as_deref();
    let attempt = NewAttempt {
        study_id: study.id,
        version_id: study.version_id,
        origin,
        population,
        seed: token::random_seed(),
    };
    let id = store::insert(transaction, attempt, engine.now()).await?;
    quick("UPDATE attempts SET consent_version = $1, earns_code = $2 WHERE id = $3")
        .bind(consent_version(study))
        .bind(ticket.earns_code)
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
