//! Every attempt of a study with its final scores and exclusion. All tables start from these, so
//! each number can be traced to rows of the `answers` table.

mod loading;
mod scoring;
mod standings;

pub use loading::{Span, add_judged, load, load_bare, span_after, within};
pub use scoring::apply_rules;

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;

use quiz::analysis::ALL_PEOPLE;
use quiz::{BackgroundKind, Conditions, Score};
use serde::Deserialize;

use crate::Word;
use crate::model::{
    AnswerId, AnswerState, AttemptId, FinalScore, GradeSource, ImportId, ItemId, Pile,
    RespondentId, RespondentKind, RunId, Stage, Study, VersionId, WAVE,
};

pub const POPULATION: &str = "population";
pub const RUN: &str = "run";
pub const IMPORT: &str = "import";
pub const QUESTION: &str = "question";
pub const FORM: &str = "form";
pub const FORM_SET: &str = "form_set";
pub const STUDY_VERSION: &str = "study_version";

#[derive(Deserialize)]
pub struct AttemptRecord {
    pub id: AttemptId,
    /// The same in each of a person's waves.
    pub respondent: RespondentId,
    /// What an imported table called them.
    pub label: Option<String>,
    pub kind: RespondentKind,
    pub population: Option<String>,
    /// The population, or the group that the view puts it under.
    pub shown_as: Option<String>,
    pub study_version: i64,
    pub version_id: VersionId,
    pub form_set: Option<String>,
    pub form: Option<String>,
    #[serde(skip)]
    pub conditions: Arc<Conditions>,
    #[serde(skip)]
    pub background: Arc<BTreeMap<String, String>>,
    pub self_rating: Option<u32>,
    /// Every rating, also one that led to a reroute.
    #[serde(skip)]
    pub self_ratings: Arc<BTreeMap<String, u32>>,
    pub seed: i64,
    pub run_id: Option<RunId>,
    pub import_id: Option<ImportId>,
    /// The attempt whose items this session was given, and whose that is.
    pub replay_of: Option<AttemptId>,
    pub replayed_respondent: Option<RespondentId>,
    pub consent_version: Option<String>,
    pub stage: Stage,
    pub excluded_by: Option<String>,
    pub wave: Option<String>,
    pub used_aid: Option<bool>,
    /// What their import said, if anything.
    pub is_said_to_be_person: Option<bool>,
    #[serde(skip)]
    pub failed_attention: bool,
    /// They exclude nobody.
    #[serde(skip)]
    pub flags: Vec<quiz::ExclusionTest>,
    #[serde(skip)]
    pub exclusion: Option<Exclusion>,
    #[serde(skip)]
    pub answers: Vec<AnswerRecord>,
    /// To the questions that have no level.
    #[serde(skip)]
    pub unscored: Vec<AnswerRecord>,
    /// Where its answers begin among the results' briefs.
    #[serde(skip)]
    pub first_brief: usize,
}

pub enum Exclusion {
    /// The first of the study's rules that applies, by position.
    Rule(usize),
    ByHand(String),
}

pub struct AnswerRecord {
    pub id: AnswerId,
    pub item_id: ItemId,
    pub question: Arc<String>,
    pub level: Arc<String>,
    pub state: AnswerState,
    pub pile: Option<Pile>,
    pub graded: Option<FinalScore>,
    /// It waits for adjudication, or to be graded again.
    pub is_under_review: bool,
    pub tags: Option<Arc<Vec<Vec<String>>>>,
    /// 0 unless a person gave it here.
    pub spent_ms: u32,
    pub pasted: Option<u32>,
    pub away_ms: Option<u32>,
    /// The same for all answers to one problem, in a study whose unit is the question.
    pub problem: Option<i64>,
    /// It counts only if an earlier answer, not yet graded, turns out to be right.
    pub is_pending: bool,
    /// Its question's place in the results' list.
    pub asked: usize,
    /// How many photos and sketches it has.
    pub drawings: u8,
    /// See `add_judged`.
    pub judged: Option<Judgement>,
}

