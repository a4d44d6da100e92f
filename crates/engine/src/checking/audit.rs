//! A sample of the settled answers still goes to people, so that the checkers can be trusted for a reason.

use std::collections::{BTreeMap, HashMap, HashSet};

use quiz::{Random, Score};
use serde::Deserialize;
use stats::Estimate;

use crate::access::Permit;
use crate::db::{Transaction, sql};
use crate::ledger::{self, GradesByPile};
use crate::model::{
    AnswerId, AttemptId, Grade, GradeSource, Pile, Study, not_set_aside, score_in_row,
};
use crate::{Busy, Result, off_thread, standing};

#[derive(Debug, Default)]
pub struct Audit {
    pub populations: BTreeMap<String, PopulationAudit>,
    /// Every settled answer that people scored differently, in the sample or not.
    pub disagreements: Vec<Disagreement>,
}

#[derive(Debug, Default, PartialEq)]
pub struct PopulationAudit {
    pub checked: usize,
    pub settled: usize,
    /// Identical answers count once, here and below.
    pub sampled: usize,
    /// Those of the sample that a person has graded.
    pub graded: usize,
    pub agreed: usize,
}

#[derive(Debug)]
pub struct Disagreement {
    pub attempt_id: AttemptId,
    pub question: String,
    pub checker: Score,
    pub people: Score,
}

impl PopulationAudit {
    /// The share that agree, with its interval.
    pub fn agreement(&self) -> Option<Estimate> {
        let outcomes: Vec<f64> =
            (0..self.graded).map(|index| f64::from(index < self.agreed)).collect();
        stats::Summary::of(&outcomes, (0.0, 1.0)).map(stats::mid_p_interval)
    }
}

#[derive(Deserialize)]
struct CheckedAnswer {
    pile: Pile,
    attempt_id: AttemptId,
    question: String,
    population: String,
    is_audited: Option<bool>,
    is_certain: bool,
    /// The checker's.
    #[serde(deserialize_with = "score_in_row")]
    score: Option<Score>,
}

pub fn audit(permit: &Permit) -> Busy<'_, Audit> {
    Box::pin(async move {
        const CHECKED: &str = concat!("
            SELECT people.score_numerator AS top, people.score_denominator AS bottom, checked.*
            FROM (SELECT answers.id, check_id, answers.pile, attempt_id, question, is_audited,
                    COALESCE(population, '') AS population, is_certain, score_numerator, score_denominator
                FROM answers JOIN grades ON grades.id = check_id JOIN attempts ON attempts.id = attempt_id
                    JOIN respondents ON respondents.id = respondent_id
                WHERE answers.study_id = $1 AND check_id <> 0 AND ", not_set_aside!(), ") AS checked
            LEFT JOIN standings AS people ON people.check_id = checked.check_id AND people.pile = checked.pile
                AND source IN ('person', 'adjudication') AND NOT is_requeued
            ORDER BY checked.id");
        let mut snapshot = permit.db().snapshot().await?;
        snapshot.map_file().await?;
        let (mut answers, mut scores, mut audited) = (Vec::new(), HashMap::new(), Vec::new());
        let add = |(top, bottom, answer): (Option<i64>, Option<i64>, CheckedAnswer)| {
            let by_people = top.zip(bottom).and_then(|(top, bottom)| Score::fraction(top, bottom));
            if let Some(score) = by_people {
                scores.insert(answer.pile.clone(), score);
                audited.extend((answer.is_audited == Some(true)).then(|| answer.pile.clone()));
            }
            answers.push(answer);
        };
        snapshot.each(sql!(CHECKED, permit.study.id), add).await?;
        audited.sort();
        audited.dedup();
        let grades = ledger::of_piles(&mut snapshot, &audited).await?;
        off_thread(move || summed(answers, &grades, scores)).await
    })
}

fn summed(
    answers: Vec<CheckedAnswer>,
    grades: &GradesByPile,
    mut peoples_scores: HashMap<Pile, Score>,
) -> Audit {
    let (mut audit, mut sampled) = (Audit::default(), HashSet::new());
    for answer in answers {
        let CheckedAnswer { pile, attempt_id, question, population, .. } = answer;
        let counts = audit.populations.entry(population.clone()).or_default();
        counts.checked += 1;
        let Some(checker) = answer.score.filter(|_| answer.is_certain) else { continue };
        counts.settled += 1;
        // One reading of identical answers is one piece of evidence.
        if answer.is_audited == Some(true) && sampled.insert((population, pile.clone())) {
            let readings = readings(grades.get(&pile).map_or(&[], Vec::as_slice));
            counts.sampled += 1;
            counts.graded += usize::from(!readings.is_empty());
            counts.agreed +=
                usize::from(!readings.is_empty() && readings.iter().all(|&score| score == checker));
        }
        if let Some(&people) = peoples_scores.get(&pile).filter(|&&people| people != checker) {
            peoples_scores.remove(&pile);
            audit.disagreements.push(Disagreement { attempt_id, question, checker, people });
        }
    }
    audit
}

/// The graders' mean and any adjudication, without those that are to be redone.
fn readings(grades: &[Grade]) -> Vec<Score> {
    let counting = standing::counting(grades);
    let scores = |source| {
        let own = counting.iter().filter(move |grade| grade.source == source && !grade.is_requeued);
        own.filter_map(|grade| grade.score)
    };
    let adjudicated = scores(GradeSource::Adjudication).next_back();
    Score::mean_of(scores(GradeSource::Person)).into_iter().chain(adjudicated).collect()
}

/// Decides which newly settled answers join the sample. With a share of a tenth, one is drawn at
/// random from each ten of a population: every tenth would fall on the same question of each form.
pub(super) async fn draw(
    transaction: &mut Transaction,
    study: &Study,
    population: &str,
    answers: Vec<AnswerId>,
) -> Result<()> {
    const SO_FAR: &str =
        "SELECT settled, sampled FROM audit_strata WHERE study_id = $1 AND population = $2";
    const COUNT: &str = "
        INSERT INTO audit_strata (study_id, population, settled, sampled) VALUES ($1, $2, $3, $4)
        ON CONFLICT (study_id, population) DO UPDATE SET settled = $3, sampled = $4";
    const MARK: &str = "UPDATE answers SET is_audited = (id = ANY($1)) WHERE id = ANY($2)";
    let so_far = transaction.optional(sql!(SO_FAR, study.id, population)).await?;
    let (mut settled, mut sampled): (i64, i64) = so_far.unwrap_or_default();
    let (share, mut drawn) = (study.definition.audit_share, Vec::new());
    for &answer in &answers {
        settled += 1;
        let seed = Random::derive(study.id.0 as u64, population, sampled as u64);
        let offset = Random::new(seed).below(share.denominator() as u64) as i64;
        if settled * share.numerator() > sampled * share.denominator() + offset {
            sampled += 1;
            drawn.push(answer);
        }
    }
    transaction.queue(sql!(COUNT, study.id, population, settled, sampled));
    transaction.queue(sql!(MARK, drawn[..], answers[..]));
    Ok(())
}
