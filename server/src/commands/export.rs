use std::io::Write;

use anyhow::{Context, Result, ensure};
use engine::access::Caller::Operator;
use engine::export;

use super::study::with_remedy;
use crate::cli::{Export, Storage};

pub async fn write(
    storage: &Storage,
    Export { study, table, format, by, output, .. }: Export,
) -> Result<()> {
    ensure!(
        storage.exists()?,
        "There is no data folder here, and so no study named {study}. Name the folder with --data."
    );
    let bytes = storage
        .with_engine(async |engine| {
            export::export(engine, Operator, &study, table, format, &by).await.map_err(with_remedy)
        })
        .await?;
    match output {
        Some(path) => {
            std::fs::write(&path, bytes).with_context(|| format!("Cannot write {}", path.display()))
        }
        None => Ok(std::io::stdout().write_all(&bytes)?),
    }
}
