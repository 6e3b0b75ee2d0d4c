//! `max_execution_time`. As in PHP on Linux, it counts processor time, so waiting is free.

use std::cell::{Cell, RefCell};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

use crate::{Result, fatal, interrupt};

#[derive(Clone, Copy)]
struct Limit {
    seconds: u64,
    /// The clock's time before which the limit cannot be reached.
    earliest: Instant,
    /// The thread's processor time at which it is.
    deadline: Duration,
}

/// A thread that interrupts this one while a limit may have been reached. It outlasts requests, since starting a
/// thread takes longer than most of them, and ends when this is dropped.
struct Watchdog {
    alarm: Arc<Mutex<Option<Instant>>>,
    thread: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Watchdog {
    fn start() -> Option<Self> {
        let (alarm, (sender, receiver)) = (Arc::new(Mutex::new(None::<Instant>)), mpsc::channel());
        // SAFETY: The thread is joined when `WATCHDOG` is emptied or destroyed, both of which happen on this thread.
        let interrupt = unsafe { interrupt::remote() };
        let shared = alarm.clone();
        let watch = move || {
            // No limit is shorter than a second, so one that is set during a pause is seen in time.
            let (shortest, longest) = (Duration::from_millis(10), Duration::from_secs(1));
            let mut pause = shortest;
            while receiver.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let alarm = *shared.lock().unwrap_or_else(PoisonError::into_inner);
                let left = alarm.map_or(longest, |alarm| alarm.saturating_duration_since(Instant::now()));
                if left.is_zero() {
                    interrupt();
                }
                pause = left.clamp(shortest, longest);
            }
        };
        Some(Self { alarm, thread: Some((sender, thread::Builder::new().spawn(watch).ok()?)) })
    }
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
    static LIMIT: Cell<Option<Limit>> = const { Cell::new(None) };
}

fn used() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Gives the request this long from now, and says whether that worked. A limit that is not positive is none.
pub(crate) fn restart(seconds: i64) -> bool {
    let limit = u32::try_from(seconds).ok().filter(|&seconds| seconds > 0).map(|seconds| {
        let span = Duration::from_secs(seconds.into());
        Limit { seconds: seconds.into(), earliest: Instant::now() + span, deadline: used() + span }
    });
    if LIMIT.replace(limit).is_none() && limit.is_none() {
        return true;
    }
    WATCHDOG.with_borrow_mut(|watchdog| {
        *watchdog = watchdog.take().or_else(Watchdog::start);
        let Some(watchdog) = watchdog else { return false };
        *watchdog.alarm.lock().unwrap_or_else(PoisonError::into_inner) = limit.map(|limit| limit.earliest);
        true
    })
}

/// Runs `action` with the watchdog's thread stopped, as a fork needs. The time starts again after it.
pub fn without_time_limit<T>(action: impl FnOnce() -> T) -> T {
    let seconds = LIMIT.take().map_or(0, |limit| limit.seconds);
    WATCHDOG.take();
    let result = action();
    restart(seconds as i64);
    result
}

/// Ends the request if its time is up. Shutdown functions then get as long again.
pub(crate) fn check() -> Result<()> {
    let is_up = |limit: &Limit| Instant::now() >= limit.earliest && used() >= limit.deadline;
    let Some(Limit { seconds, .. }) = LIMIT.get().filter(is_up) else { return Ok(()) };
    restart(seconds as i64);
    Err(fatal!("Maximum execution time of {seconds} second{} exceeded", if seconds == 1 { "" } else { "s" }))
}
