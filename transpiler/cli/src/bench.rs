//! Compares every script in a folder.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::arguments::CompareFlags;
use crate::compare::{Comparison, Verdict, compare};
use crate::failure::{self, Fault, Refusal};
use crate::measure::Input;
use crate::report::{self, print, print_json};
use crate::script::scripts_in;

/// The speed-ups count only scripts whose results are equal, and are absent when there is none.
#[derive(Serialize)]
struct Summary<'a> {
    scripts: &'a [Comparison],
    /// The scripts that differ or do not build.
    failed: Vec<String>,
    geometric_mean: Option<f64>,
    lowest: Option<Lowest<'a>>,
}

#[derive(Serialize)]
struct Lowest<'a> {
    script: &'a str,
    speedup: f64,
}

pub(crate) fn bench(flags: &CompareFlags, folder: &Path) -> Result<ExitCode> {
    let scripts = scripts_in(folder)?;
    ensure!(!scripts.is_empty(), "{} holds no .php file", folder.display());
    let (mut comparisons, mut failed) = (Vec::new(), Vec::new());
    for script in &scripts {
        let expected = Some(script.with_extension("out")).filter(|path| path.exists());
        match compare(flags, script, &[], Input::Empty, expected.as_deref()) {
            Ok(comparison) => {
                if !flags.json {
                    print(&format!("{}\n", report::comparison(&comparison)))?;
                }
                if comparison.speedup().is_none() {
                    failed.push(comparison.script.clone());
                }
                comparisons.push(comparison);
            }
            Err(error) if error.is::<Refusal>() || error.is::<Fault>() => {
                failure::report(&error);
                failed.push(script.display().to_string());
            }
            Err(error) => return Err(error),
        }
    }

    let speedups: Vec<_> = comparisons.iter().filter_map(|it| Some((it.script.as_str(), it.speedup()?))).collect();
    let logarithms: f64 = speedups.iter().map(|(_, speedup)| speedup.ln()).sum();
    let summary = Summary {
        scripts: &comparisons,
        failed,
        geometric_mean: (!speedups.is_empty()).then(|| (logarithms / speedups.len() as f64).exp()),
        lowest: speedups.iter().min_by(|a, b| a.1.total_cmp(&b.1)).map(|&(script, speedup)| Lowest { script, speedup }),
    };
    if flags.json { print_json(&summary) } else { print(&table(&summary, &speedups)) }?;
    Ok(if summary.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn table(summary: &Summary, speedups: &[(&str, f64)]) -> String {
    let mut text = String::new();
    if let (Some(mean), Some(Lowest { script, speedup: lowest })) = (summary.geometric_mean, &summary.lowest) {
        let width = speedups.iter().map(|(script, _)| script.chars().count()).max().unwrap_or(0);
        let highest = speedups.iter().map(|(_, speedup)| *speedup).fold(0.0, f64::max);
        let is_interpreted = |it: &Comparison| matches!(it.verdict, Verdict::Equal { interpreted: Some(_), .. });
        text += if summary.scripts.iter().any(is_interpreted) {
            "Speed-up over the interpreter\n"
        } else {
            "Speed-up over the faster PHP\n"
        };
        for (script, speedup) in speedups {
            text += &format!("  {script:width$} {speedup:7.2}x  {}\n", report::bar(speedup / highest));
        }
        text += &format!("Geometric mean {mean:.2}x, lowest {lowest:.2}x ({script})\n");
    }
    if !summary.failed.is_empty() {
        text += &format!("Failed: {}\n", summary.failed.join(", "));
    }
    text
}
