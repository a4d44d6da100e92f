use std::path::Path;

use anyhow::{Result, ensure};
use engine::backup::{self, Contents};
use engine::model::Caller::Operator;

use crate::cli::Storage;

pub async fn write(storage: &Storage, file: &Path) -> Result<()> {
    // Or a mistyped folder would replace a good backup with an empty one.
    ensure!(
        storage.exists()?,
        "There is no database here to back up. Name its folder with --data."
    );
    let contents = storage
        .with_engine(async |engine| Ok(backup::write(engine, Operator, file).await?))
        .await?;
    tell!("Wrote {}. {}", file.display(), describe(&contents));
    Ok(())
}

pub async fn restore(storage: &Storage, file: &Path) -> Result<()> {
    let contents = backup::restore(file, &storage.location()?).await?;
    tell!("Restored {}. {}", file.display(), describe(&contents));
    Ok(())
}

fn describe(Contents { studies, answers, grades, provider_keys }: &Contents) -> String {
    let keys = match provider_keys {
        0 => "",
        _ => {
            "\nIts providers' keys can be read only with the same secret.key or GRASP_SECRET_KEY, \
             which no backup holds."
        }
    };
    format!("Studies: {studies}, answers: {answers}, grades: {grades}.{keys}")
}
