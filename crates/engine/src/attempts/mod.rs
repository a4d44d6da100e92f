//! One respondent going through one form. People and models share these tables.

mod admission;
mod answering;
mod door;
mod exclusion;
mod person;
mod places;
mod rating;
mod solutions;
pub(crate) mod store;
pub mod transcript;
mod withdrawal;

pub use admission::{Consent, Refusal, Welcome, begin, begin_preview, welcome};
pub use answering::{
    ANSWER_LIMIT, AskedResult, Move, Posed, question, save_answer, save_feedback, unanswered,
};
pub use door::{Arrival, Door, arrive};
pub use drafts::{Edit, Saved};
pub use exclusion::exclude_by_hand;
pub use person::{Attempt, find, save_background};
pub use rating::rate;
pub use solutions::{Debrief, Solved, debrief, worked_examples};
pub use withdrawal::withdraw;

use crate::time::{HOUR, Millis};

/// After this long without activity, an attempt's place is given out again and its answers go to
/// the graders. The person can still come back.
pub(crate) const ABANDONED_AFTER: Millis = 3 * HOUR;

words! {
    Stage {
        Background = "background",
        SelfRating = "self_rating",
        Questions = "questions",
        Finished = "finished",
        /// A model session that waits for its failed turn to be retried.
        Failed = "failed",
    }
}

words! {
    AnswerState {
        Answered = "answered",
        Skipped = "skipped",
        Truncated = "truncated",
        Refused = "refused",
        Failed = "failed",
        NotReached = "not_reached",
        NotAsked = "not_asked",
    }
}

impl AnswerState {
    /// Truncated and refused replies are graded too: dropping them would flatter the model.
    pub fn is_gradable(self) -> bool {
        matches!(self, Self::Answered | Self::Truncated | Self::Refused)
    }
}

words! {
    RespondentKind {
        Person = "person",
        Model = "model",
        Imported = "imported",
    }
}
