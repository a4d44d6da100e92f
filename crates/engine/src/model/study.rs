use std::collections::BTreeMap;
use std::sync::Arc;

use quiz::Definition;
use serde::Deserialize;

use super::{ABANDONED_AFTER, GRACE, Phase, Recruiting, StudyId, Times, VersionId, Wave};
use crate::Result;
use crate::error::ensure;
use crate::time::Millis;

/// A study at its newest version, as it stood when it was looked up.
#[derive(Debug, Clone, Deserialize)]
pub struct Study {
    #[serde(rename = "study_id")]
    pub(crate) id: StudyId,
    pub(crate) version_id: VersionId,
    pub name: String,
    pub version: i64,
    pub is_switched_on: bool,
    /// When it was last closed by hand.
    closed_at: Option<Millis>,
    pub recruiting: Recruiting,
    /// Even if they have been revoked since.
    pub has_personal_links: bool,
    /// How many people have withdrawn.
    pub withdrawn: i64,
    /// How many respondents were erased by a researcher, or on the date.
    pub erased: i64,
    pub(crate) secret: String,
    pub is_simulated: bool,
    /// The share of answers that two people grade.
    pub double_percent: i64,
    /// The model whose grade is the final score where there is no other.
    pub counted_judge: Option<String>,
    /// When its participants' data is to be erased.
    pub erases_at: Option<Millis>,
    #[serde(skip)]
    pub definition: Arc<Definition>,
    #[serde(skip)]
    pub(crate) as_of: Millis,
}

/// Whether someone can begin.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Opening {
    SwitchedOff,
    Ahead {
        opens_at: Millis,
    },
    Open,
    /// Only those who have begun can go on.
    Grace {
        closed_at: Millis,
    },
    Over {
        closed_at: Millis,
    },
}

impl Study {
    /// For results that are worked out with no database.
    pub(crate) fn unstored(definition: Definition) -> Self {
        Self {
            id: StudyId(0),
            version_id: VersionId(0),
            name: definition.name.clone(),
            version: 1,
            is_switched_on: false,
            closed_at: None,
            recruiting: Recruiting::default(),
            has_personal_links: false,
            withdrawn: 0,
            erased: 0,
            secret: String::new(),
            is_simulated: false,
            double_percent: 0,
            counted_judge: None,
            erases_at: None,
            definition: Arc::new(definition),
            as_of: 0,
        }
    }

    /// The one that someone who begins now is in, or must wait for.
    pub fn wave(&self) -> Option<&Wave> {
        self.recruiting.wave_at(self.as_of)
    }

    pub fn times(&self) -> Times {
        self.recruiting.times(self.wave())
    }

    pub fn opening(&self) -> Opening {
        match (self.times().opens_at, self.times().closes_at) {
            (_, Some(closed_at)) if closed_at <= self.as_of => match self.phase() {
                Phase::Closed { .. } => Opening::Over { closed_at },
                _ => Opening::Grace { closed_at },
            },
            _ if !self.is_switched_on => Opening::SwitchedOff,
            (Some(opens_at), _) if self.as_of < opens_at => Opening::Ahead { opens_at },
            _ => Opening::Open,
        }
    }

    pub fn is_open(&self) -> bool {
        self.opening() == Opening::Open
    }

    /// For those who have begun.
    pub fn phase(&self) -> Phase {
        self.phase_of(self.recruiting.wave_at(self.as_of - GRACE))
    }

    pub(crate) fn phase_of(&self, wave: Option<&Wave>) -> Phase {
        Phase::of(self.recruiting.times(wave), self.is_switched_on, self.closed_at, self.as_of)
    }

    /// Someone who was last active before this has stopped writing.
    pub(crate) fn idle_since(&self) -> Millis {
        if self.phase().takes_answers() { self.as_of - ABANDONED_AFTER } else { Millis::MAX }
    }

    pub(crate) fn require_questions(&self) -> Result<()> {
        let problem = "This study was made from a table, so it has no questions to put to anyone.";
        ensure(!self.definition.asks_nothing(), problem)
    }

    /// Of a population, in one of the study file's lists.
    pub fn place_of(&self, population: &str, list: &[String]) -> Option<usize> {
        list.iter().position(|name| self.population(name) == population)
    }

    /// Everything in a simulated study says so, down to the names of its populations.
    pub fn population(&self, name: &str) -> String {
        if self.is_simulated && !name.starts_with("simulated ") {
            format!("simulated {name}")
        } else {
            name.to_owned()
        }
    }
}

/// The hash of each data set that was loaded, by its name.
pub type Hashes = BTreeMap<String, String>;

pub fn data_hashes(definition: &Definition) -> Hashes {
    let sets = definition.data.iter();
    sets.filter_map(|(name, set)| Some((name.clone(), set.loaded.as_ref()?.hash.clone()))).collect()
}
