//! How far graders agree with each other, and a model judge with them. The unit is the pile, so a
//! grade that identical answers share counts once. Adjudications are not independent, and do not count.

mod measures;

pub use measures::Measures;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use quiz::{Level, Score};
use rustc_hash::{FxHashMap, FxHashSet};
use stats::{Estimate, Summary, Undefined};

use crate::access::Permit;
use crate::db::Transaction;
use crate::ledger::{self, GradesByPile, Readings};
use crate::model::{Grade, GradeSource, Pile, Study};
use crate::records::{self, AnswerRecord, AttemptRecord, QUESTION};
use crate::results::{Factors, View};
use crate::standing::{counting, independent};
use crate::work::{drop_later, side_by_side};
use crate::{Lane, Result, standing};
use measures::GradedUnit;

pub struct Agreement {
    pub by: Vec<String>,
    /// In order of split and level, with `all` last in each split.
    pub levels: Vec<LevelAgreement>,
    pub graders: Vec<Leniency>,
    /// Each two graders who have an answer in common.
    pub pairs: Vec<([String; 2], Measures)>,
    pub judges: Vec<JudgeAgreement>,
}

pub struct LevelAgreement {
    pub split: Vec<String>,
    pub level: String,
    pub score: Measures,
    /// Alpha, with chance taken within each question.
    pub within: std::result::Result<Estimate, Undefined>,
    pub axes: BTreeMap<String, Measures>,
}

pub struct Leniency {
    pub grader: String,
    pub graded: usize,
    /// Those that someone else graded too.
    pub compared: usize,
    /// Their score minus the mean of the others'.
    pub estimate: Option<Estimate>,
}

/// A judge against the mean of people's independent grades.
pub struct JudgeAgreement {
    pub judge: String,
    pub population: String,
    pub measures: Measures,
    /// The judge's score minus people's.
    pub leniency: Option<Estimate>,
}

/// The independent grades of each pile that has two or more.
struct Paired<'a> {
    /// In order of pile.
    grades: Vec<Vec<&'a Grade>>,
    places: FxHashMap<Pile, usize>,
}

/// By their places among the paired ones, in order.
type PairedPiles = Vec<usize>;

pub async fn agreement(permit: &Permit) -> Result<Arc<Agreement>> {
    let (db, study) = (permit.db(), permit.study.id);
    let reading = Box::pin(async {
        let _turn = Lane::Loading.turn().await?;
        let newest = permit.of_now().await?.study;
        let mut snapshot = standing::twinned_snapshot(db, study).await?;
        read(&mut snapshot, newest, View::default()).await.map(Arc::new)
    });
    standing::catch_up(db, study).await?;
    permit.engine.recent.get_or_make(db, study.to_string(), reading).await
}

pub(crate) async fn read(
    snapshot: &mut Transaction,
    study: Study,
    view: View,
) -> Result<Agreement> {
    let id = study.id;
    let reading = snapshot.read_both(
        move |snapshot| ledger::of_study(snapshot, id),
        async |snapshot| records::load_bare(snapshot, &study).await,
    );
    let (ledger, mut attempts) = reading.await?;
    let view = view.checked(&study, &Factors::of(&study, &attempts))?;
    view.apply(&study, &mut attempts);
    let by = view.by;
    let (lowest, highest) = study.definition.score_range();
    let span = highest.to_f64() - lowest.to_f64();
    Lane::Results
        .run(move || {
            let (paired, graded) = by_people(&attempts, &ledger);
            let units = units(paired.grades.iter(), |grade| grade.score.map(Score::to_f64));
            let agreement = Agreement {
                levels: levels(&study, &attempts, &paired, &by, span),
                graders: graders(&units, graded, span),
                pairs: pairs(&units),
                judges: judges(&attempts, &ledger.compared, span),
                by,
            };
            drop_later((attempts, ledger));
            agreement
        })
        .await
}

fn piles_of(attempt: &AttemptRecord) -> impl Iterator<Item = (&AnswerRecord, &Pile)> {
    attempt.answers.iter().filter_map(|answer| Some((answer, answer.pile.as_ref()?)))
}

