//! The command line. The doc comments here are the text of `--help`.

use std::ffi::OsString;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use php2rs_emit::Effort;
use php2rs_ir as ir;

const AFTER_HELP: &str = "\
Examples:
  php2rs run app.php --verbose        Build app.php and run it with an argument
  php2rs build app.php -o app         Write an executable that needs no PHP
  php2rs build                        The same for the \"bin\" of composer.json
  php2rs build a.php b.php -o tools   Write one executable; `./tools a` runs a.php
  php2rs build --web public -o site   Write a web server for the folder
  php2rs serve public                 Serve the folder as it is, with no build
  php2rs compare app.php              Check output and speed against PHP

Environment:
  PHP2RS_CACHE       The cache folder
  PHP2RS_RUSTFLAGS   More flags for the rustc that builds a program";

/// Compiles PHP 8.5 to native executables, by way of Rust.
#[derive(Parser)]
#[command(name = "php2rs", version, after_help = AFTER_HELP)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Build a script, or find it in the cache, and run it
    #[command(after_help = "Examples:
  php2rs run app.php --verbose            The script gets --verbose
  php2rs run --interpret app.php          Start at once, with no build
  php2rs run -d memory_limit=1G app.php   Change a setting")]
    Run {
        #[command(flatten)]
        flags: BuildFlags,
        /// Interpret the script in place of building it
        #[arg(long, conflicts_with_all = ["dev", "extensions"])]
        interpret: bool,
        /// The script, then its arguments. Everything after the script belongs to it
        #[arg(value_names = ["SCRIPT", "ARGS"], required = true, num_args = 1.., trailing_var_arg = true)]
        invocation: Vec<OsString>,
    },
    /// Write a native executable
    #[command(after_help = "Examples:
  php2rs build app.php                     Write ./app
  php2rs build app.php --include plugins   Compile files that the build cannot find alone
  php2rs build --web public -o site        Write a web server")]
    Build {
        #[command(flatten)]
        flags: BuildFlags,
        /// The scripts. With several, the executable's first argument names the one to run [default: "bin" of composer.json]
        #[arg(value_name = "SCRIPT")]
        scripts: Vec<PathBuf>,
        /// The executable [default: the script's name without its extension]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Serve a folder for development, interpreting its files as they are on disk
    #[command(after_help = "Examples:
  php2rs serve public                           Serve on 127.0.0.1:8080
  php2rs serve public --fastcgi --listen 9000   Serve behind nginx")]
    Serve {
        /// The web root
        folder: PathBuf,
        #[command(flatten)]
        flags: ServeFlags,
    },
    /// Print the Rust that a script compiles to
    #[command(after_help = "Examples:
  php2rs emit app.php                 Print the Rust
  php2rs emit app.php --project out   Write a project for cargo")]
    Emit {
        #[command(flatten)]
        flags: SourceFlags,
        /// The scripts [default: "bin" of composer.json]
        #[arg(value_name = "SCRIPT")]
        scripts: Vec<PathBuf>,
        /// Print the intermediate representation, ticks included
        #[arg(long, conflicts_with = "project")]
        ir: bool,
        /// Write a Cargo project, the runtime included, into this new or empty folder
        #[arg(long, value_name = "DIR", conflicts_with = "extensions")]
        project: Option<PathBuf>,
    },
    /// Report errors, missing functions and classes, and what would be interpreted
    #[command(after_help = "Examples:
  php2rs check app.php        Check a script and the files that it loads
  php2rs check --web public   Check a site")]
    Check {
        #[command(flatten)]
        flags: SourceFlags,
        /// The scripts [default: "bin" of composer.json]
        #[arg(value_name = "SCRIPT")]
        scripts: Vec<PathBuf>,
    },
    /// Empty the cache
    Clean,
    /// Run a script natively and under PHP, and compare output, time and memory
    #[command(after_help = "Examples:
  php2rs compare app.php                Compare with the php on the PATH
  php2rs compare app.php -- --count 5   Give the script arguments")]
    Compare {
        #[command(flatten)]
        flags: CompareFlags,
        /// The script
        script: PathBuf,
        /// Its arguments. Put `--` first if they start with a hyphen
        #[arg(trailing_var_arg = true)]
        args: Vec<OsString>,
    },
    /// Compare every script in a folder, and sum up the speed-ups
    #[command(after_help = "Examples:
  php2rs bench benchmarks --runs 5   Take each median from five runs")]
    Bench {
        #[command(flatten)]
        flags: CompareFlags,
        /// The folder. Where NAME.out lies beside NAME.php, the output must match it
        folder: PathBuf,
    },
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Examples:
  source <(php2rs completions bash)   In ~/.bashrc
  php2rs completions fish | source    In ~/.config/fish/config.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Run a program and write what it used to a file, for `compare`
    #[command(hide = true)]
    Measure {
        report: PathBuf,
        program: OsString,
        #[arg(last = true)]
        args: Vec<OsString>,
    },
}

