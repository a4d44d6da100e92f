//! Grades as they are stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use quiz::checkers::Verdict;
use quiz::{Mark, Rubric, Score};

use super::Act;
use crate::Result;
use crate::db::{Row, Transaction, json, quick};
use crate::time::Millis;

words! {
    Source {
        Person = "person",
        Adjudication = "adjudication",
        Checker = "checker",
        Judge = "judge",
    }
}

#[derive(Debug, Clone)]
pub struct Grade {
    pub id: i64,
    /// The answer that the grader was shown.
    pub(crate) answer_id: i64,

    pub source: Source,
    pub grader: Arc<str>,
    /// Missing only where a checker could not tell.
    pub score: Option<Score>,
    pub is_certain: bool,
    pub axes: Arc<BTreeMap<String, bool>>,
    pub tags: Arc<Vec<String>>,
    pub comment: String,
    pub rubric_version: i64,
    pub is_old_rubric: bool,
    pub is_requeued: bool,
    pub is_taken_back: bool,

    pub time: Millis,
}

impl Grade {
    pub fn is_by_person(&self) -> bool {
        matches!(self.source, Source::Person | Source::Adjudication)
    }

    pub fn verdict(&self) -> Verdict {
        Verdict { score: self.score, is_certain: self.is_certain, reason: self.comment.clone() }
    }
}

pub(super) fn score_of(row: &Row) -> Result<Option<Score>> {
    let terms = row.get::<Option<i64>>("score_numerator")?.zip(row.get("score_denominator")?);
    Ok(terms.and_then(|(numerator, denominator)| Score::fraction(numerator, denominator)))
}

/// A grade for a pile, from anyone but a checker.
pub struct NewGrade<'a> {
    pub answer_id: i64,
    pub pile: &'a str,
    pub source: Source,
    pub grader: &'a str,
    /// Present if it was given at the desk.
    pub act: Option<Act<'a>>,
    pub rubric_id: i64,
    pub score: Score,
    pub axes: BTreeMap<String, bool>,
    pub tags: &'a [String],
    pub comment: &'a str,
}

impl NewGrade<'_> {
    /// Each axis of the rubric, and whether the mark meets it.
    pub fn axes(rubric: &Rubric, mark: &Mark) -> BTreeMap<String, bool> {
        match (rubric, mark) {
            (Rubric::Axes(axes), Mark::AxesMet(met)) => {
                axes.iter().map(|axis| (axis.id.clone(), met.contains(&axis.id))).collect()
            }
            _ => BTreeMap::new(),
        }
    }

    pub async fn insert(self, transaction: &mut Transaction, now: Millis) -> Result<()> {
        quick("INSERT INTO grades (answer_id, answer_revision, pile, source, grader, account_id, score_numerator,
                                 score_denominator, axes, tags, comment, rubric_id, created_at, stamp)
             VALUES ($1, (SELECT revision FROM answers WHERE id = $1), $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)")
        .bind(self.answer_id)
        .bind(self.pile)
        .bind(self.source)
        .bind(self.grader)
        .bind(self.act.map(|act| act.account.id))
        .bind(self.score.numerator())
        .bind(self.score.denominator())
        .bind(json(&self.axes)?)
        .bind(json(&self.tags)?)
        .bind(self.comment)
        .bind(self.rubric_id)
        .bind(now)
        .bind(self.act.map(|act| act.stamp))
        .run(transaction)
        .await
        .map(drop)
    }
}
