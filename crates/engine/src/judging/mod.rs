//! A model judge. Its calls are rows that a server works through, so they survive a restart.

mod driver;
mod worker;

pub use driver::{judge_due, supervise};

use llm::CallSettings;
use serde::Deserialize;

use crate::access::Permit;
use crate::calling::{Limits, Tokens};
use crate::db::{Statement, Transaction, json, sql};
use crate::error::{ensure, invalid};
use crate::grading::with_gradable;
use crate::model::{AnswerId, JudgingId, StudyId, is_name};
use crate::providers::{self, ProviderChoice, Route};
use crate::time::Millis;
use crate::{Engine, Error, Result, activity, standing};

#[derive(Default)]
pub struct NewJudging {
    pub model: String,
    pub provider: ProviderChoice,
    pub max_tokens: Option<u32>,
    pub limits: Limits,
    /// The researcher has been told that respondents' text goes to the provider, and agrees.
    pub may_send_answers: bool,
}

#[derive(Debug, Deserialize)]
pub struct Judging {
    pub model: String,
    pub route: Route,
    pub limits: Limits,
    pub tokens: Tokens,
    pub created_at: Millis,
    /// Why it ended early, if it did.
    pub stop_reason: Option<String>,
    /// What its calls are waiting for, if that is anything but the usual.
    pub held_up_by: Option<String>,
    pub waiting: i64,
    pub graded: i64,
    /// Calls that failed, or whose reply was not one verdict.
    pub unusable: i64,
    pub last_problem: Option<String>,
}

/// Always with a limit, which ends a model that rambles.
fn settings(model: &str, max_tokens: Option<u32>) -> CallSettings {
    CallSettings { model: model.to_owned(), max_tokens, ..CallSettings::default() }.with_a_limit()
}

/// Queues one call for each pile that no checker has settled and that this model has not graded
/// under the present rubric and key. Starting again therefore goes on from where a judge stopped.
pub async fn start(permit: &Permit, request: NewJudging) -> Result<u64> {
    const BEGIN: &str = "
        INSERT INTO judgings (study_id, account_id, route, model, created_at, max_tokens, limits)
        VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id";
    const UNJUDGED: &str = with_gradable!(
        all,
        "SELECT MIN(id) FROM gradable WHERE NOT is_left_out AND is_written AND is_checked AND NOT is_settled
             AND need <> 'decision'
             AND (SELECT text <> '' AND drawings = '' FROM answers WHERE answers.id = gradable.id)
             AND NOT EXISTS (SELECT 1 FROM grades CROSS JOIN rubrics
                 WHERE pile = gradable.pile AND source = 'judge' AND grader = $3 AND NOT is_outdated
                     AND rubrics.id = rubric_id AND version = (SELECT MAX(version)
                         FROM rubrics AS others WHERE others.study_id = $1 AND others.name = rubrics.name))
         GROUP BY level, question, pile ORDER BY level, question, pile"
    );
    let (Permit { engine, study, account, .. }, model) = (permit, request.model.trim());
    let account = account.as_ref().ok_or(Error::Forbidden)?;
    ensure(is_name(model), "Give the model's name, as the provider spells it.")?;
    let route = providers::route(engine, account.caller(), request.provider).await?;
    let settings = route.protocol.complete(settings(model, request.max_tokens));
    request.limits.check(&settings.map_err(Error::Invalid)?)?;
    if !request.may_send_answers {
        let base_url = &route.base_url;
        return invalid(format!(
            "The judge sends respondents' answers to {base_url}. Confirm that they may go there."
        ));
    }
    providers::connect(engine, &route).await?;
    standing::catch_up(&engine.db, study.id).await?;
    // Or what it grades before it ends would be on this list too.
    refuse_if_at_work(&mut engine.db.snapshot().await?, study.id).await?;
    let unjudged: Vec<AnswerId> =
        engine.db.all(sql!(UNJUDGED, study.id, study.idle_since(), model)).await?;
    let (mut steps, mut left) = (engine.db.steps(), &unjudged[..]);
    let first = steps.take(&mut left);
    let beginning = engine.db.write(async |transaction| {
        transaction.lock("judging");
        refuse_if_at_work(transaction, study.id).await?;
        let begin = sql!(
            BEGIN,
            study.id,
            account.id,
            json(&route)?,
            model,
            engine.now(),
            request.max_tokens,
            json(&request.limits)?
        );
        let judging: JudgingId = transaction.one(begin).await?;
        let first = first.ok_or_else(|| {
            Error::invalid("There is no answer that this model has yet to judge.")
        })?;
        transaction.queue(queue(judging, first, engine.now()));
        let what = format!("Sent answers to the judge {model}, at {}", route.provider);
        transaction.queue(activity::note(permit, what));
        Ok(judging)
    });
    let judging = beginning.await?;
    while let Some(part) = steps.take(&mut left) {
        let mut transaction = steps.begin().await?;
        transaction.lock("judging");
        transaction.queue(queue(judging, part, engine.now()));
        steps.commit(transaction).await?;
    }
    Ok(unjudged.len() as u64)
}

