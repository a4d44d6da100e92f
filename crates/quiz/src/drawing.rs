//! From a form and a seed to items.

use serde_json::{Map, Value};

use crate::item::Order;
use crate::{Conditions, Definition, Error, Form, Item, Question, Random, Result, Slot};

/// How often an item is drawn, to find one that the attempt does not have yet.
const DRAWS: u64 = 50;

/// All that decides an attempt's items, beside its form.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ticket {
    pub seed: u64,
    /// For a form with one position: which question of its pool, and which problem of that one's fixed set.
    pub(crate) pick: Option<(usize, Option<u64>)>,
}

impl From<u64> for Ticket {
    fn from(seed: u64) -> Self {
        Self { seed, pick: None }
    }
}

impl Ticket {
    /// `pick` is as `stored_pick` gave it.
    pub fn stored(seed: u64, pick: &[u64]) -> Self {
        Self { seed, pick: pick.first().map(|&question| (question as usize, pick.get(1).copied())) }
    }

    pub fn stored_pick(&self) -> Option<Vec<u64>> {
        self.pick.map(|(question, problem)| [question as u64].into_iter().chain(problem).collect())
    }
}

/// A form made concrete.
#[derive(Debug, Clone, PartialEq)]
pub struct Drawn {
    pub worked: Vec<Item>,
    pub items: Vec<Item>,
}

impl Definition {
    /// One item for each question.
    pub fn examples(&self) -> Result<Vec<Item>> {
        self.questions.iter().map(|question| self.example(question, &question.with, 0)).collect()
    }

    pub fn example(
        &self,
        question: &Question,
        settings: &Map<String, Value>,
        seed: u64,
    ) -> Result<Item> {
        let conditions = &self.example_conditions(question);
        Item::generate(self, &Order { question, settings, conditions, seed, problem: None })
    }

    /// One of its fixed set.
    pub(crate) fn problem(&self, question: &Question, place: u64) -> Result<Item> {
        let (settings, conditions) = (&question.with, &self.example_conditions(question));
        Item::generate(
            self,
            &Order { question, settings, conditions, seed: place, problem: Some(place) },
        )
    }

    /// Those of the first form that has the question, and the first value of any other.
    pub(crate) fn example_conditions(&self, question: &Question) -> Conditions {
        let first = self
            .conditions
            .iter()
            .filter_map(|(name, values)| Some((name.clone(), values.keys().next()?.clone())));
        let mut conditions: Conditions = first.collect();
        let has_it = |form: &&Form| {
            form.questions
                .iter()
                .chain(&form.worked)
                .flat_map(Slot::question_ids)
                .any(|id| *id == question.id)
        };
        conditions.extend(
            self.forms.iter().find(has_it).map(|form| form.conditions.clone()).unwrap_or_default(),
        );
        conditions
    }

    /// The question as each form fixes it, then one drawn from its own settings.
    pub fn fixed_items(&self, id: &str) -> Result<Vec<Item>> {
        let Ok(question) = self.question(id) else { return Ok(Vec::new()) };
        self.fixed_settings(question).map(|settings| self.example(question, settings, 0)).collect()
    }

