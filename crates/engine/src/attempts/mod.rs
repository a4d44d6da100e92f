//! One respondent going through one form. People and models share these tables.

mod admission;
mod answering;
mod assigning;
mod background;
pub(crate) mod dealing;
mod door;
pub mod drawings;
mod exclusion;
mod limits;
mod person;
mod places;
mod rating;
mod saving;
mod script;
mod solutions;
pub(crate) mod store;
pub mod transcript;
mod urn;
mod waves;
mod withdrawal;

pub use admission::{Consent, Refusal, Welcome, begin, begin_preview, welcome};
pub use answering::{AskedResult, Posed, Signals, question, unanswered};
pub use background::save_background;
pub use door::{Arrival, Door, arrive};
pub use drafts::{Edit, Saved};
pub use exclusion::exclude_by_hand;
pub use person::{Attempt, find};
pub use rating::rate;
pub use saving::{Move, declare_aid, save_answer, save_feedback};
pub(crate) use script::{PlannedFigures, asks_for_pictures};
pub use script::{Script, ScriptLine};
pub use solutions::{Debrief, Debriefed, Solved, debrief, worked_examples};
pub use withdrawal::withdraw;
