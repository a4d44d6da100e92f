//! Each population's place, label and colour. They come from the whole study, so no filter moves them.

use std::collections::BTreeSet;

use figures::Look;

use super::{Factors, Results};
use crate::model::Study;
use crate::records::AttemptRecord;

pub struct Member {
    pub name: String,
    pub label: String,
    pub kind: Kind,
    pub is_group: bool,
    /// In order of first arrival, so that a new population changes no other's.
    colour: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    People,
    /// A table did not say which.
    Unknown,
    Model,
}

pub fn of(study: &Study, attempts: &[AttemptRecord], factors: &Factors) -> Vec<Member> {
    let member = |name: String, kind, is_group, colour| Member {
        label: study.label(&name),
        name,
        kind,
        is_group,
        colour,
    };
    let (mut roster, mut seen) = (Vec::new(), BTreeSet::new());
    for attempt in attempts {
        if let Some(name) = attempt.population.as_ref().filter(|name| seen.insert(*name)) {
            let kind = match (attempt.is_person(study), attempt.is_model(study)) {
                (true, _) => Kind::People,
                (_, true) => Kind::Model,
                _ => Kind::Unknown,
            };
            roster.push(member(name.clone(), kind, false, roster.len()));
        }
    }
    let shown = &study.definition.populations;
    let choices = study.definition.population_question().map_or(&[][..], |asked| &asked.choices);
    let choices = Vec::from_iter(choices.iter().map(|choice| choice.value.clone()));
    roster.sort_by_cached_key(|Member { name, kind, .. }| {
        let place_in = |list| study.place_of(name, list).unwrap_or(usize::MAX);
        (place_in(&shown.order), *kind, place_in(&choices), place_in(&shown.models), name.clone())
    });
    for (group, members) in &factors.groups {
        let name = study.population(group);
        let first = roster.iter().position(|one| members.contains(&one.name));
        if let Some(first) = first.filter(|_| !seen.contains(&name)) {
            roster.insert(first, member(name, roster[first].kind, true, roster.len()));
        }
    }
    let names = BTreeSet::from_iter(roster.iter().map(|one| one.name.clone()));
    for one in roster.iter_mut().filter(|one| one.label != one.name && names.contains(&one.label)) {
        one.label = format!("{} ({})", one.label, one.name);
    }
    roster
}

impl Study {
    /// What a population is shown as.
    pub fn label(&self, name: &str) -> String {
        let mut labels = self.definition.populations.labels.iter();
        let own = labels.find(|(named, _)| self.population(named) == name);
        own.map_or(name.to_owned(), |(_, label)| self.population(label))
    }
}

impl Member {
    pub(super) fn look(&self) -> Look {
        Look::First(self.colour)
    }
}

impl Results {
    /// Those that the view shows.
    pub fn populations(&self) -> Vec<&Member> {
        let shown = super::cohort::distinct(self.cells.iter().map(|cell| &cell.population));
        self.roster.iter().filter(|member| shown.contains(&member.name)).collect()
    }

    pub fn label<'a>(&'a self, population: &'a str) -> &'a str {
        let member = self.roster.iter().find(|member| member.name == population);
        member.map_or(population, |member| &member.label)
    }

    pub fn place(&self, population: &str) -> usize {
        self.roster.iter().position(|member| member.name == population).unwrap_or(usize::MAX)
    }
}
