//! `max_execution_time`. As in PHP on Linux, it counts processor time, so waiting is free.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::{Result, fatal, interrupt};

/// A thread that interrupts this one once the time is up. It ends when this is dropped.
struct Watchdog {
    seconds: u64,
    /// The thread's own time at which the limit is reached. The watchdog sees only the process's, which runs no slower.
    deadline: Duration,
    is_up: Arc<AtomicBool>,
    thread: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            // The thread has no result, and cannot panic.
            let _ = thread.join();
        }
    }
}

thread_local! {
    static WATCHDOG: RefCell<Option<Watchdog>> = const { RefCell::new(None) };
}

fn used() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

fn used_by_thread() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Gives the request this long from now, and says whether that worked. A limit that is not positive is none.
pub(crate) fn restart(seconds: i64) -> bool {
    WATCHDOG.take();
    let Ok(seconds @ 1..) = u64::try_from(seconds) else { return true };
    let (deadline, (sender, receiver)) = (used() + Duration::from_secs(seconds), mpsc::channel());
    // SAFETY: The thread is joined when `WATCHDOG` is emptied or destroyed, both of which happen on this thread.
    let interrupt = unsafe { interrupt::remote() };
    let is_up = Arc::new(AtomicBool::new(false));
    let flag = is_up.clone();
    let watch = move || {
        let pause = || deadline.saturating_sub(used()).max(Duration::from_millis(10));
        while receiver.recv_timeout(pause()) == Err(RecvTimeoutError::Timeout) {
            if used() >= deadline {
                flag.store(true, Relaxed);
                interrupt();
            }
        }
    };
    let Ok(thread) = thread::Builder::new().spawn(watch) else { return false };
    let deadline = used_by_thread() + Duration::from_secs(seconds);
    WATCHDOG.set(Some(Watchdog { seconds, deadline, is_up, thread: Some((sender, thread)) }));
    true
}

/// Runs `action` with the watchdog's thread stopped, as a fork needs. The time starts again after it.
pub fn without_time_limit<T>(action: impl FnOnce() -> T) -> T {
    let seconds = WATCHDOG.take().map_or(0, |watchdog| watchdog.seconds);
    let result = action();
    restart(seconds as i64);
    result
}

/// Ends the request if its time is up. Shutdown functions then get as long again.
pub(crate) fn check() -> Result<()> {
    let expired = WATCHDOG.with_borrow(|watchdog| {
        let is_up = |watchdog: &&Watchdog| watchdog.is_up.swap(false, Relaxed) && used_by_thread() >= watchdog.deadline;
        watchdog.as_ref().filter(is_up).map(|watchdog| watchdog.seconds)
    });
    let Some(seconds) = expired else { return Ok(()) };
    restart(seconds as i64);
    Err(fatal!("Maximum execution time of {seconds} second{} exceeded", if seconds == 1 { "" } else { "s" }))
}
