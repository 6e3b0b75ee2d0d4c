//! Signals. The system's handler only queues them, and the program's handlers run between its operations.

use std::cell::{Cell, UnsafeCell};
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use libc::{siginfo_t, sigset_t};
use nix::errno::Errno;
use php2rs::signals::{self, Moment};
use php2rs::{
    Array, Callable, Given, Here, OrFalse, Ref, Result, Value, complain, fatal, literal, output, php_function,
    request_local, throw, type_error, value_error,
};
use php2rs_ext_standard::constants;
use php2rs_ext_standard::process::LastError;
use php2rs_ext_standard::stream::reason;

use crate::LAST_ERROR;

constants! {
    functions: [pcntl_signal, pcntl_signal_get_handler, pcntl_signal_dispatch, pcntl_async_signals, pcntl_alarm, pcntl_sigprocmask, pcntl_sigwaitinfo, pcntl_sigtimedwait],
    ;
    SIG_IGN = 1, SIG_DFL = 0, SIG_ERR = -1, SIGHUP = libc::SIGHUP, SIGINT = libc::SIGINT, SIGQUIT = libc::SIGQUIT,
    SIGILL = libc::SIGILL, SIGTRAP = libc::SIGTRAP, SIGABRT = libc::SIGABRT, SIGIOT = libc::SIGIOT, SIGBUS =
    libc::SIGBUS, SIGFPE = libc::SIGFPE, SIGKILL = libc::SIGKILL, SIGUSR1 = libc::SIGUSR1, SIGSEGV = libc::SIGSEGV,
    SIGUSR2 = libc::SIGUSR2, SIGPIPE = libc::SIGPIPE, SIGALRM = libc::SIGALRM, SIGTERM = libc::SIGTERM, SIGSTKFLT =
    libc::SIGSTKFLT, SIGCLD = 17, SIGCHLD = libc::SIGCHLD, SIGCONT = libc::SIGCONT, SIGSTOP = libc::SIGSTOP,
    SIGTSTP = libc::SIGTSTP, SIGTTIN = libc::SIGTTIN, SIGTTOU = libc::SIGTTOU, SIGURG = libc::SIGURG, SIGXCPU =
    libc::SIGXCPU, SIGXFSZ = libc::SIGXFSZ, SIGVTALRM = libc::SIGVTALRM, SIGPROF = libc::SIGPROF, SIGWINCH =
    libc::SIGWINCH, SIGPOLL = libc::SIGPOLL, SIGIO = libc::SIGIO, SIGPWR = libc::SIGPWR, SIGSYS = libc::SIGSYS,
    SIGBABY = 31, SIGRTMIN = 34, SIGRTMAX = 64, SIG_BLOCK = libc::SIG_BLOCK, SIG_UNBLOCK = libc::SIG_UNBLOCK,
    SIG_SETMASK = libc::SIG_SETMASK, SI_USER = libc::SI_USER, SI_KERNEL = libc::SI_KERNEL, SI_QUEUE =
    libc::SI_QUEUE, SI_TIMER = libc::SI_TIMER, SI_MESGQ = libc::SI_MESGQ, SI_ASYNCIO = libc::SI_ASYNCIO, SI_SIGIO =
    libc::SI_SIGIO, SI_TKILL = libc::SI_TKILL, CLD_EXITED = libc::CLD_EXITED, CLD_KILLED = libc::CLD_KILLED,
    CLD_DUMPED = libc::CLD_DUMPED, CLD_TRAPPED = libc::CLD_TRAPPED, CLD_STOPPED = libc::CLD_STOPPED, CLD_CONTINUED
    = libc::CLD_CONTINUED, TRAP_BRKPT = 1, TRAP_TRACE = 2, POLL_IN = 1, POLL_OUT = 2, POLL_MSG = 3, POLL_ERR = 4,
    POLL_PRI = 5, POLL_HUP = 6, ILL_ILLOPC = 1, ILL_ILLOPN = 2, ILL_ILLADR = 3, ILL_ILLTRP = 4, ILL_PRVOPC = 5,
    ILL_PRVREG = 6, ILL_COPROC = 7, ILL_BADSTK = 8, FPE_INTDIV = 1, FPE_INTOVF = 2, FPE_FLTDIV = 3, FPE_FLTOVF = 4,
    FPE_FLTUND = 5, FPE_FLTRES = 6, FPE_FLTINV = 7, FPE_FLTSUB = 8, SEGV_MAPERR = 1, SEGV_ACCERR = 2, BUS_ADRALN =
    libc::BUS_ADRALN, BUS_ADRERR = libc::BUS_ADRERR, BUS_OBJERR = libc::BUS_OBJERR,
}

