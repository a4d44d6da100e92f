use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::{self, TimeZone};
use serde::{Deserialize, Serialize};

use crate::time::Millis;
use crate::{Error, Result};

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
    /// People see their own scores, and the comments that graders marked for them.
    pub releases_scores: bool,
    /// In minutes, from a person's first question.
    pub time_limit: Option<u32>,
    /// In order. Their times take the place of the study's.
    pub waves: Vec<super::Wave>,
    /// Markdown, above the debrief's solutions.
    pub debrief: String,
}

impl Recruiting {
    /// Reads a time such as `2027-01-15T09:00`, on the clocks of the time zone.
    pub fn read_time(&self, text: &str) -> Result<Millis> {
        let time: DateTime = text.parse().map_err(|_| {
            Error::Invalid(format!("“{text}” is not a time such as 2027-01-15T09:00."))
        })?;
        let zoned =
            time.to_zoned(self.zone()?).map_err(|error| Error::Invalid(error.to_string()))?;
        Ok(zoned.timestamp().as_millisecond())
    }

    /// The start of a day such as `2028-06-30`.
    pub fn read_date(&self, text: &str) -> Result<Millis> {
        let date: Date = text
            .parse()
            .map_err(|_| Error::Invalid(format!("“{text}” is not a date such as 2028-06-30.")))?;
        self.read_time(&date.to_string())
    }

    /// As `read_date` takes it.
    pub fn written_date(&self, time: Millis) -> String {
        self.format(time, "%Y-%m-%d")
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

    pub(crate) fn zone(&self) -> Result<TimeZone> {
        match self.time_zone.as_str() {
            "" => Ok(TimeZone::UTC),
            name => TimeZone::get(name).map_err(|_| {
                Error::Invalid(format!(
                    "“{name}” is not a time zone. Write one such as Europe/Paris or \
                     America/New_York."
                ))
            }),
        }
    }
}

pub fn time_zones() -> Vec<String> {
    let names = tz::db().available().map(|name| name.to_string());
    names.filter(|name| name == "UTC" || name.contains('/') && !name.starts_with("Etc/")).collect()
}
