//! A way of looking at the results. It is kept in addresses, so a link shows the same numbers.

use std::collections::{BTreeMap, BTreeSet};

use quiz::SkipRule;
use quiz::analysis::ALL_PEOPLE;
use rustc_hash::FxHashSet;
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::cohort::distinct;
use crate::model::{RespondentKind, Study, WAVE};
use crate::records::{
    AttemptRecord, Counting, FORM, FORM_SET, IMPORT, POPULATION, QUESTION, RUN, STUDY_VERSION,
};
use crate::{Error, Result, Word, word};

const SKIP_RULES: [(SkipRule, &str); 2] =
    [(SkipRule::LowestScore, "lowest-score"), (SkipRule::LeftOut, "left-out")];

#[derive(Debug, Clone, Copy, Default, PartialEq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = word::unknown::<Self>)]
pub enum Interval {
    #[default]
    MidP,
    Bounded,
    T,
    Bootstrap,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct View {
    /// The factors that split every table.
    pub by: Vec<String>,
    /// Factors with their values. An attempt must have one of the values given for each.
    pub filters: Vec<(String, String)>,
    /// Each is shown in place of its populations.
    pub groups: Vec<String>,
    pub interval: Interval,
    pub with_excluded: bool,
    /// Leaves out people with any flag, whether or not a rule does.
    pub without_flagged: bool,
    /// In place of the study's own rule.
    pub skipped: Option<SkipRule>,
    /// Answers to questions that a table did not name are not compared with those to named ones.
    pub shared_questions: bool,
    pub shows_published: bool,
    /// Figures draw one standard error on each side of a mean, and no interval.
    pub standard_errors: bool,
}

/// What attempts differ in.
#[derive(Debug, Default)]
pub struct Factors {
    /// The population, conditions, question, form, form set, study version, run, import and background answers, with their values.
    pub values: BTreeMap<String, BTreeSet<String>>,
    /// Each group's populations, as far as they have attempts.
    pub groups: BTreeMap<String, BTreeSet<String>>,
}

impl Factors {
    pub(crate) fn of(study: &Study, attempts: &[AttemptRecord]) -> Self {
        let definition = &study.definition;
        let (mut factors, mut seen) = (Self::default(), FxHashSet::default());
        let unlike = Vec::from_iter(attempts.iter().filter(|one| seen.insert(one.likeness())));
        let background = definition.background.iter().map(|question| question.id.as_str());
        let conditions = definition.conditions.keys().map(String::as_str);
        for name in [POPULATION, FORM, FORM_SET, STUDY_VERSION, RUN, IMPORT]
            .into_iter()
            .chain(unlike.iter().any(|attempt| attempt.wave.is_some()).then_some(WAVE))
            .chain(conditions)
            .chain(background)
        {
            let declared = definition
                .conditions
                .get(name)
                .into_iter()
                .flat_map(|values| values.keys().cloned());
            let values = unlike.iter().map(|attempt| attempt.value_of(study, name)).chain(declared);
            factors.values.insert(name.to_owned(), distinct(values));
        }
        let answers = attempts.iter().flat_map(|attempt| &attempt.answers);
        let mut questions = FxHashSet::default();
        for answer in answers {
            questions.insert(&*answer.question);
        }
        factors.values.insert(QUESTION.to_owned(), questions.into_iter().cloned().collect());
        for (name, members) in &definition.groups {
            let members = members.iter().chain([name]).map(|member| study.population(member));
            let present =
                members.filter(|member| factors.values[POPULATION].contains(member)).collect();
            factors.groups.insert(name.clone(), present);
        }
        let people = unlike.iter().filter(|attempt| attempt.is_person(study));
        factors.groups.insert(
            ALL_PEOPLE.into(),
            distinct(people.filter_map(|person| person.population.clone())),
        );
        factors
    }
}

impl View {
    pub(crate) fn counting(&self, study: &Study) -> Counting {
        let is_scored = self.skip_rule(study) == SkipRule::LowestScore;
        Counting {
            with_excluded: self.with_excluded,
            without_flagged: self.without_flagged,
            skip_score: is_scored.then(|| study.definition.score_range().0),
        }
    }

    /// From an address's query. A misspelt parameter is refused, because ignoring it would change the numbers.
    pub fn from_pairs<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let mut view = Self::default();
        for (name, value) in pairs.into_iter().filter(|(_, value)| !value.is_empty()) {
            let unreadable =
                |remedy: &str| Error::Invalid(format!("`{name}={value}` cannot be read. {remedy}"));
            let switch = || value.parse::<bool>().map_err(|_| unreadable("Write true or false."));
            match name {
                "by" => view.by.push(value.into()),
                "where" => {
                    let (factor, value) =
                        value.split_once('=').ok_or_else(|| unreadable("Write NAME=VALUE."))?;
                    view.filters.push((factor.trim().into(), value.trim().into()));
                }
                "group" => view.groups.push(value.into()),
                "interval" => view.interval = value.parse()?,
                "with_excluded" => view.with_excluded = switch()?,
                "without_flagged" => view.without_flagged = switch()?,
                "skipped" => {
                    let rule = SKIP_RULES.iter().find(|(_, word)| *word == value);
                    view.skipped =
                        Some(rule.ok_or_else(|| unreadable("Write lowest-score or left-out."))?.0);
                }
                "shared_questions" => view.shared_questions = switch()?,
                "published" => view.shows_published = switch()?,
                "standard_errors" => view.standard_errors = switch()?,
                _ => {
                    return Err(unreadable(
                        "The parameters are by, where, group, interval, with_excluded, without_flagged, skipped, \
                         shared_questions, published and standard_errors.",
                    ));
                }
            }
        }
        Ok(view)
    }

