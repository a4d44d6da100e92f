use std::io::{Write, stdout};

use anyhow::Result;
use engine::Engine;
use engine::recruiting::links;

use super::serve::origin_of;
use super::study::with_built_in;
use crate::cli::Links;

pub async fn print(
    engine: &Engine,
    Links { study, personal, extra_minutes, population, public_url }: Links,
) -> Result<()> {
    let origin = origin_of(&public_url)?;
    let terms = links::LinkTerms { population: population.as_deref(), extra_minutes };
    let codes = with_built_in(engine, &study, true, async |permit| match personal {
        Some(count) => Ok(links::add_personal(permit, terms, count).await?),
        None => Ok(vec![links::add_shared(permit, terms).await?]),
    });
    for code in codes.await? {
        writeln!(stdout(), "{origin}{}", links::path(&study, &code))?;
    }
    Ok(())
}
