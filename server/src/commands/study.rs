use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use engine::access::{self, Permit};
use engine::checking::Sandbox;
use engine::model::Caller::Operator;
use engine::quiz::edit::StudyFile;
use engine::quiz::{self, BUILT_IN_STUDIES, STUDY_FILE_LIMIT};
use engine::studies::{self, Change, Doubt, Revision, Ruling};
use engine::{Engine, Error, activity, checking, erasing, grading, time};

use crate::cli::{Storage, StudyCommand};

pub async fn run(storage: &Storage, command: StudyCommand) -> Result<()> {
    match command {
        StudyCommand::Add { study, update, earlier_answers, grades_stand } => {
            let ruling =
                update.then(|| Ruling { earlier_answers, grades_stand, ..Ruling::default() });
            let written = source_of(&study)?;
            let name =
                quiz::Definition::parse_accepted(&written).with_context(|| not_valid(&study))?.name;
            let earlier =
                stored(storage, &name, async |permit| Ok(permit.study.definition.clone())).await?;
            let (source, _) = prepare(&study, &written, earlier.as_deref())?;
            storage.with_engine(async |engine| add(engine, &source, ruling).await).await?;
        }
        StudyCommand::Open { study } => {
            storage
                .with_engine(async |engine| {
                    with_built_in(engine, &study, true, async |permit| {
                        Ok(studies::set_open(permit, true).await?)
                    })
                    .await
                })
                .await?;
            tell!("{study} is open, and takes people at /s/{study}.");
        }
        StudyCommand::Close { study } => {
            storage
                .with_engine(async |engine| {
                    Ok(studies::set_open(&permit(engine, &study).await?, false).await?)
                })
                .await?;
            tell!("{study} is closed.");
        }
        StudyCommand::Recheck { study } => {
            storage.with_engine(async |engine| recheck(engine, &study).await).await?
        }
        StudyCommand::Activity { study } => {
            storage.with_engine(async |engine| print_activity(engine, &study).await).await?
        }
        StudyCommand::EraseOn { study, date } => {
            storage.with_engine(async |engine| erase_on(engine, &study, &date).await).await?
        }
        StudyCommand::List => storage.with_engine(list).await?,
        StudyCommand::Check { file } => {
            let (_, study) = read(&file)?;
            tell!(
                "{file} is a valid study: {}, with {} questions on {} forms.",
                study.name,
                study.questions.len(),
                study.forms.len()
            );
        }
        StudyCommand::Generate { file } => generate(&file)?,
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

/// Lets a built-in study be used by name before the server has ever started. One that is added for
/// this stays only if the work succeeds, and `is_kept`.
pub async fn with_built_in<T>(
    engine: &Engine,
    name: &str,
    is_kept: bool,
    work: impl AsyncFnOnce(&Permit) -> Result<T>,
) -> Result<T> {
    let is_added = match (quiz::built_in_study(name), access::permit(engine, Operator, name).await)
    {
        (Some(source), Err(Error::NoSuchStudy(_))) => {
            studies::add(engine, Operator, source).await?.1 == Change::Added
        }
        _ => false,
    };
    let permit = permit(engine, name).await?;
    let outcome = work(&permit).await;
    if is_added && is_kept && outcome.is_ok() {
        tell!("Added the built-in study {name}.");
    } else if is_added {
        erasing::take_back(&permit).await?;
    }
    outcome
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

/// A built-in study or a file: its text with its scripts' items, and what that means.
pub fn read(name_or_file: &str) -> Result<(String, quiz::Definition)> {
    prepare(name_or_file, &source_of(name_or_file)?, None)
}

fn source_of(name_or_file: &str) -> Result<String> {
    match quiz::built_in_study(name_or_file) {
        Some(source) => Ok(source.to_owned()),
        None => with_images(&read_file(name_or_file)?, name_or_file),
    }
}

fn prepare(
    name: &str,
    source: &str,
    earlier: Option<&quiz::Definition>,
) -> Result<(String, quiz::Definition)> {
    let sandbox = Sandbox::hiding(std::env::current_dir().into_iter().collect());
    quiz::Definition::prepare(source, earlier, &sandbox).with_context(|| not_valid(name))
}

fn not_valid(name: &str) -> String {
    format!("{name} is not a valid study")
}

/// The file is replaced in one step, and its images stay where they are.
fn generate(path: &str) -> Result<()> {
    let written = read_file(path)?;
    let (_, study) = prepare(path, &with_images(&written, path)?, None)?;
    ensure!(study.questions.iter().any(quiz::Question::has_script), "{path} has no script.");
    let beside = format!("{path}.new");
    fs::write(&beside, StudyFile::parse(&written)?.with_items_of(&study))
        .and_then(|()| fs::rename(&beside, path))
        .with_context(|| format!("Cannot write {path}"))?;
    tell!("{path} now holds its items, and can be added where there is no sandbox.");
    Ok(())
}

/// An image's `file` is beside the study file.
fn with_images(source: &str, path: &str) -> Result<String> {
    let embed = || {
        let mut file = StudyFile::parse(source)?;
        file.embed_images(|name| fs::read(Path::new(path).with_file_name(name)))?;
        Ok::<_, quiz::Error>(file.source())
    };
    embed().with_context(|| not_valid(path))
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

/// With a ruling, it may update the study.
async fn add(engine: &Engine, source: &str, ruling: Option<Ruling>) -> Result<()> {
    let (study, change) = match &ruling {
        Some(ruling) => {
            print_touched(engine, source).await?;
            studies::update(engine, Operator, source, ruling).await?
        }
        None => studies::add(engine, Operator, source).await?,
    };
    let (name, permit) = (&study.name, permit(engine, &study.name).await?);
    match change {
        Change::Added => tell!("Added {name}. To take people, run `grasp study open {name}`."),
        Change::Unchanged
            if ruling.is_some_and(|said| said.earlier_answers.is_some() || said.grades_stand) =>
        {
            tell!(
                "{name} is unchanged, and nothing waits to be decided. To change an earlier decision, see \
             /studies/{name}/design."
            )
        }
        Change::Unchanged => tell!("{name} is there already, unchanged."),
        Change::Updated => tell!("Updated {name}, which is now at version {}.", study.version),
        Change::Decided => {
            tell!("{name} is unchanged, and its earlier answers are now decided.")
        }
    }
    if matches!(change, Change::Updated | Change::Decided) {
        checking::finish_study(&permit).await?;
        let grading::OldRubrics { kept, queued_again } = grading::old_rubrics(&permit).await?;
        if kept + queued_again > 0 {
            tell!(
                "Answers that people graded under an earlier rubric, key or note are marked. Back in the \
                 queue: {queued_again}. Not queued, which you can do at /studies/{name}/grade: {kept}."
            );
        }
    }
    for question in
        studies::newly_reworded(&permit).await?.iter().filter(|_| change == Change::Updated)
    {
        tell!(
            "{question} is reworded, so results take it for another question. If that was only a correction, run this \
             command again with `--update --earlier-answers correct`."
        );
    }
    for Doubt { question, answers } in studies::doubts(&permit).await? {
        tell!(
            "warning: {question} has new wording, and what is right has changed, so its earlier answers \
             ({answers}) count as ungraded. Run this command again with `--update --earlier-answers correct` \
             if that is a correction, or `--update --earlier-answers keep` if it is another question."
        );
    }
    Ok(())
}

async fn print_touched(engine: &Engine, source: &str) -> Result<()> {
    let name = quiz::Definition::parse_accepted(source)?.name;
    let Ok(permit) = access::permit(engine, Operator, &name).await else { return Ok(()) };
    for (question, touched) in Revision::of(&permit, source.to_owned()).await?.touched().await? {
        tell!(
            "This touches question {question}. Earlier answers: {}; grades: {}.",
            touched.answers,
            touched.grades
        );
    }
    Ok(())
}

async fn print_activity(engine: &Engine, study: &str) -> Result<()> {
    let (permit, mut before) = (permit(engine, study).await?, None);
    loop {
        let page = activity::list(&permit, before).await?;
        for entry in &page {
            writeln!(
                std::io::stdout(),
                "{}\t{}\t{}",
                time::iso_8601(entry.created_at),
                entry.actor,
                entry.what
            )?;
        }
        let Some(last) = page.last() else { return Ok(()) };
        before = Some(last.id);
    }
}

async fn erase_on(engine: &Engine, study: &str, date: &str) -> Result<()> {
    let date = Some(date).filter(|date| *date != "never");
    erasing::set_date(&permit(engine, study).await?, date).await?;
    match date {
        Some(date) => tell!(
            "On {date}, {study} will close, and its participants' data will be erased for good."
        ),
        None => tell!("The participants' data of {study} is kept until someone erases it."),
    }
    Ok(())
}

async fn recheck(engine: &Engine, study: &str) -> Result<()> {
    let permit = permit(engine, study).await?;
    let queued = checking::check_again(&permit).await?;
    tell!("Checking {queued} answers again.");
    Ok(checking::finish_study(&permit).await?)
}

async fn list(engine: &Engine) -> Result<()> {
    let studies = access::studies_of(engine, Operator).await?;
    if studies.is_empty() {
        tell!("There are no studies yet. Try `grasp study add algorithms`.");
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
    tell!("Wrote {}.", path.display());
    Ok(())
}
