//! A generated program as a tree, which can be printed and made smaller.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It has a line of its own, and may be left out.
    Statement,
    Expression,
}

#[derive(Clone)]
pub(crate) enum Node {
    Text(String),
    Branch(Role, Vec<Node>),
}

impl Node {
    pub(crate) fn source(&self) -> String {
        let mut text = String::new();
        self.print(0, &mut text);
        let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
        lines.fold("<?php\n".to_owned(), |source, line| source + line + "\n")
    }

    fn print(&self, depth: usize, out: &mut String) {
        let break_line = |out: &mut String| out.extend(["\n", &"    ".repeat(depth)]);
        let starts_line = |out: &str| out.trim_end_matches(' ').ends_with('\n');
        match self {
            Self::Text(text) => *out += if starts_line(out) { text.trim_start() } else { text },
            Self::Branch(role, children) => {
                let is_wrapper = matches!(children.first(), Some(Self::Text(text)) if text.is_empty());
                for child in children {
                    let inner = depth + usize::from(*role == Role::Expression || !is_wrapper);
                    if let Self::Branch(Role::Statement, _) = child {
                        out.extend(["\n", &"    ".repeat(inner)]);
                        child.print(inner, out);
                        break_line(out);
                    } else {
                        child.print(depth, out);
                    }
                }
            }
        }
    }

    /// The smallest program that removing and hoisting reach while `still_fails` holds.
    pub(crate) fn shrink<E>(mut self, mut still_fails: impl FnMut(&Self) -> Result<bool, E>) -> Result<Self, E> {
        loop {
            let before = self.source().len();
            // Statements go first, since each that does makes every later build quicker.
            for role in [Role::Statement, Role::Expression] {
                let mut index = 1;
                while let Some(branch) = self.branch(&mut { index }) {
                    let (mut replacements, size) = (branch.replacements(role).into_iter(), self.source().len());
                    loop {
                        let Some(replacement) = replacements.next() else { break index += 1 };
                        let mut candidate = self.clone();
                        candidate.branch(&mut { index }).into_iter().for_each(|old| *old = replacement.clone());
                        if candidate.source().len() < size && still_fails(&candidate)? {
                            break self = candidate;
                        }
                    }
                }
            }
            if self.source().len() == before {
                return Ok(self);
            }
        }
    }

    /// The branch that has `before` others before it, parents first.
    fn branch(&mut self, before: &mut usize) -> Option<&mut Self> {
        if matches!(self, Self::Branch(..)) && *before == 0 {
            return Some(self);
        }
        let Self::Branch(_, children) = self else { return None };
        *before -= 1;
        children.iter_mut().find_map(|child| child.branch(before))
    }

    fn replacements(&self, wanted: Role) -> Vec<Self> {
        let Self::Branch(role, children) = self else { return Vec::new() };
        let alike = children.iter().filter(|child| matches!(child, Self::Branch(own, _) if own == role)).cloned();
        match role {
            _ if *role != wanted => Vec::new(),
            Role::Statement => {
                let body: Vec<_> = alike.collect();
                let hoisted = (!body.is_empty())
                    .then(|| Self::Branch(*role, [Self::Text(String::new())].into_iter().chain(body).collect()));
                [Self::Text(String::new())].into_iter().chain(hoisted).collect()
            }
            Role::Expression => [Self::Text("1".to_owned())].into_iter().chain(alike).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::grammar::Grammar;

    #[test]
    fn shrinking_keeps_only_what_the_failure_needs() {
        let program = Grammar::load().unwrap().generate(1);
        let shrunk = program.shrink(|candidate| Ok::<_, ()>(candidate.source().contains("const INTS"))).unwrap();
        assert_eq!(shrunk.source().lines().count(), 2, "{}", shrunk.source());
    }
}
