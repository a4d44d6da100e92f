use super::{ImportId, RunId};

/// Respondents who came together, and can be renamed, set aside or deleted together.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Batch {
    Run(RunId),
    Import(ImportId),
}

impl std::fmt::Display for Batch {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Run(id) => write!(formatter, "run {id}"),
            Self::Import(id) => write!(formatter, "import {id}"),
        }
    }
}

/// The condition that a row of `attempts` is in no batch that has been set aside.
macro_rules! not_set_aside {
    () => {
        "COALESCE(run_id, 0) NOT IN (SELECT id FROM runs WHERE is_set_aside)
         AND COALESCE(import_id, 0) NOT IN (SELECT id FROM imports WHERE is_set_aside)"
    };
}
pub(crate) use not_set_aside;
