//! Differences between populations, level by level.

use std::collections::BTreeMap;

use stats::Estimate;

use super::Cell;
use crate::{Result, off_thread};

#[derive(Debug, Clone)]
pub struct Comparison {
    pub split: Vec<String>,
    pub level: String,
    pub population_a: String,
    pub population_b: String,
    pub n_a: usize,
    pub n_b: usize,
    /// a − b.
    pub difference: Estimate,
    pub p: Option<f64>,
    pub p_holm: Option<f64>,
    pub family: String,
    pub is_provisional: bool,
    pub same_questions: bool,
    /// Answers on either side whose score is a model judge's.
    pub judged: usize,
}

/// Every pair of populations in name order, at each level where both have scores. A pair has two
/// Holm families, its pooled levels and its others, so adding a population changes no other row.
pub async fn compare(cells: &[Cell]) -> Result<Vec<Comparison>> {
    let cells = cells.to_vec();
    off_thread(move || {
        let groups: Vec<&[Cell]> =
            cells.chunk_by(|a, b| (&a.split, &a.population) == (&b.split, &b.population)).collect();
        let mut rows = Vec::new();
        for (index, a) in groups.iter().enumerate() {
            for b in groups[index + 1..].iter().filter(|b| b[0].split == a[0].split) {
                rows.extend(compare_pair(a, b));
            }
        }
        rows
    })
    .await
}

fn compare_pair(a: &[Cell], b: &[Cell]) -> Vec<Comparison> {
    let mut rows: Vec<Comparison> =
        a.iter().filter_map(|a| compare_cells(a, b.iter().find(|b| b.level == a.level)?)).collect();
    let mut families = BTreeMap::<String, Vec<&mut Comparison>>::new();
    for row in rows.iter_mut().filter(|row| row.p.is_some()) {
        families.entry(row.family.clone()).or_default().push(row);
    }
    for family in families.into_values() {
        let adjusted = stats::holm(&family.iter().filter_map(|row| row.p).collect::<Vec<_>>());
        for (row, p_holm) in family.into_iter().zip(adjusted) {
            row.p_holm = Some(p_holm);
        }
    }
    rows
}

fn compare_cells(a: &Cell, b: &Cell) -> Option<Comparison> {
    let levels = if a.is_pooled { "pooled levels" } else { "levels" };
    let split: String = a.split.iter().map(|value| format!(", {value}")).collect();
    Some(Comparison {
        split: a.split.clone(),
        level: a.level.clone(),
        population_a: a.population.clone(),
        population_b: b.population.clone(),
        n_a: a.scores.len(),
        n_b: b.scores.len(),
        difference: stats::difference(a.estimate?, b.estimate?),
        p: stats::permutation_p(&a.scores, &b.scores),
        p_holm: None,
        family: format!("exploratory: {} and {}, {levels}{split}", a.population, b.population),
        is_provisional: a.is_provisional() || b.is_provisional(),
        same_questions: a.questions == b.questions,
        judged: a.judged + b.judged,
    })
}
