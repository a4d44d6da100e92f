//! What a grader does with an answer.

use quiz::Mark;

use super::{Sheet, sheet};
use crate::access::Seat;
use crate::db::{Statement, Transaction, sql};
use crate::error::ensure;
use crate::ledger::{self, NewGrade};
use crate::model::{ANSWER_LIMIT, BlindId, Duty};
use crate::time::{DAY, Millis};
use crate::{Error, Result, Word, standing};

/// How long a returned answer waits for its grader, before the others can have it.
const HELD_FOR: Millis = 3 * DAY;

/// One press of a key. It is harmless when repeated, so a save whose reply was lost can be resent.
#[derive(Clone, Copy)]
pub struct Act<'a> {
    pub seat: &'a Seat,
    pub answer: BlindId,
    /// Tells it from the account's other acts on this answer.
    pub stamp: &'a str,
}

/// What a grader enters.
#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    pub mark: Mark,
    pub tags: Vec<String>,
    pub comment: String,
    /// The answer's author may read the comment, once scores are released.
    pub is_for_author: bool,
}

/// What a sheet showed. A grade counts only for what was read.
#[derive(Debug, Clone, PartialEq)]
pub struct Shown {
    /// Of the text and what it is held against. A count of its revisions would give a person away.
    pub fingerprint: String,
    pub rubric_version: i64,
    pub has_earlier_grade: bool,
}

pub async fn grade(act: Act<'_>, shown: &Shown, given: &Assessment) -> Result<()> {
    const REPEATED: &str = "SELECT 1 FROM grades WHERE pile = $1 AND stamp = $2";
    let (sheet, Seat { account, duty, .. }) = (act.sheet().await?, act.seat);
    let given = Assessment { comment: checked_comment(&given.comment)?, ..given.clone() };
    act.write(&sheet, async |transaction| {
        transaction.queue(act.end_lease(&sheet));
        if transaction.has(sql!(REPEATED, sheet.pile, act.stamp)).await? {
            return Ok(());
        }
        check_against(&sheet, shown, &given)?;
        let grade = NewGrade {
            revision: sheet.revision,
            pile: Some(&sheet.pile),
            act: Some((account.id, act.stamp)),
            tags: &given.tags,
            comment: &given.comment,
            is_for_author: given.is_for_author,
            ..NewGrade::of(sheet.answer_id, duty.source(), &account.name, sheet.rubric_id)
        };
        // An adjudicator who repeats themselves may mean to overrule another.
        let is_overruled =
            sheet.history.last().is_some_and(|(last, _)| last.grader != account.name);
        if sheet.earlier.as_ref() != Some(&given) || is_overruled {
            let grade = grade.marked(&sheet.rubric, &given.mark)?;
            ledger::add(transaction, &[grade], act.seat.engine.now())?;
        }
        if *duty == Duty::Adjudicate {
            transaction.queue(act.close_flags(&sheet, "", 0));
        }
        Ok(())
    })
    .await
}

fn check_against(sheet: &Sheet, shown: &Shown, given: &Assessment) -> Result<()> {
    let stale = |cause| {
        Err(Error::Conflict(format!("{cause}, so nothing was saved. Please look at it again.")))
    };
    if shown.rubric_version != sheet.shown.rubric_version {
        return Err(Error::RubricChanged);
    }
    if shown.fingerprint != sheet.shown.fingerprint {
        return stale("The answer changed while you had it open, or its key or notes did");
    }
    if !shown.has_earlier_grade && sheet.earlier.as_ref().is_some_and(|earlier| earlier != given) {
        return stale("You gave this answer a different grade in another tab");
    }
    let is_known = |id: &String| sheet.study.definition.tags.iter().any(|tag| tag.id == *id);
    ensure(given.tags.iter().all(is_known), "This study has no such tag.")
}

