//! A sample of the settled answers still goes to people, so that the checkers can be trusted for a reason.

use std::collections::{BTreeMap, HashSet};

use quiz::{Random, Score};
use stats::Estimate;

use crate::access::{Caller, Role, authorize};
use crate::db::{Row, Transaction, quick, sql};
use crate::grading::pile;
use crate::grading::{Ledger, Source, final_score, independent, settled_score};
use crate::{Engine, Result, off_thread};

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
    pub attempt_id: i64,
    pub question: String,
    pub checker: Score,
    pub people: Score,
}

impl PopulationAudit {
    /// The share that agree, with its Jeffreys interval.
    pub fn agreement(&self) -> Option<Estimate> {
        let outcomes: Vec<f64> =
            (0..self.graded).map(|index| f64::from(index < self.agreed)).collect();
        stats::bounded_interval(&outcomes, (0.0, 1.0))
    }
}

pub async fn audit(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<Audit> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let mut snapshot = engine.db.snapshot().await?;
    let ledger = Ledger::of_study(&mut snapshot, study.id).await?;
    let rows = sql("SELECT answers.id, pile, attempt_id, question, COALESCE(population, '') AS population,
                           COALESCE(is_audited, FALSE) AS is_audited
                    FROM answers JOIN attempts ON attempts.id = attempt_id JOIN respondents ON respondents.id = respondent_id
                    WHERE answers.study_id = $1 AND pile IS NOT NULL
                      AND EXISTS (SELECT 1 FROM grades WHERE answer_id = answers.id AND source = 'checker') ORDER BY answers.id")
    .bind(study.id)
    .all(&mut snapshot)
    .await?;
    off_thread(move || summed(&rows, &ledger)).await?
}

fn summed(rows: &[Row], ledger: &Ledger) -> Result<Audit> {
    let mut audit = Audit::default();
    let (mut sampled, mut disagreed) = (HashSet::new(), HashSet::new());
    for row in rows {
        let (population, pile): (String, String) = (row.get("population")?, row.get("pile")?);
        let grades = ledger.of_answer(row.get("id")?, Some(pile::Key::of(&pile)));
        if grades.iter().all(|grade| grade.source != Source::Checker) {
            continue;
        }
        let counts = audit.populations.entry(population.clone()).or_default();
        counts.checked += 1;
        let Some(checker) = settled_score(&grades) else { continue };
        counts.settled += 1;
        // One reading of identical answers is one piece of evidence.
        if row.get("is_audited")? && sampled.insert((population, pile.clone())) {
            let unaided: Vec<Score> =
                independent(&grades).iter().filter_map(|grade| grade.score).collect();
            counts.sampled += 1;
            counts.graded += usize::from(!unaided.is_empty());
            counts.agreed += usize::from(Score::mean(&unaided) == Some(checker));
        }
        if let Some(people) = final_score(&grades, false).filter(|people| people.score != checker)
            && disagreed.insert(pile)
        {
            audit.disagreements.push(Disagreement {
                attempt_id: row.get("attempt_id")?,
                question: row.get("question")?,
                checker,
                people: people.score,
            });
        }
    }
    Ok(audit)
}

/// Whether a newly settled answer joins the sample. With a share of a tenth, one is drawn at random
/// from each ten of a population: every tenth would fall on the same question of each form.
pub(super) async fn draw(
    transaction: &mut Transaction,
    study_id: i64,
    population: &str,
    share: Score,
) -> Result<bool> {
    let stratum = quick("INSERT INTO audit_strata (study_id, population, settled, sampled) VALUES ($1, $2, 1, 0)
                       ON CONFLICT (study_id, population) DO UPDATE SET settled = audit_strata.settled + 1
                       RETURNING settled, sampled")
    .bind(study_id)
    .bind(population)
    .one(&mut *transaction)
    .await?;
    let (settled, sampled) = (stratum.get::<i64>("settled")?, stratum.get::<i64>("sampled")?);
    let seed = Random::derive(study_id as u64, population, sampled as u64);
    let offset = Random::new(seed).below(share.denominator() as u64) as i64;
    let is_drawn = settled * share.numerator() > sampled * share.denominator() + offset;
    if is_drawn {
        quick(
            "UPDATE audit_strata SET sampled = sampled + 1 WHERE study_id = $1 AND population = $2",
        )
        .bind(study_id)
        .bind(population)
        .run(transaction)
        .await?;
    }
    Ok(is_drawn)
}
