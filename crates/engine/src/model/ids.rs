//! Each table's id has a type of its own, so that none can be passed for another.

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($name:ident),+) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub i64);

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }
    )+};
}

ids!(AccountId, ApiTokenId, StudyId, VersionId, RubricId, LinkSetId, ItemId, RunId);
ids!(RespondentId, AttemptId, AnswerId, BlindId, GradeId, JudgingId, JudgeCallId);
ids!(ImportId, ActivityId, TaskId, PlaceId);
