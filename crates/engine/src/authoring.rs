//! Making and editing a study in the browser. Every edit yields a study file, and is checked as one.

use std::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use quiz::Definition;
use quiz::analysis::{Direction, Populations};
use quiz::edit::{Part, StudyFile, Values};

use crate::access::{self, Permit};
use crate::db::{json, sql};
use crate::error::{ensure, invalid};
use crate::model::{ANSWER_LIMIT, Caller, Hashes, Role, Study, data_hashes};
use crate::studies::{self, Change, Revision, Ruling};
use crate::{Engine, Error, Lane, Result, Word, pictures, token};

/// What a new study is a copy of.
#[derive(Clone, Copy)]
pub enum Original<'a> {
    BuiltIn(&'a str),
    Study(&'a str),
}

/// A part as a form shows it.
pub struct Opened {
    /// `None` for a part that is not there yet.
    pub values: Option<Values>,
    /// To send back with the edit, which is refused if someone else has changed the part since.
    pub base: String,
}

pub struct Tryout {
    pub item: quiz::Item,
    pub verdict: Option<quiz::checkers::Verdict>,
}

pub struct PartEdit<'a> {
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
    let (mut file, loaded) = match original {
        Original::BuiltIn(name) => {
            let missing = || Error::NotFound(format!("There is no built-in study named {name}."));
            (StudyFile::parse(quiz::built_in_study(name).ok_or_else(missing)?)?, Hashes::new())
        }
        Original::Study(name) => {
            let permit = access::permit(engine, caller, name).await?;
            (file_of(&permit).await?, data_hashes(&permit.study.definition))
        }
    };
    ensure(!title.trim().is_empty(), "Give the study a title.")?;
    file.rename(name.trim(), title.trim());
    let study = add(engine, caller, &file.source()).await.map_err(Error::without_line)?;
    if loaded.is_empty() {
        return Ok(study);
    }
    studies::replace_data(&access::permit(engine, caller, &study.name).await?, &loaded).await
}

/// Unlike at the command line, a name that is taken is always an error.
pub async fn add(engine: &Engine, caller: Caller<'_>, source: &str) -> Result<Study> {
    caller.require(Role::Researcher)?;
    match studies::add(engine, caller, source).await {
        Ok((study, Change::Added)) => Ok(study),
        Ok(_) | Err(Error::StudyExists(_) | Error::Forbidden) => {
            Err(Error::Conflict("Another study has that name. Choose a different one.".into()))
        }
        Err(error) => Err(error),
    }
}

pub async fn open(permit: &Permit, part: Part<'_>) -> Result<Opened> {
    let values = file_of(permit).await?.read(part);
    Ok(Opened { base: token::hash(json(&values)?), values })
}

pub async fn edit<'a>(
    permit: &'a Permit,
    part: Part<'_>,
    edit: PartEdit<'_>,
) -> Result<Revision<'a>> {
    let mut file = file_of(permit).await?;
    if token::hash(json(&file.read(part))?) != edit.base {
        let is_new = token::hash(json(&None::<Values>)?) == edit.base;
        ensure(!is_new, "That name is taken. Choose another.")?;
        return Err(changed_elsewhere());
    }
    file.write(part, edit.values, edit.image)?;
    Revision::of(permit, file.source()).await.map_err(Error::without_line)
}

pub async fn remove(permit: &Permit, part: Part<'_>) -> Result<Study> {
    let mut file = file_of(permit).await?;
    file.remove(part);
    match save(permit, &file).await.map_err(Error::without_line) {
        Err(Error::Invalid(problem)) => {
            invalid(format!("It cannot be removed, because without it: {problem}"))
        }
        outcome => outcome,
    }
}

/// The questions that ask for no result here, but do in today's built-in study of the same name.
pub fn newer_results(study: &Study) -> Vec<(String, quiz::ResultKind)> {
    let newer = |question: quiz::Question| {
        let own = study.definition.question(&question.id).ok()?;
        let is_alike = (&own.checker, own.input) == (&question.checker, question.input);
        Some((question.id, question.result?)).filter(|_| own.result.is_none() && is_alike)
    };
    built_in(study).into_iter().flat_map(|built_in| built_in.questions).filter_map(newer).collect()
}

fn built_in(study: &Study) -> Option<Definition> {
    Definition::parse_accepted(quiz::built_in_study(&study.name)?).ok()
}

