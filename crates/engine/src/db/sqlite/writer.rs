//! The one connection that writes. Transactions take turns on it, each in a savepoint, and all that
//! were waiting together share one commit, since the disk takes only about a thousand in a second.
//! Nobody is told of success before that commit.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::sqlite::SqliteConnectOptions;
use tokio::sync::{Mutex, OwnedMutexGuard, oneshot};

use super::file::SharedFile;
use super::place::{self, Place};
use super::{PATIENCE, closed};
use crate::db::row::Sink;
use crate::db::{BACKUP_MARK, SqliteFile, Statement, sql};
use crate::error::invalid;
use crate::{Error, Result};

const SETTINGS: &str = "
    PRAGMA synchronous = FULL;
    -- What a person withdraws is overwritten, not just marked as free.
    PRAGMA secure_delete = ON;
    -- Savepoints keep their pages in memory, and not in a file outside the data folder.
    PRAGMA temp_store = MEMORY;
    PRAGMA wal_autocheckpoint = 4000;
    PRAGMA journal_size_limit = 33554432;
    -- A read opens the log, which then stays for as long as this connection does.
    SELECT 1 FROM sqlite_schema WHERE name = '';
    PRAGMA busy_timeout = 0";
/// It also takes back the larger cache that many new rows are given.
const BEGIN: &str = "PRAGMA cache_size = -16000; BEGIN IMMEDIATE";

#[derive(Clone)]
pub struct Writer(Arc<Mutex<Group>>);

struct Group {
    /// Gone once the database is closed.
    file: Option<SharedFile>,
    place: Arc<Place>,
    state: GroupState,
    /// Those whose turn is over, and who wait for the commit.
    waiting: Vec<oneshot::Sender<Result<()>>>,
}

#[derive(PartialEq)]
enum GroupState {
    Idle,
    Open,
    /// A turn is under way, or has failed or been dropped. Its savepoint may still stand, and some
    /// faults, such as a full disk, make SQLite undo the whole group by itself.
    InDoubt,
    /// The same, for a turn that has the group to itself and no savepoint.
    Alone,
}

pub struct WriterTurn {
    group: OwnedMutexGuard<Group>,
    is_in_place: bool,
}

pub(super) async fn connect(path: &Path) -> Result<SharedFile> {
    place::refuse_lone_log(path)?;
    let options = SqliteConnectOptions::new().filename(path).create_if_missing(true);
    let mut shared = SharedFile::with(options).await?;
    let file = shared.file();
    // In use it would no longer match its checksum, and the next backup could replace it.
    if file.all::<i64>(sql!("PRAGMA application_id")).await? == [BACKUP_MARK] {
        return invalid("It is a backup. Load it into a new folder with `grasp restore`.");
    }
    // Switching a new file to WAL does not wait for another process that is doing the same.
    run_once_free(file, "PRAGMA journal_mode = WAL", Instant::now()).await?;
    file.run(sql!(SETTINGS)).await?;
    Ok(shared)
}

