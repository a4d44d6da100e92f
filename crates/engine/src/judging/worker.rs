use std::time::Duration;

use futures::future::join_all;
use llm::{CallSettings, Ending, Message, Speaker};
use quiz::judge;
use serde::Deserialize;

use super::stop_because;
use crate::catalogue::{self, StoredRubric};
use crate::corrections::{self, AskedItem};
use crate::db::sql;
use crate::ledger::{self, NewGrade};
use crate::model::{AnswerId, GradeSource, JudgeCallId, JudgingId, Pile};
use crate::providers::{self, Route};
use crate::time::{MINUTE, Millis};
use crate::{Engine, Result, standing};

/// A claim that lapses only costs a second call, of which the first to end is kept.
const CLAIM: Millis = 2 * MINUTE;
const LOOK_FOR_A_STOP: Duration = Duration::from_millis(300);
/// Room for a reasoning model, and an end to one that rambles.
const LONGEST_REPLY: u32 = 4000;

#[derive(Deserialize)]
struct JudgeCall {
    id: JudgeCallId,
    judging_id: JudgingId,
    answer_id: AnswerId,
    revision: i64,
    /// Missing if its author has emptied it.
    pile: Option<Pile>,
    text: String,
    study: String,
    route: Route,
    model: String,
    asked: AskedItem,
}

/// Makes the next few calls that are due, and counts them.
pub async fn judge_due(engine: &Engine) -> Result<usize> {
    let calls = claim(engine).await?.into_iter().map(|call| judge(engine, call));
    Ok(join_all(calls).await.into_iter().collect::<Result<Vec<()>>>()?.len())
}

async fn claim(engine: &Engine) -> Result<Vec<JudgeCall>> {
    const DUE: &str = "
        SELECT judge_calls.id, judging_id, answer_id, revision, pile, text, name AS study, route, model,
            content, form, seed, pick, study_version_id
        FROM judge_calls JOIN judgings ON judgings.id = judging_id
            JOIN studies ON studies.id = judgings.study_id JOIN answers ON answers.id = answer_id
            JOIN items ON items.id = item_id JOIN attempts ON attempts.id = attempt_id
        WHERE due_at <= $1 ORDER BY due_at LIMIT 4";
    const CLAIM_ONE: &str = "UPDATE judge_calls SET due_at = $1 WHERE id = $2";
    // An idle server should not take the write lock every second.
    if !engine.db.has(sql!(DUE, engine.now())).await? {
        return Ok(Vec::new());
    }
    engine
        .db
        .write(async |transaction| {
            transaction.lock("judging");
            let calls: Vec<JudgeCall> = transaction.all(sql!(DUE, engine.now())).await?;
            for call in &calls {
                transaction.queue(sql!(CLAIM_ONE, engine.now() + CLAIM, call.id));
            }
            Ok(calls)
        })
        .await
}

async fn judge(engine: &Engine, call: JudgeCall) -> Result<()> {
    const DROP: &str = "DELETE FROM judge_calls WHERE id = $1";
    const MADE: &str = "
        UPDATE judge_calls SET due_at = NULL, reply = $1, problem = $2
        WHERE id = $3 AND judging_id = $4 AND due_at IS NOT NULL";
    const AGAIN_IF_EDITED: &str = "
        UPDATE judge_calls SET due_at = 0 WHERE id = $1 AND due_at IS NOT NULL
            AND EXISTS (SELECT 1 FROM study_versions WHERE study_id = $2 AND id > $3)";
    let study = catalogue::find(engine, &call.study).await?;
    let Some(pile) = &call.pile else {
        return engine.db.change(sql!(DROP, call.id)).await.map(drop);
    };
    let connection = match providers::connect(engine, &call.route).await {
        Ok(connection) => connection,
        Err(error) => {
            return stop_because(engine, study.id, Some(call.judging_id), &error.to_string()).await;
        }
    };
    let item = corrections::corrected(engine, &study, call.asked).await?.item;
    let rubric: StoredRubric =
        engine.db.one(catalogue::newest_rubric(study.id, &item.rubric)).await?;
    let prompt = judge::prompt(&item, &rubric.definition, &call.text);
    let messages = [
        Message { role: Speaker::System, content: prompt.instructions },
        Message { role: Speaker::User, content: prompt.quoted_answer },
    ];
    let settings =
        CallSettings { model: call.model, max_tokens: Some(LONGEST_REPLY), ..Default::default() };
    let reply = tokio::select! {
        reply = connection.client.complete(&settings, &messages) => reply,
        stopped = until_stopped(engine, call.id, call.judging_id) => return stopped,
    };
    let judgement = match &reply {
        Ok(reply) if reply.ending != Ending::Complete => {
            Err("The reply was cut short or refused.".to_owned())
        }
        Ok(reply) => {
            judge::read_reply(&reply.text, &rubric.definition).map_err(|error| error.to_string())
        }
        Err(failure) => match connection.reason_to_pause(failure) {
            Some(reason) => {
                return stop_because(engine, study.id, Some(call.judging_id), &reason).await;
            }
            None => Err(failure.to_string()),
        },
    };

    let text = reply.ok().map(|reply| reply.text);
    let made = sql!(MADE, text, judgement.as_ref().err(), call.id, call.judging_id);
    engine
        .db
        .write(async |transaction| {
            standing::lock(transaction, study.id);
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
                pile: Some(pile),
                comment: &judgement.reason,
                ..NewGrade::of(call.answer_id, GradeSource::Judge, &settings.model, rubric.id)
            };
            ledger::add(
                transaction,
                &[grade.marked(&rubric.definition, &judgement.mark)?],
                engine.now(),
            )?;
            standing::refresh(transaction, study.id, std::slice::from_ref(pile)).await
        })
        .await
}

/// A call that hangs must not hold up the next judge.
async fn until_stopped(engine: &Engine, call: JudgeCallId, judging: JudgingId) -> Result<()> {
    const WANTED: &str = "SELECT 1 FROM judge_calls WHERE id = $1 AND judging_id = $2";
    loop {
        tokio::time::sleep(LOOK_FOR_A_STOP).await;
        if let Ok(false) = engine.db.has(sql!(WANTED, call, judging)).await {
            return Ok(());
        }
    }
}
