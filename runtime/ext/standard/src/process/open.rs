//! `proc_open`, and the functions of its resource.

use std::cell::{Cell, RefCell};
use std::io;
use std::os::fd::OwnedFd;
use std::process::Command;
use std::rc::Rc;

use command_fds::{CommandFdExt, FdMapping};
use php2rs::{
    Array, Key, OrFalse, Ref, Resource, Result, Str, Value, complain, literal, output, php_function, throw, value_error,
};
use rustix::fs::{Mode, OFlags};
use rustix::io::{fcntl_dupfd_cloexec, retry_on_intr};
use rustix::net::{AddressFamily, SocketFlags, SocketType};
use rustix::process::{Pid, WaitOptions, WaitStatus, waitpid};
use rustix::pty::{self, OpenptFlags};
use rustix::{pipe, stdio};

use crate::file::{or_warn, os};
use crate::stream::descriptor::{Descriptor, Fd};
use crate::stream::socket::Socket;
use crate::stream::wrapper::{self, Request};
use crate::stream::{Handle, Stream, context, invalid_resource, reason};

php2rs::export! {
    functions: [proc_open, proc_close, proc_terminate, proc_get_status],
}

struct Process {
    id: Pid,
    command: Str,
    pipes: RefCell<Vec<Resource>>,
    /// Kept, since the system tells it only once.
    end: Cell<Option<WaitStatus>>,
}

impl Process {
    fn of(resource: &Resource) -> Result<Rc<Self>> {
        resource.state().ok_or_else(|| invalid_resource("process"))
    }

    fn wait(&self, options: WaitOptions) -> rustix::io::Result<Option<WaitStatus>> {
        if self.end.get().is_some() {
            return Ok(self.end.get());
        }
        let status = retry_on_intr(|| waitpid(Some(self.id), options))?.map(|(_, status)| status);
        self.end.set(status.filter(|status| !status.stopped()));
        Ok(status)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.pipes.take().iter().for_each(Resource::close);
        _ = self.wait(WaitOptions::NOHANG);
    }
}

/// The descriptors that a child is to get.
#[derive(Default)]
struct Wiring {
    child: Vec<FdMapping>,
    parent: Vec<(i64, Stream)>,
    /// The two sides of the one terminal that all `pty` entries share.
    terminal: Option<(OwnedFd, OwnedFd)>,
}

fn open_terminal() -> io::Result<(OwnedFd, OwnedFd)> {
    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
    pty::grantpt(&master)?;
    pty::unlockpt(&master)?;
    let name = pty::ptsname(&master, Vec::new())?;
    Ok((master, rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?))
}

fn duplicate(stream: &Handle) -> Result<Option<OwnedFd>> {
    stream.give_back()?;
    if stream.unread() > 0 {
        complain!(WARNING, "{} bytes of buffered data lost during stream conversion!", stream.unread())?;
    }
    stream.with_descriptor(false, |fd| fd.try_clone_to_owned())?.map_or(Ok(None), or_warn)
}

