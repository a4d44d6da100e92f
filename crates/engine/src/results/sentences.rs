//! A comparison in words that say no more than its numbers do.

use figures::number;
use quiz::Level;
use quiz::analysis::Direction;

use super::grounds::{Grounds, SideGrounds};
use super::wording::{counted, listed, p_value};
use super::{Comparison, Contrast};

fn at_level(level: &str) -> String {
    match level {
        Level::ALL => "over all levels".to_owned(),
        _ if level.contains('+') => format!("at levels {}", level.replace('+', " and ")),
        _ => format!("at level {level}"),
    }
}

impl Comparison {
    /// Such as `a − b`.
    pub fn subject(&self) -> String {
        let [a, b] = &self.labels;
        if a == b { a.clone() } else { format!("{a} − {b}") }
    }

    /// Such as `level 4` or `levels 4b − 4a`.
    pub fn topic(&self) -> String {
        let level = match &*self.level {
            Level::ALL => "all levels".to_owned(),
            level => format!("level {level}"),
        };
        match &self.contrast {
            None => level,
            Some(Contrast::Slope) if self.level == Level::ALL => "slope".to_owned(),
            Some(Contrast::Slope) => format!("slope on {}", self.level),
            Some(Contrast::Conditions(a, b)) => {
                format!("{level}, {a} − {}", b.rsplit(" = ").next().unwrap_or(b))
            }
            Some(Contrast::Levels(..)) => format!("levels {}", self.level),
            Some(Contrast::Gaps(..)) => format!("gap {}", self.level),
        }
    }

    pub fn sentence(&self) -> String {
        let (claim, question) = self.claim_and_question();
        let opening = match (self.direction(), self.p) {
            (Some(_), _) => claim,
            (_, None) => format!("There are too few respondents to test {question}"),
            _ => format!("The data do not settle {question}"),
        };
        let mut sentences = vec![format!("{opening} ({}).", self.figures())];
        sentences.extend(self.of_the_slope());
        sentences.extend(self.of_the_questions());
        sentences.extend(self.of_the_sides());
        sentences.extend(self.of_the_certainty());
        sentences.join(" ")
    }

    fn claim_and_question(&self) -> (String, String) {
        let ([a, b], level) = (&self.labels, self.on_level());
        let [higher, larger, rose] = match self.direction() {
            Some(Direction::Higher) => ["higher", "larger", "rose"],
            _ => ["lower", "smaller", "fell"],
        };
        let on = match self.grounds.questions {
            0 => String::new(),
            count => format!(", on {}", counted(count, "question")),
        };
        match &self.contrast {
            None => (
                format!("Scores were {higher} for {a} than for {b} {level}"),
                format!("whether {a} or {b} scores higher {level}"),
            ),
            Some(Contrast::Levels(first, second)) => {
                let (first, second) = (at_level(first), at_level(second));
                (
                    format!("For {a}, scores were {higher} {first} than {second}{on}"),
                    format!("whether scores for {a} are higher {first} or {second}{on}"),
                )
            }
            Some(Contrast::Conditions(first, second)) => (
                format!("For {a}, scores {level} were {higher} with {first} than with {second}"),
                format!("whether scores for {a} {level} are higher with {first} or with {second}"),
            ),
            Some(Contrast::Gaps(..)) => (
                format!("The gap {} was {larger} for {a} than for {b}{on}", self.level),
                format!("whether the gap {} is larger for {a} or for {b}{on}", self.level),
            ),
            Some(Contrast::Slope) => {
                let track = if self.level == Level::ALL {
                    String::new()
                } else {
                    format!(" on {}", self.level)
                };
                (
                    format!("For {a}{track}, scores {rose} on average as the level rose{on}"),
                    format!(
                        "whether scores for {a}{track} rise or fall on average with the level{on}"
                    ),
                )
            }
        }
    }

    /// Such as `on the 2 questions of level 4a`.
    fn on_level(&self) -> String {
        let Grounds { questions, steps, .. } = &self.grounds;
        let levels = match (&*self.level, &steps[..]) {
            (Level::ALL, [only]) => format!("level {only}"),
            (Level::ALL, _) => format!("levels {}", listed(steps)),
            (level, _) => format!("level {level}"),
        };
        match questions {
            0 => format!("at {levels}"),
            1 => format!("on the one question of {levels}"),
            _ => format!("on the {questions} questions of {levels}"),
        }
    }

