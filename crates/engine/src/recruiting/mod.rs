//! How people come to a study, and how far they get.

pub mod credit;
pub mod links;
pub mod prolific;
mod turnout;

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{self, TimeZone};
use serde::{Deserialize, Serialize};

pub use turnout::{QuestionTurnout, Turnout, turnout};

use crate::access::{Caller, Role, authorize};
use crate::attempts::EVERYONE;
use crate::db::{json, sql};
use crate::error::ensure;
use crate::studies::Study;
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
    /// How many people may consent.
    pub most_attempts: Option<u32>,
    /// The open link takes nobody new.
    pub needs_link: bool,
    pub gives_completion_codes: bool,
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

pub async fn set(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    recruiting: &Recruiting,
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
    sql("UPDATE studies SET recruiting = $1 WHERE id = $2")
        .bind(json(recruiting)?)
        .bind(study.id)
        .commit(&engine.db)
        .await
        .map(drop)
}

/// Those that people can be in: by their own choice, or by a link.
pub async fn populations(engine: &Engine, study: &Study) -> Result<BTreeSet<String>> {
    let mut names = match study.definition.population_question() {
        Some(question) => question.choices.iter().map(|choice| choice.value.clone()).collect(),
        None => BTreeSet::from([EVERYONE.to_owned()]),
    };
    let rows =
        sql("SELECT population FROM link_sets WHERE study_id = $1 AND population IS NOT NULL
         UNION SELECT population FROM respondents WHERE study_id = $1 AND has_given_population");
    for row in rows.bind(study.id).all(&engine.db).await? {
        names.insert(row.get("population")?);
    }
    Ok(names)
}
