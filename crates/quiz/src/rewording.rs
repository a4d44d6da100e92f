//! Whether two versions of a study put a question in the same way.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::{Definition, Form, Question, Slot};

/// How many of a question's draws are compared.
const SEEDS: u64 = 8;

impl Definition {
    /// Keys, notes and rubrics do not matter, since a respondent sees none of them.
    pub fn words_alike(&self, other: &Self, id: &str) -> bool {
        let (Ok(own), Ok(others)) = (self.question(id), other.question(id)) else { return false };
        let is_fixed_alike = |form: &Form| {
            let Ok(namesake) = other.form(&form.id) else { return true };
            let [own, others] = [form, namesake].map(|form| settings_on(form, id));
            own.is_empty() || others.is_empty() || own == others
        };
        let is_drawn_alike = |seed| {
            let shown = |study: &Self, question: &Question| {
                study.example(question, &question.with, seed).ok().map(|item| item.as_shown())
            };
            shown(self, own) == shown(other, others)
        };
        if self.forms != other.forms && !self.forms.iter().all(is_fixed_alike) {
            return false;
        }
        if self.asks_alike(other, id) && self.programs == other.programs {
            return true;
        }
        if own.data.is_none() {
            return (0..SEEDS).all(is_drawn_alike);
        }
        // A set of problems is the same set while most of them stay.
        let [rows, other_rows] = [(self, own), (other, others)].map(|(study, question)| {
            let rows = study.rows_of(question).unwrap_or_default();
            BTreeSet::from_iter(rows.iter().map(|row| &row.question))
        });
        (&own.prompt, &own.with, &self.texts) == (&others.prompt, &others.with, &other.texts)
            && 2 * rows.intersection(&other_rows).count() >= rows.len().max(other_rows.len())
    }
}

/// For each place where the form can ask the question, any settings that it fixes.
fn settings_on<'a>(form: &'a Form, id: &str) -> Vec<Option<&'a Map<String, Value>>> {
    let slots =
        form.questions.iter().filter(|slot| slot.question_ids().iter().any(|own| own == id));
    let mut settings = Vec::from_iter(slots.map(|slot| match slot {
        Slot::Fixed { with, .. } => Some(with),
        _ => None,
    }));
    settings.dedup();
    settings
}
