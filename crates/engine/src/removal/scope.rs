//! What can be removed as a whole.

use crate::db::{Statement, Transaction, sql};
use crate::model::{AttemptId, Batch, ImportId, RespondentId, RunId, Study, StudyId};
use crate::{Error, Result, token};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scope {
    Study,
    Batch(Batch),
    Respondent(RespondentId),
    /// People and imported respondents, but not models' sessions.
    Participants,
}

/// A query on the table `doomed`: the attempts of the study `$1` that are in the scope.
macro_rules! with_doomed {
    ($query:literal) => {
        concat!(
            "WITH doomed AS (SELECT id, is_preview, COALESCE(person, respondent_id) AS who FROM attempts WHERE study_id = $1
                 AND ($2 = 0 OR run_id = $2) AND ($3 = 0 OR import_id = $3)
                 AND ($4 = 0 OR COALESCE(person, respondent_id) = $4) AND ($5 OR run_id IS NULL) AND id <= $6) ",
            $query
        )
    };
}
pub(crate) use with_doomed;

impl Scope {
    /// Such as `run 3`.
    pub fn name(self, study: &Study) -> String {
        match self {
            Self::Study => format!("the study {}", study.name),
            Self::Batch(batch) => batch.to_string(),
            Self::Respondent(id) => format!("respondent number {id}"),
            Self::Participants => "the participants’ data".into(),
        }
    }

    pub(crate) fn query(self, text: &'static str, study: StudyId, last: AttemptId) -> Statement {
        let (mut run, mut import, mut respondent) = (RunId(0), ImportId(0), RespondentId(0));
        match self {
            Self::Batch(Batch::Run(id)) => run = id,
            Self::Batch(Batch::Import(id)) => import = id,
            Self::Respondent(id) => respondent = id,
            Self::Study | Self::Participants => {}
        }
        sql!(text, study, run, import, respondent, self != Self::Participants, last)
    }

    pub(super) fn stored(self) -> (&'static str, i64) {
        match self {
            Self::Study => ("study", 0),
            Self::Batch(Batch::Run(id)) => ("run", id.0),
            Self::Batch(Batch::Import(id)) => ("import", id.0),
            Self::Respondent(id) => ("respondent", id.0),
            Self::Participants => ("participants", 0),
        }
    }

    pub(super) fn from_stored(kind: &str, subject: i64) -> Result<Self> {
        let batches = [Batch::Run(RunId(subject)), Batch::Import(ImportId(subject))];
        let others = [Self::Study, Self::Respondent(RespondentId(subject)), Self::Participants];
        let mut all = batches.map(Self::Batch).into_iter().chain(others);
        all.find(|scope| scope.stored().0 == kind)
            .ok_or_else(|| Error::internal("A stored removal is of no known kind."))
    }

    /// What its row in `removals` does not hide by itself. It ends the additions that it covers.
    pub(super) fn hide(self, transaction: &mut Transaction, study: StudyId) {
        const RENAME: &str =
            "UPDATE studies SET name = $1, is_open = FALSE, erases_at = NULL WHERE id = $2";
        const END_IMPORTS: &str = "DELETE FROM removals WHERE study_id = $1 AND kind = 'import'";
        match self {
            Self::Study => {
                transaction.queue(sql!(RENAME, token::new(), study));
                transaction.queue(sql!("DELETE FROM removals WHERE study_id = $1", study));
            }
            Self::Participants => {
                transaction.queue(sql!(END_IMPORTS, study));
                transaction.queue(sql!("DELETE FROM imports WHERE study_id = $1", study));
            }
            // A respondent is removed in this same transaction.
            Self::Batch(_) | Self::Respondent(_) => {}
        }
    }
}