async fn refuse_if_at_work(transaction: &mut Transaction, study: StudyId) -> Result<()> {
    const AT_WORK: &str = "
        SELECT 1 FROM judge_calls JOIN judgings ON judgings.id = judging_id
        WHERE due_at IS NOT NULL AND study_id = $1 LIMIT 1";
    match transaction.has(sql!(AT_WORK, study)).await? {
        true => Err(Error::Conflict("A judge is at work already. Wait for it, or stop it.".into())),
        false => Ok(()),
    }
}

/// It leaves out what has been erased, and adds nothing once the judge has been stopped.
fn queue(judging: JudgingId, answers: &[AnswerId], now: Millis) -> Statement {
    const QUEUE: &str = "
        INSERT INTO judge_calls (judging_id, answer_id, due_at)
        SELECT judgings.id, answers.id, $2 FROM judgings CROSS JOIN answers
        WHERE judgings.id = $1 AND stop_reason IS NULL AND answers.id = ANY($3) AND pile IS NOT NULL
        ORDER BY level, question, pile";
    sql!(QUEUE, judging, now, *answers)
}

pub async fn stop(permit: &Permit) -> Result<()> {
    stop_because(&permit.engine, permit.study.id, None, "A researcher stopped it.").await
}

/// With no `judging`, whichever is at work.
async fn stop_because(
    engine: &Engine,
    study: StudyId,
    judging: Option<JudgingId>,
    reason: &str,
) -> Result<()> {
    const NOTE: &str = "
        UPDATE judgings SET stop_reason = $1
        WHERE study_id = $2 AND id = COALESCE($3, id)
            AND id IN (SELECT judging_id FROM judge_calls WHERE due_at IS NOT NULL)";
    const DROP_CALLS: &str = "
        DELETE FROM judge_calls
        WHERE due_at IS NOT NULL
            AND judging_id IN (SELECT id FROM judgings WHERE study_id = $1 AND id = COALESCE($2, id))";
    engine
        .db
        .write(async |transaction| {
            transaction.lock("judging");
            transaction.queue(sql!(NOTE, reason, study, judging));
            transaction.change(sql!(DROP_CALLS, study, judging)).await.map(drop)
        })
        .await
}

/// Newest first.
pub async fn list(permit: &Permit) -> Result<Vec<Judging>> {
    const LIST: &str = "
        SELECT model, route, limits, input_tokens AS input, output_tokens AS output, created_at, stop_reason,
            judgings.waiting AS held_up_by, COUNT(due_at) AS waiting, COUNT(problem) AS unusable,
            COUNT(judge_calls.id) - COUNT(due_at) - COUNT(problem) AS graded,
            (SELECT problem FROM judge_calls WHERE judging_id = judgings.id AND problem IS NOT NULL
                ORDER BY id DESC LIMIT 1) AS last_problem
        FROM judgings LEFT JOIN judge_calls ON judging_id = judgings.id
        WHERE study_id = $1 GROUP BY judgings.id ORDER BY judgings.id DESC";
    permit.db().all(sql!(LIST, permit.study.id)).await
}
