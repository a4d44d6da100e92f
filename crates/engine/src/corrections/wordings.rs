//! A reworded question is another question, unless the researcher called the edit a correction.

use std::collections::{BTreeSet, HashMap};

use quiz::{Definition, EarlierAnswers};

use super::{Decision, History};
use crate::model::VersionId;

/// An edit that changed how a question is put.
pub struct Rewording<'a> {
    pub version_id: VersionId,
    pub decision: Option<&'a Decision>,
    definition: &'a Definition,
}

/// For each reworded question: the versions at which its wording changes, each with that wording's number.
#[derive(Default)]
pub struct Wordings(HashMap<String, Vec<(VersionId, usize)>>);

impl History {
    /// Oldest first.
    pub fn rewordings(&self, question: &str) -> Vec<Rewording<'_>> {
        let asking = Vec::from_iter(
            self.versions.iter().filter(|(_, version)| version.question(question).is_ok()),
        );
        let edits = asking.windows(2).filter(|pair| !pair[0].1.words_alike(&pair[1].1, question));
        let mut rewordings = Vec::from_iter(edits.map(|pair| Rewording {
            version_id: pair[1].0,
            decision: None,
            definition: &pair[1].1,
        }));
        // A decision may be made some versions after the edit that it is about.
        for decision in self.decisions.iter().filter(|decision| decision.question == question) {
            if let Some(latest) =
                rewordings.iter_mut().rfind(|edit| edit.version_id <= decision.version_id)
            {
                latest.decision = Some(decision);
            }
        }
        rewordings
    }
}

impl Wordings {
    pub fn of(history: &History) -> Self {
        let questions = history.versions.iter().flat_map(|(_, version)| &version.questions);
        let ids = BTreeSet::from_iter(questions.map(|question| &question.id));
        let all = ids.into_iter().map(|id| (id.clone(), numbered(history, id)));
        Self(all.filter(|(_, changes)| changes.len() > 1).collect())
    }

    /// Equal numbers are one wording, and a later wording has a higher one.
    pub fn of_question(&self, question: &str, version: VersionId) -> usize {
        let changes = self.0.get(question).map_or(&[][..], Vec::as_slice);
        changes.iter().rfind(|(since, _)| *since <= version).map_or(0, |(_, number)| *number)
    }
}

fn numbered(history: &History, question: &str) -> Vec<(VersionId, usize)> {
    let first = history.versions.iter().find(|(_, version)| version.question(question).is_ok());
    let mut known = Vec::from_iter(first.map(|(id, definition)| (*id, &**definition, 0)));
    for Rewording { version_id, decision, definition } in history.rewordings(question) {
        // An edit may bring an earlier wording back.
        let same = known.iter().find(|(_, earlier, _)| earlier.words_alike(definition, question));
        let own = same.map_or(known.len(), |(.., number)| *number);
        let previous = known.last().map_or(0, |(.., number)| *number);
        known.push((version_id, definition, own));
        if decision.is_some_and(|said| said.earlier_answers == EarlierAnswers::Correct) {
            let joined = known.iter_mut().filter(|(.., number)| [own, previous].contains(number));
            joined.for_each(|(.., number)| *number = own.min(previous));
        }
    }
    known.into_iter().map(|(version_id, _, number)| (version_id, number)).collect()
}
