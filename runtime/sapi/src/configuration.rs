//! The ini file that an executable reads at start.

use std::{env, fs, io};

/// Appends the settings of the file that `PHP2RS_INI` names, if it names one.
pub fn add_ini_file(configuration: &mut Vec<(String, String)>) -> io::Result<()> {
    let Some(path) = env::var_os("PHP2RS_INI") else { return Ok(()) };
    let explain = |error| io::Error::other(format!("cannot read {}, which PHP2RS_INI names: {error}", path.display()));
    configuration.extend(php2rs::ini::parse_lines(&String::from_utf8_lossy(&fs::read(&path).map_err(explain)?)));
    Ok(())
}
