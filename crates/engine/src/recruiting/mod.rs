//! How people come to a study, and how far they get.

pub mod credit;
pub mod links;
pub mod prolific;
mod turnout;

pub use turnout::{PositionTurnout, Turnout, turnout};

use crate::access::Permit;
use crate::db::{Json, Transaction, json, sql};
use crate::error::ensure;
use crate::model::{Recruiting, Study, WAVE};
use crate::{Error, Result, activity, removal};

const MOST_MINUTES: u32 = 24 * 60;

/// With `seen`, it is refused unless those are still the settings, so that none is undone unseen.
pub async fn set(
    permit: &Permit,
    recruiting: &Recruiting,
    seen: Option<&Recruiting>,
) -> Result<()> {
    const STORED: &str = "SELECT recruiting FROM studies WHERE id = $1";
    const SET: &str = "UPDATE studies SET recruiting = $1 WHERE id = $2";
    recruiting.zone()?;
    ensure(
        recruiting.opens_at.zip(recruiting.closes_at).is_none_or(|(opens, closes)| opens < closes),
        "The closing time must be after the opening time.",
    )?;
    check_waves(&permit.study, recruiting)?;
    ensure(
        recruiting.time_limit.is_none_or(|minutes| (1..=MOST_MINUTES).contains(&minutes)),
        "A time limit is from 1 to 1,440 minutes. For none, leave it empty.",
    )?;
    ensure(
        recruiting.most_attempts != Some(0),
        "The cap must be at least 1. For none, leave it empty.",
    )?;
    ensure(
        recruiting.prolific_code.as_deref().is_none_or(prolific::is_id),
        "Prolific's completion code is letters and digits, such as C1A2B3C4. Give the code alone, not its address.",
    )?;
    permit
        .db()
        .write(async |transaction| {
            transaction.lock(&format!("study {}", permit.study.id));
            let Json::<Recruiting>(stored) = transaction.one(sql!(STORED, permit.study.id)).await?;
            if stored != *recruiting && seen.is_some_and(|seen| *seen != stored) {
                let changed =
                    "These settings were changed after this page was opened, so nothing was saved.";
                return Err(Error::Conflict(changed.into()));
            }
            if stored.waves != recruiting.waves {
                place_in_waves(transaction, &permit.study, recruiting).await?;
            }
            if stored != *recruiting {
                transaction.queue(activity::note(
                    permit,
                    "Changed the times or other settings under Recruiting",
                ));
            }
            transaction.change(sql!(SET, json(recruiting)?, permit.study.id)).await.map(drop)
        })
        .await
}

fn check_waves(study: &Study, recruiting: &Recruiting) -> Result<()> {
    ensure(
        recruiting.waves.is_empty() || !study.definition.has_factor(WAVE),
        "The study has a condition or a background question named wave. Rename that first.",
    )?;
    recruiting.check_form_sets(&study.definition)?;
    recruiting.check_waves()
}

/// Those who took part before there were waves are in the first.
async fn place_in_waves(
    transaction: &mut Transaction,
    study: &Study,
    recruiting: &Recruiting,
) -> Result<()> {
    const TAKEN: &str = "
        SELECT DISTINCT wave FROM attempts WHERE study_id = $1 AND token_hash IS NOT NULL AND wave IS NOT NULL";
    const ATTEMPTS: &str = "
        UPDATE attempts SET wave = $2 WHERE study_id = $1 AND NOT is_preview AND wave IS NULL AND (token_hash IS NOT NULL OR replay_of IS NOT NULL)";
    const LINKS: &str = "
        UPDATE personal_links SET wave = $2
        WHERE is_used AND wave IS NULL AND link_set_id IN (SELECT id FROM link_sets WHERE study_id = $1)";
    let taken: Vec<String> = transaction.all(sql!(TAKEN, study.id)).await?;
    if let Some(name) = taken.iter().find(|name| recruiting.wave(Some(name)).is_none()) {
        return Err(Error::Invalid(format!(
            "People have taken the wave {name}, so it cannot be renamed or removed. Its times can change."
        )));
    }
    if let Some(first) = recruiting.waves.first() {
        removal::lock_attempts(transaction, study.id);
        transaction.queue(sql!(ATTEMPTS, study.id, first.name));
        transaction.queue(sql!(LINKS, study.id, first.name));
    }
    Ok(())
}
