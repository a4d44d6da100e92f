//! One bound on the sandboxes of the whole process, since each may take a core and 512 MB.

use std::sync::{Condvar, LazyLock, Mutex, PoisonError};

static FREE: LazyLock<Mutex<usize>> = LazyLock::new(|| {
    Mutex::new(std::thread::available_parallelism().map_or(2, usize::from).clamp(2, 4))
});
static FREED: Condvar = Condvar::new();

pub struct Place(());

/// Waits for one.
pub fn take() -> Place {
    let free = FREE.lock().unwrap_or_else(PoisonError::into_inner);
    *FREED.wait_while(free, |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
    Place(())
}

impl Drop for Place {
    fn drop(&mut self) {
        *FREE.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        FREED.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    #[test]
    fn of_many_who_ask_together_at_most_four_have_one() {
        let (holders, most) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let hold = || {
            let _place = super::take();
            most.fetch_max(holders.fetch_add(1, SeqCst) + 1, SeqCst);
            std::thread::sleep(std::time::Duration::from_millis(5));
            holders.fetch_sub(1, SeqCst);
        };
        std::thread::scope(|scope| (0..30).for_each(|_| drop(scope.spawn(hold))));
        assert!((1..=4).contains(&most.into_inner()));
    }
}
