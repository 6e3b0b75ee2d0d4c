//! Runs tree-sitter on the masked text.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use tree_sitter::{LogType, ParseOptions, ParseState, Parser, Tree};

use crate::Error;
use crate::mask::Mask;
use crate::token::Tokens;

pub(crate) fn parse(tokens: &Tokens, mask: Mask) -> Result<Tree, Error> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_php::LANGUAGE_PHP_ONLY.into())
        .expect("the grammar suits this version of tree-sitter");
    match (run(&mut parser, &mask.text, ParseState::has_error), mask.fault) {
        (Some(tree), None) => Ok(tree),
        (Some(_), Some(fault)) => Err(fault),
        (None, fault) => {
            let row = refused_row(&mut parser, &mask.text);
            Err(fault.filter(|_| row >= mask.rows).unwrap_or_else(|| tokens.unexpected(row)))
        }
    }
}

/// `None` if the text has an error, or if `gives_up` came to hold.
fn run(parser: &mut Parser, text: &str, gives_up: impl Fn(&ParseState) -> bool) -> Option<Tree> {
    let mut progress =
        |state: &ParseState| if gives_up(state) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.reset();
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)));
    tree.filter(|tree| !tree.root_node().has_error())
}

/// The first token that no valid program has in its place.
///
/// Error nodes show where recovery chose to skip, which is often elsewhere. Only the parser's log tells how far it
/// had read when its last alternative failed.
fn refused_row(parser: &mut Parser, text: &str) -> usize {
    let failure = Arc::new(OnceLock::new());
    let (logged, mut furthest) = (Arc::clone(&failure), (0, 0));
    parser.set_logger(Some(Box::new(move |kind, message| {
        if kind == LogType::Lex {
            return;
        }
        if let Some(position) = message.strip_prefix("lex_").and_then(logged_position) {
            furthest = furthest.max(position);
        } else if message.starts_with("resume") {
            logged.get_or_init(|| furthest);
        }
    })));
    run(parser, text, |_| failure.get().is_some());
    let (row, column) = failure.get().copied().unwrap_or_default();
    let is_unread = |(index, line): &(usize, &str)| line.len() > if *index == row { column } else { 0 };
    text.lines().enumerate().skip(row).find(is_unread).map_or_else(|| text.lines().count(), |(index, _)| index)
}

fn logged_position(message: &str) -> Option<(usize, usize)> {
    let (row, column) = message.split_once("row:")?.1.split_once(", column:")?;
    Some((row.parse().ok()?, column.parse().ok()?))
}
