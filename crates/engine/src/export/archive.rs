//! All that someone needs to check or repeat a study, as one ZIP file.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::source::Source;
use super::{Format, TableName, formats};
use crate::access::{Caller, Role, authorize};
use crate::results::View;
use crate::runs::{self, Run};
use crate::{Engine, Error, Result, studies, time};

const GUIDE: &str = "## Files

- `study.toml` is the study, and `versions/` has any earlier versions that were taken.
- `runs.json` has each run's model, settings and seed. With the study file, `grasp run` and the same seed ask the same items.
- `data.json`, if there is one, has the hash of each data set that was loaded, by study version.
- `tables/` has the answers, grades and results, and `codebook.csv` explains their columns. Text that a spreadsheet would
  run as a formula has an apostrophe put in front.

## What is left out

Imported names, background answers other than the population, feedback, graders' comments, reasons for excluding
someone by hand, times and providers' addresses. Answers are as they were written: read them for names before you publish.
";

struct Archive(ZipWriter<Cursor<Vec<u8>>>);

impl Archive {
    fn begin(&mut self, name: &str) -> Result<()> {
        self.0.start_file(name, SimpleFileOptions::default()).map_err(Error::internal)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.write_all(bytes).map_err(Error::internal)
    }

    fn add(&mut self, name: &str, text: &str) -> Result<()> {
        self.begin(name).and_then(|()| self.write(text.as_bytes()))
    }
}

pub async fn archive(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<Vec<u8>> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let mut archive = Archive(ZipWriter::new(Cursor::new(Vec::new())));
    let by_number: BTreeMap<i64, i64> = studies::versions(engine, &study)
        .await?
        .into_iter()
        .map(|(id, number)| (number, id))
        .collect();
    let mut loaded = BTreeMap::new();
    for (number, id) in by_number {
        let name = if number == study.version {
            "study.toml".to_owned()
        } else {
            format!("versions/{number}.toml")
        };
        archive.add(&name, &studies::version_source(engine, id).await?)?;
        let hashes = crate::data::hashes(&*studies::definition(engine, id).await?);
        loaded.extend((!hashes.is_empty()).then_some((number, hashes)));
    }
    if !loaded.is_empty() {
        archive.add("data.json", &serde_json::to_string_pretty(&loaded)?)?;
    }
    let mut settings = Vec::new();
    for Run { id, plan, notice, created_at, .. } in
        runs::list(engine, caller, &study.name).await?.into_iter().rev()
    {
        settings.push(json!({
            "run": id, "date": time::iso_8601(created_at)[..10], "population": plan.population, "settings": plan.settings,
            "returned_models": runs::returned_models(engine, id).await?, "forms": plan.forms, "conditions": plan.conditions,
            "sessions": plan.sessions, "repeats": plan.repeats, "samples": plan.samples, "replay": plan.replay, "protocol": plan.route.protocol, "notice": notice, "seed": plan.seed.to_string(),
        }));
    }
    archive.add("runs.json", &serde_json::to_string_pretty(&settings)?)?;

    let mut source = Source::open(engine, study, View::default(), false).await?;
    source.is_anonymous = true;
    let methods = source.results().await?.methods();
    let heading = format!(
        "# {}\n\nMade by Grasp {}.",
        source.study.definition.title,
        env!("CARGO_PKG_VERSION")
    );
    archive.add("README.md", &format!("{heading}\n\n## Methods\n\n{methods}\n\n{GUIDE}"))?;
    for table in TableName::each() {
        archive.begin(&format!("tables/{}.csv", table.word()))?;
        let mut writer = formats::writer(Format::Csv);
        source.turn_to(table);
        while let Some(part) = source.next_part().await? {
            writer.write(table, &part)?;
            archive.write(&writer.take_ready().unwrap_or_default())?;
        }
        archive.write(&writer.finish()?)?;
    }
    Ok(archive.0.finish().map_err(Error::internal)?.into_inner())
}
