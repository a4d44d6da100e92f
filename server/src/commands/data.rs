use std::fs::File;
use std::io::{Read, Write};

use anyhow::{Context, Result};
use engine::access::Permit;
use engine::data::{self, DataOptions};
use engine::model::Caller::Operator;
use engine::tables::FILE_LIMIT;
use engine::{Engine, checking};

use super::study::with_built_in;
use crate::cli::Data;

/// Always ends by printing each set's name, size and hash.
pub async fn run(engine: &Engine, options: Data) -> Result<()> {
    let study = options.study.clone();
    with_built_in(engine, &study, true, async |permit| change(permit, options).await).await
}

async fn change(permit: &Permit, Data { source, name, sheet, reset, .. }: Data) -> Result<()> {
    if reset {
        data::unload(permit, name).await?;
    } else if let Some(source) = source {
        let bytes = fetch(&source).await?;
        let report = data::load(permit, bytes, DataOptions { name, sheet }).await?;
        report.remarks.iter().for_each(|remark| tell!("warning: {remark}"));
        match report.is_new {
            true => tell!("Loaded {} questions as {}.", report.rows, report.name),
            false => tell!("These {} questions were loaded already.", report.rows),
        }
    }
    let permit = permit.renewed().await?;
    checking::finish_study(&permit).await?;
    let study = permit.study;
    for name in study.definition.loadable_data() {
        let set = &study.definition.data[name];
        let origin = set.loaded.as_ref().map_or("study file", |loaded| &loaded.hash);
        writeln!(std::io::stdout(), "{name}\t{}\t{origin}", set.rows().len())?;
    }
    Ok(())
}

async fn fetch(source: &str) -> Result<Vec<u8>> {
    if source.starts_with("https://") || source.starts_with("http://") {
        return Ok(data::download(Operator, source).await?);
    }
    let mut bytes = Vec::new();
    File::open(source)
        .and_then(|file| file.take(FILE_LIMIT as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("Cannot read {source}"))?;
    Ok(bytes)
}
