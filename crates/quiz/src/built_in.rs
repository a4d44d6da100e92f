/// The study files that ship inside the program, by name.
pub const BUILT_IN_STUDIES: &[(&str, &str)] =
    &[("algorithms", include_str!("../../../studies/algorithms.toml"))];

pub fn built_in_study(name: &str) -> Option<&'static str> {
    BUILT_IN_STUDIES.iter().find(|(known, _)| *known == name).map(|(_, source)| *source)
}
