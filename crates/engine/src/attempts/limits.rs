//! Until when a person can answer, and which questions they can still reach.

use std::ops::RangeInclusive;

use super::Attempt;
use crate::model::{GRACE, Phase, Stage};
use crate::time::{MINUTE, Millis};
use crate::{Error, Result};

/// A page without scripts cannot say when its text was typed, so it has this long to arrive.
const LEEWAY: Millis = MINUTE;

impl Attempt {
    /// When their time is up. A limit can be lengthened or lifted for those who have begun, but not shortened.
    pub fn deadline(&self) -> Option<Millis> {
        let minutes = self.time_limit?.max(self.study.recruiting.time_limit?) + self.extra_minutes;
        Some(self.clock_started_at? + Millis::from(minutes) * MINUTE)
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline().is_some_and(|deadline| deadline <= self.study.as_of)
    }

    fn phase(&self) -> Phase {
        let of_study = self.study.phase_of(self.study.recruiting.wave(self.wave.as_deref()));
        match (self.deadline().filter(|_| self.is_out_of_time()), of_study) {
            (None, phase) => phase,
            (Some(deadline), Phase::Closed { since }) => {
                Phase::Closed { since: since.map(|since| since.min(deadline)) }
            }
            (Some(deadline), _) => Phase::Closed { since: Some(deadline) },
        }
    }

    pub fn accepts_answers(&self) -> bool {
        self.phase().takes_answers() || self.is_preview
    }

    /// Whether text that arrives `now` still counts.
    pub(super) fn takes_text(&self, typed_at: Option<Millis>, now: Millis) -> bool {
        let just_before_the_end = self.deadline().filter(|deadline| now <= deadline + LEEWAY);
        self.accepts_answers()
            || typed_at
                .or(just_before_the_end)
                .is_some_and(|time| self.phase().takes_late(time, now))
    }

    pub(super) fn require_open(&self) -> Result<()> {
        if self.accepts_answers() { Ok(()) } else { Err(self.closed()) }
    }

    pub(super) fn closed(&self) -> Error {
        let cause = if self.is_out_of_time() { "Your time is up" } else { "This study is closed" };
        Error::Conflict(format!(
            "{cause}, so this was not saved. Ask the person who gave you the link."
        ))
    }

    /// Someone who was cut off among the questions may still hand in what is saved.
    pub fn can_finish(&self, now: Millis) -> bool {
        self.stage == Stage::Questions
            && (self.is_preview || self.phase().takes_late(Millis::MIN, now))
    }

    /// When the next wave opens, if there is one that this person's link will serve.
    pub fn next_wave(&self) -> Option<String> {
        let recruiting = &self.study.recruiting;
        let is_personal = self.study.has_personal_links && self.shared_link.is_none();
        let opening = recruiting
            .next_opening(self.study.as_of)
            .filter(|_| self.wave.is_some() && is_personal)?;
        Some(format!(
            "The study opens again on {}. Come back by the link that you were sent.",
            recruiting.readable(opening)
        ))
    }

    /// For while the closing time is near.
    pub fn closing_notice(&self, now: Millis) -> Option<String> {
        let Phase::Closing { at } = self.phase() else { return None };
        let [closing, deadline] =
            [at, at + GRACE].map(|time| self.study.recruiting.time_of_day(time));
        let closes = if now < at { "closes" } else { "closed" };
        let comes_first = self.deadline().is_none_or(|own| at + GRACE < own);
        (!self.is_preview && self.stage != Stage::Finished && comes_first).then(|| {
            format!("The study {closes} at {closing}. As you have begun, you can go on until {deadline}.")
        })
    }

    /// The positions that they can move among. The closing page belongs to the last section.
    pub fn section(&self) -> RangeInclusive<i64> {
        let form = self.form.as_ref().and_then(|id| self.definition.form(id).ok());
        let ends = || form.iter().flat_map(|form| &form.no_return_after).map(|&end| i64::from(end));
        let first = ends().filter(|end| *end < self.position).max().unwrap_or(0) + 1;
        first..=ends().filter(|end| *end >= self.position).min().unwrap_or(self.question_count + 1)
    }

    pub(super) fn require_in_section(&self, position: i64) -> Result<()> {
        let closed = "That part of the quiz is closed, so this was not saved.";
        if self.section().contains(&position) {
            Ok(())
        } else {
            Err(Error::Conflict(closed.into()))
        }
    }
}
