//! From final scores to the tables and figures that a paper prints.

mod charts;
mod cohort;
mod comparison;
mod exploratory;
mod headcounts;
mod levels;
mod pairing;
mod planned;
mod tally;
mod traced;
mod view;
mod wording;

pub use charts::{Drawing, FigureFormat, FigureName};
pub use comparison::{Comparison, Contrast};
pub use headcounts::{Headcount, Sensitivity};
pub use levels::{Cell, LeftOut};
pub use planned::{HypothesisFinding, Tests};
pub use traced::{ANSWERS_PAGE, TracedAnswer};
pub use view::{Factors, Interval, View};
pub use wording::p_value;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::access::Permit;
use crate::catalogue::{self, Version};
use crate::db::{Transaction, sql};
use crate::model::{Hashes, Study};
use crate::records::{self, AttemptRecord, Counting};
use crate::{Busy, Error, Result, off_thread};

const MOST_SPLITS: usize = 40;

pub struct Results {
    pub study: Study,
    pub view: View,
    /// In order of split, population and level.
    pub cells: Vec<Cell>,
    pub headcounts: Vec<Headcount>,
    /// The study versions that are pooled.
    pub versions: BTreeSet<i64>,
    /// How many respondents are in runs and imports that are set aside.
    pub set_aside: usize,
    /// Each data set that the answers are to, in words.
    data_sets: BTreeSet<String>,
    /// What the whole study could be split or filtered by.
    pub factors: Factors,
    /// Those that pass the view's filters, excluded or not.
    attempts: Vec<AttemptRecord>,
    counting: Counting,
}

pub async fn results(permit: &Permit, view: View) -> Result<Arc<Results>> {
    read(&mut permit.db().snapshot().await?, permit.study.clone(), view).await
}

pub(crate) fn read(snapshot: &mut Transaction, study: Study, view: View) -> Busy<'_, Arc<Results>> {
    const SET_ASIDE: &str = "
        SELECT (SELECT COUNT(*) FROM runs JOIN attempts ON run_id = runs.id WHERE runs.study_id = $1 AND is_set_aside)
            + (SELECT COUNT(*) FROM imports JOIN attempts ON import_id = imports.id
                WHERE imports.study_id = $1 AND is_set_aside)";
    Box::pin(async move {
        let set_aside = snapshot.one(sql!(SET_ASIDE, study.id)).await?;
        let mut attempts = records::load(snapshot, &study).await?;
        let versions: Vec<Version> = snapshot.all(catalogue::versions(&study)).await?;
        let loaded = versions.into_iter().map(|version| (version.number, version.data)).collect();
        off_thread(move || {
            let factors = Factors::of(&study, &attempts);
            let view = view.checked(&study, &factors)?;
            view.apply(&study, &mut attempts);
            let counting = view.counting(&study);
            let mut results = Results {
                cells: Vec::new(),
set_aside,
                headcounts: headcounts::count(&study, &attempts, counting),
                versions: attempts.iter().map(|attempt| attempt.study_version).collect(),
                data_sets: data_sets(&study, &attempts, &loaded),
                study,
                view,
                factors,
                attempts,
                counting,
            };
            if results.splits(&results.view.by).len() > MOST_SPLITS {
                return Err(Error::invalid(
                    "That would split the results more than 40 ways. Filter them, or split by less.",
                ));
            }
            results.cells = levels::cells(&results, &results.view.by, counting);
            Ok(Arc::new(results))
        })
        .await?
    })
}

/// Freeing a large study takes a tenth of a second, which students should not wait for.
impl Drop for Results {
    fn drop(&mut self) {
        let attempts = std::mem::take(&mut self.attempts);
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn_blocking(move || drop(attempts));
        }
    }
}

fn data_sets(
    study: &Study,
    attempts: &[AttemptRecord],
    loaded: &BTreeMap<i64, Hashes>,
) -> BTreeSet<String> {
    let mut used = BTreeSet::new();
    for question in &study.definition.questions {
        let Some(name) = &question.data else { continue };
        let askers = attempts
            .iter()
            .filter(|attempt| attempt.answers.iter().any(|answer| answer.question == question.id));
        used.extend(
            askers.map(|attempt| {
                loaded.get(&attempt.study_version).and_then(|hashes| hashes.get(name))
            }),
        );
    }
    let describe = |hash: Option<&String>| {
        hash.map_or("the study file’s own".into(), |hash| {
            format!("the loaded set {}", &hash[..12])
        })
    };
    used.into_iter().map(describe).collect()
}

impl Results {
    /// For the costly parts, such as `tests` and `figure`.
    pub async fn compute<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T> {
        let results = self.clone();
        off_thread(move || work(&results)).await
    }

    /// What `n` counts.
    pub fn unit(&self) -> &'static str {
        self.study.definition.unit.word()
    }

    pub fn range(&self) -> (f64, f64) {
        let (lowest, highest) = self.study.definition.score_range();
        (lowest.to_f64(), highest.to_f64())
    }

    /// In name order. A population keeps its place, and so its colour, in every figure.
    pub fn populations(&self) -> Vec<&str> {
        self.cells
            .iter()
            .map(|cell| cell.population.as_str())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// One cell of each level, in order.
    pub fn levels(&self) -> Vec<&Cell> {
        let mut levels: Vec<&Cell> = self.cells.iter().collect();
        levels.sort_by_key(|cell| quiz::Level::order(&cell.level));
        levels.dedup_by_key(|cell| &cell.level);
        levels
    }

    /// The sum of one count over every answer in the table.
    pub fn total(&self, part: fn(&Cell) -> usize) -> usize {
        self.cells.iter().filter(|cell| cell.level == quiz::Level::ALL).map(part).sum()
    }
}
