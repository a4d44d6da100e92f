//! From final scores to the tables and figures that a paper prints.

mod asked;
mod briefs;
mod charts;
mod cohort;
mod comparer;
mod comparison;
mod exploratory;
mod grounds;
mod headcounts;
mod judge;
mod levels;
mod matrix;
mod means;
mod methods;
mod mix;
mod pairing;
mod planned;
mod questions;
mod roster;
mod sample;
mod scales;
mod sentences;
mod traced;
mod unscored;
mod verdict;
mod view;
mod waves;
mod wording;

pub use charts::{Drawing, FigureFormat, FigureName};
pub use comparison::{Comparison, Contrast, Outcome};
pub use exploratory::Tests;
pub use headcounts::{Headcount, Sensitivity};
pub use judge::JudgedCell;
pub use levels::Cell;
pub use matrix::{Matrix, MatrixCell};
pub use means::Measured;
pub use questions::QuestionCell;
pub use roster::{Kind, Member};
pub use sample::Tally;
pub use scales::{Scale, ScaleFinding};
pub use traced::{ANSWERS_PAGE, TracedAnswer};
pub use unscored::UnscoredQuestion;
pub use verdict::{Finding, Verdict};
pub use view::{Factors, Interval, View};
pub use wording::{counted, listed, p_value};

pub use crate::records::{FORM, QUESTION};

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use crate::access::Permit;
use crate::catalogue::{self, Version};
use crate::corrections::{History, Wordings, decisions};
use crate::db::{Transaction, sql};
use crate::error::ensure;
use crate::model::{Hashes, Study, is_whole};
use crate::records::{self, AttemptRecord, Counting};
use crate::work::drop_later;
use crate::{Busy, Lane, Result, standing};
use asked::Asked;
use briefs::Brief;

const MOST_SPLITS: usize = 40;
const MOST_SPLITS_BY_QUESTION: usize = 2000;

pub struct Results {
    pub study: Study,
    pub view: View,
    /// In order of split, population's name and level.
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
    /// The whole study's populations and groups, in the order in which they are shown.
    pub roster: Vec<Member>,
    /// In order.
    pub waves: Vec<String>,
    /// What each answer's `asked` is a place in.
    asked: Vec<Asked>,
    /// Those that pass the view's filters, excluded or not.
    attempts: Vec<AttemptRecord>,
    briefs: Vec<Brief>,
    counting: Counting,
    /// Three pages show them.
    findings: OnceLock<Vec<Finding>>,
}

pub async fn results(permit: &Permit, view: View) -> Result<Arc<Results>> {
    let name = format!("{} {view:?}", permit.study.id);
    let reading = Box::pin(async {
        let _turn = Lane::Loading.turn().await?;
        let permit = permit.of_now().await?;
        let mut snapshot = standing::twinned_snapshot(permit.db(), permit.study.id).await?;
        read(&mut snapshot, &permit, view).await
    });
    standing::catch_up(permit.db(), permit.study.id).await?;
    permit.engine.recent.get_or_make(permit.db(), name, reading).await
}

