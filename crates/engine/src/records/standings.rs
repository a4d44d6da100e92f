//! Gives answers their final scores. A join would look each one up, which in a large study takes
//! longer than all the rest of the reading.

use serde::Deserialize;

use super::{AnswerRecord, Span};
use crate::Result;
use crate::db::{Shared, Transaction, sql};
use crate::model::{FinalScore, GradeId, Pile, Study};
use crate::standing;

/// For more than one answer in so many, it is quicker to read every standing that there is.
const LOOKED_UP_AT_MOST: usize = 8;

/// What names a standing.
pub type StandingKey = (GradeId, Pile);

#[derive(Deserialize)]
struct StoredStanding {
    check_id: GradeId,
    pile: Pile,
    #[serde(deserialize_with = "standing::final_score_in_row")]
    graded: Option<FinalScore>,
    is_under_review: bool,
    tags: String,
}

macro_rules! standings {
    ($clause:literal) => {
        concat!(
            "SELECT check_id, pile, score_numerator, score_denominator, source, is_old_rubric,
                 need = 'adjudication' OR is_requeued AS is_under_review, tags
             FROM standings ",
            $clause
        )
    };
}

pub async fn add(
    snapshot: &mut Transaction,
    study: &Study,
    (first, last): Span,
    mut answers: Vec<(StandingKey, &mut AnswerRecord)>,
) -> Result<()> {
    const THEIRS: &str = standings!(
        "WHERE (check_id, pile) IN (SELECT check_id, pile FROM attempts CROSS JOIN answers
             WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND attempt_id = attempts.id)"
    );
    let stored: usize = snapshot.one(sql!("SELECT COALESCE(MAX(id), 0) FROM answers")).await?;
    let query = match answers.len() * LOOKED_UP_AT_MOST > stored {
        true => sql!(standings!("")),
        false => sql!(THEIRS, study.id, first, last),
    };
    answers.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let mut all_tags = Shared::<Vec<Vec<String>>>::default();
    let give = |found: StoredStanding| {
        let key = (found.check_id, found.pile);
        let start = answers.partition_point(|(own, _)| *own < key);
        let tags = all_tags.parsed(found.tags)?;
        for (_, answer) in answers[start..].iter_mut().take_while(|(own, _)| *own == key) {
            answer.graded = found.graded;
            answer.is_under_review = found.is_under_review;
            answer.tags = Some(tags.clone());
        }
        Ok(())
    };
    snapshot.try_each(query, give).await
}
