//! Brings a database up to this program's schema. That is one transaction, since a server and a
//! command may start together.

use std::path::{Path, PathBuf};

use sqlx::sqlite::SqliteConnectOptions;

use super::{Database, Scratch, SqliteFile, sql};
use crate::error::ensure;
use crate::{Error, Result};

const CREATE: &str = "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)";
const COUNT: &str = "SELECT COUNT(*) FROM migrations";

#[derive(Clone, Copy)]
struct Migration {
    sqlite: &'static str,
    postgres: &'static str,
}

macro_rules! migration {
    ($file:literal) => {
        Migration {
            sqlite: include_str!(concat!("../../../../migrations/sqlite/", $file)),
            postgres: include_str!(concat!("../../../../migrations/postgres/", $file)),
        }
    };
}

/// In order; a migration's version is its position, from 1.
const MIGRATIONS: &[Migration] = &[migration!("0001_initial.sql"), migration!("0002_classes.sql")];

pub async fn run(database: &Database) -> Result<()> {
    apply(database, MIGRATIONS).await
}

/// An empty database in memory, whose tables and columns are this program's.
pub async fn blank_schema() -> Result<SqliteFile> {
    let mut file = SqliteFile::with(SqliteConnectOptions::new()).await?;
    for migration in MIGRATIONS {
        file.run(sql!(migration.sqlite)).await?;
    }
    Ok(file)
}

async fn apply(database: &Database, migrations: &[Migration]) -> Result<()> {
    // A command that only reads should not wait for someone's import, nor need room on the disk.
    if database.one(sql!(COUNT)).await.is_ok_and(|applied: usize| applied == migrations.len()) {
        return Ok(());
    }
    database
        .write(async |transaction| {
            transaction.lock("migrations");
            transaction.change(sql!(CREATE)).await?;
            let applied: usize = transaction.one(sql!(COUNT)).await?;
            let too_new =
                "This database was written by a newer Grasp. Upgrade the program to open it.";
            ensure(applied <= migrations.len(), too_new)?;
            if let (Database::Sqlite(sqlite), true) =
                (database, (1..migrations.len()).contains(&applied))
            {
                keep_copy(&sqlite.place.path, applied).await?;
            }
            for (version, migration) in (1_i64..).zip(migrations).skip(applied) {
                let script = if transaction.is_on_postgres() {
                    migration.postgres
                } else {
                    migration.sqlite
                };
                transaction.change(sql!(script)).await?;
                transaction.queue(sql!("INSERT INTO migrations (version) VALUES ($1)", version));
            }
            Ok(())
        })
        .await
}

fn copy_of(file: &Path, version: usize) -> PathBuf {
    file.with_extension(format!("version-{version}.sqlite"))
}

pub fn remove_copies(file: &Path) -> Result<()> {
    let copies = (1..MIGRATIONS.len()).map(|version| copy_of(file, version));
    copies.filter(|copy| copy.exists()).try_for_each(|copy| {
        std::fs::remove_file(&copy).map_err(|cause| {
            Error::Invalid(format!(
                "{} still holds what was erased, and cannot be deleted: {cause}.",
                copy.display()
            ))
        })
    })
}

/// The caller's transaction keeps other writers out meanwhile.
async fn keep_copy(file: &Path, version: usize) -> Result<()> {
    let kept = copy_of(file, version);
    let copying = async {
        let partial = Scratch::beside(&kept)?;
        let mut source = SqliteFile::open(file).await?;
        source.run(sql!("VACUUM INTO $1", partial.file().display().to_string())).await?;
        source.close().await?;
        partial.put_in_place(&kept)
    };
    copying.await.map_err(|cause| {
        Error::Invalid(format!(
            "The database was left as it is, because it could not first be copied to {}. {cause}",
            kept.display()
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::db::Location;

    #[tokio::test]
    async fn a_file_is_copied_before_it_is_migrated_and_an_older_program_then_refuses_it() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(&Location::Folder(folder.path().into())).await.unwrap();
        database.change(sql!("INSERT INTO settings VALUES ('a', 'kept')")).await.unwrap();
        let and = |sqlite| [MIGRATIONS, &[Migration { sqlite, postgres: "" }]].concat();

        let broken = apply(&database, &and("DELETE FROM settings; SELECT nothing")).await;
        assert!(broken.unwrap_err().to_string().contains("nothing"));
        apply(&database, &and("ALTER TABLE settings RENAME value TO worth")).await.unwrap();
        assert_eq!(
            database.one::<String>(sql!("SELECT worth FROM settings")).await.unwrap(),
            "kept"
        );
        assert!(run(&database).await.unwrap_err().to_string().contains("newer Grasp"));

        let copy = folder.path().join(format!("grasp.version-{}.sqlite", MIGRATIONS.len()));
        let mut copy = SqliteFile::open(&copy).await.unwrap();
        assert_eq!(copy.all::<String>(sql!("SELECT value FROM settings")).await.unwrap(), ["kept"]);
    }

    #[test]
    fn both_databases_get_the_same_schema() {
        let words = |script: &str| -> Vec<String> {
            let script = script.replace("BIGINT GENERATED BY DEFAULT AS IDENTITY", "INTEGER");
            let script = script.replace(" AUTOINCREMENT", "").replace(" WITHOUT ROWID", "");
            let code = script.lines().flat_map(|line| line.split("--").next());
            code.flat_map(str::split_whitespace).map(str::to_owned).collect()
        };
        for migration in MIGRATIONS {
            assert_eq!(words(migration.sqlite), words(migration.postgres));
        }
    }
}
