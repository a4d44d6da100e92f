//! How people come to a study, and how far they get.

pub mod credit;
pub mod links;
mod phase;
pub mod prolific;
mod turnout;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{self, TimeZone};
use serde::{Deserialize, Serialize};

pub use phase::{GRACE, Phase};
pub use turnout::{PositionTurnout, Turnout, turnout};

use crate::access::{Caller, Role, authorize};
use crate::db::{json, sql};
use crate::error::ensure;
use crate::time::Millis;
use crate::{Engine, Error, Result};

/// Unlike the study file, these can change without making a new version.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recruiting {
    pub opens_at: Option<Millis>,
    pub closes_at: Option<Millis>,
    /// An IANA name, in which the times are shown. UTC if empty.
    pub time_zone: String,
    /// How many people may hold a place at once.
    pub most_attempts: Option<u32>,
    /// The open link takes nobody new.
    pub needs_link: bool,
    pub gives_completion_codes: bool,
    /// Otherwise, once the study has personal links, only those earn a code.
    pub gives_codes_by_any_link: bool,
    pub prolific_code: Option<String>,
    pub offers_debrief: bool,
    /// Markdown, above the debrief's solutions.
    pub debrief: String,
}

impl Recruiting {
    pub(crate) fn is_in_time(&self, now: Millis) -> bool {
        self.opens_at.is_none_or(|time| time <= now) && self.closes_at.is_none_or(|time| now < time)
    }

    /// Reads a time such as `2027-01-15T09:00`, on the clocks of the time zone.
    pub fn read_time(&self, text: &str) -> Result<Millis> {
        let time: DateTime = text.parse().map_err(|_| {
            Error::Invalid(format!("“{text}” is not a time such as 2027-01-15T09:00."))
        })?;
        let zoned =
            time.to_zoned(self.zone()?).map_err(|error| Error::Invalid(error.to_string()))?;
        Ok(zoned.timestamp().as_millisecond())
    }

    /// As `read_time` takes it.
    pub fn written(&self, time: Millis) -> String {
        self.format(time, "%Y-%m-%dT%H:%M")
    }

    pub fn readable(&self, time: Millis) -> String {
        self.format(time, "%-d %b %Y at %H:%M %Z")
    }

    pub fn time_of_day(&self, time: Millis) -> String {
        self.format(time, "%H:%M %Z")
    }

    fn format(&self, time: Millis, pattern: &str) -> String {
        let zoned = Timestamp::from_millisecond(time)
            .map(|time| time.to_zoned(self.zone().unwrap_or(TimeZone::UTC)));
        zoned.map(|time| time.strftime(pattern).to_string()).unwrap_or_default()
    }

    fn zone(&self) -> Result<TimeZone> {
        match self.time_zone.as_str() {
            "" => Ok(TimeZone::UTC),
            name => TimeZone::get(name).map_err(|_| Error::Invalid(format!("“{name}” is not a time zone. Write one such as Europe/Paris or America/New_York."))),
        }
    }
}

pub fn time_zones() -> Vec<String> {
    let names = tz::db().available().map(|name| name.to_string());
    names.filter(|name| name == "UTC" || name.contains('/') && !name.starts_with("Etc/")).collect()
}

/// With `seen`, it is refused unless those are still the settings, so that none is undone unseen.
pub async fn set(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    recruiting: &Recruiting,
    seen: Option<&Recruiting>,
) -> Result<()> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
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
    let mut transaction = engine.db.begin().await?;
    transaction.lock(&format!("study {}", study.id)).await?;
    let stored = sql("SELECT recruiting FROM studies WHERE id = $1").bind(study.id);
    let stored: Recruiting = stored.one(&mut transaction).await?.json("recruiting")?;
    if stored != *recruiting && seen.is_some_and(|seen| *seen != stored) {
        return Err(Error::Conflict(
            "These settings were changed after this page was opened, so nothing was saved.".into(),
        ));
    }
    sql("UPDATE studies SET recruiting = $1 WHERE id = $2")
        .bind(json(recruiting)?)
        .bind(study.id)
        .run(&mut transaction)
        .await?;
    transaction.commit().await
}
