//! What a study says about its analysis before it has any data.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::locate::Located;
use crate::{Conditions, Definition, Level, Result, ensure};

/// In a planned test these stand for one test of each such population.
pub const EACH_POPULATION: &str = "each population";
pub const EACH_MODEL: &str = "each model";
/// A group that every study has.
pub const ALL_PEOPLE: &str = "all people";

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hypothesis {
    /// It names the Holm family.
    pub id: String,
    pub statement: String,
    pub tests: Vec<PlannedTest>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct PlannedTest {
    /// Without one, the test has no say in the verdict.
    pub expect: Option<Direction>,
    #[serde(flatten)]
    pub compares: Compared,
}

/// Of side a against side b, or of scores as the level rises.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    Higher,
    Lower,
}

/// How populations are shown. They are named before they exist, so no name is checked.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Populations {
    /// These come first.
    pub order: Vec<String>,
    pub labels: BTreeMap<String, String>,
    /// From older to newer. An imported population that is named here counts as a model.
    pub models: Vec<String>,
}

/// Each gives a − b. `within`, `against` and the populations name a population or a group.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(tag = "compare", rename_all = "lowercase", deny_unknown_fields)]
pub enum Compared {
    Populations {
        a: String,
        b: String,
        levels: Vec<String>,
    },
    /// With `against`, also whether that gap is wider than the same gap there.
    Levels {
        within: String,
        a: Vec<String>,
        b: Vec<String>,
        against: Option<String>,
    },
    /// They are named under Recruiting or by an import, so no name is checked.
    Waves {
        within: String,
        a: String,
        b: String,
        levels: Vec<String>,
    },
    Conditions {
        within: String,
        condition: String,
        a: String,
        b: String,
        levels: Vec<String>,
        /// Other conditions to keep to.
        #[serde(default)]
        only: Conditions,
    },
    /// The change in score from each level to the next.
    Slope {
        within: String,
    },
}

/// Means from a paper, to draw beside the study's own.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Published {
    pub source: String,
    pub levels: Vec<String>,
    pub rows: Vec<PublishedRow>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PublishedRow {
    pub population: String,
    #[serde(default)]
    pub conditions: Conditions,
    /// One for each of the levels.
    pub means: Vec<f64>,
}

pub type Groups = BTreeMap<String, Vec<String>>;

pub(crate) fn check(study: &Definition) -> Result<()> {
    for (name, members) in &study.groups {
        let is_taken = [EACH_POPULATION, EACH_MODEL, ALL_PEOPLE].contains(&name.as_str())
            || study.groups.values().flatten().any(|member| member == name);
        ensure(!members.is_empty() && !is_taken, || {
            format!("the group `{name}` needs members, and a name of its own")
        })
        .at(&["groups", name])?;
    }
    check_populations(&study.populations).at(&["populations"])?;
    for hypothesis in &study.hypotheses {
        let checked =
            hypothesis.tests.iter().try_for_each(|test| check_test(study, &test.compares));
        checked
            .map_err(|error| error.within(format_args!("hypothesis `{}`", hypothesis.id)))
            .at(&["hypotheses", &hypothesis.id])?;
    }
    study.published.iter().try_for_each(|published| {
        check_published(study, published)
            .map_err(|error| error.within("published"))
            .at(&["published"])
    })
}

fn check_populations(Populations { order, labels, models }: &Populations) -> Result<()> {
    for (list, names) in [
        ("order", Vec::from_iter(order)),
        ("models", Vec::from_iter(models)),
        ("labels", Vec::from_iter(labels.values())),
    ] {
        let mut seen = BTreeSet::new();
        for name in names {
            let is_plain = !name.trim().is_empty() && !name.contains(char::is_control);
            ensure(is_plain && name.chars().count() <= 200, || {
                format!("each of the populations' `{list}` needs 1 to 200 characters, on one line")
            })?;
            ensure(seen.insert(name), || {
                format!("`{name}` is twice in the populations' `{list}`")
            })?;
        }
    }
    Ok(())
}

fn check_test(study: &Definition, test: &Compared) -> Result<()> {
    match test {
        Compared::Populations { levels, .. } => check_levels(study, levels),
        Compared::Levels { a, b, .. } => {
            check_levels(study, a).and(check_levels(study, b))?;
            let covered = |side: &[String]| -> BTreeSet<&String> {
                let ids = study.levels.iter().map(|level| &level.id);
                ids.filter(|id| side.iter().any(|pool| Level::is_in(id, pool))).collect()
            };
            ensure(covered(a).is_disjoint(&covered(b)), || {
                "its two sides have a level in common".into()
            })
        }
        Compared::Conditions { condition, a, b, levels, only, .. } => {
            study.check_conditions(only)?;
            for value in [a, b] {
                study.check_conditions(&Conditions::from([(condition.clone(), value.clone())]))?;
            }
            ensure(a != b, || "it compares a condition with itself".into())
                .and(check_levels(study, levels))
        }
        Compared::Waves { a, b, levels, .. } => {
            ensure(a != b, || "it compares a wave with itself".into())
                .and(check_levels(study, levels))
        }
        Compared::Slope { .. } => Ok(()),
    }
}

pub(crate) fn check_levels(study: &Definition, levels: &[String]) -> Result<()> {
    ensure(!levels.is_empty(), || "a list of levels is empty".into())?;
    levels.iter().try_for_each(|pool| {
        ensure(study.levels.iter().any(|level| Level::is_in(&level.id, pool)), || {
            format!("there is no level `{pool}`")
        })
    })
}

fn check_published(study: &Definition, published: &Published) -> Result<()> {
    check_levels(study, &published.levels)?;
    let (lowest, highest) = study.score_range();
    for row in &published.rows {
        study.check_conditions(&row.conditions)?;
        let fits = row.means.iter().all(|mean| (lowest.to_f64()..=highest.to_f64()).contains(mean));
        ensure(fits && row.means.len() == published.levels.len(), || {
            format!("`{}` needs one mean from {lowest} to {highest} for each level", row.population)
        })?;
    }
    Ok(())
}
