//! A worker process. Its one main thread takes turns between the connections and a script, so that a request crosses
//! no thread. While a script runs long, a standby thread tends the connections and relays their requests to whichever
//! worker is free next.

use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{future, io, thread};

use nix::sys::signal::SigSet;
use php2rs::lifecycle;
use php2rs_ext_standard::http::Incoming;
use tokio::io::AsyncReadExt;
use tokio::runtime::{self, Runtime};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Mutex, mpsc, oneshot, watch};
use tokio::task::{self, JoinSet};
use tokio::{select, time};

use crate::listener::{Bound, Listener};
use crate::reply::Reply;
use crate::route::Route;
use crate::{Protocol, Server, execute, fastcgi, files, http};

/// The standby thread steps in when it sees the same script twice, this far apart.
const STANDBY_PAUSE: Duration = Duration::from_millis(20);

/// Scripts that are waiting run one after another for this long, which saves system calls.
const BATCH: Duration = Duration::from_micros(500);

static RUNTIME: OnceLock<Runtime> = OnceLock::new();

pub(crate) struct Sockets {
    pub(crate) public: Bound,
    /// Where free workers take the requests of busy ones.
    pub(crate) relay: Bound,
    pub(crate) relay_path: PathBuf,
    /// It ends when the supervisor stops or dies.
    pub(crate) lifeline: UnixStream,
}

/// A request for the script that its `SCRIPT_FILENAME` names.
pub(crate) struct Job {
    pub(crate) incoming: Incoming,
    pub(crate) reply: oneshot::Sender<Reply>,
}

/// A connection's hold on its worker, which ends once it has none.
#[derive(Clone)]
pub(crate) struct Desk {
    pub(crate) server: &'static Server,
    jobs: mpsc::UnboundedSender<Job>,
    is_stopping: watch::Receiver<bool>,
}

impl Desk {
    /// `path` is decoded.
    pub(crate) async fn respond(&self, path: &[u8], mut incoming: Incoming) -> Reply {
        match self.server.site.route(path, &mut incoming.variables) {
            Route::Script => {
                let (reply, replied) = oneshot::channel();
                // A failure drops the job, which the other half sees.
                let _ = self.jobs.send(Job { incoming, reply });
                replied.await.unwrap_or_else(|_| Reply::refusal(502, "The worker ended before it answered."))
            }
            Route::File(file) => files::serve(file, &incoming.variables),
            Route::Reply(reply) => reply,
        }
    }

    pub(crate) async fn stopping(&self) {
        // The sender outlives the connections.
        let _ = self.is_stopping.clone().wait_for(|&is_stopping| is_stopping).await;
    }
}

/// What the two threads share.
struct Shift {
    queue: Mutex<mpsc::UnboundedReceiver<Job>>,
    /// The number of the running script.
    running: watch::Sender<Option<u64>>,
}

/// Lets the connections write what the running script has sent.
pub(crate) fn tend_connections() {
    RUNTIME.get().inspect(|runtime| runtime.block_on(task::yield_now()));
}

pub(crate) fn work(server: &'static Server, sockets: Sockets, blocked: SigSet) -> io::Result<()> {
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let runtime = RUNTIME.get_or_init(|| runtime);
    let ((jobs, queue), (stop, is_stopping)) = (mpsc::unbounded_channel(), watch::channel(false));
    let shift: &Shift = Box::leak(Box::new(Shift { queue: Mutex::new(queue), running: watch::Sender::new(None) }));
    let mut intake = {
        let _context = runtime.enter();
        runtime.spawn(await_stop(sockets.lifeline, stop)?);
        let public = Some((sockets.public.register()?, Desk { server, jobs, is_stopping }));
        Intake { server, public, relay: sockets.relay.register()?, relayed: JoinSet::new(), shift }
    };
    let relay_path: &Path = Box::leak(sockets.relay_path.into());
    thread::Builder::new().spawn(move || stand_by(runtime, shift, relay_path))?;
    blocked.thread_unblock()?;

    let mut runner = execute::Runner::new(&server.site);
    let mut numbers = 0..;
    while let Some(first) = runtime.block_on(intake.next()) {
        let start = Instant::now();
        let waiting = || shift.queue.try_lock().ok().filter(|_| start.elapsed() < BATCH)?.try_recv().ok();
        for job in [first].into_iter().chain(std::iter::from_fn(waiting)) {
            shift.running.send_replace(numbers.next());
            runner.run(job)?;
        }
        shift.running.send_replace(None);
    }
    runtime.block_on(intake.relayed.join_all());
    lifecycle::module_shutdown();
    Ok(())
}

fn await_stop(lifeline: UnixStream, stop: watch::Sender<bool>) -> io::Result<impl Future<Output = ()>> {
    lifeline.set_nonblocking(true)?;
    let mut lifeline = tokio::net::UnixStream::from_std(lifeline)?;
    // A terminal and a service manager signal every process of the group.
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        select! {
            _ = lifeline.read_u8() => {}
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        stop.send_replace(true);
    })
}

struct Intake {
    server: &'static Server,
    /// Gone once the worker is stopping.
    public: Option<(Listener, Desk)>,
    relay: Listener,
    /// The tasks that answer other workers.
    relayed: JoinSet<()>,
    shift: &'static Shift,
}

impl Intake {
    /// Tends the connections until there is a script to run, or none is left. Only a free worker accepts new ones.
    async fn next(&mut self) -> Option<Job> {
        task::yield_now().await;
        let mut queue = self.shift.queue.lock().await;
        loop {
            select! {
                job = queue.recv() => return job,
                Ok(accepted) = self.relay.accept() => {
                    while self.relayed.try_join_next().is_some() {}
                    if let Some((job, answer)) = fastcgi::relay::receive(accepted.socket, self.server.timeout).await {
                        self.relayed.spawn(answer);
                        return Some(job);
                    }
                }
                () = admit(self.public.as_ref()) => self.public = None,
            }
        }
    }
}

/// Starts a task for each new connection, until the worker is stopping.
async fn admit(public: Option<&(Listener, Desk)>) {
    let Some((listener, desk)) = public else { return future::pending().await };
    loop {
        let accepted = select! {
            accepted = listener.accept() => accepted,
            () = desk.stopping() => return,
        };
        match (accepted, desk.server.protocol) {
            (Ok(accepted), Protocol::Http) => _ = tokio::spawn(http::converse(accepted, desk.clone())),
            (Ok(accepted), Protocol::FastCgi) => _ = tokio::spawn(fastcgi::converse(accepted.socket, desk.clone())),
            (Err(error), _) => {
                // Descriptors have run out, most likely, and connections must end first.
                eprintln!("php2rs: cannot accept a connection: {error}");
                time::sleep(Duration::from_millis(100)).await;
            }
        }
        // The other workers get their share of a burst.
        task::yield_now().await;
    }
}

fn stand_by(runtime: &Runtime, shift: &Shift, relay_path: &'static Path) {
    let mut running = shift.running.subscribe();
    loop {
        let seen = *running.borrow();
        thread::sleep(STANDBY_PAUSE);
        if seen.is_none() || seen != *running.borrow() {
            continue;
        }
        let relay_all = async {
            let mut queue = shift.queue.lock().await;
            while let Some(job) = queue.recv().await {
                tokio::spawn(fastcgi::relay::send(job, relay_path));
            }
            future::pending().await
        };
        runtime.block_on(async {
            select! {
                biased;
                _ = running.wait_for(|&number| number != seen) => {}
                () = relay_all => {}
            }
        });
    }
}
