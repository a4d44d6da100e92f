use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Error, Item, Question, Random, Result, Study, ensure, listed};

pub type Conditions = BTreeMap<String, String>;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Form {
    pub id: String,
    pub set: String,
    #[serde(default)]
    pub conditions: Conditions,
    /// Questions that are shown first, each with its reference answer.
    #[serde(default)]
    pub worked: Vec<Slot>,
    pub questions: Vec<Slot>,
}

/// A form made concrete.
#[derive(Debug, Clone, PartialEq)]
pub struct Drawn {
    pub worked: Vec<Item>,
    pub items: Vec<Item>,
}

/// How often a worked example is drawn, to find one that is not among the questions.
const WORKED_DRAWS: u64 = 50;

/// One position on a form.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "write a question's id, a list of ids, or { question = \"ID\", with = { … } }")]
pub enum Slot {
    Question(String),
    Pool(Vec<String>),
    /// A question whose generator gets these settings in place of its own.
    Fixed {
        question: String,
        with: Map<String, Value>,
    },
}

impl Slot {
    pub fn question_ids(&self) -> &[String] {
        match self {
            Self::Question(question) | Self::Fixed { question, .. } => {
                std::slice::from_ref(question)
            }
            Self::Pool(pool) => pool,
        }
    }
}

impl Study {
    pub fn form(&self, id: &str) -> Result<&Form> {
        self.forms
            .iter()
            .find(|form| form.id == id)
            .ok_or_else(|| Error::new(format!("there is no form `{id}`")))
    }

    pub fn is_on_a_form(&self, question: &str) -> bool {
        let slots = self.forms.iter().flat_map(|form| form.questions.iter().chain(&form.worked));
        slots.flat_map(Slot::question_ids).any(|id| id == question)
    }

    /// The names of the form sets, in the order of the file.
    pub fn form_sets(&self) -> Vec<&str> {
        let mut sets = Vec::new();
        for form in &self.forms {
            if !sets.contains(&form.set.as_str()) {
                sets.push(form.set.as_str());
            }
        }
        sets
    }

    /// The forms of `set` that meet all of `conditions`; there is at least one.
    pub fn forms_matching(&self, set: &str, conditions: &Conditions) -> Result<Vec<&Form>> {
        let sets = self.form_sets();
        ensure(sets.contains(&set), || {
            format!("there is no form set `{set}`; this study has {}", sets.join(", "))
        })?;
        self.check_conditions(conditions)?;
        let meets = |form: &Form| {
            conditions.iter().all(|(name, value)| form.conditions.get(name) == Some(value))
        };
        let forms: Vec<&Form> =
            self.forms.iter().filter(|form| form.set == set && meets(form)).collect();
        ensure(!forms.is_empty(), || {
            format!("no form of the set `{set}` has the conditions {conditions:?}")
        })?;
        Ok(forms)
    }

    pub(crate) fn check_conditions(&self, conditions: &Conditions) -> Result<()> {
        for (name, value) in conditions {
            let Some(values) = self.conditions.get(name) else {
                return Err(Error::new(format!(
                    "there is no condition `{name}`; this study has {}",
                    listed(self.conditions.keys())
                )));
            };
            ensure(values.contains_key(value), || {
                format!("`{name}` cannot be `{value}`; its values are {}", listed(values.keys()))
            })?;
        }
        Ok(())
    }

    /// One item for each question.
    pub fn examples(&self) -> Result<Vec<Item>> {
        self.questions
            .iter()
            .map(|question| Item::generate(self, question, &question.with, 0))
            .collect()
    }

    /// Takes this version's key, checker, reference answer and notes, if it still asks the very same item:
    /// always, or on that form with that seed.
    pub fn correct(&self, item: &mut Item, form: Option<&str>, seed: u64) {
        let drawn = form.and_then(|form| self.draw(self.form(form).ok()?, seed).ok());
        let mut newest = drawn.into_iter().chain(self.fixed_items(&item.question)).flatten();
        if let Some(newest) =
            newest.find(|newest| newest.question == item.question && newest.text() == item.text())
        {
            *item = Item {
                level: item.level.clone(),
                rubric: item.rubric.clone(),
                input: item.input,
                ..newest
            };
        }
    }

