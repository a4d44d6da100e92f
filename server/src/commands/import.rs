use std::fs::File;
use std::io::Read;

use anyhow::{Context, Result};
use engine::import::{self, ImportOptions, ImportSummary, Preview, Stored, Target, Use};
use engine::model::Caller::Operator;
use engine::tables::FILE_LIMIT;
use engine::{Engine, Error, access, checking};

use super::study::{add_if_built_in, permit};
use crate::cli::{Import, Storage};

pub async fn run(storage: &Storage, command: Import) -> Result<()> {
    let Import {
        study,
        file,
        create,
        mapping,
        population,
        blank,
        sheet,
        dry_run,
        min_score,
        max_score,
    } = command;
    let mut bytes = Vec::new();
    File::open(&file)
        .and_then(|file| file.take(FILE_LIMIT as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("Cannot read {}", file.display()))?;
    let options = ImportOptions { sheet, population, blank, mapping };
    let read = |target: &Target| {
        let import = import::read(target, &bytes, &options).and_then(described);
        import.with_context(|| format!("Nothing was imported from {}", file.display()))
    };
    let new = create
        .then(|| read(&Target::New { name: study.clone(), range: (min_score, max_score) }))
        .transpose()?;
    if dry_run && create && !storage.exists()? {
        eprintln!("This was a dry run, so nothing was stored.");
        return Ok(());
    }
    storage
        .with_engine(async |engine| {
            let import = match new {
                Some(import) => import,
                None => read(&existing(engine, &study).await?)?,
            };
            let outcome = match dry_run {
                true => import::already_stored(engine, Operator, &import).await,
                false => import::store(engine, Operator, &import).await,
            };
            let Stored { added, already_there } =
                outcome.with_context(|| format!("Nothing was imported from {}", file.display()))?;
            match (dry_run, added) {
                (true, _) => eprintln!(
                    "This was a dry run, so nothing was stored. New \
                    respondents: {added}; already there: {already_there}."
                ),
                (false, 0) => eprintln!("{study} holds this table already, and was left as it is."),
                (false, _) => {
                    eprintln!(
                        "Imported into {study}. New respondents: {added}; already there: \
                        {already_there}. For its table, run `grasp export {study}`."
                    );
                    checking::finish_study(&permit(engine, &study).await?).await?;
                }
            }
            Ok(())
        })
        .await
}

async fn existing(engine: &Engine, study: &str) -> Result<Target> {
    add_if_built_in(engine, study).await?;
    match access::permit(engine, Operator, study).await {
        Err(error @ Error::NoSuchStudy(_)) => {
            anyhow::bail!("{error} To make it from the table, add --create.")
        }
        permit => Ok(Target::Existing(permit?.study.into())),
    }
}

fn described(
    Preview { shape, is_wide, columns, import, .. }: Preview,
) -> engine::Result<import::Import> {
    eprintln!("Read as {shape}.");
    for column in columns.iter().filter(|column| is_wide && column.purpose != Use::Skip) {
        eprintln!("  {} → {}", column.name(), column.purpose);
    }
    let import = import?;
    let ImportSummary { populations, levels, answers, grades, ungraded, skipped, remarks } =
        &import.summary;
    let populations: Vec<String> =
        populations.iter().map(|(name, size)| format!("{name} ({size})")).collect();
    eprintln!("Respondents: {}", populations.join(", "));
    eprintln!("Levels: {}", levels.join(", "));
    eprintln!(
        "Answers: {answers}, of which {ungraded} are ungraded and {skipped} skipped\nGrades: {grades}"
    );
    for remark in remarks {
        eprintln!("note: {remark}");
    }
    Ok(import)
}
