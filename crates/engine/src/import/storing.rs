//! All of a table is stored or none, and nobody twice.

use std::collections::{BTreeSet, HashMap};

use super::{Import, Labels, Respondent, Target, rows};
use crate::access::Permit;
use crate::db::{Transaction, sql};
use crate::model::{Caller, ImportId, Role, Study};
use crate::populations::likeness;
use crate::studies::NewStudy;
use crate::{Engine, Error, Result, access};

/// Counts of respondents.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stored {
    pub added: usize,
    pub already_there: usize,
}

/// What `store` would do.
pub async fn already_stored(
    engine: &Engine,
    caller: Caller<'_>,
    import: &Import,
) -> Result<Stored> {
    let study = match access::permit(engine, caller, import.target.name()).await {
        Err(Error::NoSuchStudy(_)) if import.source.is_some() => {
            return Ok(import.counted(import.respondents.len()));
        }
        Err(Error::Forbidden) if import.source.is_some() => return Err(name_taken(import)),
        permit => permit?.study,
    };
    Ok(import.counted(newcomers(&mut engine.db.snapshot().await?, &study, import).await?.len()))
}

pub async fn store(engine: &Engine, caller: Caller<'_>, import: &Import) -> Result<Stored> {
    // These grades were made under someone else's plan, so none is owed a second one.
    const MARK_ONCE: &str = "UPDATE studies SET double_percent = 0 WHERE id = $1";
    caller.require(Role::Researcher)?;
    let Some(source) = &import.source else {
        let study = access::permit(engine, caller, import.target.name()).await?.study;
        return engine
            .db
            .write(async |transaction| {
                transaction.lock(&format!("import into {}", study.id));
                let newcomers = newcomers(transaction, &study, import).await?;
                rows::add(transaction, &study, import, caller.name(), &newcomers).await?;
                Ok(import.counted(newcomers.len()))
            })
            .await;
    };
    let new = NewStudy::parse(source)?;
    let is_new = engine.db.write(async |transaction| {
        let Some(study) = new.insert(engine, transaction, caller).await? else { return Ok(false) };
        transaction.queue(sql!(MARK_ONCE, study.id));
        rows::add(transaction, &study, import, caller.name(), &Vec::from_iter(&import.respondents))
            .await
            .map(|()| true)
    });
    match is_new.await? {
        true => Ok(import.counted(import.respondents.len())),
        false => already_stored(engine, caller, import).await,
    }
}

/// What someone should know before they store it.
pub async fn warnings(permit: &Permit, import: &Import) -> Result<Vec<String>> {
    const SAME: &str =
        "SELECT id, is_set_aside FROM imports WHERE study_id = $1 AND content_hash = $2";
    let same =
        permit.db().optional::<(ImportId, bool)>(sql!(SAME, permit.study.id, import.content_hash));
    if let Some((id, is_set_aside)) = same.await? {
        let aside =
            format!("This table is import {id}, which is set aside. Bring that back to count it.");
        return Ok(Vec::from_iter(is_set_aside.then_some(aside)));
    }
    let erased = (permit.study.erased > 0).then(|| {
        "Respondents have been erased from this study, and Grasp keeps no trace of who they were. \
         If the table has their rows, remove those, or they come back."
            .to_owned()
    });
    Ok(namesakes(permit, import).await?.into_iter().chain(erased).collect())
}

/// A warning, if the study has some of the table's ids in another population.
async fn namesakes(permit: &Permit, import: &Import) -> Result<Option<String>> {
    const KNOWN: &str = "
        SELECT label, population, fingerprint FROM respondents
        WHERE study_id = $1 AND label IS NOT NULL AND fingerprint IS NOT NULL";
    let mut known = HashMap::<String, Vec<(String, String)>>::new();
    for (label, population, fingerprint) in permit.db().all(sql!(KNOWN, permit.study.id)).await? {
        known.entry(label).or_default().push((population, fingerprint));
    }
    let (mut found, mut identical, mut populations) = (0, 0, BTreeSet::new());
    for respondent in &import.respondents {
        let Some(others) = known.get(&respondent.label) else { continue };
        let is_identical =
            others.iter().any(|(_, fingerprint)| *fingerprint == respondent.fingerprint);
        // Rows without ids are named alike in every table.
        if others.iter().all(|(population, _)| *population != respondent.population)
            && (is_identical || import.labels == Labels::Ids)
        {
            (found, identical) = (found + 1, identical + usize::from(is_identical));
            populations.extend(others.iter().map(|(population, _)| population.as_str()));
        }
    }
    Ok((found > 0).then(|| {
        format!(
            "The study has {found} of these ids already in another population ({}), {identical} of them \
             with the same answers. If they are the same people, they count twice until you delete \
             one of the imports.",
            Vec::from_iter(populations).join(", ")
        )
    }))
}

