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

/// A row that is no longer remembered is replaced.
const CLAIM: &str = "
    INSERT INTO submissions (key_hash, account_id, holder, expires_at, salt) VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (key_hash) DO UPDATE
    SET account_id = $2, holder = $3, expires_at = $4, salt = $5, sealed_reply = NULL
    WHERE submissions.expires_at < $6 AND submissions.sealed_reply IS NOT NULL
        OR submissions.expires_at < $7 AND submissions.holder <> $3";
const EARLIER: &str = "SELECT account_id, salt, sealed_reply FROM submissions WHERE key_hash = $1";
/// This process is alive, however long another writer has kept it from renewing its hold.
const TAKE_OVER: &str = "
    UPDATE submissions SET holder = $2, expires_at = $3
    WHERE key_hash = $1 AND salt = $4 AND sealed_reply IS NULL AND holder <> $2 AND expires_at < $5";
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

/// Unguessable, and the same if the form is acted on again because a server died before its reply.
#[derive(Clone)]
pub struct FormSecret(pub String);

enum Claim {
    Held { salt: String },
    Answered { sealed_reply: String },
}

impl Submission<'_> {
    fn lifetime(&self) -> Millis {
        if self.sender.is_some() { REMEMBERED_FOR } else { REMEMBERED_FOR_STRANGERS }
    }
}

/// `act` gives its result, and the bytes to answer a repeat with. If it has failed it gives no
/// bytes, and the form can be tried again.
pub async fn once<T, Acting: Future<Output = (T, Option<Vec<u8>>)>>(
    engine: &Engine,
    submission: Submission<'_>,
    act: impl FnOnce(FormSecret) -> Acting,
) -> Result<Sending<T>> {
    let key_hash = token::hash(format!("submission {}", submission.key));
    let cipher = Cipher::new(submission.key)?;
    let secret = match claim_or_wait(engine, &key_hash, &submission).await {
        Ok(Claim::Held { salt }) => {
            FormSecret(token::derive(&format!("{salt} {}", submission.key)))
        }
        Ok(Claim::Answered { sealed_reply }) => {
            let reply = cipher.open(&sealed_reply, &key_hash).map(Sending::Repeated);
            return reply.ok_or_else(|| Error::internal("A reply is damaged."));
        }
        // The handler cannot write either, and its own page hands back what was typed.
        Err(Error::DiskFull | Error::Busy | Error::Database(_)) => {
            return Ok(Sending::Done(act(FormSecret(token::new())).await.0));
        }
        Err(error) => return Err(error),
    };

    let (finished, is_finished) = tokio::sync::oneshot::channel();
    let acting = async {
        let outcome = act(secret).await;
        drop(finished);
        outcome
    };
    let ((result, reply), ()) = tokio::join!(acting, hold(engine, &key_hash, is_finished));

    let expiry = engine.now() + submission.lifetime();
    let ending = match reply {
        Some(reply) => {
            sql!(STORE_REPLY, key_hash, cipher.seal(reply, &key_hash)?, expiry)
        }
        None => sql!("DELETE FROM submissions WHERE key_hash = $1", key_hash),
    };
    // The work is done, so its sender must hear of it whatever becomes of this.
    if let Err(error) = engine.db.change(ending).await {
        tracing::error!(%error, "a form's reply could not be stored");
    }
    Ok(Sending::Done(result))
}

async fn claim_or_wait(
    engine: &Engine,
    key_hash: &str,
    submission: &Submission<'_>,
) -> Result<Claim> {
    let (sender, holder) = (submission.sender.map(|known| known.id), &*engine.instance);
    let give_up_at = engine.now() + LONGEST_WAIT;
    while engine.now() < give_up_at {
        let (now, salt) = (engine.now(), token::new());
        let forgotten = now - submission.lifetime();
        let claim = sql!(CLAIM, key_hash, sender, holder, now + LEASE, salt, now, forgotten);
        if engine.db.change(claim).await? == 1 {
            return Ok(Claim::Held { salt });
        }
        match engine.db.optional::<(Option<AccountId>, String, _)>(sql!(EARLIER, key_hash)).await? {
            Some((first @ Some(_), ..)) if first != sender => {
                let message =
                    "This form was sent already, by someone who is no longer signed in here.";
                return Err(Error::Conflict(message.into()));
            }
            Some((_, _, Some(sealed_reply))) => return Ok(Claim::Answered { sealed_reply }),
            Some((_, salt, None)) => {
                let take_over = sql!(TAKE_OVER, key_hash, holder, now + LEASE, salt, now);
                if engine.db.change(take_over).await? == 1 {
                    return Ok(Claim::Held { salt });
                }
            }
            None => {}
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
