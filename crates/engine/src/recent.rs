//! The last thing of each kind that was made of a whole study. It is given again only where making
//! it anew would give the same, so no write has to know of it.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::db::Database;
use crate::{Busy, Result};

const KEPT_FOR: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Recent(Mutex<HashMap<TypeId, Arc<Shelf>>>);

struct Shelf {
    name: String,
    /// Locked while it is being made.
    kept: tokio::sync::Mutex<Option<Kept>>,
}

struct Kept {
    value: Arc<dyn Any + Send + Sync>,
    /// The database's, just before the value was read from it.
    state: String,
    begun: Instant,
    last_used: Instant,
}

impl Recent {
    /// `name` must say all that `make` depends on, but for what it reads from the database.
    pub async fn get_or_make<T: Send + Sync + 'static>(
        &self,
        db: &Database,
        name: String,
        make: Busy<'_, Arc<T>>,
    ) -> Result<Arc<T>> {
        let (asked, shelf) = (Instant::now(), self.shelf(TypeId::of::<T>(), name));
        let mut kept = shelf.kept.lock().await;
        let (begun, state) = (Instant::now(), db.state().await?);
        // What was begun after this was asked for is new enough, even during a class.
        if let Some(kept) = kept.as_mut().filter(|kept| kept.state == state || kept.begun > asked)
            && let Ok(value) = kept.value.clone().downcast()
        {
            kept.last_used = Instant::now();
            return Ok(value);
        }
        *kept = None;
        let value = make.await?;
        *kept = Some(Kept { value: value.clone(), state, begun, last_used: Instant::now() });
        Ok(value)
    }

    /// Frees what is out of date or unused. So nothing that was erased stays here either.
    pub async fn tidy(&self, db: &Database) -> Result<()> {
        if self.shelves().is_empty() {
            return Ok(());
        }
        let state = db.state().await?;
        let is_useful = |kept: &Kept| kept.state == state && kept.last_used.elapsed() < KEPT_FOR;
        self.shelves().retain(|_, shelf| {
            Arc::get_mut(shelf)
                .is_none_or(|idle| idle.kept.get_mut().as_ref().is_some_and(is_useful))
        });
        Ok(())
    }

    fn shelf(&self, kind: TypeId, name: String) -> Arc<Shelf> {
        let mut shelves = self.shelves();
        if shelves.get(&kind).is_none_or(|shelf| shelf.name != name) {
            shelves.insert(kind, Arc::new(Shelf { name, kept: Default::default() }));
        }
        shelves[&kind].clone()
    }

    fn shelves(&self) -> MutexGuard<'_, HashMap<TypeId, Arc<Shelf>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::db::{Location, sql};

    #[tokio::test]
    async fn a_value_is_given_again_only_while_nobody_has_written() {
        let (folder, recent) = (tempfile::tempdir().unwrap(), Recent::default());
        let location = Location::Folder(folder.path().into());
        let (db, other) = (Database::open(&location).await, Database::open(&location).await);
        let (db, other) = (db.unwrap(), other.unwrap());
        let get = async |name: &str, fresh: u8| {
            let make = Box::pin(async move { Ok(Arc::new(fresh)) });
            *recent.get_or_make(&db, name.into(), make).await.unwrap()
        };
        let write = async |db: &Database, name: &str| {
            db.change(sql!("INSERT INTO settings VALUES ($1, '')", name)).await.unwrap()
        };
        assert_eq!([get("a", 1).await, get("a", 2).await, get("b", 3).await], [1, 1, 3]);
        write(&db, "own").await;
        assert_eq!(get("b", 4).await, 4);
        write(&other, "another's").await;
        assert_eq!(get("b", 5).await, 5);

        recent.tidy(&db).await.unwrap();
        assert_eq!(get("b", 6).await, 5);
        write(&other, "last").await;
        recent.tidy(&db).await.unwrap();
        assert!(recent.shelves().is_empty());
    }

    #[tokio::test]
    async fn those_who_wait_together_share_one_reading_though_the_data_keep_changing() {
        let (folder, recent) = (tempfile::tempdir().unwrap(), Recent::default());
        let db = &Database::open(&Location::Folder(folder.path().into())).await.unwrap();
        let get = async |fresh: u32| {
            let make = Box::pin(async move {
                db.change(sql!("INSERT INTO settings VALUES ($1, '')", fresh.to_string())).await?;
                Ok(Arc::new(fresh))
            });
            *recent.get_or_make(db, "a".into(), make).await.unwrap()
        };
        assert_eq!(futures::future::join_all([1, 2, 3, 4].map(get)).await, [1, 2, 2, 2]);
    }
}