impl Import {
    fn counted(&self, added: usize) -> Stored {
        Stored { added, already_there: self.respondents.len() - added }
    }
}

fn name_taken(import: &Import) -> Error {
    Error::Conflict(format!(
        "A different study is named {} already. Choose another name, or import into that study.",
        import.target.name()
    ))
}

/// A later export repeats the rows of an earlier one, and those are passed over.
async fn newcomers<'a>(
    transaction: &mut Transaction,
    study: &Study,
    import: &'a Import,
) -> Result<Vec<&'a Respondent>> {
    const SAME: &str = "SELECT 1 FROM imports WHERE study_id = $1 AND content_hash = $2";
    const KNOWN: &str = "
        SELECT DISTINCT population, label, fingerprint FROM respondents
        WHERE study_id = $1 AND population IS NOT NULL";
    if transaction.has(sql!(SAME, study.id, import.content_hash)).await? {
        return Ok(Vec::new());
    }
    if matches!(import.target, Target::New { .. }) {
        return Err(name_taken(import));
    }
    let (mut stored, mut spellings) = (HashMap::new(), HashMap::new());
    let known: Vec<(String, Option<String>, Option<String>)> =
        transaction.all(sql!(KNOWN, study.id)).await?;
    for (population, label, fingerprint) in known {
        spellings.insert(likeness(&population), population.clone());
        // Only those who were imported have these.
        if let (Some(label), Some(fingerprint)) = (label, fingerprint) {
            stored.insert((population, label), fingerprint);
        }
    }
    let mut newcomers = Vec::new();
    for respondent in &import.respondents {
        let Respondent { place, population, label, .. } = respondent;
        if let Some(other) =
            spellings.get(&likeness(population)).filter(|other| *other != population)
        {
            return Err(Error::Invalid(format!(
                "{place}: the study spells the population `{population}` as `{other}`. Spell it alike, or rename it."
            )));
        }
        match stored.remove(&(population.clone(), label.clone())) {
            None => newcomers.push(respondent),
            Some(fingerprint) if fingerprint == respondent.fingerprint => {}
            Some(_) => {
                return Err(Error::Conflict(format!(
                    "{place}: the study has the respondent {label} of {population} already, with \
                     other answers, grades or columns. If this is someone else, give them another \
                     name or population. If not, remove them from the table."
                )));
            }
        }
    }
    if import.labels != Labels::Ids {
        stored.retain(|(population, _), _| import.summary.populations.contains_key(population));
        refuse_lookalikes(&newcomers, stored.into_values())?;
    }
    Ok(newcomers)
}

/// Without ids, rows that repeat all the others' answers may be the same people, in a file that was saved again.
fn refuse_lookalikes(
    newcomers: &[&Respondent],
    others: impl Iterator<Item = String>,
) -> Result<()> {
    let mut unmatched = HashMap::<String, usize>::new();
    others.for_each(|fingerprint| *unmatched.entry(fingerprint).or_default() += 1);
    let mut alike = Vec::new();
    for respondent in newcomers {
        if let Some(count @ 1..) = unmatched.get_mut(&respondent.fingerprint) {
            *count -= 1;
            alike.push(&respondent.place);
        }
    }
    match alike.first() {
        Some(place)
            if alike.len() == newcomers.len() || unmatched.values().all(|&count| count == 0) =>
        {
            Err(Error::Conflict(format!(
                "{place}: this row has just the answers of someone who was imported before \
                 (rows like it: {}), and the table has no ids to tell whether they are the same \
                 people. If they are, remove those rows. If not, add a first column named ID, \
                 with a new name for each row.",
                alike.len()
            )))
        }
        _ => Ok(()),
    }
}
