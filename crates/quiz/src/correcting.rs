//! How later versions of a study bear on an item that was asked under an earlier one.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::generators::Generated;
use crate::item::{self, Order};
use crate::parameters::{self, Faults};
use crate::{Conditions, DataRow, Definition, Item, Question, Ticket};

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
        let (mut marking, mut agreed_wording) = (origin.item.clone(), origin.item.wording());
        let mut tie = Tie::Following;
        for (before, LaterVersion { definition, decision }) in edits {
            row = row.map(|row| same_row(before, definition, &item.question, row).unwrap_or(row));
            let Some(next) = origin.posed_in(definition, row) else { continue };
            let wording = next.wording();
            if wording == origin.item.wording() {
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
            && self.texts == other.texts
            && self.rubrics.get(&own.rubric) == other.rubrics.get(&own.rubric)
            && self.rows_of(own).ok() == other.rows_of(others).ok()
    }
}

impl Item {
    /// Where there is no key, the reference answer and the notes stand in for one.
    fn is_scored_as(&self, other: &Self) -> bool {
        let has_key = !self.key.is_null() || !self.params.is_empty();
        (&self.key, &self.params, &self.checker) == (&other.key, &other.params, &other.checker)
            && (has_key || (&self.reference, &self.notes) == (&other.reference, &other.notes))
    }
}

/// The row with the same question or, in a set that is mostly as it was, the one in its place.
fn same_row<'a>(
    before: &Definition,
    after: &'a Definition,
    question: &str,
    row: &DataRow,
) -> Option<&'a DataRow> {
    let rows = after.rows_of(after.question(question).ok()?).ok()?;
    if let Some(same) = rows.iter().find(|other| other.question == row.question) {
        return Some(same);
    }
    let earlier = before.rows_of(before.question(question).ok()?).ok()?;
    let kept = earlier.iter().zip(rows).filter(|(old, new)| old.question == new.question).count();
    let place = earlier.iter().position(|other| other.question == row.question)?;
    rows.get(place).filter(|_| rows.len() == earlier.len() && 2 * kept >= rows.len())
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

    /// `None` if that version no longer has this problem.
    fn posed_in(&self, study: &Definition, row: Option<&DataRow>) -> Option<Item> {
        let question = study.question(&self.question.id).ok()?;
        let pose = |study, question, generated| {
            Item::pose(study, question, &self.conditions, generated).ok()
        };
        if question.generator != self.question.generator {
            return None;
        }
        if question.generator.is_some() {
            return pose(study, question, item::generated(self.study, &self.order(), row).ok()?);
        }
        // The new lines are worked out on the old draw, whatever has become of their ranges.
        let pinned =
            parameters::pinned(&question.parameters, &self.question.parameters, &self.item.params);
        [&pinned, &question.parameters].into_iter().find_map(|lines| {
            let values =
                parameters::draw(lines, self.order().problem_seed(), Faults::DrawAgain).ok()?;
            let item = pose(study, question, Generated::of_parameters(values.clone()))?;
            let in_old_words = pose(self.study, self.question, Generated::of_parameters(values));
            let is_same_draw = in_old_words.is_some_and(|old| old.prompt == self.item.prompt);
            (is_same_draw || item.prompt == self.item.prompt).then_some(item)
        })
    }
}
