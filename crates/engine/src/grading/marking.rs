//! What a grader does with an answer. Each act is harmless when repeated, so a save whose reply
//! was lost can be sent again.

use quiz::Mark;

use super::{Duty, NewGrade, Sheet, sheet};
use crate::access::Account;
use crate::attempts::ANSWER_LIMIT;
use crate::db::{Transaction, sql};
use crate::error::ensure;
use crate::{Engine, Error, Result};

/// A grade as it is given, with the versions of the text and the rubric that were read.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    pub mark: Mark,
    pub tags: Vec<String>,
    pub comment: String,
    pub revision: i64,
    pub rubric_version: i64,
}

pub async fn grade(
    engine: &Engine,
    account: &Account,
    study: &str,
    duty: Duty,
    blind_id: i64,
    verdict: &Verdict,
) -> Result<()> {
    let sheet = sheet(engine, account, study, duty, blind_id).await?;
    for (what, read, present) in [
        ("answer", verdict.revision, sheet.revision),
        ("rubric", verdict.rubric_version, sheet.rubric_version),
    ] {
        if read != present {
            return Err(Error::Conflict(format!(
                "The {what} changed while you had it open, so nothing was saved. Please grade it again."
            )));
        }
    }
    let tags = &sheet.study.definition.tags;
    ensure(
        verdict.tags.iter().all(|id| tags.iter().any(|tag| tag.id == *id)),
        "This study has no such tag.",
    )?;
    let verdict = Verdict { comment: checked_comment(&verdict.comment)?, ..verdict.clone() };
    let grade = NewGrade {
        answer_id: sheet.answer_id,
        pile: &sheet.pile,
        source: duty.source(),
        grader: &account.name,
        account_id: Some(account.id),
        rubric_id: sheet.rubric_id,
        score: sheet.rubric.score(&verdict.mark)?,
        axes: NewGrade::axes(&sheet.rubric, &verdict.mark),
        tags: &verdict.tags,
        comment: &verdict.comment,
    };
    let mut transaction = put_down(engine, account, &sheet).await?;
    // An adjudicator who repeats themselves may mean to overrule another.
    let is_overruled = sheet.history.last().is_some_and(|(last, _)| last.grader != account.name);
    if sheet.earlier.as_ref() != Some(&verdict) || is_overruled {
        grade.insert(&mut transaction, engine.now()).await?;
    }
    if duty == Duty::Adjudicate {
        close_flags(&mut transaction, account, &sheet).await?;
    }
    transaction.commit().await
}

/// Takes the answer out of the queue, for a researcher to adjudicate.
pub async fn flag(
    engine: &Engine,
    account: &Account,
    study: &str,
    blind_id: i64,
    comment: &str,
) -> Result<()> {
    let sheet = sheet(engine, account, study, Duty::Grade, blind_id).await?;
    let comment = checked_comment(comment)?;
    let mut transaction = put_down(engine, account, &sheet).await?;
    withdraw_flag(&mut transaction, account, &sheet).await?;
    sql("INSERT INTO flags (answer_id, pile, account_id, comment, created_at) VALUES ($1, $2, $3, $4, $5)")
        .bind(sheet.answer_id)
        .bind(&sheet.pile)
        .bind(account.id)
        .bind(comment)
        .bind(engine.now())
        .run(&mut transaction)
        .await?;
    transaction.commit().await
}

/// Sends a flagged answer back to the graders.
pub async fn dismiss(engine: &Engine, account: &Account, study: &str, blind_id: i64) -> Result<()> {
    let sheet = sheet(engine, account, study, Duty::Adjudicate, blind_id).await?;
    let mut transaction = put_down(engine, account, &sheet).await?;
    close_flags(&mut transaction, account, &sheet).await?;
    transaction.commit().await
}

/// Takes back all that this account did to the answer under this duty. The grades stay in its history.
pub async fn undo(
    engine: &Engine,
    account: &Account,
    study: &str,
    duty: Duty,
    blind_id: i64,
) -> Result<()> {
    let sheet = sheet(engine, account, study, duty, blind_id).await?;
    let mut transaction = engine.db.begin().await?;
    sql("UPDATE grades SET taken_back_at = $1
         WHERE pile = $2 AND source = $3 AND account_id + 0 = $4 AND rubric_id = $5 AND taken_back_at IS NULL")
    .bind(engine.now())
    .bind(&sheet.pile)
    .bind(duty.source())
    .bind(account.id)
    .bind(sheet.rubric_id)
    .run(&mut transaction)
    .await?;
    match duty {
        Duty::Grade => withdraw_flag(&mut transaction, account, &sheet).await?,
        Duty::Adjudicate => {
            let reopen =
                sql("UPDATE flags SET closed_by = NULL WHERE pile = $1 AND closed_by = $2");
            reopen.bind(&sheet.pile).bind(account.id).run(&mut transaction).await?;
        }
    }
    transaction.commit().await
}

fn checked_comment(comment: &str) -> Result<String> {
    if comment.len() > ANSWER_LIMIT {
        return Err(Error::TooLarge("A comment may be at most 64 KB. Please shorten it.".into()));
    }
    Ok(comment.replace("\r\n", "\n"))
}

/// Begins a transaction in which the account's lease on the answer ends.
async fn put_down(engine: &Engine, account: &Account, sheet: &Sheet) -> Result<Transaction> {
    let mut transaction = engine.db.begin().await?;
    transaction.lock(&format!("grading of study {}", sheet.study.id)).await?;
    sql("DELETE FROM grading_leases WHERE pile = $1 AND duty = $2 AND account_id = $3")
        .bind(&sheet.pile)
        .bind(sheet.duty)
        .bind(account.id)
        .run(&mut transaction)
        .await?;
    Ok(transaction)
}

async fn withdraw_flag(
    transaction: &mut Transaction,
    account: &Account,
    sheet: &Sheet,
) -> Result<()> {
    let delete = sql("DELETE FROM flags WHERE pile = $1 AND account_id = $2 AND closed_by IS NULL");
    delete.bind(&sheet.pile).bind(account.id).run(transaction).await.map(drop)
}

async fn close_flags(
    transaction: &mut Transaction,
    account: &Account,
    sheet: &Sheet,
) -> Result<()> {
    let close = sql("UPDATE flags SET closed_by = $1 WHERE pile = $2 AND closed_by IS NULL");
    close.bind(account.id).bind(&sheet.pile).run(transaction).await.map(drop)
}