impl Wiring {
    /// The child's end of one entry. `None` follows a warning.
    fn connect(&mut self, number: i64, entry: &Value) -> Result<Option<OwnedFd>> {
        if let Some(resource) = entry.as_resource() {
            return duplicate(&Handle::require(resource)?);
        }
        let entry = entry.as_array().ok_or_else(|| value_error!(2, "must only contain arrays and streams"))?;
        let part = |index: i64, what: &str| entry.value(index).ok_or_else(|| throw!(ValueError, "Missing {what}"));
        let plain = |fd, mode: &'static str| Descriptor::new(Fd::Owned(fd)).into_stream(mode);
        let kind = part(0, "handle qualifier")?.to_str()?;
        let ends = match kind.as_bytes() {
            b"pipe" => {
                let writes = part(1, "mode parameter for 'pipe'")?.to_str()?.starts_with(b"w");
                let ends = pipe::pipe_with(pipe::PipeFlags::CLOEXEC).map_err(io::Error::from);
                ends.map(|(read, write)| if writes { (plain(read, "r"), write) } else { (plain(write, "w"), read) })
            }
            b"socket" => {
                let ends = rustix::net::socketpair(AddressFamily::UNIX, SocketType::STREAM, SocketFlags::CLOEXEC, None);
                ends.map(|(own, other)| (Socket::stream(own, "generic_socket"), other)).map_err(io::Error::from)
            }
            b"pty" => self.terminal.take().map_or_else(open_terminal, Ok).and_then(|terminal| {
                let (master, slave) = self.terminal.insert(terminal);
                Ok((plain(master.try_clone()?, "r+"), slave.try_clone()?))
            }),
            b"null" => return or_warn(rustix::fs::open("/dev/null", OFlags::RDWR | OFlags::CLOEXEC, Mode::empty())),
            b"file" => {
                let path = part(1, "file name parameter for 'file'")?.to_str()?;
                let mode = part(2, "mode parameter for 'file'")?.to_str()?;
                let file = wrapper::open(&path, &Request::new(mode, false, Some(&context::default())))?;
                return file.map_or(Ok(None), |file| duplicate(&file));
            }
            b"redirect" => return self.redirect(&part(1, "redirection target")?),
            _ => return complain!(WARNING, "{kind} is not a valid descriptor spec/mode").map(|()| None),
        };
        Ok(or_warn(ends)?.map(|(own, other)| {
            self.parent.push((number, own));
            other
        }))
    }

    fn redirect(&self, target: &Value) -> Result<Option<OwnedFd>> {
        let target = target.as_int().ok_or_else(|| {
            throw!(ValueError, "Redirection target must be of type int, {} given", target.given_name())
        })?;
        or_warn(match (self.child.iter().find(|known| i64::from(known.child_fd) == target), target) {
            (Some(known), _) => fcntl_dupfd_cloexec(&known.parent_fd, 3),
            (_, 1) => fcntl_dupfd_cloexec(stdio::stdout(), 3),
            (_, 2) => fcntl_dupfd_cloexec(stdio::stderr(), 3),
            _ => return complain!(WARNING, "Redirection target {target} not found").map(|()| None),
        })
    }

    fn apply(&self, command: &mut Command) -> io::Result<()> {
        let mut others = Vec::new();
        for mapping in &self.child {
            let parent_fd = mapping.parent_fd.try_clone()?;
            match mapping.child_fd {
                0 => _ = command.stdin(parent_fd),
                1 => _ = command.stdout(parent_fd),
                2 => _ = command.stderr(parent_fd),
                child_fd => others.push(FdMapping { parent_fd, child_fd }),
            }
        }
        // A mapping costs a `fork`, where the standard three need only `posix_spawn`.
        if !others.is_empty() {
            command.fd_mappings(others).map_err(io::Error::other)?;
        }
        Ok(())
    }
}

fn words(command: &Array) -> Result<Vec<Str>> {
    let word = |(index, word): (usize, Value)| match word.to_str()? {
        word if index == 0 && word.is_empty() => {
            Err(throw!(ValueError, "First element must contain a non-empty program name"))
        }
        word if word.contains(&0) => {
            Err(throw!(ValueError, "Command array element {} contains a null byte", index + 1))
        }
        word => Ok(word),
    };
    if command.is_empty() {
        Err(value_error!(1, "must not be empty"))
    } else {
        command.values().enumerate().map(word).collect()
    }
}

fn replace_environment(command: &mut Command, variables: &Array) -> Result<()> {
    command.env_clear();
    for (name, value) in variables.iter() {
        let value = value.to_str()?;
        match (name, memchr::memchr(b'=', &value)) {
            (Key::Str(name), _) if !name.is_empty() && !value.is_empty() => _ = command.env(os(name), os(&value)),
            (_, Some(at)) => _ = command.env(os(&value[..at]), os(&value[at + 1..])),
            _ => {}
        }
    }
    Ok(())
}

