use std::io::{Write, stdout};

use anyhow::Result;
use engine::Engine;
use engine::recruiting::links;

use super::serve::origin_of;
use super::study::permit_adding_built_in;
use crate::cli::Links;

pub async fn print(
    engine: &Engine,
    Links { study, personal, population, public_url }: Links,
) -> Result<()> {
    let (origin, population) = (origin_of(&public_url)?, population.as_deref());
    let permit = permit_adding_built_in(engine, &study).await?;
    let codes = match personal {
        Some(count) => links::add_personal(&permit, population, count).await?,
        None => vec![links::add_shared(&permit, population).await?],
    };
    for code in codes {
        writeln!(stdout(), "{origin}{}", links::path(&study, &code))?;
    }
    Ok(())
}
