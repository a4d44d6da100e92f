//! The key, checker, reference answer and notes that hold today for an item of any version.

mod wordings;

pub use wordings::Wordings;

use std::sync::Arc;

use quiz::{Corrected, Definition, EarlierAnswers, Item, LaterVersion, Ticket};
use serde::Deserialize;

use crate::db::{Statement, sql};
use crate::model::{Study, StudyId, VersionId};
use crate::{Engine, Result, catalogue};

/// An item as it was stored, with how its attempt drew it.
#[derive(Deserialize)]
pub struct AskedItem {
    content: Item,
    form: Option<String>,
    seed: u64,
    pick: Option<Vec<u64>>,
    study_version_id: VersionId,
}

/// It holds for the question's edits up to that version, back to the decision before it.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Decision {
    /// Empty for all the edits that were made before Grasp asked.
    pub question: String,
    pub version_id: VersionId,
    pub earlier_answers: EarlierAnswers,
}

#[derive(Clone)]
pub struct History {
    /// Oldest first, as are the decisions.
    pub versions: Vec<(VersionId, Arc<Definition>)>,
    pub decisions: Vec<Decision>,
}

pub async fn corrected(engine: &Engine, study: &Study, asked: AskedItem) -> Result<Corrected> {
    if asked.study_version_id >= study.version_id {
        return Ok(Corrected { item: asked.content, is_in_doubt: false });
    }
    Ok(History::since(engine, study, asked.study_version_id).await?.corrected(&asked))
}

pub fn decisions(study: StudyId) -> Statement {
    const ALL: &str = "
        SELECT question, version_id, earlier_answers FROM decisions
        WHERE study_id = $1 ORDER BY version_id, question";
    sql!(ALL, study)
}

impl History {
    pub async fn since(engine: &Engine, study: &Study, first: VersionId) -> Result<Self> {
        const IDS: &str = "SELECT id FROM study_versions WHERE study_id = $1 AND id BETWEEN $2 AND $3 ORDER BY id";
        let mut versions = Vec::new();
        for id in engine.db.all(sql!(IDS, study.id, first, study.version_id)).await? {
            versions.push((id, catalogue::definition(engine, id).await?));
        }
        Ok(Self { versions, decisions: engine.db.all(decisions(study.id)).await? })
    }

    /// It replaces any for the same question and version.
    pub fn decide(&mut self, decision: Decision) {
        let place = |decision: &Decision| (decision.version_id, decision.question.clone());
        self.decisions.retain(|other| place(other) != place(&decision));
        self.decisions.push(decision);
        self.decisions.sort_by_key(place);
    }

    pub fn corrected(&self, asked: &AskedItem) -> Corrected {
        let item = asked.content.clone();
        let mut versions = self.versions.iter().skip_while(|(id, _)| *id != asked.study_version_id);
        let Some((_, own)) = versions.next() else { return Corrected { item, is_in_doubt: false } };
        let later = versions.map(|(id, definition)| {
            let covering = self.decisions.iter().filter(|decision| {
                decision.version_id >= *id && ["", &item.question].contains(&&*decision.question)
            });
            let decision =
                covering.min_by_key(|decision| (decision.version_id, decision.question.is_empty()));
            LaterVersion { definition, decision: decision.map(|found| found.earlier_answers) }
        });
        let later: Vec<LaterVersion<'_>> = later.collect();
        let ticket = Ticket::stored(asked.seed, asked.pick.as_deref().unwrap_or_default());
        own.correct(item, asked.form.as_deref().map(|form| (form, ticket)), &later)
    }
}
