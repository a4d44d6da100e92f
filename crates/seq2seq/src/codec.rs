//! Between text and the network's numbers. Spaces are never read.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::pairs::Pair;

const PADDING: u32 = 0;
const START: u32 = 1;
const END: u32 = 2;
/// How those three are shown.
const MARKS: [char; 3] = ['_', '^', '$'];

/// In characters, without spaces.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub question: usize,
    pub answer: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Codec {
    /// The characters of the training questions, in order.
    reads: String,
    /// Those of their answers, which are numbered after the marks.
    writes: String,
    pub limits: Limits,
}

/// Why a model cannot take a question, or could not give its answer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unfit {
    Empty,
    LongQuestion { length: usize, limit: usize },
    LongAnswer,
    Unknown(char),
}

pub struct Example {
    pub question: Vec<u32>,
    /// Between its marks, and perhaps padded.
    pub answer: Vec<u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    /// Without the start and end marks. A mark in the wrong place shows as `^` or `_`.
    pub text: String,
    pub has_ended: bool,
    /// It is a number between the two marks.
    pub is_well_formed: bool,
}

pub fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|letter| !letter.is_whitespace())
}

impl Limits {
    pub fn admit(&self, pair: &Pair) -> Result<(), Unfit> {
        self.admit_question(&pair.question)?;
        if letters(&pair.answer).count() > self.answer { Err(Unfit::LongAnswer) } else { Ok(()) }
    }

    fn admit_question(&self, question: &str) -> Result<(), Unfit> {
        match letters(question).count() {
            0 => Err(Unfit::Empty),
            length if length > self.question => {
                Err(Unfit::LongQuestion { length, limit: self.question })
            }
            _ => Ok(()),
        }
    }
}

impl Codec {
    pub fn new(pairs: &[Pair], limits: Limits) -> Self {
        let alphabet = |side: fn(&Pair) -> &str| {
            let found: BTreeSet<char> = pairs.iter().map(side).flat_map(letters).collect();
            found.into_iter().collect()
        };
        Self {
            reads: alphabet(|pair| &pair.question),
            writes: alphabet(|pair| &pair.answer),
            limits,
        }
    }

    pub fn alphabet_sizes(&self) -> (usize, usize) {
        (self.reads.chars().count(), MARKS.len() + self.writes.chars().count())
    }

    /// The longest answer and its two marks.
    pub fn positions(&self) -> usize {
        self.limits.answer + 2
    }

    pub fn question(&self, text: &str) -> Result<Vec<u32>, Unfit> {
        self.limits.admit_question(text)?;
        letters(text)
            .map(|letter| number_of(letter, &self.reads).ok_or(Unfit::Unknown(letter)))
            .collect()
    }

    /// A character that the model cannot write is `None`, which no output matches.
    pub fn answer(&self, text: &str) -> Vec<Option<u32>> {
        let inner =
            letters(text).map(|letter| Some(MARKS.len() as u32 + number_of(letter, &self.writes)?));
        [Some(START)].into_iter().chain(inner).chain([Some(END)]).collect()
    }

    pub fn example(&self, pair: &Pair, is_padded: bool) -> Result<Example, Unfit> {
        self.limits.admit(pair)?;
        let unknown = letters(&pair.answer).find(|&letter| !self.writes.contains(letter));
        unknown.map_or(Ok(()), |letter| Err(Unfit::Unknown(letter)))?;
        let mut answer: Vec<u32> = self.answer(&pair.answer).into_iter().flatten().collect();
        if is_padded {
            answer.resize(self.positions(), PADDING);
        }
        Ok(Example { question: self.question(&pair.question)?, answer })
    }

    /// How many positions of `written` are right. Whatever follows an end mark counts as padding.
    pub fn positions_right(&self, written: &[u32], answer: &str) -> usize {
        let (written, answer) = (to_the_end(written), self.answer(answer));
        let is_right = |&at: &usize| {
            answer.get(at).copied().unwrap_or(Some(PADDING))
                == Some(written.get(at).copied().unwrap_or(PADDING))
        };
        (0..self.positions()).filter(is_right).count()
    }

    pub fn output(&self, written: &[u32]) -> Output {
        let written = to_the_end(written);
        let (has_started, has_ended) = (written.starts_with(&[START]), written.ends_with(&[END]));
        let inner = &written[usize::from(has_started)..written.len() - usize::from(has_ended)];
        let letter =
            |&number: &u32| MARKS.into_iter().chain(self.writes.chars()).nth(number as usize);
        let text: String = inner.iter().filter_map(letter).collect();
        let is_well_formed = has_started && has_ended && quiz::numbers::parse(&text).is_some();
        Output { text, has_ended, is_well_formed }
    }
}

fn number_of(letter: char, alphabet: &str) -> Option<u32> {
    alphabet.chars().position(|known| known == letter).map(|at| at as u32)
}

fn to_the_end(written: &[u32]) -> &[u32] {
    written.split_inclusive(|&number| number == END).next().unwrap_or_default()
}

impl fmt::Display for Unfit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => write!(out, "There is no question."),
            Self::LongQuestion { length, limit } => write!(
                out,
                "The question has {length} characters without spaces, and this model reads at most {limit}."
            ),
            Self::LongAnswer => write!(out, "The answer is longer than this model can write."),
            Self::Unknown(letter) => {
                write!(out, "This model has never seen the character {letter:?}.")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outputs_are_read_up_to_the_end_mark() {
        let pair = Pair { question: "1 + 1".into(), answer: "-1/2".into() };
        let codec = Codec::new(&[pair], Limits { question: 5, answer: 4 });
        let number = |letter| number_of(letter, "_^$-/12").unwrap();
        for (written, text, is_well_formed, right) in [
            ("^1/2$_", "1/2", true, 6),
            ("^1/2$2", "1/2", true, 6),
            ("^2$___", "2", true, 2),
            ("^1/$__", "1/", false, 4),
            ("^1_2$_", "1_2", false, 5),
            ("11/2$_", "11/2", false, 5),
            ("^1/222", "1/222", false, 4),
            ("$$$$$$", "", false, 1),
        ] {
            let numbers: Vec<u32> = written.chars().map(number).collect();
            let output = codec.output(&numbers);
            let found =
                (&*output.text, output.is_well_formed, codec.positions_right(&numbers, "1/2"));
            assert_eq!(found, (text, is_well_formed, right), "{written}");
        }
    }
}
