use futures::future::join_all;
use llm::{CallSettings, Ending, Message, Speaker};
use quiz::judge;
use serde::Deserialize;

use super::stop_because;
use crate::catalogue::{self, StoredRubric};
use crate::db::sql;
use crate::ledger::{self, NewGrade};
use crate::model::{AnswerId, AskedItem, GradeSource, JudgeCallId, Pile};
use crate::providers::{self, Route};
use crate::time::{MINUTE, Millis};
use crate::{Engine, Result, standing};

/// A claim that lapses only costs a second call, of which the first to end is kept.
const CLAIM: Millis = 2 * MINUTE;
/// Room for a reasoning model, and an end to one that rambles.
const LONGEST_REPLY: u32 = 4000;

#[derive(Deserialize)]
struct JudgeCall {
    id: JudgeCallId,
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
        SELECT judge_calls.id, answer_id, revision, pile, text, name AS study, route, model,
            content, form, seed, study_version_id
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
        WHERE id = $3 AND due_at IS NOT NULL";
    let study = catalogue::find(engine, &call.study).await?;
    let Some(pile) = &call.pile else {
        return engine.db.change(sql!(DROP, call.id)).await.map(drop);
    };
    let connection = match providers::connect(engine, &call.route).await {
        Ok(connection) => connection,
        Err(error) => return stop_because(engine, study.id, &error.to_string()).await,
    };
    let item = study.corrected(call.asked);
    let rubric: StoredRubric =
        engine.db.one(catalogue::newest_rubric(study.id, &item.rubric)).await?;
    let prompt = judge::prompt(&item, &rubric.definition, &call.text);
    let messages = [
        Message { role: Speaker::System, content: prompt.instructions },
        Message { role: Speaker::User, content: prompt.quoted_answer },
    ];
    let settings =
        CallSettings { model: call.model, max_tokens: Some(LONGEST_REPLY), ..Default::default() };
    let reply = connection.client.complete(&settings, &messages).await;
    let judgement = match &reply {
        Ok(reply) if reply.ending != Ending::Complete => {
            Err("The reply was cut short or refused.".to_owned())
        }
        Ok(reply) => {
            judge::read_reply(&reply.text, &rubric.definition).map_err(|error| error.to_string())
        }
        Err(failure) => match connection.reason_to_pause(failure) {
            Some(reason) => return stop_because(engine, study.id, &reason).await,
            None => Err(failure.to_string()),
        },
    };

    let made = sql!(MADE, reply.ok().map(|reply| reply.text), judgement.as_ref().err(), call.id);
    engine
        .db
        .write(async |transaction| {
            standing::lock(transaction, study.id);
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
