use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::analysis::{Groups, Hypothesis, Populations, Published};
use crate::charts::ChartPlan;
use crate::{
    Axis, Conditions, DataSet, Error, Form, Image, Result, Rubric, Score, ensure, listed, locate,
    template, validate,
};

pub const STUDY_FILE_LIMIT: usize = 5 * 1024 * 1024;

/// A study file, parsed and checked. `docs/study-files.md` describes each field.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub name: String,
    pub title: String,
    #[serde(default)]
    pub summary: String,
    pub consent: String,
    /// The form set that people take, and models unless told otherwise.
    pub default_forms: String,
    /// The set that models take in its place.
    model_forms: Option<String>,
    #[serde(default)]
    pub unit: Unit,
    pub system_prompt: Option<String>,
    #[serde(default)]
    pub skipped: SkipRule,
    /// Condition, then value, then the words that respondents read for it.
    #[serde(default)]
    pub conditions: BTreeMap<String, BTreeMap<String, String>>,
    #[serde(default)]
    pub background: Vec<BackgroundQuestion>,
    pub self_rating: Option<SelfRating>,
    pub feedback: Option<String>,
    /// People's pasted characters and time away from the page are counted.
    #[serde(default)]
    pub signals: bool,
    /// The last page asks whether they used any aid.
    #[serde(default)]
    pub asks_about_aid: bool,
    #[serde(default)]
    pub exclusions: Vec<crate::ExclusionRule>,
    /// The share of the answers that checkers settle which people grade all the same.
    #[serde(default = "one_tenth")]
    pub audit_share: Score,
    pub levels: Vec<Level>,
    pub rubrics: BTreeMap<String, Rubric>,
    #[serde(default)]
    pub tags: Vec<Tag>,
    #[serde(default)]
    pub programs: BTreeMap<String, String>,
    /// Templates that several questions share.
    #[serde(default)]
    pub texts: BTreeMap<String, String>,
    #[serde(default)]
    pub data: BTreeMap<String, DataSet>,
    pub questions: Vec<Question>,
    pub forms: Vec<Form>,
    /// A run gives the same items to one session in each condition, and results pair those sessions.
    #[serde(default)]
    pub paired_conditions: bool,
    /// Populations that are also analysed together, by the group's name.
    #[serde(default)]
    pub groups: Groups,
    #[serde(default)]
    pub populations: Populations,
    #[serde(default)]
    pub hypotheses: Vec<Hypothesis>,
    pub published: Option<Published>,
    #[serde(default)]
    pub charts: Vec<ChartPlan>,
    /// What each question's script has made. Grasp writes it.
    #[serde(default)]
    pub(crate) generated: BTreeMap<String, crate::script::Made>,
}

/// What is averaged first, and what `n` counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    #[default]
    Respondent,
    Question,
}

impl Unit {
    pub fn word(self) -> &'static str {
        match self {
            Self::Respondent => "respondent",
            Self::Question => "question",
        }
    }
}

fn yes() -> bool {
    true
}

