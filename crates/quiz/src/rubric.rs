use serde::{Deserialize, Serialize};

use crate::{Error, Result, Score, ensure};

/// How an answer earns its score: one point of a scale, or the weights of the axes it meets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rubric {
    Scale(Vec<ScalePoint>),
    Axes(Vec<Axis>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScalePoint {
    pub score: Score,
    pub label: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Axis {
    pub id: String,
    pub name: String,
    pub description: String,
    pub weight: Score,
}

/// What a grader chose.
#[derive(Debug, Clone, PartialEq)]
pub enum Mark {
    Point(Score),
    AxesMet(Vec<String>),
}

impl Rubric {
    /// The lowest and the highest score.
    pub fn range(&self) -> (Score, Score) {
        match self {
            Self::Scale(points) => {
                let scores = || points.iter().map(|point| point.score);
                (scores().min().unwrap_or_default(), scores().max().unwrap_or_default())
            }
            Self::Axes(axes) => (Score::from(0), axes.iter().map(|axis| axis.weight).sum()),
        }
    }

    /// A checker can score on no other.
    pub fn is_scale(&self) -> bool {
        matches!(self, Self::Scale(_))
    }

    pub fn score(&self, mark: &Mark) -> Result<Score> {
        match (self, mark) {
            (Self::Scale(points), Mark::Point(score)) => {
                ensure(points.iter().any(|point| point.score == *score), || {
                    format!("{score} is not a score on this question's rubric.")
                })?;
                Ok(*score)
            }
            (Self::Axes(axes), Mark::AxesMet(met)) => {
                for id in met {
                    ensure(axes.iter().any(|axis| axis.id == *id), || {
                        format!("This question's rubric has no axis `{id}`.")
                    })?;
                }
                Ok(axes.iter().filter(|axis| met.contains(&axis.id)).map(|axis| axis.weight).sum())
            }
            (Self::Scale(_), Mark::AxesMet(_)) => Err(Error::new("Choose one of the scores.")),
            (Self::Axes(_), Mark::Point(_)) => Err(Error::new(
                "This question is scored by ticking the axes that the answer meets.",
            )),
        }
    }
}
