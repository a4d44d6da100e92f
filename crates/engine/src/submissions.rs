//! Does what a form asks once, however often and to whichever server it is sent.

use std::time::Duration;

use crate::db::sql;
use crate::model::{Account, AccountId};
use crate::sealing::Cipher;
use crate::time::{DAY, MINUTE, Millis, SECOND};
use crate::{Engine, Error, Result, token};

/// A server that has not renewed its hold for this long has died, and another takes the form over.
const LEASE: Millis = 8 * SECOND;
const RENEW_EVERY: Duration = Duration::from_secs(2);
const LOOK_EVERY: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Millis = 2 * MINUTE;
const REMEMBERED_FOR: Millis = 7 * DAY;
/// With nobody signed in, the same form at a later time may come from the next person.
const REMEMBERED_FOR_STRANGERS: Millis = 2 * MINUTE;

/// This process is alive, however long another writer has kept it from renewing its hold.
const CLAIM: &str = "
    INSERT INTO submissions (key_hash, account_id, holder, expires_at) VALUES ($1, $2, $3, $4)
    ON CONFLICT (key_hash) DO UPDATE
    SET account_id = $2, holder = $3, expires_at = $4, sealed_reply = NULL
    WHERE submissions.expires_at < $5
        AND (submissions.sealed_reply IS NOT NULL OR submissions.holder <> $3)";
const EARLIER: &str = "SELECT account_id, sealed_reply FROM submissions WHERE key_hash = $1";
const RENEW: &str = "UPDATE submissions SET expires_at = $2 WHERE key_hash = $1";
const STORE_REPLY: &str =
    "UPDATE submissions SET sealed_reply = $2, expires_at = $3 WHERE key_hash = $1";
/// A claim without a reply may only be waiting for its turn to write.
const FORGET: &str = "DELETE FROM submissions WHERE expires_at < $1 AND (sealed_reply IS NOT NULL OR expires_at < $2)";

pub struct Submission<'a> {
    /// The same for a repeat, and unguessable. It encrypts the reply, which may hold a token.
    pub key: &'a str,
    pub sender: Option<&'a Account>,
}

pub enum Sending<T> {
    Done(T),
    /// The bytes that the first sending left.
    Repeated(Vec<u8>),
}

/// `act` gives its result, and the bytes to answer a repeat with. If it has failed it gives no
/// bytes, and the form can be tried again.
pub async fn once<T>(
    engine: &Engine,
    submission: Submission<'_>,
    act: impl Future<Output = (T, Option<Vec<u8>>)>,
) -> Result<Sending<T>> {
    let key_hash = token::hash(format!("submission {}", submission.key));
    let (cipher, sender) = (Cipher::new(submission.key)?, submission.sender.map(|known| known.id));
    if let Some(sealed) = claim_or_wait(engine, &key_hash, sender).await? {
        let reply = cipher.open(&sealed, &key_hash);
        return reply.map(Sending::Repeated).ok_or_else(|| Error::internal("A reply is damaged."));
    }

    let (finished, is_finished) = tokio::sync::oneshot::channel();
    let acting = async {
        let outcome = act.await;
        drop(finished);
        outcome
    };
    let ((result, reply), ()) = tokio::join!(acting, hold(engine, &key_hash, is_finished));

    let lifetime = if sender.is_some() { REMEMBERED_FOR } else { REMEMBERED_FOR_STRANGERS };
    let ending = match reply {
        Some(reply) => {
            sql!(STORE_REPLY, key_hash, cipher.seal(reply, &key_hash)?, engine.now() + lifetime)
        }
        None => sql!("DELETE FROM submissions WHERE key_hash = $1", key_hash),
    };
    // The work is done, so its sender must hear of it whatever becomes of this.
    if let Err(error) = engine.db.change(ending).await {
        tracing::error!(%error, "a form's reply could not be stored");
    }
    Ok(Sending::Done(result))
}

/// The sealed reply of an earlier sending, or `None` once it is this one's turn to act.
async fn claim_or_wait(
    engine: &Engine,
    key_hash: &str,
    sender: Option<AccountId>,
) -> Result<Option<String>> {
    let give_up_at = engine.now() + LONGEST_WAIT;
    while engine.now() < give_up_at {
        let claim =
            sql!(CLAIM, key_hash, sender, *engine.instance, engine.now() + LEASE, engine.now());
        if engine.db.change(claim).await? == 1 {
            return Ok(None);
        }
        match engine.db.optional::<(Option<AccountId>, _)>(sql!(EARLIER, key_hash)).await? {
            Some((first @ Some(_), _)) if first != sender => {
                let message =
                    "This form was sent already, by someone who is no longer signed in here.";
                return Err(Error::Conflict(message.into()));
            }
            Some((_, Some(sealed))) => return Ok(Some(sealed)),
            _ => {}
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
    Err(Error::Conflict(
        "This form was sent already, and has no answer yet. Open its page again to see where things stand."
            .into(),
    ))
}

async fn hold(engine: &Engine, key_hash: &str, mut finished: tokio::sync::oneshot::Receiver<()>) {
    while tokio::time::timeout(RENEW_EVERY, &mut finished).await.is_err() {
        if let Err(error) = engine.db.change(sql!(RENEW, key_hash, engine.now() + LEASE)).await {
            tracing::error!(%error, "the hold on a form could not be renewed");
        }
    }
}

/// Forgets what no repeat can ask for any more.
pub(crate) async fn forget_expired(engine: &Engine) -> Result<()> {
    engine.db.change(sql!(FORGET, engine.now(), engine.now() - DAY)).await.map(drop)
}
