//! Making and editing a study in the browser. Every edit yields a study file, and is checked as one.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use quiz::edit::{Part, StudyFile, Values};

use crate::access::{Caller, Role, authorize};
use crate::db::{json, sql};
use crate::error::ensure;
use crate::studies::{self, Change, Study};
use crate::{Engine, Error, Result, token};

/// What a new study is a copy of.
#[derive(Clone, Copy)]
pub enum Original<'a> {
    BuiltIn(&'a str),
    Study(&'a str),
}

/// A part as a form shows it.
pub struct Opened {
    pub study: Study,
    /// `None` for a part that is not there yet.
    pub values: Option<Values>,
    /// To send back with the edit, which is refused if someone else has changed the part since.
    pub base: String,
}

pub struct Edit<'a> {
    pub values: &'a Values,
    pub image: Option<&'a [u8]>,
    pub base: &'a str,
}

pub async fn copy(
    engine: &Engine,
    caller: Caller<'_>,
    original: Original<'_>,
    name: &str,
    title: &str,
) -> Result<Study> {
    let source = match original {
        Original::BuiltIn(name) => quiz::built_in_study(name)
            .map(str::to_owned)
            .ok_or_else(|| Error::NotFound(format!("There is no built-in study named {name}.")))?,
        Original::Study(name) => studies::source(engine, caller, name).await?,
    };
    ensure(!title.trim().is_empty(), "Give the study a title.")?;
    let mut file = StudyFile::parse(&source)?;
    file.rename(name.trim(), title.trim());
    let study = add(engine, caller, &file.source()).await.map_err(without_line)?;
    if let Original::Study(original) = original {
        let loaded = crate::data::hashes(&studies::find(engine, original).await?.definition);
        if !loaded.is_empty() {
            studies::replace_data(engine, &study, &loaded).await?;
        }
    }
    studies::find(engine, &study.name).await
}

/// Unlike at the command line, a name that is taken is always an error.
pub async fn add(engine: &Engine, caller: Caller<'_>, source: &str) -> Result<Study> {
    caller.require(Role::Researcher)?;
    match studies::add(engine, caller, source).await {
        Ok((study, Change::Added)) => Ok(study),
        Ok(_) | Err(Error::Conflict(_) | Error::Forbidden) => {
            Err(Error::Conflict("Another study has that name. Choose a different one.".into()))
        }
        Err(error) => Err(error),
    }
}

pub async fn open(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    part: Part<'_>,
) -> Result<Opened> {
    let (study, file) = file_of(engine, caller, study).await?;
    let values = file.read(part);
    Ok(Opened { study, base: token::hash(json(&values)?), values })
}

pub async fn save(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    part: Part<'_>,
    edit: Edit<'_>,
) -> Result<Study> {
    let (study, mut file) = file_of(engine, caller, study).await?;
    let before = file.read(part);
    if token::hash(json(&before)?) != edit.base {
        let is_new = token::hash(json(&None::<Values>)?) == edit.base;
        return Err(if is_new {
            Error::invalid("That name is taken. Choose another.")
        } else {
            changed_elsewhere()
        });
    }
    file.write(part, edit.values, edit.image)?;
    studies::replace(engine, &study, &file.source()).await.map_err(without_line)
}

pub async fn remove(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    part: Part<'_>,
) -> Result<Study> {
    let (study, mut file) = file_of(engine, caller, study).await?;
    file.remove(part);
    studies::replace(engine, &study, &file.source()).await.map_err(|error| {
        match without_line(error) {
            Error::Invalid(problem) => {
                Error::Invalid(format!("It cannot be removed, because without it: {problem}"))
            }
            error => error,
        }
    })
}

/// The questions that ask for no result here, but do in today's built-in study of the same name.
pub fn newer_results(study: &Study) -> Vec<(String, quiz::ResultKind)> {
    let built_in = quiz::built_in_study(&study.name)
        .and_then(|source| quiz::Study::parse_accepted(source).ok());
    let newer = |question: quiz::Question| {
        let own = study.definition.question(&question.id).ok()?;
        let is_alike = (&own.checker, own.input) == (&question.checker, question.input);
        Some((question.id, question.result?)).filter(|_| own.result.is_none() && is_alike)
    };
    built_in.into_iter().flat_map(|built_in| built_in.questions).filter_map(newer).collect()
}

/// Every other edit to the study stays.
pub async fn take_newer_results(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<Study> {
    let (study, mut file) = file_of(engine, caller, study).await?;
    let newer = newer_results(&study);
    if newer.is_empty() {
        return Ok(study);
    }
    newer.iter().try_for_each(|(question, kind)| file.ask_for_result(question, *kind))?;
    studies::replace(engine, &study, &file.source()).await
}

/// `base` is the hash of the source that the edit began from.
pub async fn save_file(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    source: &str,
    base: &str,
) -> Result<Study> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    if token::hash(studies::version_source(engine, study.version_id).await?) != base {
        return Err(changed_elsewhere());
    }
    studies::replace(engine, &study, &source.replace("\r\n", "\n")).await
}

/// Its media type and its bytes. Whoever has been shown its hash may see it.
pub async fn image(engine: &Engine, hash: &str) -> Result<(String, Vec<u8>)> {
    let found = sql("SELECT media_type, data FROM images WHERE hash = $1")
        .bind(hash)
        .optional(&engine.db)
        .await?;
    let row = found.ok_or_else(|| Error::NotFound("There is no such image.".into()))?;
    Ok((
        row.get("media_type")?,
        STANDARD.decode(row.get::<String>("data")?).map_err(Error::internal)?,
    ))
}

async fn file_of(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<(Study, StudyFile)> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let file = StudyFile::parse(&studies::version_source(engine, study.version_id).await?)?;
    Ok((study, file))
}

fn changed_elsewhere() -> Error {
    Error::Conflict("This was changed elsewhere while you were editing. Your text is kept below; saving it again replaces that change.".into())
}

pub(crate) fn in_a_form(error: quiz::Error) -> Error {
    without_line(error.into())
}

/// Someone at a form is not looking at the file.
fn without_line(error: Error) -> Error {
    match error {
        Error::Invalid(message) => {
            let rest = message.strip_prefix("line ").and_then(|rest| rest.split_once(": "));
            Error::invalid(rest.map_or(message.as_str(), |(_, rest)| rest))
        }
        error => error,
    }
}
