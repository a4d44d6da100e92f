//! All that someone needs to check or repeat a study, as one ZIP file.

use std::collections::BTreeMap;

use serde_json::json;

use super::source::TableSource;
use super::zipped::Zipped;
use super::{Format, TableName};
use crate::access::Permit;
use crate::catalogue::{self, Version};
use crate::model::data_hashes;
use crate::results::View;
use crate::runs::{self, Run};
use crate::{Result, activity, time};

const GUIDE: &str = "## Files

- `study.toml` is the study, and `versions/` has any earlier versions that were taken.
- `runs.json` has each run's model, settings and seed. With the study file, `grasp run` and the same seed ask the same items.
- `data.json`, if there is one, has the hash of each data set that was loaded, by study version.
- `tables/` has the answers, grades and results, and `codebook.csv` explains their columns. Text that a spreadsheet would
  run as a formula has an apostrophe put in front.

## What is left out

Imported names, background answers other than the population, feedback and other unscored text, drawn answers, graders' comments, reasons for excluding
someone by hand, imported files' names, who made each run and import, times of day and providers' addresses.
Answers are as they were written: read them for names before you publish.
";

pub async fn archive(permit: &Permit) -> Result<Vec<u8>> {
    let Permit { engine, study, .. } = permit;
    let mut archive = Zipped::new();
    let versions: Vec<Version> = engine.db.all(catalogue::versions(study)).await?;
    let mut loaded = BTreeMap::new();
    for (number, id) in
        BTreeMap::from_iter(versions.into_iter().map(|found| (found.number, found.id)))
    {
        let name = if number == study.version {
            "study.toml".to_owned()
        } else {
            format!("versions/{number}.toml")
        };
        archive.add(&name, &catalogue::source(engine, id).await?)?;
        let hashes = data_hashes(&*catalogue::definition(engine, id).await?);
        loaded.extend((!hashes.is_empty()).then_some((number, hashes)));
    }
    if !loaded.is_empty() {
        archive.add("data.json", &serde_json::to_string_pretty(&loaded)?)?;
    }
    let mut settings = Vec::new();
    for run in runs::list(permit).await?.into_iter().rev() {
        let calls = runs::calls(engine, &run).await?;
        let Run { id, plan, notice, created_at, is_set_aside, .. } = run;
        settings.push(json!({
            "run": id, "date": time::date(created_at), "population": plan.population,
            "settings": calls.sent.unwrap_or(plan.settings), "returned_models": calls.models,
            "forms": plan.forms, "conditions": plan.conditions, "sessions": plan.sessions,
            "repeats": plan.repeats, "samples": plan.samples, "replay": plan.replay,
            "protocol": plan.route.protocol, "notice": notice, "seed": plan.seed.to_string(),
            "set_aside": is_set_aside, "pictures": plan.pictures,
        }));
    }
    archive.add("runs.json", &serde_json::to_string_pretty(&settings)?)?;

    let mut source = TableSource::open(permit, View::default()).await?;
    source.is_anonymous = true;
    let methods = source.results().await?.methods(permit).await?;
    let heading = format!(
        "# {}\n\nMade by Grasp {}.",
        source.study.definition.title,
        env!("CARGO_PKG_VERSION")
    );
    archive.add("README.md", format!("{heading}\n\n## Methods\n\n{methods}\n\n{GUIDE}"))?;
    for table in TableName::each() {
        archive.add_table(&mut source, table, Format::Csv).await?;
    }
    drop(source);
    activity::note_export(permit, "the replication archive").await?;
    archive.finish()
}
