//! Plain types, which know of no database.

mod attempt;
mod batch;
mod grade;
mod ids;
mod people;
mod phase;
mod pile;
mod recruiting;
mod study;
mod waves;

pub use attempt::{ABANDONED_AFTER, ANSWER_LIMIT, AnswerState, RespondentKind, Stage};
pub use batch::Batch;
pub(crate) use batch::{is_whole, not_hidden, not_set_aside};
pub(crate) use grade::score_in_row;
pub use grade::{Duty, FinalScore, Grade, GradeSource};
pub use ids::*;
pub use people::{Account, Caller, Role};
pub use phase::{GRACE, Phase};
pub use pile::{Drawings, Pile};
pub use recruiting::{Recruiting, time_zones};
pub(crate) use study::{Hashes, data_hashes};
pub use study::{Opening, Study};
pub(crate) use waves::check_wave_name;
pub use waves::{Times, WAVE, Wave};

/// Of a model, a population or a token.
pub(crate) fn is_name(name: &str) -> bool {
    (1..=200).contains(&name.chars().count()) && !name.contains(char::is_control)
}
