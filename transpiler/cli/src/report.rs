//! What the commands print on standard output: tables, diffs and JSON.

use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use similar::TextDiff;

use crate::compare::{Comparison, INTERPRETER, NATIVE, PHP, PHP_JIT, Verdict};

const BAR_WIDTH: f64 = 30.0;

/// Unlike `print!`, this lets a reader such as `head` stop early.
pub(crate) fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the output"),
    }
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    print(&format!("{}\n", serde_json::to_string_pretty(value)?))
}

pub(crate) fn comparison(Comparison { script, build_seconds, verdict }: &Comparison) -> String {
    match verdict {
        Verdict::Different { diff } => format!("{script}: the results differ\n{diff}"),
        Verdict::Equal { exit_code, runs, php, php_jit, interpreted, native, speedup } => {
            let ending = exit_code.map_or("signal".to_owned(), |code| format!("exit code ({code})"));
            let mut text = format!("{script}: same output and {ending}, median of {runs} runs\n");
            text += "                 CPU time  speed-up  peak memory\n";
            let rows = [(PHP, *php), (PHP_JIT, *php_jit), (INTERPRETER, *interpreted), (NATIVE, Some(*native))];
            let rows = rows.into_iter().filter_map(|(engine, usage)| Some((engine, usage?)));
            let slowest = rows.clone().map(|(_, usage)| usage.cpu_seconds).fold(0.0, f64::max);
            for (engine, usage) in rows {
                text += &format!(
                    "  {engine:11} {:8.1} ms {:8.2}x {:9.1} MB  {}\n",
                    usage.cpu_seconds * 1e3,
                    speedup * native.cpu_seconds / usage.cpu_seconds,
                    usage.peak_memory_bytes as f64 / f64::from(1 << 20),
                    bar(usage.cpu_seconds / slowest),
                );
            }
            text + &format!("  build time {build_seconds:.2} s\n")
        }
    }
}

/// A bar for a share between 0 and 1.
pub(crate) fn bar(share: f64) -> String {
    "█".repeat((share * BAR_WIDTH).ceil() as usize)
}

/// A unified diff, which is empty for equal bytes.
pub fn diff(old_name: &str, old: &[u8], new_name: &str, new: &[u8]) -> String {
    let (old, new) = (visible(old), visible(new));
    // Past the timeout the diff is still right, only longer than it need be.
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&old, &new);
    diff.unified_diff().header(old_name, new_name).to_string()
}

/// Escapes the bytes that a terminal would hide or garble, so that lines which differ look different.
fn visible(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            if letter.is_control() && !matches!(letter, '\n' | '\t') {
                text.extend(letter.escape_default());
            } else {
                text.push(letter);
            }
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_diff_shows_invisible_bytes() {
        assert_eq!(super::diff("a", b"x\xff\n", "b", b"x\xfe\r\n"), "--- a\n+++ b\n@@ -1 +1 @@\n-x\\xff\n+x\\xfe\\r\n");
    }
}
