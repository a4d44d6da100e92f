//! Brings a database up to this program's schema, in one transaction, since a server and a command may start together.

use rusqlite::Connection;
use sqlx::Executor;

use super::sqlite::Sqlite;
use super::{Database, Transaction, sql};
use crate::{Error, Result, off_thread};

const CREATE: &str = "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)";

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
pub fn blank_schema() -> Result<Connection> {
    super::stop_counting_memory();
    let connection = Connection::open_in_memory()?;
    MIGRATIONS.iter().try_for_each(|migration| connection.execute_batch(migration.sqlite))?;
    Ok(connection)
}

async fn apply(database: &Database, migrations: &'static [Migration]) -> Result<()> {
    let count = || sql("SELECT version FROM migrations");
    // A command that only reads should not wait for someone's import, nor need room on the disk.
    if count().all(database).await.is_ok_and(|applied| applied.len() == migrations.len()) {
        return Ok(());
    }
    let mut transaction = database.begin().await?;
    transaction.lock("migrations").await?;
    sql(CREATE).run(&mut transaction).await?;
    let applied = count().all(&mut transaction).await?.len();
    if applied > migrations.len() {
        return Err(Error::invalid(
            "This database was written by a newer Grasp. Upgrade the program to open it.",
        ));
    }
    if let (Database::Sqlite(sqlite), true) = (database, (1..migrations.len()).contains(&applied)) {
        keep_copy(sqlite, applied).await?;
    }
    for (version, migration) in (1_i64..).zip(migrations).skip(applied) {
        match &mut transaction {
            Transaction::Sqlite(session) => {
                session
                    .work(false, |connection| Ok(connection.execute_batch(migration.sqlite)?))
                    .await?
            }
            Transaction::Postgres(inner) => inner.execute(migration.postgres).await.map(drop)?,
        }
        sql("INSERT INTO migrations (version) VALUES ($1)")
            .bind(version)
            .run(&mut transaction)
            .await?;
    }
    transaction.commit().await
}

/// The caller's transaction keeps other writers out meanwhile.
async fn keep_copy(sqlite: &Sqlite, version: usize) -> Result<()> {
    let file = sqlite.path().to_owned();
    let copy = file.with_extension(format!("version-{version}.sqlite"));
    let failed = format!(
        "The database was left as it is, because it could not first be copied to {}.",
        copy.display()
    );
    off_thread(move || {
        let partial = super::copy::scratch_beside(&copy)?;
        Connection::open(file)?.execute("VACUUM INTO $1", [partial.to_string_lossy()])?;
        super::copy::put_in_place(partial, &copy)
    })
    .await?
    .map_err(|cause| Error::Invalid(format!("{failed} {cause}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::db::Location;

    const NEXT: Migration =
        Migration { sqlite: "ALTER TABLE settings RENAME value TO worth", postgres: "" };
    const BROKEN: Migration =
        Migration { sqlite: "DELETE FROM settings; SELECT nothing", postgres: "" };

    #[tokio::test]
    async fn a_file_is_copied_before_it_is_migrated_and_an_older_program_then_refuses_it() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(&Location::Folder(folder.path().into())).await.unwrap();
        sql("INSERT INTO settings VALUES ('a', 'kept')").commit(&database).await.unwrap();
        let and = |last: Migration| {
            &*MIGRATIONS
                .iter()
                .map(|known| Migration { ..*known })
                .chain([last])
                .collect::<Vec<_>>()
                .leak()
        };

        assert!(apply(&database, and(BROKEN)).await.is_err());
        apply(&database, and(NEXT)).await.unwrap();
        assert_eq!(
            sql("SELECT worth FROM settings")
                .one(&database)
                .await
                .unwrap()
                .get::<&str>("worth")
                .unwrap(),
            "kept"
        );
        assert!(run(&database).await.unwrap_err().to_string().contains("newer Grasp"));

        let copy = Connection::open(
            folder.path().join(format!("grasp.version-{}.sqlite", MIGRATIONS.len())),
        )
        .unwrap();
        assert_eq!(
            copy.query_row("SELECT value FROM settings", [], |row| row.get::<_, String>(0))
                .unwrap(),
            "kept"
        );
    }

    #[test]
    fn both_databases_get_the_same_schema() {
        let words = |script: &str| -> Vec<String> {
            let script = script.replace("BIGINT GENERATED BY DEFAULT AS IDENTITY", "INTEGER");
            let script = script.replace(" AUTOINCREMENT", "");
            let code = script.lines().flat_map(|line| line.split("--").next());
            code.flat_map(str::split_whitespace).map(str::to_owned).collect()
        };
        for migration in MIGRATIONS {
            assert_eq!(words(migration.sqlite), words(migration.postgres));
        }
    }
}
