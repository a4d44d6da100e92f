//! What the checkers are certain of, for a researcher to look through.

use serde::Deserialize;

use crate::Result;
use crate::access::Permit;
use crate::db::sql;
use crate::model::{AnswerId, BlindId, FinalScore, not_set_aside};
use crate::standing;

pub const SETTLED_PAGE: usize = 20;

/// One of its pile.
#[derive(Deserialize)]
pub struct SettledAnswer {
    pub id: AnswerId,
    pub blind_id: BlindId,
    #[serde(deserialize_with = "standing::final_score_in_row")]
    pub score: Option<FinalScore>,
}

/// A page, newest first, with those that someone has overridden since.
pub async fn settled(
    permit: &Permit,
    question: Option<&str>,
    before: Option<AnswerId>,
) -> Result<Vec<SettledAnswer>> {
    const PAGE: &str = concat!(
        "SELECT id, blind_id, score_numerator, score_denominator, source, is_old_rubric
         FROM answers JOIN standings USING (check_id, pile) WHERE id IN (
             SELECT MIN(answers.id) FROM answers JOIN grades ON grades.id = check_id
                 JOIN attempts ON attempts.id = attempt_id
             WHERE answers.study_id = $1 AND check_id <> 0 AND question = COALESCE($2, question)
                 AND is_certain AND ",
        not_set_aside!(),
        " GROUP BY answers.pile HAVING MIN(answers.id) < $3 ORDER BY MIN(answers.id) DESC LIMIT $4)
         ORDER BY id DESC"
    );
    let before = before.unwrap_or(AnswerId(i64::MAX));
    permit.db().all(sql!(PAGE, permit.study.id, question, before, SETTLED_PAGE)).await
}
