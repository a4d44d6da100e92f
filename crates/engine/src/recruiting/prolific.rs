//! People who come from Prolific, and go back there to be paid.

use super::Recruiting;
use crate::access::{Caller, Role, authorize};
use crate::db::{Transaction, sql};
use crate::error::ensure;
use crate::studies::Study;
use crate::{Engine, Result, token};

pub const ORIGIN: &str = "https://app.prolific.com";
pub const PARAMETERS: [&str; 3] = ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"];

#[derive(Debug, Clone)]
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

    pub(crate) async fn record(
        &self,
        transaction: &mut Transaction,
        study: &Study,
        attempt_id: i64,
    ) -> Result<()> {
        sql("INSERT INTO prolific_visits (attempt_id, study_id, participant, prolific_study, session) VALUES ($1, $2, $3, $4, $5)")
            .bind(attempt_id).bind(study.id).bind(&self.participant).bind(&self.study).bind(&self.session)
            .run(transaction).await.map(drop)
    }
}

pub(crate) async fn has_taken_part(
    transaction: &mut Transaction,
    study: &Study,
    visit: &ProlificVisit,
) -> Result<bool> {
    // A participant's id is known to other researchers, so it alone must not open their attempt.
    ensure(
        is_id(&visit.participant)
            && is_id(&visit.session)
            && (visit.study.is_empty() || is_id(&visit.study)),
        "The link lacks your Prolific ID or session. Please open the study from Prolific again.",
    )?;
    let earlier = sql("SELECT 1 FROM prolific_visits WHERE study_id = $1 AND participant = $2");
    Ok(earlier.bind(study.id).bind(&visit.participant).optional(transaction).await?.is_some())
}

/// A CSV table for approving submissions. Every cell is an id or a number, so none needs quoting.
pub async fn submissions(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<String> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let rows = sql("SELECT participant, prolific_study, session, respondent_id, stage = 'finished' AS is_finished,
             (SELECT COUNT(*) FROM answers WHERE answers.attempt_id = attempts.id AND state = 'answered') AS answered
         FROM prolific_visits JOIN attempts ON attempts.id = attempt_id WHERE attempts.study_id = $1 ORDER BY attempts.id");
    let mut table = "prolific_pid,study_id,session_id,respondent,finished,answered\n".to_owned();
    for row in rows.bind(study.id).all(&engine.db).await? {
        let (text, number) = (|name| row.get::<String>(name), |name| row.get::<i64>(name));
        table += &format!(
            "{},{},{},{},{},{}\n",
            text("participant")?,
            text("prolific_study")?,
            text("session")?,
            number("respondent_id")?,
            row.get::<bool>("is_finished")?,
            number("answered")?
        );
    }
    Ok(table)
}
