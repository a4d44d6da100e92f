//! A study that the same people take more than once, such as before and after teaching.

use serde::{Deserialize, Serialize};

use super::Recruiting;
use crate::Result;
use crate::error::{ensure, invalid};
use crate::time::Millis;

/// The name under which results can be split by it.
pub const WAVE: &str = "wave";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Wave {
    pub name: String,
    pub opens_at: Option<Millis>,
    pub closes_at: Option<Millis>,
    /// The form set, if it is not the study's usual one.
    pub forms: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub struct Times {
    pub opens_at: Option<Millis>,
    pub closes_at: Option<Millis>,
}

pub(crate) fn check_wave_name(name: &str) -> Result<()> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_ ".contains(letter);
    ensure(
        (1..=40).contains(&name.chars().count()) && name.chars().all(is_plain),
        "A wave’s name is 1 to 40 letters, digits, spaces, - and _, such as before.",
    )
}

impl Recruiting {
    /// The first that has not closed by then, or else the last.
    pub fn wave_at(&self, time: Millis) -> Option<&Wave> {
        let is_to_close = |wave: &&Wave| wave.closes_at.is_none_or(|closes| time < closes);
        self.waves.iter().find(is_to_close).or(self.waves.last())
    }

    pub fn wave(&self, name: Option<&str>) -> Option<&Wave> {
        self.waves.iter().find(|wave| Some(wave.name.as_str()) == name)
    }

    /// Without a wave, the study's own.
    pub fn times(&self, wave: Option<&Wave>) -> Times {
        match wave {
            Some(&Wave { opens_at, closes_at, .. }) => Times { opens_at, closes_at },
            None => Times { opens_at: self.opens_at, closes_at: self.closes_at },
        }
    }

    pub fn next_opening(&self, now: Millis) -> Option<Millis> {
        let openings = self.waves.iter().map(|wave| wave.opens_at).chain([self.opens_at]);
        openings.flatten().find(|time| *time > now)
    }

    pub(crate) fn check_form_sets(&self, definition: &quiz::Definition) -> Result<()> {
        self.waves.iter().try_for_each(|Wave { name, forms, .. }| {
            match forms.as_deref().filter(|set| !definition.form_sets().contains(set)) {
                Some(set) => invalid(format!(
                    "The wave {name} takes the form set {set}, which the study would lack. Change that under Recruiting."
                )),
                None => Ok(()),
            }
        })
    }

    pub(crate) fn check_waves(&self) -> Result<()> {
        ensure(
            self.waves.is_empty() || self.opens_at.or(self.closes_at).is_none(),
            "Each wave has its own times, so clear the study’s opening and closing times.",
        )?;
        for (place, wave) in self.waves.iter().enumerate() {
            check_wave_name(&wave.name)?;
            let is_named_alike =
                |other: &Wave| other.name.to_lowercase() == wave.name.to_lowercase();
            ensure(!self.waves[..place].iter().any(is_named_alike), "Two waves have one name.")?;
            ensure(
                wave.opens_at.zip(wave.closes_at).is_none_or(|(opens, closes)| opens < closes),
                "A wave’s closing time must be after its opening time.",
            )?;
        }
        let follows = |pair: &[Wave]| {
            pair[0].closes_at.zip(pair[1].opens_at).is_some_and(|(closes, opens)| closes <= opens)
        };
        ensure(
            self.waves.windows(2).all(follows),
            "Waves follow each other: give each a closing time, and the next an opening time no earlier than that.",
        )
    }
}
