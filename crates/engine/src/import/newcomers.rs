//! Which of a table's respondents a study does not have yet.

use std::collections::HashMap;

use super::{Import, Labels, Respondent, Target};
use crate::db::{Transaction, sql};
use crate::model::{Study, is_whole, not_hidden};
use crate::populations::likeness;
use crate::{Error, Result};

pub fn name_taken(import: &Import) -> Error {
    Error::Conflict(format!(
        "A different study is named {} already. Choose another name, or import into that study.",
        import.target.name()
    ))
}

/// A later export repeats the rows of an earlier one, and those are passed over.
pub async fn newcomers<'a>(
    transaction: &mut Transaction,
    study: &Study,
    import: &'a Import,
) -> Result<Vec<&'a Respondent>> {
    const SAME: &str = concat!(
        "SELECT 1 FROM imports WHERE study_id = $1 AND content_hash = $2 AND ",
        is_whole!("import", "id")
    );
    const KNOWN: &str = concat!(
        "
        SELECT DISTINCT population, label, fingerprint, wave
        FROM attempts JOIN respondents ON respondents.id = respondent_id
        WHERE attempts.study_id = $1 AND population IS NOT NULL AND ",
        not_hidden!()
    );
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
            Some(fingerprint) if fingerprint == respondent.fingerprint.stored() => {}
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
        if let Some(count @ 1..) = unmatched.get_mut(&respondent.fingerprint.stored()) {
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
