//! A backup's checksum. SQLite's own check finds broken structure, but not a changed letter in an answer.

use std::path::Path;

use sha2::{Digest, Sha256};
use sqlx::sqlite::SqliteConnectOptions;

use crate::db::{BACKUP_MARK, Datum, Row, Scratch, SqliteFile, Statement, has_writes_in_log, sql};
use crate::{Busy, Error, Result};

/// Also leaves it one file, which can be read where nothing can be written.
pub async fn seal(path: &Path) -> Result<()> {
    // The application's id is `BACKUP_MARK`.
    const SEAL: &str = "
        PRAGMA journal_mode = DELETE; PRAGMA application_id = 0x47727370;
        CREATE TABLE backup (checksum TEXT NOT NULL); INSERT INTO backup VALUES ($1)";
    let mut file = SqliteFile::open(path).await?;
    let checksum = checksum(&mut file).await?;
    file.run(sql!(SEAL, checksum)).await?;
    file.close().await
}

/// From the header alone, because opening a file as a database may change it.
pub fn is_sealed(file: &Path) -> bool {
    let mut header = [0; 72];
    let read = std::fs::File::open(file)
        .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut header));
    read.is_ok() && header[68..] == BACKUP_MARK.to_be_bytes()[4..]
}

/// False of a damaged one too.
pub async fn has_answers(backup: &Path) -> bool {
    let options = SqliteConnectOptions::new().filename(backup).read_only(true);
    let Ok(mut file) = SqliteFile::with(options).await else { return false };
    file.all::<i64>(sql!("SELECT 1 FROM answers LIMIT 1"))
        .await
        .is_ok_and(|found| !found.is_empty())
}

/// The copy can be opened as a database.
pub async fn checked_copy(file: &Path) -> Result<Scratch> {
    let refuse = |why: String| {
        Error::Invalid(format!(
            "{} cannot be restored, and nothing was changed: {why}",
            file.display()
        ))
    };
    if has_writes_in_log(file) {
        return Err(refuse(
            "its latest writes are in the file beside it that ends in -wal. Run \
            `grasp backup` on its folder first."
                .into(),
        ));
    }
    let scratch =
        Scratch::within(&std::env::temp_dir()).map_err(|cause| refuse(cause.to_string()))?;
    let copy = scratch.file();
    // Not `fs::copy`, which would keep a read-only file so.
    std::fs::File::open(file)
        .and_then(|mut source| std::io::copy(&mut source, &mut std::fs::File::create(&copy)?))
        .map_err(|cause| {
            refuse(format!("it could not be copied to the temporary folder ({cause})."))
        })?;
    match fault(&copy).await {
        Ok(None) => Ok(scratch),
        Ok(Some(fault)) => Err(refuse(format!("it is damaged ({fault}). Try an earlier backup."))),
        Err(cause) => Err(refuse(format!("it is damaged, or is no backup of Grasp's ({cause})."))),
    }
}

/// If it has none, it is no longer marked as a backup.
async fn fault(path: &Path) -> Result<Option<String>> {
    const CHECKSUM_TABLE: &str = "SELECT name FROM sqlite_schema WHERE name = 'backup'";
    let (is_sealed, mut file) = (is_sealed(path), SqliteFile::open(path).await?);
    file.all::<i64>(sql!("SELECT MAX(version) FROM migrations")).await?;
    let structure = file.all::<String>(sql!("PRAGMA integrity_check(1)")).await?.concat();
    if structure != "ok" {
        return Ok(Some(structure.replace('\n', " ")));
    }
    if (is_sealed || !file.all::<String>(sql!(CHECKSUM_TABLE)).await?.is_empty())
        && file.all::<String>(sql!("SELECT checksum FROM backup")).await?
            != [checksum(&mut file).await?]
    {
        return Ok(Some("its rows do not match their checksum".into()));
    }
    file.run(sql!("PRAGMA application_id = 0")).await?;
    file.close().await.map(|()| None)
}

/// Of whatever tables the file has, so that a later version can check it before migrating it.
fn checksum(file: &mut SqliteFile) -> Busy<'_, String> {
    Box::pin(async move {
        const TABLES: &str = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'backup' ORDER BY name";
        let mut hash = Sha256::new();
        for table in file.all::<String>(sql!(TABLES)).await? {
            hash.update(&table);
            let mut add = |row: &dyn Row| {
                for column in 0..row.width() {
                    let (kind, number, text) = match row.datum(column)? {
                        Datum::Null => (0, 0, ""),
                        Datum::Integer(number) => (1, number, ""),
                        Datum::Text(text) => (3, text.len() as i64, text),
                    };
                    hash.update([kind]);
                    hash.update(number.to_le_bytes());
                    hash.update(text);
                }
                Ok(())
            };
            file.send(Vec::new(), Some(Statement::whole_table(&table)), &mut add).await?;
        }
        Ok(hex::encode(hash.finalize()))
    })
}
