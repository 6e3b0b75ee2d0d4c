//! Serves a PHP application over HTTP or FastCGI, from worker processes. This crate knows no compiler pass, and no
//! extension but the standard one.

mod execute;
mod fastcgi;
mod files;
mod functions;
mod http;
mod listener;
mod options;
mod patience;
mod reply;
mod route;
mod supervisor;
mod worker;

use std::io;
use std::process::ExitCode;
use std::time::Duration;

pub use listener::Address;
pub use options::{Options, Protocol};
use php2rs::lifecycle::{self, Interface};
use php2rs::{Extension, ini};
use php2rs_sapi::command_line::Program;
pub use route::{Interpreter, Scripts, Site, is_private};

/// What differs from the command line's defaults.
const SETTINGS: [(&str, &str); 3] = [("display_errors", "0"), ("log_errors", "1"), ("max_execution_time", "30")];

/// What every part of a running server knows.
struct Server {
    site: Site,
    protocol: Protocol,
    timeout: Duration,
    /// `post_max_size`.
    body_limit: u64,
}

/// The `main` of a `--web` executable. `root` is a path of the program's snapshot.
pub fn main(extensions: &[&'static dyn Extension], program: &Program, root: &[u8]) -> ExitCode {
    php2rs::embedded::install(program.files);
    match Options::from_arguments() {
        Ok(options) => {
            let ini = program.ini.iter().map(|&(name, value)| (name.into(), value.into())).collect();
            run(extensions, Site::new(php2rs::embedded::absolute(root), Scripts::Compiled), ini, &options)
        }
        Err(error) => {
            eprintln!("php2rs: {error}; see --help");
            ExitCode::from(2)
        }
    }
}

/// Serves until a signal ends it. The process must have no other thread, since it forks.
pub fn run(
    extensions: &[&'static dyn Extension],
    site: Site,
    ini: Vec<(String, String)>,
    options: &Options,
) -> ExitCode {
    match start(extensions, site, ini, options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("php2rs: {error}");
            ExitCode::FAILURE
        }
    }
}

fn start(
    extensions: &[&'static dyn Extension],
    site: Site,
    ini: Vec<(String, String)>,
    options: &Options,
) -> io::Result<()> {
    let mut configuration = SETTINGS.iter().map(|&(name, value)| (name.into(), value.into())).chain(ini).collect();
    php2rs_sapi::add_ini_file(&mut configuration)?;
    // Applications know this name as a resident server that has `fastcgi_finish_request`.
    lifecycle::set_interface(Interface { name: "fpm-fcgi", missing_constants: &["STDIN", "STDOUT", "STDERR"] });
    lifecycle::module_startup(&[extensions, &[&functions::Functions]].concat(), configuration);
    let body_limit = ini::quantity(&ini::get("post_max_size").unwrap_or_default());
    let body_limit = u64::try_from(body_limit).ok().filter(|&limit| limit > 0).unwrap_or(u64::MAX);
    let server = Server { site, protocol: options.protocol, timeout: options.timeout, body_limit };
    supervisor::supervise(Box::leak(Box::new(server)), options)
}
