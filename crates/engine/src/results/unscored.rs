//! The ratings and free texts that earn no score.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use quiz::Item;

use super::Results;
use crate::Result;
use crate::access::Permit;
use crate::db::{Json, sql};
use crate::model::{AnswerId, AnswerState, ItemId};

/// How one question was answered by those who are counted.
pub struct UnscoredQuestion {
    pub question: String,
    /// The options that were offered, in their order. A free text has none.
    pub options: Vec<String>,
    /// By population: how many answered, and how many chose each option.
    pub counts: BTreeMap<String, (usize, HashMap<String, usize>)>,
}

impl Results {
    pub async fn unscored(self: &Arc<Self>, permit: &Permit) -> Result<Vec<UnscoredQuestion>> {
        const TEXTS: &str = "SELECT id, text FROM answers WHERE study_id = $1 AND level = ''";
        const ITEMS: &str = "
            SELECT id, content FROM items WHERE id IN (SELECT item_id FROM answers WHERE study_id = $1 AND level = '')";
        let texts = HashMap::<AnswerId, String>::from_iter(
            permit.db().all(sql!(TEXTS, self.study.id)).await?,
        );
        let items = HashMap::<ItemId, Json<Item>>::from_iter(
            permit.db().all(sql!(ITEMS, self.study.id)).await?,
        );
        let counting = self.compute(move |results| {
            let mut found = BTreeMap::<&str, UnscoredQuestion>::new();
            for attempt in
                results.attempts.iter().filter(|attempt| results.counting.includes(attempt))
            {
                for answer in
                    attempt.unscored.iter().filter(|answer| answer.state == AnswerState::Answered)
                {
                    let Some((text, Json(item))) =
                        texts.get(&answer.id).zip(items.get(&answer.item_id))
                    else {
                        continue;
                    };
                    let question =
                        found.entry(&answer.question).or_insert_with(|| UnscoredQuestion {
                            question: answer.question.to_string(),
                            options: Vec::new(),
                            counts: BTreeMap::new(),
                        });
                    question.add(attempt.shown_as.clone().unwrap_or_default(), item, text);
                }
            }
            found.into_values().collect()
        });
        counting.await
    }
}

impl UnscoredQuestion {
    fn add(&mut self, population: String, item: &Item, text: &str) {
        for option in &item.choices {
            if !self.options.contains(option) {
                self.options.push(option.clone());
            }
        }
        let (answered, chosen) = self.counts.entry(population).or_default();
        *answered += 1;
        for option in item.chosen(text) {
            *chosen.entry(option).or_default() += 1;
        }
    }
}
