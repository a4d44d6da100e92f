//! What a checker finds, and the one way in which that becomes a certain verdict.

use std::ops::Range;

use crate::reading::{Coverage, Needs, Reading};
use crate::{Rubric, Score};

#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// Out of 2.
    pub score: Option<Score>,
    /// Any careful grader would give the same score.
    pub is_certain: bool,
    /// One line that a grader can verify at a glance.
    pub reason: String,
}

/// What follows from the parts of an answer that were read.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Finding {
    pub score: Option<i64>,
    /// What must have been read for the score to be proved. A mere hint has nothing.
    pub proof: Option<Needs>,
    pub reason: String,
}

/// All that a checker can return. It has no say in what was read, and so none in what is certain.
pub(super) struct Checked {
    pub coverage: Coverage,
    pub finding: Finding,
}

impl Verdict {
    pub fn undecided(reason: impl Into<String>) -> Self {
        Self { score: None, is_certain: false, reason: reason.into() }
    }

    /// On a right-or-wrong scale only a 2 is right, and one of three scores has those for 0, 1 and 2.
    /// On any other but 0 to 2, only full marks are sure to mean the same.
    pub(super) fn on(self, rubric: &Rubric) -> Self {
        let (Rubric::Scale(points), Some(given)) = (rubric, self.score) else { return self };
        let mut scores = Vec::from_iter(points.iter().map(|point| point.score));
        scores.sort();
        let (lowest, highest) = rubric.range();
        let (score, is_sure) = match (&scores[..], given.numerator()) {
            _ if (lowest, highest) == (0.into(), 2.into()) && scores.contains(&1.into()) => {
                (Some(given), true)
            }
            (_, 2) => (Some(highest), true),
            ([_, middle, _], 1) => (Some(*middle), true),
            ([_, _] | [_, _, _], _) => (Some(lowest), true),
            (_, given) => ((given == 0).then_some(lowest), false),
        };
        Self { score, is_certain: self.is_certain && is_sure, ..self }
    }
}

impl Finding {
    pub fn proved(needs: Needs, score: i64, reason: impl Into<String>) -> Self {
        Self { score: Some(score), proof: Some(needs), reason: reason.into() }
    }

    pub fn hint(score: i64, reason: impl Into<String>) -> Self {
        Self { score: Some(score), proof: None, reason: reason.into() }
    }

    pub fn undecided(reason: impl Into<String>) -> Self {
        Self { score: None, proof: None, reason: reason.into() }
    }

    /// A hint, unless `holds`.
    pub fn only_if(self, holds: bool) -> Self {
        Self { proof: self.proof.filter(|_| holds), ..self }
    }

    /// A hint that names the doubt, if there is one.
    pub fn unless(self, doubt: Option<impl std::fmt::Display>) -> Self {
        match doubt {
            Some(doubt) => {
                Self { proof: None, reason: format!("{}; {doubt}", self.reason), ..self }
            }
            None => self,
        }
    }
}

impl Checked {
    /// For an answer in which no result was found. `key` says what it should have been.
    pub fn without_result(mut reading: Reading, key: &str) -> Self {
        let finding = match reading.is_no_attempt() {
            true => Finding::proved(Needs::Everything, 0, "no attempt"),
            false => Finding::undecided(format!("no result was found; {key}")),
        };
        Self { coverage: reading.coverage(), finding }
    }

    pub fn unread_for(reason: &str) -> Self {
        Self { coverage: Reading::new(Vec::new()).coverage(), finding: Finding::undecided(reason) }
    }

    pub fn verdict(&self) -> Verdict {
        let Finding { score, proof, reason } = self.finding.clone();
        let is_certain = proof.is_some_and(|needs| self.coverage.meets(needs));
        let caveat =
            if proof.is_some() && !is_certain { ", but not all of it was read" } else { "" };
        Verdict { score: score.map(Score::from), is_certain, reason: reason + caveat }
    }

    /// What kept the verdict from being certain, or could have.
    pub fn unread(&self) -> Vec<Range<usize>> {
        if self.verdict().is_certain { Vec::new() } else { self.coverage.unread().to_vec() }
    }
}
