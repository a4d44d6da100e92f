use std::fs::File;
use std::io::{Read, Write};

use anyhow::{Context, Result};
use engine::Engine;
use engine::access::Caller::Operator;
use engine::access::{Role, authorize};
use engine::data::{self, Options};
use engine::tables::FILE_LIMIT;

use super::study::{add_if_built_in, with_remedy};
use crate::cli::Data;

/// Always ends by printing each set's name, size and hash.
pub async fn run(engine: &Engine, Data { study, source, name, sheet, reset }: Data) -> Result<()> {
    add_if_built_in(engine, &study).await?;
    if reset {
        data::unload(engine, Operator, &study, name).await.map_err(with_remedy)?;
    } else if let Some(source) = source {
        let bytes = fetch(&source).await?;
        let report = data::load(engine, Operator, &study, bytes, Options { name, sheet })
            .await
            .map_err(with_remedy)?;
        report.remarks.iter().for_each(|remark| eprintln!("warning: {remark}"));
        match report.is_new {
            true => eprintln!("Loaded {} questions as {}.", report.rows, report.name),
            false => eprintln!("These {} questions were loaded already.", report.rows),
        }
    }
    let study = authorize(engine, Operator, &study, Role::Researcher).await.map_err(with_remedy)?;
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
