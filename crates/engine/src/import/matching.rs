//! Which of a study's items a table's questions are. A checker and a reference answer hold only for
//! the very item that was asked, so in doubt the table's own wording is kept, without them.

use std::collections::{BTreeSet, HashMap};

use quiz::{Conditions, Definition, Input, Item, Question, Slot};

use super::cells::{Parsed, words};
use super::definition::RUBRIC;
use super::survey_tools::Heading;
use crate::{Result, token};

/// The share of their words that a heading and a prompt must have in common.
const ALIKE: f64 = 0.75;
pub const UNKNOWN_WORDING: &str = "(The imported table does not say how this was asked.)";

pub struct Questions<'a> {
    /// Missing for a new study.
    pub study: Option<&'a Definition>,
    known: Vec<Known<'a>>,
    items: Vec<Item>,
    positions: HashMap<[String; 3], usize>,
    /// Questions whose item could not be told, and which so lose their checker or reference answer.
    unsure: BTreeSet<&'a str>,
}

struct Known<'a> {
    question: &'a Question,
    /// Each way in which the study asks it. If it `varies`, the last is just one example.
    items: Vec<Item>,
    varies: bool,
}

impl<'a> Questions<'a> {
    pub fn of(study: Option<&'a Definition>) -> Result<Self> {
        let mut known = Vec::new();
        for (study, question) in study
            .into_iter()
            .flat_map(|study| study.questions.iter().map(move |question| (study, question)))
            .filter(|(_, question)| question.scored)
        {
            let (mut items, mut seen) = (study.fixed_items(&question.id)?, BTreeSet::new());
            items.retain(|item| seen.insert(item.text()));
            known.push(Known { question, items, varies: study.varies(question) });
        }
        Ok(Self {
            study,
            known,
            items: Vec::new(),
            positions: HashMap::new(),
            unsure: BTreeSet::new(),
        })
    }

    /// A study with no questions of its own takes any column as one.
    pub fn takes_any(&self) -> bool {
        self.known.is_empty()
    }

    /// An id that is only a number could as well be an answer.
    pub fn has_id(&self, name: &str) -> bool {
        name.contains(char::is_alphabetic) && self.find(name).is_some()
    }

