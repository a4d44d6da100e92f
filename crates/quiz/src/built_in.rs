/// The five levels with a guide to each, and no algorithm yet.
pub const TEMPLATE: &str = "template";

/// The study files that ship inside the program, by name.
pub const BUILT_IN_STUDIES: &[(&str, &str)] = &[
    (TEMPLATE, include_str!("../../../studies/template.toml")),
    ("algorithms", include_str!("../../../studies/algorithms.toml")),
    ("binary-search", include_str!("../../../studies/binary-search.toml")),
    ("dijkstra", include_str!("../../../studies/dijkstra.toml")),
    ("flow-examples", include_str!("../../../studies/flow-examples.toml")),
    ("place-value", include_str!("../../../studies/place-value.toml")),
    ("word-problems", include_str!("../../../studies/word-problems.toml")),
    ("numerals", include_str!("../../../studies/numerals.toml")),
    ("arithmetic", include_str!("../../../studies/arithmetic.toml")),
];

pub fn built_in_study(name: &str) -> Option<&'static str> {
    BUILT_IN_STUDIES.iter().find(|(known, _)| *known == name).map(|(_, source)| *source)
}
