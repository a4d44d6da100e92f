//! Every attempt of a study with its final scores and exclusion. All tables start from these, so
//! each number can be traced to rows of the `answers` table.

use std::collections::{BTreeMap, HashMap};

use quiz::analysis::ALL_PEOPLE;
use quiz::{BackgroundKind, Conditions, Random, Score, SkipRule, Unit};

use super::View;
use super::view::{FORM_SET, POPULATION, STUDY_VERSION};
use crate::Result;
use crate::attempts::{AnswerState, RespondentKind, Stage};
use crate::db::{Row, Transaction, sql};
use crate::grading::{FinalScore, Grade, Ledger, Source, counting, final_score};
use crate::studies::Study;

/// The ids of the first and the last attempt.
pub type Span = (i64, i64);
pub const ALL: Span = (0, i64::MAX);

pub struct AttemptRecord {
    pub id: i64,
    pub respondent: i64,
    /// What an imported table called them.
    pub label: Option<String>,
    pub kind: RespondentKind,
    pub population: Option<String>,
    /// The population, or the group that the view puts it under.
    pub shown_as: Option<String>,
    pub study_version: i64,
    pub form_set: Option<String>,
    pub form: Option<String>,
    pub conditions: Conditions,
    pub background: BTreeMap<String, String>,
    pub self_rating: Option<u32>,
    /// Every rating, also one that led to a reroute.
    pub self_ratings: BTreeMap<String, u32>,
    pub seed: i64,
    pub run_id: Option<i64>,
    /// The attempt whose items this session was given, and whose that is.
    pub replay_of: Option<i64>,
    pub replayed_respondent: Option<i64>,
    pub consent_version: Option<String>,
    pub stage: Stage,
    pub exclusion: Option<Exclusion>,
    pub answers: Vec<AnswerRecord>,
}

pub enum Exclusion {
    /// The first of the study's rules that applies, by position.
    Rule(usize),
    ByHand(String),
}

pub struct AnswerRecord {
    pub id: i64,
    pub item_id: i64,
    /// The same for all answers to one problem, in a study whose unit is the question.
    pub problem: Option<i64>,
    /// It counts only if an earlier answer, not yet graded, turns out to be right.
    pub is_pending: bool,
    pub question: String,
    pub level: String,
    pub state: AnswerState,
    pub pile: Option<String>,
    pub graded: Option<FinalScore>,
    /// The tags from each person who read it.
    pub tags: Vec<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asked<'a> {
    Question(&'a str),
    Problem(i64),
}

/// Whose answers count, and what a skip is worth.
#[derive(Clone, Copy)]
pub struct Counting {
    pub with_excluded: bool,
    pub skip_score: Option<Score>,
}

impl Counting {
    pub fn of(study: &Study, view: &View) -> Self {
        let is_scored = view.skip_rule(study) == SkipRule::LowestScore;
        Self {
            with_excluded: view.with_excluded,
            skip_score: is_scored.then(|| study.definition.score_range().0),
        }
    }

    pub fn includes(self, attempt: &AttemptRecord) -> bool {
        attempt.population.is_some() && (self.with_excluded || attempt.exclusion.is_none())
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
            FORM_SET => self.form_set.clone(),
            STUDY_VERSION => Some(self.study_version.to_string()),
            _ => self.conditions.get(factor).cloned().or_else(answer),
        };
        value.unwrap_or_default()
    }

    pub fn split(&self, study: &Study, by: &[String]) -> Vec<String> {
        by.iter().map(|factor| self.value_of(study, factor)).collect()
    }