    fn find(&self, id: &str) -> Option<&Known<'a>> {
        let exact = self.known.iter().find(|known| known.question.id == id);
        exact.or_else(|| self.known.iter().find(|known| known.question.id.eq_ignore_ascii_case(id)))
    }

    /// By its wording, if one question is clearly the most alike; else by its id. With how alike they are, up to 1.
    pub fn matching(&self, heading: &Heading) -> Option<(&'a str, f64)> {
        let own = BTreeSet::from_iter(words(&heading.text));
        let likeness = |item: &Item| {
            let other = BTreeSet::from_iter(words(&item.prompt));
            2.0 * own.intersection(&other).count() as f64 / (own.len() + other.len()).max(1) as f64
        };
        let mut ranked: Vec<(f64, &Known<'a>)> = self
            .known
            .iter()
            .map(|known| (known.items.iter().map(likeness).fold(0.0, f64::max), known))
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let by_wording = match ranked[..] {
            [(best, _), (next, _), ..] if best == next => None,
            [(best, known), ..] if best >= ALIKE => Some((known, best)),
            _ => None,
        };
        let by_id = || {
            heading.names().find_map(|name| {
                self.find(name.split_once([':', '.']).map_or(name, |(id, _)| id).trim())
            })
        };
        by_wording
            .or_else(|| Some((by_id()?, ALIKE)))
            .map(|(known, likeness)| (known.question.id.as_str(), likeness))
    }

    /// The position of the item. `level` or `id` may be empty, and so may the `wording`.
    pub fn item(&mut self, level: &str, id: &str, wording: &str) -> Parsed<usize> {
        let key = [level, id, wording].map(str::to_owned);
        if let Some(&position) = self.positions.get(&key) {
            return Ok(position);
        }
        let item = match self.find(id) {
            Some(known) if !level.is_empty() && level != known.question.level => {
                return Err(format!(
                    "the study has question {id} at level {}, not {level}.",
                    known.question.level
                ));
            }
            Some(known) => {
                let (question, (item, is_sure)) = (known.question, known.item(wording));
                self.unsure.extend(
                    (!is_sure && (question.checker.is_some() || item.reference.is_empty()))
                        .then_some(question.id.as_str()),
                );
                item
            }
            None => self.foreign(level, id, wording)?,
        };
        self.items.push(item);
        self.positions.insert(key, self.items.len() - 1);
        Ok(self.items.len() - 1)
    }

    /// A question that the study does not define is graded as the others at its level are.
    fn foreign(&self, level: &str, id: &str, wording: &str) -> Parsed<Item> {
        let mut rubric = RUBRIC;
        if let Some(study) = self.study {
            let listed = |names: Vec<&str>| names.join(", ");
            if level.is_empty() {
                let ids =
                    listed(study.questions.iter().map(|question| question.id.as_str()).collect());
                return Err(format!(
                    "the study has no question `{id}`. Give its level too, or use one of: {ids}."
                ));
            }
            let levels = || listed(study.levels.iter().map(|level| level.id.as_str()).collect());
            study.level(level).ok_or_else(|| {
                format!("the study has no level {level}. Its levels are: {}.", levels())
            })?;
            let beside = study.questions.iter().find(|question| question.level == level);
            rubric = beside
                .map(|question| &question.rubric)
                .or(study.rubrics.keys().next())
                .map_or(RUBRIC, String::as_str);
        }
        Ok(Item {
            question: if id.is_empty() { level } else { id }.to_owned(),
            level: level.to_owned(),
            rubric: rubric.to_owned(),
            input: Input::Text,
            result: None,
            choices: Vec::new(),
            result_form: None,
            takes_drawings: false,
            prompt: wording.to_owned(),
            figure: None,
            reference: String::new(),
            notes: String::new(),
            key: serde_json::Value::Null,
            checker: None,
            params: serde_json::Map::new(),
            pairing: Some(format!("{level}:{id}:{}", token::hash(wording))),
            requires: None,
        })
    }

    /// Those that all the forms with these questions agree on.
    pub fn conditions_of(&self, items: impl Iterator<Item = usize> + Clone) -> Conditions {
        let asks_all = |form: &&quiz::Form| {
            items.clone().all(|item| {
                form.questions
                    .iter()
                    .flat_map(Slot::question_ids)
                    .any(|id| *id == self.items[item].question)
            })
        };
        let forms = self.study.into_iter().flat_map(|study| &study.forms).filter(asks_all);
        let agreed = forms.map(|form| form.conditions.clone()).reduce(|mut shared, other| {
            shared.retain(|name, value| other.get(name) == Some(value));
            shared
        });
        agreed.unwrap_or_default()
    }

    /// Whether everyone who takes the study meets the same questions.
    pub fn are_the_same_for_all(&self) -> bool {
        let Some(study) = self.study else { return true };
        let forms = || study.forms.iter().filter(|form| form.set == study.default_forms);
        let asked: BTreeSet<BTreeSet<&String>> = forms()
            .map(|form| form.questions.iter().flat_map(Slot::question_ids).collect())
            .collect();
        asked.len() <= 1
            && forms().flat_map(|form| &form.questions).all(|slot| slot.question_ids().len() == 1)
    }

    pub fn remark(&self) -> Option<String> {
        (!self.unsure.is_empty()).then(|| {
            let ids = Vec::from_iter(self.unsure.iter().copied()).join(", ");
            format!(
                "The table does not show that these were asked just as the study asks them: \
                {ids}. So no checker reads their answers, and graders get a reference answer only \
                if the study has just one."
            )
        })
    }

    pub fn into_items(self) -> Vec<Item> {
        self.items
    }
}

impl Known<'_> {
    /// With whether it is the study's own.
    fn item(&self, wording: &str) -> (Item, bool) {
        // Signs tell one problem from another, but Markdown's do not.
        let bare = |text: &str| {
            text.to_lowercase()
                .replace(|sign: char| sign.is_whitespace() || "*_`$\"“”'’".contains(sign), "")
        };
        let wording = if wording.eq_ignore_ascii_case(&self.question.id) { "" } else { wording };
        let only = Some(&self.items[0]).filter(|_| self.items.len() == 1 && !self.varies);
        let in_full = self
            .items
            .iter()
            .find(|item| bare(&item.wording()) == bare(quiz::without_instruction(wording)));
        match in_full
            .or(only.filter(|only| wording.is_empty() || bare(&only.prompt) == bare(wording)))
        {
            Some(own) => (own.clone(), true),
            None => {
                let example = &self.items[0];
                let item = Item {
                    prompt: if wording.is_empty() { UNKNOWN_WORDING } else { wording }.to_owned(),
                    figure: None,
                    reference: only.map(|only| only.reference.clone()).unwrap_or_default(),
                    notes: only.map(|only| only.notes.clone()).unwrap_or_default(),
                    key: serde_json::Value::Null,
                    checker: None,
                    params: serde_json::Map::new(),
                    pairing: Some(format!("{}:{}", self.question.id, token::hash(wording))),
                    ..example.clone()
                };
                (item, false)
            }
        }
    }
}