fn one_tenth() -> Score {
    Score::fraction(1, 10).unwrap_or_default()
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SkipRule {
    #[default]
    LowestScore,
    LeftOut,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BackgroundQuestion {
    pub id: String,
    pub prompt: String,
    pub kind: BackgroundKind,
    #[serde(default)]
    pub choices: Vec<Choice>,
    /// The chosen value names the respondent's population, so an answer is required.
    #[serde(default)]
    pub sets_population: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BackgroundKind {
    Choice,
    Text,
    Count,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

/// People are assigned a value of `condition`, rate their knowledge of it, and only then get a form.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SelfRating {
    pub condition: String,
    pub prompt: String,
    pub steps: Vec<String>,
    #[serde(default)]
    pub reroutes: Vec<Reroute>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reroute {
    pub from: String,
    pub to: String,
    pub at_most: u32,
}

impl SelfRating {
    /// Where someone goes who rated `value` at `step`, counted from 1.
    pub fn reroute(&self, value: &str, step: u32) -> Option<&str> {
        self.reroutes
            .iter()
            .find(|reroute| reroute.from == value && step <= reroute.at_most)
            .map(|reroute| reroute.to.as_str())
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Level {
    pub id: String,
    pub name: String,
    #[serde(default)]
    pub description: String,
}

impl Level {
    /// The level that pools every other.
    pub const ALL: &str = "all";

    /// Sorts levels by number, each pool before its tracks, and `all` last.
    pub fn order(id: &str) -> (bool, u64, &str) {
        (id == Self::ALL, Self::number(id).unwrap_or(u64::MAX), id)
    }

    pub fn number(id: &str) -> Option<u64> {
        Self::step(id).parse().ok()
    }

    /// What counts as one level where levels weigh the same: `4` for `4a`, and `3` for `3`.
    pub fn step(id: &str) -> &str {
        Self::pool_of(id).unwrap_or(id)
    }

    /// Whether `pool` is this level, or one that pools it.
    pub fn is_in(id: &str, pool: &str) -> bool {
        id == pool || pool == Self::ALL || Self::pool_of(id) == Some(pool)
    }

    /// Tracks such as `4a` and `4b` are also reported together, as `4`.
    pub fn pool_of(id: &str) -> Option<&str> {
        id.strip_suffix(|track: char| track.is_ascii_lowercase())
            .filter(|number| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()))
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tag {
    pub id: String,
    pub description: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub id: String,
    /// False for a rating or a free text, which has no level and no rubric.
    #[serde(default = "yes")]
    pub scored: bool,
    #[serde(default)]
    pub level: String,
    #[serde(default)]
    pub rubric: String,
    /// A person may add photos or sketches to their answer.
    #[serde(default)]
    pub drawings: bool,
    #[serde(default)]
    pub input: Input,
    /// The kind of value that it asks for apart from the working.
    pub result: Option<crate::ResultKind>,
    /// How to give it, in place of the usual words for its kind.
    pub result_form: Option<String>,
    /// The options of a result of the kind `choice` or `choices`, as templates.
    #[serde(default)]
    pub choices: Vec<String>,
    /// Each respondent gets the options in an order of their own, unless this is false or it is not scored.
    pub shuffle: Option<bool>,
    /// Python that defines `generate`, `check` or both.
    #[serde(default)]
    pub script: String,
    /// A graph, a tree or an array that is the same for everyone.
    pub figure: Option<Value>,
    pub prompt: String,
    #[serde(default)]
    pub reference: String,
    #[serde(default)]
    pub notes: String,
    pub key: Option<Value>,
    /// Lines such as `a = between(1, 9)`, whose values the texts can name.
    #[serde(default)]
    pub parameters: String,
    pub image: Option<Image>,
    /// It still has a template's placeholder text.
    #[serde(default)]
    pub draft: bool,
    /// The data set whose rows its generator takes.
    pub data: Option<String>,
    /// How many generated problems, or first rows of `data`, make up its fixed set.
    pub fixed: Option<u32>,
    /// An earlier question, whose seed it shares and which must have been right for it to count.
    pub requires: Option<String>,
    pub generator: Option<String>,
    #[serde(default)]
    pub with: Map<String, Value>,
    pub checker: Option<String>,
    #[serde(default)]
    pub params: Map<String, Value>,
}

/// The kind of box that a person answers in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    #[default]
    Text,
    Code,
}

/// Editors on Windows add both, and neither may change a prompt.
pub(crate) fn plain(source: &str) -> String {
    source.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

impl Definition {
    pub fn parse(source: &str) -> Result<Self> {
        let study = Self::parse_accepted(source)?;
        validate::check(&study).map_err(|error| error.with_line_in(&plain(source)))?;
        Ok(study)
    }

    /// For a study that `parse` once accepted, which must still open when the checks get stricter.
    pub fn parse_accepted(source: &str) -> Result<Self> {
        ensure(source.len() <= STUDY_FILE_LIMIT, || "a study file may be at most 5 MB".into())?;
        let source = plain(source);
        let mut study: Self = toml::from_str(&source).map_err(|error| {
            locate::unreadable(&source, error.span().map(|span| span.start), error.message())
        })?;
        study.spread_forms().map_err(|error| error.with_line_in(&source))?;
        study.imply_checkers();
        Ok(study)
    }

    pub fn question(&self, id: &str) -> Result<&Question> {
        self.questions.iter().find(|question| question.id == id).ok_or_else(|| {
            Error::new(format!(
                "there is no question `{id}`; add it, or use one of: {}",
                listed(self.questions.iter().map(|question| &question.id))
            ))
        })
    }

    /// The form set that models take unless told otherwise.
    pub fn model_forms(&self) -> &str {
        self.model_forms.as_ref().unwrap_or(&self.default_forms)
    }

    /// A study that was made from a table holds answers, but has no questions to put to anyone.
    pub fn asks_nothing(&self) -> bool {
        self.questions.is_empty() && self.forms.is_empty()
    }

    pub fn level(&self, id: &str) -> Option<&Level> {
        self.levels.iter().find(|level| level.id == id)
    }

    /// Such as `4a · Exemplification`.
    pub fn level_name(&self, id: &str) -> String {
        match self.level(id) {
            Some(level) if !level.name.is_empty() => format!("{id} · {}", level.name),
            None if id == Level::ALL => "All levels".to_owned(),
            None if self.levels.iter().any(|level| Level::pool_of(&level.id) == Some(id)) => {
                format!("{id} · Tracks pooled")
            }
            _ => id.to_owned(),
        }
    }

    /// The lowest and highest score, which all of a study's rubrics share.
    pub fn score_range(&self) -> (Score, Score) {
        self.rubrics.values().next().map(Rubric::range).unwrap_or_default()
    }

    /// The axes of all its rubrics.
    pub fn axes(&self) -> impl Iterator<Item = &Axis> {
        self.rubrics.values().flat_map(|rubric| match rubric {
            Rubric::Axes(axes) => axes.as_slice(),
            Rubric::Scale(_) => &[],
        })
    }

    pub fn population_question(&self) -> Option<&BackgroundQuestion> {
        self.background.iter().find(|question| question.sets_population)
    }

    pub fn condition_label<'a>(&'a self, condition: &str, value: &'a str) -> &'a str {
        self.conditions
            .get(condition)
            .and_then(|labels| labels.get(value))
            .map_or(value, |label| label)
    }

    pub fn system_prompt_for(&self, conditions: &Conditions) -> Result<Option<String>> {
        let values = self.labels(conditions);
        self.system_prompt.as_deref().map(|prompt| template::render(prompt, &values)).transpose()
    }

    pub fn self_rating_prompt(&self, rating: &SelfRating, value: &str) -> Result<String> {
        let conditions = Conditions::from([(rating.condition.clone(), value.to_owned())]);
        template::render(&rating.prompt, &self.labels(&conditions))
    }

    fn labels(&self, conditions: &Conditions) -> Map<String, Value> {
        conditions
            .iter()
            .map(|(name, value)| (name.clone(), self.condition_label(name, value).into()))
            .collect()
    }
}

impl Question {
    /// Whether its checker reads a value, on which several samples could vote.
    pub fn can_be_voted_on(&self) -> bool {
        let is_keyed = |checker| {
            crate::checkers::KEYED.contains(&checker) || ["key", "script"].contains(&checker)
        };
        self.checker.as_deref().is_some_and(is_keyed)
    }

    /// It asks the rows of a data set as they are, whatever their answers.
    pub fn has_plain_rows(&self) -> bool {
        self.data.is_some() && self.generator.is_none()
    }
}

impl Definition {
    /// Where a question is asked only after a right answer, that answer is no fair baseline for it.
    pub fn has_follow_ups(&self) -> bool {
        self.questions.iter().any(|question| question.requires.is_some())
    }

    /// Whether a run could send any figure as a picture.
    pub fn has_pictures(&self) -> bool {
        self.examples().is_ok_and(|items| items.iter().any(|item| item.picture().is_some()))
    }

    /// Whether a run could ask every problem of some question a given number of times.
    pub fn can_be_repeated(&self) -> bool {
        self.questions.iter().any(|question| self.fixed_size(question).is_some())
    }
}
