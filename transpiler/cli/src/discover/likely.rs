//! Which files are likely to run. An autoloader knows far more classes than a program uses.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::Application;

/// Marks the files with no class, and those whose classes a marked file uses or spells. A wrong guess costs only speed.
pub(super) fn mark(application: &mut Application, maps: &BTreeSet<PathBuf>) {
    let mut declaring = BTreeMap::<_, Vec<_>>::new();
    for (path, source) in &application.sources {
        source
            .clues
            .declared_classes
            .iter()
            .for_each(|class| declaring.entry(class.to_ascii_lowercase()).or_default().push(path));
    }
    let is_root = |path: &&PathBuf| {
        let source = &application.sources[*path];
        !source.is_vendor || source.clues.declared_classes.is_empty() || !source.clues.declared_functions.is_empty()
    };
    let mut pending: Vec<_> = application.sources.keys().filter(is_root).collect();
    let mut likely = BTreeSet::new();
    while let Some(path) = pending.pop() {
        if likely.insert(path.clone()) {
            let clues = &application.sources[path].clues;
            let strings = clues.strings.iter().filter(|_| !maps.contains(path));
            for name in clues.used_classes.iter().map(|(_, name)| name).chain(strings) {
                let key = name.strip_prefix(b"\\").unwrap_or(name).to_ascii_lowercase();
                pending.extend(declaring.get(&key).into_iter().flatten());
            }
        }
    }
    application.sources.iter_mut().for_each(|(path, source)| source.is_likely = likely.contains(path));
}
