use std::collections::BTreeMap;

use quiz::Score;
use quiz::checkers::Verdict;
use serde::{Deserialize, Deserializer};
use strum::{IntoStaticStr, VariantArray};

use super::{AnswerId, GradeId, Role};
use crate::time::Millis;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GradeSource {
    Person,
    Adjudication,
    Checker,
    Judge,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Grade {
    pub id: GradeId,
    /// The answer that the grader was shown.
    pub(crate) answer_id: AnswerId,
    pub source: GradeSource,
    pub grader: String,
    /// Missing only where a checker could not tell.
    #[serde(deserialize_with = "score_in_row")]
    pub score: Option<Score>,
    pub is_certain: bool,
    pub axes: BTreeMap<String, bool>,
    pub tags: Vec<String>,
    pub comment: String,
    /// The answer's author may read the comment.
    pub is_for_author: bool,
    pub rubric_version: i64,
    /// The rubric, key, reference answer or notes have changed since.
    pub is_old_rubric: bool,
    pub is_requeued: bool,
    pub is_taken_back: bool,
    pub time: Millis,
}

impl Grade {
    pub fn is_by_person(&self) -> bool {
        matches!(self.source, GradeSource::Person | GradeSource::Adjudication)
    }

    pub fn verdict(&self) -> Verdict {
        Verdict { score: self.score, is_certain: self.is_certain, reason: self.comment.clone() }
    }
}

/// What an answer's grades come to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FinalScore {
    pub score: Score,
    pub source: GradeSource,
    /// It rests on a grade that was given under an earlier rubric, key or notes.
    pub is_old_rubric: bool,
}

/// A score is stored in two columns.
pub fn score_in_row<'de, D: Deserializer<'de>>(row: D) -> Result<Option<Score>, D::Error> {
    #[derive(Deserialize)]
    struct Terms {
        score_numerator: Option<i64>,
        score_denominator: Option<i64>,
    }
    let Terms { score_numerator, score_denominator } = Terms::deserialize(row)?;
    Ok(score_numerator
        .zip(score_denominator)
        .and_then(|(top, bottom)| Score::fraction(top, bottom)))
}

/// The two queues.
#[derive(Debug, Clone, Copy, PartialEq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Duty {
    Grade,
    /// Settling flagged answers, and those whose grades are a point or more apart.
    Adjudicate,
}

impl Duty {
    pub(crate) fn role(self) -> Role {
        match self {
            Self::Grade => Role::Grader,
            Self::Adjudicate => Role::Researcher,
        }
    }

    pub(crate) fn source(self) -> GradeSource {
        match self {
            Self::Grade => GradeSource::Person,
            Self::Adjudicate => GradeSource::Adjudication,
        }
    }
}
