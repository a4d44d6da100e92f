//! A backup is an SQLite file with a checksum of its rows, whichever database it came from.

mod seal;

use std::path::Path;

use crate::access::{Caller, Role};
use crate::db::{Database, copy, sql};
use crate::{Engine, Error, Location, Result, off_thread};

#[derive(Debug, PartialEq)]
pub struct Contents {
    pub studies: i64,
    pub answers: i64,
    pub grades: i64,
    /// They can be read only with the secret, which is never in a backup.
    pub provider_keys: i64,
}

/// All of it is from one moment. It replaces an earlier backup, but no other file.
pub async fn write(engine: &Engine, caller: Caller<'_>, file: &Path) -> Result<Contents> {
    caller.require(Role::Admin)?;
    if file.exists() && !seal::is_sealed(file) {
        return Err(Error::Conflict(format!(
            "{} exists and is no backup, so it was left alone. Choose another name.",
            file.display()
        )));
    }
    // A wrong or a newly made database would otherwise replace each of the week's backups in turn.
    if seal::has_answers(file)
        && sql("SELECT 1 FROM answers LIMIT 1").optional(&engine.db).await?.is_none()
    {
        return Err(Error::Conflict(format!(
            "{} holds answers and this database has none, so it was left alone. Check that this is the right database, or choose another name.",
            file.display()
        )));
    }
    let scratch = copy::scratch_beside(file)?;
    let backup = Database::open(&Location::File(scratch.to_path_buf())).await?;
    let contents = fill(&backup, &engine.db).await;
    backup.close().await;
    let (contents, file) = (contents?, file.to_owned());
    off_thread(move || seal::seal(&scratch).and_then(|()| copy::put_in_place(scratch, &file)))
        .await??;
    Ok(contents)
}

/// `file` is a backup, or a database that nothing has open. It is checked first, and never changed.
/// All of it is restored or none, and only into an empty database.
pub async fn restore(file: &Path, target: &Location) -> Result<Contents> {
    let source = file.to_owned();
    // The copy may be migrated.
    let (_folder, copy) = off_thread(move || seal::checked_copy(&source)).await??;
    let backup = Database::open(&Location::File(copy)).await?;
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
    let mut transaction = empty.begin().await?;
    if !copy::is_empty(&mut transaction).await? {
        return Err(Error::Conflict(
            "This database holds data already, and nothing was changed. Restore into a new folder, or an empty PostgreSQL database.".into(),
        ));
    }
    copy::all_rows(&mut source.snapshot().await?, &mut transaction).await?;
    let row = sql("SELECT (SELECT COUNT(*) FROM studies) AS studies, (SELECT COUNT(*) FROM answers) AS answers,
                          (SELECT COUNT(*) FROM grades) AS grades, (SELECT COUNT(sealed_key) FROM providers) AS provider_keys")
    .one(&mut transaction)
    .await?;
    transaction.commit().await?;
    Ok(Contents {
        studies: row.get("studies")?,
        answers: row.get("answers")?,
        grades: row.get("grades")?,
        provider_keys: row.get("provider_keys")?,
    })
}
