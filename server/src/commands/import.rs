use std::fs::File;
use std::io::Read;

use anyhow::{Context, Result};
use engine::access::Caller::Operator;
use engine::import::{self, Summary};
use engine::studies::Change;
use engine::tables::FILE_LIMIT;

use crate::cli::{Import, Storage};

pub async fn run(
    storage: &Storage,
    Import { study, file, dry_run, min_score, max_score, .. }: Import,
) -> Result<()> {
    let mut bytes = Vec::new();
    File::open(&file)
        .and_then(|file| file.take(FILE_LIMIT as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("Cannot read {}", file.display()))?;
    let table = import::read(&study, &bytes, (min_score, max_score))
        .with_context(|| format!("Nothing was imported from {}", file.display()))?;
    describe(&table.summary);
    if dry_run {
        eprintln!("This was a dry run, so nothing was stored.");
        return Ok(());
    }
    match storage
        .with_engine(async |engine| Ok(import::create(engine, Operator, &table).await?))
        .await?
    {
        Change::Added => eprintln!("Added {study}. For its table, run `grasp export {study}`."),
        _ => eprintln!("{study} holds this table already, and was left as it is."),
    }
    Ok(())
}

fn describe(summary: &Summary) {
    let Summary { answers, grades, ungraded, skipped, .. } = summary;
    let populations: Vec<String> =
        summary.populations.iter().map(|(name, size)| format!("{name} ({size})")).collect();
    eprintln!("Respondents: {}", populations.join(", "));
    eprintln!("Levels: {}", summary.levels.join(", "));
    eprintln!(
        "Answers: {answers}, of which {ungraded} are ungraded and {skipped} skipped\nGrades: {grades}"
    );
    for remark in &summary.remarks {
        eprintln!("note: {remark}");
    }
}
