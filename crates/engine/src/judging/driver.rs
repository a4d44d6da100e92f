//! Keeps each judge going, side by side with the others.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::future::try_join_all;
use serde::Deserialize;
use tokio::task::JoinHandle;

use super::worker::Judge;
use super::{settings, stop_because};
use crate::calling::{Dispatcher, Limits, Payer};
use crate::db::sql;
use crate::model::{JudgingId, StudyId};
use crate::providers::Route;
use crate::{Busy, Engine, Error, Result};

const REST: Duration = Duration::from_millis(500);
const CALLS_AT_ONCE: usize = 4;

#[derive(Deserialize)]
struct DueJudging {
    id: JudgingId,
    study_id: StudyId,
    route: Route,
    model: String,
    max_tokens: Option<u32>,
    limits: Limits,
}

/// A server's task. Once `stop` is done it stores the calls that are under way, and makes no more.
pub async fn supervise(engine: Engine, stop: impl Future<Output = ()>) {
    let (mut drivers, is_leaving) =
        (HashMap::<_, JoinHandle<()>>::new(), Arc::new(AtomicBool::new(false)));
    let pick_up = async {
        loop {
            drivers.retain(|_, driver| !driver.is_finished());
            let found = due(&engine)
                .await
                .inspect_err(|error| tracing::error!(%error, "judges could not be listed"));
            for judging in found.unwrap_or_default() {
                let (engine, is_leaving) = (engine.clone(), is_leaving.clone());
                drivers.entry(judging.id).or_insert_with(|| {
                    tokio::spawn(async move {
                        if let Err(error) = drive(&engine, judging, &is_leaving).await {
                            tracing::error!(%error, "judging will be tried again");
                        }
                    })
                });
            }
            tokio::time::sleep(REST).await;
        }
    };
    tokio::select! {
        () = pick_up => {}
        () = stop => is_leaving.store(true, Ordering::Relaxed),
    }
    futures::future::join_all(drivers.into_values()).await;
}

/// Makes every call that is due.
pub async fn judge_due(engine: &Engine) -> Result<()> {
    let is_leaving = AtomicBool::new(false);
    let all = due(engine).await?.into_iter().map(|judging| drive(engine, judging, &is_leaving));
    try_join_all(all).await.map(drop)
}

async fn due(engine: &Engine) -> Result<Vec<DueJudging>> {
    const DUE: &str = "
        SELECT id, study_id, route, model, max_tokens, limits FROM judgings
        WHERE id IN (SELECT judging_id FROM judge_calls WHERE due_at <= $1)";
    engine.db.all(sql!(DUE, engine.now())).await
}

fn drive<'a>(engine: &'a Engine, judging: DueJudging, is_leaving: &'a AtomicBool) -> Busy<'a, ()> {
    Box::pin(async move {
        let DueJudging { id, study_id: study, route, model, max_tokens, limits } = judging;
        let (payer, settings) = (Payer::Judging { id, study }, settings(&model, max_tokens));
        let dispatcher =
            &match Dispatcher::open(engine, payer, &route, settings, limits, CALLS_AT_ONCE).await {
                Err(Error::Invalid(problem)) => {
                    return stop_because(engine, study, Some(id), &problem).await;
                }
                opened => opened?,
            };
        let judge = Judge { engine, judging: id, model: &model, dispatcher };
        tokio::select! {
            worked = try_join_all((0..CALLS_AT_ONCE).map(|_| judge.work())) => worked.map(drop),
            watched = watch(engine, id, dispatcher, is_leaving) => watched,
        }
    })
}

/// Says what the calls are waiting for, and passes a stop on to them. It ends only if the database fails.
async fn watch(
    engine: &Engine,
    id: JudgingId,
    dispatcher: &Dispatcher,
    is_leaving: &AtomicBool,
) -> Result<()> {
    const GOES_ON: &str =
        "SELECT COALESCE(waiting, '') FROM judgings WHERE id = $1 AND stop_reason IS NULL";
    const SAY: &str = "UPDATE judgings SET waiting = NULLIF($1, '') WHERE id = $2";
    loop {
        let said: Option<String> = engine.db.optional(sql!(GOES_ON, id)).await?;
        if said.is_none() || is_leaving.load(Ordering::Relaxed) {
            dispatcher.stop();
        }
        let waiting = dispatcher.waiting().join(" ");
        if said.is_some_and(|said| said != waiting) {
            engine.db.change(sql!(SAY, waiting, id)).await?;
        }
        tokio::time::sleep(REST).await;
    }
}
