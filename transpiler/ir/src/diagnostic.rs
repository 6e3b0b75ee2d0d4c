//! Errors and lints, and how they are shown.

use std::ops::Range;

use php2rs_syntax::{ErrorKind, Location};

use crate::{Line, Notice};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    pub message: String,
    /// The line that PHP reports, which may lie past the start of `span`.
    pub line: Line,
    /// Source bytes.
    pub span: Range<usize>,
    pub hint: Option<String>,
    /// What PHP reports before it meets this error.
    pub notices: Vec<Notice>,
    /// The parser found it, so `include` and `eval` throw it.
    pub is_thrown: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagnosticKind {
    /// PHP's `Parse error`.
    Parse,
    /// PHP's `Fatal error`.
    Compile,
    Lint,
}

/// How many bytes of a long line are shown on each side of the caret.
const CONTEXT: usize = 100;

impl Diagnostic {
    pub(crate) fn new(kind: DiagnosticKind, at: Location, message: String) -> Self {
        Self {
            kind,
            message,
            line: at.line,
            span: at.start as usize..at.end as usize,
            hint: None,
            notices: Vec::new(),
            is_thrown: false,
        }
    }

    /// The message, the file and line, and the source line with a caret. It ends in a newline.
    pub fn render(&self, path: &str, source: &[u8]) -> String {
        let label = match self.kind {
            DiagnosticKind::Parse => "Parse error",
            DiagnosticKind::Compile => "Fatal error",
            DiagnosticKind::Lint => "Warning",
        };
        let mut text = format!("{label}: {} in {path} on line {}\n", self.message, self.line);
        // The end of the file is shown after the last thing in it.
        let (before, after) = source.split_at(self.span.start.min(source.trim_ascii_end().len()));
        let is_in_line = |byte: &&u8| !matches!(byte, b'\n' | b'\r');
        let lead = &before[before.len() - before.iter().rev().take(CONTEXT).take_while(is_in_line).count()..];
        let rest = &after[..after.iter().take(CONTEXT).take_while(is_in_line).count()];
        let width = printable(&rest[..self.span.len().min(rest.len())]).chars().count();
        let number = (1 + php2rs_syntax::count_lines(before)).to_string();
        let (lead, gutter) = (printable(lead), " ".repeat(number.len()));
        text += &format!(" {number} | {lead}{}\n", printable(rest));
        text += &format!(" {gutter} | {}{}\n", " ".repeat(lead.chars().count()), "^".repeat(width.max(1)));
        if let Some(hint) = &self.hint {
            text += &format!(" {gutter} = hint: {hint}\n");
        }
        text
    }
}

fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\t', "    ").replace(char::is_control, "\u{fffd}")
}

impl From<php2rs_syntax::Error> for Diagnostic {
    fn from(error: php2rs_syntax::Error) -> Self {
        let kind = match error.kind {
            ErrorKind::Parse => DiagnosticKind::Parse,
            ErrorKind::Compile => DiagnosticKind::Compile,
        };
        Self { is_thrown: true, ..Self::new(kind, error.at, error.message) }
    }
}
