//! How later versions of a study bear on an item that was asked under an earlier one.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::generators::Generated;
use crate::item::{self, Order};
use crate::parameters::{self, Faults};
use crate::{Conditions, DataRow, Definition, Figure, Item, Question, Ticket};

/// The share of two questions' letters that a typo leaves the same.
const ALIKE: f64 = 0.85;

/// What a researcher says of an edit that changes both what a question asks and what is right.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum EarlierAnswers {
    /// It is still the same question, so they take the new key.
    Correct,
    /// It is another question, so they keep theirs.
    Keep,
}

pub struct LaterVersion<'a> {
    pub definition: &'a Definition,
    /// For the item's question.
    pub decision: Option<EarlierAnswers>,
}

pub struct Corrected {
    /// As it was worded, with the key, checker, reference answer and notes that now hold.
    pub item: Item,
    /// Nobody has said whether a later key is meant for it.
    pub is_in_doubt: bool,
}

#[derive(PartialEq)]
enum Tie {
    Following,
    Parted,
    InDoubt,
}

/// What an item was made from, so that any version can pose the same problem.
struct Origin<'a> {
    study: &'a Definition,
    question: &'a Question,
    settings: &'a Map<String, Value>,
    conditions: Conditions,
    seed: u64,
    problem: Option<u64>,
    /// As its own version posed it.
    item: Item,
}

impl Definition {
    /// Follows an item of this version through the later ones, oldest first.
    pub fn correct(
        &self,
        item: Item,
        drawn: Option<(&str, Ticket)>,
        later: &[LaterVersion<'_>],
    ) -> Corrected {
        let earlier = [self].into_iter().chain(later.iter().map(|version| version.definition));
        let mut edits: Vec<_> = earlier.zip(later).collect();
        edits.retain(|(before, after)| !before.asks_alike(after.definition, &item.question));
        let origin = if edits.is_empty() { None } else { Origin::of(self, &item, drawn) };
        let Some(origin) = origin else { return Corrected { item, is_in_doubt: false } };

        let mut row = item::row_of(self, &origin.order()).ok().flatten();
        let (mut marking, mut agreed_wording) = (origin.item.clone(), origin.item.as_shown());
        let (mut tie, mut is_key_lost) = (Tie::Following, false);
        for (before, LaterVersion { definition, decision }) in edits {
            row = row.map(|row| same_row(before, definition, &item.question, row).unwrap_or(row));
            if origin.is_no_longer_made_by(definition) {
                if tie == Tie::Following && !is_key_lost {
                    match decision {
                        Some(EarlierAnswers::Correct) => {
                            (marking, is_key_lost) = (marking.without_key(), true)
                        }
                        Some(EarlierAnswers::Keep) => tie = Tie::Parted,
                        None => tie = Tie::InDoubt,
                    }
                }
                continue;
            }
            let Some(next) = origin.posed_in(definition, row) else { continue };
            is_key_lost = false;
            let wording = next.as_shown();
            if wording == origin.item.as_shown() {
                (tie, agreed_wording) = (Tie::Following, wording);
            } else if tie == Tie::Following
                && wording != agreed_wording
                && !next.is_scored_as(&marking)
            {
                match decision {
                    Some(EarlierAnswers::Correct) => agreed_wording = wording,
                    Some(EarlierAnswers::Keep) => tie = Tie::Parted,
                    None => tie = Tie::InDoubt,
                }
            }
            if tie == Tie::Following {
                marking = next;
            }
        }
        let Item { key, checker, params, reference, notes, .. } = marking;
        // An imported table's own wording never had a key.
        let item = match item.wording() == origin.item.wording() {
            true => Item { key, checker, params, reference, notes, ..item },
            false => Item { reference, notes, ..item },
        };
        Corrected { item, is_in_doubt: tie == Tie::InDoubt }
    }

    /// Whether nothing differs that the question's items are made from.
    pub fn asks_alike(&self, other: &Self, id: &str) -> bool {
        let (Ok(own), Ok(others)) = (self.question(id), other.question(id)) else {
            return self.question(id).is_ok() == other.question(id).is_ok();
        };
        own == others
            && self.generated.get(id) == other.generated.get(id)
            && self.texts == other.texts
            && self.rubrics.get(&own.rubric) == other.rubrics.get(&own.rubric)
            && self.rows_of(own).ok() == other.rows_of(others).ok()
    }
}

impl Item {
    /// All that tells a respondent which question it is.
    pub(crate) fn as_shown(&self) -> (String, Option<Figure>, Vec<String>) {
        (self.prompt.clone(), self.figure.clone(), self.choices.clone())
    }

    fn without_key(self) -> Self {
        let reference =
            "The key was corrected, but the script no longer makes this item. Work out its answer.";
        Self { key: Value::Null, checker: None, reference: reference.into(), ..self }
    }

    /// Where there is no key, the reference answer and the notes stand in for one.
    fn is_scored_as(&self, other: &Self) -> bool {
        let has_key = !self.key.is_null() || self.checker.is_some();
        (&self.key, &self.params, &self.checker) == (&other.key, &other.params, &other.checker)
            && (has_key || (&self.reference, &self.notes) == (&other.reference, &other.notes))
    }
}

/// The same row; or one with its question; or the one in its place, if that or the set is much as it was.
fn same_row<'a>(
    before: &Definition,
    after: &'a Definition,
    question: &str,
    row: &DataRow,
) -> Option<&'a DataRow> {
    let rows = after.rows_of(after.question(question).ok()?).ok()?;
    let earlier = before.rows_of(before.question(question).ok()?).unwrap_or_default();
    let in_its_place =
        earlier.iter().position(|other| other == row).and_then(|place| rows.get(place));
    let asks_it = |other: &&DataRow| other.pairing_key() == row.pairing_key();
    let is_alike =
        |other: &DataRow| strsim::normalized_levenshtein(&other.question, &row.question) > ALIKE;
    let is_mostly_as_it_was = || {
        let kept = earlier.iter().zip(rows).filter(|(old, new)| old.question == new.question);
        rows.len() == earlier.len() && 2 * kept.count() >= rows.len()
    };
    rows.iter()
        .find(|other| *other == row)
        .or(in_its_place.filter(asks_it))
        .or_else(|| rows.iter().find(asks_it))
        .or_else(|| in_its_place.filter(|other| is_alike(other) || is_mostly_as_it_was()))
}

