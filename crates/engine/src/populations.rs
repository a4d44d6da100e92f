//! Names of populations, kept from being confused with each other or with a group.

use std::collections::BTreeSet;

use quiz::analysis::{ALL_PEOPLE, EACH_MODEL, EACH_POPULATION};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::db::{Json, sql};
use crate::error::ensure;
use crate::model::{Study, is_name};
use crate::{Engine, Error, Result};

/// The population of a study that does not ask for one.
pub(crate) const EVERYONE: &str = "people";
/// Among shorter names, one letter is a real difference.
const SHORTEST_MISTYPED: usize = 6;

/// The part of a run's plan that matters here.
#[derive(Deserialize)]
struct OfRun {
    population: String,
}

/// The same for names that differ only in case, accents, apostrophes, hyphens or spaces.
pub(crate) fn likeness(name: &str) -> String {
    let matters = |letter: &char| {
        !letter.is_whitespace() && !is_combining_mark(*letter) && !"'’‘`ʼ-‐–_".contains(*letter)
    };
    name.trim_end_matches(['.', ',', ';', ' '])
        .nfkd()
        .filter(matters)
        .flat_map(char::to_lowercase)
        .collect()
}

/// Those that people can be in: by their own choice, or by a link.
pub async fn of_people(engine: &Engine, study: &Study) -> Result<BTreeSet<String>> {
    const BY_LINK: &str = "
        SELECT population FROM link_sets WHERE study_id = $1 AND population IS NOT NULL
        UNION SELECT population FROM respondents WHERE study_id = $1 AND has_given_population";
    let mut names = match study.definition.population_question() {
        Some(question) => question.choices.iter().map(|choice| choice.value.clone()).collect(),
        None => BTreeSet::from([EVERYONE.to_owned()]),
    };
    names.extend(engine.db.all(sql!(BY_LINK, study.id)).await?);
    Ok(names)
}

async fn imported(engine: &Engine, study: &Study) -> Result<Vec<String>> {
    const IMPORTED: &str =
        "SELECT DISTINCT population FROM respondents WHERE study_id = $1 AND kind = 'imported'";
    engine.db.all(sql!(IMPORTED, study.id)).await
}

fn groups(study: &Study) -> impl Iterator<Item = &str> {
    let declared = study.definition.groups.keys().map(String::as_str);
    declared.chain([ALL_PEOPLE, EACH_MODEL, EACH_POPULATION])
}

/// The population that a link for `name` puts people in, spelt as the study already spells it.
pub(crate) async fn for_link(engine: &Engine, study: &Study, name: &str) -> Result<String> {
    ensure(is_name(name), "A population's name needs 1 to 200 characters, on one line.")?;
    let is_alike = |other: &str| likeness(other) == likeness(name);
    if let Some(group) = groups(study).find(|group| is_alike(group) || is_slip(name, group)) {
        let members = study.definition.groups.get(group).map(|members| members.join(", "));
        return Err(Error::Invalid(format!(
            "“{group}” names a group in this study, so no population can be called “{name}”. {}",
            members.map_or("Choose another name.".into(), |them| format!("Choose one of {them}."))
        )));
    }
    let choices = study.definition.population_question().map_or(&[][..], |asked| &asked.choices);
    if let Some(choice) =
        choices.iter().find(|choice| is_alike(&choice.value) || is_alike(&choice.label))
    {
        return Ok(study.population(&choice.value));
    }
    let mut known = of_people(engine, study).await?;
    known.extend(imported(engine, study).await?);
    if let Some(same) = known.iter().find(|other| is_alike(other)) {
        return Ok(study.population(same));
    }
    if let Some(near) = known.iter().find(|other| is_slip(name, other)) {
        return Err(Error::Invalid(format!(
            "“{name}” is nearly this study's population “{near}”. Use that, or a name that cannot be taken for it."
        )));
    }
    let population = study.population(name);
    let plans =
        engine.db.all::<Json<OfRun>>(sql!("SELECT plan FROM runs WHERE study_id = $1", study.id));
    for Json(run) in plans.await? {
        ensure(
            likeness(&run.population) != likeness(&population),
            "That is a model's population in this study. Give people another.",
        )?;
    }
    Ok(population)
}

/// Whether one word of `typed` is a plural or a slip of the finger away from that of `known`.
/// Short words and numbers are what tell `section A` from `section B`.
fn is_slip(typed: &str, known: &str) -> bool {
    let words = |name: &str| name.split([' ', '-', '_']).map(likeness).collect::<Vec<_>>();
    let (typed, known) = (words(typed), words(known));
    let mut different = typed.iter().zip(&known).filter(|(a, b)| a != b);
    match (different.next(), different.next()) {
        (Some((a, b)), None) if typed.len() == known.len() => {
            let is_word = |word: &str| word.chars().all(char::is_alphabetic);
            a.chars().count().max(b.chars().count()) >= SHORTEST_MISTYPED
                && is_word(a)
                && is_word(b)
                && strsim::osa_distance(a, b) == 1
        }
        _ => false,
    }
}

/// A model's sessions must not be pooled with people.
pub(crate) async fn check_for_model(engine: &Engine, study: &Study, name: &str) -> Result<()> {
    ensure(is_name(name), "A population's name needs 1 to 200 characters, on one line.")?;
    let mut taken = of_people(engine, study).await?;
    taken.extend(imported(engine, study).await?);
    taken.extend(groups(study).map(str::to_owned));
    if taken.iter().any(|other| likeness(other) == likeness(name)) {
        return Err(Error::Invalid(format!(
            "{name} is a population of people, an imported one or a group in this study. Give the model's another name."
        )));
    }
    Ok(())
}

/// The population that imported respondents can move to, spelt as the study already spells it.
pub(crate) async fn for_import(engine: &Engine, study: &Study, name: &str) -> Result<String> {
    let is_alike = |other: &String| likeness(other) == likeness(name);
    match imported(engine, study).await?.into_iter().find(is_alike) {
        Some(same) => Ok(same),
        None => for_link(engine, study, name).await,
    }
}
