//! Drives `php2rs serve` and `--web` executables over real HTTP.
#![cfg(test)]

mod applications;
mod client;
mod recorded;
mod routing;
mod server;
mod workers;
