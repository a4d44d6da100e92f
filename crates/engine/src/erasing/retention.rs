//! The date on which a study's participants' data is erased.

use super::{Scope, extent};
use crate::access::{self, Permit};
use crate::db::sql;
use crate::error::ensure;
use crate::model::{Caller, Study};
use crate::removal::{self, Removal};
use crate::time::{DAY, Millis};
use crate::{Engine, Result, activity};

const WARNED_FOR: Millis = 30 * DAY;

/// `date` is such as `2028-06-30`, whose start counts, in the study's time zone. With none, the data is kept.
pub async fn set_date(permit: &Permit, date: Option<&str>) -> Result<()> {
    const SET: &str = "UPDATE studies SET erases_at = $1 WHERE id = $2";
    let recruiting = &permit.study.recruiting;
    let time = date.map(|date| recruiting.read_date(date)).transpose()?;
    ensure(
        time.is_none_or(|time| time > permit.engine.now()),
        "The date of erasure must be after today.",
    )?;
    if time == permit.study.erases_at {
        return Ok(());
    }
    let what = match time {
        Some(time) => {
            format!("Set the participants’ data to be erased on {}", recruiting.readable(time))
        }
        None => "Cleared the date of erasure".into(),
    };
    permit
        .db()
        .change_all(vec![sql!(SET, time, permit.study.id), activity::note(permit, what)])
        .await
}

/// The time of erasure, once it is near enough for a warning.
pub fn upcoming(study: &Study) -> Option<Millis> {
    study.erases_at.filter(|time| time - study.as_of <= WARNED_FOR)
}

/// Each study is closed too, or newcomers' data would outlive the date.
pub async fn erase_overdue(engine: &Engine) -> Result<()> {
    const OVERDUE: &str = "SELECT name FROM studies WHERE erases_at <= $1";
    const CLAIM: &str = "
        UPDATE studies SET erases_at = NULL, is_open = FALSE, closed_at = COALESCE(closed_at, $1)
        WHERE id = $2 AND erases_at <= $1";
    for name in engine.db.all::<String>(sql!(OVERDUE, engine.now())).await? {
        let permit = access::permit(engine, Caller::Operator, &name).await?;
        let (study, now) = (&permit.study, engine.now());
        let extent = extent(&permit, Scope::Participants).await?;
        let what = format!("Closed the study, and erased the participants’ data: {extent}");
        let hiding = engine.db.write(async |transaction| {
            removal::lock(transaction, study.id);
            if transaction.change(sql!(CLAIM, now, study.id)).await? == 0 {
                return Ok(None);
            }
            transaction.queue(activity::entry(study.id, "(date of erasure)", &what, now));
            Removal::of_erased(engine, transaction, study.id, Scope::Participants).await.map(Some)
        });
        if let Some(removal) = hiding.await? {
            removal.carry_out().await?;
        }
    }
    Ok(())
}
