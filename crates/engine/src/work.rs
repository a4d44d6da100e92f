//! Work whose size a user decides runs off the threads that serve students, under a bound, and only
//! for as long as someone waits for it.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use tokio::runtime::Handle;
use tokio::sync::{Semaphore, SemaphorePermit, oneshot};

use crate::{Error, Result};

/// Each kind of work queues apart, so that a slow study file keeps nobody from their results.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    StudyFiles,
    Tables,
    /// Reading all of a study's records.
    Loading,
    Results,
    /// A checker, for a caller who waits.
    Checks,
}

/// How many of a kind run at once.
pub(crate) static WIDTH: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(2, usize::from).clamp(2, 4));

static LANES: LazyLock<[Semaphore; Lane::Checks as usize + 1]> =
    LazyLock::new(|| std::array::from_fn(|_| Semaphore::new(*WIDTH)));

thread_local! {
    static IS_ABANDONED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// Tells the work when its caller has gone.
struct Waiter(Arc<AtomicBool>);

impl Drop for Waiter {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Lane {
    pub async fn turn(self) -> Result<SemaphorePermit<'static>> {
        LANES[self as usize].acquire().await.map_err(Error::internal)
    }

    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let turn = self.turn().await?;
        in_background(move || {
            let _turn = turn;
            work()
        })
        .await
    }
}

/// For work that is brief, or that a student waits for.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}

/// It gives way to all other work for the processor, and so does any program that it starts.
pub(crate) async fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let ((sender, outcome), waiter) = (oneshot::channel(), Waiter(Arc::default()));
    let is_abandoned = waiter.0.clone();
    // A thread of its own, since a priority cannot be raised again.
    let spawned = std::thread::Builder::new().spawn(move || {
        // Only on Linux is a priority one thread's own. Failing that, the work is just less polite.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        let _ = IS_ABANDONED.with(|own| own.set(is_abandoned));
        let _ = sender.send(work());
    });
    spawned.map_err(Error::internal)?;
    outcome.await.map_err(Error::internal)
}

/// Freeing a large study takes a tenth of a second, which nobody should wait for.
pub(crate) fn drop_later(large: impl Send + 'static) {
    // Failing that, it is dropped here.
    let _ = std::thread::Builder::new().spawn(move || drop(large));
}

/// Ends the work of a `Lane` once nobody waits for it. Long loops call this, with no lock held.
pub(crate) fn stop_if_abandoned() {
    if IS_ABANDONED.with(|own| own.get().is_some_and(|flag| flag.load(Ordering::Relaxed))) {
        // Unlike a panic, this prints nothing.
        std::panic::resume_unwind(Box::new(()));
    }
}

/// Maps the parts on a few cores, in order, for work that is in a `Lane`.
pub(crate) fn side_by_side<T: Sync, R: Send>(parts: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let Some(is_abandoned) =
        IS_ABANDONED.with(|own| own.get().cloned()).filter(|_| parts.len() > 1)
    else {
        return parts.iter().map(work).collect();
    };
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let _ = IS_ABANDONED.with(|own| own.set(is_abandoned.clone()));
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(places.map_while(|place| Some((place, work(parts.get(place)?)))))
    };
    let mut done = std::thread::scope(|scope| {
        let helpers = Vec::from_iter((1..parts.len().min(*WIDTH)).map(|_| scope.spawn(take_turns)));
        let mut done = take_turns();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause)));
        }
        done
    });
    done.sort_by_key(|(place, _)| *place);
    done.into_iter().map(|(_, outcome)| outcome).collect()
}

/// For a staff request or a download, which may compute for long between one `await` and the next.
/// It is dropped when its caller is.
pub async fn on_own_thread<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> Result<T> {
    let ((mut sender, outcome), runtime) = (oneshot::channel(), Handle::current());
    tokio::task::spawn_blocking(move || {
        runtime.block_on(async move {
            tokio::select! {
                done = work => drop(sender.send(done)),
                () = sender.closed() => {}
            }
        })
    });
    outcome.await.map_err(Error::internal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn abandoned_work_stops_and_frees_its_turn() {
        for _ in 0..=*WIDTH {
            let ((began, has_begun), (alive, ended)) =
                (oneshot::channel(), oneshot::channel::<()>());
            let endless = Lane::Results.run(move || {
                let _alive = alive;
                began.send(()).unwrap();
                loop {
                    stop_if_abandoned();
                }
            });
            tokio::select! {
                _ = endless => unreachable!(),
                _ = has_begun => {}
            }
            ended.await.unwrap_err();
        }
    }

    #[tokio::test]
    async fn work_on_its_own_thread_may_block_and_ends_with_its_caller() {
        let ((go, wait), (alive, ended)) = (std::sync::mpsc::channel(), oneshot::channel::<()>());
        let (began, has_begun) = oneshot::channel();
        let blocking = on_own_thread(async move {
            let _alive = alive;
            began.send(()).unwrap();
            wait.recv().unwrap();
            std::future::pending::<()>().await
        });
        tokio::select! {
            _ = blocking => unreachable!(),
            _ = has_begun => go.send(()).unwrap(),
        }
        ended.await.unwrap_err();
    }
}
