//! Which way the crate's modules depend on each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The folders of `src`. Each may use those in its own row and below.
const LAYERS: &[&[&str]] = &[
    &["cli", "editor"],
    &["preview"],
    &["export", "import"],
    &["gpu", "cpu"],
    &["scene"],
    &["codegen", "layout"],
    &["compile"],
    &["nodes", "graph", "texture", "ir"],
    &["plan", "files", "support"],
];
/// Folders whose own files may use each other in a circle. Those of `ir` are parts of one type, `Builder`.
const TANGLED: &[&str] = &["ir"];

/// A module's path from the crate's root.
type Module = Vec<String>;

/// The code of each module, without its comments and unit tests.
fn modules(folder: &Path, parent: &[String]) -> BTreeMap<Module, String> {
    let mut found = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = [parent, &[name.to_owned()][..usize::from(name != "mod")]].concat();
        if path.is_dir() {
            found.extend(modules(&path, &module));
        } else if path.extension().is_some_and(|extension| extension == "rs")
            && !["lib", "main"].contains(&name)
        {
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            found.insert(module, lines.flat_map(|line| [line.split("//").next().unwrap(), " "]).collect());
        }
    }
    found
}

/// Every path in some code that starts with `crate` or `super`, from the crate's root, with braces multiplied out.
fn paths(module: &Module, code: &str) -> Vec<Module> {
    let spaced = ["::", "{", "}", ","]
        .iter()
        .fold(code.to_owned(), |code, sign| code.replace(sign, &format!(" {sign} ")));
    let (mut found, mut groups, mut path, mut last) = (Vec::new(), Vec::new(), None::<Module>, "");
    for word in
        spaced.split(|c: char| !(c.is_alphanumeric() || "_:{},".contains(c))).filter(|word| !word.is_empty())
    {
        match (word, last, &mut path) {
            ("::", ..) => {}
            ("super", "::", Some(path)) => drop(path.pop()),
            ("crate", ..) => path = Some(Vec::new()),
            ("super", ..) => path = Some(module[..module.len() - 1].to_vec()),
            ("{", "::", Some(path)) => groups.push(path.clone()),
            ("," | "}", ..) => {
                groups.pop_if(|_| word == "}");
                path = groups.last().cloned();
            }
            (_, "::" | "{" | ",", Some(path)) => {
                path.push(word.to_owned());
                found.push(path.clone());
            }
            _ => path = None,
        }
        last = word;
    }
    found
}

/// The pairs of files or folders that lie side by side, of which the first uses the second.
fn dependencies(modules: &BTreeMap<Module, String>) -> BTreeSet<(Module, Module)> {
    let among_siblings = |from: &Module, to: Module| {
        let depth = from.iter().zip(&to).position(|(a, b)| a != b)?;
        modules.contains_key(&to[..=depth]).then(|| (from[..=depth].to_vec(), to[..=depth].to_vec()))
    };
    let of_module =
        |(module, code)| paths(module, code).into_iter().filter_map(move |to| among_siblings(module, to));
    modules.iter().map(|(module, code)| (module, code.as_str())).flat_map(of_module).collect()
}

fn faults(modules: &BTreeMap<Module, String>) -> Vec<String> {
    let layer = |folder: &str| {
        LAYERS.iter().position(|row| row.contains(&folder)).expect("a folder is not in LAYERS")
    };
    let all = dependencies(modules);
    let leads_back = |from: &Module, to: &Module| {
        let (mut pending, mut seen) = (vec![to], BTreeSet::new());
        while let Some(next) = pending.pop() {
            pending.extend(all.iter().filter(|(a, b)| a == next && seen.insert(b)).map(|(_, b)| b));
        }
        seen.contains(from)
    };
    let fault = |(from, to): &(Module, Module)| {
        let cause = match &from[..] {
            [folder] if layer(&to[0]) < layer(folder) => "above it",
            [folder, _, ..] if TANGLED.contains(&folder.as_str()) => return None,
            _ => leads_back(from, to).then_some("in a circle")?,
        };
        Some(format!("{} uses {}, {cause}", from.join("/"), to.join("/")))
    };
    all.iter().filter_map(fault).collect()
}

#[test]
fn dependencies_point_down_and_form_no_circle() {
    let faults = faults(&modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[]));
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_dependency_upwards_or_in_a_circle_is_found() {
    let modules = [
        ("cpu", ""),
        ("graph", "use crate::files;"),
        ("graph/a", "use super::{c::{One, Two}, b::B}; fn f() { crate::cpu::run(); }"),
        ("graph/b", "use crate::graph::a::A;"),
        ("graph/c", "use super::super::files::{a, b};"),
        ("files", ""),
    ];
    let modules = modules.map(|(path, code)| (path.split('/').map(str::to_owned).collect(), code.to_owned()));
    assert_eq!(
        faults(&modules.into()),
        [
            "graph uses cpu, above it",
            "graph/a uses graph/b, in a circle",
            "graph/b uses graph/a, in a circle"
        ]
    );
}
