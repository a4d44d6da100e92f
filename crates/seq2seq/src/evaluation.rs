//! How often a model is right.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::codec::{Output, Unfit, letters};
use crate::model::{Guess, Model};
use crate::pairs::Pair;

/// Each is the least that the largest number in an answer may be, and a name.
const SIZES: [(u128, &str); 5] =
    [(0, "0 to 5"), (6, "6 to 15"), (16, "16 to 99"), (100, "100 to 999"), (1000, "1,000 or more")];

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub questions: usize,
    /// Character for character, between the two marks.
    pub exact: usize,
    pub malformed: usize,
    /// Output positions, with marks and padding.
    pub positions: usize,
    pub positions_right: usize,
}

#[derive(Default)]
pub struct Evaluation {
    pub predictions: Vec<Prediction>,
    /// Pairs that were not asked, and so are in no share.
    pub over_limits: usize,
    pub unknown_characters: usize,
}

pub struct Prediction {
    pub pair: Pair,
    pub output: Output,
    pub tally: Tally,
}

pub fn evaluate(model: &Model, pairs: &[Pair]) -> Result<Evaluation> {
    let (mut evaluation, mut asked) = (Evaluation::default(), Vec::new());
    for pair in pairs {
        match model.limits().admit(pair).and_then(|()| model.design.codec.question(&pair.question))
        {
            Ok(question) => asked.push((pair, question)),
            Err(Unfit::Unknown(_)) => evaluation.unknown_characters += 1,
            Err(_) => evaluation.over_limits += 1,
        }
    }
    let guesses =
        model.guess(&asked.iter().map(|(_, question)| &question[..]).collect::<Vec<_>>())?;
    evaluation.predictions =
        asked.iter().zip(&guesses).map(|((pair, _), guess)| predict(model, pair, guess)).collect();
    Ok(evaluation)
}

/// With the mean loss, over the pairs that the model could have learnt.
pub(crate) fn validate(model: &Model, pairs: &[Pair], is_padded: bool) -> Result<(f64, Tally)> {
    let codec = &model.design.codec;
    let asked: Vec<_> = pairs
        .iter()
        .filter_map(|pair| Some((pair, codec.question(&pair.question).ok()?)))
        .collect();
    let guesses =
        model.guess(&asked.iter().map(|(_, question)| &question[..]).collect::<Vec<_>>())?;
    let (mut loss, mut positions, mut tally) = (0.0, 0, Tally::default());
    for ((pair, _), guess) in asked.iter().zip(&guesses) {
        tally = tally.and(predict(model, pair, guess).tally);
        if let Ok(example) = codec.example(pair, is_padded) {
            loss += guess.loss(&example.answer);
            positions += example.answer.len();
        }
    }
    Ok((loss / positions as f64, tally))
}

fn predict(model: &Model, pair: &Pair, guess: &Guess) -> Prediction {
    let (codec, written) = (&model.design.codec, guess.written());
    let output = codec.output(&written);
    // A file may spell 5 as 5.0, or 1/2 as 0.5.
    let simplest = quiz::numbers::parse(&pair.answer).map(|value| value.to_string());
    let answer =
        simplest.filter(|simplest| *simplest == output.text).unwrap_or_else(|| pair.answer.clone());
    let tally = Tally {
        questions: 1,
        exact: usize::from(output.is_well_formed && output.text.chars().eq(letters(&answer))),
        malformed: usize::from(!output.is_well_formed),
        positions: codec.positions(),
        positions_right: codec.positions_right(&written, &answer),
    };
    Prediction { pair: pair.clone(), output, tally }
}

impl Evaluation {
    pub fn tally(&self) -> Tally {
        self.predictions
            .iter()
            .map(|prediction| prediction.tally)
            .fold(Tally::default(), Tally::and)
    }

    /// By the larger of the right answer's numerator and denominator. Sizes with no question are left out.
    pub fn by_answer_size(&self) -> Vec<(&'static str, Tally)> {
        let mut tallies = SIZES.map(|(_, name)| (name, Tally::default()));
        for Prediction { pair, tally, .. } in &self.predictions {
            let value = quiz::numbers::parse(&pair.answer).unwrap_or_default();
            let largest = value.numer().magnitude().max(value.denom().magnitude());
            let largest = u128::try_from(largest).unwrap_or(u128::MAX);
            let (_, sum) = &mut tallies[SIZES.partition_point(|(least, _)| *least <= largest) - 1];
            *sum = sum.and(*tally);
        }
        tallies.into_iter().filter(|(_, tally)| tally.questions > 0).collect()
    }
}

impl Tally {
    fn and(self, other: Self) -> Self {
        Self {
            questions: self.questions + other.questions,
            exact: self.exact + other.exact,
            malformed: self.malformed + other.malformed,
            positions: self.positions + other.positions,
            positions_right: self.positions_right + other.positions_right,
        }
    }

    pub fn exact_share(&self) -> f64 {
        self.exact as f64 / self.questions as f64
    }

    /// Jeffreys's 95% interval.
    pub fn exact_interval(&self) -> Option<(f64, f64)> {
        let scores: Vec<f64> =
            (0..self.questions).map(|index| f64::from(index < self.exact)).collect();
        let estimate = stats::bounded_interval(stats::Summary::of(&scores, (0.0, 1.0))?);
        Some((estimate.low, estimate.high))
    }

    pub fn character_share(&self) -> f64 {
        self.positions_right as f64 / self.positions as f64
    }

    pub fn malformed_share(&self) -> f64 {
        self.malformed as f64 / self.questions as f64
    }
}
