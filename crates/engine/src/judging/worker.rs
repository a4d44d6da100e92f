//! Claims one of a judge's calls, makes it, and stores the grade.

use std::time::Duration;

use llm::{Ending, Failure, Message, Reply, Speaker};
use quiz::{Rubric, judge};
use serde::Deserialize;

use super::stop_because;
use crate::calling::{Called, Dispatcher, EndedCall};
use crate::catalogue::{self, StoredRubric};
use crate::corrections::{self, AskedItem};
use crate::db::sql;
use crate::ledger::{self, NewGrade};
use crate::model::{AnswerId, GradeSource, JudgeCallId, JudgingId, Pile, Study};
use crate::time::{Millis, SECOND};
use crate::{Engine, Result, standing};

/// A claim that lapses only costs a second call, of which the first to end is kept.
const CLAIM: Millis = 30 * SECOND;
const LOOK_FOR_A_STOP: Duration = Duration::from_millis(300);

pub struct Judge<'a> {
    pub engine: &'a Engine,
    pub judging: JudgingId,
    pub model: &'a str,
    pub dispatcher: &'a Dispatcher,
}

#[derive(Deserialize)]
struct JudgeCall {
    id: JudgeCallId,
    answer_id: AnswerId,
    revision: i64,
    /// Missing if its author has emptied it.
    pile: Option<Pile>,
    text: String,
    study: String,
}

impl Judge<'_> {
    /// One call after another, until none is due.
    pub async fn work(&self) -> Result<()> {
        while !self.dispatcher.is_stopping()
            && let Some((call, asked)) = self.claim().await?
        {
            self.make(call, asked).await?;
        }
        Ok(())
    }

    async fn claim(&self) -> Result<Option<(JudgeCall, AskedItem)>> {
        const DUE: &str = "
            SELECT judge_calls.id, answer_id, revision, CASE WHEN drawings = '' THEN pile END AS pile, text, name AS study,
                content, form, seed, pick, study_version_id
            FROM judge_calls JOIN answers ON answers.id = answer_id JOIN studies ON studies.id = answers.study_id
                JOIN items ON items.id = item_id JOIN attempts ON attempts.id = attempt_id
            WHERE judging_id = $1 AND due_at <= $2 ORDER BY due_at LIMIT 1";
        const CLAIM_ONE: &str = "UPDATE judge_calls SET due_at = $1 WHERE id = $2";
        let now = self.engine.now();
        let claiming = self.engine.db.write(async |transaction| {
            transaction.lock("judging");
            let found: Option<(JudgeCall, _)> =
                transaction.optional(sql!(DUE, self.judging, now)).await?;
            if let Some((call, _)) = &found {
                transaction.queue(sql!(CLAIM_ONE, now + CLAIM, call.id));
            }
            Ok(found)
        });
        claiming.await
    }

    async fn make(&self, call: JudgeCall, asked: AskedItem) -> Result<()> {
        const DROP: &str = "DELETE FROM judge_calls WHERE id = $1";
        const GIVE_BACK: &str =
            "UPDATE judge_calls SET due_at = 0 WHERE id = $1 AND due_at IS NOT NULL";
        let Self { engine, judging, dispatcher, .. } = *self;
        // It has been emptied since, or has got a drawing, which a judge does not see.
        if call.pile.is_none() {
            return engine.db.change(sql!(DROP, call.id)).await.map(drop);
        }
        let study = catalogue::find(engine, &call.study).await?;
        let item = corrections::corrected(engine, &study, asked).await?.item;
        let rubric: StoredRubric =
            engine.db.one(catalogue::newest_rubric(study.id, &item.rubric)).await?;
        let prompt = judge::prompt(&item, &rubric.definition, &call.text);
        let messages = [
            Message::new(Speaker::System, prompt.instructions),
            Message::new(Speaker::User, prompt.quoted_answer),
        ];
        let called = tokio::select! {
            called = dispatcher.call(&messages) => called?,
            unwanted = self.keep_claim(call.id) => return unwanted,
        };
        match called {
            Called::Ended(ended) => self.store(&study, &rubric, &call, *ended).await,
            Called::Stopped => engine.db.change(sql!(GIVE_BACK, call.id)).await.map(drop),
            Called::Halted(reason) => {
                dispatcher.stop();
                stop_because(engine, study.id, Some(judging), &reason).await
            }
        }
    }

    /// Returns once the call is no longer wanted, so that one that hangs ends with its judge.
    async fn keep_claim(&self, call: JudgeCallId) -> Result<()> {
        const WANTED: &str = "SELECT due_at FROM judge_calls WHERE id = $1 AND judging_id = $2 AND due_at IS NOT NULL";
        const RENEW: &str =
            "UPDATE judge_calls SET due_at = $1 WHERE id = $2 AND due_at IS NOT NULL";
        let Self { engine, judging, .. } = *self;
        loop {
            tokio::time::sleep(LOOK_FOR_A_STOP).await;
            match engine.db.optional::<Millis>(sql!(WANTED, call, judging)).await? {
                None => return Ok(()),
                Some(until) if until < engine.now() + CLAIM / 2 => {
                    engine.db.change(sql!(RENEW, engine.now() + CLAIM, call)).await?;
                }
                Some(_) => {}
            }
        }
    }

    async fn store(
        &self,
        study: &Study,
        rubric: &StoredRubric,
        call: &JudgeCall,
        mut ended: EndedCall,
    ) -> Result<()> {
        const MADE: &str = "
            UPDATE judge_calls SET due_at = NULL, reply = $1, problem = $2
            WHERE id = $3 AND judging_id = $4 AND due_at IS NOT NULL";
        const AGAIN_IF_EDITED: &str = "
            UPDATE judge_calls SET due_at = 0 WHERE id = $1 AND due_at IS NOT NULL
                AND EXISTS (SELECT 1 FROM study_versions WHERE study_id = $2 AND id > $3)";
        let judgement = read(&ended.outcome, &rubric.definition);
        let text = ended.outcome.ok().map(|reply| reply.text);
        let made = sql!(MADE, text, judgement.as_ref().err(), call.id, self.judging);
        let storing = self.engine.db.write(async |transaction| {
            standing::lock(transaction, study.id);
            ended.bill.queue_in(transaction);
            if transaction
                .change(sql!(AGAIN_IF_EDITED, call.id, study.id, study.version_id))
                .await?
                > 0
            {
                return Ok(());
            }
            let (1, Ok(judgement)) = (transaction.change(made).await?, judgement) else {
                return Ok(());
            };
            let grade = NewGrade {
                revision: call.revision,
                pile: call.pile.as_ref(),
                comment: &judgement.reason,
                ..NewGrade::of(call.answer_id, GradeSource::Judge, self.model, rubric.id)
            };
            let grade = grade.marked(&rubric.definition, &judgement.mark)?;
            ledger::add(transaction, &[grade], self.engine.now())?;
            standing::refresh(transaction, study.id, call.pile.as_slice()).await.map(drop)
        });
        storing.await
    }
}

fn read(
    outcome: &std::result::Result<Reply, Failure>,
    rubric: &Rubric,
) -> std::result::Result<judge::Judgement, String> {
    let reply = outcome.as_ref().map_err(Failure::to_string)?;
    match reply.ending {
        Ending::Unclear => Err("The provider did not say that the reply was whole.".to_owned()),
        Ending::Complete => {
            judge::read_reply(&reply.text, rubric).map_err(|error| error.to_string())
        }
        Ending::Refused => Err("The judge refused.".to_owned()),
        _ => Err("The reply was cut short. Give the judge a higher token limit.".to_owned()),
    }
}
