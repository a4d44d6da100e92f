//! Who may begin an attempt, and their consent.

use std::collections::BTreeMap;

use super::store::{self, NewAttempt, Taker};
use super::{Door, person, save_background, waves};
use crate::access::Permit;
use crate::db::{Transaction, sql};
use crate::error::ensure;
use crate::model::{ABANDONED_AFTER, AttemptId, Stage, Study};
use crate::recruiting::links;
use crate::time::{MINUTE, Millis};
use crate::{Engine, Error, Result, catalogue, token};

/// After this long, someone who has answered nothing no longer counts towards the cap.
const EMPTY_AFTER: Millis = 20 * MINUTE;

const SIGNALS_NOTICE: &str = "This study also records how long you take, **how many characters you paste** \
    from outside the quiz, and **how long you are away** from its page. Only these counts are kept: not which text \
    was pasted, nor where you went. Graders do not see them.";
const WAVES_NOTICE: &str = "This study is taken more than once. If you come by a personal link, your \
    answers from each time are linked to each other, but not to your name.";

/// What anyone may know about a study.
pub struct Welcome {
    pub title: String,
    pub consent: String,
    pub consent_version: String,
    pub is_simulated: bool,
    /// Why nobody can begin through this door now.
    pub refusal: Option<Refusal>,
    pub closing_time: Option<String>,
    pub erasure_time: Option<String>,
    /// With any extra time that this door gives.
    pub minutes: Option<u32>,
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
                "It is not one of the study's, or no longer is. Check that you copied all of it, \
                 or ask the person who gave it to you."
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
#[derive(Default)]
struct Admittance {
    population: Option<String>,
    extra_minutes: u32,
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
    let study = catalogue::find(engine, study).await?;
    let admitted = admit(&mut engine.db.snapshot().await?, &study, door).await?;
    let earns_code = admitted.as_ref().is_ok_and(|admittance| admittance.earns_code);
    let extra = admitted.as_ref().map_or(0, |admittance| admittance.extra_minutes);
    Ok(Welcome {
        minutes: study.recruiting.time_limit.map(|minutes| minutes + extra),
        title: study.definition.title.clone(),
        consent: consent_text(&study),
        consent_version: consent_version(&study),
        is_simulated: study.is_simulated,
        refusal: admitted.err(),
        withholds_code: study.recruiting.gives_completion_codes && !earns_code,
        erasure_time: study.erases_at.map(|time| study.recruiting.readable(time)),
        closing_time: study.times().closes_at.map(|time| study.recruiting.readable(time)),
    })
}

/// Records consent, and gives the attempt's token.
pub async fn begin(engine: &Engine, study: &str, consent: Consent<'_>) -> Result<String> {
    const TERMS: &str = "UPDATE attempts SET wave = $2, person = $3, time_limit = $4, extra_minutes = $5 WHERE id = $1";
    let (study, door) = (catalogue::find(engine, study).await?, &consent.door);
    let token = door.token(&study).unwrap_or_else(|| consent.token.to_owned());
    engine.db.write(async |transaction| {
        if study.recruiting.most_attempts.is_some() || matches!(door, Door::Prolific(_)) {
            transaction.lock(&format!("admission to study {}", study.id));
        }
        if has_begun(transaction, &token).await? {
            return Ok(());
        }
        let admitted = admit(transaction, &study, door).await?;
        let mut admittance = admitted.map_err(|why| Error::Conflict(format!("{}. {}", why.heading(), why.advice())))?;
        if consent.version.is_some_and(|version| version != consent_version(&study)) {
            let changed = "The consent text has changed since this page was opened. Please read it again.";
            return Err(Error::Conflict(changed.into()));
        }
        let person = Taker::Person { token: &token, is_preview: false };
        let (first, extra) = (waves::first_through(transaction, &study, door).await?, admittance.extra_minutes);
        let (first_as, population) = first.map(|first| (first.person, first.population)).unzip();
        admittance.population = population.flatten().or(admittance.population);
        let id = insert(transaction, &study, person, admittance).await?;
        let (wave, limit) = (study.wave().map(|wave| wave.name.as_str()), study.recruiting.time_limit);
        if wave.is_some() || limit.is_some() {
            transaction.queue(sql!(TERMS, id, wave, first_as, limit, extra));
        }
        match door {
            Door::Link(code) => transaction.queue(links::note_use(code, id, wave)),
            Door::Prolific(visit) if study.recruiting.prolific_code.is_some() => {
                transaction.queue(visit.record(&study, id))
            }
            Door::Prolific(_) | Door::Open => {}
        }
        Ok(())
    }).await?;
    pass_empty_background(engine, &study, &token).await?;
    Ok(token)
}

/// An attempt that counts nowhere. With a form, it goes straight to that form's questions.
pub async fn begin_preview(permit: &Permit, token: &str, form: Option<&str>) -> Result<()> {
    let Permit { engine, study, .. } = permit;
    study.require_questions()?;
    engine
        .db
        .write(async |transaction| {
            if has_begun(transaction, token).await? {
                return Ok(());
            }
            let admittance = Admittance { earns_code: true, ..Admittance::default() };
            let id =
                insert(transaction, study, Taker::Person { token, is_preview: true }, admittance)
                    .await?;
            let Some(form) = form else { return Ok(()) };
            transaction.queue(store::set_form(id, study.definition.form(form)?)?);
            Ok(())
        })
        .await?;
    pass_empty_background(engine, study, token).await
}

/// The researcher's, and then what Grasp itself must say.
fn consent_text(study: &Study) -> String {
    let signals = study.definition.signals.then_some(SIGNALS_NOTICE);
    let waves = (study.recruiting.waves.len() > 1).then_some(WAVES_NOTICE);
    let parts = [study.definition.consent.as_str()].into_iter().chain(signals).chain(waves);
    Vec::from_iter(parts).join("\n\n")
}

fn consent_version(study: &Study) -> String {
    token::hash(consent_text(study))[..8].to_owned()
}

/// No rule looks at the person's address, which a whole class may share.
async fn admit(
    transaction: &mut Transaction,
    study: &Study,
    door: &Door,
) -> Result<std::result::Result<Admittance, Refusal>> {
    let recruiting = &study.recruiting;
    let link = match door {
        Door::Link(code) => match links::find(transaction, study, code).await? {
            Some(link) if link.is_used => return Ok(Err(Refusal::UsedLink)),
            Some(link) => Some(link),
            None => return Ok(Err(Refusal::UnknownLink)),
        },
        _ => None,
    };
    if !study.is_open() {
        let opening = study.times().opens_at.filter(|&time| time > study.as_of);
        let too_early = opening.map(|time| Refusal::TooEarly(recruiting.readable(time)));
        return Ok(Err(too_early.unwrap_or(Refusal::Closed)));
    }
    let refusal = match door {
        Door::Prolific(visit) if recruiting.prolific_code.is_some() => {
            visit.has_taken_part(transaction, study).await?.then_some(Refusal::TookPart)
        }
        Door::Open | Door::Prolific(_) => recruiting.needs_link.then_some(Refusal::Uninvited),
        Door::Link(_) => None,
    };
    if let Some(refusal) = refusal {
        return Ok(Err(refusal));
    }
    if let Some(most) = recruiting.most_attempts
        && places_taken(transaction, study).await? >= most
    {
        return Ok(Err(Refusal::Full));
    }
    let earns_code = recruiting.gives_codes_by_any_link
        || link.as_ref().is_some_and(|link| link.is_personal)
        || !study.has_personal_links;
    let extra_minutes = link.as_ref().map_or(0, |link| link.extra_minutes);
    Ok(Ok(Admittance {
        population: link.and_then(|link| link.population),
        extra_minutes,
        earns_code,
    }))
}

/// Abandoned and empty attempts hold none.
async fn places_taken(transaction: &mut Transaction, study: &Study) -> Result<u32> {
    const TAKEN: &str = "
        SELECT COUNT(*) FROM attempts
        WHERE study_id = $1 AND token_hash IS NOT NULL AND NOT is_preview AND COALESCE(wave, '') = $4 AND CASE
            WHEN EXISTS (SELECT 1 FROM answers WHERE attempt_id = attempts.id AND state = 'answered')
            THEN stage = 'finished' OR last_active_at > $2
            ELSE stage <> 'finished' AND last_active_at > $3 END";
    let wave = study.wave().map_or("", |wave| &wave.name);
    transaction
        .one(sql!(TAKEN, study.id, study.as_of - ABANDONED_AFTER, study.as_of - EMPTY_AFTER, wave))
        .await
}

async fn has_begun(transaction: &mut Transaction, token: &str) -> Result<bool> {
    let incomplete = "The consent form arrived incomplete. Reload the page and try again.";
    ensure(token::is_well_formed(token), incomplete)?;
    let token_hash = token::hash(token);
    transaction.lock(&token_hash);
    transaction.has(sql!("SELECT 1 FROM attempts WHERE token_hash = $1", token_hash)).await
}

async fn insert(
    transaction: &mut Transaction,
    study: &Study,
    taker: Taker<'_>,
    admittance: Admittance,
) -> Result<AttemptId> {
    let attempt = NewAttempt {
        study: study.id,
        version: study.version_id,
        taker,
        population: admittance.population.as_deref(),
        ticket: token::random_seed().into(),
        consent: Some((consent_version(study), admittance.earns_code)),
    };
    attempt.insert(transaction, study.as_of).await
}

/// With no background questions there is no page to wait on.
async fn pass_empty_background(engine: &Engine, study: &Study, token: &str) -> Result<()> {
    if study.definition.background.iter().all(|question| question.sets_population)
        && let Some(attempt) = person::find(engine, &study.name, token).await?
        && attempt.stage == Stage::Background
        && attempt.background_questions().count() == 0
    {
        save_background(engine, &attempt, &BTreeMap::new()).await?;
    }
    Ok(())
}