/// What the judge that counts gave an answer, whether or not people have graded it since.
#[derive(Clone, Copy)]
pub struct Judgement {
    pub score: f64,
    /// From 1, in its population's and level's random order.
    pub place: u32,
    /// People have graded it, and all that come before it.
    pub is_sampled: bool,
}

/// Whose answers count, and what a skip is worth.
#[derive(Clone, Copy)]
pub struct Counting {
    pub with_excluded: bool,
    pub without_flagged: bool,
    pub skip_score: Option<Score>,
}

impl Counting {
    pub fn includes(self, attempt: &AttemptRecord) -> bool {
        attempt.population.is_some()
            && (self.with_excluded || attempt.exclusion.is_none())
            && (!self.without_flagged || attempt.flags.is_empty())
    }

    pub fn score(self, answer: &AnswerRecord) -> Option<Score> {
        match answer.state {
            _ if answer.is_pending => None,
            AnswerState::Skipped => self.skip_score,
            _ => answer.graded.map(|graded| graded.score),
        }
    }

    /// The word for where the score comes from.
    pub fn source(self, answer: &AnswerRecord) -> Option<&'static str> {
        self.score(answer).map(|_| answer.graded.map_or("skipped", |graded| graded.source.word()))
    }
}

impl AttemptRecord {
    /// Empty where it has none. Typed answers are in lower case, so that `CS` and `cs` are one value.
    pub fn value_of(&self, study: &Study, factor: &str) -> String {
        let is_typed = || {
            study
                .definition
                .background
                .iter()
                .any(|asked| asked.id == factor && asked.kind == BackgroundKind::Text)
        };
        let answer = || {
            self.background
                .get(factor)
                .map(|answer| if is_typed() { answer.to_lowercase() } else { answer.clone() })
        };
        let value = match factor {
            POPULATION => self.population.clone(),
            FORM => self.form.clone(),
            FORM_SET => self.form_set.clone(),
            STUDY_VERSION => Some(self.study_version.to_string()),
            RUN => self.run_id.map(|id| id.to_string()),
            // A study may have a condition or a background question of this name.
            IMPORT if !study.definition.has_factor(IMPORT) => {
                self.import_id.map(|id| id.to_string())
            }
            WAVE if self.wave.is_some() => self.wave.clone(),
            _ => self.conditions.get(factor).cloned().or_else(answer),
        };
        value.unwrap_or_default()
    }

    /// Two attempts with one likeness have the same `value_of` every factor, and are people or models alike.
    pub fn likeness(&self) -> impl Hash + Eq {
        let shared = (Arc::as_ptr(&self.conditions).addr(), Arc::as_ptr(&self.background).addr());
        let who = (&self.population, self.kind.word(), self.is_said_to_be_person);
        let batch = (self.study_version, self.run_id, self.import_id, &self.wave);
        (shared, who, batch, &self.form, &self.form_set)
    }

    /// False for a session whose run paused before its first call, perhaps over a misspelt model.
    fn has_begun(&self) -> bool {
        self.kind != RespondentKind::Model || self.met().next().is_some()
    }

    /// What an imported table called them, or else their number.
    pub fn name(&self) -> String {
        self.label.clone().unwrap_or_else(|| self.respondent.to_string())
    }

    /// What `n` counts: the answer's problem if the study says so, and else the respondent.
    pub fn unit_of(&self, answer: &AnswerRecord) -> i64 {
        answer.problem.unwrap_or(self.respondent.0)
    }

    pub fn split(&self, study: &Study, by: &[String]) -> Vec<String> {
        by.iter().map(|factor| self.value_of(study, factor)).collect()
    }

    /// The questions that they have seen and left.
    fn met(&self) -> impl Iterator<Item = &AnswerRecord> {
        self.answers
            .iter()
            .chain(&self.unscored)
            .filter(|answer| answer.state != AnswerState::NotReached)
    }

    /// Over all questions, and `None` if it is unknown for any.
    pub fn total(&self, count: fn(&AnswerRecord) -> Option<u32>) -> Option<u64> {
        self.met().next().and(self.met().map(|answer| count(answer).map(u64::from)).sum())
    }

