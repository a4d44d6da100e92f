//! What a table has in common with earlier ones that may be a mistake.

use std::collections::{BTreeSet, HashMap};

use super::{Import, Labels, Respondent};
use crate::Result;
use crate::access::Permit;
use crate::db::sql;
use crate::model::{ImportId, is_whole};

/// What someone should know before they store it.
pub async fn warnings(permit: &Permit, import: &Import) -> Result<Vec<String>> {
    const SAME: &str = concat!(
        "SELECT id, is_set_aside FROM imports WHERE study_id = $1 AND content_hash = $2 AND ",
        is_whole!("import", "id")
    );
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
            others.iter().any(|(_, fingerprint)| *fingerprint == respondent.fingerprint.stored());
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
