//! People who come from Prolific, and go back there to be paid.

use serde::Deserialize;

use crate::access::Permit;
use crate::db::{Statement, Transaction, sql};
use crate::error::ensure;
use crate::model::{AttemptId, Recruiting, RespondentId, Study, not_hidden};
use crate::{Result, token};

pub const ORIGIN: &str = "https://app.prolific.com";
pub const PARAMETERS: [&str; 3] = ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"];

#[derive(Debug, Clone, Deserialize)]
pub struct ProlificVisit {
    pub participant: String,
    pub study: String,
    pub session: String,
}

pub(super) fn is_id(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// What to append to the open link, for Prolific to fill in.
pub fn query_template() -> String {
    PARAMETERS.map(|name| format!("{name}={{{{%{name}%}}}}")).join("&")
}

impl Recruiting {
    pub(crate) fn completion_url(&self) -> Option<String> {
        self.prolific_code.as_ref().map(|code| format!("{ORIGIN}/submissions/complete?cc={code}"))
    }
}

impl ProlificVisit {
    /// The same address leads back to the same attempt, on any device.
    pub(crate) fn token(&self, study: &Study) -> String {
        token::derive(&format!("{} prolific {} {}", study.secret, self.participant, self.session))
    }

    pub(crate) fn record(&self, study: &Study, attempt: AttemptId) -> Statement {
        const RECORD: &str = "
            INSERT INTO prolific_visits (attempt_id, study_id, participant, prolific_study, session)
            VALUES ($1, $2, $3, $4, $5)";
        sql!(RECORD, attempt, study.id, self.participant, self.study, self.session)
    }

    pub(crate) async fn has_taken_part(
        &self,
        transaction: &mut Transaction,
        study: &Study,
    ) -> Result<bool> {
        const EARLIER: &str =
            "SELECT 1 FROM prolific_visits WHERE study_id = $1 AND participant = $2";
        // A participant's id is known to other researchers, so it alone must not open their attempt.
        ensure(
            is_id(&self.participant)
                && is_id(&self.session)
                && (self.study.is_empty() || is_id(&self.study)),
            "The link lacks your Prolific ID or session. Please open the study from Prolific again.",
        )?;
        transaction.has(sql!(EARLIER, study.id, self.participant)).await
    }
}

/// A CSV table for approving submissions. Every cell is an id or a number, so none needs quoting.
pub async fn submissions(permit: &Permit) -> Result<String> {
    const VISITS: &str = concat!("
        SELECT respondent_id, stage = 'finished',
            (SELECT COUNT(*) FROM answers WHERE answers.attempt_id = attempts.id AND state = 'answered'),
            participant, prolific_study AS study, session
        FROM prolific_visits JOIN attempts ON attempts.id = attempt_id
        WHERE attempts.study_id = $1 AND ", not_hidden!(), " ORDER BY attempts.id");
    crate::activity::note_export(permit, "the Prolific ids").await?;
    let mut table = "prolific_pid,study_id,session_id,respondent,finished,answered\n".to_owned();
    let visits: Vec<(RespondentId, bool, i64, _)> =
        permit.db().all(sql!(VISITS, permit.study.id)).await?;
    for (respondent, finished, answered, ProlificVisit { participant, study, session }) in visits {
        table += &format!("{participant},{study},{session},{respondent},{finished},{answered}\n");
    }
    Ok(table)
}