pub(crate) fn read<'a>(
    snapshot: &'a mut Transaction,
    Permit { engine, study, .. }: &'a Permit,
    view: View,
) -> Busy<'a, Arc<Results>> {
    const SET_ASIDE: &str = concat!(
        "SELECT (SELECT COUNT(*) FROM runs JOIN attempts ON run_id = runs.id
                WHERE runs.study_id = $1 AND is_set_aside AND ",
        is_whole!("run", "runs.id"),
        ")
            + (SELECT COUNT(*) FROM imports JOIN attempts ON import_id = imports.id
                WHERE imports.study_id = $1 AND is_set_aside AND ",
        is_whole!("import", "imports.id"),
        ")"
    );
    Box::pin(async move {
        let set_aside = snapshot.one(sql!(SET_ASIDE, study.id)).await?;
        let mut attempts = records::load(snapshot, study).await?;
        records::add_judged(snapshot, study, &mut attempts).await?;
        let versions: Vec<Version> = snapshot.all(catalogue::versions(study)).await?;
        let taken = cohort::distinct(attempts.iter().map(|attempt| attempt.version_id));
        // All from the snapshot or the cache, since many readers who each want a second connection can starve.
        let mut history =
            History { versions: Vec::new(), decisions: snapshot.all(decisions(study.id)).await? };
        let first = taken.first().filter(|_| taken.len() > 1);
        for Version { id, .. } in
            versions.iter().filter(|version| first.is_some_and(|first| version.id >= *first))
        {
            history.versions.push((*id, catalogue::definition(engine, *id).await?));
        }
        let loaded = versions.into_iter().map(|version| (version.number, version.data)).collect();
        let study = study.clone();
        Lane::Results
            .run(move || {
                let wordings = Wordings::of(&history);
                let mut results = Results::of(study, view, attempts, &wordings)?;
                results.set_aside = set_aside;
                results.data_sets = data_sets(&results.study, &results.attempts, &loaded);
                results.cells = results.cells_by(&results.view.by);
                Ok(Arc::new(results))
            })
            .await?
    })
}

impl Drop for Results {
    fn drop(&mut self) {
        drop_later(std::mem::take(&mut self.attempts));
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
            .filter(|attempt| attempt.answers.iter().any(|answer| *answer.question == question.id));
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
    /// With no cells yet.
    pub(crate) fn of(
        study: Study,
        view: View,
        mut attempts: Vec<AttemptRecord>,
        wordings: &Wordings,
    ) -> Result<Self> {
        let factors = Factors::of(&study, &attempts);
        let view = view.checked(&study, &factors)?;
        let roster = roster::of(&study, &attempts, &factors);
        let asked = asked::index(&mut attempts, wordings);
        view.apply(&study, &mut attempts);
        let counting = view.counting(&study);
        let results = Self {
            waves: waves::in_order(&study, &attempts),
            cells: Vec::new(),
            headcounts: headcounts::count(&study, &attempts, counting),
            versions: cohort::distinct(attempts.iter().map(|attempt| attempt.study_version)),
            set_aside: 0,
            data_sets: BTreeSet::new(),
            study,
            view,
            factors,
            roster,
            asked,
            briefs: briefs::list(&mut attempts),
            attempts,
            counting,
            findings: OnceLock::new(),
        };
        let is_readable = results.splits(&results.view.by).len() <= MOST_SPLITS
            && (!results.view.is_by_question()
                || results.splits_to_questions(&results.view.by, counting).len()
                    <= MOST_SPLITS_BY_QUESTION);
        ensure(
            is_readable,
            "That would split the results more than 40 ways, or 2,000 with the questions. Filter them, or split by less.",
        )?;
        Ok(results)
    }

    /// For the costly parts, such as `tests` and `figure`.
    pub async fn compute<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T> {
        let results = self.clone();
        Lane::Results.run(move || work(&results)).await
    }

    /// What `n` counts.
    pub fn unit(&self) -> &'static str {
        self.study.definition.unit.word()
    }

    pub fn range(&self) -> stats::Range {
        let (lowest, highest) = self.study.definition.score_range();
        (lowest.to_f64(), highest.to_f64())
    }

    pub fn span(&self) -> f64 {
        self.range().1 - self.range().0
    }

    /// One cell of each level, in order.
    pub fn levels(&self) -> Vec<&Cell> {
        let mut levels: Vec<&Cell> = self.cells.iter().collect();
        levels.sort_by_key(|cell| quiz::Level::order(&cell.level));
        levels.dedup_by_key(|cell| &cell.level);
        levels
    }

    /// The sum of one count over every answer in the table.
    pub fn total(&self, part: fn(&Tally) -> usize) -> usize {
        self.cells.iter().filter(|cell| !cell.is_pooled).map(|cell| part(&cell.tally)).sum()
    }

    /// The questions whose wordings count as different questions.
    pub fn reworded(&self) -> BTreeSet<&str> {
        let later = self.asked.iter().filter(|asked| asked.wording > 1);
        later.map(|asked| asked.question.as_str()).collect()
    }
}
