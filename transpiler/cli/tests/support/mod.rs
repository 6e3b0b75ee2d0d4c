//! A folder of files in which to run the command.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub(crate) struct Folder(TempDir);

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Folder {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, content) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), content).unwrap();
            fs::set_permissions(folder.path(name), Permissions::from_mode(0o755)).unwrap();
        }
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_php2rs"));
        command.args(args.split(' ')).current_dir(&self.0);
        command.env("PHP2RS_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/php2rs-cache"));
        command
    }

    pub(crate) fn php2rs(&self, args: &str) -> Ran {
        run(&mut self.command(args))
    }
}

pub(crate) fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap(), stdout, stderr }
}

#[track_caller]
pub(crate) fn check_one_line(ran: &Ran, words: &str) {
    assert!(ran.code == 1 && ran.stderr.lines().count() == 1 && ran.stderr.contains(words), "{ran:?}");
}
