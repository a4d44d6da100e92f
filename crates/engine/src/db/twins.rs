//! Two snapshots of one moment, so that a large study can be read on two cores.

use tokio::sync::{Semaphore, SemaphorePermit};

use super::{Database, Transaction, sql};
use crate::work::on_own_thread;
use crate::{Busy, Result};

/// Making one takes three connections at once, so many readers could leave each other with none.
static TWINS: Semaphore = Semaphore::const_new(2);

pub(super) struct Twin {
    snapshot: Transaction,
    _turn: SemaphorePermit<'static>,
}

impl Database {
    /// The snapshot that `opening` gives. It gets no twin if others have them, nor if anyone writes
    /// while the two are being opened.
    pub async fn twinned(
        &self,
        opening: impl Future<Output = Result<Transaction>>,
    ) -> Result<Transaction> {
        let Ok(turn) = TWINS.try_acquire() else { return ready(opening.await?).await };
        let before = self.state().await?;
        let mut snapshot = ready(opening.await?).await?;
        let twin = ready(self.snapshot().await?).await?;
        if self.state().await? == before {
            snapshot.twin = Some(Box::new(Twin { snapshot: twin, _turn: turn }));
        }
        Ok(snapshot)
    }
}

async fn ready(mut snapshot: Transaction) -> Result<Transaction> {
    snapshot.map_file().await?;
    // The first read fixes its moment.
    snapshot.has(sql!("SELECT version FROM migrations")).await?;
    Ok(snapshot)
}

impl Transaction {
    /// Makes both reads: at once if it has a twin, which that uses up.
    pub async fn read_both<A: Send + 'static, B>(
        &mut self,
        first: impl for<'a> FnOnce(&'a mut Self) -> Busy<'a, A> + Send + 'static,
        second: impl AsyncFnOnce(&mut Self) -> Result<B>,
    ) -> Result<(A, B)> {
        let Some(mut twin) = self.twin.take() else {
            return Ok((first(self).await?, second(self).await?));
        };
        let aside = on_own_thread(async move { first(&mut twin.snapshot).await });
        let (first, second) = futures::future::join(aside, second(self)).await;
        Ok((first??, second?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::db::Location;

    #[tokio::test]
    async fn both_reads_see_one_moment_whenever_someone_writes() {
        let folder = tempfile::tempdir().unwrap();
        let db = &Database::open(&Location::Folder(folder.path().into())).await.unwrap();
        let write =
            async |name: &str| db.change(sql!("INSERT INTO settings VALUES ($1, '')", name)).await;
        fn count(snapshot: &mut Transaction) -> Busy<'_, usize> {
            Box::pin(snapshot.one(sql!("SELECT COUNT(*) FROM settings")))
        }
        for (is_disturbed, rows) in [(false, 0), (true, 1)] {
            let opening = async {
                let mut snapshot = db.snapshot().await?;
                count(&mut snapshot).await?;
                if is_disturbed {
                    write("meanwhile").await?;
                }
                Ok(snapshot)
            };
            let mut snapshot = db.twinned(opening).await.unwrap();
            assert_eq!(snapshot.twin.is_some(), !is_disturbed);
            write(&format!("after {rows}")).await.unwrap();
            let both = snapshot.read_both(count, async |own| count(own).await).await;
            assert_eq!(both.unwrap(), (rows, rows));
        }
    }
}
