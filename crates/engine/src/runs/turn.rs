//! Stores one call's outcome: the answer, its sample, and what it used.

use llm::{Ending, Failure, Reply};

use super::voting::Ballot;
use super::{Run, Tokens};
use crate::attempts::{AnswerState, Stage, store};
use crate::db::{Query, Transaction, json, quick};
use crate::grading::pile;
use crate::time::Millis;
use crate::{Engine, Result};

const FOLDED: &str =
    "The model refused the system role, so the system prompt was put before the first question.";
const HISTORY_LOST: &str = "The provider counted no more input tokens for a later turn than for the one before, \
    so it may be dropping earlier turns. Check its context length.";

pub struct Turn {
    pub attempt_id: i64,
    pub answer_id: i64,
    pub item_id: i64,
    pub has_checker: bool,
    pub is_last: bool,
    pub started_at: Millis,
    pub used: Tokens,
    /// The input tokens that the provider counted for the turn before.
    pub earlier_input: Option<i64>,
}

pub type Outcome = std::result::Result<Reply, Failure>;

/// As yet without its vote.
pub fn ballot(outcome: &Outcome) -> Ballot {
    let state = match outcome.as_ref().map(|reply| reply.ending) {
        Ok(Ending::Complete) => AnswerState::Answered,
        Ok(Ending::Truncated) => AnswerState::Truncated,
        Ok(Ending::Refused) => AnswerState::Refused,
        Err(_) => AnswerState::Failed,
    };
    Ballot {
        state,
        text: outcome.as_ref().map(|reply| reply.text.clone()).unwrap_or_default(),
        vote: None,
    }
}

pub fn spend(run: &Run, used: Tokens) -> Query {
    quick("UPDATE runs SET input_tokens = input_tokens + $1, output_tokens = output_tokens + $2 WHERE id = $3")
        .bind(used.input as i64).bind(used.output as i64).bind(run.id)
}

impl Turn {
    /// Stores a call, and with it the answer if this call has settled that. False if a process that
    /// took the run over has answered this turn, whose answer then stands.
    pub async fn store(
        &self,
        engine: &Engine,
        run: &Run,
        outcome: &Outcome,
        own: &Ballot,
        answer: Option<&Ballot>,
    ) -> Result<bool> {
        let now = engine.now();
        let open = Ballot { state: AnswerState::NotReached, text: String::new(), vote: None };
        let Ballot { state, text, .. } = answer.unwrap_or(&open);
        let mut transaction = engine.db.begin().await?;
        let changed = quick(
            "UPDATE answers SET state = $1, text = $2, saved_at = $3, check_due_at = $5, pile = $6
             WHERE id = $4 AND state IN ('not_reached', 'failed')",
        )
        .bind(*state)
        .bind(text)
        .bind(now)
        .bind(self.answer_id)
        .bind((self.has_checker && state.is_gradable()).then_some(now))
        .bind(state.is_gradable().then(|| pile::of(self.item_id, text)).as_deref())
        .run(&mut transaction)
        .await?;
        if changed == 0 {
            return transaction.abandon().await.map(|()| false);
        }
        self.store_sample(&mut transaction, run, outcome, own, now).await?;
        let stage = match state {
            AnswerState::Failed => Stage::Failed,
            _ if self.is_last && answer.is_some() => Stage::Finished,
            _ => Stage::Questions,
        };
        store::set_stage(&mut transaction, self.attempt_id, stage, now).await?;
        spend(run, self.used).run(&mut transaction).await?;
        if let Ok(reply) = outcome {
            self.take_note(&mut transaction, run, reply).await?;
        }
        transaction.commit().await?;
        Ok(true)
    }

    /// For a question whose earlier one was wrong.
    pub async fn pass_over(&self, engine: &Engine) -> Result<()> {
        let mut transaction = engine.db.begin().await?;
        quick("UPDATE answers SET state = 'not_asked' WHERE id = $1 AND state IN ('not_reached', 'failed')").bind(self.answer_id).run(&mut transaction).await?;
        let stage = if self.is_last { Stage::Finished } else { Stage::Questions };
        store::set_stage(&mut transaction, self.attempt_id, stage, engine.now()).await?;
        transaction.commit().await
    }

    async fn store_sample(
        &self,
        transaction: &mut Transaction,
        run: &Run,
        outcome: &Outcome,
        own: &Ballot,
        now: Millis,
    ) -> Result<()> {
        let reply = outcome.as_ref().ok();
        let usage = reply.map(|reply| reply.usage).unwrap_or_default();
        let mut settings = serde_json::to_value(&run.plan.settings)?;
        if reply.is_some_and(|reply| reply.were_instructions_folded) {
            settings["system_prompt_in_first_turn"] = true.into();
        }
        quick("INSERT INTO samples (answer_id, settings, text, reasoning, finish_reason, returned_model,
                 input_tokens, output_tokens, cached_tokens, reasoning_tokens, error, started_at, duration_ms, state, vote)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)")
            .bind(self.answer_id)
            .bind(json(&settings)?)
            .bind(reply.map(|reply| reply.text.as_str()))
            .bind(reply.and_then(|reply| reply.reasoning.as_deref()))
            .bind(reply.and_then(|reply| reply.finish_reason.as_deref()))
            .bind(reply.and_then(|reply| reply.model.as_deref()))
            .bind(usage.input).bind(usage.output).bind(usage.cached).bind(usage.reasoning)
            .bind(outcome.as_ref().err().map(|failure| failure.message.as_str()))
            .bind(self.started_at)
            .bind(now - self.started_at).bind(own.state).bind(own.vote.as_deref())
            .run(transaction).await.map(drop)
    }

    async fn take_note(
        &self,
        transaction: &mut Transaction,
        run: &Run,
        reply: &Reply,
    ) -> Result<()> {
        let has_shrunk =
            reply.usage.input.zip(self.earlier_input).is_some_and(|(now, before)| now <= before);
        let notice =
            has_shrunk.then_some(HISTORY_LOST).or(reply.were_instructions_folded.then_some(FOLDED));
        let is_estimated = reply.usage.input.and(reply.usage.output).is_none();
        // All of a run's sessions wait for its row, so it is held no longer than it must be.
        if !is_estimated && notice.is_none() {
            return Ok(());
        }
        quick("UPDATE runs SET estimated_calls = estimated_calls + $1, notice = COALESCE(notice, $2) WHERE id = $3")
            .bind(i64::from(is_estimated))
            .bind(notice)
            .bind(run.id)
            .run(transaction).await.map(drop)
    }
}
