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

/// The condition that a row of `attempts`, in the study `$1`, is neither half added nor being erased.
macro_rules! not_hidden {
    () => {
        concat!(
            $crate::model::is_whole!("run", "COALESCE(run_id, 0)"),
            " AND ",
            $crate::model::is_whole!("import", "COALESCE(import_id, 0)"),
            " AND (run_id IS NOT NULL OR attempts.id > (SELECT COALESCE(MAX(last_attempt), 0) FROM removals
                 WHERE removals.study_id = $1 AND removals.kind = 'participants'))"
        )
    };
}
pub(crate) use not_hidden;

/// The same, and that it is in no batch that has been set aside.
macro_rules! not_set_aside {
    () => {
        concat!(
            "COALESCE(run_id, 0) NOT IN (SELECT id FROM runs WHERE is_set_aside)
             AND COALESCE(import_id, 0) NOT IN (SELECT id FROM imports WHERE is_set_aside) AND ",
            $crate::model::not_hidden!()
        )
    };
}
pub(crate) use not_set_aside;

/// The condition that an id is of no `run`, or no `import`, that is half added or half removed.
macro_rules! is_whole {
    ($kind:literal, $id:literal) => {
        concat!($id, " NOT IN (SELECT subject FROM removals WHERE removals.kind = '", $kind, "')")
    };
}
pub(crate) use is_whole;
