//! Times `php!` beside `php2rs build` and PHP, in CPU time. `docs/embedding.md` gives the command.

use std::env;
use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use php2rs::{Error, include_php, php, request};
use rustix::time::{ClockId, clock_gettime};
use wait4::Wait4;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Kernel = fn() -> std::result::Result<(), Error>;

const RUNS: usize = 7;

const KERNELS: &[(&str, Kernel)] = &[
    ("dispatch", || include_php!("../../../tests/kernels/dispatch.php")),
    ("mandelbrot", || include_php!("../../../tests/kernels/mandelbrot.php")),
    ("matrix", || include_php!("../../../tests/kernels/matrix.php")),
    ("nbody", || include_php!("../../../tests/kernels/nbody.php")),
    ("records", || include_php!("../../../tests/kernels/records.php")),
    ("recursion", || include_php!("../../../tests/kernels/recursion.php")),
    ("trees", || include_php!("../../../tests/kernels/trees.php")),
];

fn main() -> Result<()> {
    if let Some((_, kernel)) = KERNELS.iter().find(|(name, _)| env::args().nth(1).as_deref() == Some(name)) {
        return Ok(kernel()?);
    }
    let trivial = || php! { [n = black_box(1_i64)] return $n + 1; }.map(|sum: i64| _ = black_box(sum));
    println!("trivial block in an open request: {:.1} ns", request(|| nanoseconds(trivial))?);
    println!("empty request: {:.1} ns", nanoseconds(|| request(|| Ok(())))?);
    println!("trivial block in its own request: {:.1} ns", nanoseconds(trivial)?);

    println!("kernel        php! ms   build ms   ratio   PHP ms");
    KERNELS.iter().try_for_each(|(name, _)| compare(name))
}

fn nanoseconds(code: impl Fn() -> std::result::Result<(), Error>) -> std::result::Result<f64, Error> {
    const COUNT: u32 = 200_000;
    let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        let start = now();
        (0..COUNT).try_for_each(|_| code())?;
        best = best.min(now() - start);
    }
    Ok(best.as_nanos() as f64 / f64::from(COUNT))
}

fn compare(name: &str) -> Result<()> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/kernels/{name}.php"));
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let tool = |variable, default: &str| Command::new(env::var_os(variable).unwrap_or_else(|| default.into()));
    if !tool("PHP2RS", "php2rs").arg("build").arg(&script).arg("-o").arg(&built).status()?.success() {
        return Err(format!("php2rs cannot build {name}").into());
    }
    let mut commands = [Command::new(env::current_exe()?), Command::new(built)];
    commands[0].arg(name);
    let mut best = [f64::INFINITY; 2];
    for command in &mut commands {
        if command.output()?.stdout != std::fs::read(script.with_extension("out"))? {
            return Err(format!("{command:?} prints the wrong output").into());
        }
    }
    for _ in 0..RUNS {
        for (command, best) in commands.iter_mut().zip(&mut best) {
            *best = best.min(milliseconds(command)?);
        }
    }
    let ([inline, built], php) = (best, milliseconds(tool("PHP", "php").arg("-n").arg(&script))?);
    println!("{name:12} {inline:8.1} {built:10.1} {:7.2} {php:8.0}", inline / built);
    Ok(())
}

fn milliseconds(command: &mut Command) -> Result<f64> {
    let usage = command.stdout(Stdio::null()).spawn()?.wait4()?.rusage;
    Ok((usage.utime + usage.stime).as_secs_f64() * 1000.0)
}
