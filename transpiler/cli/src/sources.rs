//! The runtime's sources, which the build script packs into the command.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use fs_err as fs;
use walkdir::WalkDir;

static ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sources.tar"));

/// A hash of the runtime, the compiler's passes and the lock file.
pub(crate) const HASH: &str = env!("PHP2RS_SOURCES_HASH");

/// Makes a folder hold exactly the sources. A file that is right already keeps its time, so cargo keeps its crate.
pub(crate) fn unpack(folder: &Path) -> Result<()> {
    let mut files = HashSet::new();
    for entry in tar::Archive::new(ARCHIVE).entries()? {
        let mut entry = entry?;
        let path = folder.join(entry.path()?);
        let mut content = Vec::new();
        entry.read_to_end(&mut content)?;
        if !fs::read(&path).is_ok_and(|existing| existing == content) {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(&path, content)?;
        }
        files.insert(path);
    }
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_file() && !files.contains(entry.path()) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn unpacking_again_touches_only_what_differs() {
        let folder = tempfile::tempdir().unwrap();
        let [kept, edited, stray] = ["Cargo.toml", "Cargo.lock", "stray.rs"].map(|name| folder.path().join(name));
        unpack(folder.path()).unwrap();
        let original = fs::read(&edited).unwrap();
        std::fs::File::open(&kept).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        fs::write(&edited, "edited").unwrap();
        fs::write(&stray, "").unwrap();

        unpack(folder.path()).unwrap();
        assert_eq!(fs::metadata(&kept).unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);
        assert_eq!(fs::read(&edited).unwrap(), original);
        assert!(!stray.exists());
    }
}