    /// What `from_pairs` reads, without the defaults.
    pub fn pairs(&self) -> Vec<(&'static str, String)> {
        let mut pairs: Vec<_> = self.by.iter().map(|name| ("by", name.clone())).collect();
        pairs.extend(self.filters.iter().map(|(name, value)| ("where", format!("{name}={value}"))));
        pairs.extend(self.groups.iter().map(|name| ("group", name.clone())));
        pairs.extend(
            (self.interval != Interval::default())
                .then(|| ("interval", self.interval.word().into())),
        );
        pairs.extend(
            SKIP_RULES
                .iter()
                .filter(|(rule, _)| self.skipped == Some(*rule))
                .map(|&(_, word)| ("skipped", word.into())),
        );
        let switches = [
            ("with_excluded", self.with_excluded),
            ("without_flagged", self.without_flagged),
            ("shared_questions", self.shared_questions),
            ("published", self.shows_published),
            ("standard_errors", self.standard_errors),
        ];
        pairs.extend(
            switches.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| (name, "true".into())),
        );
        pairs
    }

    /// What it changes of who and what is counted, as an address would say it. Empty if nothing.
    pub fn filter(&self) -> String {
        let counting =
            ["where", "group", "with_excluded", "without_flagged", "skipped", "shared_questions"];
        let pairs = self.pairs().into_iter().filter(|(name, _)| counting.contains(name));
        Vec::from_iter(pairs.map(|(name, value)| format!("{name}={value}"))).join("&")
    }

    pub fn is_by_question(&self) -> bool {
        self.by.iter().any(|name| name == QUESTION)
    }

    pub fn skip_rule(&self, study: &Study) -> SkipRule {
        self.skipped.unwrap_or(study.definition.skipped)
    }

    pub(crate) fn checked(mut self, study: &Study, factors: &Factors) -> Result<Self> {
        let unknown = |what: String, known: Vec<&String>| {
            let known: Vec<&str> = known
                .into_iter()
                .filter(|name| !name.is_empty())
                .take(30)
                .map(String::as_str)
                .collect();
            Error::Invalid(match known.is_empty() {
                true => format!("This study has no {what}, nor any other yet."),
                false => format!("This study has no {what}. It has: {}.", known.join(", ")),
            })
        };
        let values_of = |name: &String| {
            factors.values.get(name).ok_or_else(|| {
                unknown(
                    format!("condition or answer named {name}"),
                    factors.values.keys().collect(),
                )
            })
        };
        // Published means can stand only beside cells of the same conditions.
        let published = study.definition.published.iter().flat_map(|published| &published.rows);
        let needed =
            published.filter(|_| self.shows_published).flat_map(|row| row.conditions.keys());
        // Before and after are never pooled.
        let has_waves =
            |values: &BTreeSet<String>| values.iter().filter(|name| !name.is_empty()).count() > 1;
        let wave = factors.values.get_key_value(WAVE).filter(|(_, values)| has_waves(values));
        let needed =
            needed.chain(wave.filter(|_| !study.definition.has_factor(WAVE)).map(|(name, _)| name));
        let mut seen = BTreeSet::from([POPULATION.to_owned()]);
        self.by = self
            .by
            .iter()
            .chain(needed)
            .filter(|&name| seen.insert(name.clone()))
            .cloned()
            .collect();
        self.by.iter().try_for_each(|name| values_of(name).map(drop))?;
        for (name, value) in &mut self.filters {
            let values = values_of(name)?;
            let found = values.get(value).or_else(|| values.get(&value.to_lowercase()));
            *value = found
                .ok_or_else(|| unknown(format!("{name} `{value}`"), values.iter().collect()))?
                .clone();
        }
        self.groups.sort();
        self.groups.dedup();
        let mut grouped = BTreeSet::new();
        for name in &self.groups {
            let members = factors.groups.get(name).ok_or_else(|| {
                unknown(format!("group named {name}"), factors.groups.keys().collect())
            })?;
            if let Some(member) = members.iter().find(|&member| !grouped.insert(member)) {
                return Err(Error::Invalid(format!(
                    "{member} is in two of these groups. Choose one of them."
                )));
            }
        }
        Ok(self)
    }

    /// Drops what the filters leave out, and puts populations under their groups.
    pub(crate) fn apply(&self, study: &Study, attempts: &mut Vec<AttemptRecord>) {
        let passes = |attempt: &AttemptRecord, name: &String| {
            // Models have no background, and stay so that the chosen people can be set against them.
            let is_background =
                study.definition.background.iter().any(|question| question.id == *name);
            name == QUESTION
                || is_background && attempt.kind == RespondentKind::Model
                || name == WAVE && attempt.is_in_every_wave(study)
                || self.filters.contains(&(name.clone(), attempt.value_of(study, name)))
        };
        attempts.retain(|attempt| self.filters.iter().all(|(name, _)| passes(attempt, name)));
        let questions = self.filters.iter().filter(|(name, _)| name == QUESTION);
        let questions = distinct(questions.map(|(_, question)| question));
        if !questions.is_empty() {
            attempts.retain_mut(|attempt| {
                attempt.answers.retain(|answer| questions.contains(&*answer.question));
                !attempt.answers.is_empty()
            });
        }
        for attempt in attempts {
            if let Some(group) = self.groups.iter().find(|group| attempt.is_in(study, group)) {
                attempt.shown_as = Some(study.population(group));
            }
        }
    }
}
