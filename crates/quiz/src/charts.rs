//! The figures that a study file asks for.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::locate::Located;
use crate::{Conditions, Definition, Level, Result, ensure};

/// What a chart can be laid out by, beside the conditions.
pub const LEVEL: &str = "level";
pub const POPULATION: &str = "population";

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChartPlan {
    pub id: String,
    pub title: String,
    #[serde(default)]
    pub note: String,
    #[serde(default)]
    pub kind: ChartKind,
    /// A condition, or the level: the categories of bars, or the columns of a grid.
    pub along: String,
    /// The bars in each category, or a grid's rows. Unless it is the population, each population has a panel.
    #[serde(default = "population")]
    pub series: String,
    /// The value of `along` that differences are taken from.
    pub against: Option<String>,
    /// Values in the order to draw them in. Others follow.
    #[serde(default)]
    pub order: Vec<String>,
    #[serde(default)]
    pub only: Conditions,
    /// All of them, if empty. They may be pools, such as `4`.
    #[serde(default)]
    pub levels: Vec<String>,
    pub published: Option<Overlay>,
}

fn population() -> String {
    POPULATION.into()
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChartKind {
    #[default]
    Bars,
    Differences,
    Grid,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Overlay {
    pub source: String,
    pub rows: Vec<OverlayRow>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OverlayRow {
    pub name: String,
    /// By the value of `along`.
    pub means: BTreeMap<String, f64>,
}

impl ChartPlan {
    /// The values of a condition or the level, each with its label. Numbers are in their own order.
    pub fn values<'a>(&self, study: &'a Definition, factor: &str) -> Vec<(&'a str, String)> {
        let mut values: Vec<(&str, String)> = match study.conditions.get(factor) {
            Some(labels) => {
                labels.iter().map(|(value, label)| (value.as_str(), label.clone())).collect()
            }
            None => self.levels_of(study),
        };
        values.sort_by_key(|(value, _)| {
            let place = self.order.iter().position(|first| first == value);
            (place.unwrap_or(usize::MAX), Level::number(value).unwrap_or(u64::MAX))
        });
        values
    }

    fn levels_of<'a>(&self, study: &'a Definition) -> Vec<(&'a str, String)> {
        let is_listed = |id: &str| self.levels.iter().any(|own| own == id);
        let mut levels: Vec<(&str, String)> = Vec::new();
        for Level { id, name, .. } in &study.levels {
            if let Some(pool) = Level::pool_of(id).filter(|pool| is_listed(pool))
                && levels.iter().all(|(earlier, _)| *earlier != pool)
            {
                levels.push((pool, format!("Level {pool}")));
            }
            if self.levels.is_empty() || is_listed(id) {
                levels.push((id, if name.is_empty() { id } else { name }.clone()));
            }
        }
        levels.extend(is_listed(Level::ALL).then(|| (Level::ALL, "All levels".to_owned())));
        levels
    }

    fn check(&self, study: &Definition) -> Result<()> {
        let is_factor = |name: &str| name == LEVEL || study.conditions.contains_key(name);
        ensure(is_factor(&self.along), || "`along` must be `level` or a condition".into())?;
        ensure(
            self.series != self.along && (self.series == POPULATION || is_factor(&self.series)),
            || {
                "`series` must be `population`, `level` or a condition, and differ from `along`"
                    .into()
            },
        )?;
        study.check_conditions(&self.only)?;
        if !self.levels.is_empty() {
            crate::analysis::check_levels(study, &self.levels)?;
        }
        let is_along =
            |value: &String| self.values(study, &self.along).iter().any(|(own, _)| own == value);
        let has_baseline = self.along != LEVEL && self.against.as_ref().is_some_and(is_along);
        ensure(has_baseline == (self.kind == ChartKind::Differences), || {
            "differences need `against`, a value of the condition in `along`, and other kinds take none".into()
        })?;
        ensure(self.against.is_none() || self.levels.len() <= 1 || self.series == LEVEL, || {
            "differences are at one level, or over all of them".into()
        })?;
        let (lowest, highest) = study.score_range();
        for (value, mean) in
            self.published.iter().flat_map(|overlay| &overlay.rows).flat_map(|row| &row.means)
        {
            ensure(
                self.kind == ChartKind::Bars
                    && is_along(value)
                    && (lowest.to_f64()..=highest.to_f64()).contains(mean),
                || {
                    format!(
                        "published means go with bars, by a value of `along`, from {lowest} to \
                         {highest}; check `{value}`"
                    )
                },
            )?;
        }
        Ok(())
    }
}

pub(crate) fn check(study: &Definition) -> Result<()> {
    study.charts.iter().try_for_each(|chart| {
        chart
            .check(study)
            .map_err(|error| error.within(format_args!("chart `{}`", chart.id)))
            .at(&["charts", &chart.id])
    })
}
