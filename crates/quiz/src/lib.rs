//! What is asked and how it is scored: the study format, item generators and rubrics.
//! Nothing here reads a file, a clock or a database.

pub mod analysis;
mod built_in;
pub mod checkers;
mod encoding;
mod form;
mod generators;
mod item;
pub mod judge;
mod network;
mod random;
mod rubric;
mod score;
mod study;
mod template;
mod validate;

pub use built_in::{BUILT_IN_STUDIES, built_in_study};
pub use encoding::decode;
pub use form::{Conditions, Form, SessionPlan, Slot};
pub use generators::GAP;
pub use item::{Figure, Item};
pub use network::{Augmentation, Edge, Network};
pub use random::Random;
pub use rubric::{Axis, Mark, Rubric, ScalePoint};
pub use score::Score;
pub use study::{
    BackgroundKind, BackgroundQuestion, Choice, ExclusionRule, ExclusionTest, Input, Level,
    Question, STUDY_FILE_LIMIT, SelfRating, SkipRule, Study, Tag,
};

/// What is wrong with a study, or with something asked of it, in words for its author.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    fn within(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

pub type Result<T> = std::result::Result<T, Error>;

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error(problem())) }
}
