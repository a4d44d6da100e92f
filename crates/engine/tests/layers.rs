//! The shape of the source: which module may use which, and one meaning for each type name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

fn sources(root: &Path) -> Vec<(PathBuf, String)> {
    if root.is_file() {
        return vec![(root.to_owned(), std::fs::read_to_string(root).unwrap())];
    }
    let entries = root.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_source =
        |path: &PathBuf| path.is_dir() || path.extension().is_some_and(|end| end == "rs");
    entries.filter(is_source).flat_map(|path| sources(&path)).collect()
}

fn leading_name(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

/// The modules of the crate that a file names, in `crate::a::b` or in `crate::{a, b}`.
fn modules_used(source: &str) -> Vec<&str> {
    let paths = source.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(|path| leading_name(path.trim())).collect()
}

#[test]
fn a_module_uses_only_those_of_lower_layers() {
    let mut layers = BTreeMap::new();
    for (layer, paragraph) in include_str!("../src/lib.rs").split("\n\n").enumerate() {
        let modules = paragraph
            .lines()
            .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
        layers.extend(modules.map(|module| (leading_name(module), layer)));
    }
    let (root, mut uses) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), 0);
    for (path, source) in sources(&root) {
        let module = leading_name(path.strip_prefix(&root).unwrap().to_str().unwrap());
        for used in modules_used(&source).into_iter().filter(|used| *used != module) {
            if let Some((lower, own)) = layers.get(used).zip(layers.get(module)) {
                assert!(lower < own, "{} uses {used}", path.display());
                uses += 1;
            }
        }
    }
    assert!(uses > 200, "only {uses} uses were found");
}

#[test]
fn no_crate_has_two_types_of_one_name() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let crates = workspace.join("crates").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut clashes = Vec::new();
    for folder in crates.chain(["app", "staff", "server"].map(|name| workspace.join(name))) {
        let mut homes = BTreeMap::new();
        for (path, source) in sources(&folder.join("src")) {
            for line in source.lines() {
                let bare = line.strip_prefix("pub").and_then(|rest| rest.split_once(' '));
                let declared = bare.map_or(line, |(_, rest)| rest).split_once(' ');
                if let Some(("struct" | "enum" | "type" | "trait", rest)) = declared
                    && let Some(other) = homes.insert(leading_name(rest).to_owned(), path.clone())
                {
                    clashes.push(format!(
                        "{}: {} and {}",
                        leading_name(rest),
                        path.display(),
                        other.display()
                    ));
                }
            }
        }
        assert!(!homes.is_empty(), "{}", folder.display());
    }
    assert!(clashes.is_empty(), "{}", clashes.join("\n"));
}
