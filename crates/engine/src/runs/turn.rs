//! Stores one call's outcome: the answer, its sample, and what it used.

use llm::{Ending, Failure, Reply};

use super::voting::Ballot;
use super::{Run, Tokens};
use crate::attempts::store;
use crate::db::{Statement, json, sql};
use crate::model::{AnswerId, AnswerState, AttemptId, ItemId, Pile, Stage};
use crate::time::Millis;
use crate::{Engine, Result, Word};

const FOLDED: &str =
    "The model refused the system role, so the system prompt was put before the first question.";
const HISTORY_LOST: &str = "The provider counted no more input tokens for a later turn than for the one before, \
    so it may be dropping earlier turns. Check its context length.";

pub struct OpenTurn {
    pub attempt_id: AttemptId,
    pub answer_id: AnswerId,
    pub item_id: ItemId,
    pub has_checker: bool,
    pub is_last: bool,
    pub started_at: Millis,
    pub used: Tokens,
    /// The input tokens that the provider counted for the turn before.
    pub earlier_input: Option<i64>,
}

pub type CallOutcome = std::result::Result<Reply, Failure>;

/// As yet without its vote.
pub fn ballot(outcome: &CallOutcome) -> Ballot {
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

pub fn spend(run: &Run, used: Tokens) -> Statement {
    const SPEND: &str = "UPDATE runs SET input_tokens = input_tokens + $1, output_tokens = \
        output_tokens + $2 WHERE id = $3";
    sql!(SPEND, used.input, used.output, run.id)
}

impl OpenTurn {
    /// Stores a call, and with it the answer if this call has settled that. False if a process that
    /// took the run over has answered this turn, whose answer then stands.
    pub async fn store(
        &self,
        engine: &Engine,
        run: &Run,
        outcome: &CallOutcome,
        own: &Ballot,
        answer: Option<&Ballot>,
    ) -> Result<bool> {
        const ANSWER: &str = "
            UPDATE answers SET state = $1, text = $2, saved_at = $3, check_due_at = $4, pile = $5
            WHERE id = $6 AND state IN ('not_reached', 'failed')";
        let now = engine.now();
        let (state, text) =
            answer.map_or((AnswerState::NotReached, ""), |given| (given.state, &given.text));
        let due = (self.has_checker && state.is_gradable()).then_some(now);
        let pile = state.is_gradable().then(|| Pile::of(self.item_id, text));
        let stage = match state {
            AnswerState::Failed => Stage::Failed,
            _ if self.is_last && answer.is_some() => Stage::Finished,
            _ => Stage::Questions,
        };
        engine
            .db
            .write(async |transaction| {
                if transaction
                    .change(sql!(ANSWER, state.word(), text, now, due, pile, self.answer_id))
                    .await?
                    == 0
                {
                    return Ok(false);
                }
                transaction.queue(self.sample(run, outcome, own, now)?);
                transaction.queue(store::set_stage(self.attempt_id, stage, now));
                transaction.queue(spend(run, self.used));
                if let Some(note) = outcome.as_ref().ok().and_then(|reply| self.note(run, reply)) {
                    transaction.queue(note);
                }
                Ok(true)
            })
            .await
    }

    /// For a question whose earlier one was wrong.
    pub async fn pass_over(&self, engine: &Engine) -> Result<()> {
        const PASS: &str = "UPDATE answers SET state = 'not_asked' WHERE id = $1 AND state IN \
            ('not_reached', 'failed')";
        let stage = if self.is_last { Stage::Finished } else { Stage::Questions };
        engine
            .db
            .write(async |transaction| {
                transaction.queue(sql!(PASS, self.answer_id));
                transaction.queue(store::set_stage(self.attempt_id, stage, engine.now()));
                Ok(())
            })
            .await
    }

    fn sample(
        &self,
        run: &Run,
        outcome: &CallOutcome,
        own: &Ballot,
        now: Millis,
    ) -> Result<Statement> {
        const SAMPLE: &str = "
            INSERT INTO samples (answer_id, settings, state, vote, text, reasoning, finish_reason,
                returned_model, input_tokens, output_tokens, cached_tokens, reasoning_tokens, error,
                started_at, duration_ms)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)";
        let reply = outcome.as_ref().ok();
        let usage = reply.map(|reply| reply.usage).unwrap_or_default();
        let mut settings = serde_json::to_value(&run.plan.settings)?;
        if reply.is_some_and(|reply| reply.were_instructions_folded) {
            settings["system_prompt_in_first_turn"] = true.into();
        }
        Ok(sql!(
            SAMPLE,
            self.answer_id,
            json(&settings)?,
            own.state.word(),
            own.vote,
            reply.map(|reply| &reply.text),
            reply.map(|reply| &reply.reasoning),
            reply.map(|reply| &reply.finish_reason),
            reply.map(|reply| &reply.model),
            usage.input,
            usage.output,
            usage.cached,
            usage.reasoning,
            outcome.as_ref().err().map(|failure| &failure.message),
            self.started_at,
            now - self.started_at
        ))
    }

    /// All of a run's sessions wait for its row, so it is written only if there is news.
    fn note(&self, run: &Run, reply: &Reply) -> Option<Statement> {
        const NOTE: &str = "UPDATE runs SET estimated_calls = estimated_calls + $1, notice = \
            COALESCE(notice, $2) WHERE id = $3";
        let has_shrunk =
            reply.usage.input.zip(self.earlier_input).is_some_and(|(now, before)| now <= before);
        let notice =
            has_shrunk.then_some(HISTORY_LOST).or(reply.were_instructions_folded.then_some(FOLDED));
        let is_estimated = reply.usage.input.and(reply.usage.output).is_none();
        (is_estimated || notice.is_some())
            .then(|| sql!(NOTE, i64::from(is_estimated), notice, run.id))
    }
}
