//! Builds the runtime with cargo, once, and keeps the libraries that programs link with.

use std::ffi::OsString;
use std::fs::TryLockError;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, bail};
use fs_err as fs;
use serde::Deserialize;

use crate::cache::{self, Key, Shelf};
use crate::failure::Fault;
use crate::sources;
use crate::toolchain::{self, SHARED_FLAGS, Toolchain};

/// The settings of cargo's release profile.
pub(crate) const PROFILE: &[&str] =
    &["opt-level = 3", "panic = 'abort'", "debug = false", "lto = false", "codegen-units = 1"];

/// Cargo never deletes what other versions of rustc or of a dependency left, so past this size it starts afresh.
const TARGET_BUDGET: u64 = 2 << 30;

/// The file that lists, one to a line, where the C libraries lie that the runtime's crates do not bundle.
const LINK_PATHS: &str = "link-paths.txt";

/// A finished runtime. It is a copy, so that cargo can build another while programs link with this one.
pub(crate) struct Runtime {
    folder: PathBuf,
    target: String,
    pub(crate) key: Key,
}

impl Runtime {
    pub(crate) fn prepare(target: Option<&str>) -> Result<Self> {
        let toolchain = Toolchain::find(target)?;
        let shelf = Shelf::open(cache::Kind::Runtimes)?;
        let key = Key::of(&(sources::HASH, &toolchain.version, &toolchain.target, PROFILE, SHARED_FLAGS));
        let found = |folder| Ok(Self { folder, target: toolchain.target.clone(), key });
        if let Some(folder) = shelf.get(key) {
            return found(folder);
        }
        let workshop = cache::root()?.join("runtime-build");
        let _lock = lock(&workshop)?;
        if let Some(folder) = shelf.get(key) {
            return found(folder);
        }
        let messages = build(&toolchain, &workshop)?;
        let draft = shelf.draft()?;
        collect(&messages, &workshop.join("target").join(&toolchain.target), draft.path())?;
        if toolchain.target.ends_with("linux-gnu") {
            // The standard library asks for GCC's shared unwinder. This gives it the static one.
            fs::write(draft.path().join("libgcc_s.so"), "INPUT(-lgcc_eh -lgcc)")?;
        }
        found(shelf.publish(draft, key)?)
    }

    /// The flags with which rustc finds the runtime.
    pub(crate) fn flags(&self) -> Result<Vec<OsString>> {
        let flag = |start: &str, path: &Path| OsString::from_iter([start.as_ref(), path.as_os_str()]);
        let mut flags =
            vec![flag("--extern=php2rs=", &self.folder.join("libphp2rs.rlib")), flag("-Ldependency=", &self.folder)];
        flags.extend(fs::read_to_string(self.folder.join(LINK_PATHS))?.lines().map(|path| flag("-L", path.as_ref())));
        flags.extend([flag("-Lnative=", &self.folder), format!("--target={}", self.target).into()]);
        let linker = format!("CARGO_TARGET_{}_LINKER", self.target.to_uppercase().replace(['-', '.'], "_"));
        flags.extend(std::env::var_os(linker).map(|linker| flag("-Clinker=", linker.as_ref())));
        Ok(flags)
    }
}

/// Claims the folder until the file is dropped or the process ends.
pub(crate) fn lock(workshop: &Path) -> Result<std::fs::File> {
    fs::create_dir_all(workshop)?;
    let file = fs::File::create(workshop.join("lock"))?.into_file();
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            eprintln!("php2rs: waiting for another build of the runtime");
            file.lock()?;
        }
        Err(TryLockError::Error(error)) => bail!("cannot lock {}: {error}", workshop.display()),
    }
    Ok(file)
}

/// A line of cargo's `--message-format=json`.
#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Message {
    CompilerArtifact {
        target: Target,
        filenames: Vec<PathBuf>,
    },
    BuildScriptExecuted {
        linked_paths: Vec<String>,
    },
    #[serde(rename = "compiler-message")]
    Diagnostic {
        message: Diagnostic,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Target {
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Diagnostic {
    rendered: String,
    /// Empty when the trouble is not in the code, as with a missing linker or a full disk.
    spans: Vec<serde::de::IgnoredAny>,
}

fn build(toolchain: &Toolchain, workshop: &Path) -> Result<Vec<Message>> {
    let (source, target) = (workshop.join("source"), workshop.join("target"));
    sources::unpack(&source)?;
    if cache::size(&target) > TARGET_BUDGET {
        fs::remove_dir_all(&target)?;
    }
    eprintln!("php2rs: building the runtime, which later builds reuse");
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "--lib", "--package=php2rs", "--no-default-features", "--message-format=json"]);
    // Only a `--web` program refers to the server, so the linker leaves it out of the others.
    cargo.arg("--features=server");
    // Naming the target keeps the shared flags from proc macros, which must stay position-independent.
    cargo.args(["--target", &toolchain.target, "--target-dir"]).arg(&target);
    cargo.args(PROFILE.iter().map(|setting| format!("--config=profile.release.{setting}")));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", SHARED_FLAGS.join("\x1f")).env("RUSTC", "rustc");
    // Executables carry their own PCRE2, whatever the system has.
    cargo.env("PCRE2_SYS_STATIC", "1");
    let output = toolchain::run(cargo.current_dir(&source).stderr(Stdio::inherit()))?;
    let lines = output.stdout.split(|&byte| byte == b'\n');
    let messages: Vec<Message> = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
    if output.status.success() {
        return Ok(messages);
    }
    let diagnostics = messages.iter().filter_map(|message| match message {
        Message::Diagnostic { message } => Some(message),
        _ => None,
    });
    let log: String = diagnostics.clone().map(|diagnostic| diagnostic.rendered.as_str()).collect();
    if diagnostics.into_iter().any(|diagnostic| !diagnostic.spans.is_empty()) {
        return Err(Fault::keep("rustc refused the runtime", &log, None));
    }
    eprint!("{log}");
    bail!("cargo could not build the runtime; it needs a C compiler and, the first time, the crates registry")
}

/// Copies what rustc needs to compile a program: the libraries built for the target, and the proc macros.
fn collect(messages: &[Message], target_folder: &Path, runtime: &Path) -> Result<()> {
    let mut link_paths = String::new();
    for message in messages {
        match message {
            Message::CompilerArtifact { target, filenames } => {
                let is_macro = target.kind.iter().any(|kind| kind == "proc-macro");
                let is_library = |file: &Path| {
                    file.starts_with(target_folder) && file.extension().is_some_and(|extension| extension == "rlib")
                };
                for file in filenames.iter().filter(|file| file.is_file() && (is_macro || is_library(file))) {
                    fs::copy(file, runtime.join(file.file_name().unwrap_or_default()))?;
                }
            }
            Message::BuildScriptExecuted { linked_paths } => {
                link_paths.extend(linked_paths.iter().flat_map(|path| [path, "\n"]));
            }
            Message::Diagnostic { .. } | Message::Other => {}
        }
    }
    Ok(fs::write(runtime.join(LINK_PATHS), link_paths)?)
}
