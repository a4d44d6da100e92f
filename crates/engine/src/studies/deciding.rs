//! Saying whether an edit of a question was a correction, or made another question.

use std::collections::BTreeMap;

use quiz::EarlierAnswers;
use serde::Deserialize;

use super::effects;
use crate::access::Permit;
use crate::corrections::{self, Decision, History};
use crate::db::{Transaction, sql};
use crate::model::{Study, VersionId};
use crate::standing;
use crate::{Error, Result, Word, activity};

/// Answers that count as ungraded until someone decides.
#[derive(Debug, PartialEq, Deserialize)]
pub struct Doubt {
    pub question: String,
    pub answers: usize,
}

pub async fn doubts(permit: &Permit) -> Result<Vec<Doubt>> {
    const DOUBTS: &str = "
        SELECT items.question, COUNT(pile) AS answers FROM items CROSS JOIN answers
        WHERE items.study_id = $1 AND is_in_doubt AND item_id = items.id
        GROUP BY items.question ORDER BY items.question";
    permit.db().all(sql!(DOUBTS, permit.study.id)).await
}

/// Those that can be changed, oldest first, each with its version's number. A rewording that nobody
/// has ruled on is among them, as another question.
pub async fn decisions(permit: &Permit) -> Result<Vec<(i64, Decision)>> {
    const NUMBERS: &str = "SELECT id, number FROM study_versions WHERE study_id = $1";
    let numbers = BTreeMap::<VersionId, i64>::from_iter(
        permit.db().all(sql!(NUMBERS, permit.study.id)).await?,
    );
    let history = history(permit).await?;
    let mut all = undecided(permit, &history).await?;
    all.extend(history.decisions.into_iter().filter(|made| !made.question.is_empty()));
    all.sort_by_key(|made| (made.version_id, made.question.clone()));
    Ok(all.into_iter().filter_map(|made| Some((*numbers.get(&made.version_id)?, made))).collect())
}

/// The questions that the newest edit reworded after they had been asked, with no ruling on it.
pub async fn newly_reworded(permit: &Permit) -> Result<Vec<String>> {
    let all = undecided(permit, &history(permit).await?).await?.into_iter();
    Ok(all
        .filter(|edit| edit.version_id == permit.study.version_id)
        .map(|edit| edit.question)
        .collect())
}

/// Rewordings that count as another question for want of a ruling. Doubts are not among them.
async fn undecided(permit: &Permit, history: &History) -> Result<Vec<Decision>> {
    let mut found = Vec::new();
    if history.versions.len() < 2 {
        return Ok(found);
    }
    let doubts = doubts(permit).await?;
    for (question, first) in first_asked(permit).await? {
        let is_in_doubt = doubts.iter().any(|doubt| doubt.question == question);
        for edit in history.rewordings(&question) {
            if edit.version_id > first && edit.decision.is_none() && !is_in_doubt {
                let (question, version_id) = (question.clone(), edit.version_id);
                found.push(Decision {
                    question,
                    version_id,
                    earlier_answers: EarlierAnswers::Keep,
                });
            }
        }
    }
    Ok(found)
}

/// Each question that anyone has been given, with the first version in which they were.
pub(super) async fn first_asked(permit: &Permit) -> Result<Vec<(String, VersionId)>> {
    const FIRST: &str = "
        SELECT question, MIN(study_version_id) FROM answers JOIN attempts ON attempts.id = attempt_id
        WHERE answers.study_id = $1 AND NOT is_preview GROUP BY question ORDER BY question";
    permit.db().all(sql!(FIRST, permit.study.id)).await
}

/// Settles a doubt, or with the `version` of an earlier decision changes that one.
pub async fn decide(
    permit: &Permit,
    question: &str,
    version: Option<VersionId>,
    earlier_answers: EarlierAnswers,
) -> Result<()> {
    let (Permit { engine, study, .. }, history) = (permit, history(permit).await?);
    let is_open = match version {
        Some(id) => decisions(permit)
            .await?
            .iter()
            .any(|(_, made)| (&*made.question, made.version_id) == (question, id)),
        None => doubts(permit).await?.iter().any(|doubt| doubt.question == question),
    };
    if !is_open || question.is_empty() {
        return Err(Error::Conflict(format!(
            "Nothing waits to be decided for the question {question}. The Design page lists what was decided."
        )));
    }
    let version_id = version.unwrap_or(study.version_id);
    let decision = Decision { question: question.to_owned(), version_id, earlier_answers };
    // A decision reaches back to the one before it, and this one is about one edit alone.
    let mut made = undecided(permit, &history).await?;
    made.retain(|other| other.question == question && other.version_id < version_id);
    made.push(decision);
    let mut after = history.clone();
    made.iter().for_each(|decision| after.decide(decision.clone()));
    let questions = [question.to_owned()];
    let effects = effects::between(engine, study, &questions, [history.clone(), after]).await?;
    let deciding = engine.db.write(async |transaction| {
        hold_unchanged(transaction, study, &history).await?;
        made.iter().for_each(|decision| store(transaction, permit, decision));
        effects::apply(transaction, study, &effects, false, engine.now()).await
    });
    deciding.await?;
    standing::catch_up(&engine.db, study.id).await
}

/// From the first version that anyone has taken.
pub(super) async fn history(permit: &Permit) -> Result<History> {
    const FIRST: &str =
        "SELECT MIN(study_version_id) FROM attempts WHERE study_id = $1 AND NOT is_preview";
    let Permit { engine, study, .. } = permit;
    // What an edit does is worked out from the doubts that the one before it left.
    standing::catch_up(&engine.db, study.id).await?;
    let first: Option<VersionId> = engine.db.one(sql!(FIRST, study.id)).await?;
    History::since(engine, study, first.unwrap_or(study.version_id)).await
}

pub(super) async fn hold_unchanged(
    transaction: &mut Transaction,
    study: &Study,
    history: &History,
) -> Result<()> {
    const NEWEST: &str = "SELECT MAX(id) FROM study_versions WHERE study_id = $1";
    transaction.lock(&format!("study {}", study.id));
    let newest: Option<VersionId> = transaction.one(sql!(NEWEST, study.id)).await?;
    let decisions: Vec<Decision> = transaction.all(corrections::decisions(study.id)).await?;
    if newest != Some(study.version_id) || decisions != history.decisions {
        return Err(Error::Conflict("Someone changed the study just now. Save again.".into()));
    }
    Ok(())
}

pub(super) fn store(transaction: &mut Transaction, permit: &Permit, decision: &Decision) {
    const STORE: &str = "
        INSERT INTO decisions (study_id, question, version_id, earlier_answers) VALUES ($1, $2, $3, $4)
        ON CONFLICT (study_id, version_id, question) DO UPDATE SET earlier_answers = $4";
    let Decision { question, version_id, earlier_answers } = decision;
    transaction.queue(sql!(STORE, permit.study.id, question, version_id, earlier_answers.word()));
    let fate = match earlier_answers {
        EarlierAnswers::Correct => "was a correction",
        EarlierAnswers::Keep => "made another question",
    };
    transaction.queue(activity::note(permit, format!("Decided that an edit of {question} {fate}")));
}
