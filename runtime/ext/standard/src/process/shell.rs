//! Running a command line through the shell.

use std::os::fd::OwnedFd;
use std::process::Stdio;

use php2rs::{
    OrFalse, Ref, Resource, Result, Str, StrBuf, Value, complain, diagnose, output, php_function, value_error,
};

use crate::file::PathArg;
use crate::stream::descriptor::{Descriptor, Fd, Reaper};
use crate::stream::{Handle, Stream, reason};
use crate::string::byte_set::is_space;

php2rs::export! {
    functions: [exec, system, passthru, shell_exec, popen, pclose, escapeshellarg, escapeshellcmd, proc_nice],
}

pub(super) fn start(line: &[u8], mode: &[u8]) -> std::io::Result<Handle> {
    let mut command = super::shell(line);
    let mut child =
        if mode.starts_with(b"r") { command.stdout(Stdio::piped()) } else { command.stdin(Stdio::piped()) }.spawn()?;
    let pipe = child.stdout.take().map(OwnedFd::from).or_else(|| child.stdin.take().map(OwnedFd::from));
    let descriptor = Descriptor::new(Fd::Owned(pipe.ok_or(std::io::ErrorKind::BrokenPipe)?));
    descriptor.child.0.replace(Some(child));
    Ok(Stream::new(descriptor, Str::new(mode)).register())
}

/// Closes a pipe, and gives its command's exit code.
pub(super) fn finish(pipe: Handle) -> Result<i64> {
    let child = pipe.downcast::<Descriptor>().and_then(|descriptor| descriptor.child.0.take());
    pipe.close()?;
    drop(pipe);
    Ok(child.map_or(0, |child| Reaper::wait(Some(child))))
}

/// Lets `read` take a command's output. `None` follows a warning.
fn run<T>(line: &Str, result_code: Option<&Ref>, read: impl FnOnce(&Handle) -> Result<T>) -> Result<Option<T>> {
    if line.is_empty() {
        return Err(value_error!(1, "must not be empty"));
    }
    let (result, code) = match start(line, b"rb") {
        Ok(pipe) => (Some(read(&pipe)?), finish(pipe)?),
        Err(_) => complain!(WARNING, "Unable to fork [{line}]").map(|()| (None, -1))?,
    };
    result_code.map(|variable| variable.set(code.into())).transpose()?;
    Ok(result)
}

fn trimmed(line: &Str) -> Str {
    line.slice(..line.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1))
}

/// Hands each line to `take`, and gives the last.
fn each_line(pipe: &Handle, mut take: impl FnMut(&Str) -> Result<()>) -> Result<Str> {
    let mut last = Str::default();
    while let Some(line) = pipe.line(None)? {
        take(&line)?;
        last = line;
    }
    Ok(trimmed(&last))
}

#[php_function]
fn exec(
    command: PathArg<'_>,
    #[default(null)] output: Option<&Ref>,
    #[default(null)] result_code: Option<&Ref>,
) -> Result<OrFalse<Str>> {
    let mut lines = output.map(|output| output.get().into_array().unwrap_or_default());
    let keep = |line: &Str| {
        lines.iter_mut().for_each(|lines| lines.push(trimmed(line)));
        Ok(())
    };
    let last = run(&command, result_code, |pipe| each_line(pipe, keep))?;
    output.zip(lines).map(|(output, lines)| output.set(lines.into())).transpose()?;
    Ok(OrFalse(last))
}

#[php_function]
fn system(command: PathArg<'_>, #[default(null)] result_code: Option<&Ref>) -> Result<OrFalse<Str>> {
    run(&command, result_code, |pipe| each_line(pipe, |line| output::write(line))).map(OrFalse)
}

#[php_function(returns = "?false")]
fn passthru(command: PathArg<'_>, #[default(null)] result_code: Option<&Ref>) -> Result<Value> {
    Ok(run(&command, result_code, |pipe| pipe.fpassthru())?.map_or(Value::FALSE, |_| Value::NULL))
}

#[php_function(returns = "string|false|null")]
fn shell_exec(command: PathArg<'_>) -> Result<Value> {
    let text = run(&command, None, |pipe| pipe.read_all(None))?;
    Ok(text.map_or(Value::FALSE, |text| if text.is_empty() { Value::NULL } else { text.into() }))
}

#[php_function]
fn popen(command: PathArg<'_>, mode: &Str) -> Result<OrFalse<Resource>> {
    if !matches!(mode.as_bytes(), [b'r' | b'w'] | [b'r' | b'w', b'b' | b'e']) {
        return Err(value_error!(2, "must be one of \"r\", \"rb\", \"w\", or \"wb\""));
    }
    match start(&command, mode) {
        Ok(pipe) => Ok(OrFalse(Some(pipe.resource))),
        Err(error) => diagnose!(WARNING, "popen({command},{mode}): {}", reason(error)).map(|()| OrFalse(None)),
    }
}

#[php_function]
fn pclose(handle: Handle) -> Result<i64> {
    finish(handle)
}

/// The bytes of the characters that are valid UTF-8, since a shell may read the others as part of a quote.
fn valid_bytes(text: &[u8], what: &str) -> Result<Vec<u8>> {
    let most = nix::unistd::sysconf(nix::unistd::SysconfVar::ARG_MAX).ok().flatten().unwrap_or(4096) as usize;
    if text.len() + 3 > most {
        return Err(php2rs::throw!(ValueError, "{what} exceeds the allowed length of {most} bytes"));
    }
    Ok(text.utf8_chunks().flat_map(|chunk| chunk.valid().bytes()).collect())
}

#[php_function]
fn escapeshellarg(arg: PathArg<'_>) -> Result<StrBuf> {
    let mut out = StrBuf::with_capacity(arg.len() + 2);
    out.push_byte(b'\'');
    for byte in valid_bytes(&arg, "Argument")? {
        if byte == b'\'' { out.push(b"'\\''") } else { out.push_byte(byte) }
    }
    out.push_byte(b'\'');
    Ok(out)
}

#[php_function]
pub(super) fn escapeshellcmd(command: PathArg<'_>) -> Result<StrBuf> {
    let (text, mut out, mut open) = (valid_bytes(&command, "Command")?, StrBuf::with_capacity(command.len()), None);
    for (at, &byte) in text.iter().enumerate() {
        let is_escaped = match byte {
            // Quotes that pair up stay as they are.
            b'\'' | b'"' if open.is_none() => {
                open = text[at + 1..].contains(&byte).then_some(byte);
                open.is_none()
            }
            b'\'' | b'"' => open.take_if(|open| *open == byte).is_none(),
            _ => b"#&;`|*?~<>^()[]{}$\\\n".contains(&byte),
        };
        if is_escaped {
            out.push_byte(b'\\');
        }
        out.push_byte(byte);
    }
    Ok(out)
}

#[php_function]
fn proc_nice(priority: i64) -> Result<bool> {
    Ok(rustix::process::nice(priority.clamp(-40, 40) as i32).is_ok()
        || complain!(WARNING, "Only a super user may attempt to increase the priority of a process").map(|()| false)?)
}
