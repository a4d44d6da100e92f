//! One respondent going through one form. People and models share these tables.

mod admission;
mod answering;
pub(crate) mod dealing;
mod door;
pub mod drawings;
mod exclusion;
mod limits;
mod person;
mod places;
mod rating;
mod script;
mod solutions;
pub(crate) mod store;
pub mod transcript;
mod waves;
mod withdrawal;

pub use admission::{Consent, Refusal, Welcome, begin, begin_preview, welcome};
pub use answering::{
    AskedResult, Move, Posed, Signals, declare_aid, question, save_answer, save_feedback,
    unanswered,
};
pub use door::{Arrival, Door, arrive};
pub use drafts::{Edit, Saved};
pub use exclusion::exclude_by_hand;
pub use person::{Attempt, find, save_background};
pub use rating::rate;
pub(crate) use script::{PlannedFigures, asks_for_pictures};
pub use script::{Script, ScriptLine};
pub use solutions::{Debrief, Debriefed, Solved, debrief, worked_examples};
pub use withdrawal::withdraw;
