//! How a person took the quiz: what earns them a flag, and what a rule may exclude them for.

use serde::Deserialize;

use crate::{Definition, Question, Score};

/// A flag is raised at these, unless a rule of the study sets another limit.
pub const USUAL_FLAGS: [ExclusionTest; 5] = [
    ExclusionTest::PastedAtLeast(100),
    ExclusionTest::SecondsAwayAtLeast(120),
    ExclusionTest::SecondsPerAnswerBelow(5),
    ExclusionTest::FailedAttention(true),
    ExclusionTest::UsedAid(true),
];

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExclusionRule {
    pub reason: String,
    pub when: ExclusionTest,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ExclusionTest {
    SelfRatingAtMost(u32),
    ShareAnsweredBelow(Score),
    PastedAtLeast(u32),
    SecondsAwayAtLeast(u32),
    SecondsPerAnswerBelow(u32),
    FailedAttention(bool),
    UsedAid(bool),
}

/// What is not known of someone counts in their favour.
pub struct Conduct {
    pub self_rating: Option<u32>,
    pub answered: usize,
    pub asked: usize,
    /// Characters.
    pub pasted: u64,
    pub seconds_away: f64,
    pub seconds_per_answer: Option<f64>,
    pub failed_attention: bool,
    pub used_aid: bool,
}

impl ExclusionTest {
    pub fn holds_for(self, conduct: &Conduct) -> bool {
        match self {
            Self::SelfRatingAtMost(limit) => conduct.self_rating.is_some_and(|step| step <= limit),
            Self::ShareAnsweredBelow(share) => {
                let own = Score::fraction(conduct.answered as i64, conduct.asked as i64);
                own.unwrap_or_default() < share
            }
            Self::PastedAtLeast(limit) => conduct.pasted >= limit.into(),
            Self::SecondsAwayAtLeast(limit) => conduct.seconds_away >= limit.into(),
            Self::SecondsPerAnswerBelow(limit) => {
                conduct.seconds_per_answer.is_some_and(|seconds| seconds < limit.into())
            }
            Self::FailedAttention(_) => conduct.failed_attention,
            Self::UsedAid(_) => conduct.used_aid,
        }
    }

    /// As a study file spells it.
    pub fn key(self) -> &'static str {
        self.into()
    }

    /// As a table spells it.
    pub fn flag(self) -> &'static str {
        match self {
            Self::SelfRatingAtMost(_) => "rating",
            Self::ShareAnsweredBelow(_) => "unanswered",
            Self::PastedAtLeast(_) => "pasted",
            Self::SecondsAwayAtLeast(_) => "away",
            Self::SecondsPerAnswerBelow(_) => "fast",
            Self::FailedAttention(_) => "attention",
            Self::UsedAid(_) => "aid",
        }
    }

    pub fn words(self) -> String {
        match self {
            Self::SelfRatingAtMost(step) => format!("Self-rating of {step} or less"),
            Self::ShareAnsweredBelow(share) => format!("Answered under {share}"),
            Self::PastedAtLeast(count) => format!("Pasted {count} characters or more"),
            Self::SecondsAwayAtLeast(seconds) => format!("Away for {seconds} s or more"),
            Self::SecondsPerAnswerBelow(seconds) => format!("Under {seconds} s an answer"),
            Self::FailedAttention(_) => "Failed an attention question".into(),
            Self::UsedAid(_) => "Said that they used an aid".into(),
        }
    }

    /// What the study lacks for it to mean anything.
    pub(crate) fn fault_in(self, study: &Definition) -> Option<&'static str> {
        match self {
            Self::PastedAtLeast(0) | Self::SecondsAwayAtLeast(0) => {
                Some("a limit of 0 would exclude everyone")
            }
            Self::FailedAttention(false) | Self::UsedAid(false) => {
                Some("write `true`, or remove the rule")
            }
            Self::PastedAtLeast(_) | Self::SecondsAwayAtLeast(_) if !study.signals => {
                Some("the study does not count pasting and time away; set `signals = true`")
            }
            Self::UsedAid(_) if !study.asks_about_aid => {
                Some("the study does not ask about aids; set `asks_about_aid = true`")
            }
            Self::FailedAttention(_) if !study.questions.iter().any(Question::tests_attention) => {
                Some(
                    "the study has no attention question; add a choice that is not scored, with a right option",
                )
            }
            _ => None,
        }
    }
}

impl Question {
    pub fn tests_attention(&self) -> bool {
        !self.scored && self.key.is_some() && !self.choices.is_empty()
    }
}

impl Definition {
    pub fn flags(&self) -> [ExclusionTest; 5] {
        USUAL_FLAGS.map(|usual| {
            let mut tests = self.exclusions.iter().map(|rule| rule.when);
            tests.find(|test| test.key() == usual.key()).unwrap_or(usual)
        })
    }
}