/// Also how many piles each person graded, with another or alone.
fn by_people<'a>(
    attempts: &[AttemptRecord],
    ledger: &'a Readings,
) -> (Paired<'a>, BTreeMap<&'a str, usize>) {
    let piles = Vec::from_iter(attempts.iter().flat_map(piles_of).map(|(_, pile)| pile.clone()));
    let in_view = FxHashSet::from_iter(piles);
    let is_in_view = |pile: &Pile| in_view.contains(pile);
    let (mut paired, mut graded) = (Vec::new(), BTreeMap::new());
    for (_, grader) in ledger.lone.iter().filter(|(pile, _)| is_in_view(pile)) {
        *graded.entry(grader.as_str()).or_default() += 1;
    }
    for (pile, grades) in ledger.compared.iter().filter(|(pile, _)| is_in_view(pile)) {
        let grades = independent(grades);
        for grade in &grades {
            *graded.entry(grade.grader.as_str()).or_default() += 1;
        }
        if grades.len() > 1 {
            paired.push((pile.clone(), grades));
        }
    }
    paired.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let (piles, grades): (Vec<Pile>, _) = paired.into_iter().unzip();
    (Paired { grades, places: piles.into_iter().zip(0..).collect() }, graded)
}

fn units<'a>(
    piles: impl Iterator<Item = &'a Vec<&'a Grade>>,
    value: impl Fn(&Grade) -> Option<f64>,
) -> Vec<GradedUnit<'a>> {
    let valued = |&grade: &&'a Grade| Some((grade.grader.as_str(), value(grade)?));
    piles.map(|grades| grades.iter().filter_map(valued).collect()).collect()
}

fn levels(
    study: &Study,
    attempts: &[AttemptRecord],
    paired: &Paired,
    by: &[String],
    span: f64,
) -> Vec<LevelAgreement> {
    let mut splits = BTreeMap::<Vec<String>, FxHashMap<(&str, &str), PairedPiles>>::new();
    for attempt in attempts {
        let questions = splits.entry(attempt.split(study, by)).or_default();
        for (answer, pile) in piles_of(attempt) {
            let piles = questions.entry((&answer.level, &answer.question)).or_default();
            piles.extend(paired.places.get(pile));
        }
    }
    for piles in splits.values_mut().flat_map(|questions| questions.values_mut()) {
        piles.sort_unstable();
        piles.dedup();
    }
    let mut groups = BTreeMap::<(Vec<String>, _), Vec<&PairedPiles>>::new();
    if by.is_empty() {
        groups.insert((Vec::new(), Level::order(Level::ALL)), Vec::new());
    }
    let by_question = by.iter().position(|name| name == QUESTION);
    for (split, questions) in &splits {
        for (&(level, question), piles) in BTreeMap::from_iter(questions) {
            let mut split = split.clone();
            if let Some(place) = by_question {
                split[place] = question.to_owned();
            }
            for level in [level].into_iter().chain(by_question.is_none().then_some(Level::ALL)) {
                groups.entry((split.clone(), Level::order(level))).or_default().push(piles);
            }
        }
    }
    side_by_side(&Vec::from_iter(groups), |((split, (.., level)), questions)| {
        at_level(split, level, questions, paired, span)
    })
}

