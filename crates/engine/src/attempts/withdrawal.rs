use super::{Attempt, waves};
use crate::db::sql;
use crate::{Engine, Result, removal};

/// Erases the person's attempts in every wave, with their answers, grades and background, whether the study is open or not.
pub async fn withdraw(engine: &Engine, attempt: &Attempt) -> Result<()> {
    const COUNT: &str = "UPDATE studies SET withdrawn = withdrawn + $1 WHERE id = $2";
    // A common answer has many standings to make again, and the sweep goes through files.
    let engine = &engine.for_staff();
    let erasing = engine.db.write(async |transaction| {
        let theirs = waves::all_of(transaction, attempt).await?;
        let removed = removal::attempts(transaction, attempt.study.id, &theirs).await?;
        if !attempt.is_preview {
            transaction.queue(sql!(COUNT, removed.min(1), attempt.study.id));
            transaction.queue(removal::ask_for_sweep());
        }
        Ok(())
    });
    erasing.await?;
    removal::sweep_soon(engine).await;
    Ok(())
}