/// It tries more often than SQLite would, whose long naps a busy process would outrun.
async fn run_once_free(file: &mut SqliteFile, text: &'static str, since: Instant) -> Result<u64> {
    loop {
        match file.run(sql!(text)).await {
            Err(Error::Busy) if since.elapsed() < PATIENCE => {}
            outcome => return outcome,
        }
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
}

impl Writer {
    pub(super) fn new(file: SharedFile, place: Arc<Place>) -> Self {
        let group = Group { file: Some(file), place, state: GroupState::Idle, waiting: Vec::new() };
        Self(Arc::new(Mutex::new(group)))
    }

    /// The caller sets the savepoint `turn`.
    pub async fn turn(&self, is_in_place: bool) -> Result<WriterTurn> {
        Ok(WriterTurn { group: self.begin(GroupState::InDoubt).await?, is_in_place })
    }

    /// For many rows. Under a savepoint SQLite would keep each page again for each statement that changes it.
    pub async fn turn_alone(&self) -> Result<WriterTurn> {
        Ok(WriterTurn { group: self.begin(GroupState::Alone).await?, is_in_place: false })
    }

    async fn begin(&self, under_way: GroupState) -> Result<OwnedMutexGuard<Group>> {
        let (since, is_alone) = (Instant::now(), under_way == GroupState::Alone);
        let mut group = self.0.clone().lock_owned().await;
        if group.state != GroupState::Open || is_alone {
            let writer = self.clone();
            group = to_the_end(async move {
                match is_alone {
                    true => group.commit().await,
                    false => group.settle_doubt().await,
                }
                if group.state == GroupState::Idle {
                    run_once_free(group.file()?, BEGIN, since).await?;
                    group.state = GroupState::Open;
                    // The lock is fair, so the commit comes after everyone who is waiting now.
                    tokio::spawn(async move { writer.0.lock().await.commit().await });
                }
                Ok(group)
            })
            .await?;
        }
        group.state = under_way;
        Ok(group)
    }

    /// False if a reader is in the way, for whom it hardly waits: that holds up every other write.
    pub async fn empty_log(&self) -> Result<bool> {
        const EMPTY: &str = "PRAGMA wal_checkpoint(TRUNCATE)";
        let mut group = self.0.clone().lock_owned().await;
        to_the_end(async move {
            group.commit().await;
            group.run("PRAGMA busy_timeout = 50").await?;
            let was_busy = group.file()?.all::<bool>(sql!(EMPTY)).await;
            group.run("PRAGMA busy_timeout = 0").await?;
            Ok(was_busy? == [false])
        })
        .await
    }

    /// False if another process is writing.
    pub async fn vacuum(&self) -> Result<bool> {
        let mut group = self.0.clone().lock_owned().await;
        to_the_end(async move {
            group.commit().await;
            match group.run("VACUUM").await {
                Err(Error::Busy) => Ok(false),
                outcome => outcome.map(|()| true),
            }
        })
        .await
    }

    /// The last connection to close folds the log into the file.
    pub async fn close(&self) {
        let mut group = self.0.clone().lock_owned().await;
        let _ = to_the_end(async move {
            group.commit().await;
            group.rescue_log().await;
            group.file.take().ok_or_else(closed)?.close().await
        })
        .await;
    }
}

/// A request can be dropped at any `await`, which must not leave the group half changed.
async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(Error::internal)?
}

impl Group {
    fn file(&mut self) -> Result<&mut SqliteFile> {
        self.file.as_mut().map(SharedFile::file).ok_or_else(closed)
    }

    async fn run(&mut self, text: &'static str) -> Result<()> {
        self.file()?.run(sql!(text)).await.map(drop)
    }

    async fn settle_doubt(&mut self) {
        if self.state == GroupState::Alone {
            self.end(Err(Error::internal("A step was given up."))).await;
        }
        if self.state != GroupState::InDoubt {
            return;
        }
        let is_clean = match self.run("ROLLBACK TO turn; RELEASE turn").await {
            Err(Error::Database(cause)) => cause.starts_with("no such savepoint"),
            outcome => outcome.is_ok(),
        };
        // Only if the group's transaction is gone can another begin.
        if is_clean && self.run("BEGIN").await.is_err() {
            self.state = GroupState::Open;
        } else {
            self.end(Err(Error::Database("a fault in another write undid this one too".into())))
                .await;
        }
    }

    async fn commit(&mut self) {
        self.settle_doubt().await;
        if self.state == GroupState::Open {
            let outcome = match self.place.check() {
                Ok(()) => self.run("COMMIT").await,
                moved => moved,
            };
            self.end(outcome).await;
        }
    }

    async fn end(&mut self, outcome: Result<()>) {
        if outcome.is_err() {
            // SQLite may have undone it already.
            let _ = self.run("ROLLBACK").await;
            self.rescue_log().await;
        }
        self.state = GroupState::Idle;
        for waiter in self.waiting.drain(..) {
            // Someone who has gone needs no answer.
            let _ = waiter.send(outcome.clone());
        }
    }

    /// If the file and its log have been parted, this connection is the last to hold both.
    async fn rescue_log(&mut self) {
        if self.place.check().is_err() {
            let _ = self.run("PRAGMA wal_checkpoint(FULL)").await;
        }
    }
}

