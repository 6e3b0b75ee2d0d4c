//! Running a script as `php script.php` does.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::process::ExitCode;
use std::time::{SystemTime, UNIX_EPOCH};

use php2rs::lifecycle::{self, Memory};
use php2rs::{Array, Extension, Result, Str, Symbols, Value, literal, symbols};

/// One of an executable's programs.
pub struct Program {
    pub name: &'static str,
    pub run: fn() -> Result<Value>,
    /// What `-d` said at build time.
    pub ini: &'static [(&'static str, &'static str)],
    pub files: &'static [php2rs::embedded::Entry],
    /// Those that come with php2rs.
    pub extensions: &'static [&'static dyn Extension],
}

/// An executable's `main`. With several programs, the first argument names the one to run.
pub fn main(added_extensions: &[&'static dyn Extension], programs: &[&Program]) -> ExitCode {
    let mut arguments: Vec<OsString> = env::args_os().collect();
    let program = match programs {
        [only] => only,
        _ => match arguments.get(1).and_then(|name| programs.iter().find(|program| name == program.name)) {
            Some(program) => {
                arguments.remove(0);
                program
            }
            None => {
                let names: Vec<_> = programs.iter().map(|program| program.name).collect();
                eprintln!("The first argument names the program to run: {}", names.join(", "));
                return ExitCode::from(2);
            }
        },
    };
    if let Some((name, first)) = env::var_os("PHP2RS_ARGV0").zip(arguments.first_mut()) {
        *first = name;
    }
    php2rs::embedded::install(program.files);
    let ini = program.ini.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    run(&[program.extensions, added_extensions].concat(), ini, &arguments, || (program.run)().map(drop))
}

/// Takes the process through the whole lifecycle, with one request whose `$argv` is `arguments`.
pub fn run(
    extensions: &[&'static dyn Extension],
    mut configuration: Vec<(String, String)>,
    arguments: &[OsString],
    script: impl FnOnce() -> Result<()>,
) -> ExitCode {
    if let Err(error) = crate::add_ini_file(&mut configuration) {
        return refuse(&error.to_string());
    }
    let outcome = crate::on_php_stack(|| {
        lifecycle::module_startup(extensions, configuration);
        lifecycle::request_startup();
        let argv: Array = arguments.iter().map(|argument| argument.as_bytes()).collect();
        Symbols::globals().slot(&literal!("argv")).replace((&argv).into());
        Symbols::globals().slot(&literal!("argc")).replace(argv.len().into());
        START.with(|start| {
            *start = (argv, SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64())
        });
        symbols::provide_superglobals(superglobal);
        Symbols::globals().reserve(&[literal!("_GET"), literal!("_POST"), literal!("_COOKIE"), literal!("_FILES")]);
        lifecycle::execute_script(script);
        let exit_code = lifecycle::request_shutdown(Memory::Leave).exit_code;
        lifecycle::module_shutdown();
        exit_code
    });
    outcome.map_or_else(|error| refuse(&format!("cannot reserve a stack: {error}")), |code| ExitCode::from(code as u8))
}

fn refuse(message: &str) -> ExitCode {
    eprintln!("php2rs: {message}");
    ExitCode::FAILURE
}

php2rs::request_local! {
    /// The arguments and the time.
    static START: (Array, f64);
}

pub(crate) fn environment() -> Array {
    let mut variables = Array::new();
    for (name, value) in env::vars_os().filter(|(name, _)| name != "PHP2RS_ARGV0") {
        variables.insert(&Str::new(name.as_bytes()), value.as_bytes());
    }
    variables
}

fn superglobal(name: &Str) -> Option<Value> {
    match &**name {
        b"_GET" | b"_POST" | b"_COOKIE" | b"_FILES" | b"_REQUEST" => Some(Array::new().into()),
        b"_ENV" => Some(environment().into()),
        b"_SERVER" => {
            let (mut server, (argv, time)) = (environment(), START.with(|start| start.clone()));
            for key in [
                literal!("PHP_SELF"),
                literal!("SCRIPT_NAME"),
                literal!("SCRIPT_FILENAME"),
                literal!("PATH_TRANSLATED"),
            ] {
                server.insert(&key, argv.value(0));
            }
            server.insert(&literal!("DOCUMENT_ROOT"), "");
            server.insert(&literal!("REQUEST_TIME"), time as i64);
            server.insert(&literal!("REQUEST_TIME_FLOAT"), time);
            server.insert(&literal!("argv"), &argv);
            server.insert(&literal!("argc"), argv.len());
            Some(server.into())
        }
        _ => None,
    }
}
