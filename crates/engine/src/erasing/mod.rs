//! Erasing a study, or a part of its data, for good.

mod retention;

pub use retention::{erase_overdue, set_date, upcoming};

pub use crate::removal::Scope;

use std::time::Duration;

use serde::Deserialize;

use crate::access::Permit;
use crate::db::sql;
use crate::model::{AttemptId, Batch, RespondentId, Study};
use crate::removal::{Removal, whole_study, with_doomed};
use crate::{Error, Result, activity, batches, removal, token};

/// A run's driver has heard of a pause by then, and begins no more sessions.
const STOPPING: Duration = Duration::from_secs(1);

/// What would go.
#[derive(Debug, PartialEq, Deserialize)]
pub struct Extent {
    pub respondents: usize,
    pub answers: usize,
    /// Those of people and judges. Any that an identical answer shares stay with that one.
    pub grades: usize,
}

impl Scope {
    async fn check_exists(self, permit: &Permit) -> Result<()> {
        const RESPONDENT: &str = "SELECT 1 FROM attempts WHERE (respondent_id = $1 OR person = $1) AND study_id + 0 = $2";
        match self {
            Self::Batch(batch) => batches::check_exists(permit, batch).await,
            Self::Respondent(id)
                if !permit.db().has(sql!(RESPONDENT, id, permit.study.id)).await? =>
            {
                Err(no_such_respondent(&permit.study, &id.to_string()))
            }
            _ => Ok(()),
        }
    }
}

impl Extent {
    /// It changes if more would go than was shown, or another study has taken the name.
    pub fn fingerprint(&self, study: &Study) -> String {
        token::hash(format!("{} {}", study.id, self.respondents))
    }
}

impl std::fmt::Display for Extent {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let count = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (respondents, answers) =
            (count(self.respondents, "respondent"), count(self.answers, "answer"));
        write!(formatter, "{respondents}, with {answers} and {}", count(self.grades, "grade"))
    }
}

/// By the name that the tables give them. An imported name may be in several populations.
pub async fn find_respondent(
    permit: &Permit,
    name: &str,
    population: Option<&str>,
) -> Result<RespondentId> {
    const NAMED: &str = "
        SELECT COALESCE(person, respondent_id), MIN(COALESCE(population, '')) FROM respondents
            JOIN attempts ON respondent_id = respondents.id
        WHERE attempts.study_id = $1 AND NOT is_preview
            AND COALESCE(label, CAST(COALESCE(person, respondent_id) AS TEXT)) = $2
        GROUP BY COALESCE(person, respondent_id)";
    let mut found: Vec<(RespondentId, String)> =
        permit.db().all(sql!(NAMED, permit.study.id, name)).await?;
    found.retain(|(_, own)| population.is_none_or(|wanted| wanted == own));
    match &found[..] {
        [] => Err(no_such_respondent(&permit.study, name)),
        [(id, _)] => Ok(*id),
        _ => Err(Error::Invalid(format!(
            "Several respondents are named {name}. Give the population too, or erase one from their \
             transcript. They are in: {}.",
            Vec::from_iter(found.into_iter().map(|(_, population)| population)).join(", ")
        ))),
    }
}

fn no_such_respondent(study: &Study, name: &str) -> Error {
    Error::NotFound(format!(
        "{} has no respondent {name}. Its table `respondents` lists them.",
        study.name
    ))
}

pub async fn extent(permit: &Permit, scope: Scope) -> Result<Extent> {
    const COUNTS: &str = with_doomed!(
        "SELECT (SELECT COUNT(DISTINCT who) FROM doomed WHERE NOT is_preview) AS respondents,
             (SELECT COUNT(*) FROM doomed JOIN answers ON attempt_id = doomed.id
                 WHERE pile IS NOT NULL OR level = '' AND text <> '' AND NOT is_preview) AS answers,
             (SELECT COUNT(grades.pile) FROM doomed JOIN answers ON attempt_id = doomed.id
                 JOIN grades ON answer_id = answers.id) AS grades"
    );
    scope.check_exists(permit).await?;
    permit.db().one(scope.query(COUNTS, permit.study.id, AttemptId(i64::MAX))).await
}

/// False if SQLite's files may still hold some of it. They are cleared as soon as they can be.
pub async fn erase(permit: &Permit, scope: Scope) -> Result<bool> {
    let Permit { engine, study, .. } = permit;
    let what = format!("Erased {}: {}", scope.name(study), extent(permit, scope).await?);
    stop_runs(permit, scope).await?;
    let hiding = engine.db.write(async |transaction| {
        let removal = Removal::of_erased(engine, transaction, study.id, scope).await?;
        transaction.queue(activity::note(permit, &what));
        match scope {
            Scope::Respondent(_) => removal.finish(transaction).await.map(|()| None),
            _ => Ok(Some(removal)),
        }
    });
    if let Some(removal) = hiding.await? {
        removal.carry_out().await?;
    }
    if scope == Scope::Study && permit.account.is_some() {
        // Its own log has gone with it.
        tracing::info!(study = study.name, actor = permit.caller().name(), "a study was deleted");
    }
    Ok(removal::sweep_soon(engine).await)
}

/// For a command that added a study in passing, and was then refused. One that is in use stays.
pub async fn take_back(permit: &Permit) -> Result<()> {
    const IN_USE: &str =
        "SELECT 1 FROM attempts WHERE study_id = $1 UNION SELECT 1 FROM runs WHERE study_id = $1";
    let unshared = whole_study::unshared_files(&permit.engine, permit.study.id).await?;
    let taking = permit.db().write(async |transaction| {
        if !transaction.has(sql!(IN_USE, permit.study.id)).await? {
            whole_study::remove(transaction, permit.study.id);
            unshared.into_iter().for_each(|statement| transaction.queue(statement));
        }
        Ok(())
    });
    taking.await
}

async fn stop_runs(permit: &Permit, scope: Scope) -> Result<()> {
    const PAUSE: &str = "
        UPDATE runs SET status = 'paused', pause_reason = 'Paused to be deleted.'
        WHERE study_id = $1 AND id = COALESCE($2, id) AND status = 'running'";
    let run = match scope {
        Scope::Study => None,
        Scope::Batch(Batch::Run(id)) => Some(id),
        _ => return Ok(()),
    };
    if permit.db().change(sql!(PAUSE, permit.study.id, run)).await? > 0 {
        tokio::time::sleep(STOPPING).await;
    }
    Ok(())
}