    fn figures(&self) -> String {
        let what = if self.contrast == Some(Contrast::Slope) { "slope" } else { "difference" };
        let (least, most) = self.difference.bounds;
        let corrected = match (&self.hypothesis, self.population_a == self.population_b) {
            (Some(_), _) => "",
            (None, false) => ", corrected within this pair",
            (None, true) => ", corrected within this population",
        };
        let parts = [
            Some(match self.difference.value {
                Some(value) => format!("{what} {}", number(value)),
                None => {
                    format!("{what} between {} and {} once graded", number(least), number(most))
                }
            }),
            self.difference
                .interval
                .map(|(low, high)| format!("95% interval {} to {}", number(low), number(high))),
            self.p_holm.map(|p| format!("Holm p = {}{corrected}", p_value(p)).replace("= <", "<")),
            Some(match self.is_paired {
                true => format!("n = {}", self.n_a),
                false => format!("n = {} and {}", self.n_a, self.n_b),
            }),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    fn of_the_slope(&self) -> Vec<String> {
        let Grounds { track_slopes, clear_steps, .. } = &self.grounds;
        let (contrary, went) = match self.direction() {
            Some(Direction::Higher) => (Direction::Lower, "fell"),
            _ => (Direction::Higher, "rose"),
        };
        let steps = clear_steps.iter().filter(|step| step.direction == contrary);
        let steps =
            Vec::from_iter(steps.map(|step| format!("from level {} to {}", step.from, step.to)));
        let tracks =
            track_slopes.iter().map(|(track, slope)| format!("{} on {track}", number(*slope)));
        let sentences = [
            (!steps.is_empty()).then(|| format!("But they clearly {went} {}.", listed(&steps))),
            (!track_slopes.is_empty())
                .then(|| format!("The slope is {}.", listed(&Vec::from_iter(tracks)))),
        ];
        sentences.into_iter().flatten().collect()
    }

    fn of_the_questions(&self) -> Vec<String> {
        let Grounds { dropped, has_unnamed, is_reweighted, higher, lower, .. } = &self.grounds;
        let mut sentences = Vec::new();
        if let ([Some(a), Some(b)], true) = (self.means, is_reweighted) {
            let what = if self.contrast.is_some() { "gaps" } else { "means" };
            let how = if self.is_paired { "In the pairs" } else { "On a common mix of questions" };
            sentences.push(format!("{how}, the {what} are {} and {}.", number(a), number(b)));
        }
        if *dropped > 0 {
            sentences.push(format!(
                "This leaves out {} that only one of them met.",
                counted(*dropped, "question")
            ));
        }
        if *has_unnamed {
            sentences.push(
                "An imported table did not name its questions, so they may be others.".to_owned(),
            );
        }
        let is_opposed = match self.direction() {
            Some(Direction::Higher) => !lower.is_empty(),
            Some(Direction::Lower) => !higher.is_empty(),
            None => !lower.is_empty() && !higher.is_empty(),
        };
        if is_opposed {
            let ways = [("higher", higher), ("lower", lower)]
                .into_iter()
                .filter(|(_, names)| !names.is_empty());
            let ways =
                Vec::from_iter(ways.map(|(way, names)| format!("{way} on {}", listed(names))));
            sentences.push(format!(
                "The questions point opposite ways: {} is {}.",
                self.labels[0],
                ways.join(", and ")
            ));
        }
        sentences
    }

    fn of_the_sides(&self) -> Vec<String> {
        let (sides, mut sentences) = (&self.grounds.sides, Vec::new());
        if sides.iter().any(|side| side.lost > 0) {
            let lost =
                Vec::from_iter(sides.iter().map(|side| format!("{} for {}", side.lost, side.name)));
            let when =
                if self.grounds.steps.len() > 1 { "on the way" } else { "before this level" };
            sentences.push(format!("Left or failed {when}: {}.", lost.join(", ")));
        }
        for SideGrounds { name, shared_text, .. } in sides {
            sentences.extend(
                shared_text.map(|(same, all)| {
                    format!("One text is {same} of the {all} answers for {name}.")
                }),
            );
        }
        sentences
    }

    fn of_the_certainty(&self) -> Vec<String> {
        let Grounds { is_provisional, judged, unsampled, .. } = self.grounds;
        let is_open =
            self.direction().is_none() && self.p.is_some() && self.difference.value.is_some();
        let is_split = is_open && self.p_holm.is_some_and(|p| p < stats::ALPHA);
        let sentences = [
            is_split
                .then(|| "The test finds a difference, but the interval still holds 0.".to_owned()),
            is_open.then(|| match self.detectable {
                Some(size) => format!(
                    "Samples like these would usually detect a true difference of {} or more.",
                    number(size)
                ),
                None => "Samples this small would usually miss any difference.".to_owned(),
            }),
            (judged > unsampled)
                .then(|| "Some scores are a model judge’s, corrected by people’s sample.".into()),
            (unsampled > 0).then(|| {
                "A model judge’s scores count as ungraded until people have graded a sample.".into()
            }),
            is_provisional
                .then(|| "This is provisional: some answers are ungraded or under review.".into()),
        ];
        sentences.into_iter().flatten().collect()
    }
}
