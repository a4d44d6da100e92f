//! Whole studies of the original's size in which nothing truly differs, put through the same code
//! as real results. Any verdict but "unsettled" is then a false one.

use quiz::{Definition, Form, Question, Random, Score};

use crate::corrections::Wordings;
use crate::error::ensure;
use crate::model::{
    AnswerId, AnswerState, AttemptId, FinalScore, GradeSource, ItemId, RespondentId,
    RespondentKind, Stage, Study, VersionId,
};
use crate::records::{self, AnswerRecord, AttemptRecord};
use crate::results::{Results, Verdict, View};
use crate::{Error, Result};

/// Each with its size, and how many in a hundred of those who are given Ford-Fulkerson do not know it.
const PEOPLE: [(&str, usize, u64); 2] = [("undergraduate", 13, 70), ("doctoral", 10, 20)];
const MODELS: [&str; 3] = ["first model", "second model", "third model"];
const SESSIONS: usize = 60;
/// In a hundred: people who leave part-way, and sessions that fail.
const LEAVERS: u64 = 20;
const FAILURES: u64 = 3;

pub struct Scenario {
    pub name: &'static str,
    /// Everyone's mean at every level, as a share of the highest score.
    mean: f64,
    /// People then score all or nothing, and so spread more than models do.
    are_people_stark: bool,
}

pub const SCENARIOS: [Scenario; 4] = [
    Scenario { name: "Mean 1.2", mean: 0.6, are_people_stark: false },
    Scenario { name: "Mean 1.2, people all or nothing", mean: 0.6, are_people_stark: true },
    Scenario { name: "Mean 1.7, people all or nothing", mean: 0.85, are_people_stark: true },
    Scenario { name: "Mean 0.5", mean: 0.25, are_people_stark: false },
];

/// For each hypothesis of `algorithms`, its id and how many of the studies gave it a false verdict.
pub fn false_verdicts(scenario: &Scenario, studies: u64) -> Result<Vec<(String, u64)>> {
    ensure((1..=100_000).contains(&studies), "Simulate from 1 to 100,000 studies.")?;
    let mut definition =
        Definition::parse_accepted(quiz::built_in_study("algorithms").unwrap_or_default())?;
    definition.populations.models = MODELS.map(str::to_owned).into();
    let study = Study::unstored(definition);
    let mut counts =
        Vec::from_iter(study.definition.hypotheses.iter().map(|one| (one.id.clone(), 0)));
    for index in 0..studies {
        let random = Random::new(Random::derive(0, scenario.name, index));
        let attempts =
            Simulation { study: &study, scenario, random, attempts: Vec::new() }.run()?;
        let attempts = records::apply_rules(&study.definition, attempts);
        let results = Results::of(study.clone(), View::default(), attempts, &Wordings::default())?;
        for ((_, count), finding) in counts.iter_mut().zip(results.findings()) {
            // Without tests there would be no false verdict, and nothing would have been measured.
            if !finding.has_directed_tests() {
                return Err(Error::internal(format!("{} was not tested.", finding.id)));
            }
            *count += u64::from(finding.verdict() != Verdict::Unsettled);
        }
    }
    Ok(counts)
}

struct Simulation<'a> {
    study: &'a Study,
    scenario: &'a Scenario,
    random: Random,
    attempts: Vec<AttemptRecord>,
}