#[php_function]
fn proc_open(
    #[ty("array|string")] command: &Value,
    descriptor_spec: &Array,
    pipes: &Ref,
    #[default(null)] cwd: Option<&Str>,
    #[default(null)] env_vars: Option<&Array>,
    #[default(null)] _options: Option<&Array>,
) -> Result<OrFalse<Resource>> {
    let words = command.as_array().map(words).transpose()?;
    let name = words.as_ref().map_or_else(|| command.to_str(), |words| Ok(words[0].clone()))?;
    let mut wiring = Wiring::default();
    for (number, entry) in descriptor_spec.iter() {
        let number = number.as_int().ok_or_else(|| value_error!(2, "must be an integer indexed array"))?;
        let Some(parent_fd) = wiring.connect(number, &entry)? else { return Ok(OrFalse(None)) };
        wiring.child.push(FdMapping { parent_fd, child_fd: number as i32 });
    }
    let mut command = if words.is_some() { super::command(&name) } else { super::shell(&name) };
    command.args(words.iter().flatten().skip(1).map(|word| os(word)));
    env_vars.map(|variables| replace_environment(&mut command, variables)).transpose()?;
    if let Some(folder) = cwd.map(|cwd| os(cwd)).filter(|folder| folder.is_dir()) {
        command.current_dir(folder);
    }
    let child = match wiring.apply(&mut command).and_then(|()| command.spawn()) {
        Ok(child) => Ok(child),
        Err(error) => {
            // A program that cannot be run is still a process, which ends as it would in a shell.
            complain!(WARNING, "Exec failed: {}", reason(error))?;
            super::shell(b"exit 127").spawn()
        }
    };
    let Some(child) = or_warn(child)? else { return Ok(OrFalse(None)) };
    let (mut ends, mut held) = (Array::new(), Vec::new());
    for (number, stream) in wiring.parent {
        let resource = stream.register().resource;
        ends.insert(number, &resource);
        held.push(resource);
    }
    let process = Process { id: Pid::from_child(&child), command: name, pipes: held.into(), end: Cell::new(None) };
    pipes.set(ends.into())?;
    Ok(OrFalse(Some(Resource::new("process", Rc::new(process)))))
}

#[php_function]
fn proc_close(process: &Resource) -> Result<i64> {
    let state = Process::of(process)?;
    process.close();
    state.pipes.take().iter().filter_map(Handle::of).try_for_each(|pipe| pipe.close())?;
    output::flush();
    let status = state.wait(WaitOptions::empty()).ok().flatten();
    crate::file::status::forget_status();
    Ok(status.map_or(-1, |status| status.exit_status().unwrap_or(status.as_raw()).into()))
}

#[php_function]
fn proc_terminate(process: &Resource, #[default(15)] signal: i64) -> Result<bool> {
    let process = Process::of(process)?;
    let signal = (signal != 0).then(|| nix::sys::signal::Signal::try_from(signal as i32)).transpose();
    // The number of a process that has been waited for may be another's by now.
    let id = nix::unistd::Pid::from_raw(process.id.as_raw_nonzero().get());
    Ok(process.end.get().is_none() && signal.and_then(|signal| nix::sys::signal::kill(id, signal)).is_ok())
}

#[php_function]
fn proc_get_status(process: &Resource) -> Result<Array> {
    let process = Process::of(process)?;
    let outcome = process.wait(WaitOptions::NOHANG | WaitOptions::UNTRACED);
    let status = outcome.ok().flatten();
    let number =
        |read: fn(WaitStatus) -> Option<i32>, absent| Value::from(status.and_then(read).map_or(absent, i64::from));
    Ok(Array::record([
        (literal!("command"), (&process.command).into()),
        (literal!("pid"), i64::from(process.id.as_raw_nonzero().get()).into()),
        (literal!("cached"), status.is_some_and(WaitStatus::exited).into()),
        (literal!("running"), (outcome.is_ok() && process.end.get().is_none()).into()),
        (literal!("signaled"), status.is_some_and(WaitStatus::signaled).into()),
        (literal!("stopped"), status.is_some_and(WaitStatus::stopped).into()),
        (literal!("exitcode"), number(WaitStatus::exit_status, -1)),
        (literal!("termsig"), number(WaitStatus::terminating_signal, 0)),
        (literal!("stopsig"), number(WaitStatus::stopping_signal, 0)),
    ]))
}
