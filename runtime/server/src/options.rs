//! The command line of a `--web` executable.

use std::num::{NonZeroU16, NonZeroU32};
use std::time::Duration;

use lexopt::prelude::*;

use crate::Address;

const HELP: &str = "\
Serves a PHP application that php2rs compiled.

Options:
  --listen ADDRESS   HOST:PORT, a port on loopback, or unix:PATH [default: 127.0.0.1:8080]
  --fastcgi          Speak FastCGI in place of HTTP
  --workers N        How many scripts run at once [default: twice the processors]
  --timeout SECONDS  How long a client may stall [default: 30]

Environment:
  PHP2RS_INI         An ini file to read at start";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Http,
    FastCgi,
}

pub struct Options {
    pub address: Address,
    pub protocol: Protocol,
    pub workers: usize,
    /// How long a client may take over a request's head, or pause within a body.
    pub timeout: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            address: Address::Tcp("127.0.0.1:8080".into()),
            protocol: Protocol::Http,
            workers: 2 * std::thread::available_parallelism().map_or(1, usize::from),
            timeout: Duration::from_secs(30),
        }
    }
}

impl Options {
    pub(crate) fn from_arguments() -> Result<Self, lexopt::Error> {
        let (mut options, mut parser) = (Self::default(), lexopt::Parser::from_env());
        while let Some(argument) = parser.next()? {
            match argument {
                Long("listen") => options.address = parser.value()?.parse()?,
                Long("fastcgi") => options.protocol = Protocol::FastCgi,
                Long("workers") => options.workers = parser.value()?.parse::<NonZeroU16>()?.get().into(),
                Long("timeout") => {
                    options.timeout = Duration::from_secs(parser.value()?.parse::<NonZeroU32>()?.get().into())
                }
                Short('h') | Long("help") => {
                    println!("{HELP}");
                    std::process::exit(0);
                }
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(options)
    }
}