impl Simulation<'_> {
    fn run(mut self) -> Result<Vec<AttemptRecord>> {
        let definition = &self.study.definition;
        let forms = definition.forms_matching(&definition.default_forms, &Default::default())?;
        let (euclid, flow): (Vec<&Form>, Vec<&Form>) =
            forms.iter().partition(|form| is_euclid(form));
        for (population, size, rerouted) in PEOPLE {
            for index in 0..size {
                let forms = if index % 2 == 0 || self.happens(rerouted) { &euclid } else { &flow };
                let form = forms[self.random.below(forms.len() as u64) as usize];
                self.add(population, RespondentKind::Person, form)?;
            }
        }
        for model in MODELS {
            for form in forms.iter().cycle().take(SESSIONS) {
                self.add(model, RespondentKind::Model, form)?;
            }
        }
        Ok(self.attempts)
    }

    fn happens(&mut self, percent: u64) -> bool {
        self.random.below(100) < percent
    }

    fn uniform(&mut self) -> f64 {
        self.random.below(1_000_000) as f64 / 1e6
    }

    fn add(&mut self, population: &str, kind: RespondentKind, form: &Form) -> Result<()> {
        let is_person = kind == RespondentKind::Person;
        let ability = if is_person { 2.0 * self.uniform() - 1.0 } else { 0.0 };
        let stops = self.happens(if is_person { LEAVERS } else { FAILURES });
        let reached = if stops { 1 + self.random.below(4) as usize } else { form.questions.len() };
        let mut answers = Vec::new();
        for (position, slot) in form.questions.iter().enumerate() {
            let question = self.study.definition.question(&slot.question_ids()[0])?;
            let ease = 0.4 * if is_euclid(form) { 1.0 } else { -1.0 }
                + 0.3 * ease_of(question)
                + 0.3 * ability;
            let score = self.score(question, ease, is_person && self.scenario.are_people_stark);
            answers.push(answer(question, score.filter(|_| position < reached)));
        }
        let (id, population) = (self.attempts.len() as i64, Some(population.to_owned()));
        self.attempts.push(AttemptRecord {
            unscored: Vec::new(),
            first_brief: 0,
            id: AttemptId(id),
            respondent: RespondentId(id),
            label: None,
            kind,
            shown_as: population.clone(),
            population,
            study_version: 1,
            version_id: VersionId(1),
            form_set: Some(form.set.clone()),
            form: Some(form.id.clone()),
            conditions: form.conditions.clone().into(),
            background: Default::default(),
            self_rating: None,
            self_ratings: Default::default(),
            seed: id,
            run_id: None,
            import_id: None,
            replay_of: None,
            replayed_respondent: None,
            consent_version: None,
            stage: if stops { Stage::Questions } else { Stage::Finished },
            excluded_by: None,
            wave: None,
            used_aid: None,
            is_said_to_be_person: None,
            failed_attention: false,
            flags: Vec::new(),
            exclusion: None,
            answers,
        });
        Ok(())
    }

    /// `ease` is from −1 to 1. Explanations are scored in thirds.
    fn score(&mut self, question: &Question, ease: f64, is_stark: bool) -> Option<Score> {
        let mean = self.scenario.mean;
        let chance = mean + ease * mean.min(1.0 - mean);
        let parts = match &*question.level {
            _ if is_stark => 1,
            "4b" => 3,
            _ => 2,
        };
        Score::fraction(2 * (0..parts).filter(|_| self.uniform() < chance).count() as i64, parts)
    }
}

/// The easier algorithm.
fn is_euclid(form: &Form) -> bool {
    form.conditions.values().any(|algorithm| algorithm == "euclid")
}

/// Each algorithm's forms have two questions at each level of track b: an easy and a hard one.
fn ease_of(question: &Question) -> f64 {
    match (question.level.ends_with('b'), question.id.ends_with('1')) {
        (false, _) => 0.0,
        (true, true) => 1.0,
        (true, false) => -1.0,
    }
}

/// With no score, it was not reached.
fn answer(question: &Question, score: Option<Score>) -> AnswerRecord {
    let state = if score.is_some() { AnswerState::Answered } else { AnswerState::NotReached };
    let (id, level) = (question.id.clone().into(), question.level.clone().into());
    let graded = |score| FinalScore { score, source: GradeSource::Person, is_old_rubric: false };
    AnswerRecord {
        graded: score.map(graded),
        ..AnswerRecord::new(AnswerId(0), ItemId(0), id, level, state)
    }
}