impl<'a> Origin<'a> {
    fn of(study: &'a Definition, item: &Item, drawn: Option<(&str, Ticket)>) -> Option<Self> {
        let question = study.question(&item.question).ok()?;
        let is_it =
            |other: &Item| other.question == item.question && other.wording() == item.wording();
        let on_form =
            drawn.and_then(|(form, ticket)| study.orders(study.form(form).ok()?, ticket).ok());
        if let Some((order, item)) = on_form.into_iter().flatten().find(|(_, other)| is_it(other)) {
            let Order { settings, conditions, seed, problem, .. } = order;
            let conditions = conditions.clone();
            return Some(Self { study, question, settings, conditions, seed, problem, item });
        }
        // An import matches its questions to these, and in doubt takes only their reference answer.
        let is_borrowed =
            |other: &Item| !item.reference.is_empty() && item.reference == other.reference;
        let examples = study
            .fixed_settings(question)
            .filter_map(|settings| Some((settings, study.example(question, settings, 0).ok()?)));
        let examples: Vec<_> = examples.collect();
        let exact = examples.iter().find(|(_, other)| is_it(other));
        let (settings, item) = exact
            .or(examples.iter().find(|(_, other)| drawn.is_none() && is_borrowed(other)))?
            .clone();
        let conditions = study.example_conditions(question);
        Some(Self { study, question, settings, conditions, seed: 0, problem: None, item })
    }

    fn order(&self) -> Order<'_> {
        let Self { question, settings, ref conditions, seed, problem, .. } = *self;
        Order { question, settings, conditions, seed, problem }
    }

    /// Whether a changed script makes other items, so that nothing says what key it would give this one.
    fn is_no_longer_made_by(&self, study: &Definition) -> bool {
        let Ok(question) = study.question(&self.question.id) else { return false };
        let (old, new) =
            (self.study.generated_items(self.question), study.generated_items(question));
        let has_changed = old.iter().zip(new).any(|(old, new)| old != new);
        has_changed && self.among_items_of(study, question).is_none()
    }

    /// Any item of a script that the old words or the new pose alike is this problem.
    fn among_items_of(&self, study: &Definition, question: &Question) -> Option<Generated> {
        let generated = |values: &Map<_, _>| Generated::of_script(&question.id, values.clone());
        let is_it = |values: &&Map<_, _>| {
            [(self.study, self.question), (study, question)].into_iter().any(|(study, question)| {
                let posed = self.pose(study, question, generated(values));
                posed.is_some_and(|item| item.as_shown() == self.item.as_shown())
            })
        };
        study.generated_items(question).iter().find(is_it).map(generated)
    }

    fn pose(&self, study: &Definition, question: &Question, generated: Generated) -> Option<Item> {
        let mut item = Item::pose(study, question, &self.conditions, generated).ok()?;
        item.shuffle_choices(self.question, self.seed);
        Some(item)
    }

    /// `None` if that version no longer has this problem.
    fn posed_in(&self, study: &Definition, row: Option<&DataRow>) -> Option<Item> {
        let question = study.question(&self.question.id).ok()?;
        if question.generator != self.question.generator || question.scored != self.question.scored
        {
            return None;
        }
        let old = || item::generated(self.study, &self.order(), row).ok();
        if question.generator.is_some() || row.is_some() {
            return self.pose(study, question, old()?);
        }
        if !self.study.generated_items(self.question).is_empty() {
            return self.pose(study, question, self.among_items_of(study, question).or_else(old)?);
        }
        // The new lines are worked out on the old draw, whatever has become of their ranges.
        let pinned =
            parameters::pinned(&question.parameters, &self.question.parameters, &self.item.params);
        [&pinned, &question.parameters].into_iter().find_map(|lines| {
            let values =
                parameters::draw(lines, self.order().problem_seed(), Faults::DrawAgain).ok()?;
            let item = self.pose(study, question, Generated::of_parameters(values.clone()))?;
            (item.prompt == self.item.prompt || self.is_same_draw(values)).then_some(item)
        })
    }

    /// Whether the old words, with these values, ask what they asked. Values may have been renamed.
    fn is_same_draw(&self, mut values: Map<String, Value>) -> bool {
        let in_old_words = |values| {
            Item::pose(
                self.study,
                self.question,
                &self.conditions,
                Generated::of_parameters(values),
            )
        };
        if let Ok(item) = in_old_words(values.clone()) {
            return item.prompt == self.item.prompt;
        }
        let mut drawn = parameters::random_names(&self.question.parameters)
            .filter_map(|name| self.item.params.get(name));
        let is_all_there = drawn.all(|old| values.values().any(|new| new == old));
        for (name, value) in &self.item.params {
            values.entry(name).or_insert_with(|| value.clone());
        }
        is_all_there && in_old_words(values).is_ok_and(|item| item.prompt == self.item.prompt)
    }
}