    /// The question as each form fixes it, then one drawn from its own settings.
    pub fn fixed_items(&self, id: &str) -> Result<Vec<Item>> {
        let Ok(question) = self.question(id) else { return Ok(Vec::new()) };
        let fixed =
            self.forms.iter().flat_map(|form| &form.questions).filter_map(|slot| match slot {
                Slot::Fixed { question, with } if question == id => Some(with),
                _ => None,
            });
        fixed
            .chain([&question.with])
            .map(|settings| Item::generate(self, question, settings, 0))
            .collect()
    }

    /// Whether its own settings give different items to different respondents.
    pub fn varies(&self, question: &Question) -> bool {
        let text =
            |seed| Item::generate(self, question, &question.with, seed).map(|item| item.text());
        (1..20).any(|seed| text(seed) != text(0))
    }

    /// The items of one attempt. The same seed always gives the same items.
    pub fn draw(&self, form: &Form, seed: u64) -> Result<Vec<Item>> {
        form.questions
            .iter()
            .zip(0..)
            .map(|(slot, position)| self.draw_slot(slot, seed, position))
            .collect()
    }

    /// With the worked examples, which change none of the items and give none of them away.
    pub fn draw_whole(&self, form: &Form, seed: u64) -> Result<Drawn> {
        let items = self.draw(form, seed)?;
        let draw_worked = |(slot, position): (&Slot, u64)| {
            for round in 0..WORKED_DRAWS {
                let example =
                    self.draw_slot(slot, Random::derive(seed, "worked", round), position)?;
                if items.iter().all(|item| item.text() != example.text()) {
                    return Ok(example);
                }
            }
            Err(Error::new(
                "a worked example is also one of its questions; give the example a question of its own",
            ))
        };
        Ok(Drawn {
            worked: form.worked.iter().zip(0..).map(draw_worked).collect::<Result<_>>()?,
            items,
        })
    }

    fn draw_slot(&self, slot: &Slot, seed: u64, position: u64) -> Result<Item> {
        let id = Random::new(Random::derive(seed, "pool", position))
            .choose(slot.question_ids())
            .ok_or_else(|| Error::new("a list of questions to draw from is empty"))?;
        let question = self.question(id)?;
        let settings = match slot {
            Slot::Fixed { with, .. } => with,
            _ => &question.with,
        };
        Item::generate(self, question, settings, Random::derive(seed, "item", position))
    }
}

/// Gives each session of a run its form and seed. Conditions take turns, and within each the
/// forms come in shuffled blocks, so that any number of sessions is as even as it can be.
pub struct SessionPlan<'a> {
    forms_by_conditions: Vec<Vec<&'a Form>>,
    is_paired: bool,
    seed: u64,
}

impl<'a> SessionPlan<'a> {
    pub fn new(study: &'a Study, set: &str, conditions: &Conditions, seed: u64) -> Result<Self> {
        let mut groups: BTreeMap<&Conditions, Vec<&Form>> = BTreeMap::new();
        for form in study.forms_matching(set, conditions)? {
            groups.entry(&form.conditions).or_default().push(form);
        }
        Ok(Self {
            forms_by_conditions: groups.into_values().collect(),
            is_paired: study.paired_conditions,
            seed,
        })
    }

    pub fn session(&self, index: u64) -> (&'a Form, u64) {
        let groups = self.forms_by_conditions.len() as u64;
        let (group, round) = (index % groups, index / groups);
        let mut block = self.forms_by_conditions[group as usize].clone();
        let size = block.len() as u64;
        // Paired sessions take the same place in the same shuffle, and share a seed.
        let (group, session) = if self.is_paired { (0, round) } else { (group, index) };
        Random::new(Random::derive(self.seed, "block", round / size * groups + group))
            .shuffle(&mut block);
        (block[(round % size) as usize], Random::derive(self.seed, "session", session))
    }

    /// How many questions the first `sessions` sessions ask in all.
    pub fn turns(&self, sessions: u64) -> u64 {
        let mut lengths =
            self.forms_by_conditions.iter().flatten().map(|form| form.questions.len() as u64);
        let first = lengths.next().unwrap_or_default();
        if lengths.all(|length| length == first) {
            return first * sessions;
        }
        (0..sessions).map(|index| self.session(index).0.questions.len() as u64).sum()
    }
}
