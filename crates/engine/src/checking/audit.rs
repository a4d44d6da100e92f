//! A sample of the settled answers still goes to people, so that the checkers can be trusted for a reason.

use std::collections::BTreeMap;

use quiz::{Random, Score};
use stats::Estimate;

use crate::access::{Caller, Role, authorize};
use crate::db::{Row, Transaction, sql};
use crate::grading::{Grade, Source, final_score, settled_score};
use crate::{Engine, Result};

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
    let rows = sql("SELECT answer_id, attempt_id, question, COALESCE(population, '') AS population,
                           COALESCE(is_audited, FALSE) AS is_audited,
                           source, grader, score_numerator, score_denominator, is_certain
                    FROM grades JOIN answers ON answers.id = answer_id JOIN items ON items.id = item_id
                    JOIN attempts ON attempts.id = attempt_id JOIN respondents ON respondents.id = respondent_id
                    WHERE items.study_id = $1 AND checker IS NOT NULL AND answer_revision = revision ORDER BY grades.id")
    .bind(study.id)
    .all(&engine.db)
    .await?;
    let mut answers = BTreeMap::<i64, (&Row, Vec<Grade>)>::new();
    for row in &rows {
        answers
            .entry(row.get("answer_id")?)
            .or_insert((row, Vec::new()))
            .1
            .push(Grade::from_row(row)?);
    }
    let mut audit = Audit::default();
    for (row, grades) in answers
        .values()
        .filter(|(_, grades)| grades.iter().any(|grade| grade.source == Source::Checker))
    {
        let counts = audit.populations.entry(row.get("population")?).or_default();
        counts.checked += 1;
        let Some(checker) = settled_score(grades) else { continue };
        let people = final_score(grades)
            .filter(|(_, source)| *source != Source::Checker)
            .map(|(score, _)| score);
        counts.settled += 1;
        if row.get("is_audited")? {
            counts.sampled += 1;
            counts.graded += usize::from(people.is_some());
            counts.agreed += usize::from(people == Some(checker));
        }
        if let Some(people) = people.filter(|people| *people != checker) {
            audit.disagreements.push(Disagreement {
                attempt_id: row.get("attempt_id")?,
                question: row.get("question")?,
                checker,
                people,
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
    let stratum = sql("INSERT INTO audit_strata (study_id, population, settled, sampled) VALUES ($1, $2, 1, 0)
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
        sql(
            "UPDATE audit_strata SET sampled = sampled + 1 WHERE study_id = $1 AND population = $2",
        )
        .bind(study_id)
        .bind(population)
        .run(transaction)
        .await?;
    }
    Ok(is_drawn)
}
