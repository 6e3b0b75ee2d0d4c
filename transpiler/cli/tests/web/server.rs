//! A server that a test owns, on a port that the system chooses.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::client::{Connection, Request, Response};

pub(crate) const SITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/web/site");

pub(crate) fn php2rs() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_php2rs"));
    command.env("PHP2RS_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/php2rs-cache"));
    command
}

pub(crate) fn wait_for<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

pub(crate) struct Server {
    pub(crate) process: Child,
    pub(crate) address: String,
    scratch: TempDir,
}

impl Server {
    pub(crate) fn serve(root: impl AsRef<Path>, flags: &[&str]) -> Self {
        Self::start(php2rs().arg("serve").arg(root.as_ref()).args(flags))
    }

    /// Builds `root` into `executable`.
    pub(crate) fn build(root: impl AsRef<Path>, executable: &Path) -> Command {
        let built =
            php2rs().args(["build", "--dev", "--web"]).arg(root.as_ref()).arg("-o").arg(executable).output().unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        Command::new(executable)
    }

    pub(crate) fn start(command: &mut Command) -> Self {
        let scratch = TempDir::new().unwrap();
        command.args(["--listen", "0"]).env("SCRATCH", scratch.path()).env("GUESTBOOK_DATA", scratch.path());
        let process = command.stderr(fs::File::create(scratch.path().join("log")).unwrap()).spawn().unwrap();
        let mut server = Self { process, address: String::new(), scratch };
        server.address = wait_for("the server", || Some(server.log().split_once("://")?.1.split_once(' ')?.0.into()));
        server
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.file("log")).unwrap()
    }

    pub(crate) fn connect(&self) -> Connection {
        Connection::open(&self.address)
    }

    pub(crate) fn fetch(&self, request: &Request) -> Response {
        self.connect().send(request).response()
    }

    pub(crate) fn terminate(&self) {
        kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // A script that waits for this file must not hold the server up.
        fs::write(self.file("go"), "").unwrap();
        if self.process.try_wait().unwrap().is_none() {
            self.terminate();
            self.process.wait().unwrap();
        }
    }
}
