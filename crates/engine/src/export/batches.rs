//! The lists of runs and imports, oldest first.

use super::{OutputTable, column};
use crate::access::Permit;
use crate::batches::{self, StoredImport};
use crate::runs::{self, Progress, Run};
use crate::{Result, Word, time};

pub async fn runs(permit: &Permit, is_anonymous: bool) -> Result<OutputTable> {
    type RunRow = (Run, Progress);
    let mut rows = Vec::new();
    for run in runs::list(permit).await?.into_iter().rev() {
        let progress = runs::progress(&permit.engine, &run).await?;
        rows.push((run, progress));
    }
    let columns = [
        column("run", |(run, _): &RunRow| run.id.0),
        column("model", |(run, _): &RunRow| run.plan.settings.model.clone()),
        column("population", |(run, _): &RunRow| run.plan.population.clone()),
        column("sessions", |(run, _): &RunRow| run.plan.sessions),
        column("state", |(run, _): &RunRow| run.status.word()),
        column("set_aside", |(run, _): &RunRow| run.is_set_aside),
        column("finished_sessions", |(_, progress): &RunRow| progress.finished_sessions),
        column("answers", |(_, progress): &RunRow| progress.stored_turns),
        column("study_version", |(run, _): &RunRow| run.study_version),
        column("made_by", |(run, _): &RunRow| known(&run.made_by, is_anonymous)),
        column("time", |(run, _): &RunRow| known(&time::iso_8601(run.created_at), is_anonymous)),
        column("pictures", |(run, _): &RunRow| run.plan.pictures),
    ];
    Ok(OutputTable::new(&columns, rows))
}

pub async fn imports(permit: &Permit, is_anonymous: bool) -> Result<OutputTable> {
    let imports = batches::imports(permit).await?;
    let columns = [
        column("import", |import: &StoredImport| import.id.0),
        column("file", |import: &StoredImport| known(&import.file, is_anonymous)),
        column("respondents", StoredImport::respondents),
        column("answers", |import: &StoredImport| import.answers),
        column("populations", |import: &StoredImport| {
            Vec::from_iter(import.populations.keys().cloned()).join("; ")
        }),
        column("set_aside", |import: &StoredImport| import.is_set_aside),
        column("made_by", |import: &StoredImport| known(&import.made_by, is_anonymous)),
        column("time", |import: &StoredImport| {
            known(&time::iso_8601(import.created_at), is_anonymous)
        }),
    ];
    Ok(OutputTable::new(&columns, imports.into_iter().rev()))
}

fn known(text: &str, is_anonymous: bool) -> Option<String> {
    (!text.is_empty() && !is_anonymous).then(|| text.to_owned())
}
