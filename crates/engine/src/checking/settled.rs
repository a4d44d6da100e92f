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
        "SELECT found.id, blind_id, standings.score_numerator, standings.score_denominator,
             standings.source, is_old_rubric
         FROM answers AS found JOIN standings USING (check_id, pile) JOIN grades ON grades.id = check_id
             JOIN attempts ON attempts.id = attempt_id
         WHERE found.study_id + 0 = $1 AND question = COALESCE($2, question) AND found.id < $3
             AND check_id + 0 <> 0 AND is_certain AND ",
        not_set_aside!(),
        " AND NOT EXISTS (
             SELECT 1 FROM answers JOIN grades ON grades.id = check_id JOIN attempts ON attempts.id = attempt_id
             WHERE answers.pile = found.pile AND answers.id < found.id AND is_certain AND ",
        not_set_aside!(),
        ") ORDER BY found.id DESC LIMIT $4"
    );
    let before = before.unwrap_or(AnswerId(i64::MAX));
    permit.db().all(sql!(PAGE, permit.study.id, question, before, SETTLED_PAGE)).await
}
