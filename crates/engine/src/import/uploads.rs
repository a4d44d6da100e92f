//! A file between its preview and its import. It may hold names, so it is not kept for long.
//!
//! It is stored in parts, each a short write. The first is deleted first, so none is ever read half.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::db::{Statement, sql};
use crate::error::invalid;
use crate::model::{Account, Role};
use crate::time::HOUR;
use crate::{Busy, Engine, Error, Result, token};

const PART: usize = 1 << 20;

fn key(token: &str, part: usize) -> String {
    format!("{}{part:04}", token::hash(token))
}

/// Gives the token that fetches it.
pub fn keep<'a>(engine: &'a Engine, account: &'a Account, bytes: &'a [u8]) -> Busy<'a, String> {
    const KEEP: &str =
        "INSERT INTO uploads (token_hash, account_id, data, expires_at) VALUES ($1, $2, $3, $4)";
    Box::pin(async move {
        account.caller().require(Role::Researcher)?;
        let (token, expiry, mut steps) = (token::new(), engine.now() + HOUR, engine.db.steps());
        for (index, part) in bytes.chunks(PART).enumerate() {
            let keep = sql!(KEEP, key(&token, index), account.id, STANDARD.encode(part), expiry);
            let mut transaction = steps.begin().await?;
            transaction.queue(keep);
            steps.commit(transaction).await?;
        }
        Ok(token)
    })
}

pub fn fetch<'a>(engine: &'a Engine, account: &'a Account, token: &'a str) -> Busy<'a, Vec<u8>> {
    const FETCH: &str =
        "SELECT data FROM uploads WHERE token_hash = $1 AND account_id = $2 AND expires_at > $3";
    Box::pin(async move {
        let (mut snapshot, mut bytes, now) =
            (engine.db.snapshot().await?, Vec::new(), engine.now());
        for index in 0.. {
            let part = snapshot.optional::<String>(sql!(FETCH, key(token, index), account.id, now));
            let Some(part) = part.await? else { break };
            STANDARD.decode_vec(part, &mut bytes).map_err(Error::internal)?;
        }
        match bytes.is_empty() {
            true => invalid(
                "Choose the file. One that you chose earlier is kept for an hour, or until it is imported.",
            ),
            false => Ok(bytes),
        }
    })
}

pub async fn discard(engine: &Engine, token: &str) -> Result<()> {
    const PARTS: &str =
        "SELECT token_hash FROM uploads WHERE token_hash BETWEEN $1 AND $2 ORDER BY token_hash";
    delete(engine, sql!(PARTS, key(token, 0), key(token, 9999))).await
}

pub(crate) async fn forget_expired(engine: &Engine) -> Result<()> {
    const PARTS: &str = "SELECT token_hash FROM uploads WHERE expires_at <= $1 ORDER BY token_hash";
    delete(engine, sql!(PARTS, engine.now())).await
}

async fn delete(engine: &Engine, parts: Statement) -> Result<()> {
    let (parts, mut steps) = (engine.db.all::<String>(parts).await?, engine.db.steps());
    for part in &parts {
        let mut transaction = steps.begin().await?;
        transaction.queue(sql!("DELETE FROM uploads WHERE token_hash = $1", part));
        steps.commit(transaction).await?;
    }
    if !parts.is_empty() {
        engine.db.forget_deleted().await?;
    }
    Ok(())
}