    /// `name` is a population or a group, as the study file spells it.
    pub fn is_in(&self, study: &Study, name: &str) -> bool {
        let is = |name: &str| self.population.as_ref() == Some(&study.population(name));
        match study.definition.groups.get(name) {
            Some(members) => members.iter().any(|member| is(member)),
            None if name == ALL_PEOPLE => {
                self.kind == RespondentKind::Person && self.population.is_some()
            }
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
    /// What two answers must share to be to the same question.
    pub fn asked(&self) -> Asked<'_> {
        self.problem.map_or(Asked::Question(&self.question), Asked::Problem)
    }

    pub fn is_ungraded(&self) -> bool {
        self.is_pending || self.state.is_gradable() && self.graded.is_none()
    }

    pub fn is_judged(&self) -> bool {
        self.graded.is_some_and(|graded| graded.source == Source::Judge)
    }

    pub fn is_old_rubric(&self) -> bool {
        self.graded.is_some_and(|graded| graded.is_old_rubric)
    }
}

pub async fn load(
    snapshot: &mut Transaction,
    study: &Study,
) -> Result<(Vec<AttemptRecord>, Ledger)> {
    let ledger = Ledger::of_study(snapshot, study.id).await?;
    Ok((within(snapshot, study, ALL, &ledger).await?, ledger))
}

/// The span of up to `size` attempts that follow `after`, for going through a study in parts.
pub async fn span_after(
    snapshot: &mut Transaction,
    study: &Study,
    after: i64,
    size: i64,
) -> Result<Option<Span>> {
    let row = sql("SELECT MIN(id) AS first_id, MAX(id) AS last_id
                   FROM (SELECT id FROM attempts WHERE study_id = $1 AND id > $2 ORDER BY id LIMIT $3) AS part")
    .bind(study.id)
    .bind(after)
    .bind(size)
    .one(snapshot)
    .await?;
    Ok(row.get::<Option<i64>>("first_id")?.zip(row.get("last_id")?))
}

pub async fn within(
    snapshot: &mut Transaction,
    study: &Study,
    span: Span,
    ledger: &Ledger,
) -> Result<Vec<AttemptRecord>> {
    let mut answers = answers_by_attempt(snapshot, study, span, ledger).await?;
    let rows = sql("SELECT attempts.id, respondent_id, label, kind, population, background, number, form_set, form, conditions,
                           self_rating, self_ratings, seed, run_id, replay_of, consent_version, stage, exclusion_reason,
             (SELECT respondent_id FROM attempts AS person WHERE person.id = attempts.replay_of) AS replayed_respondent
                    FROM attempts JOIN respondents ON respondents.id = respondent_id
                    JOIN study_versions ON study_versions.id = study_version_id
                    WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND NOT is_preview ORDER BY attempts.id")
    .bind(study.id)
    .bind(span.0)
    .bind(span.1)
    .all(snapshot)
    .await?;
    let mut attempts = Vec::with_capacity(rows.len());
    for row in rows {
        let mut attempt = attempt(&row, answers.remove(&row.get("id")?).unwrap_or_default())?;
        count_follow_ups(study, &mut attempt.answers);
        let count = |state| attempt.answers.iter().filter(|answer| answer.state == state).count();
        if attempt.kind != RespondentKind::Model {
            let (answered, asked) = (
                count(AnswerState::Answered),
                attempt.answers.len() - count(AnswerState::NotAsked),
            );
            let rules = &study.definition.exclusions;
            let rule = rules
                .iter()
                .position(|rule| rule.when.excludes(attempt.self_rating, answered, asked));
            attempt.exclusion = rule.map(Exclusion::Rule).or(attempt.exclusion);
        } else if count(AnswerState::NotReached) == attempt.answers.len() {
            // The run paused before this session's first call, perhaps over a misspelt model.
            continue;
        }
        attempts.push(attempt);
    }
    Ok(attempts)
}

/// A question that requires an earlier one counts as not asked, unless that one got full marks.
fn count_follow_ups(study: &Study, answers: &mut [AnswerRecord]) {
    let definition = &study.definition;
    let follow_ups = || {
        definition
            .questions
            .iter()
            .filter_map(|question| Some((&question.id, question.requires.as_ref()?)))
    };
    for index in 0..answers.len() {
        let (before, [answer, ..]) = answers.split_at_mut(index) else { continue };
        let Some((_, required)) = follow_ups().find(|(id, _)| **id == answer.question) else {
            continue;
        };
        let Some(earlier) = before.iter().rfind(|earlier| earlier.question == *required) else {
            continue;
        };
        if earlier.is_ungraded() {
            answer.is_pending = answer.state.is_gradable() || answer.state == AnswerState::Skipped;
        } else if answer.state != AnswerState::NotReached
            && earlier.graded.is_none_or(|graded| graded.score < definition.score_range().1)
        {
            (answer.state, answer.graded) = (AnswerState::NotAsked, None);
        }
    }
}

fn attempt(row: &Row, answers: Vec<AnswerRecord>) -> Result<AttemptRecord> {
    Ok(AttemptRecord {
        id: row.get("id")?,
        respondent: row.get("respondent_id")?,
        label: row.get("label")?,
        kind: row.word("kind")?,
        population: row.get("population")?,
        shown_as: row.get("population")?,
        study_version: row.get("number")?,
        form_set: row.get("form_set")?,
        form: row.get("form")?,
        conditions: row.json("conditions")?,
        background: row.json("background")?,
        self_rating: row.get::<Option<i64>>("self_rating")?.map(|step| step as u32),
        self_ratings: row.json("self_ratings")?,
        seed: row.get("seed")?,
        run_id: row.get("run_id")?,
        replay_of: row.get("replay_of")?,
        replayed_respondent: row.get("replayed_respondent")?,
        consent_version: row.get("consent_version")?,
        stage: row.word("stage")?,
        exclusion: row.get::<Option<String>>("exclusion_reason")?.map(Exclusion::ByHand),
        answers,
    })
}

async fn answers_by_attempt(
    snapshot: &mut Transaction,
    study: &Study,
    span: Span,
    ledger: &Ledger,
) -> Result<HashMap<i64, Vec<AnswerRecord>>> {
    let mut answers = HashMap::<i64, Vec<AnswerRecord>>::new();
    let rows = sql("SELECT answers.id, attempt_id, item_id, question, level, state, pile,
                           CASE WHEN $4 THEN (SELECT pairing_key FROM items WHERE items.id = item_id) END AS problem
                    FROM attempts CROSS JOIN answers
                    WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND attempt_id = attempts.id
                    ORDER BY attempts.id, answers.position")
    .bind(study.id)
    .bind(span.0)
    .bind(span.1).bind(study.definition.unit == Unit::Question).all(snapshot).await?;
    for row in rows {
        let (id, pile) = (row.get("id")?, row.get::<Option<String>>("pile")?);
        let grades = ledger.of_answer(id, pile.as_deref());
        answers.entry(row.get("attempt_id")?).or_default().push(AnswerRecord {
            id,
            item_id: row.get("item_id")?,
            problem: row
                .get::<Option<String>>("problem")?
                .map(|key| Random::derive(0, &key, 0) as i64),
            is_pending: false,
            question: row.get("question")?,
            level: row.get("level")?,
            state: row.word("state")?,
            graded: final_score(&grades, study.counts_judge),
            tags: tags(&counting(&grades)),
            pile,
        });
    }
    Ok(answers)
}

/// An adjudicator is asked only about the score, so their tags count only if nobody else read it.
fn tags(grades: &[&Grade]) -> Vec<Vec<String>> {
    let from = |source| {
        grades
            .iter()
            .filter(|grade| grade.source == source)
            .map(|grade| grade.tags.clone())
            .collect::<Vec<_>>()
    };
    Some(from(Source::Person))
        .filter(|tags| !tags.is_empty())
        .unwrap_or_else(|| from(Source::Adjudication))
}
