//! Reads and adds grades. Whoever adds one must then call on `standing`.

use std::collections::BTreeMap;
use std::sync::Arc;

use quiz::{Mark, Rubric, Score};
use rustc_hash::FxHashMap;

use crate::db::{Database, Row, Shared, Statement, Transaction, decode, json, sql, values};
use crate::model::{AccountId, AnswerId, Grade, GradeId, GradeSource, Pile, RubricId, StudyId};
use crate::time::Millis;
use crate::{Busy, Result, Word};

/// A query for a `Grade`, after some other columns, from the tables and on the condition given.
macro_rules! with_grade {
    ($columns:expr, $from:literal, $condition:expr) => {
        concat!(
            "SELECT ",
            $columns,
            ", grades.id, answer_id, source, grader, score_numerator, score_denominator, is_certain,
                 axes, tags, comment, is_for_author, version AS rubric_version,
                 EXISTS (SELECT 1 FROM rubrics AS newer WHERE newer.study_id = rubrics.study_id
                     AND newer.name = rubrics.name AND newer.version > rubrics.version)
                     OR is_outdated AS is_old_rubric,
                 is_requeued OR is_to_redo AS is_requeued,
                 taken_back_at IS NOT NULL AS is_taken_back, grades.created_at AS time
             FROM ",
            $from,
            " CROSS JOIN rubrics WHERE rubrics.id = rubric_id AND ",
            $condition
        )
    };
}
pub(crate) use with_grade;

pub type GradesByPile = FxHashMap<Pile, Vec<Grade>>;

/// A study's grades by people and judges, as far as agreement needs them.
pub struct Readings {
    /// Of the piles that have several, or a judge's. Oldest first.
    pub compared: GradesByPile,
    /// The piles that one person alone has graded, in order, each with that person.
    pub lone: Vec<(Pile, Arc<String>)>,
}

/// Most piles have one grade, and reading those in full would take most of the time.
pub fn of_study(snapshot: &mut Transaction, study: StudyId) -> Busy<'_, Readings> {
    const LIVE: &str = "
        SELECT pile, grades.id, source, grader FROM grades CROSS JOIN rubrics
        WHERE rubrics.id = rubric_id AND study_id = $1 AND source <> 'checker' AND taken_back_at IS NULL";
    const CHOSEN: &str = with_grade!("pile", "grades", "grades.id = ANY($1)");
    Box::pin(async move {
        let (mut live, mut names) = (Vec::new(), Shared::default());
        let mut add = |row: &dyn Row| {
            let (pile, id, source, grader): (Pile, GradeId, GradeSource, _) = decode(row)?;
            live.push((pile, id, source, names.text(grader)));
            Ok(())
        };
        snapshot.scan(sql!(LIVE, study), &mut add).await?;
        live.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let (mut lone, mut others) = (Vec::new(), Vec::new());
        for grades in live.chunk_by(|a, b| a.0 == b.0) {
            match grades {
                [(pile, _, GradeSource::Person, grader)] => {
                    lone.push((pile.clone(), grader.clone()))
                }
                _ => others.extend(grades.iter().map(|(_, id, ..)| *id)),
            }
        }
        others.sort_unstable();
        Ok(Readings { compared: by_pile(snapshot, sql!(CHOSEN, others[..])).await?, lone })
    })
}

pub async fn of_piles(transaction: &mut Transaction, piles: &[Pile]) -> Result<GradesByPile> {
    by_pile(transaction, sql!(with_grade!("pile", "grades", "pile = ANY($1)"), piles)).await
}

fn by_pile(transaction: &mut Transaction, query: Statement) -> Busy<'_, GradesByPile> {
    Box::pin(async move {
        let mut piles = GradesByPile::default();
        transaction
            .each(query, |(pile, grade)| {
                // Most piles have one grade, and a list would begin with room for four.
                piles.entry(pile).or_insert_with(|| Vec::with_capacity(1)).push(grade)
            })
            .await?;
        piles.values_mut().for_each(|grades| grades.sort_by_key(|grade| grade.id));
        Ok(piles)
    })
}

/// The checks of its present text and the grades of its pile, oldest first.
pub async fn of_answer(db: &Database, answer: AnswerId) -> Result<Vec<Grade>> {
    db.all(answer_query(answer)).await
}

pub async fn of_answer_in(transaction: &mut Transaction, answer: AnswerId) -> Result<Vec<Grade>> {
    transaction.all(answer_query(answer)).await
}

fn answer_query(answer: AnswerId) -> Statement {
    const OF_ANSWER: &str = with_grade!(
        "revision",
        "answers CROSS JOIN grades",
        "answers.id = $1 AND (grades.pile = answers.pile
             OR answer_id = answers.id AND answer_revision = revision AND source = 'checker')
         ORDER BY grades.id"
    );
    sql!(OF_ANSWER, answer)
}

#[derive(Clone)]
pub struct NewGrade<'a> {
    pub answer: AnswerId,
    pub revision: i64,
    /// Missing for a checker's, which is for that revision of that answer alone.
    pub pile: Option<&'a Pile>,
    pub source: GradeSource,
    pub grader: &'a str,
    /// The account and the stamp, if it was given at the desk.
    pub act: Option<(AccountId, &'a str)>,
    pub rubric: RubricId,
    pub score: Option<Score>,
    pub is_certain: bool,
    pub axes: BTreeMap<String, bool>,
    pub tags: &'a [String],
    pub comment: &'a str,
    pub is_for_author: bool,
}

impl<'a> NewGrade<'a> {
    /// With no score yet, nor anything else that is optional.
    pub fn of(answer: AnswerId, source: GradeSource, grader: &'a str, rubric: RubricId) -> Self {
        Self {
            answer,
            revision: 0,
            pile: None,
            source,
            grader,
            act: None,
            rubric,
            score: None,
            is_certain: false,
            axes: BTreeMap::new(),
            tags: &[],
            comment: "",
            is_for_author: false,
        }
    }

    /// With the score that the mark earns, and whether it meets each axis.
    pub fn marked(self, rubric: &Rubric, mark: &Mark) -> Result<Self> {
        let axes = match (rubric, mark) {
            (Rubric::Axes(axes), Mark::AxesMet(met)) => {
                axes.iter().map(|axis| (axis.id.clone(), met.contains(&axis.id))).collect()
            }
            _ => BTreeMap::new(),
        };
        Ok(Self { score: Some(rubric.score(mark)?), axes, ..self })
    }
}

pub fn add(transaction: &mut Transaction, grades: &[NewGrade<'_>], now: Millis) -> Result<()> {
    const ADD: &str = "
        INSERT INTO grades (answer_id, answer_revision, pile, source, grader, account_id, stamp,
            rubric_id, score_numerator, score_denominator, is_certain, axes, tags, comment,
            is_for_author, created_at)
        VALUES ...";
    let row = |grade: &NewGrade<'_>| {
        let (account, stamp) = grade.act.unzip();
        Ok(values![
            grade.answer,
            grade.revision,
            grade.pile,
            grade.source.word(),
            grade.grader,
            account,
            stamp,
            grade.rubric,
            grade.score.map(Score::numerator),
            grade.score.map(Score::denominator),
            grade.is_certain,
            json(&grade.axes)?,
            json(&grade.tags)?,
            grade.comment,
            grade.is_for_author,
            now
        ])
    };
    transaction.queue_rows(ADD, grades.iter().map(row).collect::<Result<_>>()?);
    Ok(())
}