impl WriterTurn {
    pub async fn send(
        &mut self,
        queued: Vec<Statement>,
        last: Option<Statement>,
        sink: Sink<'_>,
    ) -> Result<u64> {
        let shared = self.group.file.as_mut().ok_or_else(closed)?;
        if !self.is_in_place {
            return shared.file().send(queued, last, sink).await;
        }
        let mut statements = queued.into_iter().chain(last);
        statements.try_fold(0, |_, statement| shared.in_place().run(&statement, sink))
    }

    pub fn has_savepoint(&self) -> bool {
        self.group.state != GroupState::Alone
    }

    /// For once its statements have succeeded, and any savepoint is released.
    pub async fn end(mut self) -> Result<()> {
        let (sender, committed) = oneshot::channel();
        self.group.state = GroupState::Open;
        self.group.waiting.push(sender);
        drop(self);
        committed.await.unwrap_or_else(|_| Err(closed()))
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;
    use crate::db::{Database, Location};

    fn put(name: &str) -> Statement {
        sql!("INSERT INTO settings (name, value) VALUES ($1, '')", name)
    }

    async fn stored(database: &Database) -> String {
        let names = database.all::<String>(sql!("SELECT name FROM settings ORDER BY name"));
        names.await.unwrap().concat()
    }

    async fn open(folder: &tempfile::TempDir) -> Database {
        Database::open(&Location::Folder(folder.path().into())).await.unwrap()
    }

    #[tokio::test]
    async fn a_transaction_that_fails_or_is_dropped_leaves_the_rest_of_its_group_whole() {
        let folder = tempfile::tempdir().unwrap();
        let database = &open(&folder).await;
        let write = async |names: &[&str], outcome: Result<()>| {
            let work = async |transaction: &mut crate::db::Transaction| {
                for name in names {
                    transaction.change(put(name)).await?;
                }
                outcome
            };
            database.write(work).await
        };
        let (sent, has_sent) = oneshot::channel();
        let dropped = database.write(async |transaction| {
            transaction.change(put("d")).await?;
            transaction.change(put("e")).now_or_never();
            sent.send(()).unwrap();
            std::future::pending::<Result<()>>().await
        });
        let told = tokio::join!(
            write(&["a"], Ok(())),
            write(&["b", "a"], Ok(())),
            write(&["c"], Err(Error::Forbidden)),
            futures::future::select(Box::pin(dropped), has_sent).map(drop),
            write(&["f"], Ok(()))
        );
        let (Ok(()), Err(Error::Database(cause)), Err(Error::Forbidden), (), Ok(())) = &told else {
            panic!("{told:?}")
        };
        assert!(cause.contains("UNIQUE"), "{cause}");
        assert_eq!(stored(database).await, "af");
    }

    #[tokio::test]
    async fn a_step_that_fails_or_is_dropped_keeps_nothing_and_undoes_nobody_else() {
        let folder = tempfile::tempdir().unwrap();
        let database = &open(&folder).await;
        let step = async |names: &[&str], is_dropped: bool| {
            let mut steps = database.steps();
            let mut transaction = steps.begin().await?;
            for name in names {
                transaction.change(put(name)).await?;
            }
            if is_dropped { Ok(()) } else { steps.commit(transaction).await }
        };
        let told = tokio::join!(
            database.change(put("a")),
            step(&["b", "a"], false),
            database.change(put("c")),
            step(&["d"], true),
            step(&["e"], false),
            database.change(put("f")),
        );
        assert!(matches!(told, (Ok(1), Err(_), Ok(1), Ok(()), Ok(()), Ok(1))), "{told:?}");
        assert_eq!(stored(database).await, "acef");
    }

    #[tokio::test]
    async fn nobody_is_told_of_success_when_their_group_is_undone() {
        let folder = tempfile::tempdir().unwrap();
        let database = &open(&folder).await;
        let has_seen_it = database.write(async |_| Ok(0));
        let undoing = sql!("INSERT OR ROLLBACK INTO settings (name, value) VALUES ('a', '')");
        let changes = [database.change(put("a")), has_seen_it.boxed(), database.change(undoing)];
        let (undone, later) =
            tokio::join!(futures::future::join_all(changes), database.change(put("b")));
        for (told, cause) in undone.into_iter().zip(["undid this", "undid this", "UNIQUE"]) {
            assert!(told.unwrap_err().to_string().contains(cause));
        }
        assert_eq!((later.unwrap(), stored(database).await), (1, "b".into()));
    }
}
