//! How people come to a study, and how far they get.

pub mod credit;
pub mod links;
pub mod prolific;
mod turnout;

pub use turnout::{PositionTurnout, Turnout, turnout};

use crate::access::Permit;
use crate::db::{Json, json, sql};
use crate::error::ensure;
use crate::model::Recruiting;
use crate::{Error, Result, activity};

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