/// The flags that change the generated Rust.
#[derive(Args, Hash)]
pub(crate) struct SourceFlags {
    /// Set the default of an ini setting
    #[arg(short = 'd', value_name = "NAME=VALUE", value_parser = ini_setting)]
    pub(crate) ini: Vec<(String, String)>,
    /// Which statements count as ticks
    #[arg(long, value_enum, value_name = "RULE", default_value_t)]
    pub(crate) ticks: Ticks,
    /// What becomes of the variable of a foreach by reference after the loop
    #[arg(long, value_enum, value_name = "RULE", default_value_t)]
    pub(crate) foreach_ref: ForeachRef,
    /// Build a script that PHP would refuse; it then fails when run, as under PHP
    #[arg(long)]
    pub(crate) defer_errors: bool,
    /// Make a web server, whose scripts and static files are those below this folder
    #[arg(long, value_name = "DIR")]
    pub(crate) web: Option<PathBuf>,
    /// Compile this file too, or the PHP files below this folder
    #[arg(long, value_name = "PATH")]
    pub(crate) include: Vec<PathBuf>,
    /// Neither compile nor embed this file or folder
    #[arg(long, value_name = "PATH")]
    pub(crate) exclude: Vec<PathBuf>,
    /// Put this file or folder into the executable, for the program to read
    #[arg(long, value_name = "PATH")]
    pub(crate) embed: Vec<PathBuf>,
    /// Where the application's folder is at run time; @exe is the executable's folder
    #[arg(long, value_name = "PATH")]
    pub(crate) root: Option<PathBuf>,
    /// Link the extension that the Rust crate in this folder exports as EXTENSION
    #[arg(long = "extension", value_name = "CRATE_DIR")]
    pub(crate) extensions: Vec<PathBuf>,
}

impl SourceFlags {
    pub(crate) fn options(&self) -> ir::Options {
        ir::Options {
            start: ir::Start::File,
            ticks: match self.ticks {
                Ticks::Modern => ir::Ticks::Modern,
                Ticks::Php5 => ir::Ticks::Php5,
            },
            foreach_ref: match self.foreach_ref {
                ForeachRef::Keep => ir::ForeachRef::Keep,
                ForeachRef::Unwrap => ir::ForeachRef::Unwrap,
            },
        }
    }

    /// The features of the `php2rs` library that the program needs.
    pub(crate) fn features(&self) -> &'static [&'static str] {
        if self.web.is_some() { &["server"] } else { &[] }
    }

    /// The flags in force that ask for what PHP does not do.
    pub(crate) fn departures(&self) -> Vec<&'static str> {
        let ticks = matches!(self.ticks, Ticks::Php5).then_some("--ticks=php5");
        ticks
            .into_iter()
            .chain(matches!(self.foreach_ref, ForeachRef::Unwrap).then_some("--foreach-ref=unwrap"))
            .collect()
    }
}

#[derive(Args, Hash)]
pub(crate) struct BuildFlags {
    /// Build quickly, without optimising the program
    #[arg(long)]
    pub(crate) dev: bool,
    /// Build for this target of rustc's, in place of this machine
    #[arg(long, value_name = "TRIPLE")]
    pub(crate) target: Option<String>,
    #[command(flatten)]
    pub(crate) source: SourceFlags,
}

impl BuildFlags {
    pub(crate) fn effort(&self) -> Effort {
        if self.dev { Effort::Quick } else { Effort::Full }
    }
}

#[derive(Args)]
pub(crate) struct ServeFlags {
    /// HOST:PORT, a port on loopback, or unix:PATH [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) listen: Option<php2rs::server::Address>,
    /// Speak FastCGI in place of HTTP
    #[arg(long)]
    pub(crate) fastcgi: bool,
    /// How many scripts run at once [default: twice the processors]
    #[arg(long, value_name = "N")]
    pub(crate) workers: Option<NonZeroU16>,
    /// How long a client may stall [default: 30]
    #[arg(long, value_name = "SECONDS")]
    pub(crate) timeout: Option<NonZeroU32>,
    /// Set an ini setting
    #[arg(short = 'd', value_name = "NAME=VALUE", value_parser = ini_setting)]
    pub(crate) ini: Vec<(String, String)>,
}

#[derive(Args)]
pub(crate) struct CompareFlags {
    /// The PHP to compare with [default: php, or else the interpreter of php2rs]
    #[arg(long, value_name = "PATH")]
    pub(crate) php: Option<PathBuf>,
    /// How many runs each median is taken from
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u16).range(3..))]
    pub(crate) runs: u16,
    /// Print JSON in place of the table
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) build: BuildFlags,
}

#[derive(Clone, Copy, Default, Hash, ValueEnum)]
pub(crate) enum Ticks {
    /// Those that PHP 8.5 counts
    #[default]
    Modern,
    /// Every finished statement, blocks and declarations included
    Php5,
}

#[derive(Clone, Copy, Default, Hash, ValueEnum)]
pub(crate) enum ForeachRef {
    /// It stays bound to the last element, as in PHP
    #[default]
    Keep,
    /// It turns back into a plain value
    Unwrap,
}

fn ini_setting(text: &str) -> Result<(String, String), &'static str> {
    // As with `php -d`, a name alone switches the setting on.
    match text.split_once('=').unwrap_or((text, "1")) {
        ("", _) => Err("the setting has no name"),
        (name, value) => Ok((name.to_owned(), value.to_owned())),
    }
}
