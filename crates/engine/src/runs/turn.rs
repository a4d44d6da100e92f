//! Stores one call's outcome: the answer, its sample, and what it used.

use llm::{Ending, Reply};

use super::history::Memory;
use super::voting::Ballot;
use super::{Run, notices};
use crate::attempts::store;
use crate::calling::EndedCall;
use crate::db::{Statement, json, sql};
use crate::model::{AnswerId, AnswerState, AttemptId, ItemId, Pile, Stage};
use crate::time::Millis;
use crate::{Engine, Result, Word};

const TURNS_DROPPED: &str = "The provider counted too few input tokens for the whole conversation, so it has \
    dropped earlier turns. Give it a longer context: for Ollama, raise OLLAMA_CONTEXT_LENGTH.";

pub struct OpenTurn {
    pub attempt_id: AttemptId,
    pub answer_id: AnswerId,
    pub item_id: ItemId,
    pub has_checker: bool,
    pub is_scored: bool,
    pub is_last: bool,
}

pub struct TurnCall {
    ended: EndedCall,
    memory: Memory,
    pub ballot: Ballot,
}

impl TurnCall {
    /// As yet without its vote.
    pub fn of(ended: EndedCall, memory: Memory) -> Self {
        let reply = ended.outcome.as_ref().ok().filter(|_| memory != Memory::Lost);
        let state = match reply.map(|reply| reply.ending) {
            Some(Ending::Complete) => AnswerState::Answered,
            Some(Ending::Refused) => AnswerState::Refused,
            Some(_) => AnswerState::Truncated,
            None => AnswerState::Failed,
        };
        let text = reply.map(|reply| reply.text.clone()).unwrap_or_default();
        Self { ballot: Ballot { state, text, vote: None }, ended, memory }
    }

    pub fn input_tokens(&self) -> Option<i64> {
        self.reply()?.usage.input
    }

    fn reply(&self) -> Option<&Reply> {
        self.ended.outcome.as_ref().ok()
    }

    fn error(&self) -> Option<&str> {
        let failure = self.ended.outcome.as_ref().err().map(|failure| failure.message.as_str());
        failure.or((self.memory == Memory::Lost).then_some(TURNS_DROPPED))
    }
}

impl OpenTurn {
    /// Stores a call, and with it the answer if this call has settled that. False if a process that
    /// took the run over has answered this turn, whose answer then stands.
    pub async fn store(
        &self,
        engine: &Engine,
        run: &Run,
        mut call: TurnCall,
        answer: Option<&Ballot>,
    ) -> Result<bool> {
        const ANSWER: &str = "
            UPDATE answers SET state = $1, text = $2, saved_at = $3, check_due_at = $4, pile = $5
            WHERE id = $6 AND state IN ('not_reached', 'failed')";
        let now = engine.now();
        let (state, text) =
            answer.map_or((AnswerState::NotReached, ""), |given| (given.state, &given.text));
        let due = (self.has_checker && state.is_gradable()).then_some(now);
        let pile = (state.is_gradable() && self.is_scored).then(|| Pile::of(self.item_id, text));
        let stage = match state {
            AnswerState::Failed => Stage::Failed,
            _ if self.is_last && answer.is_some() => Stage::Finished,
            _ => Stage::Questions,
        };
        engine
            .db
            .write(async |transaction| {
                let answering = sql!(ANSWER, state.word(), text, now, due, pile, self.answer_id);
                let is_first = transaction.change(answering).await? > 0;
                if is_first {
                    transaction.queue(self.sample(run, &call, now)?);
                    transaction.queue(store::set_stage(self.attempt_id, stage, now));
                }
                call.ended.bill.queue_in(transaction);
                let said =
                    call.reply().map(|reply| notices::of(&run.plan.settings, reply, &call.memory));
                for notice in said.unwrap_or_default() {
                    transaction.queue(notices::add(run.id, &notice));
                }
                Ok(is_first)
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

    fn sample(&self, run: &Run, call: &TurnCall, now: Millis) -> Result<Statement> {
        const SAMPLE: &str = "
            INSERT INTO samples (answer_id, settings, state, vote, text, reasoning, finish_reason,
                returned_model, input_tokens, output_tokens, cached_tokens, reasoning_tokens, error,
                started_at, duration_ms)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)";
        let (reply, own) = (call.reply(), &call.ballot);
        let usage = reply.map(|reply| reply.usage).unwrap_or_default();
        let mut settings =
            serde_json::to_value(reply.map_or(&run.plan.settings, |reply| &reply.sent))?;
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
            call.error(),
            call.ended.started_at,
            now - call.ended.started_at
        ))
    }
}
