//! The letters of `$options`.

use php2rs::{Result, Str, throw};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Options {
    pub(super) ignores_case: bool,
    pub(super) is_extended: bool,
    pub(super) dot_takes_newline: bool,
    /// `^` and `$` stand for the ends of the subject, not of its lines.
    pub(super) is_single_line: bool,
    pub(super) finds_longest: bool,
    pub(super) refuses_empty: bool,
    /// The letter of the dialect.
    pub(super) syntax: u8,
    /// A match starts where the search does. No letter says so.
    pub(super) is_anchored: bool,
}

impl Options {
    const NONE: Self = Self {
        ignores_case: false,
        is_extended: false,
        dot_takes_newline: false,
        is_single_line: false,
        finds_longest: false,
        refuses_empty: false,
        syntax: b'r',
        is_anchored: false,
    };
    pub(super) const INITIAL: Self = Self { dot_takes_newline: true, is_single_line: true, ..Self::NONE };

    pub(super) fn parse(letters: &[u8]) -> Result<Self> {
        let mut options = Self::NONE;
        for &letter in letters {
            match letter {
                b'i' => options.ignores_case = true,
                b'x' => options.is_extended = true,
                b'm' => options.dot_takes_newline = true,
                b's' => options.is_single_line = true,
                b'p' => (options.dot_takes_newline, options.is_single_line) = (true, true),
                b'l' => options.finds_longest = true,
                b'n' => options.refuses_empty = true,
                b'j' | b'u' | b'g' | b'c' | b'r' | b'z' | b'b' | b'd' => options.syntax = letter,
                _ => return Err(throw!(ValueError, "Option \"{}\" is not supported", Str::byte(letter))),
            }
        }
        Ok(options)
    }

    pub(super) fn letters(self) -> Str {
        let flags = [
            (self.ignores_case, b'i'),
            (self.is_extended, b'x'),
            (self.dot_takes_newline, if self.is_single_line { b'p' } else { b'm' }),
            (self.is_single_line && !self.dot_takes_newline, b's'),
            (self.finds_longest, b'l'),
            (self.refuses_empty, b'n'),
            (true, self.syntax),
        ];
        Str::new(&flags.into_iter().filter_map(|(is_set, letter)| is_set.then_some(letter)).collect::<Vec<_>>())
    }
}