const CAPACITY: usize = 64;

/// What has arrived and not been dispatched. Signals beyond its capacity are dropped, as in PHP.
struct Queue {
    length: AtomicUsize,
    // Only the handler, or code that has blocked all signals, touches it.
    entries: UnsafeCell<[siginfo_t; CAPACITY]>,
}

thread_local! {
    // SAFETY: `siginfo_t` holds only numbers.
    static QUEUE: Queue = const { Queue { length: AtomicUsize::new(0), entries: UnsafeCell::new(unsafe { zeroed() }) } };
    static IS_DISPATCHING: Cell<bool> = const { Cell::new(false) };
}

/// The thread that last set a handler.
static LISTENER: AtomicUsize = AtomicUsize::new(0);

/// Each signal's handler as the program gave it.
#[derive(Default)]
struct Handlers(BTreeMap<c_int, (Value, Option<Callable>)>);

impl Drop for Handlers {
    fn drop(&mut self) {
        self.0.keys().for_each(|&signal| _ = set_action(signal, libc::SIG_DFL, true));
        take_queued();
    }
}

request_local! {
    static HANDLERS: Handlers;
    static IS_ASYNC: bool;
}

extern "C" fn enqueue(signal: c_int, info: *mut siginfo_t, _: *mut c_void) {
    // SAFETY: The system gives a valid `info`, and blocks all signals meanwhile. The listener is alive, since its request removes this handler.
    unsafe {
        if libc::pthread_self() as usize != LISTENER.load(SeqCst) {
            libc::pthread_kill(LISTENER.load(SeqCst) as _, signal);
            return;
        }
        QUEUE.with(|queue| {
            if let Some(entry) = (*queue.entries.get()).get_mut(queue.length.load(SeqCst)) {
                *entry = *info;
                queue.length.fetch_add(1, SeqCst);
            }
        });
    }
    signals::notify();
}

fn set_of(signals: impl IntoIterator<Item = c_int>) -> sigset_t {
    // SAFETY: All zeros is the empty set, and `sigaddset` checks the number.
    unsafe {
        let mut set = zeroed();
        signals.into_iter().for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        set
    }
}

fn all_signals() -> std::ops::RangeInclusive<c_int> {
    1..=SIGRTMAX as c_int
}

fn change_mask(how: c_int, set: &sigset_t) -> sigset_t {
    let mut old = set_of([]);
    // SAFETY: It reads one set and writes one.
    unsafe { libc::pthread_sigmask(how, set, &mut old) };
    old
}

fn set_action(signal: c_int, handler: libc::sighandler_t, restarts: bool) -> bool {
    let sa_flags = libc::SA_SIGINFO | if restarts { libc::SA_RESTART } else { 0 };
    // SAFETY: The handler is `enqueue` or one of the system's.
    unsafe {
        libc::sigaction(
            signal,
            &libc::sigaction { sa_sigaction: handler, sa_mask: set_of(all_signals()), sa_flags, ..zeroed() },
            std::ptr::null_mut(),
        ) == 0
    }
}

