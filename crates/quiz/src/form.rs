use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::locate::Located;
use crate::{Definition, Error, Result, ensure, listed};

pub type Conditions = BTreeMap<String, String>;

/// The condition that says how models get figures, and its value for pictures.
pub const FIGURES: [&str; 2] = ["figures", "picture"];

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Form {
    pub id: String,
    pub set: String,
    #[serde(default)]
    pub conditions: Conditions,
    /// It stands for one form for each combination of these conditions' values.
    #[serde(default)]
    pub across: Vec<String>,
    /// Its id in the study file, which all of those forms share.
    #[serde(skip)]
    pub written_as: String,
    /// Questions that are shown first, each with its reference answer.
    #[serde(default)]
    pub worked: Vec<Slot>,
    pub questions: Vec<Slot>,
    /// Each respondent gets a section's scored questions in an order of their own.
    #[serde(default)]
    pub shuffle: bool,
    /// The positions, from 1, that end a section which cannot be gone back to.
    #[serde(default)]
    pub no_return_after: Vec<u32>,
}

const MOST_FORMS: usize = 1000;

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

impl Definition {
    pub fn form(&self, id: &str) -> Result<&Form> {
        self.forms
            .iter()
            .find(|form| form.id == id)
            .ok_or_else(|| Error::new(format!("there is no form `{id}`")))
    }

    /// Whether a condition or a background question has this name.
    pub fn has_factor(&self, name: &str) -> bool {
        self.conditions.contains_key(name) || self.background.iter().any(|asked| asked.id == name)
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

    /// Puts a form for each combination of values in the place of one that goes `across` conditions.
    pub(crate) fn spread_forms(&mut self) -> Result<()> {
        let mut all = Vec::new();
        for form in &self.forms {
            let mut spread = vec![Form { written_as: form.id.clone(), ..form.clone() }];
            for name in &form.across {
                let values = self.conditions.get(name).filter(|values| {
                    !spread[0].conditions.contains_key(name)
                        && (1..=MOST_FORMS).contains(&(spread.len() * values.len() + all.len()))
                });
                let values = values.ok_or_else(|| Error::new(format!(
                    "form `{}`: `across` takes conditions that the form does not set, for at most \
                     {MOST_FORMS} forms in all; check `{name}`", form.id
                ))).at(&["forms", &form.id, "across"])?;
                let with_value = |form: &Form, value: &String| {
                    let mut form = Form { id: format!("{}-{value}", form.id), ..form.clone() };
                    form.conditions.insert(name.clone(), value.clone());
                    form
                };
                spread = spread
                    .iter()
                    .flat_map(|form| values.keys().map(move |value| with_value(form, value)))
                    .collect();
            }
            all.extend(spread);
        }
        self.forms = all;
        Ok(())
    }
}
