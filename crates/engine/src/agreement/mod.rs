//! How far graders agree with each other, and a model judge with them. The unit is the pile, so a
//! grade that identical answers share counts once. Adjudications are not independent, and do not count.

mod measures;

pub use measures::Measures;

use std::collections::{BTreeMap, BTreeSet};

use quiz::{Level, Score};
use stats::{Estimate, Summary, Undefined};

use crate::access::Permit;
use crate::db::Transaction;
use crate::ledger::{self, GradesByPile};
use crate::model::{Grade, GradeSource, Pile, Study};
use crate::records::{self, AnswerRecord, AttemptRecord, QUESTION};
use crate::results::{Factors, View};
use crate::standing::{counting, independent};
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

type Piles<'a> = BTreeSet<&'a Pile>;

pub async fn agreement(permit: &Permit) -> Result<Agreement> {
    standing::catch_up(permit.db(), permit.study.id).await?;
    let _turn = Lane::Loading.turn().await?;
    let mut snapshot = standing::snapshot(permit.db(), permit.study.id).await?;
    read(&mut snapshot, permit.study.clone(), View::default()).await
}

pub(crate) async fn read(
    snapshot: &mut Transaction,
    study: Study,
    view: View,
) -> Result<Agreement> {
    let mut attempts = records::load(snapshot, &study).await?;
    let ledger = ledger::of_study(snapshot, study.id).await?;
    let view = view.checked(&study, &Factors::of(&study, &attempts))?;
    view.apply(&study, &mut attempts);
    let by = view.by;
    let (lowest, highest) = study.definition.score_range();
    let span = highest.to_f64() - lowest.to_f64();
    Lane::Results
        .run(move || {
            let all: Piles = attempts.iter().flat_map(piles_of).map(|(_, pile)| pile).collect();
            let units = units(&ledger, &all, |grade| grade.score.map(Score::to_f64));
            Agreement {
                levels: levels(&study, &attempts, &ledger, &by, span),
                graders: graders(&units, span),
                pairs: pairs(&units),
                judges: judges(&attempts, &ledger, span),
                by,
            }
        })
        .await
}

fn piles_of(attempt: &AttemptRecord) -> impl Iterator<Item = (&AnswerRecord, &Pile)> {
    attempt.answers.iter().filter_map(|answer| Some((answer, answer.pile.as_ref()?)))
}

fn of_pile<'a>(ledger: &'a GradesByPile, pile: &Pile) -> &'a [Grade] {
    ledger.get(pile).map_or(&[], Vec::as_slice)
}

fn units<'a>(
    ledger: &'a GradesByPile,
    piles: &Piles,
    value: impl Fn(&Grade) -> Option<f64>,
) -> Vec<GradedUnit<'a>> {
    let unit = |&pile: &&Pile| {
        let grades = independent(of_pile(ledger, pile)).into_iter();
        grades.filter_map(|grade| Some((&*grade.grader, value(grade)?))).collect()
    };
    piles.iter().map(unit).collect()
}

fn levels(
    study: &Study,
    attempts: &[AttemptRecord],
    ledger: &GradesByPile,
    by: &[String],
    span: f64,
) -> Vec<LevelAgreement> {
    let mut groups = BTreeMap::<(Vec<String>, _), BTreeMap<(&str, &str), Piles>>::new();
    if by.is_empty() {
        groups.insert((Vec::new(), Level::order(Level::ALL)), BTreeMap::new());
    }
    let by_question = by.iter().position(|name| name == QUESTION);
    for attempt in attempts {
        for (answer, pile) in piles_of(attempt) {
            let may_have_pair = of_pile(ledger, pile).len() > 1;
            let mut split = attempt.split(study, by);
            if let Some(place) = by_question {
                split[place].clone_from(&answer.question);
            }
            for level in
                [&*answer.level].into_iter().chain(by_question.is_none().then_some(Level::ALL))
            {
                let questions = groups.entry((split.clone(), Level::order(level))).or_default();
                let piles = questions.entry((&answer.level, &answer.question)).or_default();
                piles.extend(may_have_pair.then_some(pile));
            }
        }
    }
    let axes: BTreeSet<&String> =
        ledger.values().flatten().flat_map(|grade| grade.axes.keys()).collect();
    let mut rows = Vec::new();
    for ((split, (.., level)), questions) in groups {
        let piles: Piles = questions.values().flatten().copied().collect();
        let scores = |piles: &Piles| -> Vec<Vec<f64>> {
            let graded = units(ledger, piles, |grade| grade.score.map(Score::to_f64)).into_iter();
            graded.map(|unit| unit.into_iter().map(|(_, score)| score).collect()).collect()
        };
        let of_axis = |&axis: &&String| {
            let met =
                units(ledger, &piles, |grade| grade.axes.get(axis).map(|&met| f64::from(met)));
            (axis.clone(), Measures::of(met))
        };
        rows.push(LevelAgreement {
            split,
            level: level.to_owned(),
            score: Measures::of(units(ledger, &piles, |grade| grade.score.map(Score::to_f64))),
            within: stats::alpha_within(&Vec::from_iter(questions.values().map(scores)), span),
            axes: axes.iter().map(of_axis).filter(|(_, measures)| measures.n > 0).collect(),
        });
    }
    rows
}

fn graders(units: &[GradedUnit], span: f64) -> Vec<Leniency> {
    let mut graders = BTreeMap::<&str, (usize, Vec<f64>)>::new();
    for unit in units {
        let total: f64 = unit.iter().map(|(_, score)| score).sum();
        for &(grader, score) in unit {
            let (graded, gaps) = graders.entry(grader).or_default();
            *graded += 1;
            gaps.extend(
                (unit.len() > 1).then(|| score - (total - score) / (unit.len() - 1) as f64),
            );
        }
    }
    let leniency = |(grader, (graded, gaps)): (&str, (usize, Vec<f64>))| Leniency {
        grader: grader.to_owned(),
        graded,
        compared: gaps.len(),
        estimate: Summary::of(&gaps, (-span, span)).map(stats::mid_p_interval),
    };
    graders.into_iter().map(leniency).collect()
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
    let mut scores = BTreeMap::<(&str, &str), BTreeMap<&Pile, (f64, f64)>>::new();
    for attempt in attempts {
        let population = attempt.shown_as.as_deref().unwrap_or_default();
        for (_, pile) in piles_of(attempt) {
            let grades = of_pile(ledger, pile);
            if grades.iter().all(|grade| grade.source != GradeSource::Judge) {
                continue;
            }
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