fn take_queued() -> Vec<siginfo_t> {
    QUEUE.with(|queue| {
        if queue.length.load(SeqCst) == 0 {
            return Vec::new();
        }
        let mask = change_mask(libc::SIG_BLOCK, &set_of(all_signals()));
        // SAFETY: All signals are blocked.
        let taken = unsafe { &*queue.entries.get() }[..queue.length.swap(0, SeqCst)].to_vec();
        change_mask(libc::SIG_SETMASK, &mask);
        taken
    })
}

fn describe(info: &siginfo_t) -> Array {
    let number = |number: c_int| Value::from(i64::from(number));
    let mut fields = Array::record([
        (literal!("signo"), number(info.si_signo)),
        (literal!("errno"), number(info.si_errno)),
        (literal!("code"), number(info.si_code)),
    ]);
    // SAFETY: Every form of the union holds only numbers.
    unsafe {
        if info.si_signo == libc::SIGCHLD {
            fields.insert_new(literal!("status"), number(info.si_status()));
            fields.insert_new(literal!("utime"), info.si_utime());
            fields.insert_new(literal!("stime"), info.si_stime());
        }
        if matches!(i64::from(info.si_signo), SIGCHLD | SIGUSR1 | SIGUSR2 | SIGRTMIN..) {
            fields.insert_new(literal!("pid"), number(info.si_pid()));
            fields.insert_new(literal!("uid"), i64::from(info.si_uid()));
        }
    }
    fields
}

fn dispatch(moment: Moment) -> Result<()> {
    if (moment == Moment::Interrupt && !IS_ASYNC.with(|is_async| *is_async)) || IS_DISPATCHING.replace(true) {
        return Ok(());
    }
    let outcome = take_queued().iter().try_for_each(|info| {
        let handler = HANDLERS.with(|handlers| handlers.0.get(&info.si_signo)?.1.clone());
        handler.map_or(Ok(()), |handler| {
            handler.call(Here, &mut [i64::from(info.si_signo).into(), describe(info).into()]).map(drop)
        })
    });
    IS_DISPATCHING.set(false);
    if QUEUE.with(|queue| queue.length.load(SeqCst)) > 0 {
        signals::notify();
    }
    outcome
}

#[php_function]
fn pcntl_signal(
    signal: i64,
    #[ty("")] handler: &Value,
    #[default(true)] restart_syscalls: Given<bool>,
) -> Result<bool> {
    match signal {
        ..1 => return Err(value_error!(1, "must be greater than or equal to 1")),
        1..=SIGRTMAX => {}
        _ => return Err(value_error!(1, "must be less than {}", SIGRTMAX + 1)),
    }
    let (action, callable) = match handler.as_int() {
        Some(action @ (SIG_DFL | SIG_IGN)) => (action as libc::sighandler_t, None),
        Some(_) => return Err(value_error!(2, "must be either SIG_DFL or SIG_IGN when an integer value is given")),
        None => (
            enqueue as *const () as _,
            Some(
                Callable::resolve(handler)?
                    .map_err(|_| type_error!(2, "must be of type callable|int, {} given", handler.given_name()))?,
            ),
        ),
    };
    signals::install(dispatch);
    // SAFETY: It has no conditions.
    LISTENER.store(unsafe { libc::pthread_self() } as usize, SeqCst);
    // An alarm is set in order to end a wait.
    if !set_action(signal as c_int, action, restart_syscalls.0.unwrap_or(signal != SIGALRM)) {
        return Err(fatal!("Error installing signal handler for {signal}"));
    }
    HANDLERS.with(|handlers| handlers.0.insert(signal as c_int, (handler.clone(), callable)));
    Ok(true)
}

#[php_function(returns = "")]
fn pcntl_signal_get_handler(signal: i64) -> Result<Value> {
    if !(1..=SIGRTMAX).contains(&signal) {
        return Err(value_error!(1, "must be between 1 and {SIGRTMAX}"));
    }
    Ok(HANDLERS.with(|handlers| handlers.0.get(&(signal as c_int)).map_or(SIG_DFL.into(), |(given, _)| given.clone())))
}

#[php_function]
fn pcntl_signal_dispatch() -> Result<bool> {
    dispatch(Moment::Tick).map(|()| true)
}

