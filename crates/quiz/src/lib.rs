//! What is asked and how it is scored: the study format, item generators and rubrics.
//! Nothing here reads a file, a clock or a database.

mod alternate_lines;
pub mod analysis;
mod built_in;
pub mod charts;
pub mod checkers;
mod conduct;
mod correcting;
mod data;
mod diagram;
mod drawing;
pub mod edit;
mod encoding;
mod form;
mod generators;
mod image;
mod item;
pub mod judge;
mod locate;
mod network;
pub mod numbers;
mod parameters;
mod random;
mod reading;
mod result;
mod rewording;
mod rubric;
mod score;
mod script;
mod sessions;
mod study;
mod template;
mod validate;

pub use alternate_lines::{alternate_lines, has_alternate_lines};
pub use built_in::{BUILT_IN_STUDIES, TEMPLATE, built_in_study};
pub use conduct::{Conduct, ExclusionRule, ExclusionTest, USUAL_FLAGS};
pub use correcting::{Corrected, EarlierAnswers, LaterVersion};
pub use data::{DataAnswers, DataRow, DataSet, Loaded};
pub use diagram::{Diagram, Link, Node, Shape};
pub use drawing::{Drawn, Ticket};
pub use encoding::decode;
pub use form::{Conditions, FIGURES, Form, Slot};
pub use generators::{GAP, draw_arithmetic, numerals};
pub use image::Image;
pub use item::{Figure, Item};
pub use network::{Augmentation, Edge, Network};
pub use random::Random;
pub use result::{ResultKind, without_instruction};
pub use rubric::{Axis, Mark, Rubric, ScalePoint};
pub use score::Score;
pub use sessions::SessionPlan;
pub use study::{
    BackgroundKind, BackgroundQuestion, Choice, Definition, Input, Level, Question,
    STUDY_FILE_LIMIT, SelfRating, SkipRule, Tag, Unit,
};

/// What is wrong with a study, or with something asked of it, in words for its author.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{}{message}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct Error {
    pub message: String,
    /// Of the study file.
    pub line: Option<usize>,
    /// The keys and ids that lead to the fault in the study file.
    path: Vec<String>,
}

impl Error {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), line: None, path: Vec::new() }
    }

    fn within(self, place: impl std::fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(problem())) }
}

/// Such as `a, b, c`, for a message that lists what would do.
fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
