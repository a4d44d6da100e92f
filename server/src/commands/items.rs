use std::io::{BufWriter, Write};
use std::sync::Arc;

use anyhow::{Result, ensure};
use engine::quiz::{Conditions, SessionPlan};
use serde_json::json;

use super::{run, study};
use crate::cli::{Items, Storage};

pub async fn print(storage: &Storage, options: Items) -> Result<()> {
    let study = match study::stored(storage, &options.study, async |permit| {
        Ok(permit.study.definition.clone())
    })
    .await?
    {
        Some(with_its_data) => with_its_data,
        None => Arc::new(study::read(&options.study)?.1),
    };
    let conditions: Conditions = run::conditions(options.conditions)?;
    let sets = options.forms.as_deref().map_or_else(|| study.form_sets(), |set| vec![set]);
    // A condition need not be in every set.
    let (plans, faults): (Vec<_>, Vec<_>) = sets
        .iter()
        .map(|set| SessionPlan::new(&study, set, &conditions, options.seed))
        .partition(Result::is_ok);
    let plans =
        if plans.is_empty() { faults } else { plans }.into_iter().collect::<Result<Vec<_>, _>>()?;
    ensure!(!plans.is_empty(), "This study was made from a table, so it has no items to draw.");

    let mut output = BufWriter::new(std::io::stdout().lock());
    let mut left = options.count;
    for (form, ticket) in (0..).flat_map(|index| plans.iter().map(move |plan| plan.session(index)))
    {
        for item in study.draw(form, ticket)? {
            if left == 0 {
                return Ok(output.flush()?);
            }
            left -= 1;
            let line = json!({
                "question": item.question, "level": item.level, "prompt": item.text(),
                "checker": item.checker, "params": item.params, "key": item.key,
                "reference": item.reference, "form": form.id, "conditions": form.conditions,
            });
            writeln!(output, "{line}")?;
        }
    }
    Ok(())
}
