use std::io::{BufWriter, Write};

use anyhow::Result;
use engine::quiz::{Conditions, SessionPlan, Study};
use serde_json::json;

use super::{run, study};
use crate::cli::{Items, Storage};

pub async fn print(storage: &Storage, options: Items) -> Result<()> {
    let study = match study::stored_source(storage, &options.study).await? {
        Some(source) => Study::parse_accepted(&source)?,
        None => study::read(&options.study)?.1,
    };
    let conditions: Conditions = run::conditions(options.conditions)?;
    let sets = options.forms.as_deref().map_or_else(|| study.form_sets(), |set| vec![set]);
    let plans = sets
        .iter()
        .map(|set| SessionPlan::new(&study, set, &conditions, options.seed))
        .collect::<Result<Vec<_>, _>>()?;

    let mut output = BufWriter::new(std::io::stdout().lock());
    let mut left = options.count;
    for (form, seed) in (0..).flat_map(|index| plans.iter().map(move |plan| plan.session(index))) {
        for item in study.draw(form, seed)? {
            if left == 0 {
                return Ok(output.flush()?);
            }
            left -= 1;
            let line = json!({
                "question": item.question, "level": item.level, "prompt": item.text(), "checker": item.checker,
                "params": item.params, "key": item.key, "reference": item.reference, "form": form.id,
            });
            writeln!(output, "{line}")?;
        }
    }
    Ok(())
}
