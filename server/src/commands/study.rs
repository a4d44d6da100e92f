use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use engine::access::{self, Permit};
use engine::model::Caller::Operator;
use engine::quiz::edit::StudyFile;
use engine::quiz::{self, BUILT_IN_STUDIES, STUDY_FILE_LIMIT};
use engine::studies::{self, Change};
use engine::{Engine, Error, checking};

use crate::cli::{Storage, StudyCommand};

pub async fn run(storage: &Storage, command: StudyCommand) -> Result<()> {
    match command {
        StudyCommand::Add { study, update } => {
            let (source, _) = read(&study)?;
            storage.with_engine(async |engine| add(engine, &source, update).await).await?;
        }
        StudyCommand::Open { study } => {
            storage
                .with_engine(async |engine| {
                    Ok(studies::set_open(&permit_adding_built_in(engine, &study).await?, true)
                        .await?)
                })
                .await?;
            eprintln!("{study} is open, and takes people at /s/{study}.");
        }
        StudyCommand::Close { study } => {
            storage
                .with_engine(async |engine| {
                    Ok(studies::set_open(&permit(engine, &study).await?, false).await?)
                })
                .await?;
            eprintln!("{study} is closed.");
        }
        StudyCommand::Recheck { study } => {
            storage.with_engine(async |engine| recheck(engine, &study).await).await?
        }
        StudyCommand::List => storage.with_engine(list).await?,
        StudyCommand::Check { file } => {
            let (_, study) = read(&file)?;
            eprintln!(
                "{file} is a valid study: {}, with {} questions on {} forms.",
                study.name,
                study.questions.len(),
                study.forms.len()
            );
        }
        StudyCommand::Eject { name, dir } => eject(storage, &name, &dir).await?,
    }
    Ok(())
}

pub async fn permit(engine: &Engine, study: &str) -> Result<Permit> {
    access::permit(engine, Operator, study).await.map_err(|error| match error {
        Error::NoSuchStudy(_) => anyhow!(
            "{error} See `grasp study list`, check --data, or add it with `grasp study add`."
        ),
        error => error.into(),
    })
}

pub async fn permit_adding_built_in(engine: &Engine, study: &str) -> Result<Permit> {
    add_if_built_in(engine, study).await?;
    permit(engine, study).await
}

/// Lets a built-in study be used by name before the server has ever started.
pub async fn add_if_built_in(engine: &Engine, name: &str) -> Result<()> {
    if let Some(source) = quiz::built_in_study(name)
        && let Err(Error::NoSuchStudy(_)) = access::permit(engine, Operator, name).await
    {
        studies::add(engine, Operator, source).await?;
        eprintln!("Added the built-in study {name}.");
    }
    Ok(())
}

/// Something of the study, if there is a database and it has one of that name.
pub async fn stored<T>(
    storage: &Storage,
    name: &str,
    part: impl AsyncFnOnce(&Permit) -> engine::Result<T>,
) -> Result<Option<T>> {
    if !storage.exists()? {
        return Ok(None);
    }
    storage
        .with_engine(async |engine| match access::permit(engine, Operator, name).await {
            Err(Error::NoSuchStudy(_)) => Ok(None),
            permit => Ok(Some(part(&permit?).await?)),
        })
        .await
}

/// A built-in study or a file: its text, and what that means.
pub fn read(name_or_file: &str) -> Result<(String, quiz::Definition)> {
    let source = match quiz::built_in_study(name_or_file) {
        Some(source) => source.to_owned(),
        None => with_images(&read_file(name_or_file)?, name_or_file)?,
    };
    let study = quiz::Definition::parse(&source)
        .with_context(|| format!("{name_or_file} is not a valid study"))?;
    Ok((source, study))
}

/// An image's `file` is beside the study file.
fn with_images(source: &str, path: &str) -> Result<String> {
    let embed = || {
        let mut file = StudyFile::parse(source)?;
        file.embed_images(|name| fs::read(Path::new(path).with_file_name(name)))?;
        Ok::<_, quiz::Error>(file.source())
    };
    embed().with_context(|| format!("{path} is not a valid study"))
}

fn read_file(path: &str) -> Result<String> {
    let mut bytes = Vec::new();
    match File::open(path)
        .and_then(|file| file.take(STUDY_FILE_LIMIT as u64 + 1).read_to_end(&mut bytes))
    {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let names: Vec<&str> = BUILT_IN_STUDIES.iter().map(|(name, _)| *name).collect();
            bail!(
                "There is no study or file named {path}. The built-in studies are: {}.",
                names.join(", ")
            );
        }
        outcome => outcome.with_context(|| format!("Cannot read {path}"))?,
    };
    quiz::decode(&bytes).with_context(|| format!("Cannot read {path}"))
}

async fn add(engine: &Engine, source: &str, update: bool) -> Result<()> {
    let (study, change) = if update {
        studies::update(engine, Operator, source).await?
    } else {
        studies::add(engine, Operator, source).await?
    };
    let name = study.name;
    match change {
        Change::Added => eprintln!("Added {name}. To take people, run `grasp study open {name}`."),
        Change::Unchanged => eprintln!("{name} is there already, unchanged."),
        Change::Updated => {
            eprintln!("Updated {name}, which is now at version {}.", study.version);
            checking::finish_study(&permit(engine, &name).await?).await?;
        }
    }
    Ok(())
}

async fn recheck(engine: &Engine, study: &str) -> Result<()> {
    let permit = permit(engine, study).await?;
    let queued = checking::check_again(&permit).await?;
    eprintln!("Checking {queued} answers again.");
    Ok(checking::finish_study(&permit).await?)
}

async fn list(engine: &Engine) -> Result<()> {
    let studies = access::studies_of(engine, Operator).await?;
    if studies.is_empty() {
        eprintln!("There are no studies yet. Try `grasp study add algorithms`.");
    }
    for (study, _) in studies {
        let state = if study.is_open() { "open" } else { "closed" };
        writeln!(
            std::io::stdout(),
            "{}\t{state}\tversion {}\t{}",
            study.name,
            study.version,
            study.definition.title
        )?;
    }
    Ok(())
}

async fn eject(storage: &Storage, name: &str, dir: &Path) -> Result<()> {
    let source = match quiz::built_in_study(name) {
        Some(source) => source.to_owned(),
        None => stored(storage, name, studies::source)
            .await?
            .ok_or_else(|| anyhow!("There is no study named {name}. See `grasp study list`."))?,
    };
    let path = dir.join(format!("{name}.toml"));
    fs::create_dir_all(dir)
        .and_then(|()| File::create_new(&path))
        .and_then(|mut file| file.write_all(source.as_bytes()))
        .with_context(|| format!("Cannot write {}; choose another folder", path.display()))?;
    eprintln!("Wrote {}.", path.display());
    Ok(())
}
