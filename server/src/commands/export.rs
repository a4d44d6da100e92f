//! The commands that write results: tables, figures, the report and the archive.

use std::fs::File;
use std::io::{IsTerminal, Write, stdout};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use engine::Engine;
use engine::access::Caller::Operator;
use engine::export::{self, Format};
use engine::results::{self, FigureFormat, View};

use super::study::with_remedy;
use crate::cli::{Export, Figure, Looking, Storage};

pub async fn table(storage: &Storage, Export { table, format, looking }: Export) -> Result<()> {
    looking.refuse_terminal(format == Format::Xlsx)?;
    read(storage, &looking.study, async |engine| {
        let mut download =
            export::export(engine, Operator, &looking.study, table, format, looking.view()?)
                .await
                .map_err(with_remedy)?;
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
    let bytes = read(storage, &looking.study, async |engine| {
        let results = results::results(engine, Operator, &looking.study, looking.view()?)
            .await
            .map_err(with_remedy)?;
        Ok(results.chart_file(figure.as_ref().unwrap_or(&results.figure_names()[0]), format)?)
    });
    write(&bytes.await?, looking.output.as_deref())
}

pub async fn report(storage: &Storage, looking: Looking) -> Result<()> {
    let html = read(storage, &looking.study, async |engine| {
        let results = results::results(engine, Operator, &looking.study, looking.view()?)
            .await
            .map_err(with_remedy)?;
        Ok(app::report(engine, &results).await?)
    });
    write(html.await?.as_bytes(), looking.output.as_deref())
}

pub async fn archive(storage: &Storage, study: &str, file: &Path) -> Result<()> {
    let bytes = read(storage, study, async |engine| {
        export::archive(engine, Operator, study).await.map_err(with_remedy)
    });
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
    work: impl AsyncFnOnce(&Engine) -> Result<T>,
) -> Result<T> {
    ensure!(
        storage.exists()?,
        "There is no data folder here, and so no study named {study}. Name the folder with --data."
    );
    storage.with_engine(work).await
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
