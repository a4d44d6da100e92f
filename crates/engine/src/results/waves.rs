//! How the same people's scores change from one wave to the next.

use super::cohort::{Cohort, distinct};
use super::comparer::Comparer;
use super::comparison::correct;
use super::{Comparison, Results, listed};
use crate::model::{Study, WAVE};
use crate::records::AttemptRecord;

/// As Recruiting lists them, and then as they came in.
pub fn in_order(study: &Study, attempts: &[AttemptRecord]) -> Vec<String> {
    let mut met = Vec::<&String>::new();
    for wave in attempts.iter().filter_map(|attempt| attempt.wave.as_ref()) {
        if !met.contains(&wave) {
            met.push(wave);
        }
    }
    let listed = &study.recruiting.waves;
    met.sort_by_key(|name| listed.iter().take_while(|wave| wave.name != **name).count());
    met.into_iter().cloned().collect()
}

impl Results {
    /// The view's splits, with the waves together.
    pub(super) fn splits_across_waves(&self) -> Vec<Cohort<'_>> {
        let unless_wave = |name: &String| if name == WAVE { String::new() } else { name.clone() };
        self.splits(&Vec::from_iter(self.view.by.iter().map(unless_wave)))
    }

    /// Such as `5: 5 in the wave before and 4 in the wave after`, for a population that has waves.
    pub(super) fn size_by_wave(&self, population: &str) -> Option<String> {
        let is_analysed = |attempt: &&AttemptRecord| {
            attempt.shown_as.as_deref() == Some(population)
                && self.counting.includes(attempt)
                && attempt.answers.iter().any(|answer| self.counting.score(answer).is_some())
        };
        let analysed = Vec::from_iter(self.attempts.iter().filter(is_analysed));
        let in_wave = |wave: &String| {
            let size =
                analysed.iter().filter(|attempt| attempt.wave.as_ref() == Some(wave)).count();
            (size > 0).then(|| format!("{size} in the wave {wave}"))
        };
        let sizes = Vec::from_iter(self.waves.iter().filter_map(in_wave));
        let people = distinct(analysed.iter().map(|attempt| attempt.respondent)).len();
        (!sizes.is_empty()).then(|| format!("{people}: {}", listed(&sizes)))
    }

    /// For each population, each wave minus the one before, at every level.
    pub fn changes(&self) -> Vec<Comparison> {
        let (comparer, mut rows) = (Comparer { results: self, with_tests: true }, Vec::new());
        if self.waves.len() < 2 {
            return rows;
        }
        for cohort in self.splits_across_waves().iter().flat_map(Cohort::populations) {
            for pair in self.waves.windows(2) {
                for (level, is_pooled) in cohort.levels() {
                    let found = comparer.waves(&cohort, [&pair[1], &pair[0]], level);
                    let kind = super::exploratory::kind_of_level(is_pooled);
                    let family = format!(
                        "exploratory: {}, {} and {}, {kind}",
                        cohort.name, pair[1], pair[0]
                    );
                    rows.extend(found.map(|row| Comparison { family, ..row }));
                }
            }
        }
        correct(&mut rows);
        rows
    }
}
