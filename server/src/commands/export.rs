//! The commands that write results: tables, figures, the report and the archive.

use std::fs::File;
use std::io::{IsTerminal, Write, stdout};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use engine::access::Permit;
use engine::export;
use engine::export::Format;
use engine::results::{self, FigureFormat, View};

use super::study::permit;
use crate::cli::{Export, Figure, Looking, Storage};

pub async fn table(storage: &Storage, Export { table, format, looking }: Export) -> Result<()> {
    looking.refuse_terminal(format == Format::Xlsx)?;
    read(storage, &looking.study, async |permit| {
        let mut download = export::export(permit, table, format, looking.view()?).await?;
        let mut output = open(looking.output.as_deref())?;
        while let Some(part) = download.next_part().await.context("The file is incomplete")? {
            output.write_all(&part)?;
        }
        Ok(output.flush()?)
    })
    .await
}

pub async fn figure(storage: &Storage, Figure { figure, format, looking }: Figure) -> Result<()> {
    looking.refuse_terminal(format != FigureFormat::Svg)?;
    let bytes = read(storage, &looking.study, async |permit| {
        let results = results::results(permit, looking.view()?).await?;
        Ok(results.chart_file(figure.as_ref().unwrap_or(&results.figure_names()[0]), format)?)
    });
    write(&bytes.await?, looking.output.as_deref())
}

pub async fn report(storage: &Storage, looking: Looking) -> Result<()> {
    let html = read(storage, &looking.study, async |permit| {
        let results = results::results(permit, looking.view()?).await?;
        Ok(staff::report(permit, &results).await?)
    });
    write(html.await?.as_bytes(), looking.output.as_deref())
}

pub async fn paper(storage: &Storage, looking: Looking) -> Result<()> {
    looking.refuse_terminal(true)?;
    let bytes = read(storage, &looking.study, async |permit| {
        Ok(export::paper(permit, looking.view()?).await?)
    });
    write(&bytes.await?, looking.output.as_deref())
}

pub async fn archive(storage: &Storage, study: &str, file: &Path) -> Result<()> {
    let bytes = read(storage, study, async |permit| Ok(export::archive(permit).await?));
    write(&bytes.await?, Some(file))
}

impl Looking {
    fn view(&self) -> Result<View> {
        Ok(View {
            by: self.by.clone(),
            filters: self.filters.clone(),
            groups: self.groups.clone(),
            interval: self.interval,
            with_excluded: self.with_excluded,
            without_flagged: self.without_flagged,
            shared_questions: self.shared_questions,
            shows_published: self.published,
            standard_errors: self.standard_errors,
            ..View::from_pairs(self.skipped.as_deref().map(|rule| ("skipped", rule)))?
        })
    }

    fn refuse_terminal(&self, is_binary: bool) -> Result<()> {
        ensure!(
            !is_binary || self.output.is_some() || !stdout().is_terminal(),
            "This format is not text. Name a file with --output."
        );
        Ok(())
    }
}

async fn read<T>(
    storage: &Storage,
    study: &str,
    work: impl AsyncFnOnce(&Permit) -> Result<T>,
) -> Result<T> {
    ensure!(
        storage.exists()?,
        "There is no data folder here, and so no study named {study}. Name the folder with --data."
    );
    storage.with_engine(async |engine| work(&permit(engine, study).await?).await).await
}

fn open(path: Option<&Path>) -> Result<Box<dyn Write>> {
    Ok(match path {
        Some(path) => Box::new(
            File::create(path).with_context(|| format!("Cannot write {}", path.display()))?,
        ),
        None => Box::new(stdout()),
    })
}

fn write(bytes: &[u8], path: Option<&Path>) -> Result<()> {
    let mut output = open(path)?;
    Ok(output.write_all(bytes).and_then(|()| output.flush())?)
}
