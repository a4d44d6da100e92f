//! All of a table is stored or none, and nobody twice.

use std::collections::HashMap;

use super::{Import, Labels, Respondent, Target, rows};
use crate::access::{Caller, Role, authorize};
use crate::accounts::members;
use crate::attempts::RespondentKind;
use crate::db::{Transaction, quick, sql};
use crate::populations::likeness;
use crate::studies::{self, Study};
use crate::{Engine, Error, Result};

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
    let study = match authorize(engine, caller, import.target.name(), Role::Researcher).await {
        Err(Error::NotFound(_)) if import.source.is_some() => {
            return Ok(import.counted(import.respondents.len()));
        }
        Err(Error::Forbidden) if import.source.is_some() => return Err(name_taken(import)),
        study => study?,
    };
    Ok(import.counted(newcomers(&mut engine.db.snapshot().await?, &study, import).await?.len()))
}

pub async fn store(engine: &Engine, caller: Caller<'_>, import: &Import) -> Result<Stored> {
    caller.require(Role::Researcher)?;
    let (mut transaction, study, newcomers) = match &import.source {
        Some(source) => {
            let mut transaction = engine.db.begin().await?;
            let Some(study) = create(engine, caller, &mut transaction, source).await? else {
                transaction.abandon().await?;
                return already_stored(engine, caller, import).await;
            };
            (transaction, study, import.respondents.iter().collect())
        }
        None => {
            let study = authorize(engine, caller, import.target.name(), Role::Researcher).await?;
            let mut transaction = engine.db.begin().await?;
            transaction.lock(&format!("import into {}", study.id)).await?;
            let newcomers = newcomers(&mut transaction, &study, import).await?;
            (transaction, study, newcomers)
        }
    };
    quick("INSERT INTO imports (study_id, content_hash, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
        .bind(study.id).bind(&import.content_hash).bind(engine.now()).run(&mut transaction).await?;
    rows::add(&mut transaction, &study, import, &newcomers, engine.now()).await?;
    transaction.commit().await?;
    Ok(import.counted(newcomers.len()))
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

/// `None` if the name is taken.
async fn create(
    engine: &Engine,
    caller: Caller<'_>,
    transaction: &mut Transaction,
    source: &str,
) -> Result<Option<Study>> {
    let Some(study) =
        studies::insert(engine, transaction, source, &quiz::Study::parse(source)?, false).await?
    else {
        return Ok(None);
    };
    // These grades were made under someone else's plan, so none is owed a second one.
    quick("UPDATE studies SET double_percent = 0 WHERE id = $1")
        .bind(study.id)
        .run(transaction)
        .await?;
    if let Caller::Account(account) = caller {
        members::grant(transaction, study.id, account.id, Role::Researcher).await?;
    }
    Ok(Some(study))
}

/// A later export repeats the rows of an earlier one, and those are passed over.
async fn newcomers<'a>(
    transaction: &mut Transaction,
    study: &Study,
    import: &'a Import,
) -> Result<Vec<&'a Respondent>> {
    let same = quick("SELECT 1 FROM imports WHERE study_id = $1 AND content_hash = $2");
    if same.bind(study.id).bind(&import.content_hash).optional(&mut *transaction).await?.is_some() {
        return Ok(Vec::new());
    }
    if matches!(import.target, Target::New { .. }) {
        return Err(name_taken(import));
    }
    let rows = sql(
        "SELECT DISTINCT kind, population, label, fingerprint FROM respondents WHERE study_id = $1 AND population IS NOT NULL",
    );
    let (mut stored, mut spellings) = (HashMap::new(), HashMap::new());
    for row in rows.bind(study.id).all(transaction).await? {
        let population: String = row.get("population")?;
        spellings.insert(likeness(&population), population.clone());
        if row.word::<RespondentKind>("kind")? == RespondentKind::Imported {
            stored.insert(
                (population, row.get::<String>("label")?),
                row.get::<String>("fingerprint")?,
            );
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
                    "{place}: the study has the respondent {label} of {population} already, with other answers, grades or columns. \
                     If this is someone else, give them another name or population. If not, remove them from the table."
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
                "{place}: this row has just the answers of someone who was imported before (rows like it: {}), and the table has no ids to tell whether they are the same people. \
             If they are, remove those rows. If not, add a first column named ID, with a new name for each row.",
                alike.len()
            )))
        }
        _ => Ok(()),
    }
}
