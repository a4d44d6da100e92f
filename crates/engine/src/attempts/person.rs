//! A person's attempt, as their token finds it.

use std::collections::BTreeMap;
use std::sync::Arc;

use quiz::{BackgroundQuestion, Conditions, Definition};
use serde::Deserialize;

use super::{Saved, dealing};
use crate::catalogue::{self, with_study};
use crate::db::sql;
use crate::model::{AttemptId, RespondentId, Stage, Study, VersionId};
use crate::recruiting::credit;
use crate::time::Millis;
use crate::{Engine, Error, Result, token};

/// Each try at a write that fails means that another request for the same attempt got through.
pub(super) const MOST_TRIES: usize = 100;

/// A person's attempt. Only its token yields one, so holding it is the authority to change it.
#[derive(Deserialize)]
pub struct Attempt {
    pub(super) id: AttemptId,
    pub(super) study_version_id: VersionId,
    pub(super) seed: u64,
    pub(super) respondent_id: RespondentId,
    /// In a later wave, who they were in their first.
    pub(super) person: Option<RespondentId>,
    pub(super) wave: Option<String>,
    pub(super) form: Option<String>,
    /// The minutes that they were promised.
    pub(super) time_limit: Option<u32>,
    pub(super) extra_minutes: u32,
    pub(super) clock_started_at: Option<Millis>,
    pub used_aid: Option<bool>,
    pub(super) study: Study,
    pub(super) last_active_at: Millis,
    /// How often they have changed anything.
    pub(super) touches: i64,
    pub(super) population: Option<String>,
    /// Their link set it.
    pub(super) has_given_population: bool,
    is_from_prolific: bool,
    earns_code: bool,
    pub(super) has_worked_examples: bool,
    /// Their token is the personal link that they were given.
    pub is_keyed_by_link: bool,
    /// With it the person can come back from any device, and withdraw.
    #[serde(skip)]
    pub token: String,
    /// The code of the shared link that they came by.
    pub shared_link: Option<String>,
    /// The version that the person consented to.
    #[serde(skip)]
    pub definition: Arc<Definition>,
    pub is_preview: bool,
    pub stage: Stage,
    pub position: i64,
    pub question_count: i64,
    pub background: BTreeMap<String, String>,
    pub conditions: Conditions,
    /// Each subject that they have rated, with its step.
    pub self_ratings: BTreeMap<String, u32>,
    feedback: String,
    feedback_page: i64,
    feedback_edit: i64,
}

/// The first to find it after its form was assigned draws its items.
pub async fn find(engine: &Engine, study: &str, token: &str) -> Result<Option<Attempt>> {
    // Until it has statistics, PostgreSQL would read through the study's attempts but for `+ 0`.
    const ATTEMPT: &str = with_study!(
        ", attempts.id, study_version_id, seed, last_active_at, earns_code, is_keyed_by_link,
             shared_link, is_preview, stage, position, background, conditions, self_ratings,
             feedback, feedback_page, feedback_edit, respondent_id, person, wave, form, time_limit,
             extra_minutes, clock_started_at, used_aid,
             touches, population, has_given_population,
             EXISTS (SELECT 1 FROM prolific_visits WHERE attempt_id = attempts.id) AS is_from_prolific,
             EXISTS (SELECT 1 FROM worked_items WHERE attempt_id = attempts.id) AS has_worked_examples,
             (SELECT COUNT(*) FROM answers WHERE attempt_id = attempts.id) AS question_count",
        "JOIN attempts ON attempts.study_id + 0 = studies.id
         JOIN respondents ON respondents.id = respondent_id WHERE name = $1 AND token_hash = $2"
    );
    let Some(found) =
        engine.db.look_up::<Attempt>(sql!(ATTEMPT, study, token::hash(token))).await?
    else {
        return catalogue::find(engine, study).await.map(|_| None);
    };
    let mut attempt = Attempt {
        token: token.to_owned(),
        definition: catalogue::definition(engine, found.study_version_id).await?,
        study: catalogue::complete(engine, found.study).await?,
        ..found
    };
    if let Some(form) = attempt.form.clone().filter(|_| attempt.question_count == 0) {
        Box::pin(dealing::deal(engine, &mut attempt, &form)).await?;
    }
    Ok(Some(attempt))
}

impl Attempt {
    pub fn feedback(&self) -> Saved {
        Saved { text: self.feedback.clone(), page: self.feedback_page, edit: self.feedback_edit }
    }

    pub fn is_simulated(&self) -> bool {
        self.study.is_simulated
    }

    pub fn background_questions(&self) -> impl Iterator<Item = &BackgroundQuestion> {
        let is_asked = |question: &&BackgroundQuestion| {
            !question.sets_population || !self.has_given_population
        };
        self.definition.background.iter().filter(is_asked)
    }

    /// Once they have finished, if the study gives credit.
    pub fn completion_code(&self) -> Option<String> {
        let is_due = self.study.recruiting.gives_completion_codes
            && self.earns_code
            && self.stage == Stage::Finished;
        is_due.then(|| {
            if self.is_preview {
                credit::SAMPLE_CODE.to_owned()
            } else {
                credit::code(&self.study, &self.token)
            }
        })
    }

    /// Where someone from Prolific goes once they have finished.
    pub fn completion_url(&self) -> Option<String> {
        self.study.recruiting.completion_url().filter(|_| self.is_from_prolific)
    }

    pub(super) fn tries(&self) -> Tries<'_> {
        Tries { first: self, newest: None, made: 0 }
    }
}

/// For a write that holds only if the attempt is still as it was read.
pub(super) struct Tries<'a> {
    first: &'a Attempt,
    newest: Option<Box<Attempt>>,
    made: usize,
}

impl Tries<'_> {
    /// After the first, the attempt is read again.
    pub async fn next(&mut self, engine: &Engine) -> Result<&Attempt> {
        self.made += 1;
        match self.made {
            1 => Ok(self.first),
            ..=MOST_TRIES => {
                let found =
                    Box::pin(find(engine, &self.first.study.name, &self.first.token)).await?;
                Ok(self.newest.insert(Box::new(found.ok_or(Error::Withdrawn)?)))
            }
            _ => Err(overtaken()),
        }
    }
}

pub(super) fn overtaken() -> Error {
    Error::Database("too many requests changed this quiz at once".into())
}
