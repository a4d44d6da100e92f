//! The manual's rules of grading, kept from a log of what was done and with no database.

use std::collections::{BTreeMap, BTreeSet};

use engine::grading::{LevelProgress, OldRubrics};
use serde_json::{Value, json};

use crate::checking::RIGHT;

#[derive(Debug, Default)]
pub struct Rules {
    pub answers: Vec<Answer>,
    pub acts: Vec<Act>,
    pub rubric: u32,
    pub requeued_below: u32,
    pub marks_twice: bool,
    pub counts_judge: bool,
    pub has_judged: bool,
    pub audits_all: bool,
}

#[derive(Debug, Default)]
pub struct Answer {
    pub text: &'static str,
    pub is_checked: bool,
    pub is_finished: bool,
    pub is_withdrawn: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Act {
    pub step: usize,
    pub who: usize,
    pub deed: Deed,
    text: &'static str,
    answer: usize,
    rubric: u32,
    /// For a flag, the step that closed it.
    closed_at: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Deed {
    Grade(i64),
    Adjudicate(i64),
    Flag,
    Dismiss,
    Judge,
}

impl Act {
    fn score(&self) -> Option<i64> {
        match self.deed {
            Deed::Grade(score) | Deed::Adjudicate(score) => Some(score),
            _ => None,
        }
    }
}

impl Rules {
    pub fn present(&self) -> impl Iterator<Item = (usize, &Answer)> {
        self.answers.iter().enumerate().filter(|(_, answer)| !answer.is_withdrawn)
    }

    pub fn write(&mut self, answer: usize, text: &'static str) {
        let answer = &mut self.answers[answer];
        answer.is_checked &= answer.text == text;
        answer.text = text;
    }

    pub fn record(&mut self, step: usize, who: usize, answer: usize, deed: Deed) {
        let text = self.answers[answer].text;
        if matches!(deed, Deed::Adjudicate(_) | Deed::Dismiss) {
            for flag in self.acts.iter_mut().filter(|act| act.text == text) {
                flag.closed_at.get_or_insert(step);
            }
        }
        self.acts.push(Act { step, who, deed, text, answer, rubric: self.rubric, closed_at: None });
    }

    pub fn last_act_on(&self, answer: usize) -> Option<Act> {
        self.on(self.answers[answer].text).filter(|act| act.deed != Deed::Judge).last()
    }

    pub fn undo(&mut self, step: usize) {
        self.acts.retain(|act| act.step != step);
        for flag in &mut self.acts {
            flag.closed_at.take_if(|closing| *closing == step);
        }
    }

    /// What was done to the answer passes to an identical one, if there is any.
    pub fn withdraw(&mut self, answer: usize) {
        self.answers[answer].is_withdrawn = true;
        let mut acts = std::mem::take(&mut self.acts);
        acts.retain_mut(|act| {
            let heir = self.present().find(|(_, other)| other.text == act.text);
            if let (true, Some((heir, _))) = (act.answer == answer, heir) {
                act.answer = heir;
            }
            act.answer != answer || act.deed == Deed::Dismiss
        });
        self.acts = acts;
    }

    /// Gives the number of calls.
    pub fn judge(&mut self) -> u64 {
        let mut calls = 0;
        for text in self.texts() {
            let is_judged =
                self.on(text).any(|act| act.deed == Deed::Judge && act.rubric == self.rubric);
            let due = self.present().find(|(_, answer)| answer.text == text && self.is_due(answer));
            if let (false, Some((answer, _))) = (is_judged, due) {
                self.record(usize::MAX, 0, answer, Deed::Judge);
                (calls, self.has_judged) = (calls + 1, true);
            }
        }
        calls
    }

    /// With its source, and whether it rests on an earlier rubric.
    pub fn score(&self, answer: &Answer) -> Value {
        let deciding = self.deciding(answer.text);
        let judged = self.on(answer.text).filter(|act| act.deed == Deed::Judge).last();
        let total: i64 = deciding.iter().filter_map(Act::score).sum();
        let mean = total as f64 / deciding.len() as f64;
        let is_old = deciding.iter().any(|act| act.rubric < self.rubric);
        match (deciding.first().map(|act| act.deed), judged) {
            (Some(Deed::Grade(_)), _) => json!([mean, "person", is_old]),
            (Some(_), _) => json!([mean, "adjudication", is_old]),
            _ if answer.is_checked && answer.text == RIGHT => json!([2.0, "checker", false]),
            (_, Some(act)) if self.counts_judge => json!([1.0, "judge", act.rubric < self.rubric]),
            _ => json!([null, null, false]),
        }
    }

    pub fn progress(&self) -> LevelProgress {
        let mut counts = LevelProgress::default();
        for text in self.texts() {
            let any = |holds: &dyn Fn(&Answer) -> bool| {
                self.present().any(|(_, answer)| answer.text == text && holds(answer))
            };
            *if self.is_flagged(text) || self.is_disputed(text) {
                &mut counts.to_adjudicate
            } else if self.is_graded(text) {
                &mut counts.graded
            } else if !self.marks(text).is_empty() {
                &mut counts.waiting_for_second
            } else if any(&|answer| self.is_due(answer)) {
                &mut counts.waiting
            } else if any(&|answer| answer.is_finished && !answer.is_checked) {
                &mut counts.checking
            } else if any(&|answer| !answer.is_finished) {
                &mut counts.in_progress
            } else {
                &mut counts.settled
            } += 1;
        }
        counts
    }

    pub fn left_for(&self, who: usize) -> i64 {
        let is_left = |text: &&str| {
            self.present().any(|(_, answer)| answer.text == *text && self.is_due(answer))
                && !self.is_flagged(text)
                && !self.is_disputed(text)
                && (!self.marks(text).is_empty()
                    || self.returned_to(text).is_none_or(|own| own == who))
                && !self.is_graded(text)
                && !self.marks(text).contains_key(&who)
        };
        self.texts().into_iter().filter(is_left).count() as i64
    }

    pub fn old_rubrics(&self) -> OldRubrics {
        let mut counts = OldRubrics::default();
        for deciding in self.texts().into_iter().map(|text| self.deciding(text)) {
            if deciding.iter().any(|act| act.rubric < self.requeued_below) {
                counts.queued_again += 1;
            } else if deciding.iter().any(|act| act.rubric < self.rubric) {
                counts.kept += 1;
            }
        }
        counts
    }

    fn texts(&self) -> BTreeSet<&'static str> {
        self.present().map(|(_, answer)| answer.text).collect()
    }

    fn on(&self, text: &str) -> impl Iterator<Item = Act> {
        self.acts.iter().copied().filter(move |act| act.text == text)
    }

    /// People's scores that have not been queued again.
    fn standing(&self, text: &str) -> impl Iterator<Item = Act> {
        self.on(text).filter(|act| act.score().is_some() && act.rubric >= self.requeued_below)
    }

    /// The last adjudication, or else each grader's latest. Old ones count until any is redone.
    fn deciding(&self, text: &str) -> Vec<Act> {
        let mut scores: Vec<Act> = self.standing(text).collect();
        if scores.is_empty() {
            scores = self.on(text).filter(|act| act.score().is_some()).collect();
        }
        match scores.iter().rfind(|act| matches!(act.deed, Deed::Adjudicate(_))) {
            Some(adjudication) => vec![*adjudication],
            None => {
                let latest = BTreeMap::from_iter(scores.into_iter().map(|act| (act.who, act)));
                latest.into_values().collect()
            }
        }
    }

    fn marks(&self, text: &str) -> BTreeMap<usize, i64> {
        let grades = self.standing(text).filter(|act| matches!(act.deed, Deed::Grade(_)));
        grades.filter_map(|act| Some((act.who, act.score()?))).collect()
    }

    fn is_adjudicated(&self, text: &str) -> bool {
        self.standing(text).any(|act| matches!(act.deed, Deed::Adjudicate(_)))
    }

    fn is_graded(&self, text: &str) -> bool {
        let is_shared = self.present().filter(|(_, answer)| answer.text == text).count() >= 5;
        self.is_adjudicated(text)
            || self.marks(text).len() > usize::from(self.marks_twice || is_shared)
    }

    fn is_disputed(&self, text: &str) -> bool {
        let marks = self.marks(text);
        let is_to_redo =
            |act: &Act| matches!(act.deed, Deed::Adjudicate(_)) && act.rubric < self.requeued_below;
        marks.values().min() != marks.values().max() && !self.is_adjudicated(text)
            || self.deciding(text).iter().any(is_to_redo)
    }

    /// Whoever made the last flag that was dismissed.
    fn returned_to(&self, text: &str) -> Option<usize> {
        let is_dismissal =
            |step| self.on(text).any(|act| act.step == step && act.deed == Deed::Dismiss);
        let flags = self
            .on(text)
            .filter(|act| act.deed == Deed::Flag && act.closed_at.is_some_and(is_dismissal));
        flags.last().map(|flag| flag.who)
    }

    fn is_flagged(&self, text: &str) -> bool {
        self.on(text).any(|act| act.deed == Deed::Flag && act.closed_at.is_none())
    }

    /// It is written and checked, and the checker has not settled it.
    fn is_due(&self, answer: &Answer) -> bool {
        let is_settled =
            answer.text == RIGHT && !self.audits_all && self.deciding(answer.text).is_empty();
        answer.is_finished && answer.is_checked && !is_settled
    }
}
