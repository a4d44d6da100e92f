//! One model's conversation: each turn is stored before the next is asked.

use std::sync::atomic::{AtomicBool, Ordering};

use llm::{Ending, Failure, Message, Reply, Role};
use quiz::{Form, Item, SessionPlan};

use super::provider::Connection;
use super::{Run, pause_because};
use crate::attempts::store::{self, NewAttempt, Origin};
use crate::attempts::{AnswerState, Stage};
use crate::db::{json, sql};
use crate::grading::pile;
use crate::time::Millis;
use crate::{Engine, Result};

/// What the sessions of one run share.
pub struct Sessions<'a> {
    pub engine: &'a Engine,
    pub run: &'a Run,
    pub definition: &'a quiz::Study,
    pub plan: SessionPlan<'a>,
    pub connection: Connection,
    pub stopping: &'a AtomicBool,
}

struct Turn {
    attempt_id: i64,
    answer_id: i64,
    item_id: i64,
    has_checker: bool,
    is_last: bool,
    started_at: Millis,
}

impl Sessions<'_> {
    /// Begins the session, or takes it up at its first turn without an answer.
    pub async fn go_through(&self, index: u64) -> Result<()> {
        let (form, seed) = self.plan.session(index);
        let attempt_id = self.attempt(index, form, seed).await?;
        let rows = sql(
            "SELECT answers.id, item_id, state, text, content FROM answers JOIN items ON items.id = item_id
                        WHERE attempt_id = $1 ORDER BY position",
        )
        .bind(attempt_id)
        .all(&self.engine.db)
        .await?;

        let system_prompt = self.definition.system_prompt_for(&form.conditions)?;
        let mut messages =
            Vec::from_iter(system_prompt.map(|content| Message { role: Role::System, content }));
        for (position, row) in (1..).zip(&rows) {
            let item: Item = row.json("content")?;
            messages.push(Message { role: Role::User, content: item.text() });
            let content = if row.word::<AnswerState>("state")?.is_gradable() {
                row.get("text")?
            } else {
                let turn = Turn {
                    attempt_id,
                    answer_id: row.get("id")?,
                    item_id: row.get("item_id")?,
                    has_checker: item.checker.is_some(),
                    is_last: position == rows.len(),
                    started_at: self.engine.now(),
                };
                let Some(text) = self.ask(&turn, &messages).await? else { return Ok(()) };
                text
            };
            messages.push(Message { role: Role::Assistant, content });
        }
        Ok(())
    }

    async fn attempt(&self, index: u64, form: &Form, seed: u64) -> Result<i64> {
        let Self { engine, run, .. } = self;
        let begun = sql("SELECT id FROM attempts WHERE run_id = $1 AND session_index = $2")
            .bind(run.id)
            .bind(index as i64);
        if let Some(row) = begun.optional(&engine.db).await? {
            return row.get("id");
        }
        let items = self.definition.draw(form, seed)?;
        let attempt = NewAttempt {
            study_id: run.study_id,
            version_id: run.version_id,
            origin: Origin::Session { run_id: run.id, index },
            population: Some(&run.plan.population),
            seed,
        };
        let mut transaction = engine.db.begin().await?;
        let id = store::insert(&mut transaction, attempt, engine.now()).await?;
        store::hand_out(&mut transaction, run.study_id, id, form, &items).await?;
        transaction.commit().await?;
        Ok(id)
    }

    /// The stored answer, or `None` if the session must stop here.
    async fn ask(&self, turn: &Turn, messages: &[Message]) -> Result<Option<String>> {
        if self.stopping.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let outcome = self.connection.client.complete(&self.run.plan.settings, messages).await;
        if let Err(failure) = &outcome
            && let Some(reason) = self.connection.reason_to_pause(failure)
        {
            self.stopping.store(true, Ordering::Relaxed);
            pause_because(self.engine, self.run.id, &reason).await?;
            return Ok(None);
        }
        self.store(turn, &outcome).await
    }

    async fn store(
        &self,
        turn: &Turn,
        outcome: &std::result::Result<Reply, Failure>,
    ) -> Result<Option<String>> {
        let now = self.engine.now();
        let reply = outcome.as_ref().ok();
        let (state, text) = match outcome {
            Ok(Reply { ending: Ending::Complete, text, .. }) => {
                (AnswerState::Answered, text.as_str())
            }
            Ok(Reply { ending: Ending::Truncated, text, .. }) => {
                (AnswerState::Truncated, text.as_str())
            }
            Ok(Reply { ending: Ending::Refused, text, .. }) => {
                (AnswerState::Refused, text.as_str())
            }
            Err(_) => (AnswerState::Failed, ""),
        };
        let mut transaction = self.engine.db.begin().await?;
        // If a process that took the run over has answered this turn, its answer stands.
        let changed = sql(
            "UPDATE answers SET state = $1, text = $2, saved_at = $3, check_due_at = $5, pile = $6
             WHERE id = $4 AND state IN ('not_reached', 'failed')",
        )
        .bind(state)
        .bind(text)
        .bind(now)
        .bind(turn.answer_id)
        .bind((turn.has_checker && state.is_gradable()).then_some(now))
        .bind(state.is_gradable().then(|| pile::of(turn.item_id, text)).as_deref())
        .run(&mut transaction)
        .await?;
        if changed == 0 {
            return Ok(None);
        }
        sql("INSERT INTO samples (answer_id, settings, text, reasoning, finish_reason, returned_model,
                                  input_tokens, output_tokens, error, started_at, duration_ms)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)")
        .bind(turn.answer_id)
        .bind(json(&self.run.plan.settings)?)
        .bind(reply.map(|reply| reply.text.as_str()))
        .bind(reply.and_then(|reply| reply.reasoning.as_deref()))
        .bind(reply.and_then(|reply| reply.finish_reason.as_deref()))
        .bind(reply.and_then(|reply| reply.model.as_deref()))
        .bind(reply.and_then(|reply| reply.input_tokens))
        .bind(reply.and_then(|reply| reply.output_tokens))
        .bind(outcome.as_ref().err().map(|failure| failure.message.as_str()))
        .bind(turn.started_at)
        .bind(now - turn.started_at)
        .run(&mut transaction)
        .await?;
        let stage = match state {
            AnswerState::Failed => Stage::Failed,
            _ if turn.is_last => Stage::Finished,
            _ => Stage::Questions,
        };
        store::set_stage(&mut transaction, turn.attempt_id, stage, now).await?;
        transaction.commit().await?;
        Ok(state.is_gradable().then(|| text.to_owned()))
    }
}
