//! All of a table is stored or none, and nobody twice.

use std::collections::{BTreeSet, HashMap};

use super::{Import, Labels, Respondent, Target, Who, grades, rows};
use crate::access::Permit;
use crate::db::{Transaction, sql};
use crate::model::{Caller, ImportId, Role, Study};
use crate::populations::likeness;
use crate::studies::NewStudy;
use crate::{Engine, Error, Result, access};

/// Counts of respondents, or of grades by `answer_id`.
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
    let mut snapshot = engine.db.snapshot().await?;
    let added = match import.grades.is_empty() {
        true => newcomers(&mut snapshot, &study, import).await?.len(),
        false => grades::fresh(&mut snapshot, &study, &import.grades).await?.len(),
    };
    Ok(import.counted(added))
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
                if !import.grades.is_empty() {
                    let fresh = grades::fresh(transaction, &study, &import.grades).await?;
                    grades::add(transaction, &study, caller.name(), &fresh).await?;
                    return Ok(import.counted(fresh.len()));
                }
                let newcomers = newcomers(transaction, &study, import).await?;
                describe_earlier(transaction, &study, import, newcomers.len());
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

/// A table that comes again can say who its respondents are, and which wave they were.
fn describe_earlier(
    transaction: &mut Transaction,
    study: &Study,
    import: &Import,
    newcomers: usize,
) {
    const WHO: &str = "UPDATE respondents SET is_person = $1 WHERE study_id = $2 AND kind = 'imported' AND population = ANY($3)";
    const WAVE: &str = "
        UPDATE attempts SET wave = $1 WHERE study_id = $2 AND wave IS NULL AND respondent_id IN (
            SELECT id FROM respondents WHERE study_id = $2 AND population || ' ' || label || ' ' || fingerprint = ANY($3))";
    if import.is_who_given {
        let populations = Vec::from_iter(import.summary.populations.keys().cloned());
        transaction.queue(sql!(WHO, import.who == Some(Who::People), study.id, populations[..]));
    }
    let waves = BTreeSet::from_iter(import.respondents.iter().filter_map(|one| one.wave.as_ref()));
    for wave in waves.into_iter().filter(|_| newcomers < import.respondents.len()) {
        let theirs = import.respondents.iter().filter(|one| one.wave.as_ref() == Some(wave));
        let names = Vec::from_iter(
            theirs.map(|one| format!("{} {} {}", one.population, one.label, one.fingerprint)),
        );
        transaction.queue(sql!(WAVE, wave, study.id, names[..]));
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
    Ok(namesakes(permit, import)
        .await?
        .into_iter()
        .chain(unpaired(permit, import).await?)
        .chain(erased)
        .collect())
}

/// A warning, if some of a later wave's ids are in no earlier one.
async fn unpaired(permit: &Permit, import: &Import) -> Result<Option<String>> {
    const EARLIER: &str = "
        SELECT population, label FROM attempts JOIN respondents ON respondents.id = respondent_id
        WHERE attempts.study_id = $1 AND label IS NOT NULL AND wave <> $2";
    let Some(wave) = import.respondents.first().and_then(|first| first.wave.as_ref()) else {
        return Ok(None);
    };
    let earlier = BTreeSet::<(String, String)>::from_iter(
        permit.db().all(sql!(EARLIER, permit.study.id, wave)).await?,
    );
    let is_new =
        |one: &&Respondent| !earlier.contains(&(one.population.clone(), one.label.clone()));
    let (new, all) = (import.respondents.iter().filter(is_new).count(), import.respondents.len());
    Ok((new > 0 && !earlier.is_empty()).then(|| {
        format!("Of these {all} ids, {new} are in no other wave of their population, and so cannot be paired.")
    }))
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
             one of the imports. For before and after, keep the population and give each import a wave.",
            Vec::from_iter(populations).join(", ")
        )
    }))
}

impl Import {
    fn counted(&self, added: usize) -> Stored {
        Stored { added, already_there: self.respondents.len() + self.grades.len() - added }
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
        SELECT DISTINCT population, label, fingerprint, wave
        FROM attempts JOIN respondents ON respondents.id = respondent_id
        WHERE attempts.study_id = $1 AND population IS NOT NULL";
    if transaction.has(sql!(SAME, study.id, import.content_hash)).await? {
        return Ok(Vec::new());
    }
    if matches!(import.target, Target::New { .. }) {
        return Err(name_taken(import));
    }
    let (mut stored, mut spellings) = (HashMap::new(), HashMap::new());
    let known = transaction
        .all::<(String, Option<String>, Option<String>, _)>(sql!(KNOWN, study.id))
        .await?;
    for (population, label, fingerprint, wave) in known {
        spellings.insert(likeness(&population), population.clone());
        // Only those who were imported have these.
        if let (Some(label), Some(fingerprint)) = (label, fingerprint) {
            stored.insert((population, label, wave), fingerprint);
        }
    }
    refuse_near_misses(import, stored.keys())?;
    let mut newcomers = Vec::new();
    for respondent in &import.respondents {
        let Respondent { place, population, label, wave, .. } = respondent;
        if let Some(other) =
            spellings.get(&likeness(population)).filter(|other| *other != population)
        {
            return Err(Error::Invalid(format!(
                "{place}: the study spells the population `{population}` as `{other}`. Spell it alike, or rename it."
            )));
        }
        let mut stored_in =
            |wave: Option<String>| stored.remove(&(population.clone(), label.clone(), wave));
        let before_waves = wave.as_ref().and_then(|_| stored_in(None));
        match stored_in(wave.clone()).or(before_waves.clone()) {
            None => newcomers.push(respondent),
            Some(fingerprint) if fingerprint == respondent.fingerprint => {}
            Some(_) if before_waves.is_some() => {
                return Err(Error::Conflict(format!(
                    "{place}: {label} was imported before with no wave. First import that table again, with its wave."
                )));
            }
            Some(_) => {
                return Err(Error::Conflict(format!(
                    "{place}: the study has the respondent {label} of {population} already, with \
                     other answers, grades or columns. If this is someone else, give them another \
                     name or population. If it is a later wave, give each import its wave. Otherwise remove them from the table."
                )));
            }
        }
    }
    if import.labels != Labels::Ids {
        stored.retain(|(population, ..), _| import.summary.populations.contains_key(population));
        refuse_lookalikes(&newcomers, stored.into_values())?;
    }
    Ok(newcomers)
}

/// A spreadsheet drops an id's leading zeros, and that person's waves would then be two strangers.
fn refuse_near_misses<'a>(
    import: &Import,
    stored: impl Iterator<Item = &'a (String, String, Option<String>)>,
) -> Result<()> {
    let bare = |name: &str| name.trim_start_matches('0').to_lowercase();
    let mut spellings = HashMap::new();
    for (_, label, wave) in stored.filter(|(.., wave)| wave.is_some()) {
        spellings.insert(("respondent", bare(label)), label);
        spellings.extend(wave.as_ref().map(|wave| (("wave", bare(wave)), wave)));
    }
    for Respondent { place, label, wave, .. } in &import.respondents {
        for (kind, name) in wave.iter().flat_map(|wave| [("wave", wave), ("respondent", label)]) {
            if let Some(other) = spellings.get(&(kind, bare(name))).filter(|other| **other != name)
            {
                return Err(Error::Invalid(format!(
                    "{place}: the study spells the {kind} `{name}` as `{other}`. Spell it alike."
                )));
            }
        }
    }
    Ok(())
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
