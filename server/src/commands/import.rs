use std::cell::Cell;
use std::fs::File;
use std::io::Read;

use anyhow::{Context, Result, bail};
use engine::access::{self, Permit};
use engine::import::{self, ImportOptions, ImportSummary, Preview, Stored, Target, Use};
use engine::model::Caller::Operator;
use engine::tables::FILE_LIMIT;
use engine::{Engine, Error, checking, quiz};

use super::study::{permit, with_built_in};
use crate::cli::{Import, Storage};

pub async fn run(storage: &Storage, command: Import) -> Result<()> {
    let Import {
        study,
        file,
        create,
        mapping,
        population,
        wave,
        respondents,
        shape,
        blank,
        sheet,
        dry_run,
        min_score,
        max_score,
    } = command;
    app::web::return_freed_memory_at_once();
    let mut bytes = Vec::new();
    File::open(&file)
        .and_then(|file| {
            // A buffer that grew would be copied.
            bytes.reserve_exact(file.metadata()?.len().min(FILE_LIMIT as u64) as usize + 1);
            file.take(FILE_LIMIT as u64 + 1).read_to_end(&mut bytes)
        })
        .with_context(|| format!("Cannot read {}", file.display()))?;
    let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let options =
        ImportOptions { file: name, sheet, population, wave, respondents, shape, blank, mapping };
    // It is read once, and freed as soon as it can be.
    let bytes = Cell::new(bytes);
    let read = |target: &Target| {
        let import = import::read(target, bytes.take(), &options).and_then(described);
        import.with_context(|| format!("Nothing was imported from {}", file.display()))
    };
    let new = create
        .then(|| read(&Target::New { name: study.clone(), range: (min_score, max_score) }))
        .transpose()?;
    if dry_run && create && !storage.exists()? {
        tell!("This was a dry run, so nothing was stored.");
        return Ok(());
    }
    let store = async |engine: &Engine, import: import::Import| {
        let outcome = match dry_run {
            true => import::already_stored(engine, Operator, &import).await,
            false => import::store(engine, Operator, &import).await,
        };
        let Stored { added, already_there } =
            outcome.with_context(|| format!("Nothing was imported from {}", file.display()))?;
        let noun = import.noun();
        match (dry_run, added) {
            (true, _) => tell!(
                "This was a dry run, so nothing was stored. New {noun}s: {added}; already \
                there: {already_there}."
            ),
            (false, 0) if options.wave.is_some() || options.respondents.is_some() => {
                tell!("{study} holds these rows already, and now has what you said of them.")
            }
            (false, 0) => tell!("{study} holds this table already, and was left as it is."),
            (false, _) => {
                tell!(
                    "Imported into {study}. New {noun}s: {added}; already there: \
                    {already_there}. For its table, run `grasp export {study}`."
                );
                checking::finish_study(&permit(engine, &study).await?).await?;
            }
        }
        Ok(())
    };
    let into_existing = async |permit: &Permit| {
        let import = read(&Target::Existing(permit.study.clone().into()))?;
        for warning in import::warnings(permit, &import).await? {
            tell!("warning: {warning}");
        }
        store(&permit.engine, import).await
    };
    let importing =
        async |engine: &Engine| match (new, access::permit(engine, Operator, &study).await) {
            (Some(import), _) => store(engine, import).await,
            (_, Err(error @ Error::NoSuchStudy(_))) if quiz::built_in_study(&study).is_none() => {
                bail!("{error} To make it from the table, add --create.")
            }
            _ => with_built_in(engine, &study, !dry_run, into_existing).await,
        };
    storage.with_engine(importing).await
}

fn described(
    Preview { shape, is_wide, columns, import, .. }: Preview,
) -> engine::Result<import::Import> {
    tell!("Read as {shape}.");
    for column in columns.iter().filter(|column| is_wide && column.purpose != Use::Skip) {
        tell!("  {} → {}", column.name(), column.purpose);
    }
    let import = import?;
    if import.noun() == "grade" {
        return Ok(import);
    }
    let ImportSummary { populations, levels, answers, grades, ungraded, skipped, remarks } =
        &import.summary;
    let populations: Vec<String> =
        populations.iter().map(|(name, size)| format!("{name} ({size})")).collect();
    tell!("Respondents: {}", populations.join(", "));
    tell!("Levels: {}", levels.join(", "));
    tell!(
        "Answers: {answers}, of which {ungraded} are ungraded and {skipped} skipped\nGrades: {grades}"
    );
    for remark in remarks {
        tell!("note: {remark}");
    }
    Ok(import)
}
