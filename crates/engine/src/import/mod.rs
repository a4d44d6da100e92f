//! Makes a study from a table of answers or grades that were collected elsewhere.

mod definition;
mod long_table;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use quiz::{Input, Item, Score};

use crate::access::{Caller, Role, authorize};
use crate::accounts::members;
use crate::attempts::AnswerState;
use crate::attempts::store::{self, NewAnswer, NewAttempt, Origin};
use crate::db::{Transaction, json, sql};
use crate::error::ensure;
use crate::grading::{NewGrade, Source, pile};
use crate::studies::{self, Change, Study};
use crate::time::Millis;
use crate::{Engine, Error, Result, token};
use long_table::Answer;

/// A table that has been read and checked, and can be stored.
pub struct Import {
    source: String,
    definition: quiz::Study,
    answers: Vec<Answer>,
    pub summary: Summary,
}

#[derive(Debug, PartialEq)]
pub struct Summary {
    /// Each with its number of respondents.
    pub populations: BTreeMap<String, usize>,
    pub levels: Vec<String>,
    pub answers: usize,
    pub grades: usize,
    pub ungraded: usize,
    pub skipped: usize,
    pub remarks: Vec<String>,
}

/// `range` is the lowest and the highest score.
pub fn read(study: &str, bytes: &[u8], range: (Score, Score)) -> Result<Import> {
    ensure(range.0 < range.1, "The lowest score must be below the highest.")?;
    ensure(
        [range.0, range.1].iter().all(|score| score.to_f64().abs() < 1000.0),
        "Scores must lie between −999 and 999.",
    )?;
    let long_table::LongTable { answers, remarks } = long_table::read(bytes, range)?;
    let source = definition::study_file(study, &answers, range);
    let definition = quiz::Study::parse(&source)?;

    let respondents: BTreeSet<_> =
        answers.iter().map(|answer| (&answer.population, &answer.respondent)).collect();
    let mut populations = BTreeMap::new();
    for (population, _) in respondents {
        *populations.entry(population.clone()).or_default() += 1;
    }
    let is_ungraded = |answer: &&Answer| {
        answer.grades.is_empty() && answer.state.parse().is_ok_and(AnswerState::is_gradable)
    };
    let summary = Summary {
        populations,
        levels: definition.levels.iter().map(|level| level.id.clone()).collect(),
        answers: answers.len(),
        grades: answers.iter().map(|answer| answer.grades.len()).sum(),
        ungraded: answers.iter().filter(is_ungraded).count(),
        skipped: answers
            .iter()
            .filter(|answer| answer.state == AnswerState::Skipped.word())
            .count(),
        remarks,
    };
    Ok(Import { source, definition, answers, summary })
}

/// All of the table is stored, or none. Harmless when repeated with the same table.
pub async fn create(engine: &Engine, caller: Caller<'_>, import: &Import) -> Result<Change> {
    caller.require(Role::Researcher)?;
    let content_hash = token::hash(json(&(&import.source, &import.answers))?);
    let mut transaction = engine.db.begin().await?;
    let created =
        studies::insert(engine, &mut transaction, &import.source, &import.definition, false)
            .await?;
    let Some(study) = created else {
        drop(transaction);
        return already_there(engine, caller, &import.definition.name, &content_hash).await;
    };
    // These grades were made under someone else's plan, so none is owed a second one.
    sql("UPDATE studies SET double_percent = 0 WHERE id = $1")
        .bind(study.id)
        .run(&mut transaction)
        .await?;
    sql("INSERT INTO imports (study_id, content_hash, created_at) VALUES ($1, $2, $3)")
        .bind(study.id)
        .bind(content_hash)
        .bind(engine.now())
        .run(&mut transaction)
        .await?;
    if let Caller::Account(account) = caller {
        members::grant(&mut transaction, study.id, account.id, Role::Researcher).await?;
    }
    store_answers(&mut transaction, &study, &import.answers, engine.now()).await?;
    transaction.commit().await?;
    Ok(Change::Added)
}

async fn already_there(
    engine: &Engine,
    caller: Caller<'_>,
    name: &str,
    content_hash: &str,
) -> Result<Change> {
    let study = authorize(engine, caller, name, Role::Researcher).await?;
    let same = sql("SELECT 1 FROM imports WHERE study_id = $1 AND content_hash = $2")
        .bind(study.id)
        .bind(content_hash);
    match same.optional(&engine.db).await? {
        Some(_) => Ok(Change::Unchanged),
        None => Err(Error::Conflict(format!(
            "A different study is named {name} already. Choose another name."
        ))),
    }
}

async fn store_answers(
    transaction: &mut Transaction,
    study: &Study,
    answers: &[Answer],
    now: Millis,
) -> Result<()> {
    let rubric_id = studies::newest_rubric(study.id, definition::RUBRIC)
        .one(&mut *transaction)
        .await?
        .get("id")?;
    let (mut attempts, mut items) = (HashMap::new(), HashMap::new());
    for (position, answer) in (1_i64..).zip(answers) {
        let (who, what) = (
            (&answer.population, &answer.respondent),
            (&answer.level, &answer.question, &answer.prompt),
        );
        let attempt_id = match attempts.get(&who) {
            Some(&id) => id,
            None => store::insert(transaction, attempt_of(study, answer), now).await?,
        };
        let item_id = match items.get(&what) {
            Some(&id) => id,
            None => store::item_id(transaction, study.id, &item_of(answer)).await?,
        };
        attempts.insert(who, attempt_id);
        items.insert(what, item_id);

        let state: AnswerState = answer.state.parse()?;
        // Only a named question and the same text show that two answers are identical.
        let can_share = answer.grades.is_empty()
            && !answer.text.trim().is_empty()
            && !(answer.question.is_empty() && answer.prompt.is_empty());
        let pile = if can_share { pile::of(item_id, &answer.text) } else { pile::of_its_own() };
        let stored = NewAnswer {
            attempt_id,
            position,
            item_id,
            state,
            text: &answer.text,
            pile: state.is_gradable().then_some(&pile),
        };
        let answer_id = stored.insert(transaction).await?;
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

fn attempt_of<'a>(study: &Study, answer: &'a Answer) -> NewAttempt<'a> {
    NewAttempt {
        study_id: study.id,
        version_id: study.version_id,
        origin: Origin::Imported { label: &answer.respondent, is_excluded: answer.is_excluded },
        population: Some(&answer.population),
        seed: 0,
    }
}

fn item_of(answer: &Answer) -> Item {
    Item {
        question: if answer.question.is_empty() { &answer.level } else { &answer.question }.clone(),
        level: answer.level.clone(),
        rubric: definition::RUBRIC.to_owned(),
        input: Input::Text,
        prompt: answer.prompt.clone(),
        figure: None,
        reference: String::new(),
        notes: String::new(),
        key: serde_json::Value::Null,
        checker: None,
        params: serde_json::Map::new(),
    }
}
