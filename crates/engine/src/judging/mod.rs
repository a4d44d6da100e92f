//! A model judge. Its calls are rows that a server works through, so they survive a restart.

mod worker;

use std::pin::pin;
use std::time::Duration;

pub use worker::judge_due;

use crate::access::{Account, Caller, Role, authorize};
use crate::db::{Row, json, sql};
use crate::error::ensure;
use crate::grading::over;
use crate::providers::{self, Choice, Route};
use crate::runs::is_name;
use crate::{Engine, Error, Result};

const REST: Duration = Duration::from_secs(1);

pub struct Request {
    pub model: String,
    pub provider: Choice,
    /// The researcher has been told that respondents' text goes to the provider, and agrees.
    pub may_send_answers: bool,
}

#[derive(Debug)]
pub struct Judging {
    pub model: String,
    pub base_url: String,
    /// Why it ended early, if it did.
    pub stop_reason: Option<String>,
    pub waiting: i64,
    pub graded: i64,
    /// Calls that failed, or whose reply was not one verdict.
    pub unusable: i64,
    pub last_problem: Option<String>,
}

/// A server's task. Once `stop` is done it stores the calls that are under way, and makes no more.
pub async fn supervise(engine: Engine, stop: impl Future<Output = ()>) {
    let mut stop = pin!(stop);
    loop {
        let made = judge_due(&engine)
            .await
            .inspect_err(|error| tracing::error!(%error, "judging will be tried again"));
        let rest = if matches!(made, Ok(1..)) { Duration::ZERO } else { REST };
        if tokio::time::timeout(rest, &mut stop).await.is_ok() {
            return;
        }
    }
}

/// Queues one call for each pile that no checker has settled and that this model has not graded
/// under the present rubric. Starting again therefore goes on from where a judge stopped.
pub async fn start(
    engine: &Engine,
    account: &Account,
    study: &str,
    request: Request,
) -> Result<u64> {
    let study = authorize(engine, account.caller(), study, Role::Researcher).await?;
    let model = request.model.trim();
    ensure(is_name(model), "Give the model's name, as the provider spells it.")?;
    let route = providers::route(engine, account.caller(), request.provider).await?;
    let base_url = &route.base_url;
    if !request.may_send_answers {
        return Err(Error::Invalid(format!(
            "The judge sends respondents' answers to {base_url}. Confirm that they may go there."
        )));
    }
    providers::connect(engine, &route).await?;

    let mut transaction = engine.db.begin().await?;
    transaction.lock("judging").await?;
    let busy = sql("SELECT 1 FROM judge_calls JOIN judgings ON judgings.id = judging_id
                    WHERE due_at IS NOT NULL AND study_id = $1 LIMIT 1");
    if busy.bind(study.id).optional(&mut transaction).await?.is_some() {
        return Err(Error::Conflict("A judge is at work already. Wait for it, or stop it.".into()));
    }
    let judging = sql("INSERT INTO judgings (study_id, account_id, route, model, created_at)
                       VALUES ($1, $2, $3, $4, $5) RETURNING id")
    .bind(study.id)
    .bind(account.id)
    .bind(json(&route)?)
    .bind(model)
    .bind(engine.now())
    .one(&mut transaction)
    .await?;
    let query = with_gradable!(
        "INSERT INTO judge_calls (judging_id, answer_id, due_at)
         SELECT $4, MIN(id), $5 FROM gradable WHERE is_written AND is_checked AND NOT is_settled
           AND (SELECT text FROM answers WHERE answers.id = gradable.id) <> ''
           AND NOT EXISTS (
               SELECT 1 FROM grades CROSS JOIN rubrics
               WHERE pile = gradable.pile AND source = 'judge' AND grader = $6 AND rubrics.id = rubric_id
                 AND version = (SELECT MAX(version) FROM rubrics AS others WHERE others.study_id = $1 AND others.name = rubrics.name))
         GROUP BY level, question, pile"
    );
    let calls =
        over(engine, &study, query).bind(judging.get::<i64>("id")?).bind(engine.now()).bind(model);
    let queued = calls.run(&mut transaction).await?;
    ensure(queued > 0, "There is no answer that this model has yet to judge.")?;
    transaction.commit().await?;
    Ok(queued)
}

pub async fn stop(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<()> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    stop_because(engine, study.id, "A researcher stopped it.").await
}

async fn stop_because(engine: &Engine, study_id: i64, reason: &str) -> Result<()> {
    let mut transaction = engine.db.begin().await?;
    transaction.lock("judging").await?;
    sql("UPDATE judgings SET stop_reason = $1
         WHERE study_id = $2 AND id IN (SELECT judging_id FROM judge_calls WHERE due_at IS NOT NULL)")
    .bind(reason)
    .bind(study_id)
    .run(&mut transaction)
    .await?;
    sql("DELETE FROM judge_calls WHERE due_at IS NOT NULL AND judging_id IN (SELECT id FROM judgings WHERE study_id = $1)")
        .bind(study_id)
        .run(&mut transaction)
        .await?;
    transaction.commit().await
}

/// Newest first.
pub async fn list(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<Vec<Judging>> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let rows = sql("SELECT model, route, stop_reason, COUNT(due_at) AS waiting, COUNT(problem) AS unusable,
                           COUNT(judge_calls.id) - COUNT(due_at) - COUNT(problem) AS graded,
                           (SELECT problem FROM judge_calls WHERE judging_id = judgings.id AND problem IS NOT NULL
                            ORDER BY id DESC LIMIT 1) AS last_problem
                    FROM judgings LEFT JOIN judge_calls ON judging_id = judgings.id
                    WHERE study_id = $1 GROUP BY judgings.id ORDER BY judgings.id DESC")
    .bind(study.id)
    .all(&engine.db)
    .await?;
    let read = |row: &Row| {
        Ok(Judging {
            model: row.get("model")?,
            base_url: row.json::<Route>("route")?.base_url,
            stop_reason: row.get("stop_reason")?,
            waiting: row.get("waiting")?,
            graded: row.get("graded")?,
            unusable: row.get("unusable")?,
            last_problem: row.get("last_problem")?,
        })
    };
    rows.iter().map(read).collect()
}
