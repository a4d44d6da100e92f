//! Grades, oldest first, found by what they apply to.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use foldhash::HashMap;

use super::grades::score_of;
use super::{Grade, pile};
use crate::db::{Interned, Query, Row, Transaction, quick, sql};
use crate::time::Millis;
use crate::{Error, Result};

/// A grade's position, from 1.
type Link = Option<NonZeroU32>;

/// A large ledger's maps are far from the processor's cache. Their entries are therefore sought in
/// tight loops, whose waits for memory overlap.
const GRADES_AT_ONCE: usize = 500;

/// What a grade applies to.
enum Subject {
    Pile(pile::Key),
    Answer(i64),
    EarlierText,
}

#[derive(Default)]
pub struct Ledger {
    pub grades: Vec<Grade>,
    /// The newest of each pile, and the newest check of each answer's present text.
    by_pile: HashMap<pile::Key, Link>,
    checks_by_answer: HashMap<i64, Link>,
    /// For each grade, the one before it of the same pile or answer.
    earlier: Vec<Link>,
}

#[derive(Default)]
struct Reading {
    ledger: Ledger,
    /// Of the last grades, which are not yet in the maps.
    subjects: Vec<Subject>,
    /// By id: its version, whether there is a newer one, and whether its answers were queued again.
    rubrics: BTreeMap<i64, (i64, bool, bool)>,
    graders: Interned<str>,
    axes: Interned<BTreeMap<String, bool>>,
    tags: Interned<Vec<String>>,
}

macro_rules! grades_where {
    ($kind:ident, $condition:literal) => {
        $kind(concat!(
            "SELECT id, answer_id, pile, source, grader, score_numerator, score_denominator, is_certain, axes, tags,
                    comment, rubric_id, created_at, taken_back_at,
                    CASE WHEN pile IS NULL THEN answer_revision = (SELECT revision FROM answers WHERE id = answer_id) END AS is_current
             FROM grades WHERE ",
            $condition,
            " ORDER BY id"
        ))
    };
}

impl Ledger {
    pub async fn of_study(snapshot: &mut Transaction, study_id: i64) -> Result<Self> {
        // By its rubrics, which spares looking up each grade's answer.
        let query = grades_where!(sql, "rubric_id IN (SELECT id FROM rubrics WHERE study_id = $1)");
        Self::read(snapshot, study_id, query.bind(study_id)).await
    }

    /// What bears on the answers of a span of attempts.
    pub async fn of_attempts(
        snapshot: &mut Transaction,
        study_id: i64,
        (first, last): (i64, i64),
    ) -> Result<Self> {
        let query = grades_where!(
            sql,
            "id IN (SELECT given.id FROM attempts CROSS JOIN answers AS own CROSS JOIN grades AS given
                    WHERE attempts.study_id = $1 AND attempts.id BETWEEN $2 AND $3 AND own.attempt_id = attempts.id
                      AND (given.answer_id = own.id OR given.pile = own.pile))"
        );
        Self::read(snapshot, study_id, query.bind(study_id).bind(first).bind(last)).await
    }

    /// What bears on one answer.
    pub async fn around(
        transaction: &mut Transaction,
        study_id: i64,
        answer_id: i64,
        pile: Option<&str>,
    ) -> Result<Self> {
        Self::read(
            transaction,
            study_id,
            grades_where!(quick, "(answer_id = $1 OR pile = $2)").bind(answer_id).bind(pile),
        )
        .await
    }

    async fn read(transaction: &mut Transaction, study_id: i64, grades: Query) -> Result<Self> {
        let rubrics = quick(
            "SELECT id, version, is_requeued, EXISTS (SELECT 1 FROM rubrics AS newer WHERE newer.study_id = $1
                                                      AND newer.name = rubrics.name AND newer.version > rubrics.version) AS is_old
             FROM rubrics WHERE study_id = $1",
        );
        let note = |reading: &mut Reading, row: &Row| {
            reading.rubrics.insert(
                row.get("id")?,
                (row.get("version")?, row.get("is_old")?, row.get("is_requeued")?),
            );
            Ok(())
        };
        let reading = rubrics.bind(study_id).fold(transaction, Reading::default(), note).await?;
        let mut reading = grades.fold(transaction, reading, Reading::add).await?;
        reading.link()?;
        Ok(reading.ledger)
    }

    /// Those of people and judges.
    pub fn of_pile(&self, pile: pile::Key) -> Vec<&Grade> {
        self.oldest_first([self.by_pile.get(&pile).copied().flatten(), None])
    }

    /// The checks of the answer's present text, then the grades of its pile.
    pub fn of_answer(&self, answer_id: i64, pile: Option<pile::Key>) -> Vec<&Grade> {
        self.oldest_first(self.newest(answer_id, pile))
    }

    /// The same, sooner, for each of many ids with their piles.
    pub fn of_answers(
        &self,
        answers: impl Iterator<Item = (i64, Option<pile::Key>)>,
    ) -> Vec<Vec<&Grade>> {
        let newest: Vec<[Link; 2]> = answers.map(|(id, pile)| self.newest(id, pile)).collect();
        newest.into_iter().map(|links| self.oldest_first(links)).collect()
    }

    fn newest(&self, answer_id: i64, pile: Option<pile::Key>) -> [Link; 2] {
        [pile.and_then(|pile| self.by_pile.get(&pile)), self.checks_by_answer.get(&answer_id)]
            .map(|link| link.copied().flatten())
    }

    fn oldest_first(&self, newest: [Link; 2]) -> Vec<&Grade> {
        let mut grades = Vec::new();
        for mut next in newest {
            while let Some(link) = next {
                let index = link.get() as usize - 1;
                grades.push(&self.grades[index]);
                next = self.earlier[index];
            }
        }
        grades.reverse();
        grades
    }
}

impl Reading {
    fn add(&mut self, row: &Row) -> Result<()> {
        let rubric = self.rubrics.get(&row.get("rubric_id")?);
        let &(rubric_version, is_old_rubric, is_requeued) =
            rubric.ok_or_else(|| Error::internal("A grade's rubric is not its study's."))?;
        let answer_id = row.get("answer_id")?;
        self.ledger.grades.push(Grade {
            id: row.get("id")?,
            answer_id,
            source: row.word("source")?,
            grader: self.graders.text(row, "grader")?,
            score: score_of(row)?,
            is_certain: row.get("is_certain")?,
            axes: self.axes.json(row, "axes")?,
            tags: self.tags.json(row, "tags")?,
            comment: row.get("comment")?,
            rubric_version,
            is_old_rubric,
            is_requeued,
            is_taken_back: row.get::<Option<Millis>>("taken_back_at")?.is_some(),
            time: row.get("created_at")?,
        });
        self.subjects.push(match row.get("pile")? {
            Some(pile) => Subject::Pile(pile::Key::of(pile)),
            None if row.get("is_current")? => Subject::Answer(answer_id),
            None => Subject::EarlierText,
        });
        if self.subjects.len() == GRADES_AT_ONCE { self.link() } else { Ok(()) }
    }

    fn link(&mut self) -> Result<()> {
        let Ledger { by_pile, checks_by_answer, earlier, .. } = &mut self.ledger;
        for subject in self.subjects.drain(..) {
            let own = NonZeroU32::new(u32::try_from(earlier.len() + 1).map_err(Error::internal)?);
            let replaced = match subject {
                Subject::Pile(pile) => by_pile.insert(pile, own),
                Subject::Answer(id) => checks_by_answer.insert(id, own),
                Subject::EarlierText => None,
            };
            earlier.push(replaced.flatten());
        }
        Ok(())
    }
}
