//! A backup's checksum. SQLite's own check finds broken structure, but not a changed letter in an answer.

use std::path::{Path, PathBuf};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::db::{BACKUP_MARK, has_writes_in_log};
use crate::{Error, Result};

/// Also leaves it one file, which can be read where nothing can be written.
pub fn seal(file: &Path) -> Result<()> {
    let connection = Connection::open(file)?;
    let checksum = checksum(&connection)?;
    connection.execute_batch(&format!(
        "PRAGMA journal_mode = DELETE; PRAGMA application_id = {BACKUP_MARK}; CREATE TABLE backup (checksum TEXT NOT NULL)"
    ))?;
    connection.execute("INSERT INTO backup VALUES ($1)", [checksum])?;
    Ok(())
}

/// From the header alone, because opening a file as a database may change it.
pub fn is_sealed(file: &Path) -> bool {
    let mut header = [0; 72];
    let read = std::fs::File::open(file)
        .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut header));
    read.is_ok() && header[68..] == BACKUP_MARK.to_be_bytes()
}

/// False of a damaged one too.
pub fn has_answers(backup: &Path) -> bool {
    let connection = Connection::open_with_flags(backup, OpenFlags::SQLITE_OPEN_READ_ONLY);
    connection
        .and_then(|connection| {
            connection.query_row("SELECT 1 FROM answers LIMIT 1", [], |_| Ok(()))
        })
        .is_ok()
}

/// The copy can be opened as a database, and lasts as long as its folder.
pub fn checked_copy(file: &Path) -> Result<(TempDir, PathBuf)> {
    let refuse = |why: String| {
        Error::Invalid(format!(
            "{} cannot be restored, and nothing was changed: {why}",
            file.display()
        ))
    };
    if has_writes_in_log(file) {
        return Err(refuse("its latest writes are in the file beside it that ends in -wal. Run `grasp backup` on its folder first.".into()));
    }
    let folder = tempfile::tempdir()
        .map_err(|cause| refuse(format!("there is no temporary folder ({cause}).")))?;
    let copy = folder.path().join("backup.sqlite");
    // Not `fs::copy`, which would keep a read-only file so.
    std::fs::File::open(file)
        .and_then(|mut source| std::io::copy(&mut source, &mut std::fs::File::create(&copy)?))
        .map_err(|cause| {
            refuse(format!("it could not be copied to the temporary folder ({cause})."))
        })?;
    match fault(&copy) {
        Ok(None) => {
            Connection::open(&copy)?.execute_batch("PRAGMA application_id = 0")?;
            Ok((folder, copy))
        }
        Ok(Some(fault)) => Err(refuse(format!("it is damaged ({fault}). Try an earlier backup."))),
        Err(cause) => Err(refuse(format!("it is damaged, or is no backup of Grasp's ({cause})."))),
    }
}

fn fault(file: &Path) -> rusqlite::Result<Option<String>> {
    crate::db::stop_counting_memory();
    let is_sealed = is_sealed(file);
    let connection = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let text = |query: &str| connection.query_row(query, [], |row| row.get::<_, String>(0));
    text("SELECT CAST(MAX(version) AS TEXT) FROM migrations")?;
    let structure = text("PRAGMA integrity_check(1)")?;
    let has_checksum = is_sealed || connection.table_exists(None, "backup")?;
    Ok(if structure != "ok" {
        Some(structure.replace('\n', " "))
    } else if has_checksum && text("SELECT checksum FROM backup")? != checksum(&connection)? {
        Some("its rows do not match their checksum".into())
    } else {
        None
    })
}

/// Of whatever tables the file has, so that a later version can check it before migrating it.
fn checksum(connection: &Connection) -> rusqlite::Result<String> {
    let mut hash = Sha256::new();
    let mut tables = connection.prepare(
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'backup' ORDER BY name",
    )?;
    for name in tables.query_map([], |row| row.get::<_, String>(0))? {
        let name = name?;
        hash.update(&name);
        let mut statement = connection
            .prepare(&format!("SELECT * FROM \"{}\" ORDER BY rowid", name.replace('"', "\"\"")))?;
        let (width, mut rows) = (statement.column_count(), statement.query([])?);
        while let Some(row) = rows.next()? {
            for column in 0..width {
                let (kind, number, bytes) = match row.get_ref(column)? {
                    ValueRef::Null => (0, 0, &[][..]),
                    ValueRef::Integer(number) => (1, number, &[][..]),
                    ValueRef::Real(number) => (2, number.to_bits() as i64, &[][..]),
                    ValueRef::Text(bytes) | ValueRef::Blob(bytes) => (3, bytes.len() as i64, bytes),
                };
                hash.update([kind]);
                hash.update(number.to_le_bytes());
                hash.update(bytes);
            }
        }
    }
    Ok(hex::encode(hash.finalize()))
}
