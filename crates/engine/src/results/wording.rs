//! Results in words that say no more than the numbers do.

use figures::number;
use quiz::{Level, SkipRule};

use super::{Comparison, Contrast, Interval, Results};
use crate::model::RespondentKind;
use crate::records::STUDY_VERSION;

const SIGNIFICANCE: f64 = 0.05;

pub fn p_value(p: f64) -> String {
    // Rounding must not carry a p across the line that the sentence turns on.
    match p {
        ..0.001 => "< 0.001".to_owned(),
        0.0495..0.0505 => format!("{p:.4}"),
        _ => format!("{p:.3}"),
    }
}

fn at_level(level: &str) -> String {
    match level {
        Level::ALL => "over all levels".to_owned(),
        _ if level.contains('+') => format!("at levels {}", level.replace('+', " and ")),
        _ => format!("at level {level}"),
    }
}

impl Comparison {
    /// Only when the corrected test and the interval agree is a direction stated.
    pub fn is_clear(&self) -> bool {
        self.p_holm.is_some_and(|p| p < SIGNIFICANCE)
            && self.interval.is_some_and(|interval| interval.low > 0.0 || interval.high < 0.0)
    }

    /// Such as `4b − 4a`.
    pub fn label(&self) -> String {
        match &self.contrast {
            Some(Contrast::Slope) => "Slope per level".to_owned(),
            Some(Contrast::Conditions(a, b)) => {
                format!("{}: {a} − {}", self.level, b.rsplit(" = ").next().unwrap_or(b))
            }
            _ => self.level.clone(),
        }
    }

    pub fn sentence(&self) -> String {
        let (a, b, level) = (&self.population_a, &self.population_b, at_level(&self.level));
        let [higher, larger, rose] = if self.difference > 0.0 {
            ["higher", "larger", "rose"]
        } else {
            ["lower", "smaller", "fell"]
        };
        let (claim, question) = match &self.contrast {
            None => (
                format!("Scores were {higher} for {a} than for {b} {level}"),
                format!("whether {a} or {b} scores higher {level}"),
            ),
            Some(Contrast::Levels(first, second)) => {
                let (first, second) = (at_level(first), at_level(second));
                (
                    format!("For {a}, scores were {higher} {first} than {second}"),
                    format!("whether scores for {a} are higher {first} or {second}"),
                )
            }
            Some(Contrast::Conditions(first, second)) => (
                format!("For {a}, scores {level} were {higher} with {first} than with {second}"),
                format!("whether scores for {a} {level} are higher with {first} or with {second}"),
            ),
            Some(Contrast::Gaps(..)) => (
                format!("The gap {} was {larger} for {a} than for {b}", self.level),
                format!("whether the gap {} is larger for {a} or for {b}", self.level),
            ),
            Some(Contrast::Slope) => (
                format!("For {a}, scores {rose} as the level rose"),
                format!("whether scores for {a} rise or fall with the level"),
            ),
        };
        let is_untested = matches!(self.contrast, Some(Contrast::Gaps(..)))
            && self.p.is_none()
            && self.n_a.min(self.n_b) > 1;
        let opening = match (self.is_clear(), self.p) {
            (true, _) => claim,
            _ if is_untested => format!("There is an estimate, but no test, of {question}"),
            (_, None) => format!("There are too few respondents to test {question}"),
            _ => format!("The data do not settle {question}"),
        };
        let caveats = [
            self.detectable.filter(|_| !self.is_clear() && self.p.is_some()).map(|size| {
                format!(
                    "Samples like these would usually show a difference of {} or more.",
                    number(size)
                )
            }),
            (self.p.is_some() && self.detectable.is_none())
                .then(|| "Samples this small could not show any difference.".into()),
            (!self.same_questions && a != b)
                .then(|| "The two were not scored on the same questions.".into()),
            (self.judged > 0).then(|| "Some of the scores are a model judge’s.".into()),
            self.is_provisional
                .then(|| "This is provisional: some answers are ungraded or under review.".into()),
        ];
        let figures = format!("{opening} ({}).", self.figures());
        [figures].into_iter().chain(caveats.into_iter().flatten()).collect::<Vec<_>>().join(" ")
    }

