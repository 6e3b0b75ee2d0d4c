//! Grows a program from a seed, by the rules of `php.grammar`, whose head explains the notation.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;

use crate::program::{Node, Role};

/// Below this many statements, or expressions, a rule takes its first line.
const MAX_DEPTH: usize = 3;

pub(crate) struct Grammar(BTreeMap<&'static str, Rule>);

struct Rule {
    /// Absent for text that makes no sense alone, such as a type.
    role: Option<Role>,
    takes_all: bool,
    lines: Vec<Line>,
}

struct Line {
    weight: u32,
    guards: Vec<&'static str>,
    pieces: Vec<Piece>,
}

enum Piece {
    Text(&'static str),
    Hole { rule: &'static str, times: RangeInclusive<u32>, flags: Vec<&'static str> },
}

#[derive(Clone, Default)]
struct Scope {
    flags: Vec<&'static str>,
    statements: usize,
    expressions: usize,
}

impl Grammar {
    pub(crate) fn load() -> Result<Self> {
        let mut rules = BTreeMap::new();
        for paragraph in include_str!("php.grammar").split("\n\n") {
            let mut lines = paragraph.lines().filter(|line| !line.starts_with('#'));
            let Some(head) = lines.next() else { continue };
            let (name, kind) = head.split_once(": ").with_context(|| format!("a rule has no kind: {head}"))?;
            let (role, takes_all) = match kind {
                "text" => (None, false),
                "expression" => (Some(Role::Expression), false),
                "statement" => (Some(Role::Statement), false),
                "sequence" => (Some(Role::Statement), true),
                _ => bail!("{name} has an unknown kind"),
            };
            let lines = lines.map(|line| Line::parse(line).with_context(|| format!("cannot read: {line}")));
            let rule = Rule { role, takes_all, lines: lines.collect::<Result<_>>()? };
            ensure!(rules.insert(name, rule).is_none(), "two rules are named {name}");
        }
        for piece in rules.values().flat_map(|rule| &rule.lines).flat_map(|line| &line.pieces) {
            if let Piece::Hole { rule, .. } = piece {
                ensure!(rules.contains_key(rule), "no rule is named {rule}");
            }
        }
        Ok(Self(rules))
    }

    pub(crate) fn generate(&self, seed: u64) -> Node {
        let mut random = Rng::with_seed(seed);
        // A program that lacks many features and overuses a few reaches what an even mix seldom does.
        let mut bias = |(index, line): (usize, &Line)| match random.u8(0..8) {
            0..3 if index > 0 => 0,
            7 => line.weight * 5,
            _ => line.weight,
        };
        let weights = self.0.iter().map(|(&name, rule)| (name, rule.lines.iter().enumerate().map(&mut bias).collect()));
        let mut generator = Generator { grammar: self, weights: weights.collect(), random };
        Node::Branch(Role::Statement, generator.expand("start", &Scope::default()))
    }
}

impl Line {
    fn parse(line: &'static str) -> Result<Self> {
        let (head, mut rest) = line.split_once('|').context("it has no bar")?;
        let mut words = head.split_whitespace();
        let weight = words.next().context("it has no weight")?.parse()?;
        let mut pieces = Vec::new();
        rest = rest.trim_start();
        let opens = |text: &str, at: usize| text[at + 1..].starts_with(|next: char| next.is_ascii_lowercase());
        while let Some((start, _)) = rest.match_indices('<').find(|&(at, _)| opens(rest, at)) {
            let (hole, after) = rest[start + 1..].split_once('>').context("a hole is not closed")?;
            let mut words = hole.split(' ').peekable();
            let rule = words.next().unwrap_or_default();
            let times = match words.next_if(|word| word.contains("..")).and_then(|word| word.split_once("..")) {
                Some((least, most)) => least.parse()?..=most.parse()?,
                None => 1..=1,
            };
            pieces.extend([Piece::Text(&rest[..start]), Piece::Hole { rule, times, flags: words.collect() }]);
            rest = after;
        }
        pieces.push(Piece::Text(rest));
        Ok(Self { weight, guards: words.collect(), pieces })
    }

    fn is_allowed(&self, scope: &Scope) -> bool {
        self.guards.iter().all(|guard| scope.flags.contains(&guard.trim_start_matches('!')) != guard.starts_with('!'))
    }
}

struct Generator<'g> {
    grammar: &'g Grammar,
    weights: BTreeMap<&'static str, Vec<u32>>,
    random: Rng,
}

impl Generator<'_> {
    fn expand(&mut self, name: &str, scope: &Scope) -> Vec<Node> {
        let (rule, mut scope) = (&self.grammar.0[name], scope.clone());
        let allowed: Vec<_> = rule.lines.iter().enumerate().filter(|(_, line)| line.is_allowed(&scope)).collect();
        let chosen: Vec<_> = if rule.takes_all {
            allowed.iter().filter(|(_, line)| self.random.u32(0..100) < line.weight).collect()
        } else {
            let counter = match rule.role {
                Some(Role::Statement) => &mut scope.statements,
                Some(Role::Expression) => &mut scope.expressions,
                None => &mut 0,
            };
            let depth = std::mem::replace(counter, *counter + 1);
            let weights = &self.weights[name];
            let total: u32 = allowed.iter().map(|&(index, _)| weights[index]).sum();
            let is_done = total == 0 || depth > self.random.usize(0..MAX_DEPTH);
            let mut lot = if is_done { 0 } else { self.random.u32(1..=total) };
            let wins = |&&(index, _): &&(usize, &Line)| {
                lot = lot.saturating_sub(weights[index]);
                lot == 0
            };
            allowed.iter().find(wins).into_iter().collect()
        };
        let grow = |(_, line): &(usize, &Line)| {
            let nodes = line.pieces.iter().flat_map(|piece| self.fill(piece, &scope)).collect();
            match rule.role {
                Some(role) => vec![Node::Branch(role, nodes)],
                None => nodes,
            }
        };
        chosen.into_iter().flat_map(grow).collect()
    }

    fn fill(&mut self, piece: &Piece, scope: &Scope) -> Vec<Node> {
        match piece {
            Piece::Text(text) => {
                let loops = scope.flags.iter().filter(|&&flag| flag == "loop").count();
                vec![Node::Text(text.replace("$k@", &format!("$k{loops}")))]
            }
            Piece::Hole { rule, times, flags } => {
                let mut scope = scope.clone();
                for flag in flags {
                    match flag.split_at(1) {
                        ("-", name) => scope.flags.retain(|&set| set != name),
                        ("?", _) if self.random.bool() => {}
                        (_, name) => scope.flags.push(name),
                    }
                }
                (0..self.random.u32(times.clone())).flat_map(|_| self.expand(rule, &scope)).collect()
            }
        }
    }
}
