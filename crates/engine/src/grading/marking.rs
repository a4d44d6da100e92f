//! What a grader does with an answer.

use quiz::Mark;

use super::{Duty, NewGrade, Sheet, sheet};
use crate::access::Account;
use crate::attempts::ANSWER_LIMIT;
use crate::db::{Transaction, sql};
use crate::error::ensure;
use crate::{Engine, Error, Result};

/// One press of a key. It is harmless when repeated, so a save whose reply was lost can be sent again.
#[derive(Clone, Copy)]
pub struct Act<'a> {
    pub account: &'a Account,
    pub study: &'a str,
    pub duty: Duty,
    pub blind_id: i64,
    /// Tells it from the account's other acts on this answer.
    pub stamp: &'a str,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    pub mark: Mark,
    pub tags: Vec<String>,
    pub comment: String,
}

/// What a sheet showed. A grade counts only for what was read.
#[derive(Debug, Clone, PartialEq)]
pub struct Shown {
    /// Of the text. A count of its revisions would give a person away.
    pub fingerprint: String,
    pub rubric_version: i64,
    pub has_earlier_grade: bool,
}

pub async fn grade(engine: &Engine, act: Act<'_>, shown: &Shown, verdict: &Verdict) -> Result<()> {
    let sheet = act.sheet(engine).await?;
    let verdict = Verdict { comment: checked_comment(&verdict.comment)?, ..verdict.clone() };
    let mut transaction = act.put_down(engine, &sheet).await?;
    let repeated = sql("SELECT 1 FROM grades WHERE pile = $1 AND stamp = $2")
        .bind(&sheet.pile)
        .bind(act.stamp);
    if repeated.optional(&mut transaction).await?.is_some() {
        return transaction.commit().await;
    }
    let is_unchanged = sheet.earlier.as_ref() == Some(&verdict);
    for (is_stale, cause) in [
        (shown.fingerprint != sheet.shown.fingerprint, "The answer changed while you had it open"),
        (
            shown.rubric_version != sheet.shown.rubric_version,
            "The rubric changed while you had it open",
        ),
        (
            sheet.earlier.is_some() && !shown.has_earlier_grade && !is_unchanged,
            "You gave this answer a different grade in another tab",
        ),
    ] {
        if is_stale {
            return Err(Error::Conflict(format!(
                "{cause}, so nothing was saved. Please look at it again."
            )));
        }
    }
    let tags = &sheet.study.definition.tags;
    ensure(
        verdict.tags.iter().all(|id| tags.iter().any(|tag| tag.id == *id)),
        "This study has no such tag.",
    )?;
    let grade = NewGrade {
        answer_id: sheet.answer_id,
        pile: &sheet.pile,
        source: act.duty.source(),
        grader: &act.account.name,
        act: Some(act),
        rubric_id: sheet.rubric_id,
        score: sheet.rubric.score(&verdict.mark)?,
        axes: NewGrade::axes(&sheet.rubric, &verdict.mark),
        tags: &verdict.tags,
        comment: &verdict.comment,
    };
    // An adjudicator who repeats themselves may mean to overrule another.
    let is_overruled =
        sheet.history.last().is_some_and(|(last, _)| *last.grader != act.account.name);
    if !is_unchanged || is_overruled {
        grade.insert(&mut transaction, engine.now()).await?;
    }
    if act.duty == Duty::Adjudicate {
        act.close_flags(&mut transaction, &sheet, "").await?;
    }
    transaction.commit().await
}

/// Takes the answer out of the queue, for a researcher to adjudicate.
pub async fn flag(engine: &Engine, act: Act<'_>, comment: &str) -> Result<()> {
    let (sheet, comment) = (act.sheet(engine).await?, checked_comment(comment)?);
    let mut transaction = act.put_down(engine, &sheet).await?;
    sql("INSERT INTO flags (answer_id, pile, account_id, comment, stamp, created_at) SELECT $1, $2, $3, $4, $5, $6
         WHERE NOT EXISTS (SELECT 1 FROM flags WHERE pile = $2 AND account_id = $3 AND (stamp = $5 OR comment = $4 AND closed_by IS NULL))")
    .bind(sheet.answer_id)
    .bind(&sheet.pile)
    .bind(act.account.id)
    .bind(comment)
    .bind(act.stamp)
    .bind(engine.now())
    .run(&mut transaction)
    .await?;
    transaction.commit().await
}

/// Sends a flagged answer back to the graders. Whoever flagged it sees the reply.
pub async fn dismiss(engine: &Engine, act: Act<'_>, reply: &str) -> Result<()> {
    let act = Act { duty: Duty::Adjudicate, ..act };
    let (sheet, reply) = (act.sheet(engine).await?, checked_comment(reply)?);
    let mut transaction = act.put_down(engine, &sheet).await?;
    act.close_flags(&mut transaction, &sheet, &reply).await?;
    transaction.commit().await
}

/// Takes back that one act. A grade stays in the answer's history, and any before it counts again.
pub async fn undo(engine: &Engine, act: Act<'_>) -> Result<()> {
    let sheet = act.sheet(engine).await?;
    let of_act = |query| sql(query).bind(&sheet.pile).bind(act.account.id).bind(act.stamp);
    let mut transaction = engine.db.begin().await?;
    for query in [
        of_act("UPDATE grades SET taken_back_at = $4 WHERE pile = $1 AND account_id + 0 = $2 AND stamp = $3 AND taken_back_at IS NULL")
            .bind(engine.now()),
        of_act("DELETE FROM flags WHERE pile = $1 AND account_id = $2 AND stamp = $3"),
        of_act("UPDATE flags SET closed_by = NULL, reply = '' WHERE pile = $1 AND closed_by = $2 AND closing_stamp = $3"),
    ] {
        query.run(&mut transaction).await?;
    }
    transaction.commit().await
}

fn checked_comment(comment: &str) -> Result<String> {
    if comment.len() > ANSWER_LIMIT {
        return Err(Error::TooLarge("A comment may be at most 64 KB. Please shorten it.".into()));
    }
    Ok(comment.replace("\r\n", "\n"))
}

impl Act<'_> {
    async fn sheet(self, engine: &Engine) -> Result<Sheet> {
        ensure(
            (1..=64).contains(&self.stamp.len()),
            "The form arrived incomplete. Reload the page.",
        )?;
        sheet(engine, self.account, self.study, self.duty, self.blind_id).await
    }

    /// Begins a transaction in which the account's lease on the answer ends.
    async fn put_down(self, engine: &Engine, sheet: &Sheet) -> Result<Transaction> {
        let mut transaction = engine.db.begin().await?;
        transaction.lock(&format!("grading of study {}", sheet.study.id)).await?;
        let delete =
            sql("DELETE FROM grading_leases WHERE pile = $1 AND duty = $2 AND account_id = $3");
        delete
            .bind(&sheet.pile)
            .bind(self.duty)
            .bind(self.account.id)
            .run(&mut transaction)
            .await?;
        Ok(transaction)
    }

    async fn close_flags(
        self,
        transaction: &mut Transaction,
        sheet: &Sheet,
        reply: &str,
    ) -> Result<()> {
        let close = sql(
            "UPDATE flags SET closed_by = $1, closing_stamp = $2, reply = $3 WHERE pile = $4 AND closed_by IS NULL",
        );
        close
            .bind(self.account.id)
            .bind(self.stamp)
            .bind(reply)
            .bind(&sheet.pile)
            .run(transaction)
            .await
            .map(drop)
    }
}