    fn figures(&self) -> String {
        let what = if self.contrast == Some(Contrast::Slope) { "slope" } else { "difference" };
        let parts = [
            Some(format!("{what} {}", number(self.difference))),
            self.interval.map(|interval| {
                format!("95% interval {} to {}", number(interval.low), number(interval.high))
            }),
            self.p_holm.map(|p| format!("Holm p = {}", p_value(p)).replace("= <", "<")),
            Some(if self.is_paired {
                format!("n = {}", self.n_a)
            } else {
                format!("n = {} and {}", self.n_a, self.n_b)
            }),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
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
        by.iter().zip(split).map(name).collect::<Vec<_>>().join(", ")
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
            self.view.with_excluded.then(|| "Excluded respondents are counted.".into()),
            self.view.skipped.map(|_| self.skips()),
            self.view
                .shared_questions
                .then(|| "Populations are compared on shared questions only.".into()),
            (self.total(|cell| cell.judged) > 0)
                .then(|| format!("Some scores are a model judge’s ({}).", self.judge())),
            (self.total(|cell| cell.left_out.ungraded + cell.under_review) > 0)
                .then(|| "† Provisional: some answers are ungraded or under review.".into()),
        ];
        caveats.into_iter().flatten().collect::<Vec<_>>().join(" ")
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

    /// A paragraph for a paper, from what was done in this study.
    pub fn methods(&self) -> String {
        let definition = &self.study.definition;
        let analysed = self.headcounts.iter().filter(|count| count.analysed > 0);
        let sizes: Vec<String> = analysed
            .filter_map(|count| {
                Some(format!("{} (n = {})", count.population.as_ref()?, count.analysed))
            })
            .collect();
        let (lowest, highest) = definition.score_range();
        let mut sentences = vec![match sizes.is_empty() {
            true => "No respondent has a score yet.".to_owned(),
            false => format!("We analysed {}.", sizes.join(", ")),
        }];
        if self.study.withdrawn > 0 {
            sentences.push(format!(
                "Another {} withdrew, and their answers were erased.",
                self.study.withdrawn
            ));
        }
        if self.study.erased > 0 {
            sentences
                .push(format!("The researchers erased the data of another {}.", self.study.erased));
        }
        if self.set_aside > 0 {
            sentences.push(format!(
                "Another {} were in runs or imports that were set aside.",
                self.set_aside
            ));
        }
        sentences.extend(self.exclusions());
        sentences.push(format!(
            "Answers at {} levels were scored from {lowest} to {highest}.",
            definition.levels.len()
        ));
        sentences.extend(self.scoring());
        sentences.push(self.skips());
        sentences.push(format!(
            "Ungraded, failed and unreached answers were left out, and each \
            {}’s scores were averaged within a level.",
            self.unit()
        ));
        for question in &definition.questions {
            sentences.extend(question.requires.as_ref().map(|earlier| {
                format!(
                    "The question “{}” counted only after a right answer to “{earlier}”.",
                    question.id
                )
            }));
        }
        sentences.push(
            match self.view.interval {
                Interval::Bounded => {
                    "95% intervals come from a Beta distribution fitted to the \
                scores with half an observation added at each end of the scale (the Jeffreys \
                interval, on right-or-wrong scores), and are combined for differences by \
                Newcombe’s method."
                }
                Interval::T => "95% intervals are Student’s, and Welch’s for differences.",
                Interval::Bootstrap => {
                    "95% intervals are percentile bootstrap intervals from 10,000 \
                resamples, combined for differences by Newcombe’s method."
                }
            }
            .into(),
        );
        sentences.push(
            "Independent groups were compared by two-sided permutation tests of \
            Welch’s t, and paired scores by sign-flip tests, with Holm’s correction within each \
            family."
                .into(),
        );
        sentences.push(match definition.hypotheses.len() {
            0 => "All comparisons are exploratory.".to_owned(),
            _ => "Comparisons other than those of the study file’s hypotheses are exploratory."
                .to_owned(),
        });
        if self.versions.len() > 1 {
            sentences
                .push(format!("The results pool {} versions of the study.", self.versions.len()));
        }
        format!("{} {}", sentences.join(" "), self.caveats().replace("† ", "")).trim().to_owned()
    }

    fn exclusions(&self) -> Option<String> {
        let rules = self.study.definition.exclusions.iter().enumerate();
        let by_rule = rules.map(|(index, rule)| {
            (rule.reason.as_str(), self.headcounts.iter().map(|count| count.excluded[index]).sum())
        });
        let by_hand: usize = self.headcounts.iter().map(|count| count.excluded_by_hand.len()).sum();
        let counts =
            by_rule.chain([("A researcher’s decision", by_hand)]).filter(|(_, count)| *count > 0);
        let counts: Vec<String> =
            counts.map(|(reason, count)| format!("{count} for “{reason}”")).collect();
        (!counts.is_empty() && !self.view.with_excluded)
            .then(|| format!("Respondents were excluded: {}.", counts.join(", ")))
    }

    fn scoring(&self) -> Option<String> {
        let counted = || self.attempts.iter().filter(|attempt| self.counting.includes(attempt));
        let sources = [
            ("checker", "an automatic checker"),
            ("person", "graders"),
            ("adjudication", "adjudication"),
            ("judge", "a model judge"),
        ];
        let counts = sources.into_iter().filter_map(|(word, name)| {
            let count = counted()
                .flat_map(|attempt| &attempt.answers)
                .filter(|answer| self.counting.source(answer) == Some(word))
                .count();
            (count > 0).then(|| format!("{count} answers by {name}"))
        });
        let counts = counts.collect::<Vec<_>>().join(", ");
        // Nothing is known of how imported grades were made.
        let blinding = match counted().any(|attempt| attempt.kind == RespondentKind::Imported) {
            true => "The data were imported from a table.",
            false => "The grading desk did not show who or what wrote an answer.",
        };
        (!counts.is_empty()).then(|| format!("Final scores were given to {counts}. {blinding}"))
    }
}