/// The planned tests that expect nothing here, but do in today's built-in study of the same name:
/// each as its hypothesis, its place there and the direction.
pub fn newer_directions(study: &Study) -> Vec<(String, usize, Direction)> {
    let mut newer = Vec::new();
    for built_in in built_in(study).into_iter().flat_map(|built_in| built_in.hypotheses) {
        let mut own = study.definition.hypotheses.iter();
        let Some(own) =
            own.find(|own| (&own.id, &own.statement) == (&built_in.id, &built_in.statement))
        else {
            continue;
        };
        for (place, test) in own.tests.iter().enumerate().filter(|(_, test)| test.expect.is_none())
        {
            let same = built_in.tests.iter().find(|other| other.compares == test.compares);
            newer.extend(same.and_then(|same| Some((own.id.clone(), place, same.expect?))));
        }
    }
    newer
}

pub async fn take_newer_directions(permit: &Permit) -> Result<Study> {
    let (mut file, newer) = (file_of(permit).await?, newer_directions(&permit.study));
    if newer.is_empty() {
        return Ok(permit.study.clone());
    }
    newer
        .iter()
        .try_for_each(|(id, place, direction)| file.expect(id, *place, direction.word()))?;
    save(permit, &file).await
}

/// What `set_populations` is sent back, so that it replaces nobody's edit unseen.
pub fn populations_base(study: &Study) -> String {
    token::hash(format!("{:?}", study.definition.populations))
}

pub async fn set_populations(
    permit: &Permit,
    populations: &Populations,
    base: &str,
) -> Result<Study> {
    if permit.study.definition.populations == *populations {
        return Ok(permit.study.clone());
    }
    if populations_base(&permit.study) != base {
        return Err(changed_elsewhere());
    }
    let mut file = file_of(permit).await?;
    file.set_populations(populations);
    save(permit, &file).await.map_err(Error::without_line)
}

/// Every other edit to the study stays.
pub async fn take_newer_results(permit: &Permit) -> Result<Study> {
    let (mut file, newer) = (file_of(permit).await?, newer_results(&permit.study));
    if newer.is_empty() {
        return Ok(permit.study.clone());
    }
    newer.iter().try_for_each(|(question, kind)| file.ask_for_result(question, *kind))?;
    save(permit, &file).await
}

/// `base` is the hash of the source that the edit began from.
pub async fn edit_file<'a>(permit: &'a Permit, source: &str, base: &str) -> Result<Revision<'a>> {
    if token::hash(studies::source(permit).await?) != base {
        return Err(changed_elsewhere());
    }
    Revision::of(permit, StudyFile::parse(source)?.with_images_of(&permit.study.definition)).await
}

/// The study file for a text box, and the `base` to send back with it.
pub async fn open_file(permit: &Permit) -> Result<(String, String)> {
    let source = studies::source(permit).await?;
    Ok((StudyFile::parse(&source)?.abridged(&permit.study.definition), token::hash(source)))
}

/// One of a question's items, with what its checker makes of any answer. Nothing is stored.
pub async fn sample(
    permit: &Permit,
    definition: Arc<Definition>,
    question: String,
    seed: u64,
    answer: String,
) -> Result<Tryout> {
    ensure(answer.len() <= ANSWER_LIMIT, "An answer may be at most 64 KB.")?;
    let sandbox = permit.engine.sandbox.clone();
    let trying = Lane::StudyFiles.run(move || {
        let question = definition.question(&question)?;
        let item = definition.example(question, &question.with, seed)?;
        let check = |answer: &str| item.check(answer, &definition.rubrics[&item.rubric], &*sandbox);
        let is_only_the_result = item.result.is_some() && !answer.to_lowercase().contains("answer");
        let verdict = match answer.replace("\r\n", "\n") {
            answer if answer.trim().is_empty() || item.checker.is_none() => None,
            result if is_only_the_result => Some(check(&drafts::joined("", &result))?),
            answer => Some(check(&answer)?),
        };
        item.figure.iter().for_each(|figure| drop(pictures::svg(figure)));
        Ok(Tryout { item, verdict })
    });
    trying.await?
}

/// Its media type and its bytes. Whoever has been shown its hash may see it.
pub async fn image(engine: &Engine, hash: &str) -> Result<(String, Vec<u8>)> {
    let found =
        engine.db.optional(sql!("SELECT media_type, data FROM images WHERE hash = $1", hash));
    let (media_type, data): (String, String) =
        found.await?.ok_or_else(|| Error::NotFound("There is no such image.".into()))?;
    Ok((media_type, STANDARD.decode(data).map_err(Error::internal)?))
}

async fn save(permit: &Permit, file: &StudyFile) -> Result<Study> {
    Revision::of(permit, file.source()).await?.save(&Ruling::default()).await
}

async fn file_of(permit: &Permit) -> Result<StudyFile> {
    Ok(StudyFile::parse(&studies::source(permit).await?)?)
}

fn changed_elsewhere() -> Error {
    let message = "This was changed elsewhere while you were editing. Your text is kept below; \
        saving it again replaces that change.";
    Error::Conflict(message.into())
}
