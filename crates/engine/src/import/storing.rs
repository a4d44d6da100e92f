//! All of a table is stored or none, and nobody twice.

use std::collections::{BTreeMap, HashMap};

use super::matching::UNKNOWN_WORDING;
use super::{Import, Labels, Respondent, Target};
use crate::access::{Caller, Role, authorize};
use crate::accounts::members;
use crate::attempts::store::{self, NewAnswer, NewAttempt, Origin};
use crate::attempts::{RespondentKind, Stage};
use crate::db::{Transaction, json, sql};
use crate::grading::{NewGrade, Source, pile};
use crate::studies::{self, Study};
use crate::time::Millis;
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
                drop(transaction);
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
    sql("INSERT INTO imports (study_id, content_hash, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
        .bind(study.id).bind(&import.content_hash).bind(engine.now()).run(&mut transaction).await?;
    let mut ids = Vec::new();
    for item in &import.items {
        let rubric = studies::newest_rubric(study.id, &item.rubric).one(&mut transaction).await?;
        ids.push((store::item_id(&mut transaction, study.id, item).await?, rubric.get("id")?));
    }
    for respondent in &newcomers {
        add(&mut transaction, &study, import, &ids, respondent, engine.now()).await?;
    }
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
    sql("UPDATE studies SET double_percent = 0 WHERE id = $1")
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
    let same = sql("SELECT 1 FROM imports WHERE study_id = $1 AND content_hash = $2");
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
        spellings.insert(population.to_lowercase(), population.clone());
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
            spellings.get(&population.to_lowercase()).filter(|other| *other != population)
        {
            return Err(Error::Invalid(format!(
                "{place}: the study spells the population `{population}` as `{other}`. Spell it alike, or rename it."
            )));
        }
        match stored.remove(&(population.clone(), label.clone())) {
            None => newcomers.push(respondent),
            Some(fingerprint) if fingerprint == respondent.fingerprint(&import.items)? => {}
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
        refuse_lookalikes(import, &newcomers, stored.into_values())?;
    }
    Ok(newcomers)
}

/// Without ids, rows that repeat all the others' answers may be the same people, in a file that was saved again.
fn refuse_lookalikes(
    import: &Import,
    newcomers: &[&Respondent],
    others: impl Iterator<Item = String>,
) -> Result<()> {
    let mut unmatched = HashMap::<String, usize>::new();
    others.for_each(|fingerprint| *unmatched.entry(fingerprint).or_default() += 1);
    let mut alike = Vec::new();
    for respondent in newcomers {
        if let Some(count @ 1..) = unmatched.get_mut(&respondent.fingerprint(&import.items)?) {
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

/// `ids` has each item's own, and its rubric's.
async fn add(
    transaction: &mut Transaction,
    study: &Study,
    import: &Import,
    ids: &[(i64, i64)],
    respondent: &Respondent,
    now: Millis,
) -> Result<()> {
    let attempt = NewAttempt {
        study_id: study.id,
        version_id: study.version_id,
        origin: Origin::Imported { label: &respondent.label, exclusion: respondent.exclusion },
        population: Some(&respondent.population),
        seed: 0,
    };
    let attempt_id = store::insert(transaction, attempt, now).await?;
    // Someone who stopped elsewhere will not come back here, so their answers need not wait.
    let row = sql("UPDATE attempts SET conditions = $1, stage = $2, last_active_at = 0 WHERE id = $3 RETURNING respondent_id")
        .bind(json(&respondent.conditions)?)
        .bind(if respondent.is_unfinished { Stage::Questions } else { Stage::Finished })
        .bind(attempt_id).one(&mut *transaction).await?;
    sql("UPDATE respondents SET background = $1, fingerprint = $2 WHERE id = $3")
        .bind(json(&respondent.background)?)
        .bind(respondent.fingerprint(&import.items)?)
        .bind(row.get::<i64>("respondent_id")?)
        .run(transaction)
        .await?;
    for (position, answer) in (1_i64..).zip(&respondent.answers) {
        let (item, (item_id, rubric_id)) = (&import.items[answer.item], ids[answer.item]);
        // Only a known question and the same text show that two answers are identical.
        let is_known = item.prompt != UNKNOWN_WORDING
            && (item.question != item.level || !item.prompt.is_empty());
        let is_written = answer.state.is_gradable() && !answer.text.trim().is_empty();
        let can_share = answer.grades.is_empty() && is_written && is_known;
        let pile = if can_share { pile::of(item_id, &answer.text) } else { pile::of_its_own() };
        let stored = NewAnswer {
            attempt_id,
            position,
            item_id,
            state: answer.state,
            text: &answer.text,
            pile: answer.state.is_gradable().then_some(&pile),
        };
        let answer_id = stored.insert(transaction).await?;
        if is_written && item.checker.is_some() {
            sql("UPDATE answers SET check_due_at = $1 WHERE id = $2")
                .bind(now)
                .bind(answer_id)
                .run(transaction)
                .await?;
        }
        for (grader, score) in &answer.grades {
            let grade = NewGrade {
                answer_id,
                pile: &pile,
                source: Source::Person,
                grader,
                act: None,
                rubric_id,
                score: *score,
                axes: BTreeMap::new(),
                tags: &[],
                comment: "",
            };
            grade.insert(transaction, now).await?;
        }
    }
    Ok(())
}