#[php_function]
fn pcntl_async_signals(#[default(null)] enable: Option<bool>) -> bool {
    IS_ASYNC.with(|is_async| std::mem::replace(is_async, enable.unwrap_or(*is_async)))
}

#[php_function]
fn pcntl_alarm(seconds: i64) -> i64 {
    // SAFETY: It takes only a number.
    unsafe { libc::alarm(seconds as _) }.into()
}

/// The signals that are argument `number`.
fn listed(number: usize, signals: &Array, may_be_empty: bool) -> Result<sigset_t> {
    if signals.is_empty() && !may_be_empty {
        return Err(value_error!(number, "must not be empty"));
    }
    let checked = signals.values().map(|signal| match signal.as_int() {
        Some(signal @ 1..=SIGRTMAX) => Ok(signal as c_int),
        Some(_) => Err(value_error!(number, "signals must be between 1 and {SIGRTMAX}")),
        None => Err(type_error!(number, "signals must be of type int, {} given", signal.given_name())),
    });
    checked.collect::<Result<Vec<_>>>().map(set_of)
}

#[php_function]
fn pcntl_sigprocmask(mode: i64, signals: &Array, #[default(null)] old_signals: Option<&Ref>) -> Result<bool> {
    if !matches!(mode, SIG_BLOCK | SIG_UNBLOCK | SIG_SETMASK) {
        return Err(value_error!(1, "must be one of SIG_BLOCK, SIG_UNBLOCK, or SIG_SETMASK"));
    }
    let old = change_mask(mode as c_int, &listed(2, signals, mode == SIG_SETMASK)?);
    // SAFETY: It reads one set.
    let blocked = all_signals().filter(|&signal| unsafe { libc::sigismember(&old, signal) } == 1);
    old_signals.map(|old| old.set(blocked.map(i64::from).collect::<Array>().into())).transpose()?;
    php2rs::poll(Here).map(|()| true)
}

fn wait(set: &sigset_t, report: Option<&Ref>, timeout: Option<&libc::timespec>) -> Result<OrFalse<i64>> {
    output::flush();
    // SAFETY: `siginfo_t` holds only numbers.
    let mut info = unsafe { zeroed() };
    // SAFETY: It reads the set and any timeout, and writes one `siginfo_t`.
    match Errno::result(unsafe {
        libc::sigtimedwait(set, &mut info, timeout.map_or(std::ptr::null(), std::ptr::from_ref))
    }) {
        Ok(signal) => {
            report.map(|report| report.set(describe(&info).into())).transpose().map(|_| OrFalse(Some(signal.into())))
        }
        Err(Errno::EINTR | Errno::EAGAIN) => Ok(OrFalse(None)),
        Err(error) => complain!(WARNING, "{}", reason(error)).map(|()| OrFalse(LAST_ERROR.noted(Err(error)))),
    }
}

#[php_function]
fn pcntl_sigwaitinfo(signals: &Array, #[default([])] info: Given<&Ref>) -> Result<OrFalse<i64>> {
    wait(&listed(1, signals, false)?, info.0, None)
}

#[php_function]
fn pcntl_sigtimedwait(
    signals: &Array,
    #[default([])] info: Given<&Ref>,
    #[default(0)] seconds: i64,
    #[default(0)] nanoseconds: i64,
) -> Result<OrFalse<i64>> {
    let set = listed(1, signals, false)?;
    match (seconds, nanoseconds) {
        (..0, _) => Err(value_error!(3, "must be greater than or equal to 0")),
        (_, ..0 | 1_000_000_000..) => Err(value_error!(4, "must be between 0 and 1e9")),
        (0, 0) => Err(throw!(
            ValueError,
            "pcntl_sigtimedwait(): At least one of argument #3 ($seconds) or argument #4 ($nanoseconds) must be greater than 0"
        )),
        _ => wait(&set, info.0, Some(&libc::timespec { tv_sec: seconds, tv_nsec: nanoseconds })),
    }
}
