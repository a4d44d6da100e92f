use futures::future::join_all;
use llm::{Ending, Message, Role, Settings};
use quiz::judge;

use super::stop_because;
use crate::db::{Row, sql};
use crate::grading::{NewGrade, Source, guidance};
use crate::time::{MINUTE, Millis};
use crate::{Engine, Result, providers, studies};

const AT_ONCE: i64 = 4;
/// A claim that lapses only costs a second call, of which the first to end is kept.
const CLAIM: Millis = 2 * MINUTE;
/// Room for a reasoning model, and an end to one that rambles.
const LONGEST_REPLY: u32 = 4000;

/// Makes the next few calls that are due, and counts them.
pub async fn judge_due(engine: &Engine) -> Result<usize> {
    let calls = claim(engine).await?;
    let outcomes = join_all(calls.iter().map(|call| judge(engine, call))).await;
    outcomes.into_iter().collect::<Result<()>>()?;
    Ok(calls.len())
}

async fn claim(engine: &Engine) -> Result<Vec<Row>> {
    let due = || {
        sql("SELECT judge_calls.id, answer_id, pile, text, content, name, route, model, form, seed, study_version_id
             FROM judge_calls JOIN judgings ON judgings.id = judging_id JOIN studies ON studies.id = judgings.study_id
             JOIN answers ON answers.id = answer_id JOIN items ON items.id = item_id JOIN attempts ON attempts.id = attempt_id
             WHERE due_at <= $1 ORDER BY due_at LIMIT $2")
        .bind(engine.now())
        .bind(AT_ONCE)
    };
    // An idle server should not take the write lock every second.
    if due().all(&engine.db).await?.is_empty() {
        return Ok(Vec::new());
    }
    let mut transaction = engine.db.begin().await?;
    transaction.lock("judging").await?;
    let calls = due().all(&mut transaction).await?;
    for call in &calls {
        let claim = sql("UPDATE judge_calls SET due_at = $1 WHERE id = $2");
        claim.bind(engine.now() + CLAIM).bind(call.get::<i64>("id")?).run(&mut transaction).await?;
    }
    transaction.commit().await?;
    Ok(calls)
}

async fn judge(engine: &Engine, call: &Row) -> Result<()> {
    let study = studies::find(engine, &call.get::<String>("name")?).await?;
    let Some(pile) = call.get::<Option<String>>("pile")? else {
        let withdrawn = sql("DELETE FROM judge_calls WHERE id = $1").bind(call.get::<i64>("id")?);
        return withdrawn.commit(&engine.db).await.map(drop);
    };
    let connection = match providers::connect(engine, &call.json("route")?).await {
        Ok(connection) => connection,
        Err(error) => return stop_because(engine, study.id, &error.to_string()).await,
    };
    let guidance = guidance(engine, &study, call).await?;
    let prompt = judge::prompt(&guidance.item, &guidance.rubric, &call.get::<String>("text")?);
    let messages = [
        Message { role: Role::System, content: prompt.instructions },
        Message { role: Role::User, content: prompt.quoted_answer },
    ];
    let settings = Settings {
        model: call.get("model")?,
        max_tokens: Some(LONGEST_REPLY),
        ..Settings::default()
    };
    let reply = connection.client.complete(&settings, &messages).await;
    let judgement = match &reply {
        Ok(reply) if reply.ending != Ending::Complete => {
            Err("The reply was cut short or refused.".to_owned())
        }
        Ok(reply) => {
            judge::read_reply(&reply.text, &guidance.rubric).map_err(|error| error.to_string())
        }
        Err(failure) => match connection.reason_to_pause(failure) {
            Some(reason) => return stop_because(engine, study.id, &reason).await,
            None => Err(failure.to_string()),
        },
    };

    let mut transaction = engine.db.begin().await?;
    let is_first = sql("UPDATE judge_calls SET due_at = NULL, reply = $1, problem = $2 WHERE id = $3 AND due_at IS NOT NULL")
        .bind(reply.as_ref().ok().map(|reply| reply.text.as_str()))
        .bind(judgement.as_ref().err().map(String::as_str))
        .bind(call.get::<i64>("id")?)
        .run(&mut transaction)
        .await?;
    if let (1, Ok(judgement)) = (is_first, judgement) {
        let grade = NewGrade {
            answer_id: call.get("answer_id")?,
            pile: &pile,
            source: Source::Judge,
            grader: &settings.model,
            act: None,
            rubric_id: guidance.rubric_id,
            score: guidance.rubric.score(&judgement.mark)?,
            axes: NewGrade::axes(&guidance.rubric, &judgement.mark),
            tags: &[],
            comment: &judgement.reason,
        };
        grade.insert(&mut transaction, engine.now()).await?;
    }
    transaction.commit().await
}
