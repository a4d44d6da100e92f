//! Goes through a run's sessions under one plan. After a pause or a change of plan a new shift
//! begins at once, while the calls of the old one end.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use futures::{FutureExt, StreamExt, TryStreamExt, stream};

use super::session::Sessions;
use super::steering::pause_because;
use super::{Run, Status, load};
use crate::calling::{Dispatcher, Payer};
use crate::db::sql;
use crate::model::RunId;
use crate::{Engine, Error, Result, catalogue};

#[derive(Default)]
pub struct Shift {
    dispatcher: OnceLock<Dispatcher>,
    is_stopped: AtomicBool,
}

/// The sessions that some shift is in the middle of.
#[derive(Default)]
pub struct UnderWay(Mutex<HashSet<u64>>);

impl UnderWay {
    fn sessions(&self) -> MutexGuard<'_, HashSet<u64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Shift {
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
        self.dispatcher.get().into_iter().for_each(Dispatcher::stop);
    }

    /// It will begin no more sessions.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
            || self.dispatcher.get().is_some_and(Dispatcher::is_stopping)
    }

    pub fn waiting(&self) -> Vec<String> {
        self.dispatcher.get().map(Dispatcher::waiting).unwrap_or_default()
    }

    pub async fn work(&self, engine: &Engine, id: RunId, under_way: &UnderWay) -> Result<()> {
        const ENDED: &str = "SELECT session_index FROM attempts WHERE run_id = $1 AND stage IN ('finished', 'failed')";
        let mut passed_over = under_way.sessions().clone();
        let run = load(engine, id).await?;
        passed_over.extend(engine.db.all::<u64>(sql!(ENDED, id)).await?);
        if run.status == Status::Running && (passed_over.len() as u64) < run.plan.sessions {
            match dispatcher(engine, &run).await {
                Ok(opened) => {
                    let dispatcher = self.dispatcher.get_or_init(|| opened);
                    self.go_through(engine, &run, dispatcher, passed_over, under_way).await?;
                }
                Err(Error::Invalid(problem)) => pause_because(engine, id, &problem).await?,
                Err(error) => return Err(error),
            }
        }
        self.stop();
        Ok(())
    }

    async fn go_through(
        &self,
        engine: &Engine,
        run: &Run,
        dispatcher: &Dispatcher,
        passed_over: HashSet<u64>,
        under_way: &UnderWay,
    ) -> Result<()> {
        let definition = &*catalogue::definition(engine, run.study_version_id).await?;
        let plan = run.plan.sessions(definition)?;
        let sessions = &Sessions { engine, run, definition, plan, dispatcher };
        let waiting = (0..run.plan.sessions)
            .filter(|index| !passed_over.contains(index))
            .take_while(|_| !self.is_stopped());
        let one_session = |index| {
            under_way.sessions().insert(index);
            async move {
                sessions.go_through(index).await?;
                under_way.sessions().remove(&index);
                Ok(())
            }
        };
        stream::iter(waiting)
            .map(Ok)
            .try_for_each_concurrent(run.plan.concurrency, one_session)
            .boxed()
            .await
    }
}

async fn dispatcher(engine: &Engine, run: &Run) -> Result<Dispatcher> {
    const LONGEST: &str = "
        SELECT MAX(output_tokens) FROM attempts JOIN answers ON attempt_id = attempts.id
            JOIN samples ON answer_id = answers.id WHERE run_id = $1";
    let Run { id, launch_id: launch, study_id: study, tokens: used, ref plan, .. } = *run;
    let longest_reply = match plan.limits.spending_cap {
        Some(_) => engine.db.one(sql!(LONGEST, id)).await?,
        None => None,
    };
    let payer = Payer::Run { id, launch, study, used, longest_reply };
    Dispatcher::open(engine, payer, &plan.route, plan.settings.clone(), plan.limits).await
}
