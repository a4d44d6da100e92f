//! The population × level table.

use std::collections::{BTreeMap, BTreeSet};

use quiz::{Level, Score};
use stats::Estimate;

use super::records::AttemptRecord;
use crate::attempts::AnswerState;

#[derive(Debug, Clone, Default)]
pub struct Cell {
    /// The values of the conditions that the table is split by.
    pub split: Vec<String>,
    pub population: String,
    pub level: String,
    /// Whether this level pools others, as `4` and `all` do.
    pub is_pooled: bool,
    /// One mean for each respondent who has a final score here.
    pub scores: Vec<f64>,
    pub estimate: Option<Estimate>,
    pub skipped: usize,
    /// Answers whose score is a model judge's.
    pub judged: usize,
    /// Answers that were graded under an earlier rubric.
    pub old_rubric: usize,
    pub left_out: LeftOut,
    /// The questions behind the scores.
    pub questions: BTreeSet<String>,
}

/// Answers that are not in the mean. None of them is a 0.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct LeftOut {
    pub ungraded: usize,
    pub failed: usize,
    pub not_reached: usize,
    pub not_asked: usize,
}

impl Cell {
    /// The easy answers tend to be graded first, so a partial mean is biased.
    pub fn is_provisional(&self) -> bool {
        self.left_out.ungraded > 0
    }

    pub fn level_order(&self) -> (bool, u64, &str) {
        Level::order(&self.level)
    }
}

pub fn cells(study: &quiz::Study, attempts: &[AttemptRecord], by: &[String]) -> Vec<Cell> {
    let mut groups = BTreeMap::<(Vec<String>, &str), BTreeMap<&str, Cell>>::new();
    for attempt in attempts.iter().filter(|attempt| attempt.excluded_by.is_none()) {
        let Some(population) = &attempt.population else { continue };
        add(groups.entry((attempt.split(by), population)).or_default(), attempt);
    }
    let (lowest, highest) = study.score_range();
    let mut table = Vec::new();
    for ((split, population), cells) in groups {
        let first = table.len();
        table.extend(cells.into_iter().map(|(level, cell)| Cell {
            split: split.clone(),
            population: population.to_owned(),
            level: level.to_owned(),
            estimate: stats::bounded_interval(&cell.scores, (lowest.to_f64(), highest.to_f64())),
            ..cell
        }));
        table[first..].sort_by(|a, b| a.level_order().cmp(&b.level_order()));
    }
    table
}

/// The unit is the respondent, so their scores within a cell are averaged first.
fn add<'a>(cells: &mut BTreeMap<&'a str, Cell>, attempt: &'a AttemptRecord) {
    let mut own_scores = BTreeMap::<&str, Vec<Score>>::new();
    for answer in &attempt.answers {
        for level in [Some(answer.level.as_str()), Level::pool_of(&answer.level), Some(Level::ALL)]
            .into_iter()
            .flatten()
        {
            let cell = cells.entry(level).or_default();
            cell.is_pooled |= level != answer.level;
            cell.judged += usize::from(answer.is_judged());
            cell.old_rubric += usize::from(answer.is_old_rubric);
            match answer.state {
                AnswerState::Skipped => cell.skipped += 1,
                AnswerState::Failed => cell.left_out.failed += 1,
                AnswerState::NotReached => cell.left_out.not_reached += 1,
                AnswerState::NotAsked => cell.left_out.not_asked += 1,
                AnswerState::Answered | AnswerState::Truncated | AnswerState::Refused => {
                    cell.left_out.ungraded += usize::from(answer.score.is_none());
                }
            }
            if let Some((score, _)) = answer.score {
                own_scores.entry(level).or_default().push(score);
                if !cell.questions.contains(&answer.question) {
                    cell.questions.insert(answer.question.clone());
                }
            }
        }
    }
    for (level, scores) in own_scores {
        cells.entry(level).or_default().scores.extend(Score::mean(&scores).map(Score::to_f64));
    }
}
