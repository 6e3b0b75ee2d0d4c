//! The first process, which starts the workers, replaces those that die and ends them on a signal.

use std::collections::BTreeMap;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};
use std::{fs, io, process, thread};

use nix::sys::signal::{self, SigSet, Signal};
use nix::sys::wait::{self, WaitPidFlag, WaitStatus};
use nix::unistd::{self, ForkResult, Pid, alarm};
use php2rs::lifecycle;

use crate::listener::Bound;
use crate::worker::{self, Sockets};
use crate::{Address, Options, Protocol, Server};

/// How long the requests under way get to finish.
const GRACE_SECONDS: u32 = 60;

pub(crate) fn supervise(server: &'static Server, options: &Options) -> io::Result<()> {
    let signals =
        SigSet::from_iter([Signal::SIGTERM, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGCHLD, Signal::SIGALRM]);
    signals.thread_block()?;
    let (public, name) = Bound::new(&options.address)?;
    let private = tempfile::Builder::new()
        .prefix("php2rs-")
        .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
        .tempdir()?;
    let relay_path = std::path::absolute(private.path().join("relay"))?;
    let (relay, _) = Bound::new(&Address::Unix(relay_path.clone()))?;
    let (held, lifeline) = UnixStream::pair()?;
    let sockets = Sockets { public, relay, relay_path, lifeline };
    let scheme = if server.protocol == Protocol::Http { "http" } else { "fastcgi" };
    eprintln!("php2rs: listening on {scheme}://{name} with {} workers", options.workers);

    let mut workers = BTreeMap::new();
    loop {
        while workers.len() < options.workers {
            #[expect(unsafe_code, reason = "workers are forks, so that they share the started modules")]
            // SAFETY: This process has one thread, as `run` demands, so the child inherits no held lock.
            match unsafe { unistd::fork() }? {
                ForkResult::Parent { child } => _ = workers.insert(child, Instant::now()),
                ForkResult::Child => {
                    drop(held);
                    // The supervisor's folder must outlast a worker that panics.
                    let _ = private.keep();
                    let outcome = worker::work(server, sockets, signals);
                    process::exit(
                        outcome.map_err(|error| eprintln!("php2rs: a worker failed: {error}")).is_err().into(),
                    );
                }
            }
        }
        if signals.wait()? != Signal::SIGCHLD {
            break;
        }
        for (id, fate, lifetime) in reap(&mut workers) {
            eprintln!("php2rs: worker {id} {fate}, and is replaced");
            // A worker that cannot start must not make this spin.
            thread::sleep(Duration::from_millis(100).saturating_sub(lifetime));
        }
    }

    drop((held, sockets));
    alarm::set(GRACE_SECONDS);
    while !workers.is_empty() {
        if signals.wait()? != Signal::SIGCHLD {
            eprintln!("php2rs: ending the requests that are still under way");
            workers.keys().try_for_each(|&id| signal::kill(id, Signal::SIGKILL))?;
        }
        reap(&mut workers);
    }
    lifecycle::module_shutdown();
    if let Address::Unix(path) = &options.address { fs::remove_file(path) } else { Ok(()) }
}

/// Takes out the workers that have ended, with how they did and how long they lived.
fn reap(workers: &mut BTreeMap<Pid, Instant>) -> Vec<(Pid, String, Duration)> {
    let ended = std::iter::from_fn(|| match wait::waitpid(None, Some(WaitPidFlag::WNOHANG)).ok()? {
        WaitStatus::Exited(id, code) => Some((id, format!("ended with code {code}"))),
        WaitStatus::Signaled(id, signal, _) => Some((id, format!("died of {signal}"))),
        _ => None,
    });
    ended.filter_map(|(id, fate)| Some((id, fate, workers.remove(&id)?.elapsed()))).collect()
}
