use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::time::{HOUR, Millis};
use crate::{Error, word};

/// After this long without activity, an attempt's place is given out again and its answers go to
/// the graders. The person can still come back.
pub const ABANDONED_AFTER: Millis = 3 * HOUR;
pub const ANSWER_LIMIT: usize = 64 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    Background,
    SelfRating,
    Questions,
    Finished,
    /// A model session that waits for its failed turn to be retried.
    Failed,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", parse_err_ty = Error, parse_err_fn = word::unknown::<Self>)]
pub enum AnswerState {
    Answered,
    Skipped,
    Truncated,
    Refused,
    Failed,
    NotReached,
    NotAsked,
}

impl AnswerState {
    /// Truncated and refused replies are graded too: dropping them would flatter the model.
    pub fn is_gradable(self) -> bool {
        matches!(self, Self::Answered | Self::Truncated | Self::Refused)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RespondentKind {
    Person,
    Model,
    Imported,
}
