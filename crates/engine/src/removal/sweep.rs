//! Clears every trace of what was removed from the data folder.

use std::time::Duration;

use crate::db::{Statement, sql};
use crate::time::{MINUTE, Millis};
use crate::{Engine, Result, token};

const TRIES: usize = 10;
/// Rewriting a large file holds up every save, so it waits until nobody has answered for this long.
const QUIET_FOR: Millis = 5 * MINUTE;

/// For the transaction that erases, so that the sweep is made even if this process dies.
pub fn ask_for_sweep() -> Statement {
    const ASK: &str = "
        INSERT INTO settings (name, value) VALUES ('unswept', $1)
        ON CONFLICT (name) DO UPDATE SET value = $1";
    sql!(ASK, token::new())
}

/// After erasing. If it is not done in a moment, a server or the next command will do it.
pub async fn sweep_soon(engine: &Engine) -> bool {
    for _ in 0..TRIES {
        match sweep(engine).await {
            Ok(true) => return true,
            Ok(false) => tokio::time::sleep(Duration::from_millis(100)).await,
            Err(error) => {
                tracing::error!(%error, "what was erased could not yet be cleared from the files");
                break;
            }
        }
    }
    false
}

/// False while an export is still reading what was erased, or a large database is in use.
pub async fn sweep(engine: &Engine) -> Result<bool> {
    const ASKED: &str = "SELECT value FROM settings WHERE name = 'unswept'";
    const DONE: &str = "DELETE FROM settings WHERE name = 'unswept' AND value = $1";
    let db = &engine.db;
    let Some(asked) = db.optional::<String>(sql!(ASKED)).await? else { return Ok(true) };
    db.remove_old_copies()?;
    if db.is_slow_to_rewrite() && db.is_in_use(engine.now() - QUIET_FOR).await? {
        return db.forget_deleted().await.map(|_| false);
    }
    let is_swept = db.forget_deleted().await? && db.rewrite().await? && db.forget_deleted().await?;
    if is_swept {
        db.change(sql!(DONE, asked)).await?;
    }
    Ok(is_swept)
}
