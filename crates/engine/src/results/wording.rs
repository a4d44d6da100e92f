//! Words that pages, tables and figures have in common.

use figures::{decimals, number};
use quiz::SkipRule;

use super::{Cell, Measured, Results};
use crate::records::{QUESTION, STUDY_VERSION};

pub fn p_value(p: f64) -> String {
    // Rounding must not carry a p across the line that the sentence turns on.
    match p {
        ..0.001 => "< 0.001".to_owned(),
        0.0495..0.05 => decimals(p.min(0.0499), 4),
        0.05..0.0505 => decimals(p, 4),
        _ => decimals(p, 3),
    }
}

/// Such as `1 test` or `3 tests`.
pub fn counted(how_many: impl ToString, noun: &str) -> String {
    let how_many = how_many.to_string();
    format!("{how_many} {noun}{}", if how_many == "1" { "" } else { "s" })
}

/// Such as `a, b and c`.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    match &Vec::from_iter(names.iter().map(AsRef::as_ref))[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        few => few.concat(),
    }
}

impl Measured {
    /// Its value, or while it has none the range that grading leaves open.
    pub fn printed(&self) -> String {
        let (least, most) = self.bounds;
        self.value.map_or_else(|| format!("{} … {}", number(least), number(most)), number)
    }
}

impl Results {
    /// Such as `the Euclidean algorithm` or `major: physics`.
    pub fn split_name(&self, by: &[String], split: &[String]) -> String {
        let name = |(factor, value): (&String, &String)| match self
            .study
            .definition
            .conditions
            .get(factor)
            .and_then(|labels| labels.get(value))
        {
            Some(label) => label.clone(),
            None => format!(
                "{}: {}",
                factor.replace('_', " "),
                if value.is_empty() { "none given" } else { value }
            ),
        };
        let factors = by.iter().zip(split).filter(|(factor, value)| {
            ![QUESTION, crate::model::WAVE].contains(&factor.as_str()) || !value.is_empty()
        });
        factors.map(name).collect::<Vec<_>>().join(", ")
    }

    /// All that sets these numbers apart from the study's plain ones, to print under a table or a figure.
    pub fn caveats(&self) -> String {
        let filters: Vec<String> =
            self.view.filters.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let caveats = [
            self.study.is_simulated.then(|| "Simulated data.".to_owned()),
            match &Vec::from_iter(self.data_sets.iter().cloned())[..] {
                [] => None,
                [only] => Some(format!("Questions: {only}.")),
                all if self.view.by.iter().any(|name| name == STUDY_VERSION) => {
                    Some(format!("Questions, by version: {}.", all.join(" or ")))
                }
                all => Some(format!(
                    "Different sets of questions are pooled: {}. Split or filter by study version to keep them apart.",
                    all.join(", and ")
                )),
            },
            (!filters.is_empty()).then(|| format!("Only {}.", filters.join(", "))),
            (!self.view.groups.is_empty()).then(|| format!("Merged: {}.", self.view.groups.join(", "))),
            self.view.with_excluded.then(|| "Excluded respondents are counted.".into()),
            self.view.without_flagged.then(|| "People with any flag are left out.".into()),
            self.view.skipped.map(|_| self.skips()),
            self.view
                .shared_questions
                .then(|| "Populations are compared only on questions that both are known to have met.".into()),
            (self.total(|tally| tally.judged) > 0)
                .then(|| format!("Some scores are a model judge’s ({}), which count only as corrected by people’s sample.", self.judge())),
            Some(self.total(|tally| tally.drawn)).filter(|drawn| *drawn > 0).map(|drawn| {
                format!("Grading was not blind for {} with a drawing, which only people can give.", counted(drawn, "answer"))
            }),
            (self.total(|tally| tally.ungraded + tally.under_review) > 0)
                .then(|| "† Provisional: some answers are ungraded or under review.".into()),
        ];
        caveats.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// For under plain means. It begins with a space, unless it is empty.
    pub fn mix_note(cells: &[Cell]) -> &'static str {
        match cells.iter().any(|cell| cell.other_mix.is_some()) {
            true => {
                " Some populations met other mixes of questions, which only the comparisons even out."
            }
            false => "",
        }
    }

    /// The model whose grades count.
    pub fn judge(&self) -> &str {
        self.study.counted_judge.as_deref().unwrap_or_default()
    }

    pub fn skips(&self) -> String {
        match self.view.skip_rule(&self.study) {
            SkipRule::LowestScore => {
                format!("A skipped question scores {}.", self.study.definition.score_range().0)
            }
            SkipRule::LeftOut => "Skipped questions are left out.".to_owned(),
        }
    }
}
