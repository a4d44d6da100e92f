use std::io::{Write, stdout};

use anyhow::Result;
use engine::Engine;
use engine::access::Caller::Operator;
use engine::recruiting::links;

use super::serve::origin_of;
use super::study::{add_if_built_in, with_remedy};
use crate::cli::Links;

pub async fn print(
    engine: &Engine,
    Links { study, personal, population, public_url }: Links,
) -> Result<()> {
    let (origin, population) = (origin_of(&public_url)?, population.as_deref());
    add_if_built_in(engine, &study).await?;
    let codes = match personal {
        Some(count) => links::add_personal(engine, Operator, &study, population, count).await,
        None => {
            links::add_shared(engine, Operator, &study, population).await.map(|code| vec![code])
        }
    };
    for code in codes.map_err(with_remedy)? {
        writeln!(stdout(), "{origin}{}", links::path(&study, &code))?;
    }
    Ok(())
}
