//! Grades as they are stored.

use std::collections::{BTreeMap, HashMap};

use quiz::checkers::Verdict;
use quiz::{Mark, Rubric, Score};

use super::Act;
use crate::Result;
use crate::db::{Query, Row, Transaction, json, sql};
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
    pub(crate) pile: Option<String>,
    pub source: Source,
    pub grader: String,
    /// Missing only where a checker could not tell.
    pub score: Option<Score>,
    pub is_certain: bool,
    pub axes: BTreeMap<String, bool>,
    pub tags: Vec<String>,
    pub comment: String,
    pub rubric_version: i64,
    pub is_old_rubric: bool,
    pub is_requeued: bool,
    pub is_taken_back: bool,
    /// False of a check of a text that has since changed.
    pub(crate) is_current: bool,
    pub time: Millis,
}

impl Grade {
    pub fn is_by_person(&self) -> bool {
        matches!(self.source, Source::Person | Source::Adjudication)
    }

    pub fn verdict(&self) -> Verdict {
        Verdict { score: self.score, is_certain: self.is_certain, reason: self.comment.clone() }
    }

    pub(crate) fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            answer_id: row.get("answer_id")?,
            pile: row.get("pile")?,
            source: row.word("source")?,
            grader: row.get("grader")?,
            score: score_of(row)?,
            is_certain: row.get("is_certain")?,
            axes: row.json("axes")?,
            tags: row.json("tags")?,
            comment: row.get("comment")?,
            rubric_version: row.get("version")?,
            is_old_rubric: row.get("is_old_rubric")?,
            is_requeued: row.get("is_requeued")?,
            is_taken_back: row.get::<Option<Millis>>("taken_back_at")?.is_some(),
            is_current: row.get("is_current")?,
            time: row.get("created_at")?,
        })
    }
}

pub(super) fn score_of(row: &Row) -> Result<Option<Score>> {
    let terms = row.get::<Option<i64>>("score_numerator")?.zip(row.get("score_denominator")?);
    Ok(terms.and_then(|(numerator, denominator)| Score::fraction(numerator, denominator)))
}

macro_rules! grades_where {
    ($condition:literal) => {
        sql(concat!(
            "SELECT grades.*, version, is_requeued, answer_revision = revision AS is_current,
                    EXISTS (SELECT 1 FROM rubrics AS newer WHERE newer.study_id = rubrics.study_id
                            AND newer.name = rubrics.name AND newer.version > rubrics.version) AS is_old_rubric
             FROM grades CROSS JOIN answers CROSS JOIN rubrics
             WHERE answers.id = answer_id AND rubrics.id = rubric_id AND ",
            $condition
        ))
    };
}

/// The newest check of the answer's present text.
pub fn latest_check(answer_id: i64) -> Query {
    grades_where!(
        "answer_id = $1 AND answer_revision = revision AND source = 'checker' ORDER BY grades.id DESC LIMIT 1"
    )
    .bind(answer_id)
}

/// Grades, oldest first, found by what they apply to.
#[derive(Default)]
pub struct Ledger {
    pub grades: Vec<Grade>,
    by_pile: HashMap<String, Vec<usize>>,
    checks_by_answer: HashMap<i64, Vec<usize>>,
}

impl Ledger {
    pub async fn of_study(snapshot: &mut Transaction, study_id: i64) -> Result<Self> {
        let query = grades_where!("answers.study_id = $1 ORDER BY grades.id");
        Self::from_rows(query.bind(study_id).all(snapshot).await?)
    }

    /// What bears on the answers of a span of attempts.
    pub async fn of_attempts(
        snapshot: &mut Transaction,
        study_id: i64,
        (first, last): (i64, i64),
    ) -> Result<Self> {
        let query = grades_where!(
            "grades.id IN (
                 SELECT given.id FROM attempts CROSS JOIN answers AS own CROSS JOIN grades AS given
                 WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND own.attempt_id = attempts.id
                   AND (given.answer_id = own.id OR given.pile = own.pile)
             ) ORDER BY grades.id"
        );
        Self::from_rows(query.bind(study_id).bind(first).bind(last).all(snapshot).await?)
    }

    /// The query for what bears on one answer.
    pub fn around(answer_id: i64, pile: Option<&str>) -> Query {
        grades_where!("(answer_id = $1 OR grades.pile = $2) ORDER BY grades.id")
            .bind(answer_id)
            .bind(pile)
    }

    pub fn from_rows(rows: Vec<Row>) -> Result<Self> {
        let mut ledger = Self::default();
        for (index, row) in rows.into_iter().enumerate() {
            let grade = Grade::from_row(&row)?;
            match &grade.pile {
                Some(pile) => ledger.by_pile.entry(pile.clone()).or_default().push(index),
                None if grade.is_current => {
                    ledger.checks_by_answer.entry(grade.answer_id).or_default().push(index)
                }
                None => {}
            }
            ledger.grades.push(grade);
        }
        Ok(ledger)
    }

    /// Those of people and judges.
    pub fn of_pile(&self, pile: &str) -> Vec<&Grade> {
        self.at(self.by_pile.get(pile)).collect()
    }

    /// The checks of the answer's present text, then the grades of its pile.
    pub fn of_answer(&self, answer_id: i64, pile: Option<&str>) -> Vec<&Grade> {
        let shared = pile.and_then(|pile| self.by_pile.get(pile));
        self.at(self.checks_by_answer.get(&answer_id)).chain(self.at(shared)).collect()
    }

    fn at<'a>(&'a self, indices: Option<&'a Vec<usize>>) -> impl Iterator<Item = &'a Grade> {
        indices.into_iter().flatten().map(|&index| &self.grades[index])
    }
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
        sql("INSERT INTO grades (answer_id, answer_revision, pile, source, grader, account_id, score_numerator,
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