fn at_level<'a>(
    split: &[String],
    level: &str,
    questions: &[&PairedPiles],
    paired: &'a Paired<'a>,
    span: f64,
) -> LevelAgreement {
    let scored = |piles: &PairedPiles| {
        units(piles.iter().map(|&pile| &paired.grades[pile]), |grade| {
            grade.score.map(Score::to_f64)
        })
    };
    let scores = |piles: &&PairedPiles| -> Vec<Vec<f64>> {
        let without_names = |unit: GradedUnit| unit.into_iter().map(|(_, score)| score).collect();
        scored(piles).into_iter().map(without_names).collect()
    };
    let mut piles = Vec::from_iter(questions.iter().copied().flatten().copied());
    piles.sort();
    piles.dedup();
    let grades = Vec::from_iter(piles.iter().map(|&pile| &paired.grades[pile]));
    let mut axes = BTreeSet::new();
    axes.extend(grades.iter().copied().flatten().flat_map(|grade| grade.axes.keys()));
    let of_axis = |axis: &String| {
        let met = |grade: &Grade| grade.axes.get(axis).map(|&met| f64::from(met));
        (axis.clone(), Measures::of(units(grades.iter().copied(), met)))
    };
    LevelAgreement {
        split: split.to_vec(),
        level: level.to_owned(),
        score: Measures::of(scored(&piles)),
        within: stats::alpha_within(&Vec::from_iter(questions.iter().map(scores)), span),
        axes: axes.into_iter().map(of_axis).filter(|(_, measures)| measures.n > 0).collect(),
    }
}

fn graders(units: &[GradedUnit], graded: BTreeMap<&str, usize>, span: f64) -> Vec<Leniency> {
    let mut gaps = BTreeMap::<&str, Vec<f64>>::new();
    for unit in units {
        let total: f64 = unit.iter().map(|(_, score)| score).sum();
        for &(grader, score) in unit {
            let others = (total - score) / (unit.len() - 1) as f64;
            gaps.entry(grader).or_default().push(score - others);
        }
    }
    let leniency = |(grader, graded): (&str, usize)| {
        let gaps = gaps.get(grader).map_or(&[][..], Vec::as_slice);
        Leniency {
            grader: grader.to_owned(),
            graded,
            compared: gaps.len(),
            estimate: Summary::of(gaps, (-span, span)).map(stats::mid_p_interval),
        }
    };
    graded.into_iter().map(leniency).collect()
}

fn pairs(units: &[GradedUnit]) -> Vec<([String; 2], Measures)> {
    let mut pairs = BTreeMap::<[&str; 2], Vec<GradedUnit>>::new();
    for unit in units {
        for &a in unit {
            for &b in unit.iter().filter(|b| a.0 < b.0) {
                pairs.entry([a.0, b.0]).or_default().push(vec![a, b]);
            }
        }
    }
    pairs
        .into_iter()
        .map(|(names, units)| (names.map(str::to_owned), Measures::of(units)))
        .collect()
}

fn judges(attempts: &[AttemptRecord], ledger: &GradesByPile, span: f64) -> Vec<JudgeAgreement> {
    let is_judged =
        |grades: &[Grade]| grades.iter().any(|grade| grade.source == GradeSource::Judge);
    let judged = HashMap::<_, _>::from_iter(ledger.iter().filter(|(_, grades)| is_judged(grades)));
    if judged.is_empty() {
        return Vec::new();
    }
    let mut scores = BTreeMap::<(&str, &str), BTreeMap<&Pile, (f64, f64)>>::new();
    for attempt in attempts {
        let population = attempt.shown_as.as_deref().unwrap_or_default();
        for (_, pile) in piles_of(attempt) {
            let Some(grades) = judged.get(pile) else { continue };
            let people: Vec<Score> =
                independent(grades).iter().filter_map(|grade| grade.score).collect();
            for grade in
                counting(grades).into_iter().filter(|grade| grade.source == GradeSource::Judge)
            {
                let both = grade.score.zip(Score::mean(&people));
                let both = both.map(|(judge, people)| (pile, (judge.to_f64(), people.to_f64())));
                scores.entry((&grade.grader, population)).or_default().extend(both);
            }
        }
    }
    let mut rows = Vec::new();
    for ((judge, population), scores) in scores {
        let gaps: Vec<f64> = scores.values().map(|(judge, people)| judge - people).collect();
        let units =
            scores.values().map(|&(judge, people)| vec![("judge", judge), ("people", people)]);
        rows.push(JudgeAgreement {
            judge: judge.to_owned(),
            population: population.to_owned(),
            measures: Measures::of(units.collect()),
            leniency: Summary::of(&gaps, (-span, span)).map(stats::mid_p_interval),
        });
    }
    rows
}
