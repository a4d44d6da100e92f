//! One model's conversation: each turn is stored before the next is asked.

use std::sync::Arc;

use llm::{Message, Speaker};
use quiz::{Definition, Item, SessionPlan};
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::Run;
use super::history::{self, InputCount, Memory};
use super::steering::pause_because;
use super::turn::{OpenTurn, TurnCall};
use super::voting::{self, Ballot};
use crate::attempts::store::{self, NewAttempt, Taker};
use crate::attempts::{Script, dealing};
use crate::calling::{Called, Dispatcher};
use crate::db::{Statement, sql};
use crate::model::{AnswerId, AnswerState, AttemptId, ItemId};
use crate::{Engine, Lane, Result};

/// What the sessions of one run share.
pub struct Sessions<'a> {
    pub engine: &'a Engine,
    pub run: &'a Run,
    pub definition: &'a Arc<Definition>,
    pub plan: SessionPlan<'a>,
    pub dispatcher: &'a Dispatcher,
    /// Few begin at once, so that drawing their items does not hold up the calls of the others.
    pub beginning: Semaphore,
}

#[derive(Deserialize)]
struct StoredTurn {
    id: AnswerId,
    item_id: ItemId,
    state: AnswerState,
    text: String,
    input_tokens: Option<i64>,
}

impl Sessions<'_> {
    /// Begins the session, or takes it up at its first turn without an answer.
    pub async fn go_through(&self, index: u64, begun: Option<AttemptId>) -> Result<()> {
        let (attempt_id, script, rows) = match begun {
            Some(id) => (
                id,
                Script::of_attempt(self.engine, id).await?,
                self.engine.db.all(turns(id)).await?,
            ),
            None => self.begin(index).await?,
        };
        let (mut messages, mut counted) = (Vec::new(), None);
        for line in script.opening() {
            messages.push(line.message(self.engine).await?);
        }
        let mut given = Vec::<(&Item, Option<Ballot>)>::new();
        for (StoredTurn { id: answer_id, item_id, state, text, mut input_tokens }, item) in
            rows.into_iter().zip(&script.items)
        {
            let turn = OpenTurn {
                attempt_id,
                answer_id,
                item_id,
                has_checker: item.checker.is_some(),
                is_scored: item.is_scored(),
                is_last: given.len() + 1 == script.items.len(),
            };
            if !state.is_gradable()
                && (state == AnswerState::NotAsked || self.is_ruled_out(item, &given).await?)
            {
                turn.pass_over(self.engine).await?;
                given.push((item, None));
                continue;
            }
            messages.push(script.asking(item).message(self.engine).await?);
            let answer = match state.is_gradable() {
                true => Some(Ballot { state, text, vote: None }),
                false => self.ask(&turn, item, &messages, counted, &mut input_tokens).await?,
            };
            let Some(answer) = answer else { return Ok(()) };
            counted = input_tokens.map(|tokens| InputCount { tokens, messages: messages.len() });
            messages.push(Message::new(Speaker::Assistant, answer.text.clone()));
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
        let verdict = Lane::Checks
            .run(move || earlier.check(&text, &rubric, &*sandbox).ok())
            .await
            .ok()
            .flatten();
        Ok(state == AnswerState::Answered
            && verdict.is_some_and(|verdict| verdict.is_certain && verdict.score < Some(best)))
    }

    /// Calls until the turn has all of its samples. `None` if the session must stop here.
    async fn ask(
        &self,
        turn: &OpenTurn,
        item: &Item,
        messages: &[Message],
        earlier: Option<InputCount>,
        input: &mut Option<i64>,
    ) -> Result<Option<Ballot>> {
        let wanted = if item.is_scored() { self.run.plan.samples as usize } else { 1 };
        let mut ballots = if wanted > 1 {
            voting::cast_so_far(self.engine, turn.answer_id).await?
        } else {
            Vec::new()
        };
        loop {
            let Some(mut call) = self.call(messages, earlier).await? else { return Ok(None) };
            *input = call.input_tokens();
            if wanted > 1 && call.ballot.state == AnswerState::Answered {
                let (item, text, sandbox) =
                    (item.clone(), call.ballot.text.clone(), self.engine.sandbox.clone());
                call.ballot.vote = Lane::Checks
                    .run(move || item.stated_value(&text, &*sandbox))
                    .await
                    .ok()
                    .flatten();
            }
            let has_failed = call.ballot.state == AnswerState::Failed;
            ballots.push(call.ballot.clone());
            let answer = match has_failed {
                true => ballots.last(),
                false => voting::winner(&ballots).filter(|_| ballots.len() >= wanted),
            };
            if !turn.store(self.engine, self.run, call, answer).await? || has_failed {
                return Ok(None);
            }
            if answer.is_some() {
                return Ok(answer.cloned());
            }
        }
    }

    /// `None` if the run is stopping, which leaves the turn to be asked again.
    async fn call(
        &self,
        messages: &[Message],
        earlier: Option<InputCount>,
    ) -> Result<Option<TurnCall>> {
        let ended = match self.dispatcher.call(messages).await? {
            Called::Ended(ended) => ended,
            Called::Stopped => return Ok(None),
            Called::Halted(reason) => {
                // In this order, or the driver would take the stop for one that has been resumed from.
                pause_because(self.engine, self.run.id, &reason).await?;
                self.dispatcher.stop();
                return Ok(None);
            }
        };
        let counted = ended.outcome.as_ref().ok().and_then(|reply| reply.usage.input);
        let memory = match counted.filter(|count| *count > 0 && self.dispatcher.may_drop_turns()) {
            Some(counted) => history::memory(messages, counted, earlier),
            None => Memory::Whole,
        };
        Ok(Some(TurnCall::of(*ended, memory)))
    }

    async fn begin(&self, index: u64) -> Result<(AttemptId, Script, Vec<StoredTurn>)> {
        let Self { engine, run, definition, .. } = self;
        let _turn = self.beginning.acquire().await;
        let (form, ticket) = self.plan.session(index);
        let drawn = dealing::draw(engine, run.study_id, definition, &form.id, ticket).await?;
        let attempt = NewAttempt {
            study: run.study_id,
            version: run.study_version_id,
            taker: Taker::Session { run: run.id, index },
            population: Some(&run.plan.population),
            ticket,
            consent: None,
        };
        let beginning = engine.db.write(async |transaction| {
            let id = attempt.insert(transaction, engine.now()).await?;
            transaction.queue(store::set_form(id, form)?);
            store::hand_out(transaction, run.study_id, id, &drawn)?;
            Ok((id, transaction.all(turns(id)).await?))
        });
        let (id, rows) = beginning.await?;
        let mut script = Script::of(definition, form, drawn)?;
        script.has_pictures |= run.plan.pictures;
        Ok((id, script, rows))
    }
}

fn turns(attempt: AttemptId) -> Statement {
    const TURNS: &str = "
        SELECT id, item_id, state, text, (SELECT MAX(input_tokens) FROM samples
            WHERE answer_id = answers.id AND samples.state <> 'failed') AS input_tokens
        FROM answers WHERE attempt_id = $1 ORDER BY position";
    sql!(TURNS, attempt)
}