    /// The same, as far as it is known.
    pub fn known_total(&self, count: fn(&AnswerRecord) -> Option<u32>) -> u64 {
        self.answers.iter().chain(&self.unscored).filter_map(count).map(u64::from).sum()
    }

    /// An imported respondent is one if their import said so, or else if people can choose their population, or a group of such.
    pub fn is_person(&self, study: &Study) -> bool {
        let is_chosen = |name: &String| {
            let mut choices =
                study.definition.population_question().into_iter().flat_map(|asked| &asked.choices);
            choices.any(|choice| choice.value == *name)
        };
        let is_of_people = |name: &String| {
            is_chosen(name)
                || study
                    .definition
                    .groups
                    .get(name)
                    .is_some_and(|members| members.iter().all(is_chosen))
        };
        match self.kind {
            RespondentKind::Imported => {
                let is_likely = || self.population.as_ref().is_some_and(is_of_people);
                self.is_said_to_be_person.unwrap_or_else(is_likely) && !self.is_model(study)
            }
            kind => kind == RespondentKind::Person,
        }
    }

    /// An imported respondent is one if their import said so, or the study file lists their population among its models.
    pub fn is_model(&self, study: &Study) -> bool {
        let is_listed =
            |name: &String| study.place_of(name, &study.definition.populations.models).is_some();
        match self.kind {
            RespondentKind::Imported => {
                self.is_said_to_be_person == Some(false)
                    || self.population.as_ref().is_some_and(is_listed)
            }
            kind => kind == RespondentKind::Model,
        }
    }

    /// A model has none, and is set against each.
    pub fn is_in_every_wave(&self, study: &Study) -> bool {
        self.wave.is_none() && self.is_model(study) && !study.definition.has_factor(WAVE)
    }

    /// `name` is a population or a group, as the study file spells it.
    pub fn is_in(&self, study: &Study, name: &str) -> bool {
        let is = |name: &str| self.population.as_ref() == Some(&study.population(name));
        match study.definition.groups.get(name) {
            // A table or an earlier link may have put people straight into the group.
            Some(members) => is(name) || members.iter().any(|member| is(member)),
            None if name == ALL_PEOPLE => self.is_person(study) && self.population.is_some(),
            None => is(name),
        }
    }

    pub fn exclusion_reason<'a>(&'a self, study: &'a Study) -> Option<&'a str> {
        Some(match self.exclusion.as_ref()? {
            Exclusion::Rule(rule) => &study.definition.exclusions[*rule].reason,
            Exclusion::ByHand(reason) => reason,
        })
    }
}

impl AnswerRecord {
    pub fn new(
        id: AnswerId,
        item_id: ItemId,
        question: Arc<String>,
        level: Arc<String>,
        state: AnswerState,
    ) -> Self {
        Self {
            id,
            item_id,
            question,
            level,
            state,
            pile: None,
            graded: None,
            is_under_review: false,
            tags: None,
            spent_ms: 0,
            pasted: None,
            away_ms: None,
            problem: None,
            is_pending: false,
            asked: 0,
            drawings: 0,
            judged: None,
        }
    }

    /// From each person who read it.
    pub fn tags(&self) -> &[Vec<String>] {
        self.tags.as_deref().map_or(&[], Vec::as_slice)
    }

    /// Of the people who read it. `None` if nobody has.
    pub fn share_tagged(&self, tag: &String) -> Option<f64> {
        stats::mean(&Vec::from_iter(self.tags().iter().map(|tags| f64::from(tags.contains(tag)))))
    }

    pub fn is_ungraded(&self) -> bool {
        self.is_pending || self.state.is_gradable() && self.graded.is_none()
    }

    pub fn has_score_under_review(&self) -> bool {
        self.is_under_review && self.graded.is_some() && !self.is_pending
    }

    pub fn is_judged(&self) -> bool {
        !self.is_pending && self.graded.is_some_and(|graded| graded.source == GradeSource::Judge)
    }

    pub fn is_old_rubric(&self) -> bool {
        self.graded.is_some_and(|graded| graded.is_old_rubric)
    }
}