/// Takes the answer out of the queue, for a researcher to adjudicate.
pub async fn flag(act: Act<'_>, comment: &str) -> Result<()> {
    const FLAG: &str = "
        INSERT INTO flags (answer_id, pile, account_id, comment, stamp, created_at)
        SELECT $1, $2, $3, $4, $5, $6 WHERE NOT EXISTS (
            SELECT 1 FROM flags WHERE pile = $2 AND account_id = $3
                AND (stamp = $5 OR comment = $4 AND closed_by IS NULL))";
    let (sheet, comment) = (act.sheet().await?, checked_comment(comment)?);
    let (account, now) = (act.seat.account.id, act.seat.engine.now());
    let flag = sql!(FLAG, sheet.answer_id, sheet.pile, account, comment, act.stamp, now);
    act.run(&sheet, vec![act.end_lease(&sheet), flag]).await
}

/// Sends a flagged answer back to whoever flagged it, with the reply.
pub async fn dismiss(act: Act<'_>, reply: &str) -> Result<()> {
    act.seat.permit().ok_or(Error::Forbidden)?;
    let (sheet, reply) = (act.sheet().await?, checked_comment(reply)?);
    let returned = act.close_flags(&sheet, &reply, act.seat.engine.now() + HELD_FOR);
    act.run(&sheet, vec![act.end_lease(&sheet), returned]).await
}

/// Takes back that one act. A grade stays in the answer's history, and any before it counts again.
pub async fn undo(act: Act<'_>) -> Result<()> {
    const TAKE_BACK: &str = "
        UPDATE grades SET taken_back_at = $4
        WHERE pile = $1 AND account_id + 0 = $2 AND stamp = $3 AND taken_back_at IS NULL";
    const UNFLAG: &str = "DELETE FROM flags WHERE pile = $1 AND account_id = $2 AND stamp = $3";
    const REOPEN: &str = "
        UPDATE flags SET closed_by = NULL, reply = '', held_until = 0
        WHERE pile = $1 AND closed_by = $2 AND closing_stamp = $3";
    let (sheet, account) = (act.sheet().await?, act.seat.account.id);
    let statements = vec![
        sql!(TAKE_BACK, sheet.pile, account, act.stamp, act.seat.engine.now()),
        sql!(UNFLAG, sheet.pile, account, act.stamp),
        sql!(REOPEN, sheet.pile, account, act.stamp),
    ];
    act.run(&sheet, statements).await
}

fn checked_comment(comment: &str) -> Result<String> {
    if comment.len() > ANSWER_LIMIT {
        return Err(Error::TooLarge("A comment may be at most 64 KB. Please shorten it.".into()));
    }
    Ok(comment.replace("\r\n", "\n"))
}

impl Act<'_> {
    async fn sheet(self) -> Result<Sheet> {
        ensure(
            (1..=64).contains(&self.stamp.len()),
            "The form arrived incomplete. Reload the page.",
        )?;
        sheet(self.seat, self.answer).await
    }

    /// Changes the grades or flags of the sheet's pile, and with them its standing.
    async fn write(
        self,
        sheet: &Sheet,
        work: impl AsyncFnOnce(&mut Transaction) -> Result<()>,
    ) -> Result<()> {
        let (db, study) = (self.seat.db(), sheet.study.id);
        let writing = db.write(async |transaction| {
            standing::lock(transaction, study);
            work(transaction).await?;
            standing::refresh(transaction, study, std::slice::from_ref(&sheet.pile)).await
        });
        if writing.await? { Ok(()) } else { standing::catch_up(db, study).await }
    }

    async fn run(self, sheet: &Sheet, statements: Vec<Statement>) -> Result<()> {
        self.write(sheet, async |transaction| {
            statements.into_iter().for_each(|statement| transaction.queue(statement));
            Ok(())
        })
        .await
    }

    fn end_lease(self, sheet: &Sheet) -> Statement {
        const END: &str =
            "DELETE FROM grading_leases WHERE pile = $1 AND duty = $2 AND account_id = $3";
        sql!(END, sheet.pile, self.seat.duty.word(), self.seat.account.id)
    }

    fn close_flags(self, sheet: &Sheet, reply: &str, held_until: Millis) -> Statement {
        const CLOSE: &str = "
            UPDATE flags SET closed_by = $1, closing_stamp = $2, reply = $3, held_until = $5
            WHERE pile = $4 AND closed_by IS NULL";
        sql!(CLOSE, self.seat.account.id, self.stamp, reply, sheet.pile, held_until)
    }
}
