//! Blind grading. Nothing that leaves this module says who or what wrote an answer.

mod desk;
mod final_score;
mod queue;

pub(crate) use desk::{NewGrade, insert};
pub use desk::{Sheet, Verdict, grade, sheet};
pub use final_score::Source;
pub(crate) use final_score::{Grade, final_score, latest_check, settled_score};
pub use queue::{LevelProgress, last_graded, next, progress};
