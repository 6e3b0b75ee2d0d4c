//! How a case can fail, and the list of cases that are known to, which can only shrink.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use fs_err as fs;

pub type Outcome = Result<(), Failure>;

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum FailureKind {
    WrongOutput,
    /// A signal ended the program, as it does after a panic.
    Crash,
    Timeout,
    /// The compiler crashed, or rustc refused its Rust.
    Build,
}

impl FailureKind {
    pub const ALL: [Self; 4] = [Self::WrongOutput, Self::Crash, Self::Timeout, Self::Build];

    pub fn name(self) -> &'static str {
        match self {
            Self::WrongOutput => "wrong-output",
            Self::Crash => "crash",
            Self::Timeout => "timeout",
            Self::Build => "build-fault",
        }
    }
}

/// A file with a line for each failing case: its name, a tab, the kind of failure, and perhaps a tab and a note.
pub struct KnownFailures {
    path: PathBuf,
    /// The rest of each line by the case's name, or nothing when there is no list yet.
    lines: Option<BTreeMap<String, String>>,
}

impl KnownFailures {
    pub fn read(path: &Path) -> Result<Self> {
        let text = path.exists().then(|| fs::read_to_string(path)).transpose()?;
        let split = |line: &str| {
            let (name, rest) = line.split_once('\t').unwrap_or((line, ""));
            (name.to_owned(), rest.to_owned())
        };
        let lines = text.map(|text| text.lines().filter(|line| !line.is_empty()).map(split).collect());
        Ok(Self { path: path.to_owned(), lines })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.lines.as_ref().is_some_and(|lines| lines.contains_key(name))
    }

    /// Strikes out the cases that passed and updates the kind of the others. Only a missing list gains lines.
    pub fn bless<'a>(&mut self, outcomes: impl IntoIterator<Item = (&'a str, &'a Outcome)>) -> Result<()> {
        let is_new = self.lines.is_none();
        let lines = self.lines.get_or_insert_default();
        for (name, outcome) in outcomes {
            let listed = lines.remove(name);
            if let Err(failure) = outcome
                && (is_new || listed.is_some())
            {
                let note = listed.as_deref().and_then(|rest| Some(&rest[rest.find('\t')?..])).unwrap_or_default();
                lines.insert(name.to_owned(), format!("{}{note}", failure.kind.name()));
            }
        }
        Ok(fs::write(&self.path, lines.iter().map(|(name, rest)| format!("{name}\t{rest}\n")).collect::<String>())?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blessing_shrinks_a_list_and_never_grows_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "fixed\tcrash\nnot-run\tcrash\nstill\ttimeout\ta note\n").unwrap();
        let crash = Err(Failure { kind: FailureKind::Crash, detail: String::new() });
        let mut list = KnownFailures::read(file.path()).unwrap();
        list.bless([("fixed", &Ok(())), ("still", &crash), ("broken", &crash)]).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "not-run\tcrash\nstill\tcrash\ta note\n");
    }
}
