use std::io::{Write, stdout};

use anyhow::Result;
use engine::Engine;
use engine::recruiting::links;

use super::serve::origin_of;
use super::study::with_built_in;
use crate::cli::Links;

pub async fn print(
    engine: &Engine,
    Links { study, personal, population, public_url }: Links,
) -> Result<()> {
    let (origin, population) = (origin_of(&public_url)?, population.as_deref());
    let codes = with_built_in(engine, &study, true, async |permit| match personal {
        Some(count) => Ok(links::add_personal(permit, population, count).await?),
        None => Ok(vec![links::add_shared(permit, population).await?]),
    });
    for code in codes.await? {
        writeln!(stdout(), "{origin}{}", links::path(&study, &code))?;
    }
    Ok(())
}
