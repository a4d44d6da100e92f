//! A backup is an SQLite file with a checksum of its rows, whichever database it came from.

mod seal;

use std::path::Path;

use serde::Deserialize;

use crate::db::{Database, Scratch, copy, sql};
use crate::model::{Caller, Role};
use crate::{Engine, Error, Location, Result, off_thread, removal};

/// Opens a query with `whole_studies` and `whole_answers`. These leave out what is half added, which is
/// copied too, but stays hidden and is taken back after a restore.
macro_rules! with_whole {
    ($query:literal) => {
        concat!(
            "WITH whole_studies AS (SELECT id FROM studies WHERE id NOT IN (
                     SELECT study_id FROM removals WHERE is_addition AND kind = 'study')),
                 whole_answers AS NOT MATERIALIZED (SELECT answers.id FROM attempts CROSS JOIN answers
                     WHERE attempt_id = attempts.id AND attempts.study_id IN (SELECT id FROM whole_studies)
                         AND COALESCE(import_id, 0) NOT IN (
                             SELECT subject FROM removals WHERE is_addition AND kind = 'import')) ",
            $query
        )
    };
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Contents {
    pub studies: i64,
    pub answers: i64,
    pub grades: i64,
    /// They can be read only with the secret, which is never in a backup.
    pub provider_keys: i64,
}

/// All of it is from one moment. It replaces an earlier backup, but no other file.
pub async fn write(engine: &Engine, caller: Caller<'_>, file: &Path) -> Result<Contents> {
    const ANY_ANSWER: &str = with_whole!("SELECT 1 FROM whole_answers LIMIT 1");
    caller.require(Role::Admin)?;
    if file.exists() && !seal::is_sealed(file) {
        return Err(Error::Conflict(format!(
            "{} exists and is no backup, so it was left alone. Choose another name.",
            file.display()
        )));
    }
    // What has been erased is hidden at once, but its rows take a while to go.
    while engine.db.has(sql!("SELECT 1 FROM removals WHERE NOT is_addition")).await? {
        removal::wait_a_moment(engine).await?;
    }
    // A wrong or a newly made database would otherwise replace each of the week's backups in turn.
    if seal::has_answers(file).await && !engine.db.has(sql!(ANY_ANSWER)).await? {
        return Err(Error::Conflict(format!(
            "{} holds answers and this database has none, so it was left alone. Check that this \
             is the right database, or choose another name.",
            file.display()
        )));
    }
    let scratch = Scratch::beside(file)?;
    let backup = Database::open(&Location::File(scratch.file())).await?;
    let filling = async {
        let contents = fill(&backup, &engine.staff_db).await;
        backup.close().await;
        contents
    };
    let (contents, file) = (scratch.while_flushing(filling).await?, file.to_owned());
    seal::seal(&scratch.file()).await?;
    off_thread(move || scratch.put_in_place(&file)).await??;
    Ok(contents)
}

/// `file` is a backup, or a database that nothing has open. It is checked first, and never changed.
/// All of it is restored or none, and only into an empty database.
pub async fn restore(file: &Path, target: &Location) -> Result<Contents> {
    // The copy may be migrated.
    let scratch = seal::checked_copy(file).await?;
    let backup = Database::open(&Location::File(scratch.file())).await?;
    let restored = async {
        let database = Database::open(target).await?;
        let contents = fill(&database, &backup).await;
        database.close().await;
        contents
    };
    let contents = restored.await;
    backup.close().await;
    contents
}

async fn fill(empty: &Database, source: &Database) -> Result<Contents> {
    const CONTENTS: &str = with_whole!(
        "SELECT (SELECT COUNT(*) FROM whole_studies) AS studies, (SELECT COUNT(*) FROM whole_answers) AS answers,
             (SELECT COUNT(*) FROM whole_answers CROSS JOIN grades WHERE answer_id = whole_answers.id) AS grades,
             (SELECT COUNT(sealed_key) FROM providers) AS provider_keys"
    );
    empty.write(async |transaction| {
        if !copy::is_empty(transaction).await? {
            let message = "This database holds data already, and nothing was changed. Restore into a new \
                folder, or an empty PostgreSQL database.";
            return Err(Error::Conflict(message.into()));
        }
        copy::all_rows(&mut source.snapshot().await?, transaction).await?;
        transaction.one(sql!(CONTENTS)).await
    }).await
}
