//! Sets of questions that are loaded in place of a study file's own, and kept under their hash.

mod options;
mod reading;

use std::time::Duration;

use quiz::Definition;

use crate::access::Permit;
use crate::db::json;
use crate::error::ensure;
use crate::model::{Caller, Role, Study, data_hashes};
use crate::{Error, Lane, Result, data_sets, studies, token};

const DOWNLOAD_TIME: Duration = Duration::from_secs(300);

#[derive(Debug)]
pub struct DataReport {
    pub name: String,
    pub rows: usize,
    /// Of the questions and answers, so it is the same however the file was saved.
    pub hash: String,
    /// False if the study had just these rows already.
    pub is_new: bool,
    pub remarks: Vec<String>,
}

#[derive(Debug, Default)]
pub struct DataOptions {
    /// Needed only if the study has several sets.
    pub name: Option<String>,
    pub sheet: Option<String>,
}

/// A study that has attempts gets a new version, so they keep their questions.
pub async fn load(permit: &Permit, bytes: Vec<u8>, options: DataOptions) -> Result<DataReport> {
    let study = &permit.study;
    let name = choose(study, options.name)?;
    let answers = study.definition.answers_in(&name);
    let (rows, mut remarks) = Lane::Tables
        .run(move || reading::read(&bytes, options.sheet.as_deref(), answers))
        .await??;
    let content = json(&rows)?;
    let (hash, mut hashes) = (token::hash(&content), data_hashes(&study.definition));
    let is_new = hashes.insert(name.clone(), hash.clone()).as_ref() != Some(&hash);
    if is_new {
        data_sets::store(permit.db(), &hash, &content).await?;
        let version = studies::replace_data(permit, &hashes).await?.version;
        remarks.extend((version > study.version).then(|| {
            format!(
                "Earlier answers keep their questions, and take the new answer of any that is in this \
                 set too. To see new ones alone, filter the results by study version {version}."
            )
        }));
        remarks.extend((!studies::doubts(permit).await?.is_empty()).then(|| {
            "Some earlier answers count as ungraded, until you say on the Design page whether a row \
             with new wording and a new answer is a correction."
                .to_owned()
        }));
    }
    remarks.extend(advice_on_forms(&study.definition, &name));
    Ok(DataReport { name, rows: rows.len(), hash, is_new, remarks })
}

/// Goes back to the study file's own rows.
pub async fn unload(permit: &Permit, name: Option<String>) -> Result<()> {
    let study = &permit.study;
    let mut hashes = data_hashes(&study.definition);
    match hashes.remove(&choose(study, name)?) {
        Some(_) => studies::replace_data(permit, &hashes).await.map(drop),
        None => Ok(()),
    }
}

/// For admins alone, since the server can reach addresses that its users cannot.
pub async fn download(caller: Caller<'_>, url: &str) -> Result<Vec<u8>> {
    caller.require(Role::Admin)?;
    let failed = |error: reqwest::Error| {
        let root =
            std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source())
                .last();
        Error::Invalid(format!(
            "The file could not be fetched ({}). Check the address, or download it and load the file.",
            root.map(ToString::to_string).unwrap_or_default()
        ))
    };
    let client = llm::http_client().timeout(DOWNLOAD_TIME).build().map_err(failed)?;
    let mut response = client
        .get(url.trim())
        .send()
        .await
        .and_then(reqwest::Response::error_for_status)
        .map_err(failed)?;
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        bytes.extend_from_slice(&chunk);
        ensure(bytes.len() <= tables::FILE_LIMIT, reading::TOO_LARGE)?;
    }
    Ok(bytes)
}

/// If a run would not ask from the data set unless told to.
fn advice_on_forms(definition: &Definition, name: &str) -> Option<String> {
    let draws_from_it = |form: &&quiz::Form| {
        let ids = form.questions.iter().flat_map(quiz::Slot::question_ids);
        ids.filter_map(|id| definition.question(id).ok())
            .any(|question| question.data.as_deref() == Some(name))
    };
    let sets: Vec<&str> =
        definition.forms.iter().filter(draws_from_it).map(|form| form.set.as_str()).collect();
    let set = sets.first().filter(|_| !sets.contains(&definition.model_forms()))?;
    Some(format!("A run asks these questions only with the form set “{set}” (--forms {set})."))
}

fn choose(study: &Study, name: Option<String>) -> Result<String> {
    match (&study.definition.loadable_data()[..], name) {
        ([], _) => Err(Error::Invalid(format!(
            "The study {} draws from no data set. To bring in answers, import them.",
            study.name
        ))),
        ([only], None) => Ok((*only).to_owned()),
        (names, Some(name)) if names.contains(&name.as_str()) => Ok(name),
        (names, _) => Err(Error::Invalid(format!(
            "Name the data set to replace. It can be: {}.",
            names.join(", ")
        ))),
    }
}
