//! One model's conversation: each turn is stored before the next is asked.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use llm::{Failure, Message, Speaker};
use quiz::{Definition, Item, SessionPlan};

use super::limits::{Admission, Throttle};
use super::turn::{self, OpenTurn};
use super::voting::{self, Ballot};
use super::{Run, Tokens, pause_because};
use crate::attempts::Script;
use crate::attempts::store::{self, NewAttempt, Taker};
use crate::db::sql;
use crate::model::{AnswerState, AttemptId};
use crate::providers::ProviderConnection;
use crate::time::Millis;
use crate::{Engine, Result, off_thread};

/// A session that is held back looks this often for a pause.
const LONGEST_NAP: Duration = Duration::from_millis(250);
const CAP_REACHED: &str = "The next call could pass the spending cap. Raise the cap to go on.";

/// What the sessions of one run share.
pub struct Sessions<'a> {
    pub engine: &'a Engine,
    pub run: &'a Run,
    pub definition: &'a Definition,
    pub plan: SessionPlan<'a>,
    pub connection: ProviderConnection,
    pub limits: Throttle<'a>,
    pub stopping: &'a AtomicBool,
}

struct Called {
    outcome: turn::CallOutcome,
    started_at: Millis,
    used: Tokens,
}

impl Sessions<'_> {
    /// Begins the session, or takes it up at its first turn without an answer.
    pub async fn go_through(&self, index: u64) -> Result<()> {
        let attempt_id = self.attempt(index).await?;
        let script = Script::of_attempt(self.engine, attempt_id).await?;
        const TURNS: &str =
            "SELECT id, item_id, state, text FROM answers WHERE attempt_id = $1 ORDER BY position";
        let rows: Vec<(_, _, AnswerState, String)> =
            self.engine.db.all(sql!(TURNS, attempt_id)).await?;

        let (mut messages, mut earlier_input) = (script.opening(), None);
        let mut given = Vec::<(&Item, Option<Ballot>)>::new();
        for ((answer_id, item_id, state, text), item) in rows.into_iter().zip(&script.items) {
            let mut turn = OpenTurn {
                attempt_id,
                answer_id,
                item_id,
                has_checker: item.checker.is_some(),
                is_last: given.len() + 1 == script.items.len(),
                started_at: 0,
                used: Tokens::default(),
                earlier_input,
            };
            if !state.is_gradable()
                && (state == AnswerState::NotAsked || self.is_ruled_out(item, &given).await?)
            {
                turn.pass_over(self.engine).await?;
                given.push((item, None));
                continue;
            }
            messages.push(Message { role: Speaker::User, content: item.text() });
            let answer = match state.is_gradable() {
                true => Some(Ballot { state, text, vote: None }),
                false => self.ask(&mut turn, item, &messages, &mut earlier_input).await?,
            };
            let Some(answer) = answer else { return Ok(()) };
            messages.push(Message { role: Speaker::Assistant, content: answer.text.clone() });
            given.push((item, Some(answer)));
        }
        Ok(())
    }

    /// Whether the question that it requires was certainly wrong. In doubt it is asked, and counts
    /// only if a grader then finds the earlier answer right.
    async fn is_ruled_out(&self, item: &Item, given: &[(&Item, Option<Ballot>)]) -> Result<bool> {
        let Some((earlier, answer)) =
            given.iter().rfind(|(earlier, _)| item.requires.as_ref() == Some(&earlier.question))
        else {
            return Ok(false);
        };
        let Some(Ballot { state, text, .. }) = answer.clone() else { return Ok(true) };
        let Some(rubric) = self.definition.rubrics.get(&earlier.rubric).cloned() else {
            return Ok(false);
        };
        let (earlier, sandbox, best) =
            ((*earlier).clone(), self.engine.sandbox.clone(), rubric.range().1);
        let verdict =
            off_thread(move || earlier.check(&text, &rubric, &*sandbox).ok()).await.ok().flatten();
        Ok(state == AnswerState::Answered
            && verdict.is_some_and(|verdict| verdict.is_certain && verdict.score < Some(best)))
    }

    /// Calls until the turn has all of its samples. `None` if the session must stop here.
    async fn ask(
        &self,
        turn: &mut OpenTurn,
        item: &Item,
        messages: &[Message],
        input: &mut Option<i64>,
    ) -> Result<Option<Ballot>> {
        let wanted = self.run.plan.samples as usize;
        let mut ballots = if wanted > 1 {
            voting::cast_so_far(self.engine, turn.answer_id).await?
        } else {
            Vec::new()
        };
        loop {
            let Some(Called { outcome, started_at, used }) = self.call(messages).await? else {
                return Ok(None);
            };
            (turn.started_at, turn.used) = (started_at, used);
            *input = outcome.as_ref().ok().and_then(|reply| reply.usage.input);
            let mut own = turn::ballot(&outcome);
            if wanted > 1 && own.state == AnswerState::Answered {
                let (item, text, sandbox) =
                    (item.clone(), own.text.clone(), self.engine.sandbox.clone());
                own.vote =
                    off_thread(move || item.stated_value(&text, &*sandbox)).await.ok().flatten();
            }
            ballots.push(own.clone());
            let answer = if outcome.is_err() {
                Some(&own)
            } else {
                voting::winner(&ballots).filter(|_| ballots.len() >= wanted)
            };
            if !turn.store(self.engine, self.run, &outcome, &own, answer).await? || outcome.is_err()
            {
                return Ok(None);
            }
            if answer.is_some() {
                return Ok(answer.cloned());
            }
        }
    }

    /// `None` if the run is stopping, which leaves the turn to be asked again.
    async fn call(&self, messages: &[Message]) -> Result<Option<Called>> {
        let plan = &self.run.plan;
        let worst = Tokens::at_worst(messages, plan.settings.max_tokens);
        if !self.wait_for_turn(worst).await? {
            return Ok(None);
        }
        let started_at = self.engine.now();
        let is_stopping = || self.stopping.load(Ordering::Relaxed);
        // Only one paid try has been set aside under the cap.
        let is_patient = |failure: &Failure| {
            !is_stopping() && (plan.spending_cap.is_none() || failure.usage.is_none())
        };
        let call =
            self.connection.client.complete_while(&plan.settings, messages, is_patient).await;
        let used = Tokens::used(messages, &call);
        self.limits.settle(worst, used);
        if let Err(failure) = &call.outcome {
            if let Some(reason) = self.connection.reason_to_pause(failure) {
                self.pause(&reason).await?;
            }
            if is_stopping() {
                self.engine.db.change(turn::spend(self.run, used)).await?;
                return Ok(None);
            }
        }
        Ok(Some(Called { outcome: call.outcome, started_at, used }))
    }

    async fn attempt(&self, index: u64) -> Result<AttemptId> {
        const BEGUN: &str = "SELECT id FROM attempts WHERE run_id = $1 AND session_index = $2";
        let Self { engine, run, .. } = self;
        if let Some(id) = engine.db.optional(sql!(BEGUN, run.id, index)).await? {
            return Ok(id);
        }
        let (form, ticket) = self.plan.session(index);
        let drawn = self.definition.draw_whole(form, ticket)?;
        let attempt = NewAttempt {
            study: run.study_id,
            version: run.study_version_id,
            taker: Taker::Session { run: run.id, index },
            population: Some(&run.plan.population),
            ticket,
            consent: None,
        };
        engine
            .db
            .write(async |transaction| {
                let id = attempt.insert(transaction, engine.now()).await?;
                store::hand_out(transaction, run.study_id, id, form, &drawn).map(|()| id)
            })
            .await
    }

    /// False if the session must stop here.
    async fn wait_for_turn(&self, worst: Tokens) -> Result<bool> {
        while !self.stopping.load(Ordering::Relaxed) {
            let held = Some(self.connection.client.time_to_wait()).filter(|wait| !wait.is_zero());
            match held.map_or_else(|| self.limits.admit(worst), Admission::Wait) {
                Admission::Go => return Ok(true),
                Admission::Wait(wait) => tokio::time::sleep(wait.min(LONGEST_NAP)).await,
                Admission::CapReached => self.pause(CAP_REACHED).await?,
            }
        }
        Ok(false)
    }

    async fn pause(&self, reason: &str) -> Result<()> {
        self.stopping.store(true, Ordering::Relaxed);
        pause_because(self.engine, self.run.id, reason).await
    }
}
