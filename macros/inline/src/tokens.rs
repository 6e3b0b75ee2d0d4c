//! Turns Rust tokens back into the PHP text that they were lexed from.

use proc_macro::{Delimiter, Spacing, Span, TokenTree};

/// One token, or one side of a group.
struct Leaf {
    text: String,
    span: Span,
    /// No space may follow it.
    is_joint: bool,
}

/// The text, with each token on its own line of the Rust file, and the offset and span of each.
pub(crate) fn to_text(tokens: Vec<TokenTree>) -> (String, Vec<(usize, Span)>) {
    let mut leaves = Vec::new();
    flatten(tokens, &mut leaves);
    let gaps = written_gaps(&leaves).unwrap_or_else(|| implied_gaps(&leaves));
    let mut text = "\n".repeat(leaves.first().map_or(0, |first| first.span.line().saturating_sub(1)));
    let mut spans = Vec::new();
    for (leaf, gap) in leaves.iter().zip(gaps) {
        text += &gap;
        spans.push((text.len(), leaf.span));
        text += &leaf.text;
    }
    (text, spans)
}

fn flatten(tokens: impl IntoIterator<Item = TokenTree>, leaves: &mut Vec<Leaf>) {
    let leaf = |text: &str, span| Leaf { text: text.into(), span, is_joint: false };
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match &token {
            TokenTree::Group(group) => {
                let sides = match group.delimiter() {
                    Delimiter::Parenthesis => Some(("(", ")")),
                    Delimiter::Brace => Some(("{", "}")),
                    Delimiter::Bracket => Some(("[", "]")),
                    Delimiter::None => None,
                };
                // A `macro_rules!` fragment such as `1 + 2` keeps its precedence.
                let sides = sides.or(is_operation(group).then_some(("(", ")")));
                leaves.extend(sides.map(|(open, _)| leaf(open, group.span_open())));
                flatten(group.stream(), leaves);
                leaves.extend(sides.map(|(_, close)| leaf(close, group.span_close())));
            }
            TokenTree::Punct(punct) => {
                // Rust has turned a doc comment into `#[doc = "..."]` or `#![doc = "..."]`.
                let comment = (*punct == '#').then(|| punct.span().source_text()).flatten();
                if let Some(comment) = comment.filter(|text| text.starts_with('/')) {
                    tokens.find(|token| matches!(token, TokenTree::Group(_)));
                    leaves.push(leaf(&comment, punct.span()));
                } else {
                    let is_joint = *punct == '$' || punct.spacing() == Spacing::Joint;
                    leaves.push(Leaf { is_joint, ..leaf(&token.to_string(), token.span()) });
                }
            }
            TokenTree::Ident(_) | TokenTree::Literal(_) => leaves.push(leaf(&token.to_string(), token.span())),
        }
    }
}

fn is_operation(group: &proc_macro::Group) -> bool {
    matches!(syn::parse(group.stream()), Ok(syn::Expr::Binary(_) | syn::Expr::Unary(_)))
}

/// What lies before each token in the call as it is written, if that lexes to these very tokens.
fn written_gaps(leaves: &[Leaf]) -> Option<Vec<String>> {
    let (site, first) = (Span::call_site(), leaves.first()?.span);
    let written = site.source_text().filter(|_| site.file() == first.file())?;
    let lines = first.line().checked_sub(site.line())?;
    let line_start: usize = written.split_inclusive('\n').take(lines).map(str::len).sum();
    let column = first.column().checked_sub(if lines == 0 { site.column() } else { 1 })?;
    let mut rest = &written[line_start + written[line_start..].char_indices().nth(column)?.0..];
    let mut gaps = Vec::new();
    for leaf in leaves {
        let (gap, after) = rest.split_at(gap_length(rest, &leaf.text)?);
        gaps.push(gap.to_owned());
        rest = &after[leaf.text.len()..];
    }
    Some(gaps)
}

/// How many bytes of Rust's space and comments come before `token`, if it is the next one.
fn gap_length(text: &str, token: &str) -> Option<usize> {
    let mut rest = text.trim_start();
    loop {
        let is_doc_comment = token.len() > 1 && rest.starts_with(token);
        rest = match rest.get(..2) {
            Some("//") if !is_doc_comment => rest.split_once('\n')?.1.trim_start(),
            Some("/*") if !is_doc_comment => rest[2..].split_once("*/")?.1.trim_start(),
            _ => return rest.starts_with(token).then_some(text.len() - rest.len()),
        };
    }
}

/// What lies before each token as far as the spans tell, for tokens that another macro has put together.
fn implied_gaps(leaves: &[Leaf]) -> Vec<String> {
    let mut line = leaves.first().map_or(0, |first| first.span.line());
    let mut gaps = vec![String::new()];
    for [before, leaf] in leaves.array_windows() {
        let (end, start) = (before.span.end(), leaf.span);
        line += before.text.matches('\n').count();
        let touches =
            (end.line(), end.column()) == (start.line(), start.column()) && end.column() != before.span.column();
        let breaks = match start.line() == end.line() {
            _ if before.is_joint => 0,
            true => usize::from(before.text.starts_with("//")),
            false => start.line().saturating_sub(line).max(1),
        };
        line += breaks;
        gaps.push(if breaks == 0 && !touches && !before.is_joint { " ".into() } else { "\n".repeat(breaks) });
    }
    gaps
}
