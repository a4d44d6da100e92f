//! Goes through a run's sessions under one plan. After a pause or a change of plan a new shift
//! begins at once, while the calls of the old one end.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use futures::future::try_join_all;
use futures::{FutureExt, StreamExt, TryStreamExt, stream};

use tokio::sync::Semaphore;

use super::session::Sessions;
use super::steering::pause_because;
use super::{Run, Status, load};
use crate::calling::{Dispatcher, Payer};
use crate::db::sql;
use crate::model::{AttemptId, RunId};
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
        const BEGUN: &str = "SELECT session_index, id, stage IN ('finished', 'failed') FROM attempts WHERE run_id = $1";
        let (mut passed_over, mut begun) = (under_way.sessions().clone(), HashMap::new());
        let run = load(engine, id).await?;
        for (index, attempt, has_ended) in
            engine.db.all::<(u64, AttemptId, bool)>(sql!(BEGUN, id)).await?
        {
            passed_over.extend(has_ended.then_some(index));
            begun.extend((!has_ended).then_some((index, attempt)));
        }
        let mut waiting =
            (0..run.plan.sessions).filter(|index| !passed_over.contains(index)).peekable();
        if run.status == Status::Running && waiting.peek().is_some() {
            match dispatcher(engine, &run).await {
                Ok(opened) => {
                    let dispatcher = self.dispatcher.get_or_init(|| opened);
                    let waiting =
                        waiting.map(|index| (index, begun.get(&index).copied())).collect();
                    self.go_through(engine, &run, dispatcher, waiting, under_way).await?;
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
        waiting: Vec<(u64, Option<AttemptId>)>,
        under_way: &UnderWay,
    ) -> Result<()> {
        let definition = &catalogue::definition(engine, run.study_version_id).await?;
        let plan = run.plan.sessions(definition)?;
        let sessions =
            &Sessions { engine, run, definition, plan, dispatcher, beginning: Semaphore::new(12) };
        let one_session = async |&(index, begun): &(u64, Option<AttemptId>)| -> Result<()> {
            if !self.is_stopped() {
                under_way.sessions().insert(index);
                sessions.go_through(index, begun).await?;
                under_way.sessions().remove(&index);
            }
            Ok(())
        };
        // In a wide run, spare sessions make their calls while the others' answers are being stored.
        // The last begin together, so that no few are left to finish alone.
        let spare = run.plan.concurrency / 16 * 4;
        let (earlier, last) = waiting.split_at(waiting.len().saturating_sub(4 * spare));
        let groups = earlier.chunks(1).chain([last]).take_while(|_| !self.is_stopped());
        let groups = groups.map(|group| try_join_all(group.iter().map(&one_session)).boxed());
        stream::iter(groups)
            .boxed()
            .buffer_unordered(run.plan.concurrency + spare)
            .try_for_each(async |_| Ok(()))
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
    Dispatcher::open(
        engine,
        payer,
        &plan.route,
        plan.settings.clone(),
        plan.limits,
        plan.concurrency,
    )
    .await
}
