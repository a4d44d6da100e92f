//! Figures of what people say of themselves, and what graders say of answers.

use figures::{Axis, Point};
use quiz::{Level, SelfRating};

use super::{Sketch, bare_point, bars, unless_empty};
use crate::records::Counting;
use crate::results::Results;
use crate::results::cohort::Cohort;
use crate::results::sample::{Entry, Sample, Weighting};

const NO_RATINGS: &str =
    "The chart appears once a person has rated their knowledge and has a score.";

fn share_axis(label: &str) -> Axis {
    Axis { label: label.into(), low: 0.0, high: 1.0, is_share: true }
}

fn steps(rating: &SelfRating) -> Vec<(String, String)> {
    (1..=rating.steps.len()).map(|step| (step.to_string(), String::new())).collect()
}

fn key(rating: &SelfRating) -> String {
    (1..)
        .zip(&rating.steps)
        .map(|(step, label): (u32, _)| format!("{step}: {label}."))
        .collect::<Vec<_>>()
        .join(" ")
}

/// The exclusion rules turn on these ratings, so the excluded are shown too.
pub fn self_ratings(results: &Results) -> Option<Sketch> {
    let definition = &results.study.definition;
    let rating = definition.self_rating.as_ref()?;
    let by: Vec<String> =
        results.view.by.iter().filter(|name| **name != rating.condition).cloned().collect();
    let mut panels = Vec::new();
    for everyone in results.splits_under(&by, Counting { with_excluded: true, ..results.counting })
    {
        for (subject, label) in &definition.conditions[&rating.condition] {
            let scope = results.split_name(&by, &everyone.split);
            let title = if scope.is_empty() { label.clone() } else { format!("{label}, {scope}") };
            panels.push(results.panel(title, &everyone, |cohort| {
                let given: Vec<u32> = cohort
                    .attempts
                    .iter()
                    .filter_map(|attempt| attempt.self_ratings.get(subject).copied())
                    .collect();
                let share = |step| {
                    stats::mean(
                        &given.iter().map(|&own| f64::from(own == step)).collect::<Vec<_>>(),
                    )
                };
                (1..=rating.steps.len() as u32)
                    .map(|step| Some(Point { n: Some(given.len()), ..bare_point(share(step)?) }))
                    .collect()
            }));
        }
    }
    Some(Sketch {
        title: "Self-ratings".into(),
        caption: format!(
            "The share of each population that chose each step, with the excluded and the rerouted. {}",
            key(rating)
        ),
        chart: unless_empty(
            bars(share_axis("Share of people"), "Self-rating", steps(rating), panels),
            NO_RATINGS,
        ),
    })
}

pub fn score_by_rating(results: &Results) -> Option<Sketch> {
    let rating = results.study.definition.self_rating.as_ref()?;
    let panels = results.panels(|cohort| {
        let at_step = |step| {
            cohort
                .those(String::new(), |attempt| attempt.self_rating == Some(step))
                .at(&[Level::ALL])
        };
        let samples = (1..=rating.steps.len() as u32).map(at_step);
        samples.map(|sample| results.mean_point(&sample)).collect()
    });
    Some(Sketch {
        title: "Score against self-rating".into(),
        caption: format!(
            "Mean score over all levels, of those who are counted. {} {}",
            results.spread_note(),
            key(rating)
        ),
        chart: unless_empty(
            bars(results.score_axis(), "Self-rating", steps(rating), panels),
            NO_RATINGS,
        ),
    })
}

pub fn tags(results: &Results) -> Option<Sketch> {
    let tags = Some(&results.study.definition.tags).filter(|tags| !tags.is_empty())?;
    let panels = results
        .panels(|cohort| tags.iter().map(|tag| tag_rate(results, cohort, &tag.id)).collect());
    let categories = tags.iter().map(|tag| (tag.id.clone(), String::new())).collect();
    Some(Sketch {
        title: "Tags".into(),
        caption: format!(
            "The share of a respondent’s answers that graders tagged, of those that a person \
             read; checkers give no tags. {}",
            results.spread_note()
        ),
        chart: unless_empty(
            bars(share_axis("Share of answers"), "Tag", categories, panels),
            "The chart appears once a person has graded an answer.",
        ),
    })
}

fn tag_rate(results: &Results, cohort: &Cohort, tag: &String) -> Option<Point> {
    let scored = cohort.at(&[Level::ALL]);
    let tagged = scored.entries.iter().filter(|entry| entry.brief.is_read).filter_map(|entry| {
        let (score, unit) = (Some(entry.answer().share_tagged(tag)?), entry.attempt.respondent.0);
        Some(Entry { score, unit, judge: None, ..*entry })
    });
    let mut rates = Sample::new(tagged.collect(), (0.0, 1.0), Weighting::Plain);
    rates.tally = scored.tally;
    results.mean_point(&rates)
}