    pub(crate) fn fixed_settings<'a>(
        &'a self,
        question: &'a Question,
    ) -> impl Iterator<Item = &'a Map<String, Value>> {
        let fixed =
            self.forms.iter().flat_map(|form| &form.questions).filter_map(|slot| match slot {
                Slot::Fixed { question: id, with } if *id == question.id => Some(with),
                _ => None,
            });
        fixed.chain([&question.with])
    }

    /// Whether its own settings give different items to different respondents.
    pub fn varies(&self, question: &Question) -> bool {
        let text = |seed| self.example(question, &question.with, seed).map(|item| item.text());
        (1..20).any(|seed| text(seed) != text(0))
    }

    /// How many problems the question's fixed set has, if it has one.
    pub fn fixed_size(&self, question: &Question) -> Option<u64> {
        match &question.data {
            Some(_) => Some(self.rows_of(question).ok()?.len() as u64),
            None => match self.generated_items(question).len() {
                0 => question.fixed.map(u64::from),
                made => Some(made as u64),
            },
        }
    }

    /// The items of one attempt. The same ticket always gives the same items.
    pub fn draw(&self, form: &Form, ticket: impl Into<Ticket>) -> Result<Vec<Item>> {
        Ok(self.orders(form, ticket.into())?.into_iter().map(|(_, item)| item).collect())
    }

    /// The same, each with what it was made from.
    pub(crate) fn orders<'a>(
        &'a self,
        form: &'a Form,
        ticket: Ticket,
    ) -> Result<Vec<(Order<'a>, Item)>> {
        let mut items = Vec::<(Order<'a>, Item)>::new();
        for (position, slot) in (0..).zip(&form.questions) {
            let mut order = self.order(form, slot, ticket, position)?;
            if let Some(earlier) = &order.question.requires {
                let place = items
                    .iter()
                    .rposition(|(_, item)| item.question == *earlier)
                    .ok_or_else(|| {
                        Error::new(format!(
                            "question `{}` requires `{earlier}`, which must come before it",
                            order.question.id
                        ))
                    })?;
                order.seed = Random::derive(ticket.seed, "item", place as u64);
            }
            let (first_seed, mut item) = (order.seed, Item::generate(self, &order)?);
            for round in 0..DRAWS {
                if order.question.data.is_none() && !order.question.has_script()
                    || items.iter().all(|(_, earlier)| earlier.pairing != item.pairing)
                {
                    break;
                }
                order.seed = Random::derive(first_seed, "again", round);
                item = Item::generate(self, &order)?;
            }
            items.push((order, item));
        }
        Ok(if form.shuffle { shuffled(form, items, ticket.seed) } else { items })
    }

    /// With the worked examples, which change none of the items and give none of them away.
    /// A worked question with a data set stands for each of its rows.
    pub fn draw_whole(&self, form: &Form, ticket: impl Into<Ticket>) -> Result<Drawn> {
        let ticket = ticket.into();
        let (items, mut worked) = (self.draw(form, ticket)?, Vec::new());
        for (position, slot) in (0..).zip(&form.worked) {
            let order = |round| {
                self.order(
                    form,
                    slot,
                    Random::derive(ticket.seed, "worked", round).into(),
                    position,
                )
            };
            let first = order(0)?;
            if first.question.data.is_some() {
                for row in 0..self.rows_of(first.question)?.len() as u64 {
                    worked.push(Item::generate(self, &Order { problem: Some(row), ..first })?);
                }
                continue;
            }
            let mut examples = (0..DRAWS).map(|round| Item::generate(self, &order(round)?));
            let is_given_away =
                |example: &Item| items.iter().any(|item| item.text() == example.text());
            worked.push(examples.find(|example| !example.as_ref().is_ok_and(is_given_away)).ok_or_else(|| {
                Error::new("a worked example is also one of its questions; give the example a question of its own")
            })??);
        }
        Ok(Drawn { worked, items })
    }

    fn order<'a>(
        &'a self,
        form: &'a Form,
        slot: &'a Slot,
        ticket: Ticket,
        position: u64,
    ) -> Result<Order<'a>> {
        let id = match ticket.pick {
            Some((index, _)) => slot.question_ids().get(index),
            None => Random::new(Random::derive(ticket.seed, "pool", position))
                .choose(slot.question_ids()),
        };
        let question = self
            .question(id.ok_or_else(|| Error::new("a list of questions to draw from is empty"))?)?;
        Ok(Order {
            question,
            settings: if let Slot::Fixed { with, .. } = slot { with } else { &question.with },
            conditions: &form.conditions,
            seed: Random::derive(ticket.seed, "item", position),
            problem: ticket.pick.and_then(|(_, problem)| problem),
        })
    }
}

/// A rating or an attention question keeps its place.
fn shuffled<'a>(form: &Form, items: Vec<(Order<'a>, Item)>, seed: u64) -> Vec<(Order<'a>, Item)> {
    let section =
        |place: &usize| form.no_return_after.iter().filter(|end| **end as usize <= *place).count();
    let scored = Vec::from_iter((0..items.len()).filter(|place| items[*place].1.is_scored()));
    let (mut moved, mut random) = (scored.clone(), Random::new(Random::derive(seed, "order", 0)));
    moved.chunk_by_mut(|a, b| section(a) == section(b)).for_each(|places| random.shuffle(places));
    let mut placed = Vec::from_iter(items.into_iter().enumerate());
    for (from, to) in scored.into_iter().zip(moved) {
        placed[from].0 = to;
    }
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, item)| item).collect()
}
